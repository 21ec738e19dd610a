use bytemuck::Pod;

use super::PlanError;
use super::file::Stored;
use crate::align::Alignment;
use crate::buffer::{Buffer, TooSmall};
use crate::event::Events;
use crate::feed::{Channel, Feed, Frame, Mismatch, Recipe, StepBuffer};
use crate::plan::list::Kernel;
use crate::signal::{StepError, Steps};
use crate::window::{ModelInput, Scale};

/// What a plan must fit: all that was compiled in. Exported source describes it.
#[derive(Clone, Copy, Debug)]
pub struct Firmware<'a> {
    /// Hashes of the frames, of the classes, and of the form of the model.
    pub digests: [u32; 3],
    /// The channels of a frame if there are signal steps, and else none.
    pub inputs: &'a [Channel<'a>],
    /// The channels of a window.
    pub columns: &'a [Channel<'a>],
    /// The rows of a window.
    pub size: usize,
    /// Frames a second.
    pub rate_hz: f32,
    /// The code for signal steps. There is none if it was exported without any.
    pub kernels: &'a [&'a Kernel],
    /// Its trigger and detector, if it has the code for such.
    pub events: Option<Events<'a>>,
    /// How it joins sensors, if it does, and the words of storage that it has for that.
    pub alignment: Option<(Alignment<'a>, usize)>,
    /// The bytes of a reading, and of a window's sample.
    pub item_lens: [usize; 2],
    /// The feed's storage in samples, and that of the steps in words.
    pub storage_lens: [usize; 2],
}

impl<'a> Firmware<'a> {
    /// That which was exported with `recipe`, and runs `feed`.
    pub fn of<
        F: Frame + ?Sized,
        B: Buffer<Item: ModelInput>,
        W: StepBuffer,
        const EVENTS: usize,
    >(
        feed: &Feed<'_, F, B, W, EVENTS>,
        recipe: &Recipe<'a, F, B::Item, EVENTS>,
        digests: [u32; 3],
        kernels: &'a [&'a Kernel],
        alignment: Option<Alignment<'a>>,
    ) -> Self {
        Self {
            digests,
            inputs: if W::HAS_STEPS { recipe.inputs() } else { &[] },
            columns: recipe.channels(),
            size: recipe.windowing().size(),
            rate_hz: recipe.rate_hz(),
            kernels,
            events: recipe.events().copied(),
            alignment: alignment.map(|alignment| (alignment, alignment.roomy_storage_len())),
            item_lens: [size_of::<F::Reading>(), size_of::<B::Item>()],
            storage_lens: feed.storage_lens(),
        }
    }

    fn frame_len(&self) -> usize {
        if self.inputs.is_empty() { self.columns.len() } else { self.inputs.len() }
    }
}

/// A plan that this firmware can follow. It borrows the bytes, whose tables are used in place.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    stored: Stored<'a>,
    /// The firmware's channels, which have the names: those of a window, and of the steps' input.
    named: [&'a [Channel<'a>]; 2],
    rate_hz: f32,
    steps: Option<Steps<'a>>,
    events: Events<'a>,
    alignment: Option<Alignment<'a>>,
    test_vector: [&'a [u8]; 2],
}

