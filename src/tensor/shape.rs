//! The sizes of a tensor's dimensions.

use std::fmt;
use std::ops::Deref;

use crate::{Error, Result};

/// The most dimensions that a tensor can have, which is also the limit of most aclnn operators.
pub const MAX_RANK: usize = ascend_ops_spec::builtins::MAX_RANK;

/// Counts of elements stay below this, so that they fit an `i64` as bytes of the widest dtype.
pub(super) const MAX_ELEMENTS: usize = isize::MAX as usize / 16;

/// The sizes of a tensor's dimensions. The default has rank 0 and one element.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    rank: usize,
    /// Zero from `rank` on, so that the derived comparisons hold.
    sizes: [usize; MAX_RANK],
}

impl Shape {
    /// A shape with these sizes.
    ///
    /// # Errors
    ///
    /// [`Error::RankTooHigh`] above [`MAX_RANK`], and [`Error::Overflow`] if the product of the
    /// sizes overflows, zeros aside.
    #[inline]
    pub fn new(sizes: &[usize]) -> Result<Self> {
        let rank = sizes.len();
        if rank > MAX_RANK {
            return Err(Error::RankTooHigh { rank });
        }
        let product = sizes.iter().fold(1, |product: usize, &size| {
            product.saturating_mul(size.max(1))
        });
        if product > MAX_ELEMENTS {
            return Err(Error::Overflow {
                shape: sizes.into(),
            });
        }
        Ok(Self {
            rank,
            sizes: padded(sizes),
        })
    }

    /// Gives a shape of rank 0 the sizes of `parts`. If it says no, the shape must be discarded.
    #[inline]
    pub(crate) fn fill(&mut self, parts: &[&[i64]]) -> bool {
        let mut product = 1usize;
        for part in parts {
            for &size in *part {
                let (Some(slot), 0..) = (self.sizes.get_mut(self.rank), size) else {
                    return false;
                };
                *slot = size as usize;
                self.rank += 1;
                product = product.saturating_mul(size.max(1) as usize);
            }
        }
        product <= MAX_ELEMENTS
    }

    /// The number of elements.
    #[inline]
    pub fn numel(&self) -> usize {
        self.iter().product()
    }
}

/// `values`, then zeros. Unlike a copy of unknown length, this is not a call to `memcpy`.
#[inline]
pub(super) fn padded(values: &[usize]) -> [usize; MAX_RANK] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(0))
}

/// The coordinates of the element at a row-major `position`.
pub(crate) fn unravel_index(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (along, size) in index.iter_mut().zip(shape).rev() {
        *along = position % size;
        position /= size;
    }
    index
}

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.sizes[..self.rank]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &**self)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
