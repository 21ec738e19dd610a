use super::message::Nesting;
use super::{class, field, kind, name};
use crate::format::tensor_proto::shape;
use crate::structure::{Kind, Layout, Spec, TensorSpec, Width};
use crate::tensor::{DType, PartialShape};
use crate::wire::{Sink, measure, proto};

/// Writes `spec` as a `StructuredValue`.
pub fn encode<S: Sink>(sink: &mut S, spec: Spec<'_>) -> Result<(), S::Error> {
    write_spec(&mut Nesting::new(sink), spec)
}

/// How many bytes [`encode`] writes.
pub fn encoded_len(spec: Spec<'_>) -> usize {
    measure(|sink| encode(sink, spec))
}

/// One of the Python values that make up a spec's state.
#[derive(Clone, Copy)]
enum Item<'a> {
    Flag(Option<bool>),
    Count(usize),
    Text(&'a str),
    Shape(PartialShape),
    DType(DType),
    Spec(Spec<'a>),
    Dense(&'a str, TensorSpec),
    Tuple(&'a [Item<'a>]),
    /// A spec's children as a tuple. One with a key becomes a pair.
    Children(Spec<'a>),
    /// A spec's children as a dict.
    Dict(Spec<'a>),
    /// The spec of a structured tensor's shape.
    RaggedShape(PartialShape, Width),
    RowPartitions(PartialShape, Width),
}

/// A `TypeSpecProto`.
struct TypeSpec<'a> {
    class: u64,
    name: &'a str,
    state: Item<'a>,
    parts: usize,
}

fn write_spec<S: Sink>(out: &mut Nesting<'_, S>, spec: Spec<'_>) -> Result<(), S::Error> {
    let write = |out: &mut _, class, name, state: Item<'_>| {
        TypeSpec { class, name, state, parts: spec.parts_len() }.write(out)
    };
    let children = Item::Children(spec);
    match spec.kind() {
        Kind::Tensor(tensor) => {
            let (shape, dtype) = (Item::Shape(tensor.shape()), Item::DType(tensor.dtype()));
            match tensor.layout() {
                Layout::Dense => Item::Dense(spec.name(), tensor).write(out),
                Layout::Sparse => {
                    write(out, class::SPARSE, "SparseTensorSpec", Item::Tuple(&[shape, dtype]))
                }
                Layout::Ragged { ragged_rank, splits } => {
                    let state =
                        [shape, dtype, Item::Count(ragged_rank), Item::DType(splits.dtype())];
                    write(out, class::RAGGED, "RaggedTensorSpec", Item::Tuple(&state))
                }
            }
        }
        Kind::List => out.message(kind::LIST, |out| write_children(out, spec)),
        Kind::Tuple => children.write(out),
        Kind::Dict => Item::Dict(spec).write(out),
        Kind::NamedTuple => out.message(kind::NAMED_TUPLE, |out| {
            proto::write_bytes(out, field::NAME, spec.name().as_bytes())?;
            write_entries(out, field::NAMED_ITEMS, spec)
        }),
        Kind::None => write(out, class::REGISTERED, name::NONE, children),
        Kind::Optional => write(out, class::OPTIONAL, "OptionalSpec", children),
        Kind::Iterator => write(out, class::ITERATOR, "IteratorSpec", children),
        Kind::PerReplica => write(out, class::PER_REPLICA, "PerReplicaSpec", children),
        Kind::Dataset(shape) => spec.children().try_for_each(|(_, element)| {
            let state = [Item::Spec(element), Item::Shape(shape)];
            write(out, class::DATASET, "DatasetSpec", Item::Tuple(&state))
        }),
        Kind::TensorArray(array) => {
            let (shape, dtype) = (Item::Shape(array.element_shape), Item::DType(array.dtype));
            let state =
                [shape, dtype, Item::Flag(array.dynamic_size), Item::Flag(array.infer_shape)];
            write(out, class::TENSOR_ARRAY, "TensorArraySpec", Item::Tuple(&state))
        }
        Kind::Structured { shape, splits } => {
            let state = [
                Item::Tuple(&[Item::Text(name::FIELDS), Item::Dict(spec)]),
                Item::Tuple(&[Item::Text(name::RAGGED_SHAPE), Item::RaggedShape(shape, splits)]),
            ];
            write(out, class::EXTENSION, name::STRUCTURED, Item::Tuple(&state))
        }
        Kind::Composite => {
            let has_keys = spec.children().any(|(key, _)| !key.is_empty());
            write(
                out,
                if has_keys { class::EXTENSION } else { class::REGISTERED },
                spec.name(),
                children,
            )
        }
    }
}

fn write_children<S: Sink>(out: &mut Nesting<'_, S>, spec: Spec<'_>) -> Result<(), S::Error> {
    spec.children().try_for_each(|(key, child)| {
        out.message(field::ITEMS, |out| match key {
            "" => write_spec(out, child),
            _ => Item::Tuple(&[Item::Text(key), Item::Spec(child)]).write(out),
        })
    })
}

fn write_entries<S: Sink>(
    out: &mut Nesting<'_, S>,
    number: u32,
    spec: Spec<'_>,
) -> Result<(), S::Error> {
    spec.children().try_for_each(|(key, child)| {
        out.message(number, |out| {
            proto::write_bytes(out, field::KEY, key.as_bytes())?;
            out.message(field::VALUE, |out| write_spec(out, child))
        })
    })
}

impl Item<'_> {
    fn write<S: Sink>(&self, out: &mut Nesting<'_, S>) -> Result<(), S::Error> {
        match *self {
            Self::Flag(None) => proto::begin(out, kind::NONE, 0),
            Self::Flag(Some(flag)) => proto::write_varint(out, kind::BOOL, flag.into()),
            // Zigzag doubles a number that is not negative.
            Self::Count(count) => proto::write_varint(out, kind::INT, 2 * count as u64),
            Self::Text(text) => proto::write_bytes(out, kind::STRING, text.as_bytes()),
            Self::Shape(shape) => shape::write(out, kind::SHAPE, shape),
            Self::DType(dtype) => proto::write_varint(out, kind::DTYPE, dtype.number().into()),
            Self::Spec(spec) => write_spec(out, spec),
            Self::Dense(name, tensor) => out.message(kind::TENSOR_SPEC, |out| {
                if !name.is_empty() {
                    proto::write_bytes(out, field::NAME, name.as_bytes())?;
                }
                shape::write(out, field::SHAPE, tensor.shape())?;
                proto::write_varint(out, field::DTYPE, tensor.dtype().number().into())
            }),
            Self::Tuple(items) => out.message(kind::TUPLE, |out| {
                items.iter().try_for_each(|item| out.message(field::ITEMS, |out| item.write(out)))
            }),
            Self::Children(spec) => out.message(kind::TUPLE, |out| write_children(out, spec)),
            Self::Dict(spec) => {
                out.message(kind::DICT, |out| write_entries(out, field::ITEMS, spec))
            }
            Self::RaggedShape(shape, splits) => write_ragged_shape(out, shape, splits),
            Self::RowPartitions(shape, splits) => out.message(kind::TUPLE, |out| {
                (1..shape.dims().len()).try_for_each(|axis| {
                    out.message(field::ITEMS, |out| write_row_partition(out, shape, axis, splits))
                })
            }),
        }
    }
}

