//! The text of the module that `export` writes.

use std::collections::HashSet;
use std::fmt::{self, Debug};

use crate::feed::Channel;
use crate::recipe::Lock;
use crate::window::{ModelInput, Quantizer, Reading};

/// Tells a module that may be overwritten from a file of the user's.
pub(super) const SIGNATURE: &str = "Written by `feedline export`.";

/// Where the test vector's readings lie, in deviations: near 0, far out, and clipped.
const PROBES: [f32; 7] = [0.0, 1.0, -1.7, 0.37, 3.1, -40.0, 40.0];

const KEYWORDS: [&str; 52] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "union", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

pub(super) struct Module<'a> {
    lock: &'a Lock,
    channels: &'a [Channel<'a>],
    quantizer: Option<Quantizer>,
    fields: Vec<String>,
}

impl<'a> Module<'a> {
    pub fn new(lock: &'a Lock, channels: &'a [Channel<'a>], quantizer: Option<Quantizer>) -> Self {
        let mut taken = HashSet::new();
        let field = |(index, channel): (usize, &Channel<'_>)| {
            let mut field = identifier(channel.name());
            while !taken.insert(field.clone()) {
                field = format!("{}_{index}", field.trim_end_matches('_'));
            }
            field
        };
        Self { lock, channels, quantizer, fields: channels.iter().enumerate().map(field).collect() }
    }

    /// A model must finish within a hop to keep up at all; this leaves it a quarter more.
    fn ring_len(&self) -> usize {
        let hop = self.lock.windowing().hop().min(self.lock.windowing().size());
        (hop + hop / 4).max(16)
    }

    fn frame_bytes(&self) -> usize {
        self.channels.len() * if self.lock.reads_counts() { 2 } else { 4 }
    }

    pub fn ring_bytes(&self) -> usize {
        self.ring_len() * self.frame_bytes()
    }

    fn write_frame(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reading = if self.lock.reads_counts() { "i16" } else { "f32" };
        writeln!(
            f,
            "/// One reading of every channel. Fill it by name, so that no two axes can swap."
        )?;
        writeln!(f, "#[derive(Clone, Copy, Debug, Default, PartialEq)]")?;
        // A frame that is aligned is copied in words, which halves a Cortex-M0's push.
        let align = if self.frame_bytes().is_multiple_of(4) { ", align(4)" } else { "" };
        writeln!(f, "#[repr(C{align})]\npub struct Frame {{")?;
        for ((field, channel), facts) in
            self.fields.iter().zip(self.channels).zip(&self.lock.contents.channels)
        {
            let (min, max) = (facts.min as f32, facts.max as f32);
            let counts = format!(", at {} counts to a unit", channel.scale().counts_per_unit());
            let counts = if self.lock.reads_counts() { &counts } else { "" };
            writeln!(f, "    /// From {min} to {max} in the training logs{counts}.")?;
            writeln!(f, "    pub {field}: {reading},")?;
        }
        let (count, zero) = (self.fields.len(), if self.lock.reads_counts() { "0" } else { "0.0" });
        let readings: Vec<_> = self.fields.iter().map(|field| format!("self.{field}")).collect();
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
            readings.join(", ")
        )
    }

    fn frame_literal(&self, values: impl Iterator<Item = impl fmt::Display>) -> String {
        let fields: Vec<_> = self
            .fields
            .iter()
            .zip(values)
            .map(|(field, value)| format!("{field}: {value}"))
            .collect();
        format!("Frame {{ {} }}", fields.join(", "))
    }

