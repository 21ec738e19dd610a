//! What the operators of a `.tflite` file show: state inside the model, and what its scores are.

use std::collections::{HashMap, HashSet};

use super::flatbuffer::Table;
use super::traits::{ModelState, ScoreKind};

/// Field numbers, from TFLite's `schema.fbs`.
mod field {
    pub const MODEL_OPERATOR_CODES: usize = 1;
    pub const CODE_DEPRECATED_BUILTIN: usize = 0;
    pub const CODE_BUILTIN: usize = 3;
    pub const SUBGRAPH_TENSORS: usize = 0;
    pub const SUBGRAPH_OPERATORS: usize = 3;
    pub const TENSOR_IS_VARIABLE: usize = 5;
    pub const OPERATOR_CODE_INDEX: usize = 0;
    pub const OPERATOR_INPUTS: usize = 1;
    pub const OPERATOR_OUTPUTS: usize = 2;
    pub const OPERATOR_OPTIONS: usize = 4;
    pub const CALL_ONCE_SUBGRAPH: usize = 0;
}

/// The longest chain of operators through which scores are followed back.
const MAX_DEPTH: usize = 64;

/// What an operator does, as far as it matters here.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It gives probabilities.
    Squashes,
    /// It gives weighted sums, unless this field of its options names an activation.
    Linear {
        activation: Option<usize>,
    },
    /// Its output is of the kind of its first input.
    Passes,
    /// It runs a recurrent layer over a whole window, with its state in variable tensors.
    WholeSequence,
    /// It runs one step of such a layer.
    OneStep,
    AssignsVariable,
    /// It runs a subgraph before the first window only.
    CallsOnce,
    Other,
}

impl Role {
    /// `code` is a `BuiltinOperator` of the schema.
    fn of(code: i32) -> Self {
        match code {
            // LOGISTIC, SOFTMAX
            14 | 25 => Self::Squashes,
            // FULLY_CONNECTED, CONV_2D, DEPTHWISE_CONV_2D, BATCH_MATMUL
            9 => Self::Linear { activation: Some(0) },
            3 => Self::Linear { activation: Some(3) },
            4 => Self::Linear { activation: Some(4) },
            126 => Self::Linear { activation: None },
            // DEQUANTIZE, QUANTIZE; RESHAPE, TRANSPOSE, SQUEEZE, EXPAND_DIMS
            6 | 114 | 22 | 39 | 43 | 70 => Self::Passes,
            // GATHER, STRIDED_SLICE, SLICE; MEAN, REDUCE_MAX
            36 | 45 | 65 | 40 | 82 => Self::Passes,
            // UNIDIRECTIONAL_ and BIDIRECTIONAL_SEQUENCE_RNN, and the same of LSTM
            35 | 46 | 44 | 52 => Self::WholeSequence,
            // LSTM, RNN, SVDF
            16 | 24 | 27 => Self::OneStep,
            // ASSIGN_VARIABLE, CALL_ONCE
            144 => Self::AssignsVariable,
            129 => Self::CallsOnce,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy)]
struct Operator<'a> {
    role: Role,
    table: Table<'a>,
}

impl<'a> Operator<'a> {
    /// The first of its inputs or outputs.
    fn first(&self, field: usize) -> Option<usize> {
        usize::try_from(i32::from_le_bytes(*self.table.scalars(field)?.first()?)).ok()
    }

    fn options(&self) -> Option<Table<'a>> {
        self.table.table(field::OPERATOR_OPTIONS)
    }
}

pub(super) struct Operators<'a> {
    /// The state inside the model.
    pub state: ModelState,
    /// The operator that makes each tensor of the main graph.
    makers: HashMap<usize, Operator<'a>>,
}

impl<'a> Operators<'a> {
    /// Those of `model`, whose subgraphs are `graphs`. `None` if they are damaged.
    pub fn read(model: Table<'a>, graphs: &[Table<'a>]) -> Option<Self> {
        let role = |code: &Table<'_>| {
            let deprecated = code.byte(field::CODE_DEPRECATED_BUILTIN).map(i32::from);
            Role::of(code.int(field::CODE_BUILTIN).max(deprecated).unwrap_or(0))
        };
        let roles: Vec<_> = model.tables(field::MODEL_OPERATOR_CODES)?.iter().map(role).collect();
        let operator = |table: Table<'a>| {
            let role = *roles.get(table.int(field::OPERATOR_CODE_INDEX).unwrap_or(0) as usize)?;
            Some(Operator { role, table })
        };

        let (mut all, mut has_variables) = (Vec::<Vec<_>>::new(), false);
        // Each table takes four bytes to point to. More are possible only if graphs share lists,
        // which would let a small file take hours.
        let mut tables_left = model.buffer_len() / 4;
        for graph in graphs {
            let tensors = graph.tables(field::SUBGRAPH_TENSORS)?;
            let operators = graph.tables(field::SUBGRAPH_OPERATORS)?;
            tables_left = tables_left.checked_sub(tensors.len() + operators.len())?;
            has_variables |= tensors.iter().any(|of| of.byte(field::TENSOR_IS_VARIABLE) > Some(0));
            all.push(operators.into_iter().map(operator).collect::<Option<_>>()?);
        }
        let made = |of: &Operator<'a>| Some((of.first(field::OPERATOR_OUTPUTS)?, *of));
        let makers = all.first()?.iter().filter_map(made).collect();
        Some(Self { state: state_of(&all, has_variables), makers })
    }

    /// What the values of `tensor` are, by the last operator that changed their meaning.
    pub fn scores(&self, mut tensor: usize) -> Option<ScoreKind> {
        for _ in 0..MAX_DEPTH {
            let maker = self.makers.get(&tensor)?;
            match maker.role {
                Role::Squashes => return Some(ScoreKind::Probabilities),
                Role::Linear { activation } => {
                    let fused = activation.and_then(|field| maker.options()?.byte(field));
                    return (fused.unwrap_or(0) == 0).then_some(ScoreKind::Logits);
                }
                Role::Passes => tensor = maker.first(field::OPERATOR_INPUTS)?,
                _ => return None,
            }
        }
        None
    }
}

/// `graphs` has the operators of each subgraph.
fn state_of(graphs: &[Vec<Operator<'_>>], has_variable_tensors: bool) -> ModelState {
    // A resource variable that is assigned only at the start is a constant.
    let calls = graphs.iter().flatten().filter(|operator| operator.role == Role::CallsOnce);
    let at_start: HashSet<_> =
        calls.filter_map(|call| call.options()?.int(field::CALL_ONCE_SUBGRAPH)).collect();
    let runs = |role: Role| {
        let for_each_window = (0..).zip(graphs).filter(|(index, _)| !at_start.contains(index));
        for_each_window.flat_map(|(_, graph)| graph).any(|operator| operator.role == role)
    };
    match has_variable_tensors {
        _ if runs(Role::AssignsVariable) => ModelState::Inside,
        // The converter fuses only stateless layers into such operators.
        true if runs(Role::WholeSequence) && !runs(Role::OneStep) => ModelState::LeftOver,
        true => ModelState::Inside,
        false => ModelState::None,
    }
}
