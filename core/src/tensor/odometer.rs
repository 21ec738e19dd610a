use super::Shape;

/// Steps through the indices of a shape in row-major order, without dividing.
pub(super) struct Odometer {
    shape: Shape,
    index: Shape,
}

impl Odometer {
    pub(super) fn new(shape: Shape) -> Self {
        let mut index = shape;
        index.dims_mut().fill(0);
        Self { shape, index }
    }

    #[inline]
    pub(super) fn index(&self) -> &[usize] {
        self.index.dims()
    }

    /// Moves to the next index; from the last, to the first.
    #[inline]
    pub(super) fn advance(&mut self) {
        for (coordinate, &dim) in self.index.dims_mut().iter_mut().zip(self.shape.dims()).rev() {
            *coordinate += 1;
            if *coordinate < dim {
                return;
            }
            *coordinate = 0;
        }
    }
}
