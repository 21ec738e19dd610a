//! Seeded random values, against a model made of nested vectors.

use feedline::format::compressed_element::{compress, uncompress};
use feedline::structure::{
    Element, ElementBuf, SpecBuf, StructureError, TensorSpec, Value, Width, map_rows,
};
use feedline::tensor::{DType, Dense, DenseBuf, RaggedBuf, SparseBuf};
use feedline_tests::seeded;
use rand::{Rng, RngExt};

use crate::{encode, from_proto, to_proto};

#[derive(Clone, Debug)]
enum Model {
    Dense(Vec<i16>),
    Strings(Vec<String>),
    Sparse(Vec<i16>),
    Ragged(Vec<Vec<i16>>),
    Tuple(Vec<Model>),
    /// In no order.
    Dict(Vec<(u8, Model)>),
    Optional(bool, Box<Model>),
}

fn some<T, R: Rng>(rng: &mut R, mut item: impl FnMut(&mut R) -> T) -> Vec<T> {
    (0..rng.random_range(0..4)).map(|_| item(rng)).collect()
}

fn numbers(rng: &mut impl Rng) -> Vec<i16> {
    some(rng, |rng| rng.random_range(-2..3))
}

impl Model {
    /// `nesting` decides the kinds, and `filling` the sizes and values.
    fn random(nesting: &mut impl Rng, filling: &mut impl Rng, depth: usize) -> Self {
        match nesting.random_range(0..if depth == 0 { 4 } else { 8 }) {
            0 => Self::Dense(numbers(filling)),
            1 => Self::Strings(some(filling, |rng| "x".repeat(rng.random_range(0..3)))),
            2 => Self::Sparse(numbers(filling)),
            3 => Self::Ragged(some(filling, numbers)),
            4 => Self::Tuple(some(nesting, |rng| Self::random(rng, filling, depth - 1))),
            5 => Self::Optional(
                filling.random(),
                Box::new(Self::random(nesting, filling, depth - 1)),
            ),
            _ => Self::Dict(
                [9, 10, 2].map(|key| (key, Self::random(nesting, filling, depth - 1))).into(),
            ),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Dense(numbers) => DenseBuf::from_nested(numbers).unwrap().into(),
            Self::Strings(strings) => {
                let strings: Vec<_> = strings.iter().map(String::as_str).collect();
                DenseBuf::from_nested(&strings).unwrap().into()
            }
            Self::Sparse(numbers) => {
                SparseBuf::<i16>::from_dense(&DenseBuf::from_nested(numbers).unwrap(), 0)
                    .unwrap()
                    .into()
            }
            Self::Ragged(rows) => RaggedBuf::<i16>::from_nested(rows).unwrap().into(),
            Self::Tuple(items) => Value::Tuple(items.iter().map(Self::value).collect()),
            Self::Dict(entries) => {
                Value::dict(entries.iter().map(|(key, item)| (key, item.value())))
            }
            Self::Optional(true, inner) => Value::Present(Box::new(inner.value())),
            Self::Optional(false, inner) => Value::Missing(inner.value().spec().unwrap()),
        }
    }

    /// The numbers or strings of each flat component, as they print.
    fn components(&self) -> Vec<String> {
        match self {
            Self::Dense(numbers) => vec![format!("int16 {numbers:?}")],
            Self::Strings(strings) => vec![format!("string {strings:?}")],
            Self::Sparse(numbers) => {
                Self::Dense(numbers.iter().copied().filter(|&n| n != 0).collect()).components()
            }
            Self::Ragged(rows) => Self::Dense(rows.concat()).components(),
            Self::Tuple(items) => items.iter().flat_map(Self::components).collect(),
            Self::Dict(entries) => {
                let mut entries = entries.clone();
                entries.sort_by_key(|(key, _)| key.to_string());
                entries.iter().flat_map(|(_, item)| item.components()).collect()
            }
            Self::Optional(false, _) => vec!["bool [false]".into()],
            Self::Optional(true, inner) => {
                [vec!["bool [true]".into()], inner.components()].concat()
            }
        }
    }
}

#[test]
fn values_flatten_like_the_model_and_survive_every_encoding() {
    for seed in 0..300 {
        let model = Model::random(&mut seeded(seed), &mut seeded(!seed), 3);
        let value = model.value();
        let element = value.flatten().unwrap();
        let printed = element.components().map(|component| format!("{:?}", component.values()));
        assert_eq!(printed.collect::<Vec<_>>(), model.components(), "seed {seed}");

        assert_eq!(Value::from_element(&element).unwrap(), value);
        assert_eq!(ElementBuf::decode(element.spec(), &encode(&element)).unwrap(), element);
        assert_eq!(uncompress(element.spec(), &compress(&element).unwrap()).unwrap(), element);
        assert_eq!(from_proto(&to_proto(element.spec())).unwrap(), element.spec());
    }
}

#[test]
fn values_of_one_nesting_fit_their_common_supertype() {
    for seed in 0..300 {
        let [a, b] = [1, 2].map(|filling| {
            Model::random(&mut seeded(seed), &mut seeded(seed << filling), 3).value()
        });
        let [spec_a, spec_b]: [SpecBuf; 2] = [&a, &b].map(|value| value.spec().unwrap());
        let wide = spec_a.common_supertype(spec_b.view()).unwrap();
        assert_eq!(spec_b.common_supertype(spec_a.view()).unwrap(), wide);
        assert!(a.flatten_as(wide.clone()).is_ok() && b.flatten_as(wide.clone()).is_ok());
        assert!(spec_a.view().is_subtype_of(wide.view()));
        // The spec of a value leaves nothing open that another value could fill.
        assert_eq!(b.flatten_as(spec_a.clone()).is_ok(), spec_a == spec_b, "seed {seed}");
        if let Ok(batch) = wide.batch(Some(5)) {
            assert_eq!(batch.unbatch().unwrap(), wide);
        }
    }
}

#[test]
fn mapping_rows_is_mapping_vectors() {
    let spec = TensorSpec::ragged(DType::I16, [None].into(), 0, Width::I64).unwrap();
    for seed in 0..200 {
        let rows = some(&mut seeded(seed), numbers);
        let halves: Vec<_> = rows.iter().map(|row| &row[row.len() / 2..]).collect();
        let lists = RaggedBuf::<i16>::from_nested(&rows).unwrap();
        let mapped = map_rows(lists.view().rows().unwrap(), spec, |row| {
            Ok::<_, StructureError>(Dense::vector(&row.values()[row.len() / 2..]))
        });
        assert_eq!(mapped.unwrap().to_string(), format!("{halves:?}"));
    }
}
