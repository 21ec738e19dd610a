//! Both halves, for a lock.

use super::cutter::Cutter;
use super::firing::Firing;
use super::stepper::Stepper;
use super::timeline::Place;
use super::values::Values;
use crate::Result;
use crate::feed::Channel;
use crate::log::Break;
use crate::recipe::Lock;
use crate::window::{ModelInput, Quantizer, Scale, Window};

/// Windows as a model takes them, one after another.
#[derive(Clone, Debug, PartialEq)]
pub enum Inputs {
    /// For a model whose input is int8.
    Int8(Vec<i8>),
    /// For one whose input is `f32`.
    Float(Vec<f32>),
}

/// What a model takes.
pub(crate) trait InputSample: ModelInput + Default {
    fn inputs(samples: Vec<Self>) -> Inputs;
}

impl InputSample for i8 {
    fn inputs(samples: Vec<Self>) -> Inputs {
        Inputs::Int8(samples)
    }
}

impl InputSample for f32 {
    fn inputs(samples: Vec<Self>) -> Inputs {
        Inputs::Float(samples)
    }
}

/// Makes the windows that firmware makes for a lock, in samples of type `M`.
#[derive(Clone, Debug)]
pub(crate) struct Runner<M> {
    /// The channels of a sensor that gives counts, if units must be rounded to them here.
    sensor: Option<Vec<Channel<'static>>>,
    counts: Vec<i16>,
    stepper: Stepper,
    cutter: Cutter<M>,
}

impl<M: InputSample> Runner<M> {
    /// `quantizer` is that of an int8 model.
    pub fn new(lock: &Lock, quantizer: Option<Quantizer>) -> Result<Self> {
        let (columns, design) = (lock.channels(quantizer), lock.signal());
        let in_counts = |column: &Channel<'_>| {
            Channel::new("", Scale::IDENTITY.with_counts_per_unit(column.scale().counts_per_unit()))
        };
        let rounds = lock.reads_counts() && design.is_none();
        Ok(Self {
            sensor: rounds.then(|| columns.iter().map(in_counts).collect()),
            counts: Vec::new(),
            stepper: Stepper::new(design.map_or(columns.len(), |d| d.inputs().len()), design),
            cutter: Cutter::new(&columns, lock.windowing(), design, Firing::of(lock))?,
        })
    }

    /// Takes any number of frames, and passes each window that they complete to `each`. If the
    /// sensor gives counts, units are first rounded to them.
    pub fn push(
        &mut self,
        frames: Values<'_>,
        each: impl FnMut(Window<'_, M>, Place) -> Result<()>,
    ) -> Result<()> {
        let frames = match &self.sensor {
            Some(channels) => Values::Counts(frames.to_counts(channels, &mut self.counts)),
            None => frames,
        };
        let rows = self.stepper.push(frames);
        self.cutter.push(rows.values, rows.frames, each)
    }

    /// Notes that frames are missing here.
    pub fn gap(&mut self) {
        self.stepper.gap();
        self.cutter.gap();
    }

    /// Goes on after a break in a log.
    pub fn resume(&mut self, after: Break) {
        self.stepper.resume(after);
        self.cutter.resume(after);
    }

    /// Starts a new recording.
    pub fn restart(&mut self) {
        self.stepper.restart();
        self.cutter.restart();
    }

    /// As [`Cutter::oldest_frame`].
    pub fn oldest_frame(&self) -> u64 {
        self.cutter.oldest_frame()
    }
}
