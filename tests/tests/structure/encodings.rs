//! The bytes of the element encoding, StructuredValue and CompressedElement.

use feedline::buffer::TooSmall;
use feedline::format::compressed_element::{compress, uncompress};
use feedline::structure::{Aligned, Element, ElementBuf, ElementView, Encoded, Spec, Value, spec};
use feedline::tensor::{Dense, Ragged, RowPartition, Sparse, Strings, dense};
use feedline_tests::hex;

use crate::json::{element, text};
use crate::recorded::cases;
use crate::{encode, from_proto, refusal, to_proto};

const EVERY_FORM: Spec = spec!(tuple(
    i16[2], string[], string[2], sparse(u8[2, 300]), ragged(bool[?, 2, ?], 2, i32), sparse(i8[1]), ragged(u8[1, ?]),
));

/// Version 1 of the format, worked out from its description. It must decode for good.
const PINNED: &str = "
    464c65 01
    01 05 01 02  0100 feff
    01 07 00  02 6869
    01 07 01 02  0000 00000000 01000000 03000000 61 6263
    03 04 02 02 ac02 01  0000 01000000 2b010000 09
    05 0a 02  01 03  02 00 00000000 00000000 01000000  01 01 01
    02 06 01 01 01  00000000 0000000000000000 ff
    04 04 01  01 00 0000 0000000000000000 0100000000000000  01 01 07
    00";

#[test]
fn the_element_encoding_keeps_its_bytes() {
    // The second of two rows, so that its splits do not start at 0.
    let inner =
        Ragged::from_splits(&[false, true], &[0, 1, 1, 2]).unwrap().slice_rows(1..3).unwrap();
    let components = [
        Dense::vector(&[1i16, -2]).into(),
        Dense::new(Strings::one(b"hi"), []).unwrap().into(),
        Dense::vector(Strings::new(b"abc", &[0, 1, 3]).unwrap()).into(),
        Sparse::new(&[1i32, 299], &[9u8], [2, 300]).unwrap().into(),
        inner.partition_rows(RowPartition::uniform(1, 2).unwrap()).unwrap().into(),
        Sparse::new(&[0i64], &[-1i8], [1]).unwrap().into(),
        Ragged::from_splits(&[7u8], &[0i64, 1]).unwrap().into(),
    ];
    let (element, pinned) = (ElementView::new(EVERY_FORM, &components).unwrap(), hex(PINNED));
    assert_eq!(encode(&element), pinned);
    assert_eq!(element.encoded_len(), pinned.len());
    assert_eq!(element.encode(&mut [0; 9]), Err(TooSmall { needed: pinned.len(), capacity: 9 }));
    assert!(ElementBuf::decode(EVERY_FORM, &pinned).unwrap().components().eq(components));
}

#[test]
fn decoding_lends_the_bytes_it_was_given() {
    let mut buffer = Aligned::<32>::new();
    let bytes = [7u64, 8].encode(&mut buffer).unwrap();
    let values =
        Encoded::new(spec!(u64[2]), bytes).unwrap().into_components().next().unwrap().values();
    assert_eq!(values.bytes().as_ptr_range(), bytes[8..24].as_ptr_range());

    let shifted = [7u64, 8].encode(&mut buffer[4..]).unwrap();
    assert_eq!(
        refusal(Encoded::new(spec!(u64[2]), shifted)),
        "the bytes are not aligned for their dtype"
    );
    assert!(ElementBuf::decode(spec!(u64[2]), shifted).is_ok());
}

#[test]
fn bytes_that_are_no_such_element_are_named() {
    let cases = [
        ("464c65 02 0104 00 07 00", "version 2 needs a later release"),
        ("464c73 01 0104 00 07 00", "cannot handle bytes that are not an encoded element"),
        ("464c65 01 0104 00 07 00 00", "cannot handle bytes after the end of an element"),
        ("464c65 01 0104 01 05 07 00", "byte 8: the input ends inside a value"),
        ("464c65 01 0106 00 07 00", "x: expected uint8, found int8"),
        ("464c65 01 00", "expected 1 component, found 0"),
    ];
    for (bytes, expected) in cases {
        assert_eq!(refusal(ElementBuf::decode(spec!(dict { x: u8[] }), &hex(bytes))), expected);
    }
}

#[test]
fn structured_values_have_known_bytes() {
    let ragged = "9a033f 0a3d 92023a 0803 1222 a2031f 0a0ffa010c120208011202080212020803
        0a03800209 0a026004 0a03800203 1a10 52616767656454656e736f7253706563 2003";
    let cases = [
        (spec!(list()), "9a0300"),
        (
            spec!(optional(i32[])),
            "920220 0807 120ca203090a078a020412001803 1a0c4f7074696f6e616c53706563 2001",
        ),
        (
            spec!(dataset(i32[])),
            "920224 0805 1211a2030e0a078a0204120018030a03fa0100 1a0b4461746173657453706563 2001",
        ),
        (spec!(list(ragged(i64[1, 2, 3], 2, i32))), ragged),
    ];
    for (spec, bytes) in cases {
        assert_eq!(from_proto(&to_proto(spec)).unwrap(), spec);
        assert_eq!(to_proto(spec), hex(bytes), "{spec}");
    }
    let dataset = spec!(list(dataset(dict { rt: ragged(i32[10, ?]), st: sparse(f32[10, 20]), t: string[10, 8] })));
    assert_eq!(from_proto(&to_proto(dataset)).unwrap(), dataset);
}

