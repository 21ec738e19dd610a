//! Scoring a model by the events that a device would report.

use std::panic::resume_unwind;
use std::path::PathBuf;

use feedline::build::{self, EventFigures, EventReport, Located};
use feedline::device::Stream;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::build::{Lock, Tables, memory_logs};
use crate::device::{Model, stream_arrays};
use crate::errors::raise;
use crate::interrupt::stoppable;

#[pyclass(module = "feedline._native")]
pub struct EventEvaluation(build::EventEvaluation);

#[pymethods]
impl EventEvaluation {
    #[new]
    fn new(lock: &Lock, request: &str) -> PyResult<Self> {
        build::EventEvaluation::new(&lock.0, request).map(Self).map_err(raise)
    }

    fn read_built(&mut self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        stoppable(py, |look| self.0.read_built(&folder, &mut |_| look()))
    }

    fn read_unseen(&mut self, py: Python<'_>, logs: Tables<'_>) -> PyResult<()> {
        let logs = memory_logs(logs)?;
        stoppable(py, |look| self.0.read_unseen(logs, &mut |_| look()))
    }

    /// Which of the outputs of `model` has the scores.
    fn output(&self, model: &Model) -> PyResult<usize> {
        self.0.output(&model.0).map_err(raise)
    }

    /// `score` takes the parts of a stream, and gives its scores flat.
    fn run(
        &self,
        py: Python<'_>,
        split: &str,
        model: &Model,
        score: Py<PyAny>,
    ) -> PyResult<Report> {
        let mut score = |stream: Stream| {
            let scores = Python::attach(|py| -> PyResult<Vec<f32>> {
                let scores = score.call1(py, stream_arrays(py, stream))?;
                Ok(scores.extract::<PyReadonlyArray1<'_, f32>>(py)?.as_array().to_vec())
            });
            // The model's own exception goes back to Python as it is, in the way that Ctrl-C does.
            Ok(scores.unwrap_or_else(|exception| resume_unwind(Box::new(exception))))
        };
        let report =
            stoppable(py, |look| self.0.run(split, &model.0, &mut score, &mut |_| look()))?;
        let EventReport { figures, sweep, detections, missed, validation, detect, warnings } =
            report;
        let tuple = |it: Located| (it.file, it.time_s, it.class, it.score, it.is_false_alarm);
        Ok(Report {
            figures: Figures::of(&figures),
            sweep: sweep.iter().map(Figures::of).collect(),
            validation: validation.as_ref().map(Figures::of),
            detections: detections.into_iter().map(tuple).collect(),
            missed: missed.into_iter().map(tuple).collect(),
            detect,
            warnings,
        })
    }
}

/// These two become dicts.
#[derive(IntoPyObject)]
pub struct Report {
    figures: Figures,
    sweep: Vec<Figures>,
    validation: Option<Figures>,
    detections: Vec<(String, f64, usize, f64, bool)>,
    missed: Vec<(String, f64, usize, f64, bool)>,
    detect: String,
    warnings: Vec<String>,
}

#[derive(IntoPyObject)]
struct Figures {
    threshold: f64,
    hours: f64,
    found: u64,
    missed: u64,
    false_alarms: u64,
    false_alarms_per_hour: f64,
    latency_s: f64,
    false_alarms_per_hour_range: (f64, f64),
    found_share_range: (f64, f64),
    classes: Vec<(usize, Figures)>,
}

impl Figures {
    fn of(figures: &EventFigures) -> Self {
        let &EventFigures { threshold, hours, found, missed, false_alarms, latency_s, .. } =
            figures;
        Self {
            threshold,
            hours,
            found,
            missed,
            false_alarms,
            false_alarms_per_hour: figures.false_alarms_per_hour(),
            latency_s,
            false_alarms_per_hour_range: figures.false_alarms_per_hour_range().into(),
            found_share_range: figures.found_share_range().into(),
            classes: figures.classes.iter().map(|(class, own)| (*class, Self::of(own))).collect(),
        }
    }
}
