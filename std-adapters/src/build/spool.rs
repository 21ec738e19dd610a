//! The spool: a temporary file that holds a build's parsed rows as binary numbers. Later passes
//! read it, so the logs are parsed only once and memory does not grow with their size.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use positioned_io::ReadAt;

use super::row_times::RowTimes;
use crate::disk::BlockWriter;
use crate::log::Break;
use crate::recipe::Split;
use crate::wire::vector::with_wide_vectors;
use crate::{Error, Result};

const READ_LEN: usize = 128 << 10;
const WRITE_LEN: usize = 256 << 10;

/// The counts to a unit in 16-bit sound.
pub(super) const FULL_SCALE: f32 = 32768.0;

/// The label of rows that lie in no interval.
pub(super) const UNLABELLED: u32 = u32::MAX;

/// Consecutive rows of one log, with no break between them and the same label, events, subject and
/// split. A spool is written and read one stretch at a time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch<'a> {
    pub after: Break,
    /// The log, by its place in the build, and the first row's place in that log.
    pub log: u32,
    pub first: u64,
    pub rows: usize,
    /// The label and subject numbers, in order of first appearance. Without labels, `label` is 0;
    /// without a subject, `subject` is `u32::MAX`.
    pub label: u32,
    pub subject: u32,
    pub split: Split,
    /// The number of the set of events that the rows lie in.
    pub events: u32,
    pub times: RowTimes,
    /// Whether the rows were made by augmentation, or fill up a short recording.
    pub is_copy: bool,
    pub is_padding: bool,
    /// Both are row-major. After signal steps, `readings` holds the output rows that end in this
    /// stretch, while `rows` and all other fields still describe the log's rows.
    pub readings: &'a [f32],
    pub targets: &'a [f32],
}

impl<'a> Stretch<'a> {
    pub fn frames(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        self.readings.chunks_exact(self.readings.len() / self.rows)
    }

    /// Whether these are rows of a log that have a label, or need none.
    pub fn is_real(&self) -> bool {
        !self.is_copy && !self.is_padding && self.label != UNLABELLED
    }

    /// Whether statistics count these rows.
    pub fn is_measured(&self) -> bool {
        self.is_real() && self.split == Split::Train
    }

    /// Its first `rows` rows, and the others.
    pub fn split_at(&self, rows: usize) -> (Self, Self) {
        let split = |values: &'a [f32]| values.split_at(values.len() / self.rows.max(1) * rows);
        let (readings, targets) = (split(self.readings), split(self.targets));
        let rest = Self {
            after: if rows == 0 { self.after } else { Break::None },
            first: self.first.wrapping_add(rows as u64),
            rows: self.rows - rows,
            times: RowTimes { first_s: self.times.after(rows as f64), ..self.times },
            readings: readings.1,
            targets: targets.1,
            ..*self
        };
        (Self { rows, readings: readings.0, targets: targets.0, ..*self }, rest)
    }
}

/// A stretch's header in the file. Its readings and targets follow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    first: u64,
    times: RowTimes,
    rows: u32,
    readings: u32,
    targets: u32,
    log: u32,
    label: u32,
    subject: u32,
    events: u32,
    after: u8,
    split: u8,
    /// The bits of the stretch's `is_copy` and `is_padding`.
    flags: u8,
    /// Whether the readings are stored as 16-bit samples of sound, in place of floats.
    is_packed: u8,
}

const IS_COPY: u8 = 1;
const IS_PADDING: u8 = 2;

/// A finished spool. It can be read any number of times, by several threads at once.
#[derive(Clone)]
pub(super) struct Spool {
    /// Its files, which are read end to end, each with its range of the spool's bytes.
    files: Arc<[(Range<u64>, File)]>,
    pub folder: PathBuf,
    /// How many rows each recording has, in order.
    pub recording_lens: Arc<[u64]>,
    recording_starts: Arc<[Start]>,
    /// Each subject's split, applied on reading to rows stored as train. This lets folds share a
    /// file.
    subject_splits: Arc<[Split]>,
}

/// Where a recording starts in a spool, which log it is from, and whether it has a gap.
#[derive(Clone, Copy)]
struct Start {
    offset: u64,
    log: u32,
    has_gap: bool,
}

pub(super) struct SpoolWriter {
    file: BlockWriter<File>,
    folder: PathBuf,
    recording_lens: Vec<u64>,
    recording_starts: Vec<Start>,
    bytes: u64,
    samples: Vec<i16>,
}

impl SpoolWriter {
    /// The file is unnamed, so it disappears however the program ends. Builds pass their output
    /// folder, since the system's temporary folder may be in RAM.
    pub fn new(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(Error::io(folder))?;
        let file = BlockWriter::new(WRITE_LEN, file);
        Ok(Self {
            file,
            folder: folder.to_owned(),
            recording_lens: Vec::new(),
            recording_starts: Vec::new(),
            bytes: 0,
            samples: Vec::new(),
        })
    }

