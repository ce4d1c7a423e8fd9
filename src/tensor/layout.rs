//! Where a tensor's elements lie in its storage.

use std::fmt;

use super::shape::{MAX_ELEMENTS, padded};
use crate::{Error, MAX_RANK, Result, Shape};

/// Shape, strides and offset, all counted in elements.
///
/// ```
/// use ascend_ops::Layout;
///
/// let column = Layout::contiguous(&[3, 4])?.select(1, 2)?;
/// assert_eq!((column.strides(), column.offset()), (&[4][..], 2));
/// assert_eq!(Vec::from_iter(column.offsets()), [2, 6, 10]);
/// # Ok::<(), ascend_ops::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    shape: Shape,
    strides: [usize; MAX_RANK],
    offset: usize,
    // Every call asks for these, so they are worked out once.
    numel: usize,
    end: usize,
    contiguous: bool,
}

impl Layout {
    /// A strided layout.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`] if `shape` and `strides` differ in rank, [`Error::RankTooHigh`], or
    /// [`Error::Overflow`].
    #[inline]
    pub fn new(shape: &[usize], strides: &[usize], offset: usize) -> Result<Self> {
        let shape = Shape::new(shape)?;
        if strides.len() != shape.len() {
            let reason = format!("shape {shape} and strides {strides:?} differ in rank");
            return Err(invalid("layout", reason));
        }
        let mut numel = 1;
        let mut last = offset;
        let mut widest = 0;
        let mut contiguous = true;
        for (&size, &stride) in shape.iter().zip(strides).rev() {
            contiguous &= size == 1 || stride == numel;
            numel *= size;
            last = last.saturating_add(stride.saturating_mul(size.saturating_sub(1)));
            widest = widest.max(stride);
        }
        if last >= MAX_ELEMENTS || widest > MAX_ELEMENTS {
            return Err(Error::Overflow {
                shape: shape.to_vec(),
            });
        }
        Ok(Self {
            shape,
            strides: padded(strides),
            offset,
            numel,
            end: if numel == 0 { 0 } else { last + 1 },
            contiguous: contiguous || numel == 0,
        })
    }

    /// The row-major layout of `shape`, at offset 0.
    ///
    /// # Errors
    ///
    /// Those of [`Shape::new`].
    #[inline]
    pub fn contiguous(shape: &[usize]) -> Result<Self> {
        Shape::new(shape).map(Self::from)
    }

    /// The size of each dimension.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The distance between neighbours along each dimension.
    #[inline]
    pub fn strides(&self) -> &[usize] {
        &self.strides[..self.shape.len()]
    }

    /// The position of the first element.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The number of elements.
    #[inline]
    pub fn numel(&self) -> usize {
        self.numel
    }

    /// How many elements a storage needs to hold this layout: 0 if it is empty.
    #[inline]
    pub fn extent(&self) -> usize {
        self.end
    }

