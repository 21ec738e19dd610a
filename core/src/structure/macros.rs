//! The `spec!` macro, and what it expands to.

pub use super::build::{Draft, sorted};

use super::{TensorSpec, Width};
use crate::tensor::DType;

/// A [`Spec`](crate::structure::Spec) built at compile time. It lives in flash, and a
/// mistake in it stops the build.
///
/// ```
/// use feedline_core::structure::{Spec, spec};
///
/// const WINDOW: usize = 100;
/// const SAMPLE: Spec = spec!(dict { x: f32[WINDOW, 6], tags: ragged(string[?, ?]) });
/// assert_eq!(SAMPLE.to_string(), "{tags: ragged(1) string [?,?], x: float32 [100,6]}");
/// ```
///
/// | Write | For |
/// |---|---|
/// | `f32[2, ?, N, (N + 1)]`, `string[]`, `bf16[..]` | a dense tensor; `?` is an unknown size, `..` an unknown rank |
/// | `named("x", f32[2])` | a dense tensor with a name |
/// | `sparse(i32[4, 5])` | a sparse tensor |
/// | `ragged(i32[2, ?])`, `ragged(i32[..], 2)`, `ragged(i32[?, ?], 1, i32)` | a ragged tensor; by default its ragged rank is the rank less one, and its splits are `i64` |
/// | `tuple(a, b)`, `list(a, b)`, `per_replica(a, b)` | children by position |
/// | `dict { x: a, "y z": b, 10: c }` | children by key; a number enters as it prints |
/// | `named_tuple(Point, x: a, y: b)` | a named tuple |
/// | `composite("my.Pair", a, b)` | a type of the user's |
/// | `structured([2, ?], x: a)` | a structured tensor |
/// | `optional(a)`, `iterator(a)`, `dataset(a)`, `dataset(a, [5])`, `none()` | |
/// | `tensor_array(i32[3])`, `tensor_array(i32[3], dynamic_size: true, infer_shape: None)` | |
/// | `of(OTHER)` | another `const` spec |
#[doc(hidden)]
#[macro_export]
macro_rules! __spec {
    (of($spec:expr)) => { $spec };
    (none()) => { $crate::__spec_part!(node None, "", []) };
    (named($name:expr, $dtype:ident $shape:tt)) => {
        $crate::__spec_part!(node Tensor($crate::__spec_part!(dense $dtype $shape)), $name, [])
    };
    (sparse($dtype:ident $shape:tt)) => {
        $crate::__spec_part!(node Tensor($crate::__spec_part!(sparse $dtype $shape)), "", [])
    };
    (ragged($dtype:ident $shape:tt $(, $ragged_rank:expr $(, $splits:ty)?)?)) => {
        $crate::__spec_part!(node Tensor($crate::structure::__macros::ragged(
            $crate::__spec_part!(dense $dtype $shape),
            &[$($ragged_rank)?],
            &[$($(<$splits as $crate::tensor::Scalar>::DTYPE)?)?],
        )), "", [])
    };
    (tensor_array($dtype:ident $shape:tt $(, $flag:ident: $value:tt)*)) => {
        $crate::__spec_part!(node TensorArray($crate::structure::ArraySpec {
            $($flag: $crate::__spec_part!(flag $value),)*
            ..$crate::structure::ArraySpec::new(
                $crate::__spec_part!(dtype $dtype),
                $crate::__spec_part!(shape $shape),
            )
        }), "", [])
    };
    (tuple $children:tt) => { $crate::__spec_part!(positions (Tuple), "", $children) };
    (list $children:tt) => { $crate::__spec_part!(positions (List), "", $children) };
    (per_replica $children:tt) => { $crate::__spec_part!(positions (PerReplica), "", $children) };
    (optional $child:tt) => { $crate::__spec_part!(positions (Optional), "", $child) };
    (iterator $child:tt) => { $crate::__spec_part!(positions (Iterator), "", $child) };
    (dataset($kind:ident $rest:tt)) => { $crate::__spec!(dataset($kind $rest, [])) };
    (dataset($kind:ident $rest:tt, $shape:tt)) => {
        $crate::__spec_part!(positions (Dataset($crate::__spec_part!(shape $shape))), "", ($kind $rest))
    };
    (composite($name:expr $(, $($children:tt)*)?)) => {
        $crate::__spec_part!(positions (Composite), $name, ($($($children)*)?))
    };
    (dict { $($children:tt)* }) => {
        $crate::__spec_part!(node Dict, "",
            $crate::structure::__macros::sorted($crate::__spec_part!(keys $($children)*)))
    };
    (named_tuple($name:tt $(, $($children:tt)*)?)) => {
        $crate::__spec_part!(node NamedTuple, $crate::__spec_part!(key $name),
            $crate::__spec_part!(keys $($($children)*)?))
    };
    (structured($shape:tt $(, $($children:tt)*)?)) => {
        $crate::__spec_part!(draft $crate::structure::Kind::Structured {
            shape: $crate::__spec_part!(shape $shape),
            splits: $crate::structure::Width::I64,
        }, "", $crate::structure::__macros::sorted($crate::__spec_part!(keys $($($children)*)?)))
    };
    ($dtype:ident [$($dims:tt)*]) => { $crate::__spec!(named("", $dtype [$($dims)*])) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __spec_part {
    (draft $kind:expr, $name:expr, $children:expr) => {{
        const __DRAFT: $crate::structure::__macros::Draft<'static> =
            $crate::structure::__macros::Draft { kind: $kind, name: $name, children: &$children };
        const __SPEC: $crate::structure::Spec<'static> =
            const { &__DRAFT.pack::<{ __DRAFT.storage_len() }>() }.spec();
        __SPEC
    }};
    (node $kind:ident $(($details:expr))?, $name:expr, $children:expr) => {
        $crate::__spec_part!(draft $crate::structure::Kind::$kind $(($details))?, $name, $children)
    };
    (positions ($($kind:tt)*), $name:expr, ($($child:ident $rest:tt),* $(,)?)) => {
        $crate::__spec_part!(node $($kind)*, $name, [$(("", $crate::__spec!($child $rest))),*])
    };
    (keys $($key:tt: $child:ident $rest:tt),* $(,)?) => {
        [$(($crate::__spec_part!(key $key), $crate::__spec!($child $rest))),*]
    };
    (key $key:literal) => { concat!($key) };
    (key $key:ident) => { $crate::structure::__macros::unraw(stringify!($key)) };
    (dtype string) => { $crate::tensor::DType::String };
    (dtype variant) => { $crate::tensor::DType::Variant };
    (dtype f16) => { $crate::tensor::DType::F16 };
    (dtype bf16) => { $crate::tensor::DType::Bf16 };
    (dtype $scalar:ident) => { <$scalar as $crate::tensor::Scalar>::DTYPE };
    (shape [..]) => { $crate::tensor::PartialShape::UNKNOWN };
    (shape [$($dim:tt),*]) => {
        $crate::tensor::PartialShape::of([$($crate::__spec_part!(dim $dim)),*])
    };
    (dim ?) => { None };
    (dim ($size:expr)) => { Some($size) };
    (dim $size:tt) => { Some($size) };
    (flag None) => { None };
    (flag $set:tt) => { Some($set) };
    ($layout:ident $dtype:ident $shape:tt) => {
        $crate::structure::TensorSpec::$layout(
            $crate::__spec_part!(dtype $dtype),
            $crate::__spec_part!(shape $shape),
        )
    };
}

/// `dense` made ragged. The slices hold a setting, or nothing for its default.
pub const fn ragged(dense: TensorSpec, ragged_rank: &[usize], splits: &[DType]) -> TensorSpec {
    let ragged_rank = match (ragged_rank, dense.shape.rank()) {
        ([ragged_rank], _) => *ragged_rank,
        (_, Some(rank)) => rank.saturating_sub(1),
        (_, None) => panic!("a ragged spec of unknown rank needs a ragged rank"),
    };
    let splits = match splits {
        [DType::I32] => Width::I32,
        [] | [DType::I64] => Width::I64,
        _ => panic!("splits are i32 or i64"),
    };
    match TensorSpec::ragged(dense.dtype, dense.shape, ragged_rank, splits) {
        Ok(spec) => spec,
        Err(_) => panic!("the ragged rank must be less than the rank"),
    }
}

/// An identifier without the `r#` that lets it be a keyword.
pub const fn unraw(identifier: &str) -> &str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}
