//! Expands glob patterns into files.
//!
//! The `glob` crate matches each name. Its walker is not used, since it cannot handle names that
//! are not UTF-8, and follows cycles of symbolic links.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::{Error, Result};

/// The files that match `patterns`: pattern by pattern, sorted within each, none twice.
///
/// As in a shell, `*`, `?`, `[a-z]` and `[!a-z]` match within one name, and `**` any number of
/// folders. Letter case counts, and only a dot matches the dot that hides a file.
/// A pattern that is the name of a file means that file, whatever characters it has.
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
            if seen.insert(file.real.unwrap_or_else(|| real(&file.path))) {
                files.push(file.path);
            }
        }
    }
    Ok(files)
}

/// The files in `folder` and below it, sorted, but for hidden ones.
///
/// No part of the API: public for the `feedline` command.
#[doc(hidden)]
pub fn within(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = Walk::run(folder, &parts(Path::new("**")), true)?;
    Ok(files.into_iter().map(|file| file.path).collect())
}

struct Found {
    path: PathBuf,
    /// The canonical path, if its folder's listing shows it to be a plain file. Asking the system
    /// for it takes a call for each part of the path.
    real: Option<PathBuf>,
}

fn expand(folder: &Path, pattern: &Path) -> Result<Vec<Found>> {
    let literal = folder.join(pattern);
    if literal.is_dir() {
        return Err(Error::config("this is a folder").with_remedy("add `/*` to read its files"));
    }
    if literal.exists() {
        return Ok(vec![Found { path: literal, real: None }]);
    }
    let parts = parts(pattern);
    let files = Walk::run(folder, &parts, true)?;
    if !files.is_empty() {
        return Ok(files);
    }
    let error = Error::config("no such file, and none matches it as a pattern");
    Err(match Walk::run(folder, &parts, false).unwrap_or_default().first() {
        Some(near) => {
            error.with_remedy(format!("letter case counts, as in {}", near.path.display()))
        }
        None => error,
    })
}

/// What lies between two slashes of a pattern.
enum Part<'a> {
    Literal(&'a OsStr),
    Wild(Pattern),
    AnyFolders,
}

fn parts(pattern: &Path) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for component in pattern.components().filter(|&component| component != Component::CurDir) {
        let text = component.as_os_str().to_string_lossy();
        let is_wild = matches!(component, Component::Normal(_)) && text.contains(['*', '?', '[']);
        match (&*text, parts.last()) {
            ("**", Some(Part::AnyFolders)) => {}
            ("**", _) => parts.push(Part::AnyFolders),
            _ if is_wild => parts.push(Part::Wild(name_pattern(&text))),
            _ => parts.push(Part::Literal(component.as_os_str())),
        }
    }
    if matches!(parts.last(), Some(Part::AnyFolders)) {
        parts.push(Part::Wild(name_pattern("*")));
    }
    parts
}

/// A shell's pattern for one name, in the spelling of the `glob` crate.
fn name_pattern(text: &str) -> Pattern {
    let spellings = [
        ("[^", "[!"),
        ("[:digit:]", "0-9"),
        ("[:lower:]", "a-z"),
        ("[:upper:]", "A-Z"),
        ("[:alpha:]", "a-zA-Z"),
        ("[:alnum:]", "a-zA-Z0-9"),
    ];
    let text = spellings.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let mut chars: Vec<_> = text.chars().collect();
    chars.dedup_by(|a, b| *a == '*' && *b == '*');
    // The only possible error now is an unclosed `[`. Escape it, as shells match it literally.
    loop {
        match Pattern::new(&String::from_iter(&chars)) {
            Ok(pattern) => return pattern,
            Err(fault) => _ = chars.splice(fault.pos..=fault.pos, ['[', '[', ']']),
        }
    }
}

struct Walk {
    options: MatchOptions,
    /// The canonical path of each folder listed, with the number of pattern parts left. Without
    /// this, symbolic links could make the walk take exponential time.
    listed: HashSet<(PathBuf, usize)>,
    files: Vec<Found>,
}

impl Walk {
    fn run(folder: &Path, parts: &[Part<'_>], case_sensitive: bool) -> Result<Vec<Found>> {
        // `*` passes over hidden files: editors and macOS leave them beside data.
        let options = MatchOptions {
            case_sensitive,
            require_literal_leading_dot: true,
            ..Default::default()
        };
        let mut walk = Self { options, listed: HashSet::new(), files: Vec::new() };
        walk.visit(folder.to_owned(), parts)?;
        Ok(walk.files)
    }

    /// Gathers the files that `parts` lead to from `path`.
    fn visit(&mut self, path: PathBuf, parts: &[Part<'_>]) -> Result<()> {
        match parts {
            // Keep a broken link, so that reading it fails instead of silently losing data.
            [] if path.metadata().map_or(path.is_symlink(), |found| !found.is_dir()) => {
                self.files.push(Found { path, real: None });
            }
            [] => {}
            [Part::Literal(name), rest @ ..] => self.visit(path.join(name), rest)?,
            [Part::AnyFolders, rest @ ..] => self.visit_any_folders(&path, parts, rest)?,
            [part, rest @ ..] => {
                for (name, entry) in self.list(&path, parts)? {
                    if self.matches(part, &name) {
                        self.visit_entry(entry, rest)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn visit_entry(&mut self, entry: Found, parts: &[Part<'_>]) -> Result<()> {
        if parts.is_empty() && entry.real.is_some() {
            self.files.push(entry);
            return Ok(());
        }
        self.visit(entry.path, parts)
    }

    /// `parts` is `**` and then `rest`.
    fn visit_any_folders(&mut self, path: &Path, parts: &[Part], rest: &[Part]) -> Result<()> {
        for (name, entry) in self.list(path, parts)? {
            let (child, is_file) = (entry.path.clone(), entry.real.is_some());
            if self.matches(&rest[0], &name) {
                self.visit_entry(entry, &rest[1..])?;
            }
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            if !is_file && !is_hidden && child.is_dir() && !leads_up(&child) {
                self.visit(child, parts)?;
            }
        }
        Ok(())
    }

    fn matches(&self, part: &Part<'_>, name: &OsStr) -> bool {
        match part {
            Part::Literal(literal) => name == *literal,
            Part::Wild(pattern) => pattern.matches_with(&name.to_string_lossy(), self.options),
            Part::AnyFolders => false,
        }
    }

    /// The entries of `path`, by name; none if it is no folder, or was listed for `parts` before.
    fn list(&mut self, path: &Path, parts: &[Part<'_>]) -> Result<BTreeMap<OsString, Found>> {
        let folder = path.join(".");
        let real_folder = folder.is_dir().then(|| real(&folder));
        let is_new = |real: &PathBuf| self.listed.insert((real.clone(), parts.len()));
        let Some(real_folder) = real_folder.filter(is_new) else { return Ok(BTreeMap::new()) };
        let named = |entry: fs::DirEntry| {
            let (name, is_file) =
                (entry.file_name(), entry.file_type().is_ok_and(|it| it.is_file()));
            let real = is_file.then(|| real_folder.join(&name));
            (name.clone(), Found { path: path.join(name), real })
        };
        let entries = fs::read_dir(folder).map_err(Error::io(path))?;
        entries.map(|entry| entry.map(named).map_err(Error::io(path))).collect()
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Whether `folder` is a link to a folder that contains it.
fn leads_up(folder: &Path) -> bool {
    folder.is_symlink() && real(super::folder_of(folder)).starts_with(real(folder))
}
