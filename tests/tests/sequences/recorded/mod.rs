//! Runs of TensorFlow 1.15's saver, recorded by tests/tensorflow/state_saver.py.

mod named;
mod plain;

use std::fs::File;
use std::io::{BufRead, BufReader};

use feedline::sequence::{Counts, Row, SaverError, Settings, SmallBatches};
use feedline::tensor::{Sparse, Values};
use feedline_tests::root;
use flate2::read::GzDecoder;
use serde_json::{Value, from_value, json};

/// A way to use our saver that can do what the script made TensorFlow's do.
trait Replay {
    fn new(settings: Settings, unroll: usize, capacity: usize) -> Self;

    fn push(&mut self, sequence: &Value) -> Result<(), SaverError>;

    /// Finishes the next batch, if one is due, and gives it as the script would.
    fn take(&mut self) -> Option<Value>;

    fn close(&mut self, cancel: bool) -> Counts;
}

fn number(json: &Value) -> usize {
    json.as_u64().unwrap() as usize
}

/// Lends a recorded sparse matrix.
fn with_sparse<R>(json: &Value, using: impl FnOnce(Sparse<'_, &[i32]>) -> R) -> R {
    let indices: Vec<[i64; 2]> = from_value(json["indices"].clone()).unwrap();
    let values: Vec<i32> = from_value(json["values"].clone()).unwrap();
    let shape: [usize; 2] = from_value(json["shape"].clone()).unwrap();
    using(Sparse::new(indices.as_flattened(), &values[..], shape).unwrap())
}

fn sparse_json(tensor: Sparse<'_, &[i32]>) -> Value {
    let indices: Vec<_> = tensor.entries().map(|(index, _)| index).collect();
    let values: Vec<_> = tensor.values().items().collect();
    json!({ "indices": indices, "values": values, "shape": tensor.shape().dims() })
}

/// What every batch has, whatever its data.
fn rows_json<'a, D: 'a, S: 'a, C: 'a>(
    rows: impl Iterator<Item = Row<'a, String, D, S, C>>,
) -> Value {
    let rows: Vec<_> = rows.collect();
    for row in &rows {
        assert_eq!(row.is_first(), row.key().to_string().starts_with("00000"));
        assert_eq!(row.is_last(), row.next_key().to_string().starts_with("STOP"));
    }
    let column =
        |of: fn(&Row<'a, String, D, S, C>) -> Value| rows.iter().map(of).collect::<Value>();
    json!({
        "key": column(|row| row.key().to_string().into()),
        "next_key": column(|row| row.next_key().to_string().into()),
        "sequence": column(|row| row.number().into()),
        "sequence_count": column(|row| row.count().into()),
        "length": column(|row| row.len().into()),
        "total_length": column(|row| row.total_len().into()),
        // On purpose, ours counts from 0.
        "insertion_index": column(|row| (i64::MIN + row.insertion_index() as i64).into()),
    })
}

/// The error that TensorFlow gives where we give `error`.
fn their_name(error: SaverError) -> &'static str {
    match error {
        SaverError::Closed => "CancelledError",
        // It waits for room.
        SaverError::Full => "DeadlineExceededError",
        _ => "InvalidArgumentError",
    }
}

fn replay<Saver: Replay>(run: &Value) {
    let (unroll, batch_size) = (number(&run["unroll"]), number(&run["batch_size"]));
    let small = if run["small"] == true { SmallBatches::AfterClose } else { SmallBatches::Never };
    let settings = Settings::unroll(unroll).batch_size(batch_size).small_batches(small);
    let mut saver = Saver::new(settings.pad(run["pad"] == true), unroll, number(&run["capacity"]));

    let steps = run["steps"].as_array().unwrap();
    for (index, step) in steps.iter().enumerate() {
        let place = format!("seed {}, step {index}", run["seed"]);
        if let Some(sequence) = step.get("push") {
            let error = saver.push(sequence).err();
            if index + 1 == steps.len() && step["error"].is_null() {
                // Each run ends in a bad push. TensorFlow lets a duplicate key through if
                // the first is at its last segment; on purpose, we do not.
                assert_eq!(error, Some(SaverError::DuplicateKey), "{place}");
            } else {
                assert_eq!(error.map(their_name), step["error"].as_str(), "{place}");
            }
        } else if step["take"].is_object() {
            // On purpose, a small batch's sparse tensors have only as many rows as it has.
            let mut expected = step["take"].clone();
            for name in ["events", "tags"] {
                assert_eq!(expected[name]["shape"][0], batch_size);
                expected[name]["shape"][0] = expected["key"].as_array().unwrap().len().into();
            }
            assert_eq!(saver.take(), Some(expected), "{place}");
        } else if step.get("take").is_some() {
            assert_eq!(saver.take(), None, "{place}");
            // Where TensorFlow hangs, we end and say what is left.
            if step["error"] == "DeadlineExceededError" {
                assert!((1..batch_size).contains(&saver.close(false).sequences_held), "{place}");
            }
        } else {
            saver.close(step.get("cancel").is_some());
        }
    }
}

fn replay_all<Saver: Replay>() {
    let file = File::open(root("tests/recorded/state_saver.jsonl.gz")).unwrap();
    let lines = BufReader::new(GzDecoder::new(file)).lines();
    let runs = lines.map(|line| replay::<Saver>(&serde_json::from_str(&line.unwrap()).unwrap()));
    assert_eq!(runs.count(), 300);
}

#[test]
fn plain_types_with_sparse_handles_agree_batch_by_batch() {
    replay_all::<plain::Plain>();
}

#[test]
fn named_tensors_agree_batch_by_batch() {
    replay_all::<named::Named>();
}
