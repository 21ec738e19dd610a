//! Re-reads a build's logs, to get what its windows lack: device input and whole sequences.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

use super::background::Background;
use super::given::Given;
use super::groups::Groups;
use super::labelling::Labelling;
use super::origins::Origins;
use super::spool::{Spool, Stretch};
use super::thinning::Thinning;
use super::{BuildProgress, annotations, frames_to_cut, gather, signal, split_rows, unchanged};
use crate::device::{self, Model, ModelState, Stream, StreamBuilder};
use crate::log::Break;
use crate::recipe::{LabelRule, Lock, Split, TargetRule};
use crate::run::{Firing, InputSample, Inputs, Place, Runner, Stepper, Values};
use crate::signal::Design;
use crate::window::Quantizer;
use crate::{Error, Result};

/// The logs that a lock was built from.
///
/// ```
/// use feedline::build::{Build, LockedLogs};
/// use feedline::device::{Inputs, Model};
/// use feedline::window::Quantizer;
///
/// # let dir = tempfile::tempdir()?;
/// # std::env::set_current_dir(&dir)?;
/// std::fs::write("log.csv", "x\n-1\n1\n")?;
/// # std::fs::write("recipe.toml", r#"
/// #     input = { files = ["log.csv"], channels = ["x"], rate_hz = 10 }
/// #     window = { size = 2, hop = 2 }"#)?;
/// let lock = Build::open("recipe.toml")?.write("out")?.lock;
/// let logs = LockedLogs::open(&lock, ".", drop)?;
/// let model = Model::new([1, 2, 1], Some(Quantizer::new(0.1, 0)));
/// assert_eq!(logs.device_input("train", &model, drop)?, Inputs::Int8(vec![-10, 10]));
/// assert_eq!(logs.sequences("train")?[0].values, [-1.0, 1.0]);
/// # Ok::<(), feedline::Error>(())
/// ```
pub struct LockedLogs {
    lock: Lock,
    /// The recipe's folder, and the logs that were given from memory.
    folder: PathBuf,
    given: Arc<Given>,
    /// The logs' rows with augmented copies and padding, before any signal steps.
    frames: Spool,
    /// The class of each label's number. Empty if there are no labels.
    classes: Vec<usize>,
    labelling: Labelling,
}

/// An unbroken run of a recording's rows, processed like a window's but not cut into windows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RecordedSequence {
    /// Its log, as the lock names it.
    pub file: String,
    /// Its first row's place in that log.
    pub row: u64,
    /// Row after row, after any signal steps, and standardised.
    pub values: Vec<f32>,
    /// The label of each row, if there are labels.
    pub labels: Vec<i64>,
    /// The targets of each row, if there are targets.
    pub targets: Vec<f32>,
}

/// A window that the device makes, its label if the split keeps it, and where it starts.
struct Played<'a, M> {
    samples: &'a [M],
    place: Place,
    label: Option<u32>,
    log: u32,
    row: u64,
}

impl LockedLogs {
    /// Reads the logs of `lock`, whose recipe was in `folder`, and checks that they still give the
    /// build's windows.
    pub fn open(
        lock: &Lock,
        folder: impl AsRef<Path>,
        mut on_progress: impl FnMut(BuildProgress),
    ) -> Result<Self> {
        let (settings, folder) = (&lock.contents.recipe, folder.as_ref());
        let logs = annotations::find_logs(settings, folder, &Arc::new(Given::of(lock)?))?;
        // Spool in the system's temporary folder, since the build's may be read-only.
        let (rows, tally) = gather::run(&logs, &env::temp_dir(), &mut on_progress)?;
        let (rows, _) = split_rows(&rows, &logs, &tally)?;
        let noise = Background::read(&logs, &rows, &mut on_progress)?;
        let noise = noise.as_ref();
        noise.iter().try_for_each(|noise| unchanged::check_background(lock, noise, folder))?;
        let frames =
            frames_to_cut(&rows, settings, &tally, noise, lock.signal(), &mut on_progress)?;
        unchanged::check(lock, &logs, &tally, &rows, &frames, &mut on_progress)?;
        // An earlier release sorted even those labels that the recipe lists, so the lock decides.
        let classes = tally.labels.places_in(lock.labels());
        let classes =
            classes.ok_or_else(|| Error::data("the logs have other labels than the lock"))?;
        let thinning = Thinning::new(settings, &tally.labels)?;
        let labelling =
            Labelling::new(settings, &tally, thinning, lock.signal(), Firing::of(lock), || {
                match lock.signal() {
                    Some(design) => {
                        Ok(signal::run(&frames, design, &logs, &tally, &mut on_progress)?.0)
                    }
                    None => Ok(frames.clone()),
                }
            })?;
        let (folder, given) = (std::path::absolute(folder.join("."))?, logs.given);
        Ok(Self { lock: lock.clone(), folder, given, frames, classes, labelling })
    }

