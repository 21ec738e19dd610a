//! The recorded runs as named tensors.

use feedline::sequence::*;
use feedline::structure::{Element, ElementBuf, Spec, spec};
use feedline::tensor::{AnyTensor, AnyValues, Bytes, DenseBuf, SparseBuf, Values};
use serde_json::{Value, from_value, json};

use super::{Replay, number, rows_json, sparse_json, with_sparse};

const STEPS: Spec = spec!(dict { events: sparse(i32[?, ?]), word: string[?], x: i32[?, 2] });
const CONTEXT: Spec = spec!(dict { label: i32[], tags: sparse(i32[2, ?]) });
const STATE: Spec = spec!(dict { seen: i32[], sum: i32[2] });

pub struct Named(ElementSaver<String>);

/// Dense values as nested lists.
fn nest(values: AnyValues<'_>, dims: &[usize]) -> Value {
    let Some((&rows, inner)) = dims.split_first() else {
        let text = |_| str::from_utf8(values.bytes()).unwrap().into();
        return values.as_slice::<i32>().map_or_else(text, |numbers| numbers[0].into());
    };
    let len = values.len() / rows;
    (0..rows).map(|row| nest(values.slice(row * len..(row + 1) * len).unwrap(), inner)).collect()
}

impl Replay for Named {
    fn new(settings: Settings, _: usize, capacity: usize) -> Self {
        let initial = [DenseBuf::new(vec![0], []), DenseBuf::new(vec![1, 2], [2])];
        let initial = ElementBuf::new(STATE, initial.map(|it| it.unwrap().into()).into()).unwrap();
        Self(ElementSaver::new(settings, STEPS, CONTEXT, &initial, capacity).unwrap())
    }

    fn push(&mut self, json: &Value) -> Result<(), SaverError> {
        let (key, xs, words, label): (String, Vec<[i32; 2]>, Vec<String>, i32) =
            from_value(json!([json["key"], json["x"], json["word"], json["label"]])).unwrap();
        let sparse = |name| with_sparse(&json[name], |tensor| SparseBuf::from(tensor).into());
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let word = DenseBuf::<Bytes>::from_nested(&words).unwrap();
        let x = DenseBuf::new(xs.concat(), [xs.len(), 2]).unwrap();
        let label = DenseBuf::new(vec![label], []).unwrap();

        let steps = ElementBuf::new(STEPS, vec![sparse("events"), word.into(), x.into()]).unwrap();
        let context = ElementBuf::new(CONTEXT, vec![label.into(), sparse("tags")]).unwrap();
        let sequence = ElementSequence::new(key, steps).with_context(context);
        self.0.push(sequence.with_len(number(&json["length"]))).map_err(|refused| {
            let ElementError::Saver(error) = refused.error else { panic!("{refused}") };
            error
        })
    }

    fn take(&mut self) -> Option<Value> {
        self.0.advance().unwrap().then_some(())?;
        let batch = self.0.current();
        let mut json = rows_json(batch.rows());
        for element in [batch.steps(), batch.context(), batch.states()].map(Result::unwrap) {
            element.spec().check(&element).unwrap();
            for ((name, _), tensor) in element.spec().children().zip(element.components()) {
                json[name] = match tensor {
                    AnyTensor::Dense(dense) => nest(dense.values(), dense.shape().dims()),
                    AnyTensor::Sparse(sparse) => sparse_json(sparse.typed().unwrap()),
                    other => panic!("{other}"),
                };
            }
        }

        let xs: Vec<Vec<[i32; 2]>> = from_value(json["x"].clone()).unwrap();
        let mut sum: Vec<[i32; 2]> = from_value(json["sum"].clone()).unwrap();
        let mut seen: Vec<i32> = from_value(json["seen"].clone()).unwrap();
        for (at, row) in batch.rows().enumerate() {
            sum[at] = xs[at].iter().fold(sum[at], |[a, b], x| [a + x[0], b + x[1]]);
            seen[at] += row.len() as i32;
        }
        let states = [DenseBuf::new(seen, [xs.len()]), DenseBuf::new(sum.concat(), [xs.len(), 2])];
        let states = states.map(|state| state.unwrap().into()).into();
        let spec = spec!(dict { seen: i32[?], sum: i32[?, 2] });
        batch.finish(&ElementBuf::new(spec, states).unwrap()).unwrap();
        Some(json)
    }

    fn close(&mut self, cancel: bool) -> Counts {
        if cancel { self.0.cancel() } else { self.0.close() }
    }
}
