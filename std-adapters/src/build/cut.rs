//! Cuts rows into windows with the core's feed, and writes each window as an Example.

use super::BuildProgress;
use super::logs::Logs;
use super::origins::Origins;
use super::output::Output;
use super::spool::{Spool, Stretch};
use super::survey::Survey;
use crate::buffer::Heap;
use crate::feed::{Channel, Feed, Recipe};
use crate::format::example::{Example, Feature};
use crate::log::Break;
use crate::recipe::{LabelRule, Profile, Profiler, Split};
use crate::signal::Design;
use crate::window::{OnGap, Window};
use crate::{Error, Result};

/// With more classes than this, one profile covers all classes together.
const MAX_PROFILES: usize = 64;

/// Counts and statistics of the windows that were cut.
pub(super) struct Cut {
    /// Window counts, indexed by class and then by split. Without labels there is one class.
    pub classes: Vec<[u64; 3]>,
    /// Windows whose rows have more than one label.
    pub mixed_windows: u64,
    /// How many log rows are in at least one window. Augmented copies and padding do not count.
    pub rows_in_windows: u64,
    pub longest_run: u64,
    /// How many recordings are too short to give a window, and the index of the first one's log.
    pub short_recordings: u64,
    pub first_short: Option<usize>,
    /// How many recordings were padded to a window, and with how many rows in all.
    pub padded_recordings: u64,
    pub padding_rows: u64,
    profilers: Vec<Profiler>,
}

impl Cut {
    pub fn windows(&self, split: Split) -> u64 {
        self.classes.iter().map(|windows| windows[split as usize]).sum()
    }

    pub fn profiles(&self) -> Vec<Profile> {
        self.profilers.iter().filter_map(Profiler::finish).collect()
    }
}

/// Cuts all of `spool` into windows and writes them to `output`. `classes` maps each label number
/// to its class index, and is empty if there are no labels.
pub(super) fn run(
    spool: &Spool,
    logs: &Logs<'_>,
    design: Option<&Design>,
    classes: &[usize],
    survey: &mut Survey,
    output: &mut Output,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<Cut> {
    let (facts, windowing) = (&mut survey.channels, logs.settings.windowing());
    let names: Vec<_> = facts.iter().map(|facts| facts.name.clone()).collect();
    let channels: Vec<_> =
        names.iter().zip(&*facts).map(|(name, facts)| Channel::new(name, facts.scale())).collect();
    let recipe = Recipe::<[f32], f32>::new(&channels, windowing);
    let mut feed = Feed::new(&recipe, Heap::new()).map_err(Error::config)?;

    let count = classes.len().max(1);
    let cut = Cut {
        classes: vec![[0; 3]; count],
        mixed_windows: 0,
        rows_in_windows: 0,
        longest_run: 0,
        short_recordings: 0,
        first_short: None,
        padded_recordings: 0,
        padding_rows: 0,
        profilers: vec![Profiler::new(names.len()); if count <= MAX_PROFILES { count } else { 1 }],
    };
    let mut cutter = Cutter {
        logs,
        classes,
        output,
        origins: Origins::new(logs.settings.span(design), count),
        cut,
    };
    let (mut progress, mut rows_left, mut has_window) =
        (BuildProgress::cutting(spool.rows()), 0, false);
    // Signal steps lower the rate, so map the feed's rows back to log rows: after a break, the
    // first ends `first_end` log rows in, and each later one `hop` rows further.
    let (first_end, hop) = design.map_or((1, 1), Design::span_and_hop);
    let mut next_end = first_end;
    let mut scaled = Vec::new();
    spool.for_each(|recording, stretch| {
        progress.advance(stretch.rows, on_progress);
        if stretch.after == Break::Recording {
            (rows_left, has_window) = (spool.recording_lens[recording], false);
        }
        match (stretch.after, windowing.on_gap()) {
            (Break::None, _) => {}
            (Break::Gap, OnGap::Flag) => feed.gap(1),
            _ => {
                feed.restart();
                cutter.origins.restart();
            }
        }
        if stretch.split == Split::Train && !stretch.is_copy && !stretch.is_padding {
            // Scaling and counting in one loop would take twice as long.
            scaled.clear();
            for frame in stretch.readings.chunks_exact(channels.len()) {
                scaled.extend(
                    channels
                        .iter()
                        .zip(frame)
                        .map(|(channel, &reading)| channel.scale().apply::<_, f32>(reading)),
                );
            }
            for frame in scaled.chunks_exact(channels.len()) {
                facts.iter_mut().zip(frame).for_each(|(facts, &value)| facts.histogram.add(value));
            }
        }

        let start = cutter.origins.add(stretch);
        if stretch.after != Break::None {
            next_end = start + first_end;
        }
        for frame in stretch.readings.chunks_exact(channels.len()) {
            if feed.push_readings(frame).map_err(Error::config)? {
                cutter.take(feed.window(), next_end, stretch)?;
                has_window = true;
            }
            next_end += hop;
        }
        let cut = &mut cutter.cut;
        cut.longest_run = cut.longest_run.max(start + stretch.rows as u64);
        rows_left -= stretch.rows as u64;
        if stretch.is_padding && !stretch.is_copy {
            cut.padded_recordings += u64::from(rows_left == 0);
            cut.padding_rows += stretch.rows as u64;
        }
        if rows_left == 0 && !has_window && !stretch.is_copy {
            cut.short_recordings += 1;
            cut.first_short.get_or_insert(stretch.log as usize);
        }
        Ok(())
    })?;
    Ok(cutter.cut)
}

struct Cutter<'a> {
    logs: &'a Logs<'a>,
    classes: &'a [usize],
    output: &'a mut Output,
    origins: Origins,
    cut: Cut,
}

