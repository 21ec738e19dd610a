//! Plays recordings to the device's feed, and has a model score its windows, batch by batch.

use super::Scorer;
use super::recordings::Recordings;
use super::sweep::{Sweep, Waiting};
use crate::build::BuildProgress;
use crate::build::background::{Background, Layer, rms_of};
use crate::build::event_table::NO_EVENTS;
use crate::build::row_times::RowTimes;
use crate::build::spool::{FULL_SCALE, Stretch};
use crate::device::{Model, StreamBuilder};
use crate::log::Break;
use crate::recipe::{Lock, Short, Split};
use crate::run::{InputSample, Moment, Runner, Values};
use crate::{Error, Result};

/// A batch has at most about this many samples, and this many windows.
const BATCH_SAMPLES: usize = 1 << 21;
const BATCH_WINDOWS: usize = 4096;

/// The most rows of padding in one stretch.
const PADDING_ROWS: u64 = 4096;

pub(super) struct Player<'a> {
    lock: &'a Lock,
    model: &'a Model,
    background: Option<&'a Background>,
    /// The frames of a window, the fewest from one window to the next, and those that must have
    /// come before the detector can fire.
    span: u64,
    frames_apart: u64,
    warm_up: u64,
}

impl<'a> Player<'a> {
    /// For a detector that takes the mean of `average` scores.
    pub fn new(
        lock: &'a Lock,
        model: &'a Model,
        average: usize,
        background: Option<&'a Background>,
    ) -> Self {
        let trigger = lock.events().and_then(|events| events.trigger().copied());
        let rows_apart = trigger.map_or(lock.windowing().hop(), |trigger| trigger.hold());
        let frames_apart = rows_apart as u64 * lock.signal().map_or(1, |it| it.span_and_hop().1);
        let span = lock.contents.recipe.span(lock.signal());
        let warm_up = span + trigger.map_or((average as u64 - 1) * frames_apart, |_| 0);
        Self { lock, model, background, span, frames_apart, warm_up }
    }

    /// Plays the recordings that have rows in `split`, or all, and gives `sweep` what happens.
    pub fn play(
        &self,
        recordings: &Recordings,
        split: Option<Split>,
        sweep: &mut Sweep<'_>,
        score: Scorer<'_>,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<()> {
        match self.model.quantizer() {
            Some(_) => self.play_as::<i8>(recordings, split, sweep, score, on_progress),
            None => self.play_as::<f32>(recordings, split, sweep, score, on_progress),
        }
    }

    fn play_as<M: InputSample>(
        &self,
        recordings: &Recordings,
        split: Option<Split>,
        sweep: &mut Sweep<'_>,
        score: Scorer<'_>,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<()> {
        let (lock, Recordings { rows, tally, .. }) = (self.lock, recordings);
        let recipe = &lock.contents.recipe;
        let window_len: usize = lock.window_shape().iter().product();
        let mut device = Device {
            runner: Runner::<M>::new(lock, self.model.quantizer())?,
            stream: StreamBuilder::new(lock, Some(self.model)),
            batch_len: (BATCH_SAMPLES / window_len).clamp(1, BATCH_WINDOWS),
            waiting: Vec::new(),
            now: Moment::default(),
            taken: 0,
            next_s: 0.0,
            player: self,
            recordings,
            sweep,
            score,
        };
        // Sound that is 16-bit counts already need not become floats and back.
        let mut inputs = lock.signal().map(|design| design.inputs().iter());
        let takes_samples = self.background.is_none()
            && inputs.as_mut().is_some_and(|all| {
                all.all(|it| (it.counts_per_unit(), it.offset()) == (FULL_SCALE, 0.0))
            });
        let pads = tally.is_sound() || recipe.window.short == Some(Short::Pad);
        let is_by_time = recipe.split.as_ref().is_some_and(|splits| splits.by_time.is_some());
        let noise = self.background.map(|it| Ok::<_, Error>((it, it.noise()?))).transpose()?;
        let mut progress = BuildProgress::of_pass("playing", rows.rows());

        for (recording, &len) in rows.recording_lens.iter().enumerate() {
            let own_split = rows.first_split(recording)?;
            if split.is_some_and(|split| {
                split != own_split && !(is_by_time && own_split == Split::Train)
            }) {
                progress.advance(len as usize, on_progress);
                continue;
            }
            // A clip that is too short for the detector is played as if a stream were around it.
            let [lead, tail] =
                if pads && len < self.warm_up { [self.warm_up, self.span] } else { [0; 2] };
            let layer = noise.as_ref().map(|(of, noise)| {
                of.draw(noise, recording, lead + len + tail, || rms_of(rows, recording, |_| true))
            });
            let (mut layer, mut left) = (layer.transpose()?.flatten(), len);
            let is_whole = |_| takes_samples && lead == 0;
            rows.for_each_of(recording..recording + 1, is_whole, |_, stretch, samples| {
                progress.advance(stretch.rows, on_progress);
                let (mut stretch, counts) = (*stretch, split.is_none_or(|it| it == stretch.split));
                if lead > 0 && stretch.after == Break::Recording {
                    let first_s = -(lead as f64) * stretch.times.period_s + stretch.times.first_s;
                    device.pad(&stretch.split_at(1).0, first_s, lead, &mut layer, counts)?;
                    stretch.after = Break::None;
                }
                device.take(&stretch, samples, &mut layer, counts)?;
                left -= stretch.rows as u64;
                if left == 0 && tail > 0 {
                    let edge =
                        Stretch { after: Break::None, ..stretch.split_at(stretch.rows - 1).1 };
                    device.pad(&edge, edge.times.after(1.0), tail, &mut layer, counts)?;
                }
                Ok(())
            })?;
        }
        device.score_batch()
    }
}

