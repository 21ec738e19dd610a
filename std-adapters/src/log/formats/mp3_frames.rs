//! Checks that an MP3's frames follow each other. They have no numbers, and Symphonia passes over
//! whatever lies between two: damage, or the header of another recording.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read};
use std::path::Path;

use super::untagged::Untagged;

/// A second reading of the file, which keeps pace with Symphonia's.
pub(super) struct Frames {
    input: BufReader<Untagged>,
    has_begun: bool,
}

impl Frames {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { input: BufReader::new(Untagged::open(path)?), has_begun: false })
    }

    /// Whether `frame` comes next in the file. Anything may come before the first.
    pub fn go_on_with(&mut self, frame: &[u8]) -> io::Result<bool> {
        let mut next = VecDeque::new();
        io::copy(&mut self.input.by_ref().take(frame.len() as u64), &mut next)?;
        while !self.has_begun
            && next != frame
            && let Some(byte) = self.input.by_ref().bytes().next()
        {
            next.pop_front();
            next.push_back(byte?);
        }
        self.has_begun = true;
        Ok(next == frame)
    }
}
