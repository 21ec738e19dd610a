//! What tf.data did, as `tests/tensorflow/record_queues.py` recorded it.

use feedline::batch::{Batching, Columns, Form, PaddedBuilder};
use feedline::buffer::{Heap, List};
use feedline::iter::Dataset;
use feedline::structure::{Element, ElementBuf, Spec, spec};
use feedline::tensor::{Dense, DenseBuf, PartialShape, Shape};
use serde_json::{Value, from_value, json};

use crate::all;

fn cases(op: &str) -> Vec<Value> {
    let path = feedline_tests::root("tests/recorded/queues.jsonl");
    let lines = std::fs::read_to_string(path).unwrap();
    let cases = lines.lines().map(|line| line.parse::<Value>().unwrap());
    let cases: Vec<_> = cases.filter(|case| case["op"] == op).collect();
    assert_eq!(cases.len(), 30);
    cases
}

#[test]
fn padding_gives_the_tensors_of_padded_batch() -> Result<(), Box<dyn std::error::Error>> {
    for case in cases("padded") {
        let shapes: Vec<Vec<usize>> = from_value(case["shapes"].clone())?;
        let sizes: Vec<Option<usize>> = from_value(case["sizes"].clone())?;
        let stores = [(); 2].map(|()| List::new(Heap::new()));
        let mut builder =
            PaddedBuilder::new(stores, Heap::<i64>::new(), PartialShape::new(&sizes)?)?;
        for shape in &shapes {
            let values: Vec<i32> = (1..).take(shape.iter().product()).collect();
            builder.push(Dense::new(&values[..], Shape::new(shape)?)?)?;
        }
        builder.finish()?;
        let (batch, lengths) = (builder.view().values(), builder.view().lengths());
        assert_eq!(json!([batch.shape().dims(), batch.values()]), case["out"], "{case}");
        assert_eq!(json!(lengths), json!(shapes.concat()));
    }
    Ok(())
}

#[test]
fn buckets_give_the_batches_of_bucket_by_sequence_length() {
    for case in cases("bucket") {
        let numbers = |key: &str| from_value::<Vec<usize>>(case[key].clone()).unwrap();
        let (lengths, rows) = (numbers("lengths"), (0..numbers("lengths").len()).map(Ok));
        let length = move |&row: &usize| lengths[row];
        let batching = Batching::by_length(numbers("bounds"), numbers("sizes"), length);
        let batching = if case["drop"] == true { batching.drop_remainder() } else { batching };
        let batches = all(rows.batch(batching).unwrap().map(|batch| Ok(batch?.into_data())));
        assert_eq!(json!(batches), case["out"], "{case}");
    }
}

#[test]
fn padding_to_boundaries_gives_the_batches_of_pad_to_bucket_boundary() -> feedline::Result<()> {
    const IDS: Spec = spec!(dict { ids: i32[?] });
    let row = |len: usize| {
        let ids = DenseBuf::new((1..).take(len).collect::<Vec<i32>>(), [len]).unwrap();
        Ok(ElementBuf::new(IDS, vec![ids.into()])?)
    };
    let length = |row: &ElementBuf| row.field("ids").unwrap().shape().dim(0).unwrap();
    let columns = Columns::new(IDS, Form::Padded, &[])?.with_fill("ids", Dense::scalar(&-1))?;
    for case in cases("boundary") {
        let numbers = |key: &str| from_value::<Vec<usize>>(case[key].clone()).unwrap();
        let batching = Batching::by_length(numbers("bounds"), numbers("sizes"), length);
        let rows = numbers("lengths").into_iter().chain(numbers("bounds").pop()).map(row);
        let mut batches = rows.batch(batching.columns(columns.clone()).pad_to_boundaries())?;
        for expected in case["out"].as_array().unwrap() {
            let batch = batches.next().unwrap()?;
            batch.spec().check(&*batch)?;
            assert_eq!(
                batch.field("ids").unwrap().to_string().parse::<Value>().unwrap(),
                *expected
            );
        }
        // The row that was added at the end reaches the last boundary.
        let error = batches.next().unwrap().unwrap_err();
        assert!(error.to_string().starts_with("batch: ids: dimension 0"), "{error}");
    }
    Ok(())
}
