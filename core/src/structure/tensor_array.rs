//! An array of dense tensors that are written one by one.

use core::fmt;

use super::tensor_spec::smallest;
use super::{ArraySpec, Cause, StructureError};
use crate::buffer::{Buffer, List};
use crate::tensor::{Append, Dense, Shape, Store, TensorError, Values};

/// Rows that hold no values cost their sender nothing, but each takes a slot here.
const MAX_EMPTY_ROWS: usize = 1 << 16;

/// Where one tensor of a [`TensorArray`] lies. The default is a slot not yet written.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ArraySlot(Option<(usize, Shape)>);

/// Dense tensors by index, each written once and in any order. A refused call changes nothing.
///
/// ```
/// use feedline_core::buffer::List;
/// use feedline_core::structure::{ArraySlot, ArraySpec, TensorArray};
/// use feedline_core::tensor::{DType, Dense, PartialShape};
///
/// let spec = ArraySpec::new(DType::I32, PartialShape::UNKNOWN);
/// let mut array = TensorArray::new(spec, 2, List::new([0; 4]), [ArraySlot::default(); 2])?;
/// array.write(1, Dense::vector(&[7, 8]))?;
/// assert_eq!(array.spec().element_shape.to_string(), "[2]");
/// assert_eq!(array.stack(&mut List::new([0; 4]))?.to_string(), "[[0, 0], [7, 8]]");
/// # Ok::<(), feedline_core::structure::StructureError>(())
/// ```
#[derive(Clone)]
pub struct TensorArray<S, B> {
    spec: ArraySpec,
    /// The tensors, in the order of writing.
    values: S,
    slots: List<B>,
}

impl<S: Store, B: Buffer<Item = ArraySlot>> TensorArray<S, B> {
    /// An array of `len` slots, none of them written.
    pub fn new(
        spec: ArraySpec,
        len: usize,
        mut values: S,
        slots: B,
    ) -> Result<Self, StructureError> {
        spec.element_shape.batch(None)?;
        values.reset(spec.dtype)?;
        let mut slots = List::new(slots);
        slots.append(len)?.fill(ArraySlot(None));
        Ok(Self { spec, values, slots })
    }

    /// An array of the rows of `stack`.
    pub fn from_stack<V: Values>(
        spec: ArraySpec,
        stack: Dense<V>,
        values: S,
        slots: B,
    ) -> Result<Self, StructureError>
    where
        S: Append<V>,
    {
        let rows = stack.rows()?;
        if stack.values().is_empty() && rows.len() > MAX_EMPTY_ROWS {
            return Err(TensorError::TooLarge { limit: MAX_EMPTY_ROWS }.into());
        }
        let mut array = Self::new(spec, rows.len(), values, slots)?;
        rows.enumerate().try_for_each(|(index, row)| array.write(index, row))?;
        Ok(array)
    }

    /// The spec, with what has been inferred of the element shape.
    pub fn spec(&self) -> ArraySpec {
        self.spec
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no slots.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Copies `tensor` into slot `index`. An array of dynamic size grows to reach it.
    pub fn write<V: Values>(&mut self, index: usize, tensor: Dense<V>) -> Result<(), StructureError>
    where
        S: Append<V>,
    {
        if self.spec.dynamic_size != Some(true) {
            TensorError::check_index(index, self.len())?;
        }
        if self.get(index).is_some() {
            return Err(Cause::Rewritten { index }.into());
        }
        tensor.dtype().require(self.spec.dtype)?;
        let inferred = self.spec.element_shape.merge(tensor.shape())?;
        inferred.batch(None)?;

        let missing = index.saturating_add(1).saturating_sub(self.len());
        self.slots.reserve(missing)?;
        let start = self.values.values().len();
        self.values.push_all(tensor.values())?;
        self.slots.append(missing)?.fill(ArraySlot(None));
        self.slots[index] = ArraySlot(Some((start, tensor.shape())));
        if self.spec.infer_shape == Some(true) {
            self.spec.element_shape = inferred;
        }
        Ok(())
    }

    /// The tensor in slot `index`, if that has been written.
    pub fn get(&self, index: usize) -> Option<Dense<S::Values<'_>>> {
        let (start, shape) = self.slots.get(index)?.0?;
        let values = self.values.values().slice(start..start + shape.count().ok()?)?;
        Some(Dense::trusted(values, shape))
    }

    /// All the tensors as the rows of one, with zeros for slots not written. They must have
    /// one shape, and something must tell which.
    pub fn stack<'a, 'o, O: Append<S::Values<'a>>>(
        &'a self,
        out: &'o mut O,
    ) -> Result<Dense<O::Values<'o>>, StructureError> {
        let row = self.row_shape()?;
        let fill = |out: &mut O| {
            (0..self.len()).try_for_each(|index| match self.get(index) {
                Some(tensor) => out.push_all(tensor.values()),
                None => out.push_zeros(row.count()?),
            })
        };
        Ok(Dense::write(self.spec.dtype, row.batch(self.len())?, out, fill)?)
    }

    fn row_shape(&self) -> Result<Shape, StructureError> {
        let mut row = self.spec.element_shape;
        for (index, slot) in self.slots.iter().enumerate() {
            if let Some((_, shape)) = slot.0 {
                let at_slot = |error| StructureError::from(error).under_position(index);
                row = row.merge(shape).map_err(at_slot)?;
            }
        }
        if self.is_empty() {
            return Ok(smallest(row));
        }
        let unknown = row.dims().position(|size| size.is_none());
        let unknown =
            unknown.map_or(TensorError::UnknownRank, |axis| TensorError::NotUniform { axis });
        Ok(row.to_known().ok_or(unknown)?)
    }
}

impl<S: Store, B: Buffer<Item = ArraySlot>> PartialEq for TensorArray<S, B> {
    fn eq(&self, other: &Self) -> bool {
        (self.spec, self.len()) == (other.spec, other.len())
            && (0..self.len()).all(|index| self.get(index) == other.get(index))
    }
}

impl<S: Store, B: Buffer<Item = ArraySlot>> fmt::Debug for TensorArray<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.len()).map(|index| self.get(index))).finish()
    }
}
