//! A description as a Rust module.

use std::fmt;

use super::description::{
    Description, ExportedEvents, INTERFACE, Number, SIGNATURE, SignalSteps, listed,
};
use super::model::ScoreType;
use super::plan_file;
use super::rust_sensors::Sensors;

const KEYWORDS: [&str; 52] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "union", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

const CHANNELS_FIRST: &str = "
///
/// The tensor is `[channels, time]`, so fill it with `feed.window().copy_channels_first(tensor)`.";

pub(super) struct Module<'a> {
    of: &'a Description,
    fields: Vec<String>,
}

impl<'a> Module<'a> {
    pub fn new(of: &'a Description) -> Self {
        Self { of, fields: of.identifiers(|word| KEYWORDS.contains(&word)) }
    }

    fn write_frame(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reading = if self.of.reads_counts { "i16" } else { "f32" };
        writeln!(
            f,
            "/// One reading of every channel. Fill it by name, so that no two axes can swap."
        )?;
        writeln!(f, "#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]")?;
        writeln!(f, "#[bytemuck(crate = \"feedline_core::internal::bytemuck\")]")?;
        // An aligned frame is copied by words, which halves the cost of a push on a Cortex-M0.
        let align = if self.of.frame_bytes().is_multiple_of(4) { ", align(4)" } else { "" };
        writeln!(f, "#[repr(C{align})]\npub struct Frame {{")?;
        for (identifier, field) in self.fields.iter().zip(&self.of.fields) {
            writeln!(f, "    /// {}\n    pub {identifier}: {reading},", field.comment)?;
        }
        let (count, zero) = (self.fields.len(), if self.of.reads_counts { "0" } else { "0.0" });
        write!(
            f,
            "}}

impl Frame {{
    /// A frame to fill a ring's slots with.
    pub const ZERO: Self = {};
}}

impl feed::Frame for Frame {{
    type Reading = {reading};
    type Channels = Const<{count}>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[{reading}]> {{
        [{}]
    }}
}}
",
            self.frame_literal(std::iter::repeat(zero)),
            listed(self.fields.iter().map(|field| format!("self.{field}")))
        )
    }

    fn frame_literal(&self, values: impl Iterator<Item = impl fmt::Display>) -> String {
        let fields = self.fields.iter().zip(values);
        format!("Frame {{ {} }}", listed(fields.map(|(field, value)| format!("{field}: {value}"))))
    }