    /// Adds `stretch`, unless it has no rows.
    pub fn write(&mut self, stretch: &Stretch<'_>) -> Result<()> {
        if stretch.rows == 0 {
            return Ok(());
        }
        match self.recording_lens.last_mut() {
            Some(len) if stretch.after != Break::Recording => *len += stretch.rows as u64,
            _ => {
                self.recording_lens.push(stretch.rows as u64);
                self.recording_starts.push(Start {
                    offset: self.bytes,
                    log: stretch.log,
                    has_gap: false,
                });
            }
        }
        self.recording_starts
            .last_mut()
            .into_iter()
            .for_each(|start| start.has_gap |= stretch.after == Break::Gap);
        let is_packed = with_wide_vectors(
            #[inline(always)]
            || pack(stretch.readings, &mut self.samples),
        );
        let header = Header {
            first: stretch.first,
            rows: stretch.rows as u32,
            readings: stretch.readings.len() as u32,
            targets: stretch.targets.len() as u32,
            log: stretch.log,
            label: stretch.label,
            subject: stretch.subject,
            events: stretch.events,
            times: stretch.times,
            after: stretch.after as u8,
            split: stretch.split as u8,
            flags: u8::from(stretch.is_copy) * IS_COPY + u8::from(stretch.is_padding) * IS_PADDING,
            is_packed: is_packed.into(),
        };
        let readings =
            if is_packed { cast_slice(&self.samples) } else { cast_slice(stretch.readings) };
        let parts = [bytemuck::bytes_of(&header), readings, cast_slice(stretch.targets)];
        self.bytes += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        parts
            .into_iter()
            .try_for_each(|part| self.file.write_all(part))
            .map_err(Error::io(&self.folder))
    }

    pub fn finish(self) -> Result<Spool> {
        Spool::joined(self.folder.clone(), [self])
    }
}

impl Spool {
    /// The recordings of all `parts` in order, without copying them.
    pub fn joined(folder: PathBuf, parts: impl IntoIterator<Item = SpoolWriter>) -> Result<Self> {
        let (mut files, mut lens, mut starts, mut offset) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for part in parts {
            let file = part.file.finish();
            files.push((offset..offset + part.bytes, file.map_err(Error::io(&folder))?));
            lens.extend(part.recording_lens);
            starts.extend(
                part.recording_starts
                    .iter()
                    .map(|&start| Start { offset: offset + start.offset, ..start }),
            );
            offset += part.bytes;
        }
        Ok(Self {
            files: files.into(),
            folder,
            recording_lens: lens.into(),
            recording_starts: starts.into(),
            subject_splits: Arc::default(),
        })
    }

    pub fn rows(&self) -> u64 {
        self.recording_lens.iter().sum()
    }

    /// The same rows, with the train rows of each subject moved to its split.
    pub fn with_subject_splits(&self, splits: Vec<Split>) -> Self {
        Self { subject_splits: splits.into(), ..self.clone() }
    }

    /// A writer for a new spool in the same folder, to hold the output of a pass over this one.
    pub fn sibling(&self) -> Result<SpoolWriter> {
        SpoolWriter::new(&self.folder)
    }

