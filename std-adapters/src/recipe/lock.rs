use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use super::{AlignmentFacts, Contract, EventPlan, Profile, Settings, Spread, Tails};
use crate::align::Alignment;
use crate::disk::{folder_of, toml_file};
use crate::event::Events;
use crate::feed::Channel;
use crate::files::Set;
use crate::signal::Design;
use crate::window::{Quantizer, Scale, Windowing};
use crate::{Error, ErrorKind, Finding, FindingKind, Result};

/// The version that is written. Earlier ones are read too.
const VERSION: i64 = 3;

const PREAMBLE: &str = "\
# Written by `feedline build`: the recipe, and what was measured under it.
# Keep it with the model. Do not edit it; change the recipe and build again.

";

/// Everything that decided a build's windows: the recipe, the logs and their statistics.
#[derive(Clone, Debug)]
pub struct Lock {
    pub(crate) contents: Contents,
    fingerprint: u64,
    /// How many files each split has, if it is sharded. No window depends on it.
    pub(crate) shards: Option<usize>,
    /// The folder of its build, and whether an earlier release wrote that.
    pub(crate) folder: PathBuf,
    pub(crate) is_earlier: bool,
}

/// What the fingerprint covers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub labels: Vec<String>,
    pub train_rows: u64,
    pub train_windows: u64,
    pub validation_windows: Option<u64>,
    pub test_windows: u64,
    pub recipe: Settings,
    pub files: Vec<FileFacts>,
    /// The files of noise that copies draw from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<FileFacts>,
    /// Whether the logs were given from memory, so that the build has a copy of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_logs: bool,
    pub channels: Vec<ChannelFacts>,
    pub profiles: Vec<Profile>,
    /// For each channel of a frame, the most frames for which the logs hold one value.
    #[serde(default)]
    pub still_frames: Vec<u64>,
    pub signal: Option<SignalFacts>,
    pub events: Option<EventPlan>,
    pub alignment: Option<AlignmentFacts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SignalFacts {
    /// Whether the sensor gives the counts that the steps take, rather than floats to round.
    pub reads_counts: bool,
    pub design: Design,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileFacts {
    pub name: String,
    pub rows: u64,
    /// A hash of the parsed values, so that re-saving a log in another format does not change it.
    pub sha256: String,
}

impl FileFacts {
    pub fn has_values_of(&self, other: &Self) -> bool {
        self.sha256 == other.sha256
    }
}

/// One channel of a window, over all train rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ChannelFacts {
    pub name: String,
    /// The scale of its windows.
    pub mean: f64,
    pub deviation: f64,
    /// The statistics of the train rows, if the scale was given and so is not those.
    pub measured: Option<Spread>,
    pub min: f64,
    pub max: f64,
    /// How many values are beyond the sensor's range.
    pub saturated: u64,
    /// The RMS error of rounding the values to the sensor's counts, in counts.
    pub rounding: Option<f64>,
    #[serde(alias = "histogram")]
    pub tails: Tails,
}

impl ChannelFacts {
    /// The scale with only the mean and deviation set: no counts per unit, and no quantiser.
    pub fn scale(&self) -> Scale {
        Scale::new(self.mean as f32, self.deviation as f32)
    }

    /// The column of a training window.
    pub fn column(&self) -> Channel<'_> {
        Channel::new(&self.name, self.scale())
    }

    /// The statistics of the train rows. `tails` and the profiles are standardised by these.
    pub fn measured(&self) -> Spread {
        self.measured.unwrap_or(Spread { mean: self.mean, deviation: self.deviation })
    }

    /// The column that standardising by those would give.
    pub fn standardised(&self) -> Channel<'_> {
        let Spread { mean, deviation } = self.measured();
        Channel::new(&self.name, Scale::new(mean as f32, deviation as f32))
    }

    /// From the values of a window to standardised ones.
    pub fn to_standard(&self) -> Scale {
        let Spread { mean, deviation } = self.measured();
        Scale::new(
            ((mean - self.mean) / self.deviation) as f32,
            (deviation / self.deviation) as f32,
        )
    }
}

/// The keys that the fingerprint does not cover.
const STAMP_KEYS: [&str; 3] = ["version", "fingerprint", "shards"];

#[derive(Deserialize)]
struct Stamp {
    version: i64,
    fingerprint: String,
    shards: Option<usize>,
}

impl Lock {
    /// The name that `build` gives a lock.
    pub const FILE_NAME: &str = Set::LOCK;

