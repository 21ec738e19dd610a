//! The inputs and outputs of a `.tflite` file.

use super::flatbuffer::Table;
use super::operators::Operators;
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
    pub const TENSOR_NAME: usize = 3;
    pub const TENSOR_QUANTIZATION: usize = 4;
    pub const TENSOR_SHAPE_SIGNATURE: usize = 7;
    pub const QUANTIZATION_SCALE: usize = 2;
    pub const QUANTIZATION_ZERO_POINT: usize = 3;
    pub const FLOAT32: u8 = 0;
    pub const UINT8: u8 = 3;
    pub const INT16: u8 = 7;
    pub const INT8: u8 = 9;
}

const MAX_RANK: usize = 16;
const MAX_INPUTS: usize = 1024;
const MAX_NAME_LEN: usize = 256;

/// The inputs and outputs of a model's main graph, in the interpreter's order.
pub(super) struct Graph<'a> {
    pub inputs: Vec<Tensor>,
    pub outputs: Vec<Tensor>,
    pub operators: Operators<'a>,
}

pub(super) struct Tensor {
    /// Its number in the graph.
    pub index: usize,
    pub name: String,
    /// A dynamic dimension appears as 1.
    pub shape: Vec<usize>,
    /// Whether a dimension other than the batch is dynamic.
    pub has_open_dimension: bool,
    pub element: Type,
    pub quantizer: Option<Quantizer>,
}

pub(super) enum Type {
    Float32,
    Int8,
    Uint8,
    Int16,
    Other,
}

pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"TFL3")
}

impl<'a> Graph<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        if !has_signature(bytes) {
            let remedy = "give a `.tflite` file; for any other runtime, describe the input instead, \
                with `--input` or `feedline.Model(input=…)`";
            return Err(Error::data("this is not a TFLite model").with_remedy(remedy));
        }
        let damaged = || Error::new(ErrorKind::Corrupt, "the model is cut short or damaged");
        let model = Table::root(bytes).ok_or_else(damaged)?;
        let graphs = model.tables(schema::MODEL_SUBGRAPHS).ok_or_else(damaged)?;
        let graph = *graphs.first().ok_or_else(damaged)?;
        let tensor = |index: &[u8; 4]| {
            let index = u32::from_le_bytes(*index) as usize;
            Tensor::read(graph.nth_table(schema::SUBGRAPH_TENSORS, index)?, index)
        };
        let inputs = graph.scalars(schema::SUBGRAPH_INPUTS).ok_or_else(damaged)?;
        if !(1..=MAX_INPUTS).contains(&inputs.len()) {
            let count = inputs.len();
            return Err(Error::data(format!(
                "the model has {count} inputs, not 1 to {MAX_INPUTS}"
            )));
        }
        let outputs = graph.scalars(schema::SUBGRAPH_OUTPUTS).unwrap_or_default();
        Ok(Self {
            inputs: inputs.iter().map(tensor).collect::<Option<_>>().ok_or_else(damaged)?,
            // Outputs are used only to recognise state and to check the classes, so skip any that are
            // unreadable.
            outputs: outputs.iter().take(2 * MAX_INPUTS).filter_map(tensor).collect(),
            operators: Operators::read(model, &graphs).ok_or_else(damaged)?,
        })
    }
}

impl Tensor {
    fn read(tensor: Table<'_>, index: usize) -> Option<Self> {
        let dimensions = |field| {
            let dimensions = tensor.scalars(field).filter(|list| list.len() <= MAX_RANK)?;
            Some(dimensions.iter().map(|&bytes| i32::from_le_bytes(bytes)))
        };
        let shape = dimensions(schema::TENSOR_SHAPE)?.map(|size| usize::try_from(size).ok());
        let name = tensor.scalars::<1>(schema::TENSOR_NAME).unwrap_or_default().as_flattened();
        Some(Self {
            index,
            name: String::from_utf8_lossy(&name[..name.len().min(MAX_NAME_LEN)]).into_owned(),
            shape: shape.collect::<Option<_>>()?,
            has_open_dimension: dimensions(schema::TENSOR_SHAPE_SIGNATURE)
                .is_some_and(|sizes| sizes.skip(1).any(|size| size < 0)),
            element: match tensor.byte(schema::TENSOR_TYPE).unwrap_or(schema::FLOAT32) {
                schema::FLOAT32 => Type::Float32,
                schema::INT8 => Type::Int8,
                schema::UINT8 => Type::Uint8,
                schema::INT16 => Type::Int16,
                _ => Type::Other,
            },
            quantizer: quantizer(tensor),
        })
    }
}

fn quantizer(tensor: Table<'_>) -> Option<Quantizer> {
    let parameters = tensor.table(schema::TENSOR_QUANTIZATION)?;
    let [scale] = parameters.scalars(schema::QUANTIZATION_SCALE)? else { return None };
    let [zero_point] = parameters.scalars(schema::QUANTIZATION_ZERO_POINT)? else { return None };
    let zero_point = i64::from_le_bytes(*zero_point).try_into().ok()?;
    let quantizer = Quantizer::new(f32::from_le_bytes(*scale), zero_point);
    Scale::IDENTITY.with_quantizer(quantizer).is_valid().then_some(quantizer)
}
