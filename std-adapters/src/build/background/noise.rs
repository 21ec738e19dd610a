//! Noise on disk, of which any piece can be added to a recording at any level.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use bytemuck::{cast_slice, cast_slice_mut};
use positioned_io::ReadAt;

use crate::build::augment::{check_finite, uniform};
use crate::build::spool::Spool;
use crate::disk::BlockWriter;
use crate::random::Philox;
use crate::{Error, Result};

/// The most readings of noise that are measured at once.
const BLOCK_LEN: u64 = 1 << 16;

/// Silence cannot be brought to a level, so a draw of it is repeated, this often at most.
const MOST_DRAWS: usize = 1000;

/// The readings of all the noise, end to end in a temporary file, so that a copy can start anywhere.
pub(in crate::build) struct Noise<'a> {
    readings: File,
    /// Where each file's readings are among them.
    files: Vec<Range<u64>>,
    channels: u64,
    folder: &'a Path,
}

impl<'a> Noise<'a> {
    pub fn new(rows: &'a Spool) -> Result<Self> {
        let folder = &*rows.folder;
        let file = tempfile::tempfile_in(folder).map_err(Error::io(folder))?;
        let mut output = BlockWriter::new(BLOCK_LEN as usize, file);
        let (mut files, mut latest, mut end, mut channels) = (Vec::<Range<u64>>::new(), None, 0, 0);
        rows.for_each(|_, stretch| {
            let is_same_file = latest.replace(stretch.log) == Some(stretch.log);
            let start = files.pop_if(|_| is_same_file).map_or(end, |file| file.start);
            end += stretch.readings.len() as u64;
            files.push(start..end);
            channels = (stretch.readings.len() / stretch.rows) as u64;
            output.write_all(cast_slice(stretch.readings)).map_err(Error::io(folder))
        })?;
        if files.is_empty() {
            return Err(Error::data("no row of the files of `background` could be read"));
        }
        Ok(Self { readings: output.finish().map_err(Error::io(folder))?, files, channels, folder })
    }

    /// Draws the noise for a recording of `rows` rows, over which its RMS value is to be `rms`.
    pub fn layer(&self, rng: &mut Philox, rows: u64, rms: f64) -> Result<Layer<'_>> {
        for _ in 0..MOST_DRAWS {
            let place = self.draw(rng, rows);
            let own_rms = place.clone().rms(rows * self.channels)?;
            if own_rms > 0.0 {
                return Ok(Layer { place, gain: rms / own_rms, mixed: Vec::new() });
            }
        }
        Err(Error::data("the files of `background` are silent, or nearly everywhere so"))
    }

    /// A file, and a place in it from which it lasts for `rows`. Any will do in one that is shorter.
    fn draw(&self, rng: &mut Philox, rows: u64) -> Place<'_> {
        let file = self.files[(uniform(rng) * self.files.len() as f64) as usize].clone();
        let len = (file.end - file.start) / self.channels;
        let places = len.checked_sub(rows).map_or(len, |spare| spare + 1);
        let at = file.start + (uniform(rng) * places as f64) as u64 * self.channels;
        Place { noise: self, file, at }
    }
}

/// What one recording gets.
pub(in crate::build) struct Layer<'a> {
    place: Place<'a>,
    gain: f64,
    mixed: Vec<f32>,
}

impl Layer<'_> {
    /// The recording's next `readings`, with noise.
    pub fn mix(&mut self, readings: &[f32]) -> Result<&[f32]> {
        self.mixed.resize(readings.len(), 0.0);
        self.place.read(&mut self.mixed)?;
        for (sum, &reading) in self.mixed.iter_mut().zip(readings) {
            *sum = (f64::from(reading) + f64::from(*sum) * self.gain) as f32;
        }
        check_finite(&self.mixed).map(|()| &*self.mixed)
    }
}

/// A reader of one file of noise, which starts again when it ends.
#[derive(Clone)]
struct Place<'a> {
    noise: &'a Noise<'a>,
    file: Range<u64>,
    at: u64,
}

impl Place<'_> {
    fn read(&mut self, mut readings: &mut [f32]) -> Result<()> {
        while !readings.is_empty() {
            let len = (self.file.end - self.at).min(readings.len() as u64);
            let part;
            (part, readings) = readings.split_at_mut(len as usize);
            let offset = self.at * size_of::<f32>() as u64;
            let read = self.noise.readings.read_exact_at(offset, cast_slice_mut(part));
            read.map_err(Error::io(self.noise.folder))?;
            self.at = if self.at + len == self.file.end { self.file.start } else { self.at + len };
        }
        Ok(())
    }

    /// Of the next `count` readings.
    fn rms(mut self, count: u64) -> Result<f64> {
        let (mut squares, mut block) = (0.0, Vec::new());
        for done in (0..count).step_by(BLOCK_LEN as usize) {
            block.resize((count - done).min(BLOCK_LEN) as usize, 0.0);
            self.read(&mut block)?;
            squares = add_squares(squares, &block);
        }
        Ok((squares / count as f64).sqrt())
    }
}

pub(super) fn add_squares(sum: f64, readings: &[f32]) -> f64 {
    readings.iter().map(|&reading| f64::from(reading)).fold(sum, |sum, one| sum + one * one)
}
