//! A batch as a dict of NumPy arrays that borrow its storage. This is the only unsafe code.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr;

use feedline::loader::{Array, Batch};
use feedline::tensor::{DType, Strings, Values};
use numpy::npyffi::{self, PY_ARRAY_API};
use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDescrMethods, PyArrayMethods, dtype};
use pyo3::exceptions::PyMemoryError;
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
    let flat = PyArray1::from_slice(py, values);
    Ok(if dims.len() == 1 { flat.into_any() } else { flat.reshape(dims)?.into_any() })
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
    let (dims, mut owner) = (shape.dims(), storage.clone().into_any());
    let (data, dtype): (*const u8, _) = match values.dtype() {
        DType::I64 if array.borrowed().is_none() => {
            return copy(py, values.as_slice::<i64>().map_err(raise)?, dims);
        }
        DType::I64 => (values.as_slice::<i64>().map_err(raise)?.as_ptr().cast(), dtype::<i64>(py)),
        DType::F32 => (values.as_slice::<f32>().map_err(raise)?.as_ptr().cast(), dtype::<f32>(py)),
        // Copied, since Python could write a byte that is not a valid `bool` into shared memory.
        DType::Bool => return copy(py, values.as_slice::<bool>().map_err(raise)?, dims),
        _ => {
            let strings = values.as_strings().map_err(raise)?;
            let width = strings.items().map(<[u8]>::len).fold(1, usize::max);
            let mut data = strings.bytes().as_ptr();
            if strings.len().checked_mul(width) != Some(strings.bytes().len()) {
                let widened = PyArray1::from_vec(py, widen(strings, width)?);
                (data, owner) = (widened.data().cast_const(), widened.into_any());
            }
            (data, reused.string_type(py, width)?.bind(py).clone())
        }
    };
    // SAFETY: only integers are ever computed, so `data` is in `widened` or in the batch, whose
    // buffers do not move until it is dropped. Python may write to them: nothing here reads the
    // batch once its dict is made, and the loader empties buffers before it uses them again.
    unsafe { lend(owner, data, dtype, dims) }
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

/// An array that keeps `owner` alive. The numpy crate's way goes through a view with strides, and
/// has no type for strings, which is slow for a table's dozens of small arrays.
///
/// # Safety
///
/// For as long as `owner` lives, `data` must be a writable array of `dims`, in C order, and every
/// bit pattern must be a `dtype`.
unsafe fn lend<'py>(
    owner: Bound<'py, PyAny>,
    data: *const u8,
    dtype: Bound<'py, PyArrayDescr>,
    dims: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let py = owner.py();
    // SAFETY: NumPy only reads `dims`, which are at most `isize::MAX` in any dense tensor. The two
    // calls take over the references to `dtype` and `owner`, even if they fail.
    unsafe {
        let array = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            npyffi::get_type_object(py, npyffi::NpyTypes::PyArray_Type),
            dtype.into_dtype_ptr(),
            dims.len() as _,
            dims.as_ptr().cast_mut().cast(),
            ptr::null_mut(),
            data.cast_mut().cast(),
            npyffi::NPY_ARRAY_WRITEABLE,
            ptr::null_mut(),
        );
        let array = Bound::from_owned_ptr_or_err(py, array)?;
        match PY_ARRAY_API.PyArray_SetBaseObject(py, array.as_ptr().cast(), owner.into_ptr()) {
            0 => Ok(array),
            _ => Err(PyErr::fetch(py)),
        }
    }
}
