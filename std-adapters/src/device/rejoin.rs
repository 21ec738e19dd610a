//! Joins the sensors' own frames in a capture again, and compares the result with the device's.

use std::collections::VecDeque;
use std::path::Path;

use feedline_core::internal::Digest;
use feedline_core::internal::align::{Aligner, Instant};

use super::plan_file::words_of;
use crate::buffer::Heap;
use crate::capture::{Arrivals, CaptureRecord, Frames};
use crate::log::capture;
use crate::queue::ring::Event;
use crate::recipe::AlignmentFacts;
use crate::{Error, Finding, FindingKind, Result};

/// The most frames that wait for their counterparts. A record has far fewer, unless some are lost.
const MOST_WAITING: usize = 1 << 16;

/// A sensor whose rate is further off than this was not what the filter was designed for.
const MOST_OFF: f64 = 1.1;

/// How the whole frames that a device made of its sensors compare with the desktop's.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rejoin {
    /// The frames that are the desktop's.
    pub frames_agreeing: u64,
    /// The frames that are not.
    pub frames_differing: u64,
    /// The number of the first of those.
    pub first_differing: Option<u64>,
    /// Whether the device's alignment is not the lock's. No frames are compared then.
    pub has_other_alignment: bool,
    /// Each sensor's name, and how many frames it lost.
    pub lost: Vec<(String, u64)>,
}

impl Rejoin {
    /// The cause and the remedy, if the device does not join as the desktop does.
    pub(super) fn fault(&self) -> Option<(String, &'static str)> {
        if self.has_other_alignment {
            let cause = "the device joins its sensors by another alignment than the lock's";
            return Some((cause.to_owned(), "export again and flash that firmware"));
        }
        let frame = self.first_differing?;
        Some((
            format!("frame {frame} is not what the desktop makes of the sensors' own frames"),
            "check that nothing else writes to the sensors' storage, or pushes whole frames",
        ))
    }

    /// A fault could well hide among the `frames` of a capture, if under a quarter were checked.
    pub(super) fn too_few_checked(&self, frames: u64) -> Option<Finding> {
        let checked = self.frames_agreeing + self.frames_differing;
        let cause = format!("the join could be checked for only {checked} of {frames} frames");
        (checked < frames / 4).then(|| FindingKind::Unchecked.found(cause))
    }
}

/// `None` if the capture has no frames of sensors, since the firmware pushed whole ones.
pub(super) fn run(
    facts: &AlignmentFacts,
    reads_counts: bool,
    path: &Path,
) -> Result<Option<(Rejoin, Vec<Finding>)>> {
    let alignment = facts.alignment();
    let mut job = Job {
        facts,
        reads_counts,
        aligner: Aligner::new(&alignment, Heap::new()).map_err(Error::config)?,
        sensors: vec![Sensor::default(); facts.sensors.len()],
        next_record: None,
        next_frame: 0,
        is_in_step: false,
        ours: VecDeque::new(),
        theirs: VecDeque::new(),
        outcome: Rejoin::default(),
    };
    let mut has_arrivals = false;
    capture::for_each_record(path, |record| match record {
        CaptureRecord::Arrivals(arrivals) => {
            has_arrivals = true;
            job.take_arrivals(&arrivals)
        }
        CaptureRecord::Frames(frames) => {
            job.take_frames(&frames);
            Ok(())
        }
        _ => Ok(()),
    })?;
    Ok(has_arrivals.then(|| job.finish()))
}

struct Job<'a> {
    facts: &'a AlignmentFacts,
    reads_counts: bool,
    aligner: Aligner<&'a [i32], Heap<i32>>,
    sensors: Vec<Sensor>,
    /// The number of the record that follows with none missing, and that of the aligner's next frame.
    next_record: Option<u32>,
    next_frame: u32,
    is_in_step: bool,
    /// The whole frames of the desktop and of the device, each after its number, until they meet.
    ours: VecDeque<(u32, Vec<u8>)>,
    theirs: VecDeque<(u64, Vec<u8>)>,
    outcome: Rejoin,
}

#[derive(Clone, Default)]
struct Sensor {
    /// How many more frames must come before the aligner holds those that the device's does.
    unknown: usize,
    lost: u64,
    stamp: Option<u32>,
    /// The intervals between its frames, and their ticks: of those in time, and of the others.
    intervals: [(u64, u64); 2],
}

