use super::{
    AnyTensor, COPY_FITS, Content, DenseBuf, Dynamic, Index, RaggedBuf, SparseBuf, TensorError,
    like_its_view,
};

/// An [`AnyTensor`] that owns its parts.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "boxing would cost every sparse tensor an allocation")]
pub enum AnyTensorBuf {
    /// A dense tensor.
    Dense(DenseBuf),
    /// A sparse tensor with 64-bit indices.
    Sparse(SparseBuf),
    /// A sparse tensor with 32-bit indices.
    Sparse32(SparseBuf<Dynamic, i32>),
    /// A ragged tensor with 64-bit splits.
    Ragged(RaggedBuf),
    /// A ragged tensor with 32-bit splits.
    Ragged32(RaggedBuf<Dynamic, i32>),
}

impl AnyTensorBuf {
    /// A copy of `tensor`. Fails if memory runs out, or for one string above 4 GiB.
    pub fn try_copy_of(tensor: AnyTensor<'_>) -> Result<Self, TensorError> {
        match tensor {
            AnyTensor::Dense(view) => DenseBuf::build(|out| view.copy(out)).map(Self::Dense),
            AnyTensor::Sparse(view) => SparseBuf::build(|out| view.copy(out)).map(Self::Sparse),
            AnyTensor::Sparse32(view) => SparseBuf::build(|out| view.copy(out)).map(Self::Sparse32),
            AnyTensor::Ragged(view) => RaggedBuf::build(|out| view.copy(out)).map(Self::Ragged),
            AnyTensor::Ragged32(view) => RaggedBuf::build(|out| view.copy(out)).map(Self::Ragged32),
        }
    }

    /// The tensor, borrowed.
    pub fn view(&self) -> AnyTensor<'_> {
        match self {
            Self::Dense(dense) => dense.view().into(),
            Self::Sparse(sparse) => sparse.view().into(),
            Self::Sparse32(sparse) => sparse.view().into(),
            Self::Ragged(ragged) => ragged.view().into(),
            Self::Ragged32(ragged) => ragged.view().into(),
        }
    }
}

/// Copies the tensor. Panics where [`try_copy_of`](AnyTensorBuf::try_copy_of) gives an error.
impl From<AnyTensor<'_>> for AnyTensorBuf {
    fn from(tensor: AnyTensor<'_>) -> Self {
        Self::try_copy_of(tensor).expect(COPY_FITS)
    }
}

impl<T: Content> From<DenseBuf<T>> for AnyTensorBuf {
    fn from(dense: DenseBuf<T>) -> Self {
        AnyTensor::from(dense.view()).into()
    }
}

impl<T: Content, I: Index> From<SparseBuf<T, I>> for AnyTensorBuf {
    fn from(sparse: SparseBuf<T, I>) -> Self {
        AnyTensor::from(sparse.view()).into()
    }
}

impl<T: Content, I: Index> From<RaggedBuf<T, I>> for AnyTensorBuf {
    fn from(ragged: RaggedBuf<T, I>) -> Self {
        AnyTensor::from(ragged.view()).into()
    }
}

like_its_view!(AnyTensorBuf);
