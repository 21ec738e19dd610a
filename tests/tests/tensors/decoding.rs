//! `TensorProto` and serialised sparse tensors: known bytes, round trips and damage.

use feedline::buffer::{Heap, List, TooSmall};
use feedline::format::tensor_proto::{
    DEFAULT_BUDGET, DecodeError, SparseDecodeError, decode, decode_many_sparse, decode_sparse,
    encode, encode_many_sparse, encode_sparse, encoded_len,
};
use feedline::tensor::{
    AnyList, AnyValues, Bytes, DType, Dense, DenseBuf, Dynamic, F16, Shape, Sparse, SparseBuf,
    Store, Strings, TensorError, Values, dense,
};
use feedline_tests::{hex, seeded};
use rand::RngExt;

pub fn encoded(tensor: Dense<impl Values>) -> Vec<u8> {
    let mut bytes = List::new(Heap::new());
    encode(&mut bytes, tensor).unwrap();
    assert_eq!(bytes.len(), encoded_len(tensor));
    bytes.to_vec()
}

pub fn decoded(bytes: &[u8]) -> Result<DenseBuf, DecodeError> {
    DenseBuf::build(|out| decode(bytes, DEFAULT_BUDGET, out))
}

pub fn strings(all: &[Vec<u8>]) -> DenseBuf<Bytes> {
    let built = DenseBuf::<Bytes>::build(|out| {
        all.iter().try_for_each(|string| out.push(string))?;
        Ok::<_, TensorError>(Dense::vector(out.values()))
    });
    built.unwrap()
}

fn one_sparse(all: &[Vec<u8>]) -> Result<SparseBuf, SparseDecodeError> {
    SparseBuf::build(|out| decode_sparse(strings(all).view().values(), DEFAULT_BUDGET, out))
}

fn many_sparse(all: &[Vec<u8>]) -> Result<SparseBuf, SparseDecodeError> {
    SparseBuf::build(|out| decode_many_sparse(strings(all).view().values(), DEFAULT_BUDGET, out))
}

/// Index [[1]], value 7 and shape [3], as TensorFlow serialises them.
fn sparse_sample() -> [Vec<u8>; 3] {
    [
        "08091208120208011202080122080100000000000000",
        "0803120412020801220407000000",
        "080912041202080122080300000000000000",
    ]
    .map(hex)
}

#[test]
fn the_bytes_are_tensorflows() {
    let one = [F16::from_bits(0x3c00)];
    assert_eq!(encoded(Dense::vector(&[1, 2])), hex("080312041202080222080100000002000000"));
    assert_eq!(encoded(dense!["a", "bc"].view()), hex("080712041202080242016142026263"));
    assert_eq!(encoded(Dense::vector(&one)), hex("08131204120208012202003c"));
    assert_eq!(decoded(&hex("08131204120208016a028078")).unwrap().view(), Dense::vector(&one));

    let sparse = Sparse::new(&[1i32], &[7], [3]).unwrap();
    let serialised = DenseBuf::<Bytes>::build(|out| encode_sparse(sparse, out)).unwrap();
    assert_eq!(serialised, strings(&sparse_sample()));
    assert_eq!(one_sparse(&sparse_sample()).unwrap().view(), Sparse::new(&[1], &[7], [3]).unwrap());
}

#[test]
fn variants_are_carried_as_their_bytes() {
    // Two lengths and then the bytes, as `serialize_tensor` writes; or in `variant_val`.
    let content = hex("0815 120412020802 2205 0102 61 6263");
    let parts = dense!["a", "bc"];
    let variants = Dense::vector(AnyValues::variants(parts.view().values()));
    assert_eq!(encoded(variants), content);
    assert_eq!(decoded(&content).unwrap().view(), variants);
    assert_eq!(decoded(&hex("0815 120412020802 7a0161 7a026263")).unwrap().view(), variants);
}

