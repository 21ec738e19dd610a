//! Sorts the files that `init` is given into logs and the things that lie beside them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::paths::name;
use crate::files::{self, FileKind};
use crate::log::guess::hints;
use crate::log::sound_by_name;
use crate::{Error, Result};

pub(super) const INFO_LABELS: &str = "info.labels";

/// Words in the names of files that describe a data set.
const ABOUT: &str = "readme license licence citation changelog list";
const LABELS: &str =
    "labels annotations annotation meta metadata manifest info subjects participants";

/// The extensions of text that is no data.
const PROSE: &str = "md py ipynb m r c h cpp ino sh ini yaml yml";

pub(super) struct Found {
    pub logs: Vec<PathBuf>,
    /// Text beside them, which may say what their labels are.
    pub tables: Vec<PathBuf>,
    /// The patterns that were given, if they match the logs and no more.
    pub patterns: Option<Vec<String>>,
}

impl Found {
    /// `arguments` are files, patterns and folders.
    pub fn among(arguments: &[PathBuf]) -> Result<Self> {
        let (folders, patterns): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.is_dir());
        let mut all = files::matching(&patterns)?;
        let is_expanded = all == arguments;
        for folder in &folders {
            all.extend(files::within(folder)?);
        }
        let plain = |path: &PathBuf| path.strip_prefix(".").unwrap_or(path).to_owned();
        let all: Vec<_> = all.iter().map(plain).collect();

        // Files that were named one by one are logs, unless they lie beside sound.
        let is_mixed = !folders.is_empty() || all.iter().any(|path| sound_by_name(path).is_some());
        let (logs, others) = match is_mixed {
            true => commonest_kind(&all)?,
            false => all.iter().cloned().partition(|path| !path.ends_with(INFO_LABELS)),
        };
        if logs.is_empty() {
            let first = arguments.first().ok_or_else(|| Error::config("no log was given"))?;
            return Err(Error::data("there is no log here").in_file(first));
        }
        let is_exact = folders.is_empty() && others.is_empty() && !is_expanded;
        let patterns = patterns.iter().map(|pattern| pattern.to_string_lossy().into()).collect();
        let is_data =
            |path: &PathBuf| !is_about(path) && FileKind::of(path).is_ok_and(FileKind::is_log);
        let tables = others.into_iter().filter(is_data).collect();
        Ok(Self { logs, tables, patterns: is_exact.then_some(patterns) })
    }
}

fn is_about(path: &Path) -> bool {
    let is_prose =
        |extension: &OsStr| PROSE.split(' ').any(|it| extension.eq_ignore_ascii_case(it));
    hints::has(&name(path), ABOUT) || path.extension().is_some_and(is_prose)
}

/// The logs among `paths`, and the others. They are all the sound, or else all files with the
/// extension that most logs have.
fn commonest_kind(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let is_sound = |path: &PathBuf| sound_by_name(path).is_some();
    if paths.iter().any(is_sound) {
        return Ok(paths.iter().cloned().partition(is_sound));
    }
    let extension = |path: &Path| {
        let name = name(path).to_lowercase();
        // An export from Edge Impulse may have both.
        name.trim_end_matches(".gz").rsplit_once('.').map(|(_, last)| last.replace("cbor", "json"))
    };
    let may_be_log = |path: &&PathBuf| !is_about(path) && !hints::has(&name(path), LABELS);
    let mut by_extension = BTreeMap::<_, Vec<_>>::new();
    for path in paths.iter().filter(may_be_log) {
        by_extension.entry(extension(path)).or_default().push(path);
    }
    let mut kinds: Vec<_> = by_extension.into_iter().collect();
    kinds.sort_by_key(|(_, paths)| std::cmp::Reverse(paths.len()));

    let is_read =
        |(_, paths): &&(_, Vec<&PathBuf>)| FileKind::of(paths[0]).is_ok_and(FileKind::is_log);
    let Some((chosen, _)) = kinds.iter().find(is_read) else {
        // Arrays and archives say more of what to do next than pictures do.
        let firsts =
            kinds.iter().filter_map(|(_, paths)| Some((FileKind::of(paths[0]).ok()?, paths[0])));
        return match firsts.min_by_key(|(kind, _)| !kind.may_hold_logs()) {
            Some((kind, path)) => Err(kind.refusal("a sensor log").in_file(path)),
            None => Ok(Default::default()),
        };
    };
    Ok(paths.iter().cloned().partition(|path| may_be_log(&path) && extension(path) == *chosen))
}
