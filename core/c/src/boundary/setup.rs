//! From the exported constants to a running feed.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::num::NonZero;

use feedline_core::feed::{self, Feed, NoSteps, RecipeError, StepBuffer};
use feedline_core::queue::ring::Ring;
use feedline_core::window::{ModelInput, Reading};

use super::handle::{Handle, Parts};
use super::intake::Typed;
use super::memory::{Region, borrow, check, list, zeroed};
use super::recipe::Recipe;
use crate::layout::{Layout, Running};
use crate::pipeline::{Capturing, Clock, Plain};
use crate::status::Status;

/// Changes whenever files that were exported earlier would no longer fit this library.
pub const FEEDLINE_INTERFACE: u32 = 2;

/// The code for one type of reading, one type of model input and, for some, one number of channels.
pub struct Kind {
    pub(super) start: unsafe fn(&Setup, &mut Region) -> Result<Parts, Status>,
}

/// What `feedline_init` makes a feed of. Only what it points to has to last.
#[repr(C)]
pub struct Setup {
    /// The `FEEDLINE_INTERFACE` that the files were exported for.
    pub version: u32,
    /// The code that fits the recipe.
    pub kind: *const Kind,
    /// The constants.
    pub recipe: *const Recipe,
    /// The bytes at the feed's address; `FEEDLINE_FEED_BYTES`, and the room of any steps and events.
    pub feed_bytes: usize,
    /// The ring's frames.
    pub ring: *mut c_void,
    /// How many it has room for.
    pub ring_len: usize,
    /// Room for at least one window; twice that saves copying.
    pub window: Region,
    /// For a kind that captures, room for its state and its records.
    pub capture: Region,
    /// For a kind that captures, the device's clock, or null.
    pub clock: Clock,
    /// The clock's ticks a second.
    pub tick_hz: u32,
}

pub(super) unsafe fn init(feed: *mut Handle, setup: *const Setup) -> Result<(), Status> {
    check(feed)?;
    // SAFETY: any feed has room for `seal`, and every version of `Setup` starts with `version`.
    unsafe {
        (*feed).seal = 0;
        if *borrow(setup.cast::<u32>())? != FEEDLINE_INTERFACE {
            return Err(Status::Version);
        }
    }
    // SAFETY: the caller gives a setup of this version, and lends the storage that it names.
    unsafe {
        let (setup, parts) = (borrow(setup)?, feed.cast::<Parts>());
        let bytes = setup.feed_bytes.checked_sub(size_of::<Parts>()).ok_or(Status::Short)?;
        let mut room = Region { start: parts.add(1).cast(), bytes };
        parts.write((borrow(setup.kind)?.start)(setup, &mut room)?);
        (*feed).seal = feed.addr();
    }
    Ok(())
}

/// Step storage, with which a feed can be made from a recipe.
pub trait Start: StepBuffer + Sized + 'static {
    /// A feed over `window`, whose other parts take what they need of `room`, or all of it.
    unsafe fn feed<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        recipe: &Recipe,
        window: &'static mut [M],
        room: &mut Region,
    ) -> Result<Running<F, M, Self, EVENTS>, Status>;

    /// A feed over this storage and `window`, of a recipe that is ready.
    fn feed_over<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        self,
        recipe: &'static feed::Recipe<'static, F, M, EVENTS>,
        window: &'static mut [M],
    ) -> Result<Running<F, M, Self, EVENTS>, RecipeError>;

    /// The readings in a frame, of a recipe that has made a feed.
    unsafe fn frame_len(recipe: &Recipe) -> usize;
}

impl Start for NoSteps {
    #[inline(always)]
    unsafe fn feed<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        recipe: &Recipe,
        window: &'static mut [M],
        room: &mut Region,
    ) -> Result<Running<F, M, Self, EVENTS>, Status> {
        if !recipe.signal.is_null() {
            return Err(Status::Recipe);
        }
        // SAFETY: the caller lends `room`, and vouches for the recipe.
        Ok(Feed::new(
            unsafe { room.place(recipe.to_core()?.with_any_events(recipe.events()?)) }?,
            window,
        )?)
    }

    fn feed_over<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        self,
        recipe: &'static feed::Recipe<'static, F, M, EVENTS>,
        window: &'static mut [M],
    ) -> Result<Running<F, M, Self, EVENTS>, RecipeError> {
        Feed::new(recipe, window)
    }

    unsafe fn frame_len(recipe: &Recipe) -> usize {
        recipe.channel_count
    }
}

pub(super) unsafe fn start<F: Layout + ?Sized, M: ModelInput, W: Start, const EVENTS: usize>(
    setup: &Setup,
    room: &mut Region,
) -> Result<Parts, Status> {
    // SAFETY: the caller lends `room`, and what `setup` names.
    unsafe {
        let place = room.place(MaybeUninit::uninit())?;
        let (intake, plain) = assemble::<F, M, W, EVENTS>(setup, room)?;
        Ok(Parts::new(intake, place.write(plain)))
    }
}

pub(super) unsafe fn start_capturing<R: Reading, M: ModelInput, W: Start, const EVENTS: usize>(
    setup: &Setup,
    room: &mut Region,
) -> Result<Parts, Status> {
    // SAFETY: the caller lends `room`, and what `setup` names.
    unsafe {
        let mut records = setup.capture;
        let place = records.place(MaybeUninit::uninit())?;
        let (intake, plain) = assemble::<[R], M, W, EVENTS>(setup, room)?;
        let capturing = Capturing::new(plain, records.into_slots()?, setup.clock, setup.tick_hz)?;
        Ok(Parts::new(intake, place.write(capturing)))
    }
}

type Ends<F, M, W, const EVENTS: usize> = (&'static mut Typed<F>, Plain<F, M, W, EVENTS>);

#[inline(always)]
unsafe fn assemble<F: Layout + ?Sized, M: ModelInput, W: Start, const EVENTS: usize>(
    setup: &Setup,
    room: &mut Region,
) -> Result<Ends<F, M, W, EVENTS>, Status> {
    // SAFETY: the caller lends `room`, and what `setup` names. Any bytes are a value of the
    // numbers in the test vector.
    unsafe {
        let recipe = borrow(setup.recipe)?;
        // The feed comes last, because signal steps take all the room that is left.
        let (ring, intake) =
            (room.place(MaybeUninit::uninit())?, room.place(MaybeUninit::uninit())?);
        let feed = W::feed::<F, M, EVENTS>(recipe, setup.window.into_slots()?, room)?;

        let channels = NonZero::new(W::frame_len(recipe)).ok_or(Status::Recipe)?;
        let slots = |frames: usize| frames.saturating_mul(F::slots_per_frame(channels).get());
        if setup.ring_len == 0 {
            return Err(Status::Short);
        }
        let (tx, rx) =
            ring.write(Ring::new(zeroed(setup.ring.cast(), slots(setup.ring_len))?)).split();
        let plain = Plain {
            ring: rx,
            feed,
            test_frames: list(recipe.test_frames.cast(), slots(recipe.test_frame_count))?,
            test_expected: list(recipe.test_expected.cast(), recipe.test_expected_len)?,
        };
        Ok((intake.write(Typed::new(tx, channels)), plain))
    }
}
