//! Runs a case that is written as JSON, in the notation of `tests/tensorflow/record_tensors.py`.

use std::marker::PhantomData;

use feedline::buffer::Heap;
use feedline::tensor::{
    Append, Bytes, Content, DType, Dense, DenseBuf, Dynamic, Index, MAX_RAGGED_RANK, PartialShape,
    Ragged, RaggedBuf, RaggedBuilder, RowPartition, Shape, Sparse, SparseBuf, Store, TensorError,
    Transpose, Values,
};
use serde_json::{Value, json};

/// Checks that `operation` gives `expected`, or refuses if that is null, for numbers,
/// strings and a dtype known at run time, and for both index widths.
#[track_caller]
pub fn check(operation: &str, arguments: &[Value], expected: &Value) {
    let mut results = vec![
        ("i32, 64-bit", Runner::<i32, i64>::run_numeric(operation, arguments)),
        ("i32, 32-bit", Runner::<i32, i32>::run_numeric(operation, arguments)),
    ];
    if !NUMERIC.contains(&operation) {
        results.push(("strings", Runner::<Bytes, i32>::run(operation, arguments)));
        results.push(("any dtype", Runner::<Dynamic, i64>::run(operation, arguments)));
    }
    for (form, result) in results {
        let found = result.as_ref().unwrap_or(&Value::Null);
        assert!(
            found == expected,
            "{operation} {} ({form})\n{found} {:?}\n{expected} expected",
            json!(arguments),
            result.as_ref().err()
        );
    }
}

const NUMERIC: [&str; 2] = ["ragged_matmul", "ragged_to_string"];

/// A content whose values stand for small numbers, with its padding value for 0.
pub trait Numbered: Content {
    fn store(numbers: &[usize]) -> Self::Store;

    fn numbers(values: Self::Values<'_>) -> Vec<usize>;
}

impl Numbered for i32 {
    fn store(numbers: &[usize]) -> Self::Store {
        let mut store = Self::Store::default();
        numbers.iter().for_each(|&number| store.push(number as i32).unwrap());
        store
    }

    fn numbers(values: &[i32]) -> Vec<usize> {
        values.iter().map(|&value| value as usize).collect()
    }
}

/// A number is that many copies of its own byte, so that lengths vary too.
impl Numbered for Bytes {
    fn store(numbers: &[usize]) -> Self::Store {
        let mut store = Self::Store::default();
        numbers.iter().for_each(|&number| store.push(&vec![number as u8; number]).unwrap());
        store
    }

    fn numbers(values: Self::Values<'_>) -> Vec<usize> {
        let is_intact =
            |string: &&[u8]| string.iter().all(|&byte| usize::from(byte) == string.len());
        values.items().filter(is_intact).map(<[u8]>::len).collect()
    }
}

impl Numbered for Dynamic {
    fn store(numbers: &[usize]) -> Self::Store {
        let mut store = Self::Store::default();
        store.reset(DType::I16).unwrap();
        let narrow: Vec<i16> = numbers.iter().map(|&number| number as i16).collect();
        store.push_all(&narrow[..]).unwrap();
        store
    }

    fn numbers(values: Self::Values<'_>) -> Vec<usize> {
        values.as_slice::<i16>().unwrap().iter().map(|&value| value as usize).collect()
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

pub fn size(value: &Value) -> usize {
    value.as_u64().expect("a size") as usize
}

pub fn sizes(value: &Value) -> Vec<usize> {
    list(value).iter().map(size).collect()
}

fn flags(value: &Value) -> Vec<bool> {
    sizes(value).into_iter().map(|flag| flag == 1).collect()
}

fn shape(value: &Value) -> Shape {
    Shape::new(&sizes(value)).unwrap()
}

fn partial_shape(value: &Value) -> PartialShape {
    let dims: Vec<_> = list(value).iter().map(|dim| dim.as_u64().map(|dim| dim as usize)).collect();
    PartialShape::new(&dims).unwrap()
}

/// Reads and writes tensors that hold `T`, with indices of type `I`.
pub struct Runner<T, I>(PhantomData<(T, I)>);

// The inputs are leaked, which keeps lifetimes out of the table of operations.
impl<T: Numbered, I: Index> Runner<T, I> {
    fn values(numbers: &[usize]) -> T::Values<'static> {
        let store: &T::Store = Box::leak(Box::new(T::store(numbers)));
        store.values()
    }

    fn item(number: usize) -> <T::Values<'static> as Values>::Item {
        Self::values(&[number]).item(0).unwrap()
    }

    fn indices(value: &Value) -> &'static [I] {
        let narrow = |index: &Value| I::try_from(index.as_i64().unwrap()).ok().unwrap();
        list(value).iter().map(narrow).collect::<Vec<_>>().leak()
    }