    /// What firmware gives `model` for each window of `split`, in the order of the build's files.
    pub fn device_input(
        &self,
        split: &str,
        model: &Model,
        on_progress: impl FnMut(BuildProgress),
    ) -> Result<Inputs> {
        device::check(&self.lock, model)?;
        Ok(self.stream(split, &model.clone().with_state(ModelState::None), on_progress)?.inputs)
    }

    /// As [`device_input`](Self::device_input), with all that it takes to run a model with state as
    /// firmware would.
    pub fn device_stream(
        &self,
        split: &str,
        model: &Model,
        on_progress: impl FnMut(BuildProgress),
    ) -> Result<Stream> {
        device::check(&self.lock, model)?;
        self.stream(split, model, on_progress)
    }

    fn stream(
        &self,
        split: &str,
        model: &Model,
        on_progress: impl FnMut(BuildProgress),
    ) -> Result<Stream> {
        let split = self.lock.contents.recipe.split_named(split)?;
        match model.quantizer() {
            Some(_) => self.stream_of::<i8>(split, model, on_progress),
            None => self.stream_of::<f32>(split, model, on_progress),
        }
    }

    fn stream_of<M: InputSample>(
        &self,
        split: Split,
        model: &Model,
        on_progress: impl FnMut(BuildProgress),
    ) -> Result<Stream> {
        let mut stream = StreamBuilder::<M>::new(&self.lock, Some(model));
        self.for_each_window(split, model.quantizer(), on_progress, |window| {
            stream.add(window.samples, window.place.follows, window.label.is_some());
        })?;
        Ok(stream.take())
    }

