//! Opens tables of labels, and finds the logs that each of their rows is about.

use std::path::Path;
use std::sync::Arc;

use super::intervals::Entry;
use super::log_index::{FILE_FIELD, LogIndex, stem};
use crate::build::keys::Labels;
use crate::build::logs::{Logs, name_of};
use crate::log::{Body, List};
use crate::recipe::Annotations;
use crate::recipe::path_pattern::{Fields, PathPattern};
use crate::{Finding, FindingKind, Place, Result, names};

/// What all the tables of a build share.
pub(super) struct Tables<'a> {
    logs: &'a Logs<'a>,
    settings: &'a Annotations,
    own_pattern: Option<PathPattern>,
    logs_pattern: Option<PathPattern>,
    pub index: LogIndex<'a>,
    /// The labels are checked here, where an error can name their table.
    labels: Labels,
    entries: usize,
    /// The row before, which is mostly about the same logs.
    latest: Option<Row>,
}

pub(super) struct Table {
    pub list: List,
    path: Arc<Path>,
    /// Its path from the recipe's folder.
    pub name: String,
    /// What its path says of the logs that it is for, and the columns that say more.
    pub path_fields: Fields,
    field_columns: Vec<(String, usize)>,
    label: usize,
}

/// What a row says of its logs, those that fit best, and a measure of how well.
#[derive(Clone)]
pub(super) struct Row {
    pub fields: Fields,
    pub logs: Vec<usize>,
    pub nearness: usize,
}

impl<'a> Tables<'a> {
    pub fn new(logs: &'a Logs<'a>, settings: &'a Annotations) -> Result<Self> {
        Ok(Self {
            logs,
            settings,
            own_pattern: settings.pattern()?,
            logs_pattern: logs.settings.input.pattern()?,
            index: LogIndex::new(&logs.files),
            labels: Labels::new(logs.settings)?,
            entries: 0,
            latest: None,
        })
    }

    pub fn open(&mut self, path: &Path) -> Result<Table> {
        let Annotations { start, end, at, label, file, .. } = self.settings;
        let wanted: Vec<_> = [start, end, at, file].into_iter().flatten().chain([label]).collect();
        let list = List::read(path, &self.settings.form()?, &wanted)?;
        let mut field_columns = Vec::new();
        // A field that is named as the label is what the table is there to give.
        for name in self.logs_pattern.iter().flat_map(|of| &of.names).filter(|&it| it != label) {
            field_columns.extend(list.table.find(name)?.map(|column| (name.clone(), column)));
        }
        let file = match file {
            Some(name) => Some(list.table.require(name, "file")?),
            None => list.table.find(FILE_FIELD)?,
        };
        field_columns.extend(file.map(|column| (FILE_FIELD.to_owned(), column)));

        // If no column identifies the log, match logs by the table's own path.
        let by_path = || match self.logs_pattern.as_ref().and_then(|of| of.fields_of(path).ok()) {
            Some(fields) => fields,
            None if self.logs.files.len() == 1 => Fields::new(),
            None => Fields::from([(FILE_FIELD.to_owned(), stem(&path.to_string_lossy()))]),
        };
        let own_fields = self.own_pattern.as_ref().map(|of| of.fields_of(path)).transpose()?;
        let path_fields =
            own_fields.or_else(|| field_columns.is_empty().then(by_path)).unwrap_or_default();
        let (name, label) = (name_of(path, &self.logs.folder), list.table.require(label, "label")?);
        self.latest = None;
        Ok(Table { list, path: path.into(), name, path_fields, field_columns, label })
    }

    pub fn logs_of(&mut self, table: &Table, row: &Body<'_>) -> Row {
        let mut fields = table.path_fields.clone();
        let cells = table.field_columns.iter().map(|(name, at)| (name.clone(), row.cell(*at)));
        fields.extend(cells.map(|(name, cell)| (name, names::key(cell))));
        let known = self.latest.take().filter(|latest| latest.fields == fields);
        let found = known.unwrap_or_else(|| {
            let (logs, nearness) = self.index.nearest(&fields, &table.name);
            Row { fields, logs, nearness }
        });
        self.latest.insert(found).clone()
    }

    /// Reads and checks the label of `row`.
    pub fn entry(&mut self, table: &Table, row: &Body<'_>) -> Result<Entry> {
        if let Some(fault) = names::key_fault(row.cell(table.label)) {
            return Err(row.bad_cell(table.label, &fault));
        }
        let (label, line) = (names::key(row.cell(table.label)), row.record().line);
        let place = Place::Cell { line, column: table.label + 1 };
        self.labels.number(&label).map_err(|error| error.at(place))?;
        self.entries += 1;
        Ok(Entry { number: self.entries - 1, label, table: table.path.clone(), line })
    }

    /// A finding if `entry` names a file, and several `logs` go by that name.
    pub fn namesakes(&self, entry: &Entry, fields: &Fields, logs: &[usize]) -> Option<Finding> {
        (logs.len() > 1 && fields.contains_key(FILE_FIELD)).then(|| {
            let logs = names::list(logs.iter().map(|&log| self.logs.files[log].name.as_str()));
            let error = entry.error(format!("this row would label each of {logs}"));
            let remedy = "put each table in its log's folder, or give the log's whole path in a column `file`";
            FindingKind::StrayIntervals.of_error(error.with_remedy(remedy))
        })
    }
}
