//! Parquet files. Only the wanted columns are decoded, a page of each at a time.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::log::rows::Break;
use crate::log::source::{Block, Column, Schema, Source};
use crate::queue::threads::catching;
use crate::tensor::F16;
use crate::{Error, Result, names};

/// A block has about this many cells.
const BLOCK_CELLS: usize = 1 << 16;

const DAY: i64 = 86_400_000_000_000;

struct Parquet {
    file: SerializedFileReader<File>,
    schema: Schema,
    /// The file's columns that have one value in a row, each with its place in the file.
    columns: Vec<(usize, ColumnDescPtr)>,
    /// The next row group, and the readers and remaining rows of the current one.
    next_group: usize,
    readers: Vec<ColumnReader>,
    rows_left: usize,
    rows_read: u64,
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Source>> {
    let file = File::open(path)?;
    let file = catching(|| SerializedFileReader::new(file))?.map_err(unreadable)?;
    let all = file.metadata().file_metadata().schema_descr().columns().iter().cloned();
    let columns: Vec<_> = all.enumerate().filter(|(_, of)| of.max_rep_level() == 0).collect();
    if columns.is_empty() {
        let error = Error::data("each column of this Parquet file holds lists");
        return Err(error.with_remedy("give it a row for each frame, as `explode` does"));
    }
    let names = columns.iter().map(|(_, column)| names::key(&column.path().string())).collect();
    let schema = Schema { noun: "Parquet file", names, ..Schema::default() };
    let (next_group, readers, rows_left, rows_read) = Default::default();
    Ok(Box::new(Parquet { file, schema, columns, next_group, readers, rows_left, rows_read }))
}

impl Parquet {
    fn read_block(&mut self, places: &[usize]) -> Result<Option<Block>, ParquetError> {
        while self.rows_left == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(None);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let readers = places.iter().map(|&at| group.get_column_reader(self.columns[at].0));
            self.readers = readers.collect::<Result<_, _>>()?;
            self.rows_left = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let rows = self.rows_left.min(BLOCK_CELLS.div_ceil(places.len().max(1)));
        let readers = self.readers.iter_mut().zip(places);
        let columns = readers.map(|(reader, &at)| read_column(reader, &self.columns[at].1, rows));
        let (columns, first) = (columns.collect::<Result<_, _>>()?, self.rows_read);
        (self.rows_left, self.rows_read) = (self.rows_left - rows, first + rows as u64);
        Ok(Some(Block { after: Break::None, first, columns }))
    }
}

impl Source for Parquet {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, places: &[usize]) -> Result<Option<Block>> {
        catching(|| self.read_block(places))?.map_err(unreadable)
    }

    fn share_read(&self) -> f64 {
        self.rows_read as f64 / self.file.metadata().file_metadata().num_rows().max(1) as f64
    }
}

