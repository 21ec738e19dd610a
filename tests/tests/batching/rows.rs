//! The element of TensorFlow's batching tests: a counter, a sparse copy of it and a string.

use feedline::Result;
use feedline::batch::{AssembledBatch, Batching, Columns, ElementBatch, Form, Pipeline};
use feedline::structure::{Element, ElementBuf, Spec, spec};
use feedline::tensor::{AnyTensor, Dense, Sparse, Strings, Values};

/// How the three are nested, and how long the sparse one is.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub spec: Spec<'static>,
    paths: [&'static str; 3],
    width: usize,
}

const BY_POSITION: [&str; 3] = ["[0]", "[1]", "[2]"];
const BY_KEY: [&str; 3] = ["c", "s", "S"];

pub const TUPLE: Kind =
    Kind { spec: spec!(tuple(i64[], sparse(f32[1]), string[])), paths: BY_POSITION, width: 1 };
pub const DICT: Kind = Kind {
    spec: spec!(dict { c: i64[], s: sparse(f32[1]), S: string[] }),
    paths: BY_KEY,
    width: 1,
};

/// These hold the counter and its negative.
pub const WIDE_TUPLE: Kind =
    Kind { spec: spec!(tuple(i64[], sparse(f32[2]), string[])), paths: BY_POSITION, width: 2 };
pub const WIDE_DICT: Kind = Kind {
    spec: spec!(dict { c: i64[], s: sparse(f32[2]), S: string[] }),
    paths: BY_KEY,
    width: 2,
};

pub fn tensor<'e>(element: &'e impl Element, path: &str) -> AnyTensor<'e> {
    element.components().nth(element.spec().component_index(path).unwrap()).unwrap()
}

pub fn counters<'e>(element: &'e impl Element, path: &str) -> &'e [i64] {
    tensor(element, path).values().as_slice().unwrap()
}

pub fn strings(element: &impl Element, path: &str) -> Vec<String> {
    let strings = tensor(element, path).values().as_strings().unwrap();
    strings.items().map(|bytes| String::from_utf8(bytes.to_vec()).unwrap()).collect()
}

impl Kind {
    pub fn element(self, counter: i64, text: &str) -> Result<ElementBuf> {
        let (width, values) = (self.width, [counter as f32, -counter as f32]);
        let sparse = Sparse::new(&[0i64, 1][..width], &values[..width], [width]).unwrap();
        let text = Dense::new(Strings::one(text.as_bytes()), []).unwrap();
        let parts: [AnyTensor<'_>; 3] =
            [Dense::scalar(&counter).into(), sparse.into(), text.into()];
        let mut parts: Vec<_> = self.paths.into_iter().zip(parts).collect();
        parts.sort_by_key(|(path, _)| *path);
        Ok(ElementBuf::new(self.spec, parts.into_iter().map(|(_, part)| part.into()).collect())?)
    }

    pub fn counting(self, len: i64) -> impl Iterator<Item = Result<ElementBuf>> + Send + use<> {
        (0..len).map(move |counter| self.element(counter, "string"))
    }

    pub fn batching<T>(self, size: usize) -> Batching<T, Columns> {
        Batching::new(size).columns(Columns::new(self.spec, Form::Dense, &[]).unwrap())
    }

    /// The counter and string of each row, once the sparse part is found to agree with them.
    pub fn read(self, batch: &AssembledBatch<ElementBatch>) -> Vec<(i64, String)> {
        let (batch, [c, s, text]) = (&**batch, self.paths);
        batch.spec().check_components(batch.components()).unwrap();
        let (counters, width) = (counters(batch, c), self.width);
        let places =
            (0..counters.len() as i64).flat_map(|row| [row, 0, row, 1].into_iter().take(2 * width));
        let values = counters.iter().flat_map(|&c| [c as f32, -c as f32].into_iter().take(width));
        let (places, values): (Vec<_>, Vec<_>) = (places.collect(), values.collect());
        let expected = Sparse::new(&places, &values[..], [counters.len(), width]).unwrap();
        assert_eq!(tensor(batch, s), expected.into());
        assert_eq!(strings(batch, text).len(), counters.len());
        counters.iter().copied().zip(strings(batch, text)).collect()
    }
}

/// The pipeline with TensorFlow's usual shuffle settings, if there is a seed.
pub fn shuffled_by<T: Send + 'static>(pipeline: Pipeline<T>, seed: Option<u64>) -> Pipeline<T> {
    match seed {
        Some(seed) => pipeline.capacity(32).shuffle(16, seed),
        None => pipeline.capacity(32),
    }
}

/// The sizes of the batches of `size` that `total` elements make.
pub fn sizes(total: usize, size: usize) -> Vec<usize> {
    vec![(); total].chunks(size).map(<[()]>::len).collect()
}

/// Checks that `counters` are `0..len`: in order, scrambled, or (`None`) either.
pub fn check_counters(mut counters: Vec<i64>, len: i64, scrambled: Option<bool>) {
    let step = |pair: &[i64]| pair[1] - pair[0];
    let is_regular = counters.windows(2).all(|pair| step(pair) == step(&counters));
    assert!(scrambled.is_none_or(|scrambled| if scrambled {
        !is_regular
    } else {
        counters.is_sorted()
    }));
    counters.sort_unstable();
    assert!(counters.into_iter().eq(0..len));
}