    pub(crate) fn new(contents: Contents, shards: Option<usize>) -> Result<Self> {
        let fingerprint = fingerprint(&Table::try_from(&contents).map_err(Error::data)?);
        Ok(Self { contents, fingerprint, shards, folder: PathBuf::new(), is_earlier: false })
    }

    /// Reads the lock at `path`, and checks that it is as it was written.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&toml_file::read(path)?, folder_of(path)).map_err(|error| error.in_file(path))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let not_a_lock =
            |error: Error| error.with_remedy("give the `recipe.lock` that `feedline build` wrote");
        let mut table: Table = toml_file::parse(text).map_err(not_a_lock)?;
        let stamp = STAMP_KEYS.iter().filter_map(|key| table.remove_entry(*key));
        let Stamp { version, fingerprint: stated, shards } =
            Table::from_iter(stamp).try_into().map_err(|fault| not_a_lock(unfit(fault)))?;
        if !(1..=VERSION).contains(&version) {
            let error = Error::config(format!(
                "the lock has version {version}, and this release reads up to {VERSION}"
            ));
            return Err(error.with_remedy("update feedline"));
        }
        let fingerprint = fingerprint(&table);
        if stated != format!("{fingerprint:016x}") {
            let error =
                Error::new(ErrorKind::Corrupt, "the lock no longer matches its fingerprint");
            return Err(error.with_remedy("restore it, or change the recipe and build again"));
        }
        let contents: Contents = table.try_into().map_err(unfit)?;
        contents.recipe.check()?;
        let (design, channels) = (
            contents.signal.as_ref().map(|signal| &signal.design),
            contents.recipe.input.channels.len(),
        );
        let (inputs, outputs) = design
            .map_or((channels, channels), |design| (design.inputs().len(), design.outputs().len()));
        if (inputs, outputs) != (channels, contents.channels.len()) {
            return Err(Error::config("the lock has other channels than its recipe"));
        }
        contents.alignment.iter().try_for_each(|alignment| alignment.check(channels))?;
        if contents.events != contents.recipe.event_plan(design, &contents.labels)? {
            return Err(Error::config("the lock has another trigger or detector than its recipe"));
        }
        let (folder, is_earlier) = (std::path::absolute(folder)?, version < VERSION);
        Ok(Self { contents, fingerprint, shards, folder, is_earlier })
    }

    /// Fails if `bytes` are more than a lock can have, and still be read.
    pub(crate) fn check_len(bytes: usize) -> Result<()> {
        let error = || {
            Error::config("the lock would be over 64 MiB, as it names every log")
                .with_remedy("put several recordings in each log, or shorten the paths")
        };
        (bytes as u64 <= toml_file::MAX_LEN).then_some(()).ok_or_else(error)
    }

    /// This lock, with findings of these `kinds` allowed as if its recipe did so.
    #[must_use]
    pub fn allowing(mut self, kinds: impl IntoIterator<Item = FindingKind>) -> Self {
        self.contents.recipe.allow.extend(kinds.into_iter().map(|kind| kind.name().to_owned()));
        self
    }

    /// Fails with those of `findings` that stop, and are not allowed. Returns the warnings.
    pub(crate) fn judge(&self, findings: Vec<Finding>) -> Result<Vec<Finding>> {
        Finding::judge(findings, &self.contents.recipe.allow)
    }

    pub(crate) fn to_toml(&self) -> Result<String> {
        let mut stamp =
            format!("version = {VERSION}\nfingerprint = \"{:016x}\"\n", self.fingerprint);
        stamp.extend(self.shards.map(|shards| format!("shards = {shards}\n")));
        let text =
            [PREAMBLE, &stamp, &toml::to_string(&self.contents).map_err(Error::data)?].concat();
        Self::check_len(text.len()).map(|()| text)
    }

    /// Differs between two locks whose recipes or logs differ.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// A hash of all that a model depends on: the channels, the rate, the signal steps, the scale,
    /// the window's size, the trigger, and the classes or targets. Exported firmware carries it.
    pub fn contract(&self) -> u64 {
        Contract::of(&self.contents).0
    }

    /// The name to give a model's input, which ties the model to this lock's
    /// [`contract`](Self::contract).
    pub fn input_name(&self) -> String {
        format!("{}{:016x}", Contract::NAME_PREFIX, self.contract())
    }

    /// Whether a model or a device that carries `hash` is of this lock. Those made with a lock of
    /// version 1 or 2 carry its fingerprint.
    pub(crate) fn answers_to(&self, hash: u64) -> bool {
        [self.contract(), self.fingerprint].contains(&hash)
    }

    /// How the stream is cut.
    pub fn windowing(&self) -> Windowing {
        self.contents.recipe.windowing()
    }

    /// The shape of an Example's `x`: frames, then channels. With signal steps, it is their output
    /// rows, then their output channels.
    pub fn window_shape(&self) -> [usize; 2] {
        [self.windowing().size(), self.contents.channels.len()]
    }

    /// Frames a second, if the recipe says.
    pub fn rate_hz(&self) -> Option<f64> {
        self.contents.recipe.input.rate_hz
    }

    /// The class names, in the order of an Example's `label`. Empty if there are no labels.
    pub fn labels(&self) -> &[String] {
        &self.contents.labels
    }

    /// The names of the numbers in an Example's `target`. Empty if there are none.
    pub fn targets(&self) -> &[String] {
        self.contents.recipe.input.targets()
    }

    /// How many train windows the build wrote.
    pub fn train_windows(&self) -> u64 {
        self.contents.train_windows
    }

    /// How many validation windows the build wrote, if its recipe has such a split.
    pub fn validation_windows(&self) -> Option<u64> {
        self.contents.validation_windows
    }

    /// How many test windows the build wrote.
    pub fn test_windows(&self) -> u64 {
        self.contents.test_windows
    }

    /// Whether the device's sensor delivers `i16` counts rather than `f32` units.
    pub fn reads_counts(&self) -> bool {
        let with_steps = self.contents.signal.as_ref().map(|signal| signal.reads_counts);
        with_steps.unwrap_or(self.contents.recipe.counts(0).is_some())
    }

    /// How a device joins its sensors, if the recipe has a join and a rate. A lock of 0.2 or earlier
    /// does not say.
    pub fn alignment(&self) -> Option<Alignment<'_>> {
        self.contents.alignment.as_ref().map(AlignmentFacts::alignment)
    }

    /// The signal steps, if the recipe has any.
    pub fn signal(&self) -> Option<&Design> {
        self.contents.signal.as_ref().map(|signal| &signal.design)
    }

    /// The trigger and the detector, if the recipe has either.
    pub fn events(&self) -> Option<Events<'_>> {
        self.contents.events.as_ref().map(EventPlan::events)
    }

    /// Whether windows come at a trigger, and not at every hop.
    pub fn has_trigger(&self) -> bool {
        self.contents.recipe.trigger.is_some()
    }

    /// The channels for a [`Recipe`](crate::feed::Recipe), given an int8 model's `quantizer`.
    ///
    /// With signal steps, they are the steps' outputs.
    pub fn channels(&self, quantizer: Option<Quantizer>) -> Vec<Channel<'_>> {
        let channels = self.contents.channels.iter().enumerate().map(|(index, facts)| {
            let counts_per_unit = match self.signal() {
                Some(design) => Some(design.outputs()[index].counts_per_unit()),
                None => self.contents.recipe.counts_per_unit(index),
            };
            let scale =
                counts_per_unit.into_iter().fold(facts.scale(), Scale::with_counts_per_unit);
            Channel::new(&facts.name, quantizer.into_iter().fold(scale, Scale::with_quantizer))
        });
        channels.collect()
    }
}

