//! The keys of a recipe file. `docs/recipe.md` describes each.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::data_set::{Annotations, Augment, Split, Splits};
use super::events::{DetectKeys, EventPlan, RowFacts, TriggerKeys};
use super::input::Input;
use super::reading::Names;
use super::scale::{GivenScale, Spread};
use super::sensor::{Counts, Device};
use super::values::{Key, require};
use crate::disk::{Finder, toml_file};
use crate::log;
use crate::signal::{Design, Series, StepSettings};
use crate::window::{OnGap, Windowing};
use crate::{Error, FindingKind, Result};

pub(crate) const MAX_WINDOW_SAMPLES: usize = 1 << 22;
const MAX_WINDOW_FRAMES: u64 = 1 << 28;

/// A key that is left out stays out of the lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// The kinds of finding that do not stop a command. A lock may name ones that are no more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
    pub input: Input,
    pub annotations: Option<Annotations>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signal: Vec<StepSettings>,
    pub scale: Option<GivenScale>,
    pub window: Window,
    pub trigger: Option<TriggerKeys>,
    pub detect: Option<DetectKeys>,
    pub split: Option<Splits>,
    pub augment: Option<Augment>,
    pub device: Option<Device>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Window {
    size: u32,
    hop: Option<u32>,
    /// Parsing a recipe fills it in.
    pub label: Option<LabelRule>,
    #[serde(default)]
    on_gap: GapRule,
    pub target: Option<TargetRule>,
    pub short: Option<Short>,
    /// For some classes, one in how many train windows is kept.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub thin: BTreeMap<String, u32>,
}

