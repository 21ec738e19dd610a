//! Specs and elements from the JSON of tests/tensorflow/structure_cases.py.

use feedline::buffer::Heap;
use feedline::structure::{ArraySpec, ElementBuf, Kind, SpecBuf, TensorSpec, Width};
use feedline::tensor::{
    AnyList, AnyTensor, AnyTensorBuf, AnyValues, Append, DType, Dense, PartialShape, Ragged,
    RowPartition, Sparse, Store, Strings,
};
use feedline_tests::hex;
use serde_json::Value as Json;

pub fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

pub fn size(json: &Json) -> Option<usize> {
    json.as_u64().map(|size| size as usize)
}

fn dtype(json: &Json) -> DType {
    DType::from_name(text(json)).unwrap()
}

fn shape(json: &Json) -> PartialShape {
    let dims = json.as_array().map(|dims| dims.iter().map(size).collect::<Vec<_>>());
    dims.map_or(PartialShape::UNKNOWN, |dims| PartialShape::new(&dims).unwrap())
}

pub fn spec(json: &Json) -> SpecBuf {
    let positions = |children| list(children).iter().map(|child| ("", spec(child))).collect();
    let keys =
        |entries| list(entries).iter().map(|entry| (text(&entry[0]), spec(&entry[1]))).collect();
    let only = |child| vec![("", spec(child))];
    let (kind, name, children) = match (text(&json[0]), &list(json)[1..]) {
        ("dense", [of, dims, name]) => {
            (TensorSpec::dense(dtype(of), shape(dims)).into(), text(name), vec![])
        }
        ("sparse", [of, dims]) => (TensorSpec::sparse(dtype(of), shape(dims)).into(), "", vec![]),
        ("ragged", [of, dims, ragged_rank, splits]) => {
            let splits = if splits == "int32" { Width::I32 } else { Width::I64 };
            let tensor =
                TensorSpec::ragged(dtype(of), shape(dims), size(ragged_rank).unwrap(), splits);
            (tensor.unwrap().into(), "", vec![])
        }
        ("array", [of, dims, dynamic, infer]) => {
            let (dynamic_size, infer_shape) = (dynamic.as_bool(), infer.as_bool());
            let array =
                ArraySpec { dynamic_size, infer_shape, ..ArraySpec::new(dtype(of), shape(dims)) };
            (Kind::TensorArray(array), "", vec![])
        }
        ("structured", [dims, fields]) => {
            (Kind::Structured { shape: shape(dims), splits: Width::I64 }, "", keys(fields))
        }
        ("list", [children]) => (Kind::List, "", positions(children)),
        ("tuple", [children]) => (Kind::Tuple, "", positions(children)),
        ("replicas", [children]) => (Kind::PerReplica, "", positions(children)),
        ("composite", [children]) => (Kind::Composite, "test.Pair", positions(children)),
        ("dict", [entries]) => (Kind::Dict, "", keys(entries)),
        ("named", [entries]) => (Kind::NamedTuple, "Point", keys(entries)),
        ("optional", [child]) => (Kind::Optional, "", only(child)),
        ("iterator", [child]) => (Kind::Iterator, "", only(child)),
        ("dataset", [dims, child]) => (Kind::Dataset(shape(dims)), "", only(child)),
        ("none", []) => (Kind::None, "", vec![]),
        _ => panic!("no spec: {json}"),
    };
    SpecBuf::new(kind, name, children).unwrap()
}

type Store64 = AnyList<Heap<u64>, Heap<u32>>;

fn values(json: &Json) -> Store64 {
    let mut store = Store64::new(dtype(&json[0]), Heap::new(), Heap::new());
    if let Some(strings) = json[2].as_array() {
        strings
            .iter()
            .for_each(|string| store.push_all(Strings::one(text(string).as_bytes())).unwrap());
    } else {
        let bytes = hex(text(&json[2]));
        let mut words = vec![0u64; bytes.len().div_ceil(8)];
        let aligned = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
        aligned.copy_from_slice(&bytes);
        store.push_all(AnyValues::from_bytes(dtype(&json[0]), aligned).unwrap()).unwrap();
    }
    store
}

/// A tensor from its dense parts.
fn component(json: &Json, is_sparse: bool) -> AnyTensorBuf {
    let stores: Vec<_> = list(json).iter().map(values).collect();
    let part = |at: usize| {
        Dense::new(stores[at].values(), shape(&json[at][1]).to_known().unwrap()).unwrap()
    };
    fn ragged<'a, I: feedline::tensor::Index>(
        flat: Dense<AnyValues<'a>>,
        splits: &'a [Store64],
    ) -> AnyTensor<'a> {
        let partition = |splits: &'a Store64| {
            RowPartition::<I>::from_splits(splits.values().as_slice().unwrap())
        };
        let partitions: Vec<_> = splits.iter().map(|splits| partition(splits).unwrap()).collect();
        Ragged::new(flat, &partitions).unwrap().into()
    }
    let tensor: AnyTensor<'_> = match stores.len() {
        1 => part(0).into(),
        _ if is_sparse => {
            let numbers = |at: usize| stores[at].values().as_slice::<i64>().unwrap();
            let dims: Vec<_> = numbers(2).iter().map(|&size| Some(size as usize)).collect();
            let shape = PartialShape::new(&dims).unwrap().to_known().unwrap();
            Sparse::new(numbers(0), stores[1].values(), shape).unwrap().into()
        }
        _ if json[1][0] == "int32" => ragged::<i32>(part(0), &stores[1..]),
        _ => ragged::<i64>(part(0), &stores[1..]),
    };
    tensor.into()
}

pub fn element(case: &Json) -> ElementBuf {
    // No ragged tensor in the cases has int64 values, and every sparse one begins with such indices.
    let component = |parts: &Json| component(parts, parts[0][0] == "int64");
    ElementBuf::new(spec(&case["spec"]), list(&case["components"]).iter().map(component).collect())
        .unwrap()
}
