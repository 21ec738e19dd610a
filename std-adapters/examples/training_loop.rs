//! Trains a linear classifier on the windows that `feedline build` wrote.
//!
//! ```text
//! feedline build firmware-examples/watch/watch.toml -o out
//! cargo run --release -p feedline --example training_loop -- out
//! ```
//!
//! Kill it at any point and run it again: it ends with the weights of an unbroken run.

use std::error::Error;
use std::path::PathBuf;

use feedline::checkpoint::{Checkpoint, is_checkpoint};
use feedline::loader::{Batch, Loader};
use feedline::recipe::Lock;
use feedline::tensor::DenseBuf;

const LEARNING_RATE: f32 = 0.001;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder of a build")?);
    let prefix = folder.join("run/model");

    // The features, `x` and `label`, come from the lock beside the files.
    let mut loader = Loader::open(folder.join("train*.tfrecord"))?.shuffle(1000).seed(7).epochs(20);
    let mut weights = if is_checkpoint(&prefix) {
        loader = loader.resume(&prefix);
        Checkpoint::open(&prefix)?.dense("weights")?
    } else {
        let lock = Lock::open(folder.join(Lock::FILE_NAME))?;
        let [frames, channels] = lock.window_shape();
        DenseBuf::zeros([lock.labels().len(), frames, channels])?
    };

    let mut batches = loader.batch(32)?;
    while let Some(batch) = batches.next().transpose()? {
        let loss = train(weights.values_mut(), &batch)?;
        if batch.number() % 20 == 0 {
            println!("epoch {:2}, batch {:3}: loss {loss:.3}", batch.epoch(), batch.number());
            batches.save_with(&prefix, &[("weights", weights.view().erase())])?;
        }
    }
    batches.save_with(&prefix, &[("weights", weights.view().erase())])?;
    println!("trained on {} windows", batches.progress().records);
    Ok(())
}

/// Takes a step of softmax regression for each window, and returns their mean loss.
fn train(weights: &mut [f32], batch: &Batch) -> Result<f32, Box<dyn Error>> {
    let (windows, labels) = (batch.dense::<f32>("x")?, batch.dense::<i64>("label")?);
    let mut loss = 0.0;
    for (window, &label) in windows.rows()?.zip(labels.values()) {
        let (x, label) = (window.values(), usize::try_from(label)?);
        let score = |row: &[f32]| row.iter().zip(x).map(|(weight, x)| weight * x).sum();
        let scores: Vec<f32> = weights.chunks(x.len()).map(score).collect();
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        let log_total = top + scores.iter().map(|score| (score - top).exp()).sum::<f32>().ln();
        loss += log_total - scores[label];
        for (class, row) in weights.chunks_mut(x.len()).enumerate() {
            let error = (scores[class] - log_total).exp() - f32::from(class == label);
            row.iter_mut().zip(x).for_each(|(weight, x)| *weight -= LEARNING_RATE * error * x);
        }
    }
    Ok(loss / batch.len() as f32)
}
