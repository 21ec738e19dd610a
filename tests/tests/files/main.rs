//! TFRecord files, Examples, the loader and checkpoints.

mod checkpoints;
mod examples;
mod features;
mod loading;
mod records;
mod resuming;
mod support;
