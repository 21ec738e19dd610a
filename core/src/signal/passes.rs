//! The seam at which a desktop gives the FFT faster passes.

use super::SpanPower;
use crate::wire::Portable;

/// Faster ways to run the passes of the [`Fft`](super::Fft) and to sum its bins, for
/// `Steps::with_passes`.
///
/// Each method either gives exactly the portable result and returns `true`, or changes nothing and
/// returns `false`. A point is its real and its imaginary part.
///
/// No part of the API: public for the `feedline` crate.
#[doc(hidden)]
pub trait FftPasses {
    /// Weighs `counts` by `window`, shifts them right by `cut`, and runs the first radix-4 pass.
    fn first_pass(_counts: &[i16], _window: &[i16], _cut: u32, _points: &mut [[i32; 2]]) -> bool {
        false
    }

    /// A later radix-4 pass.
    fn join_fours(_points: &mut [[i32; 2]], _twiddles: &[[i32; 3]]) -> bool {
        false
    }

    /// The last pass, on the bins below the middle one and on those above it.
    fn part_pairs(_lower: &mut [[i32; 2]], _upper: &mut [[i32; 2]], _twiddles: &[i32]) -> bool {
        false
    }

    /// Calls `visit` with the number and the power of each span between two of `edges`, in order.
    fn weigh_spans(
        _bins: &[[i32; 2]],
        _edges: &[u16],
        _slopes: &[i16],
        _visit: impl FnMut(usize, SpanPower),
    ) -> bool {
        false
    }
}

impl FftPasses for Portable {}
