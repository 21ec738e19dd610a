//! A file as numbered lines of text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Place, Result};

/// The most bytes in a line, or in a row that quotes spread over several.
pub(super) const MAX_LINE_LEN: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct TextLine {
    pub number: u64,
    pub text: String,
}

/// Lines that end in LF, CRLF or CR. Bytes that are not UTF-8 become U+FFFD.
pub(super) struct Lines {
    input: BufReader<Box<dyn Read>>,
    bytes: Vec<u8>,
    number: u64,
    after_cr: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let bytes: Box<dyn Read> = match file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
        let input = BufReader::with_capacity(1 << 16, Box::new(text) as Box<dyn Read>);
        Ok(Self { input, bytes: Vec::new(), number: 0, after_cr: false })
    }

    fn read(&mut self) -> Result<Option<String>> {
        self.bytes.clear();
        if std::mem::take(&mut self.after_cr) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() && self.bytes.is_empty() {
                return Ok(None);
            }
            let end = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            self.bytes.extend(&chunk[..end.unwrap_or(chunk.len())]);
            if self.bytes.len() > MAX_LINE_LEN {
                return Err(Error::data("the line is longer than 1 MiB, so this is not a log"));
            }
            let (is_done, taken) =
                (end.is_some() || chunk.is_empty(), end.map_or(chunk.len(), |end| end + 1));
            self.after_cr = end.is_some_and(|end| chunk[end] == b'\r');
            self.input.consume(taken);
            if is_done {
                return Ok(Some(String::from_utf8_lossy(&self.bytes).into_owned()));
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Result<TextLine>;

    fn next(&mut self) -> Option<Self::Item> {
        self.number += 1;
        let number = self.number;
        let text = self.read().map_err(|error| error.at(Place::Line(number))).transpose()?;
        Some(text.map(|text| TextLine { number, text }))
    }
}
