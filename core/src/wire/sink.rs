use core::convert::Infallible;

use crate::buffer::{Buffer, List, TooSmall};

/// Where an encoder puts its bytes: memory, a file, a serial port.
pub trait Sink {
    /// Why a write can fail.
    type Error;

    /// Takes all of `bytes`, or fails.
    fn write(&mut self, bytes: &[u8]) -> Result<(), Self::Error>;

    /// Writes `value` as a protobuf varint: seven bits a byte, lowest first.
    #[inline]
    fn write_varint(&mut self, mut value: u64) -> Result<(), Self::Error> {
        let mut bytes = [0; 10];
        let len = varint_len(value);
        for byte in &mut bytes[..len] {
            *byte = value as u8 | 0x80;
            value >>= 7;
        }
        bytes[len - 1] &= 0x7f;
        self.write(&bytes[..len])
    }
}

/// How many bytes `value` takes as a varint: 1 to 10.
#[inline]
pub(crate) const fn varint_len(value: u64) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

impl<S: Sink + ?Sized> Sink for &mut S {
    type Error = S::Error;

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), S::Error> {
        S::write(self, bytes)
    }
}

impl<B: Buffer<Item = u8>> Sink for List<B> {
    type Error = TooSmall;

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), TooSmall> {
        self.extend_from_slice(bytes)
    }
}

/// The sink of [`measure`], which counts bytes and keeps none.
#[derive(Debug)]
pub struct Counter(usize);

impl Sink for Counter {
    type Error = Infallible;

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.0 = self.0.saturating_add(bytes.len());
        Ok(())
    }
}

/// How many bytes `encode` writes; `usize::MAX` if the count overflows.
#[inline]
pub fn measure(encode: impl FnOnce(&mut Counter) -> Result<(), Infallible>) -> usize {
    let mut counter = Counter(0);
    let Ok(()) = encode(&mut counter);
    counter.0
}
