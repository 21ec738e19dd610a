use std::fmt;
use std::path::{Path, PathBuf};

use super::compare::{self, Difference};
use super::detections::DetectorCheck;
use super::dropped::DroppedWindows;
use super::follower::{Follower, break_before};
use super::plausibility::Sample;
use super::readings::Readings;
use super::rejoin::{self, Rejoin};
use super::{Model, Stream, StreamBuilder, fit};
use crate::capture::{Scored, window_crc};
use crate::feed::Channel;
use crate::files::FileKind;
use crate::log::Break;
use crate::log::capture::{self, Device, Item, Join, Run};
use crate::recipe::Lock;
use crate::run::{Cutter, Firing, InputSample, Values};
use crate::{Error, Finding, FindingKind, Result};

const MAX_LISTED_LOSSES: usize = 1000;

/// If more windows than this go unchecked for each that agrees, a fault could well hide among them.
const MOST_UNCHECKED_PER_WINDOW: u64 = 3;

/// A capture, run through the desktop's pipeline and compared with what the device produced.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Replay {
    /// The frames in the capture.
    pub frames: u64,
    /// The windows whose bytes are the desktop's.
    pub windows_agreeing: u64,
    /// The windows that are not as on the desktop.
    pub windows_differing: u64,
    /// The windows that begin before the capture does, or where records are missing.
    pub windows_unchecked: u64,
    /// The windows whose scores gave the device's detector what they give the desktop's.
    pub scores_agreeing: u64,
    /// Those whose scores did not.
    pub scores_differing: u64,
    /// Those whose scores came too soon after missing records to be checked.
    pub scores_unchecked: u64,
    /// How many detections the device made of each label. Empty if the lock has no detector.
    pub detections: Vec<u64>,
    /// How the device joined its sensors, if the capture has their own frames.
    pub rejoin: Option<Rejoin>,
    /// The first window that differs.
    pub first_disagreement: Option<Disagreement>,
    /// The settings that differ.
    pub differences: Vec<Difference>,
    /// The frames that never reached the device's feed: overruns, bus errors, missed samples.
    pub frames_lost: u64,
    /// The frames that the feed took, but which a slow sink or damage kept from the capture.
    pub frames_not_captured: u64,
    /// The first thousand places where either happened.
    pub losses: Vec<Loss>,
    /// Frames a second reaching the device's ring, if the device has a clock.
    pub measured_rate_hz: Option<f64>,
    /// What else is amiss, such as a wrong rate. Those that [stop](Finding::stops) fail the
    /// [`verdict`](Self::verdict).
    pub findings: Vec<Finding>,
    path: PathBuf,
}

/// A place where frames are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The number of the next frame in the capture.
    pub before_frame: u64,
    /// How many never reached the device's feed.
    pub lost: u64,
    /// How many did, but are not in the capture.
    pub not_captured: u64,
}

/// A window that is not as on the desktop. Windows and frames are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Disagreement {
    /// It has other bytes.
    Bytes {
        /// The device's number for it.
        window: u64,
        /// Its last frame.
        frame: u64,
    },
    /// The device made it where no window ends, as it would a half-filled one.
    Unexpected {
        /// The device's number for it.
        window: u64,
        /// Its last frame.
        frame: u64,
    },
    /// The device did not make it.
    Missing {
        /// The frame with which it would have ended.
        frame: u64,
    },
    /// The device's detector made something else of its scores.
    Detection {
        /// The device's number for it.
        window: u64,
    },
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes { window, frame } => {
                write!(
                    f,
                    "window {window}, ending at frame {frame}, has other bytes than the desktop's"
                )
            }
            Self::Unexpected { window, frame } => {
                write!(f, "window {window} ends at frame {frame}, where no whole window should")
            }
            Self::Missing { frame } => {
                write!(f, "a window should end at frame {frame}, and none does")
            }
            Self::Detection { window } => {
                write!(f, "for window {window}, the detector does not do as the desktop's")
            }
        }
    }
}

impl Replay {
    /// Replays the capture at `path`. Without a `model`, the device's quantiser goes unchecked.
    pub fn run(lock: &Lock, path: impl AsRef<Path>, model: Option<&Model>) -> Result<Self> {
        Self::keeping(lock, path.as_ref(), model, None)
    }

    /// As [`run`](Self::run), and also returns the windows on which the device and desktop agree.
    ///
    /// Where one is missing, the state of the device's model is not known, and so counts as reset.
    pub fn with_stream(
        lock: &Lock,
        path: impl AsRef<Path>,
        model: &Model,
    ) -> Result<(Self, Stream)> {
        let mut stream = StreamBuilder::<f32>::new(lock, None).take();
        Ok((Self::keeping(lock, path.as_ref(), Some(model), Some(&mut stream))?, stream))
    }

