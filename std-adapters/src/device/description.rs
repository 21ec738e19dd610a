//! A language-neutral description of an export, which the Rust and C writers print.

use std::collections::HashSet;
use std::fmt;

use feedline_core::internal::Journal;

use super::model::ScoreType;
use super::{Model, ModelState};
use crate::feed::{Channel, Frame, Recipe};
use crate::recipe::{AlignmentFacts, EventPlan, Lock};
use crate::signal::Design;
use crate::window::{Quantizer, Scale, Windowing};
use crate::{Result, capture};

/// Marks a file as generated, and so safe to overwrite.
pub(super) const SIGNATURE: &str = "Written by `feedline export`.";

/// Rises whenever what was exported earlier no longer fits the core, or the C library.
pub(super) const INTERFACE: u32 = 2;

/// The self-test's readings, in standard deviations from the mean: small, large and clipped.
const PROBES: [f32; 7] = [0.0, 1.0, -1.7, 0.37, 3.1, -40.0, 40.0];

/// The counts that the self-test of signal steps draws from, after a frame of silence.
const STEP_PROBES: [i16; 6] = [5, -37, 210, -650, 1900, -1400];

#[derive(Clone, Debug)]
pub(super) struct Description {
    pub fingerprint: u64,
    pub labels: Vec<String>,
    pub targets: Vec<String>,
    /// How sensors are joined into frames, if they are.
    pub joined: Option<AlignmentFacts>,
    /// What a frame holds.
    pub fields: Vec<Field>,
    /// Whether a reading is `i16` counts rather than `f32` units.
    pub reads_counts: bool,
    /// The name and the scale of each column of a window.
    pub columns: Vec<(String, Scale)>,
    /// That of the model's input, if it is int8.
    pub quantizer: Option<Quantizer>,
    /// Whether that input is `[channels, time]`.
    pub is_channels_first: bool,
    pub state: ModelState,
    /// The signal steps that turn frames into rows. Without them, each frame is a row.
    pub steps: Option<SignalSteps>,
    pub events: Option<ExportedEvents>,
    pub windowing: Windowing,
    pub rate_hz: f32,
    /// Frames for the self-test.
    pub test_frames: Vec<Vec<Number>>,
    /// The rows of the window that they must give.
    pub test_expected: Vec<Vec<Number>>,
}

#[derive(Clone, Debug)]
pub(super) struct SignalSteps {
    pub design: Design,
    pub test_digest: u32,
}

/// A trigger, a detector, or both.
#[derive(Clone, Debug)]
pub(super) struct ExportedEvents {
    pub plan: EventPlan,
    /// A sentence on each. They contain no user-supplied text.
    pub comments: Vec<String>,
    /// If there is a detector, the type of the model's scores and how many it gives.
    pub scores: Option<(ScoreType, usize)>,
}

impl ExportedEvents {
    fn new(plan: &EventPlan, lock: &Lock, model: &Model) -> Result<Self> {
        let (recipe, mut scores) = (&lock.contents.recipe, None);
        let trigger =
            recipe.trigger.iter().map(|keys| keys.describe(lock.windowing().size() as u32));
        let mut comments: Vec<_> =
            trigger.map(|text| format!("A window starts at a row {text}.")).collect();
        if let Some((keys, detector)) = recipe.detect.as_ref().zip(plan.events().detector()) {
            let (output, score_type) = model.scores_for(detector)?;
            score_type.check_reach(keys.threshold)?;
            let count = model.outputs().get(output).map(|it| it.shape.iter().product());
            scores = Some((score_type, count.unwrap_or(detector.labels())));
            let (average, threshold) = (keys.average, keys.threshold);
            comments.push(format!(
                "A class is detected when its mean over {average} windows reaches {threshold}."
            ));
        }
        Ok(Self { plan: plan.clone(), comments, scores })
    }
}

/// One reading of a frame.
#[derive(Clone, Debug)]
pub(super) struct Field {
    /// The channel's name in the logs.
    name: String,
    /// A comment on its range. It contains no user-supplied text, so it needs no escaping.
    pub comment: String,
}

/// A reading, or a sample of a window.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Whole(i16),
    Float(f32),
}

