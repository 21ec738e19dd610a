//! The feed's inner loops, which scale frames into their slots.

use super::{Channel, Frame};
use crate::dsp::arithmetic::{IS_SMALL_CORE, keep_rolled};
use crate::window::{ModelInput, Reading, Scale};

pub(super) const fn is_integer<R: Reading, M: ModelInput>() -> bool {
    R::IS_COUNTS && M::IS_INT8
}

/// Scales `frames` until `slots` are full. `shallow` is `Some(channels)` if none needs clamping.
#[inline(always)]
pub(super) fn run<'f, F: Frame + ?Sized + 'f, M: ModelInput>(
    channels: &[Channel<'_>],
    shallow: Option<&[Channel<'_>]>,
    frames: impl Iterator<Item = &'f F>,
    slots: &mut [M],
) {
    match shallow {
        Some(channels) => each(channels, frames, slots, Scale::apply_shallow),
        None => coarse(channels, frames, slots),
    }
}

/// Scales one frame, none of whose channels needs clamping.
// Not inlined on a Cortex-M0 (detected by its lack of atomics), where it would spill registers.
#[cfg_attr(target_has_atomic = "8", inline(always))]
#[cfg_attr(not(target_has_atomic = "8"), inline(never))]
pub(super) fn lone<F: Frame + ?Sized, M: ModelInput>(
    channels: &[Channel<'_>],
    frame: &F,
    slots: &mut [M],
) {
    if !(IS_SMALL_CORE && is_integer::<F::Reading, M>()) {
        return each(channels, [frame].into_iter(), slots, Scale::apply_shallow);
    }
    // Saturating costs a Cortex-M0 two taken branches for each value, and few frames need it.
    let (readings, bytes) = (frame.readings(), bytemuck::cast_slice_mut::<_, i8>(slots));
    let mut values = bytes.iter_mut().zip(readings.as_ref()).zip(channels);
    let all_fit = values.all(|((byte, &reading), channel)| {
        let steps = channel.scale().shallow_steps(bytemuck::cast(reading));
        *byte = steps as i8;
        i32::from(*byte) == steps
    });
    if !all_fit {
        saturated(channels, frame, slots);
    }
}

// A function of its own, so that `lone` keeps nothing on the stack for it.
#[cold]
#[inline(never)]
fn saturated<F: Frame + ?Sized, M: ModelInput>(
    channels: &[Channel<'_>],
    frame: &F,
    slots: &mut [M],
) {
    // Hiding their lengths stops the loop from unrolling, which saves flash.
    let readings = frame.readings();
    let (channels, readings, slots) = core::hint::black_box((channels, readings.as_ref(), slots));
    one(channels, readings, slots, |scale, reading| {
        keep_rolled();
        scale.apply_shallow(reading)
    });
}

// The general path, which clamps. Few sensors need it, so it is kept out of the hot loop.
#[inline(never)]
pub(super) fn coarse<'f, F: Frame + ?Sized + 'f, M: ModelInput>(
    channels: &[Channel<'_>],
    frames: impl Iterator<Item = &'f F>,
    slots: &mut [M],
) {
    let mut rest = slots;
    for frame in frames {
        let Some(slots) = rest.split_off_mut(..channels.len()) else { break };
        // Hiding the number of readings stops the loop from unrolling, which saves flash.
        one(channels, core::hint::black_box(frame.readings().as_ref()), slots, |scale, reading| {
            keep_rolled();
            scale.apply(reading)
        });
    }
}

#[inline(always)]
fn each<'f, F: Frame + ?Sized + 'f, M>(
    channels: &[Channel<'_>],
    frames: impl Iterator<Item = &'f F>,
    slots: &mut [M],
    apply: impl Fn(&Scale, F::Reading) -> M,
) {
    let mut rest = slots;
    for frame in frames {
        let Some(slots) = rest.split_off_mut(..channels.len()) else { break };
        one(channels, frame.readings().as_ref(), slots, &apply);
    }
}

#[inline(always)]
fn one<R: Copy, M>(
    channels: &[Channel<'_>],
    readings: &[R],
    slots: &mut [M],
    apply: impl Fn(&Scale, R) -> M,
) {
    for ((slot, &reading), channel) in slots.iter_mut().zip(readings).zip(channels) {
        *slot = apply(channel.scale(), reading);
    }
}
