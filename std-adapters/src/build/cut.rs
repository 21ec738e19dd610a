//! Cuts rows into windows, on all cores, and encodes each as a record.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use super::BuildProgress;
use super::coverage::{Coverage, Follower};
use super::event_table::EventTable;
use super::labelling::Labelling;
use super::logs::Logs;
use super::origins::{Origin, Origins};
use super::spool::{Spool, Stretch};
use super::threads::in_order;
use crate::Result;
use crate::format::example::{Example, Feature};
use crate::format::tfrecord;
use crate::log::Break;
use crate::recipe::{ChannelFacts, Histogram, Motion, Profile, Profiler, Split};
use crate::run::{Cutter, Firing, Values};
use crate::signal::Design;
use crate::window::{OnGap, Scale, Window};
use crate::wire::{Hardware, IoSink};

/// With more classes than this, one profile covers all classes together.
const MAX_PROFILES: usize = 64;

/// A thread hands over its records when they are this many bytes, and its task is about four times that.
const BLOCK_LEN: usize = 256 << 10;

/// What the rows are cut by.
pub(super) struct Cutting<'a> {
    pub logs: &'a Logs<'a>,
    pub design: Option<&'a Design>,
    pub columns: &'a [ChannelFacts],
    /// The class of each label's number. Empty if there are no labels.
    pub classes: &'a [usize],
    pub firing: Option<Firing>,
    pub labelling: Labelling,
}

/// Counts and statistics of the windows that were cut.
pub(super) struct Cut {
    /// Window counts, indexed by class and then by split. Without labels there is one class.
    pub classes: Vec<[u64; 3]>,
    /// Windows whose rows have more than one label.
    pub mixed_windows: u64,
    pub coverage: Coverage,
    /// The events that label a window.
    pub caught: BTreeSet<u32>,
    /// Of each column's standardised train values.
    pub histograms: Vec<Histogram>,
    pub profiles: Vec<Profile>,
}

/// Windows on their way from a thread to the files.
#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    /// Each record's split, and where it is in `bytes`.
    records: Vec<(Split, Range<usize>)>,
    /// The class of each real train window, and the traits of its columns.
    trained: Vec<usize>,
    traits: Vec<[f64; 2]>,
    rows: usize,
}

impl Cutting<'_> {
    /// Cuts all of `rows`, and passes each window's record to `write`, in order.
    pub fn run(
        &self,
        rows: &Spool,
        mut write: impl FnMut(Split, &[u8]) -> Result<()>,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Cut> {
        let (count, width) = (self.classes.len().max(1), self.columns.len());
        let mut profilers =
            vec![Profiler::new(width); if count <= MAX_PROFILES { count } else { 1 }];
        let mut progress = BuildProgress::of_pass("cutting", rows.rows());
        let take = |block: Block| {
            progress.advance(block.rows, on_progress);
            for (&class, traits) in block.trained.iter().zip(block.traits.chunks(width)) {
                profilers[if count <= MAX_PROFILES { class } else { 0 }].add(traits);
            }
            block.records.into_iter().try_for_each(|(split, at)| write(split, &block.bytes[at]))
        };
        let windowing = self.logs.settings.windowing();
        let frames_apart = windowing.hop() as u64 * self.design.map_or(1, |of| of.span_and_hop().1);
        let windows_in_task = (BLOCK_LEN / windowing.window_len(width)).max(1) as u64;
        let tasks = rows.shares(windows_in_task.saturating_mul(frames_apart).min(1 << 20));
        let work =
            |worker: &mut Worker<'_>, recordings: &Range<usize>, emit: &mut dyn FnMut(_) -> _| {
                worker.cut(rows, recordings.clone(), emit)
            };
        let workers = in_order(&tasks, || Worker::new(self), work, take)?;

        let mut all = Cut::new(self);
        for worker in workers {
            all.merge(worker.cut);
            all.caught.extend(worker.labelling.caught);
        }
        Ok(Cut { profiles: profilers.iter().filter_map(Profiler::finish).collect(), ..all })
    }
}

impl Cut {
    fn new(cutting: &Cutting<'_>) -> Self {
        Self {
            classes: vec![[0; 3]; cutting.classes.len().max(1)],
            mixed_windows: 0,
            coverage: Coverage::default(),
            caught: BTreeSet::new(),
            histograms: vec![Histogram::default(); cutting.columns.len()],
            profiles: Vec::new(),
        }
    }

    fn merge(&mut self, other: Self) {
        let counts = self.classes.as_flattened_mut().iter_mut().zip(other.classes.as_flattened());
        counts.for_each(|(count, more)| *count += more);
        self.histograms
            .iter_mut()
            .zip(&other.histograms)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self.mixed_windows += other.mixed_windows;
        self.coverage.merge(other.coverage);
    }

    /// For each label's number: how many events of `table` have it, and how many of those label no
    /// window.
    pub fn events(&self, table: &EventTable) -> Vec<[u64; 2]> {
        let mut counts = vec![[0; 2]; self.classes.len()];
        for (number, event) in (0..).zip(&table.events) {
            let [all, lost] = &mut counts[event.label as usize];
            (*all, *lost) = (*all + 1, *lost + u64::from(!self.caught.contains(&number)));
        }
        counts
    }