    fn dense(value: &Value) -> Dense<T::Values<'static>> {
        Dense::new(Self::values(&sizes(&value[1])), shape(&value[0])).unwrap()
    }

    pub fn sparse(value: &Value) -> Sparse<'static, T::Values<'static>, I> {
        Sparse::new(Self::indices(&value[1]), Self::values(&sizes(&value[2])), shape(&value[0]))
            .unwrap()
    }

    fn ragged(value: &Value) -> Ragged<'static, T::Values<'static>, I> {
        Self::partitioned(Self::dense(&value[1]), &value[0])
    }

    fn partitioned<'a, V: Values>(flat: Dense<V>, partitions: &Value) -> Ragged<'a, V, I> {
        let partition = |given: &Value| match given {
            Value::Array(_) => RowPartition::from_splits(Self::indices(given)).unwrap(),
            _ => RowPartition::uniform(size(&given["rows"]), size(&given["len"])).unwrap(),
        };
        Ragged::new(flat, &list(partitions).iter().map(partition).collect::<Vec<_>>()).unwrap()
    }

    fn dense_answer(dense: &DenseBuf<T>) -> Value {
        json!([dense.view().shape().dims(), T::numbers(dense.view().values())])
    }

    pub fn sparse_answer(sparse: &SparseBuf<T, I>) -> Value {
        let sparse = sparse.view();
        let indices: Vec<i64> = sparse.indices().iter().map(|&index| index.into()).collect();
        json!([sparse.shape().dims(), indices, T::numbers(sparse.values())])
    }

    /// Nested lists, put together from the splits and flat values alone.
    fn lists(ragged: &Ragged<'_, T::Values<'_>, I>) -> Value {
        let mut items: Vec<Value> =
            T::numbers(ragged.values()).into_iter().map(Value::from).collect();
        let dims = ragged.flat_values().shape();
        for (axis, &dim) in dims.dims().iter().enumerate().skip(1).rev() {
            let lists = dims.dims()[..axis].iter().product();
            items = (0..lists).map(|list| json!(items[list * dim..][..dim])).collect();
        }
        for partition in ragged.partitions().iter().rev() {
            items = partition.rows().map(|row| json!(items[row])).collect();
        }
        json!(items)
    }

    fn ragged_answer(ragged: &RaggedBuf<T, I>) -> Value {
        json!([Self::lists(&ragged.view()), ragged.view().ragged_rank()])
    }

    fn run(operation: &str, a: &[Value]) -> Result<Value, TensorError> {
        match operation.split_once('_') {
            Some(("dense", name)) => Self::run_dense(name, a),
            Some(("sparse", name)) => Self::run_sparse(name, a),
            Some(("ragged", name)) => Self::run_ragged(name, a),
            _ => Self::run_partition(a),
        }
    }

    fn run_dense(name: &str, a: &[Value]) -> Result<Value, TensorError> {
        let result = DenseBuf::<T>::build(|out| match name {
            "slice" => Self::dense(&a[0]).slice(&sizes(&a[1]), &sizes(&a[2]), out),
            "gather" => Self::dense(&a[0]).gather(&sizes(&a[1]), out),
            "tile" => Self::dense(&a[0]).tile(&sizes(&a[1]), out),
            "stack" => Dense::stack(&list(&a[0]).iter().map(Self::dense).collect::<Vec<_>>(), out),
            _ => panic!("no dense operation {name}"),
        });
        Ok(Self::dense_answer(&result?))
    }

    fn run_sparse(name: &str, a: &[Value]) -> Result<Value, TensorError> {
        let x = || Self::sparse(&a[0]);
        let xs = || list(&a[0]).iter().map(Self::sparse).collect::<Vec<_>>();
        let owned = || SparseBuf::<T, I>::build(|out| x().copy(out));
        let several = |all: Vec<_>| all.iter().map(Self::sparse_answer).collect();
        match name {
            "split" => return owned()?.split(size(&a[1]), size(&a[2])).map(several),
            "unstack" => return owned()?.unstack().map(several),
            "to_dense" => {
                let dense = DenseBuf::build(|out| x().to_dense(Self::item(size(&a[1])), out))?;
                return Ok(Self::dense_answer(&dense));
            }
            _ => {}
        }
        let result = SparseBuf::<T, I>::build(|out| match name {
            "reorder" => x().reorder(out),
            "reshape" => x().reshape(partial_shape(&a[1]), out),
            "slice" => x().slice(&sizes(&a[1]), &sizes(&a[2]), out),
            "retain" => x().retain(&flags(&a[1]), out),
            "filter_rows" => x().filter_rows(&flags(&a[1]), out),
            "concat" => Sparse::concat(&xs(), size(&a[1]), out),
            "stack" => Sparse::stack(&xs(), out),
            "from_dense" => Sparse::from_dense(Self::dense(&a[0]), Self::item(0), out),
            _ => panic!("no sparse operation {name}"),
        });
        Ok(Self::sparse_answer(&result?))
    }

    fn run_ragged(name: &str, a: &[Value]) -> Result<Value, TensorError> {
        let x = || Self::ragged(&a[0]);
        let owned = || RaggedBuf::<T, I>::build(|out| x().copy(out));
        let from_dense = |ragged_rank| Ragged::<_, I>::from_dense(Self::dense(&a[0]), ragged_rank);
        let result = match name {
            "to_dense" => {
                let (shape, fill) = (partial_shape(&a[1]), Self::item(size(&a[2])));
                return Ok(Self::dense_answer(&DenseBuf::build(|out| {
                    x().to_dense_as(shape, fill, out)
                })?));
            }
            "to_sparse" => return Ok(Self::sparse_answer(&owned()?.to_sparse()?)),
            "unstack" => return Ok(owned()?.unstack()?.iter().map(Self::ragged_answer).collect()),
            "split" => return Self::split(x(), size(&a[1]), &a[2]),
            "stack" => {
                let xs: Vec<_> = list(&a[0]).iter().map(Self::ragged).collect();
                return Ok(Self::lists(
                    &RaggedBuf::<T, I>::build(|out| Ragged::stack(&xs, out))?.view(),
                ));
            }
            "gather" => owned()?.gather(&sizes(&a[1])),
            "merge_dims" => owned()?.merge_dims(size(&a[1]), size(&a[2])),
            "boolean_mask" => {
                let keep = flags(&a[1][1][1]);
                owned()?.boolean_mask(&Self::partitioned(Dense::vector(&keep[..]), &a[1][0]))
            }
            "from_sparse" => {
                RaggedBuf::from_sparse(&SparseBuf::build(|out| Self::sparse(&a[0]).copy(out))?)
            }
            "strip_padding" => {
                RaggedBuf::build(|out| from_dense(size(&a[1]))?.strip_padding(Self::item(0), out))
            }
            "trim" => RaggedBuf::build(|out| from_dense(1)?.trim(&sizes(&a[1]), out)),
            _ => panic!("no ragged operation {name}"),
        };
        Ok(Self::ragged_answer(&result?))
    }

    fn split(
        x: Ragged<'static, T::Values<'static>, I>,
        axis: usize,
        pieces: &Value,
    ) -> Result<Value, TensorError> {
        let given = pieces.is_array().then(|| sizes(pieces));
        let count = given.as_ref().map_or_else(|| size(pieces), Vec::len);
        let mut outs = vec![RaggedBuilder::<T::Store, Heap<I>, MAX_RAGGED_RANK>::default(); count];
        let copied = x.split_axis(axis, given.as_deref(), &mut outs);
        let copied = copied.map(|()| outs.iter().map(|out| Self::lists(&out.view())).collect());
        if axis == 0 {
            let lists = |piece| Self::lists(&piece);
            let borrowed = match &given {
                Some(sizes) => x.split_sizes(sizes).map(|pieces| pieces.map(lists).collect()),
                None => x.split(count).map(|pieces| pieces.map(lists).collect::<Value>()),
            };
            assert_eq!(borrowed, copied);
        }
        copied
    }

    fn run_partition(a: &[Value]) -> Result<Value, TensorError> {
        let (given, splits) = (Self::indices(&a[1]), &mut Heap::new());
        let partition = match a[0].as_str().unwrap() {
            "row_splits" => RowPartition::from_splits(given),
            "row_lengths" => RowPartition::from_lengths(given, splits),
            "row_starts" => RowPartition::from_starts(given, size(&a[2]), splits),
            "row_limits" => RowPartition::from_limits(given, splits),
            _ => RowPartition::from_row_ids(given, Some(size(&a[2])), splits),
        };
        Ok(partition?.splits().map(Into::<i64>::into).collect())
    }
}

impl<I: Index> Runner<i32, I> {
    fn run_numeric(operation: &str, a: &[Value]) -> Result<Value, TensorError> {
        match operation {
            "ragged_to_string" => Ok(match a[1].as_u64() {
                Some(edge) => json!(Self::ragged(&a[0]).summary(edge as usize).to_string()),
                None => json!(Self::ragged(&a[0]).to_string()),
            }),
            "ragged_matmul" => {
                let transpose = match (a[2] == true, a[3] == true) {
                    (false, false) => Transpose::Neither,
                    (true, false) => Transpose::Left,
                    (false, true) => Transpose::Right,
                    (true, true) => Transpose::Both,
                };
                let [left, right] = [&a[0], &a[1]].map(|side| RaggedBuf::from(Self::ragged(side)));
                Ok(Self::ragged_answer(&left.matmul(&right, transpose)?))
            }
            _ => Self::run(operation, a),
        }
    }
}
