//! A sparse tensor is serialised as three strings, each a `TensorProto`: its indices
//! (`int64 [entries, rank]`), its values (`[entries]`) and its dense shape (`int64 [rank]`).

use super::decode::Message;
use super::encode::{encode, encoded_len, write_int64s};
use super::{DecodeError, SparseDecodeError};
use crate::buffer::{Buffer, List};
use crate::tensor::{
    AnyList, AnyValues, DType, Dense, Index, MAX_RANK, Shape, Sparse, SparseBuilder, StringList,
    Strings, TensorError, Values, check_bounds,
};
use crate::wire::{Cursor, measure};

const INDICES: usize = 0;
const VALUES: usize = 1;
const DENSE_SHAPE: usize = 2;
const PARTS: usize = 3;

/// `sparse` as strings of shape `[3]`, as `tf.io.serialize_sparse` gives.
pub fn encode_sparse<'o, V: Values, I: Index, B: Buffer<Item = u8>, O: Buffer<Item = u32>>(
    sparse: Sparse<'_, V, I>,
    out: &'o mut StringList<B, O>,
) -> Result<Dense<Strings<'o>>, TensorError> {
    Dense::write(DType::String, Shape::of([PARTS]), out, |out| {
        write(sparse.indices().iter().copied(), sparse.values(), sparse.shape(), out)
    })
}

/// Each row of `sparse`, as strings of shape `[rows, 3]`, as `tf.io.serialize_many_sparse`
/// gives. The entries' first coordinates must not decrease.
pub fn encode_many_sparse<'o, V: Values, I: Index, B: Buffer<Item = u8>, O: Buffer<Item = u32>>(
    sparse: Sparse<'_, V, I>,
    out: &'o mut StringList<B, O>,
) -> Result<Dense<Strings<'o>>, TensorError> {
    let (rows, row_shape) = (sparse.rows()?, sparse.shape().unbatch()?);
    Dense::write(DType::String, Shape::of([rows.len(), PARTS]), out, |out| {
        let mut rows = (0..rows.len()).map(|row| rows.parts(row));
        rows.try_for_each(|(coordinates, values)| write(coordinates, values, row_shape, out))
    })
}

fn write<V: Values, I: Index>(
    coordinates: impl Iterator<Item = I> + Clone,
    values: V,
    shape: Shape,
    out: &mut StringList<impl Buffer<Item = u8>, impl Buffer<Item = u32>>,
) -> Result<(), TensorError> {
    let (coordinates, values) = (coordinates.map(I::into), Dense::vector(values));
    let dims = shape.dims().iter().map(|&dim| dim as i64);
    let indices_shape = Shape::of([values.values().len(), shape.rank()]);
    let dims_shape = Shape::of([shape.rank()]);
    let lengths = [
        measure(|sink| write_int64s(sink, indices_shape, coordinates.clone())),
        encoded_len(values),
        measure(|sink| write_int64s(sink, dims_shape, dims.clone())),
    ];
    let mut sink = List::new(out.push_blank(lengths.into_iter())?);
    write_int64s(&mut sink, indices_shape, coordinates)?;
    encode(&mut sink, values)?;
    Ok(write_int64s(&mut sink, dims_shape, dims)?)
}

/// Reads the three `strings` of one sparse tensor. They share one `budget`; see [`decode`].
///
/// [`decode`]: super::decode()
pub fn decode_sparse<'o, I, W, O, B>(
    strings: Strings<'_>,
    mut budget: usize,
    out: &'o mut SparseBuilder<AnyList<W, O>, B>,
) -> Result<Sparse<'o, AnyValues<'o>, I>, SparseDecodeError>
where
    I: Index,
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    B: Buffer<Item = I>,
{
    TensorError::check_count(PARTS, strings.len()).map_err(at(INDICES))?;
    let Row { indices, values, shape } = Row::parse(strings, 0, &mut budget)?;
    let sparse = out.write(values.dtype, shape, values.count, |slots, out| {
        slots
            .iter_mut()
            .zip(indices.int64s())
            .for_each(|(slot, at)| *slot = I::from_usize(at as usize));
        values.append_to(out)
    });
    sparse.map_err(at(VALUES))
}

