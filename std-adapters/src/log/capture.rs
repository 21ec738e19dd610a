//! Reads a device's capture, one record of frames (a run) at a time.

use std::path::{Path, PathBuf};

use crate::capture::{CaptureRecord, Frames, Header, Scored, WindowMark};
use crate::format::tfrecord::Reader;
use crate::window::{Scale, Windowing};
use crate::{Error, ErrorKind, Finding, FindingKind, Result, names};

use super::clock::Clock;
use super::rows::{Account, Break};
use super::source::{Block, Column, Schema, Source};
use super::time::SECOND;

/// A capture's records are small, so a longer one is treated as damage.
const MAX_RECORD_LEN: usize = 1 << 20;

/// The device's settings: an owned copy of a capture's [`Header`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Device {
    pub names: Vec<String>,
    pub scales: Vec<Scale>,
    pub fingerprint: u64,
    pub reads_counts: bool,
    pub makes_int8: bool,
    pub windowing: Windowing,
    pub rate_hz: f32,
    /// The checksums of the signal steps and of the scales after them, if there are steps.
    pub steps: Option<[u32; 2]>,
    /// The checksums of the trigger and of the detector. That of a missing one is 0.
    pub events: [u32; 2],
    tick_hz: u32,
}

impl Device {
    fn new(header: Header<'_>) -> Self {
        let (names, scales) = header.channels().map(|c| (c.name().to_owned(), *c.scale())).unzip();
        let Header {
            fingerprint,
            reads_counts,
            makes_int8,
            windowing,
            rate_hz,
            steps,
            events,
            tick_hz,
            ..
        } = header;
        Self {
            names,
            scales,
            fingerprint,
            reads_counts,
            makes_int8,
            windowing,
            rate_hz,
            steps,
            events,
            tick_hz,
        }
    }

    /// The index of the channel `name` in a frame.
    pub fn place_of(&self, name: &str) -> Result<usize> {
        names::matches(&self.names, name).first().copied().ok_or_else(|| {
            let known = names::list(self.names.iter().map(String::as_str));
            Error::data(format!("the capture has no channel `{name}`, only {known}"))
        })
    }

    /// Converts a raw reading of `channel` to units, with the device's own scale.
    pub fn units(&self, channel: usize, reading: f32) -> f32 {
        if self.reads_counts { reading / self.scales[channel].counts_per_unit() } else { reading }
    }
}

/// How a run continues from the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    /// No record is missing, though the device itself lost `lost` frames in between.
    Follows { lost: u64 },
    /// The device processed `frames` frames that are in no record.
    Missing { frames: u64, lost: u64 },
    /// It is the first run read, or the device has restarted.
    Begins,
}

/// A run of frames, with its readings as they came. Every `i16` is exact as an `f32`.
pub(crate) struct Run<'a> {
    pub device: &'a Device,
    pub join: Join,
    pub first: u64,
    /// The total number of frames lost on the device before this run.
    pub lost: u64,
    pub readings: &'a [f32],
    pub window: Option<WindowMark>,
    pub memory: Option<&'a [u8]>,
}

impl Run<'_> {
    pub fn frames(&self) -> u64 {
        (self.readings.len() / self.device.names.len()) as u64
    }
}

/// What a capture holds besides its headers.
pub(crate) enum Item<'a> {
    Run(Run<'a>),
    Scored(Scored<'a>),
}

/// The parts of a capture that could not be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unread {
    pub damaged_stretches: u64,
    pub first_damage: Option<Error>,
    pub is_cut: bool,
    pub runs_before_header: u64,
}

impl Unread {
    pub fn findings(&self, path: &Path) -> Vec<Finding> {
        let (kind, stretches, runs) =
            (FindingKind::Unfinished, self.damaged_stretches, self.runs_before_header);
        let damage = self.first_damage.clone().map(|first| {
            kind.of_error(first).noting(format!("damaged stretches passed over: {stretches}"))
        });
        let cut = self.is_cut.then(|| kind.found("the last record is cut short, and is left out"));
        let early = (runs > 0).then(|| {
            kind.found(format!("records left out for want of a header before them: {runs}"))
        });
        [damage, early, cut].into_iter().flatten().map(|finding| finding.in_file(path)).collect()
    }
}