impl TypeSpec<'_> {
    fn write<S: Sink>(&self, out: &mut Nesting<'_, S>) -> Result<(), S::Error> {
        out.message(kind::TYPE_SPEC, |out| {
            proto::write_varint(out, field::CLASS, self.class)?;
            out.message(field::STATE, |out| self.state.write(out))?;
            proto::write_bytes(out, field::CLASS_NAME, self.name.as_bytes())?;
            match self.parts {
                0 => Ok(()),
                parts => proto::write_varint(out, field::PARTS, parts as u64),
            }
        })
    }
}

/// Every dimension after the first is a row partition, as in TensorFlow's own values.
fn write_ragged_shape<S: Sink>(
    out: &mut Nesting<'_, S>,
    shape: PartialShape,
    splits: Width,
) -> Result<(), S::Error> {
    let rank = shape.dims().len();
    let inner = if rank == 0 { PartialShape::SCALAR } else { [items(shape, rank)].into() };
    let inner_spec = TensorSpec::dense(splits.dtype(), [inner.rank()].into());
    let state = [
        Item::Tuple(&[Item::Text(name::ROW_PARTITIONS), Item::RowPartitions(shape, splits)]),
        Item::Tuple(&[Item::Text(name::INNER_SHAPE), Item::Dense("", inner_spec)]),
        Item::Tuple(&[Item::Text(name::STATIC_INNER_SHAPE), Item::Shape(inner)]),
    ];
    let (name, state) = ("tf.DynamicRaggedShape.Spec", Item::Tuple(&state));
    TypeSpec { class: class::EXTENSION, name, state, parts: rank.max(1) }.write(out)
}

fn write_row_partition<S: Sink>(
    out: &mut Nesting<'_, S>,
    shape: PartialShape,
    axis: usize,
    splits: Width,
) -> Result<(), S::Error> {
    let [rows, values, row_len] = [items(shape, axis), items(shape, axis + 1), shape.dim(axis)]
        .map(|size| Item::Shape([size].into()));
    let state = Item::Tuple(&[rows, values, row_len, Item::DType(splits.dtype())]);
    TypeSpec { class: class::ROW_PARTITION, name: "RowPartitionSpec", state, parts: 1 }.write(out)
}

/// How many items the first `rank` dimensions hold, if that is known.
fn items(shape: PartialShape, rank: usize) -> Option<usize> {
    if shape.dims().take(rank).any(|size| size == Some(0)) {
        return Some(0);
    }
    let times = |items: isize, size: Option<usize>| items.checked_mul(size?.try_into().ok()?);
    shape.dims().take(rank).try_fold(1, times).map(isize::cast_unsigned)
}
