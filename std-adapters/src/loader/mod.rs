//! Batches from TFRecord files.
//!
//! ```text
//! files ─▶ shard ─▶ interleave ─▶ shuffle ─▶ parse and batch ─▶ prefetch, for each epoch
//! ```
//!
//! ```
//! use feedline::loader::Loader;
//! # use feedline::format::example::{Example, Feature};
//! # use feedline::format::tfrecord::{Compression, Writer};
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! # let mut writer = Writer::create("train-0.tfrecord", Compression::None)?;
//! # let features = [("x", Feature::Floats(&[0.0; 6])), ("ids", Feature::Ints(&[4, 5]))];
//! # (0..10).try_for_each(|_| writer.write(&Example::new(&features)))?;
//! # writer.finish()?;
//!
//! let loader = Loader::open("train-*.tfrecord")?
//!     .features(["x:float32[2,3]", "ids:int64:ragged"])?
//!     .shuffle(10_000)
//!     .seed(7)
//!     .epochs(3);
//!
//! let mut batches = loader.clone().batch(4)?;
//! let batch = batches.next().unwrap()?;
//! assert_eq!(batch.dense::<f32>("x")?.shape().dims(), [4, 2, 3]);
//! assert_eq!(batch.ragged::<i64>("ids")?.len(), 4);
//! batches.save("run/loader")?;
//!
//! // Each epoch has batches of 4, 4 and 2, and one batch has been delivered.
//! assert_eq!(loader.resume("run/loader").batch(4)?.count(), 8);
//! # Ok::<(), feedline::Error>(())
//! ```

mod arrays;
mod batch;
mod batches;
mod delivered;
mod feature;
mod folder;
mod guess;
mod index;
mod input;
mod lanes;
mod memory;
mod npz;
mod offsets;
mod order;
mod plan;
mod pool;
mod replicas;
mod resume;
mod schema;
mod storage;
mod stream;
mod survey;
mod whole;

pub use arrays::Array;
pub use batch::Batch;
pub use batches::{Batches, Progress};
pub use feature::FeatureSpec;
pub use folder::BatchFolder;
pub use index::Index;
pub use replicas::per_replica_batch_size;
pub use survey::{FeatureSurvey, Survey};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::Pinned;
use crate::format::tfrecord::DEFAULT_RECORD_LIMIT;
pub use crate::iter::Sharding;
use crate::{Result, files};

/// What becomes of the records at the end of an epoch that do not fill a batch.
///
/// `Drop` and `Pad` are the `drop_remainder` and `pad_remainder` of [`batch`](crate::batch).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remainder {
    /// They make a short batch.
    #[default]
    Keep,
    /// They are left out, and counted in [`Progress::dropped`].
    Drop,
    /// Blank rows fill the batch, and blank batches follow until every worker has taken the same
    /// number of steps. [`Batch::mask`] tells the rows apart. Sharding by file reads all files
    /// once beforehand, to count their records.
    Pad,
}

/// Says which files to read and how. [`batch`](Self::batch) starts the reading.
///
/// The batches depend on the files and these settings alone, never on threads or timing.
#[derive(Clone, Debug)]
#[must_use = "nothing is read until `batch` is called"]
pub struct Loader {
    files: Vec<PathBuf>,
    /// The files' identities when reading began, to detect a file that changes afterwards.
    pinned: Arc<Pinned>,
    offsets: offsets::Remembered,
    features: Vec<FeatureSpec>,
    raw: bool,
    shard: (usize, usize),
    sharding: Sharding,
    interleave: usize,
    shuffle: usize,
    shuffle_all: bool,
    mapped: bool,
    seed: u64,
    epochs: u64,
    first_epoch: u64,
    remainder: Remainder,
    skip_damaged: bool,
    record_limit: usize,
    threads: Option<usize>,
    resume: Option<resume::Stored>,
}

impl Loader {
    /// A loader of the files that match `pattern`, as in [`files::matching`].
    pub fn open(pattern: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([pattern])
    }

    /// A loader of the files that match any of `patterns`.
    ///
    /// The output of an incomplete build is refused. A file that is replaced or changed after
    /// [`batch`](Self::batch) has begun is an error when it is next opened.
    pub fn open_all(patterns: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let patterns: Vec<_> = patterns.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Ok(Self {
            files: files::matching_whole_builds(&patterns)?,
            pinned: Arc::default(),
            offsets: Default::default(),
            features: Vec::new(),
            raw: false,
            shard: (0, 1),
            sharding: Sharding::Auto,
            interleave: 16,
            shuffle: 0,
            shuffle_all: false,
            mapped: false,
            seed: 0,
            epochs: 1,
            first_epoch: 0,
            remainder: Remainder::Keep,
            skip_damaged: false,
            record_limit: DEFAULT_RECORD_LIMIT,
            threads: None,
            resume: None,
        })
    }

    /// The features to parse, each spelled as a [`FeatureSpec`].
    ///
    /// Without any, they come from a `recipe.lock` beside the first file, or else from
    /// a [`Survey`] of the first 1,000 records.
    pub fn features(self, specs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let features =
            specs.into_iter().map(|spec| spec.as_ref().parse()).collect::<Result<_>>()?;
        Ok(Self { features, ..self })
    }

    /// Parses nothing: each batch has the records' bytes as its one feature, `record`.
    pub fn raw(self, raw: bool) -> Self {
        Self { raw, ..self }
    }

