//! Assembling elements into batches.