    fn keeping(
        lock: &Lock,
        path: &Path,
        model: Option<&Model>,
        kept: Option<&mut Stream>,
    ) -> Result<Self> {
        let findings =
            model.map(|model| fit::check(lock, model)).transpose()?.unwrap_or_default().1;
        let device = capture::first_device(path).map_err(|error| name_kind(path, error))?;
        let differences = compare::differences(&device, lock, model);
        let mut replay = Self { differences, findings, path: path.to_owned(), ..Self::default() };
        let channels = lock.channels(compare::quantizer(&device, model));
        let names = &lock.contents.recipe.input.channels;
        let Ok(places) = names.iter().map(|name| device.place_of(name)).collect() else {
            return Ok(replay);
        };
        let job = Job { lock, model, path, device: &device, channels: &channels, places };
        match device.makes_int8 {
            true => job.run::<i8>(&mut replay, kept),
            false => job.run::<f32>(&mut replay, kept),
        }
        .map_err(|error| error.in_file(path))?;
        if let Some(facts) =
            lock.contents.alignment.as_ref().filter(|_| replay.differences.is_empty())
            && let Some((rejoin, findings)) = rejoin::run(facts, device.reads_counts, path)?
        {
            replay
                .findings
                .extend(findings.into_iter().chain(rejoin.too_few_checked(replay.frames)));
            replay.rejoin = Some(rejoin);
        }
        replay.findings.extend(replay.too_few_checked());
        let in_capture = replay.findings.drain(..).map(|finding| finding.in_file(path)).collect();
        replay.findings = Finding::allowing(in_capture, &lock.contents.recipe.allow);
        Ok(replay)
    }

    /// Whether the [`verdict`](Self::verdict) is good.
    pub fn agrees(&self) -> bool {
        self.verdict().is_ok()
    }

    /// Fails if a setting or a window differs, if no window was checked, or if a finding stops.
    pub fn verdict(&self) -> Result<()> {
        let (cause, remedy) = match (self.differences.first(), self.first_disagreement) {
            (Some(difference), _) => {
                (difference.to_string(), "export again and flash that firmware")
            }
            _ if let Some(fault) = self.rejoin.as_ref().and_then(Rejoin::fault) => fault,
            (None, Some(window)) => (
                window.to_string(),
                "the constants agree, so check that nothing else writes to the feed's storage",
            ),
            _ if self.windows_agreeing > 0 => {
                return Finding::judge(self.findings.clone(), &[]).map(drop);
            }
            _ if !self.losses.is_empty() => (
                "losses leave no whole window in the capture".to_owned(),
                "if frames were lost, check the bus and the ring's size; if dropped, the sink's speed",
            ),
            _ => ("no whole window is in the capture".to_owned(), "capture for longer"),
        };
        Err(Error::data(cause).in_file(&self.path).with_remedy(remedy))
    }

    fn too_few_checked(&self) -> Option<Finding> {
        let checked = self.windows_agreeing + self.windows_differing;
        (self.windows_unchecked > MOST_UNCHECKED_PER_WINDOW * checked).then(|| {
            let all = checked.saturating_add(self.windows_unchecked);
            FindingKind::Unchecked
                .found(format!("only {checked} of {all} windows could be checked"))
        })
    }

    fn disagree(&mut self, disagreement: Disagreement) {
        self.windows_differing += 1;
        self.first_disagreement.get_or_insert(disagreement);
    }

    fn note_scores(&mut self, scored: &Scored<'_>, agrees: Option<bool>) {
        if let Some(count) = scored.found.and_then(|class| self.detections.get_mut(class)) {
            *count += 1;
        }
        match agrees {
            Some(true) => self.scores_agreeing += 1,
            Some(false) => {
                self.scores_differing += 1;
                self.first_disagreement
                    .get_or_insert(Disagreement::Detection { window: scored.window });
            }
            None => self.scores_unchecked += 1,
        }
    }

    fn note_losses(&mut self, run: &Run<'_>) {
        let (not_captured, lost) = match run.join {
            Join::Begins => (0, if run.first == 0 { run.lost } else { 0 }),
            Join::Follows { lost } => (0, lost),
            Join::Missing { frames, lost } => (frames, lost),
        };
        self.frames_lost = self.frames_lost.saturating_add(lost);
        self.frames_not_captured = self.frames_not_captured.saturating_add(not_captured);
        if (lost > 0 || not_captured > 0) && self.losses.len() < MAX_LISTED_LOSSES {
            self.losses.push(Loss { before_frame: run.first, lost, not_captured });
        }
    }
}

/// Replaces `error` with a clearer one if the file is not a capture at all.
fn name_kind(path: &Path, error: Error) -> Error {
    match FileKind::of(path) {
        Ok(FileKind::Capture | FileKind::TfRecord | FileKind::Empty | FileKind::Unknown)
        | Err(_) => error,
        Ok(FileKind::Table) => {
            error.with_remedy("this is text; save the port's bytes with `feedline record`")
        }
        Ok(kind) => kind.refusal("a capture").in_file(path),
    }
}

struct Job<'a> {
    lock: &'a Lock,
    model: Option<&'a Model>,
    path: &'a Path,
    device: &'a Device,
    /// The channels of a window.
    channels: &'a [Channel<'a>],
    /// For each of the lock's channels, its index in the device's frames.
    places: Vec<usize>,
}