impl<'a> Plan<'a> {
    /// Checks all that a feed would, so that making one cannot fail once the old one is gone.
    #[doc(hidden)]
    pub fn new(bytes: &'a [u8], firmware: &Firmware<'a>) -> Result<Self, PlanError> {
        let stored = Stored::read(bytes)?;
        check_likeness(&stored, firmware)?;
        let is_sound =
            |scales: &[i32]| scales.as_chunks().0.iter().all(|it| Scale::from_words(it).is_valid());
        require(is_sound(stored.columns) && is_sound(stored.inputs), PlanError::Damaged)?;
        require(stored.windowing.hop() > 0, PlanError::Damaged)?;

        let ([frames, samples], [reading_len, sample_len]) = (stored.test_lens, firmware.item_lens);
        let first = |words: &'a [i32], count: u32, len: usize| {
            let bytes = bytemuck::cast_slice(words).get(..(count as usize).saturating_mul(len));
            bytes.ok_or(PlanError::Damaged)
        };
        Ok(Self {
            stored,
            named: [firmware.columns, firmware.inputs],
            rate_hz: firmware.rate_hz,
            steps: check_steps(&stored, firmware)?,
            events: check_events(&stored, firmware)?,
            alignment: firmware.alignment.map(|own| check_alignment(&stored, own)).transpose()?,
            test_vector: [
                first(stored.test_frames, frames, firmware.frame_len() * reading_len)?,
                first(stored.test_expected, samples, sample_len)?,
            ],
        })
    }

    /// The contract of its lock. The model to go with it has this in the name of its input.
    pub fn fingerprint(&self) -> u64 {
        self.stored.contract
    }

    /// How it joins sensors, if this firmware does. Give it to [`Sensors::load`](crate::align::Sensors::load).
    pub fn alignment(&self) -> Option<&Alignment<'a>> {
        self.alignment.as_ref()
    }

    /// How many channels its recipe needs room for.
    #[doc(hidden)]
    pub fn channel_count(&self) -> usize {
        self.named[0].len() + self.named[1].len()
    }

    /// Its recipe, with its scales in `channels`, such as a copy of an exported module's `PLAN_CHANNELS`.
    pub fn recipe<'r, F: ?Sized, M, const EVENTS: usize>(
        &'r self,
        channels: &'r mut [Channel<'a>],
    ) -> Result<Recipe<'r, F, M, EVENTS>, TooSmall> {
        let (columns, inputs) = self.write_channels(channels)?;
        Ok(self.recipe_over(columns, inputs))
    }

    #[inline(never)]
    fn write_channels<'r>(
        &self,
        channels: &'r mut [Channel<'a>],
    ) -> Result<(&'r [Channel<'a>], &'r [Channel<'a>]), TooSmall> {
        let ([columns, inputs], len) = (self.named, self.channel_count());
        TooSmall::check(len, channels.len())?;
        let scales =
            self.stored.columns.as_chunks().0.iter().chain(self.stored.inputs.as_chunks().0);
        for ((channel, named), scale) in
            channels.iter_mut().zip(columns.iter().chain(inputs)).zip(scales)
        {
            *channel = Channel::new(named.name(), Scale::from_words(scale));
        }
        Ok(channels[..len].split_at(columns.len()))
    }

    /// A recipe that needs the same room as its own, but has the firmware's scales.
    #[doc(hidden)]
    pub fn outline<F: ?Sized, M, const EVENTS: usize>(&self) -> Recipe<'_, F, M, EVENTS> {
        self.recipe_over(self.named[0], self.named[1])
    }

    fn recipe_over<'r, F: ?Sized, M, const EVENTS: usize>(
        &'r self,
        columns: &'r [Channel<'r>],
        inputs: &'r [Channel<'r>],
    ) -> Recipe<'r, F, M, EVENTS> {
        let rows = Recipe::new(columns, self.stored.windowing)
            .with_rate_hz(self.rate_hz)
            .with_fingerprint(self.stored.contract)
            .with_any_events([self.events; EVENTS]);
        match &self.steps {
            Some(steps) => rows.with_steps(inputs, steps).with_test_digest(self.stored.test_digest),
            None => rows,
        }
    }

    /// The frames of its self-test, and the samples that they must give.
    #[doc(hidden)]
    pub fn test_vector<F: Pod, M: Pod>(&self) -> (&'a [F], &'a [M]) {
        let [frames, expected] = self.test_vector;
        let frames = bytemuck::try_cast_slice(frames).unwrap_or_default();
        (frames, bytemuck::try_cast_slice(expected).unwrap_or_default())
    }

    /// Checks that a `feed` of its recipe computes the desktop's bytes. It restarts the feed.
    pub fn self_test<
        F: Frame + Pod,
        B: Buffer<Item: ModelInput>,
        W: StepBuffer,
        const EVENTS: usize,
    >(
        &self,
        feed: &mut Feed<'_, F, B, W, EVENTS>,
    ) -> Result<(), Mismatch> {
        let (frames, expected) = self.test_vector();
        feed.self_test(frames, expected)
    }
}

