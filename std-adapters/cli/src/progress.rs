//! Progress on standard error. It is drawn only on a terminal, and cleared when it is dropped.

use std::time::Duration;

use feedline::build::BuildProgress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for each of a build's passes in turn.
pub fn of_build() -> impl FnMut(BuildProgress) {
    let (bar, mut last) = (new_bar(), None::<BuildProgress>);
    move |now| {
        let (counts, position, length) = match now.total {
            None => ("{bytes} of {total_bytes}", now.bytes_read, now.total_bytes),
            Some(total) => ("{human_pos} of {human_len} rows", now.rows, total),
        };
        if last.replace(now).is_none_or(|last| last.pass != now.pass || last.rows > now.rows) {
            // Any change to the bar may draw it, so the label comes with the style, which does not.
            set_style(&bar, &format!("{} {{wide_bar}} {counts}, {{eta}} left", now.pass));
            bar.update(|state| {
                state.set_len(length);
                state.set_pos(position);
            });
            bar.reset_eta();
        }
        bar.set_position(position);
    }
}

/// Shows the time that `job` has taken. Guessing reads logs as often as it must, so how much is left
/// is not known.
pub fn while_guessing<T>(job: impl FnOnce() -> T) -> T {
    let bar = new_bar();
    set_style(&bar, "{spinner} reading the logs, for {elapsed} so far");
    bar.enable_steady_tick(Duration::from_millis(100));
    job()
}

/// A line with the time that has passed, and the latest of the texts that it is given.
pub fn of_recording() -> impl FnMut(String) {
    let bar = new_bar();
    set_style(&bar, "{elapsed_precise} {wide_msg}");
    move |text| bar.set_message(text)
}

fn new_bar() -> ProgressBar {
    ProgressBar::no_length().with_finish(ProgressFinish::AndClear)
}

fn set_style(bar: &ProgressBar, template: &str) {
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
}