#[test]
fn every_dtype_and_sparse_form_comes_back() {
    let mut rng = seeded(1);
    for dtype in (0..30).filter_map(DType::from_number).flat_map(|dtype| [dtype; 8]) {
        let dims: Vec<usize> =
            (0..rng.random_range(0..4)).map(|_| rng.random_range(0..4)).collect();
        let shape = Shape::new(&dims).unwrap();
        let count = shape.count().unwrap();
        // Bytes this low make no NaN, which would differ from itself.
        let mut byte = || rng.random_range(0..if dtype == DType::Bool { 2 } else { 100 });
        let words: Vec<u64> =
            (0..count).map(|_| u64::from_le_bytes([(); 8].map(|()| byte()))).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let offsets: Vec<u32> = (0..=count as u32).map(|at| at * 3 / 2).collect();
        let text = Strings::new(&bytes[..count * 3 / 2], &offsets).unwrap();
        let values = match dtype.size() {
            Some(size) => AnyValues::from_bytes(dtype, &bytes[..count * size]).unwrap(),
            None if dtype == DType::Variant => AnyValues::variants(text),
            None => text.erase(),
        };
        let tensor = Dense::new(values, shape).unwrap();
        assert_eq!(decoded(&encoded(tensor)).unwrap().view(), tensor);

        let sparse =
            SparseBuf::<Dynamic, i32>::build(|out| Sparse::from_dense(tensor, values.zero(), out))
                .unwrap();
        let one = DenseBuf::<Bytes>::build(|out| encode_sparse(sparse.view(), out)).unwrap();
        assert_eq!(
            SparseBuf::build(|out| decode_sparse(one.view().values(), 0, out)).as_ref(),
            Ok(&sparse)
        );
        if dims.first().is_some_and(|&rows| rows > 0) {
            let many =
                DenseBuf::<Bytes>::build(|out| encode_many_sparse(sparse.view(), out)).unwrap();
            assert_eq!(many.view().shape(), Shape::of([dims[0], 3]));
            assert_eq!(
                SparseBuf::build(|out| decode_many_sparse(many.view().values(), 0, out)),
                Ok(sparse)
            );
        }
    }
}

/// Every prefix of `bytes`, and `bytes` with each byte changed to each other value.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let changes = (0..bytes.len()).flat_map(|at| (1..=255).map(move |mask| (at, mask)));
    let changed = changes.map(|(at, mask)| {
        let mut changed = bytes.to_vec();
        changed[at] ^= mask;
        changed
    });
    (0..bytes.len()).map(|len| bytes[..len].to_vec()).chain(changed)
}

#[test]
fn a_damaged_proto_gives_a_tensor_or_an_error() {
    let samples = [
        "0803 1208 12020802 12020801 2208 0100000002000000",
        "0807 120412020802 420161 42026263",
        "0807 120412020802 2205 0102 61 6263",
        "080a 120412020802 2202 0100",
        "0801 120412020803 2a04 0000803f 2d 00000040",
        "0809 120412020803 520b 01feffffffffffffffff01",
    ];
    for sample in samples.map(hex) {
        decoded(&sample).unwrap();
        let results: Vec<_> = damaged(&sample).map(|bytes| decoded(&bytes)).collect();
        assert!(results.iter().any(Result::is_err) && results.iter().any(Result::is_ok));
        for tensor in results.iter().flatten() {
            let bytes = encoded(tensor.view());
            assert_eq!(encoded(decoded(&bytes).unwrap().view()), bytes);
        }
    }
}

#[test]
fn a_damaged_sparse_tensor_gives_a_valid_one_or_an_error() {
    for (part, bytes) in sparse_sample().iter().enumerate() {
        for bytes in damaged(bytes) {
            let mut parts = sparse_sample();
            parts[part] = bytes;
            for result in [one_sparse(&parts), many_sparse(&[sparse_sample(), parts].concat())] {
                let Ok(sparse) = result else { continue };
                let sparse = sparse.view();
                Sparse::new(sparse.indices(), sparse.values(), sparse.shape()).unwrap();
            }
        }
    }
}

