//! The feed: how it is made, and how frames become its windows.

mod ring;
mod snapshot;

use core::fmt;

use super::events::{Storage, Watch};
use super::steps::Held;
use super::{
    Channel, Frame, Mismatch, NoSteps, Queued, Recipe, RecipeError, StepBuffer, scale, self_test,
    steps,
};
use crate::buffer::Buffer;
use crate::event::{DetectError, Score, Scores};
use crate::queue::ring::Consumer;
use crate::signal::Steps;
use crate::window::{ChannelCount, ModelInput, Reading, Window, Windows};

/// Scales each frame of type `F` once, directly into sliding windows stored in `B`.
///
/// If its recipe has signal steps, their state is in `W`, and their rows are scaled instead.
/// `EVENTS` is as in the [`Recipe`].
pub struct Feed<'a, F: Frame + ?Sized, B: Buffer, W: StepBuffer = NoSteps, const EVENTS: usize = 0>
{
    recipe: &'a Recipe<'a, F, B::Item, EVENTS>,
    windows: Windows<Storage<B, EVENTS>, W::Columns<F::Channels>>,
    step_storage: W,
    held: W::Held,
    watch: [Watch<'a>; EVENTS],
}

impl<'a, F: Frame + ?Sized, B: Buffer<Item: ModelInput>, const EVENTS: usize>
    Feed<'a, F, B, NoSteps, EVENTS>
{
    /// A feed over `storage`, which should have [`Recipe::storage_len`] samples.
    ///
    /// On a small chip, pass the storage by reference: an unoptimised build copies an array that is
    /// passed by value across the stack many times.
    #[inline]
    pub fn new(
        recipe: &'a Recipe<'a, F, B::Item, EVENTS>,
        storage: B,
    ) -> Result<Self, RecipeError> {
        if recipe.steps().is_some() {
            return Err(RecipeError::Constructor);
        }
        Self::over(recipe, storage, NoSteps)
    }
}

impl<'a, F: Frame + ?Sized, B: Buffer<Item: ModelInput>, W: Buffer<Item = i32>, const EVENTS: usize>
    Feed<'a, F, B, W, EVENTS>
{
    /// As [`new`](Feed::new), for a recipe with signal steps. Their state is in `step_storage`, of
    /// at least [`Steps::storage_len`] words.
    #[inline]
    pub fn with_steps(
        recipe: &'a Recipe<'a, F, B::Item, EVENTS>,
        storage: B,
        mut step_storage: W,
    ) -> Result<Self, RecipeError> {
        let (steps, expected) =
            (recipe.steps().ok_or(RecipeError::Constructor)?, recipe.inputs().len());
        F::Channels::from_count(expected).ok_or(RecipeError::ChannelCount { expected })?;
        if steps.channels() != expected || steps.outputs() != recipe.channels().len() {
            return Err(RecipeError::Steps);
        }
        check_scales(recipe.inputs())?;
        step_storage.grow_to(steps.storage_len()).map_err(RecipeError::StepStorage)?;
        steps.restart(step_storage.slots_mut());
        Self::over(recipe, storage, step_storage)
    }
}

#[inline(always)]
fn check_scales(channels: &[Channel<'_>]) -> Result<(), RecipeError> {
    match channels.iter().position(|channel| !channel.scale().is_valid()) {
        Some(channel) => Err(RecipeError::Scale { channel }),
        None => Ok(()),
    }
}

impl<'a, F: Frame + ?Sized, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>
    Feed<'a, F, B, W, EVENTS>
{
    #[inline(always)]
    fn over(
        recipe: &'a Recipe<'a, F, B::Item, EVENTS>,
        storage: B,
        step_storage: W,
    ) -> Result<Self, RecipeError> {
        let expected = recipe.channels().len();
        let count =
            ChannelCount::from_count(expected).ok_or(RecipeError::ChannelCount { expected })?;
        check_scales(recipe.channels())?;
        if !recipe.fits_trigger(W::HAS_STEPS || are_counts::<F::Reading>()) {
            return Err(RecipeError::Trigger);
        }
        let storage = Storage::new(storage, &recipe.events);
        let windows = Windows::new(recipe.windowing(), count, storage);
        let watch = recipe.events.each_ref().map(|events| Watch::new(events, !W::HAS_STEPS));
        let windows = windows.map_err(RecipeError::Window)?;
        Ok(Self { recipe, windows, step_storage, held: Default::default(), watch })
    }

    #[inline(always)]
    pub(crate) fn steps(&self) -> Option<&'a Steps<'a>> {
        self.recipe.steps().filter(|_| W::HAS_STEPS)
    }

    /// The state of the steps that a capture must carry, if there are any.
    #[inline(always)]
    pub(crate) fn memory(&self) -> Option<&[u8]> {
        self.steps().map(|steps| steps.memory(self.step_storage.words()))
    }

    /// How many frames have been taken, and wait for the steps.
    #[inline(always)]
    fn held(&self) -> usize {
        self.held.as_ref().first().map_or(0, |held| held.len.into())
    }

    #[inline(always)]
    fn restart_steps(&mut self) {
        self.held = Default::default();
        if let Some(steps) = self.steps() {
            steps.restart(self.step_storage.words_mut());
        }
    }

    /// The window that the last step completed. If it completed none, the window is empty.
    #[inline]
    pub fn window(&self) -> Window<'_, B::Item> {
        self.windows.current()
    }

    /// Whether the window starts one hop after the one before, with no frame missing since.
    ///
    /// When this is false, reset the state of a streaming model. It is false for the first window
    /// after a start, a gap, a restart or a restore, and for every triggered one.
    pub fn follows(&self) -> bool {
        self.windows.follows()
    }

    /// How many frames make a window. A step stops at a window's end, so the window came from
    /// the last `span()` frames taken. Filters also remember a little of the frames before those.
    pub fn span(&self) -> usize {
        let rows = self.recipe.windowing().size();
        self.steps().map_or(rows, |steps| steps.frames_for(steps.span(), rows))
    }

    /// How many more frames are needed to complete the next window, if none is lost. With a trigger,
    /// it is the fewest that could.
    pub fn due(&self) -> usize {
        let rows = self.watch.first().and_then(Watch::rows_to_next).unwrap_or(self.windows.due());
        let frames =
            |steps: &Steps<'_>| steps.frames_for(steps.due(self.step_storage.words()), rows);
        self.steps().map_or(rows, frames) - self.held()
    }

    /// Notes that `lost` frames are missing here. Gaps in a ring are noted automatically.
    ///
    /// Signal steps and a detector's average always restart, whatever the windowing does at a gap.
    pub fn gap(&mut self, lost: u32) {
        if let held @ 1.. = self.held() {
            self.run_steps(held);
        }
        self.watch.iter_mut().for_each(|watch| watch.gap(lost));
        self.restart_steps();
        self.windows.gap(lost);
    }

    /// Discards the partial window, as at the start of a new recording.
    pub fn restart(&mut self) {
        self.watch.iter_mut().for_each(Watch::restart);
        self.restart_steps();
        self.windows.restart();
    }

    /// The samples that its storage can hold, and the words of that of its steps.
    #[doc(hidden)]
    pub fn storage_lens(&self) -> [usize; 2] {
        [self.windows.storage().whole_capacity(), self.step_storage.words().len()]
    }

    /// Gives back its storage, and that of its steps.
    #[doc(hidden)]
    pub fn into_storage(self) -> (B, W) {
        (self.windows.into_storage().into_all(), self.step_storage)
    }

    /// The recipe that it follows.
    pub fn recipe(&self) -> &'a Recipe<'a, F, B::Item, EVENTS> {
        self.recipe
    }

    /// Gives the recipe's detector the model's `scores` for the current window. Returns the class
    /// that it detects, if any.
    #[inline]
    pub fn detect<S: Score>(&mut self, scores: &[S]) -> Result<Option<usize>, DetectError> {
        self.detect_any(Scores::of(scores))
    }

    /// As [`detect`](Self::detect), for scores whose type is known only at run time.
    #[doc(hidden)]
    #[inline]
    pub fn detect_any(&mut self, scores: Scores<'_>) -> Result<Option<usize>, DetectError> {
        self.watch.first_mut().ok_or(DetectError::NoDetector)?.detect(&mut self.windows, scores)
    }

    /// The frames for which the detector will not fire.
    pub(crate) fn hold(&self) -> u32 {
        self.watch.first().map_or(0, |watch| watch.hold.0)
    }

    /// Moves on from the current window, if there is one.
    #[inline(always)]
    fn leave_window(&mut self) {
        match self.watch.first_mut() {
            Some(watch) if self.windows.is_whole() => watch.leave(&mut self.windows),
            _ => self.windows.leave_window(),
        }
    }

    /// Takes up to `count` frames, stopping at a window's end. Returns how many it took.
    #[inline(always)]
    fn fill<'f>(&mut self, count: usize, frames: impl Iterator<Item = &'f F> + Clone) -> usize
    where
        F: 'f,
    {
        let taken = match W::HAS_STEPS {
            true => self.fill_through_steps(count, frames.clone()),
            false => self.scale(count, frames.clone()),
        };
        if let Some(watch) = self.watch.first_mut() {
            if !W::HAS_STEPS && watch.levels.are_set() {
                watch.follow(&mut self.windows, frames, taken as u32);
            } else {
                watch.hold.pass(taken as u32);
            }
        }
        taken
    }

