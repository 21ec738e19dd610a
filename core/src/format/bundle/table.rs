//! The index's container, a LevelDB table.
//!
//! ```text
//! table  blocks of pairs | an empty meta block | the root block | footer
//! block  pairs | u32 offsets of the pairs whose keys are whole | their count
//! pair   varints: key bytes shared with the pair before, other key bytes, value bytes | key | value
//! ```
//!
//! Each block is followed by its compression and checksum. The root has a pair for each block
//! of pairs, whose value is that block's offset and size.

use core::iter;

use super::{BundleError, Entry, Header};
use crate::buffer::{Buffer, List};
use crate::format::tfrecord::Payload;
use crate::tensor::TensorError;
use crate::wire::{Checksum, Checksummed, Cursor, Fault, Sink, mask, measure};

const MAGIC: [u8; 8] = 0xdb47_7524_8b80_fb57_u64.to_le_bytes();
const FOOTER_HANDLES_LEN: usize = 40;
const TRAILER_LEN: usize = 5;
const PAIRS_PER_BLOCK: usize = 4096;
const PAIRS_PER_WHOLE_KEY: usize = 16;

/// How much larger than their block its keys may be. With every 16th key whole, it is under 16.
const MAX_KEY_EXPANSION: usize = 64;

/// A block of an index, whose checksum is right.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Block<'a> {
    /// What is stored.
    pub bytes: &'a [u8],
    /// Whether that is compressed with Snappy, as early versions of TensorFlow did.
    pub is_compressed: bool,
}

impl<'a> Block<'a> {
    /// The block of `index` whose values lead to the others.
    pub fn root(index: &'a [u8], checksum: impl Checksum) -> Result<Self, BundleError> {
        let handles = index.strip_suffix(&MAGIC).and_then(<[u8]>::last_chunk::<FOOTER_HANDLES_LEN>);
        let mut handles = Cursor::new(handles.ok_or(BundleError::NotAnIndex)?);
        let _meta_block = (handles.varint()?, handles.varint()?);
        Self::at(index, handles, checksum)
    }

    /// The block to which `handle`, a value of the root block, leads.
    pub fn at(
        index: &'a [u8],
        mut handle: Cursor<'_>,
        mut checksum: impl Checksum,
    ) -> Result<Self, BundleError> {
        let mut input = Cursor::new(index);
        input.split(handle.varint()?)?;
        let bytes = input.split(handle.varint()?)?.rest();
        let [compression] = input.array()?;
        let crc = checksum.append(0, bytes);
        if input.array()? != mask(checksum.append(crc, &[compression])).to_le_bytes() {
            return Err(BundleError::Corrupt);
        }
        match compression {
            0 | 1 => Ok(Self { bytes, is_compressed: compression == 1 }),
            _ => Err(BundleError::Unsupported),
        }
    }
}

/// Steps through the keys and values of a block.
#[derive(Debug)]
pub struct Pairs<'a, B: Buffer<Item = u8>> {
    rest: Cursor<'a>,
    key: List<B>,
    value: Cursor<'a>,
    key_budget: usize,
}

impl<'a, B: Buffer<Item = u8>> Pairs<'a, B> {
    /// Reads an uncompressed `block`. The buffer must hold its longest key.
    pub fn new(block: &'a [u8], key: B) -> Result<Self, BundleError> {
        let cut = Cursor::new(block).malformed(Fault::Truncated);
        let (rest, count) = block.split_last_chunk().ok_or(cut)?;
        let len = (rest.len() as u64).checked_sub(4 * u64::from(u32::from_le_bytes(*count)));
        Ok(Self {
            rest: Cursor::new(rest).split(len.ok_or(cut)?)?,
            key: List::new(key),
            value: Cursor::new(&[]),
            key_budget: block.len().saturating_mul(MAX_KEY_EXPANSION),
        })
    }

    /// Steps to the next pair, or returns `false` after the last.
    pub fn advance(&mut self) -> Result<bool, BundleError> {
        if self.rest.is_empty() {
            return Ok(false);
        }
        let shared = self.rest.count_up_to(self.key.len().min(self.key_budget))?;
        let (fresh, value_len) = (self.rest.count()?, self.rest.varint()?);
        self.key_budget -= shared;
        self.key.truncate(shared);
        self.key.extend_from_slice(self.rest.bytes(fresh)?).map_err(TensorError::from)?;
        self.value = self.rest.split(value_len)?;
        Ok(true)
    }

    /// The key and value that `advance` stepped to.
    pub fn current(&self) -> (&[u8], Cursor<'a>) {
        (&self.key, self.value)
    }
}

/// The value of a pair that is being written.
#[derive(Clone, Copy)]
enum Stored<'a> {
    Header(Header),
    Entry(&'a Entry),
    Handle { offset: usize, size: usize },
}