impl Job<'_> {
    fn run<M: InputSample>(&self, replay: &mut Replay, kept: Option<&mut Stream>) -> Result<()> {
        let (windowing, mut follower) =
            (self.lock.windowing(), Follower::<M>::new(self.lock, self.channels)?);
        // Plausibility checks need raw channels: after signal steps, a wrong unit or swapped axes
        // cannot be identified.
        let standardised: Vec<_> =
            self.lock.contents.channels.iter().map(|of| of.standardised()).collect();
        let in_units = Cutter::<f32>::new(&standardised, windowing, None, Firing::of(self.lock))?;
        let mut in_units = self.lock.signal().is_none().then_some(in_units);

        let (mut clock, mut sample) = (self.lock.contents.recipe.input.clock(), Sample::new());
        let (mut row, mut counts, mut units) = (Vec::new(), Vec::new(), Vec::new());
        let mut raw_readings = Readings::new(self.lock, self.device.reads_counts);
        let frames_per_row = self.lock.signal().map_or(1, |design| design.span_and_hop().1);
        let events = self.lock.events();
        // No count of frames tells how often a trigger fired.
        let mut dropped = DroppedWindows::new(match self.lock.has_trigger() {
            true => u64::MAX,
            false => windowing.hop() as u64 * frames_per_row,
        });
        let mut detector = events.and_then(|it| it.detector().copied()).map(DetectorCheck::new);
        replay.detections = vec![0; detector.as_ref().map_or(0, |_| self.lock.labels().len())];
        // Scores for another detector would only repeat what the settings' difference says.
        detector.take_if(|_| events.is_some_and(|it| it.digests()[1] != self.device.events[1]));
        let (mut agreeing, mut follows) = (StreamBuilder::new(self.lock, self.model), false);
        let unread = capture::read(self.path, &mut clock, |item| {
            let run = match item {
                Item::Run(run) => run,
                Item::Scored(scored) => {
                    let agrees = detector.as_mut().map(|it| it.check(&scored)).transpose()?;
                    replay.note_scores(&scored, agrees.flatten());
                    return Ok(());
                }
            };
            if run.device != self.device {
                let remedy = "capture one firmware at a time";
                return Err(Error::data("the device's constants change here").with_remedy(remedy));
            }
            replay.note_losses(&run);
            dropped.add(&run);
            detector.iter_mut().for_each(|it| it.add(&run));
            follower.start(&run);
            follows &= break_before(&run) == Break::None;
            in_units.iter_mut().for_each(|cutter| cutter.resume(break_before(&run)));

            let (mut frame, mut is_due) = (run.first.wrapping_sub(1), false);
            let mut frames = run.readings.chunks(self.device.names.len());
            while let Some(raw) = frames.next() {
                if is_due {
                    replay.disagree(Disagreement::Missing { frame });
                }
                frame = frame.wrapping_add(1);
                replay.frames += 1;
                row.clear();
                row.extend(self.places.iter().map(|&place| raw[place]));
                raw_readings.add(&row);
                counts.clear();
                counts.extend(row.iter().map(|&reading| reading as i16));
                let readings = if self.device.reads_counts {
                    Values::Counts(&counts)
                } else {
                    Values::Units(&row)
                };
                is_due = follower.push(readings, frames.len() == 0)?;

                let Some(cutter) = &mut in_units else { continue };
                units.clear();
                units.extend(self.places.iter().map(|&place| self.device.units(place, raw[place])));
                cutter.push(Values::Units(&units), 1, |window, _| {
                    sample.add(window.samples(), units.len());
                    Ok(())
                })?;
            }

            let Some(mark) = run.window else {
                if is_due {
                    replay.disagree(Disagreement::Missing { frame });
                }
                follower.catch_up(&run);
                return Ok(());
            };
            let (window, samples) = (mark.number, follower.window());
            let follows_agreeing = std::mem::take(&mut follows);
            match samples {
                _ if follower.rules_out_window(is_due) => {
                    replay.disagree(Disagreement::Unexpected { window, frame })
                }
                [] => replay.windows_unchecked += 1,
                _ if window_crc(samples) == mark.crc => {
                    replay.windows_agreeing += 1;
                    follows = true;
                    if kept.is_some() {
                        agreeing.add(samples, follows_agreeing, true);
                    }
                }
                _ => replay.disagree(Disagreement::Bytes { window, frame }),
            }
            follower.catch_up(&run);
            Ok(())
        })?;

        if let Some(kept) = kept {
            *kept = agreeing.take();
        }
        replay.measured_rate_hz = clock.rate_hz();
        replay.windows_unchecked = replay.windows_unchecked.saturating_add(dropped.total());
        replay.findings.extend(unread.findings(self.path));
        replay
            .findings
            .extend(clock.wrong_rate().map(|cause| FindingKind::DeviceRate.found(cause)));
        replay.findings.extend(raw_readings.findings().into_iter().chain(sample.judge(self.lock)));
        Ok(())
    }
}
