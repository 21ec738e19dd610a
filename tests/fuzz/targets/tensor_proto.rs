//! TensorProto and serialised sparse tensors. Whatever decodes must survive a round trip.
//!
//! The input is one message, or three for each sparse tensor.

#![no_main]

use feedline::buffer::Heap;
use feedline::format::tensor_proto::{
    decode, decode_many_sparse, decode_sparse, encode, encode_many_sparse, encode_sparse,
    encoded_len,
};
use feedline::tensor::{
    AnyValues, Dense, DenseBuf, Dynamic, Sparse, SparseBuf, Store, StringList, Strings, Values,
};
use feedline_fuzz::{accepted, join, split, written};

feedline_fuzz::target!();

const BUDGET: usize = 1 << 12;

fn seeds() -> Vec<Vec<u8>> {
    let words = Strings::new(b"abc", &[0, 1, 3]).unwrap();
    let values = [[1.5f32, 2.0][..].erase(), words.erase(), AnyValues::variants(words)];
    let mut seeds = vec![
        // Typed fields: an int32 that repeats, packed doubles, a bool and a half.
        b"\x08\x03\x12\x04\x12\x02\x08\x05\x38\x07".to_vec(),
        b"\x08\x02\x32\x08\0\0\0\0\0\0\xf0\x3f".to_vec(),
        b"\x08\x0a\x58\x01".to_vec(),
        b"\x08\x13\x68\x80\x78".to_vec(),
    ];
    for values in values {
        seeds.push(written(|sink| encode(sink, Dense::vector(values))));
        let sparse = Sparse::new(&[0i64, 1, 1, 2], values, [2, 3]).unwrap();
        let mut out = StringList::new(Heap::new(), Heap::new());
        let seed =
            |strings: Dense<Strings<'_>>| join(&strings.values().items().collect::<Vec<_>>());
        seeds.push(seed(encode_sparse(sparse, &mut out).unwrap()));
        seeds.push(seed(encode_many_sparse(sparse, &mut out).unwrap()));
    }
    seeds
}

fn check(input: &[u8]) -> Option<()> {
    match split(input)[..] {
        [message] => check_dense(message),
        ref messages => check_sparse(messages),
    }
}

fn check_dense(message: &[u8]) -> Option<()> {
    let tensor: DenseBuf = accepted(DenseBuf::build(|out| decode(message, BUDGET, out)))?;
    // A value that is listed takes a byte of the message, and at most eight of memory.
    assert!(tensor.view().values().bytes().len() <= 8 * message.len() + BUDGET);
    let bytes = written(|sink| encode(sink, tensor.view()));
    assert_eq!(bytes.len(), encoded_len(tensor.view()));
    let again: DenseBuf = DenseBuf::build(|out| decode(&bytes, 0, out)).unwrap();
    assert_eq!(again.view().shape(), tensor.view().shape());
    assert_same(again.view().values(), tensor.view().values());
    Some(())
}

fn check_sparse(messages: &[&[u8]]) -> Option<()> {
    let [mut strings, mut out] = [(); 2].map(|()| StringList::new(Heap::new(), Heap::new()));
    messages.iter().for_each(|message| strings.push(message).unwrap());
    let strings = strings.values();

    let narrow = SparseBuf::<Dynamic, i32>::build(|out| decode_many_sparse(strings, BUDGET, out));
    if let Some(narrow) = accepted(narrow) {
        let narrow = narrow.view();
        Sparse::new(narrow.indices(), narrow.values(), narrow.shape()).unwrap();
    }
    let one: Result<SparseBuf, _> = SparseBuf::build(|out| decode_sparse(strings, BUDGET, out));
    if let Some(one) = accepted(one) {
        let strings = encode_sparse(one.view(), &mut out).unwrap().values();
        assert_same_sparse(&SparseBuf::build(|out| decode_sparse(strings, 0, out)).unwrap(), &one);
    }
    let many: SparseBuf =
        accepted(SparseBuf::build(|out| decode_many_sparse(strings, BUDGET, out)))?;
    let strings = encode_many_sparse(many.view(), &mut out).unwrap().values();
    assert_same_sparse(
        &SparseBuf::build(|out| decode_many_sparse(strings, 0, out)).unwrap(),
        &many,
    );
    Some(())
}

fn assert_same_sparse(left: &SparseBuf, right: &SparseBuf) {
    let (left, right) = (left.view(), right.view());
    assert_eq!((left.shape(), left.indices()), (right.shape(), right.indices()));
    assert_same(left.values(), right.values());
}

/// Compares bits, so that a NaN equals itself.
fn assert_same(left: AnyValues<'_>, right: AnyValues<'_>) {
    assert_eq!((left.dtype(), left.bytes()), (right.dtype(), right.bytes()));
    if let (Ok(left), Ok(right)) = (left.as_strings(), right.as_strings()) {
        assert!(left.items().eq(right.items()));
    }
}