fn require(holds: bool, otherwise: PlanError) -> Result<(), PlanError> {
    holds.then_some(()).ok_or(otherwise)
}

fn check_likeness(stored: &Stored<'_>, firmware: &Firmware<'_>) -> Result<(), PlanError> {
    let is_same = |part: usize| stored.digests[part] == firmware.digests[part];
    let has_scales = |words: &[i32], of: &[Channel<'_>]| words.len() == of.len() * Scale::WORDS;
    require(is_same(0), PlanError::Frames)?;
    let size = stored.windowing.size();
    require(
        size == firmware.size && has_scales(stored.columns, firmware.columns),
        PlanError::Shape,
    )?;
    require(is_same(1), PlanError::Classes)?;
    require(is_same(2), PlanError::Model)?;
    require(stored.steps.is_empty() == firmware.inputs.is_empty(), PlanError::Code)?;
    require(has_scales(stored.inputs, firmware.inputs), PlanError::Frames)
}

fn check_steps<'a>(
    stored: &Stored<'a>,
    firmware: &Firmware<'_>,
) -> Result<Option<Steps<'a>>, PlanError> {
    if stored.steps.is_empty() {
        return Ok(None);
    }
    let steps = match Steps::with_kernels(firmware.inputs.len(), stored.steps, firmware.kernels) {
        Ok(steps) => steps,
        Err(StepError::Kind { .. } | StepError::UnknownVersion { .. }) => {
            return Err(PlanError::Code);
        }
        Err(_) => return Err(PlanError::Damaged),
    };
    require(steps.outputs() == firmware.columns.len(), PlanError::Shape)?;
    TooSmall::check(steps.storage_len(), firmware.storage_lens[1]).map_err(PlanError::Storage)?;
    Ok(Some(steps))
}

/// Their state is in the feed's storage, so this checks that too.
fn check_events<'a>(stored: &Stored<'a>, firmware: &Firmware<'_>) -> Result<Events<'a>, PlanError> {
    let events = Events::new(stored.events).ok_or(PlanError::Damaged)?;
    // Firmware looks a detection up among its labels, so their number must not rest on a hash.
    let labels = |events: &Events<'_>| events.detector().map(|detector| detector.labels());
    let has_code = firmware.events.is_some() || events.trigger().is_none();
    require(
        has_code && labels(&events) == firmware.events.as_ref().and_then(labels),
        PlanError::Code,
    )?;

    let [reading_len, sample_len] = firmware.item_lens;
    let recipe = Recipe::<[i16], i8>::new(firmware.columns, stored.windowing).with_events(events);
    let are_counts = !firmware.inputs.is_empty() || reading_len == size_of::<i16>();
    require(recipe.fits_trigger(are_counts), PlanError::Damaged)?;
    let needed = recipe.window_len() + (size_of::<i32>() * events.state_len()).div_ceil(sample_len);
    TooSmall::check(needed, firmware.storage_lens[0]).map_err(PlanError::Storage)?;
    Ok(events)
}

fn check_alignment<'a>(
    stored: &Stored<'a>,
    (own, storage_len): (Alignment<'a>, usize),
) -> Result<Alignment<'a>, PlanError> {
    let alignment = Alignment::new(stored.alignment).filter(|new| new.has_sensors_of(&own));
    let alignment = alignment.ok_or(PlanError::Frames)?;
    TooSmall::check(alignment.storage_len(), storage_len).map_err(PlanError::Storage)?;
    Ok(alignment)
}
