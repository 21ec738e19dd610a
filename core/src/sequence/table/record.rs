//! One sparse tensor as a run of 64-bit words, which can be viewed where it lies.
//!
//! ```text
//! slot | length | dtype, rank, entries | shape | indices | offsets, if strings | values
//! ```

use bytemuck::{cast_slice, cast_slice_mut};

use crate::tensor::{AnyValues, DType, Shape, Sparse, Strings, Values};

/// The word that says which slot the record was written for.
pub(super) const SLOT: usize = 0;
/// The word that holds the record's length in words.
pub(super) const LEN: usize = 1;
/// The word that describes the tensor. It and what follows are the same wherever the record lies.
pub(super) const KIND: usize = 2;
const HEADER_LEN: usize = 3;

/// How many words of a [`SparseTable`](super::SparseTable) always hold `tensors` tensors
/// of `rank` that have `entries` entries and `value_bytes` bytes of values between them.
///
/// A string counts as its bytes and four more.
pub const fn table_words_len(
    tensors: usize,
    rank: usize,
    entries: usize,
    value_bytes: usize,
) -> usize {
    // Offsets and values may each end part-way through a word.
    let fixed = tensors.saturating_mul(rank.saturating_add(HEADER_LEN + 2));
    fixed.saturating_add(entries.saturating_mul(rank)).saturating_add(value_bytes / 8)
}

fn offsets_len(dtype: DType, entries: usize) -> usize {
    if dtype.size().is_some() { 0 } else { entries / 2 + 1 }
}

/// The words that a tensor of `rank` takes, or `usize::MAX` if its strings are too long.
pub(super) fn len(rank: usize, values: AnyValues<'_>) -> usize {
    let (entries, bytes) = (values.len(), values.bytes().len());
    if values.dtype().size().is_none() && u32::try_from(bytes).is_err() {
        return usize::MAX;
    }
    let rest = HEADER_LEN + rank + offsets_len(values.dtype(), entries) + bytes.div_ceil(8);
    entries.saturating_mul(rank).saturating_add(rest)
}

/// Fills `record`, whose length is what [`len`] gave, but for its first two words.
pub(super) fn write(
    record: &mut [u64],
    shape: Shape,
    indices: impl Iterator<Item = i64>,
    values: AnyValues<'_>,
) {
    let (dtype, rank, entries) = (values.dtype(), shape.rank(), values.len());
    record[KIND..].fill(0);
    record[KIND] = u64::from(dtype.number()) | (rank as u64) << 8 | (entries as u64) << 16;
    let (numbers, rest) = record[HEADER_LEN..].split_at_mut(rank + entries * rank);
    let dims = shape.dims().iter().map(|&dim| dim as u64);
    let source = dims.chain(indices.map(i64::cast_unsigned));
    numbers.iter_mut().zip(source).for_each(|(word, number)| *word = number);

    let (offsets, bytes) = rest.split_at_mut(offsets_len(dtype, entries));
    if let Ok(strings) = values.as_strings() {
        let offsets: &mut [u32] = cast_slice_mut(offsets);
        for (at, string) in strings.items().enumerate() {
            offsets[at + 1] = offsets[at] + string.len() as u32;
        }
    }
    cast_slice_mut(bytes)[..values.bytes().len()].copy_from_slice(values.bytes());
}

/// The tensor in `record`. Only a record from a forged snapshot can hold none.
pub(super) fn view(record: &[u64]) -> Option<Sparse<'_, AnyValues<'_>>> {
    let (header, rest) = record.split_first_chunk::<HEADER_LEN>()?;
    let dtype = DType::from_number(header[KIND] & 0xff)?;
    let rank = usize::from((header[KIND] >> 8) as u8);
    let entries = usize::try_from(header[KIND] >> 16).ok()?;

    let (dims, rest) = rest.split_at_checked(rank)?;
    let mut shape = Shape::SCALAR;
    for &dim in dims.iter().rev() {
        shape = shape.batch(usize::try_from(dim).ok()?).ok()?;
    }
    let (indices, rest) = rest.split_at_checked(entries.checked_mul(rank)?)?;
    let (offsets, bytes) = rest.split_at_checked(offsets_len(dtype, entries))?;
    let bytes: &[u8] = cast_slice(bytes);
    let values = if let Some(size) = dtype.size() {
        AnyValues::from_bytes(dtype, bytes.get(..entries.checked_mul(size)?)?).ok()?
    } else {
        let offsets: &[u32] = &cast_slice(offsets)[..=entries];
        let strings = Strings::new(bytes.get(..offsets[entries] as usize)?, offsets).ok()?;
        if dtype == DType::String { strings.erase() } else { AnyValues::variants(strings) }
    };
    Sparse::new(cast_slice(indices), values, shape).ok()
}