    /// Reads only the share of worker `index`, counted from 0, of `count` workers.
    ///
    /// Shares are disjoint and complete. That holds even if the workers' seeds differ, except
    /// with [`shuffle_all`](Self::shuffle_all).
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { shard: (index, count), ..self }
    }

    /// How [`shard`](Self::shard) divides the records.
    pub fn sharding(self, sharding: Sharding) -> Self {
        Self { sharding, ..self }
    }

    /// Takes one record in turn from each of `files` files; 16 by default. With 1, the files
    /// are read one after another.
    pub fn interleave(self, files: usize) -> Self {
        Self { interleave: files, ..self }
    }

    /// Draws each record at random from a buffer of `records`, which drains at the end of each
    /// epoch. The order of the files is shuffled too, unless sharding is by record.
    pub fn shuffle(self, records: usize) -> Self {
        Self { shuffle: records, shuffle_all: false, ..self }
    }

    /// Shuffles the whole data set without a shuffle buffer, by random access through an
    /// [`index`](Self::index). Even files sorted by class give mixed batches from the start.
    ///
    /// Workers must have the same seed, since each takes its share of one permutation. Any worker's
    /// checkpoint can resume any number of workers, with any batch size.
    pub fn shuffle_all(self) -> Self {
        Self { shuffle: 0, shuffle_all: true, ..self }
    }

    /// Reads uncompressed files through a memory map, which saves two copies of each record. The
    /// batches are the same. Compressed files are still read normally.
    ///
    /// **No program may write to the files or cut them short meanwhile.** The system kills a process
    /// that reads beyond a file's new end, or whose disk fails under a map. Replacing a file by
    /// renaming, as `feedline build` does, is safe.
    pub fn mapped(self, mapped: bool) -> Self {
        Self { mapped, ..self }
    }

    /// The seed for shuffling; 0 by default. Each epoch has an order of its own.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many times to go through the files; once by default. No batch spans two epochs.
    pub fn epochs(self, epochs: u64) -> Self {
        Self { epochs, ..self }
    }

    /// Starts at `epoch`, counted from 0. The skipped epochs count towards
    /// [`epochs`](Self::epochs). When resuming, the checkpoint's epoch is used instead.
    pub fn first_epoch(self, epoch: u64) -> Self {
        Self { first_epoch: epoch, ..self }
    }

    /// What to do with the last records of each epoch.
    pub fn remainder(self, remainder: Remainder) -> Self {
        Self { remainder, ..self }
    }

    /// Skips records that are truncated, corrupt or too large, and counts them in
    /// [`Progress::skipped`]. An intact record that does not fit the features is still an error.
    pub fn skip_damaged(self, skip_damaged: bool) -> Self {
        Self { skip_damaged, ..self }
    }

    /// The most bytes that one record may have; 256 MiB by default.
    pub fn record_limit(self, bytes: usize) -> Self {
        Self { record_limit: bytes, ..self }
    }

    /// How many threads read and parse. By default, one for each core, up to 8.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Goes on after the last batch that was delivered before [`Batches::save`] wrote `prefix`.
    ///
    /// The files and settings must be the same, except that the threads and the record limit may
    /// differ, as may [`mapped`](Self::mapped), and skipping damage may be turned on. With
    /// [`shuffle_all`](Self::shuffle_all) the shard and batch size may differ too, but skipping may
    /// not, because it would renumber the records.
    pub fn resume(self, prefix: impl AsRef<Path>) -> Self {
        Self { resume: Some(resume::Stored::Checkpoint(prefix.as_ref().to_owned())), ..self }
    }

    /// As [`resume`](Self::resume), from the bytes of [`Batches::state`].
    pub fn resume_from(self, state: &[u8]) -> Self {
        Self { resume: Some(resume::Stored::Bytes(state.into())), ..self }
    }

    /// Checks the settings and starts reading batches of `size` records.
    pub fn batch(self, size: usize) -> Result<Batches> {
        Batches::start(plan::Plan::new(self, size)?)
    }

    /// A warning for each ragged, sparse or padded feature that none of the first 1,000 records has.
    ///
    /// Such a feature gives empty rows and no error, so this is how to find a misspelled name.
    pub fn warnings(&self) -> Vec<String> {
        // Iterating reports files that cannot be read, and opening a pipe here could block.
        let can_look = self.features.iter().any(|spec| spec.layout != feature::Layout::Dense)
            && self.files.iter().all(|path| path.is_file());
        can_look.then(|| guess::absent_features(self).ok()).flatten().unwrap_or_default()
    }

    /// How many batches of `size` records this worker gets in a whole epoch.
    ///
    /// To count the records it reads the files, or with [`shuffle_all`](Self::shuffle_all) uses
    /// their [`index`](Self::index).
    pub fn steps_per_epoch(&self, size: usize) -> Result<u64> {
        Arc::new(plan::Plan::new(self.clone(), size)?).count_steps()
    }

    /// Indexes the records of all files for random access, ignoring the shard.
    ///
    /// That takes one pass over the record headers, and 8 bytes of memory per record. This loader
    /// and its clones cache the result while the files are unchanged. A compressed file is refused.
    ///
    /// ```
    /// # use feedline::format::tfrecord::{Compression, Writer};
    /// # let dir = tempfile::tempdir()?;
    /// # let path = dir.path().join("letters.tfrecord");
    /// # let mut writer = Writer::create(&path, Compression::None)?;
    /// # ["a", "b", "c"].iter().try_for_each(|letter| writer.write(letter))?;
    /// # writer.finish()?;
    /// let index = feedline::loader::Loader::open(path)?.raw(true).index()?;
    /// assert_eq!(index.len(), 3);
    /// assert_eq!(index.batch([2, 0])?.get("record")?.values().bytes(), b"ca");
    /// # Ok::<(), feedline::Error>(())
    /// ```
    pub fn index(&self) -> Result<Index> {
        Index::new(self.clone())
    }
}
