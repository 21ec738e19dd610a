//! Arithmetic on specs, before any data flows.

use std::collections::HashSet;

use feedline::buffer::TooSmall;
use feedline::structure::{
    Cause, Kind, Layout, Legacy, LegacyClass, Spec, SpecBuf, TensorSpec, Value, Width, input_names,
    output_names, placeholder_name, spec,
};
use feedline::tensor::{DType, PartialShape, ragged};

use crate::refusal;

fn owned(spec: Spec<'_>) -> SpecBuf {
    spec.into()
}

#[test]
fn unbatching_drops_the_first_dimension() {
    let cases = [
        (spec!(f32[32]), spec!(f32[])),
        (spec!(f32[?]), spec!(f32[])),
        (spec!(sparse(f32[32, ?])), spec!(sparse(f32[?]))),
        (spec!(sparse(f32[?, 4])), spec!(sparse(f32[4]))),
        (spec!(ragged(f32[32, ?, ?], 2)), spec!(ragged(f32[?, ?], 1))),
        (spec!(ragged(f32[?, ?, ?], 2)), spec!(ragged(f32[?, ?], 1))),
        (
            spec!(dict { a: f32[128], b: tuple(sparse(i32[128, 2, 2]), string[?]) }),
            spec!(dict { a: f32[], b: tuple(sparse(i32[2, 2]), string[]) }),
        ),
        // TensorFlow gives this one the ragged rank -1.
        (spec!(ragged(f32[4, 2], 0)), spec!(f32[2])),
        (spec!(structured([3], x: i32[3, 2])), spec!(structured([], x: i32[2]))),
    ];
    for (batch, row) in cases {
        assert_eq!(owned(batch).unbatch().unwrap(), row);
    }
}

#[test]
fn what_cannot_be_batched_is_named() {
    let with_optional = owned(spec!(dict { a: list(i8[1], optional(i8[])) }));
    assert_eq!(refusal(with_optional.batch(None)), "a[1]: optional cannot be batched or unbatched");
    assert_eq!(refusal(owned(spec!(dict { x: f32[] })).unbatch()), "x: no dimension 0 at rank 0");
    let full = owned(spec!(tuple(u8[1, 1, 1, 1, 1, 1, 1, 1])));
    assert_eq!(refusal(full.batch(None)), "[0]: rank 9 is above the limit of 8");
}

#[test]
fn a_buffer_that_is_too_small_is_told_the_exact_size() {
    let (row, batch) = (spec!(tuple(f32[], i8[2])), spec!(tuple(f32[4], i8[4, 2])));
    let needed = batch.storage_len();
    let error = row.batch(Some(4), &mut [0; 8]).unwrap_err();
    assert_eq!(error.cause(), Cause::TooSmall(TooSmall { needed, capacity: 8 }));
    assert_eq!(row.batch(Some(4), &mut vec![0; needed][..]), Ok(batch));
}

#[test]
fn each_replica_gets_the_spec_of_a_batch_of_unknown_size() {
    let row =
        owned(spec!(dict { dense: f32[3], ragged: ragged(f32[?], 0), sparse: sparse(f32[3]) }));
    let batch = row.batch(None).unwrap();
    let replicated = batch.view().children().map(|(key, child)| {
        (key, SpecBuf::new(Kind::PerReplica, "", [("", child.into()), ("", child.into())]).unwrap())
    });
    let expected = spec!(dict {
        sparse: per_replica(sparse(f32[?, 3]), sparse(f32[?, 3])),
        dense: per_replica(f32[?, 3], f32[?, 3]),
        ragged: per_replica(ragged(f32[?, ?], 1, i64), ragged(f32[?, ?], 1, i64)),
    });
    assert_eq!(SpecBuf::dict(replicated).unwrap(), expected);
}

