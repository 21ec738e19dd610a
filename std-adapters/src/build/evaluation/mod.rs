//! Scores a model by what the device would report: whole recordings go through its feed, the model
//! and its detector, and the detections are matched with the labelled events.

mod figures;
mod play;
mod recordings;
mod sweep;

use std::fmt;
use std::path::Path;

use serde::Deserialize;

pub use figures::{EventFigures, EventReport, Located};

use super::BuildProgress;
use super::background::Background;
use super::given::Given;
use crate::device::{self, Model, ScoreType, Stream};
use crate::disk::toml_file;
use crate::event::Detector;
use crate::log::MemoryLog;
use crate::recipe::{DetectKeys, EventPlan, Key, Lock, Mixing, Settings, Split};
use crate::{Error, Result};
use play::Player;
use recordings::Recordings;
use sweep::Sweep;

/// Gives a probability for each label, or a single one, for each window of a stream.
pub type Scorer<'a> = &'a mut dyn FnMut(Stream) -> Result<Vec<f32>>;

/// The arguments of Python's `evaluate_events`. Paths start from the current folder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// Logs to play in place of a split's, and the keys of their `[annotations]`.
    #[serde(default)]
    logs: Vec<String>,
    annotations: Option<toml::Table>,
    /// Keys that replace those of the recipe's `[detect]`.
    #[serde(default)]
    detect: toml::Table,
    background: Option<Mixing>,
    false_alarms_per_hour: Option<f64>,
}

/// An evaluation whose logs are being read. This serves the Python package.
pub struct EventEvaluation {
    lock: Lock,
    request: Request,
    /// The recipe, with the detector that is asked for.
    settings: Settings,
    keys: DetectKeys,
    plan: EventPlan,
    built: Option<Recordings>,
    unseen: Option<Recordings>,
}

impl EventEvaluation {
    /// Checks the `request`, which is TOML.
    pub fn new(lock: &Lock, request: &str) -> Result<Self> {
        let request: Request =
            toml_file::parse::<toml::Table>(request)?.try_into().map_err(unfit)?;
        let mut settings = lock.contents.recipe.clone();
        settings.input.rate_for("counting false alarms an hour")?;
        let keys = detect_keys(lock, &request.detect)?;
        settings.detect = Some(keys.clone());
        let plan = settings.event_plan(lock.signal(), lock.labels())?.expect("it has a detector");
        request.background.iter().try_for_each(Mixing::check)?;
        match request.false_alarms_per_hour {
            Some(budget) if budget.is_nan() || budget < 0.0 => {
                Err(Error::config("`false_alarms_per_hour` must be 0 or more"))
            }
            Some(_) if !settings.has(Split::Validation) => {
                let cause = "a threshold is chosen on validation, and the recipe has no such split";
                Err(Error::config(cause).with_remedy("hold out some logs for it under [split]"))
            }
            _ => Ok(Self {
                lock: lock.clone(),
                request,
                settings,
                keys,
                plan,
                built: None,
                unseen: None,
            }),
        }
    }

