//! The labels and splits that a data set gives by its folders, its lists and its tables.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::draft::{Held, Labels};
use super::found::{Found, INFO_LABELS};
use super::paths::{self, name, text};
use crate::log::guess::hints::{self, Part};
use crate::log::{Body, Decimal, Form, List};
use crate::names;

/// With more tables than this, each log has its own, and those hold intervals.
const MAX_TABLES: usize = 16;

#[derive(Default)]
pub(super) struct Layout {
    pub labels: Option<Labels>,
    pub held: Held,
    pub notes: Vec<String>,
}

impl Layout {
    /// Of `logs`, which are one sensor's among those `found`.
    pub fn of(logs: &[PathBuf], found: &Found) -> Self {
        let root = common_folder(&found.logs);
        let tables = label_tables(logs, &root, &found.tables);
        let mut layout = Self { held: lists(&root), ..Self::default() };
        if layout.held.is_empty() {
            layout.held = held_files(logs, &root, &tables);
        }
        if let Some(LabelTable { file, label, .. }) = tables.first() {
            let files = tables.iter().map(|table| text(&table.path)).collect();
            layout.labels = Some(Labels::Table { files, file: file.clone(), label: label.clone() });
            if layout.held.is_empty() {
                layout.held = held_rows(&tables).unwrap_or_default();
            }
        } else if paths::are_named_by_class(logs) {
            layout.labels = Some(Labels::FileName);
        } else if are_in_class_folders(logs) {
            layout.labels = Some(Labels::FolderName);
        }

        let is_used = |path: &&PathBuf| {
            path.ends_with(INFO_LABELS) || tables.iter().any(|it| it.path == **path)
        };
        let unused: Vec<_> = found.tables.iter().filter(|path| !is_used(path)).collect();
        layout.notes.extend(unused.first().map(|first| {
            format!(
                "files that are not taken for logs: {}, such as {}; if they hold labels, name them under [annotations]",
                unused.len(),
                first.display()
            )
        }));
        layout
    }
}

fn common_folder(paths: &[PathBuf]) -> PathBuf {
    let has_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    paths[0].ancestors().skip(1).find(has_all).unwrap_or(Path::new("")).into()
}

/// Lists of held-out files, in the logs' folder or the one above.
fn lists(root: &Path) -> Held {
    let find = |names: &[&str]| {
        let paths =
            root.ancestors().take(2).flat_map(|folder| names.iter().map(|it| folder.join(it)));
        paths.into_iter().find(|path| path.is_file()).map(text)
    };
    let lists = [
        find(&["validation_list.txt", "val_list.txt"]),
        find(&["testing_list.txt", "test_list.txt"]),
    ];
    Held { lists, ..Held::default() }
}

/// The logs that their own paths hold out, or those of their tables.
fn held_files(logs: &[PathBuf], root: &Path, tables: &[LabelTable]) -> Held {
    let names = |log: &Path| Vec::from_iter(log.strip_prefix(root).unwrap_or(log).iter().map(text));
    let part_of = |log: &PathBuf| {
        let table = || tables.iter().find(|table| table.logs.contains(log));
        let by_table = || hints::part_in(&name(&table()?.path));
        names(log).iter().find_map(|name| hints::part_in(name)).or_else(by_table)
    };
    let parts: Vec<_> = logs.iter().map(part_of).collect();
    // Takes are often called `test1`, so without a `train` only a folder's whole name counts.
    let has_train = parts.contains(&Some(Part::Train));
    let is_sure = |log: &Path| has_train || names(log).iter().any(|it| Part::named(it).is_some());
    let files = Part::HELD_OUT.map(|wanted| {
        let held =
            logs.iter().zip(&parts).filter(|&(log, &part)| part == Some(wanted) && is_sure(log));
        Vec::from_iter(held.map(|(log, _)| log.clone()))
    });
    match files.iter().map(Vec::len).sum::<usize>() < logs.len() {
        true => Held { files: files.map(|logs| paths::shortened(&logs)), ..Held::default() },
        false => Held::default(),
    }
}

/// The split by a column of `tables`: one of `train` and `test`, or else the last of the folds.
fn held_rows(tables: &[LabelTable]) -> Option<Held> {
    let values = |name: &String| {
        let columns = tables.iter().flat_map(|table| &table.columns).filter(|it| it.0 == *name);
        BTreeSet::from_iter(columns.flat_map(|column| column.1.clone()))
    };
    let names = || tables[0].columns.iter().map(|column| &column.0);
    names().find_map(|name| Held::by_parts(name, &values(name))).or_else(|| {
        let name = names().find(|name| hints::has(name, "fold"))?;
        let folds = Some(values(name)).filter(|folds| folds.len() > 1)?;
        Some(Held::by_value(name, folds.iter().max_by_key(|fold| (fold.len(), *fold))?))
    })
}

