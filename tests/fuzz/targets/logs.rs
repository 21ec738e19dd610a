//! The parsers of logs, by themselves. `builds` goes on to a data set, and is far slower.

#![no_main]

use feedline_fuzz::logs::{self, inspect as check};

feedline_fuzz::target!();

fn seeds() -> Vec<Vec<u8>> {
    [logs::of_every_form(), vec![logs::labelled().into()]].concat()
}