    fn write_recipe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = if self.of.quantizer.is_some() { "i8" } else { "f32" };
        writeln!(f, "/// What the model's input tensor holds.\npub type Input = {input};\n")?;
        if let Some(index) = self.of.state.window_input() {
            writeln!(
                f,
                "/// Which of the model's inputs takes the windows. The others are its state."
            )?;
            writeln!(f, "pub const INPUT_INDEX: usize = {index};\n")?;
        }
        if let Some(quantizer) = self.of.quantizer {
            let (scale, zero_point) = (quantizer.scale(), quantizer.zero_point());
            writeln!(f, "/// The scale and zero point of the model's input.")?;
            writeln!(
                f,
                "pub const QUANTIZER: Quantizer = Quantizer::new({scale:?}, {zero_point});\n"
            )?;
        }
        let (rows, name, [events, with_events]) = match self.of.steps {
            Some(_) => ("the steps' rows", "ROWS", ["", ""]),
            None => ("frames", "RECIPE", self.events()),
        };
        writeln!(
            f,
            "/// How {rows} become the model's input. A scale starts from a mean and a deviation."
        )?;
        writeln!(
            f,
            "pub const {name}: Recipe<'static, Frame, Input{events}> = Recipe::new(\n    &[",
        )?;
        for (name, scale) in &self.of.columns {
            // Rust's own `Debug` escapes any text into a literal that means the same.
            write!(
                f,
                "        Channel::new({name:?}, Scale::new({:?}, {:?})",
                scale.mean(),
                scale.deviation()
            )?;
            if self.of.reads_counts || self.of.steps.is_some() {
                write!(f, ".with_counts_per_unit({:?})", scale.counts_per_unit())?;
            }
            writeln!(
                f,
                "{}),",
                if self.of.quantizer.is_some() { ".with_quantizer(QUANTIZER)" } else { "" }
            )?;
        }
        let windowing = self.of.windowing;
        write!(
            f,
            "    ],
    Windowing::new({}, {}).with_on_gap(OnGap::{:?}),
)
.with_rate_hz({:?})
.with_fingerprint(FINGERPRINT){with_events};
",
            windowing.size(),
            windowing.hop(),
            windowing.on_gap(),
            self.of.rate_hz
        )
    }

    /// What events add to the type of the whole recipe, and to its value.
    fn events(&self) -> [&'static str; 2] {
        if self.of.events.is_some() { [", 1", "\n.with_events(EVENTS)"] } else { ["", ""] }
    }

    fn write_events(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(ExportedEvents { plan, comments, scores }) = &self.of.events else {
            return Ok(());
        };
        writeln!(f)?;
        comments.iter().try_for_each(|comment| writeln!(f, "/// {comment}"))?;
        writeln!(
            f,
            "pub const EVENTS: Events<'static> = Events::constant(&{:?});",
            plan.events().words()
        )?;
        let Some((score_type, count)) = scores else { return Ok(()) };
        let (name, meaning) = match score_type {
            ScoreType::Int8 => ("i8", "256ths, less 128"),
            ScoreType::Uint8 => ("u8", "256ths"),
            ScoreType::Float32 => ("f32", "floats"),
        };
        writeln!(
            f,
            "\n/// The model's output, which `feed.detect` takes: probabilities, in {meaning}."
        )?;
        writeln!(f, "pub type Scores = [{name}; {count}];")
    }

    fn write_signal_recipe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(SignalSteps { design, test_digest }) = &self.of.steps else { return Ok(()) };
        writeln!(
            f,
            "\n/// The whole pipeline: frames through [`STEPS`], and their rows through [`ROWS`]."
        )?;
        let [events, with_events] = self.events();
        writeln!(
            f,
            "pub const RECIPE: Recipe<'static, Frame, Input{events}> = ROWS.with_steps(\n    &["
        )?;
        for input in design.inputs() {
            let (name, offset, counts) = (input.name(), input.offset(), input.counts_per_unit());
            writeln!(
                f,
                "        Channel::new({name:?}, Scale::new({offset:?}, 1.0).with_counts_per_unit({counts:?})),"
            )?;
        }
        write!(
            f,
            "    ],
    &STEPS,
)
.with_test_digest(0x{test_digest:08x}){with_events};

/// The state and the working room of the signal steps.
pub type StepStorage = [i32; STEPS.storage_len()];
"
        )
    }

    fn write_plan_loader(&self, f: &mut fmt::Formatter<'_>, any_feed: &str) -> fmt::Result {
        let steps = self.of.steps.iter().flat_map(|steps| steps.design.steps().kernels());
        let kernels = steps.enumerate().map(|(at, kernel)| {
            let passes = "feedline_core::wire::Portable";
            format!("&Kernel::{}::<{passes}>({})", kernel.name(), at == 0)
        });
        write!(
            f,
            "/// Room for the scales of a plan: `plan.recipe(&mut channels)`.
pub const PLAN_CHANNELS: [Channel<'static>; {}] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &{any_feed}, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {{
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[{}];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [{}], KERNELS, {}))
}}

