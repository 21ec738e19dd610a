//! One file on its way from start to end.

use std::path::PathBuf;

use super::offsets::{prefetch_later_header, stated_len};
use super::order::Location;
use super::plan::Plan;
use super::storage::Map;
use crate::buffer::Buffer;
use crate::format::tfrecord::{
    Compression, Decoder, Losses, Position, Reader, Record, record_len, starts_with_record,
};
use crate::wire::Hardware;
use crate::wire::vector::{FetchingOnward, LONG_RECORD};
use crate::{Error, Result};

/// The same decoder runs in both, so they find the same records and the same damage.
#[allow(clippy::large_enum_variant, reason = "there is one for each open file")]
pub(super) enum Input {
    Read(Reader),
    Mapped(Decoder<Map, FetchingOnward>, PathBuf),
}

impl Input {
    /// Opens `file` at `position`. A compressed file is never mapped, nor is an empty one.
    pub fn open(plan: &Plan, file: usize, position: Position) -> Result<Self> {
        let (loader, path) = (&plan.settings, &plan.settings.files[file]);
        let mut reader = loader.read(path)?;
        let is_plain = reader.compression() == Compression::None;
        let map = (loader.mapped && is_plain).then(|| plan.map(file)).transpose()?;
        let Some(map) = map.filter(|map| !map.slots().is_empty()) else {
            return reader.skip_to(position).map(|()| Self::Read(reader));
        };
        let mut decoder = Decoder::new(map.clone(), FetchingOnward)?;
        decoder.set_limit(loader.record_limit);
        decoder.commit(map.slots().len());
        decoder.skip_to(position);
        decoder.close();
        Ok(Self::Mapped(decoder, path.clone()))
    }

    /// Steps over the next record of `file`, if its data is better checked when its batch is made.
    /// A long record in a map is then fetched from memory only once. Short ones lie so close
    /// together that reading their headers fetches most of the file anyway.
    #[inline]
    pub fn pass_unchecked(&mut self, plan: &Plan, file: usize) -> Option<Location> {
        let Self::Mapped(decoder, _) = self else { return None };
        // Which records are skipped, and which fall to each worker, must be known beforehand.
        if plan.settings.skip_damaged || plan.by_record {
            return None;
        }
        let position = decoder.position();
        let rest = plan.storage.mapped(file).get(position.offset as usize..)?;
        let lens = LONG_RECORD..=plan.settings.record_limit;
        let len = stated_len(rest.first_chunk()?, lens)?;
        prefetch_later_header(rest, record_len(len));
        // Unless a header follows, the record may be torn. The decoder knows where to go on then.
        if !starts_with_record(rest.get(record_len(len)..)?, Hardware) {
            return None;
        }
        let location = Location { file, position, len };
        decoder.skip_to(location.lane_after().next);
        decoder.close();
        Some(location)
    }

    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        match self {
            Self::Read(reader) => reader.advance(),
            Self::Mapped(decoder, path) => {
                decoder.advance().map_err(|damage| Error::from(damage).in_file(path))
            }
        }
    }

    #[inline]
    pub fn current(&self) -> Record<'_> {
        match self {
            Self::Read(reader) => reader.current(),
            Self::Mapped(decoder, _) => decoder.current(),
        }
    }

    #[inline]
    pub fn losses(&self) -> Losses {
        match self {
            Self::Read(reader) => reader.losses(),
            Self::Mapped(decoder, _) => decoder.losses(),
        }
    }
}