impl Job<'_> {
    fn take_arrivals(&mut self, record: &Arrivals<'_>) -> Result<()> {
        let alignment = self.facts.alignment();
        if record.digest != Digest::of(alignment.words()).0 {
            self.outcome.has_other_alignment = true;
            return Ok(());
        }
        let damaged = || Error::data("this record does not have the frames of the lock's sensors");
        if self.next_record.replace(record.number.wrapping_add(1)) != Some(record.number) {
            for (sensor, fields) in self.sensors.iter_mut().zip(alignment.sensors()) {
                sensor.unknown = if record.number == 0 { 0 } else { fields.history_frames() };
                sensor.stamp = None;
            }
            self.is_in_step = false;
        }
        if record.number == 0 {
            self.ours.clear();
        }
        // Once it is in step, the aligner goes by its own state, so that the device's is checked too.
        let is_known = self.sensors.iter().all(|sensor| sensor.unknown == 0);
        if !std::mem::replace(&mut self.is_in_step, is_known) {
            self.aligner.recall(&words_of(record.memory)).then_some(()).ok_or_else(damaged)?;
            self.next_frame = record.first;
        }

        let mut rest = record.bytes;
        while !rest.is_empty() {
            let frame_len = |sensor| match self.reads_counts {
                true => self.aligner.frame_len::<i16>(sensor),
                false => self.aligner.frame_len::<f32>(sensor),
            };
            let (index, event) = Arrivals::next(&mut rest, frame_len).ok_or_else(damaged)?;
            let (sensor, fields) = (self.sensors.get_mut(index), alignment.sensors().nth(index));
            let (sensor, fields) = sensor.zip(fields).ok_or_else(damaged)?;
            match event {
                Event::Data(bytes) => {
                    let words = words_of(bytes);
                    sensor.add(words[0].cast_unsigned(), fields.patience);
                    self.aligner.push(index, &words);
                }
                Event::Gap(lost) => {
                    (sensor.lost, sensor.stamp) = (sensor.lost + u64::from(lost), None);
                    self.aligner.lose(index);
                }
            }
            while is_known && let Ok(instant) = self.aligner.advance() {
                self.add_frame(instant);
            }
        }
        Ok(())
    }

    fn add_frame(&mut self, instant: Instant) {
        let bytes = match self.reads_counts {
            true => bytemuck::cast_slice(self.aligner.read::<i16>(instant)).to_vec(),
            false => bytemuck::cast_slice(self.aligner.read::<f32>(instant)).to_vec(),
        };
        self.ours.push_back((self.next_frame, bytes));
        self.next_frame = self.next_frame.wrapping_add(1);
        self.compare();
    }

    fn take_frames(&mut self, run: &Frames<'_>) {
        // The device has restarted.
        if self.theirs.back().is_some_and(|(number, _)| *number >= run.first) {
            self.theirs.clear();
        }
        let len = self.facts.alignment().channels() * if self.reads_counts { 2 } else { 4 };
        let numbers = (0..).map(|frame| run.first.wrapping_add(frame));
        self.theirs.extend(numbers.zip(run.readings.chunks(len).map(<[u8]>::to_vec)));
        self.compare();
    }

    /// Compares the frames that both have, and drops those that the other has passed.
    fn compare(&mut self) {
        while let (Some(ours), Some(theirs)) = (self.ours.front(), self.theirs.front()) {
            let ahead = ours.0.wrapping_sub(theirs.0 as u32).cast_signed();
            if ahead == 0 && ours.1 == theirs.1 {
                self.outcome.frames_agreeing += 1;
            } else if ahead == 0 {
                self.outcome.frames_differing += 1;
                self.outcome.first_differing.get_or_insert(theirs.0);
            }
            self.ours.drain(..usize::from(ahead <= 0));
            self.theirs.drain(..usize::from(ahead >= 0));
        }
        self.ours.drain(..self.ours.len().saturating_sub(MOST_WAITING));
        self.theirs.drain(..self.theirs.len().saturating_sub(MOST_WAITING));
    }

    fn finish(self) -> (Rejoin, Vec<Finding>) {
        let sensors = || self.facts.sensors.iter().zip(&self.sensors);
        let wrong_rates = sensors().filter_map(|(facts, sensor)| {
            let (measured, logged) = (sensor.rate_hz(self.facts.tick_s())?, facts.rate_hz);
            ((measured / logged).max(logged / measured) > MOST_OFF).then(|| {
                let cause = format!(
                    "by its timestamps `{}` runs at {measured:.3} Hz, but at {logged:.3} Hz in the logs",
                    facts.name
                );
                FindingKind::DeviceRate.found(cause).with_remedy("check its rate, and their unit")
            })
        });
        let lost = sensors().map(|(facts, sensor)| (facts.name.clone(), sensor.lost)).collect();
        (Rejoin { lost, ..self.outcome }, wrong_rates.collect())
    }
}

impl Sensor {
    fn add(&mut self, stamp: u32, patience: u32) {
        self.unknown = self.unknown.saturating_sub(1);
        if let Some(ticks) = self.stamp.replace(stamp).map(|before| stamp.wrapping_sub(before)) {
            let (count, all_ticks) = &mut self.intervals[usize::from(ticks > patience)];
            (*count, *all_ticks) = (*count + 1, all_ticks.saturating_add(ticks.into()));
        }
    }

    /// Gaps do not count towards the rate, unless most intervals are gaps. A few packets say little.
    fn rate_hz(&self, tick_s: f64) -> Option<f64> {
        let (count, ticks) = self.intervals[0].max(self.intervals[1]);
        (count >= 100).then(|| count as f64 / (ticks as f64 * tick_s))
    }
}