/// The device, as far as it has got.
struct Device<'a, 'b, M> {
    runner: Runner<M>,
    /// The windows that the model has not seen yet, and when each ended.
    stream: StreamBuilder<M>,
    waiting: Vec<Waiting>,
    batch_len: usize,
    now: Moment,
    /// The frames of this recording that were not lost, and when the next one is due.
    taken: u64,
    next_s: f64,
    player: &'a Player<'a>,
    recordings: &'a Recordings,
    sweep: &'a mut Sweep<'b>,
    score: Scorer<'a>,
}

impl<M: InputSample> Device<'_, '_, M> {
    /// Plays `rows` rows from `first_s` on: silence, or else the one reading of `edge`.
    fn pad(
        &mut self,
        edge: &Stretch<'_>,
        first_s: f64,
        rows: u64,
        layer: &mut Option<Layer<'_>>,
        counts: bool,
    ) -> Result<()> {
        let is_sound = self.recordings.tally.is_sound();
        let frame: Vec<_> =
            edge.readings.iter().map(|&it| if is_sound { 0.0 } else { it }).collect();
        let start = RowTimes { first_s, ..edge.times };
        for done in (0..rows).step_by(PADDING_ROWS as usize) {
            let rows = (rows - done).min(PADDING_ROWS) as usize;
            let stretch = Stretch {
                after: if done == 0 { edge.after } else { Break::None },
                rows,
                is_padding: true,
                events: NO_EVENTS,
                times: RowTimes { first_s: start.after(done as f64), ..start },
                readings: &frame.repeat(rows),
                ..*edge
            };
            self.take(&stretch, None, layer, counts)?;
        }
        Ok(())
    }

    /// Plays `stretch`, or its `samples` if they are given. What happens in it is scored if it `counts`.
    fn take(
        &mut self,
        stretch: &Stretch<'_>,
        samples: Option<&[i16]>,
        layer: &mut Option<Layer<'_>>,
        counts: bool,
    ) -> Result<()> {
        self.begin(stretch);
        let Recordings { tally, classes, .. } = self.recordings;
        let events = tally.events.set(stretch.events).iter().filter_map(|&number| {
            Some((number, classes[tally.events.events[number as usize].label as usize]?))
        });
        self.sweep.enter(events, stretch, self.now, counts);
        // Silence that was added is no time in which the device could have been wrong.
        if counts && (!stretch.is_padding || layer.is_some()) {
            self.sweep.add_seconds(stretch.rows as f64 * stretch.times.period_s);
        }
        let frames = match (samples, layer) {
            (Some(samples), _) => Values::Counts(samples),
            (None, Some(layer)) => Values::Units(layer.mix(stretch.readings)?),
            (None, None) => Values::Units(stretch.readings),
        };

        let (first, lost, now) = (self.taken, self.now.frames - self.taken, self.now);
        let width = frames.len() / stretch.rows;
        let piece =
            self.player.frames_apart.saturating_mul(self.batch_len as u64).min(stretch.rows as u64);
        for start in (0..stretch.rows).step_by(piece as usize) {
            // Scoring waits until here, since an event may begin just where a window ends.
            if self.waiting.len() >= self.batch_len {
                self.score_batch()?;
            }
            let end = stretch.rows.min(start + piece as usize);
            self.runner.push(frames.part(start * width..end * width), |window, place| {
                self.stream.add(window.samples(), place.follows, true);
                self.waiting.push(Waiting {
                    at: Moment { frames: place.taken + lost, ..now },
                    log: stretch.log,
                    time_s: stretch.times.after((place.taken - first) as f64).max(0.0),
                    counts,
                });
                Ok(())
            })?;
        }
        self.taken += stretch.rows as u64;
        self.now.frames = self.taken + lost;
        self.next_s = stretch.times.after(stretch.rows as f64);
        Ok(())
    }

    /// Does as the device would at the break before `stretch`.
    fn begin(&mut self, stretch: &Stretch<'_>) {
        self.runner.resume(stretch.after);
        match stretch.after {
            Break::None => {}
            Break::Gap => {
                let rate_hz = self.player.lock.rate_hz().unwrap_or(0.0);
                self.now
                    .gap((((stretch.times.first_s - self.next_s) * rate_hz).round() as u64).max(1));
            }
            Break::Recording => {
                self.now.restart();
                self.taken = 0;
            }
        }
    }

    fn score_batch(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let scores = (self.score)(self.stream.take())?;
        // A softmax in floats may overshoot by a rounding error.
        if let Some(score) = scores.iter().find(|score| !(-1e-3..=1.001).contains(*score)) {
            let cause = format!("the detector takes probabilities, and the model gave {score}");
            return Err(Error::config(cause).with_remedy("end it with a softmax or a sigmoid"));
        }
        let width = scores.len() / self.waiting.len();
        if width == 0 || !scores.len().is_multiple_of(self.waiting.len()) {
            return Err(Error::config("the model must give as many scores for each window"));
        }
        let mut scored = self.waiting.drain(..).zip(scores.chunks(width));
        scored.try_for_each(|(window, scores)| self.sweep.score(window, scores))
    }
}