    /// Reads the build's own logs, whose recipe was in `folder`.
    pub fn read_built(
        &mut self,
        folder: &Path,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<()> {
        self.built = Some(Recordings::built(&self.lock, &self.settings, folder, on_progress)?);
        Ok(())
    }

    /// Reads the logs that no build has seen: the request's files, or those that are `in_memory`.
    pub fn read_unseen(
        &mut self,
        in_memory: Vec<(String, MemoryLog)>,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<()> {
        let mut given = Given::default();
        in_memory.into_iter().for_each(|(name, log)| given.add(&name, log.0));
        let Request { logs, annotations, .. } = &self.request;
        let settings = recordings::reading(&self.settings, logs, annotations.clone())?;
        self.unseen = Some(Recordings::unseen(&self.lock, &settings, given, on_progress)?);
        Ok(())
    }

    fn detector(&self) -> Detector<'_> {
        *self.plan.events().detector().expect("it was made with one")
    }

    /// Which of the outputs of `model` goes to the detector.
    pub fn output(&self, model: &Model) -> Result<usize> {
        device::check(&self.lock, model)?;
        Ok(model.scores_for(&self.detector())?.0)
    }

    /// Plays the unseen logs if any were read, and else those of `split`.
    pub fn run(
        &self,
        split: &str,
        model: &Model,
        score: Scorer<'_>,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<EventReport> {
        let (lock, mut keys) = (&self.lock, self.keys.clone());
        device::check(lock, model)?;
        let detector = self.detector();
        let (_, score_type) = model.scores_for(&detector)?;
        let noise = self.request.background.clone();
        let noise =
            noise.map(|it| Background::of_files(&self.settings, it, on_progress)).transpose()?;
        let player = Player::new(lock, model, detector.average(), noise.as_ref());
        let mut play = |recordings: &Recordings, split, threshold| {
            let thresholds = thresholds(score_type, threshold);
            let mut sweep = Sweep::new(lock, detector, &thresholds, threshold);
            player.play(recordings, split, &mut sweep, score, on_progress)?;
            Ok::<_, Error>(sweep.finish(&recordings.names))
        };

        let built =
            || self.built.as_ref().ok_or_else(|| Error::config("the logs have not been read"));
        let mut validation = None;
        if let Some(budget) = self.request.false_alarms_per_hour {
            let sweep = play(built()?, Some(Split::Validation), 0.5)?.sweep;
            let chosen = validation.insert(figures::best_within(&sweep, budget)?.clone());
            keys.threshold = chosen.threshold;
        }
        score_type.check_reach(keys.threshold)?;
        let (recordings, split) = match &self.unseen {
            Some(unseen) => (unseen, None),
            None => (built()?, Some(self.settings.split_named(split)?)),
        };
        let mut report = play(recordings, split, keys.threshold)?;
        report.warnings.clone_from(&recordings.warnings);
        let is_trained_on =
            |file: &_| lock.contents.background.iter().any(|it| it.has_values_of(file));
        let familiar = noise.iter().flat_map(|noise| &noise.facts).find(|file| is_trained_on(file));
        report.warnings.extend(familiar.map(|file| {
            format!(
                "{}: the model was trained with this noise, so it will do worse in others",
                file.name
            )
        }));
        Ok(EventReport { detect: keys.to_toml()?, validation, ..report })
    }
}

/// The recipe's `[detect]` with `changes`. If neither names classes, all may fire but `otherwise`.
fn detect_keys(lock: &Lock, changes: &toml::Table) -> Result<DetectKeys> {
    let recipe = &lock.contents.recipe;
    let own =
        recipe.detect.as_ref().map(toml::Table::try_from).transpose().map_err(Error::config)?;
    let mut table = own.unwrap_or_default();
    table.extend(changes.clone());
    if !table.contains_key("classes") {
        let otherwise =
            recipe.annotations.as_ref().and_then(|of| of.otherwise.as_ref()).map(Key::text);
        let Some(otherwise) = otherwise.filter(|label| lock.labels().contains(label)) else {
            let remedy =
                "list them under [detect] in the recipe, or give `detect={\"classes\": […]}`";
            return Err(Error::config("nothing says which classes are events").with_remedy(remedy));
        };
        let others = lock.labels().iter().filter(|&label| *label != otherwise);
        table.insert("classes".to_owned(), Vec::from_iter(others.cloned()).into());
    }
    let keys: DetectKeys = table.try_into().map_err(unfit)?;
    keys.check().map(|()| keys)
}

/// Those of a sweep, in order, with `own` among them. They crowd towards 1, as useful ones do.
fn thresholds(score_type: ScoreType, own: f64) -> Vec<f64> {
    let hundredths = (1..100).map(|step| f64::from(step) / 100.0);
    let mut all: Vec<_> =
        hundredths.chain([0.992, 0.994, 0.996, 0.998, 0.999, 0.9995, 0.9999]).collect();
    all.retain(|&threshold| threshold != own && score_type.check_reach(threshold).is_ok());
    all.insert(all.partition_point(|&threshold| threshold < own), own);
    all
}

fn unfit(fault: toml::de::Error) -> Error {
    Error::config(fault.message().replace("field", "key"))
}

impl fmt::Debug for EventEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventEvaluation").field("detect", &self.keys).finish_non_exhaustive()
    }
}
