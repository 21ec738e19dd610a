use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use flate2::write::{GzEncoder, ZlibEncoder};

use super::{Compression, Payload};
use crate::disk::{BlockWriter, Draft, LARGE_BLOCK};
use crate::wire::{Hardware, IoSink};
use crate::{Error, Result};

/// Only this many writers at a time get a large buffer, since a program that deals records to
/// shards may have thousands open.
const MAX_LARGE_BUFFERS: usize = 16;
const SMALL_BLOCK: usize = 64 << 10;

/// Each writer holds a clone, so the number of references counts the open writers.
static OPEN_WRITERS: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// Writes a TFRecord file, which appears whole on [`finish`](Self::finish) or not at all.
///
/// A symbolic link is written through. To write to a pipe or socket, pass an [`IoSink`] to
/// [`write()`](super::write).
///
/// It holds a buffer of 2 MiB, or of 64 KiB if it compresses or if 16 other writers are open.
#[derive(Debug)]
#[must_use = "the file appears only when `finish` is called"]
pub struct Writer {
    path: PathBuf,
    output: BlockWriter<Output>,
    /// The first failed write. It leaves a torn record, so the file must never appear.
    failure: Option<Error>,
    _counted: Arc<()>,
}

#[derive(Debug)]
enum Output {
    Plain(Draft),
    Gzip(GzEncoder<Draft>),
    Zlib(ZlibEncoder<Draft>),
}

impl Writer {
    /// Begins the file that will become `path`.
    pub fn create(path: impl AsRef<Path>, compression: Compression) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let (draft, level) = (Draft::create(&path)?, flate2::Compression::default());
        let output = match compression {
            Compression::None => Output::Plain(draft),
            Compression::Gzip => Output::Gzip(GzEncoder::new(draft, level)),
            Compression::Zlib => Output::Zlib(ZlibEncoder::new(draft, level)),
        };
        let _counted = OPEN_WRITERS.clone();
        let is_large = compression == Compression::None
            && Arc::strong_count(&_counted) <= MAX_LARGE_BUFFERS + 1;
        let output = BlockWriter::new(if is_large { LARGE_BLOCK } else { SMALL_BLOCK }, output);
        Ok(Self { path, output, failure: None, _counted })
    }

    /// Adds a record: an Example, a SequenceExample or any bytes.
    pub fn write(&mut self, payload: &(impl Payload + ?Sized)) -> Result<()> {
        if self.failure.is_none() {
            let written = super::write(&mut IoSink(&mut self.output), Hardware, payload);
            self.failure = written.map_err(Error::io(&self.path)).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Syncs the file to disk and renames it into place, replacing any existing file.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)?;
        let draft = match self.output.finish() {
            Ok(Output::Plain(draft)) => Ok(draft),
            Ok(Output::Gzip(encoder)) => encoder.finish(),
            Ok(Output::Zlib(encoder)) => encoder.finish(),
            Err(error) => Err(error),
        };
        draft.map_err(Error::io(&self.path))?.finish()?.publish()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(draft) => draft.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
            Self::Zlib(encoder) => encoder.write(bytes),
        }
    }

    // Flushing is pointless, since the file is hidden until `finish`.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
