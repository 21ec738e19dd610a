//! What a device makes of frames, logs and captures. Arrays come flat, and Python shapes them.

use std::path::PathBuf;
use std::sync::Mutex;

use feedline::build;
use feedline::device::{self, Inputs, Replay, ScoreKind, Stream};
use feedline::signal::Design;
use feedline::window::Quantizer;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::build::{Lock, lines};
use crate::errors::raise;
use crate::interrupt::{abandonable, stoppable};

fn to_numpy(py: Python<'_>, inputs: Inputs) -> Bound<'_, PyAny> {
    match inputs {
        Inputs::Int8(samples) => PyArray1::from_vec(py, samples).into_any(),
        Inputs::Float(samples) => PyArray1::from_vec(py, samples).into_any(),
    }
}

/// The windows of a stream, and for each whether to reset the model before it, and to score it.
pub type StreamArrays<'py> = (Bound<'py, PyAny>, Flags<'py>, Flags<'py>);
type Flags<'py> = Bound<'py, PyArray1<bool>>;

pub fn stream_arrays(py: Python<'_>, stream: Stream) -> StreamArrays<'_> {
    let [resets, scored] = [stream.resets, stream.scored].map(|of| PyArray1::from_vec(py, of));
    (to_numpy(py, stream.inputs), resets, scored)
}

#[pyclass(frozen, module = "feedline._native")]
pub struct Model(pub device::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        device::Model::open(path).map(Self).map_err(raise)
    }

    /// `quantizer` is the scale and zero point of an int8 input.
    #[staticmethod]
    fn described(lock: &Lock, quantizer: Option<(f32, i8)>) -> Self {
        let quantizer = quantizer.map(|(scale, zero_point)| Quantizer::new(scale, zero_point));
        Self(device::Model::for_lock(&lock.0, quantizer))
    }

    /// This model, with what no file shows.
    fn stating(&self, channels_first: bool, streaming: bool) -> Self {
        Self(self.0.clone().with_channels_first(channels_first).with_streaming(streaming))
    }

    #[getter]
    fn has_state_inputs(&self) -> bool {
        self.0.streaming_input().is_some()
    }

    #[getter]
    fn is_streaming(&self) -> bool {
        self.0.state().is_streaming()
    }

    /// For each output, whether it has logits, if the model shows that.
    #[getter]
    fn logits(&self) -> Vec<Option<bool>> {
        let outputs = self.0.outputs().iter();
        outputs.map(|output| output.scores.map(|scores| scores == ScoreKind::Logits)).collect()
    }

    /// The windows that the device of `capture` gave this model, and the replay's warnings.
    fn captured<'py>(
        &self,
        py: Python<'py>,
        lock: &Lock,
        capture: PathBuf,
    ) -> PyResult<(StreamArrays<'py>, Vec<String>)> {
        let (lock, model) = (lock.0.clone(), self.0.clone());
        let (replay, stream) = abandonable(py, move || {
            let (replay, stream) = Replay::with_stream(&lock, &capture, &model)?;
            replay.verdict().map(|()| (replay, stream))
        })?;
        let (mut warnings, unchecked) = (lines(&replay.findings), replay.windows_unchecked);
        warnings.extend((unchecked > 0).then(|| {
            format!("windows that are not wholly in the capture, and are left out: {unchecked}")
        }));
        Ok((stream_arrays(py, stream), warnings))
    }
}

#[pyclass(module = "feedline._native")]
pub struct Feed {
    /// The mutex is never locked. It only makes this `Sync`, as every Python object must be.
    feed: Mutex<device::HostFeed>,
    /// For each channel of a frame, if the sensor gives counts.
    #[pyo3(get)]
    counts_per_unit: Option<Vec<f32>>,
}

