//! A recipe to start from, guessed from the logs.

use std::path::{Path, PathBuf};

use super::settings::RATES_HZ;
use crate::log::{Role, Summary, capture};
use crate::{Error, Result, files};

const DEFAULT_RATE_HZ: f64 = 50.0;

/// A commented recipe for `logs`, to be saved in the folder that their paths start from.
///
/// The columns are guessed from the first log, and every guess says that it is one.
pub fn suggest(logs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<String> {
    let patterns: Vec<PathBuf> = logs.into_iter().map(|log| log.as_ref().to_owned()).collect();
    let paths = files::matching(&patterns)?;
    let first = paths.first().ok_or_else(|| Error::config("no log was given"))?;
    let guess = match capture::is_capture(first) {
        true => Guess::from_capture(first)?,
        false => Guess::from_table(&Summary::of(first)?),
    };
    if guess.channels.is_empty() {
        return Err(Error::data("no column seems to hold a sensor's readings").in_file(first));
    }

    let measured = guess.rate_hz.filter(|rate| RATES_HZ.contains(rate));
    let rate_hz = measured.unwrap_or(DEFAULT_RATE_HZ);
    let size = (2.0 * rate_hz).round().clamp(2.0, 16_000.0);
    let mut recipe = vec![
        "# A recipe for `feedline build`. The columns are guesses: check them.\n\n[input]"
            .to_owned(),
        format!("files = {}", list(patterns.iter().map(|pattern| pattern.to_string_lossy()))),
        "# The model's input, in this order.".to_owned(),
        format!("channels = {}", list(&guess.channels)),
        match measured {
            Some(_) => "# As measured. Put what the sensor is set to.".to_owned(),
            None => "# CHECK: the log has no timestamps that show this.".to_owned(),
        },
        format!("rate_hz = {rate_hz}"),
    ];
    recipe.extend(guess.input);
    recipe.push(format!("\n[window]\n# In rows.\nsize = {size}\nhop = {}", (size / 2.0).ceil()));
    recipe.push(
        "\n# Hold out whole subjects or files: overlapping windows are nearly copies.".to_owned(),
    );
    recipe.push(
        guess.split.unwrap_or_else(|| "# [split]\n# test_files = [\"test/*.csv\"]".to_owned()),
    );
    recipe.push(
        "\n# For a sensor that gives 16-bit counts: how many make one unit of the logs.".to_owned(),
    );
    recipe.push(match guess.counts_per_unit {
        Some(counts) => format!("[device]\ncounts_per_unit = {counts:?}\n"),
        None => format!("# [device]\n# counts_per_unit = {:?}\n", vec![1; guess.channels.len()]),
    });
    Ok(recipe.join("\n"))
}

#[derive(Default)]
struct Guess {
    channels: Vec<String>,
    rate_hz: Option<f64>,
    /// Further lines for `[input]`.
    input: Vec<String>,
    split: Option<String>,
    counts_per_unit: Option<Vec<f32>>,
}

const LABEL_FROM_FILE: &str =
    "# To label each file by its name up to the first dot:\n# label_from = \"file_name\"";

impl Guess {
    fn from_table(log: &Summary) -> Self {
        let with = |role| log.with_role(role).map(|(_, column)| column);
        let key = |key: &str, role| {
            with(role).next().map(|column| format!("{key} = {}", quote(&column.name)))
        };
        let mut input = Vec::new();
        if !log.has_header {
            let names = list(log.columns.iter().map(|column| &column.name));
            input.push(format!(
                "# The log has no header. Rename its columns here and above.\ncolumns = {names}"
            ));
        }
        input.extend(key("time", Role::Time));
        input.extend(
            log.time
                .and_then(|time| time.unit)
                .map(|unit| format!("time_unit = \"{}\"", unit.name())),
        );
        input.extend(key("recording", Role::Recording));
        if log.blank_breaks > 0 {
            input.push(
                "# Whether a blank line starts a new recording.\nsplit_at_blank_lines = true"
                    .to_owned(),
            );
        }
        input.push(key("label", Role::Label).unwrap_or_else(|| LABEL_FROM_FILE.to_owned()));

        let subjects = with(Role::Subject).next().and_then(|column| column.values.as_ref());
        let held_out =
            subjects.filter(|subjects| subjects.len() > 1).and_then(|all| all.keys().next_back());
        let split = key("by", Role::Subject).zip(held_out);
        Self {
            channels: with(Role::Channel).map(|column| column.name.clone()).collect(),
            rate_hz: log.rate_hz.and_then(|rate| format!("{rate:.2e}").parse().ok()),
            input,
            split: split.map(|(by, subject)| format!("[split]\n{by}\ntest = {}", list([subject]))),
            counts_per_unit: None,
        }
    }

    fn from_capture(path: &Path) -> Result<Self> {
        let device = capture::first_device(path)?;
        Ok(Self {
            rate_hz: device.rate_hz.to_string().parse().ok(),
            input: vec![LABEL_FROM_FILE.to_owned()],
            split: None,
            counts_per_unit: device
                .reads_counts
                .then(|| device.scales.iter().map(|s| s.counts_per_unit()).collect()),
            channels: device.names,
        })
    }
}

/// A JSON string is also a TOML string on one line, once it is safe to print.
fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.chars()
        .map(|c| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.into() })
        .collect()
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!(
        "[{}]",
        items.into_iter().map(|item| quote(item.as_ref())).collect::<Vec<_>>().join(", ")
    )
}
