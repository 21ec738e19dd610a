//! The functions that C calls. Their comments become the header's.

use core::ffi::{c_char, c_int, c_void};
use core::ptr;

use feedline_core::event::Scores;
use feedline_core::window::Quantizer;

use super::handle::Handle;
use super::intake::Intake;
use super::memory::{check, give, list};
use super::setup::{Setup, init};
use crate::pipeline::{Counts, Pipeline, Recording, WindowFacts};
use crate::status::{self, Status};

/// The type of a tensor of floats, with the number of TFLite's `kTfLiteFloat32`.
pub const FEEDLINE_FLOAT32: c_int = 1;

/// The type of a tensor of int8, with the number of TFLite's `kTfLiteInt8`.
pub const FEEDLINE_INT8: c_int = 9;

/// The type of a tensor of uint8, with the number of TFLite's `kTfLiteUInt8`.
pub const FEEDLINE_UINT8: c_int = 3;

const MAX_RANK: usize = 8;

#[inline(always)]
pub(super) unsafe fn intake<'a>(feed: *mut Handle) -> Result<&'a mut dyn Intake, Status> {
    // SAFETY: `init` created this part, and calls for this end of the ring never overlap.
    unsafe { Ok(&mut *Handle::open(feed)?.intake) }
}

#[inline(always)]
pub(super) unsafe fn pipeline<'a>(feed: *const Handle) -> Result<&'a mut dyn Pipeline, Status> {
    // SAFETY: `init` created this part, and calls for this end of the ring never overlap.
    unsafe { Ok(&mut *Handle::open(feed)?.pipeline) }
}

pub(super) unsafe fn recording<'a>(feed: *const Handle) -> Result<&'a mut dyn Recording, Status> {
    // SAFETY: the caller's contract.
    unsafe { pipeline(feed) }?.recording().ok_or(Status::NoCapture)
}

/// Lets a call's body use `?`.
#[inline(always)]
pub(super) fn attempt(body: impl FnOnce() -> Result<(), Status>) -> Status {
    body().into()
}

/// A sentence that says what `status` means. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn feedline_status_text(status: i32) -> *const c_char {
    status::text(status).as_ptr()
}

/// Starts a feed, empty. No interrupt may push to it meanwhile, and it must not move afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_init(feed: *mut Handle, setup: *const Setup) -> Status {
    // SAFETY: the caller's contract.
    unsafe { init(feed, setup) }.into()
}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot, since it
/// drops the window in the making.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_self_test(feed: *mut Handle) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe { pipeline(feed) }?.self_test())
}

/// Checks that the interpreter's input tensor takes this feed's windows. `element` is
/// `FEEDLINE_INT8`, or `FEEDLINE_FLOAT32`, for which `scale` and `zero_point` do not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_check_input(
    feed: *const Handle,
    dims: *const c_int,
    rank: c_int,
    element: c_int,
    scale: f32,
    zero_point: i32,
) -> Status {
    attempt(|| {
        let mut shape = [0; MAX_RANK];
        let shape = shape.get_mut(..rank as usize).ok_or(Status::TensorShape)?;
        // SAFETY: the caller's contract.
        let (pipeline, dims) = unsafe { (pipeline(feed)?, list(dims, shape.len())?) };
        shape.iter_mut().zip(dims).for_each(|(size, &dim)| *size = dim as usize);
        let quantizer = match (element, i8::try_from(zero_point)) {
            (FEEDLINE_FLOAT32, _) => None,
            (FEEDLINE_INT8, Ok(zero_point)) => Some(Quantizer::new(scale, zero_point)),
            (FEEDLINE_INT8, Err(_)) => return Err(Status::TensorScale),
            _ => return Err(Status::TensorType),
        };
        pipeline.check_input(shape, quantizer)
    })
}

/// In the interrupt: adds a frame, or counts it as lost if the ring is full. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_push(feed: *mut Handle, frame: *const c_void) -> Status {
    // SAFETY: the caller's contract.
    unsafe { Handle::push(feed, frame) }
}

/// In the interrupt: adds as many of `count` frames as fit, and counts the rest as lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_push_block(
    feed: *mut Handle,
    frames: *const c_void,
    count: usize,
) -> Status {
    // SAFETY: the caller's contract.
    unsafe { intake(feed).map_or_else(|error| error, |intake| intake.push_block(frames, count)) }
}

/// In the interrupt: lends the ring's next free frames, in one piece, for DMA to fill.
///
/// `*count` is 0 if the ring is full. The piece stops at the ring's end, so more may be free once
/// it is committed. Until then, every loan starts at the same frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_lend(
    feed: *mut Handle,
    frames: *mut *mut c_void,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's contract.
    unsafe { lend(feed, None, frames, count) }.into()
}

