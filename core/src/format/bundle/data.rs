//! One tensor in a data file.
//!
//! Numbers are stored as they are. Strings are their lengths as varints, a checksum of the
//! lengths, and then their bytes. Checksums take each length as a `u32`, not as it is stored.

use super::{BundleError, Entry};
use crate::tensor::{AnyValues, Append, DType, Dense, Strings, TensorError, Values};
use crate::wire::{Checksum, Cursor, Sink, mask, varint_len};

/// Writes `tensor`, and returns its entry for the start of shard 0.
///
/// Variants are written as the strings that they are carried in.
pub fn write_tensor<S: Sink>(
    sink: &mut S,
    mut checksum: impl Checksum,
    tensor: Dense<AnyValues<'_>>,
) -> Result<Entry, S::Error> {
    let values = tensor.values();
    let (mut dtype, mut size, mut crc) = (values.dtype(), values.bytes().len() as u64, 0);
    if let Ok(strings) = values.as_strings() {
        for string in strings.items() {
            sink.write_varint(string.len() as u64)?;
            size += varint_len(string.len() as u64) as u64;
            crc = checksum.append(crc, &(string.len() as u32).to_le_bytes());
        }
        let of_lengths = mask(crc).to_le_bytes();
        sink.write(&of_lengths)?;
        (dtype, size, crc) = (DType::String, size + 4, checksum.append(crc, &of_lengths));
    }
    sink.write(values.bytes())?;
    let crc = mask(checksum.append(crc, values.bytes()));
    Ok(Entry { dtype: dtype.number(), shape: tensor.shape(), shard: 0, offset: 0, size, crc })
}

/// Checks the `stored` bytes of `entry`, and adds its values to `out`, a store of its dtype.
///
/// Numbers must be aligned for their type.
pub fn read_values<'a>(
    entry: &Entry,
    stored: &'a [u8],
    mut checksum: impl Checksum,
    out: &mut impl Append<AnyValues<'a>>,
) -> Result<(), BundleError> {
    let (dtype, count) = (out.values().dtype(), entry.shape.count()?);
    let mut rest = Cursor::new(stored);
    let (mut crc, mut total) = (0, 0usize);
    if dtype.size().is_none() {
        for _ in 0..count {
            let len = rest.count()?;
            crc = checksum.append(crc, &(len as u32).to_le_bytes());
            total = total.saturating_add(len);
        }
    }
    if mask(checksum.append(crc, rest.rest())) != entry.crc {
        return Err(BundleError::Corrupt);
    }
    if dtype.size().is_some() {
        let values = AnyValues::from_bytes(dtype, stored)?;
        TensorError::check_count(count, values.len())?;
        return Ok(out.push_all(values)?);
    }
    if rest.array()? != mask(crc).to_le_bytes() {
        return Err(BundleError::Corrupt);
    }
    TensorError::check_count(total, rest.rest().len())?;
    let mut lengths = Cursor::new(stored);
    (0..count)
        .try_for_each(|_| Ok(out.push_all(Strings::one(rest.bytes(lengths.count()?)?).erase())?))
}
