//! The header: `header.h.in`, filled in. None of the user's text is in it but as identifiers.

use std::fmt;

use super::{Files, sensors, text};
use crate::device::description::{INTERFACE, listed};
use crate::device::model::ScoreType;
use crate::device::plan_file;

const TEMPLATE: &str = include_str!("header.h.in");

/// The parts of the template that depend on the layout of the model's input.
struct Layout {
    check_input: &'static str,
    window: &'static str,
}

const TIME_FIRST: Layout = Layout {
    check_input: "    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);",
    window: "\
static inline const @name@_sample *@name@_window(const @name@_feed *feed) {
    return (const @name@_sample *)feedline_window((const feedline_feed *)feed);
}",
};

/// It has no `NAME_window`, so firmware that would copy a window as it is does not compile.
const CHANNELS_FIRST: Layout = Layout {
    check_input: "    /* The tensor is [channels, time], and the library's windows are the reverse. */
    int reversed[8] = {0};
    for (int at = 0; dims && rank <= 8 && at < rank; at++) reversed[at] = dims[rank - 1 - at];
    return feedline_check_input((const feedline_feed *)feed, dims ? reversed : NULL, rank, element,
            scale, zero_point);",
    window: "\
/* Copies the window into `tensor` as [channels, time]. Returns false if there is no window. */
static inline bool @name@_copy_window(const @name@_feed *feed, @name@_sample *tensor) {
    const @name@_sample *window = (const @name@_sample *)feedline_window((const feedline_feed *)feed);
    if (!window || !tensor) return false;
    for (size_t channel = 0; channel < @NAME@_CHANNELS; channel++) {
        for (size_t row = 0; row < @NAME@_WINDOW_SIZE; row++) {
            *tensor++ = window[row * @NAME@_CHANNELS + channel];
        }
    }
    return true;
}",
};

pub(super) struct Header<'a>(pub &'a Files<'a>);

impl Header<'_> {
    fn fields(&self) -> String {
        let Files { of, fields, .. } = self.0;
        let reading = self.0.reading_type();
        let declare =
            |(identifier, comment)| format!("    /* {comment} */\n    {reading} {identifier};\n");
        fields.iter().zip(of.fields.iter().map(|field| &field.comment)).map(declare).collect()
    }

    fn columns(&self) -> String {
        let declare = |(at, identifier): (usize, &String)| {
            format!("    {}_COLUMN_{} = {at},\n", self.0.upper, identifier.to_ascii_uppercase())
        };
        self.0.of.column_identifiers().iter().enumerate().map(declare).collect()
    }

    /// The body of `NAME_needs_reset`.
    fn reset(&self) -> String {
        let state = self.0.of.state;
        let lines = match state.is_streaming() {
            true => {
                "feedline_window_facts facts;\n    return !@name@_facts(feed, &facts) && !facts.follows"
            }
            false => &format!("(void)feed;\n    return {}", state.needs_reset(true)),
        };
        format!("    {lines};")
    }

    fn state_bytes(&self) -> String {
        let events = self.event_bytes();
        match self.0.of.step_storage_len() {
            0 => format!("FEEDLINE_FEED_BYTES{events}"),
            _ => format!(
                "FEEDLINE_FEED_BYTES{events} + FEEDLINE_STEPS_BYTES + 4 * @NAME@_STEP_WORDS"
            ),
        }
    }

    /// The macro for the storage of the signal steps, if there are any.
    fn step_words(&self) -> String {
        let comment = "/* More words for the signal steps let a plan have longer filters or larger spectra. */";
        match self.0.of.step_storage_len() {
            0 => String::new(),
            words => format!(
                "{comment}\n#ifndef @NAME@_STEP_WORDS\n#define @NAME@_STEP_WORDS {words}\n#endif\n"
            ),
        }
    }

    fn event_bytes(&self) -> &'static str {
        self.0.of.events.as_ref().map_or("", |_| " + FEEDLINE_EVENTS_BYTES")
    }

    /// The type of the scores and `NAME_detect`, if there is a detector.
    fn detect(&self) -> String {
        let Some((score_type, count)) = self.0.of.events.as_ref().and_then(|it| it.scores) else {
            return String::new();
        };
        let (name, element, meaning) = match score_type {
            ScoreType::Int8 => ("int8_t", "INT8", "256ths, less 128"),
            ScoreType::Uint8 => ("uint8_t", "UINT8", "256ths"),
            ScoreType::Float32 => ("float", "FLOAT32", "floats"),
        };
        format!(
            "
/* What the model's output tensor holds: probabilities, in {meaning}. */
typedef {name} @name@_score;
#define @NAME@_SCORE_COUNT {count}

/* Gives the detector the model's scores for the window, and says whether it detects a class.
 * `*found` is then that class's place in @name@_labels. */
static inline bool @name@_detect(@name@_feed *feed, const @name@_score *scores, int *found) {{
    return !feedline_detect((feedline_feed *)feed, FEEDLINE_{element}, scores, @NAME@_SCORE_COUNT, found)
            && *found >= 0;
}}
"
        )
    }

    /// The macros that only some models have.
    fn model(&self) -> String {
        let Files { of, upper, .. } = self.0;
        let quantizer = of.quantizer.map(|quantizer| {
            format!(
                "\n/* The scale and zero point of the model's input. */\n\
                 #define {upper}_SCALE {}\n#define {upper}_ZERO_POINT ({})\n",
                text::float(quantizer.scale()),
                quantizer.zero_point()
            )
        });
        let streaming = of.state.window_input().map(|index| {
            format!(
                "\n/* Which of the model's inputs takes the windows. The others are its state. */\n\
                 #define {upper}_INPUT_INDEX {index}\n"
            )
        });
        quantizer.into_iter().chain(streaming).collect()
    }
}

