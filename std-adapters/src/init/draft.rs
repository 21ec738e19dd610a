//! A draft: a guessed recipe, which prints as TOML with a comment on each guess.

use std::fmt::{self, Write};
use std::path::PathBuf;

use super::paths::NameFields;
use crate::log::Role;
use crate::log::guess::{Guess, hints::Part};
use crate::log::time::Timestamps;
use crate::{names, printable};

#[derive(Clone)]
pub(super) struct Draft {
    /// The sensor of `[input]`, followed by one for each `[[input.join]]`.
    pub sensors: Vec<Sensor>,
    pub rate_hz: Option<f64>,
    pub labels: Option<Labels>,
    /// A `path_pattern` that the files' names would fit.
    pub name_fields: Option<NameFields>,
    pub resamples: bool,
    pub skips_bad_rows: bool,
    /// Its size and hop.
    pub window: [u64; 2],
    pub held: Held,
    pub counts_per_unit: Option<Vec<f32>>,
    /// What the user should check.
    pub notes: Vec<String>,
}

/// Where the labels come from.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Labels {
    Column(String),
    FileName,
    FolderName,
    /// Tables with a row for each log, and their columns that name it and its class.
    Table {
        files: Vec<String>,
        file: String,
        label: String,
    },
}

/// What is held out. Each pair is for validation, and for test.
#[derive(Clone, Default)]
pub(super) struct Held {
    pub by: Option<String>,
    pub values: [Vec<String>; 2],
    pub files: [Vec<String>; 2],
    pub lists: [Option<String>; 2],
    /// Whether `init` chose it, and not the data set.
    pub is_guessed: bool,
}

impl Held {
    pub fn by_value(column: &str, value: &str) -> Self {
        let values = [Vec::new(), vec![value.to_owned()]];
        Self { by: Some(column.to_owned()), values, is_guessed: true, ..Self::default() }
    }

    /// The split by `column`, if its `values` are such as `train` and `test`.
    pub fn by_parts<'a>(
        column: &str,
        values: impl IntoIterator<Item = &'a String> + Clone,
    ) -> Option<Self> {
        let of = |part| {
            values.clone().into_iter().filter(|it| Part::named(it) == Some(part)).cloned().collect()
        };
        let by = Part::are_all(values.clone()).then(|| column.to_owned())?;
        Some(Self { by: Some(by), values: Part::HELD_OUT.map(of), ..Self::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.by.is_none() && self.files.iter().all(Vec::is_empty) && self.lists == [None, None]
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "# [split]\n# test_files = [\"test/*.csv\"]");
        }
        writeln!(f, "[split]")?;
        key(f, "by", self.by.as_deref().map(quote))?;
        let if_any = |items: &[String]| (!items.is_empty()).then(|| list(items));
        for (at, split) in ["validation", "test"].into_iter().enumerate() {
            key(f, split, if_any(&self.values[at]))?;
            key(f, &format!("{split}_files"), if_any(&self.files[at]))?;
            key(f, &format!("{split}_list"), self.lists[at].as_deref().map(quote))?;
        }
        Ok(())
    }
}

/// The logs of one sensor.
#[derive(Clone)]
pub(super) struct Sensor {
    pub files: Vec<String>,
    pub paths: Vec<PathBuf>,
    /// The `path_pattern` that pairs them with other sensors' logs, and this sensor's name in their
    /// paths.
    pub pattern: Option<String>,
    pub word: String,
    /// The model's name for each of the guess's channels.
    pub channels: Vec<String>,
    pub guess: Guess,
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guess = &self.sensors[0].guess;
        writeln!(f, "# A recipe for `feedline build`. The columns are guesses: check them.")?;
        self.notes.iter().try_for_each(|note| writeln!(f, "# CHECK: {}", printable(note)))?;
        self.write_input(f)?;
        self.write_labels(f)?;
        for sensor in &self.sensors[1..] {
            writeln!(f, "\n# Another sensor, whose logs pair with those above.\n[[input.join]]")?;
            sensor.write_files(f)?;
            writeln!(
                f,
                "channels = {}",
                table(sensor.channels.iter().zip(&sensor.guess.channels))
            )?;
            sensor.write_reading(f)?;
        }
        for (column, value) in &guess.other_sensors {
            f.write_str(
                "\n# To join another sensor's rows, name its channels here and under [input]:\n",
            )?;
            writeln!(f, "# [[input.join]]\n# where = {}", table([(column, value)]))?;
            writeln!(f, "# channels = {{ name_for_the_model = \"column\" }}")?;
        }
        if let Some(Labels::Table { files, file, label }) = &self.labels {
            writeln!(f, "\n# Each row labels a whole log.\n[annotations]")?;
            writeln!(
                f,
                "files = {}\nfile = {}\nlabel = {}",
                list(files),
                quote(file),
                quote(label)
            )?;
        }

