//! Batches from TFRecord files.
