//! Input past a limit is refused, and input just within it is served.

use feedline::buffer::{Heap, List};
use feedline::format::compressed_element::{compress, data_len, uncompress, write_data};
use feedline::structure::{
    Cause, Element, ElementBuf, ElementView, Kind, MAX_DEPTH, SpecBuf, Value, spec,
};
use feedline::tensor::{AnyTensor, Dense, Ragged, Shape, Strings};
use feedline::wire::{Sink, proto};
use feedline_tests::hex;

use crate::{from_proto, refusal, scalar, to_proto};

fn nested(depth: usize, wrap: fn(Value) -> Value) -> Value {
    (0..depth).fold(scalar(1.0), |inner, _| wrap(inner))
}

#[test]
fn sixty_four_levels_pass_through_everything_and_one_more_is_refused() {
    let wrappers: [fn(_) -> _; 3] = [
        |inner| Value::List(vec![inner]),
        |inner| Value::dict([("key", inner)]),
        |inner| Value::Present(Box::new(inner)),
    ];
    for wrap in wrappers {
        let value = nested(MAX_DEPTH, wrap);
        let element = value.flatten().unwrap();
        assert_eq!(Value::from_element(&element).unwrap(), value);
        assert_eq!(from_proto(&to_proto(element.spec())).unwrap(), element.spec());
        assert_eq!(uncompress(element.spec(), &compress(&element).unwrap()).unwrap(), element);

        assert_eq!(SpecBuf::tuple([element.spec().into()]).unwrap_err().cause(), Cause::TooDeep);
        assert_eq!(wrap(value).spec().unwrap_err().cause(), Cause::TooDeep);
    }
}

#[test]
fn a_proto_that_nests_too_deeply_is_refused() {
    let in_list = |inner: Vec<u8>, _| {
        let mut list = List::new(Heap::new());
        proto::begin(&mut list, 51, proto::nested_len(1, inner.len())).unwrap();
        proto::begin(&mut list, 1, inner.len()).unwrap();
        list.write(&inner).unwrap();
        list.to_vec()
    };
    for depth in [MAX_DEPTH + 1, 10_000] {
        let error = from_proto(&(0..depth).fold(hex("0a00"), in_list)).unwrap_err();
        assert_eq!(error.cause(), Cause::TooDeep);
        assert!(error.path().starts_with('…') && error.path().ends_with("[0][0]"), "{error}");
    }
}

#[test]
fn a_few_bytes_cannot_ask_for_much_memory() {
    // A block of Snappy that claims 256 MiB.
    let block = hex("0a07 8080808001 0000 120708031200220104");
    assert_eq!(
        refusal(uncompress(spec!(i32[]), &block)),
        "7 bytes of Snappy claim to hold 268435456"
    );

    // A stack of 2^28 tensors that hold nothing.
    let stack =
        ElementBuf::decode(spec!(tensor_array(u8[0])), &hex("464c6501 0104 02 8080808001 00 00"));
    assert_eq!(refusal(Value::from_element(&stack.unwrap())), "a size is above the limit of 65536");
}