impl Description {
    pub fn new(lock: &Lock, model: &Model) -> Result<Self> {
        let events = lock.contents.events.as_ref().map(|it| ExportedEvents::new(it, lock, model));
        let quantizer = model.quantizer();
        let (channels, reads_counts) = (lock.channels(quantizer), lock.reads_counts());
        let fields = channels.iter().zip(&lock.contents.channels).map(|(channel, facts)| {
            let (min, max) = (facts.min as f32, facts.max as f32);
            let counts = format!(", at {} counts to a unit", channel.scale().counts_per_unit());
            let counts = if reads_counts { &counts } else { "" };
            let comment = format!("From {min} to {max} in the training logs{counts}.");
            Field { name: facts.name.clone(), comment }
        });
        let test_vector = (0..PROBES.len()).map(|frame| {
            // Each channel starts at a different probe, so that the test detects swapped channels.
            let probes = channels.iter().zip(PROBES.iter().cycle().skip(frame));
            probes.map(|(c, &at)| probe(c.scale(), at, reads_counts, quantizer.is_some())).unzip()
        });
        let (test_frames, test_expected) = test_vector.unzip();
        let plain = Self {
            fingerprint: lock.contract(),
            steps: None,
            events: events.transpose()?,
            labels: lock.labels().to_vec(),
            targets: lock.targets().to_vec(),
            joined: lock.contents.alignment.clone(),
            fields: fields.collect(),
            reads_counts,
            columns: channels.iter().map(|c| (c.name().to_owned(), *c.scale())).collect(),
            quantizer,
            is_channels_first: model.is_channels_first(),
            state: model.state(),
            windowing: lock.windowing(),
            rate_hz: lock.rate_hz().unwrap_or(0.0) as f32,
            test_frames,
            test_expected,
        };
        Ok(match lock.signal() {
            Some(design) => plain.with_steps(design),
            None => plain,
        })
    }

    /// Replaces the fields with the inputs of `design`, and the self-test with one that runs its
    /// steps.
    fn with_steps(self, design: &Design) -> Self {
        let inputs = design.channels();
        let field = |input: &Channel<'_>| {
            let counts = input.scale().counts_per_unit();
            let (offset, reach) = (input.scale().mean(), 32768.0 / counts);
            let comment = match self.reads_counts {
                true => format!("At {counts} counts to a unit."),
                false if offset == 0.0 => {
                    format!(
                        "Rounded to {counts} counts to a unit, so clipped at {reach} either way."
                    )
                }
                false => format!(
                    "Rounded to {counts} counts to a unit, so clipped at {reach} either way of {offset}."
                ),
            };
            Field { name: input.name().to_owned(), comment }
        };
        // Each channel starts at a different probe, so that the test detects swapped channels.
        let probe = |frame: usize| {
            (frame..frame + inputs.len()).map(|at| STEP_PROBES[at % STEP_PROBES.len()])
        };
        let probes = inputs.iter().map(|_| 0).chain((0..STEP_PROBES.len()).flat_map(probe));
        let reading = |(count, input): (i16, &Channel<'_>)| {
            let units = f32::from(count) / input.scale().counts_per_unit() + input.scale().mean();
            match self.reads_counts {
                true => (Number::Whole(count), count),
                false => (Number::Float(units), input.counts(units)),
            }
        };
        let (readings, counts): (Vec<_>, Vec<_>) =
            probes.zip(inputs.iter().cycle()).map(reading).unzip();

