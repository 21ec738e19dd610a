//! One file on its way from start to end.

use std::path::PathBuf;

use super::plan::Plan;
use super::storage::Map;
use crate::buffer::Buffer;
use crate::format::tfrecord::{Compression, Decoder, Losses, Position, Reader, Record};
use crate::wire::vector::FetchingOnward;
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

    #[inline]
    pub fn is_mapped(&self) -> bool {
        matches!(self, Self::Mapped(..))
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