    /// Scales up to `count` frames into the window, stopping at its end. Returns how many it took.
    #[inline(always)]
    fn scale<'f>(&mut self, count: usize, frames: impl Iterator<Item = &'f F>) -> usize
    where
        F: 'f,
    {
        let (recipe, shallow) = (self.recipe, self.shallow_channels());
        self.windows.fill(
            count,
            #[inline(always)]
            |slots| scale::run(recipe.channels(), shallow, frames, slots),
        )
    }

    #[inline(always)]
    fn fill_through_steps<'f>(&mut self, count: usize, frames: impl Iterator<Item = &'f F>) -> usize
    where
        F: 'f,
    {
        let Some(steps) = self.steps() else { return count };
        let (held, storage) = (self.held(), self.step_storage.words_mut());
        let taken = count.min(steps.room(storage, self.windows.due()) - held);
        steps::collect(steps, self.recipe.inputs(), storage, held..held + taken, frames);
        self.run_steps(held + taken);
        taken
    }

    /// Runs the steps over the `len` frames in their inlet, and scales their rows into the window.
    #[inline(never)]
    fn run_steps(&mut self, len: usize) {
        let Some(steps) = self.steps() else { return };
        self.held = Default::default();
        let storage = self.step_storage.words_mut();
        let count @ 1.. = steps.run_inlet(storage, len) else { return };
        let (columns, made) = (self.recipe.channels(), steps.rows(storage, count));
        let (mut rows, mut counts) = (count, made);
        // This loops twice only if the hop exceeds the size, so that some rows are skipped.
        while rows > 0 {
            let filled = self.windows.fill(rows, |slots| {
                scale::coarse(columns, <[i16]>::frames(counts, columns.len()), slots)
            });
            (rows, counts) = (rows - filled, &counts[filled * columns.len()..]);
        }
        if let Some(watch) = self.watch.first_mut()
            && watch.levels.are_set()
        {
            watch.follow(&mut self.windows, <[i16]>::frames(made, columns.len()), count as u32);
        }
    }

    /// How many frames may wait for the steps, given the rows that are due.
    #[inline(always)]
    fn most_held(steps: &Steps<'_>, storage: &[i32], rows: usize) -> u8 {
        Held::MAX.min(steps.room(storage, rows) - 1) as u8
    }

    /// The readings in a frame.
    #[inline(always)]
    pub(crate) fn frame_len(&self) -> usize {
        match W::HAS_STEPS {
            true => {
                F::Channels::from_count(self.recipe.inputs().len()).map_or(0, ChannelCount::get)
            }
            false => self.windows.channels(),
        }
    }

    /// The channels, if all can be scaled without clamping. See `Recipe::shallow`.
    #[inline(always)]
    fn shallow_channels(&self) -> Option<&'a [Channel<'a>]> {
        // Slicing by a constant count is what lets the loop over a frame unroll.
        let count = self.windows.channels();
        match scale::is_integer::<F::Reading, B::Item>() {
            true => self.recipe.shallow.get(..count),
            false => Some(&self.recipe.channels()[..count]),
        }
    }
}

