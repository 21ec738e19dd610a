//! Reads a model from a `.tflite` file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::graph::{self, Graph, Tensor, Type};
use super::{Model, ModelOutput, ModelState, ScoreType};
use crate::recipe::Contract;
use crate::window::Quantizer;
use crate::{Error, Result, printable};

/// The maximum size of a FlatBuffer.
const MAX_LEN: u64 = 1 << 31;

impl Model {
    /// Reads the `.tflite` file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut file, mut bytes) =
            (File::open(path).map_err(Error::io(path))?.take(8), Vec::new());
        file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        if graph::has_signature(&bytes) {
            file.set_limit(MAX_LEN);
            file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        }
        let model = Self::from_tflite(&bytes).map_err(|error| error.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..model })
    }

    /// Reads a `.tflite` file's `bytes`.
    ///
    /// Any further input must be state, and so have an output of the same shape.
    pub fn from_tflite(bytes: &[u8]) -> Result<Self> {
        let Graph { inputs, outputs, operators } = Graph::read(bytes)?;
        let (windows, results) = set_state_apart(&inputs, outputs)?;
        let input = &inputs[windows];
        let output = |of: Tensor| ModelOutput {
            scores: operators.scores(of.index),
            score_type: score_type(&of),
            shape: of.shape,
        };
        Ok(Self {
            has_open_dimension: input.has_open_dimension,
            fingerprint: fingerprint_in(&input.name),
            state: if inputs.len() > 1 { ModelState::Inputs { windows } } else { operators.state },
            outputs: Some(results.into_iter().map(output).collect()),
            ..Self::new(input.shape.clone(), quantizer_of(input)?)
        })
    }
}

/// Which input takes the windows, and the outputs that are not state.
fn set_state_apart(inputs: &[Tensor], mut outputs: Vec<Tensor>) -> Result<(usize, Vec<Tensor>)> {
    if let [_] = inputs {
        return Ok((0, outputs));
    }
    let named = inputs.iter().position(|input| fingerprint_in(&input.name).is_some());
    let mut unpaired = Vec::from_iter(named);
    for (index, input) in inputs.iter().enumerate().filter(|&(index, _)| Some(index) != named) {
        match outputs.iter().position(|output| output.shape == input.shape) {
            Some(next_state) => _ = outputs.remove(next_state),
            None => unpaired.push(index),
        }
    }
    let has_twin =
        |index: usize| inputs.iter().filter(|i| i.shape == inputs[index].shape).count() > 1;
    let (cause, remedy) = match unpaired[..] {
        [index] if named.is_some() || !has_twin(index) => return Ok((index, outputs)),
        [] | [_] => (
            "their shapes do not tell which".to_owned(),
            "give that one the name `data.input_name`, or `INPUT_NAME` of `load.py`",
        ),
        _ => {
            let name = |&index: &usize| format!("`{}`", printable(&inputs[index].name));
            let names: Vec<_> = unpaired.iter().map(name).collect();
            (
                format!("none of {} is state, which has an output of its shape", names.join(", ")),
                "join the inputs as channels of one, or return each state as an output",
            )
        }
    };
    let cause = format!("the model has {} inputs, and windows fill one: {cause}", inputs.len());
    Err(Error::data(cause).with_remedy(remedy))
}

/// Searches inside `name`, since the converter adds a prefix and a suffix, as in
/// `serving_default_feedline_0123…ef:0`.
fn fingerprint_in(name: &str) -> Option<u64> {
    let (_, rest) = name.split_once(Contract::NAME_PREFIX)?;
    let digits = rest.split(|c: char| !c.is_ascii_hexdigit()).next().filter(|d| d.len() == 16)?;
    u64::from_str_radix(digits, 16).ok()
}

fn score_type(output: &Tensor) -> Option<ScoreType> {
    let is_in_256ths =
        |zero_point| output.quantizer == Some(Quantizer::new(1.0 / 256.0, zero_point));
    match output.element {
        Type::Float32 => Some(ScoreType::Float32),
        Type::Int8 if is_in_256ths(-128) => Some(ScoreType::Int8),
        Type::Uint8 if is_in_256ths(0) => Some(ScoreType::Uint8),
        _ => None,
    }
}

fn quantizer_of(input: &Tensor) -> Result<Option<Quantizer>> {
    let remedy = match input.element {
        Type::Float32 => return Ok(None),
        Type::Int8 => {
            let cause = "the model's int8 input does not have one scale above 0 and one zero point";
            return input.quantizer.map(Some).ok_or_else(|| Error::data(cause));
        }
        // With 16-bit activations, the converter refuses an int8 input.
        Type::Int16 => "convert it again with a float32 input",
        Type::Uint8 | Type::Other => "convert it again with an int8 input",
    };
    Err(Error::data("the model's input is neither int8 nor float32").with_remedy(remedy))
}