/// The device's counters at the end of the previous run.
#[derive(Clone, Copy)]
struct End {
    frames: u64,
    lost: u64,
    time: u32,
    arrived: u64,
}

/// Advances to the next good record, if there is one, and counts skipped damage in `unread`.
fn advance(reader: &mut Reader, unread: &mut Unread) -> Result<bool> {
    reader.set_limit(MAX_RECORD_LEN);
    loop {
        match reader.advance() {
            Err(error) if error.kind() == ErrorKind::Truncated => unread.is_cut = true,
            Err(error) if error.kind() != ErrorKind::Io => {
                unread.damaged_stretches += 1;
                unread.first_damage.get_or_insert(error);
            }
            result => return result,
        }
    }
}

fn current(reader: &Reader) -> Result<CaptureRecord<'_>> {
    let remedy = "a capture is what firmware writes through `feedline_core::capture`";
    CaptureRecord::parse(reader.current().data)
        .map_err(|error| reader.locate(Error::data(error).with_remedy(remedy)))
}

/// The constants in the first header of the capture at `path`.
pub(crate) fn first_device(path: &Path) -> Result<Device> {
    let mut reader = Reader::open(path)?;
    while advance(&mut reader, &mut Unread::default())? {
        if let CaptureRecord::Header(header) = current(&reader)? {
            return Ok(Device::new(header));
        }
    }
    let remedy =
        "check that this is a capture, that it was saved as binary, and that it is long enough";
    Err(Error::data("there is no whole capture header in it").in_file(path).with_remedy(remedy))
}

/// Calls `visit` with each whole record of the capture at `path`.
pub(crate) fn for_each_record(
    path: &Path,
    mut visit: impl FnMut(CaptureRecord<'_>) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader::open(path)?;
    while advance(&mut reader, &mut Unread::default())? {
        visit(current(&reader)?).map_err(|error| reader.locate(error))?;
    }
    Ok(())
}

/// Calls `visit` with each item of the capture at `path`, and measures the frame rate in `clock`.
pub(crate) fn read(
    path: &Path,
    clock: &mut Clock,
    mut visit: impl FnMut(Item<'_>) -> Result<()>,
) -> Result<Unread> {
    let mut capture = Capture::open(path, clock.clone())?;
    while capture.find(true)? {
        let visited = match current(&capture.reader)? {
            CaptureRecord::Scored(scored) => visit(Item::Scored(scored)),
            _ => capture.run()?.map_or(Ok(()), |run| visit(Item::Run(run))),
        };
        visited.map_err(|error| capture.reader.locate(error))?;
    }
    *clock = capture.clock;
    Ok(capture.unread)
}

struct Capture {
    path: PathBuf,
    reader: Reader,
    clock: Clock,
    unread: Unread,
    /// The constants in the latest header.
    device: Option<Device>,
    end: Option<End>,
    readings: Vec<f32>,
}

impl Capture {
    fn open(path: &Path, clock: Clock) -> Result<Self> {
        let (reader, unread, readings) = (Reader::open(path)?, Unread::default(), Vec::new());
        Ok(Self { path: path.to_owned(), reader, clock, unread, device: None, end: None, readings })
    }

    /// Steps to the next record of frames, or of scores if it `wants_scores`, that has a header
    /// before it. Says whether there is one.
    fn find(&mut self, wants_scores: bool) -> Result<bool> {
        while advance(&mut self.reader, &mut self.unread)? {
            match current(&self.reader)? {
                CaptureRecord::Frames(_) if self.device.is_some() => return Ok(true),
                CaptureRecord::Scored(_) if wants_scores && self.device.is_some() => {
                    return Ok(true);
                }
                CaptureRecord::Frames(_) => self.unread.runs_before_header += 1,
                CaptureRecord::Header(header) => {
                    let new = Some(Device::new(header));
                    self.end = self.end.filter(|_| new == self.device);
                    self.device = new;
                }
                _ => {}
            }
        }
        Ok(false)
    }

    fn next_run(&mut self) -> Result<Option<Run<'_>>> {
        if self.find(false)? { self.run() } else { Ok(None) }
    }

    /// The run in the record that was found.
    fn run(&mut self) -> Result<Option<Run<'_>>> {
        let (CaptureRecord::Frames(frames), Some(device)) = (current(&self.reader)?, &self.device)
        else {
            return Ok(None);
        };
        let count = decode(device, frames.readings, &mut self.readings)
            .map_err(|error| self.reader.locate(error))?;
        let Frames { first, lost, time, backlog, window, memory, .. } = frames;
        let frames_end = first.saturating_add(count);
        let this = End {
            frames: frames_end,
            lost,
            time,
            arrived: frames_end.saturating_add(backlog.into()),
        };
        let join = match self.end.replace(this) {
            Some(last) if first >= last.frames && lost >= last.lost => {
                if device.tick_hz > 0 {
                    let seconds =
                        f64::from(time.wrapping_sub(last.time)) / f64::from(device.tick_hz);
                    let arrived = this.arrived.saturating_sub(last.arrived);
                    self.clock.add(arrived, lost - last.lost, seconds * SECOND);
                }
                match (first - last.frames, lost - last.lost) {
                    (0, lost) => Join::Follows { lost },
                    (frames, lost) => Join::Missing { frames, lost },
                }
            }
            _ => Join::Begins,
        };
        Ok(Some(Run { device, join, first, lost, readings: &self.readings, window, memory }))
    }
}