    /// Whether the elements follow each other in row-major order, from any offset.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.contiguous
    }

    /// The position of each element in the storage, in row-major order.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        self.leading_offsets(self.shape.len(), self.numel)
    }

    /// The same positions, counted from the first element's.
    pub(crate) fn relative_offsets(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        Offsets {
            next: 0,
            ..self.leading_offsets(self.shape.len(), self.numel)
        }
    }

    /// The elements in row-major order as runs of neighbours: their length, and where each starts.
    pub(crate) fn runs(&self) -> (usize, impl ExactSizeIterator<Item = usize> + use<>) {
        let mut rank = self.shape.len();
        let mut length = 1;
        while rank > 0 && (self.shape[rank - 1] == 1 || self.strides[rank - 1] == length) {
            rank -= 1;
            length *= self.shape[rank];
        }
        (
            length,
            self.leading_offsets(rank, self.numel / length.max(1)),
        )
    }

    fn leading_offsets(&self, rank: usize, count: usize) -> Offsets {
        Offsets {
            sizes: padded(&self.shape),
            strides: self.strides,
            index: [0; MAX_RANK],
            rank,
            next: self.offset,
            remaining: count,
        }
    }

    /// The same elements, with the dimensions in the order of falling strides.
    pub(super) fn in_storage_order(&self) -> Self {
        let rank = self.shape.len();
        let mut axes: [_; MAX_RANK] = std::array::from_fn(|axis| axis);
        axes[..rank].sort_unstable_by_key(|&axis| std::cmp::Reverse(self.strides[axis]));
        self.permuted(&axes[..rank]).unwrap_or(*self)
    }

    /// `axes` are some of this layout's, each once.
    pub(super) fn permuted(&self, axes: &[usize]) -> Result<Self> {
        let mut sizes = [0; MAX_RANK];
        let mut strides = [0; MAX_RANK];
        for (to, &from) in axes.iter().enumerate() {
            sizes[to] = self.shape[from];
            strides[to] = self.strides[from];
        }
        Self::new(&sizes[..axes.len()], &strides[..axes.len()], self.offset)
    }

    /// The same elements in another shape. Strides may rule a shape out.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`], if `shape` has another number of elements or would need a copy.
    pub fn view(&self, shape: &[usize]) -> Result<Self> {
        let packed = Self::contiguous(shape)?;
        if packed.numel != self.numel {
            let reason = format!(
                "{} and {shape:?} differ in their number of elements",
                self.shape
            );
            return Err(invalid("view", reason));
        }
        if self.contiguous {
            return Ok(Self {
                offset: self.offset,
                end: self.end,
                ..packed
            });
        }
        let strides = self.strides_for(shape).ok_or_else(|| {
            invalid(
                "view",
                format!("{self} cannot become {shape:?} without a copy"),
            )
        })?;
        Self::new(shape, &strides[..shape.len()], self.offset)
    }

    /// The strides of a view of `shape`, if there are any. Old dimensions merge where their elements are
    /// evenly spaced, and are split into the new ones, innermost first.
    fn strides_for(&self, shape: &[usize]) -> Option<[usize; MAX_RANK]> {
        let dimensions = self.shape.iter().zip(self.strides()).rev();
        let mut old = dimensions.filter(|&(&size, _)| size != 1);
        let mut strides = [0; MAX_RANK];
        let mut available = 1;
        let mut step = 1;
        for (axis, &size) in shape.iter().enumerate().rev() {
            while available % size != 0 {
                let (&next_size, &next_stride) = old.next()?;
                if available == 1 {
                    step = next_stride;
                } else if next_stride != step * available {
                    return None;
                }
                available *= next_size;
            }
            strides[axis] = step;
            step *= size;
            available /= size;
        }
        Some(strides)
    }

    /// The same memory, counted in elements of `to` bits instead of `from`.
    pub(super) fn rescale(&self, from: usize, to: usize) -> Option<Self> {
        if from == to {
            return Some(*self);
        }
        let scale = |count: usize| {
            let bits = count.checked_mul(from)?;
            bits.is_multiple_of(to).then_some(bits / to)
        };
        let last = self.shape.len().checked_sub(1)?;
        if self.strides[last] != 1 && self.shape[last] > 1 {
            return None;
        }
        let mut sizes = padded(&self.shape);
        let mut strides = self.strides;
        sizes[last] = scale(sizes[last])?;
        strides[last] = 1;
        for (stride, &size) in strides[..last].iter_mut().zip(&sizes) {
            *stride = scale(*stride).or((size == 1 || self.numel == 0).then_some(1))?;
        }
        Self::new(&sizes[..=last], &strides[..=last], scale(self.offset)?).ok()
    }
}

pub(crate) fn invalid(operation: &'static str, reason: String) -> Error {
    Error::InvalidLayout { operation, reason }
}

impl From<Shape> for Layout {
    #[inline]
    fn from(shape: Shape) -> Self {
        let mut strides = [0; MAX_RANK];
        let mut stride = 1;
        for (axis, &size) in shape.iter().enumerate().rev() {
            strides[axis] = stride;
            stride *= size.max(1);
        }
        let numel = shape.numel();
        Self {
            shape,
            strides,
            offset: 0,
            numel,
            end: numel,
            contiguous: true,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.shape)?;
        if !self.contiguous {
            write!(f, " with strides {:?}", self.strides())?;
        }
        if self.offset != 0 {
            write!(f, " at offset {}", self.offset)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} with strides {:?} at offset {}",
            self.shape,
            self.strides(),
            self.offset
        )
    }
}

#[derive(Clone)]
struct Offsets {
    sizes: [usize; MAX_RANK],
    strides: [usize; MAX_RANK],
    index: [usize; MAX_RANK],
    rank: usize,
    next: usize,
    remaining: usize,
}

impl Iterator for Offsets {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.remaining = self.remaining.checked_sub(1)?;
        let current = self.next;
        let mut axis = self.rank;
        while axis > 0 {
            axis -= 1;
            self.index[axis] += 1;
            self.next += self.strides[axis];
            if self.index[axis] < self.sizes[axis] {
                break;
            }
            self.next -= self.strides[axis] * self.sizes[axis];
            self.index[axis] = 0;
        }
        Some(current)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for Offsets {}
