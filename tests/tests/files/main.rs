//! TFRecord files, Examples, the loader and checkpoints.

mod records;
