//! How a spec lies in memory. The layout is private, and never stored or sent.
//!
//! A spec is its nodes in pre-order, back to back, so one run of bytes holds a `const`,
//! a borrowed and an owned spec alike, and equal specs have equal bytes.
//!
//! ```text
//! node    head, a usize for each dimension, name, then its children
//! child   key length (2 bytes), key, node
//! ```

use super::kind::Tag;
use super::{ArraySpec, Cause, Kind, Layout, MAX_DEPTH, TensorSpec, Width};
use crate::tensor::{DType, MAX_RANK, PartialShape};

// The bytes of a head.
const TAG: usize = 0;
const DTYPE: usize = 1;
/// Two bytes: ragged rank and splits, or a tensor array's flags.
const DETAILS: usize = 2;
/// The rank plus one, or 0 if it is unknown.
const RANK: usize = 4;
/// A bit for each unknown dimension.
const UNKNOWN: usize = 5;
/// How many levels lie below this node.
const DEPTH: usize = 6;
/// Two bytes.
const CHILDREN: usize = 7;
/// Two bytes.
const NAME_LEN: usize = 9;
const HEAD_LEN: usize = 11;

const DIM_LEN: usize = size_of::<usize>();

/// The most children of a node, and the most bytes in a name or key.
pub(super) const MAX_LEN: usize = u16::MAX as usize;

/// Keys that are not sorted are compared pairwise, so there must be few.
const MAX_FIELDS: usize = 255;

/// Bytes that start with a node, and may go on past it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub(super) &'a [u8]);

