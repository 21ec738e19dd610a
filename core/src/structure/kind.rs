//! What stands at one place in a spec.

use super::{Layout, TensorSpec, Width};
use crate::tensor::{DType, MAX_RANK, PartialShape};

/// What a [`Spec`](super::Spec) describes at its top, leaving out its children.
///
/// A kind adds at most one flat component to an element, ahead of those of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// One tensor, which is its component. A dense one may have a name.
    Tensor(TensorSpec),
    /// Nothing.
    None,
    /// Children by position.
    List,
    /// Children by position. A tuple never matches a list.
    Tuple,
    /// A named type whose children have keys, in the order given.
    NamedTuple,
    /// Children by key, sorted bytewise.
    Dict,
    /// One child that may be missing. The component is a `bool` that says whether it is
    /// there; if not, the child's components are left out.
    Optional,
    /// An array of dense tensors. The component is their stack.
    TensorArray(ArraySpec),
    /// Datasets, in a tensor of this shape, of elements that the one child describes. The
    /// component is an opaque `variant`, and the child has none.
    Dataset(PartialShape),
    /// An iterator over elements that the one child describes. Carried like a dataset.
    Iterator,
    /// One child for each replica.
    PerReplica,
    /// A tensor of records. Its children are the fields, sorted bytewise, whose shapes begin
    /// with its own. The component holds only that shape: a `bool` tensor of it, with a last
    /// dimension of size 0 added.
    Structured {
        /// The shape, of known rank.
        shape: PartialShape,
        /// The width of its row partitions.
        splits: Width,
    },
    /// A type of the user's, told from others by its name. Children may have keys.
    Composite,
}

/// The spec of a tensor array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ArraySpec {
    /// The type of the values.
    pub dtype: DType,
    /// What is known of the shape of every tensor in it.
    pub element_shape: PartialShape,
    /// Whether writing past the end grows it. Unset acts as `false`.
    pub dynamic_size: Option<bool>,
    /// Whether the first write fixes the element shape. Unset acts as `false`.
    pub infer_shape: Option<bool>,
}

impl ArraySpec {
    /// TensorFlow's defaults: a fixed size, and an inferred shape.
    pub const fn new(dtype: DType, element_shape: PartialShape) -> Self {
        Self { dtype, element_shape, dynamic_size: Some(false), infer_shape: Some(true) }
    }
}

/// The kinds without their details, as they are packed and as errors name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum Tag {
    Dense,
    Sparse,
    Ragged,
    None,
    List,
    Tuple,
    NamedTuple,
    Dict,
    Optional,
    TensorArray,
    Dataset,
    Iterator,
    PerReplica,
    Structured,
    Composite,
}

impl Tag {
    /// Indexed by discriminant.
    pub(super) const ALL: [(Self, &str); 15] = [
        (Self::Dense, "dense"),
        (Self::Sparse, "sparse"),
        (Self::Ragged, "ragged"),
        (Self::None, "none"),
        (Self::List, "list"),
        (Self::Tuple, "tuple"),
        (Self::NamedTuple, "named tuple"),
        (Self::Dict, "dict"),
        (Self::Optional, "optional"),
        (Self::TensorArray, "tensor array"),
        (Self::Dataset, "dataset"),
        (Self::Iterator, "iterator"),
        (Self::PerReplica, "per-replica"),
        (Self::Structured, "structured"),
        (Self::Composite, "composite"),
    ];

    pub(super) const fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether children are kept in the order of their keys.
    pub(super) const fn sorts(self) -> bool {
        matches!(self, Self::Dict | Self::Structured)
    }
}

impl Kind {
    pub(super) const fn tag(&self) -> Tag {
        match self {
            Self::Tensor(tensor) => match tensor.layout {
                Layout::Dense => Tag::Dense,
                Layout::Sparse => Tag::Sparse,
                Layout::Ragged { .. } => Tag::Ragged,
            },
            Self::None => Tag::None,
            Self::List => Tag::List,
            Self::Tuple => Tag::Tuple,
            Self::NamedTuple => Tag::NamedTuple,
            Self::Dict => Tag::Dict,
            Self::Optional => Tag::Optional,
            Self::TensorArray(_) => Tag::TensorArray,
            Self::Dataset(_) => Tag::Dataset,
            Self::Iterator => Tag::Iterator,
            Self::PerReplica => Tag::PerReplica,
            Self::Structured { .. } => Tag::Structured,
            Self::Composite => Tag::Composite,
        }
    }

    /// Whether this only groups other specs: a list, tuple, named tuple or dict.
    pub const fn is_nest(&self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::NamedTuple | Self::Dict)
    }

    pub(super) const fn dtype(&self) -> Option<DType> {
        match self {
            Self::Tensor(TensorSpec { dtype, .. }) | Self::TensorArray(ArraySpec { dtype, .. }) => {
                Some(*dtype)
            }
            _ => None,
        }
    }

    /// The shape of a kind that has one, and otherwise the unknown shape.
    pub(super) const fn shape(&self) -> PartialShape {
        match self {
            Self::Tensor(TensorSpec { shape, .. })
            | Self::TensorArray(ArraySpec { element_shape: shape, .. })
            | Self::Dataset(shape)
            | Self::Structured { shape, .. } => *shape,
            _ => PartialShape::UNKNOWN,
        }
    }

    /// This kind with another shape, if it has one. The caller keeps a ragged rank below the rank.
    pub(super) fn with_shape(mut self, new: PartialShape) -> Self {
        if let Self::Tensor(TensorSpec { shape, .. })
        | Self::TensorArray(ArraySpec { element_shape: shape, .. })
        | Self::Dataset(shape)
        | Self::Structured { shape, .. } = &mut self
        {
            *shape = new;
        }
        self
    }

    /// The spec of the flat component that this kind adds, if any.
    pub fn component(&self) -> Option<TensorSpec> {
        match *self {
            Self::Tensor(tensor) => Some(tensor),
            Self::Optional => Some(TensorSpec::dense(DType::Bool, PartialShape::SCALAR)),
            Self::TensorArray(array) => {
                Some(TensorSpec::dense(array.dtype, array.element_shape.batch(None).ok()?))
            }
            Self::Dataset(shape) => Some(TensorSpec::dense(DType::Variant, shape)),
            Self::Iterator => Some(TensorSpec::dense(DType::Variant, PartialShape::SCALAR)),
            Self::Structured { shape, splits } => {
                let rank = shape.rank().filter(|&rank| rank < MAX_RANK)?;
                let size = |axis| if axis < rank { shape.dim(axis) } else { Some(0) };
                let layout = match rank {
                    0 => Layout::Dense,
                    _ => Layout::Ragged { ragged_rank: rank - 1, splits },
                };
                let shape = PartialShape::from_fn(rank + 1, size);
                Some(TensorSpec { layout, dtype: DType::Bool, shape })
            }
            _ => None,
        }
    }
}

impl From<TensorSpec> for Kind {
    fn from(tensor: TensorSpec) -> Self {
        Self::Tensor(tensor)
    }
}
