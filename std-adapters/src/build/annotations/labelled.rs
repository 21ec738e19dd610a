//! A log's rows with the labels of the intervals that they lie in.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::intervals::{Entry, Intervals, Piece};
use crate::log::time::SECOND;
use crate::log::{Account, Break, Key, Keys, MOST_OUT_OF_ORDER, Rows, Run};
use crate::{Finding, FindingKind, Result};

/// The unit of the intervals' start and end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    /// Nanoseconds on the logs' clock.
    Time,
    /// The file's own rows, also if it is resampled.
    Rows,
    /// Nanoseconds since the first row, of logs that have no timestamps.
    Elapsed,
}

/// A row in no interval has the label `otherwise`, or else none.
pub(super) struct Labelled {
    source: Box<dyn Rows>,
    name: String,
    all: Arc<Intervals>,
    /// Those of the current trial.
    pieces: Arc<[Piece]>,
    /// Whether the intervals are points in time, each of which goes to the nearest row.
    are_points: bool,
    scale: Scale,
    /// The rate of the file's own rows. It is known unless the scale is in rows.
    rate_hz: f64,
    otherwise: Option<String>,
    /// The current run as a range within the source's run, and the length of the source's run.
    rows: Range<usize>,
    source_len: usize,
    after: Break,
    keys: Keys<Key>,
    within: Vec<(usize, String)>,
    /// The instant of the row before the current run, unless a break lies between.
    before: Option<i128>,
    /// The latest row's instant, and how often the clock has started again.
    last: i128,
    restarts: u64,
    /// For each entry that has had a row, the restarts until then. And one that had rows after more.
    met: HashMap<usize, u64>,
    met_again: Option<Arc<Entry>>,
}

impl Labelled {
    pub fn new(
        source: Box<dyn Rows>,
        name: &str,
        all: Arc<Intervals>,
        scale: Scale,
        are_points: bool,
        rate_hz: Option<f64>,
        otherwise: Option<String>,
    ) -> Self {
        Self {
            source,
            name: name.to_owned(),
            all,
            pieces: Arc::default(),
            are_points,
            scale,
            rate_hz: rate_hz.unwrap_or(1.0),
            otherwise,
            rows: 0..0,
            source_len: 0,
            after: Break::None,
            keys: Keys::NONE,
            within: Vec::new(),
            before: None,
            last: i128::MIN,
            restarts: 0,
            met: HashMap::new(),
            met_again: None,
        }
    }

    /// Where the row number `row` of `run` lies, on the intervals' scale.
    fn instant(&self, run: &Run<'_>, row: usize) -> i128 {
        let number = run.first.wrapping_add(row as u64);
        match (self.scale, run.times.get(row)) {
            (Scale::Rows, None) => number.into(),
            // A resampled row lies in the period of one of the file's. Its time was rounded.
            (Scale::Rows, Some(&time)) => ((time + 1) as f64 * self.rate_hz / SECOND) as i128,
            (_, Some(&time)) => time,
            (_, None) => (number as f64 * SECOND / self.rate_hz).round() as i128,
        }
    }

    /// The pieces that the row at `instant` lies in, and the range of instants of the rows after it
    /// that have the same answer.
    fn find(&self, instant: i128) -> (&[Piece], Range<i128>) {
        let pieces = &*self.pieces;
        if self.are_points {
            let period =
                if self.scale == Scale::Rows { 1 } else { (SECOND / self.rate_hz) as i128 };
            let up_to =
                |instant: i128| pieces.partition_point(|it| it.start <= instant + period / 2);
            let (first, next) = (up_to(self.before.unwrap_or(instant - period)), up_to(instant));
            let alike = i128::MIN..pieces.get(next).map_or(i128::MAX, |it| it.start - period / 2);
            return if first < next { (&pieces[first..next], 0..0) } else { (&[], alike) };
        }
        let next = pieces.partition_point(|piece| piece.end <= instant);
        match pieces.get(next) {
            Some(piece) if piece.start <= instant => (&pieces[next..=next], piece.start..piece.end),
            after => {
                let before = pieces[..next].last();
                (&[], before.map_or(i128::MIN, |it| it.end)..after.map_or(i128::MAX, |it| it.start))
            }
        }
    }

    /// Takes up the run that the source has just reached.
    fn begin_run(&mut self) -> Result<()> {
        let run = self.source.current();
        (self.rows, self.source_len, self.after) = (0..0, run.rows, run.after);
        if run.after == Break::Recording {
            self.pieces = self.all.of(&run.keys.trial())?;
        }
        self.before.take_if(|_| run.after != Break::None);
        let periods_back =
            self.last.saturating_sub(self.instant(&run, 0)) as f64 * self.rate_hz / SECOND;
        let least = if run.after == Break::Recording { 0.0 } else { MOST_OUT_OF_ORDER };
        self.restarts += u64::from(self.scale == Scale::Time && periods_back > least);
        self.last = self.instant(&run, run.rows - 1);
        Ok(())
    }

    fn findings(&self) -> impl Iterator<Item = Finding> {
        let name = &self.name;
        let twice = self.met_again.as_ref().map(|entry| {
            let error = entry.error(format!(
                "the clock of {name} restarts, and this interval fits it each time"
            ));
            FindingKind::StrayIntervals.of_error(error.with_remedy(
                "give the table the column that `recording` names, to say which recording is meant",
            ))
        });
        let unmet = || self.all.entries().filter(|entry| !self.met.contains_key(&entry.number));
        let unused = unmet().min_by_key(|entry| entry.number).map(|first| {
            let count = unmet().count();
            let kind = match count > self.met.len() {
                true => FindingKind::StrayIntervals,
                false => FindingKind::UnusedIntervals,
            };
            let finding =
                kind.of_error(first.error(format!("no row of {name} lies in this interval")));
            finding.noting(format!("such intervals of this log: {count}"))
        });
        twice.into_iter().chain(unused)
    }
}

impl Rows for Labelled {
    fn advance(&mut self) -> Result<bool> {
        self.after = Break::None;
        if self.rows.end == self.source_len {
            if !self.source.advance()? {
                return Ok(false);
            }
            self.begin_run()?;
        }
        let (run, start) = (self.source.current(), self.rows.end);
        let (pieces, alike) = self.find(self.instant(&run, start));
        let end = (start + 1..run.rows).find(|&row| !alike.contains(&self.instant(&run, row)));
        let entries: Vec<_> = pieces.iter().flat_map(|piece| piece.entries.clone()).collect();
        let label = entries.last().map(|entry| &entry.label).or(self.otherwise.as_ref());
        let label = label.map(|label| Key { value: label.clone(), column: None });
        (self.rows, self.keys) =
            (start..end.unwrap_or(run.rows), Keys { label, ..run.keys.clone() });
        self.before = self.before.max(Some(self.instant(&run, self.rows.end - 1)));
        self.within.clear();
        for entry in entries {
            self.within.push((entry.number, entry.label.clone()));
            if *self.met.entry(entry.number).or_insert(self.restarts) != self.restarts {
                self.met_again.get_or_insert(entry);
            }
        }
        Ok(true)
    }

    fn current(&self) -> Run<'_> {
        Run { keys: &self.keys, ..self.source.current().part(self.rows.clone(), self.after) }
    }

    fn within(&self) -> &[(usize, String)] {
        &self.within
    }

    fn sound_bits(&self) -> Option<u16> {
        self.source.sound_bits()
    }

    fn share_read(&self) -> f64 {
        self.source.share_read()
    }

    fn account(&mut self) -> Account {
        let mut account = self.source.account();
        account.findings.extend(self.findings());
        account
    }
}
