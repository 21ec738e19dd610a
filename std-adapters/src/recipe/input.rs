//! The keys of a recipe's `[input]`, and the request for rows that they make.

use std::collections::BTreeMap;

use feedline_core::internal::align::MAX_SENSORS;
use serde::{Deserialize, Serialize};

use super::reading::{Names, with_keys};
use super::values::{Key, MAX_CHANNELS, RATES_HZ, require};
use crate::log::time::Timestamps;
use crate::log::{Classes, Clock, Form, Keys, Request};
use crate::{Error, Result, names};

with_keys! {
    layout and clock;
    pub(crate) struct Input {
        pub name: Option<String>,
        /// It may be empty if the logs are given from memory.
        #[serde(default)]
        pub files: Vec<String>,
        pub channels: Vec<String>,
        pub rate_hz: Option<f64>,
        pub recording: Option<String>,
        pub split_at_blank_lines: Option<BlankLines>,
        pub label: Option<String>,
        pub label_from: Option<LabelFrom>,
        pub label_ends_at: Option<String>,
        pub label_map: Option<BTreeMap<String, Key>>,
        pub labels: Option<Vec<Key>>,
        pub target: Option<Names>,
        pub resample: Option<Resample>,
        #[serde(default)]
        pub bad_rows: BadRows,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub missing: Vec<f64>,
        pub frames_per_row: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub join: Vec<Join>,
    }
}