impl fmt::Display for Header<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, of) = (self.0, self.0.of);
        let layout = if of.is_channels_first { CHANNELS_FIRST } else { TIME_FIRST };
        let [kind, capturing_kind] = files.kinds();
        let declared = format!(
            "extern const feedline_kind {kind};\nextern const feedline_kind {capturing_kind};\n"
        );
        let cadence =
            match of.events.as_ref().is_some_and(|it| it.plan.events().trigger().is_some()) {
                true => "ends HOP rows from the one that fires",
                false => "starts HOP rows after the one before",
            };
        let event_samples = Some(of.event_samples()).filter(|&samples| samples > 0);
        let values = [
            // These have keys of their own, so they come first.
            ("check_input", layout.check_input.to_owned()),
            ("window", layout.window.to_owned()),
            ("reset", self.reset()),
            ("detect", self.detect()),
            ("state_bytes", self.state_bytes()),
            ("step_words", self.step_words()),
            ("name", files.name.to_owned()),
            ("NAME", files.upper.clone()),
            ("interface", INTERFACE.to_string()),
            ("fingerprint", format!("{:016x}", of.fingerprint)),
            ("rate_hz", text::float(of.rate_hz)),
            ("size", of.windowing.size().to_string()),
            ("hop", of.windowing.hop().to_string()),
            ("channels", of.columns.len().to_string()),
            ("window_len", of.windowing.window_len(of.columns.len()).to_string()),
            ("model", self.model()),
            ("label_count", of.labels.len().to_string()),
            ("ring_len", of.ring_len().to_string()),
            ("storage_len", of.storage_len().to_string()),
            ("capture_len", of.capture_len().to_string()),
            ("fields", self.fields()),
            ("columns", self.columns()),
            ("state", of.state.to_string()),
            ("sample", if of.quantizer.is_some() { "int8_t" } else { "float" }.to_owned()),
            ("digests", listed(plan_file::digests(of).map(|digest| format!("{digest:#010x}u")))),
            ("plan_channels", of.channel_count().to_string()),
            ("kind", kind),
            ("capturing_kind", capturing_kind),
            ("kinds", of.events.as_ref().map(|_| declared).unwrap_or_default()),
            ("cadence", cadence.to_owned()),
            ("event_bytes", self.event_bytes().to_owned()),
            ("event_samples", event_samples.map(|it| format!(" + {it}")).unwrap_or_default()),
        ];
        let fill =
            |text: String, (key, value): &(_, String)| text.replace(&format!("@{key}@"), value);
        f.write_str(&sensors::values(files).iter().chain(&values).fold(TEMPLATE.to_owned(), fill))
    }
}
