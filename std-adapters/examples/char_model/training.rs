//! The input pipeline and the training loop.

use std::collections::BTreeSet;
use std::error::Error;

use feedline::buffer::Heap;
use feedline::iter::Dataset;
use feedline::random::{self, Philox};
use feedline::sequence::{Segments, Sequence, Settings, StateSaver};
use feedline::text::HashVocabulary;

use super::network::{Network, REST, Step};

pub const TEXT: &str = "the tide comes in, the boats go out, the gulls fly home, the night ends. ";

const UNROLL: usize = 4;
const BATCH_SIZE: usize = 4;
const SEQUENCES: usize = 400;

pub struct Outcome {
    /// The share of characters predicted rightly in the last tenth of training.
    pub accuracy: f64,
    /// What the network writes when it is given the text's first words.
    pub recital: String,
}

pub fn train(carry_state: bool) -> Result<Outcome, Box<dyn Error>> {
    let letters = HashVocabulary::new(TEXT.bytes().map(|byte| [byte]).collect::<BTreeSet<_>>())?;
    let ids: Vec<usize> = TEXT.bytes().map(|byte| letters.id([byte]) as usize).collect();

    // Each sequence goes once round the text from a random start, and wraps at its end.
    let (mut rng, twice) = (Philox::new(1), ids.repeat(2));
    let sequences = (0..SEQUENCES).map(move |_| {
        let start = random::below(&mut rng, TEXT.len());
        let pairs = twice[start..=start + TEXT.len()].windows(2);
        let steps: Vec<_> = pairs.map(|pair| Step { input: pair[0], label: pair[1] }).collect();
        Ok(Sequence::new(format!("from_{start}"), steps))
    });
    let settings = Settings::unroll(UNROLL).batch_size(BATCH_SIZE).unique_keys(true);
    let saver = StateSaver::new(settings, REST, Heap::new())?;
    let mut segments = Segments::new(sequences.prefetch(64)?, saver);

    let mut network = Network::new(letters.len(), &mut Philox::new(2));
    let (mut right, mut asked) = (0, 0);
    while segments.advance()? {
        segments.current().finish(|row| {
            let (state, hits) = network.learn(row.state(), row.steps());
            // It takes a phrase to tell where in the text a sequence has started.
            if row.insertion_index() as usize >= SEQUENCES * 9 / 10 && row.number() >= 3 {
                (right, asked) = (right + hits, asked + row.len());
            }
            if carry_state { state } else { REST }
        });
        network.update();
    }

    let recital = recite(&network, &ids[..12], carry_state);
    let recital = recital.iter().filter_map(|&id| letters.word(id as i64)).flatten().copied();
    Ok(Outcome {
        accuracy: right as f64 / asked as f64,
        recital: String::from_utf8(recital.collect())?,
    })
}

/// Goes on from `prompt` to the length of the text, keeping or losing state as in training.
fn recite(network: &Network, prompt: &[usize], carry_state: bool) -> Vec<usize> {
    let (mut ids, mut state) = (prompt.to_vec(), REST);
    for at in 0..TEXT.len() - 1 {
        if !carry_state && at % UNROLL == 0 {
            state = REST;
        }
        state = network.next_state(&state, ids[at]);
        if at + 1 == ids.len() {
            ids.push(network.guess(&state));
        }
    }
    ids
}
