//! A batch as a dict of NumPy arrays that borrow its storage. This is the only unsafe code.

#![allow(unsafe_code)]

use feedline::loader::{Array, Batch};
use feedline::tensor::{DType, Strings, Values};
use numpy::ndarray::{ArrayView1, ArrayViewD};
use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::errors::raise;
use crate::process::ProcessBound;

/// The `base` of a batch's arrays. When the last is freed, the loader gets the storage back.
#[pyclass(frozen, module = "feedline._native")]
struct Storage(ProcessBound<Batch>);

/// A cache of the dict's keys. Creating them for each batch would cost as much as the arrays.
#[derive(Default)]
pub struct Keys(Vec<(String, Py<PyString>)>);

impl Keys {
    /// The key for a batch's array number `place`. They must be asked for in order.
    fn get(&mut self, py: Python<'_>, place: usize, name: &str) -> &Py<PyString> {
        if self.0.get(place).is_none_or(|(known, _)| known != name) {
            self.0.truncate(place);
            self.0.push((name.to_owned(), PyString::new(py, name).unbind()));
        }
        &self.0[place].1
    }
}

pub fn to_dict<'py>(
    py: Python<'py>,
    batch: Batch,
    keys: &mut Keys,
) -> PyResult<Bound<'py, PyDict>> {
    let (storage, dict) = (Bound::new(py, Storage(ProcessBound::new(batch)))?, PyDict::new(py));
    for (place, array) in storage.get().0.get().arrays().map_err(raise)?.iter().enumerate() {
        // SAFETY: the array is one of those of the batch in `storage`.
        let values = unsafe { to_numpy(array, &storage) }?;
        dict.set_item(keys.get(py, place, array.name()), values)?;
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
            let bytes = if strings.items().all(|string| string.len() == width) {
                // SAFETY: as above.
                unsafe { lend(strings.bytes(), &[strings.len() * width], storage) }?
            } else {
                PyArray1::from_vec(py, widen(strings, width)?).into_any()
            };
            bytes.call_method1("view", (format!("S{width}"),))?.call_method1("reshape", (dims,))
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
    for (slot, string) in bytes.chunks_exact_mut(width).zip(strings.items()) {
        slot[..string.len()].copy_from_slice(string);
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
