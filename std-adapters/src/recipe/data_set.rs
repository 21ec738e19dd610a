//! The recipe keys for splits, annotations and augmentation.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::reading::with_keys;
use super::values::{Key, require};
use crate::log::time::TimeUnit;
use crate::{Error, Result, names};

/// A part of a data set. The numbers are hashed into locks, so they stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Split {
    Train = 0,
    Test = 1,
    Validation = 2,
}

impl Split {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Train, Self::Test, Self::Validation];

    pub fn name(self) -> &'static str {
        ["train", "test", "validation"][self as usize]
    }
}

/// `[split]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Splits {
    pub by: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validation: Vec<Key>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validation_files: Vec<String>,
    #[serde(default)]
    pub test: Vec<Key>,
    #[serde(default)]
    pub test_files: Vec<String>,
    pub validation_list: Option<String>,
    pub test_list: Option<String>,
    /// Of the values of `by`.
    pub shares: Option<Shares>,
    /// Of each recording: the end for test, and before it validation.
    pub by_time: Option<Shares>,
}

/// The shares of something that are held out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shares {
    pub validation: Option<f64>,
    pub test: Option<f64>,
}

with_keys! {
    layout;
    pub(crate) struct Annotations {
        pub files: Vec<String>,
        /// The column that names each row's log.
        pub file: Option<String>,
        /// Without these two, a row labels its whole log.
        pub start: Option<String>,
        pub end: Option<String>,
        /// In their place, the column of events that are points in time.
        pub at: Option<String>,
        pub time_unit: Option<TimeUnit>,
        /// The number by which the tables know a log's first row.
        pub first_row: Option<u32>,
        pub includes_end: Option<bool>,
        pub label: String,
        pub otherwise: Option<Key>,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Augment {
    pub copies: u32,
    /// Without it, all are copied.
    pub classes: Option<Vec<Key>>,
    pub seed: Option<u64>,
    pub gain: Option<f64>,
    pub gain_db: Option<[f64; 2]>,
    pub noise: Option<f64>,
    pub shift_s: Option<f64>,
    pub rotate: Option<Rotate>,
    pub background: Option<Mixing>,
}

/// `background` under `[augment]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mixing {
    pub files: Vec<String>,
    pub snr_db: [f64; 2],
    /// Of the copies. Without it, all get noise.
    pub share: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rotate {
    pub degrees: f64,
    triads: Vec<[String; 3]>,
}

impl Splits {
    pub(super) fn check(&self) -> Result<()> {
        let has_values =
            !self.test.is_empty() || !self.validation.is_empty() || self.shares.is_some();
        require(
            self.by.is_some() == has_values,
            "under [split], `by` and `test` go together, or `by` and `validation`, or `by` and `shares`",
        )?;
        require(
            self.has(Split::Test) || self.has(Split::Validation),
            "[split] needs `by` and `test` or `shares`, or `test_files`, `test_list` or `by_time`",
        )?;
        let test: std::collections::HashSet<_> = self.test.iter().map(Key::text).collect();
        if let Some(both) = self.validation.iter().map(Key::text).find(|key| test.contains(key)) {
            return Err(Error::config(format!("`{both}` is in both `validation` and `test`")));
        }
        for (key, shares) in [("shares", self.shares), ("by_time", self.by_time)] {
            let shares = || shares.iter().flat_map(|of| [of.validation, of.test]).flatten();
            require(
                shares().all(|share| share > 0.0) && shares().sum::<f64>() < 1.0,
                &format!("the shares in `{key}` must be above 0, and together below 1"),
            )?;
        }
        Ok(())
    }

    /// The values of `by` and the patterns of files that are held out for `split`.
    pub fn of(&self, split: Split) -> (&[Key], &[String]) {
        match split {
            Split::Train => (&[], &[]),
            Split::Test => (&self.test, &self.test_files),
            Split::Validation => (&self.validation, &self.validation_files),
        }
    }

    /// The file that lists the logs of `split`.
    pub fn list(&self, split: Split) -> Option<&String> {
        [&None, &self.test_list, &self.validation_list][split as usize].as_ref()
    }

    pub fn has(&self, split: Split) -> bool {
        let has_share = [self.shares, self.by_time].iter().flatten().any(|it| it.of(split) > 0.0);
        has_share || self.list(split).is_some() || !matches!(self.of(split), ([], []))
    }
}

impl Shares {
    fn of(&self, split: Split) -> f64 {
        [None, self.test, self.validation][split as usize].unwrap_or(0.0)
    }

    /// The split of `value`, by its hash alone. Test takes the lowest hashes and validation the
    /// highest, so a change of one share moves nothing of the other.
    pub fn split_of(&self, value: &str) -> Split {
        let hash = Sha256::digest(names::loose(value));
        let place =
            f64::from(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])) / 4_294_967_296.0;
        match place {
            _ if place < self.of(Split::Test) => Split::Test,
            _ if place >= 1.0 - self.of(Split::Validation) => Split::Validation,
            _ => Split::Train,
        }
    }
}