    fn write_recipe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = if self.quantizer.is_some() { "i8" } else { "f32" };
        writeln!(f, "/// What the model's input tensor holds.\npub type Input = {input};\n")?;
        if let Some(quantizer) = self.quantizer {
            let (scale, zero_point) = (quantizer.scale(), quantizer.zero_point());
            writeln!(f, "/// The scale and zero point of the model's input.")?;
            writeln!(
                f,
                "pub const QUANTIZER: Quantizer = Quantizer::new({scale:?}, {zero_point});\n"
            )?;
        }
        writeln!(
            f,
            "/// How frames become the model's input. A scale starts from a mean and a deviation."
        )?;
        writeln!(f, "pub const RECIPE: Recipe<'static, Frame, Input> = Recipe::new(\n    &[")?;
        for channel in self.channels {
            let scale = channel.scale();
            // Rust's own `Debug` escapes any text into a literal that means the same.
            write!(
                f,
                "        Channel::new({:?}, Scale::new({:?}, {:?})",
                channel.name(),
                scale.mean(),
                scale.deviation()
            )?;
            if self.lock.reads_counts() {
                write!(f, ".with_counts_per_unit({:?})", scale.counts_per_unit())?;
            }
            writeln!(
                f,
                "{}),",
                if self.quantizer.is_some() { ".with_quantizer(QUANTIZER)" } else { "" }
            )?;
        }
        let windowing = self.lock.windowing();
        write!(
            f,
            "    ],
    Windowing::new({}, {}).with_on_gap(OnGap::{:?}),
)
.with_rate_hz({:?})
.with_fingerprint(FINGERPRINT);
",
            windowing.size(),
            windowing.hop(),
            windowing.on_gap(),
            self.lock.rate_hz() as f32
        )
    }

    fn write_test_vector<R: Reading + Debug, M: ModelInput + Debug>(
        &self,
        f: &mut fmt::Formatter<'_>,
        reading: impl Fn(&Channel<'_>, f32) -> R,
    ) -> fmt::Result {
        let (mut frames, mut expected) = (String::new(), String::new());
        for frame in 0..PROBES.len() {
            // Each channel starts at another probe, so that swapped channels show.
            let probes = PROBES.iter().cycle().skip(frame);
            let units = |channel: &Channel<'_>, probe: f32| {
                (channel.scale().mean() + probe * channel.scale().deviation()).clamp(-1e37, 1e37)
            };
            let readings: Vec<_> = self
                .channels
                .iter()
                .zip(probes)
                .map(|(c, &probe)| reading(c, units(c, probe)))
                .collect();
            frames += &format!(
                "    {},\n",
                self.frame_literal(readings.iter().map(|reading| format!("{reading:?}")))
            );
            let scaled = self
                .channels
                .iter()
                .zip(readings)
                .map(|(c, reading)| c.scale().apply::<R, M>(reading));
            let scaled: Vec<_> =
                scaled.map(|value| format!("{value:?},").replace("inf", "f32::INFINITY")).collect();
            expected += &format!("    {}\n", scaled.join(" "));
        }
        writeln!(f, "const TEST_FRAMES: &[Frame] = &[\n{frames}];\n")?;
        writeln!(f, "const TEST_EXPECTED: &[Input] = &[\n{expected}];")
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fingerprint, labels) = (self.lock.fingerprint(), self.lock.labels());
        write!(
            f,
            "//! The input pipeline that the model was trained with.
//!
//! {SIGNATURE} Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

use feedline_core::feed::{{self, Channel, Mismatch, Recipe}};
use feedline_core::window::{{Const, OnGap, Quantizer, Scale, Windowing}};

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
        write!(
            f,
            "
/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = {};

/// The samples in a window.
pub const WINDOW_LEN: usize = RECIPE.window_len();

/// The samples of storage to give a feed. As few as `WINDOW_LEN` will do, with more copying.
pub const STORAGE_LEN: usize = RECIPE.storage_len();

/// The storage of a feed.
pub type Storage = [Input; STORAGE_LEN];

/// What `Feed::new(&RECIPE, &mut storage)` makes.
pub type Feed<'a> = feed::Feed<'a, Frame, &'a mut Storage>;

/// Checks the interpreter's input tensor. Call it at boot, with `None` for a float tensor.
pub fn check_input(shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Mismatch> {{
    RECIPE.check_input(shape, quantizer)
}}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot.
pub fn self_test(feed: &mut feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>>) -> Result<(), Mismatch> {{
    feed.self_test(TEST_FRAMES, TEST_EXPECTED)
}}

",
            self.ring_len()
        )?;
        let counts = |channel: &Channel<'_>, units: f32| {
            (units * channel.scale().counts_per_unit()).round() as i16
        };
        match (self.lock.reads_counts(), self.quantizer.is_some()) {
            (true, true) => self.write_test_vector::<i16, i8>(f, counts),
            (true, false) => self.write_test_vector::<i16, f32>(f, counts),
            (false, true) => self.write_test_vector::<f32, i8>(f, |_, units| units),
            (false, false) => self.write_test_vector::<f32, f32>(f, |_, units| units),
        }
    }
}

/// `name` as a field: its ASCII words in snake case.
fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let field = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    match field.chars().next() {
        None => "channel".to_owned(),
        Some('0'..='9') => format!("channel_{field}"),
        Some(_) if KEYWORDS.contains(&field.as_str()) => field + "_",
        Some(_) => field,
    }
}
