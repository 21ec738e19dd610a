//! Pairs the recordings of joined logs, and gives the frames of their grid as rows.

use std::collections::HashMap;

use super::aligned::Aligned;
use super::design::REACH;
use super::stream::{Source, Stream};
use crate::log::time::SECOND;
use crate::log::{Account, Break, HeldRun, Keys, Rows, Run};
use crate::{Error, Finding, FindingKind, Result, names};

const MAX_RUN_LEN: usize = 4096;

/// After a gap of more frames than this the grid starts anew, as an `f64` cannot place them.
const MAX_GRID_LEN: f64 = (1u64 << 40) as f64;

/// Sensors that are started and stopped by hand miss a second or two of each other, not a third.
const LEAST_PAIRED: f64 = 2.0 / 3.0;

/// One frame for each grid instant that all streams cover. The first stream supplies the recordings
/// and the keys. Another stream's trials pair with those by their keys, if it has any, and else by
/// time, and in order wherever the clocks restart.
pub(in crate::build) struct Joined {
    streams: Vec<Stream>,
    /// What finds the instants and reads the channels, if there are several streams.
    aligned: Option<Aligned>,
    /// For each column of a frame, its index in the streams' concatenated readings.
    order: Vec<usize>,
    rate_hz: f64,
    /// The first instant of the current recording's grid, and the next frame's number on it.
    grid: Option<(i128, u64)>,
    /// The total number of grid points in earlier recordings.
    earlier_frames: u64,
    /// The instant that has been found, if it is in no run yet.
    found: Option<i128>,
    /// The break to report before the next frame.
    pending: Break,
    side_by_side: Vec<f32>,
    run: HeldRun,
    /// For each stream: how many of its rows lie between frames with no break between them, and
    /// how many restarts of its clock the first stream's have called for.
    paired: Vec<(u64, u64)>,
    /// How many unbroken runs the frames make.
    runs: u64,
    findings: Vec<Finding>,
}

impl Joined {
    pub(super) fn new(
        sources: Vec<Source>,
        aligned: Option<Aligned>,
        order: Vec<usize>,
        rate_hz: f64,
        findings: Vec<Finding>,
    ) -> Result<Self> {
        let paired = vec![(0, 0); sources.len()];
        let stream = |(index, source)| {
            Stream::new(source, aligned.as_ref().map_or(1, |aligned| aligned.rows_ahead(index)))
        };
        Ok(Self {
            paired,
            streams: sources.into_iter().enumerate().map(stream).collect::<Result<_>>()?,
            aligned,
            found: None,
            order,
            rate_hz,
            grid: None,
            earlier_frames: 0,
            pending: Break::Recording,
            side_by_side: Vec::new(),
            run: HeldRun::EMPTY,
            runs: 0,
            findings,
        })
    }

    /// Moves every stream to the next recording that all have, and returns its first instant.
    fn start_recording(&mut self) -> Result<Option<i128>> {
        loop {
            let main = &mut self.streams[0];
            main.seek(i128::MAX, true)?;
            let Some(first) = main.later() else { return Ok(None) };
            // A clock that steps back inside a recording makes a gap, as it does without resampling.
            self.pending = self.pending.max(first.after).max(Break::Gap);
            main.step()?;
            let mut is_in_all = true;
            for index in 1..self.streams.len() {
                is_in_all &= self.follow(index)?;
            }
            if is_in_all {
                self.aligned.iter_mut().for_each(Aligned::restart);
                return Ok(self.streams.iter().map(|stream| stream.earlier().time).max());
            }
        }
    }

