//! Infers glob patterns, classes and sensors from the logs' paths.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::files;
use crate::log::guess::hints;
use crate::log::sound_by_name;
use crate::recipe::PathPattern;

/// Up to this many logs are listed by name.
const MAX_LISTED: usize = 3;

pub(super) fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub(super) fn name(path: &Path) -> String {
    text(path.file_name().unwrap_or_default())
}

/// Patterns that match exactly `paths`: one for all if possible, else one per folder, else the
/// paths themselves.
pub(super) fn shortened(paths: &[PathBuf]) -> Vec<String> {
    if let Some(pattern) = one_pattern(paths) {
        return vec![pattern];
    }
    let folders = paths.chunk_by(|a, b| a.parent() == b.parent());
    let patterns = |paths: &[PathBuf]| {
        one_pattern(paths).map_or_else(|| paths.iter().map(text).collect(), |one| vec![one])
    };
    folders.flat_map(patterns).collect()
}

fn one_pattern(paths: &[PathBuf]) -> Option<String> {
    let texts: Vec<_> = paths.iter().map(text).collect();
    let split: Vec<Vec<_>> = texts.iter().map(|text| text.split('/').collect()).collect();
    let depth = split.first().filter(|_| paths.len() > MAX_LISTED)?.len();
    split.iter().all(|names| names.len() == depth).then_some(())?;
    // Try the widest pattern first, as it is the likeliest to match logs that are added later.
    let patterns = [Detail::Extension, Detail::Ends, Detail::Sensor].map(|detail| {
        let levels = (0..depth).map(|level| {
            wildcard(&split.iter().map(|names| names[level]).collect::<Vec<_>>(), detail)
        });
        levels.collect::<Vec<_>>().join("/")
    });
    let wanted: BTreeSet<_> = paths.iter().collect();
    let is_exact = |pattern: &String| {
        files::matching([pattern])
            .is_ok_and(|found| found.iter().collect::<BTreeSet<_>>() == wanted)
    };
    patterns.into_iter().find(is_exact)
}

/// What a pattern keeps of the names: the extension, the common ends, or the sensor's name.
#[derive(Clone, Copy)]
enum Detail {
    Extension,
    Ends,
    Sensor,
}

fn wildcard(names: &[&str], detail: Detail) -> String {
    let first = names[0];
    if names.iter().all(|&name| name == first) {
        return first.to_owned();
    }
    let cuts = || (0..=first.len()).filter(|&at| first.is_char_boundary(at));
    let start = cuts()
        .take_while(|&at| names.iter().all(|name| name.starts_with(&first[..at])))
        .last()
        .unwrap_or(0);
    let is_common =
        |at: usize| at >= start && names.iter().all(|name| name[start..].ends_with(&first[at..]));
    let end = &first[cuts().rev().take_while(|&at| is_common(at)).last().unwrap_or(first.len())..];
    let extension = end.rfind('.').map_or("", |dot| &end[dot..]);
    match (detail, hints::sensor_in(first)) {
        (Detail::Ends, _) => format!("{}*{end}", &first[..start]),
        (Detail::Sensor, Some((_, word))) => format!("*{word}*{extension}"),
        _ => format!("*{extension}"),
    }
}

/// Whether the logs are named as `wave.01.csv` and `idle.02.csv` are.
pub(super) fn are_named_by_class(paths: &[PathBuf]) -> bool {
    let class = |path: &PathBuf| {
        let name = path.file_name()?.to_str()?.trim_end_matches(".gz");
        let (class, rest) = name.split_once('.')?;
        (rest.contains('.') && !class.contains(|c: char| c.is_ascii_digit()))
            .then(|| class.to_owned())
    };
    paths
        .iter()
        .map(class)
        .collect::<Option<BTreeSet<_>>>()
        .is_some_and(|classes| classes.len() > 1)
}

/// A `path_pattern` with a field for each word that differs among the logs' names.
#[derive(Clone)]
pub(super) struct NameFields {
    pub pattern: String,
    /// Each field's name and values.
    pub values: Vec<(String, BTreeSet<String>)>,
}

/// The fields, if every name has the same number of words between `_` or `-`, and some repeat.
pub(super) fn name_fields(paths: &[PathBuf]) -> Option<NameFields> {
    let names = paths.iter().map(|path| path.file_name()?.to_str()?.split('.').next());
    let names: Vec<_> = names.collect::<Option<_>>()?;
    let separators = |name: &str| name.matches(['_', '-']).collect::<String>();
    let between = separators(names.first()?);
    names.iter().all(|name| separators(name) == between).then_some(())?;

    let (mut pattern, mut values) = (String::new(), Vec::new());
    for (at, after) in between.chars().chain(['.']).enumerate() {
        let words = names.iter().filter_map(|name| name.split(['_', '-']).nth(at));
        let words: BTreeSet<_> = words.map(str::to_owned).collect();
        if words.len() == 1 {
            pattern.push('*');
        } else {
            let name = format!("field{}", values.len() + 1);
            pattern += &format!("{{{name}}}");
            values.push((name, words));
        }
        pattern.push(after);
    }
    let repeats = values.iter().any(|(_, words)| words.len() < names.len());
    repeats.then(|| NameFields { pattern: pattern + "*", values })
}

