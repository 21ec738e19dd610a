//! Building a data set, and what its lock says.

use std::path::PathBuf;

use feedline::build::{Build, plot};
use feedline::log::MemoryLog;
use feedline::tensor::{Bytes, Dense, DenseBuf};
use feedline::{Error, Finding, FindingKind, Place, recipe};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::errors::raise;
use crate::interrupt::{abandonable, stoppable};

#[derive(FromPyObject)]
pub enum Recipe {
    Path(PathBuf),
    /// Dotted names, with their values in TOML.
    Keys(Vec<(String, String)>),
}

#[derive(FromPyObject)]
pub enum Column<'py> {
    Float32(PyReadonlyArray1<'py, f32>),
    Float64(PyReadonlyArray1<'py, f64>),
    Integer(PyReadonlyArray1<'py, i64>),
    Time((PyReadonlyArray1<'py, i64>,)),
    Text(Vec<String>),
}

/// Logs by their names, each with its columns by theirs.
pub type Tables<'py> = Vec<(String, Vec<(String, Column<'py>)>)>;

pub fn memory_logs(tables: Tables<'_>) -> PyResult<Vec<(String, MemoryLog)>> {
    let convert = |(name, columns): (String, Vec<_>)| {
        let log = columns.iter().try_fold(MemoryLog::new(), add_column);
        let log = log.map_err(|error| raise(error.in_file(&name)))?;
        Ok((name, log))
    };
    tables.into_iter().map(convert).collect()
}

/// Each fold's value and folder, and the warnings.
type Built = (Vec<(String, PathBuf)>, Vec<String>);

/// Builds `recipe` into `folder`, or each of its `folds` into a folder there.
#[pyfunction]
pub fn build(
    py: Python<'_>,
    recipe: Recipe,
    folder: PathBuf,
    shards: Option<usize>,
    allow: Vec<String>,
    logs: Tables<'_>,
    folds: Option<String>,
) -> PyResult<Built> {
    let (allowed, logs) = (kinds(&allow)?, memory_logs(logs)?);
    stoppable(py, |look_for_ctrl_c| {
        let build = open(&recipe)?.allowing(allowed).on_progress(|_| look_for_ctrl_c());
        let build = logs.into_iter().fold(build, |build, (name, log)| build.log(&name, log));
        let build = shards.into_iter().fold(build, Build::shards);
        let Some(column) = folds else {
            return Ok((Vec::new(), lines(&build.write(folder)?.warnings)));
        };
        let (mut folders, mut warnings) = (Vec::new(), Vec::new());
        for (value, report) in build.write_folds(&column, folder)? {
            let stage = format!("fold {value}");
            warnings.extend(report.warnings.into_iter().map(|finding| finding.in_stage(&stage)));
            folders.push((value, report.written[0].with_file_name("")));
        }
        Ok((folders, lines(&warnings)))
    })
}

fn open<'a>(recipe: &Recipe) -> feedline::Result<Build<'a>> {
    let keys = match recipe {
        Recipe::Path(path) => return Build::open(path),
        Recipe::Keys(keys) => keys,
    };
    let lines: Vec<_> = keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    // A dict has no lines, so an error names the key in their place.
    Build::from_toml(&lines.concat()).map_err(|error| match error.place() {
        Some(place @ Place::Cell { line, .. }) => {
            let is_missing = error.to_string().contains("missing key");
            let key = keys.get(line as usize - 1).filter(|_| !is_missing);
            let key = key.map(|(key, _)| format!("`{key}`: ")).unwrap_or_default();
            Error::new(error.kind(), error.to_string().replacen(&format!("{place}: "), &key, 1))
        }
        _ => error,
    })
}

fn add_column(
    log: MemoryLog,
    (name, column): &(String, Column<'_>),
) -> feedline::Result<MemoryLog> {
    let whole = "the package makes its arrays contiguous";
    match column {
        Column::Float32(values) => log.column(name, Dense::vector(values.as_slice().expect(whole))),
        Column::Float64(values) => log.column(name, Dense::vector(values.as_slice().expect(whole))),
        Column::Integer(values) => log.column(name, Dense::vector(values.as_slice().expect(whole))),
        Column::Time((times,)) => log.times(name, times.as_slice().expect(whole)),
        Column::Text(cells) => {
            let cells: Vec<_> = cells.iter().map(String::as_str).collect();
            log.column(name, DenseBuf::<Bytes>::from_nested(&cells[..])?.view())
        }
    }
}

fn kinds(names: &[String]) -> PyResult<Vec<FindingKind>> {
    names.iter().map(|name| name.parse().map_err(raise)).collect()
}

/// `warnings` as the command prints them.
pub fn lines(warnings: &[Finding]) -> Vec<String> {
    Finding::merged(warnings).iter().map(Finding::to_string).collect()
}

#[pyclass(frozen, module = "feedline._native")]
pub struct Lock(pub recipe::Lock);

#[pymethods]
impl Lock {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        recipe::Lock::open(path).map(Self).map_err(raise)
    }

    /// This lock, with findings of these kinds allowed.
    fn allowing(&self, kinds: Vec<String>) -> PyResult<Self> {
        Ok(Self(self.0.clone().allowing(self::kinds(&kinds)?)))
    }

    /// Some windows of each class in `files`, as SVG.
    fn plot(&self, py: Python<'_>, files: Vec<PathBuf>) -> PyResult<String> {
        let lock = self.0.clone();
        abandonable(py, move || plot(&lock, &files))
    }

    #[getter]
    fn fingerprint(&self) -> String {
        format!("{:016x}", self.0.fingerprint())
    }

    #[getter]
    fn input_name(&self) -> String {
        self.0.input_name()
    }

    #[getter]
    fn labels(&self) -> &[String] {
        self.0.labels()
    }

    #[getter]
    fn targets(&self) -> &[String] {
        self.0.targets()
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.window_shape().into()
    }

    #[getter]
    fn hop(&self) -> Option<usize> {
        (!self.0.has_trigger()).then(|| self.0.windowing().hop())
    }

    #[getter]
    fn rate_hz(&self) -> Option<f64> {
        self.0.rate_hz()
    }

    /// The name, mean and deviation of each column of a window.
    #[getter]
    fn columns(&self) -> Vec<(String, f32, f32)> {
        let columns = self.0.channels(None).into_iter();
        columns.map(|c| (c.name().to_owned(), c.scale().mean(), c.scale().deviation())).collect()
    }

    /// The windows of train, validation and test.
    #[getter]
    fn windows(&self) -> (u64, u64, u64) {
        (self.0.train_windows(), self.0.validation_windows().unwrap_or(0), self.0.test_windows())
    }
}
