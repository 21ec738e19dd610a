//! Values and specs of every kind.

use feedline::format::structured_value;
use feedline::structure::{ElementBuf, Spec, SpecBuf, spec};
use feedline::tensor::{AnyTensor, Dense, Ragged, RowPartition, Sparse, Strings};

use crate::{accepted, written};

pub fn encode(spec: Spec<'_>) -> Vec<u8> {
    written(|sink| structured_value::encode(sink, spec))
}

pub fn decode(bytes: &[u8]) -> Option<SpecBuf> {
    accepted(SpecBuf::build(|out| structured_value::decode(bytes, out)))
}

/// The specs leave sizes open, so that a changed value often still fits.
pub fn elements() -> Vec<ElementBuf> {
    let element = |spec: Spec<'_>, components: &[AnyTensor<'_>]| {
        ElementBuf::new(spec, components.iter().map(|&tensor| tensor.into()).collect()).unwrap()
    };
    let matrix = Dense::new(&[1i16, 2, 3, 4], [2, 2]).unwrap().into();
    let strings = Dense::vector(Strings::new(b"abc", &[0, 1, 3]).unwrap()).into();
    let sparse = Sparse::new(&[0i64, 1, 1, 2], &[0.5f32, 2.0], [2, 3]).unwrap().into();
    let narrow = Sparse::new(&[4i32], &[true], [9]).unwrap().into();
    let ragged = Ragged::from_splits(&[1u8, 2, 3], &[0i64, 2, 3]).unwrap();
    let lists = Ragged::from_splits(&[1u8, 2, 3], &[0i32, 2, 3]).unwrap();
    let nested = lists.partition_rows(RowPartition::uniform(1, 2).unwrap()).unwrap().into();
    let [yes, no] = [&true, &false].map(|flag| Dense::scalar(flag).into());
    let two_records = Dense::new(&[false; 0], [2, 0]).unwrap().into();
    vec![
        element(spec!(named("x", i16[..])), &[matrix]),
        element(spec!(dict { a: string[..], b: sparse(f32[..]) }), &[strings, sparse]),
        element(spec!(named_tuple(Point, x: sparse(bool[?]), y: none())), &[narrow]),
        element(spec!(list(ragged(u8[..], 1))), &[ragged.into()]),
        element(spec!(per_replica(ragged(u8[?, ?, ?], 2, i32))), &[nested]),
        element(spec!(tuple(optional(string[?]), optional(i8[]))), &[yes, strings, no]),
        element(spec!(composite("my.Pair", tensor_array(i16[..]))), &[matrix]),
        element(spec!(structured([?], x: i16[?, ?])), &[two_records, matrix]),
    ]
}
