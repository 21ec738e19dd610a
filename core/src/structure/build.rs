//! Making specs: at run time in a buffer, and at compile time for the macros.

use super::packed::{check_len, key_len, node_len, precedes, put, seal, write_key, write_node};
use super::{Cause, Kind, Spec, StructureError};
use crate::buffer::{Buffer, TooSmall};

/// A key and the spec under it.
type Child<'a> = (&'a str, Spec<'a>);

impl<'a> Spec<'a> {
    /// The spec of `kind` over `children`, written to `out`.
    ///
    /// `name` is empty unless the kind takes one, and a child by position has an empty
    /// key. The children of a dict or structured tensor are sorted here.
    pub fn new<B: Buffer<Item = u8> + ?Sized>(
        kind: Kind,
        name: &str,
        children: &mut [(&str, Spec<'_>)],
        out: &'a mut B,
    ) -> Result<Self, StructureError> {
        if kind.tag().sorts() {
            children.sort_unstable_by_key(|&(key, _)| key);
            if let Some(pair) = children.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(StructureError::new(Cause::RepeatedKey).under_key(pair[0].0));
            }
        }
        let draft = Draft { kind, name, children };
        let out = out.room(draft.storage_len())?;
        draft.write(out)?;
        Ok(Self(out))
    }
}

/// A spec that is kept in a buffer of its own.
#[derive(Clone, Debug)]
pub struct StoredSpec<B> {
    buffer: B,
    len: usize,
}

impl<B: Buffer<Item = u8>> StoredSpec<B> {
    /// A copy of `spec`, in the first [`Spec::storage_len`] bytes of `buffer`.
    pub fn new(spec: Spec<'_>, mut buffer: B) -> Result<Self, TooSmall> {
        buffer.room(spec.0.len())?.copy_from_slice(spec.0);
        Ok(Self { buffer, len: spec.0.len() })
    }

    /// The spec.
    pub fn view(&self) -> Spec<'_> {
        Spec(&self.buffer.slots()[..self.len])
    }

    /// Becomes the [common supertype](Spec::common_supertype) with `found`, or fails and
    /// stays as it is. This needs room for the spec twice.
    pub(super) fn widen(&mut self, found: Spec<'_>) -> Result<(), StructureError> {
        if found != self.view() {
            let (own, spare) = self.buffer.room(2 * self.len)?.split_at_mut(self.len);
            let wider = Spec(own).common_supertype(found, spare)?;
            self.len = wider.0.len();
            put(own, wider.0);
        }
        Ok(())
    }
}

/// A spec's top node and its finished children, not yet packed together.
#[doc(hidden)]
#[derive(Debug)]
pub struct Draft<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub children: &'a [Child<'a>],
}

#[doc(hidden)]
impl Draft<'_> {
    pub const fn storage_len(&self) -> usize {
        let (mut len, mut rest) = (node_len(&self.kind, self.name), self.children);
        while let [(key, child), others @ ..] = rest {
            (len, rest) = (len.saturating_add(key_len(key) + child.storage_len()), others);
        }
        len
    }

    const fn write(&self, out: &mut [u8]) -> Result<(), Cause> {
        if let Err(cause) = check_len(self.name.len()) {
            return Err(cause);
        }
        let (mut free, mut rest) = (write_node(out, &self.kind, self.name), self.children);
        while let [(key, child), others @ ..] = rest {
            if let Err(cause) = check_len(key.len()) {
                return Err(cause);
            }
            (free, rest) = (put(write_key(free, key), child.0), others);
        }
        seal(out, self.children.len())
    }

    /// Packs at compile time, where a broken rule stops the build.
    pub const fn pack<const N: usize>(&self) -> Packed<N> {
        let mut packed = Packed { bytes: [0; N], len: self.storage_len() };
        if packed.len <= N {
            match self.write(&mut packed.bytes) {
                Ok(()) => {}
                Err(Cause::RepeatedKey) => panic!("a key is given twice"),
                Err(Cause::InvalidKey) => panic!("a key is no name for a field"),
                Err(Cause::InvalidField { .. }) => panic!("a field is of the wrong kind"),
                Err(Cause::TooDeep) => panic!("the spec nests too deeply"),
                Err(_) => panic!("the spec is invalid; `Spec::new` tells why"),
            }
        }
        packed
    }
}

/// Room for a `const` spec.
#[derive(Debug)]
pub struct Packed<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Packed<N> {
    pub const fn spec(&self) -> Spec<'_> {
        assert!(self.len <= N, "the spec of this tuple is too large; make it a `plain!` struct");
        Spec(self.bytes.split_at(self.len).0)
    }
}

/// `children` in the order of their keys, at compile time.
pub const fn sorted<const N: usize>(mut children: [Child<'_>; N]) -> [Child<'_>; N] {
    let mut next = 1;
    while next < N {
        let mut at = next;
        while at > 0 && precedes(children[at].0.as_bytes(), children[at - 1].0.as_bytes()) {
            children.swap(at, at - 1);
            at -= 1;
        }
        next += 1;
    }
    children
}
