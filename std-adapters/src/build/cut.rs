//! The second pass: rows through the core's feed, and its windows out as Examples.

use super::Progress;
use super::logs::Logs;
use super::output::Output;
use super::rows::{self, Break, Row};
use super::survey::Survey;
use crate::buffer::Heap;
use crate::feed::{Channel, Feed, Recipe};
use crate::format::example::{Example, Feature};
use crate::recipe::{LabelRule, Profile, Profiler};
use crate::window::{Const, OnGap, Window, Windows};
use crate::{Error, Result};

/// With more classes than this, one profile stands for all.
const MAX_PROFILES: usize = 64;

/// What the windows came to. Pairs are train, then test.
pub(super) struct Cut {
    pub windows: [u64; 2],
    /// By label; one entry if there are no labels.
    pub classes: Vec<[u64; 2]>,
    /// Windows whose rows have more than one label.
    pub mixed_windows: u64,
    pub rows_in_windows: u64,
    pub longest_run: u64,
    profilers: Vec<Profiler>,
}

impl Cut {
    pub fn profiles(&self) -> Vec<Profile> {
        self.profilers.iter().filter_map(Profiler::finish).collect()
    }
}

/// What goes with each frame, through windows of its own that are cut in step with the feed's.
#[derive(Clone, Copy, Default)]
struct Origin {
    row: u64,
    label: usize,
}

pub(super) fn run(
    logs: &Logs<'_>,
    survey: &mut Survey,
    output: &mut Output,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Cut> {
    let Survey { labels, channels: facts, tally: first_pass, .. } = survey;
    let (names, windowing) = (&logs.settings.input.channels, logs.settings.windowing());
    let channels: Vec<_> =
        names.iter().zip(&*facts).map(|(name, facts)| Channel::new(name, facts.scale())).collect();
    let recipe = Recipe::<[f32], f32>::new(&channels, windowing);
    let mut feed = Feed::new(&recipe, Heap::new()).map_err(Error::config)?;
    let mut origins =
        Windows::new(windowing, Const::<1>, Heap::<Origin>::new()).map_err(Error::config)?;

    let classes = labels.len().max(1);
    let mut cut = Cut {
        windows: [0; 2],
        classes: vec![[0; 2]; classes],
        mixed_windows: 0,
        rows_in_windows: 0,
        longest_run: 0,
        profilers: vec![
            Profiler::new(names.len());
            if classes <= MAX_PROFILES { classes } else { 1 }
        ],
    };
    let (mut votes, mut run, mut unused_rows) = (vec![0; classes], 0, 0);
    let mut progress = Progress::new(Some(first_pass.rows));
    let second_pass = rows::read(logs, |row| {
        progress.step(on_progress);
        if row.after == Break::Recording
            || row.after == Break::Gap && windowing.on_gap() == OnGap::Restart
        {
            feed.restart();
            origins.restart();
            run = 0;
        } else if row.after == Break::Gap {
            feed.gap(1);
        }
        (run, unused_rows) = (run + 1, unused_rows + 1);
        cut.longest_run = cut.longest_run.max(run);
        if !row.is_test {
            for ((facts, channel), &reading) in facts.iter_mut().zip(&channels).zip(row.readings) {
                facts.histogram.add(channel.scale().apply(reading));
            }
        }

        let label = labels.binary_search_by(|label| label.as_str().cmp(row.label)).unwrap_or(0);
        let _ = origins.advance(&mut &[Origin { row: row.index, label }][..]);
        if !feed.push_readings(row.readings).map_err(Error::config)? {
            return Ok(());
        }
        let origins = origins.current().samples();
        let is_mixed = origins.iter().any(|origin| origin.label != label);
        cut.mixed_windows += u64::from(is_mixed);
        let label = match logs.settings.window.label {
            LabelRule::Uniform if is_mixed => return Ok(()),
            LabelRule::Majority if is_mixed => majority(origins, &mut votes),
            _ => label,
        };

        cut.rows_in_windows += std::mem::take(&mut unused_rows).min(windowing.size() as u64);
        cut.windows[usize::from(row.is_test)] += 1;
        cut.classes[label][usize::from(row.is_test)] += 1;
        if !row.is_test {
            cut.profilers[if classes <= MAX_PROFILES { label } else { 0 }]
                .add(feed.window().samples());
        }
        let label = (!labels.is_empty()).then_some(label);
        write(output, row, feed.window(), origins[0].row, label, windowing.on_gap())
    })?;

    match first_pass
        .files
        .iter()
        .zip(&second_pass.files)
        .position(|(first, second)| first != second)
    {
        Some(file) => {
            Err(Error::data("the log changed while it was being read")
                .in_file(&logs.files[file].path))
        }
        None => Ok(cut),
    }
}

/// The most frequent label; of several, the one seen last. `votes` is zero before and after.
fn majority(origins: &[Origin], votes: &mut [u32]) -> usize {
    let labels = || origins.iter().map(|origin| origin.label);
    labels().for_each(|label| votes[label] += 1);
    let winner = labels().max_by_key(|&label| votes[label]).unwrap_or(0);
    labels().for_each(|label| votes[label] = 0);
    winner
}

fn write(
    output: &mut Output,
    last_row: &Row<'_>,
    window: Window<'_, f32>,
    first_row: u64,
    label: Option<usize>,
    on_gap: OnGap,
) -> Result<()> {
    let (file, row) = ([last_row.log.name.as_bytes()], [first_row as i64]);
    let (label, has_gap) = (label.map(|label| [label as i64]), [i64::from(window.has_gap())]);
    let mut features = vec![("x", Feature::Floats(window.samples()))];
    features.extend(label.as_ref().map(|label| ("label", Feature::Ints(label))));
    features.extend([("file", Feature::Bytes(&file)), ("row", Feature::Ints(&row))]);
    features.extend((on_gap == OnGap::Flag).then_some(("has_gap", Feature::Ints(&has_gap))));
    output.write(last_row.is_test, &Example::new(&features))
}
