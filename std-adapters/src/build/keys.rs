//! Numbers the values of the label and split columns, and catches near-duplicates from typos.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::logs::Log;
use crate::log::Classes;
use crate::recipe::{Settings, Split};
use crate::{Error, Finding, FindingKind, Place, Result, names};

const MAX_LABELS: usize = 10_000;

/// Interned strings, numbered in order of first appearance.
#[derive(Default)]
pub(super) struct Numbered {
    pub names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Numbered {
    /// The number of `name`. If it is new, `on_new` is called, and may refuse it.
    pub fn number(&mut self, name: &str, on_new: impl FnOnce() -> Result<()>) -> Result<u32> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        on_new()?;
        self.numbers.insert(name.to_owned(), self.names.len() as u32);
        self.names.push(name.to_owned());
        Ok(self.names.len() as u32 - 1)
    }
}

/// The labels met so far, or those that the recipe lists.
pub(super) struct Labels {
    pub met: Numbered,
    is_listed: bool,
    by_fold: HashMap<String, String>,
    classes: Classes,
    /// The labels that `label_map` names in full, and that have not been met, by their loose spelling.
    unmet: BTreeMap<String, String>,
}

impl Labels {
    pub fn new(settings: &Settings) -> Result<Self> {
        let (listed, mut met) = (settings.input.labels.as_ref(), Numbered::default());
        for label in listed.into_iter().flatten() {
            met.number(&label.text(), || Ok(()))?;
        }
        let mapped = settings.input.label_map.iter().flat_map(BTreeMap::keys);
        let unmet = mapped.filter(|name| !name.contains(['*', '?']));
        Ok(Self {
            met,
            is_listed: listed.is_some(),
            by_fold: HashMap::new(),
            classes: settings.input.classes()?,
            unmet: unmet.map(|name| (names::loose(name), name.clone())).collect(),
        })
    }

    /// The number of the class that `label` stands for.
    pub fn number(&mut self, label: &str) -> Result<u32> {
        if !self.unmet.is_empty() {
            self.unmet.remove(&names::loose(label));
        }
        let label = self.classes.of(label)?;
        self.met.number(label, || {
            if self.is_listed {
                let cause = format!("the label `{label}` is not in the recipe's `labels`");
                return Err(Error::data(cause));
            }
            if self.by_fold.len() == MAX_LABELS {
                let error = Error::data(format!("there are more than {MAX_LABELS} labels"));
                return Err(error.with_remedy(
                    "check that `label` names a column of classes; numbers to predict are a `target`",
                ));
            }
            match self.by_fold.insert(names::loose(label), label.to_owned()) {
                None => Ok(()),
                Some(other) => {
                    Err(Error::data(format!("the labels `{label}` and `{other}` look like one"))
                        .with_remedy("spell them alike, or list both in `labels` under [input]"))
                }
            }
        })
    }

    /// The class that `label` stands for.
    pub fn class_of<'a>(&'a self, label: &'a str) -> Result<&'a str> {
        self.classes.of(label)
    }

    /// The number of the `class` that the recipe gives under `key`.
    pub fn named(&self, class: &str, key: &str) -> Result<usize> {
        let number = self.met.numbers.get(&names::key(class));
        number.map(|&number| number as usize).ok_or_else(|| {
            let error = Error::config(format!("{key} names `{class}`, which is no class"));
            error.with_remedy(match &self.met.names[..] {
                [] => "the recipe gives no labels".to_owned(),
                all => format!("the classes are {}", names::list(all.iter().map(String::as_str))),
            })
        })
    }

    /// By each label's number, whether `settings` wants copies of it. Empty if it wants all.
    pub fn copied(&self, settings: &Settings) -> Result<Vec<bool>> {
        let mut is_copied = Vec::new();
        for class in settings.augment.iter().flat_map(|augment| &augment.classes).flatten() {
            is_copied.resize(self.met.names.len(), false);
            is_copied[self.named(&class.text(), "`classes` under [augment]")?] = true;
        }
        Ok(is_copied)
    }

