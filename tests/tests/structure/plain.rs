//! Plain Rust types as elements.

use feedline::structure::{Aligned, Element, ElementBuf, Encoded, Plain, plain, spec};

plain! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Reading {
        axes: [[i16; 3]; 2],
        r#type: (bool, f64),
    }
}

const READING: Reading = Reading { axes: [[1, 2, 3], [4, 5, 6]], r#type: (true, 0.5) };

#[test]
fn a_plain_type_has_the_spec_that_the_macro_spells() {
    assert_eq!(u8::SPEC, spec!(u8[]));
    assert_eq!(<[[f32; 0]; 4]>::SPEC, spec!(f32[4, 0]));
    let reading = spec!(named_tuple(Reading, axes: i16[2, 3], "type": tuple(bool[], f64[])));
    assert_eq!(Reading::SPEC, reading);
    assert_eq!(<(i8, Reading)>::SPEC, spec!(tuple(i8[], of(Reading::SPEC))));

    type Many = (Reading, Reading, Reading, Reading, Reading, Reading, Reading, Reading);
    assert_eq!(Many::SPEC.components().count(), 24);
}

#[test]
fn its_components_are_its_own_memory() {
    let reading = READING;
    let printed: Vec<_> = reading.components().map(|part| part.to_string()).collect();
    assert_eq!(printed, ["[[1, 2, 3], [4, 5, 6]]", "true", "0.5"]);
    let axes = reading.field("axes").unwrap().values().bytes().as_ptr();
    assert_eq!(axes, reading.axes.as_ptr().cast());
    assert!(reading.field("type").is_none() && reading.field("other").is_none());
}

#[test]
fn it_comes_back_from_any_element_that_fits() {
    let mut buffer = Aligned::<64>::new();
    let encoded = Encoded::new(Reading::SPEC, READING.encode(&mut buffer).unwrap()).unwrap();
    assert_eq!(Reading::from_element(&encoded), Ok(READING));
    assert_eq!(Reading::from_element(&ElementBuf::copy_of(&encoded)), Ok(READING));

    let error = <(u8, [i16; 3])>::from_element(&(1u8, [1i16, 2])).unwrap_err();
    assert_eq!(error.to_string(), "[1]: dimension 0: expected size 3, found 2");
}

#[test]
fn a_path_gives_a_component_its_index() {
    let spec =
        spec!(dict { a: i8[], "a.b": i8[], ab: optional(list(none(), dict { "c d": i8[] })) });
    let paths = ["a", "a.b", "[\"a.b\"]", "ab", "ab[1][\"c d\"]", "ab[0]", "b", "a[0]"];
    let expected = [Some(0), Some(1), Some(1), Some(2), Some(3), None, None, None];
    assert_eq!(paths.map(|path| spec.component_index(path)), expected);
}
