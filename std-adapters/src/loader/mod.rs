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
//!
//! # Damage
//!
//! A whole shuffle finds a cut or a bad header before its first batch, and damaged data in its
//! batch; to skip damage, it first reads the files whole. A mapped record of 2 KiB or more is also
//! checked only in its batch, so as to be fetched once, unless the loader skips damage or shards by
//! record. Resume with skipping to get the records after it.
//!
//! | `ErrorKind` | Cause | With `--skip-damaged` |
//! |---|---|---|
//! | `Truncated` | the file, or its compressed stream, ends too early | skipped |
//! | `Corrupt` | a checksum is wrong | skipped; a fault in a compressed stream ends that file |
//! | `Data` | a record is above the record limit | skipped |
//! | `Data` | an intact record does not fit the features | still an error |
//!
//! Skipping counts damaged stretches and their bytes. It goes on where both of a record's checksums
//! are next right, so damage can expose TFRecords that are nested in a record.
//!
//! # Limits
//!
//! | Limit | Value | Beyond it |
//! |---|---|---|
//! | A record's data | 256 MiB; `Loader::record_limit`, `Reader::set_limit`, `--record-limit` | `Data` error, before any allocation |
//! | A batch, one row of it, or the shuffle buffer | 1 TiB, and what the system grants in one allocation. A size beyond what the files hold counts as what they hold, estimated from their length on disk and their first 1,000 records | `Config` error, when the loader starts |
//! | Names of a batch's arrays | no two alike, as a ragged `f` and a dense `f.values` would be; in an `.npz`, also not `f` beside `f.npy`, and no zero byte | `Config` error that names both |
//! | The strings of one feature in one batch | 4 GiB | `Data` error that names the feature |
//! | Empty rows that one record's `row_ids` may imply | 65,536 | `Data` error |
//! | Threads | 1,024; by default one for each core, up to 8 | `Config` error |
//! | Replicas | 65,536 | `Config` error; `Cause::Replicas` from `distribute` |
//! | Records from which features are guessed | the first 1,000 | a later record that does not fit is a `Data` error |
//! | The loader's input | regular files | `Config` error; a `Reader` takes a pipe |
//! | Files of a whole shuffle or an index | not compressed; 64 stay open, and any other is opened for each record unless it is mapped | `Config` error |
//! | Mapped files | the system's number of maps: 65,530 on Linux by default | `Io` error |
//! | Features of one loader | one for each name, even across a SequenceExample's context and lists | `Config` error |
//! | Tensors in a checkpoint | no complex numbers or variants; not big-endian | listed, but reading one is a `Data` error |
//!
//! # TensorFlow's names
//!
//! | TensorFlow | feedline |
//! |---|---|
//! | `tf.io.TFRecordWriter` | `format::tfrecord::Writer`; without a heap, `tfrecord::write` |
//! | `TFRecordDataset`, `tf_record_iterator` | `format::tfrecord::Reader`, which is an iterator; without a heap, `Records` and `Decoder` |
//! | `tf.train.Example`, `SequenceExample` | `format::example::{Example, SequenceExample}` to write, `ExampleView` to read |
//! | `parse_example`, `parse_sequence_example` | `Loader::features`; without a heap, `format::example::Parser` |
//! | `FixedLenFeature` | `x:float32[2,3]`, with `:default=…` |
//! | `FixedLenSequenceFeature` | `x:float32[?,2]`, with `:pad=…`; in a feature list `:steps`, and `:optional` for `allow_missing` |
//! | `VarLenFeature` | `x:string:sparse` |
//! | `SparseFeature` | `x:float32[10,20]:sparse:index=i:index=j` |
//! | `RaggedFeature` | `x:int64:ragged`, with `:row_lengths=n` and the other partitions |
//! | `list_files`, `interleave`, `shuffle`, `repeat`, `batch`, `prefetch` over records | `Loader::open`, `interleave`, `shuffle`, `epochs`, `batch`; prefetching is built in |
//! | `global_shuffle`, `cardinality`, `experimental.at` | `Loader::shuffle_all`, `steps_per_epoch`, `index` |
//! | `ignore_errors` | `Loader::skip_damaged`, which counts what it loses |
//! | `Dataset.shard`, `InputContext`, `_AutoShardDataset` | `Loader::shard`; for any dataset, `iter::auto_shard` and `Dataset::shard` |
//! | `AutoShardPolicy.AUTO`, `FILE`, `DATA` | `Sharding::Auto`, `File`, `Record` |
//! | `get_per_replica_batch_size` | `loader::per_replica_batch_size` |
//! | `experimental_distribute_dataset`, and its `element_spec` | `Batch::split`, `Batches::per_replica_spec`; for any batch, `batch::Distribute` and `SpecBuf::per_replica` |
//! | `get_next_as_optional` | `Iterator::next`, which keeps returning `None` at the end; across workers, `Remainder::Pad` |
//! | `tf.train.Checkpoint(iterator=…)` | `Batches::save`, `Loader::resume` |
//! | `SaveV2`, `MergeV2Checkpoints`, the sharded saver | `checkpoint::save` |
//! | `tf.train.load_checkpoint`, `RestoreV2` | `checkpoint::Checkpoint` |
//! | `MultiWorkerMirroredStrategy` | none: `feedline build --shards N` writes files that it shards |
//!
//! # Differences from TensorFlow
//!
//! | Case | TensorFlow | feedline |
//! |---|---|---|
//! | A file cut in a header, or a compressed stream without its end | a clean end | `Truncated`, after every whole record |
//! | A flipped byte | an offset but no file name; the rest of the file is lost | file, record and offset; skipping finds the next good record |
//! | Compression | named by the caller | recognised; joined streams are all read; an empty `.gz` file is an error |
//! | A huge stated length | can crash | refused above the record limit, before any allocation |
//! | An error in the middle of a batch | the records before it are lost | they come as a short batch; with `Remainder::Drop` they stay ahead of the checkpoint |
//! | Unusual but valid protobuf: split lists, unknown fields, a repeated key without a kind | values dropped, or an error | read by protobuf's rules |
//! | Sparse indices and ragged partitions | unchecked by default | checked in every record |
//! | Row splits | int32 by default | int64 |
//! | Sharding by record | divides whole batches, after shuffling, so unseeded workers overlap | divides records, before shuffling |
//! | Fewer files than workers | some workers fail and others get nothing | `Auto` shards by record; `File` is one error on every worker |
//! | Shuffled order | `Dataset.shuffle`'s | `RandomShuffleQueue`'s |
//! | A sparse feature's spec | keeps a known width from a sparse source | `[?, ?]`, unless it has a shape and `index=` |
//! | An iterator's checkpoint | holds the shuffle buffer's data | holds where its records are; the two cannot resume each other |
//! | A checkpoint's data file cut short | OutOfRange | `Truncated` |
//! | Saving over a checkpoint | overwrites data files in use, and leaves stale ones | changes the number of data files, renames the index last, removes stale files |
//! | The `checkpoint` text file and the object graph | written by `tf.train.Checkpoint` | not written; tensors are read by name |
#![doc = include_str!("layout.md")]

