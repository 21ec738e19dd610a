//! Optionals, tensor arrays and structured tensors.

use feedline::buffer::List;
use feedline::structure::{
    ArraySlot, ArraySpec, Element, ElementBuf, StructuredTensor, TensorArray, TensorArrayBuf,
    Value, spec, tensor_array,
};
use feedline::tensor::{DType, Dense, DenseBuf, PartialShape, RowPartition, dense, ragged};

use crate::{encode, refusal, scalar, sparse};

/// `value` after flattening, encoding, decoding and rebuilding.
fn round_trip(value: &Value) -> Value {
    let element = value.flatten().unwrap();
    Value::from_element(&ElementBuf::decode(element.spec(), &encode(&element)).unwrap()).unwrap()
}

#[test]
fn an_optional_holds_a_nested_value_or_only_its_spec() {
    let inner =
        Value::Tuple(vec![DenseBuf::from_nested(&42).unwrap().into(), sparse([0, 0], 1, [1, 1])]);
    let spec = spec!(dict { a: optional(tuple(i32[], sparse(i32[1, 1]))), z: f32[] });
    let cases = [(Value::Missing(inner.spec().unwrap()), 2), (Value::Present(Box::new(inner)), 4)];
    for (optional, components) in cases {
        let value = Value::dict([("a", optional), ("z", scalar(0.5))]);
        let element = value.flatten().unwrap();
        assert_eq!((element.spec(), element.components().count()), (spec, components));
        assert_eq!(element.field("z").unwrap().to_string(), "0.5");
        assert_eq!(round_trip(&value), value);
    }
}

fn ints(element_shape: impl Into<PartialShape>) -> ArraySpec {
    ArraySpec::new(DType::I32, element_shape.into())
}

fn stacked(array: &TensorArrayBuf) -> Result<String, feedline::structure::StructureError> {
    array
        .stack(&mut feedline::tensor::AnyList::<_, [u32; 0]>::new(DType::I32, [0; 8], []))
        .map(|stack| stack.to_string())
}

#[test]
fn a_tensor_array_keeps_a_declared_or_inferred_shape() {
    let declared = tensor_array(ints([Some(3)]), 1).unwrap();
    let mut inferred = tensor_array(ints(PartialShape::UNKNOWN), 1).unwrap();
    inferred.write(0, Dense::vector(&[1, 2, 3])).unwrap();
    for (array, expected) in [(declared, "[[0, 0, 0]]"), (inferred, "[[1, 2, 3]]")] {
        let Value::TensorArray(after) = round_trip(&Value::TensorArray(array)) else { panic!() };
        assert_eq!(after.spec().element_shape.to_string(), "[3]");
        assert_eq!(stacked(&after).unwrap(), expected);
    }
}

#[test]
fn a_refused_write_changes_nothing() {
    let spec = ArraySpec { dynamic_size: Some(true), ..ints([None]) };
    let mut array =
        TensorArray::new(spec, 1, List::new([0; 3]), [ArraySlot::default(); 3]).unwrap();
    array.write(1, Dense::vector(&[1, 2])).unwrap();
    let before = array.clone();
    let cases: [(_, &[i32], _); 4] = [
        (1, &[3, 4], "slot 1 is written already"),
        (0, &[3], "dimension 0: expected size 2, found 1"),
        (2, &[3, 4], "a buffer of 3 is too small: 4 needed"),
        (3, &[3, 4], "a buffer of 3 is too small: 4 needed"),
    ];
    for (index, values, expected) in cases {
        assert_eq!(refusal(array.write(index, Dense::vector(values))), expected);
        assert_eq!(array, before);
    }
}

#[test]
fn size_and_shape_are_fixed_unless_the_spec_says_otherwise() {
    let mut fixed = tensor_array(ints(PartialShape::UNKNOWN), 1).unwrap();
    assert_eq!(refusal(fixed.write(1, Dense::vector(&[1]))), "1 is out of range for size 1");
    assert_eq!(refusal(fixed.write(0, Dense::vector(&[1u8]))), "expected int32, found uint8");
    assert_eq!(refusal(stacked(&fixed)), "the rank must be known");

    let spec = ArraySpec { dynamic_size: Some(true), infer_shape: Some(false), ..ints([None]) };
    let mut loose = tensor_array(spec, 0).unwrap();
    assert_eq!(stacked(&loose).unwrap(), "[]");
    loose.write(2, Dense::vector(&[5])).unwrap();
    assert_eq!(stacked(&loose).unwrap(), "[[0], [0], [5]]");
    loose.write(0, Dense::vector(&[1, 2])).unwrap();
    assert_eq!(loose.get(0).unwrap(), Dense::vector(&[1, 2]));
    assert_eq!(refusal(stacked(&loose)), "[2]: dimension 0: expected size 2, found 1");
}