impl Cutter<'_> {
    /// Counts and writes one window. Its last row is in `stretch`, and `end` is the number of log
    /// rows from the last restart to the end of the window.
    fn take(&mut self, window: Window<'_, f32>, end: u64, stretch: &Stretch<'_>) -> Result<()> {
        let (settings, cut) = (self.logs.settings, &mut self.cut);
        let mut rows = self.origins.window(end);
        let is_mixed = rows.is_mixed();
        cut.mixed_windows += u64::from(is_mixed);
        let label = match settings.window.label {
            LabelRule::Uniform if is_mixed => return Ok(()),
            LabelRule::Majority if is_mixed => rows.majority(),
            _ => stretch.label,
        };
        let class = self.classes.get(label as usize).copied();
        cut.classes[class.unwrap_or(0)][stretch.split as usize] += 1;
        if !stretch.is_copy {
            cut.rows_in_windows += rows.take_new_rows();
        }
        if stretch.split == Split::Train && !stretch.is_copy {
            let profile = class.filter(|_| cut.profilers.len() > 1).unwrap_or(0);
            cut.profilers[profile].add(window.samples());
        }

        let file = [self.logs.files[stretch.log as usize].name.as_bytes()];
        let (row, class) = ([rows.first() as i64], class.map(|class| [class as i64]));
        let [has_gap, is_copy] = [window.has_gap(), stretch.is_copy].map(|flag| [i64::from(flag)]);
        let targets = rows.targets(settings.window.target.unwrap_or_default());
        let flags_gaps = settings.windowing().on_gap() == OnGap::Flag;
        let features = [
            Some(("x", Feature::Floats(window.samples()))),
            class.as_ref().map(|class| ("label", Feature::Ints(class))),
            (!targets.is_empty()).then_some(("target", Feature::Floats(&targets))),
            Some(("file", Feature::Bytes(&file))),
            Some(("row", Feature::Ints(&row))),
            flags_gaps.then_some(("has_gap", Feature::Ints(&has_gap))),
            settings.augment.is_some().then_some(("is_copy", Feature::Ints(&is_copy))),
        ];
        let features: Vec<_> = features.into_iter().flatten().collect();
        self.output.write(stretch.split, &Example::new(&features))
    }
}
