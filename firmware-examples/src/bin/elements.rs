//! Stacks three samples into a dict of a dense, a ragged and a sparse tensor, and sends it to
//! the host, with no allocator.
//!
//! The spec goes first, as TensorFlow's `StructuredValue`, so the host needs no copy of it.

#![no_std]
#![no_main]

use cortex_m_rt::entry;
use defmt::{println, unwrap};
use feedline_core::buffer::List;
use feedline_core::format::structured_value;
use feedline_core::structure::{Element, ElementView, Spec, StructureError, spec};
use feedline_core::tensor::{Dense, DenseBuilder, RaggedBuilder, Sparse, SparseBuilder};

const ROWS: usize = 3;
const BUTTONS: usize = 8;

const BATCH: Spec = spec!(dict {
    accel: i16[ROWS, 3],
    beats: ragged(u16[ROWS, ?], 1, i32),
    presses: sparse(u8[ROWS, BUTTONS]),
});

/// One second of a watch's life.
struct Sample {
    accel: [i16; 3],
    /// The milliseconds at which the heart beat.
    beats: &'static [u16],
    /// Which buttons were pressed, and how often each.
    presses: (&'static [i32], &'static [u8]),
}

static SAMPLES: [Sample; ROWS] = [
    Sample { accel: [12, -7, 4096], beats: &[120, 910], presses: (&[2], &[1]) },
    Sample { accel: [15, -9, 4090], beats: &[], presses: (&[], &[]) },
    Sample { accel: [-3, 40, 4101], beats: &[480], presses: (&[0, 7], &[2, 1]) },
];

#[entry]
fn main() -> ! {
    unwrap!(send_spec());
    unwrap!(send_batch());
    feedline_firmware::exit()
}

fn send_spec() -> Result<(), StructureError> {
    let mut bytes = List::new([0; 256]);
    structured_value::encode(&mut bytes, BATCH)?;
    println!("spec {=[u8]}", &bytes[..]);
    Ok(())
}

fn send_batch() -> Result<(), StructureError> {
    let mut accel = DenseBuilder::new(List::new([0i16; ROWS * 3]), [3])?;
    let mut beats = RaggedBuilder::new(List::new([0u16; 8]), [[0i32; ROWS + 1]]);
    let mut presses = SparseBuilder::new(List::new([0u8; 8]), [0i32; 16]);
    for sample in &SAMPLES {
        let (buttons, counts) = sample.presses;
        accel.push(Dense::vector(&sample.accel))?;
        beats.push_dense(Dense::vector(sample.beats))?;
        presses.push(Sparse::new(buttons, counts, [BUTTONS])?)?;
    }

    let components = [accel.view().into(), beats.view().into(), presses.view().into()];
    let batch = ElementView::new(BATCH, &components)?;
    println!("size {=usize}", batch.encoded_len());
    println!("element {=[u8]}", batch.encode(&mut [0; 128])?);
    Ok(())
}