/// Whether each folder holds a class, and not a subject or a take.
fn are_in_class_folders(logs: &[PathBuf]) -> bool {
    let folders: BTreeSet<_> = logs.iter().filter_map(|log| log.parent()).map(name).collect();
    // Subjects and takes are numbered, and hold logs that are named after their classes.
    let letters = |name: &String| name.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
    let distinct: HashSet<_> = folders.iter().map(letters).filter(|it| !it.is_empty()).collect();
    let files: HashSet<_> = logs.iter().map(|log| name(&log.with_extension(""))).collect();
    let are_named_alike =
        files.len() < logs.len() && !files.iter().any(|it| it.contains(char::is_numeric));
    (2..logs.len()).contains(&folders.len())
        && distinct.len() == folders.len()
        && !are_named_alike
        && folders.iter().all(|folder| Part::named(folder).is_none())
}

/// A table with a row for each of some logs.
struct LabelTable {
    path: PathBuf,
    /// The columns that name the logs and their classes.
    file: String,
    label: String,
    logs: HashSet<PathBuf>,
    /// Each column, with its values in those rows.
    columns: Vec<(String, BTreeSet<String>)>,
}

/// The tables that together label most of `logs`.
fn label_tables(logs: &[PathBuf], root: &Path, beside: &[PathBuf]) -> Vec<LabelTable> {
    let folders: BTreeSet<_> = logs.iter().filter_map(|log| log.parent()).chain([root]).collect();
    let infos =
        folders.into_iter().map(|folder| folder.join(INFO_LABELS)).filter(|it| it.is_file());
    let others =
        beside.iter().filter(|path| beside.len() <= MAX_TABLES && !path.ends_with(INFO_LABELS));
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for log in logs {
        for name in [log.file_name(), log.file_stem()].into_iter().flatten() {
            by_name.entry(names::key(&name.to_string_lossy())).or_default().push(log);
        }
    }
    let (mut tables, mut covered) = (Vec::<LabelTable>::new(), HashSet::new());
    for table in infos.chain(others.cloned()).filter_map(|path| LabelTable::read(path, &by_name)) {
        let is_alike =
            tables.first().is_none_or(|it| (&it.file, &it.label) == (&table.file, &table.label));
        if is_alike && !table.logs.is_subset(&covered) {
            covered.extend(table.logs.iter().cloned());
            tables.push(table);
        }
    }
    if 2 * covered.len() > logs.len() { tables } else { Vec::new() }
}

impl LabelTable {
    fn read(path: PathBuf, logs: &HashMap<String, Vec<&PathBuf>>) -> Option<Self> {
        let (list, mut rows) = (List::read(&path, &Form::default(), &[]).ok()?, Vec::new());
        let names = &list.table.layout.names;
        let cells =
            |row: &Body<'_>| Vec::from_iter((0..names.len()).map(|at| names::key(row.cell(at))));
        list.for_each_row(|row| {
            rows.push(cells(row));
            Ok(())
        })
        .ok()?;
        let named = |cell: &String| logs.get(cell.rsplit(['/', '\\']).next()?);
        let distinct = |at: usize| {
            let cells = rows.iter().map(|row| &row[at]);
            HashSet::<_>::from_iter(cells.filter(|it| named(it).is_some())).len()
        };
        let file = (0..names.len()).rev().max_by_key(|&at| distinct(at))?;
        rows.retain(|row| named(&row[file]).is_some());
        let values = |at: usize| BTreeSet::from_iter(rows.iter().map(|row| row[at].clone()));
        let columns: Vec<_> = (0..names.len()).map(|at| (names[at].clone(), values(at))).collect();

        // Many tables give each class both a number and a name.
        let is_label = |(name, values): &&(String, BTreeSet<String>)| {
            hints::has(name, hints::LABEL)
                && *name != names[file]
                && !values.iter().all(|it| it.is_empty() || Part::named(it).is_some())
        };
        let is_numbers =
            |values: &BTreeSet<String>| values.iter().all(|it| Decimal::Point.parse(it).is_some());
        let label = columns
            .iter()
            .filter(is_label)
            .min_by_key(|(name, values)| (is_numbers(values), !hints::has(name, "label class")))?
            .0
            .clone();
        let logs =
            rows.iter().filter_map(|row| named(&row[file])).flatten().map(|&log| log.clone());
        Some(Self { path, file: names[file].clone(), label, logs: logs.collect(), columns })
    }
}
