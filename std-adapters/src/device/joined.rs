//! Joined sensors, as both languages export them.

use super::description::{Description, identifiers};
use crate::align::{self, Alignment};
use crate::recipe::AlignmentFacts;

/// One sensor of a join.
pub(super) struct Sensor {
    pub identifier: String,
    /// The place of each of its readings among the fields of a whole frame.
    pub places: Vec<usize>,
    pub rate_hz: f64,
    /// The suggested size of its ring, in frames.
    pub ring_len: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Joined<'a> {
    of: &'a Description,
    facts: &'a AlignmentFacts,
}

impl<'a> Joined<'a> {
    /// `None` if the recipe has no join.
    pub fn of(of: &'a Description) -> Option<Self> {
        Some(Self { of, facts: of.joined.as_ref()? })
    }

    pub fn alignment(self) -> Alignment<'a> {
        self.facts.alignment()
    }

    /// The sensors, with distinct identifiers, none of which `is_reserved`.
    pub fn sensors(self, is_reserved: impl Fn(&str) -> bool) -> Vec<Sensor> {
        let all = || self.facts.sensors.iter().zip(self.alignment().sensors());
        let patience_s = |patience: u32| f64::from(patience) * self.facts.tick_s();
        let delays =
            all().map(|(of, it)| it.taps.len() as f64 / of.rate_hz + patience_s(it.patience));
        let model_s = self.of.ring_len() as f64 / f64::from(self.of.rate_hz);
        let delay_s = delays.fold(0.0, f64::max);
        let names = identifiers(self.facts.sensors.iter().map(|of| &*of.name), is_reserved);
        let sensors = all().zip(names).map(|((facts, fields), identifier)| {
            // Half of a ring is for waiting on the slowest sensor, and half for waiting on the model.
            let frames = 2.0 * model_s.max(delay_s + patience_s(fields.patience)) * facts.rate_hz;
            let places = fields.places.iter().map(|&place| place as usize).collect();
            Sensor { identifier, places, rate_hz: facts.rate_hz, ring_len: frames.ceil() as usize }
        });
        sensors.collect()
    }

    /// The words that one frame of `sensor` takes in its ring.
    pub fn frame_words(self, sensor: &Sensor) -> usize {
        match self.of.reads_counts {
            true => align::ring_len::<i16>(sensor.places.len(), 1),
            false => align::ring_len::<f32>(sensor.places.len(), 1),
        }
    }

    /// The bytes of the rings and of the aligner's storage.
    pub fn bytes(self) -> usize {
        let rings =
            self.sensors(|_| false).into_iter().map(|it| it.ring_len * self.frame_words(&it));
        size_of::<i32>() * (rings.sum::<usize>() + self.alignment().roomy_storage_len())
    }

    /// What timestamps count, in words.
    pub fn unit(self) -> String {
        match self.facts.tick_ns {
            1000 => "microseconds".to_owned(),
            tick_ns => format!("ticks of {tick_ns} ns"),
        }
    }
}
