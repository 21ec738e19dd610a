//! Writes a capture's records as Examples. `read.rs` is the inverse.

use core::marker::PhantomData;

use super::{
    Arrivals, Frames, Scored, VERSION, VERSION_WITH_EVENTS, VERSION_WITH_SENSORS,
    VERSION_WITH_STEPS,
};
use crate::event::Scores;
use crate::feed::{Channel, Frame, Recipe, StepBuffer};
use crate::format::example::Feature::{Bytes, Floats, Ints};
use crate::format::example::{Example, Feature};
use crate::format::tfrecord::Payload;
use crate::window::{ModelInput, OnGap, Reading};
use crate::wire::Sink;

/// Bounds on a record's size, without the names or readings in it.
pub(super) const HEADER_OVERHEAD: usize = 256;
pub(super) const CHANNEL_OVERHEAD: usize = 64;
pub(super) const FRAMES_OVERHEAD: usize = 208;
/// What signal steps add to a header and a run together, excluding their state.
pub(super) const STEPS_OVERHEAD: usize = 64;
/// What events add to a header, and a record of scores without them.
pub(super) const EVENTS_OVERHEAD: usize = 40;
pub(super) const SCORED_OVERHEAD: usize = 112;

/// The device's constants.
pub(super) struct Constants<'a, F: ?Sized, M, W, const EVENTS: usize> {
    pub(super) recipe: &'a Recipe<'a, F, M, EVENTS>,
    pub(super) tick_hz: u32,
    pub(super) step_storage: PhantomData<fn() -> W>,
}

impl<F: ?Sized, M, W: StepBuffer, const EVENTS: usize> Constants<'_, F, M, W, EVENTS> {
    /// The channels of a frame.
    #[inline(always)]
    pub(super) fn inputs(&self) -> &[Channel<'_>] {
        if W::HAS_STEPS { self.recipe.inputs() } else { self.recipe.channels() }
    }
}

impl<F: Frame + ?Sized, M: ModelInput, W: StepBuffer, const EVENTS: usize> Payload
    for Constants<'_, F, M, W, EVENTS>
{
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let windowing = self.recipe.windowing();
        let on_gap = i64::from(windowing.on_gap() == OnGap::Flag);
        let version = match (EVENTS, W::HAS_STEPS) {
            (0, false) => VERSION,
            (0, true) => VERSION_WITH_STEPS,
            _ => VERSION_WITH_EVENTS,
        };
        Example::new(&[
            ("feedline_capture", Ints(&[version])),
            ("fingerprint", Ints(&[self.recipe.fingerprint() as i64])),
            ("types", Bytes(&[reading_name::<F::Reading>(), input_name::<M>()])),
            ("windowing", Ints(&[windowing.size() as i64, windowing.hop() as i64, on_gap])),
            ("rate_hz", Floats(&[self.recipe.rate_hz()])),
            ("tick_hz", Ints(&[self.tick_hz.into()])),
        ])
        .write_to(sink)?;
        // Concatenated Examples parse as one, so the features need not be collected in a list.
        if W::HAS_STEPS
            && let Some(steps) = self.recipe.steps()
        {
            let checksums = [steps.digest(), self.recipe.scales_crc()].map(i64::from);
            Example::new(&[("steps", Ints(&checksums))]).write_to(sink)?;
        }
        if let Some(events) = self.recipe.events() {
            Example::new(&[("events", Ints(&events.digests().map(i64::from)))]).write_to(sink)?;
        }
        for (index, channel) in self.inputs().iter().enumerate() {
            // Rows can have hundreds of channels, so their scales are only checksummed. The inputs
            // carry the quantiser that the rows share.
            let quantized = if W::HAS_STEPS { &self.recipe.channels()[0] } else { channel };
            let (scale, quantizer) = (channel.scale(), quantized.scale().quantizer());
            let numbers = [
                scale.counts_per_unit(),
                scale.mean(),
                scale.deviation(),
                quantizer.scale(),
                quantizer.zero_point().into(),
            ];
            Example::new(&[
                (Key::name(index).as_str(), Bytes(&[channel.name().as_bytes()])),
                (Key::scale(index).as_str(), Floats(&numbers)),
            ])
            .write_to(sink)?;
        }
        Ok(())
    }
}

const fn reading_name<R: Reading>() -> &'static [u8] {
    if R::IS_COUNTS { b"int16" } else { b"float32" }
}

const fn input_name<M: ModelInput>() -> &'static [u8] {
    if M::IS_INT8 { b"int8" } else { b"float32" }
}

/// The name of a channel's feature: a letter and its number in two hex digits, such as `s0a`.
pub(super) struct Key([u8; 3]);

impl Key {
    pub(super) const MAX_CHANNELS: usize = 256;

    pub(super) fn name(channel: usize) -> Self {
        Self::new(b'n', channel)
    }

    pub(super) fn scale(channel: usize) -> Self {
        Self::new(b's', channel)
    }

    fn new(letter: u8, channel: usize) -> Self {
        let digit = |value: usize| b"0123456789abcdef"[value % 16];
        Self([letter, digit(channel / 16), digit(channel)])
    }

    pub(super) fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl Payload for Frames<'_> {
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let window = self.window.map(|mark| [mark.number as i64, mark.crc.into()]);
        let features: [(&str, Feature<'_>); 5] = [
            ("first", Ints(&[self.first as i64])),
            ("lost", Ints(&[self.lost as i64])),
            ("readings", Bytes(&[self.readings])),
            ("time", Ints(&[self.time.into(), self.backlog.into()])),
            ("window", Ints(window.as_ref().map_or(&[], |window| window))),
        ];
        Example::new(&features).write_to(sink)?;
        // Messages that follow one another are read as one.
        let write_memory = |memory| Example::new(&[("memory", Bytes(&[memory]))]).write_to(sink);
        self.memory.map_or(Ok(()), write_memory)
    }
}

impl Payload for Scored<'_> {
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let (name, bytes) = match self.scores {
            Scores::Int8(bytes) => ("int8", bytes),
            Scores::Uint8(bytes) => ("uint8", bytes),
            Scores::Float32(words) => ("float32", words.as_flattened()),
        };
        let found = self.found.map_or(0, |class| class as i64 + 1);
        Example::new(&[
            ("scores", Bytes(&[name.as_bytes(), bytes])),
            ("detector", Ints(&[self.number as i64, self.window as i64, found, self.hold.into()])),
        ])
        .write_to(sink)
    }
}

impl Payload for Arrivals<'_> {
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        Example::new(&[
            ("feedline_capture", Ints(&[VERSION_WITH_SENSORS])),
            ("aligner", Ints(&[self.number, self.first, self.digest].map(i64::from))),
            ("arrivals", Bytes(&[self.memory, self.bytes])),
        ])
        .write_to(sink)
    }
}
