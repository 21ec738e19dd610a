//! Checkpoints that TensorFlow reads.