fn unfit(fault: toml::de::Error) -> Error {
    Error::config(fault.message().replace("field", "key"))
}

/// Hashes values rather than text, so that line ends and TOML formatting do not matter.
fn fingerprint(contents: &Table) -> u64 {
    let mut hash = Sha256::new();
    hash_table(contents, &mut hash);
    hash.finalize().iter().take(8).fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn hash_table(table: &Table, hash: &mut Sha256) {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|&(key, _)| key);
    hash_tagged(b't', entries.len() as u64, hash);
    for (key, value) in entries {
        hash_text(key, hash);
        hash_value(value, hash);
    }
}

fn hash_value(value: &Value, hash: &mut Sha256) {
    match value {
        Value::String(text) => hash_text(text, hash),
        Value::Integer(number) => hash_tagged(b'i', *number as u64, hash),
        Value::Float(number) => hash_tagged(b'f', number.to_bits(), hash),
        Value::Boolean(flag) => hash_tagged(b'b', u64::from(*flag), hash),
        Value::Datetime(time) => hash_text(&time.to_string(), hash),
        Value::Table(table) => hash_table(table, hash),
        Value::Array(items) => {
            hash_tagged(b'a', items.len() as u64, hash);
            items.iter().for_each(|item| hash_value(item, hash));
        }
    }
}

fn hash_text(text: &str, hash: &mut Sha256) {
    hash_tagged(b's', text.len() as u64, hash);
    hash.update(text);
}

fn hash_tagged(tag: u8, number: u64, hash: &mut Sha256) {
    hash.update([tag]);
    hash.update(number.to_le_bytes());
}
