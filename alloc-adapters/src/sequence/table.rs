use super::{SparseTable, TableSlot};
use crate::buffer::Heap;
use crate::registry::{OpenError, Registry, Shared};

/// A [`SparseTable`] on the heap, which several parts of a program can use.
pub type SharedTable = Shared<SparseTable<Heap<TableSlot>, Heap<u64>>>;

/// The table called `name`, which is made if there is none yet.
///
/// ```
/// use feedline_alloc::registry::Registry;
/// use feedline_alloc::sequence::open_table;
/// use feedline_alloc::tensor::Sparse;
///
/// let (registry, events) = (Registry::new(), Sparse::new(&[4], &[1.5], [9])?);
/// let handle = open_table(&registry, "events")?.with(|table| table.add(events))?;
/// open_table(&registry, "events")?.with(|table| table.remove(handle))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn open_table(registry: &Registry, name: &str) -> Result<SharedTable, OpenError> {
    registry.open(name, (), || Shared::new(SparseTable::new(Heap::new(), Heap::new())))
}
