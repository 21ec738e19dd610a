//! FLAC, Ogg Vorbis and MP3, which Symphonia decodes.

use std::io;
use std::path::Path;

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::meta::MetadataOptions;

use super::untagged::Untagged;
use super::{mp3_frames, ogg_pages};
use crate::log::rows::{Account, Break};
use crate::log::source::{Block, Schema, Source};
use crate::log::unzipped;
use crate::queue::threads::catching;
use crate::{Error, ErrorKind, FindingKind, Result};

/// Packets are gathered into blocks of about this many samples, so that a clip is one block.
const BLOCK_LEN: usize = 1 << 18;

struct Sound {
    /// `None` once it has ended.
    reader: Option<Box<dyn FormatReader>>,
    decoder: Box<dyn AudioDecoder>,
    schema: Schema,
    track: u32,
    width: usize,
    /// The frames that the file says it has, and those read so far.
    promised: Option<u64>,
    position: u64,
    /// The frames that an encoder added after the promised ones.
    padding: u32,
    /// Where the next packet starts, if none is lost.
    next_start: Option<i64>,
    mp3_frames: Option<mp3_frames::Frames>,
    is_cut: bool,
}

pub(super) fn open_flac(path: &Path) -> Result<Box<dyn Source>> {
    Ok(Box::new(Sound { next_start: Some(0), ..start(path)? }))
}

pub(super) fn open_mp3(path: &Path) -> Result<Box<dyn Source>> {
    Ok(Box::new(Sound { mp3_frames: Some(mp3_frames::Frames::open(path)?), ..start(path)? }))
}

pub(super) fn open_ogg(path: &Path) -> Result<Box<dyn Source>> {
    let is_cut = !ogg_pages::are_whole(unzipped(path)?)?;
    Ok(Box::new(Sound { is_cut, ..start(path)? }))
}

fn start(path: &Path) -> Result<Sound> {
    // It is read as a stream: given a file, Symphonia would cut an MP3 to an estimated length.
    let input = ReadOnlySource::new(Untagged::open(path)?);
    let stream = MediaSourceStream::new(Box::new(input), Default::default());
    let (formats, metadata) = (FormatOptions::default(), MetadataOptions::default());
    let probe = || symphonia::default::get_probe().probe(&Hint::new(), stream, formats, metadata);
    let reader = catching(probe)?.map_err(undecodable)?;

    let no_sound = || Error::data("it holds no sound that feedline decodes");
    let track = reader.default_track(TrackType::Audio).ok_or_else(no_sound)?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_sound)?;
    let width = codec.channels.as_ref().map(|channels| channels.count()).filter(|&count| count > 0);
    let (width, rate_hz) =
        width.zip(codec.sample_rate.filter(|&hz| hz > 0)).ok_or_else(no_sound)?;
    let codecs = symphonia::default::get_codecs();
    let decoder = catching(|| codecs.make_audio_decoder(codec, &AudioDecoderOptions::default()))?;
    // Lossy formats decode to floats.
    let bits = codec.bits_per_sample.unwrap_or(32) as u16;
    Ok(Sound {
        decoder: decoder.map_err(undecodable)?,
        schema: Schema::of_sound("sound file", width, rate_hz, bits),
        track: track.id,
        width,
        promised: track.num_frames,
        position: 0,
        padding: track.padding.unwrap_or(0),
        next_start: None,
        mp3_frames: None,
        is_cut: false,
        reader: Some(reader),
    })
}

impl Sound {
    /// Decodes the next packet into `frames`, and says whether there was one.
    fn decode_packet(&mut self, frames: &mut Vec<f32>) -> Result<bool> {
        while let Some(reader) = &mut self.reader {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                Err(Fault::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                Err(fault) => return Err(undecodable(fault)),
            };
            let start = packet.pts.get();
            if let Some(frames) = &mut self.mp3_frames {
                // Symphonia gives no sound beyond the length that the first header states.
                let is_beyond = |len: u64| start > (len + u64::from(self.padding)) as i64;
                if !frames.go_on_with(&packet.data)? || self.promised.is_some_and(is_beyond) {
                    let cause = format!(
                        "near sample {start}, the sound is damaged or another recording begins"
                    );
                    return Err(Error::new(ErrorKind::Corrupt, cause)
                        .with_remedy("restore it, or save each recording as a file of its own"));
                }
            }
            let decoded = match self.decoder.decode(&packet) {
                Ok(decoded) => decoded,
                // An MP3 that was cut from a longer one starts with frames that refer to earlier ones.
                Err(Fault::DecodeError(_)) if self.position == 0 => continue,
                Err(fault) => return Err(undecodable(fault)),
            };
            if decoded.num_planes() != self.width
                || Some(decoded.spec().rate().into()) != self.schema.rate_hz
            {
                return Err(undecodable(Fault::ResetRequired));
            }
            decoded.copy_to_vec_interleaved(frames);
            let len = [packet.trim_start, packet.dur, packet.trim_end].map(|part| part.get());
            let end = len.into_iter().fold(start, i64::saturating_add_unsigned);
            // A damaged frame is passed over without a word, and shows only by the next one's start.
            if self.next_start.replace(end).is_some_and(|expected| start > expected) {
                let cause = format!("sound is damaged or missing before sample {start}");
                return Err(Error::new(ErrorKind::Corrupt, cause)
                    .with_remedy("restore it, or leave it out"));
            }
            self.position += decoded.frames() as u64;
            return Ok(true);
        }
        self.reader = None;
        self.is_cut |= self.promised.is_some_and(|promised| self.position < promised);
        Ok(false)
    }
}

impl Source for Sound {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, places: &[usize]) -> Result<Option<Block>> {
        let (mut frames, mut packet, first) = (Vec::new(), Vec::new(), self.position);
        while frames.len() < BLOCK_LEN && catching(|| self.decode_packet(&mut packet))?? {
            frames.append(&mut packet);
        }
        let start = (Break::None, first);
        Ok((!frames.is_empty()).then(|| Block::of_frames(start, frames, self.width, places)))
    }

    fn account(&mut self) -> Account {
        let cause = "the sound is cut short, and is read as far as it goes";
        let findings = self.is_cut.then(|| FindingKind::Unfinished.found(cause));
        Account { findings: findings.into_iter().collect(), ..Account::default() }
    }
}

fn undecodable(fault: Fault) -> Error {
    match fault {
        Fault::ResetRequired => Error::data("it holds several recordings, one after another")
            .with_remedy("save each as a file of its own"),
        fault => Error::data(format!("the sound cannot be decoded ({fault})")),
    }
}
