//! Closures with a declared output spec: mapping rows, generators and scans.

use feedline::buffer::Heap;
use feedline::structure::{
    ElementBuf, Scan, StructureError, TensorSpec, Value, Width, checked, checked_fn, map_rows, spec,
};
use feedline::tensor::{
    AnyTensorBuf, DType, Dense, DenseBuf, PartialShape, Ragged, RowPartition, dense, ragged,
};

use crate::{refusal, scalar, sparse};

type Outcome<T> = Result<T, StructureError>;

fn ragged_ints(shape: impl Into<PartialShape>, ragged_rank: usize) -> TensorSpec {
    TensorSpec::ragged(DType::I32, shape.into(), ragged_rank, Width::I64).unwrap()
}

fn flat(value: impl Into<Value>) -> ElementBuf {
    value.into().flatten().unwrap()
}

#[test]
fn rows_of_a_ragged_tensor_map_to_a_ragged_tensor() {
    let lists = ragged![[1, 2], [3]];
    let add_one = |row: Ragged<'_, &[i32]>| -> Outcome<_> {
        Ok(DenseBuf::new(row.values().iter().map(|x| x + 1).collect(), [row.len()])?)
    };
    let result = map_rows(lists.view().rows().unwrap(), ragged_ints([None], 0), add_one).unwrap();
    assert_eq!(result, AnyTensorBuf::from(ragged![[2, 3], [4]]));
    assert_eq!(result.view().shape().to_string(), "[2,?]");

    let dense = TensorSpec::dense(DType::I32, [None].into());
    let uneven = map_rows(lists.view().rows().unwrap(), dense, add_one);
    assert_eq!(refusal(uneven), "[1]: dimension 0: expected size 2, found 1");
}

#[test]
fn maps_nest() {
    let lists = ragged![[1, 2, 3, 4], [1]];
    let result = map_rows(lists.view().rows().unwrap(), ragged_ints([None, None], 1), |row| {
        map_rows(row.values(), ragged_ints([None], 0), |_| Outcome::Ok(row))
    });
    let expected = "[[[1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4]], [[1]]]";
    assert_eq!(result.unwrap().to_string(), expected);
}

#[test]
fn a_map_gives_the_batch_of_its_spec_even_with_no_rows() {
    let (matrix, entry) = (AnyTensorBuf::from(dense![[1, 2]]), sparse([0, 1], 7, [1, 2]));
    let (lists, unknown) = (AnyTensorBuf::from(ragged![[1], []]), PartialShape::UNKNOWN);
    let narrow = TensorSpec::ragged(DType::I32, unknown, 0, Width::I32).unwrap();
    let cases = [
        (TensorSpec::dense(DType::I32, unknown), matrix.view(), "[[[1, 2]], [[1, 2]]]"),
        (narrow, matrix.view(), "[[[1, 2]], [[1, 2]]]"),
        (ragged_ints(unknown, 1), lists.view(), "[[[1], []], [[1], []]]"),
        (
            TensorSpec::sparse(DType::I32, [None, Some(2)].into()),
            entry.tensor().unwrap(),
            "{[0, 0, 1]: 7, [1, 0, 1]: 7}",
        ),
    ];
    for (spec, row, expected) in cases {
        for rows in [0, 2] {
            let result = map_rows(0..rows, spec, |_| Outcome::Ok(row)).unwrap();
            spec.batch(Some(rows)).unwrap().check(&result.view()).unwrap();
            assert!(rows == 0 || result.to_string() == expected, "{result}");
        }
    }
}

#[test]
fn a_function_must_return_what_it_declares() {
    let declared = spec!(ragged(i32[?, ?]));
    let mut from_lengths =
        checked_fn(declared, |(values, lengths): (&[i32], &[i64])| -> Outcome<_> {
            let mut splits = Heap::new();
            let lists = Ragged::new(
                Dense::vector(values),
                &[RowPartition::from_lengths(lengths, &mut splits)?],
            )?;
            Ok(flat(feedline::tensor::AnyTensor::from(lists)))
        });
    assert_eq!(
        from_lengths((&[1, 2, 3, 4, 5, 6], &[3, 1, 2])),
        Ok(flat(ragged![[1, 2, 3], [4], [5, 6]]))
    );

    let mut identity = checked_fn(declared, Outcome::Ok);
    assert_eq!(refusal(identity([[1, 2, 3]])), "expected ragged int32 [?,?], found dense");
}

#[test]
fn a_generator_must_yield_what_it_declares() {
    let items = [flat(ragged![[1, 2], [3]]), flat(ragged![[1]]), flat(ragged![[4], [5]])];
    let mut generator = checked(spec!(ragged(i32[2, ?])), items.clone());
    assert_eq!(generator.next(), Some(Ok(items[0].clone())));
    assert_eq!(refusal(generator.next().unwrap()), "dimension 0: expected size 2, found 1");
    assert_eq!(generator.next(), Some(Ok(items[2].clone())));
    assert_eq!(generator.next(), None);
}

#[test]
fn a_scans_state_widens_step_by_step() {
    let state = |a: Value, b: Value| flat(Value::Tuple(vec![a, b]));
    let mut scan = Scan::new(state(dense![0].into(), ragged![[1]].into()), Heap::new()).unwrap();
    let steps = [
        (state(dense![5].into(), ragged![[1, 2]].into()), spec!(tuple(i32[1], ragged(i32[1, ?])))),
        (state(dense![0, 0].into(), ragged![[1]].into()), spec!(tuple(i32[?], ragged(i32[1, ?])))),
        (
            state(dense![[0]].into(), ragged![[1], [2]].into()),
            spec!(tuple(i32[..], ragged(i32[?, ?]))),
        ),
        (state(dense![0].into(), ragged![[1]].into()), spec!(tuple(i32[..], ragged(i32[?, ?])))),
    ];
    for (next, expected) in steps {
        scan.step(|_| Outcome::Ok((next.clone(), ()))).unwrap();
        assert_eq!((scan.state(), scan.state_spec()), (&next, expected));
    }
}

#[test]
fn a_scan_refuses_another_dtype_or_kind_and_keeps_its_state() {
    let state = |value| flat(Value::dict([("sum", value)]));
    let mut scan = Scan::new(state(scalar(1.0)), [0; 64]).unwrap();
    let nexts = [dense![1].into(), sparse([0, 0], 1, [1, 1]), scalar(2.0)];
    let outputs: Vec<_> =
        scan.over(nexts, |old, next| Outcome::Ok((state(next), old.clone()))).collect();
    assert_eq!(refusal(outputs[0].clone()), "sum: expected float32, found int32");
    assert_eq!(refusal(outputs[1].clone()), "sum: expected dense float32 [], found sparse");
    assert_eq!(outputs[2], Ok(state(scalar(1.0))));
    assert_eq!(scan.state_spec(), spec!(dict { sum: f32[] }));
}
