//! Building a spec from the top down, for code that meets its nodes in that order.

use super::packed::{Node, check_len, key_len, node_len, seal, split_key, write_key, write_node};
use super::{Cause, Kind, Spec};
use crate::buffer::{Buffer, List};

/// A child's place in the output, while children are being sorted.
type Offset = [u8; size_of::<usize>()];

/// Appends nodes to a buffer in pre-order.
pub(crate) struct Writer<'o, B: ?Sized>(List<&'o mut B>);

/// A node whose children are still being written.
pub(crate) struct Open {
    start: usize,
    children: usize,
}

impl<'o, B: Buffer<Item = u8> + ?Sized> Writer<'o, B> {
    pub(crate) fn new(out: &'o mut B) -> Self {
        Self(List::new(out))
    }

    pub(crate) fn open(&mut self, kind: Kind, name: &str) -> Result<Open, Cause> {
        check_len(name.len())?;
        let start = self.0.len();
        write_node(self.0.append(node_len(&kind, name))?, &kind, name);
        Ok(Open { start, children: 0 })
    }

    /// Announces a child of `parent`, which the caller writes next.
    pub(crate) fn child(&mut self, parent: &mut Open, key: &str) -> Result<(), Cause> {
        check_len(key.len())?;
        write_key(self.0.append(key_len(key))?, key);
        parent.children += 1;
        Ok(())
    }

    pub(crate) fn close(&mut self, mut node: Open) -> Result<(), Cause> {
        if Node(&self.0[node.start..]).tag().sorts() {
            self.sort_children(&mut node)?;
        }
        seal(&mut self.0[node.start..], node.children)
    }

    pub(crate) fn leaf(&mut self, kind: Kind, name: &str) -> Result<(), Cause> {
        let node = self.open(kind, name)?;
        self.close(node)
    }

    pub(crate) fn copy(&mut self, spec: Spec<'_>) -> Result<(), Cause> {
        Ok(self.0.extend_from_slice(spec.0)?)
    }

    /// The spec, once its top is closed.
    pub(crate) fn finish(self) -> Spec<'o> {
        Spec(self.0.into_slice())
    }

    /// Sorts by key, and keeps the last of equal keys. Children differ in size, so this sorts
    /// their offsets and copies them in order, both in spare room after them.
    fn sort_children(&mut self, node: &mut Open) -> Result<(), Cause> {
        let (start, end) = (node.start + Node(&self.0[node.start..]).own_len(), self.0.len());
        let keys = entries(&self.0[start..]).map(|entry| split_key(entry).0);
        if keys.is_sorted_by(|left, right| left < right) {
            return Ok(());
        }
        self.0.append(end - start + node.children * size_of::<Offset>())?;
        let (children, spare) = self.0[start..].split_at_mut(end - start);
        let (sorted, offsets) = spare.split_at_mut(end - start);
        let offsets: &mut [Offset] = offsets.as_chunks_mut().0;
        let mut next = 0usize;
        for (offset, entry) in offsets.iter_mut().zip(entries(children)) {
            (*offset, next) = (next.to_le_bytes(), next + entry.len());
        }
        let from = |offset: &Offset| &children[usize::from_le_bytes(*offset)..];
        let key = |offset: &Offset| split_key(from(offset)).0;
        offsets.sort_unstable_by_key(|offset| (key(offset), usize::from_le_bytes(*offset)));

        let mut sorted = List::new(sorted);
        node.children = 0;
        for same_key in offsets.chunk_by(|left, right| key(left) == key(right)) {
            sorted.extend_from_slice(first_entry(from(&same_key[same_key.len() - 1])))?;
            node.children += 1;
        }
        let len = sorted.len();
        self.0.copy_within(end..end + len, start);
        self.0.truncate(start + len);
        Ok(())
    }
}

/// The first child in `children`, with its key.
fn first_entry(children: &[u8]) -> &[u8] {
    &children[..children.len() - split_key(children).1.split_tree().1.len()]
}

fn entries(mut children: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let len = (!children.is_empty()).then(|| first_entry(children).len())?;
        children.split_off(..len)
    })
}