mod arrays;
mod batch;
mod batches;
mod count;
mod delivered;
mod feature;
mod folder;
mod guess;
mod identity;
mod index;
mod input;
mod known;
mod lanes;
mod memory;
mod npz;
mod numbered;
mod offsets;
mod order;
mod plan;
mod pool;
mod prepare;
mod progress;
mod reading;
mod replicas;
mod resume;
mod schema;
mod settings;
mod storage;
mod stream;
mod survey;
mod task;
mod whole;

pub use arrays::Array;
pub use batch::Batch;
pub use batches::Batches;
pub use feature::FeatureSpec;
pub use folder::BatchFolder;
pub use index::Index;
pub use numbered::NumberedBatches;
pub use progress::Progress;
pub use replicas::per_replica_batch_size;
pub use settings::{Loader, Remainder};
pub use survey::{FeatureSurvey, Survey};

use crate::Result;
pub use crate::iter::Sharding;

impl Loader {
    /// Checks the settings and starts reading batches of `size` records.
    pub fn batch(self, size: usize) -> Result<Batches> {
        Batches::start(prepare::plan(self, size)?)
    }

    /// The batches that [`batch`](Self::batch) gives in the [first epoch](Self::first_epoch), to be
    /// read in any order. It needs the [`index`](Self::index), and ignores a checkpoint.
    pub fn numbered(self, size: usize) -> Result<NumberedBatches> {
        NumberedBatches::new(prepare::plan(self, size)?)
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
        count::steps(&prepare::plan(self.clone(), size)?)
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
        let all = Self { shard: (0, 1), shuffle: 0, remainder: Remainder::Keep, ..self.clone() };
        Index::new(prepare::plan(all, 1)?)
    }

    /// Whether any file is compressed, and so cannot be indexed. For the Python package.
    #[doc(hidden)]
    pub fn is_compressed(&self) -> Result<bool> {
        prepare::pinned(self.clone())?.has_compressed_file()
    }

    /// A checksum of what a checkpoint knows the files by. For the Python package.
    #[doc(hidden)]
    pub fn files_checksum(&self) -> Result<u32> {
        Ok(identity::checksum(&prepare::pinned(self.clone())?.identities()?))
    }
}
