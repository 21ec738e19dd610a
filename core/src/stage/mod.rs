//! The kinds of signal step, a file each.
//!
//! A kind is a type with a line in `plan/list.rs`. It implements [`Run`](block::Run), and has a
//! check, which cannot be in that trait because it is `const`:
//!
//! `const fn check(fields: &mut Fields, input: Shape) -> Result<Needs, Refusal>`
//!
//! That reads all of a record's fields, and says what the step makes and what room it needs.
//! Fields that pass the check may be meaningless, and so give meaningless rows, but never a panic.
//! "Q15" is a number times 2^15, and so on.
//!
//! # Adding one
//!
//! `pre_emphasis.rs` is the shortest model, in both folders.
//!
//! | Where | Add |
//! |---|---|
//! | `core/src/stage/NAME.rs`, and its `mod` line | a `const` check, which reads the step's fields and says what it makes and what room it needs; and its loop |
//! | `core/src/plan/list.rs` | a line with a new number. Never reuse one: plans are stored |
//! | `std-adapters/src/signal/stage/NAME.rs` | its keys in a recipe, and the design of its fields |
//! | `std-adapters/src/signal/stage/mod.rs` | its `mod` line, and a line in the list |
//!
//! Leaving out any of these does not compile. The lock, both exports, the C library, snapshots and
//! captures need no change. A step after the features may have state, and a capture then carries
//! the buffered samples too. A step may also run another within itself, as `microfrontend.rs` does.
//! Add the step to `CHAINS` in `tests/src/sound.rs`, which runs it in any chunks and on both chips,
//! and describe it in `docs/signal.md` and `plan/layout.md`.

// A kind that is missing from the list is unused, and so does not compile.
#![deny(dead_code)]

pub(crate) mod block;
pub(crate) mod decimate;
pub(crate) mod features;
pub(crate) mod fields;
pub(crate) mod filter;
pub(crate) mod magnitude;
pub(crate) mod mfcc;
pub(crate) mod microfrontend;
pub(crate) mod needs;
pub(crate) mod pre_emphasis;
