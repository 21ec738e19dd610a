//! The files of a build, which become visible together once all are whole.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::logs::Logs;
use crate::files::{Draft, Finished};
use crate::format::example::Example;
use crate::format::tfrecord::{Compression, Writer};
use crate::recipe::{Lock, Settings};
use crate::{Error, Result};

const LOAD_PY: &str = include_str!("load.py");

pub(super) struct Output {
    /// The shards of each split, and how many windows they have been dealt.
    splits: Vec<(Vec<Writer>, usize)>,
    folder: Folder,
}

/// A folder that goes again if this build made it and left it empty.
struct Folder {
    path: PathBuf,
    is_new: bool,
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_new {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// The names of each split's files.
fn names(settings: &Settings, shards: Option<usize>) -> Vec<(&'static str, Vec<String>)> {
    let of_split = |split| match shards {
        None => vec![format!("{split}.tfrecord")],
        Some(count) => (0..count.min(super::MAX_SHARDS))
            .map(|shard| format!("{split}-{shard:05}-of-{count:05}.tfrecord"))
            .collect(),
    };
    let splits = ["train"].into_iter().chain(settings.split.as_ref().map(|_| "test"));
    splits.map(|split| (split, of_split(split))).collect()
}

fn all_names(lock: &Lock) -> Vec<String> {
    names(&lock.contents.recipe, lock.shards).into_iter().flat_map(|(_, names)| names).collect()
}

impl Output {
    pub fn create(path: &Path, logs: &Logs<'_>, shards: Option<usize>) -> Result<Self> {
        let folder = Folder { path: path.to_owned(), is_new: !path.exists() };
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let create = |name: String| {
            let path = path.join(name);
            if logs.includes(&path) {
                let error = Error::config("this is one of the logs, and would be overwritten");
                return Err(error
                    .in_file(path)
                    .with_remedy("choose another folder for the output"));
            }
            Writer::create(path, Compression::None)
        };
        let split = |(_, names): (_, Vec<_>)| {
            Ok((names.into_iter().map(create).collect::<Result<_>>()?, 0))
        };
        let splits = names(logs.settings, shards).into_iter().map(split).collect::<Result<_>>()?;
        Ok(Self { splits, folder })
    }

    pub fn write(&mut self, is_test: bool, example: &Example<'_>) -> Result<()> {
        let (shards, dealt) = &mut self.splits[usize::from(is_test)];
        let shard = *dealt % shards.len();
        *dealt += 1;
        shards[shard].write(example)
    }

    /// Returns the paths written.
    pub fn publish(self, lock: &Lock) -> Result<Vec<PathBuf>> {
        let folder = &self.folder.path;
        let earlier = Lock::open(folder.join(Lock::FILE_NAME)).map(|earlier| all_names(&earlier));
        let writers = self.splits.into_iter().flat_map(|(shards, _)| shards);
        let mut files = writers.map(Writer::finish_hidden).collect::<Result<Vec<_>>>()?;
        let mut names = all_names(lock);
        // The lock comes last, so that it never describes windows that are not there.
        for (name, text) in [("load.py", load_py(lock)), (Lock::FILE_NAME, lock.to_toml()?)] {
            let mut draft = Draft::create(&folder.join(name))?;
            draft.write_all(text.as_bytes()).map_err(Error::io(folder))?;
            files.push(draft.finish()?);
            names.push(name.to_owned());
        }
        let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
        if let Some(path) = paths.iter().find(|path| path.is_dir()) {
            return Err(Error::config("a folder has the name of this output file").in_file(path));
        }
        files.into_iter().try_for_each(Finished::publish)?;

        // Left behind, the shards of an earlier build would match `train*` too.
        for stale in earlier.unwrap_or_default().iter().filter(|name| !names.contains(name)) {
            let path = folder.join(stale);
            if path.exists() {
                fs::remove_file(&path).map_err(Error::io(&path))?;
            }
        }
        Ok(paths)
    }
}

/// The template with its constants filled in. JSON of text, numbers and lists is also Python.
fn load_py(lock: &Lock) -> String {
    let files: serde_json::Map<_, _> = names(&lock.contents.recipe, lock.shards)
        .into_iter()
        .map(|(split, names)| (split.to_owned(), json!(names)))
        .collect();
    let values = [
        ("FINGERPRINT", json!(format!("{:016x}", lock.fingerprint()))),
        ("SHAPE", json!(lock.window_shape())),
        ("CHANNELS", json!(lock.contents.recipe.input.channels)),
        ("LABELS", json!(lock.labels())),
        ("FILES", json!(files)),
    ];
    let fill = |line: &str| {
        let (target, _) = line.split_once(" = ")?;
        let (_, value) = values.iter().find(|(name, _)| target.split(':').next() == Some(name))?;
        Some(format!("{target} = {value}\n"))
    };
    LOAD_PY.lines().map(|line| fill(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}