    /// A finding for each label that `label_map` names, and no row has.
    pub fn unused(&self) -> impl Iterator<Item = Finding> {
        self.unmet.values().map(|name| {
            let cause = format!("no row has the label `{name}`, which `label_map` names");
            FindingKind::UnusedLabel.found(cause).about(name)
        })
    }

    /// The classes, as the recipe lists them or else in bytewise order, and the class of each
    /// label's number.
    pub fn in_order(&self) -> (Vec<String>, Vec<usize>) {
        let mut classes = self.met.names.clone();
        if !self.is_listed {
            classes.sort();
        }
        let places = self.places_in(&classes).unwrap_or_default();
        (classes, places)
    }

    /// The place in `classes` of each label's number. `None` unless those are just these labels.
    pub fn places_in(&self, classes: &[String]) -> Option<Vec<usize>> {
        let places: HashMap<_, _> = classes.iter().zip(0..).collect();
        let found = self.met.names.iter().map(|name| places.get(name).copied());
        found.collect::<Option<_>>().filter(|_| places.len() == self.met.names.len())
    }
}

/// The values of the column that the splits go by.
#[derive(Default)]
pub(super) struct Subjects {
    pub met: Numbered,
    /// The log, by its number, and the place where each was first met.
    firsts: Vec<(usize, Option<Place>)>,
}

impl Subjects {
    pub fn number(&mut self, name: &str, log: usize, place: Option<Place>) -> Result<u32> {
        self.met.number(name, || {
            self.firsts.push((log, place));
            Ok(())
        })
    }

    /// The split of each subject, and what is amiss with the values that `settings` holds out.
    pub fn splits(&self, settings: &Settings, logs: &[Log]) -> (Vec<Split>, Vec<Finding>) {
        // A table would have been refused for the lack of that column. Sound has no columns to lack.
        if let Some(by) = settings.split.as_ref().and_then(|split| split.by.as_ref())
            && self.met.names.is_empty()
        {
            let cause = format!("no row has a value of `{by}`, which `by` names");
            let remedy = format!(
                "take it from the logs' paths, with `{{{by}}}` in a `path_pattern` under [input]"
            );
            return (Vec::new(), vec![FindingKind::HeldOutValue.found(cause).with_remedy(remedy)]);
        }
        let of_split = |split| settings.held_out(split).iter().map(move |key| (key.text(), split));
        let wanted: Vec<_> = Split::ALL.into_iter().flat_map(of_split).collect();
        let listed: HashSet<_> = wanted.iter().map(|(value, _)| value).collect();
        let (all, mut unlisted) = (&self.met.names, HashMap::<_, Vec<_>>::new());
        for (number, name) in all.iter().enumerate().filter(|(_, name)| !listed.contains(name)) {
            unlisted.entry(names::loose(name)).or_default().push(number);
        }

        let shares = settings.split.as_ref().and_then(|split| split.shares);
        let by_share = |name: &String| shares.map_or(Split::Train, |shares| shares.split_of(name));
        let (mut splits, mut findings) = (Vec::from_iter(all.iter().map(by_share)), Vec::new());
        for (value, split) in &wanted {
            let (exact, key) = (self.met.numbers.get(value), split.name());
            exact.inspect(|&&number| splits[number as usize] = *split);
            match (exact, unlisted.get(&names::loose(value)).map_or(&[][..], Vec::as_slice)) {
                // TOML has no number 08.
                (None, &[only]) if names::unpadded(&all[only]) == names::unpadded(value) => {
                    splits[only] = *split;
                }
                (_, &[alike, ..]) => {
                    let (log, place) = self.firsts[alike];
                    let cause =
                        format!("`{}` looks like `{value}`, which `{key}` holds out", all[alike]);
                    findings.push(
                        FindingKind::LookAlike.found(cause).in_file(&logs[log].path).at(place),
                    );
                }
                (None, []) => {
                    let cause = format!("no row has `{value}`, which `{key}` holds out");
                    let remedy =
                        format!("the logs have {}", names::list(all.iter().map(String::as_str)));
                    findings.push(
                        FindingKind::HeldOutValue.found(cause).about(value).with_remedy(remedy),
                    );
                }
                (Some(_), []) => {}
            }
        }
        (splits, findings)
    }
}
