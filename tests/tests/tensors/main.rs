//! Dense, sparse and ragged tensors, and `TensorProto`.

mod builders;
mod cases;
mod decoding;
mod limits;
mod model;
mod scenarios;
mod tensorflow;