/// The logs of one sensor.
#[derive(Clone)]
pub(super) struct Group {
    /// The word in their paths that names it, and that with any words that qualify it.
    word: String,
    pub name: String,
    pub paths: Vec<PathBuf>,
    /// A `path_pattern` whose one field pairs these logs with other sensors'. A single log needs
    /// none.
    pub pattern: Option<String>,
}

/// The logs by the sensor that their paths name, if there are several. A motion sensor comes first.
///
/// Some may be left out, if that lets the others pair up.
pub(super) fn by_sensor(paths: &[PathBuf]) -> Option<Vec<Group>> {
    let (mut by_name, mut are_bare) = (BTreeMap::<_, Vec<_>>::new(), true);
    for path in paths.iter().filter(|path| sound_by_name(path).is_none()) {
        let text = text(path.with_extension(""));
        let named = |name| Some((hints::sensor_in(name)?, name));
        let Some(((rank, word), whole)) = text.rsplit('/').take(2).find_map(named) else {
            continue;
        };
        are_bare &= whole.trim_matches(|c: char| !c.is_alphabetic()) == word;
        let variant = hints::variant_in(whole).map(str::to_owned);
        by_name.entry((rank, variant, word.to_owned())).or_default().push(path.clone());
    }
    // A few names that have such a word by chance, as `48acc353.csv` does, make no sensors.
    (2 * by_name.values().map(Vec::len).sum::<usize>() >= paths.len()).then_some(())?;
    // Other sensors' words, such as `pressure`, may be part of a class's name.
    by_name.keys().next().filter(|(rank, ..)| by_name.len() > 1 && (*rank < 2 || are_bare))?;
    let group = |((_, variant, word), paths): ((_, Option<String>, String), _)| {
        let name = variant.map_or(word.clone(), |variant| format!("{word} {variant}"));
        Group { word, name, paths, pattern: None }
    };
    let all: Vec<_> = by_name.into_iter().map(group).collect();
    if all.iter().all(|group| group.paths.len() == 1) {
        return Some(all);
    }
    let alike = || all.iter().map(Group::with_commonest_ending).collect::<Vec<_>>();
    let paired = |groups: &[Group]| {
        let form = FORMS.into_iter().find(|form| pair_up(groups, form))?;
        Some(groups.iter().map(|group| group.with_pattern(form)).collect())
    };
    let unpaired = || all.iter().map(|group| group.with_pattern(FORMS[0])).collect();
    Some(paired(&all).or_else(|| paired(&alike())).unwrap_or_else(unpaired))
}

/// Candidate path patterns, in which `{take}` identifies the recording.
const FORMS: [&str; 4] = ["{take}SENSOR*", "*SENSOR{take}", "{take}/*SENSOR*", "*SENSOR*/{take}"];

/// Whether, by `form`, every group has one log of each recording.
fn pair_up(groups: &[Group], form: &str) -> bool {
    let takes = groups.iter().map(|Group { word, paths, .. }| {
        let pattern = PathPattern::first_of(&[form.replace("SENSOR", word)]).ok()?;
        let takes = paths.iter().map(|path| pattern.fields_of(path).ok());
        takes.collect::<Option<BTreeSet<_>>>().filter(|takes| takes.len() == paths.len())
    });
    takes.collect::<Option<BTreeSet<_>>>().is_some_and(|distinct| distinct.len() == 1)
}

impl Group {
    fn with_pattern(&self, form: &str) -> Self {
        Self { pattern: Some(form.replace("SENSOR", &self.word)), ..self.clone() }
    }

    /// Keeps the logs with the majority's path ending. Others may be duplicates, such as `… (1)`.
    fn with_commonest_ending(&self) -> Self {
        let mut by_ending = BTreeMap::<_, Vec<_>>::new();
        for path in &self.paths {
            let ending = text(path).rsplit(&self.word).next().map(str::to_owned);
            by_ending.entry(ending).or_default().push(path.clone());
        }
        let most = by_ending.into_values().find(|paths| 2 * paths.len() > self.paths.len());
        Self { paths: most.unwrap_or_else(|| self.paths.clone()), ..self.clone() }
    }
}
