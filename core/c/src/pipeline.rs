//! A feed and its end of the ring, with their types erased, as the main loop sees them.

use feedline_core::capture::Capture;
use feedline_core::event::{DetectError, Scores};
use feedline_core::feed::StepBuffer;
use feedline_core::internal::Outlet;
use feedline_core::queue::ring::Consumer;
use feedline_core::window::{ModelInput, Quantizer, Reading};

use crate::layout::{Layout, Running};
use crate::status::Status;

/// What there is to know of a window beside its samples.
#[repr(C)]
pub struct WindowFacts {
    /// How many frames were lost between the end of the window before and the end of this one.
    pub lost: u32,
    /// Whether frames are missing inside it, which takes `on_gap = "flag"`.
    pub has_gap: bool,
    /// Whether it starts one hop after the one before. If not, reset a streaming model's state.
    pub follows: bool,
}

/// Where the frames are that were pushed or reported lost. The first three add up to them all.
#[repr(C)]
pub struct Counts {
    /// Taken by the feed, wrapping.
    pub delivered: usize,
    /// In the ring.
    pub waiting: usize,
    /// Lost to a full ring, or reported with `feedline_lose`, wrapping.
    pub lost: u32,
    /// Delivered, but in no record of the capture, because its sink was too slow.
    pub dropped: u64,
}

/// Gives the time in ticks, which may wrap.
pub type Clock = Option<extern "C" fn() -> u32>;

pub trait Pipeline {
    /// Not in the vtable: the handle has its own function pointer to this, which saves a load.
    fn advance(&mut self) -> bool
    where
        Self: Sized;
    /// The window's samples, of which there are none if no window is whole, and its facts.
    fn window(&self) -> (&[u8], WindowFacts);
    fn self_test(&mut self) -> Result<(), Status>;
    fn check_input(&self, shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Status>;
    /// With `delivered` and `waiting` in the ring's slots.
    fn counts(&self) -> Counts;
    fn recording(&mut self) -> Option<&mut dyn Recording>;
    fn detecting(&mut self) -> Option<&mut dyn Detecting>;
}

pub trait Detecting {
    fn detect(&mut self, scores: Scores<'_>) -> Result<Option<usize>, DetectError>;
}

pub trait Recording {
    fn pending(&self) -> &[u8];
    fn consume(&mut self, count: usize) -> Result<(), Status>;
    fn flush(&mut self);
    fn outlet(&mut self) -> Outlet<'_>;
}

pub struct Plain<F: Layout + ?Sized, M: 'static, W: StepBuffer, const EVENTS: usize> {
    pub ring: Consumer<'static, F::Slot>,
    pub feed: Running<F, M, W, EVENTS>,
    pub test_frames: &'static [F::Slot],
    pub test_expected: &'static [M],
}

impl<F: Layout + ?Sized, M: ModelInput, W: StepBuffer, const EVENTS: usize> Pipeline
    for Plain<F, M, W, EVENTS>
{
    #[inline(always)]
    fn advance(&mut self) -> bool {
        F::advance(&mut self.feed, &mut self.ring)
    }

    fn window(&self) -> (&[u8], WindowFacts) {
        window_of(&self.feed)
    }

    fn self_test(&mut self) -> Result<(), Status> {
        Ok(F::self_test(&mut self.feed, self.test_frames, self.test_expected)?)
    }

    fn check_input(&self, shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Status> {
        Ok(self.feed.recipe().check_input(shape, quantizer)?)
    }

    fn counts(&self) -> Counts {
        counts_of(&self.ring, 0)
    }

    fn recording(&mut self) -> Option<&mut dyn Recording> {
        None
    }

    fn detecting(&mut self) -> Option<&mut dyn Detecting> {
        if EVENTS > 0 { Some(self) } else { None }
    }
}

impl<F: Layout + ?Sized, M: ModelInput, W: StepBuffer, const EVENTS: usize> Detecting
    for Plain<F, M, W, EVENTS>
{
    fn detect(&mut self, scores: Scores<'_>) -> Result<Option<usize>, DetectError> {
        self.feed.detect_any(scores)
    }
}

/// One set of loops serves any number of channels here, since a capture costs far more than they.
pub struct Capturing<R: Reading, M: 'static, W: StepBuffer, const EVENTS: usize> {
    ring: Consumer<'static, R>,
    pub capture: Capture<'static, [R], &'static mut [M], &'static mut [u8], W, EVENTS>,
    clock: Clock,
    /// The result of the self-test, which ran before the capture began so that it is not recorded.
    pub self_test: Result<(), Status>,
}

impl<R: Reading, M: ModelInput, W: StepBuffer, const EVENTS: usize> Capturing<R, M, W, EVENTS> {
    pub fn new(
        mut plain: Plain<[R], M, W, EVENTS>,
        records: &'static mut [u8],
        clock: Clock,
        tick_hz: u32,
    ) -> Result<Self, Status> {
        let self_test = plain.self_test();
        let tick_hz = if clock.is_some() { tick_hz } else { 0 };
        let capture = Capture::new(plain.feed, records, tick_hz).map_err(|_| Status::Short)?;
        Ok(Self { ring: plain.ring, capture, clock, self_test })
    }
}

impl<R: Reading, M: ModelInput, W: StepBuffer, const EVENTS: usize> Pipeline
    for Capturing<R, M, W, EVENTS>
{
    #[inline(always)]
    fn advance(&mut self) -> bool {
        self.capture.advance_readings(&mut self.ring, self.clock.map_or(0, |now| now()))
    }

    fn window(&self) -> (&[u8], WindowFacts) {
        window_of(self.capture.feed())
    }

    fn self_test(&mut self) -> Result<(), Status> {
        self.self_test
    }

    fn check_input(&self, shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Status> {
        Ok(self.capture.feed().recipe().check_input(shape, quantizer)?)
    }

    fn counts(&self) -> Counts {
        counts_of(&self.ring, self.capture.dropped())
    }

    fn recording(&mut self) -> Option<&mut dyn Recording> {
        Some(self)
    }

    fn detecting(&mut self) -> Option<&mut dyn Detecting> {
        if EVENTS > 0 { Some(self) } else { None }
    }
}

impl<R: Reading, M: ModelInput, W: StepBuffer, const EVENTS: usize> Detecting
    for Capturing<R, M, W, EVENTS>
{
    fn detect(&mut self, scores: Scores<'_>) -> Result<Option<usize>, DetectError> {
        self.capture.detect_any(scores)
    }
}

impl<R: Reading, M: ModelInput, W: StepBuffer, const EVENTS: usize> Recording
    for Capturing<R, M, W, EVENTS>
{
    fn pending(&self) -> &[u8] {
        self.capture.pending()
    }

    fn consume(&mut self, count: usize) -> Result<(), Status> {
        self.capture.consume(count).map_err(|_| Status::Short)
    }

    fn flush(&mut self) {
        self.capture.flush();
    }

    fn outlet(&mut self) -> Outlet<'_> {
        self.capture.outlet()
    }
}

fn window_of<F: Layout + ?Sized, M: ModelInput, W: StepBuffer, const EVENTS: usize>(
    feed: &Running<F, M, W, EVENTS>,
) -> (&[u8], WindowFacts) {
    let window = feed.window();
    let facts =
        WindowFacts { lost: window.lost(), has_gap: window.has_gap(), follows: feed.follows() };
    (bytemuck::cast_slice(window.samples()), facts)
}

fn counts_of<T: Copy>(ring: &Consumer<'_, T>, dropped: u64) -> Counts {
    Counts { delivered: ring.delivered(), waiting: ring.len(), lost: ring.lost(), dropped }
}