    /// Moves stream `index` to the recording that the first has just begun, if it has that.
    fn follow(&mut self, index: usize) -> Result<bool> {
        let Ok([main, stream]) = self.streams.get_disjoint_mut([0, index]) else { return Ok(true) };
        let start = main.earlier();
        let is_wanted = |trial: &Keys<String>| trial.agrees_with(&start.keys.trial());
        let has_begun = stream.has_begun();
        if has_begun && is_wanted(&stream.earlier().keys.trial()) {
            if !start.restarts {
                return Ok(true);
            }
            self.paired[index].1 += 1;
            stream.seek(i128::MAX, false)?;
            let goes_on = stream.later().is_some_and(|row| is_wanted(&row.keys.trial()));
            return if goes_on { stream.step().map(|()| true) } else { Ok(false) };
        }
        let trials = &mut stream.source.trials;
        match trials.iter().position(is_wanted) {
            Some(place) => _ = trials.drain(..=place),
            None if trials.is_empty() && !has_begun => {}
            None => {
                let trial = names::list(start.keys.trial().iter().map(String::as_str));
                let cause = format!(
                    "it lacks the recording {trial} of {}, or has it out of order",
                    main.source.path.display()
                );
                let finding = FindingKind::Overlap.found(cause).in_file(&stream.source.path);
                self.findings.push(finding.with_remedy("give both logs the same recordings"));
                return Ok(false);
            }
        }
        while let Some(later) = stream.later() {
            let is_there = is_wanted(&later.keys.trial());
            stream.step()?;
            if is_there {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Finds the next instant that all streams cover, from the grid's next point on.
    fn next_instant(&mut self) -> Result<Option<i128>> {
        while self.found.is_none() {
            let (origin, number) = match self.grid {
                Some(grid) => grid,
                None => match self.start_recording()? {
                    Some(origin) => *self.grid.insert((origin, 0)),
                    None => break,
                },
            };
            match self.aligned.is_some() {
                true => self.find_aligned(origin, number)?,
                false => self.find_alone(origin, number)?,
            }
        }
        Ok(self.found)
    }

    fn time_on_grid(&self, origin: i128, number: u64) -> i128 {
        origin + (number as f64 * SECOND / self.rate_hz).round() as i128
    }

    /// Ends the grid after `len` of its points, and starts the next at `origin`, if that is known.
    fn end_grid(&mut self, len: u64, origin: Option<i128>) {
        self.grid = origin.map(|origin| (origin, 0));
        self.earlier_frames = self.earlier_frames.wrapping_add(len);
    }

    /// Takes the aligner's next instant, or ends the grid.
    fn find_aligned(&mut self, origin: i128, number: u64) -> Result<()> {
        let Some(aligned) = &mut self.aligned else { return Ok(()) };
        let steps = |stream: &mut Stream| std::mem::take(&mut stream.steps);
        let Some(instant) = aligned.next(&mut self.streams)? else {
            self.end_grid(number, None);
            return Ok(());
        };
        if instant.is_after_gap || instant.is_first {
            self.pending = self.pending.max(Break::Gap);
        }
        for (paired, steps) in self.paired.iter_mut().zip(self.streams.iter_mut().map(steps)) {
            paired.0 += if self.pending == Break::None { steps } else { 0 };
        }
        // The aligner rounds to its ticks, which would move a label by a sample of sound.
        let place = (instant.time - origin) as f64 * self.rate_hz / SECOND;
        match instant.is_first && number > 0 || place > MAX_GRID_LEN {
            true => self.end_grid(number, Some(instant.time)),
            false => self.grid = Some((origin, place.round() as u64)),
        }
        self.found = self.grid.map(|(origin, number)| self.time_on_grid(origin, number));
        Ok(())
    }

    /// Takes the grid's next point if the only stream covers it, or else moves the grid on.
    fn find_alone(&mut self, origin: i128, number: u64) -> Result<()> {
        let time = self.time_on_grid(origin, number);
        let stream = &mut self.streams[0];
        self.pending = self.pending.max(stream.seek(time, true)?.min(Break::Gap));
        match stream.row_in_trial(1, true).map(|later| (later.time, later.after)) {
            _ if stream.reaches(time) => self.found = Some(time),
            Some((_, Break::None)) => self.found = Some(time),
            Some((later, _)) => {
                let resumes = (later - origin) as f64 * self.rate_hz / SECOND;
                self.grid = Some((origin, (resumes as u64).max(number + 1)));
                if resumes > MAX_GRID_LEN {
                    self.end_grid(number, Some(later));
                }
                self.pending = self.pending.max(Break::Gap);
            }
            None => self.end_grid(number, None),
        }
        Ok(())
    }

    /// Reads every stream to its end, and fails if they never overlapped.
    fn finish(&mut self) -> Result<()> {
        for stream in &mut self.streams {
            while stream.later().is_some() {
                stream.step()?;
            }
        }
        if self.runs > 0 || self.streams.len() == 1 || !self.findings.is_empty() {
            return Ok(());
        }
        let error =
            Error::data(format!("the clocks of the joined logs do not overlap: {}", self.spans()));
        Err(FindingKind::Overlap.remedy().into_iter().fold(error, Error::with_remedy))
    }

    fn spans(&self) -> String {
        let spans = self.streams.iter().map(|Stream { source, span, .. }| match span {
            Some(span) => {
                let [from, to] = span.map(|time| time as f64 / SECOND);
                format!("{} runs from {from:.3} s to {to:.3} s", source.path.display())
            }
            None => format!("{} has no rows", source.path.display()),
        });
        spans.collect::<Vec<_>>().join(", and ")
    }

    /// What shows that the joined logs do not belong together as they were paired.
    fn mismatch(&self) -> Option<Finding> {
        let [_, others @ ..] = &self.streams[..] else { return None };
        let main = &self.streams[0];
        if let Some(other) = others.iter().find(|it| it.source.is_by_row && it.span != main.span) {
            let cause = format!(
                "it has {} rows and {} has {}, so they cannot be joined row by row",
                other.rows_read,
                main.source.path.display(),
                main.rows_read
            );
            let finding = FindingKind::Overlap.found(cause).in_file(&other.source.path);
            return Some(finding.with_remedy("name each one's clock with `time`"));
        }
        let mut partners = others.iter().zip(&self.paired[1..]);
        if let Some((stream, (_, called))) =
            partners.find(|(stream, paired)| stream.restarts != paired.1)
        {
            let cause = format!(
                "its clock restarts {} times and that of {} {called} times, so their recordings cannot be paired",
                stream.restarts,
                self.streams[0].source.path.display()
            );
            let remedy = "give both logs a column that numbers them, and name it as `recording` under [input]";
            return Some(
                FindingKind::Overlap.found(cause).in_file(&stream.source.path).with_remedy(remedy),
            );
        }
        let slowest_hz =
            self.streams.iter().map(|of| of.source.rate_hz).fold(self.rate_hz, f64::min);
        let is_filtered = self.aligned.as_ref().is_some_and(Aligned::is_filtered);
        let (stream, paired) = self.streams.iter().zip(&self.paired).find(|(stream, paired)| {
            // Each run loses up to a period of the slowest stream at either end, and what a
            // filter reaches at the last.
            let seconds = 2.0 / slowest_hz + if is_filtered { REACH / self.rate_hz } else { 0.0 };
            let ends = self.runs as f64 * stream.source.rate_hz * seconds;
            !others.is_empty() && paired.0 as f64 + ends < LEAST_PAIRED * stream.rows_read as f64
        })?;
        let cause = format!(
            "only {} of its {} rows overlap with the joined logs: {}",
            paired.0,
            stream.rows_read,
            self.spans()
        );
        Some(FindingKind::Overlap.found(cause).in_file(&stream.source.path))
    }
}

impl Rows for Joined {
    fn advance(&mut self) -> Result<bool> {
        self.run.readings.clear();
        self.run.times.clear();
        self.run.lines.clear();
        while self.run.times.len() < MAX_RUN_LEN {
            let (Some(time), Some((_, number))) = (self.next_instant()?, &mut self.grid) else {
                break;
            };
            let (main, run) = (self.streams[0].earlier(), &mut self.run);
            if run.times.is_empty() {
                run.after = std::mem::replace(&mut self.pending, Break::None);
                run.first = self.earlier_frames.wrapping_add(*number);
                run.keys.clone_from(&main.keys);
                self.runs += u64::from(run.after != Break::None);
            } else if self.pending != Break::None || run.keys != *main.keys {
                break;
            }
            run.times.push(time);
            run.lines.extend(main.line);
            self.side_by_side.clear();
            for (index, stream) in self.streams.iter_mut().enumerate() {
                let (share, frame) = match &self.aligned {
                    Some(aligned) => (aligned.share(index), &aligned.frame[..]),
                    None => (stream.share_at(time), &[][..]),
                };
                stream.read(share, frame, &mut self.side_by_side);
            }
            run.readings.extend(self.order.iter().map(|&place| self.side_by_side[place]));
            (*number, self.found) = (*number + 1, None);
        }
        if self.run.times.is_empty() {
            self.finish()?;
        }
        Ok(!self.run.times.is_empty())
    }

    fn current(&self) -> Run<'_> {
        self.run.view()
    }

    /// That of the first stream's file. The frames themselves have times.
    fn stated_rate_hz(&self) -> Option<f64> {
        self.streams[0].source.rows.stated_rate_hz()
    }

    fn sound_bits(&self) -> Option<u16> {
        self.streams[0].source.rows.sound_bits()
    }

    fn share_read(&self) -> f64 {
        self.streams[0].source.rows.share_read()
    }

    fn account(&mut self) -> Account {
        let mut all = Account::default();
        let (mut all_units, mut rows_not_chosen) = (Vec::new(), HashMap::new());
        let mismatch = self.findings.is_empty().then(|| self.mismatch()).flatten();
        for Stream { source, rows_read, .. } in &mut self.streams {
            let Account {
                skipped_rows, other_rows, mut units, findings, resampled_from_hz, ..
            } = source.rows.account();
            all.skipped_rows += skipped_rows;
            // The rows that one stream's `where` leaves out may be another stream of the same log.
            rows_not_chosen
                .entry(source.path.clone())
                .and_modify(|left: &mut u64| *left = left.saturating_sub(*rows_read + skipped_rows))
                .or_insert(other_rows);
            units.resize(source.methods.len(), None);
            all_units.extend(units);
            all.findings.extend(findings);
            let own_hz = resampled_from_hz.first().copied().unwrap_or(source.rate_hz);
            all.resampled_from_hz.extend((!source.is_by_row).then_some(own_hz));
        }
        all.findings.extend(self.findings.drain(..).chain(mismatch));
        all.other_rows = rows_not_chosen.values().sum();
        all.units = self.order.iter().map(|&at| all_units.get(at).cloned().flatten()).collect();
        all
    }
}