impl Payload for Stored<'_> {
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        match *self {
            Self::Header(header) => header.write(sink),
            Self::Entry(entry) => entry.write(sink),
            Self::Handle { offset, size } => {
                sink.write_varint(offset as u64)?;
                sink.write_varint(size as u64)
            }
        }
    }
}

/// Writes a whole index. The names must be sorted bytewise, with none empty or repeated.
pub fn write_index<S: Sink>(
    sink: &mut S,
    mut checksum: impl Checksum,
    header: Header,
    entries: &[(&str, Entry)],
) -> Result<(), S::Error> {
    let pair = |at: usize| match at.checked_sub(1).map(|at| &entries[at]) {
        None => (&[][..], Stored::Header(header)),
        Some((name, entry)) => (name.as_bytes(), Stored::Entry(entry)),
    };
    let count = entries.len() + 1;
    let blocks = (0..count).step_by(PAIRS_PER_BLOCK).map(|at| at..count.min(at + PAIRS_PER_BLOCK));

    // The root's key for a block is any that is not below the block's own. For the last
    // block, TensorFlow takes the shortest; UTF-8 has no byte 0xff to overflow.
    let beyond = pair(entries.len()).0.first().map(|first| first + 1);
    // With nowhere to keep the blocks' sizes, the root measures them again.
    let root = blocks.clone().scan(0, |end, block| {
        let key = if block.end == count { beyond.as_slice() } else { pair(block.end - 1).0 };
        let size = measure(|sink| write_pairs(sink, block.map(pair), PAIRS_PER_WHOLE_KEY));
        let offset = core::mem::replace(end, *end + size + TRAILER_LEN);
        Some((key, Stored::Handle { offset, size }))
    });

    let mut output = Output { sink, checksum: &mut checksum, offset: 0 };
    for block in blocks {
        output.write_block(block.map(pair), PAIRS_PER_WHOLE_KEY)?;
    }
    let handles = [output.write_block(iter::empty(), 1)?, output.write_block(root, 1)?];
    handles.iter().try_for_each(|handle| handle.write_to(sink))?;
    sink.write(&[0; FOOTER_HANDLES_LEN][handles.iter().map(Stored::encoded_len).sum()..])?;
    sink.write(&MAGIC)
}

struct Output<'s, S, C> {
    sink: &'s mut S,
    checksum: &'s mut C,
    offset: usize,
}

impl<S: Sink, C: Checksum> Output<'_, S, C> {
    fn write_block<'a>(
        &mut self,
        pairs: impl Iterator<Item = (&'a [u8], Stored<'a>)> + Clone,
        per_whole_key: usize,
    ) -> Result<Stored<'static>, S::Error> {
        let size = measure(|sink| write_pairs(sink, pairs.clone(), per_whole_key));
        let mut checked = Checksummed::new(&mut *self.sink, &mut *self.checksum);
        write_pairs(&mut checked, pairs, per_whole_key)?;
        checked.write(&[0])?;
        let crc = mask(checked.crc());
        self.sink.write(&crc.to_le_bytes())?;
        let offset = self.offset;
        self.offset += size + TRAILER_LEN;
        Ok(Stored::Handle { offset, size })
    }
}

fn write_pairs<'a, S: Sink>(
    sink: &mut S,
    pairs: impl Iterator<Item = (&'a [u8], Stored<'a>)> + Clone,
    per_whole_key: usize,
) -> Result<(), S::Error> {
    let pairs = pairs.enumerate().scan(&[][..], |before, (at, (key, value))| {
        let is_whole = at % per_whole_key == 0;
        let shared = key.iter().zip(*before).take_while(|(a, b)| !is_whole && a == b).count();
        *before = key;
        Some((is_whole, shared, &key[shared..], value))
    });
    pairs.clone().try_for_each(|(_, shared, key, value)| write_pair(sink, shared, key, value))?;

    // Even an empty block lists offset 0.
    let (mut offset, mut count) = (0, 1u32);
    sink.write(&[0; 4])?;
    for (is_whole, shared, key, value) in pairs {
        if is_whole && offset > 0 {
            sink.write(&(offset as u32).to_le_bytes())?;
            count += 1;
        }
        offset += measure(|sink| write_pair(sink, shared, key, value));
    }
    sink.write(&count.to_le_bytes())
}

fn write_pair<S: Sink>(
    sink: &mut S,
    shared: usize,
    key: &[u8],
    value: Stored<'_>,
) -> Result<(), S::Error> {
    for len in [shared, key.len(), value.encoded_len()] {
        sink.write_varint(len as u64)?;
    }
    sink.write(key)?;
    value.write_to(sink)
}
