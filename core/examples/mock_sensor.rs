//! A firmware's pipeline as a library, with a test that runs it on the host over a mock I2C bus.
//!
//! ```text
//! cargo test -p feedline-core --features embedded-hal --example mock_sensor
//! ```
//!
//! The firmware's binary would add its HAL's bus and an interrupt.

#![cfg_attr(not(test), no_std)]

use embedded_hal::i2c::I2c;
use feedline_core::feed::{Channel, Recipe};
use feedline_core::source::{Axis, ByteOrder, Registers, Source};
use feedline_core::window::{Scale, Windowing};

const ADDRESS: u8 = 0x19;
const FIRST_DATA_REGISTER: u8 = 0xa8;
const IN_G: Scale = Scale::IDENTITY.with_counts_per_unit(1024.0);

/// Windows of two frames, one at every frame. `feedline export` would write this.
pub const RECIPE: Recipe<[i16; 2], f32> =
    Recipe::new(&[Channel::new("x", IN_G), Channel::new("z", IN_G)], Windowing::new(2, 1));

/// The X and Z of an accelerometer that is mounted face down.
pub fn accelerometer<I: I2c>(bus: I) -> impl Source<Frame = [i16; 2], Error = I::Error> {
    let [x, _y, z] = Axis::burst();
    Registers::i2c(bus, ADDRESS, FIRST_DATA_REGISTER, ByteOrder::Little, [x, z.negated()])
}

#[cfg(test)]
mod tests {
    use embedded_hal::i2c::ErrorKind;
    use embedded_hal_mock::eh1::i2c::{Mock, Transaction};
    use feedline_core::feed::Feed;
    use feedline_core::queue::ring::Ring;
    use feedline_core::source::Sampler;

    use super::*;

    fn burst(counts: [i16; 3]) -> Transaction {
        let reply = counts.map(i16::to_le_bytes).concat();
        Transaction::write_read(ADDRESS, vec![FIRST_DATA_REGISTER], reply)
    }

    #[test]
    fn no_window_spans_a_bus_error() {
        let reads = [
            burst([0, 99, -1024]),
            burst([256, 99, -1024]),
            burst([0; 3]).with_error(ErrorKind::Bus),
            burst([768, 99, -512]),
            burst([1024, 99, 512]),
        ];
        let mut bus = Mock::new(&reads);
        let mut sampler = Sampler::new(accelerometer(bus.clone()));
        let mut ring = Ring::new([[0; 2]; 4]);
        let (mut tx, mut rx) = ring.split();
        let mut storage = [0.0; RECIPE.storage_len()];
        let mut feed = Feed::new(&RECIPE, &mut storage).unwrap();

        let mut windows = Vec::new();
        for _ in reads {
            sampler.sample(&mut tx); // the interrupt's work
            while feed.advance(&mut rx) {
                windows.push((feed.window().samples().to_vec(), feed.window().lost()));
            }
        }

        assert_eq!(windows, [(vec![0.0, 1.0, 0.25, 1.0], 0), (vec![0.75, 0.5, 1.0, -0.5], 1)]);
        assert_eq!((sampler.errors(), sampler.last_error()), (1, Some(&ErrorKind::Bus)));
        bus.done();
    }
}
