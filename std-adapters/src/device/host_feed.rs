//! A lock's recipe as a function from frames to a model's input.

use std::fmt;

use super::{Model, StreamBuilder, fit};
use crate::event::{DetectError, Score, Scores};
use crate::recipe::{EventPlan, Lock};
use crate::run::{Averaging, Holding, InputSample, Inputs, Moment, Runner, Values};
use crate::{Error, Result};

/// The feed that firmware runs for a lock and a model, signal steps and all.
///
/// ```
/// use feedline::device::{Inputs, Model, HostFeed};
/// use feedline::window::Quantizer;
///
/// # let dir = tempfile::tempdir()?;
/// # std::env::set_current_dir(&dir)?;
/// # std::fs::write("log.csv", "x\n-1\n1\n")?;
/// # std::fs::write("recipe.toml", r#"
/// #     input = { files = ["log.csv"], channels = ["x"], rate_hz = 10 }
/// #     window = { size = 2, hop = 2 }"#)?;
/// # let lock = feedline::build::Build::open("recipe.toml")?.write("out")?.lock;
/// let model = Model::new([1, 2, 1], Some(Quantizer::new(0.1, 0)));
/// let mut feed = HostFeed::new(&lock, Some(&model))?;
/// assert_eq!(feed.push(&[0.5])?, Inputs::Int8(vec![]));
/// assert_eq!(feed.push(&[-2.0, 1.0])?, Inputs::Int8(vec![5, -20]));
/// # Ok::<(), feedline::Error>(())
/// ```
pub struct HostFeed {
    runner: AnyRunner,
    channels: Vec<String>,
    reads_counts: bool,
    events: Option<EventPlan>,
    now: Moment,
    /// The frames that the runner has had in this recording, which are those not lost.
    taken: u64,
    /// When each window of the last push ended, until it has its scores.
    unscored: Vec<Moment>,
    averaging: Averaging,
    holding: Holding,
}

/// What a detector reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detection {
    /// The class, by its place among the lock's labels.
    pub class: usize,
    /// The frames from the start of the recording to the end of the window, with those that were lost.
    pub frames: u64,
}

enum AnyRunner {
    Int8(Runner<i8>, StreamBuilder<i8>),
    Float(Runner<f32>, StreamBuilder<f32>),
}

impl HostFeed {
    /// Fails where an [`Export`](super::Export) would. Without a model, windows are `f32`.
    pub fn new(lock: &Lock, model: Option<&Model>) -> Result<Self> {
        model.map(|model| fit::check(lock, model)).transpose()?;
        let runner = match model.and_then(Model::quantizer) {
            Some(quantizer) => AnyRunner::Int8(
                Runner::new(lock, Some(quantizer))?,
                StreamBuilder::new(lock, model),
            ),
            None => AnyRunner::Float(Runner::new(lock, None)?, StreamBuilder::new(lock, model)),
        };
        let channels = lock.contents.recipe.input.channels.clone();
        let (reads_counts, events) = (lock.reads_counts(), lock.contents.events.clone());
        let (now, taken, unscored, averaging, holding) = Default::default();
        Ok(Self {
            runner,
            channels,
            reads_counts,
            events,
            now,
            taken,
            unscored,
            averaging,
            holding,
        })
    }

    /// The names of a frame's readings, in order.
    pub fn channels(&self) -> &[String] {
        &self.channels
    }

    /// Takes any number of frames in the logs' units, and gives the windows that they complete.
    ///
    /// If the sensor gives counts, each reading is first rounded to its nearest count.
    pub fn push(&mut self, readings: &[f32]) -> Result<Inputs> {
        self.take(Values::Units(readings))
    }

    /// As [`push`](Self::push), for the sensor's own counts.
    pub fn push_counts(&mut self, counts: &[i16]) -> Result<Inputs> {
        if !self.reads_counts {
            let error = Error::config("the recipe does not say what a count is worth");
            return Err(error.with_remedy("push units, or set `counts_per_unit` under [device]"));
        }
        self.take(Values::Counts(counts))
    }

    /// Gives the recipe's detector the model's `scores` for the windows of the last push, one window
    /// after another. Returns what it detects.
    pub fn detect<S: Score>(&mut self, scores: &[S]) -> Result<Vec<Detection>> {
        let detector = self.events.as_ref().and_then(|plan| plan.events().detector().copied());
        let detector = detector.ok_or_else(|| {
            Error::config(DetectError::NoDetector).with_remedy("add [detect], and build again")
        })?;
        let windows = self.unscored.len();
        if !scores.len().is_multiple_of(windows) || scores.len() < windows {
            let cause =
                format!("{} scores are not those of {windows} waiting windows", scores.len());
            return Err(Error::data(cause));
        }
        let mut found = Vec::new();
        for (&at, scores) in
            self.unscored.iter().zip(scores.chunks((scores.len() / windows.max(1)).max(1)))
        {
            let leader = self.averaging.add(&detector, at, Scores::of(scores))?;
            let fired = leader.filter(|&leader| self.holding.fires(&detector, at, leader));
            found.extend(fired.map(|leader| Detection { class: leader.class, frames: at.frames }));
        }
        self.unscored.clear();
        Ok(found)
    }

    /// Notes that a frame is missing here.
    pub fn gap(&mut self) -> Result<()> {
        self.lose(1)
    }

    /// Notes that `lost` frames are missing here, as [`Feed::gap`](crate::feed::Feed::gap) does.
    pub fn lose(&mut self, lost: u32) -> Result<()> {
        self.now.gap(lost.into());
        match &mut self.runner {
            AnyRunner::Int8(runner, _) => runner.gap(),
            AnyRunner::Float(runner, _) => runner.gap(),
        }
        Ok(())
    }

    /// Discards the partial window, as at the start of a new recording.
    pub fn restart(&mut self) -> Result<()> {
        self.now.restart();
        self.taken = 0;
        match &mut self.runner {
            AnyRunner::Int8(runner, _) => runner.restart(),
            AnyRunner::Float(runner, _) => runner.restart(),
        }
        Ok(())
    }

    fn take(&mut self, frames: Values<'_>) -> Result<Inputs> {
        let (readings, channels) = (frames.len(), self.channels.len());
        if !readings.is_multiple_of(channels) {
            let cause = format!("{readings} readings are not whole frames of {channels} channels");
            return Err(Error::data(cause));
        }
        self.unscored.clear();
        let (now, lost) = (self.now, self.now.frames - self.taken);
        let ends = |taken: u64| self.unscored.push(Moment { frames: taken + lost, ..now });
        let inputs = match &mut self.runner {
            AnyRunner::Int8(runner, stream) => windows(runner, stream, frames, ends),
            AnyRunner::Float(runner, stream) => windows(runner, stream, frames, ends),
        };
        self.taken += (readings / channels) as u64;
        self.now.frames = self.taken + lost;
        inputs
    }
}

/// `ends` gets how many frames had come when each window was complete.
fn windows<M: InputSample>(
    runner: &mut Runner<M>,
    stream: &mut StreamBuilder<M>,
    frames: Values<'_>,
    mut ends: impl FnMut(u64),
) -> Result<Inputs> {
    runner.push(frames, |window, place| {
        stream.add(window.samples(), place.follows, true);
        ends(place.taken);
        Ok(())
    })?;
    Ok(stream.take().inputs)
}

impl fmt::Debug for HostFeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostFeed").field("channels", &self.channels).finish_non_exhaustive()
    }
}
