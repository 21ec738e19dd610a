//! What a lock says of joined sensors: all that firmware needs to put them on the build's grid.

use serde::{Deserialize, Serialize};

use super::values::require;
use crate::Result;
use crate::align::Alignment;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AlignmentFacts {
    /// The unit of the timestamps. It is 1,000 unless a sensor is very fast or very slow.
    pub tick_ns: u64,
    /// Those that give channels, and not only targets.
    pub sensors: Vec<SensorFacts>,
    words: Vec<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SensorFacts {
    pub name: String,
    /// Its frames a second, as measured in the logs.
    pub rate_hz: f64,
}

impl AlignmentFacts {
    pub fn new(tick_ns: u64, sensors: Vec<SensorFacts>, words: Vec<i32>) -> Self {
        Self { tick_ns, sensors, words }
    }

    pub fn alignment(&self) -> Alignment<'_> {
        Alignment::constant(&self.words)
    }

    pub fn tick_s(&self) -> f64 {
        self.tick_ns as f64 / 1e9
    }

    /// Checks that it is for frames of `channels` readings.
    pub(super) fn check(&self, channels: usize) -> Result<()> {
        let shape = Alignment::new(&self.words).map(|it| (it.channels(), it.sensor_count()));
        let has_rates = self.sensors.iter().all(|it| it.rate_hz > 0.0 && it.rate_hz.is_finite());
        require(
            shape == Some((channels, self.sensors.len())) && has_rates && self.tick_ns > 0,
            "the lock's `alignment` does not fit its recipe",
        )
    }
}
