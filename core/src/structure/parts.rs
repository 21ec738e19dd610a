//! The dense tensors that sparse and ragged ones are made of: TensorFlow's `expand_composites`.

use super::{Cause, Kind, Layout, Spec, StructureError, TensorSpec, Width};
use crate::buffer::Buffer;
use crate::tensor::{
    AnyList, AnyTensor, AnyValues, AppendSlots, DType, Dense, Index, MAX_RAGGED_RANK, MAX_RANK,
    PartialShape, Ragged, RowPartition, Shape, Sparse, Store, TensorError,
};

/// One dense part.
type Part<'a> = Dense<AnyValues<'a>>;

impl TensorSpec {
    /// The specs of the dense parts. A sparse tensor has indices, values and dense shape; a
    /// ragged one has flat values, then splits, outermost first.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Self> + use<> {
        let Self { layout, dtype, shape } = *self;
        let count = match layout {
            Layout::Dense => 1,
            Layout::Sparse => 3,
            Layout::Ragged { ragged_rank, .. } => 1 + ragged_rank,
        };
        (0..count).map(move |index| match (layout, index) {
            (Layout::Dense | Layout::Ragged { ragged_rank: 0, .. }, _) => Self::dense(dtype, shape),
            (Layout::Sparse, 0) => Self::dense(DType::I64, [None, shape.rank()].into()),
            (Layout::Sparse, 1) => Self::dense(dtype, [None].into()),
            (Layout::Sparse, _) => Self::dense(DType::I64, [shape.rank()].into()),
            (Layout::Ragged { ragged_rank, .. }, 0) => {
                let size = |axis| shape.dim(ragged_rank + axis).filter(|_| axis > 0);
                let flat = shape.rank().map(|rank| PartialShape::from_fn(rank - ragged_rank, size));
                Self::dense(dtype, flat.unwrap_or(PartialShape::UNKNOWN))
            }
            (Layout::Ragged { splits, .. }, _) => {
                let rows = shape.dim(0).filter(|_| index == 1);
                Self::dense(splits.dtype(), [rows.and_then(|rows| rows.checked_add(1))].into())
            }
        })
    }

    /// The tensor that is made of `parts`, without copying, if it is valid and fits.
    pub fn assemble<'a>(&self, parts: &[Part<'a>]) -> Result<AnyTensor<'a>, StructureError> {
        let (expected, found) = (self.parts().len(), parts.len());
        if expected != found {
            return Err(Cause::Components { expected, found }.into());
        }
        for (position, (spec, &part)) in self.parts().zip(parts).enumerate() {
            spec.check(&part.into()).map_err(|error| error.under_position(position))?;
        }
        let tensor = match self.layout {
            Layout::Dense | Layout::Ragged { ragged_rank: 0, .. } => parts[0].into(),
            Layout::Sparse => sparse(parts[0], parts[1], parts[2])?.into(),
            Layout::Ragged { splits: Width::I32, .. } => ragged::<i32>(parts)?.into(),
            Layout::Ragged { splits: Width::I64, .. } => ragged::<i64>(parts)?.into(),
        };
        self.check(&tensor).map(|()| tensor)
    }
}

fn sparse<'a>(
    indices: Part<'a>,
    values: Part<'a>,
    dense_shape: Part<'a>,
) -> Result<Sparse<'a, AnyValues<'a>>, TensorError> {
    let sizes: &[i64] = dense_shape.values().as_slice()?;
    let too_many = TensorError::TooManyDims { rank: sizes.len() };
    let mut shape = Shape::new([0; MAX_RANK].get(..sizes.len()).ok_or(too_many)?)?;
    for (dim, &size) in shape.dims_mut().iter_mut().zip(sizes) {
        *dim = size.try_into().map_err(|_| TensorError::OVERFLOW)?;
    }
    TensorError::check_dim(1, shape.rank(), indices.shape().dim(1)?)?;
    Sparse::new(indices.values().as_slice()?, values.values(), shape)
}