/// Reads three `strings` for each row, and stacks the rows as [`SparseBuilder`] does.
/// All share one `budget`; see [`decode`].
///
/// [`decode`]: super::decode()
pub fn decode_many_sparse<'o, I, W, O, B>(
    strings: Strings<'_>,
    mut budget: usize,
    out: &'o mut SparseBuilder<AnyList<W, O>, B>,
) -> Result<Sparse<'o, AnyValues<'o>, I>, SparseDecodeError>
where
    I: Index,
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    B: Buffer<Item = I>,
{
    let whole_rows = strings.len().max(1).next_multiple_of(PARTS);
    TensorError::check_count(whole_rows, strings.len()).map_err(at(strings.len()))?;
    for first in (0..strings.len()).step_by(PARTS) {
        let Row { indices, values, shape } = Row::parse(strings, first, &mut budget)?;
        if first == 0 {
            let started = shape.batch(0).and_then(|shape| out.start(values.dtype, shape));
            started.map_err(at(DENSE_SHAPE))?;
        }
        values.dtype.require(out.dtype()).map_err(at(first + VALUES))?;
        TensorError::check_rank(out.view().shape().rank() - 1, shape.rank())
            .map_err(at(first + DENSE_SHAPE))?;
        let mut coordinates = indices.int64s();
        let locate = |_, index: &mut [I]| {
            index
                .iter_mut()
                .zip(&mut coordinates)
                .for_each(|(slot, at)| *slot = I::from_usize(at as usize));
        };
        out.push_with(&shape, |out| values.append_to(out), locate).map_err(at(first + VALUES))?;
    }
    Ok(out.view())
}

/// The messages of one sparse tensor, which agree with each other.
struct Row<'a> {
    /// All inside `shape`.
    indices: Message<'a>,
    values: Message<'a>,
    shape: Shape,
}

impl<'a> Row<'a> {
    /// Checks the three of `strings` from number `first` on.
    fn parse(
        strings: Strings<'a>,
        first: usize,
        budget: &mut usize,
    ) -> Result<Self, SparseDecodeError> {
        let mut parse = |part, rank| {
            let bytes = strings.item(first + part).unwrap_or_default();
            let message = Message::parse(Cursor::new(bytes), budget).map_err(at(first + part))?;
            let dtype = if part == VALUES { message.dtype } else { DType::I64 };
            let checked = message
                .dtype
                .require(dtype)
                .and(TensorError::check_rank(rank, message.shape.rank()));
            checked.map(|()| message).map_err(at(first + part))
        };
        let (indices, values, dims) =
            (parse(INDICES, 2)?, parse(VALUES, 1)?, parse(DENSE_SHAPE, 1)?);
        let shape = dense_shape(&dims).map_err(at(first + DENSE_SHAPE))?;
        TensorError::check_dims(&[values.count, shape.rank()], indices.shape.dims())
            .and_then(|()| check_bounds(shape.dims(), indices.int64s()))
            .map_err(at(first + INDICES))?;
        Ok(Self { indices, values, shape })
    }
}

fn dense_shape(message: &Message<'_>) -> Result<Shape, TensorError> {
    let mut dims = [0; MAX_RANK];
    let dims =
        dims.get_mut(..message.count).ok_or(TensorError::TooManyDims { rank: message.count })?;
    for (axis, (dim, size)) in dims.iter_mut().zip(message.int64s()).enumerate() {
        let error = if size < 0 { TensorError::NotUniform { axis } } else { TensorError::OVERFLOW };
        *dim = usize::try_from(size).map_err(|_| error)?;
    }
    Shape::new(dims)
}

/// For `map_err` on a fault in string number `string`.
fn at<E: Into<DecodeError>>(string: usize) -> impl Fn(E) -> SparseDecodeError {
    move |cause| SparseDecodeError { string, cause: cause.into() }
}
