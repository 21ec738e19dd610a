//! A plain recurrent network, trained by back-propagation within each segment.

use std::array::from_fn;

use feedline::random::{self, Philox};

const UNITS: usize = 24;
const LEARNING_RATE: f32 = 0.1;

pub type State = [f32; UNITS];

/// The state before any character.
pub const REST: State = [0.0; UNITS];

/// A character and the one after it.
pub struct Step {
    pub input: usize,
    pub label: usize,
}

/// Rows of weights, with what Adagrad keeps for each.
struct Matrix {
    weights: Vec<State>,
    gradients: Vec<State>,
    squares: Vec<State>,
}

impl Matrix {
    fn new(rows: usize, rng: &mut Philox) -> Self {
        let mut small = |_| (random::below(rng, 2001) as f32 - 1000.0) / 10_000.0;
        let weights = (0..rows).map(|_| from_fn(&mut small)).collect();
        Self { weights, gradients: vec![REST; rows], squares: vec![[0.1; UNITS]; rows] }
    }

    fn times(&self, state: &State) -> Vec<f32> {
        self.weights.iter().map(|row| row.iter().zip(state).map(|(w, s)| w * s).sum()).collect()
    }

    /// Takes the `errors` of `times(state)` into the gradients, and adds `state`'s to `blame`.
    fn back(&mut self, state: &State, errors: &[f32], blame: &mut State) {
        for ((row, gradients), error) in self.weights.iter().zip(&mut self.gradients).zip(errors) {
            for unit in 0..UNITS {
                gradients[unit] += error * state[unit];
                blame[unit] += error * row[unit];
            }
        }
    }

    fn update(&mut self) {
        let (gradients, squares) =
            (self.gradients.as_flattened_mut(), self.squares.as_flattened_mut());
        for (at, weight) in self.weights.as_flattened_mut().iter_mut().enumerate() {
            let gradient = std::mem::take(&mut gradients[at]);
            squares[at] += gradient * gradient;
            *weight -= LEARNING_RATE * gradient / squares[at].sqrt();
        }
    }
}

pub struct Network {
    input: Matrix,
    recurrent: Matrix,
    output: Matrix,
}

impl Network {
    pub fn new(letters: usize, rng: &mut Philox) -> Self {
        let [input, recurrent, output] =
            [letters, UNITS, letters].map(|rows| Matrix::new(rows, rng));
        Self { input, recurrent, output }
    }

    pub fn next_state(&self, state: &State, input: usize) -> State {
        let carried = self.recurrent.times(state);
        from_fn(|unit| (carried[unit] + self.input.weights[input][unit]).tanh())
    }

    /// The likeliest next character.
    pub fn guess(&self, state: &State) -> usize {
        let scores = self.output.times(state);
        (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
    }

    /// Adds one segment's gradients. Returns the last state, and how many guesses were right.
    pub fn learn(&mut self, start: &State, steps: &[Step]) -> (State, usize) {
        let mut states = vec![*start];
        for (at, step) in steps.iter().enumerate() {
            states.push(self.next_state(&states[at], step.input));
        }

        let (mut blame, mut hits) = (REST, 0);
        for (at, step) in steps.iter().enumerate().rev() {
            let (before, after) = (&states[at], &states[at + 1]);
            hits += usize::from(self.guess(after) == step.label);
            let mut errors = softmax(self.output.times(after));
            errors[step.label] -= 1.0;
            self.output.back(after, &errors, &mut blame);

            let errors: State = from_fn(|unit| blame[unit] * (1.0 - after[unit] * after[unit]));
            let input = &mut self.input.gradients[step.input];
            input.iter_mut().zip(errors).for_each(|(gradient, error)| *gradient += error);
            blame = REST;
            self.recurrent.back(before, &errors, &mut blame);
        }
        (states[steps.len()], hits)
    }

    /// Applies the gradients of a batch.
    pub fn update(&mut self) {
        for matrix in [&mut self.input, &mut self.recurrent, &mut self.output] {
            matrix.update();
        }
    }
}

fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    scores
}