",
            self.of.channel_count(),
            listed(kernels),
            listed(plan_file::digests(self.of).map(|digest| format!("{digest:#010x}"))),
            self.of.joined.as_ref().map_or("None", |_| "Some(ALIGNMENT)"),
        )
    }

    fn write_test_vector(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "const TEST_FRAMES: &[Frame] = &[")?;
        for frame in &self.of.test_frames {
            writeln!(f, "    {},", self.frame_literal(frame.iter().map(literal)))?;
        }
        writeln!(f, "];\n\nconst TEST_EXPECTED: &[Input] = &[")?;
        for row in &self.of.test_expected {
            writeln!(f, "    {},", listed(row.iter().map(literal)))?;
        }
        writeln!(f, "];")
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Description { fingerprint, labels, steps, state, .. } = self.of;
        let [import, constructor, stage, any_stage] = match steps {
            Some(_) => [
                "use feedline_core::signal;\n",
                "with_steps(&RECIPE, &mut storage, &mut step_storage)",
                ", &'a mut StepStorage",
                ", impl feed::StepBuffer",
            ],
            None if self.of.events.is_some() => {
                ["", "new(&RECIPE, &mut storage)", ", feed::NoSteps", ", feed::NoSteps"]
            }
            None => ["", "new(&RECIPE, &mut storage)", "", ""],
        };
        let ([events, _], event_import) = (
            self.events(),
            self.of.events.as_ref().map_or("", |_| "use feedline_core::event::Events;\n"),
        );
        let [align_import, ring_import] = match self.of.joined {
            Some(_) => ["use feedline_core::align;\n", "use feedline_core::queue::ring::Ring;\n"],
            None => ["", ""],
        };
        let least = match self.of.event_samples() {
            0 => "WINDOW_LEN".to_owned(),
            samples => format!("WINDOW_LEN + {samples}"),
        };
        write!(
            f,
            "//! The input pipeline that the model was trained with.
//!
//! {SIGNATURE} Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

{align_import}{event_import}use feedline_core::feed::{{self, Channel, Mismatch, Recipe}};
use feedline_core::internal::bytemuck::{{Pod, Zeroable}};
{ring_import}{import}use feedline_core::update::{{Firmware, Plan, PlanError}};
use feedline_core::window::{{Const, OnGap, Quantizer, Scale, Windowing}};

feedline_core::exported_for_interface!({INTERFACE});

/// The fingerprint of the lock that this was exported from.
pub const FINGERPRINT: u64 = 0x{fingerprint:016x};

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; {}] = {labels:?};

",
            labels.len()
        )?;
        self.write_frame(f)?;
        writeln!(f)?;
        self.write_recipe(f)?;
        self.write_signal_recipe(f)?;
        self.write_events(f)?;
        write!(f, "{}", Sensors { of: self.of, fields: &self.fields, keywords: &KEYWORDS })?;
        let any_feed = format!(
            "feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>{any_stage}{events}>"
        );
        let (layout, check) = match self.of.is_channels_first {
            true => (CHANNELS_FIRST, "check_channels_first_input"),
            false => ("", "check_input"),
        };
        let (feed, reset) = match state.is_streaming() {
            true => ("feed", "!feed.follows()".to_owned()),
            false => ("_feed", state.needs_reset(true).to_string()),
        };
        write!(
            f,
            "
/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = {};

/// The samples in a window.
pub const WINDOW_LEN: usize = RECIPE.window_len();

/// The samples of storage to give a feed. As few as `{least}` will do, with more copying.
pub const STORAGE_LEN: usize = RECIPE.storage_len();

/// One row of a window, which is a step for a state saver.
pub type Row = [Input; RECIPE.channels().len()];

/// A copy of a window, as a queue keeps it: `feed.window().try_into()`.
pub type Window = [Row; RECIPE.windowing().size()];

/// The storage of a feed.
pub type Storage = [Input; STORAGE_LEN];

/// What `Feed::{constructor}` makes.
pub type Feed<'a> = feed::Feed<'a, Frame, &'a mut Storage{stage}{events}>;

/// Checks the interpreter's input tensor. Call it at boot, with `None` for a float tensor.{layout}
pub fn check_input(shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Mismatch> {{
    RECIPE.{check}(shape, quantizer)
}}

/// Whether to reset the model's state before it takes the feed's window.
///
/// This model's state is {state}.
pub fn needs_reset({feed}: &{any_feed}) -> bool {{
    {reset}
}}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot.
pub fn self_test(feed: &mut {any_feed}) -> Result<(), Mismatch> {{
    feed.self_test(TEST_FRAMES, TEST_EXPECTED)
}}

",
            self.of.ring_len()
        )?;
        self.write_plan_loader(f, &any_feed)?;
        self.write_test_vector(f)?;
        steps.iter().try_for_each(|steps| {
            writeln!(f, "\n/// The signal steps, as the words of the lock's plan.")?;
            writeln!(f, "pub const STEPS: signal::Steps<'static> = {};", steps.design.to_rust())
        })
    }
}

fn literal(number: &Number) -> String {
    match number {
        Number::Whole(whole) => whole.to_string(),
        Number::Float(float) => format!("{float:?}").replace("inf", "f32::INFINITY"),
    }
}
