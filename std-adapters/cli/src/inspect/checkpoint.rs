//! `feedline inspect` on a checkpoint.

use std::io::Write;
use std::path::Path;

use feedline::checkpoint::{Checkpoint, TensorInfo};
use feedline::{Result, printable};
use serde_json::json;

/// Lists the tensors, and then checks their data: damage there is an error.
pub fn run(path: &Path, json: bool, out: &mut impl Write) -> Result<()> {
    let checkpoint = Checkpoint::open(path)?;
    let tensors: Vec<_> = checkpoint.tensors().collect();
    let dtype = |tensor: &TensorInfo| tensor.dtype.map_or("unsupported", |dtype| dtype.name());
    if json {
        let describe = |tensor: &TensorInfo| json!({ "name": tensor.name, "dtype": dtype(tensor), "shape": tensor.shape.dims() });
        let tensors: Vec<_> = tensors.iter().map(describe).collect();
        writeln!(out, "{:#}", json!({ "shards": checkpoint.shards(), "tensors": tensors }))?;
    } else {
        let (count, shards) = (tensors.len(), checkpoint.shards());
        writeln!(out, "Checkpoint of {count} tensors in {shards} data files\n")?;
        for tensor in &tensors {
            let shape = tensor.shape.to_string();
            writeln!(out, "{:9} {shape:16} {}", dtype(tensor), printable(&tensor.name))?;
        }
    }
    checkpoint.verify()
}