/// What becomes of a recording that is shorter than a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Short {
    Skip,
    Pad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LabelRule {
    Majority,
    Last,
    Uniform,
    Event,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TargetRule {
    #[default]
    Mean,
    Last,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GapRule {
    #[default]
    Restart,
    Flag,
}

impl Settings {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::parse(&toml_file::read(path)?, folder).map_err(|error| error.in_file(path))
    }

    /// The recipe in `text`, whose paths start from `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let mut settings = toml_file::parse::<Self>(text)?;
        let input = &mut settings.input;
        input.rate_hz = input.rate_hz.or_else(|| stated_rate(folder, &input.files));
        settings.window.label = Some(settings.label_rule());
        settings.allow.iter().try_for_each(|kind| kind.parse::<FindingKind>().map(drop))?;
        settings.check().and_then(|()| settings.check_steps()).map(|()| settings)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { input, annotations, window, split, augment, device, .. } = self;
        let channels = input.channels.len();

        input.check()?;
        require(
            self.has_labels() || input.labels.is_none(),
            "`labels` needs `label` or `label_from`",
        )?;
        require(
            self.has_labels() || input.label_map.is_none(),
            "`label_map` needs `label`, `label_from` or [annotations]",
        )?;
        require(
            annotations.is_none() || input.label.is_none() && input.label_from.is_none(),
            "labels come from [annotations] or from `label` and `label_from`, not from both",
        )?;
        require(
            input.target.is_some() || window.target.is_none(),
            "`target` under [window] needs one under [input]",
        )?;
        require(
            window.size > 0 && window.hop != Some(0),
            "the window's `size` and `hop` must be at least 1",
        )?;
        require(
            window.thin.values().all(|&stride| stride > 0),
            "`thin` keeps one window in so many, so each number must be at least 1",
        )?;
        self.check_events()?;
        let fits = self.windowing().window_len(channels) <= MAX_WINDOW_SAMPLES;
        require(fits, "`size` times the number of channels must be at most 4194304")?;

        if annotations.as_ref().is_some_and(|annotations| annotations.time_unit.is_some()) {
            input.rate_for("`time_unit` under [annotations]")?;
        }
        if augment.as_ref().is_some_and(|augment| augment.shift_s.is_some()) {
            input.rate_for("`shift_s`")?;
        }
        require(
            input.join.is_empty() || augment.iter().all(|augment| augment.background.is_none()),
            "`background` needs all channels in one log, so it cannot go with a join",
        )?;
        annotations.iter().try_for_each(|of| of.check(input.time.is_some()))?;
        split.iter().try_for_each(Splits::check)?;
        augment.iter().try_for_each(|augment| augment.check(&input.channels))?;
        device.iter().try_for_each(|device| device.check(channels))
    }

    fn check_events(&self) -> Result<()> {
        let Self { window, trigger, detect, .. } = self;
        require(
            window.hop.is_some() || trigger.is_some(),
            "[window] needs `hop`, or a [trigger] in its place",
        )?;
        if let Some(trigger) = trigger {
            require(
                window.hop.is_none(),
                "a [trigger] takes the place of `hop`, so leave that out",
            )?;
            require(
                window.on_gap == GapRule::Restart,
                "a triggered window never spans a gap, so leave out `on_gap`",
            )?;
            trigger.check(window.size)?;
        }
        if let Some(detect) = detect {
            require(self.has_labels(), "[detect] needs labels")?;
            self.input.rate_for("[detect]")?;
            detect.check()?;
        }
        require(
            window.label != Some(LabelRule::Event)
                || trigger.is_some()
                || self.has_intervals()
                || detect.is_some(),
            "`label = \"event\"` must know the events: give intervals under [annotations], or list their classes under [detect]",
        )
    }

    /// Refuses steps that cannot be designed, and a scale that does not fit their rows, before any
    /// log is read.
    fn check_steps(&self) -> Result<()> {
        let design = self.draft_design()?;
        let columns = design.as_ref().map_or(self.input.channels.len(), |of| of.outputs().len());
        self.scale.iter().try_for_each(|scale| scale.check(columns))?;
        self.trigger
            .iter()
            .try_for_each(|keys| keys.places(&self.rows(design.as_ref())).map(drop))?;
        let Some(design) = design else { return Ok(()) };
        let fits = self.windowing().window_len(design.outputs().len()) <= MAX_WINDOW_SAMPLES;
        require(fits, "`size` times the number of values in a row must be at most 4194304")?;
        let fits =
            self.span(Some(&design)).max(design.span_and_hop().1 * self.windowing().hop() as u64)
                <= MAX_WINDOW_FRAMES;
        require(fits, "a window can span, and windows can be apart by, at most 268435456 frames")
    }

    /// The signal steps, for frames of these `inputs`.
    pub fn design(&self, inputs: &[Series]) -> Result<Design> {
        let at = |rate_hz| Design::new(&self.signal, rate_hz, inputs);
        if let Some(rate_hz) = self.input.rate_hz {
            return at(rate_hz);
        }
        // Steps that come out the same at two rates, such as statistics, need none.
        match (at(1024.0), at(2048.0)) {
            (Ok(one), Ok(other)) if one.list() == other.list() => Ok(one),
            _ => at(self.input.rate_for("a signal step")?),
        }
    }

    /// The steps, if there are any, with the right timing but perhaps not yet the right counts.
    pub fn draft_design(&self) -> Result<Option<Design>> {
        let input = |(at, name)| Series::new(name, self.counts_per_unit(at).unwrap_or(1.0));
        let inputs: Vec<_> = self.input.channels.iter().enumerate().map(input).collect();
        (!self.signal.is_empty()).then(|| self.design(&inputs)).transpose()
    }

    /// Whether the steps are those of TFLite Micro's front end, whose input and output have fixed units.
    pub fn has_microfrontend(&self) -> bool {
        matches!(self.signal.last(), Some(StepSettings::Microfrontend(_)))
    }

    /// The scale of a window's `column`, unless it is to be measured.
    pub fn given_scale(&self, column: usize) -> Option<Spread> {
        let given = self.scale.as_ref().map(|scale| scale.of(column));
        given.or(self.has_microfrontend().then_some(Spread::NONE))
    }

    /// How many frames make a window.
    pub fn span(&self, design: Option<&Design>) -> u64 {
        let (first, hop) = design.map_or((1, 1), Design::span_and_hop);
        first + u64::from(self.window.size - 1) * hop
    }

    /// The rows that windows are cut from, after any steps of `design`.
    pub fn rows<'a>(&'a self, design: Option<&'a Design>) -> RowFacts<'a> {
        let (names, counts_per_unit) = match design {
            Some(design) => {
                let outputs = design.outputs().iter();
                (
                    outputs.clone().map(Series::name).collect(),
                    Some(outputs.map(Series::counts_per_unit).collect()),
                )
            }
            None => {
                let channels = &self.input.channels;
                (
                    channels.iter().map(String::as_str).collect(),
                    (0..channels.len()).map(|at| self.counts_per_unit(at)).collect(),
                )
            }
        };
        RowFacts { names, counts_per_unit, size: self.window.size }
    }

    /// The words of the trigger and the detector, if there is either, for a model of these `labels`.
    pub fn event_plan(
        &self,
        design: Option<&Design>,
        labels: &[String],
    ) -> Result<Option<EventPlan>> {
        let has_offset = design.is_some_and(|it| it.inputs().iter().any(|it| it.offset() != 0.0));
        require(
            self.trigger.is_none() || !has_offset,
            "signal steps see only the distance from the middle of a `range`, so a trigger after them needs one that is centred on 0",
        )?;
        let trigger =
            self.trigger.as_ref().map(|keys| keys.words(&self.rows(design))).transpose()?;
        let (span, rate_hz) = (self.span(design), self.input.rate_hz.unwrap_or(0.0));
        let detector =
            self.detect.as_ref().map(|keys| keys.words(labels, span, rate_hz)).transpose()?;
        if trigger.is_none() && detector.is_none() {
            return Ok(None);
        }
        EventPlan::new(&trigger.unwrap_or_default(), &detector.unwrap_or_default()).map(Some)
    }

    /// How a window gets its label. Triggers and points in time are of use only as events.
    pub fn label_rule(&self) -> LabelRule {
        let has_points = self.annotations.as_ref().is_some_and(|of| of.at.is_some());
        let usual = if self.trigger.is_some() || has_points {
            LabelRule::Event
        } else {
            LabelRule::Majority
        };
        self.window.label.unwrap_or(usual)
    }

    /// The classes that the recipe names as events.
    pub fn event_classes(&self) -> impl Iterator<Item = &Key> {
        let strongest = self.trigger.iter().flat_map(|keys| &keys.strongest);
        self.detect.iter().flat_map(|keys| &keys.classes).chain(strongest)
    }

    /// Whether tables label intervals or points of the logs.
    pub fn has_intervals(&self) -> bool {
        self.annotations.as_ref().is_some_and(Annotations::has_intervals)
    }

    /// With a trigger, the hop is the rows from the one that fires to the window's end.
    pub fn windowing(&self) -> Windowing {
        let before = self.trigger.as_ref().map_or(0, |keys| keys.before);
        let hop = self.window.hop.unwrap_or(self.window.size - before);
        let on_gap = match self.window.on_gap {
            GapRule::Restart => OnGap::Restart,
            GapRule::Flag => OnGap::Flag,
        };
        Windowing::new(self.window.size as usize, hop as usize).with_on_gap(on_gap)
    }

    /// What the device's sensor can give for `channel`, if it gives counts.
    pub fn counts(&self, channel: usize) -> Option<Counts> {
        self.device.as_ref()?.counts(channel)
    }

    /// The counts that the device's sensor gives for one unit of `channel`, if it gives counts.
    pub fn counts_per_unit(&self, channel: usize) -> Option<f32> {
        self.counts(channel).map(|counts| counts.per_unit)
    }

    /// The least and the greatest reading of `channel`, if the recipe gives a float sensor's range.
    pub fn range(&self, channel: usize) -> Option<[f32; 2]> {
        self.device.as_ref()?.range(channel)
    }

    /// The names of all the logs' columns that are read, unless some are found by their place.
    pub fn named_columns(&self) -> Option<Vec<&String>> {
        let Input { channels, recording, label, join, .. } = &self.input;
        let by_place = self.input.frames_per_row.is_some()
            || self.input.columns.is_some()
            || join.iter().any(|join| join.columns.is_some());
        let mut names: Vec<_> = channels.iter().chain(self.input.targets()).collect();
        names.extend([recording, label].into_iter().flatten());
        names.extend(self.split.iter().flat_map(|split| &split.by));
        let own = (&self.input.time, &self.input.counter, &self.input.only_where);
        let joined = join.iter().map(|join| (&join.time, &join.counter, &join.only_where));
        for (time, counter, only_where) in joined.chain([own]) {
            names.extend(time.iter().flat_map(Names::list).chain(counter));
            names.extend(only_where.iter().flat_map(|tests| tests.keys()));
        }
        names.extend(join.iter().flat_map(|join| join.channels.values()));
        (!by_place).then_some(names)
    }

    pub fn has_labels(&self) -> bool {
        self.input.label.is_some() || self.input.label_from.is_some() || self.annotations.is_some()
    }

    pub fn has(&self, split: Split) -> bool {
        split == Split::Train || self.split.as_ref().is_some_and(|splits| splits.has(split))
    }

    pub fn split_named(&self, name: &str) -> Result<Split> {
        let found = Split::ALL.into_iter().find(|&split| self.has(split) && split.name() == name);
        found.ok_or_else(|| Error::config(format!("the recipe has no split `{name}`")))
    }

    /// The values of the `by` column that go to `split`.
    pub fn held_out(&self, split: Split) -> &[Key] {
        self.split.as_ref().map_or(&[], |splits| splits.of(split).0)
    }

    /// The patterns of the files that go to `split` whole.
    pub fn held_out_files(&self, split: Split) -> &[String] {
        self.split.as_ref().map_or(&[], |splits| splits.of(split).1)
    }
}

/// The rate that the first of the logs states, as a WAV file does. Reading the logs reports errors.
fn stated_rate(folder: &Path, files: &[String]) -> Option<f64> {
    let first = Finder::new(folder).matching(files.first()).ok()?.into_iter().next()?;
    first.path.is_file().then(|| log::stated(&first.path).ok()??.rate_hz)?
}
