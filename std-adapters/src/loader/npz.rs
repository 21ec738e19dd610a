//! A batch as NumPy arrays.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use npyz::WriterBuilder;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::{Batch, Remainder};
use crate::files::Draft;
use crate::tensor::{AnyTensor, AnyValues, DType, Dense, Values};
use crate::{Error, Result};

impl Batch {
    /// Writes the batch as an `.npz` file, which appears whole or not at all.
    ///
    /// | Feature `f` | Arrays |
    /// |---|---|
    /// | dense | `f` |
    /// | padded | `f`, `f.lengths` |
    /// | ragged | `f.values`, `f.row_splits`, and `f.row_splits.1` and so on for inner partitions |
    /// | sparse | `f.indices`, `f.values`, `f.dense_shape` |
    ///
    /// [`Remainder::Pad`] adds `.mask`. Strings have NumPy's type `S`, which drops zero bytes at
    /// their end; an array in which a string has any comes with each one's length, in `….sizes`.
    pub fn save_npz(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let mut archive = Archive(ZipWriter::new_stream(Draft::create(path)?));
        for name in self.features().iter().map(|feature| feature.name()) {
            archive
                .add_feature(name, self.get(name)?, self.lengths(name).ok())
                .map_err(Error::io(path))?;
        }
        if self.plan().settings.remainder == Remainder::Pad {
            archive.add_vector(".mask", self.mask()).map_err(Error::io(path))?;
        }
        let written = archive.0.finish().map_err(|error| Error::io(path)(error.into()))?;
        written.into_inner().finish()?.publish()
    }
}

struct Archive<W: Write>(ZipWriter<StreamWriter<W>>);

impl<W: Write> Archive<W> {
    fn add_feature(
        &mut self,
        name: &str,
        tensor: AnyTensor<'_>,
        lengths: Option<&[i64]>,
    ) -> io::Result<()> {
        let part = |part: &str| format!("{name}.{part}");
        match tensor {
            AnyTensor::Dense(dense) => self.add_dense(name, dense)?,
            AnyTensor::Ragged(ragged) => {
                self.add_dense(&part("values"), ragged.flat_values())?;
                for (depth, partition) in ragged.partitions().iter().enumerate() {
                    let suffix = if depth == 0 { String::new() } else { format!(".{depth}") };
                    let splits: Vec<_> = partition.splits().collect();
                    self.add_vector(&(part("row_splits") + &suffix), &splits[..])?;
                }
            }
            AnyTensor::Sparse(sparse) => {
                let shape: Vec<_> = sparse.shape().dims().iter().map(|&dim| dim as i64).collect();
                self.add(&part("indices"), sparse.indices().erase(), &[sparse.len(), shape.len()])?;
                self.add_vector(&part("values"), sparse.values())?;
                self.add_vector(&part("dense_shape"), &shape[..])?;
            }
            _ => return Err(io::ErrorKind::Unsupported.into()),
        }
        lengths.map_or(Ok(()), |lengths| self.add_vector(&part("lengths"), lengths))
    }

    fn add_vector(&mut self, name: &str, values: impl Values) -> io::Result<()> {
        self.add(name, values.erase(), &[values.len()])
    }

    fn add_dense(&mut self, name: &str, dense: Dense<AnyValues<'_>>) -> io::Result<()> {
        self.add(name, dense.values(), dense.shape().dims())
    }

    fn add(&mut self, name: &str, values: AnyValues<'_>, dims: &[usize]) -> io::Result<()> {
        let Ok(strings) = values.as_strings() else {
            return match values.dtype() {
                DType::F32 => {
                    self.write(name, "<f4", dims, values.as_slice::<f32>().unwrap_or(&[]))
                }
                DType::I64 => {
                    self.write(name, "<i8", dims, values.as_slice::<i64>().unwrap_or(&[]))
                }
                _ => self.write(name, "|b1", dims, values.as_slice::<bool>().unwrap_or(&[])),
            };
        };
        let width = strings.items().map(<[u8]>::len).fold(1, usize::max);
        self.write(name, &format!("|S{width}"), dims, strings.items())?;
        if strings.items().any(|string| string.ends_with(&[0])) {
            let sizes: Vec<_> = strings.items().map(|string| string.len() as i64).collect();
            self.write(&format!("{name}.sizes"), "<i8", dims, &sizes)?;
        }
        Ok(())
    }

    fn write<'a, T: npyz::Serialize + ?Sized + 'a>(
        &mut self,
        name: &str,
        dtype: &str,
        dims: &[usize],
        items: impl IntoIterator<Item = &'a T>,
    ) -> io::Result<()> {
        let dtype = npyz::DType::Plain(dtype.parse().map_err(io::Error::other)?);
        let shape: Vec<_> = dims.iter().map(|&dim| dim as u64).collect();
        self.0.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
        let file = BufWriter::with_capacity(1 << 16, &mut self.0);
        let mut array =
            npyz::WriteOptions::new().dtype(dtype).shape(&shape).writer(file).begin_nd()?;
        items.into_iter().try_for_each(|item| array.push(item))?;
        array.finish()
    }
}
