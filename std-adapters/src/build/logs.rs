//! The files that a recipe names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::keys;
use crate::log::names;
use crate::recipe::{Input, LabelFrom, Settings};
use crate::{Error, Result, files};

pub(super) struct Logs<'a> {
    pub settings: &'a Settings,
    pub files: Vec<Log>,
}

pub(super) struct Log {
    pub path: PathBuf,
    /// Its path from the recipe's folder, with `/` on every system.
    pub name: String,
    /// The label that its name gives, if the recipe asks for that.
    pub label: Option<String>,
    pub is_held_out: bool,
}

impl<'a> Logs<'a> {
    pub fn find(settings: &'a Settings, folder: &Path) -> Result<Self> {
        let test_files = settings.split.as_ref().map_or(&[][..], |split| &split.test_files);
        let held_out = files::matching_under(folder, test_files)?;
        let held_out: HashSet<_> = held_out.iter().map(|path| real(path)).collect();
        // Held-out files are read whether or not `files` matches them too.
        let paths = files::matching_under(folder, settings.input.files.iter().chain(test_files))?;
        let log = |path: PathBuf| {
            if !path.is_file() {
                let error =
                    Error::config("a log is read twice, so it must be a file").in_file(path);
                return Err(error);
            }
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
            let name = names::key(&name.replace(std::path::MAIN_SEPARATOR, "/"));
            let label = label_of(&path, &settings.input).map_err(|error| error.in_file(&path))?;
            Ok(Log { name, label, is_held_out: held_out.contains(&real(&path)), path })
        };
        Ok(Self { settings, files: paths.into_iter().map(log).collect::<Result<_>>()? })
    }

    pub fn includes(&self, path: &Path) -> bool {
        let path = real(path);
        self.files
            .iter()
            .any(|log| log.path.file_name() == path.file_name() && real(&log.path) == path)
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn label_of(path: &Path, input: &Input) -> Result<Option<String>> {
    let (named, default_ends) = match input.label_from {
        None => return Ok(None),
        Some(LabelFrom::FileName) => (path.to_owned(), "."),
        Some(LabelFrom::FolderName) => (real(&path.with_file_name(".")), ""),
    };
    let name = named.file_name().unwrap_or_default().to_string_lossy();
    let ends =
        |c| default_ends.contains(c) || input.label_ends_at.iter().any(|ends| ends.contains(c));
    let label = names::key(name.split(ends).next().unwrap_or_default());
    match keys::fault(&label) {
        Some(fault) => Err(Error::data(format!("the label from this path {fault}"))),
        None => Ok(Some(label)),
    }
}
