//! Loads a plan into a feed that is running. The ring is left alone, so interrupts go on pushing.

use core::ffi::c_void;
use core::slice;

use feedline_core::align::Alignment;
use feedline_core::feed::{self, Channel, Feed, NoSteps};
use feedline_core::update::{Firmware, Plan};
use feedline_core::window::{ModelInput, Reading, Scale};

use super::calls::{attempt, pipeline};
use super::handle::Handle;
use super::memory::{Region, borrow, list};
use super::recipe::{Recipe, channels};
use super::sensors::{Sensors, joiner};
use super::setup::Start;
use super::steps::{WithSteps, kernels};
use crate::layout::{Layout, Running};
use crate::pipeline::{Capturing, Plain};
use crate::status::Status;

/// The code that loads a plan into one kind of feed. It has that kind's name, and `_loader`.
pub struct Loader {
    load: unsafe fn(*mut c_void, Job<'_>) -> Result<&'static Plan<'static>, Status>,
}

/// What a plan must fit, and where its scales go.
#[repr(C)]
pub struct PlanSetup {
    /// The loader of the kind that the feed was started as, if that has no capture.
    pub loader: *const Loader,
    /// The same, if it has one.
    pub capturing_loader: *const Loader,
    /// The constants that the feed was started with.
    pub recipe: *const Recipe,
    /// Hashes of the frames, of the classes, and of the form of the model.
    pub digests: [u32; 3],
    /// The feed's joined sensors, or null.
    pub sensors: *mut Sensors,
    /// `FEEDLINE_PLAN_BYTES`, and a `feedline_channel` for each of the recipe's. It must start as
    /// zeros, and belongs to the first feed that loads a plan into it.
    pub room: Region,
}

struct Job<'a> {
    bytes: &'static [u8],
    setup: &'a PlanSetup,
    /// The sensors' alignment, and the words of their storage.
    alignment: Option<(Alignment<'static>, usize)>,
    /// The room, after its owner's address.
    room: Region,
}

impl Job<'_> {
    #[inline(never)]
    unsafe fn check(
        &self,
        item_lens: [usize; 2],
        storage_lens: [usize; 2],
    ) -> Result<Plan<'static>, Status> {
        // SAFETY: the caller vouches for the recipe.
        let firmware = unsafe {
            let recipe = borrow(self.setup.recipe)?;
            let (inputs, kernels) = match recipe.signal.as_ref() {
                Some(signal) => (channels(signal.inputs, signal.input_count)?, kernels(signal)?),
                None => (&[][..], &[][..]),
            };
            Firmware {
                digests: self.setup.digests,
                inputs,
                columns: channels(recipe.channels, recipe.channel_count)?,
                size: recipe.size,
                rate_hz: recipe.rate_hz,
                kernels,
                events: if recipe.events.is_null() { None } else { Some(recipe.events::<1>()?[0]) },
                alignment: self.alignment,
                item_lens,
                storage_lens,
            }
        };
        Ok(Plan::new(self.bytes, &firmware)?)
    }

    /// Moves `plan` into the room, and its recipe too. If either does not fit, it writes nothing.
    ///
    /// The feed may still point to an earlier plan there, so it must be made anew before any use.
    unsafe fn keep<F: ?Sized, M, const EVENTS: usize>(
        mut self,
        plan: Plan<'static>,
    ) -> Result<(&'static Plan<'static>, &'static feed::Recipe<'static, F, M, EVENTS>), Status>
    {
        let len = plan.channel_count();
        let (place, recipe) = (
            self.room.reserve::<Plan<'_>>(1)?,
            self.room.reserve::<feed::Recipe<'_, F, M, EVENTS>>(1)?,
        );
        let channels = self.room.reserve::<Channel<'_>>(len)?;
        // SAFETY: the caller lends the room, and each part is written before it is read.
        unsafe {
            place.write(plan);
            (0..len).for_each(|at| channels.add(at).write(Channel::new("", Scale::IDENTITY)));
            let channels = slice::from_raw_parts_mut(channels, len);
            recipe.write((*place).recipe(channels).map_err(|_| Status::Short)?);
            Ok((&*place, &*recipe))
        }
    }
}

/// A feed of `recipe` over the storage of `old`.
fn remade<F: Layout + ?Sized, M: ModelInput, W: Start, const EVENTS: usize>(
    old: Running<F, M, W, EVENTS>,
    recipe: &'static feed::Recipe<'static, F, M, EVENTS>,
) -> Running<F, M, W, EVENTS> {
    let (window, step_storage) = old.into_storage();
    match step_storage.feed_over(recipe, window) {
        Ok(feed) => feed,
        Err(_) => unreachable!("the plan was checked against this storage"),
    }
}