    /// Calls `visit` with each stretch in order, and the number of its recording.
    pub fn for_each(&self, visit: impl FnMut(usize, &Stretch<'_>) -> Result<()>) -> Result<()> {
        self.for_each_in(0..self.recording_lens.len(), visit)
    }

    /// As [`for_each`](Self::for_each), for some of the recordings.
    pub fn for_each_in(
        &self,
        recordings: Range<usize>,
        mut visit: impl FnMut(usize, &Stretch<'_>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_of(recordings, |_| false, |recording, stretch, _| visit(recording, stretch))
    }

    /// The split of the first row of `recording`.
    pub fn first_split(&self, recording: usize) -> Result<Split> {
        let mut header = Header::zeroed();
        let mut input = Cursor { spool: self, at: self.recording_starts[recording].offset };
        input.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(Error::io(&self.folder))?;
        Ok(self.stretch(&header, &[], &[]).split)
    }

    pub fn has_gap(&self, recording: usize) -> bool {
        self.recording_starts[recording].has_gap
    }

    /// Ranges of recordings that together are all, each with `rows` rows or just over.
    pub fn shares(&self, rows: u64) -> Vec<Range<usize>> {
        let (mut shares, mut start, mut held) = (Vec::new(), 0, 0);
        for (end, len) in (1..).zip(&*self.recording_lens) {
            held += len;
            if held >= rows || end == self.recording_lens.len() {
                shares.push(start..end);
                (start, held) = (end, 0);
            }
        }
        shares
    }

    /// The recordings of the logs with these numbers. The spool must be in the order of the logs.
    pub fn recordings_of(&self, logs: Range<usize>) -> Range<usize> {
        let first_of =
            |log| self.recording_starts.partition_point(|start| (start.log as usize) < log);
        first_of(logs.start)..first_of(logs.end)
    }

    /// As [`for_each_in`](Self::for_each_in), but if `takes_samples` says so of a log, and 16 bits hold a stretch of it exactly, `visit` gets
    /// those samples of sound in place of the stretch's readings.
    pub fn for_each_of(
        &self,
        recordings: Range<usize>,
        takes_samples: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, &Stretch<'_>, Option<&[i16]>) -> Result<()>,
    ) -> Result<()> {
        let [at, end] = [recordings.start, recordings.end].map(|recording| {
            self.recording_starts.get(recording).map_or(u64::MAX, |start| start.offset)
        });
        let buffer_len = (end - at).min(READ_LEN as u64) as usize;
        let mut input = BufReader::with_capacity(buffer_len, Cursor { spool: self, at });
        let mut read = |bytes: &mut [u8]| input.read_exact(bytes).map_err(Error::io(&self.folder));
        let (mut header, mut samples) = (Header::zeroed(), Vec::new());
        let (mut readings, mut targets) = (Vec::new(), Vec::new());
        for recording in recordings {
            let mut rows_left = self.recording_lens[recording];
            while rows_left > 0 {
                read(bytemuck::bytes_of_mut(&mut header))?;
                let (len, is_packed) = (header.readings as usize, header.is_packed != 0);
                let stays_packed = is_packed && takes_samples(header.log as usize);
                samples.resize(if is_packed { len } else { 0 }, 0);
                readings.resize(if stays_packed { 0 } else { len }, 0.0);
                targets.resize(header.targets as usize, 0.0);
                read(if is_packed {
                    cast_slice_mut(&mut samples)
                } else {
                    cast_slice_mut(&mut readings)
                })?;
                read(cast_slice_mut(&mut targets))?;
                readings.iter_mut().zip(&samples).for_each(|(slot, &one)| *slot = unpack(one));
                rows_left -= u64::from(header.rows);
                let stretch = self.stretch(&header, &readings, &targets);
                visit(recording, &stretch, stays_packed.then_some(&samples))?;
            }
        }
        Ok(())
    }

    fn stretch<'a>(&self, header: &Header, readings: &'a [f32], targets: &'a [f32]) -> Stretch<'a> {
        let stored = Split::ALL[usize::from(header.split)];
        let by_subject = self.subject_splits.get(header.subject as usize);
        Stretch {
            after: [Break::None, Break::Gap, Break::Recording][usize::from(header.after)],
            log: header.log,
            first: header.first,
            rows: header.rows as usize,
            label: header.label,
            subject: header.subject,
            split: by_subject.copied().filter(|_| stored == Split::Train).unwrap_or(stored),
            events: header.events,
            times: header.times,
            is_copy: header.flags & IS_COPY != 0,
            is_padding: header.flags & IS_PADDING != 0,
            readings,
            targets,
        }
    }
}

/// Says whether 16 bits hold `readings` exactly, as they do most sound. If so, `samples` has them.
#[inline(always)]
fn pack(readings: &[f32], samples: &mut Vec<i16>) -> bool {
    // The first few rule out most other logs. The rest are tested in a loop that vectorises.
    if readings.iter().take(8).any(|&reading| as_sample(reading).is_none()) {
        return false;
    }
    let mut differences = 0;
    samples.resize(readings.len(), 0);
    for (sample, &reading) in samples.iter_mut().zip(readings) {
        *sample = nearest_sample(reading);
        differences |= unpack(*sample).to_bits() ^ reading.to_bits();
    }
    differences == 0
}

/// The 16-bit sample of sound that is exactly `reading`, if there is one.
pub(super) fn as_sample(reading: f32) -> Option<i16> {
    Some(nearest_sample(reading)).filter(|&sample| unpack(sample).to_bits() == reading.to_bits())
}

/// Floats near 384 are 1/32,768 apart, so the low bits of this sum are the sample.
fn nearest_sample(reading: f32) -> i16 {
    (reading + 384.0).to_bits() as i16
}

pub(super) fn unpack(sample: i16) -> f32 {
    f32::from(sample) / FULL_SCALE
}

/// A reader with its own offset into the shared files.
struct Cursor<'a> {
    spool: &'a Spool,
    at: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let found = self.spool.files.iter().find(|(range, _)| range.contains(&self.at));
        let Some((range, file)) = found else { return Ok(0) };
        file.read_at(self.at - range.start, bytes).inspect(|&len| self.at += len as u64)
    }
}
