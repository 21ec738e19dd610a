//! [`feedline_alloc::text`] with TensorFlow's fingerprint.
//!
//! ```
//! use feedline::text::{HashVocabulary, Unknown, fingerprint};
//!
//! let buckets = Unknown::Buckets { count: 10.try_into()?, fingerprint };
//! let words = HashVocabulary::new(["yes", "no"])?.with_unknown(buckets);
//! assert_eq!(words.id("no"), 1);
//! assert!((2..12).contains(&words.id("maybe")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Limits
//!
//! | What | Limit | Beyond it |
//! |---|---|---|
//! | Precision and width of a number | 255 and 65,535 | cannot be written |
//! | Rank of a `Summary` | 64 | `TextError::BadShape` |
//! | Strings made by `text::each` | 4 GiB a tensor | `TextError::TooLarge` |
//!
//! # TensorFlow's names
//!
//! | TensorFlow | feedline |
//! |---|---|
//! | `strings.join` | `text::join`, `text::each::join` |
//! | `strings.as_string` | `text::NumberFormat`, `text::each::number`; of strings, `write_string` and `text::each::string` |
//! | `strings.format` | `text::format`, with `TextValue` and `Summary` |
//! | `strings.substr` | `text::substring`, `text::each::substring` |
//! | `StaticHashTable`, `index_table_from_tensor` | `text::vocabulary!`, `HashVocabulary` |
//! | `default_value`; `StaticVocabularyTable`, `num_oov_buckets` | `Unknown::Id`; `Unknown::Buckets` with `text::fingerprint` |
//!
//! # Differences from TensorFlow
//!
//! | Case | TensorFlow | feedline |
//! |---|---|---|
//! | A negative length in `substr` | the rest | pass `usize::MAX` |
//! | A subnormal float, in `as_string` or `format` | prints as zero, since its threads flush those | its digits, as `printf` gives them |
//! | `format` of a shape such as `[5,0]` | `[`, a line break and ` ...]` | `[]`, as for every empty tensor |
//! | The fingerprint without the standard library | | the caller passes a hash function |

pub use feedline_alloc::text::*;

/// FarmHash's Fingerprint64, by which TensorFlow puts unknown words in buckets.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    farmhash2::fingerprint64(bytes)
}
