//! Named dense and sparse tensors: the scenarios of TensorFlow's own tests, and refusals.

use feedline::buffer::Heap;
use feedline::sequence::*;
use feedline::structure::{Element, ElementBuf, Spec, spec};
use feedline::tensor::{AnyTensor, AnyTensorBuf, DenseBuf, Shape, Sparse, dense};
use feedline::wire::{RestoreError, Snapshot};

use crate::snapshot::forgeries;

const STEPS: Spec = spec!(dict {
    seq1: f64[?, 5],
    seq2: f64[?, 4, 2],
    seq3: sparse(i64[?, 6]),
    seq4: sparse(i64[?, 3, 4]),
});
const CONTEXT: Spec = spec!(dict { context1: i32[2], sp_context: sparse(i64[5, 12]) });
const STATE: Spec = spec!(dict { state1: f64[6, 7], state2: f64[8] });
const STATES: Spec = spec!(dict { state1: f64[?, 6, 7], state2: f64[?, 8] });
const PAIRS: Settings = Settings::unroll(2).batch_size(2);

/// Values that rise by 1 from `first`.
fn ramp(first: f64, shape: impl Into<Shape>) -> DenseBuf<f64> {
    let shape = shape.into();
    DenseBuf::new((0..shape.count().unwrap()).map(|at| first + at as f64).collect(), shape).unwrap()
}

fn twice(row: DenseBuf<f64>) -> AnyTensorBuf {
    DenseBuf::stack(&[row.clone(), row]).unwrap().into()
}

fn sparse<const RANK: usize>(entries: &[([i64; RANK], i64)], shape: [usize; RANK]) -> AnyTensorBuf {
    let (indices, values): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
    AnyTensor::from(Sparse::new(indices.as_flattened(), &values[..], shape).unwrap()).into()
}

fn element(spec: Spec<'_>, tensors: impl Into<Vec<AnyTensorBuf>>) -> ElementBuf {
    ElementBuf::new(spec, tensors.into()).unwrap()
}

fn steps() -> [AnyTensorBuf; 4] {
    let seq3 = [([0, 0], 0), ([1, 0], 10), ([1, 3], 13), ([1, 4], 14), ([3, 2], 32), ([3, 3], 33)];
    let seq4 = [
        ([0, 0, 1], 1),
        ([0, 1, 0], 10),
        ([0, 1, 2], 12),
        ([1, 0, 3], 103),
        ([1, 1, 0], 150),
        ([1, 1, 1], 149),
        ([1, 1, 2], 150),
        ([1, 2, 2], 122),
    ];
    let (seq1, seq2) = (ramp(0.5, [4, 5]).into(), ramp(0.25, [4, 4, 2]).into());
    [seq1, seq2, sparse(&seq3, [4, 6]), sparse(&seq4, [4, 3, 4])]
}

fn sequence(key: &str, steps: [AnyTensorBuf; 4]) -> ElementSequence<String> {
    let sp_context = sparse(&[([1, 9], 7), ([2, 2], 15), ([2, 10], 2)], [5, 12]);
    let context = element(CONTEXT, [dense![3, 4].into(), sp_context]);
    ElementSequence::new(key.to_owned(), element(STEPS, steps)).with_context(context).with_len(3)
}

fn empty_saver() -> ElementSaver<String> {
    let initial = element(STATE, [ramp(0.0, [6, 7]).into(), ramp(0.0, [8]).into()]);
    ElementSaver::new(PAIRS, STEPS, CONTEXT, &initial, 100).unwrap()
}

fn saver() -> ElementSaver<String> {
    let mut saver = empty_saver();
    for key in ["key_17", "key_4242"] {
        saver.push(sequence(key, steps())).unwrap();
    }
    saver
}

/// The states of two rows after `state1` has risen, and `state2` fallen, by `change`.
fn states(change: f64) -> ElementBuf {
    element(STATES, [twice(ramp(change, [6, 7])), twice(ramp(-change, [8]))])
}

fn components(element: Result<ElementBuf, ElementError>) -> Vec<AnyTensorBuf> {
    element.unwrap().into_parts().1
}

fn describe_rows(batch: &ElementSegmentBatch<'_, String>) -> Vec<String> {
    batch.rows().map(|row| format!("{} {} {}", row.key(), row.next_key(), row.len())).collect()
}

