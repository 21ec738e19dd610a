//! Three simulated accelerometers with different rates. One overruns and one is unplugged.

use super::cell::Step;

pub const STREAMS: u8 = 3;

/// How long the simulation runs.
pub const TICKS: u16 = 301;

pub enum Event {
    Sample(Step),
    /// Samples were lost.
    Overrun,
    Unplugged,
}

/// What sensor `stream` has to report at `tick`.
pub fn poll(stream: u8, tick: u16) -> Option<Event> {
    let period = u16::from(stream) + 1;
    match (stream, tick) {
        (1, 101) => Some(Event::Overrun),
        (2, 200) => Some(Event::Unplugged),
        (1, 102..130) | (2, 201..) => None,
        _ if !tick.is_multiple_of(period) => None,
        _ => {
            let phase = f32::from(tick) * 0.11 + f32::from(stream);
            Some(Event::Sample([libm::sinf(phase), libm::cosf(2.0 * phase), 0.5]))
        }
    }
}
