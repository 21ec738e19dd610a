//! The adapter that makes batches. Its types are public in [`batch`](crate::batch).

mod assemble;
mod batches;
pub(crate) mod memory;
mod settings;

pub use assemble::{Assemble, Stack};
pub use batches::AssembledBatches;
pub use settings::Batching;
