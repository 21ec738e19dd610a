use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use super::{IS_MPS2, Word};

const READY: Word = Word(0x4001_e400);
const MODE: Word = Word(0x4001_e504);
const ERASE_PAGE: Word = Word(0x4001_e508);
const READING: u32 = 0;
const WRITING: u32 = 1;
const ERASING: u32 = 2;

const PAGE_LEN: usize = 1024;
const LAST_PAGE: usize = 256 * 1024 - PAGE_LEN;

/// The last page of the micro:bit's flash, which no example's code reaches.
pub struct Flash(());

impl Flash {
    /// The page, as the last run left it.
    pub fn take() -> Self {
        defmt::assert!(!IS_MPS2, "this example needs the Cortex-M0 board");
        Self(())
    }
}

fn program(mode: u32, word: Word, value: u32) {
    MODE.write(mode);
    word.write(value);
    while READY.read() == 0 {}
    MODE.write(READING);
}

fn words(offset: u32) -> impl Iterator<Item = Word> {
    (LAST_PAGE + offset as usize..).step_by(4).map(Word)
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(words(offset)) {
            *bytes = word.read().to_le_bytes();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        PAGE_LEN
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE_LEN;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        if from < to {
            program(ERASING, ERASE_PAGE, LAST_PAGE as u32);
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        for (&bytes, word) in bytes.as_chunks().0.iter().zip(words(offset)) {
            program(WRITING, word, u32::from_le_bytes(bytes));
        }
        Ok(())
    }
}
