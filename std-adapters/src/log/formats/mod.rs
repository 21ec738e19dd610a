//! The formats of logs. Text is parsed by `table`, and each of the others is a [`Source`].

mod compressed_sound;
mod edge_impulse;
mod mp3_frames;
mod ogg_pages;
#[cfg(feature = "parquet")]
mod parquet;
mod untagged;
mod wav;

use std::path::Path;
use std::sync::Arc;

use super::capture::CaptureSource;
use super::rows::{Request, Rows};
use super::source::{Schema, Source};
use super::source_rows::SourceRows;
use super::table::TableRows;
use crate::Result;
use crate::files::FileKind;

type Open = fn(&Path) -> Result<Box<dyn Source>>;

/// Every format but text, with the extensions of those that are sound.
const FORMATS: &[(FileKind, Open, &[&str])] = &[
    (FileKind::Wav, wav::open, &["wav", "wave"]),
    (FileKind::Flac, compressed_sound::open_flac, &["flac"]),
    (FileKind::Ogg, compressed_sound::open_ogg, &["ogg", "oga"]),
    (FileKind::Mp3, compressed_sound::open_mp3, &["mp3"]),
    (FileKind::Json, edge_impulse::open_json, &[]),
    (FileKind::Cbor, edge_impulse::open_cbor, &[]),
    (FileKind::Capture, CaptureSource::open, &[]),
    #[cfg(feature = "parquet")]
    (FileKind::Parquet, parquet::open, &[]),
];

impl FileKind {
    /// Whether a recipe can read a file of this kind as a log.
    pub fn is_log(self) -> bool {
        self == Self::Table || FORMATS.iter().any(|format| format.0 == self)
    }
}

/// The kind of sound that the name of `path` suggests.
pub(crate) fn sound_by_name(path: &Path) -> Option<FileKind> {
    let extension = path.extension()?;
    let fits = |names: &[&str]| names.iter().any(|name| extension.eq_ignore_ascii_case(name));
    FORMATS.iter().find(|format| fits(format.2)).map(|format| format.0)
}

/// The log at `path` as typed columns, unless it is text. JSON is text if it `has_lines`.
fn typed(path: &Path, has_lines: impl FnOnce() -> Result<bool>) -> Result<Option<Box<dyn Source>>> {
    // Sound comes as thousands of short files, and finding each one's kind would read it twice.
    if sound_by_name(path) == Some(FileKind::Wav)
        && let Ok(wav) = wav::open(path)
    {
        return Ok(Some(wav));
    }
    match FileKind::of(path)? {
        FileKind::Table | FileKind::Empty => Ok(None),
        FileKind::Json if has_lines()? => Ok(None),
        kind => match FORMATS.iter().find(|format| format.0 == kind) {
            Some((_, open, _)) => open(path).map(Some),
            None => Err(kind.refusal("a sensor log")),
        },
    }
}

/// The log at `path` as typed columns, unless it seems to be text.
pub(super) fn source(path: &Path) -> Result<Option<Box<dyn Source>>> {
    typed(path, || edge_impulse::is_json_lines(path)).map_err(|error| error.in_file(path))
}

/// What the log at `path` says of itself, unless it is text.
pub(crate) fn stated(path: &Path) -> Result<Option<Schema>> {
    Ok(source(path)?.map(|source| source.stated()))
}

/// Opens the log at `path`. Its first block is read here, on the calling thread.
pub(crate) fn open(path: &Path, request: &Arc<Request>) -> Result<Box<dyn Rows>> {
    let open = || match typed(path, || Ok(request.form.format.is_some()))? {
        Some(source) => rows_of(source, request),
        None => Ok(Box::new(TableRows::open(path, request)?) as _),
    };
    open().map_err(|error| error.in_file(path))
}

pub(crate) fn rows_of(
    mut source: Box<dyn Source>,
    request: &Arc<Request>,
) -> Result<Box<dyn Rows>> {
    source.measure_by(&request.clock);
    Ok(Box::new(SourceRows::new(source, request)?))
}
