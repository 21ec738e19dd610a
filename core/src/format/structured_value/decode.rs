use super::message::{self, Fields, Repeated};
use super::{class, field, kind, name};
use crate::buffer::Buffer;
use crate::format::tensor_proto::shape;
use crate::structure::{
    ArraySpec, Cause, Kind, MAX_DEPTH, Spec, StructureError, TensorSpec, Width, Writer,
};
use crate::tensor::{DType, MAX_RANK, PartialShape, TensorError};
use crate::wire::proto::Value;
use crate::wire::{Cursor, Malformed};

const NOT_A_SPEC: Cause = Cause::Unsupported { what: "a value that is not a spec" };
const BAD_STATE: Cause = Cause::Unsupported { what: "a spec whose state does not suit its class" };

/// Reads a `StructuredValue` that holds specs. Python's `None` counts as one.
///
/// `out` needs the spec's [`storage_len`](Spec::storage_len), and up to three times that
/// while it sorts the keys of a dict.
pub fn decode<'o, B: Buffer<Item = u8> + ?Sized>(
    bytes: &[u8],
    out: &'o mut B,
) -> Result<Spec<'o>, StructureError> {
    let mut out = Writer::new(out);
    read_spec(Cursor::new(bytes), 0, &mut out)?;
    Ok(out.finish())
}

fn read_spec<B: Buffer<Item = u8> + ?Sized>(
    value: Cursor<'_>,
    depth: usize,
    out: &mut Writer<'_, B>,
) -> Result<(), StructureError> {
    if depth > MAX_DEPTH {
        return Err(Cause::TooDeep.into());
    }
    let Top { kind, name, mut children } = Top::read(Item::read(value)?)?;
    let (mut node, mut position) = (out.open(kind, name)?, 0);
    while let Some((key, child)) = children.next()? {
        out.child(&mut node, key)?;
        read_spec(child, depth + 1, out).map_err(|error| error.under(&kind, position, key))?;
        position += 1;
    }
    Ok(out.close(node)?)
}

/// The top of a spec, with its children still encoded.
struct Top<'a> {
    kind: Kind,
    name: &'a str,
    children: Children<'a>,
}