#[test]
fn a_map_is_sorted_and_its_last_equal_key_counts() {
    // b: None, a: [], b: ()
    let map = hex("aa031d 0a070a016212020a00 0a080a016112039a0300 0a080a01621203a20300");
    assert_eq!(from_proto(&map).unwrap(), spec!(dict { a: list(), b: tuple() }));
    // [None, "a"]
    let with_text = from_proto(&hex("9a0309 0a020a00 0a036a0161"));
    assert_eq!(refusal(with_text), "[1]: cannot handle a value that is not a spec");
}

#[test]
fn compressed_elements_have_known_bytes() {
    let seven = hex("0a06040c07000000 120708031200220104");
    assert_eq!(compress(&7).unwrap(), seven);
    let pair = Value::Tuple(vec![dense![1, 2].into(), dense!["a", "bc"].into()]).flatten().unwrap();
    let bytes = hex(
        "0a0d0b280100000002000000616263 120b0803120412020802220108 120c080712041202080222020102",
    );
    assert_eq!(compress(&pair).unwrap(), bytes);

    assert_eq!(
        refusal(uncompress(spec!(tuple(i32[2], string[3])), &bytes)),
        "[1]: dimension 0: expected size 3, found 2"
    );
    assert_eq!(refusal(uncompress(spec!(i32[2]), &bytes)), "expected 1 component, found 2");
    let later = [seven, hex("1801")].concat();
    assert_eq!(refusal(uncompress(spec!(i32[]), &later)), "version 1 needs a later release");
}

/// Gives `decode` every prefix of `valid`, and `valid` with each byte changed in several ways,
/// or if it is `thorough` in every way. Returns how many prefixes it accepted.
fn damage(valid: &[u8], thorough: bool, decode: impl Fn(&[u8]) -> bool) -> usize {
    let flips: Vec<u8> = if thorough { (1..=255).collect() } else { vec![1, 0x80, 0xff] };
    let mut bytes = valid.to_vec();
    for at in 0..bytes.len() {
        for flip in &flips {
            bytes[at] = valid[at] ^ flip;
            decode(&bytes);
        }
        bytes[at] = valid[at];
    }
    assert!(decode(valid));
    (0..valid.len()).filter(|&len| decode(&valid[..len])).count()
}

/// Whatever a decoder accepts must fit its spec, and be safe to take apart.
fn accepts(decoded: Option<ElementBuf>) -> bool {
    decoded
        .inspect(|element| {
            element.spec().check(element).unwrap();
            _ = Value::from_element(element);
        })
        .is_some()
}

#[test]
fn a_damaged_element_gives_a_value_or_an_error() {
    let decoder = |spec: Spec<'_>, bytes: &[u8]| accepts(ElementBuf::decode(spec, bytes).ok());
    assert_eq!(damage(&hex(PINNED), true, |bytes| decoder(EVERY_FORM, bytes)), 0);
    for (_, case) in cases("compressed_element", 60) {
        let element = element(&case);
        let loose = feedline::structure::SpecBuf::from(element.spec()).most_general().unwrap();
        assert_eq!(damage(&encode(&element), false, |bytes| decoder(loose.view(), bytes)), 0);
    }
}

#[test]
fn a_damaged_structured_value_gives_a_spec_or_an_error() {
    let decoder = |bytes: &[u8]| {
        from_proto(bytes)
            .inspect(|spec| assert_eq!(&from_proto(&to_proto(spec.view())).unwrap(), spec))
            .is_ok()
    };
    assert_eq!(
        damage(&to_proto(spec!(dict { a: ragged(i8[2, ?]), b: named("x", f32[]) })), true, decoder),
        0
    );
    for (_, case) in cases("structured_value", 70).iter().step_by(2) {
        assert_eq!(damage(&hex(text(&case["proto"])), false, decoder), 0);
    }
}

#[test]
fn a_damaged_compressed_element_gives_a_value_or_an_error() {
    for (index, (_, case)) in cases("compressed_element", 60).iter().enumerate() {
        let (spec, bytes) = (element(case).into_parts().0, hex(text(&case["compressed"])));
        let decoder = |bytes: &[u8]| accepts(uncompress(spec.clone(), bytes).ok());
        assert_eq!(damage(&bytes, index < 2, decoder), 0);
    }
}
