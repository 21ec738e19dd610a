//! Finds a recipe's log files, and the fields, labels and splits that their paths give.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::names;
use crate::recipe::path_pattern::{self, Fields, PathPattern};
use crate::recipe::{Input, Join, LabelFrom, Settings, Split};
use crate::{Error, Result, disk};

#[derive(Clone)]
pub(super) struct Logs<'a> {
    pub settings: &'a Settings,
    /// The recipe's folder.
    pub folder: PathBuf,
    pub files: Vec<Log>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Log {
    pub path: PathBuf,
    /// The file's size.
    pub bytes: u64,
    /// Its path from the recipe's folder, with `/` on every system.
    pub name: String,
    pub fields: Fields,
    /// The label that its path gives, if the recipe asks for that.
    pub label: Option<String>,
    /// Train, unless the whole file is held out.
    pub split: Split,
    /// For each join, the file that this log is joined with.
    pub partners: Vec<PathBuf>,
}

impl<'a> Logs<'a> {
    pub fn find(settings: &'a Settings, folder: &Path) -> Result<Self> {
        let input = &settings.input;
        let mut paths = disk::matching_under(folder, &input.files)?;
        let mut warnings = Vec::new();
        let splits = held_out_files(settings, folder, &mut paths, &mut warnings)?;
        let pattern = input.path_pattern.as_deref().map(PathPattern::new).transpose()?;
        let log = |path: &PathBuf| {
            let Some(metadata) = path.metadata().ok().filter(Metadata::is_file) else {
                return Err(Error::config("a log is opened more than once, so it must be a file"));
            };
            let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            let fields = pattern.as_ref().map_or(Ok(Fields::new()), |of| of.fields_of(path))?;
            let label = input.label.as_ref().and_then(|name| fields.get(name)).cloned();
            Ok(Log {
                path: path.clone(),
                bytes: metadata.len(),
                name: names::key(&name.replace(std::path::MAIN_SEPARATOR, "/")),
                label: label.or(label_of(path, input)?),
                fields,
                split: splits.get(path).copied().unwrap_or(Split::Train),
                partners: Vec::new(),
            })
        };
        let logs = paths.iter().map(|path| log(path).map_err(|error| error.in_file(path)));
        let mut files = logs.collect::<Result<Vec<_>>>()?;
        for join in &input.join {
            pair(&mut files, join, input, folder)?;
        }
        Ok(Self { settings, folder: folder.to_owned(), files, warnings })
    }

    pub fn includes(&self, path: &Path) -> bool {
        let path = real(path);
        let mut logs = self.files.iter().flat_map(|log| log.partners.iter().chain([&log.path]));
        logs.any(|log| log.file_name() == path.file_name() && real(log) == path)
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Maps each file that is held out whole to its split, and adds it to `paths` if it is missing.
fn held_out_files(
    settings: &Settings,
    folder: &Path,
    paths: &mut Vec<PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<HashMap<PathBuf, Split>> {
    let mut splits = HashMap::new();
    if Split::ALL.iter().all(|&split| settings.held_out_files(split).is_empty()) {
        return Ok(splits);
    }
    let mut known: HashMap<_, _> = paths.iter().map(|path| (real(path), path.clone())).collect();
    // A held-out pattern may also match joined files, which must not become logs of their own.
    let joined = settings.input.join.iter().flat_map(|join| &join.files);
    let joined: HashSet<_> =
        disk::matching_under(folder, joined)?.iter().map(|p| real(p)).collect();
    for split in Split::ALL {
        let (mut added, mut shared) = (Vec::new(), 0);
        for path in disk::matching_under(folder, settings.held_out_files(split))? {
            let real = real(&path);
            match known.get(&real) {
                Some(_) => shared += 1,
                None if joined.contains(&real) => continue,
                None => added.push(path.clone()),
            }
            let path = known.entry(real).or_insert(path);
            if splits.insert(path.clone(), split).is_some() {
                let cause = "both `validation_files` and `test_files` match this log";
                return Err(Error::config(cause).in_file(path));
            }
        }
        // Held-out logs that `files` does not match look accidental, unless it matches none of them
        // and they are in a separate folder.
        let folders: HashSet<_> = paths.iter().map(|path| path.parent()).collect();
        let strays = added.iter().filter(|path| shared > 0 || folders.contains(&path.parent()));
        let strays: Vec<_> = strays.map(|path| path.to_string_lossy()).collect();
        if !strays.is_empty() {
            warnings.push(format!(
                "`{}_files` brings in logs that `files` does not match: {}",
                split.name(),
                names::list(strays.iter().map(AsRef::as_ref))
            ));
        }
        paths.extend(added);
    }
    Ok(splits)
}

/// Gives each of `logs` its partner in `join`: the log whose path has the same fields.
fn pair(logs: &mut [Log], join: &Join, input: &Input, folder: &Path) -> Result<()> {
    if join.files.is_empty() {
        logs.iter_mut().for_each(|log| log.partners.push(log.path.clone()));
        return Ok(());
    }
    let pattern = join.path_pattern.as_ref().or(input.path_pattern.as_ref());
    let pattern = pattern.map(|pattern| PathPattern::new(pattern)).transpose()?;
    let own = logs.first().map(|log| &log.fields);
    let is_unknown = |name: &&String| own.is_some_and(|own| !own.contains_key(*name));
    if let Some(name) = pattern.iter().flat_map(|pattern| &pattern.names).find(is_unknown) {
        let cause =
            format!("the join's `path_pattern` has `{{{name}}}`, and that of [input] has not");
        let remedy =
            "logs pair by their fields, so name them alike, or leave out the join's pattern";
        return Err(Error::config(cause).with_remedy(remedy));
    }
    let cannot_tell = |path: &Path, other: &Path| {
        Error::config(format!(
            "nothing tells this log from {}, to join them rightly",
            other.display()
        ))
        .in_file(path)
        .with_remedy("give `path_pattern` fields that differ from one recording to the next")
    };
    let mut partners = HashMap::new();
    for path in disk::matching_under(folder, &join.files)? {
        let fields = pattern.as_ref().map_or(Ok(Fields::new()), |pattern| pattern.fields_of(&path));
        if let Some(other) = partners.insert(fields.map_err(|e| e.in_file(&path))?, path.clone()) {
            return Err(cannot_tell(&path, &other));
        }
    }
    let mut taken = HashMap::<Fields, PathBuf>::new();
    for log in logs {
        let mut fields = log.fields.clone();
        fields.retain(|name, _| pattern.iter().any(|pattern| pattern.names.contains(name)));
        let partner = partners.remove(&fields).ok_or_else(|| match taken.get(&fields) {
            Some(other) => cannot_tell(&log.path, other),
            None => no_partner(&log.path, &fields, &join.files),
        })?;
        log.partners.push(partner);
        taken.insert(fields, log.path.clone());
    }
    match partners.iter().min_by_key(|(_, path)| *path) {
        Some((fields, path)) => Err(no_partner(path, fields, &input.files)),
        None => Ok(()),
    }
}

fn no_partner(path: &Path, fields: &Fields, among: &[String]) -> Error {
    let (fields, among) =
        (path_pattern::describe(fields), names::list(among.iter().map(String::as_str)));
    Error::data(format!("this log has no partner: none of {among} has {fields}")).in_file(path)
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
    match names::key_fault(&label) {
        Some(fault) => Err(Error::data(format!("the label from this path {fault}"))),
        None => Ok(Some(label)),
    }
}