        let [size, hop] = self.window;
        writeln!(f, "\n[window]\n# In rows.\nsize = {size}\nhop = {hop}")?;
        if let Some(rate_hz) = self.rate_hz.filter(|_| guess.is_sound) {
            write_log_mel_hint(f, rate_hz)?;
        }
        f.write_str(
            "\n# Hold out whole subjects or files: overlapping windows are nearly copies.\n",
        )?;
        write!(f, "{}", self.held)?;
        if guess.is_sound {
            return Ok(());
        }
        f.write_str(
            "\n# For a sensor that gives 16-bit counts: how many make one unit of the logs.\n",
        )?;
        let example = "# counts_per_unit = [a number for each channel, from the data sheet]";
        match &self.counts_per_unit {
            Some(counts) => writeln!(f, "[device]\ncounts_per_unit = {counts:?}"),
            None => writeln!(f, "# [device]\n{example}"),
        }
    }
}

impl Draft {
    fn write_input(&self, f: &mut impl Write) -> fmt::Result {
        let (sensor, guess) = (&self.sensors[0], &self.sensors[0].guess);
        writeln!(f, "\n[input]")?;
        sensor.write_files(f)?;
        let channels = self.sensors.iter().flat_map(|sensor| &sensor.channels);
        writeln!(f, "# The model's input, in this order.\nchannels = {}", list(channels))?;
        let comment = match (self.rate_hz, &guess.time) {
            (None, _) => {
                "The logs do not show their rate. Filters need it, and `replay` checks it."
            }
            (Some(_), None) => "As the log states it.",
            (Some(_), Some(_)) if self.sensors.len() > 1 => "The fastest sensor's, as measured.",
            (Some(_), Some(_)) => "As measured. Put what the sensor is set to.",
        };
        match self.rate_hz {
            Some(rate_hz) => writeln!(f, "# {comment}\nrate_hz = {rate_hz}")?,
            None => writeln!(f, "# {comment}\n# rate_hz = the rows in a second")?,
        }
        sensor.write_reading(f)?;
        key(f, "resample", self.resamples.then(|| quote("linear")))?;
        key(f, "frames_per_row", guess.form.frames_per_row)?;
        key(f, "recording", guess.name_of(Role::Recording).as_deref().map(quote))?;
        if guess.table.as_ref().is_some_and(|table| table.blanks.breaks > 0) {
            writeln!(f, "# Whether a blank line starts a new recording, or how many in a row do.")?;
            match guess.blank_lines_between_recordings() {
                Some(count @ 2..) => writeln!(f, "split_at_blank_lines = {count}")?,
                one => writeln!(f, "split_at_blank_lines = {}", one.is_some())?,
            }
        }
        let bad_rows = "# Some rows cannot be read. Each is counted, and makes a gap.\nbad_rows";
        key(f, bad_rows, self.skips_bad_rows.then(|| quote("skip")))?;
        key(f, "target", guess.target.as_ref().map(|target| list([target])))
    }

    fn write_labels(&self, f: &mut impl Write) -> fmt::Result {
        let (what, or_else, from) = match &self.labels {
            Some(Labels::Column(label)) => return writeln!(f, "label = {}", quote(label)),
            Some(Labels::Table { .. }) => return Ok(()),
            Some(Labels::FolderName) => ("its folder", ":\n", "folder_name"),
            Some(Labels::FileName) => ("its name up to the first dot", ":\n", "file_name"),
            None => ("its name up to the first dot", ", or by \"folder_name\":\n# ", "file_name"),
        };
        writeln!(f, "# To label each file by {what}{or_else}label_from = \"{from}\"")?;
        let Some(NameFields { pattern, values }) = &self.name_fields else { return Ok(()) };
        writeln!(f, "# Or take `label`, and `by` under [split], from the fields of this pattern.")?;
        if self.sensors.len() > 1 {
            writeln!(f, "# It takes the place of every `path_pattern` in this recipe.")?;
        }
        writeln!(f, "# path_pattern = {}", quote(pattern))?;
        values.iter().try_for_each(|(name, values)| {
            let some = list(values.iter().take(4).map(|value| names::shorten(value)));
            writeln!(f, "#   {name}: {some}{}", if values.len() > 4 { " and more" } else { "" })
        })
    }
}