const fn are_counts<R: Reading>() -> bool {
    R::IS_COUNTS
}

// The code shared by fixed-size frames and slice frames. Their public methods are in separate
// impls, so that the compiler can infer a feed's frame type from its ring's.
#[allow(private_bounds)]
impl<F: Queued + ?Sized, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>
    Feed<'_, F, B, W, EVENTS>
{
    /// Takes the frames in `slots` up to the end of a window, and returns the number of slots used.
    fn take_run(&mut self, slots: &[F::Slot]) -> usize {
        let len = self.slots_per_frame();
        len * self.fill(slots.len() / len, F::frames(slots, self.frame_len()))
    }

    #[inline(always)]
    fn slots_per_frame(&self) -> usize {
        F::slots_per_frame(self.frame_len())
    }

    fn test(&mut self, frames: &[F::Slot], expected: &[B::Item]) -> Result<(), Mismatch> {
        self.test_windows(frames, expected)?;
        let passes = |watch: &mut Watch<'_>| match W::HAS_STEPS {
            true => watch.passes_test::<i16, _, _>(self.windows.storage_mut()),
            false => watch.passes_test::<F::Reading, _, _>(self.windows.storage_mut()),
        };
        if self.watch.iter_mut().all(passes) { Ok(()) } else { Err(Mismatch::Events) }
    }

    #[inline(always)]
    fn test_windows(&mut self, frames: &[F::Slot], expected: &[B::Item]) -> Result<(), Mismatch> {
        if W::HAS_STEPS {
            let outcome =
                self_test::run(self.recipe, self.step_storage.words_mut(), frames, expected);
            self.restart();
            return outcome;
        }
        self.restart();
        let channels = self.windows.channels();
        // A trigger would put the window off. Other feeds have no second copy of their loop.
        let take = |feed: &mut Self| match EVENTS {
            0 => feed.take_run(frames),
            _ => feed.scale(frames.len() / feed.slots_per_frame(), F::frames(frames, channels)),
        };
        while !self.windows.is_whole() && take(self) > 0 {}
        let mut expected = expected.iter().map(bytemuck::bytes_of).cycle();
        let samples = self.window().samples();
        let agreeing =
            samples.iter().take_while(|&s| Some(bytemuck::bytes_of(s)) == expected.next());
        let agreeing = agreeing.count();
        self.restart();
        match agreeing == self.recipe.window_len() {
            true => Ok(()),
            false => Err(Mismatch::SelfTest { channel: agreeing % channels }),
        }
    }

    #[inline]
    fn take(&mut self, frame: &F) -> bool {
        self.leave_window();
        self.fill(1, [frame].into_iter());
        self.windows.is_whole()
    }
}

