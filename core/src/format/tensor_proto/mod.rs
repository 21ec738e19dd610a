//! TensorProto: one tensor.