    pub fn windows(&self, split: Split) -> u64 {
        self.classes.iter().map(|windows| windows[split as usize]).sum()
    }
}

struct Worker<'a> {
    cutting: &'a Cutting<'a>,
    cutter: Cutter<f32>,
    /// For each column, [`ChannelFacts::to_standard`]. `None` if windows are standardised already.
    to_standard: Option<Vec<Scale>>,
    origins: Origins,
    labelling: Labelling,
    cut: Cut,
}

impl<'a> Worker<'a> {
    fn new(cutting: &'a Cutting<'a>) -> Result<Self> {
        let facts = cutting.columns;
        let columns: Vec<_> = facts.iter().map(ChannelFacts::column).collect();
        let cutter = Cutter::new(
            &columns,
            cutting.logs.settings.windowing(),
            cutting.design,
            cutting.firing.clone(),
        )?;
        let to_standard = facts.iter().map(|of| of.measured.map(|_| of.to_standard())).collect();
        let (origins, labelling) = (Origins::new(), cutting.labelling.clone());
        Ok(Self { cutting, cutter, to_standard, origins, labelling, cut: Cut::new(cutting) })
    }

    fn cut(
        &mut self,
        rows: &Spool,
        recordings: Range<usize>,
        emit: &mut dyn FnMut(Block) -> Result<()>,
    ) -> Result<()> {
        let Self { cutting, cutter, to_standard, origins, labelling, cut } = self;
        let to_standard = to_standard.as_deref();
        let settings = cutting.logs.settings;
        let span = settings.span(cutting.design);
        let (mut block, mut follower) = (Block::default(), None::<Follower>);
        rows.for_each_in(recordings, |recording, stretch| {
            if stretch.after == Break::Recording {
                follower.take().into_iter().for_each(|last| last.finish(&mut cut.coverage));
                labelling.restart(recording);
                let is_short = rows.recording_lens[recording] < span;
                follower = (!stretch.is_copy)
                    .then(|| Follower::new(stretch.log, is_short, settings, span));
            }
            cutter.resume(stretch.after);
            origins.add(stretch, cutter.oldest_frame());
            follower
                .iter_mut()
                .for_each(|it| it.add(stretch, cutter.oldest_frame(), &mut cut.coverage));
            block.rows += stretch.rows;
            cutter.push(Values::Units(stretch.readings), stretch.rows, |window, place| {
                let mut origin = origins.of(place.frames.clone());
                let kept = labelling.of(&mut origin, &place);
                cut.mixed_windows += u64::from(origin.is_mixed());
                follower
                    .iter_mut()
                    .for_each(|it| it.window(&origin, kept.map(|kept| kept.1), &mut cut.coverage));
                let Some((split, label)) = kept else { return Ok(()) };
                let class = cutting.classes.get(label as usize).copied();
                cut.classes[class.unwrap_or(0)][split as usize] += 1;
                if split == Split::Train && !stretch.is_copy {
                    let samples = standardised(window.samples(), to_standard);
                    block.trained.push(class.unwrap_or(0));
                    block
                        .traits
                        .extend(Motion::of(&samples, cutting.columns.len()).map(Motion::traits));
                }
                block.add(cutting, window, &origin, stretch, split, class)?;
                if block.bytes.len() >= BLOCK_LEN {
                    emit(std::mem::take(&mut block))
                } else {
                    Ok(())
                }
            })?;
            if stretch.is_measured() {
                for row in
                    standardised(cutter.scaled(), to_standard).chunks_exact(cut.histograms.len())
                {
                    cut.histograms.iter_mut().zip(row).for_each(|(all, &value)| all.add(value));
                }
            }
            Ok(())
        })?;
        follower.into_iter().for_each(|last| last.finish(&mut cut.coverage));
        emit(block)
    }
}

/// The `rows` of windows, in deviations from the train mean.
fn standardised<'a>(rows: &'a [f32], to_standard: Option<&[Scale]>) -> Cow<'a, [f32]> {
    let Some(scales) = to_standard else { return rows.into() };
    let columns = rows.iter().zip(scales.iter().cycle());
    columns.map(|(&value, scale)| scale.apply::<_, f32>(value)).collect()
}

impl Block {
    /// Adds `window`, which `stretch` has completed.
    fn add(
        &mut self,
        cutting: &Cutting<'_>,
        window: Window<'_, f32>,
        origin: &Origin<'_>,
        stretch: &Stretch<'_>,
        split: Split,
        class: Option<usize>,
    ) -> Result<()> {
        let settings = cutting.logs.settings;
        let file = [cutting.logs.files[stretch.log as usize].name.as_bytes()];
        let (row, class) = ([origin.row() as i64], class.map(|class| [class as i64]));
        let [has_gap, is_copy] = [window.has_gap(), stretch.is_copy].map(|flag| [i64::from(flag)]);
        let targets = origin.targets(settings.window.target.unwrap_or_default());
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
        let start = self.bytes.len();
        if start == 0 {
            self.bytes.reserve(BLOCK_LEN + 2 * size_of_val(window.samples()));
        }
        tfrecord::write(&mut IoSink(&mut self.bytes), Hardware, &Example::new(&features))?;
        self.records.push((split, start..self.bytes.len()));
        Ok(())
    }
}
