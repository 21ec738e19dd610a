//! Just enough of FlatBuffers to find a few fields, with every offset checked.
//!
//! The `flatbuffers` crate reads safely only through code generated from a whole schema.

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    bytes: &'a [u8],
    start: usize,
}

fn read<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Where the offset that is stored at `at` points.
fn follow(bytes: &[u8], at: usize) -> Option<usize> {
    at.checked_add(u32::from_le_bytes(read(bytes, at)?) as usize)
}

impl<'a> Table<'a> {
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        Self::at(bytes, 0)
    }

    fn at(bytes: &'a [u8], pointer: usize) -> Option<Self> {
        Some(Self { bytes, start: follow(bytes, pointer)? })
    }

    /// Where field `number` is, or `None` if it is left at its default.
    fn field(&self, number: usize) -> Option<usize> {
        let back = i32::from_le_bytes(read(self.bytes, self.start)?);
        let vtable = self.start.checked_add_signed((back as isize).checked_neg()?)?;
        let entry =
            |index: usize| read(self.bytes, vtable.checked_add(2 * index)?).map(u16::from_le_bytes);
        // The vtable starts with its own size in bytes and the table's.
        let is_listed = 2 * (number + 3) <= usize::from(entry(0)?);
        let offset = entry(number + 2).filter(|&offset| is_listed && offset != 0)?;
        self.start.checked_add(offset.into())
    }

    pub fn byte(&self, number: usize) -> Option<u8> {
        self.bytes.get(self.field(number)?).copied()
    }

    pub fn table(&self, number: usize) -> Option<Self> {
        Self::at(self.bytes, self.field(number)?)
    }

    /// The items of a vector of `N`-byte scalars, and where they start.
    fn items<const N: usize>(&self, number: usize) -> Option<(&'a [[u8; N]], usize)> {
        let start = follow(self.bytes, self.field(number)?)?;
        let len = u32::from_le_bytes(read(self.bytes, start)?) as usize;
        Some((self.bytes[start + 4..].as_chunks().0.get(..len)?, start + 4))
    }

    pub fn scalars<const N: usize>(&self, number: usize) -> Option<&'a [[u8; N]]> {
        self.items(number).map(|(items, _)| items)
    }

    /// The table at `index` in a vector of tables.
    pub fn nth_table(&self, number: usize, index: usize) -> Option<Self> {
        let (pointers, start) = self.items::<4>(number)?;
        pointers.get(index).and_then(|_| Self::at(self.bytes, start + 4 * index))
    }
}
