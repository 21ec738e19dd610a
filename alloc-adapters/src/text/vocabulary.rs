use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{TextError, Unknown};

/// Words that are known only at run time, numbered in the order given.
#[derive(Clone, Debug)]
pub struct HashVocabulary {
    words: Vec<Box<[u8]>>,
    ids: HashTable<usize>,
    hasher: DefaultHashBuilder,
    unknown: Unknown,
}

impl HashVocabulary {
    /// Numbers `words` from 0, and gives other words the id -1. Fails if a word is repeated.
    pub fn new(words: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self, TextError> {
        let words: Vec<Box<[u8]>> = words.into_iter().map(|word| word.as_ref().into()).collect();
        let hasher = DefaultHashBuilder::default();
        let hash_of = |&id: &usize| hasher.hash_one(&*words[id]);
        let mut ids = HashTable::with_capacity(words.len());
        for id in 0..words.len() {
            let is_same = |&other: &usize| words[other] == words[id];
            let first = *ids.entry(hash_of(&id), is_same, hash_of).or_insert(id).get();
            if first != id {
                return Err(TextError::RepeatedWord { first, second: id });
            }
        }
        Ok(Self { words, ids, hasher, unknown: Unknown::DEFAULT })
    }

    /// Sets the ids of the words that it lacks.
    #[must_use]
    pub fn with_unknown(self, unknown: Unknown) -> Self {
        Self { unknown, ..self }
    }

    /// The id of `word`, known or not.
    pub fn id(&self, word: impl AsRef<[u8]>) -> i64 {
        let word = word.as_ref();
        let known = self.ids.find(self.hasher.hash_one(word), |&id| *self.words[id] == *word);
        known.map_or_else(|| self.unknown.id(word, self.len()), |&id| id as i64)
    }

    /// The id of an integer, which counts as its decimal text.
    pub fn id_of_integer(&self, key: i64) -> i64 {
        self.id(key.to_string())
    }

    /// The word that has `id`, if it is a known one.
    pub fn word(&self, id: i64) -> Option<&[u8]> {
        self.words.get(usize::try_from(id).ok()?).map(Box::as_ref)
    }

    /// How many words it knows.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether it knows no word.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}
