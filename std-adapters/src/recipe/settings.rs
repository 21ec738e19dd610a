//! The keys of a recipe file. `docs/command-line.md` describes each.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::toml_file;
use crate::log::time::{Clock, TimeUnit};
use crate::log::{Decimal, Hints, names};
use crate::window::{OnGap, Windowing};
use crate::{Error, Result};

const MAX_CHANNELS: usize = 256;
const MAX_WINDOW_SAMPLES: usize = 1 << 22;
pub(super) const RATES_HZ: RangeInclusive<f64> = 1e-6..=1e8;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub input: Input,
    pub window: Window,
    pub split: Option<Split>,
    pub device: Option<Device>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    pub files: Vec<String>,
    pub channels: Vec<String>,
    pub rate_hz: f64,
    pub recording: Option<String>,
    pub split_at_blank_lines: Option<bool>,
    pub label: Option<String>,
    pub label_from: Option<LabelFrom>,
    pub label_ends_at: Option<String>,
    pub labels: Option<Vec<Key>>,
    pub time: Option<String>,
    pub time_unit: Option<TimeUnit>,
    pub jitter: Option<f64>,
    #[serde(default)]
    pub bad_rows: BadRows,
    pub separator: Option<char>,
    pub decimal: Option<Decimal>,
    pub header_line: Option<u64>,
    pub columns: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Window {
    size: u32,
    hop: u32,
    #[serde(default)]
    pub label: LabelRule,
    #[serde(default)]
    on_gap: GapRule,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Split {
    pub by: Option<String>,
    #[serde(default)]
    pub test: Vec<Key>,
    #[serde(default)]
    pub test_files: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Device {
    pub counts_per_unit: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LabelFrom {
    FileName,
    FolderName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LabelRule {
    #[default]
    Majority,
    Last,
    Uniform,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BadRows {
    #[default]
    Stop,
    Skip,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GapRule {
    #[default]
    Restart,
    Flag,
}

/// A value of a label or split column. People write subject 8 with and without quotes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text or a whole number")]
pub(crate) enum Key {
    Text(String),
    Whole(i64),
}

impl Key {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => names::key(text),
            Self::Whole(number) => number.to_string(),
        }
    }
}

impl Settings {
    pub fn open(path: &Path) -> Result<Self> {
        let settings = toml_file::parse::<Self>(&toml_file::read(path)?);
        settings
            .and_then(|settings| settings.check().map(|()| settings))
            .map_err(|e| e.in_file(path))
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { input, window, split, device } = self;
        let require =
            |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| Error::config(rule));
        let channels = input.channels.len();

        require(!input.files.is_empty(), "`files` is empty")?;
        require((1..=MAX_CHANNELS).contains(&channels), "`channels` must name 1 to 256 columns")?;
        require(RATES_HZ.contains(&input.rate_hz), "`rate_hz` must be from 0.000001 to 100000000")?;
        require(
            (0.0..=1e6).contains(&input.jitter()),
            "`jitter` must be from 0 to 1000000 periods",
        )?;
        require(input.time.is_some() || input.time_unit.is_none(), "`time_unit` needs `time`")?;
        require(input.time.is_some() || input.jitter.is_none(), "`jitter` needs `time`")?;
        require(
            input.has_labels() || input.labels.is_none(),
            "`labels` needs `label` or `label_from`",
        )?;
        require(
            input.label_from.is_some() || input.label_ends_at.is_none(),
            "`label_ends_at` needs `label_from`",
        )?;
        let can_separate = |c: char| c.is_ascii() && !c.is_alphanumeric() && !"\"\r\n".contains(c);
        require(
            input.separator.is_none_or(can_separate),
            "`separator` must be a mark such as \";\" or \"\\t\"",
        )?;

        require(
            window.size > 0 && window.hop > 0,
            "the window's `size` and `hop` must be at least 1",
        )?;
        let fits = self.windowing().window_len(channels) <= MAX_WINDOW_SAMPLES;
        require(fits, "`size` times the number of channels must be at most 4194304")?;

        if let Some(Split { by, test, test_files }) = split {
            require(by.is_some() != test.is_empty(), "under [split], `by` and `test` go together")?;
            require(
                by.is_some() || !test_files.is_empty(),
                "[split] needs `by` and `test`, or `test_files`",
            )?;
        }
        if let Some(Device { counts_per_unit }) = device {
            let rule =
                format!("`counts_per_unit` must have a number for each of the {channels} channels");
            require(counts_per_unit.len() == channels, &rule)?;
            let is_divisor = |&counts: &f64| counts > 0.0 && (counts as f32).is_normal();
            require(counts_per_unit.iter().all(is_divisor), "`counts_per_unit` must be above 0")?;
        }
        Ok(())
    }

    pub fn windowing(&self) -> Windowing {
        let on_gap = match self.window.on_gap {
            GapRule::Restart => OnGap::Restart,
            GapRule::Flag => OnGap::Flag,
        };
        Windowing::new(self.window.size as usize, self.window.hop as usize).with_on_gap(on_gap)
    }

    /// The counts that the device's sensor gives for one unit of `channel`, if it gives counts.
    pub fn counts_per_unit(&self, channel: usize) -> Option<f32> {
        self.device.as_ref().map(|device| device.counts_per_unit[channel] as f32)
    }
}

impl Input {
    pub fn has_labels(&self) -> bool {
        self.label.is_some() || self.label_from.is_some()
    }

    fn jitter(&self) -> f64 {
        self.jitter.unwrap_or(Clock::JITTER)
    }

    pub fn clock(&self) -> Clock {
        Clock::new(self.rate_hz, self.jitter())
    }

    pub fn hints(&self) -> Hints<'_> {
        let others = [&self.recording, &self.label, &self.time].into_iter().flatten();
        Hints {
            separator: self.separator.map(|separator| separator as u8),
            decimal: self.decimal,
            header_line: self.header_line,
            columns: self.columns.as_deref(),
            wanted: self.channels.iter().chain(others).map(String::as_str).collect(),
        }
    }
}
