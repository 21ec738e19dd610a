//! Finding input files, and writing output that appears whole or not at all.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! std::fs::write("b.csv", "")?;
//! std::fs::write("a.csv", "")?;
//! let found = feedline::files::matching(["*.csv", "b.*"])?;
//! assert_eq!(found, ["a.csv", "b.csv"].map(std::path::PathBuf::from));
//! # Ok::<(), feedline::Error>(())
//! ```

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

/// The files that match `patterns`: pattern by pattern, sorted within each, none twice.
///
/// `*`, `?` and `[a-z]` match within one name, and `**` any number of folders. A
/// pattern that is the name of a file means that file, whatever characters it has.
/// A pattern that matches no file is an error, since a typo would otherwise lose data.
pub fn matching(patterns: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>> {
    matching_under(Path::new(""), patterns)
}

/// As [`matching`], with relative patterns starting from `folder`.
pub(crate) fn matching_under(
    folder: &Path,
    patterns: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<Vec<PathBuf>> {
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for pattern in patterns {
        let found = expand(folder, pattern.as_ref());
        for file in found.map_err(|error| error.in_file(folder.join(pattern)))? {
            if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

fn expand(folder: &Path, pattern: &Path) -> Result<Vec<PathBuf>> {
    let literal = folder.join(pattern);
    if literal.is_dir() {
        return Err(Error::config("this is a folder").with_remedy("add `/*` to read its files"));
    }
    if literal.exists() {
        return Ok(vec![literal]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    // As in a shell, `*` passes over hidden files: editors and macOS leave them beside data.
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
    let mut files = Vec::new();
    for path in glob::glob_with(&pattern.to_string_lossy(), options).map_err(Error::config)? {
        let path = path.map_err(|error| Error::new(crate::ErrorKind::Io, error))?;
        files.extend((!path.is_dir()).then_some(path));
    }
    if files.is_empty() {
        return Err(Error::config("no such file, and none matches it as a pattern"));
    }
    Ok(files)
}

/// A file being written under a hidden name. Dropping it leaves nothing behind.
#[derive(Debug)]
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl Draft {
    /// Begins the file that will become `path`.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        // `File::create_new` gives the permissions of an ordinary file; the default is private.
        let file = tempfile::Builder::new()
            .prefix(".feedline-")
            .make_in(folder, |path| std::fs::File::create_new(path))
            .map_err(Error::io(path))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), path: path.to_owned() })
    }

    /// Puts every byte on the disk, still under the hidden name.
    pub(crate) fn finish(self) -> Result<Finished> {
        let Self { file, path } = self;
        let file = file.into_inner().map_err(|error| Error::io(&path)(error.into_error()))?;
        file.as_file().sync_all().map_err(Error::io(&path))?;
        Ok(Finished { hidden: file.into_temp_path(), path })
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A whole file that is not visible yet, so that several can be published together.
#[derive(Debug)]
pub(crate) struct Finished {
    hidden: TempPath,
    path: PathBuf,
}

impl Finished {
    /// Gives the file its name, replacing any file that has it.
    pub(crate) fn publish(self) -> Result<()> {
        self.hidden.persist(&self.path).map_err(|error| Error::io(&self.path)(error.error))
    }
}

/// Writes `bytes` to `path` so that it holds the old contents or the new, never a part.
pub fn write_whole(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut draft = Draft::create(path.as_ref())?;
    draft.write_all(bytes.as_ref()).map_err(Error::io(path.as_ref()))?;
    draft.finish()?.publish()
}