#[test]
fn two_steps_give_each_half_with_its_context_and_the_saved_states() {
    let mut saver = saver();
    let [s, t] = [0, 1].map(|row| [([row, 1, 9], 7), ([row, 2, 2], 15), ([row, 2, 10], 2)]);
    let context = [dense![[3, 4], [3, 4]].into(), sparse(&[s, t].concat(), [2, 5, 12])];

    assert!(saver.advance().unwrap());
    let batch = saver.current();
    let keys = ["key_17", "key_4242"];
    let expected = keys.map(|key| format!("00000_of_00002:{key} 00001_of_00002:{key} 2"));
    assert_eq!(describe_rows(&batch), expected);
    let first = components(batch.steps());
    assert_eq!(first[..2], [twice(ramp(0.5, [2, 5])), twice(ramp(0.25, [2, 4, 2]))]);
    let seq3 = |row| [([row, 0, 0], 0), ([row, 1, 0], 10), ([row, 1, 3], 13), ([row, 1, 4], 14)];
    assert_eq!(first[2], sparse(&[seq3(0), seq3(1)].concat(), [2, 2, 6]));
    // All of `seq4` lies in its first two steps.
    let AnyTensorBuf::Sparse(seq4) = steps()[3].clone() else { unreachable!() };
    let seq4 = seq4.slice(&[0, 0, 0], &[2, 3, 4]).unwrap();
    assert_eq!(first[3], feedline::tensor::SparseBuf::stack(&[seq4.clone(), seq4]).unwrap().into());
    assert_eq!(components(batch.context()), context);
    assert_eq!(batch.states(), Ok(states(0.0)));
    batch.finish(&states(1.0)).unwrap();

    assert!(saver.advance().unwrap());
    let batch = saver.current();
    assert_eq!(describe_rows(&batch), keys.map(|key| format!("00001_of_00002:{key} STOP:{key} 1")));
    let seq3 = [([0, 1, 2], 32), ([0, 1, 3], 33), ([1, 1, 2], 32), ([1, 1, 3], 33)];
    let (seq1, seq2) = (twice(ramp(10.5, [2, 5])), twice(ramp(16.25, [2, 4, 2])));
    let second = [seq1, seq2, sparse(&seq3, [2, 2, 6]), sparse(&[], [2, 2, 3, 4])];
    assert_eq!(components(batch.steps()), second);
    assert_eq!(components(batch.context()), context);
    assert_eq!(batch.states(), Ok(states(1.0)));
    batch.finish(&states(2.0)).unwrap();
    assert_eq!(saver.close().sequences_held, 0);
}

#[test]
fn a_small_batchs_sparse_tensors_have_its_real_number_of_rows() {
    let mut saver = empty_saver();
    saver.push(sequence("alone", steps())).unwrap();
    saver.close();
    assert!(saver.advance().unwrap());
    let shape = |tensor: &AnyTensorBuf| tensor.view().shape().to_string();
    assert_eq!(shape(&components(saver.current().steps())[2]), "[1,2,6]");
    assert_eq!(shape(&components(saver.current().context())[1]), "[1,5,12]");
}

#[test]
fn with_no_dense_tensor_the_longest_sparse_one_sets_the_length() {
    const EVENTS: Spec = spec!(tuple(sparse(i64[?]), sparse(i64[?])));
    let mut saver = ElementSaver::new(Settings::unroll(2), EVENTS, spec!(none()), &0u8, 1).unwrap();
    let steps = element(EVENTS, [sparse(&[([0], 1)], [1]), sparse(&[], [1 << 30])]);
    saver.push(ElementSequence::new(0, steps.clone())).unwrap();
    assert_eq!(saver.counts().steps_held, 1 << 30);
    assert_eq!(
        saver.into_leftovers().collect::<Vec<_>>(),
        [(0, steps, element(spec!(none()), []), 0)]
    );
}

#[test]
fn the_specs_of_a_batch_are_known_beforehand() {
    let saver = empty_saver();
    let [steps, context, states] = saver.batch_specs();
    assert_eq!(steps.get("seq4"), Some(spec!(sparse(i64[?, 2, 3, 4]))));
    assert_eq!(context, spec!(dict { context1: i32[?, 2], sp_context: sparse(i64[?, 5, 12]) }));
    assert_eq!(states, STATES);
}

