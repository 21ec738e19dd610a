//! What real TensorFlow did, as `tests/tensorflow/record_queues.py` recorded it.

use std::ops::Range;

use feedline::iter::Dataset;
use feedline::queue::{self, ByteFifo, Queue};
use feedline_tests::{root, succeed, tensorflow};
use serde_json::{Value, json};

use crate::{all, until};

fn recording() -> String {
    std::fs::read_to_string(root("tests/recorded/queues.jsonl")).unwrap()
}

fn cases(op: &str) -> Vec<Value> {
    let parsed = recording().lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    let cases: Vec<_> = parsed.into_iter().filter(|case| case["op"] == op).collect();
    assert!(cases.len() >= 30);
    cases
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn numbers(value: &Value) -> Vec<usize> {
    value.as_array().unwrap().iter().map(number).collect()
}

/// Makes each recorded call, given its name, the items that it offers and how many it wants.
fn replay(case: &Value, mut call: impl FnMut(&str, Range<usize>, usize) -> Option<Vec<usize>>) {
    let mut offered = 0;
    for recorded in case["calls"].as_array().unwrap() {
        let (name, count) = (recorded[0].as_str().unwrap(), number(&recorded[1]));
        let (pushed, popped) = match name {
            "push" => (count, 0),
            "stream" => (count, numbers(&recorded[2]).len()),
            _ => (0, count),
        };
        let outcome = call(name, offered..offered + pushed, popped);
        assert_eq!(json!(outcome), recorded[2], "{recorded} in {case}");
        offered += pushed;
    }
}

fn replay_in_the_core(case: &Value, mut queue: impl Queue<usize>) {
    replay(case, |name, mut items, count| match name {
        "push" => queue.push_many(&mut items).ok().map(|()| vec![]),
        "one" => queue.pop().ok().map(|item| vec![item]),
        "exact" => queue.pop_exact(count).ok().map(Vec::from_iter),
        "up_to" => queue.pop_up_to(count).ok().map(Vec::from_iter),
        _ => {
            queue.close();
            Some(vec![])
        }
    });
}

fn replay_blocking(case: &Value, queue: impl Queue<usize> + Send) {
    let (sender, receiver) = queue::blocking("recorded", queue).unwrap();
    replay(case, |name, items, count| {
        let mut batch = Vec::new();
        match name {
            "push" => sender.push_many(&mut items.collect()).ok()?,
            "one" => batch.push(receiver.pop().ok()?),
            "exact" => receiver.pop_exact(count, &mut batch).ok()?,
            "up_to" => receiver.pop_up_to(count, &mut batch).ok()?,
            "stream" => std::thread::scope(|scope| {
                scope.spawn(|| sender.push_many(&mut items.collect()).unwrap());
                until(|| sender.waiting() == 1);
                receiver.pop_exact(count, &mut batch).ok()
            })?,
            _ => sender.close(),
        }
        Some(batch)
    });
}

fn replay_both<Q: Queue<usize> + Clone + Send>(case: &Value, queue: Q) {
    if !case["calls"].to_string().contains("stream") {
        replay_in_the_core(case, queue.clone());
    }
    replay_blocking(case, queue);
}

#[test]
fn queues_give_tensorflows_elements_and_refusals() {
    for case in cases("queue") {
        let (capacity, min) = (number(&case["capacity"]), number(&case["min"]));
        match case["seed"].as_u64() {
            Some(seed) => replay_both(&case, queue::shuffled(capacity, min, seed).unwrap()),
            None => replay_both(&case, queue::fifo(capacity)),
        }
    }
}

#[test]
fn the_byte_queue_gives_those_of_tensorflows_fifo() {
    /// Elements differ in size, and tell their number by it.
    fn lens<'a>(popped: impl Iterator<Item = &'a [u8]>) -> Vec<usize> {
        popped.map(<[u8]>::len).collect()
    }
    let mut cases = cases("queue");
    cases.retain(|case| case["seed"].is_null() && !case["calls"].to_string().contains("stream"));
    assert!(cases.len() >= 15);
    for case in cases {
        let mut queue = ByteFifo::new([0u8; 1000]);
        replay(&case, |name, items, count| match name {
            "push" => {
                let elements: Vec<_> = items.map(|number| vec![0; number]).collect();
                queue.push_many(&mut &elements[..]).ok().map(|()| vec![])
            }
            "one" => queue.pop().ok().map(|element| vec![element.len()]),
            "exact" => queue.pop_exact(count).ok().map(lens),
            "up_to" => queue.pop_up_to(count).ok().map(lens),
            _ => {
                queue.close();
                Some(vec![])
            }
        });
    }
}

#[test]
fn interleave_gives_tensorflows_order() {
    for case in cases("interleave") {
        let (args, lengths) = (numbers(&case["args"]), numbers(&case["lengths"]));
        let inputs = lengths.iter().enumerate().map(|(i, len)| Ok((10 * i..10 * i + len).map(Ok)));
        assert_eq!(json!(all(inputs.interleave(args[0], args[1]).unwrap())), case["out"], "{case}");
    }
}

#[test]
fn window_gives_tensorflows_windows() {
    for case in cases("window") {
        let [len, size, shift, stride, drop] = numbers(&case["args"])[..] else { panic!() };
        let windows = (0..len).map(Ok).window(size, shift).unwrap().stride(stride).unwrap();
        let windows = all(if drop == 1 { windows.drop_remainder() } else { windows });
        assert_eq!(json!(windows), case["out"], "{case}");
    }
}

#[test]
#[ignore = "needs TensorFlow: run tests/run"]
fn tensorflow_still_does_what_was_recorded() {
    assert!(succeed(&mut tensorflow("record_queues.py")) == recording());
}
