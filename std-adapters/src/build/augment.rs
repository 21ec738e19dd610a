//! Altered copies of the train recordings.
//!
//! Random numbers come from Philox and float functions from libm, so the copies are the same on any
//! machine.

use std::f64::consts::TAU;

use super::BuildProgress;
use super::keys::Labels;
use super::padding::Padding;
use super::spool::{Spool, SpoolWriter, Stretch};
use crate::log::Break;
use crate::random::Philox;
use crate::random::rand_core::Rng;
use crate::recipe::{Augment, Settings, Short, Split};
use crate::window::Moments;
use crate::{Error, Result};

/// These bits choose other streams of random numbers than a copy's own, which therefore stays the
/// same with or without `gain_db` and `background`.
const LEVEL_STREAM: u64 = 1 << 63;
pub(super) const BACKGROUND_STREAM: u64 = 1 << 62;

/// Returns the rows of `spool`, followed by each round of augmented copies. `span` is the number of
/// log rows in a window, and `moments` are those of the train rows.
pub(super) fn run(
    spool: &Spool,
    settings: &Settings,
    augment: &Augment,
    labels: &Labels,
    span: u64,
    moments: &[Moments],
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<Spool> {
    let mut output = spool.sibling()?;
    let passes = 1 + u64::from(augment.copies);
    let mut progress = BuildProgress::of_pass("copying", spool.rows().saturating_mul(passes));
    let wanted_labels = labels.copied(settings)?;
    let mut is_wanted = vec![wanted_labels.is_empty(); spool.recording_lens.len()];
    spool.for_each(|recording, stretch| {
        progress.advance(stretch.rows, on_progress);
        is_wanted[recording] |= wanted_labels.get(stretch.label as usize) == Some(&true);
        output.write(stretch)
    })?;
    let common = Common {
        noise: moments.iter().map(|of| of.deviation() * augment.noise.unwrap_or(0.0)).collect(),
        triads: augment.triads(&settings.input.channels)?,
        padding: Padding::new(moments),
    };
    for round in 0..u64::from(augment.copies) {
        let mut copy = None;
        spool.for_each(|recording, stretch| {
            progress.advance(stretch.rows, on_progress);
            if stretch.after == Break::Recording {
                let (stream, len) =
                    (round << 48 | recording as u64, spool.recording_lens[recording]);
                copy = (stretch.split == Split::Train && is_wanted[recording])
                    .then(|| Alteration::draw(stream, settings, augment, len, span));
            }
            copy.iter_mut().try_for_each(|copy| copy.write(stretch, &common, &mut output))
        })?;
    }
    output.finish()
}

/// What all copies are made with.
struct Common {
    /// The deviation of each channel's noise.
    noise: Vec<f64>,
    triads: Vec<[usize; 3]>,
    padding: Padding,
}

/// One copy of one recording, and how it differs.
struct Alteration {
    rng: Philox,
    rotation: [[f64; 3]; 3],
    gain: f64,
    shift: Shift,
    has_begun: bool,
    readings: Vec<f32>,
}

/// The rows of a shift that are still to come, in this order.
struct Shift {
    dropped: u64,
    padding_before: u64,
    kept: u64,
    padding_after: u64,
}

impl Shift {
    /// For a recording of `len` rows, by `share`, from -1 to 1, of the `most` rows.
    fn new(share: f64, most: f64, len: u64, span: u64, pads: bool) -> Self {
        let rows = (share.abs() * most).round() as u64;
        let dropping =
            |dropped| Self { dropped, padding_before: 0, kept: len - dropped, padding_after: 0 };
        if len >= span.saturating_add(most.round() as u64) {
            // Dropping its first rows is enough to make a long recording's windows fall elsewhere.
            return dropping(rows);
        } else if len < span && !pads {
            return dropping(0);
        }
        // A clip moves either way within its length, or its window. Half of it stays in view.
        let (whole, half) = (len.max(span), len.min(span) / 2);
        if share < 0.0 {
            let dropped = rows.min(half);
            return Self {
                padding_after: if len >= span { dropped } else { 0 },
                ..dropping(dropped)
            };
        }
        let padding_before = rows.min(span - half.max(1));
        Self { padding_before, kept: len.min(whole - padding_before), ..dropping(0) }
    }
}

impl Alteration {
    /// Draws every parameter, even unused ones, so that enabling one kind of augmentation does not
    /// change the random values of the others.
    fn draw(stream: u64, settings: &Settings, augment: &Augment, len: u64, span: u64) -> Self {
        let [mut rng, mut level_rng] = [stream, stream | LEVEL_STREAM]
            .map(|stream| Philox::with_key(augment.seed.unwrap_or(0), stream));
        let level = augment.gain_db.map_or(1.0, |range| decibels(range, &mut level_rng));
        let [height, bearing, turn, gain, shift] = [(); 5].map(|()| 2.0 * uniform(&mut rng) - 1.0);
        let degrees = augment.rotate.as_ref().map_or(0.0, |rotate| rotate.degrees);
        let most_rows = augment.shift_s.zip(settings.input.rate_hz).map_or(0.0, |(s, hz)| s * hz);
        Self {
            rng,
            rotation: rotation(
                direction(height, bearing * TAU / 2.0),
                (turn * degrees).to_radians(),
            ),
            gain: level * (1.0 + gain * augment.gain.unwrap_or(0.0)),
            shift: Shift::new(
                shift,
                most_rows,
                len,
                span,
                settings.window.short == Some(Short::Pad),
            ),
            has_begun: false,
            readings: Vec::new(),
        }
    }

    /// Writes what the copy has of the recording's next `stretch`.
    fn write(
        &mut self,
        stretch: &Stretch<'_>,
        common: &Common,
        output: &mut SpoolWriter,
    ) -> Result<()> {
        let dropped = self.shift.dropped.min(stretch.rows as u64);
        let kept = self.shift.kept.min(stretch.rows as u64 - dropped);
        (self.shift.dropped, self.shift.kept) =
            (self.shift.dropped - dropped, self.shift.kept - kept);
        if kept == 0 {
            return Ok(());
        }
        let stretch = stretch.split_at(dropped as usize).1.split_at(kept as usize).0;
        self.readings.clear();
        stretch.frames().for_each(|frame| self.alter(frame, common));
        check_finite(&self.readings)?;

        let mut stretch = Stretch { is_copy: true, readings: &self.readings, ..stretch };
        if !std::mem::replace(&mut self.has_begun, true) {
            stretch.after = Break::Recording;
            if self.shift.padding_before > 0 {
                common.padding.write(output, &stretch.split_at(1).0, self.shift.padding_before)?;
                stretch.after = Break::None;
            }
        }
        output.write(&stretch)?;
        let padding = if self.shift.kept == 0 { self.shift.padding_after } else { 0 };
        common.padding.write_after(output, &stretch, padding)
    }

    /// Appends `frame` to the readings, rotated, scaled, and with noise.
    fn alter(&mut self, frame: &[f32], Common { noise, triads, .. }: &Common) {
        let start = self.readings.len();
        self.readings.extend(frame);
        let output = &mut self.readings[start..];
        for triad in triads {
            let [x, y, z] = triad.map(|channel| f64::from(frame[channel]));
            for (&channel, row) in triad.iter().zip(&self.rotation) {
                output[channel] = (row[0] * x + row[1] * y + row[2] * z) as f32;
            }
        }
        for (reading, &deviation) in output.iter_mut().zip(noise) {
            let noise = if deviation > 0.0 { deviation * normal(&mut self.rng) } else { 0.0 };
            *reading = (f64::from(*reading) * self.gain + noise) as f32;
        }
    }
}

pub(super) fn check_finite(readings: &[f32]) -> Result<()> {
    let cause = || Error::data("a copy has a reading too large for a 32-bit float");
    readings.iter().all(|reading| reading.is_finite()).then_some(()).ok_or_else(cause)
}

/// A ratio of amplitudes, whose decibels are uniform between `low` and `high`.
pub(super) fn decibels([low, high]: [f64; 2], rng: &mut Philox) -> f64 {
    libm::exp10((low + (high - low) * uniform(rng)) / 20.0)
}

/// A uniform sample strictly between 0 and 1.
pub(super) fn uniform(rng: &mut Philox) -> f64 {
    (f64::from(rng.next_u32()) + 0.5) / 4_294_967_296.0
}

/// A standard normal sample, by the Box-Muller transform.
fn normal(rng: &mut Philox) -> f64 {
    libm::sqrt(-2.0 * libm::log(uniform(rng))) * libm::cos(TAU * uniform(rng))
}

/// A point on the unit sphere. Uniform `height` and `bearing` give a uniform direction.
fn direction(height: f64, bearing: f64) -> [f64; 3] {
    let radius = libm::sqrt(1.0 - height * height);
    [radius * libm::cos(bearing), radius * libm::sin(bearing), height]
}

/// The matrix that rotates by `angle` about a unit axis, by Rodrigues' formula.
fn rotation([x, y, z]: [f64; 3], angle: f64) -> [[f64; 3]; 3] {
    let (sin, cos) = libm::sincos(angle);
    let rest = 1.0 - cos;
    [
        [cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin],
        [y * x * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin],
        [z * x * rest - y * sin, z * y * rest + x * sin, cos + z * z * rest],
    ]
}
