use core::fmt;

use super::locate::{Found, Locator, sole, split_field};
use super::view::{Entry, Run};
use super::{
    ColumnSpec, FeatureColumn, FeatureKind, FeatureView, ParseError, Problem, Varints, field,
};
use crate::buffer::{Buffer, TooSmall};
use crate::tensor::{Append, AppendSlots, Index, Store, Strings, TensorError, Values};
use crate::wire::{Cursor, Fault};

/// Parses Examples or SequenceExamples straight into the columns of a batch.
///
/// Features that no spec names are passed over unread.
///
/// ```
/// use feedline_core::format::example::{FeatureColumn, ColumnSpec, FeatureKind, Parser};
/// use feedline_core::wire::Portable;
///
/// let specs = [
///     ColumnSpec::varying("a", FeatureKind::Int, []),
///     ColumnSpec::fixed("b", FeatureKind::Float, [2]).with_default(&[0.5f32][..]),
/// ];
/// let mut columns = specs.map(|_| FeatureColumn::new([0; 8], [], [[0i32; 4]; 2]));
/// let mut parser = Parser::new(&specs, &mut columns, Portable)?;
/// parser.push(b"\x0a\x0e\x0a\x0c\x0a\x01a\x12\x07\x1a\x05\x0a\x03\x01\xac\x02")?;
/// parser.push(b"")?;
/// assert_eq!(columns[0].view()?.to_string(), "[[1, 300], []]");
/// assert_eq!(columns[1].view()?.values().as_slice::<f32>()?, [0.5; 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Parser<'p, W, O, S, V> {
    locator: Locator<'p, W, O, S>,
    varints: V,
    rows: usize,
}

impl<'p, W, O, S, V> Parser<'p, W, O, S, V>
where
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    S: Buffer<Item: Index>,
    V: Varints,
{
    /// Empties a column for each of `specs`, in order.
    pub fn new(
        specs: &'p [ColumnSpec<'p>],
        columns: &'p mut [FeatureColumn<W, O, S>],
        varints: V,
    ) -> Result<Self, ParseError> {
        let too_few = TensorError::from(TooSmall { needed: specs.len(), capacity: columns.len() });
        let too_few = ParseError { column: None, problem: too_few.into() };
        let columns = columns.get_mut(..specs.len()).ok_or(too_few)?;
        for (index, (column, spec)) in columns.iter_mut().zip(specs).enumerate() {
            column.reset(spec).map_err(|error| in_column(index, error.into()))?;
        }
        let locator = Locator::new(specs, columns);
        let locator = locator.map_err(|index| in_column(index, Problem::Repeated))?;
        Ok(Self { locator, varints, rows: 0 })
    }

    /// Adds one record as a row of every column. A refused record adds nothing.
    pub fn push(&mut self, record: &[u8]) -> Result<(), ParseError> {
        if let Err(error) = self.locator.locate(record) {
            return Err(self.undo(ParseError { column: None, problem: error.into() }));
        }
        self.add_row(|column, spec, varints| column.read_row(spec, record, varints))
    }

    /// Adds `record` itself, unparsed, to columns that each take one string.
    ///
    /// No part of the API: public for `feedline`.
    #[doc(hidden)]
    pub fn push_raw(&mut self, record: &[u8]) -> Result<(), ParseError> {
        self.add_row(|column, spec, _| {
            column.values.push_all(Strings::one(record))?;
            column.close_feature(spec, 1)?;
            if spec.per_step { Ok(column.close_row(spec)?) } else { Ok(()) }
        })
    }

    /// Adds a row that stands for no record: zeros where the size is fixed, and else nothing.
    pub fn push_blank(&mut self) -> Result<(), ParseError> {
        self.add_row(|column, spec, _| {
            if spec.varying || spec.per_step {
                return Ok(column.close_row(spec)?);
            }
            column.items += 1;
            Ok(column.values.push_zeros(column.item_len)?)
        })
    }

    #[inline(always)]
    fn add_row(
        &mut self,
        mut add: impl FnMut(&mut FeatureColumn<W, O, S>, &ColumnSpec<'_>, &V) -> Result<(), Problem>,
    ) -> Result<(), ParseError> {
        let columns = self.locator.columns.iter_mut().zip(self.locator.specs);
        for (index, (column, spec)) in columns.enumerate() {
            if let Err(problem) = add(column, spec, &self.varints) {
                return Err(self.undo(in_column(index, problem)));
            }
            column.rows += 1;
        }
        self.rows += 1;
        Ok(())
    }

    #[cold]
    fn undo(&mut self, error: ParseError) -> ParseError {
        self.locator.forget();
        self.locator.columns.iter_mut().for_each(|column| column.truncate(self.rows));
        error
    }
}

fn in_column(index: usize, problem: Problem) -> ParseError {
    ParseError { column: Some(index), problem }
}

