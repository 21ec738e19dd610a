use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::flatbuffer::Table;
use crate::feed::{Mismatch, Recipe};
use crate::recipe::Lock;
use crate::window::{Quantizer, Scale};
use crate::{Error, ErrorKind, Result};

/// Field numbers and tensor types, from TFLite's `schema.fbs`.
mod schema {
    pub const MODEL_SUBGRAPHS: usize = 2;
    pub const SUBGRAPH_TENSORS: usize = 0;
    pub const SUBGRAPH_INPUTS: usize = 1;
    pub const SUBGRAPH_OUTPUTS: usize = 2;
    pub const TENSOR_SHAPE: usize = 0;
    pub const TENSOR_TYPE: usize = 1;
    pub const TENSOR_QUANTIZATION: usize = 4;
    pub const QUANTIZATION_SCALE: usize = 2;
    pub const QUANTIZATION_ZERO_POINT: usize = 3;
    pub const FLOAT32: u8 = 0;
    pub const INT8: u8 = 9;
}

/// FlatBuffers cannot point further than this.
const MAX_LEN: u64 = 1 << 31;
const MAX_RANK: usize = 16;

/// What feedline needs to know of a model: its input.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    shape: Vec<usize>,
    quantizer: Option<Quantizer>,
    /// How many values its first output has, if that is known.
    pub(super) outputs: Option<usize>,
    path: Option<PathBuf>,
}

impl Model {
    /// A model whose input has `shape`, and is int8 under `quantizer` or else `f32`.
    pub fn new(shape: impl Into<Vec<usize>>, quantizer: Option<Quantizer>) -> Self {
        Self { shape: shape.into(), quantizer, outputs: None, path: None }
    }

    /// Reads the input of the `.tflite` file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut file, mut bytes) =
            (File::open(path).map_err(Error::io(path))?.take(8), Vec::new());
        file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        if has_signature(&bytes) {
            file.set_limit(MAX_LEN);
            file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        }
        let model = Self::from_tflite(&bytes).map_err(|error| error.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..model })
    }

    /// Reads the input of a `.tflite` file's `bytes`.
    pub fn from_tflite(bytes: &[u8]) -> Result<Self> {
        if !has_signature(bytes) {
            let remedy = "convert the model with `tf.lite.TFLiteConverter`";
            return Err(Error::data("this is not a TFLite model").with_remedy(remedy));
        }
        let damaged = || Error::new(ErrorKind::Corrupt, "the model is cut short or damaged");
        let graph =
            Table::root(bytes).and_then(|model| model.nth_table(schema::MODEL_SUBGRAPHS, 0));
        let graph = graph.ok_or_else(damaged)?;
        let tensor = |index: &[u8; 4]| {
            graph.nth_table(schema::SUBGRAPH_TENSORS, u32::from_le_bytes(*index) as usize)
        };
        let input = match graph.scalars(schema::SUBGRAPH_INPUTS).ok_or_else(damaged)? {
            [index] => tensor(index).ok_or_else(damaged)?,
            inputs => {
                return Err(Error::data(format!(
                    "the model has {} inputs, and windows fill one",
                    inputs.len()
                )));
            }
        };
        let quantizer = match input.byte(schema::TENSOR_TYPE).unwrap_or(schema::FLOAT32) {
            schema::FLOAT32 => None,
            schema::INT8 => Some(quantizer(input).ok_or_else(|| {
                Error::data(
                    "the model's int8 input does not have one scale above 0 and one zero point",
                )
            })?),
            _ => {
                let remedy = "convert it with `inference_input_type = tf.int8`";
                return Err(Error::data("the model's input is neither int8 nor float32")
                    .with_remedy(remedy));
            }
        };
        let output =
            graph.scalars(schema::SUBGRAPH_OUTPUTS).and_then(<[_]>::first).and_then(tensor);
        let outputs = output
            .and_then(shape)
            .and_then(|dims| dims.into_iter().try_fold(1, usize::checked_mul));
        Ok(Self { outputs, ..Self::new(shape(input).ok_or_else(damaged)?, quantizer) })
    }

    /// The shape of its input.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The scale and zero point of its input; `None` if that is `f32`.
    pub fn quantizer(&self) -> Option<Quantizer> {
        self.quantizer
    }

    /// Fails unless the input has the shape of the lock's windows.
    pub(super) fn check(&self, lock: &Lock) -> Result<()> {
        let channels = lock.channels(None);
        let fit =
            Recipe::<[f32], f32>::new(&channels, lock.windowing()).check_input(&self.shape, None);
        fit.map_err(|mismatch| {
            let remedy = match mismatch {
                Mismatch::ChannelMajor => "train on windows as `load.py` gives them, and transpose inside the model",
                _ => "train the model on this build's windows, or give the lock that it was trained from",
            };
            let error = Error::config(format!("{mismatch}: it is {:?}", self.shape)).with_remedy(remedy);
            self.path.iter().fold(error, Error::in_file)
        })
    }
}

fn has_signature(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"TFL3")
}

fn shape(tensor: Table<'_>) -> Option<Vec<usize>> {
    let dims = tensor.scalars(schema::TENSOR_SHAPE).filter(|dims| dims.len() <= MAX_RANK)?;
    dims.iter().map(|&dim| usize::try_from(i32::from_le_bytes(dim)).ok()).collect()
}

fn quantizer(tensor: Table<'_>) -> Option<Quantizer> {
    let parameters = tensor.table(schema::TENSOR_QUANTIZATION)?;
    let [scale] = parameters.scalars(schema::QUANTIZATION_SCALE)? else { return None };
    let [zero_point] = parameters.scalars(schema::QUANTIZATION_ZERO_POINT)? else { return None };
    let zero_point = i64::from_le_bytes(*zero_point).try_into().ok()?;
    let quantizer = Quantizer::new(f32::from_le_bytes(*scale), zero_point);
    Scale::IDENTITY.with_quantizer(quantizer).is_valid().then_some(quantizer)
}