/// A capture as a log, in the logs' units. Its channels are those of its first header.
pub(super) struct CaptureSource {
    capture: Capture,
    schema: Schema,
    /// The rate that the model was trained at. The device's own may differ, and is measured.
    trained_hz: Option<f64>,
    /// Where the frames of the latest header have the wanted channels.
    places: Vec<usize>,
}

impl CaptureSource {
    pub fn open(path: &Path) -> Result<Box<dyn Source>> {
        let Device { names, rate_hz, .. } = first_device(path)?;
        let channels = Some(names.len());
        Ok(Box::new(Self {
            capture: Capture::open(path, Clock::new(None, Clock::JITTER))?,
            schema: Schema { noun: "capture", names, channels, ..Schema::default() },
            trained_hz: rate_hz.to_string().parse().ok().filter(|&hz| hz > 0.0),
            places: Vec::new(),
        }))
    }
}

impl Source for CaptureSource {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn stated(&self) -> Schema {
        Schema { rate_hz: self.trained_hz, ..self.schema.clone() }
    }

    fn measure_by(&mut self, clock: &Clock) {
        self.capture.clock = clock.clone();
    }

    fn read(&mut self, places: &[usize]) -> Result<Option<Block>> {
        let Some(run) = self.capture.next_run()? else { return Ok(None) };
        let after = match run.join {
            Join::Follows { lost: 0 } => Break::None,
            Join::Follows { .. } | Join::Missing { .. } => Break::Gap,
            Join::Begins => {
                let places = places.iter().map(|&at| run.device.place_of(&self.schema.names[at]));
                self.places = places.collect::<Result<_>>()?;
                Break::Recording
            }
        };
        let frames = || run.readings.chunks_exact(run.device.names.len());
        let column = |&at: &usize| {
            Column::Float32(frames().map(|frame| run.device.units(at, frame[at])).collect())
        };
        Ok(Some(Block {
            after,
            first: run.first,
            columns: self.places.iter().map(column).collect(),
        }))
    }

    fn account(&mut self) -> Account {
        let Capture { clock, unread, path, .. } = &self.capture;
        Account {
            clock: Some(clock.clone()),
            findings: unread.findings(path),
            ..Account::default()
        }
    }
}

/// Fills `readings`, and returns how many frames they make.
fn decode(device: &Device, bytes: &[u8], readings: &mut Vec<f32>) -> Result<u64> {
    let frame_len = device.names.len() * if device.reads_counts { 2 } else { 4 };
    if !bytes.len().is_multiple_of(frame_len) {
        return Err(Error::data("the readings do not make whole frames of the header's channels"));
    }
    readings.clear();
    match device.reads_counts {
        true => readings
            .extend(bytes.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)))),
        false => readings.extend(bytes.as_chunks().0.iter().map(|&quad| f32::from_le_bytes(quad))),
    }
    Ok((bytes.len() / frame_len) as u64)
}
