//! Smartwatch recordings that stand in for a sensor, as 16-bit counts.

static COUNTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recorded.bin"));

/// The frame at `index`, as `[ax, ay, az, wx, wy, wz]`, until the recordings end.
pub fn frame(index: usize) -> Option<[i16; 6]> {
    let (frames, _) = COUNTS.as_chunks::<12>();
    frames.get(index).map(|&bytes| bytemuck::cast(bytes))
}
