use super::{field, variant};
use crate::format::structured_value::message::Nesting;
use crate::format::tensor_proto::{self, shape};
use crate::structure::{ArraySpec, ElementView, Kind, Layout, Spec};
use crate::tensor::{
    AnyTensor, AnyValues, DType, Dense, Index, Ragged, Scalar, Shape, Sparse, Values,
};
use crate::wire::{Counter, Sink, proto, varint_len};

/// Writes the block of data, before compression.
pub fn write_data<S: Sink>(sink: &mut S, element: ElementView<'_>) -> Result<(), S::Error> {
    write_block(&mut Nesting::new(sink), element)
}

/// How many bytes [`write_data`] writes; `usize::MAX` if the count overflows.
///
/// TensorFlow spells out each row, even of a tensor that has no values, so this can be far
/// more than the element takes in memory. Finding it takes no longer for that.
pub fn data_len(element: ElementView<'_>) -> usize {
    let Ok(len) = Nesting::<Counter>::measure(|out| write_block(out, element));
    len
}

fn write_block<S: Sink>(
    out: &mut Nesting<'_, S>,
    element: ElementView<'_>,
) -> Result<(), S::Error> {
    let (spec, mut components) = element.into_parts();
    for_each_listed(spec, &mut components, &mut |listed| match listed.bare_values() {
        Some(values) => out.write(values.bytes()),
        None => listed.write_proto(out),
    })
}

/// Writes the message, given what [`write_data`] wrote as one raw block of Snappy.
pub fn write_message<S: Sink>(
    sink: &mut S,
    element: ElementView<'_>,
    compressed: &[u8],
) -> Result<(), S::Error> {
    let (out, (spec, mut components)) = (&mut Nesting::new(sink), element.into_parts());
    proto::write_bytes(out, field::DATA, compressed)?;
    for_each_listed(spec, &mut components, &mut |listed| {
        out.message(field::METADATA, |out| listed.write_metadata(out))
    })
}