fn record(x: i32, y: [i32; 2]) -> Value {
    Value::dict([
        ("x", DenseBuf::from_nested(&x).unwrap().into()),
        ("y", DenseBuf::from_nested(&y).unwrap().into()),
    ])
}

#[test]
fn a_structured_tensor_partitions_its_outer_dimension() {
    let records = [record(1, [1, 2]), record(2, [3, 4]), record(3, [5, 6]), record(4, [7, 8])];
    let [a, b, c, d] =
        ["{x: 1, y: [1, 2]}", "{x: 2, y: [3, 4]}", "{x: 3, y: [5, 6]}", "{x: 4, y: [7, 8]}"];
    let flat = StructuredTensor::from_records(&records).unwrap();

    let once = flat.partition_outer(RowPartition::from_splits(&[0, 2, 2, 3, 4]).unwrap()).unwrap();
    assert_eq!(once.to_string(), format!("[[{a}, {b}], [], [{c}], [{d}]]"));
    let twice = once
        .partition_outer(RowPartition::from_lengths(&[1, 0, 3, 0], &mut [0; 5]).unwrap())
        .unwrap();
    assert_eq!(twice.to_string(), format!("[[[{a}, {b}]], [], [[], [{c}], [{d}]], []]"));

    let uniform = flat.partition_outer(RowPartition::uniform(2, 2).unwrap()).unwrap();
    assert_eq!(uniform.to_string(), format!("[[{a}, {b}], [{c}, {d}]]"));
    let uniform = Value::Structured(uniform);
    assert_eq!(
        uniform.spec().unwrap(),
        spec!(structured([2, 2], x: i32[2, 2], y: ragged(i32[2, 2, ?])))
    );

    for value in [uniform, Value::Structured(twice)] {
        assert_eq!(round_trip(&value), value);
    }
    assert_eq!(
        refusal(flat.partition_outer(RowPartition::uniform(1, 3).unwrap())),
        "expected 3 items, found 4"
    );
}

#[test]
fn records_may_hold_records() {
    let outer = |inner| Value::dict([("at", inner)]);
    let nested =
        StructuredTensor::from_records(&[record(1, [1, 2]), record(2, [3, 4])].map(outer)).unwrap();
    let grouped = nested.partition_outer(RowPartition::from_splits(&[0, 0, 2]).unwrap()).unwrap();
    assert_eq!(grouped.to_string(), "[[], [{at: {x: 1, y: [1, 2]}}, {at: {x: 2, y: [3, 4]}}]]");
}

#[test]
fn fields_must_agree_with_the_records() {
    let lacking_y = Value::dict([("x", record(2, [0, 0]).get("x").unwrap().clone())]);
    assert_eq!(
        refusal(StructuredTensor::from_records(&[record(1, [1, 2]), lacking_y])),
        "[1].y: missing"
    );

    let with_field = |name, field: Value| StructuredTensor::new([2, 2], [(name, field)]);
    assert!(with_field("x", ragged![[1, 2], [3, 4]].into()).is_ok());
    let cases = [
        ("x", ragged![[1, 2], [3]].into(), "x: dimension 1: expected size 2, found 1"),
        ("x", dense![[1, 2]].into(), "x: dimension 0: expected size 2, found 1"),
        ("x", dense![1, 2].into(), "x: expected rank 2, found 1"),
        (
            "x",
            sparse([0, 0], 1, [2, 2]),
            "a field must be dense, ragged or structured, found sparse",
        ),
        ("a b", dense![[1, 2], [3, 4]].into(), "invalid key"),
    ];
    for (name, field, expected) in cases {
        let message = refusal(with_field(name, field));
        assert!(message.starts_with(expected), "{message}");
    }
}
