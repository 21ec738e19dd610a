//! Our element encoding and CompressedElement. What one decodes must pass through both.
//!
//! The input is a spec and an encoded element; or a spec, a `CompressedElement`, and the data
//! that is to be compressed into it.

#![no_main]

use feedline::buffer::Heap;
use feedline::format::compressed_element::{
    compress, data_len, uncompress, write_data, write_message,
};
use feedline::structure::{Element, ElementBuf, ElementView, Value};
use feedline::tensor::Values;
use feedline::wire::proto;
use feedline_fuzz::{accepted, join, specs, split, written};

feedline_fuzz::target!();

/// A tensor with no values can have any number of rows, and TensorFlow's format spells each.
const MAX_DATA_LEN: usize = 1 << 14;

fn seeds() -> Vec<Vec<u8>> {
    let seeds = |element: &ElementBuf| {
        let (spec, components) = (specs::encode(element.spec()), element.components());
        let components: Vec<_> = components.collect();
        let view = ElementView::new(element.spec(), &components).unwrap();
        let message = written(|sink| write_message(sink, view, &[]));
        let data = written(|sink| write_data(sink, view));
        [join(&[&spec, &encode(element)]), join(&[spec, message, data])]
    };
    specs::elements().iter().flat_map(seeds).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let parts = split(input);
    let spec = specs::decode(parts[0])?;
    let element = match parts[1..] {
        [bytes] if bytes.starts_with(b"FLe") => accepted(ElementBuf::decode(spec.clone(), bytes))?,
        [message] => accepted(uncompress(spec.clone(), message))?,
        [message, data] => {
            let block = snap::raw::Encoder::new().compress_vec(data).unwrap();
            let data_field = written(|sink| proto::write_bytes(sink, 1, &block));
            accepted(uncompress(spec.clone(), &[message, &data_field].concat()))?
        }
        _ => return None,
    };
    spec.view().check(&element).unwrap();
    let bytes = encode(&element);
    assert_eq!(bytes.len(), element.encoded_len());
    assert_eq!(encode(&ElementBuf::decode(spec.clone(), &bytes).unwrap()), bytes);

    if let Some(value) = accepted(Value::from_element(&element)) {
        assert_eq!(values(&value.flatten().unwrap()), values(&element));
    }

    // TensorFlow's format has no 32-bit indices or uniform rows, so only values come back as is.
    let components: Vec<_> = element.components().collect();
    if data_len(ElementView::new(spec.view(), &components).unwrap()) <= MAX_DATA_LEN {
        let again = uncompress(spec, &compress(&element).unwrap()).unwrap();
        assert_eq!(values(&again), values(&element));
    }
    Some(())
}

fn encode(element: &impl Element) -> Vec<u8> {
    element.encode(&mut Heap::new()).unwrap().to_vec()
}

fn values(element: &ElementBuf) -> Vec<(usize, &[u8])> {
    element.components().map(|tensor| (tensor.values().len(), tensor.values().bytes())).collect()
}
