//! From sensor logs to training windows: `build`, `init` and `inspect`.

mod commands;
mod forms;
mod output;
mod refusals;
mod windows;
mod with_tensorflow;

/// A recipe for `log.csv` with windows of two rows, and further keys for `[input]`.
fn recipe(input: &str) -> String {
    format!(
        "[input]\nfiles = ['log.csv']\nchannels = ['x', 'y']\nrate_hz = 50\n{input}\n\
         [window]\nsize = 2\nhop = 2\n"
    )
}
