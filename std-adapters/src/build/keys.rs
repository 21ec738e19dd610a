//! The values of label and split columns, which must not drift apart by a slip of the hand.

use std::collections::{BTreeSet, HashMap};

use crate::log::names;
use crate::recipe::Settings;
use crate::{Error, Result};

const MAX_LABELS: usize = 10_000;
const MAX_KEY_LEN: usize = 1024;

/// A cell as a key. Neighbouring rows mostly agree, so it is worked out only when it changes.
#[derive(Default)]
pub(super) struct CachedKey {
    cell: String,
    key: String,
}

impl CachedKey {
    /// Takes on `cell`, and says whether the key has changed.
    pub fn set(&mut self, cell: &str) -> bool {
        if self.cell == cell {
            return false;
        }
        cell.clone_into(&mut self.cell);
        let key = names::key(cell);
        let has_changed = key != self.key;
        self.key = key;
        has_changed
    }

    pub fn get(&self) -> &str {
        &self.key
    }
}

/// What is wrong with `key` as a label, recording or subject, if anything.
pub(super) fn fault(key: &str) -> Option<&'static str> {
    match key {
        "" => Some("is empty"),
        _ if key.len() > MAX_KEY_LEN => Some("is longer than 1024 bytes"),
        _ if key.contains('\u{fffd}') => Some("is not UTF-8 text; save the log as UTF-8"),
        _ => None,
    }
}

/// The labels met so far, or those that the recipe lists.
pub(super) struct Labels {
    pub names: BTreeSet<String>,
    is_listed: bool,
    by_fold: HashMap<String, String>,
}

impl Labels {
    pub fn new(settings: &Settings) -> Self {
        let listed = settings.input.labels.as_ref();
        let names = listed.into_iter().flatten().map(|label| label.text()).collect();
        Self { names, is_listed: listed.is_some(), by_fold: HashMap::new() }
    }

    /// Whether the recipe lists its labels, and the one in `cell` is not among them.
    pub fn rules_out(&self, cell: &str) -> bool {
        self.is_listed && !self.names.contains(cell) && !self.names.contains(&names::key(cell))
    }

    pub fn add(&mut self, label: &str) -> Result<()> {
        if self.names.contains(label) {
            return Ok(());
        }
        if self.is_listed {
            return Err(Error::data(format!(
                "the label `{label}` is not in the recipe's `labels`"
            )));
        }
        if self.names.len() == MAX_LABELS {
            let error = Error::data(format!("there are more than {MAX_LABELS} labels"));
            return Err(error.with_remedy("check that `label` names a column of classes"));
        }
        if let Some(other) = self.by_fold.insert(names::fold(label), label.to_owned()) {
            let error = Error::data(format!("the labels `{label}` and `{other}` look like one"));
            return Err(
                error.with_remedy("spell them alike, or list both in `labels` under [input]")
            );
        }
        self.names.insert(label.to_owned());
        Ok(())
    }
}

/// The values of the split column that are held out.
pub(super) struct HeldOut {
    /// Each with its fold, and whether it has been met.
    wanted: Vec<(String, String, bool)>,
    examples: BTreeSet<String>,
}

impl HeldOut {
    pub fn new(settings: &Settings) -> Self {
        let test = settings.split.iter().flat_map(|split| &split.test).map(|value| value.text());
        let wanted = test.map(|value| (value.clone(), names::fold(&value), false)).collect();
        Self { wanted, examples: BTreeSet::new() }
    }

    pub fn contains(&mut self, value: &str) -> Result<bool> {
        if self.examples.len() <= 30 {
            self.examples.insert(value.to_owned());
        }
        let mut is_held_out = false;
        for (.., is_met) in self.wanted.iter_mut().filter(|(wanted, ..)| wanted == value) {
            (*is_met, is_held_out) = (true, true);
        }
        let fold = names::fold(value);
        match self.wanted.iter().find(|(_, wanted_fold, _)| *wanted_fold == fold) {
            Some((wanted, ..)) if !is_held_out => {
                let error =
                    Error::data(format!("`{value}` looks like `{wanted}`, which is held out"));
                Err(error.with_remedy("spell them alike, or list both in `test`"))
            }
            _ => Ok(is_held_out),
        }
    }

    /// Warnings of values that no row has. It is an error if none was met: the split is a slip.
    pub fn finish(&self) -> Result<Vec<String>> {
        let unmet =
            || self.wanted.iter().filter(|(.., is_met)| !is_met).map(|(value, ..)| value.as_str());
        let cause = format!("no row has {}, which `test` holds out", names::list(unmet()));
        match unmet().count() {
            0 => Ok(Vec::new()),
            count if count < self.wanted.len() => Ok(vec![cause]),
            _ => {
                let examples = names::list(self.examples.iter().map(String::as_str));
                Err(Error::config(cause).with_remedy(format!("the logs have {examples}")))
            }
        }
    }
}
