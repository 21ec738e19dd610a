//! The C layout of the exported constants.

use core::ffi::{c_char, c_void};
use core::mem::offset_of;

use feedline_core::event::Events;
use feedline_core::feed;
use feedline_core::window::{OnGap, Scale, Windowing};

use super::memory::{borrow, list};
use crate::status::Status;

/// One column of a window, and how it is scaled.
#[repr(C)]
pub struct Channel {
    /// From counts to int8, a line with 16 bits of fraction.
    pub slope: i32,
    /// That line's value at 0 counts.
    pub intercept: i32,
    /// The least count that the line is applied to.
    pub low: i16,
    /// The greatest count that it is applied to.
    pub high: i16,
    /// The mean, in the units of the training logs.
    pub mean: f32,
    /// The standard deviation, in those units.
    pub deviation: f32,
    /// The counts in one unit; 1 for floats that are scaled as they are.
    pub counts_per_unit: f32,
    /// The scale of an int8 model's input.
    pub scale: f32,
    /// The zero point of an int8 model's input.
    pub zero_point: i8,
    /// Its name, in UTF-8.
    pub name: *const c_char,
    /// The bytes of the name.
    pub name_len: usize,
}

// The core reads these in place, in flash, as its own `Channel`. That is `repr(C)`, but the layout
// of its `&str` is unspecified. If pointer and length were swapped, this check would not compile.
const _: () = {
    assert!(size_of::<Channel>() == size_of::<feed::Channel<'_>>());
    assert!(offset_of!(Channel, name) == size_of::<Scale>());
    let channel = feed::Channel::new("abc", Scale::new(2.0, 3.0));
    // SAFETY: the sizes are equal, and const evaluation rejects any invalid value.
    let mirror: Channel = unsafe { core::mem::transmute(channel) };
    assert!(mirror.name_len == 3 && mirror.mean == 2.0 && mirror.deviation == 3.0);
    assert!(mirror.scale == 1.0 && mirror.zero_point == 0);
};

/// The code for some signal steps. Firmware links only the kernels that its exported files name.
pub struct Kernel {
    _opaque: (),
}

/// What turns frames into the rows of a window.
#[repr(C)]
pub struct Signal {
    /// The channels of a frame.
    pub inputs: *const Channel,
    /// The length of `inputs`.
    pub input_count: usize,
    /// The steps, as the words of the lock's plan.
    pub plan: *const i32,
    /// The length of `plan`.
    pub plan_len: usize,
    /// The code for those steps.
    pub kernels: *const *const Kernel,
    /// The length of `kernels`.
    pub kernel_count: usize,
    /// A checksum of the steps, and of the rows that the self-test must make.
    pub test_digest: u32,
}

/// Everything that decides how frames become windows. It stays in flash.
#[repr(C)]
pub struct Recipe {
    /// Names the lock that this was exported from.
    pub fingerprint: u64,
    /// The columns of a window.
    pub channels: *const Channel,
    /// The length of `channels`.
    pub channel_count: usize,
    /// The rows of a window.
    pub size: usize,
    /// The rows from the start of one window to the start of the next.
    pub hop: usize,
    /// Whether windows go on across a gap, rather than start afresh.
    pub flags_gaps: bool,
    /// Frames a second.
    pub rate_hz: f32,
    /// Frames for the self-test.
    pub test_frames: *const c_void,
    /// The frames in `test_frames`.
    pub test_frame_count: usize,
    /// The samples that they must give.
    pub test_expected: *const c_void,
    /// The samples in `test_expected`.
    pub test_expected_len: usize,
    /// The signal steps, or null.
    pub signal: *const Signal,
    /// The words of the trigger and the detector, of which the first counts them all; or null.
    pub events: *const i32,
}

pub unsafe fn channels(
    first: *const Channel,
    count: usize,
) -> Result<&'static [feed::Channel<'static>], Status> {
    // SAFETY: the caller gives `count` of them, and the two types are laid out alike.
    unsafe { list(first.cast(), count) }
}

impl Recipe {
    #[inline(always)]
    pub(super) unsafe fn to_core<F: ?Sized, M>(
        &self,
    ) -> Result<feed::Recipe<'static, F, M>, Status> {
        // SAFETY: the caller vouches for the recipe.
        let channels = unsafe { channels(self.channels, self.channel_count) }?;
        let on_gap = if self.flags_gaps { OnGap::Flag } else { OnGap::Restart };
        let windowing = Windowing::new(self.size, self.hop).with_on_gap(on_gap);
        Ok(feed::Recipe::new(channels, windowing)
            .with_rate_hz(self.rate_hz)
            .with_fingerprint(self.fingerprint))
    }

    /// Its events, for a kind of feed that has them.
    #[inline(always)]
    pub(super) unsafe fn events<const EVENTS: usize>(
        &self,
    ) -> Result<[Events<'static>; EVENTS], Status> {
        let mut all = [Events::NONE; EVENTS];
        for events in &mut all {
            // SAFETY: the caller vouches for the recipe.
            let words = unsafe { list(self.events, *borrow(self.events)? as usize) }?;
            *events = Events::new(words).ok_or(Status::Recipe)?;
        }
        Ok(all)
    }
}
