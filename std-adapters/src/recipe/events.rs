//! The keys under `[trigger]` and `[detect]`, and the words that the core runs for them.

use serde::{Deserialize, Serialize};

use super::values::{Key, require};
use crate::event::{Detector, Events};
use crate::{Error, Result, names};

/// The longest hold of a trigger in rows, or of a detector in frames.
const MAX_HOLD: u32 = i32::MAX as u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TriggerKeys {
    pub channels: Vec<String>,
    above: Option<f64>,
    below: Option<f64>,
    #[serde(default)]
    pub before: u32,
    hold: Option<u32>,
    /// The classes of which a recording holds one event.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strongest: Vec<Key>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DetectKeys {
    pub classes: Vec<Key>,
    #[serde(default = "DetectKeys::no_average")]
    pub average: u32,
    #[serde(default = "DetectKeys::half")]
    pub threshold: f64,
    /// Without it, the hold is as long as a window.
    pub hold_s: Option<f64>,
}

/// The rows that a trigger looks at, and the windows that it starts.
pub(crate) struct RowFacts<'a> {
    pub names: Vec<&'a str>,
    /// For each column, unless the rows are floats.
    pub counts_per_unit: Option<Vec<f32>>,
    pub size: u32,
}

impl TriggerKeys {
    pub(super) fn check(&self, size: u32) -> Result<()> {
        require(!self.channels.is_empty(), "`channels` under [trigger] is empty")?;
        require(
            self.above.is_some() != self.below.is_some(),
            "[trigger] needs `above` or `below`, and not both",
        )?;
        let is_length = |limit: f64| (0.0..=1e18).contains(&limit);
        require(
            self.above.is_none_or(is_length)
                && self.below.is_none_or(|it| is_length(it) && it > 0.0),
            "a trigger compares a length, which is never negative, so `above` must be 0 or more, and `below` above 0",
        )?;
        require(
            self.before < size,
            "`before` under [trigger] must be less than the window's `size`",
        )?;
        require(
            self.hold.is_none_or(|hold| (1..=MAX_HOLD).contains(&hold)),
            "`hold` under [trigger] must be from 1 to 2147483647 rows",
        )
    }

    /// The rows from one that fires to the next that can, for windows of `size`.
    fn hold(&self, size: u32) -> u32 {
        self.hold.unwrap_or(size - self.before)
    }

    /// The numbers that a model depends on. They do not change with the sensor's counts.
    pub(super) fn contract(&self, size: u32) -> [u32; 4] {
        let limit = self.above.or(self.below).unwrap_or(0.0) as f32;
        [self.above.is_some().into(), limit.to_bits(), self.before, self.hold(size)]
    }

    /// What it does, in words that hold none of the user's text.
    pub fn describe(&self, size: u32) -> String {
        let side = if self.above.is_some() { "above" } else { "below" };
        let (limit, hold) = (self.above.or(self.below).unwrap_or(0.0), self.hold(size));
        format!("{side} {limit}, with {} rows before it and a hold of {hold}", self.before)
    }

    /// Where its channels are among the columns of `rows`.
    pub(super) fn places(&self, rows: &RowFacts<'_>) -> Result<Vec<usize>> {
        let places =
            self.channels.iter().map(|name| place_of(name, &rows.names, "column of a window"));
        distinct(places, "`channels` under [trigger]")
    }

    pub(super) fn words(&self, rows: &RowFacts<'_>) -> Result<Vec<i32>> {
        let places = self.places(rows)?;
        let limit = self.above.or(self.below).unwrap_or(0.0);
        let mut weights = vec![0; rows.names.len()];
        // The levels that are short of the limit end at `under`, and those beyond it start at `over`.
        let (under, over, most) = match &rows.counts_per_unit {
            Some(counts) => {
                let coarsest = places.iter().map(|&at| counts[at]).fold(f32::MAX, f32::min);
                // With such a weight, the level of the largest counts still fits 63 bits.
                let unit = match places.iter().all(|&at| counts[at] == coarsest) {
                    true => 1.0,
                    false => f64::from((1u32 << 31) >> places.len().next_power_of_two().ilog2()),
                };
                for &at in &places {
                    let ratio = f64::from(coarsest) / f64::from(counts[at]);
                    weights[at] = (unit * ratio * ratio).round() as i32;
                }
                // Rounding to an `f32` makes 0.29 times 100 exactly 29.
                let reach = f64::from((limit * f64::from(coarsest)) as f32);
                let level = unit * reach * reach;
                let most = weights.iter().map(|&weight| u64::from(weight as u32) << 30).sum();
                ((level.ceil() as u64).saturating_sub(1), (level as u64).saturating_add(1), most)
            }
            None => {
                places.iter().for_each(|&at| weights[at] = 1);
                let level = u64::from((limit as f32 * limit as f32).to_bits());
                (level.saturating_sub(1), level + 1, f32::INFINITY.to_bits().into())
            }
        };
        let [least, greatest] = if self.above.is_some() { [over, most] } else { [0, under] };
        if least > greatest {
            let cause = format!("the trigger can never fire: 16-bit counts do not reach {limit}");
            return Err(Error::config(cause).with_remedy("give `above` in the columns' own units"));
        }
        let (onward, takes_counts) = (rows.size - self.before, rows.counts_per_unit.is_some());
        let timing = [self.before, onward, self.hold(rows.size), takes_counts.into()];
        let range = [least, greatest].map(|level| [level as u32, (level >> 32) as u32]);
        let numbers = timing.iter().chain(range.as_flattened()).map(|&number| number as i32);
        Ok(numbers.chain(weights).collect())
    }
}

