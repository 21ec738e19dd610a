//! A sound file's bytes without its ID3 tags. Symphonia could take the picture in the first for
//! sound, and would drop the FLAC frame before the last.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Mutex;

use crate::log::unzipped;

/// The length of the older kind of tag, which ends a file and starts with `TAG`.
const LAST_TAG_LEN: usize = 128;

pub(super) struct Untagged {
    /// `None` once it has ended. Symphonia's input must be `Sync`, but the mutex is never locked.
    input: Option<Mutex<Box<dyn Read + Send>>>,
    /// What has been read but not given, since it may be the last tag.
    ahead: VecDeque<u8>,
}

impl Untagged {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut input = BufReader::new(unzipped(path)?);
        if let [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] = *input.fill_buf()? {
            let len = [a, b, c, d].iter().fold(0, |len, &byte| len << 7 | u64::from(byte & 0x7f));
            io::copy(&mut input.by_ref().take(10 + len), &mut io::sink())?;
        }
        Ok(Self { input: Some(Mutex::new(Box::new(input))), ahead: VecDeque::new() })
    }
}

impl Read for Untagged {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Some(input) = &mut self.input {
            let wanted = (bytes.len() + LAST_TAG_LEN).saturating_sub(self.ahead.len()) as u64;
            let mut input = input.get_mut().expect("it is never locked").take(wanted);
            // Symphonia would take the error of a gzip file that is cut short for the sound's end.
            if io::copy(&mut input, &mut self.ahead).map_err(io::Error::other)? < wanted {
                self.input = None;
                if let Some(start) = self.ahead.len().checked_sub(LAST_TAG_LEN)
                    && self.ahead.range(start..start + 3).eq(b"TAG")
                {
                    self.ahead.truncate(start);
                }
            }
        }
        self.ahead.read(bytes)
    }
}
