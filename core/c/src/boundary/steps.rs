//! Signal steps: their plan, which stays in flash, and the kernels that run it.

use feedline_core::feed::{self, Feed, RecipeError};
use feedline_core::internal;
use feedline_core::signal::Steps;
use feedline_core::window::ModelInput;
use feedline_core::wire::Portable;

use super::memory::{Region, borrow, list};
use super::recipe::{Recipe, Signal, channels};
use super::setup::Start;
use crate::layout::{Layout, Running};
use crate::status::Status;

/// Defines `feedline_NAME_first` and `feedline_NAME_later` for each kernel in the core's list.
/// Exported files declare those that they need.
macro_rules! export {
    ($($kind:ident = $number:literal { $($kernel:ident: $code:ty),+ })+) => {$($(
        const _: () = {
            #[unsafe(export_name = concat!("feedline_", stringify!($kernel), "_first"))]
            static FIRST: internal::Kernel = internal::Kernel::$kernel::<Portable>(true);

            #[unsafe(export_name = concat!("feedline_", stringify!($kernel), "_later"))]
            static LATER: internal::Kernel = internal::Kernel::$kernel::<Portable>(false);
        };
    )+)+};
}

feedline_core::with_kinds_of_step!(export);

#[inline(always)]
pub(super) unsafe fn kernels(
    signal: &Signal,
) -> Result<&'static [&'static internal::Kernel], Status> {
    // SAFETY: the caller vouches for the list. A `Kernel` is the core's, and a reference has the
    // layout of a pointer, of which each is checked first.
    unsafe {
        let pointers = list(signal.kernels.cast::<*const internal::Kernel>(), signal.kernel_count)?;
        pointers.iter().try_for_each(|&kernel| borrow(kernel).map(drop))?;
        list(signal.kernels.cast(), signal.kernel_count)
    }
}

/// The steps of `signal`, checked.
unsafe fn steps(signal: &Signal) -> Result<Steps<'static>, Status> {
    // SAFETY: the caller vouches for the lists.
    let (kernels, plan) = unsafe { (kernels(signal)?, list(signal.plan, signal.plan_len)?) };
    Steps::with_kernels(signal.input_count, plan, kernels).map_err(|_| Status::Recipe)
}

pub type WithSteps = &'static mut [i32];

impl Start for WithSteps {
    unsafe fn feed<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        recipe: &Recipe,
        window: &'static mut [M],
        room: &mut Region,
    ) -> Result<Running<F, M, Self, EVENTS>, Status> {
        // SAFETY: the caller lends `room`, and vouches for the recipe.
        unsafe {
            let signal = borrow(recipe.signal)?;
            let inputs = channels(signal.inputs, signal.input_count)?;
            let whole = recipe.to_core()?.with_steps(inputs, room.place(steps(signal)?)?);
            let whole = whole.with_test_digest(signal.test_digest);
            let whole = room.place(whole.with_any_events(recipe.events()?))?;
            Ok(Feed::with_steps(whole, window, room.into_slots()?)?)
        }
    }

    fn feed_over<F: Layout + ?Sized, M: ModelInput, const EVENTS: usize>(
        self,
        recipe: &'static feed::Recipe<'static, F, M, EVENTS>,
        window: &'static mut [M],
    ) -> Result<Running<F, M, Self, EVENTS>, RecipeError> {
        Feed::with_steps(recipe, window, self)
    }

    unsafe fn frame_len(recipe: &Recipe) -> usize {
        // SAFETY: the caller vouches for the recipe.
        unsafe { borrow(recipe.signal) }.map_or(0, |signal| signal.input_count)
    }
}
