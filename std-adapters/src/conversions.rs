//! The kind that each error of the crates below becomes, so that `?` works on all of them.
//!
//! Conversions that add a remedy, a stage or a place stand beside the code that knows it.

use crate::batch::{BatchError, ColumnsError};
use crate::buffer::TooSmall;
use crate::capture::RecordError;
use crate::feed::{Mismatch, RecipeError};
use crate::format::example::ParseError;
use crate::format::tensor_proto::{DecodeError, SparseDecodeError};
use crate::queue::{PopError, PushBytesError, PushError, SettingError};
use crate::sequence::TableError;
use crate::structure::StructureError;
use crate::tensor::TensorError;
use crate::text::TextError;
use crate::window::WindowError;
use crate::wire::{Malformed, RestoreError};
use crate::{Error, ErrorKind};

macro_rules! become_kind {
    ($kind:ident: $($error:ty),+) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(ErrorKind::$kind, error)
            }
        }
    )+};
}

become_kind!(Config: ColumnsError, Mismatch, RecipeError, SettingError, TooSmall, WindowError);
become_kind!(Corrupt: Malformed);
become_kind!(Data: DecodeError, ParseError, SparseDecodeError, StructureError, TableError);
become_kind!(Data: RecordError, TensorError, TextError);
// As for `RecvError`: a queue that is full, empty or closed is like a pipe that is.
become_kind!(Io: PopError, PushBytesError);

/// The item that was refused is dropped.
impl<T> From<PushError<T>> for Error {
    fn from(error: PushError<T>) -> Self {
        let error = match error {
            PushError::Full(_) => PushError::Full(()),
            PushError::Closed(_) => PushError::Closed(()),
        };
        Self::new(ErrorKind::Io, error)
    }
}

impl From<BatchError> for Error {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::ZeroSize | BatchError::Boundary { .. } => Self::config(error),
            _ => Self::data(error),
        }
    }
}

impl From<RestoreError> for Error {
    fn from(error: RestoreError) -> Self {
        let kind = match error {
            RestoreError::Corrupt | RestoreError::Malformed(_) => ErrorKind::Corrupt,
            RestoreError::OtherSetting { .. } | RestoreError::TooSmall(_) => ErrorKind::Config,
            _ => ErrorKind::Data,
        };
        Self::new(kind, error)
    }
}
