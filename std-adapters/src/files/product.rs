//! Recognises feedline's own output files, so that commands never overwrite any others.

use std::fs;
use std::path::Path;

use crate::disk::{check_not_special, folder_of, remove_old_drafts, sync_folder, write_whole};
use crate::format::example::ExampleView;
use crate::format::kind::{FileKind, read_head};
use crate::format::tfrecord::Reader;
use crate::{Error, Result};

/// A kind of file that a command writes.
///
/// No part of the API: public for the `feedline` command.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Plot,
    /// Exported source, in any language.
    Module,
    Plan,
    Windows,
    Lock,
    LoadScript,
    RecipeFolder,
    Logs,
    Batch,
}

impl Product {
    /// Writes `text` to `path` atomically. Fails if a file of another kind is there.
    pub fn write(self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Result<()> {
        let (path, text) = (path.as_ref(), text.as_ref());
        self.check_may_replace(path)?;
        remove_old_drafts(path);
        // Leave an up-to-date module untouched, so that firmware is not recompiled.
        let has_same_lines = |found: Vec<u8>| {
            String::from_utf8_lossy(&found).lines().eq(String::from_utf8_lossy(text).lines())
        };
        if self == Self::Module && fs::read(path).is_ok_and(has_same_lines) {
            return Ok(());
        }
        write_whole(path, text)?;
        sync_folder(folder_of(path))
    }

    /// Fails unless `path` is free, a file with nothing in it, or an earlier output of this kind.
    pub fn check_may_replace(self, path: &Path) -> Result<()> {
        check_not_special(path)?;
        if !path.exists() || self.is_at(path)? {
            return Ok(());
        }
        let command = match self {
            Self::Plot => "inspect --plot",
            Self::Module | Self::Plan => "export",
            Self::Windows | Self::Lock | Self::LoadScript | Self::RecipeFolder | Self::Logs => {
                "build"
            }
            Self::Batch => "batch",
        };
        let error = Error::config(format!("this file is not one that `{command}` wrote"));
        Err(error.in_file(path).with_remedy("write somewhere else, or remove it first"))
    }

    /// Whether the regular file at `path` is an output of this kind, or is blank.
    pub(super) fn is_at(self, path: &Path) -> Result<bool> {
        let len = path.metadata().map_err(Error::io(path))?.len();
        let head = read_head(path, len)?;
        if head.trim_ascii().is_empty() && head.len() as u64 == len {
            return Ok(true);
        }
        let says = |words| String::from_utf8_lossy(&head).contains(words);
        Ok(match self {
            // Match our exact opening. Drawing programs order attributes differently, and do not
            // start with a background.
            Self::Plot => {
                head.starts_with(b"<svg width=") && says("/2000/svg\">\n<rect x=\"0\" y=\"0\" ")
            }
            Self::Module => says("Written by `feedline export`."),
            Self::Plan => {
                head.starts_with(b"FLu") && head.get(3).is_some_and(|&version| version < 9)
            }
            Self::LoadScript => says("Written by `feedline build`."),
            // Nothing else has its name.
            Self::RecipeFolder => true,
            Self::Logs => head.starts_with(b"\xa2\x6dfeedline logs"),
            Self::Lock => {
                says("Written by `feedline build`") || FileKind::of_bytes(&head) == FileKind::Lock
            }
            Self::Windows => begins_with_window(Reader::open(path)?),
            // Ours is a streamed (flag bit 3), uncompressed zip archive. NumPy's own are not
            // streamed.
            Self::Batch => {
                matches!(head[..], [b'P', b'K', 3, 4, _, _, flags, _, 0, 0, ..] if flags & 8 != 0)
            }
        })
    }
}

fn begins_with_window(mut reader: Reader) -> bool {
    let is_window = |example: ExampleView<'_>| {
        ["x", "file", "row"].iter().all(|feature| example.get(feature).is_some())
    };
    matches!(reader.advance(), Ok(true))
        && ExampleView::new(reader.current().data).is_ok_and(is_window)
}