impl<W, O, S> FeatureColumn<W, O, S>
where
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    S: Buffer<Item: Index>,
{
    #[inline(always)]
    fn read_row(
        &mut self,
        spec: &ColumnSpec<'_>,
        record: &[u8],
        varints: &impl Varints,
    ) -> Result<(), Problem> {
        let Found::Number(bits) = self.lookup.found else {
            return self.read_found(spec, record, varints);
        };
        self.lookup.found = Found::Nothing;
        match spec.kind {
            FeatureKind::Int => self.values.push_number(bits.to_le_bytes())?,
            _ => self.values.push_number((bits as u32).to_le_bytes())?,
        }
        self.items += 1;
        Ok(())
    }

    /// Reads whatever else `record` has for this column.
    #[inline(never)]
    fn read_found(
        &mut self,
        spec: &ColumnSpec<'_>,
        record: &[u8],
        varints: &impl Varints,
    ) -> Result<(), Problem> {
        let Found::Entry { range, value } = core::mem::take(&mut self.lookup.found) else {
            return self.read_entry(spec, None, varints);
        };
        if let Some(start) = value
            && let Some(count) = self.read_usual(spec, &record[start..range.end], varints)
        {
            return self.close_feature(spec, count);
        }
        // Fall back to the general reader, which also reports any error.
        self.values.truncate(self.items * self.item_len);
        let mut entry = Cursor::new(&record[..range.end]);
        entry.bytes(range.start)?;
        self.read_entry(spec, Some(Entry::new(entry)?), varints)
    }

    /// Adds the values of a Feature in the usual encoding, and counts them.
    #[inline(always)]
    fn read_usual(
        &mut self,
        spec: &ColumnSpec<'_>,
        feature: &[u8],
        varints: &impl Varints,
    ) -> Option<usize> {
        let mut list = sole(feature, spec.kind as u32)?;
        let mut count = 0;
        while !list.is_empty() {
            let run;
            (run, list) = split_field(list, field::ITEM)?;
            count += self.read_packed(spec.kind, run, varints).ok()??;
        }
        Some(count)
    }

    /// Adds a string or packed numbers, and counts them. `None` if they are malformed.
    #[inline(always)]
    fn read_packed(
        &mut self,
        kind: FeatureKind,
        bytes: &[u8],
        varints: &impl Varints,
    ) -> Result<Option<usize>, TensorError> {
        Ok(match kind {
            FeatureKind::Bytes => self.values.push_string(bytes).map(|()| Some(1))?,
            FeatureKind::Float if !bytes.len().is_multiple_of(4) => None,
            FeatureKind::Float => {
                let slots: &mut [f32] = self.values.push_slots(bytes.len() / 4)?;
                varints.copy_floats(bytes, bytemuck::cast_slice_mut(slots));
                Some(slots.len())
            }
            FeatureKind::Int => {
                let count = varints.count(bytes);
                varints.decode(bytes, self.values.push_slots(count)?).then_some(count)
            }
        })
    }

    #[inline(never)]
    fn read_entry(
        &mut self,
        spec: &ColumnSpec<'_>,
        entry: Option<Entry<'_>>,
        varints: &impl Varints,
    ) -> Result<(), Problem> {
        match entry {
            Some(entry) if spec.per_step => {
                entry.steps().try_for_each(|step| self.read_feature(spec, &step?, varints))?;
                Ok(self.close_row(spec)?)
            }
            Some(entry) => self.read_feature(spec, &entry.feature()?, varints),
            None if spec.varying || (spec.per_step && spec.optional) => Ok(self.close_row(spec)?),
            None if spec.per_step => Err(Problem::Missing),
            None => self.read_default(spec, Problem::Missing),
        }
    }

    fn read_feature(
        &mut self,
        spec: &ColumnSpec<'_>,
        feature: &FeatureView<'_>,
        varints: &impl Varints,
    ) -> Result<(), Problem> {
        match feature.kind() {
            None if !spec.varying => return self.read_default(spec, Problem::Unset),
            Some(found) if found != spec.kind => {
                return Err(Problem::Kind { expected: spec.kind, found });
            }
            _ => {}
        }
        let mut count = 0;
        for run in feature.runs(spec.kind) {
            let Run { alone, packed } = run?;
            count += match (alone, spec.kind) {
                (Some(int), FeatureKind::Int) => {
                    self.values.push_all(&[int as i64][..]).map(|()| 1)?
                }
                (Some(bits), _) => {
                    self.values.push_all(&[f32::from_bits(bits as u32)][..]).map(|()| 1)?
                }
                (None, kind) => {
                    self.read_packed(kind, packed.rest(), varints)?.ok_or_else(|| {
                        feature.count().err().unwrap_or(packed.malformed(Fault::Truncated))
                    })?
                }
            };
        }
        self.close_feature(spec, count)
    }

    fn read_default(&mut self, spec: &ColumnSpec<'_>, otherwise: Problem) -> Result<(), Problem> {
        let default = spec.default.ok_or(otherwise)?;
        let times = if default.len() == 1 { self.item_len } else { 1 };
        (0..times).try_for_each(|_| self.values.push_all(default))?;
        self.close_feature(spec, self.item_len)
    }

    /// Takes the last `found` values as one feature: a row, or one step of a row.
    #[inline(always)]
    fn close_feature(&mut self, spec: &ColumnSpec<'_>, found: usize) -> Result<(), Problem> {
        let item_len = self.item_len;
        if !spec.varying {
            self.items += 1;
            return (found == item_len)
                .then_some(())
                .ok_or(Problem::Count { expected: item_len, found });
        }
        self.items += match item_len {
            1 => found,
            _ if found.is_multiple_of(item_len) => found.checked_div(item_len).unwrap_or(0),
            _ => return Err(Problem::PartialItem { item_len, found }),
        };
        Ok(self.close(usize::from(spec.per_step), self.items)?)
    }

    /// Ends the outermost `?` dimension.
    fn close_row(&mut self, spec: &ColumnSpec<'_>) -> Result<(), TensorError> {
        let has_two = spec.varying && spec.per_step;
        self.close(0, if has_two { self.splits[1].len() - 1 } else { self.items })
    }
}

impl<W, O, S, V> fmt::Debug for Parser<'_, W, O, S, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let specs = &self.locator.specs;
        f.debug_struct("Parser").field("specs", specs).field("rows", &self.rows).finish()
    }
}
