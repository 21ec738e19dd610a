//! The parsers of logs and of tables of labels, under fixed recipes. `builds` also guesses recipes
//! and writes data sets, and is far slower.
//!
//! The input is a byte that chooses the recipe, a log, and perhaps a table of labels.

#![no_main]

use std::fs;

use feedline::build::Build;
use feedline_fuzz::{accepted, join, logs, split};

feedline_fuzz::target!();

const TIMED: &str = "channels = ['x']\ntime = 't'\ntime_unit = 'ms'\nrate_hz = 10\n";

const INTERVALS: &str = "[annotations]\nfiles = ['labels']\nlabel = 'label'\notherwise = 'rest'
    columns = ['start', 'end', 'label']\nstart = 'start'\nend = 'end'\ntime_unit = 's'";

const CLIPS: &str = "[annotations]\nfiles = ['labels']\nfile = 'path'\nlabel = 'label'";

/// The keys after `files` under `[input]`, in two parts. The first ones fit the logs of every form.
const RECIPES: [[&str; 2]; 13] = [
    ["channels = ['x']\ntime = 'when'\nrate_hz = 1", ""],
    ["channels = ['x']\ntime = 'time'\nrate_hz = 1", ""],
    ["channels = ['x']\ntime = 'Time'\ntime_unit = 's'\nrate_hz = 1", ""],
    ["channels = ['x']\nbad_rows = 'skip'", ""],
    ["channels = ['ax']\nformat = 'serial'", ""],
    ["channels = ['t']\nformat = 'json_lines'", ""],
    ["channels = ['x']\nwhere = { s = 'acc' }", ""],
    ["channels = ['x']\nbad_rows = 'skip'", ""],
    ["channels = ['x']", ""],
    ["channels = ['audio']", ""],
    [TIMED, "label = 'kind'\nrecording = 'who'"],
    [TIMED, INTERVALS],
    [TIMED, CLIPS],
];

fn seeds() -> Vec<Vec<u8>> {
    let info = r#"{"version":1,"files":[{"path":"log","category":"training","label":{"type":"label","label":"a"}}]}"#;
    let with_table = |table| join(&[logs::labelled().as_str(), table]);
    let labelled = [logs::labelled().into(), with_table("0.1\t0.4\ta\n"), with_table(info)];
    let inputs = logs::of_every_form().into_iter().chain(labelled);
    inputs.zip(0..).map(|(input, recipe)| [vec![recipe], input].concat()).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let (&choice, input) = input.split_first()?;
    let (keys, parts) = (RECIPES.get(usize::from(choice))?.concat(), split(input));
    fs::write("log", parts[0]).unwrap();
    fs::write("labels", parts.get(1).copied().unwrap_or_default()).unwrap();
    let recipe = format!("window = {{ size = 2, hop = 1 }}\n[input]\nfiles = ['log']\n{keys}");
    let summary = accepted(Build::from_toml(&recipe).unwrap().summary())?;
    assert!(summary.gaps <= summary.rows);
    Some(())
}
