//! A description as a C header and source file, for the library in `core/c`.

mod header;
mod sensors;
mod source;
mod text;

use super::description::Description;
use crate::{Error, Result, printable};

/// The numbers of channels for which the library has a faster kind of feed, from counts to int8.
const UNROLLED: &[usize] = &[1, 2, 3, 4, 5, 6, 7, 8, 9];
const UNROLLED_WITH_STEPS: &[usize] = &[1, 3, 6];

/// The same, with a trigger or a detector.
const UNROLLED_WITH_EVENTS: &[usize] = &[3, 6];
const UNROLLED_WITH_BOTH: &[usize] = &[1];

const MAX_NAME_LEN: usize = 40;

/// What the two files share.
pub(super) struct Files<'a> {
    of: &'a Description,
    /// The prefix of every type and function.
    name: &'a str,
    /// The prefix of every macro.
    upper: String,
    fields: Vec<String>,
}

impl<'a> Files<'a> {
    pub fn new(of: &'a Description, name: &'a str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        // C++ reserves names with two underscores in a row.
        let is_identifier = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(is_plain)
            && !format!("{name}_").contains("__")
            && name.len() <= MAX_NAME_LEN;
        let cause = match name {
            _ if !is_identifier => "cannot begin a name in C",
            _ if text::is_taken_prefix(name) => "is the name of another header",
            _ => {
                let (upper, fields) =
                    (name.to_ascii_uppercase(), of.identifiers(text::is_reserved));
                return Ok(Self { of, name, upper, fields });
            }
        };
        let remedy = "use up to 40 of a to z, digits and single underscores, as in `wake_word`";
        Err(Error::config(format!("`{}` {cause}", printable(name))).with_remedy(remedy))
    }

    /// The name and text of each file.
    pub fn texts(&self) -> [(String, String); 2] {
        [
            (format!("{}.h", self.name), header::Header(self).to_string()),
            (format!("{}.c", self.name), source::Source(self).to_string()),
        ]
    }

    fn reading_type(&self) -> &'static str {
        if self.of.reads_counts { "int16_t" } else { "float" }
    }

    /// The library's code for these types and any number of channels.
    fn general_kind(&self) -> String {
        let reading = if self.of.reads_counts { "counts" } else { "floats" };
        let input = if self.of.quantizer.is_some() { "int8" } else { "float" };
        let steps = if self.of.steps.is_some() { "_with_steps" } else { "" };
        format!("feedline_{reading}_to_{input}{steps}")
    }

    /// The kinds of feed that the header starts: the fastest, and one that captures.
    fn kinds(&self) -> [String; 2] {
        let (channels, is_integer) =
            (self.fields.len(), self.of.reads_counts && self.of.quantizer.is_some());
        let (unrolled, events) = match (&self.of.steps, &self.of.events) {
            (None, None) => (UNROLLED, ""),
            (Some(_), None) => (UNROLLED_WITH_STEPS, ""),
            (None, Some(_)) => (UNROLLED_WITH_EVENTS, "_with_events"),
            (Some(_), Some(_)) => (UNROLLED_WITH_BOTH, "_with_events"),
        };
        let is_unrolled = is_integer && unrolled.contains(&channels);
        let fastest = if is_unrolled { &format!("_x{channels}") } else { "" };
        [fastest, "_capturing"].map(|variant| format!("{}{variant}{events}", self.general_kind()))
    }
}
