//! One log's intervals, by the trial that they are of.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::log::Keys;
use crate::{Error, Place, Result};

/// The most intervals that may hold one row. Each row is labelled with them all.
const MAX_OVERLAP: usize = 64;

/// From `start` up to but not including `end`.
#[derive(Clone)]
pub(super) struct Interval {
    pub start: i128,
    pub end: i128,
    pub entry: Arc<Entry>,
}

/// A row of a table of labels.
#[derive(Clone)]
pub(super) struct Entry {
    /// Its place among the rows of all tables.
    pub number: usize,
    pub label: String,
    pub table: Arc<Path>,
    pub line: u64,
}

impl Entry {
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::data(cause.into()).in_file(&self.table).at(Place::Line(self.line))
    }
}

/// A span in which no interval begins or ends, with those that cover it, from the earliest.
pub(super) struct Piece {
    pub start: i128,
    pub end: i128,
    pub entries: Vec<Arc<Entry>>,
}

/// Some intervals, and their pieces.
type Cut = (Vec<Interval>, Arc<[Piece]>);

/// A key that a table lacks stands for any value.
pub(super) struct Intervals {
    by_trial: HashMap<Keys<String>, Cut>,
    /// Whether they are events, which may overlap whatever their labels.
    are_events: bool,
}

impl Intervals {
    pub fn new(all: Vec<(Keys<String>, Interval)>, are_events: bool) -> Result<Self> {
        let mut by_trial = HashMap::<_, Vec<_>>::new();
        all.into_iter()
            .for_each(|(trial, interval)| by_trial.entry(trial).or_default().push(interval));
        // Sorted, so that the same overlap is always the one reported.
        let mut lists: Vec<_> = by_trial.into_iter().collect();
        lists.sort_by_key(|(_, intervals)| intervals[0].entry.number);
        let cut = |(trial, intervals): (_, Vec<_>)| {
            let pieces = pieces(intervals.clone(), are_events)?;
            Ok((trial, (intervals, pieces)))
        };
        Ok(Self { by_trial: lists.into_iter().map(cut).collect::<Result<_>>()?, are_events })
    }

    /// The pieces of those that apply to `trial`, in order.
    pub fn of(&self, trial: &Keys<String>) -> Result<Arc<[Piece]>> {
        let lists = [(false, false), (false, true), (true, false), (true, true)]
            .into_iter()
            .filter_map(|(by_recording, by_subject)| {
                let recording = if by_recording { Some(trial.recording.clone()?) } else { None };
                let subject = if by_subject { Some(trial.subject.clone()?) } else { None };
                self.by_trial.get(&Keys { recording, subject, label: None })
            });
        match &lists.collect::<Vec<_>>()[..] {
            [(_, only)] => Ok(Arc::clone(only)),
            several => {
                pieces(several.iter().flat_map(|list| list.0.clone()).collect(), self.are_events)
            }
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let pieces = self.by_trial.values().flat_map(|list| list.1.iter());
        let all: BTreeMap<_, _> =
            pieces.flat_map(|it| &it.entries).map(|it| (it.number, &**it)).collect();
        all.into_values()
    }
}

/// Cuts `intervals` wherever one begins or ends. Unless they `are_events`, an overlap between
/// different labels is an error.
fn pieces(mut intervals: Vec<Interval>, are_events: bool) -> Result<Arc<[Piece]>> {
    intervals.sort_by_key(|interval| interval.start);
    let mut bounds: Vec<_> = intervals.iter().flat_map(|it| [it.start, it.end]).collect();
    bounds.sort();
    bounds.dedup();
    let (mut coming, mut open, mut pieces) =
        (intervals.iter().peekable(), Vec::<&Interval>::new(), Vec::new());
    for &[start, end] in bounds.array_windows() {
        open.retain(|interval| interval.end > start);
        while let Some(interval @ Interval { entry, .. }) = coming.next_if(|it| it.start == start) {
            match open.last().map(|other| &other.entry) {
                Some(other) if !are_events && other.label != entry.label => {
                    let (line, table) = (other.line, other.table.display());
                    let cause = format!(
                        "`{}` overlaps `{}` on line {line} of {table}",
                        entry.label, other.label
                    );
                    let remedy = "if they are events, set `label = \"event\"` under [window]";
                    return Err(entry.error(cause).with_remedy(remedy));
                }
                // A repeated row is the same event. As plain labels, any number are as good as one.
                _ if open.iter().any(|it| {
                    (it.start, it.end, &it.entry.label) == (start, interval.end, &entry.label)
                }) => {}
                _ if open.len() < MAX_OVERLAP => open.push(interval),
                _ if are_events => {
                    return Err(entry.error(format!("more than {MAX_OVERLAP} events overlap here")));
                }
                _ => {
                    open.sort_by_key(|it| it.end);
                    open[0] = if interval.end > open[0].end { interval } else { open[0] };
                }
            }
        }
        let entries: Vec<_> = open.iter().map(|interval| interval.entry.clone()).collect();
        pieces.extend((!entries.is_empty()).then_some(Piece { start, end, entries }));
    }
    Ok(pieces.into())
}
