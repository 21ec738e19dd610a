//! How a feed takes frames and gaps from a ring: a lone frame quickly, and others in runs.

use super::Feed;
use crate::buffer::Buffer;
use crate::feed::events::Storage;
use crate::feed::steps::{self, Held};
use crate::feed::{Queued, StepBuffer, scale};
use crate::queue::ring::{Consumer, Event};
use crate::window::ModelInput;

#[allow(private_bounds)]
impl<F: Queued + ?Sized, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>
    Feed<'_, F, B, W, EVENTS>
{
    #[inline(always)]
    pub(super) fn step(&mut self, ring: &mut Consumer<'_, F::Slot>) -> bool {
        let lone =
            if W::HAS_STEPS { self.hold_lone_frame(ring) } else { self.take_lone_frame(ring) };
        if let Some(is_empty) = lone {
            if self.windows.is_whole() {
                return true;
            }
            if is_empty {
                return false;
            }
        }
        // This path is not rare, but its cost is amortised over a run of frames.
        core::hint::cold_path();
        self.step_through_runs(ring)
    }

    /// The fast path for exactly one waiting frame, with no gap and no trigger that it fires. That is
    /// usual when the main loop keeps up. Returns whether the ring is now empty, or `None` if the
    /// fast path does not apply.
    #[inline(always)]
    fn take_lone_frame(&mut self, ring: &mut Consumer<'_, F::Slot>) -> Option<bool> {
        let is_empty = ring.take_exactly(
            self.slots_per_frame(),
            #[inline(always)]
            |slots| {
                if let Some(watch) = self.watch.first()
                    && watch.is_fired_by(F::frames(slots, self.windows.channels()).next()?)
                {
                    return None;
                }
                Some((self.shallow_channels()?, self.windows.next_place(Storage::all_mut)?))
            },
            #[inline(always)]
            |(channels, place), slots| {
                if let Some(frame) = F::frames(slots, channels.len()).next() {
                    scale::lone(channels, frame, place);
                }
            },
        )?;
        if let Some(watch) = self.watch.first_mut() {
            match watch.levels.are_set() {
                true => watch.pass_quiet_row(&mut self.windows),
                false => watch.hold.pass(1),
            }
        }
        Some(is_empty)
    }

    /// As [`take_lone_frame`](Self::take_lone_frame), for a frame that can wait for the steps.
    #[inline(always)]
    fn hold_lone_frame(&mut self, ring: &mut Consumer<'_, F::Slot>) -> Option<bool> {
        let (steps, len, channels) = (self.steps()?, self.slots_per_frame(), self.frame_len());
        let held = self.held.as_mut().first_mut().filter(|held| held.len < held.limit)?;
        let (inputs, storage) = (self.recipe.inputs(), self.step_storage.words_mut());
        let place = usize::from(held.len);
        let is_empty = ring.take_exactly(
            len,
            |_| Some(()),
            #[inline(always)]
            |(), slots| {
                steps::collect(
                    steps,
                    inputs,
                    storage,
                    place..place + 1,
                    F::frames(slots, channels),
                );
            },
        )?;
        held.len += 1;
        self.watch.iter_mut().for_each(|watch| watch.hold.pass(1));
        Some(is_empty)
    }

    // Not inlined, so that it does not add register pressure to the single-frame fast path.
    #[inline(never)]
    fn step_through_runs(&mut self, ring: &mut Consumer<'_, F::Slot>) -> bool {
        let is_whole = self.advance_watched(ring, |_| ());
        if let (false, Some(steps), [held @ Held { limit: 0, .. }]) =
            (is_whole, self.steps(), self.held.as_mut())
        {
            held.limit = Self::most_held(steps, self.step_storage.words(), self.windows.due());
        }
        is_whole
    }

    /// As [`advance`](Feed::advance), and passes each run or gap that it consumes to `watch`.
    #[inline(always)]
    pub(crate) fn advance_watched(
        &mut self,
        ring: &mut Consumer<'_, F::Slot>,
        mut watch: impl FnMut(Event<&[F::Slot]>),
    ) -> bool {
        self.leave_window();
        let len = self.slots_per_frame();
        while let Some(event) = ring.lend() {
            match event {
                Event::Gap(lost) => {
                    watch(Event::Gap(lost));
                    self.gap(lost);
                }
                // A partial frame, which occurs only if the ring was not filled frame by frame.
                Event::Data(slots) if slots.len() < len => {
                    slots.give_back();
                    return false;
                }
                Event::Data(slots) => {
                    let taken = self.take_run(&slots);
                    watch(Event::Data(&slots[..taken]));
                    if slots.commit(taken).is_ok() && self.windows.is_whole() {
                        return true;
                    }
                }
            }
        }
        false
    }
}