unsafe fn load<F: Layout + ?Sized, M: ModelInput, W: Start, const EVENTS: usize>(
    pipeline: *mut c_void,
    job: Job<'_>,
) -> Result<&'static Plan<'static>, Status> {
    let plain = pipeline.cast::<Plain<F, M, W, EVENTS>>();
    // SAFETY: the caller gives a feed of this kind. It is moved out, and a new one is moved in.
    unsafe {
        let plan =
            job.check([size_of::<F::Reading>(), size_of::<M>()], (*plain).feed.storage_lens())?;
        let (plan, recipe) = job.keep(plan)?;
        let feed = &raw mut (*plain).feed;
        feed.write(remade(feed.read(), recipe));
        ((*plain).test_frames, (*plain).test_expected) = plan.test_vector();
        Ok(plan)
    }
}

unsafe fn load_capturing<R: Reading, M: ModelInput, W: Start, const EVENTS: usize>(
    pipeline: *mut c_void,
    job: Job<'_>,
) -> Result<&'static Plan<'static>, Status> {
    let capturing = pipeline.cast::<Capturing<R, M, W, EVENTS>>();
    // SAFETY: the caller gives a feed of this kind. It is moved out, and a new one is moved in.
    unsafe {
        let capture = &raw mut (*capturing).capture;
        let plan = job.check([size_of::<R>(), size_of::<M>()], (*capture).feed().storage_lens())?;
        (*capture).has_room_for(&plan.outline()).then_some(()).ok_or(Status::Short)?;
        let (plan, recipe) = job.keep(plan)?;
        capture.write(capture.read().with_feed(|old| {
            let (mut feed, (frames, expected)) = (remade(old, recipe), plan.test_vector());
            (*capturing).self_test =
                Feed::self_test_readings(&mut feed, frames, expected).map_err(Status::from);
            feed
        }));
        Ok(plan)
    }
}

/// Makes the feed follow the plan in `words`, which has `bytes` bytes and must stay where it is.
///
/// The window in the making is dropped. After an error the feed goes on as it was. The checksum
/// finds damage, but it is no signature.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_load_plan(
    feed: *mut Handle,
    setup: *const PlanSetup,
    words: *const c_void,
    bytes: usize,
) -> Status {
    // SAFETY: the caller's contract. Calls of the main loop never overlap.
    attempt(|| unsafe {
        let (setup, pipeline) = (borrow(setup)?, pipeline(feed)?);
        let loader =
            if pipeline.recording().is_some() { setup.capturing_loader } else { setup.loader };
        let joiner = if setup.sensors.is_null() { None } else { Some(joiner(setup.sensors)?) };
        let mut room = setup.room;
        let owner = room.reserve::<usize>(1)?;
        if ![0, feed.addr()].contains(&*owner) {
            return Err(Status::PlanRoom);
        }
        let alignment = joiner.as_ref().map(|joiner| (joiner.alignment(), joiner.storage_len()));
        let job = Job { bytes: list(words.cast(), bytes)?, setup, alignment, room };
        let plan = (borrow(loader)?.load)(Handle::open(feed)?.pipeline.cast(), job)?;
        *owner = feed.addr();
        joiner.zip(plan.alignment()).map_or(Ok(()), |(joiner, alignment)| joiner.load(alignment))
    })
}

/// Defines the loaders of some kinds of feed. Exported headers declare those that they need.
macro_rules! loaders {
    ($($name:expr => $load:ident<$frame:ty, $input:ty, $steps:ty, $events:literal>;)+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("feedline_", $name, "_loader"))]
            static LOADER: Loader = Loader { load: $load::<$frame, $input, $steps, $events> };
        };
    )+};
}

/// Those of the kinds for any number of channels.
macro_rules! general {
    ($($name:literal: $reading:ty, $input:ty, $steps:ty;)+) => {$(loaders! {
        $name => load<[$reading], $input, $steps, 0>;
        concat!($name, "_with_events") => load<[$reading], $input, $steps, 1>;
        concat!($name, "_capturing") => load_capturing<$reading, $input, $steps, 0>;
        concat!($name, "_capturing_with_events") => load_capturing<$reading, $input, $steps, 1>;
    })+};
}

/// Those of the faster kinds, for so many channels of counts.
macro_rules! unrolled {
    ($before:literal, $steps:ty, $after:literal, $events:literal: $($channels:literal)+) => {$(loaders! {
        concat!("counts_to_int8", $before, "_x", $channels, $after) => load<[i16; $channels], i8, $steps, $events>;
    })+};
}

general! {
    "counts_to_int8": i16, i8, NoSteps;
    "counts_to_float": i16, f32, NoSteps;
    "floats_to_int8": f32, i8, NoSteps;
    "floats_to_float": f32, f32, NoSteps;
    "counts_to_int8_with_steps": i16, i8, WithSteps;
    "counts_to_float_with_steps": i16, f32, WithSteps;
    "floats_to_int8_with_steps": f32, i8, WithSteps;
    "floats_to_float_with_steps": f32, f32, WithSteps;
}
unrolled!("", NoSteps, "", 0: 1 2 3 4 5 6 7 8 9);
unrolled!("", NoSteps, "_with_events", 1: 3 6);
unrolled!("_with_steps", WithSteps, "", 0: 1 3 6);
unrolled!("_with_steps", WithSteps, "_with_events", 1: 1);
