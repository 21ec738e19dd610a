use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};

use super::{Kind, Spec, StoredSpec, StructureError, TensorSpec, Width};
use crate::buffer::Heap;

#[cfg(target_has_atomic = "ptr")]
type Shared<T> = alloc::sync::Arc<T>;
// The Cortex-M0 cannot count references atomically, so there a clone copies.
#[cfg(not(target_has_atomic = "ptr"))]
type Shared<T> = alloc::boxed::Box<T>;

/// A [`Spec`] that owns its storage. Clones share it.
///
/// ```
/// use feedline_alloc::structure::{SpecBuf, TensorSpec};
/// use feedline_alloc::tensor::DType;
///
/// let ids = TensorSpec::dense(DType::I64, [None].into());
/// let example = SpecBuf::dict([("ids", ids.into())])?;
/// assert_eq!(example.batch(Some(32))?.to_string(), "{ids: int64 [32,?]}");
/// # Ok::<(), feedline_alloc::structure::StructureError>(())
/// ```
#[derive(Clone)]
pub struct SpecBuf(Shared<StoredSpec<Heap<u8>>>);

impl SpecBuf {
    /// The spec of `kind` over `children`, as [`Spec::new`] makes it.
    pub fn new<K: AsRef<str>>(
        kind: Kind,
        name: &str,
        children: impl IntoIterator<Item = (K, Self)>,
    ) -> Result<Self, StructureError> {
        let owned: Vec<_> = children.into_iter().collect();
        let mut children: Vec<_> =
            owned.iter().map(|(key, child)| (key.as_ref(), child.view())).collect();
        Self::build(|out| Spec::new(kind, name, &mut children, out))
    }

    /// A tuple of `children`.
    pub fn tuple(children: impl IntoIterator<Item = Self>) -> Result<Self, StructureError> {
        Self::new(Kind::Tuple, "", children.into_iter().map(|child| ("", child)))
    }

    /// A dict, whose keys enter as they print.
    pub fn dict<K: fmt::Display>(
        children: impl IntoIterator<Item = (K, Self)>,
    ) -> Result<Self, StructureError> {
        let printed = |(key, child): (K, Self)| (alloc::format!("{key}"), child);
        Self::new(Kind::Dict, "", children.into_iter().map(printed))
    }

    /// Keeps the spec that `write` makes in a buffer. This serves every function of the
    /// core that writes one.
    pub fn build<E>(write: impl FnOnce(&mut Heap<u8>) -> Result<Spec<'_>, E>) -> Result<Self, E> {
        write(&mut Heap::new()).map(Self::from)
    }

    /// The spec, borrowed.
    pub fn view(&self) -> Spec<'_> {
        self.0.view()
    }

    /// See [`Spec::batch`].
    pub fn batch(&self, rows: Option<usize>) -> Result<Self, StructureError> {
        Self::build(|out| self.view().batch(rows, out))
    }

    /// See [`Spec::unbatch`].
    pub fn unbatch(&self) -> Result<Self, StructureError> {
        Self::build(|out| self.view().unbatch(out))
    }

    /// See [`Spec::common_supertype`].
    pub fn common_supertype(&self, other: Spec<'_>) -> Result<Self, StructureError> {
        Self::build(|out| self.view().common_supertype(other, out))
    }

    /// See [`Spec::most_general`].
    pub fn most_general(&self) -> Result<Self, StructureError> {
        Self::build(|out| self.view().most_general(out))
    }

    /// See [`Spec::to_ragged`].
    pub fn to_ragged(&self, splits: Width) -> Result<Self, StructureError> {
        Self::build(|out| self.view().to_ragged(splits, out))
    }

    /// See [`Spec::map_tensors`].
    pub fn map_tensors(
        &self,
        map: impl Fn(usize, TensorSpec) -> Result<TensorSpec, StructureError>,
    ) -> Result<Self, StructureError> {
        Self::build(|out| self.view().map_tensors(out, map))
    }
}

impl From<Spec<'_>> for SpecBuf {
    fn from(spec: Spec<'_>) -> Self {
        let room = Heap::from(alloc::vec![0; spec.storage_len()]);
        Self(Shared::new(StoredSpec::new(spec, room).expect("the room is exact")))
    }
}

impl From<TensorSpec> for SpecBuf {
    fn from(tensor: TensorSpec) -> Self {
        // Ample for the highest rank.
        let mut room = [0; 128];
        Spec::new(tensor.into(), "", &mut [], &mut room).expect("a tensor breaks no rule").into()
    }
}

impl PartialEq for SpecBuf {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl PartialEq<Spec<'_>> for SpecBuf {
    fn eq(&self, other: &Spec<'_>) -> bool {
        self.view() == *other
    }
}

impl Eq for SpecBuf {}

impl Hash for SpecBuf {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.view().hash(state);
    }
}

impl fmt::Display for SpecBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl fmt::Debug for SpecBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
