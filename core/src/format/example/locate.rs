//! Finds the map entry that each column reads.
//!
//! Nearly every writer spells an Example the same way, so that spelling is matched directly.
//! Anything else goes to the general reader in `view`, which also words the errors.

use core::ops::Range;

use super::view::entries;
use super::{Column, ColumnSpec, field};
use crate::wire::{Cursor, Malformed};

/// A column's share of the tables that find columns by name, so that they need no buffer.
#[derive(Clone, Debug, Default)]
pub(super) struct Lookup {
    /// The first column whose name hashes to this column's index.
    bucket: Option<usize>,
    /// The next column whose name hashes like this one's.
    chain: Option<usize>,
    /// The column whose entry came next last time. Writers mostly keep one order.
    successor: usize,
    /// Where this column's entry lies in the record.
    pub entry: Option<Range<usize>>,
    /// Where the entry's value starts, if it is all that follows the key.
    pub value: Option<usize>,
}

pub(super) struct Locator<'p, W, O, S> {
    pub specs: &'p [ColumnSpec<'p>],
    pub columns: &'p mut [Column<W, O, S>],
    /// The column whose entry was seen last.
    previous: usize,
    reads_lists: bool,
}

impl<'p, W, O, S> Locator<'p, W, O, S> {
    /// For as many columns as specs. Fails with the index of a spec whose feature is taken.
    pub fn new(
        specs: &'p [ColumnSpec<'p>],
        columns: &'p mut [Column<W, O, S>],
    ) -> Result<Self, usize> {
        columns.iter_mut().for_each(|column| column.lookup = Lookup::default());
        let reads_lists = specs.iter().any(|spec| spec.per_step);
        let locator = Self { specs, columns, previous: 0, reads_lists };
        for (index, spec) in specs.iter().enumerate() {
            if locator.search(spec.name.as_bytes(), spec.per_step).is_some() {
                return Err(index);
            }
            let bucket = bucket_of(spec.name.as_bytes(), specs.len());
            let earlier = locator.columns[bucket].lookup.bucket.replace(index);
            locator.columns[index].lookup.chain = earlier;
        }
        Ok(locator)
    }

    /// Notes each column's entry. The caller takes the notes, or calls `forget`.
    #[inline]
    pub fn locate(&mut self, record: &[u8]) -> Result<(), Malformed> {
        match self.locate_usual(record) {
            Some(()) => Ok(()),
            None => self.locate_any(record),
        }
    }

    pub fn forget(&mut self) {
        self.columns.iter_mut().for_each(|column| column.lookup.entry = None);
    }

    #[inline]
    fn locate_usual(&mut self, record: &[u8]) -> Option<()> {
        let mut map = sole(record, field::FEATURES)?;
        while !map.is_empty() {
            let entry;
            (entry, map) = split_field(map, field::ITEM)?;
            let (key, rest) = split_field(entry, field::KEY)?;
            let value = sole(rest, field::VALUE)?;
            let end = record.len() - map.len();
            self.note(key, false, end - entry.len()..end, Some(end - value.len()));
        }
        Some(())
    }

    fn locate_any(&mut self, record: &[u8]) -> Result<(), Malformed> {
        self.forget();
        let maps = [(field::FEATURES, false), (field::FEATURE_LISTS, true)];
        for &(number, per_step) in &maps[..1 + usize::from(self.reads_lists)] {
            for entry in entries(Cursor::new(record), number) {
                let entry = entry?;
                self.note(entry.key.rest(), per_step, entry.range(), None);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn note(&mut self, key: &[u8], per_step: bool, entry: Range<usize>, value: Option<usize>) {
        let Some(previous) = self.columns.get(self.previous) else { return };
        let mut index = previous.lookup.successor;
        if !self.specs[index].reads(key, per_step) {
            let Some(found) = self.search(key, per_step) else { return };
            index = found;
            self.columns[self.previous].lookup.successor = index;
        }
        self.previous = index;
        let lookup = &mut self.columns[index].lookup;
        (lookup.entry, lookup.value) = (Some(entry), value);
    }

    fn search(&self, key: &[u8], per_step: bool) -> Option<usize> {
        let first = self.columns[bucket_of(key, self.columns.len())].lookup.bucket;
        core::iter::successors(first, |&index| self.columns[index].lookup.chain)
            .find(|&index| self.specs[index].reads(key, per_step))
    }
}

impl ColumnSpec<'_> {
    #[inline(always)]
    fn reads(&self, key: &[u8], per_step: bool) -> bool {
        self.per_step == per_step && same(self.name.as_bytes(), key)
    }
}

/// Most names are so short that a call to `memcmp` would cost more than comparing them.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            ..2 => a.first() == b.first(),
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

/// FNV-1a, spread over `0..len` without a division.
fn bucket_of(key: &[u8], len: usize) -> usize {
    let mix = |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = key.iter().fold(0x811c_9dc5, mix).wrapping_mul(0x9e37_79b9);
    ((u64::from(hash) * len as u64) >> 32) as usize
}

/// The tag of a message or string in field `number`, which must be below 16.
#[inline(always)]
pub(super) const fn tag(number: u32) -> u8 {
    (number as u8) << 3 | 2
}

/// The contents of the field that `bytes` begin with and what follows it, if that is a message
/// or string in field `number`, and shorter than 2 MiB.
#[inline(always)]
pub(super) fn split_field(bytes: &[u8], number: u32) -> Option<(&[u8], &[u8])> {
    let low = |byte: u8| usize::from(byte & 0x7f);
    let (found, len, rest) = match *bytes {
        [found, a @ ..0x80, ref rest @ ..] => (found, usize::from(a), rest),
        [found, a, b @ ..0x80, ref rest @ ..] => (found, low(a) | low(b) << 7, rest),
        [found, a, b, c @ ..0x80, ref rest @ ..] => {
            (found, low(a) | low(b) << 7 | low(c) << 14, rest)
        }
        _ => return None,
    };
    if found == tag(number) { rest.split_at_checked(len) } else { None }
}

/// As [`split_field`], for a message that has no other field.
#[inline(always)]
pub(super) fn sole(message: &[u8], number: u32) -> Option<&[u8]> {
    split_field(message, number).and_then(|(contents, rest)| rest.is_empty().then_some(contents))
}
