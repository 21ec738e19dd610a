//! Finds the columns of a source that a request names.

use std::cell::OnceCell;

use super::rows::Request;
use super::source::Schema;
use super::uses::{Header, Uses};
use crate::names::{self, Lookup};
use crate::{Error, Result};

/// The columns to read.
pub(super) struct Selection {
    /// Their places in the source, and their names.
    pub places: Vec<usize>,
    pub names: Vec<String>,
    /// Each use is a place in `places`, and so in a block.
    pub uses: Uses,
}

impl Selection {
    pub fn new(schema: &Schema, request: &Request) -> Result<Self> {
        let is_table = schema.channels.is_none();
        let names = match request.form.columns.as_ref().filter(|_| is_table) {
            Some(names) if names.len() != schema.names.len() => {
                return Err(Error::config(format!(
                    "`columns` has {} names, and the {} has {} columns",
                    names.len(),
                    schema.noun,
                    schema.names.len()
                )));
            }
            renamed => renamed.unwrap_or(&schema.names),
        };
        let header = Names { schema, names, lookup: OnceCell::new() };
        let (places, uses) = match is_table {
            true => Uses::of_table(&header, request)?.compacted(),
            false => Uses::of_channels(&header, &request.channels)?.compacted(),
        };
        Ok(Self { names: places.iter().map(|&at| names[at].clone()).collect(), places, uses })
    }
}

struct Names<'a> {
    schema: &'a Schema,
    names: &'a [String],
    /// Made only for a name that is not exactly a column's, since clips come by the thousand.
    lookup: OnceCell<Lookup>,
}

impl Header for Names<'_> {
    fn width(&self) -> usize {
        self.names.len()
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        let mut found: Vec<_> = (0..self.width()).filter(|&at| self.names[at] == name).collect();
        if found.is_empty() {
            found = self.lookup.get_or_init(|| Lookup::new(self.names)).find(name).to_vec();
        }
        match found[..] {
            [first, second, ..] if self.schema.channels.is_none() => {
                let cause = format!("`{name}` could be column {} or {}", first + 1, second + 1);
                Err(Error::data(cause).with_remedy("rename them with `columns` under [input]"))
            }
            _ => Ok(found.first().copied()),
        }
    }

    fn require(&self, name: &str, key: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            let (noun, known) = (self.schema.noun, names::list(self.names.iter().map(|it| &**it)));
            Error::data(match self.schema.channels {
                Some(_) => format!("the {noun} has no channel `{name}`, only {known}"),
                None => {
                    format!("there is no column `{name}`, which `{key}` names; there are {known}")
                }
            })
        })
    }
}
