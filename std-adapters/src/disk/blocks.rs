//! Writes in whole blocks, which makes a file cheaper to write and to read back.
//!
//! Linux keeps a new file in its cache in pieces as large as the writes were, if each write starts
//! at a multiple of its length. Large pieces are quicker to make, to map and to free. A plain
//! [`BufWriter`] flushes whenever the next bytes do not fit, so its writes start anywhere.

use std::io::{self, BufWriter, IntoInnerError, Write};

/// The size of a huge page on x86-64 and most ARM systems. A map takes such a block in one step.
pub(crate) const LARGE_BLOCK: usize = 2 << 20;

/// A buffered writer that writes only full buffers, until it is flushed.
#[derive(Debug)]
pub(crate) struct BlockWriter<W: Write>(BufWriter<W>);

impl<W: Write> BlockWriter<W> {
    /// `block_len` should be a power of two.
    pub(crate) fn new(block_len: usize, output: W) -> Self {
        Self(BufWriter::with_capacity(block_len, output))
    }

    /// Writes the last block, which may be short.
    pub(crate) fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(IntoInnerError::into_error)
    }

    #[inline]
    fn room(&self) -> usize {
        self.0.capacity() - self.0.buffer().len()
    }
}

impl<W: Write> Write for BlockWriter<W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let most = if self.room() == 0 { self.0.capacity() } else { self.room() };
        self.0.write(&bytes[..most.min(bytes.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Writes(Vec<Vec<u8>>);

    impl Write for Writes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.to_vec());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn every_write_but_the_last_is_one_whole_block() {
        let bytes: Vec<u8> = (0..=250).collect();
        for piece_len in [1, 7, 16, 17, 40, 251] {
            let mut writer = BlockWriter::new(16, Writes::default());
            bytes.chunks(piece_len).for_each(|piece| writer.write_all(piece).unwrap());
            assert!(writer.finish().unwrap().0.iter().eq(bytes.chunks(16)), "{piece_len}");
        }
    }
}