fn read_column(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Column, ParquetError> {
    let is_unsigned =
        [ConvertedType::UINT_32, ConvertedType::UINT_64].contains(&column.converted_type());
    let of_integers = |cells: Vec<Option<i64>>| match (nanoseconds(column), decimal_scale(column)) {
        (Some(unit), _) => Column::Time(cells.iter().map(|&it| it?.checked_mul(unit)).collect()),
        (_, Some(scale)) => Column::Float64(
            cells.iter().map(|it| it.map_or(f64::NAN, |it| it as f64 / scale)).collect(),
        ),
        _ => Column::Integer(cells),
    };
    let of_bytes =
        |cells: Vec<Option<&[u8]>>| match (column.logical_type_ref(), decimal_scale(column)) {
            (_, Some(scale)) => Column::Float64(
                cells.iter().map(|it| it.map_or(f64::NAN, signed) / scale).collect(),
            ),
            (Some(LogicalType::Float16), _) => {
                let half = |bytes: &[u8]| {
                    Some(F16::from_bits(u16::from_le_bytes(bytes.try_into().ok()?)).into())
                };
                Column::Float32(
                    cells.iter().map(|it| it.and_then(half).unwrap_or(f32::NAN)).collect(),
                )
            }
            _ => Column::Text(cells.iter().map(|it| text(it.unwrap_or_default())).collect()),
        };
    Ok(match reader {
        ColumnReader::BoolColumnReader(reader) => {
            Column::Integer(cells(reader, column, rows)?.map(|it| it.map(i64::from)).collect())
        }
        ColumnReader::Int32ColumnReader(reader) => {
            let widen = |it: i32| if is_unsigned { (it as u32).into() } else { it.into() };
            of_integers(cells(reader, column, rows)?.map(|it| it.map(widen)).collect())
        }
        ColumnReader::Int64ColumnReader(reader) => {
            let fits = |it: &i64| !is_unsigned || *it >= 0;
            of_integers(cells(reader, column, rows)?.map(|it| it.filter(fits)).collect())
        }
        ColumnReader::Int96ColumnReader(reader) => {
            Column::Time(cells(reader, column, rows)?.map(|it| Some(it?.to_nanos())).collect())
        }
        ColumnReader::FloatColumnReader(reader) => {
            Column::Float32(cells(reader, column, rows)?.map(|it| it.unwrap_or(f32::NAN)).collect())
        }
        ColumnReader::DoubleColumnReader(reader) => {
            Column::Float64(cells(reader, column, rows)?.map(|it| it.unwrap_or(f64::NAN)).collect())
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            let cells: Vec<_> = cells(reader, column, rows)?.collect();
            of_bytes(cells.iter().map(|it| Some(it.as_ref()?.data())).collect())
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            let cells: Vec<_> = cells(reader, column, rows)?.collect();
            of_bytes(cells.iter().map(|it| Some(it.as_ref()?.data())).collect())
        }
    })
}

/// The next `rows` cells of `column`.
fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<impl Iterator<Item = Option<T::T>> + use<T>, ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 < rows {
        return Err(ParquetError::EOF(format!("`{}` has too few rows", column.name())));
    }
    // Only cells that are not null have a value. A column that cannot be null has no levels.
    let (present, mut values) = (column.max_def_level(), values.into_iter());
    let has_value = move |row| levels.get(row).is_none_or(|&level| level == present);
    Ok((0..rows).map(move |row| has_value(row).then(|| values.next()).flatten()))
}

/// The unit of `column`, if it holds dates or times.
fn nanoseconds(column: &ColumnDescriptor) -> Option<i64> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Time(of) | LogicalType::Timestamp(of)), _) => Some(match of.unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        }),
        (_, ConvertedType::DATE) => Some(DAY),
        (_, ConvertedType::TIME_MILLIS | ConvertedType::TIMESTAMP_MILLIS) => Some(1_000_000),
        (_, ConvertedType::TIME_MICROS | ConvertedType::TIMESTAMP_MICROS) => Some(1000),
        _ => None,
    }
}

/// What the stored integers of `column` are divided by, if it holds decimals.
fn decimal_scale(column: &ColumnDescriptor) -> Option<f64> {
    let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
    is_decimal.then(|| libm::pow(10.0, column.type_scale().into()))
}

/// Bytes that are not UTF-8 are escaped, so that different ones stay different.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string().into(), Cow::from)
}

/// The big-endian two's complement number in `bytes`.
fn signed(bytes: &[u8]) -> f64 {
    let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1.0 } else { 0.0 };
    bytes.iter().fold(sign, |number, &byte| number * 256.0 + f64::from(byte))
}

fn unreadable(error: ParquetError) -> Error {
    let error = Error::data(format!("the Parquet file cannot be read ({error})"));
    match error.to_string().contains("brotli") {
        true => error.with_remedy("save it with Snappy, Zstandard, gzip or LZ4 compression"),
        false => error,
    }
}