/// One entry of TensorFlow's `to_tensor_list`. All but the first are tensors of variants.
#[derive(Clone, Copy)]
enum Listed<'a> {
    Dense(Dense<AnyValues<'a>>),
    Sparse(&'a AnyTensor<'a>),
    Ragged(&'a AnyTensor<'a>),
    /// The shape of a structured tensor, which travels as a ragged tensor that is all `true`.
    Outline(&'a AnyTensor<'a>),
    Array(ArraySpec, Dense<AnyValues<'a>>),
    Optional(Option<(Spec<'a>, &'a [AnyTensor<'a>])>),
}

/// Takes the components of `spec` off the front of `components`.
fn for_each_listed<'a, E>(
    spec: Spec<'a>,
    components: &mut &'a [AnyTensor<'a>],
    visit: &mut dyn FnMut(Listed<'a>) -> Result<(), E>,
) -> Result<(), E> {
    let kind = spec.kind();
    let own = kind.component().and_then(|_| components.split_off_first());
    let mut children = spec.children().map(|(_, child)| child);
    match (kind, own) {
        (Kind::Optional, Some(flag)) if flag.values().as_slice() == Ok(&[false]) => {
            visit(Listed::Optional(None))
        }
        (Kind::Optional, _) => children.try_for_each(|child| {
            let start = *components;
            for_each_listed(child, components, &mut |_| Ok(()))?;
            visit(Listed::Optional(Some((child, start))))
        }),
        (Kind::TensorArray(array), Some(AnyTensor::Dense(stack))) => {
            visit(Listed::Array(array, *stack))
        }
        (Kind::Structured { .. }, Some(outline)) => {
            children.try_for_each(|child| for_each_listed(child, components, visit))?;
            visit(Listed::Outline(outline))
        }
        (_, Some(tensor)) => visit(match (tensor, kind.component().map(|spec| spec.layout())) {
            (AnyTensor::Sparse(_) | AnyTensor::Sparse32(_), _) => Listed::Sparse(tensor),
            (AnyTensor::Dense(dense), Some(Layout::Dense)) => Listed::Dense(*dense),
            _ => Listed::Ragged(tensor),
        }),
        (_, None) => children.try_for_each(|child| for_each_listed(child, components, visit)),
    }
}

impl<'a> Listed<'a> {
    /// The values, if they go into the block as they are and not as a `TensorProto`.
    fn bare_values(&self) -> Option<AnyValues<'a>> {
        match self {
            Self::Dense(dense) if dense.dtype() != DType::Variant => Some(dense.values()),
            _ => None,
        }
    }

    fn write_header<S: Sink>(&self, out: &mut Nesting<'_, S>) -> Result<(), S::Error> {
        match self {
            Self::Dense(dense) => write_header(out, dense.dtype(), dense.shape()),
            Self::Sparse(_) => write_header(out, DType::Variant, [3].into()),
            _ => write_header(out, DType::Variant, Shape::SCALAR),
        }
    }

    fn write_metadata<S: Sink>(&self, out: &mut Nesting<'_, S>) -> Result<(), S::Error> {
        self.write_header(out)?;
        let size = match self.bare_values() {
            Some(values) if values.is_empty() => return Ok(()),
            Some(values) => match values.as_strings() {
                Ok(strings) => {
                    return out.message(field::SIZES, |out| {
                        strings.items().try_for_each(|string| out.write_varint(string.len() as u64))
                    });
                }
                Err(_) => values.bytes().len(),
            },
            None => Nesting::<S>::measure(|out| self.write_proto(out))?,
        };
        out.message(field::SIZES, |out| out.write_varint(size as u64))
    }

    fn write_proto<S: Sink>(&self, out: &mut Nesting<'_, S>) -> Result<(), S::Error> {
        let mut lengths = [0; 3];
        let lengths = match self {
            Self::Dense(dense) => return tensor_proto::encode(out, *dense),
            Self::Sparse(_) => &mut lengths[..],
            _ => &mut lengths[..1],
        };
        for (index, len) in lengths.iter_mut().enumerate() {
            *len = Nesting::<S>::measure(|out| self.write_variant(out, index))?;
        }
        self.write_header(out)?;
        let with_varint = |&len: &usize| len.saturating_add(varint_len(len as u64));
        let content_len = lengths.iter().map(with_varint).fold(0, usize::saturating_add);
        out.sized_message(field::CONTENT, content_len, |out| {
            lengths.iter().try_for_each(|&len| out.write_varint(len as u64))?;
            (0..lengths.len()).try_for_each(|index| self.write_variant(out, index))
        })
    }

    fn write_variant<S: Sink>(
        &self,
        out: &mut Nesting<'_, S>,
        index: usize,
    ) -> Result<(), S::Error> {
        let type_name = match self {
            Self::Dense(_) | Self::Sparse(_) => variant::TENSOR,
            Self::Ragged(_) | Self::Outline(_) => variant::RAGGED,
            Self::Array(..) => variant::LIST,
            Self::Optional(_) => variant::OPTIONAL,
        };
        proto::write_bytes(out, variant::TYPE_NAME, type_name.as_bytes())?;
        match *self {
            Self::Sparse(AnyTensor::Sparse(sparse)) => write_sparse_part(out, sparse, index),
            Self::Sparse(AnyTensor::Sparse32(sparse)) => write_sparse_part(out, sparse, index),
            Self::Ragged(tensor) => {
                write_splits(out, tensor).and_then(|flat| write_dense(out, flat))
            }
            Self::Outline(outline) => {
                let flat = write_splits(out, outline)?.shape();
                let dims = flat.dims().split_last().map_or(&[][..], |(_, outer)| outer);
                let trues = core::iter::repeat_n(true, dims.iter().product());
                write_numbers(out, Shape::within_limit(dims), trues)
            }
            Self::Array(spec, stack) => write_list(out, spec, stack),
            Self::Optional(value) => {
                proto::write_bytes(out, variant::METADATA, &[value.is_some().into()])?;
                let Some((spec, mut components)) = value else { return Ok(()) };
                for_each_listed(spec, &mut components, &mut |listed| {
                    out.message(variant::TENSORS, |out| listed.write_proto(out))
                })
            }
            Self::Dense(_) | Self::Sparse(_) => Ok(()),
        }
    }
}

fn write_sparse_part<S: Sink, I: Index>(
    out: &mut Nesting<'_, S>,
    sparse: &Sparse<'_, AnyValues<'_>, I>,
    index: usize,
) -> Result<(), S::Error> {
    let shape = sparse.shape();
    let indices = sparse.indices().iter().map(|&index| Into::<i64>::into(index));
    match index {
        0 => write_numbers(out, [sparse.len(), shape.rank()].into(), indices),
        1 => write_dense(out, Dense::vector(sparse.values())),
        _ => {
            write_numbers(out, [shape.rank()].into(), shape.dims().iter().map(|&size| size as i64))
        }
    }
}

/// Writes the splits of a ragged tensor, and returns its flat values.
fn write_splits<'a, S: Sink>(
    out: &mut Nesting<'_, S>,
    tensor: &AnyTensor<'a>,
) -> Result<Dense<AnyValues<'a>>, S::Error> {
    fn write<'a, S: Sink, I: Index>(
        out: &mut Nesting<'_, S>,
        ragged: &Ragged<'_, AnyValues<'a>, I>,
    ) -> Result<Dense<AnyValues<'a>>, S::Error> {
        for partition in ragged.partitions() {
            write_numbers(out, [partition.len() + 1].into(), partition.splits())?;
        }
        Ok(ragged.flat_values())
    }
    match tensor {
        AnyTensor::Ragged(ragged) => write(out, ragged),
        AnyTensor::Ragged32(ragged) => write(out, ragged),
        AnyTensor::Dense(dense) => Ok(*dense),
        _ => Ok(Dense::vector(tensor.values())),
    }
}