    /// Plays the recordings that have windows of `split`, and passes all their windows to `each`.
    fn for_each_window<M: InputSample>(
        &self,
        split: Split,
        quantizer: Option<Quantizer>,
        mut on_progress: impl FnMut(BuildProgress),
        mut each: impl FnMut(Played<'_, M>),
    ) -> Result<()> {
        let (mut runner, mut origins) = (Runner::<M>::new(&self.lock, quantizer)?, Origins::new());
        let (mut labelling, mut first_row) = (self.labelling.clone(), None);
        let mut progress = BuildProgress::of_pass("cutting", self.frames.rows());
        self.frames.for_each(|recording, stretch| {
            progress.advance(stretch.rows, &mut on_progress);
            if !self.may_give(split, stretch) {
                return Ok(());
            }
            if stretch.after == Break::Recording {
                labelling.restart(recording);
                first_row = None;
            }
            first_row = first_row.or((!stretch.is_padding).then_some(stretch.first));
            runner.resume(stretch.after);
            origins.add(stretch, runner.oldest_frame());
            runner.push(Values::Units(stretch.readings), |window, place| {
                let mut origin = origins.of(place.frames.clone());
                let label =
                    labelling.of(&mut origin, &place).filter(|it| it.0 == split).map(|it| it.1);
                // Padding has no rows of its own, so it goes with its recording's.
                let row = if origin.parts[0].is_padding {
                    first_row.unwrap_or(stretch.first)
                } else {
                    origin.row()
                };
                each(Played { samples: window.samples(), place, label, log: stretch.log, row });
                Ok(())
            })
        })
    }

    /// For each window of `split`, the value that the column or field `name` has at its first row.
    /// `"file"` gives its log's name.
    pub fn groups(&self, split: &str, name: &str) -> Result<Vec<String>> {
        let settings = &self.lock.contents.recipe;
        let split = settings.split_named(split)?;
        let is_label = settings.annotations.as_ref().is_some_and(|of| of.label == name);
        let logs = annotations::find_logs(settings, &self.folder, &self.given)?;
        let groups = (!is_label).then(|| Groups::read(&logs, name)).transpose()?;
        let mut values = Vec::new();
        self.for_each_window::<f32>(split, None, drop, |Played { label, log, row, .. }| {
            values.extend(label.map(|label| match &groups {
                Some(groups) => groups.at(log, row).to_owned(),
                None => self.lock.labels()[self.classes[label as usize]].clone(),
            }));
        })?;
        Ok(values)
    }

    /// Whether the recording of `stretch` must be played for the windows of `split`. Under
    /// `by_time`, a recording has several splits.
    fn may_give(&self, split: Split, stretch: &Stretch<'_>) -> bool {
        let by_time = self.lock.contents.recipe.split.as_ref().and_then(|splits| splits.by_time);
        (by_time.is_some() || stretch.split == split) && (!stretch.is_copy || split == Split::Train)
    }

    /// The whole recordings of `split`, for a stateful model. Augmented copies are included, and
    /// padding is not. A gap, or rows with no label, part one sequence from the next.
    pub fn sequences(&self, split: &str) -> Result<Vec<RecordedSequence>> {
        let (split, design) = (self.lock.contents.recipe.split_named(split)?, self.lock.signal());
        let mut stepper = Stepper::new(self.lock.contents.recipe.input.channels.len(), design);
        let (mut origins, columns) = (Origins::new(), self.lock.channels(None));
        let mut labelling = Labelling::by(LabelRule::Last);
        let (mut sequences, mut goes_on, mut units) =
            (Vec::<RecordedSequence>::new(), false, Vec::new());
        self.frames.for_each(|_, stretch| {
            if !self.may_give(split, stretch) {
                return Ok(());
            }
            goes_on &= stretch.after == Break::None;
            stepper.resume(stretch.after);
            origins.add(stretch, 0);
            let rows = stepper.push(Values::Units(stretch.readings));
            rows.values.to_units(design.map_or(&[], Design::outputs), &mut units);
            for (row, place) in units.chunks(columns.len()).zip(rows.places()) {
                let mut origin = origins.of(place.frames.clone());
                let kept = labelling.of(&mut origin, &place);
                let label =
                    kept.filter(|kept| kept.0 == split && !stretch.is_padding).map(|kept| kept.1);
                if !std::mem::replace(&mut goes_on, label.is_some()) && label.is_some() {
                    let file = self.lock.contents.files[stretch.log as usize].name.clone();
                    sequences.push(RecordedSequence {
                        file,
                        row: origin.row(),
                        ..Default::default()
                    });
                }
                if let Some((label, sequence)) = label.zip(sequences.last_mut()) {
                    let scaled = row
                        .iter()
                        .zip(&columns)
                        .map(|(&units, of)| of.scale().apply::<_, f32>(units));
                    sequence.values.extend(scaled);
                    sequence
                        .labels
                        .extend(self.classes.get(label as usize).map(|&class| class as i64));
                    sequence.targets.extend(origin.targets(TargetRule::Last));
                }
            }
            Ok(())
        })?;
        Ok(sequences)
    }
}

impl fmt::Debug for LockedLogs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockedLogs").field("rows", &self.frames.rows()).finish_non_exhaustive()
    }
}