enum Children<'a> {
    AtMostOne(Option<Cursor<'a>>),
    Positions(Repeated<'a>),
    /// Messages with a key and a value.
    Entries(Repeated<'a>),
    /// Tuples of a key and a value.
    Pairs(Repeated<'a>),
}

impl<'a> Children<'a> {
    const NONE: Self = Self::AtMostOne(None);

    fn next(&mut self) -> Result<Option<(&'a str, Cursor<'a>)>, Cause> {
        let entry = |entry| {
            let entry = Fields::new(entry)?;
            Ok((entry.text(field::KEY)?, entry.bytes(field::VALUE)))
        };
        match self {
            Self::AtMostOne(child) => Ok(child.take().map(|child| ("", child))),
            Self::Positions(items) => Ok(items.next().map(|child| ("", child))),
            Self::Entries(entries) => entries.next().map(entry).transpose(),
            Self::Pairs(pairs) => pairs.next().map(pair).transpose(),
        }
    }
}

impl<'a> Top<'a> {
    // Its locals would otherwise stay on the stack through every level of nesting.
    #[inline(never)]
    fn read(item: Item<'a>) -> Result<Self, StructureError> {
        if !matches!(
            item.kind,
            kind::NONE | kind::TENSOR_SPEC | kind::TYPE_SPEC | kind::LIST..=kind::NAMED_TUPLE
        ) {
            return Err(NOT_A_SPEC.into());
        }
        let message = item.message()?;
        let items = message.repeated(field::ITEMS);
        let (kind, name, children) = match item.kind {
            kind::NONE => (Kind::None, "", Children::NONE),
            kind::LIST => (Kind::List, "", Children::Positions(items)),
            kind::TUPLE => (Kind::Tuple, "", Children::Positions(items)),
            kind::DICT => (Kind::Dict, "", Children::Entries(items)),
            kind::NAMED_TUPLE => {
                let entries = Children::Entries(message.repeated(field::NAMED_ITEMS));
                (Kind::NamedTuple, message.text(field::NAME)?, entries)
            }
            kind::TENSOR_SPEC => {
                let dtype = message::dtype(message.varint(field::DTYPE))?;
                let tensor = TensorSpec::dense(dtype, message.shape(field::SHAPE)?);
                (tensor.into(), message.text(field::NAME)?, Children::NONE)
            }
            _ => return Self::read_type_spec(message),
        };
        Ok(Self { kind, name, children })
    }

    fn read_type_spec(message: Fields<'a>) -> Result<Self, StructureError> {
        let state = Item::read(message.bytes(field::STATE))?;
        let (class, name) = (message.varint(field::CLASS), message.text(field::CLASS_NAME)?);
        let positions = Children::Positions(state.items()?);
        let (kind, children) = match (class, name) {
            (class::SPARSE, _) => {
                let [shape, dtype] = state.tuple()?;
                (TensorSpec::sparse(dtype.dtype()?, shape.shape()?).into(), Children::NONE)
            }
            (class::RAGGED, _) => {
                let [shape, dtype, ragged_rank, splits] = state.tuple()?;
                let (ragged_rank, splits) = (ragged_rank.count()?, width(splits.dtype()?)?);
                let tensor =
                    TensorSpec::ragged(dtype.dtype()?, shape.shape()?, ragged_rank, splits);
                (tensor?.into(), Children::NONE)
            }
            (class::TENSOR_ARRAY, _) => {
                let [shape, dtype, dynamic_size, infer_shape] = state.tuple()?;
                let array = ArraySpec {
                    dtype: dtype.dtype()?,
                    element_shape: shape.shape()?,
                    dynamic_size: dynamic_size.flag()?,
                    infer_shape: infer_shape.flag()?,
                };
                (Kind::TensorArray(array), Children::NONE)
            }
            (class::DATASET, _) => {
                let [element, shape] = state.tuple()?;
                (Kind::Dataset(shape.shape()?), Children::AtMostOne(Some(element.whole)))
            }
            (class::ITERATOR, _) => (Kind::Iterator, positions),
            (class::OPTIONAL, _) => (Kind::Optional, positions),
            (class::PER_REPLICA, _) => (Kind::PerReplica, positions),
            (class::REGISTERED | class::EXTENSION, name::NONE) => (Kind::None, positions),
            (class::REGISTERED, _) => (Kind::Composite, positions),
            (class::EXTENSION, name::STRUCTURED) => {
                let fields = state.attribute(name::FIELDS)?.expect(kind::DICT)?.message()?;
                let kind = structured(state.attribute(name::RAGGED_SHAPE)?.state()?)?;
                (kind, Children::Entries(fields.repeated(field::ITEMS)))
            }
            (class::EXTENSION, _) => (Kind::Composite, Children::Pairs(state.items()?)),
            _ => return Err(Cause::Unsupported { what: "this class of spec" }.into()),
        };
        Ok(Self { kind, name: if kind == Kind::Composite { name } else { "" }, children })
    }
}

/// The kind of a structured tensor, from the state of the spec of its shape.
fn structured(state: Item<'_>) -> Result<Kind, Cause> {
    let inner_spec = state.attribute(name::INNER_SHAPE)?.expect(kind::TENSOR_SPEC)?.message()?;
    let splits = width(message::dtype(inner_spec.varint(field::DTYPE))?)?;
    let inner = state.attribute(name::STATIC_INNER_SHAPE)?.shape()?;
    inner.rank().ok_or(TensorError::UnknownRank)?;

    let mut dims = heapless::Vec::<_, MAX_RANK>::new();
    let mut push = |size| dims.push(size).map_err(|_| Cause::TOO_MANY_DIMS);
    let mut has_partitions = false;
    for partition in state.attribute(name::ROW_PARTITIONS)?.items()? {
        let [rows, _, row_len, _] = Item::read(partition)?.state()?.tuple()?;
        if !core::mem::replace(&mut has_partitions, true) {
            push(rows.shape()?.dim(0))?;
        }
        push(row_len.shape()?.dim(0))?;
    }
    // The partitions divide the first inner dimension.
    inner.dims().skip(has_partitions.into()).try_for_each(push)?;
    Ok(Kind::Structured { shape: PartialShape::new(&dims)?, splits })
}

fn width(dtype: DType) -> Result<Width, Cause> {
    [Width::I32, Width::I64].into_iter().find(|width| width.dtype() == dtype).ok_or(BAD_STATE)
}

fn pair(pair: Cursor<'_>) -> Result<(&str, Cursor<'_>), Cause> {
    let [key, value] = Item::read(pair)?.tuple()?;
    Ok((message::text(key.expect(kind::STRING)?.bytes()?)?, value.whole))
}

/// One `StructuredValue`: which of its fields is set, and to what.
#[derive(Clone, Copy)]
struct Item<'a> {
    kind: u32,
    value: Value<'a>,
    whole: Cursor<'a>,
}

impl<'a> Item<'a> {
    /// Stands for a message in which no field is set.
    const UNSET: Self = Self { kind: 0, value: Value::Group, whole: Cursor::new(&[]) };

    fn read(whole: Cursor<'a>) -> Result<Self, Malformed> {
        let is_known = |(number, _): &(u32, _)| {
            kind::OTHERS.contains(number)
                || matches!(*number, kind::NONE | kind::INT..=kind::BOOL)
                || matches!(*number, kind::SHAPE..=kind::TYPE_SPEC | kind::LIST..=kind::NAMED_TUPLE)
        };
        let set = Fields::new(whole)?.all().filter(is_known).last();
        Ok(set.map_or(Self::UNSET, |(kind, value)| Self { kind, value, whole }))
    }

    fn expect(self, kind: u32) -> Result<Self, Cause> {
        if self.kind == kind { Ok(self) } else { Err(BAD_STATE) }
    }

    fn varint(self, kind: u32) -> Result<u64, Cause> {
        if let Value::Varint(value) = self.expect(kind)?.value { Ok(value) } else { Err(BAD_STATE) }
    }

    fn bytes(self) -> Result<Cursor<'a>, Cause> {
        if let Value::Bytes(bytes) = self.value { Ok(bytes) } else { Err(BAD_STATE) }
    }

    fn message(self) -> Result<Fields<'a>, Cause> {
        Ok(Fields::new(self.bytes()?)?)
    }

    fn flag(self) -> Result<Option<bool>, Cause> {
        (self.kind != kind::NONE).then(|| Ok(self.varint(kind::BOOL)? != 0)).transpose()
    }

    fn count(self) -> Result<usize, Cause> {
        // Zigzag makes negative numbers odd.
        let zigzag = Some(self.varint(kind::INT)?).filter(|zigzag| zigzag % 2 == 0);
        zigzag.and_then(|zigzag| (zigzag / 2).try_into().ok()).ok_or(BAD_STATE)
    }

    fn dtype(self) -> Result<DType, Cause> {
        message::dtype(self.varint(kind::DTYPE)?)
    }

    fn shape(self) -> Result<PartialShape, Cause> {
        Ok(shape::read(self.expect(kind::SHAPE)?.bytes()?, PartialShape::SCALAR)?)
    }

    fn items(self) -> Result<Repeated<'a>, Cause> {
        Ok(self.expect(kind::TUPLE)?.message()?.repeated(field::ITEMS))
    }

    /// The items of a tuple of exactly `N`.
    fn tuple<const N: usize>(self) -> Result<[Self; N], Cause> {
        let (mut tuple, mut items) = ([Self::UNSET; N], self.items()?);
        for slot in &mut tuple {
            *slot = Self::read(items.next().ok_or(BAD_STATE)?)?;
        }
        items.next().map_or(Ok(tuple), |_| Err(BAD_STATE))
    }

    /// The state of a `TypeSpecProto`.
    fn state(self) -> Result<Self, Cause> {
        Ok(Self::read(self.expect(kind::TYPE_SPEC)?.message()?.bytes(field::STATE))?)
    }

    /// The value for `name`, in the state of an extension type.
    fn attribute(self, name: &str) -> Result<Self, Cause> {
        for item in self.items()? {
            let (key, value) = pair(item)?;
            if key == name {
                return Ok(Self::read(value)?);
            }
        }
        Err(BAD_STATE)
    }
}
