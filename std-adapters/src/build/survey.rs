//! The first pass: the classes, and each channel's statistics over the train rows.

use super::Progress;
use super::logs::Logs;
use super::rows::{self, Tally};
use crate::recipe::{ChannelFacts, Histogram};
use crate::window::Moments;
use crate::{Error, Result};

pub(super) struct Survey {
    pub labels: Vec<String>,
    /// The second pass fills in the histograms.
    pub channels: Vec<ChannelFacts>,
    pub train_rows: u64,
    pub tally: Tally,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
struct Channel {
    moments: Moments,
    min: f32,
    max: f32,
    counts_per_unit: Option<f32>,
    saturated: u64,
}

impl Survey {
    pub fn take(logs: &Logs<'_>, on_progress: &mut dyn FnMut(Progress)) -> Result<Self> {
        let names = &logs.settings.input.channels;
        let new = |index| Channel::new(logs.settings.counts_per_unit(index));
        let mut channels: Vec<_> = (0..names.len()).map(new).collect();
        let mut progress = Progress::new(None);
        let mut tally = rows::read(logs, |row| {
            progress.step(on_progress);
            if !row.is_test {
                channels
                    .iter_mut()
                    .zip(row.readings)
                    .for_each(|(channel, &reading)| channel.add(reading));
            }
            Ok(())
        })?;

        let mut warnings = std::mem::take(&mut tally.warnings);
        let train_rows = channels[0].moments.count();
        if train_rows == 0 {
            let cause = if tally.rows > 0 {
                "every row is held out for testing"
            } else {
                "no row could be read"
            };
            return Err(Error::data(
                [cause.to_owned()].into_iter().chain(warnings).collect::<Vec<_>>().join("; "),
            ));
        }
        let channels =
            channels.iter().zip(names).map(|(channel, name)| channel.finish(name, &mut warnings));
        let channels = channels.collect::<Result<_>>()?;
        let labels = tally.labels.names.iter().cloned().collect();
        Ok(Self { labels, channels, train_rows, tally, warnings })
    }
}

impl Channel {
    fn new(counts_per_unit: Option<f32>) -> Self {
        Self {
            moments: Moments::default(),
            min: f32::MAX,
            max: f32::MIN,
            counts_per_unit,
            saturated: 0,
        }
    }

    fn add(&mut self, reading: f32) {
        self.moments.push(reading.into());
        (self.min, self.max) = (self.min.min(reading), self.max.max(reading));
        let fits =
            |counts_per_unit: f32| (-32768.5..32767.5).contains(&(reading * counts_per_unit));
        self.saturated += u64::from(!self.counts_per_unit.is_none_or(fits));
    }

    fn finish(&self, name: &str, warnings: &mut Vec<String>) -> Result<ChannelFacts> {
        let (mean, mut deviation) = (self.moments.mean(), self.moments.deviation());
        if (self.max - self.min).is_infinite() {
            return Err(Error::data(format!("`{name}` spans more than a 32-bit float can hold")));
        }
        if !(deviation as f32).is_normal() {
            warnings
                .push(format!("`{name}` is the same in every train row, so it is only centred"));
            deviation = 1.0;
        } else if mean.abs() * f64::from(f32::EPSILON) > 0.01 * deviation {
            warnings.push(format!(
                "`{name}` varies too little around {mean} for 32-bit floats to resolve; \
                 subtract an offset when logging it"
            ));
        }
        Ok(ChannelFacts {
            name: name.to_owned(),
            mean,
            deviation,
            min: self.min.into(),
            max: self.max.into(),
            saturated: self.saturated,
            histogram: Histogram::default(),
        })
    }
}
