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

pub use feedline_alloc::text::*;

/// FarmHash's Fingerprint64, by which TensorFlow puts unknown words in buckets.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    farmhash2::fingerprint64(bytes)
}