#[derive(FromPyObject)]
enum AnyScores<'py> {
    Int8(PyReadonlyArray1<'py, i8>),
    Uint8(PyReadonlyArray1<'py, u8>),
    Float32(PyReadonlyArray1<'py, f32>),
}

impl Feed {
    fn get(&mut self) -> &mut device::HostFeed {
        self.feed.get_mut().expect("it is never locked")
    }
}

#[pymethods]
impl Feed {
    #[new]
    fn new(lock: &Lock, model: Option<&Model>) -> PyResult<Self> {
        let Lock(lock) = lock;
        let feed = device::HostFeed::new(lock, model.map(|model| &model.0)).map_err(raise)?;
        let channels = lock.signal().map_or_else(|| lock.channels(None), Design::channels);
        let counts = channels.iter().map(|channel| channel.scale().counts_per_unit());
        let counts_per_unit = lock.reads_counts().then(|| counts.collect());
        Ok(Self { feed: Mutex::new(feed), counts_per_unit })
    }

    fn channels(&mut self) -> Vec<String> {
        self.get().channels().to_vec()
    }

    fn push<'py>(&mut self, units: PyReadonlyArray1<'py, f32>) -> PyResult<Bound<'py, PyAny>> {
        // Other threads could write to the array while the GIL is released.
        let (py, units, feed) = (units.py(), units.as_array().to_vec(), self.get());
        Ok(to_numpy(py, py.detach(|| feed.push(&units)).map_err(raise)?))
    }

    fn push_counts<'py>(
        &mut self,
        counts: PyReadonlyArray1<'py, i16>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, counts, feed) = (counts.py(), counts.as_array().to_vec(), self.get());
        Ok(to_numpy(py, py.detach(|| feed.push_counts(&counts)).map_err(raise)?))
    }

    /// The class of each detection, and the frames up to it.
    fn detect(&mut self, scores: AnyScores<'_>) -> PyResult<Vec<(usize, u64)>> {
        let found = match scores {
            AnyScores::Int8(scores) => self.get().detect(&scores.as_array().to_vec()),
            AnyScores::Uint8(scores) => self.get().detect(&scores.as_array().to_vec()),
            AnyScores::Float32(scores) => self.get().detect(&scores.as_array().to_vec()),
        };
        Ok(found.map_err(raise)?.iter().map(|it| (it.class, it.frames)).collect())
    }

    fn lose(&mut self, lost: u32) -> PyResult<()> {
        self.get().lose(lost).map_err(raise)
    }

    fn restart(&mut self) -> PyResult<()> {
        self.get().restart().map_err(raise)
    }
}

/// A run's file, row, values, labels and targets.
type RecordedSequence<'py> = (String, u64, Floats<'py>, Bound<'py, PyArray1<i64>>, Floats<'py>);
type Floats<'py> = Bound<'py, PyArray1<f32>>;

#[pyclass(frozen, module = "feedline._native")]
pub struct LockedLogs(build::LockedLogs);

#[pymethods]
impl LockedLogs {
    #[new]
    fn new(py: Python<'_>, lock: &Lock, folder: PathBuf) -> PyResult<Self> {
        stoppable(py, |look| build::LockedLogs::open(&lock.0, folder, |_| look())).map(Self)
    }

    fn device_input<'py>(
        &self,
        py: Python<'py>,
        split: &str,
        model: &Model,
    ) -> PyResult<Bound<'py, PyAny>> {
        Ok(to_numpy(py, stoppable(py, |look| self.0.device_input(split, &model.0, |_| look()))?))
    }

    fn device_stream<'py>(
        &self,
        py: Python<'py>,
        split: &str,
        model: &Model,
    ) -> PyResult<StreamArrays<'py>> {
        let stream = stoppable(py, |look| self.0.device_stream(split, &model.0, |_| look()))?;
        Ok(stream_arrays(py, stream))
    }

    fn groups(&self, py: Python<'_>, split: &str, name: &str) -> PyResult<Vec<String>> {
        py.detach(|| self.0.groups(split, name)).map_err(raise)
    }

    fn sequences<'py>(&self, py: Python<'py>, split: &str) -> PyResult<Vec<RecordedSequence<'py>>> {
        let sequences = py.detach(|| self.0.sequences(split)).map_err(raise)?.into_iter();
        let convert = |build::RecordedSequence { file, row, values, labels, targets, .. }| {
            let [values, targets] = [values, targets].map(|floats| PyArray1::from_vec(py, floats));
            (file, row, values, PyArray1::from_vec(py, labels), targets)
        };
        Ok(sequences.map(convert).collect())
    }
}
