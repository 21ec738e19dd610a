use super::{AnyList, AnyValues, Append, Scalar, Store, StringList, Strings, Values};
use crate::buffer::{Heap, List};

/// What an owned tensor holds: a [`Scalar`], [`Bytes`] or [`Dynamic`].
pub trait Content: Clone + 'static + Sealed {
    /// The values as they are lent out.
    type Values<'a>: Values + 'a;

    /// The store on the heap that keeps them.
    type Store: for<'a> Store<Values<'a> = Self::Values<'a>>
        + for<'a> Append<Self::Values<'a>>
        + Clone
        + Default
        + Send
        + Sync
        + 'static;
}

pub trait Sealed {}

/// One value of a tensor that holds `T`.
pub(super) type Item<'a, T> = <<T as Content>::Values<'a> as Values>::Item;

/// The [`Content`] of a tensor of byte strings.
#[derive(Clone, Copy, Debug)]
pub enum Bytes {}

/// The [`Content`] of a tensor whose dtype is known only at run time.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

impl<T: Scalar> Sealed for T {}
impl Sealed for Bytes {}
impl Sealed for Dynamic {}

impl<T: Scalar> Content for T {
    type Values<'a> = &'a [T];
    type Store = List<Heap<T>>;
}

impl Content for Bytes {
    type Values<'a> = Strings<'a>;
    type Store = StringList<Heap<u8>, Heap<u32>>;
}

impl Content for Dynamic {
    type Values<'a> = AnyValues<'a>;
    type Store = AnyList<Heap<u64>, Heap<u32>>;
}

/// Names the [`Content`] for each kind of [`Values`], so that a view knows its owned form.
pub trait OwnableValues: Values {
    /// What an owned tensor of these values holds.
    type Content: Content<Store: Append<Self>>;
}

impl<T: Scalar> OwnableValues for &[T] {
    type Content = T;
}

impl OwnableValues for Strings<'_> {
    type Content = Bytes;
}

impl OwnableValues for AnyValues<'_> {
    type Content = Dynamic;
}