impl Sensor {
    /// Writes `files`, and a comment that gives each column's role.
    fn write_files(&self, f: &mut impl Write) -> fmt::Result {
        writeln!(f, "files = {}", list(&self.files))?;
        key(f, "path_pattern", self.pattern.as_deref().map(quote))?;
        writeln!(f, "# The columns:")?;
        for alike in self.guess.columns.chunk_by(|a, b| a.reason == b.reason) {
            let names: Vec<_> =
                alike.iter().map(|column| quote(&names::shorten(&column.name))).collect();
            let names = match &names[..] {
                [first, .., last] if self.guess.form.frames_per_row.is_some() => {
                    format!("{first} to {last}")
                }
                _ => names.join(", "),
            };
            writeln!(f, "#   {names}: {}", alike[0].reason)?;
        }
        Ok(())
    }

    /// The keys that say how the logs are written.
    fn write_reading(&self, f: &mut impl Write) -> fmt::Result {
        let Guess { form, time, counter, jitter, columns, .. } = &self.guess;
        key(f, "format", form.format.and_then(|format| serde_json::to_string(&format).ok()))?;
        key(f, "encoding", form.encoding.map(|encoding| quote(encoding.name())))?;
        key(f, "header_line", form.header_line)?;
        let lacks_names = self.guess.table.as_ref().is_some_and(|table| !table.has_header);
        if lacks_names && form.frames_per_row.is_none() || form.columns.is_some() {
            f.write_str("# Not every column has a name of its own. You may rename them here, and where they are used.\n")?;
            writeln!(f, "columns = {}", list(columns.iter().map(|column| &column.name)))?;
        }
        key(f, "where", form.only_where.first().map(|(column, value)| table([(column, value)])))?;
        if let Some(Timestamps { columns, unit, format }) = time {
            let names = if let [one] = &columns[..] { quote(one) } else { list(columns) };
            writeln!(f, "time = {names}")?;
            key(f, "time_unit", unit.map(|unit| quote(unit.name())))?;
            key(f, "time_format", format.as_deref().map(quote))?;
        }
        let late = "# The clock is uneven or coarse: a row may be this many periods late.\njitter";
        key(f, late, jitter.map(|jitter| jitter.min(1e6)))?;
        key(f, "counter", counter.as_deref().map(quote))
    }
}

/// Spectra of 30 ms, every 20 ms, in windows of a second.
fn write_log_mel_hint(f: &mut impl Write, rate_hz: f64) -> fmt::Result {
    let hop = (rate_hz / 50.0).round().min(1024.0);
    let size = (1.5 * hop).round();
    f.write_str(
        "\n# Most models of sound take log-mel. For that, use these in place of [window]:\n",
    )?;
    writeln!(f, "# [[signal]]\n# step = \"log_mel\"\n# size = {size}\n# hop = {hop}")?;
    writeln!(f, "# bands = 32\n# high_hz = {}", (0.475 * rate_hz).min(7500.0).floor())?;
    writeln!(f, "# [window]\n# size = 49\n# hop = 25\n# short = \"pad\"")
}

/// Writes a key, if it has a value.
fn key(f: &mut impl Write, key: &str, value: Option<impl fmt::Display>) -> fmt::Result {
    value.map_or(Ok(()), |value| writeln!(f, "{key} = {value}"))
}

fn table<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    let pairs = pairs.into_iter().map(|(key, value)| format!("{} = {}", quote(key), quote(value)));
    format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
}

/// Quotes `text` for TOML: as a JSON string, with unprintable characters also escaped.
fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    let escape = |c: char| match printable(&c.to_string()).len() == c.len_utf8() {
        true => c.to_string(),
        false => format!("\\u{:04x}", u32::from(c)),
    };
    json.chars().map(escape).collect()
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| quote(item.as_ref())).collect();
    format!("[{}]", items.join(", "))
}
