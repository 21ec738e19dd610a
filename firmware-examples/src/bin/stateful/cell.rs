//! A small gated recurrent cell. Its weights are made up: it stands in for a trained model.

use core::array::from_fn;

const INPUTS: usize = 3;
const UNITS: usize = 4;

pub type Step = [f32; INPUTS];
pub type State = [f32; UNITS];

/// The state before any step.
pub const REST: State = [0.0; UNITS];

const GATE: [[f32; INPUTS + UNITS]; UNITS] = [
    [0.4, -0.2, 0.1, 0.5, -0.3, 0.2, 0.1],
    [-0.3, 0.6, 0.2, -0.1, 0.4, 0.3, -0.2],
    [0.2, 0.1, -0.5, 0.3, 0.2, -0.4, 0.6],
    [-0.1, -0.4, 0.3, 0.2, -0.5, 0.1, 0.3],
];

const CANDIDATE: [[f32; INPUTS + UNITS]; UNITS] = [
    [0.7, 0.3, -0.4, 0.9, 0.2, -0.6, 0.1],
    [-0.5, 0.8, 0.2, -0.3, 0.8, 0.4, -0.5],
    [0.1, -0.6, 0.9, 0.5, -0.4, 0.7, 0.3],
    [0.6, 0.4, 0.3, -0.2, 0.6, -0.3, 0.8],
];

/// The state after one more step. libm gives the same bits on every processor.
pub fn next(state: &State, step: &Step) -> State {
    let weigh = |weights: &[f32]| -> f32 {
        weights.iter().zip(step.iter().chain(state)).map(|(weight, input)| weight * input).sum()
    };
    from_fn(|unit| {
        let gate = 1.0 / (1.0 + libm::expf(-weigh(&GATE[unit])));
        state[unit] + gate * (libm::tanhf(weigh(&CANDIDATE[unit])) - state[unit])
    })
}
