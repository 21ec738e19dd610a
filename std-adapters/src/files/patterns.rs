//! From patterns to the files that they name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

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
