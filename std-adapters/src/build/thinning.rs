//! Leaves out the train windows that a recipe has too many of. Those that stay are untouched, so
//! each is still a window that the device would make.

use super::keys::Labels;
use crate::Result;
use crate::recipe::{Settings, Split};

/// The default keeps every window.
#[derive(Clone, Default)]
pub(super) struct Thinning {
    /// By the label's number: one in how many windows is kept, and whether copies are.
    strides: Vec<u32>,
    is_copied: Vec<bool>,
    /// The label of the latest windows, and how many of them have come in a row.
    run: Option<(u32, u64)>,
}

impl Thinning {
    pub fn new(settings: &Settings, labels: &Labels) -> Result<Self> {
        let mut strides = vec![1; labels.met.names.len()];
        for (class, &stride) in &settings.window.thin {
            strides[labels.named(class, "`thin` under [window]")?] = stride;
        }
        Ok(Self { strides, is_copied: labels.copied(settings)?, run: None })
    }

    /// Call it when a recording begins.
    pub fn restart(&mut self) {
        self.run = None;
    }

    /// Takes the next window's split and label, if it has them, and gives them back if it is kept.
    /// The first of a run always is, so no clip and no interval is lost.
    pub fn sift(&mut self, window: Option<(Split, u32)>, is_copy: bool) -> Option<(Split, u32)> {
        let run = self.run.take();
        let Some((Split::Train, label)) = window else { return window };
        let earlier = run.filter(|run| run.0 == label).map_or(0, |run| run.1);
        self.run = Some((label, earlier + 1));
        let stride = self.strides.get(label as usize).map_or(1, |&stride| stride.into());
        let is_wanted = !is_copy || self.is_copied.get(label as usize) != Some(&false);
        window.filter(|_| is_wanted && earlier.is_multiple_of(stride))
    }
}