        let (columns, mut test_expected) = (self.channels(), Vec::new());
        let sample = |(&count, column): (&i16, &Channel<'_>)| match self.quantizer {
            Some(_) => Number::Whole(column.scale().apply::<_, i8>(count).into()),
            None => Number::Float(column.scale().apply(count)),
        };
        let steps = design.steps();
        let recipe = Recipe::<[i16], i8>::new(&columns, self.windowing).with_steps(&inputs, &steps);
        // A few dozen frames are enough for a filter, and a few rows for a spectrum.
        let rows = (32 / steps.hop()).clamp(3, 32);
        let keep = |row: &[i16]| test_expected.push(row.iter().zip(&columns).map(sample).collect());
        let test_digest = recipe.test_rows(&mut vec![0; steps.storage_len()], &counts, rows, keep);
        let test_frames = readings.chunks(inputs.len()).map(<[_]>::to_vec).collect();
        let (fields, steps) = (
            inputs.iter().map(field).collect(),
            Some(SignalSteps { design: design.clone(), test_digest }),
        );
        Self { fields, steps, test_frames, test_expected, ..self }
    }

    /// The channels that have a scale: a window's, and with signal steps a frame's too.
    pub fn channel_count(&self) -> usize {
        self.columns.len() + self.steps.as_ref().map_or(0, |_| self.fields.len())
    }

    /// The words of the signal steps' storage.
    pub fn step_storage_len(&self) -> usize {
        self.steps.as_ref().map_or(0, |steps| steps.design.steps().storage_len())
    }

    /// The columns, as a recipe takes them.
    pub fn channels(&self) -> Vec<Channel<'_>> {
        self.columns.iter().map(|(name, scale)| Channel::new(name, *scale)).collect()
    }

    /// The suggested ring size in frames: one hop, which is the longest that a model can take and
    /// still keep up, plus a 25% margin.
    pub fn ring_len(&self) -> usize {
        let frames_per_row = self.steps.as_ref().map_or(1, |steps| steps.design.span_and_hop().1);
        let hop = self.windowing.hop().min(self.windowing.size()) * frames_per_row as usize;
        (hop + hop / 4).max(16)
    }

    pub fn frame_bytes(&self) -> usize {
        self.fields.len() * if self.reads_counts { 2 } else { 4 }
    }

    /// The samples of a feed's storage.
    pub fn storage_len(&self) -> usize {
        self.windowing.storage_len(self.columns.len()) + self.event_samples()
    }

    /// Those of them that hold the state of any events.
    pub fn event_samples(&self) -> usize {
        let words = self.events.as_ref().map_or(0, |events| events.plan.events().state_len());
        words * size_of::<i32>() / self.sample_bytes()
    }

    /// The least bytes of a capture's storage.
    pub fn capture_len(&self) -> usize {
        let of_sensors = self.joined.as_ref().map_or(0, |it| Journal::waiting_len(&it.alignment()));
        match self.reads_counts {
            true => of_sensors + self.capture_len_for::<[i16]>(),
            false => of_sensors + self.capture_len_for::<[f32]>(),
        }
    }

    fn capture_len_for<F: Frame + ?Sized>(&self) -> usize {
        let channels = self.channels();
        let rows = Recipe::<F, i8>::new(&channels, self.windowing);
        let len = |recipe: Recipe<'_, F, i8>| match &self.events {
            Some(events) => capture::storage_len(&recipe.with_events(events.plan.events())),
            None => capture::storage_len(&recipe),
        };
        let Some(SignalSteps { design, .. }) = &self.steps else { return len(rows) };
        len(rows.with_steps(&design.channels(), &design.steps()))
    }

    pub fn sample_bytes(&self) -> usize {
        if self.quantizer.is_some() { 1 } else { 4 }
    }

    /// A distinct identifier for each field, none of which `is_reserved`.
    pub fn identifiers(&self, is_reserved: impl Fn(&str) -> bool) -> Vec<String> {
        identifiers(self.fields.iter().map(|field| &*field.name), is_reserved)
    }

    /// A distinct identifier for each column of a window, to go after a prefix.
    pub fn column_identifiers(&self) -> Vec<String> {
        identifiers(self.columns.iter().map(|(name, _)| &**name), |_| false)
    }
}

pub(super) fn identifiers<'a>(
    names: impl Iterator<Item = &'a str>,
    is_reserved: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut taken = HashSet::new();
    let distinct = |(index, name): (usize, &str)| {
        let mut identifier = snake_case(name);
        if is_reserved(&identifier) {
            identifier.push('_');
        }
        while !taken.insert(identifier.clone()) {
            identifier = format!("{}_{index}", identifier.trim_end_matches('_'));
        }
        identifier
    };
    names.enumerate().map(distinct).collect()
}

/// The reading that lies `deviations` from the mean, and what the desktop makes of it.
fn probe(scale: &Scale, deviations: f32, is_counts: bool, is_int8: bool) -> (Number, Number) {
    let units = (scale.mean() + deviations * scale.deviation()).clamp(-1e37, 1e37);
    let counts = (units * scale.counts_per_unit()).round() as i16;
    let sample = match (is_counts, is_int8) {
        (true, true) => Number::Whole(scale.apply::<_, i8>(counts).into()),
        (true, false) => Number::Float(scale.apply(counts)),
        (false, true) => Number::Whole(scale.apply::<_, i8>(units).into()),
        (false, false) => Number::Float(scale.apply(units)),
    };
    (if is_counts { Number::Whole(counts) } else { Number::Float(units) }, sample)
}

/// The ASCII words of `name`, joined so that they start with a letter.
fn snake_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    match joined.chars().next() {
        None => "channel".to_owned(),
        Some('0'..='9') => format!("channel_{joined}"),
        Some(_) => joined,
    }
}

/// `items` with commas between them.
pub(super) fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