/// In the interrupt: lends the `wanted` frames after those that are on loan, for double buffering.
///
/// `*frames` is null and `*count` is 0 unless they are all free. A loan stops at the ring's end, so
/// make the ring a multiple of `wanted`. `feedline_commit` takes loans back in the order of lending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_lend_next(
    feed: *mut Handle,
    wanted: usize,
    frames: *mut *mut c_void,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's contract.
    unsafe { lend(feed, Some(wanted), frames, count) }.into()
}

unsafe fn lend(
    feed: *mut Handle,
    next: Option<usize>,
    frames: *mut *mut c_void,
    count: *mut usize,
) -> Result<(), Status> {
    // SAFETY: the caller's contract.
    unsafe {
        let intake = intake(feed)?;
        check(count).and(check(frames))?;
        let (first, slots) = intake.lend(next);
        give(frames, first)?;
        give(count, slots / Handle::open(feed)?.slots_per_frame)
    }
}

/// In the interrupt: adds the next `count` frames that were lent, or none if that is too many.
///
/// A loan may be committed in parts, as when DMA reports each half. If the ring can no longer take
/// the frames, after a push or a fourth waiting gap, they are counted as lost, and so will be
/// the rest of those on loan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_commit(feed: *mut Handle, count: usize) -> Status {
    // SAFETY: the caller's contract.
    unsafe { intake(feed) }.map_or_else(|error| error, |intake| intake.commit(count))
}

/// In the interrupt: records that `count` frames are missing here, as after a bus error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_lose(feed: *mut Handle, count: u32) -> Status {
    // SAFETY: the caller's contract.
    unsafe { intake(feed) }.map(|intake| intake.lose(count)).into()
}

/// Takes frames from the ring until a window is whole, and says whether one is.
///
/// If not, the ring was empty, or `feed` is one that the calls with a status refuse.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_advance(feed: *mut Handle) -> bool {
    // SAFETY: the caller's contract.
    unsafe { Handle::advance(feed) }
}

/// The window that the last advance made whole, good until the next; null if it made none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_window(feed: *const Handle) -> *const c_void {
    // SAFETY: the caller's contract.
    match unsafe { pipeline(feed) }.map(|pipeline| pipeline.window().0) {
        Ok(samples @ [_, ..]) => samples.as_ptr().cast(),
        _ => ptr::null(),
    }
}

/// Says what was lost before that window, and whether it follows the one before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_facts(feed: *const Handle, facts: *mut WindowFacts) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe { give(facts, pipeline(feed)?.window().1) })
}

/// Gives the detector the model's `count` scores for that window. `*found` is the class that it
/// detects, or -1.
///
/// `element` is `FEEDLINE_FLOAT32` for probabilities, `FEEDLINE_UINT8` for 256ths, or
/// `FEEDLINE_INT8` for those less 128, as TFLite's softmax and sigmoid give them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_detect(
    feed: *mut Handle,
    element: c_int,
    scores: *const c_void,
    count: usize,
    found: *mut c_int,
) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        give(found, -1)?;
        let detecting = pipeline(feed)?.detecting().ok_or(Status::Scores)?;
        let scores = match element {
            FEEDLINE_FLOAT32 => Scores::Float32(list(scores.cast(), count)?),
            FEEDLINE_UINT8 => Scores::Uint8(list(scores.cast(), count)?),
            FEEDLINE_INT8 => Scores::Int8(list(scores.cast(), count)?),
            _ => return Err(Status::TensorType),
        };
        let class = detecting.detect(scores).map_err(|_| Status::Scores)?;
        give(found, class.map_or(-1, |class| class as c_int))
    })
}

/// Accounts for every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_count(feed: *const Handle, counts: *mut Counts) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        let (slots, len) = (pipeline(feed)?.counts(), Handle::open(feed)?.slots_per_frame);
        give(
            counts,
            Counts { delivered: slots.delivered / len, waiting: slots.waiting / len, ..slots },
        )
    })
}

/// Lends the capture's next bytes, in one piece. More may follow once they are consumed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_capture_pending(
    feed: *const Handle,
    bytes: *mut *const u8,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe {
        let pending = recording(feed)?.pending();
        check(count)?;
        give(bytes, pending.as_ptr())?;
        give(count, pending.len())
    })
}

/// Says that the UART has taken `count` of the pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_capture_consume(feed: *mut Handle, count: usize) -> Status {
    // SAFETY: the caller's contract.
    attempt(|| unsafe { recording(feed) }?.consume(count))
}

/// Makes a record of the frames and losses that are not in one yet. Call it before stopping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn feedline_capture_flush(feed: *mut Handle) -> Status {
    // SAFETY: the caller's contract.
    unsafe { recording(feed) }.map(Recording::flush).into()
}