impl<'a> Node<'a> {
    /// Whether both are the same place in the same spec.
    pub(super) fn is(self, other: Self) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
    }

    pub(super) const fn tag(self) -> Tag {
        Tag::ALL[self.0[TAG] as usize].0
    }

    pub(super) const fn child_count(self) -> usize {
        read_len(self.0, CHILDREN)
    }

    const fn rank(self) -> Option<usize> {
        (self.0[RANK] as usize).checked_sub(1)
    }

    const fn name_start(self) -> usize {
        HEAD_LEN + self.0[RANK].saturating_sub(1) as usize * DIM_LEN
    }

    /// The length without children.
    pub(super) const fn own_len(self) -> usize {
        self.name_start() + read_len(self.0, NAME_LEN)
    }

    pub(super) fn name(self) -> &'a str {
        text(&self.0[self.name_start()..self.own_len()])
    }

    /// The bytes after this node's own: its first child, or whatever comes next.
    pub(super) const fn after(self) -> &'a [u8] {
        self.0.split_at(self.own_len()).1
    }

    /// The bytes of this node with all its descendants, and those after them.
    pub(super) const fn split_tree(self) -> (&'a [u8], &'a [u8]) {
        let (mut rest, mut pending) = (self.after(), self.child_count());
        while pending > 0 {
            let node = split_key(rest).1;
            (rest, pending) = (node.after(), pending - 1 + node.child_count());
        }
        self.0.split_at(self.0.len() - rest.len())
    }

    pub(super) fn kind(self) -> Kind {
        let dtype = DType::from_number(self.0[DTYPE].into()).unwrap_or(DType::Variant);
        let (first, second) = (self.0[DETAILS], self.0[DETAILS + 1]);
        let splits = if second == Width::I32 as u8 { Width::I32 } else { Width::I64 };
        let flag = |byte: u8| byte.checked_sub(1).map(|set| set == 1);
        let tensor = |layout| Kind::Tensor(TensorSpec { layout, dtype, shape: self.shape() });
        match self.tag() {
            Tag::Dense => tensor(Layout::Dense),
            Tag::Sparse => tensor(Layout::Sparse),
            Tag::Ragged => tensor(Layout::Ragged { ragged_rank: first.into(), splits }),
            Tag::None => Kind::None,
            Tag::List => Kind::List,
            Tag::Tuple => Kind::Tuple,
            Tag::NamedTuple => Kind::NamedTuple,
            Tag::Dict => Kind::Dict,
            Tag::Optional => Kind::Optional,
            Tag::TensorArray => Kind::TensorArray(ArraySpec {
                dtype,
                element_shape: self.shape(),
                dynamic_size: flag(first),
                infer_shape: flag(second),
            }),
            Tag::Dataset => Kind::Dataset(self.shape()),
            Tag::Iterator => Kind::Iterator,
            Tag::PerReplica => Kind::PerReplica,
            Tag::Structured => Kind::Structured { shape: self.shape(), splits },
            Tag::Composite => Kind::Composite,
        }
    }

    fn shape(self) -> PartialShape {
        let Some(rank) = self.rank() else { return PartialShape::UNKNOWN };
        let dims = self.0[HEAD_LEN..].as_chunks().0;
        PartialShape::from_fn(rank, |axis| {
            (self.0[UNKNOWN] >> axis & 1 == 0).then(|| usize::from_le_bytes(dims[axis]))
        })
    }

    /// Checks the rules of this node's kind against its children, and returns its depth.
    const fn check(self) -> Result<u8, Cause> {
        let (tag, count) = (self.tag(), self.child_count());
        let expected = match tag {
            Tag::Dense | Tag::Sparse | Tag::Ragged | Tag::None | Tag::TensorArray => 0,
            Tag::Optional | Tag::Dataset | Tag::Iterator => 1,
            Tag::NamedTuple | Tag::Composite if count > MAX_FIELDS => {
                return Err(Cause::TooLong { len: count, limit: MAX_FIELDS });
            }
            _ => count,
        };
        if count != expected {
            return Err(Cause::Children { expected, found: count });
        }
        let has_name = read_len(self.0, NAME_LEN) > 0;
        match (tag, self.rank()) {
            (Tag::NamedTuple | Tag::Composite, _) if !has_name => return Err(Cause::Name),
            (Tag::NamedTuple | Tag::Composite | Tag::Dense, _) => {}
            _ if has_name => return Err(Cause::Name),
            // Their components have one dimension more.
            (Tag::TensorArray | Tag::Structured, Some(MAX_RANK)) => {
                return Err(Cause::TOO_MANY_DIMS);
            }
            (Tag::Structured, None) => return Err(Cause::UNKNOWN_RANK),
            _ => {}
        }
        let (mut rest, mut depth, mut position) = (self.after(), 0, 0);
        let mut previous: &[u8] = &[];
        while position < count {
            let (key, child) = split_key(rest);
            let is_repeated = match tag {
                Tag::Dict | Tag::Structured => position > 0 && !precedes(previous, key),
                Tag::NamedTuple | Tag::Composite => !key.is_empty() && self.has_key(key, position),
                _ => false,
            };
            if is_repeated {
                return Err(Cause::RepeatedKey);
            }
            if let Err(cause) = self.check_child(key, child) {
                return Err(cause);
            }
            if child.0[DEPTH] >= depth {
                depth = child.0[DEPTH] + 1;
            }
            (rest, previous, position) = (child.split_tree().1, key, position + 1);
        }
        if depth as usize > MAX_DEPTH { Err(Cause::TooDeep) } else { Ok(depth) }
    }

    const fn check_child(self, key: &[u8], child: Self) -> Result<(), Cause> {
        let key_is_valid = match self.tag() {
            Tag::Dict => true,
            Tag::NamedTuple => !key.is_empty(),
            Tag::Structured => is_identifier(key) && key[0] != b'_',
            Tag::Composite => key.is_empty() == split_key(self.after()).0.is_empty(),
            _ => key.is_empty(),
        };
        match (self.tag(), child.tag()) {
            _ if !key_is_valid => Err(Cause::InvalidKey),
            (Tag::Structured, Tag::Dense | Tag::Ragged | Tag::Structured) => Ok(()),
            (Tag::Structured, found) => Err(Cause::InvalidField { found: found.name() }),
            _ => Ok(()),
        }
    }

    /// Whether one of the first `count` children has `key`.
    const fn has_key(self, key: &[u8], mut count: usize) -> bool {
        let mut rest = self.after();
        while count > 0 {
            let (other, child) = split_key(rest);
            if !precedes(key, other) && !precedes(other, key) {
                return true;
            }
            (rest, count) = (child.split_tree().1, count - 1);
        }
        false
    }
}

/// The key of the child that `bytes` start with, and its node.
pub(super) const fn split_key(bytes: &[u8]) -> (&[u8], Node<'_>) {
    let (key, node) = bytes.split_at(2).1.split_at(read_len(bytes, 0));
    (key, Node(node))
}

/// A name or key, which was packed from a `str`.
pub(super) fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

pub(super) const fn key_len(key: &str) -> usize {
    2 + key.len()
}

