//! When the two pretended sensors have a frame, in microseconds since the start.

/// The clock at the start. It wraps five seconds later.
pub const START: u32 = 5_000_000u32.wrapping_neg();

/// When the recordings end.
pub const END: u32 = 30_000_000;

/// The accelerometer is 1.3% over 100 Hz, jitters, and drops out for two seconds.
pub fn acc(frame: u32) -> u32 {
    frame * 9_870 + frame * 7_919 % 400 + if frame < 1_500 { 0 } else { 2_000_000 }
}

/// The gyroscope is 2% under 50 Hz, and gives four frames at a time.
pub fn gyro(frame: u32) -> u32 {
    (frame | 3) * 20_410 + frame / 4 * 104_729 % 3_000
}
