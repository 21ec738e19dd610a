//! A batch as a dict of NumPy arrays that borrow its storage. This is the only unsafe code.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use feedline::loader::{Array, Batch};
use feedline::tensor::{DType, Strings, Values};
use numpy::ndarray::{ArrayView1, ArrayViewD};
use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};

use crate::errors::raise;
use crate::process::ProcessBound;

/// The `base` of a batch's arrays. When the last is freed, the loader gets the storage back.
#[pyclass(frozen, module = "feedline._native")]
struct Storage(ProcessBound<Batch>);

/// The Python objects that one batch after another needs. Making them anew for each would cost as
/// much as the arrays.
#[derive(Default)]
pub struct Reused {
    /// The keys of the last batch, in order.
    keys: Vec<(String, Py<PyString>)>,
    /// A dict of those keys and `None`. A copy of it is filled without growing.
    blank: Option<Py<PyDict>>,
    /// NumPy's types for strings, by their width.
    string_types: HashMap<usize, Py<PyArrayDescr>>,
}

/// Strings of ever new widths would otherwise fill the memory with types.
const MAX_STRING_TYPES: usize = 256;

impl Reused {
    /// A dict with a key for each of `arrays`. Afterwards `self.keys` are those keys.
    fn dict_for<'py>(
        &mut self,
        py: Python<'py>,
        arrays: &[Array<'_>],
    ) -> PyResult<Bound<'py, PyDict>> {
        let names = arrays.iter().map(Array::name);
        if let Some(blank) = &self.blank
            && self.keys.iter().map(|(name, _)| name).eq(names.clone())
        {
            return blank.bind(py).copy();
        }
        let keys: Vec<_> =
            names.map(|name| (name.to_owned(), PyString::new(py, name).unbind())).collect();
        let blank = keys.iter().map(|(_, key)| (key, py.None())).into_py_dict(py)?;
        (self.keys, self.blank) = (keys, Some(blank.clone().unbind()));
        blank.copy()
    }

    fn string_type(&mut self, py: Python<'_>, width: usize) -> PyResult<&Py<PyArrayDescr>> {
        if self.string_types.len() > MAX_STRING_TYPES {
            self.string_types.clear();
        }
        Ok(match self.string_types.entry(width) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(PyArrayDescr::new(py, format!("S{width}"))?.unbind()),
        })
    }
}

pub fn to_dict<'py>(
    py: Python<'py>,
    batch: Batch,
    reused: &mut Reused,
) -> PyResult<Bound<'py, PyDict>> {
    let storage = Bound::new(py, Storage(ProcessBound::new(batch)))?;
    let arrays = storage.get().0.get().arrays().map_err(raise)?;
    let dict = reused.dict_for(py, &arrays)?;
    for (place, array) in arrays.iter().enumerate() {
        // SAFETY: the array is one of those of the batch in `storage`.
        let values = unsafe { to_numpy(array, &storage, reused) }?;
        dict.set_item(&reused.keys[place].1, values)?;
    }
    Ok(dict)
}

/// A copy of `values`, with the shape `dims`.
fn copy<'py, T: Element>(
    py: Python<'py>,
    values: &[T],
    dims: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_slice(py, values).reshape(dims)?.into_any())
}

/// # Safety
///
/// `array` must be one of the arrays of the batch in `storage`.
unsafe fn to_numpy<'py>(
    array: &Array<'_>,
    storage: &Bound<'py, Storage>,
    reused: &mut Reused,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, view) = (storage.py(), array.view());
    let (values, shape) = (view.values(), view.shape());
    let dims = shape.dims();
    match values.dtype() {
        DType::I64 if array.borrowed().is_none() => {
            copy(py, values.as_slice::<i64>().map_err(raise)?, dims)
        }
        // SAFETY: the values are borrowed from the batch.
        DType::I64 => unsafe { lend(values.as_slice::<i64>().map_err(raise)?, dims, storage) },
        // SAFETY: as above, since only integers are ever computed.
        DType::F32 => unsafe { lend(values.as_slice::<f32>().map_err(raise)?, dims, storage) },
        // Copied, since Python could write a byte that is not a valid `bool` into shared memory.
        DType::Bool => copy(py, values.as_slice::<bool>().map_err(raise)?, dims),
        _ => {
            let strings = values.as_strings().map_err(raise)?;
            let width = strings.items().map(<[u8]>::len).fold(1, usize::max);
            let bytes = if strings.len().checked_mul(width) == Some(strings.bytes().len()) {
                // SAFETY: as above.
                unsafe { lend(strings.bytes(), &[strings.len() * width], storage) }?
            } else {
                PyArray1::from_vec(py, widen(strings, width)?).into_any()
            };
            let flat =
                bytes.call_method1(intern!(py, "view"), (reused.string_type(py, width)?,))?;
            if dims.len() == 1 {
                Ok(flat)
            } else {
                flat.call_method1(intern!(py, "reshape"), (dims,))
            }
        }
    }
}

/// NumPy's strings all have one `width`, and are filled up with zeros.
fn widen(strings: Strings<'_>, width: usize) -> PyResult<Vec<u8>> {
    let (mut bytes, count) = (Vec::new(), strings.len());
    bytes.try_reserve_exact(count.saturating_mul(width)).map_err(|_| {
        PyMemoryError::new_err(format!(
            "{count} strings of up to {width} bytes; use a smaller batch"
        ))
    })?;
    bytes.resize(count * width, 0);
    let mut rest = strings.bytes();
    for (at, string) in strings.items().enumerate() {
        let slot = &mut bytes[at * width..];
        match (rest.first_chunk(), slot.first_chunk_mut::<8>()) {
            // A short string is quicker to move as a word. The next overwrites surplus zeros.
            (Some(&word), Some(slot)) if string.len() < 8 => {
                *slot =
                    (u64::from_le_bytes(word) & !(u64::MAX << (8 * string.len()))).to_le_bytes();
            }
            _ => slot[..string.len()].copy_from_slice(string),
        }
        rest = &rest[string.len()..];
    }
    Ok(bytes)
}

/// # Safety
///
/// `values` must lie in the batch in `storage`, and every bit pattern must be a `T`.
unsafe fn lend<'py, T: Element>(
    values: &[T],
    dims: &[usize],
    storage: &Bound<'py, Storage>,
) -> PyResult<Bound<'py, PyAny>> {
    let base = storage.clone().into_any();
    // SAFETY: the array keeps `storage` alive, and a batch's buffers do not move until it is
    // dropped. Python may write to them: nothing here reads the batch once its dict is made, and
    // the loader empties buffers before it uses them again.
    Ok(unsafe {
        match dims {
            // A table has dozens of vectors, and a view of known rank is quicker to make.
            [_] => PyArray1::borrow_from_array(&ArrayView1::from(values), base).into_any(),
            _ => {
                let view = ArrayViewD::from_shape(dims, values).expect("the values fill the shape");
                PyArrayDyn::borrow_from_array(&view, base).into_any()
            }
        }
    })
}