fn ragged<'a, I: Index>(parts: &[Part<'a>]) -> Result<Ragged<'a, AnyValues<'a>, I>, TensorError> {
    let mut partitions = [RowPartition::uniform(0, 0)?; MAX_RAGGED_RANK];
    for (partition, splits) in partitions.iter_mut().zip(&parts[1..]) {
        *partition = RowPartition::from_splits(splits.values().as_slice()?)?;
    }
    Ragged::new(parts[0], &partitions[..parts.len() - 1])
}

/// Gives `visit` each dense part of `tensor`, in the order of [`TensorSpec::parts`].
///
/// Indices, splits and dense shapes are written to `scratch`, one at a time.
pub fn for_each_part<W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    tensor: &AnyTensor<'_>,
    scratch: &mut AnyList<W, O>,
    mut visit: impl FnMut(Dense<AnyValues<'_>>),
) -> Result<(), TensorError> {
    match tensor {
        AnyTensor::Dense(dense) => {
            visit(*dense);
            Ok(())
        }
        AnyTensor::Sparse(sparse) => sparse_parts(sparse, scratch, visit),
        AnyTensor::Sparse32(sparse) => sparse_parts(sparse, scratch, visit),
        AnyTensor::Ragged(ragged) => ragged_parts(ragged, scratch, visit),
        AnyTensor::Ragged32(ragged) => ragged_parts(ragged, scratch, visit),
    }
}

fn sparse_parts<I: Index, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    sparse: &Sparse<'_, AnyValues<'_>, I>,
    scratch: &mut AnyList<W, O>,
    mut visit: impl FnMut(Part<'_>),
) -> Result<(), TensorError> {
    let shape = sparse.shape();
    let indices = sparse.indices().iter().map(|&index| Into::<i64>::into(index));
    visit(collect(indices, [sparse.len(), shape.rank()].into(), scratch)?);
    visit(Dense::vector(sparse.values()));
    visit(collect(shape.dims().iter().map(|&size| size as i64), [shape.rank()].into(), scratch)?);
    Ok(())
}

fn ragged_parts<I: Index, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    ragged: &Ragged<'_, AnyValues<'_>, I>,
    scratch: &mut AnyList<W, O>,
    mut visit: impl FnMut(Part<'_>),
) -> Result<(), TensorError> {
    visit(ragged.flat_values());
    for partition in ragged.partitions() {
        visit(collect(partition.splits(), [partition.len() + 1].into(), scratch)?);
    }
    Ok(())
}

fn collect<I: Index, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    numbers: impl Iterator<Item = I>,
    shape: Shape,
    out: &mut AnyList<W, O>,
) -> Result<Part<'_>, TensorError> {
    out.reset(I::DTYPE)?;
    let slots: &mut [I] = out.push_slots(shape.count()?)?;
    slots.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
    Dense::new(out.values(), shape)
}

impl Spec<'_> {
    /// Gives `visit` the spec of each dense part, as TensorFlow's signatures have them.
    ///
    /// An optional, tensor array, dataset or iterator is one `variant`. A structured tensor
    /// has the parts of its fields, then its inner shape and its splits.
    pub fn for_each_part(self, visit: &mut impl FnMut(TensorSpec)) {
        match self.kind() {
            Kind::Tensor(tensor) => tensor.parts().for_each(visit),
            Kind::Dataset(shape) => visit(TensorSpec::dense(DType::Variant, shape)),
            Kind::Optional | Kind::TensorArray(_) | Kind::Iterator => {
                visit(TensorSpec::dense(DType::Variant, PartialShape::SCALAR));
            }
            kind => {
                self.children().for_each(|(_, child)| child.for_each_part(visit));
                if let (Kind::Structured { shape, splits }, Some(outline)) =
                    (kind, kind.component())
                {
                    let inner_rank = shape.rank().min(Some(1));
                    visit(TensorSpec::dense(splits.dtype(), [inner_rank].into()));
                    outline.parts().skip(1).for_each(visit);
                }
            }
        }
    }

    /// How many dense parts there are.
    pub fn parts_len(self) -> usize {
        let mut count = 0;
        self.for_each_part(&mut |_| count += 1);
        count
    }
}
