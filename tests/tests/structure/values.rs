//! Flattening nested values and rebuilding them.

use feedline::structure::{
    Element, ElementBuf, ElementView, Kind, Spec, TensorSpec, Value, parts, spec,
};
use feedline::tensor::{AnyTensor, AnyTensorBuf, dense, ragged};

use crate::{refusal, scalar, sparse};

/// Each value fits only its own spec. The tables give the error for the other two, in order.
fn assert_mutually_incompatible(values: [Value; 3], flattening: [&str; 6], rebuilding: [&str; 6]) {
    let (mut flattening, mut rebuilding) = (flattening.into_iter(), rebuilding.into_iter());
    for own in &values {
        let spec = own.spec().unwrap();
        for value in &values {
            let flattened = value.flatten_as(spec.clone());
            let rebuilt = ElementBuf::new(spec.clone(), value.flatten().unwrap().into_parts().1);
            if value == own {
                assert_eq!(flattened, rebuilt);
                assert_eq!(&Value::from_element(&rebuilt.unwrap()).unwrap(), value);
            } else {
                assert_eq!(refusal(flattened), flattening.next().unwrap());
                assert_eq!(refusal(rebuilt), rebuilding.next().unwrap());
            }
        }
    }
}

fn a_and_b(b: Value) -> Value {
    Value::dict([("a", scalar(37.0)), ("b", b)])
}

#[test]
fn a_tensor_a_sparse_tensor_and_a_dict_are_told_apart() {
    assert_mutually_incompatible(
        [scalar(42.0), sparse([0, 0], 1, [1, 1]), a_and_b(dense![1, 2, 3].into())],
        [
            "expected dense float32 [], found sparse",
            "expected dense float32 [], found dict",
            "expected sparse int32 [1,1], found dense",
            "expected sparse int32 [1,1], found dict",
            "expected dict, found dense",
            "expected dict, found sparse",
        ],
        [
            "expected dense float32 [], found sparse",
            "expected 1 component, found 2",
            "expected sparse int32 [1,1], found dense",
            "expected 1 component, found 2",
            "expected 2 components, found 1",
            "expected 2 components, found 1",
        ],
    );
}

#[test]
fn dicts_that_differ_below_one_key_are_told_apart() {
    let pair = Value::Tuple(vec![sparse([0, 0], 1, [1, 1]), sparse([3, 4], -1, [4, 5])]);
    assert_mutually_incompatible(
        [dense![1, 2, 3].into(), sparse([0, 0], 1, [1, 1]), pair].map(a_and_b),
        [
            "b: expected dense int32 [3], found sparse",
            "b: expected dense int32 [3], found tuple",
            "b: expected sparse int32 [1,1], found dense",
            "b: expected sparse int32 [1,1], found tuple",
            "b: expected tuple, found dense",
            "b: expected tuple, found sparse",
        ],
        [
            "b: expected dense int32 [3], found sparse",
            "expected 2 components, found 3",
            "b: expected sparse int32 [1,1], found dense",
            "expected 2 components, found 3",
            "expected 3 components, found 2",
            "expected 3 components, found 2",
        ],
    );
}

#[test]
fn each_mismatch_has_its_own_message_and_path() {
    let value = a_and_b(Value::Tuple(vec![ragged![[1, 2], [3]].into(), dense![[7]].into()]));
    macro_rules! with_b {
        ($($b:tt)*) => { spec!(dict { a: f32[], b: tuple($($b)*) }) };
    }
    let cases: [(Spec, &str); 11] = [
        (
            with_b!(ragged(i32[2, ?]), sparse(i32[4, 5])),
            "b[1]: expected sparse int32 [4,5], found dense",
        ),
        (with_b!(ragged(i32[2, ?]), i64[1, 1]), "b[1]: expected int64, found int32"),
        (with_b!(ragged(i32[2, ?]), i32[1]), "b[1]: expected rank 1, found 2"),
        (with_b!(ragged(i32[3, ?]), i32[..]), "b[0]: dimension 0: expected size 3, found 2"),
        (with_b!(ragged(i32[2, 2]), i32[..]), "b[0]: dimension 1: expected size 2, found 1"),
        (with_b!(ragged(i32[..], 2), i32[..]), "b[0]: expected ragged rank 2, found 1"),
        (with_b!(ragged(i32[..], 1, i32), i32[..]), "b[0]: expected int32 splits"),
        (with_b!(ragged(i32[2, ?])), "b: expected 1 child, found 2"),
        (spec!(dict { a: f32[], "a z": f32[], b: none() }), "[\"a z\"]: missing"),
        (spec!(dict { b: none() }), "a: the spec has no such key here"),
        (spec!(dict { a: f32[] }), "b: the spec has no such key here"),
    ];
    for (spec, expected) in cases {
        assert_eq!(refusal(value.flatten_as(spec)), expected);
    }
}

#[test]
fn trusting_skips_the_check_until_something_relies_on_it() {
    let values = dense![1, 2];
    let components = [values.view().into()];
    let element = ElementView::trusting(spec!(tuple(f32[], f32[])), &components);
    assert_eq!(element.components().count(), 1);
    assert_eq!(refusal(Value::from_element(&element)), "expected 2 components, found 1");
}

fn tensor_spec(spec: Spec<'_>) -> TensorSpec {
    let Kind::Tensor(tensor) = spec.kind() else { panic!("{spec} is no tensor") };
    tensor
}

#[test]
fn parts_keep_their_static_shapes() {
    let cases = [
        (ragged![[1, 2], [], [3]].into(), vec!["int32 [?]", "int64 [4]"]),
        (sparse([3, 4], -1, [4, 5]), vec!["int64 [?,2]", "int32 [?]", "int64 [2]"]),
    ];
    for (value, expected) in cases {
        let rebuilt = Value::from_element(&Value::flatten(&value).unwrap()).unwrap();
        let spec = tensor_spec(rebuilt.spec().unwrap().view());
        assert!(spec.parts().map(|part| part.to_string()).eq(expected));

        let parts = parts(&value.tensor().unwrap()).unwrap();
        let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
        assert_eq!(spec.assemble(&parts).ok(), value.tensor());
    }
}

#[test]
fn a_ragged_tensor_passes_a_signature_as_three_dense_ones() {
    let nested = AnyTensorBuf::from(ragged![[[1.0f32, 2.0], [3.0]], [[5.0]]]);
    let (x, x_1, x_2) = (dense![1.0f32, 2.0, 3.0, 5.0], dense![0i64, 2, 3], dense![0i64, 2, 3, 4]);
    let flat = [x.view().erase(), x_1.view().erase(), x_2.view().erase()];
    assert!(parts(&nested).unwrap().iter().map(|part| part.view()).eq(flat));

    let spec = tensor_spec(spec!(ragged(f32[..], 2)));
    assert_eq!(spec.assemble(&flat), Ok::<AnyTensor<'_>, _>(nested.view()));
    assert_eq!(refusal(spec.assemble(&[flat[0], flat[2], flat[1]])), "expected 3 items, found 4");
    assert_eq!(
        refusal(spec.assemble(&[flat[0], flat[0], flat[2]])),
        "[1]: expected int64, found float32"
    );
}

#[test]
fn values_and_specs_can_be_shared_between_threads() {
    let value = a_and_b(ragged![[1, 2], [3]].into());
    let (spec, element) = (value.spec().unwrap(), value.flatten().unwrap());
    let rebuild = || spec.view().check(&element).and_then(|()| Value::from_element(&element));
    assert_eq!(std::thread::scope(|scope| scope.spawn(rebuild).join().unwrap()), Ok(value));
}
