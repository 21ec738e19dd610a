//! What `Iterator` lacks as a dataset.