#[test]
fn rows_that_hold_nothing_are_counted_before_they_are_compressed() {
    const ROWS: usize = 1 << 50;
    let empty = |rows| Dense::new(&[false; 0], [rows, 0]).unwrap();
    let ragged =
        |rows, ragged_rank| Ragged::<_, i64>::from_dense(empty(rows), ragged_rank).unwrap();
    let cases: [(_, &dyn Fn(usize) -> AnyTensor<'static>); 3] = [
        (spec!(tensor_array(bool[0])), &|rows| empty(rows).into()),
        (spec!(ragged(bool[?, ?])), &|rows| ragged(rows, 1).into()),
        (spec!(structured([?])), &|rows| ragged(rows, 0).into()),
    ];
    for (spec, tensor) in cases {
        let [few, many] = [3, ROWS].map(|rows| [tensor(rows)]);
        let [few, many] = [&few, &many].map(|tensors| ElementView::new(spec, tensors).unwrap());
        let mut data = List::new(Heap::new());
        write_data(&mut data, few).unwrap();
        assert_eq!(data_len(few), data.len());
        let back = uncompress(spec, &compress(&few).unwrap()).unwrap();
        assert_eq!(back.components().next().unwrap().shape().dim(0), Some(3));
        assert!(refusal(compress(&many)).ends_with("bytes; the limit is 2 GiB"));
    }
}

#[test]
fn a_string_too_long_to_own_is_an_error() {
    // Zeroed pages that are never touched cost no memory.
    let long = vec![0; 1 << 32];
    let components = [Dense::vector(Strings::one(&long)).into()];
    let element = ElementView::new(spec!(dict { s: string[1] }), &components).unwrap();
    let error = Value::from_element(&element).map(drop);
    assert_eq!(refusal(error), "s: a size is above the limit of 4294967295");
}

#[test]
fn a_spec_that_breaks_a_rule_is_refused() {
    let leaf = || SpecBuf::from(spec!(none()));
    let cause = |kind, name, keys: &[&str]| {
        SpecBuf::new(kind, name, keys.iter().map(|key| (key, leaf()))).unwrap_err().cause()
    };
    assert_eq!(cause(Kind::Optional, "", &[]), Cause::Children { expected: 1, found: 0 });
    assert_eq!(cause(Kind::Tuple, "", &["key"]), Cause::InvalidKey);
    assert_eq!(cause(Kind::Tuple, "Name", &[]), Cause::Name);
    assert_eq!(cause(Kind::NamedTuple, "", &["x"]), Cause::Name);
    assert_eq!(cause(Kind::NamedTuple, "P", &["x", "y", "x"]), Cause::RepeatedKey);
    assert_eq!(cause(Kind::Composite, "C", &["x", ""]), Cause::InvalidKey);
    assert_eq!(refusal(SpecBuf::dict([("a", leaf()), ("a", leaf())])), "a: a key is given twice");

    let too_long = Cause::TooLong { len: 65_536, limit: 65_535 };
    assert_eq!(cause(Kind::Dict, "", &[&"k".repeat(65_536)]), too_long);
    assert_eq!(cause(Kind::List, "", &vec![""; 65_536]), too_long);
}

#[test]
fn the_widest_dict_is_served() {
    let dict = SpecBuf::dict((0..65_535).map(|key| (key, SpecBuf::from(spec!(i8[]))))).unwrap();
    let batch = dict.batch(None).unwrap();
    assert!(batch.view().is_compatible_with(dict.batch(Some(2)).unwrap().view()));
    assert_eq!(batch.view().component_index("9999"), Some(65_534));
}

#[test]
fn a_key_stays_text_and_a_long_path_keeps_its_end() {
    let inner = Value::dict([("\u{1b}[2J\"", scalar(0.0))]);
    let (key, wanted) = ("é".repeat(40), SpecBuf::from(spec!(dict {})));
    let error = Value::dict([(&key, inner)])
        .flatten_as(SpecBuf::dict([(&key, wanted)]).unwrap())
        .unwrap_err();
    assert!(error.path().starts_with("…éé"), "{error}");
    assert!(error.path().ends_with(r#"é"]["\u{1b}[2J\""]"#), "{error}");
}

#[test]
fn a_scalar_is_not_the_stack_of_a_tensor_array_of_unknown_rank() {
    let spec = spec!(tensor_array(i16[..]));
    let [scalar, stack] = [&[][..], &[1]].map(|dims| {
        [AnyTensor::Dense(Dense::new(&[5i16][..], Shape::new(dims).unwrap()).unwrap().erase())]
    });
    assert!(refusal(ElementView::new(spec, &scalar)).contains("rank 0"));
    assert!(ElementView::new(spec, &stack).is_ok());
}