impl Annotations {
    /// `has_time` says whether the logs have timestamps.
    pub fn check(&self, has_time: bool) -> Result<()> {
        require(!self.files.is_empty(), "`files` under [annotations] is empty")?;
        require(
            self.start.is_some() == self.end.is_some(),
            "under [annotations], `start` and `end` go together",
        )?;
        require(
            self.start.is_none() || self.at.is_none(),
            "under [annotations], `at` takes the place of `start` and `end`",
        )?;
        require(
            self.has_intervals() || self.time_unit.is_none(),
            "`time_unit` under [annotations] needs `start` and `end`, or `at`",
        )?;
        let is_in_rows = self.has_intervals() && self.time_unit.is_none() && !has_time;
        require(
            is_in_rows || self.first_row.is_none() && self.includes_end.is_none(),
            "`first_row` and `includes_end` are for a `start` and an `end` that count rows",
        )?;
        self.form().and(self.pattern()).map(drop)
    }

    pub fn has_intervals(&self) -> bool {
        self.start.is_some() || self.at.is_some()
    }
}

impl Mixing {
    pub fn check(&self) -> Result<()> {
        require(!self.files.is_empty(), "`files` of `background` is empty")?;
        require(
            self.share.is_none_or(|share| (0.0..=1.0).contains(&share)),
            "`share` of `background` must be from 0 to 1",
        )?;
        check_decibels("snr_db", self.snr_db)
    }
}

fn check_decibels(key: &str, [low, high]: [f64; 2]) -> Result<()> {
    require(
        -100.0 <= low && low <= high && high <= 100.0,
        &format!("`{key}` must be [low, high], from -100 to 100"),
    )
}

impl Augment {
    pub(super) fn check(&self, channels: &[String]) -> Result<()> {
        let is_within =
            |value: Option<f64>, most| value.is_none_or(|value| (0.0..=most).contains(&value));
        let degrees = self.rotate.as_ref().map(|rotate| rotate.degrees);
        require((1..=100).contains(&self.copies), "`copies` must be from 1 to 100")?;
        require(is_within(degrees, 180.0), "`degrees` must be from 0 to 180")?;
        require(is_within(self.gain, 1.0), "`gain` must be from 0 to 1")?;
        require(is_within(self.noise, 10.0), "`noise` must be from 0 to 10 deviations")?;
        require(is_within(self.shift_s, 1e9), "`shift_s` must be 0 or more seconds")?;
        require(self.classes.iter().all(|classes| !classes.is_empty()), "`classes` is empty")?;
        self.background.iter().try_for_each(Mixing::check)?;
        self.gain_db.map_or(Ok(()), |range| check_decibels("gain_db", range))?;
        require(
            [degrees, self.gain, self.noise, self.shift_s].iter().any(Option::is_some)
                || self.gain_db.is_some()
                || self.background.is_some(),
            "[augment] needs `rotate`, `gain`, `gain_db`, `noise`, `background` or `shift_s`, or its copies would not differ",
        )?;
        self.triads(channels).map(drop)
    }

    /// The places among `channels` of each triad's axes.
    pub fn triads(&self, channels: &[String]) -> Result<Vec<[usize; 3]>> {
        let mut places = Vec::new();
        for name in self.rotate.iter().flat_map(|rotate| &rotate.triads).flatten() {
            let place = channels.iter().position(|channel| channel == name);
            let rule =
                || Error::config(format!("`{name}` must be in `channels`, and in `triads` once"));
            places.push(place.filter(|place| !places.contains(place)).ok_or_else(rule)?);
        }
        require(self.rotate.is_none() || !places.is_empty(), "`triads` is empty")?;
        Ok(places.as_chunks().0.to_vec())
    }
}