impl<F: Frame + Copy, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>
    Feed<'_, F, B, W, EVENTS>
{
    /// Takes frames and gaps from the ring until a window is whole, and says whether one is.
    ///
    /// If not, the ring was empty.
    #[inline]
    #[must_use = "the window is gone at the next step"]
    pub fn advance(&mut self, ring: &mut Consumer<'_, F>) -> bool {
        self.step(ring)
    }

    /// Takes one frame that did not come through a ring, and says whether a window is whole.
    #[inline]
    #[must_use = "the window is gone at the next step"]
    pub fn push(&mut self, frame: F) -> bool {
        self.take(&frame)
    }

    /// Checks that `frames`, repeated to fill a window, give `expected`, likewise repeated.
    ///
    /// Run at boot with a vector from the desktop, it shows that this build on this chip
    /// computes the same bytes. It restarts the feed.
    ///
    /// With signal steps, `expected` is their first few rows, scaled: the first from the first
    /// frame alone, and the others from frames drawn in a fixed random order.
    pub fn self_test(&mut self, frames: &[F], expected: &[B::Item]) -> Result<(), Mismatch> {
        self.test(frames, expected)
    }
}

impl<R: Reading, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>
    Feed<'_, [R], B, W, EVENTS>
{
    /// As [`advance`](Feed::advance), for frames whose length is known only at run time.
    ///
    /// The ring holds their readings, and is filled by
    /// [`push_frame`](crate::queue::ring::Producer::push_frame).
    #[inline]
    #[must_use = "the window is gone at the next step"]
    pub fn advance_readings(&mut self, ring: &mut Consumer<'_, R>) -> bool {
        self.step(ring)
    }

    /// As [`self_test`](Feed::self_test), with the readings of one frame after another.
    pub fn self_test_readings(
        &mut self,
        readings: &[R],
        expected: &[B::Item],
    ) -> Result<(), Mismatch> {
        self.test(readings, expected)
    }

    /// Takes one frame whose length is known only at run time, and says whether a window is whole.
    #[inline]
    pub fn push_readings(&mut self, readings: &[R]) -> Result<bool, RecipeError> {
        if readings.len() != self.frame_len() {
            return Err(RecipeError::ChannelCount { expected: self.frame_len() });
        }
        Ok(self.take(readings))
    }
}

impl<F: Frame + ?Sized, B: Buffer, W: StepBuffer, const EVENTS: usize> fmt::Debug
    for Feed<'_, F, B, W, EVENTS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").field("recipe", self.recipe).field("windows", &self.windows).finish()
    }
}
