//! TensorFlow's `CompressedElement`, with Snappy.
//!
//! The format has no checksum, so a changed byte can give a wrong value. Keep it in a TFRecord.
//!
//! ```
//! use feedline::format::compressed_element::{compress, uncompress};
//! use feedline::structure::Plain;
//!
//! type Sample = ([i16; 600], u8);
//! let bytes = compress(&([0i16; 600], 7u8))?;
//! assert!(bytes.len() < 120);
//! assert_eq!(Sample::from_element(&uncompress(Sample::SPEC, &bytes)?)?, ([0; 600], 7));
//! # Ok::<(), feedline::Error>(())
//! ```

pub use feedline_core::format::compressed_element::*;

use crate::buffer::{Heap, List};
use crate::structure::{Element, ElementBuf, ElementView, SpecBuf};
use crate::tensor::{AnyTensor, AnyTensorBuf};
use crate::{Error, ErrorKind, Result};

/// Snappy's densest code spells 64 bytes in 3, so a block that claims more than this is false.
const MAX_EXPANSION: usize = 22;

/// The most bytes in a protobuf message, and so the most that are compressed into one.
const MAX_DATA_LEN: usize = i32::MAX as usize;

/// `element` as a `CompressedElement`. Fails if its [`data_len`] is 2 GiB or more.
pub fn compress(element: &impl Element) -> Result<Vec<u8>> {
    let components: Vec<_> = element.components().collect();
    let element = ElementView::new(element.spec(), &components)?;
    let (mut data, mut message) = (List::new(Heap::new()), List::new(Heap::new()));
    match data_len(element) {
        len @ ..=MAX_DATA_LEN => data.reserve(len).map_err(Error::data)?,
        len => {
            return Err(Error::data(format!("the element takes {len} bytes; the limit is 2 GiB")));
        }
    }
    write_data(&mut data, element).map_err(Error::data)?;
    let compressed = snap::raw::Encoder::new().compress_vec(&data).map_err(Error::data)?;
    write_message(&mut message, element, &compressed).map_err(Error::data)?;
    let len = message.len();
    Ok(message.into_buffer().into_vec(len))
}

/// The element in a `CompressedElement`, which must fit `spec`.
pub fn uncompress(spec: impl Into<SpecBuf>, bytes: &[u8]) -> Result<ElementBuf> {
    let (spec, message) = (spec.into(), Message::new(bytes)?);
    let (block, corrupt) = (message.compressed(), |error| Error::new(ErrorKind::Corrupt, error));
    let claimed = snap::raw::decompress_len(block).map_err(corrupt)?;
    if claimed / MAX_EXPANSION > block.len() {
        let cause = format!("{} bytes of Snappy claim to hold {claimed}", block.len());
        return Err(Error::new(ErrorKind::Corrupt, cause));
    }
    let data = snap::raw::Decoder::new().decompress_vec(block).map_err(corrupt)?;

    let mut scratch: Scratch<Heap<_>, Heap<_>> = Scratch::new(Default::default());
    let mut components = Vec::new();
    let keep = |component: AnyTensor<'_>| components.push(AnyTensorBuf::copy_of(component));
    message.read(spec.view(), &data, &mut scratch, keep)?;
    let components = components.into_iter().collect::<Result<_, _>>().map_err(Error::data)?;
    Ok(ElementBuf::trusting(spec, components))
}
