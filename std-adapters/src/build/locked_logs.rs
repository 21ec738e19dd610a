//! Re-reads a build's logs, to get what its windows lack: device input and whole sequences.

use std::path::Path;
use std::{env, fmt};

use super::logs::Logs;
use super::origins::Origins;
use super::spool::{Spool, Stretch};
use super::{BuildProgress, frames_to_cut, gather, hashes, signal, split_rows};
use crate::device::{HostFeed, Inputs, Model};
use crate::log::Break;
use crate::recipe::{FileFacts, LabelRule, Lock, Split};
use crate::window::OnGap;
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
    /// The logs' rows with augmented copies and padding, before any signal steps.
    frames: Spool,
    /// The class of each label's number. Empty if there are no labels.
    classes: Vec<usize>,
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

impl LockedLogs {
    /// Reads the logs of `lock`, whose recipe was in `folder`, and checks that they are unchanged.
    pub fn open(
        lock: &Lock,
        folder: impl AsRef<Path>,
        mut on_progress: impl FnMut(BuildProgress),
    ) -> Result<Self> {
        let (settings, folder) = (&lock.contents.recipe, folder.as_ref());
        let logs = Logs::find(settings, folder)?;
        // Spool in the system's temporary folder, since the build's may be read-only.
        let (rows, tally) = gather::run(&logs, &env::temp_dir(), &mut on_progress)?;
        let rows = split_rows(&rows, settings, &tally, &mut Vec::new())?;
        let files: Vec<_> =
            hashes::Hashing::new(&rows, &logs, &tally).work()?.into_values().collect();
        check_same(&lock.contents.files, &files, folder)?;
        let frames = frames_to_cut(&rows, settings, lock.signal())?;
        Ok(Self { lock: lock.clone(), frames, classes: tally.labels.sorted().1 })
    }

    /// What firmware gives `model` for each window of `split`, in the order of the build's files.
    pub fn device_input(
        &self,
        split: &str,
        model: &Model,
        mut on_progress: impl FnMut(BuildProgress),
    ) -> Result<Inputs> {
        let (split, settings) = (self.split_named(split)?, &self.lock.contents.recipe);
        let mut feed = HostFeed::new(&self.lock, Some(model))?;
        let mut origins =
            Origins::new(settings.span(self.lock.signal()), self.classes.len().max(1));
        let (mut inputs, mut progress) =
            (feed.push(&[])?, BuildProgress::cutting(self.frames.rows()));
        let window_len: usize = self.lock.window_shape().iter().product();
        self.frames.for_each(|_, stretch| {
            progress.advance(stretch.rows, &mut on_progress);
            if stretch.split != split {
                return Ok(());
            }
            match (stretch.after, self.lock.windowing().on_gap()) {
                (Break::None, _) => {}
                (Break::Gap, OnGap::Flag) => feed.gap()?,
                _ => {
                    feed.restart()?;
                    origins.restart();
                }
            }
            let (start, made) = (origins.add(stretch), feed.push_units(stretch.readings)?);
            for (window, &end) in made.ends.iter().enumerate() {
                let is_mixed = origins.window(start + end as u64).is_mixed();
                if !(is_mixed && settings.window.label == LabelRule::Uniform) {
                    inputs
                        .extend_from(&made.inputs, window * window_len..(window + 1) * window_len);
                }
            }
            Ok(())
        })?;
        Ok(inputs)
    }

    /// The whole recordings of `split`, for a stateful model. Augmented copies are included, and
    /// padding is not.
    pub fn sequences(&self, split: &str) -> Result<Vec<RecordedSequence>> {
        let (split, design) = (self.split_named(split)?, self.lock.signal());
        let rows = match design {
            Some(design) => signal::run(&self.frames, design, &mut Vec::new())?,
            None => self.frames.clone(),
        };
        let (first_end, hop) = design.map_or((1, 1), |design| design.span_and_hop());
        let (mut sequences, columns) = (Vec::<RecordedSequence>::new(), self.lock.channels(None));
        // `due` is how many more log rows are needed to complete the next output row.
        let (mut due, mut is_new) = (first_end as usize, true);
        rows.for_each(|_, stretch| {
            if stretch.after != Break::None {
                (due, is_new) = (first_end as usize, true);
            }
            let Stretch { log, first, is_padding, readings, targets, .. } = *stretch;
            if stretch.split == split && !is_padding {
                if std::mem::take(&mut is_new) {
                    let file = self.lock.contents.files[log as usize].name.clone();
                    sequences.push(RecordedSequence {
                        file,
                        row: first,
                        ..RecordedSequence::default()
                    });
                }
                let (sequence, width) =
                    (sequences.last_mut().expect("it has begun"), targets.len() / stretch.rows);
                let scaled = readings.iter().zip(columns.iter().cycle());
                sequence.values.extend(
                    scaled.map(|(&reading, column)| column.scale().apply::<_, f32>(reading)),
                );
                for end in (due..=stretch.rows).step_by(hop as usize) {
                    sequence.labels.extend(
                        self.classes.get(stretch.label as usize).map(|&class| class as i64),
                    );
                    sequence.targets.extend(&targets[(end - 1) * width..end * width]);
                }
            }
            due = due + readings.len() / columns.len() * hop as usize - stretch.rows;
            Ok(())
        })?;
        sequences.retain(|sequence| !sequence.values.is_empty());
        Ok(sequences)
    }

    fn split_named(&self, name: &str) -> Result<Split> {
        let mut splits =
            Split::ALL.into_iter().filter(|&split| self.lock.contents.recipe.has(split));
        let found = splits.find(|split| split.name() == name);
        found.ok_or_else(|| Error::config(format!("the recipe has no split `{name}`")))
    }
}

fn check_same(built: &[FileFacts], found: &[FileFacts], folder: &Path) -> Result<()> {
    let differing = built.iter().zip(found).find(|(built, found)| built != found);
    let error = match differing {
        _ if built.len() != found.len() => Error::data(format!(
            "the lock was built from {} logs, and its patterns match {} here",
            built.len(),
            found.len()
        ))
        .in_file(folder),
        Some((_, found)) => Error::data("this is not the log that the lock was built from")
            .in_file(folder.join(&found.name)),
        None => return Ok(()),
    };
    Err(error.with_remedy("restore the logs, or build and train again"))
}

impl fmt::Debug for LockedLogs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockedLogs").field("rows", &self.frames.rows()).finish_non_exhaustive()
    }
}
