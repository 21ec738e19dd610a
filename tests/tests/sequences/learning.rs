//! The `char_model` example, and its wrap-around input as named tensors.

#[path = "../../../std-adapters/examples/char_model/network.rs"]
mod network;
#[path = "../../../std-adapters/examples/char_model/training.rs"]
mod training;

use feedline::sequence::{ElementSaver, ElementSequence, Settings};
use feedline::structure::{Element, ElementBuf, Spec, spec};
use feedline::tensor::{AnyTensor, Sparse, dense};
use feedline::text::{HashVocabulary, each};

#[test]
fn the_character_model_learns_its_text() {
    let outcome = training::train(true).unwrap();
    assert!(outcome.accuracy > 0.98, "{}", outcome.accuracy);
    assert_eq!(outcome.recital, training::TEXT);
}

#[test]
fn without_carried_state_it_does_not() {
    let outcome = training::train(false).unwrap();
    assert!(outcome.accuracy < 0.85, "{}", outcome.accuracy);
    assert_ne!(outcome.recital, training::TEXT);
}

#[test]
fn sparse_words_and_their_labels_wrap_round_the_text() {
    const STEPS: Spec = spec!(dict { labels: i64[?], lyrics: sparse(string[?, 1]) });
    let twice = dense!["row", "your", "boat", "row", "your", "boat"];
    let vocabulary = HashVocabulary::new(["boat", "row", "your"]).unwrap();
    let [inputs, next] = [2, 3].map(|start| twice.view().slice_rows(start..start + 3).unwrap());
    let lyrics = Sparse::new(&[0i64, 0, 1, 0, 2, 0], inputs.values(), [3, 1]).unwrap();
    let labels = each::id(next, |word| vocabulary.id(word));
    let steps =
        ElementBuf::new(STEPS, vec![labels.into(), AnyTensor::from(lyrics).into()]).unwrap();

    let mut saver = ElementSaver::new(Settings::unroll(2), STEPS, spec!(none()), &0u8, 1).unwrap();
    saver.push(ElementSequence::new("key_2", steps)).unwrap();
    for expected in
        [["[[1, 2]]", "{[0, 0, 0]: 'boat', [0, 1, 0]: 'row'}"], ["[[0, 0]]", "{[0, 0, 0]: 'your'}"]]
    {
        assert!(saver.advance().unwrap());
        let batch = saver.current();
        let (steps, states) = (batch.steps().unwrap(), batch.states().unwrap());
        assert_eq!(steps.components().map(|it| it.to_string()).collect::<Vec<_>>(), expected);
        batch.finish(&states).unwrap();
    }
}