with_keys! {
    layout and clock;
    /// Another sensor. What it leaves out is as under `[input]`.
    pub(crate) struct Join {
        pub name: Option<String>,
        /// Empty if this sensor's rows are in the same files as those of `[input]`.
        #[serde(default)]
        pub files: Vec<String>,
        /// This log's column for each of the model's names.
        pub channels: BTreeMap<String, String>,
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false, or a number of blank lines")]
pub(crate) enum BlankLines {
    Any(bool),
    AtLeast(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LabelFrom {
    FileName,
    FolderName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BadRows {
    #[default]
    Stop,
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Resample {
    Linear,
    Hold,
}

impl Input {
    pub(super) fn check(&self) -> Result<()> {
        let fits = (1..=MAX_CHANNELS).contains(&self.channels.len());
        require(fits, "`channels` must name 1 to 256 columns")?;
        let is_rate = self.rate_hz.is_none_or(|hz| RATES_HZ.contains(&hz));
        require(is_rate, "`rate_hz` must be from 0.000001 to 100000000")?;
        self.time.iter().try_for_each(|_| self.rate_for("`time`").map(drop))?;
        if self.resample().is_some() && !self.joins_by_row() {
            self.rate_for("resampling")?;
        }
        require(
            self.label_from.is_some() || self.label_ends_at.is_none(),
            "`label_ends_at` needs `label_from`",
        )?;
        let fits = self.target.is_none() || (1..=MAX_CHANNELS).contains(&self.targets().len());
        require(fits, "`target` must name 1 to 256 columns")?;
        let is_channel = |name: &String| self.channels.contains(name);
        require(!self.targets().iter().any(is_channel), "a `target` cannot also be a channel")?;
        if let Some(frames) = self.frames_per_row {
            require((1..=4096).contains(&frames), "`frames_per_row` must be from 1 to 4096")?;
            require(
                self.time.is_none() && self.counter.is_none() && self.resample().is_none(),
                "with `frames_per_row`, frames have no `time` or `counter`, and cannot be resampled",
            )?;
        }
        self.classes()?;
        self.check_reading()?;
        self.check_joins()
    }

    /// Checks the keys that a join has too.
    fn check_reading(&self) -> Result<()> {
        let jitter = self.jitter.unwrap_or(Clock::JITTER);
        require((0.0..=1e6).contains(&jitter), "`jitter` must be from 0 to 1000000 periods")?;
        let time = self.time.as_ref().map(|time| time.list().len());
        require(time.is_none_or(|len| len == 1 || len == 2), "`time` must name one column or two")?;
        require(time.is_some() || self.time_unit.is_none(), "`time_unit` needs `time`")?;
        require(time.is_some() || self.time_format.is_none(), "`time_format` needs `time`")?;
        require(time.is_some() || self.jitter.is_none(), "`jitter` needs `time`")?;
        require(
            self.time_unit.is_none() || self.time_format.is_none(),
            "`time_unit` is for numbers and `time_format` for text, so give only one",
        )?;
        self.pattern()?;
        self.form().map(drop)
    }

    fn check_joins(&self) -> Result<()> {
        let names = self.sensor_names();
        require(names.len() <= MAX_SENSORS, &format!("up to {MAX_SENSORS} sensors can be joined"))?;
        for (at, name) in names.iter().enumerate() {
            require(!names[..at].contains(name), &format!("two sensors have the name `{name}`"))?;
        }
        let mut own: Vec<_> = self.channels.iter().chain(self.targets()).collect();
        for join in &self.join {
            require(!join.channels.is_empty(), "a join's `channels` is empty")?;
            for name in join.channels.keys() {
                let rule =
                    format!("`{name}` must be in `channels` or `target`, and in one join only");
                require(own.contains(&name), &rule)?;
                own.retain(|&other| other != name);
            }
            join.form().and(join.pattern())?;
            join.as_input(self).check_reading()?;
        }
        let has_own = own.iter().any(|name| self.channels.contains(name));
        require(has_own, "at least one channel must come from the logs of [input] itself")
    }

    /// The name of its own sensor, and those of its joins.
    pub fn sensor_names(&self) -> Vec<String> {
        let names = [&self.name].into_iter().chain(self.join.iter().map(|join| &join.name));
        let or_numbered = |(name, number): (&Option<String>, usize)| {
            name.clone().unwrap_or_else(|| format!("sensor{number}"))
        };
        names.zip(1..).map(or_numbered).collect()
    }

    /// The rate, which `user` cannot do without.
    pub fn rate_for(&self, user: &str) -> Result<f64> {
        self.rate_hz.ok_or_else(|| {
            Error::config(format!("{user} needs the logs' rate"))
                .with_remedy("give their rows a second as `rate_hz` under [input]")
        })
    }

    pub fn targets(&self) -> &[String] {
        self.target.as_ref().map_or(&[], Names::list)
    }

    /// How the logs are put on a grid, if they are. Joined logs always are.
    pub fn resample(&self) -> Option<Resample> {
        self.resample.or((!self.join.is_empty()).then_some(Resample::Linear))
    }

    /// Whether sensors are joined row by row, as they are if none has a clock to go by.
    pub fn joins_by_row(&self) -> bool {
        let has_time = self.time.is_some() || self.join.iter().any(|join| join.time.is_some());
        !self.join.is_empty() && !has_time && self.resample.is_none()
    }

    pub fn clock(&self) -> Clock {
        Clock::new(self.rate_hz, self.jitter.unwrap_or(Clock::JITTER))
    }

    pub fn classes(&self) -> Result<Classes> {
        let map = self.label_map.iter().flatten();
        let listed = self.labels.as_ref().map(|labels| labels.iter().map(Key::text).collect());
        Classes::new(map.map(|(label, class)| (names::key(label), class.text())), listed)
    }

    /// The request for the channels, their times and no keys.
    pub fn request(&self) -> Result<Request> {
        let stamps = |time: &Names| Timestamps {
            columns: time.list().to_vec(),
            unit: self.time_unit,
            format: self.time_format.clone(),
        };
        Ok(Request {
            form: Form {
                frames_per_row: self.frames_per_row.map(|it| it as usize),
                ..self.form()?
            },
            channels: self.channels.clone(),
            keys: Keys::NONE,
            is_label_optional: self.label_from.is_some(),
            are_groups_optional: false,
            classes: self.classes()?,
            time: self.time.as_ref().map(stamps),
            counter: self.counter.clone(),
            clock: self.clock(),
            blank_lines_between_recordings: match self.split_at_blank_lines {
                None | Some(BlankLines::Any(false)) => None,
                Some(BlankLines::Any(true)) => Some(1),
                Some(BlankLines::AtLeast(count)) => Some(count.into()),
            },
            skips_bad_rows: self.bad_rows == BadRows::Skip,
            missing: self.missing.iter().map(|&value| value as f32).collect(),
        })
    }
}

impl Join {
    /// The keys that would read this join's logs by themselves.
    pub fn as_input(&self, input: &Input) -> Input {
        // A unit and a format are two answers to one question, so they are taken together.
        let (time_unit, time_format) = match (self.time_unit, &self.time_format) {
            (None, None) => (input.time_unit, input.time_format.clone()),
            (unit, format) => (unit, format.clone()),
        };
        macro_rules! own_or_shared {
            ($($key:ident),*) => {
                Input { $($key: self.$key.clone().or_else(|| input.$key.clone()),)* ..Input::default() }
            };
        }
        Input {
            channels: self.channels.values().cloned().collect(),
            counter: self.counter.clone(),
            time_unit,
            time_format,
            rate_hz: input.rate_hz,
            bad_rows: input.bad_rows,
            missing: input.missing.clone(),
            ..own_or_shared!(
                time,
                jitter,
                format,
                encoding,
                separator,
                decimal,
                header_line,
                columns,
                only_where
            )
        }
    }
}