fn write_list<S: Sink>(
    out: &mut Nesting<'_, S>,
    spec: ArraySpec,
    stack: Dense<AnyValues<'_>>,
) -> Result<(), S::Error> {
    const UNWRITTEN_SLOTS: u64 = 0;
    const NO_LIMIT: u64 = -1i64 as u64;
    out.message(variant::METADATA, |out| {
        let numbers = [UNWRITTEN_SLOTS, spec.dtype.number().into(), NO_LIMIT];
        numbers.into_iter().try_for_each(|number| out.write_varint(number))?;
        shape::write_fields(out, spec.element_shape)
    })?;
    match stack.row(0) {
        // Memory does not bound the number of empty rows, but they are all alike.
        Ok(row) if row.values().is_empty() => {
            out.repeat(stack.shape().dims()[0], |out| write_dense(out, row))
        }
        _ => stack.rows().into_iter().flatten().try_for_each(|row| write_dense(out, row)),
    }
}

/// Adds a tensor to a variant.
fn write_dense<S: Sink>(
    out: &mut Nesting<'_, S>,
    dense: Dense<AnyValues<'_>>,
) -> Result<(), S::Error> {
    out.message(variant::TENSORS, |out| tensor_proto::encode(out, dense))
}

/// Adds a tensor that is not in memory as one to a variant.
fn write_numbers<S: Sink, T: Scalar>(
    out: &mut Nesting<'_, S>,
    shape: Shape,
    numbers: impl ExactSizeIterator<Item = T> + Clone,
) -> Result<(), S::Error> {
    out.message(variant::TENSORS, |out| {
        write_header(out, T::DTYPE, shape)?;
        out.sized_message(field::CONTENT, numbers.len().saturating_mul(size_of::<T>()), |out| {
            numbers.clone().try_for_each(|number| out.write(bytemuck::bytes_of(&number)))
        })
    })
}

fn write_header<S: Sink>(out: &mut S, dtype: DType, shape: Shape) -> Result<(), S::Error> {
    proto::write_varint(out, field::DTYPE, dtype.number().into())?;
    shape::write(out, field::SHAPE, shape.into())
}
