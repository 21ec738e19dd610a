//! The string and lookup helpers, against TensorFlow's recorded answers and its own scenarios.

mod recorded;
mod scenarios;
