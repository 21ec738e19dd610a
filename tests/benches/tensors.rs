//! Sparse and ragged index arithmetic beside TensorFlow's kernels, on the same data.
//!
//! Our times include validating the input views, which TensorFlow does inside its kernels.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use feedline::buffer::{Heap, List};
use feedline::tensor::{Ragged, Sparse, SparseBuilder, TensorError};
use feedline_tests::{seeded, succeed, tensorflow};
use rand::RngExt;
use rand::seq::SliceRandom;

const SIZES: [usize; 2] = [1_000, 1_000_000];
/// Calls and rounds are the same as in `bench_tensors.py`.
const FEWEST_CALLS: usize = 3;
const OPERATIONS: [&str; 4] =
    ["sparse reorder", "sparse stack", "sparse to dense", "ragged to dense"];

/// A matrix of `f32` with about a tenth of its places filled, and 50 entries in the average row.
struct Data {
    shape: [usize; 2],
    values: Vec<f32>,
    ordered: Vec<i64>,
    shuffled: Vec<i64>,
    /// The second coordinate of each entry of `ordered`.
    columns: Vec<i64>,
    splits: Vec<i64>,
}

impl Data {
    fn new(entries: usize) -> Self {
        let (mut rng, shape) = (seeded(1), [entries / 50, 500]);
        let mut indices: Vec<[i64; 2]> =
            (0..entries as i64 * 10).map(|place| [place / 500, place % 500]).collect();
        indices.shuffle(&mut rng);
        indices.truncate(entries);
        let shuffled = indices.concat();
        indices.sort_unstable();
        let split = |row| indices.partition_point(|index| index[0] < row) as i64;
        Self {
            shape,
            values: (0..entries).map(|_| rng.random()).collect(),
            ordered: indices.concat(),
            shuffled,
            columns: indices.iter().map(|index| index[1]).collect(),
            splits: (0..=shape[0] as i64).map(split).collect(),
        }
    }

    fn save(&self, folder: &Path) {
        let save = |name, bytes: &[u8]| fs::write(folder.join(name), bytes).unwrap();
        save("shape", bytemuck::cast_slice(&self.shape.map(|dim| dim as i64)));
        save("values", bytemuck::cast_slice(&self.values));
        save("ordered", bytemuck::cast_slice(&self.ordered));
        save("shuffled", bytemuck::cast_slice(&self.shuffled));
        save("splits", bytemuck::cast_slice(&self.splits));
    }

    fn run(&self, operation: &str, out: &mut Outputs) -> Result<(), TensorError> {
        let sparse = |indices| Sparse::new(indices, &self.values[..], self.shape);
        match operation {
            "sparse reorder" => _ = black_box(sparse(&self.shuffled)?.reorder(&mut out.sparse)?),
            "sparse to dense" => {
                _ = black_box(sparse(&self.ordered)?.to_dense(0.0, &mut out.dense)?)
            }
            "ragged to dense" => {
                let ragged = Ragged::from_splits(&self.values[..], &self.splits)?;
                black_box(ragged.to_dense(0.0, &mut out.dense)?);
            }
            _ => {
                let rows = self.splits.windows(2).map(|ends| {
                    let row = ends[0] as usize..ends[1] as usize;
                    Sparse::new(&self.columns[row.clone()], &self.values[row], [self.shape[1]])
                });
                black_box(Sparse::stack(&rows.collect::<Result<Vec<_>, _>>()?, &mut out.sparse)?);
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Outputs {
    dense: List<Heap<f32>>,
    sparse: SparseBuilder<List<Heap<f32>>, Heap<i64>>,
}

/// Nanoseconds for one call, in the fastest round of `calls`.
fn fastest(calls: usize, mut call: impl FnMut()) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed()
    };
    let rounds = if calls == FEWEST_CALLS { 15 } else { 30 };
    (0..rounds).map(round).min().unwrap_or(Duration::ZERO).as_nanos() as f64 / calls as f64
}

fn main() {
    let data = SIZES.map(Data::new);
    let folders = data.each_ref().map(|data| {
        let folder = tempfile::tempdir().unwrap();
        data.save(folder.path());
        folder
    });
    let peer =
        succeed(tensorflow("bench_tensors.py").args(folders.iter().map(|folder| folder.path())));

    println!(
        "| Operation | Entries | ns an entry | with new buffers | TensorFlow | Ratio | with new buffers |"
    );
    println!("|---|---|---|---|---|---|---|");
    for operation in OPERATIONS {
        for ((data, entries), peer) in data.iter().zip(SIZES).zip(peer.lines()) {
            let peer: serde_json::Value = serde_json::from_str(peer).unwrap();
            let (calls, mut out) = ((500_000 / entries).max(FEWEST_CALLS), Outputs::default());
            let [reused, fresh, peer] = [
                fastest(calls, || data.run(operation, &mut out).unwrap()),
                fastest(calls, || data.run(operation, &mut Outputs::default()).unwrap()),
                peer[operation].as_f64().unwrap(),
            ]
            .map(|time| time / entries as f64);
            let ratios = format!("{:.1}× | {:.1}×", peer / reused, peer / fresh);
            println!(
                "| {operation} | {entries} | {reused:.1} | {fresh:.1} | {peer:.1} | {ratios} |"
            );
        }
    }
}