#[test]
fn legacy_triples_convert_both_ways() {
    use LegacyClass::{Dense, Sparse, TensorArray};
    let int = |shape: &[_], class| Legacy {
        dtype: DType::I32,
        shape: PartialShape::new(shape).unwrap(),
        class,
    };
    let scalar = |dtype, class| Legacy { dtype, shape: PartialShape::SCALAR, class };
    let (two, no, yes) = (Some(2), Some(0), Some(1));
    let (ragged, optional) = (spec!(ragged(i32[2, ?], 1)), spec!(optional(tuple(i8[], i8[]))));
    let cases = [
        (vec![scalar(DType::F32, Dense)], spec!(f32[])),
        (vec![int(&[two, two], Sparse)], spec!(sparse(i32[2, 2]))),
        (
            vec![int(&[None, yes, two, two], TensorArray)],
            spec!(tensor_array(i32[2, 2], dynamic_size: None, infer_shape: true)),
        ),
        (
            vec![int(&[yes, None, two, two], TensorArray)],
            spec!(tensor_array(i32[2, 2], dynamic_size: true, infer_shape: None)),
        ),
        (
            vec![int(&[yes, no, two, two], TensorArray)],
            spec!(tensor_array(i32[2, 2], dynamic_size: true, infer_shape: false)),
        ),
        (vec![int(&[two, None], LegacyClass::Spec(ragged))], ragged),
        (vec![scalar(DType::Variant, LegacyClass::Spec(optional))], optional),
    ];
    let from_legacy =
        |nesting, leaves: &[_]| SpecBuf::build(|out| Spec::from_legacy(nesting, leaves, out));
    for (leaves, spec) in cases {
        assert_eq!(from_legacy(spec!(none()), &leaves).unwrap(), spec);
        assert_eq!(spec.to_legacy().collect::<Result<Vec<_>, _>>().unwrap(), leaves);
    }

    let nesting = spec!(dict { a: none(), b: tuple(none(), none()) });
    let leaves =
        [scalar(DType::F32, Dense), int(&[two, two], Sparse), scalar(DType::String, Dense)];
    let nested = spec!(dict { a: f32[], b: tuple(sparse(i32[2, 2]), string[]) });
    assert_eq!(from_legacy(nesting, &leaves).unwrap(), nested);
    assert_eq!(nested.to_legacy().collect::<Result<Vec<_>, _>>().unwrap(), leaves);
    assert_eq!(refusal(from_legacy(nesting, &leaves[1..])), "expected 3 components, found 2");
}

#[test]
fn a_value_and_its_spec_are_the_same_key() {
    let value = Value::from(ragged![[1, 2], [3]]).spec().unwrap();
    let traced = HashSet::from([owned(spec!(ragged(i32[2, ?])))]);
    assert!(traced.contains(&value));

    assert_ne!(spec!(ragged(i32[..], 1)), spec!(ragged(i32[..], 2)));
    assert_ne!(spec!(ragged(i32[3, ?], 1)), spec!(ragged(i32[5, ?], 1)));
    assert_ne!(spec!(ragged(i32[..], 1)), spec!(ragged(f32[..], 1)));
    assert_ne!(spec!(named("x", f32[])), spec!(f32[]));
}

#[test]
fn ragged_rank_0_accepts_dense_inside_a_users_composite() {
    let ragged = spec!(composite("Two", ragged(i32[10], 0), i32[..]));
    let dense = spec!(composite("Two", i32[10], i32[..]));
    assert!(ragged.is_compatible_with(dense));
    let longer = ragged.check_compatible(spec!(composite("Two", i32[12], i32[..])));
    assert_eq!(refusal(longer), "[0]: dimension 0: expected size 10, found 12");
    assert_eq!(
        refusal(dense.check_compatible(ragged)),
        "[0]: expected dense int32 [10], found ragged"
    );
    assert_eq!(
        refusal(dense.check_compatible(spec!(composite("Other", i32[10], i32[..])))),
        "the names differ"
    );
}

#[test]
fn the_common_supertype_forgets_what_differs() {
    let cases = [
        (spec!(sparse(f32[2, 3])), spec!(sparse(f32[2, 4])), spec!(sparse(f32[2, ?]))),
        (spec!(ragged(i8[2, ?])), spec!(ragged(i8[3, ?])), spec!(ragged(i8[?, ?]))),
        (spec!(named("x", f32[1])), spec!(named("x", f32[])), spec!(named("x", f32[..]))),
        // TensorFlow answers [2] here.
        (spec!(tensor_array(f32[2])), spec!(tensor_array(f32[3])), spec!(tensor_array(f32[?]))),
        (
            spec!(structured([2], x: i8[2])),
            spec!(structured([3], x: i8[3])),
            spec!(structured([?], x: i8[?])),
        ),
    ];
    for (a, b, expected) in cases {
        assert_eq!(owned(a).common_supertype(b).unwrap(), expected);
        assert!(
            a.is_subtype_of(expected) && b.is_subtype_of(expected) && !expected.is_subtype_of(a)
        );
    }
}

