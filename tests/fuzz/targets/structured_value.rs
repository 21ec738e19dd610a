//! StructuredValue, and the packed specs that it decodes to: round trips, and their laws.
//!
//! The input is one message or two.

#![no_main]

use feedline::format::structured_value;
use feedline::structure::{Element, SpecBuf, Width, input_names, output_names, spec};
use feedline_fuzz::{accepted, join, specs, split};

feedline_fuzz::target!();

fn seeds() -> Vec<Vec<u8>> {
    let others = [
        spec!(tuple(dataset(i32[2], [5]), iterator(dict { a: f16[] }))),
        spec!(structured([2, ?], x: ragged(i8[2, ?, ?]), y: structured([2, ?]))),
    ];
    let elements = specs::elements();
    let all = elements.iter().map(Element::spec).chain(others).map(specs::encode);
    all.flat_map(|message| [join(&[&message, &message]), message]).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let messages = split(input);
    let owned = specs::decode(messages[0])?;
    let spec = owned.view();
    check_round_trip(&owned);
    assert!(spec.is_compatible_with(spec) && spec.is_subtype_of(spec));

    // A buffer of the stated size is enough, and a smaller one gives an error.
    let bytes = specs::encode(spec);
    assert_eq!(
        structured_value::decode(&bytes, &mut vec![0; 3 * spec.storage_len()][..]),
        Ok(spec)
    );
    assert!(structured_value::decode(&bytes, &mut vec![0; spec.storage_len() - 1][..]).is_err());

    let changed =
        [owned.batch(Some(2)), owned.unbatch(), owned.most_general(), owned.to_ragged(Width::I32)];
    changed.into_iter().filter_map(accepted).for_each(|changed| check_round_trip(&changed));
    assert_eq!(input_names([("x", spec)]).len(), spec.parts_len());
    accepted(output_names(spec));
    spec.to_legacy().for_each(|legacy| _ = accepted(legacy));

    if let Some(other) = messages.get(1).and_then(|message| specs::decode(message)) {
        assert_eq!(spec.is_compatible_with(other.view()), other.view().is_compatible_with(spec));
        if let Some(common) = accepted(owned.common_supertype(other.view())) {
            assert!(spec.is_subtype_of(common.view()) && other.view().is_subtype_of(common.view()));
        }
    }
    Some(())
}

fn check_round_trip(spec: &SpecBuf) {
    let bytes = specs::encode(spec.view());
    assert_eq!(bytes.len(), structured_value::encoded_len(spec.view()));
    assert_eq!(specs::decode(&bytes).as_ref(), Some(spec));
    assert_ne!(spec.to_string(), "");
}