impl DetectKeys {
    fn no_average() -> u32 {
        1
    }

    fn half() -> f64 {
        0.5
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(!self.classes.is_empty(), "`classes` under [detect] is empty")?;
        require(
            (1..=Detector::MAX_AVERAGE).contains(&self.average),
            "`average` under [detect] must be from 1 to 255 windows",
        )?;
        require(
            self.threshold > 0.0 && self.threshold <= 1.0,
            "`threshold` under [detect] is a probability, so it must be above 0 and at most 1",
        )?;
        require(self.hold_s.is_none_or(|it| it >= 0.0), "`hold_s` must be 0 or more seconds")
    }

    /// A threshold in the detector's units. Rounding down lets a mean that equals it reach it.
    pub(crate) fn level(threshold: f64) -> u32 {
        (threshold * f64::from(Detector::ONE)) as u32
    }

    /// For a model of these `labels`, and windows of `span` frames that come at `rate_hz`.
    pub(super) fn words(&self, labels: &[String], span: u64, rate_hz: f64) -> Result<Vec<i32>> {
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        let classes = self.classes.iter().map(|key| place_of(&key.text(), &labels, "class"));
        let classes = distinct(classes, "`classes` under [detect]")?;
        // The margin keeps 0.07 seconds at 100 Hz from becoming 8 frames.
        let hold = self.hold_s.map_or(span as f64, |it| (it * rate_hz - 1e-6).ceil());
        require(hold <= f64::from(MAX_HOLD), "`hold_s` must be at most 2147483647 frames")?;
        let numbers = [self.average, hold as u32, Self::level(self.threshold), labels.len() as u32];
        Ok(numbers
            .into_iter()
            .map(|it| it as i32)
            .chain(classes.iter().map(|&it| it as i32))
            .collect())
    }

    /// The lines of a recipe.
    pub fn to_toml(&self) -> Result<String> {
        Ok(format!("[detect]\n{}", toml::to_string(self).map_err(Error::config)?))
    }
}

fn place_of(name: &str, known: &[&str], noun: &str) -> Result<usize> {
    let name = names::key(name);
    known.iter().position(|other| names::key(other) == name).ok_or_else(|| {
        let remedy = match names::nearest(&name, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("there are {}", names::list(known.iter().copied())),
        };
        Error::config(format!("`{}` is no {noun}", names::shorten(&name))).with_remedy(remedy)
    })
}

/// The `places` that `key` names, if none is there twice.
fn distinct(places: impl Iterator<Item = Result<usize>>, key: &str) -> Result<Vec<usize>> {
    let places = places.collect::<Result<Vec<_>>>().map_err(|error| error.in_stage(key))?;
    let unique: std::collections::HashSet<_> = places.iter().collect();
    require(unique.len() == places.len(), &format!("{key} has a name twice")).map(|()| places)
}

/// The words of [`Events`], which are known to be sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<i32>")]
pub(crate) struct EventPlan(Vec<i32>);

impl TryFrom<Vec<i32>> for EventPlan {
    type Error = Error;

    fn try_from(words: Vec<i32>) -> Result<Self> {
        require(Events::new(&words).is_some(), "the trigger or the detector is damaged")?;
        Ok(Self(words))
    }
}

impl EventPlan {
    /// Joins the words of a trigger and a detector, of which one may be empty.
    pub(super) fn new(trigger: &[i32], detector: &[i32]) -> Result<Self> {
        let lens = [trigger.len() + detector.len() + 3, trigger.len()].map(|len| len as i32);
        let mut plan = Self::try_from([&lens, trigger, detector, &[0]].concat())?;
        let events = plan.events();
        let mut state = vec![[0; 4]; events.state_len()];
        let digest = match events.trigger().is_some_and(|trigger| trigger.takes_counts()) {
            true => events.test::<i16>(&mut state),
            false => events.test::<f32>(&mut state),
        };
        plan.0.pop();
        plan.0.push(digest as i32);
        Ok(plan)
    }

    /// Neither a trigger nor a detector, for firmware that has the code for them.
    pub fn none() -> Self {
        Self::new(&[], &[]).expect("both may be missing")
    }

    pub fn events(&self) -> Events<'_> {
        Events::constant(&self.0)
    }
}