#[test]
fn the_most_general_spec_keeps_dtype_and_layout() {
    let spec = spec!(list(named("x", f32[2]), ragged(i8[2, ?, 3], 1, i32), sparse(u8[4]), optional(f32[2])));
    let general = spec!(list(f32[..], ragged(i8[..], 1, i32), sparse(u8[..]), optional(f32[2])));
    assert_eq!(owned(spec).most_general().unwrap(), general);
}

#[test]
fn dense_specs_become_ragged() {
    let dense = owned(spec!(tuple(f32[], f32[2], f32[..], f32[2, ?], f32[?, 2], sparse(f32[?]))));
    let through_last_unknown = spec!(tuple(f32[], f32[2], f32[..], ragged(f32[2, ?], 1, i32), ragged(f32[?, 2], 0, i32), sparse(f32[?])));
    assert_eq!(dense.to_ragged(Width::I32).unwrap(), through_last_unknown);

    let all_but_scalars =
        owned(spec!(tuple(f32[], optional(i8[]), f32[2]))).map_tensors(|index, tensor| {
            if tensor.layout() != Layout::Dense || tensor.shape().rank() == Some(0) {
                return Ok(tensor);
            }
            assert_eq!(index, 3);
            TensorSpec::ragged(tensor.dtype(), tensor.shape(), 0, Width::I64)
        });
    assert_eq!(all_but_scalars.unwrap(), spec!(tuple(f32[], optional(i8[]), ragged(f32[2], 0))));
}

#[test]
fn a_dataset_spec_keeps_its_element_and_shape() {
    const ELEMENT: Spec =
        spec!(dict { rt: ragged(i32[10, ?]), st: sparse(f32[10, 20]), t: string[10, 8] });
    let dataset = spec!(dataset(of(ELEMENT), [5]));
    assert_eq!(dataset.kind(), Kind::Dataset([Some(5)].into()));
    assert!(dataset.children().eq([("", ELEMENT)]));
    assert_eq!(owned(dataset).batch(Some(2)).unwrap(), spec!(dataset(of(ELEMENT), [2, 5])));
}

#[test]
fn keys_sort_bytewise_by_their_printed_form() {
    let spec = spec!(dict { s: none(), 9: none(), aa: none(), 10: none(), S: none(), c: none() });
    assert!(spec.children().map(|(key, _)| key).eq(["10", "9", "S", "aa", "c", "s"]));
    let by_number = SpecBuf::dict([(9, owned(spec!(i8[]))), (10, owned(spec!(u8[])))]).unwrap();
    assert_eq!(by_number.to_string(), r#"{"10": uint8 [], "9": int8 []}"#);
}

#[test]
fn a_signature_has_sanitised_names_for_a_ragged_tensors_parts() {
    let inputs = input_names([("x", spec!(ragged(f32[..], 2)))]);
    let placeholders = inputs.iter().map(|(name, _)| placeholder_name("foo:bar", name));
    assert!(placeholders.eq(["foo_bar_x", "foo_bar_x_1", "foo_bar_x_2"]));

    let names = |outputs| {
        output_names(outputs).map(|all| all.into_iter().map(|(name, _)| name).collect::<Vec<_>>())
    };
    assert_eq!(names(spec!(dict { output_key: ragged(f32[..], 2) })).unwrap(), ["output_key"]);
    assert_eq!(names(spec!(tuple(f32[], f32[]))).unwrap(), ["output_0", "output_1"]);
    assert_eq!(names(spec!(f32[])).unwrap(), ["output_0"]);
    assert_eq!(
        refusal(names(spec!(dict { a: dict { b: f32[] } }))),
        "a: cannot handle nested outputs"
    );
}

#[test]
fn every_kind_prints() {
    let spec = spec!(list(
        named("a b", bf16[..]), none(), iterator(optional(ragged(u8[?, ?], 1, i32))),
        dataset(per_replica(i8[])), tensor_array(f16[2], dynamic_size: None),
        structured([2], x: bool[2]), composite("my.Pair", variant[]),
    ));
    let expected = "[bfloat16 <unknown> named \"a b\", none, \
        iterator(optional(ragged(1, int32) uint8 [?,?])), dataset [] (per_replica(int8 [])), \
        tensor_array(float16 [2], dynamic_size: ?, infer_shape: true), \
        structured [2] {x: bool [2]}, composite \"my.Pair\"(variant [])]";
    assert_eq!(spec.to_string(), expected);
}
