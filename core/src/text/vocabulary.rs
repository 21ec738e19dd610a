use core::fmt::Write;
use core::num::NonZeroU32;

use super::TextError;

/// The id that a vocabulary gives a word that it lacks.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Unknown {
    /// Always this id.
    Id(i64),
    /// One of `count` ids after those of the known words, chosen by the word's hash.
    Buckets {
        /// How many ids unknown words share.
        count: NonZeroU32,
        /// The hash. TensorFlow's is FarmHash's Fingerprint64: `feedline::text::fingerprint`.
        fingerprint: fn(&[u8]) -> u64,
    },
}

impl Unknown {
    /// TensorFlow's default: the id -1.
    pub const DEFAULT: Self = Self::Id(-1);

    /// The id of `word`, which is not among a vocabulary's `known` words.
    ///
    /// No part of the API: public for `feedline-alloc`.
    #[doc(hidden)]
    pub fn id(self, word: &[u8], known: usize) -> i64 {
        match self {
            Self::Id(id) => id,
            Self::Buckets { count, fingerprint } => {
                let bucket = fingerprint(word) % u64::from(count.get());
                (known as u64).wrapping_add(bucket).cast_signed()
            }
        }
    }
}

/// `N` words, numbered in the order given, in a table that can be `const`.
///
/// [`vocabulary!`](super::vocabulary) sorts one while compiling, so that it can stay in flash.
#[derive(Clone, Debug)]
pub struct Vocabulary<'a, const N: usize> {
    words: [&'a str; N],
    /// The ids, in the bytewise order of their words.
    sorted: [usize; N],
    unknown: Unknown,
}

impl<'a, const N: usize> Vocabulary<'a, N> {
    /// Numbers `words` from 0, and gives other words the id -1. Fails if a word is repeated.
    pub const fn new(words: [&'a str; N]) -> Result<Self, TextError> {
        let sorted = sorted_ids(&words);
        let mut at = 1;
        while at < N {
            let (first, second) = (sorted[at - 1], sorted[at]);
            if !is_less(words[first], words[second]) {
                return Err(TextError::RepeatedWord { first, second });
            }
            at += 1;
        }
        Ok(Self { words, sorted, unknown: Unknown::DEFAULT })
    }

    /// Sets the ids of the words that it lacks.
    #[must_use]
    pub const fn with_unknown(self, unknown: Unknown) -> Self {
        Self { unknown, ..self }
    }

    /// The id of `word`, known or not.
    pub fn id(&self, word: impl AsRef<[u8]>) -> i64 {
        let word = word.as_ref();
        match self.sorted.binary_search_by_key(&word, |&id| self.words[id].as_bytes()) {
            Ok(at) => self.sorted[at] as i64,
            Err(_) => self.unknown.id(word, N),
        }
    }

    /// The id of an integer, which counts as its decimal text.
    pub fn id_of_integer(&self, key: i64) -> i64 {
        let mut text = heapless::String::<20>::new();
        write!(text, "{key}").expect("an i64 has at most 20 characters");
        self.id(text)
    }

    /// The word that has `id`, if it is a known one.
    pub fn word(&self, id: i64) -> Option<&'a str> {
        self.words.get(usize::try_from(id).ok()?).copied()
    }

    /// How many words it knows.
    pub const fn len(&self) -> usize {
        N
    }

    /// Whether it knows no word.
    pub const fn is_empty(&self) -> bool {
        N == 0
    }
}

/// A [`Vocabulary`] of the given words, sorted while compiling.
///
/// A repeated word is a compile error:
///
/// ```compile_fail,E0080
/// feedline_core::text::vocabulary!["up", "down", "up"];
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __vocabulary {
    ($($word:expr),* $(,)?) => {
        const {
            match $crate::text::Vocabulary::new([$($word),*]) {
                Ok(vocabulary) => vocabulary,
                Err(_) => panic!("a word is repeated in this vocabulary"),
            }
        }
    };
}

/// A stable merge sort, since the standard library's sorts are not `const`.
const fn sorted_ids<const N: usize>(words: &[&str; N]) -> [usize; N] {
    let (mut ids, mut at) = ([0; N], 0);
    while at < N {
        ids[at] = at;
        at += 1;
    }
    let mut run = 1;
    while run < N {
        let runs = ids;
        let (mut left, mut middle, mut right, mut end) = (0, 0, 0, 0);
        at = 0;
        while at < N {
            if at == end {
                middle = if at + run < N { at + run } else { N };
                end = if middle + run < N { middle + run } else { N };
                (left, right) = (at, middle);
            }
            let from_right =
                left == middle || (right < end && is_less(words[runs[right]], words[runs[left]]));
            let next = if from_right { &mut right } else { &mut left };
            ids[at] = runs[*next];
            *next += 1;
            at += 1;
        }
        run *= 2;
    }
    ids
}

const fn is_less(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([a_first, a_rest @ ..], [b_first, b_rest @ ..]) = (a, b) {
        if *a_first != *b_first {
            return *a_first < *b_first;
        }
        (a, b) = (a_rest, b_rest);
    }
    !b.is_empty()
}