#[test]
fn a_tiny_proto_that_asks_for_256_mib_is_refused_before_any_room_is_sought() {
    let bytes = hex("0803 1207 1205 0880808020 3a0107");
    assert_eq!(bytes.len(), 14);
    let mut no_room = AnyList::new(DType::I32, [], []);
    let error = decode(&bytes, DEFAULT_BUDGET, &mut no_room).unwrap_err();
    assert_eq!(error, DecodeError::OverBudget { needed: (256 << 20) - 4, budget: 16 << 20 });

    let too_small = TooSmall { needed: (256 << 20) / 8, capacity: 0 };
    assert_eq!(decode(&bytes, usize::MAX, &mut no_room), Err(TensorError::from(too_small).into()));
}

#[test]
fn the_budget_counts_what_is_filled_in_and_is_shared_by_the_parts_of_a_sparse_tensor() {
    let within =
        |bytes: &str, budget| DenseBuf::<Dynamic>::build(|out| decode(&hex(bytes), budget, out));
    // Three int32 values of which one is listed; three strings of which one is, with an offset each.
    for (bytes, needed, text) in [
        ("0803 120412020803 3807", 8, "[7, 7, 7]"),
        ("0807 120412020803 42026869", 12, "['hi', 'hi', 'hi']"),
    ] {
        assert_eq!(within(bytes, needed).unwrap().to_string(), text);
        assert_eq!(
            within(bytes, needed - 1),
            Err(DecodeError::OverBudget { needed, budget: needed - 1 })
        );
    }

    let [_, _, dense_shape] = sparse_sample();
    let row = [hex("0809 1208 12020802 12020801"), hex("0803 120412020802"), dense_shape];
    let rows = strings(&[row.clone(), row].concat());
    let within = |budget| {
        SparseBuf::<Dynamic>::build(|out| decode_many_sparse(rows.view().values(), budget, out))
    };
    assert_eq!(within(48).unwrap().view().len(), 4);
    assert_eq!(within(47).unwrap_err().string, 4);
}

#[test]
fn errors_name_place_and_cause() {
    let nine_dims = format!("0803 1212 {}", "1200".repeat(9));
    for (bytes, message) in [
        ("", "the tensor has no dtype"),
        ("0808", "dtype 8 is not supported"),
        ("0803 1204 1202", "byte 4: the input ends inside a value"),
        ("0803 1202 1801", "the rank must be known"),
        ("0803 120d 120b 08ffffffffffffffffff01", "dimension 0 must have one known size"),
        ("0803 120d 120b 08feffffffffffffffff01", "byte 6: a number is out of range"),
        (&nine_dims, "rank 9 is above the limit of 8"),
        ("0803 2203 010000", "expected 4 bytes of tensor content, found 3"),
        ("080a 120412020802 2202 0102", "value 1: a bool must be 0 or 1"),
        ("0801 2a05 0000803f00", "byte 8: the input ends inside a value"),
        (&"1b".repeat(65), "byte 64: nested too deeply"),
    ] {
        assert_eq!(decoded(&hex(bytes)).unwrap_err().to_string(), message);
    }

    for (part, tensor, message) in [
        (
            0,
            encoded(dense![[3i64]].view()),
            "indices: entry 0: index 3 is outside dimension 0 of size 3",
        ),
        (0, encoded(dense![[1i32]].view()), "indices: expected int64, found int32"),
        (0, encoded(dense![[1i64], [2]].view()), "indices: dimension 0: expected size 1, found 2"),
        (1, encoded(dense![7.0f32].view()), "values: expected int32, found float32"),
        (1, encoded(dense![[7]].view()), "values: expected rank 1, found 2"),
        (2, encoded(dense![-3i64].view()), "dense shape: dimension 0 must have one known size"),
    ] {
        let mut second = sparse_sample();
        second[part] = tensor;
        let error = many_sparse(&[sparse_sample(), second].concat()).unwrap_err();
        assert_eq!(error.to_string(), format!("sparse tensor 1, {message}"));
    }
    assert!(many_sparse(&[]).is_err() && one_sparse(&sparse_sample()[..2]).is_err());
}
