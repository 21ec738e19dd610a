//! What files hold, for people and for a loader that was given no features.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use super::{FeatureSpec, Loader};
use crate::format::example::{ExampleView, FeatureView, Kind};
use crate::format::tfrecord::{Compression, Losses, Reader};
use crate::recipe::Lock;
use crate::{Error, ErrorKind, Result};

/// How many records a loader looks at to find the features.
const SAMPLE: u64 = 1000;

/// What a TFRecord file holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// How the file is compressed.
    pub compression: Compression,
    /// Its good records.
    pub records: u64,
    /// The bytes of data in them.
    pub bytes: u64,
    /// How many are Examples or SequenceExamples with at least one feature.
    pub examples: u64,
    /// Their features, by name.
    pub features: BTreeMap<String, FeatureSurvey>,
    /// Their feature lists, by name.
    pub lists: BTreeMap<String, FeatureSurvey>,
    /// The damage that was passed over.
    pub skipped: Losses,
    /// The first of it.
    pub first_damage: Option<Error>,
}

/// One feature or feature list of a [`Survey`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FeatureSurvey {
    /// The kinds of list that it has. There should be one.
    pub kinds: Vec<Kind>,
    /// How many records have it.
    pub records: u64,
    /// The fewest and most values in one of those records, or in one step of a feature list.
    pub values: RangeInclusive<usize>,
}

impl Survey {
    /// Reads all of the file at `path`, passing over any damage.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let mut reader = Reader::open(path)?;
        let mut survey = Self { compression: reader.compression(), ..Self::default() };
        loop {
            match reader.advance() {
                Ok(true) => survey.add(reader.current().data),
                Ok(false) => return Ok(Self { skipped: reader.losses(), ..survey }),
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Err(damage) => _ = survey.first_damage.get_or_insert(damage),
            }
        }
    }

    /// Specs that read these records: dense where every record has the same number of values,
    /// and else ragged. A feature that never has a kind is left out.
    pub fn specs(&self) -> Result<Vec<FeatureSpec>> {
        let features = self.features.iter().map(|feature| (feature, false));
        let lists = self.lists.iter().map(|list| (list, true));
        let specs = features.chain(lists).filter_map(|((name, seen), per_step)| {
            let (kind, (fewest, most)) = (seen.kinds.first()?, seen.values.clone().into_inner());
            let is_fixed = seen.records == self.records && fewest == most && most > 0;
            let rest = match (is_fixed, per_step, most) {
                (true, false, 1) => format!("{kind}"),
                (true, false, _) => format!("{kind}[{most}]"),
                (true, true, 1) => format!("{kind}[?]:steps"),
                (true, true, _) => format!("{kind}[?,{most}]:steps"),
                (false, false, _) => format!("{kind}:ragged"),
                (false, true, _) => format!("{kind}:ragged:steps"),
            };
            Some(FeatureSpec::named(name, &rest))
        });
        specs.collect()
    }

    fn add(&mut self, record: &[u8]) {
        self.records += 1;
        self.bytes += record.len() as u64;
        let Ok(example) = ExampleView::new(record) else { return };
        // Maps keep the last entry of a name, which is the one that counts.
        let features: BTreeMap<_, _> = example.features().collect();
        let lists: BTreeMap<_, _> = example.lists().collect();
        self.examples += u64::from(!features.is_empty() || !lists.is_empty());
        features.into_iter().for_each(|(name, feature)| note(&mut self.features, name, [feature]));
        lists.into_iter().for_each(|(name, steps)| note(&mut self.lists, name, steps));
    }
}

fn note<'a>(
    all: &mut BTreeMap<String, FeatureSurvey>,
    name: &str,
    features: impl IntoIterator<Item = FeatureView<'a>>,
) {
    let unseen = || FeatureSurvey { kinds: Vec::new(), records: 0, values: 0..=0 };
    let seen = all.entry(name.to_owned()).or_insert_with(unseen);
    let mut is_first = seen.records == 0;
    seen.records += 1;
    for feature in features {
        let len = feature.len();
        let (fewest, most) = if is_first { (len, len) } else { seen.values.clone().into_inner() };
        (seen.values, is_first) = (fewest.min(len)..=most.max(len), false);
        seen.kinds.extend(feature.kind().filter(|kind| !seen.kinds.contains(kind)));
    }
}

/// The features of a loader that was given none. Every worker finds the same, whatever its shard.
pub(super) fn guess_features(loader: &Loader) -> Result<Vec<FeatureSpec>> {
    let lock = loader.files[0].with_file_name(Lock::FILE_NAME);
    // A capture, or any other file, may lie beside a lock without being built from it.
    let survey = sample(loader)?;
    if lock.is_file() && (survey.records == 0 || survey.features.contains_key("x")) {
        let lock = Lock::open(lock)?;
        let [size, channels] = lock.window_shape();
        let label = (!lock.labels().is_empty()).then(|| "label:int64".parse());
        return [format!("x:float32[{size},{channels}]").parse()]
            .into_iter()
            .chain(label)
            .collect();
    }
    if survey.records > 0 && survey.examples == 0 {
        let error = Error::data("the records are not Examples").in_file(&loader.files[0]);
        return Err(error.with_remedy("read them raw, to get their bytes"));
    }
    survey.specs()
}

fn sample(loader: &Loader) -> Result<Survey> {
    let mut survey = Survey::default();
    for path in &loader.files {
        // Damage is left for the loader to report, after the records before it.
        let mut reader = loader.read(path)?;
        while survey.records < SAMPLE && matches!(loader.advance(&mut reader, drop), Ok(true)) {
            survey.add(reader.current().data);
        }
        if survey.records == SAMPLE {
            break;
        }
    }
    Ok(survey)
}