pub(super) const fn node_len(kind: &Kind, name: &str) -> usize {
    match kind.shape().rank() {
        Some(rank) => HEAD_LEN + rank * DIM_LEN + name.len(),
        None => HEAD_LEN + name.len(),
    }
}

pub(super) const fn check_len(len: usize) -> Result<(), Cause> {
    if len <= MAX_LEN { Ok(()) } else { Err(Cause::TooLong { len, limit: MAX_LEN }) }
}

/// Writes a key at the start of `out`, and returns the rest.
pub(super) const fn write_key<'o>(out: &'o mut [u8], key: &str) -> &'o mut [u8] {
    put(put(out, &(key.len() as u16).to_le_bytes()), key.as_bytes())
}

/// Writes a node that has no children yet at the start of `out`, and returns the rest.
pub(super) const fn write_node<'o>(out: &'o mut [u8], kind: &Kind, name: &str) -> &'o mut [u8] {
    const fn flag(flag: Option<bool>) -> u8 {
        match flag {
            Some(set) => 1 + set as u8,
            None => 0,
        }
    }
    let (head, mut rest) = out.split_at_mut(HEAD_LEN);
    head.copy_from_slice(&[0; HEAD_LEN]);
    head[TAG] = kind.tag() as u8;
    if let Some(dtype) = kind.dtype() {
        head[DTYPE] = dtype.number() as u8;
    }
    (head[DETAILS], head[DETAILS + 1]) = match *kind {
        Kind::Tensor(TensorSpec { layout: Layout::Ragged { ragged_rank, splits }, .. }) => {
            (ragged_rank as u8, splits as u8)
        }
        Kind::Structured { splits, .. } => (0, splits as u8),
        Kind::TensorArray(array) => (flag(array.dynamic_size), flag(array.infer_shape)),
        _ => (0, 0),
    };
    write_len(head, NAME_LEN, name.len());
    let (shape, mut axis) = (kind.shape(), 0);
    if let Some(rank) = shape.rank() {
        head[RANK] = rank as u8 + 1;
        while axis < rank {
            let size = if let Some(size) = shape.dim(axis) {
                size
            } else {
                head[UNKNOWN] |= 1 << axis;
                0
            };
            (rest, axis) = (put(rest, &size.to_le_bytes()), axis + 1);
        }
    }
    put(rest, name.as_bytes())
}

/// Writes `node` without its children and with another kind and name, and returns the rest.
pub(super) fn rewrite_node<'o>(
    out: &'o mut [u8],
    node: Node<'_>,
    kind: &Kind,
    name: &str,
) -> &'o mut [u8] {
    write_node(out, kind, name);
    out[DEPTH..NAME_LEN].copy_from_slice(&node.0[DEPTH..NAME_LEN]);
    &mut out[node_len(kind, name)..]
}

/// Completes the node at the start of `bytes`, once its children follow it.
pub(super) const fn seal(bytes: &mut [u8], children: usize) -> Result<(), Cause> {
    if let Err(cause) = check_len(children) {
        return Err(cause);
    }
    write_len(bytes, CHILDREN, children);
    match Node(bytes).check() {
        Ok(depth) => bytes[DEPTH] = depth,
        Err(cause) => return Err(cause),
    }
    Ok(())
}

/// Copies `bytes` to the start of `out`, and returns the rest.
pub(super) const fn put<'o>(out: &'o mut [u8], bytes: &[u8]) -> &'o mut [u8] {
    let (front, rest) = out.split_at_mut(bytes.len());
    front.copy_from_slice(bytes);
    rest
}

const fn read_len(bytes: &[u8], at: usize) -> usize {
    u16::from_le_bytes([bytes[at], bytes[at + 1]]) as usize
}

const fn write_len(bytes: &mut [u8], at: usize, len: usize) {
    [bytes[at], bytes[at + 1]] = (len as u16).to_le_bytes();
}

/// `left < right`, which is not yet `const` for slices.
pub(super) const fn precedes(left: &[u8], right: &[u8]) -> bool {
    let mut at = 0;
    while at < left.len() && at < right.len() && left[at] == right[at] {
        at += 1;
    }
    at < right.len() && (at == left.len() || left[at] < right[at])
}

pub(super) const fn is_identifier(key: &[u8]) -> bool {
    let mut at = 0;
    while at < key.len() && (key[at].is_ascii_alphanumeric() || key[at] == b'_') {
        at += 1;
    }
    at == key.len() && at > 0 && !key[0].is_ascii_digit()
}