#[test]
fn specs_that_cannot_be_batched_are_refused_with_their_place() {
    let none = spec!(none());
    for (steps, context, place) in [
        (spec!(dict { x: f32[?, ?] }), none, "steps: x: "),
        (spec!(dict { x: f32[] }), none, "steps: x: "),
        (spec!(dict { x: sparse(f32[..]) }), none, "steps: x: "),
        (spec!(dict { x: ragged(f32[?, ?]) }), none, "steps: x: "),
        (spec!(composite("my.Pair", f32[?], f32[?])), none, "steps: "),
        (spec!(f32[?]), spec!(dict { speaker: i32[?] }), "context: speaker: "),
    ] {
        let error = ElementSaver::<u8>::new(PAIRS, steps, context, &0u8, 2).unwrap_err();
        assert!(error.to_string().starts_with(place), "{error}");
    }
    let state = element(spec!(sparse(i64[1])), [sparse(&[], [1])]);
    let error = ElementSaver::<u8>::new(PAIRS, spec!(f32[?]), none, &state, 2).unwrap_err();
    assert!(matches!(error, ElementError::State(_)));
}

#[test]
fn a_bad_sequence_comes_back_whole_with_the_place_of_its_fault() {
    let with = |index: usize, tensor| {
        let mut steps = steps();
        steps[index] = tensor;
        sequence("bad", steps)
    };
    let mut saver = saver();
    for (bad, place) in [
        (with(1, ramp(0.0, [3, 4, 2]).into()), "steps: seq2: "),
        (with(2, sparse(&[([4, 0], 1)], [5, 6])), "steps: seq3: "),
        (with(2, sparse(&[([1, 0], 1), ([0, 0], 1)], [4, 6])), "steps: seq3: "),
        (ElementSequence::new("bad".to_owned(), element(STEPS, steps())), "context: "),
        (sequence("bad", steps()).with_state(states(0.0)), "state: state1: "),
        (sequence("key_17", steps()), "a sequence with this key"),
    ] {
        let refused = saver.push(bad.clone()).unwrap_err();
        assert!(refused.error.to_string().starts_with(place), "{refused}");
        assert_eq!((refused.sequence, saver.counts().sequences_in), (bad, 2));
    }
}

#[test]
fn missing_unknown_or_misshapen_states_save_nothing() {
    let mut saver = saver();
    saver.advance().unwrap();
    let [state1, state2]: [_; 2] = states(1.0).into_parts().1.try_into().unwrap();
    let misnamed = spec!(dict { state1: f64[?, 6, 7], state3: f64[?, 8] });
    for wrong in [
        element(spec!(dict { state1: f64[?, 6, 7] }), [state1.clone()]),
        element(misnamed, [state1.clone(), state2]),
        element(STATES, [state1.clone(), ramp(0.0, [3, 8]).into()]),
        ElementBuf::trusting(STATES, vec![state1, ramp(0.0, [2, 9]).into()]),
    ] {
        let error = saver.current().finish(&wrong).unwrap_err();
        assert!(error.to_string().starts_with("state: state"), "{error}");
        assert_eq!(saver.current().states(), Ok(states(0.0)));
    }
}

#[test]
fn a_snapshot_resumes_in_a_fresh_saver_of_the_same_specs() {
    let (mut saver, mut fresh) = (saver(), empty_saver());
    saver.advance().unwrap();
    saver.current().finish(&states(1.0)).unwrap();
    saver.advance().unwrap();
    let snapshot = saver.save(&mut Heap::new()).unwrap().to_vec();

    fresh.restore(&snapshot).unwrap();
    let (ours, theirs) = (fresh.current(), saver.current());
    assert_eq!(describe_rows(&ours), describe_rows(&theirs));
    assert_eq!([ours.steps(), ours.context()], [theirs.steps(), theirs.context()]);
    assert_eq!(ours.states(), Ok(states(1.0)));

    let mut other = ElementSaver::<String>::new(PAIRS, STEPS, CONTEXT, &0u8, 100).unwrap();
    assert!(matches!(other.restore(&snapshot), Err(RestoreError::OtherSetting { .. })));
}

#[test]
fn a_forged_snapshot_gives_errors_and_no_panic() {
    const TINY: Spec = spec!(tuple(u8[?], sparse(i64[?])));
    let mut saver = ElementSaver::new(Settings::unroll(2), TINY, spec!(none()), &0u8, 1).unwrap();
    let steps = element(TINY, [dense![1u8, 2, 3].into(), sparse(&[([1], 5), ([2], 6)], [3])]);
    saver.push(ElementSequence::new(0u8, steps)).unwrap();
    saver.advance().unwrap();
    let snapshot = saver.save(&mut Heap::new()).unwrap().to_vec();
    let runs = |forged: &Vec<u8>| {
        saver.restore(forged).is_ok()
            && saver.current().steps().is_ok_and(|steps| steps.components().count() == 2)
            && saver.current().states().is_ok()
    };
    assert!((1..forgeries(&snapshot).count()).contains(&forgeries(&snapshot).filter(runs).count()));
}
