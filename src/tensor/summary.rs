//! A tensor's dtype, shape and contiguity in one word, so that a call can be compared with an
//! earlier one cheaply.
//!
//! | Bits | Hold |
//! |---|---|
//! | 0 | Always 1, which leaves the even words to arguments that are not tensors |
//! | 1 | Whether it is contiguous |
//! | 2..6 | The rank |
//! | 6..58 | The sizes, with an equal share of the bits each |
//! | 58..64 | The dtype |

use std::num::NonZeroU64;

use super::{DType, Layout, MAX_RANK, Tensor};

const CONTIGUOUS_SHIFT: u32 = 1;
const RANK_SHIFT: u32 = 2;
const SIZES_SHIFT: u32 = 6;
const DTYPE_SHIFT: u32 = 58;
/// The bits that each size has, by rank.
const SIZE_BITS: [u32; MAX_RANK + 1] = [0, 52, 26, 17, 13, 10, 8, 7, 6];

#[derive(Clone, Copy)]
pub(super) struct Summary(NonZeroU64);

impl Summary {
    /// `None` if a size does not fit its share of the bits.
    #[inline]
    pub(super) fn of(dtype: DType, layout: &Layout) -> Option<Self> {
        let rank = layout.shape().len();
        let mut sizes = 0;
        let mut bits_used = 0;
        for &size in layout.shape().iter() {
            sizes = sizes << SIZE_BITS[rank] | size as u64;
            bits_used |= size as u64;
        }
        let word = (dtype as u64) << DTYPE_SHIFT
            | sizes << SIZES_SHIFT
            | (rank as u64) << RANK_SHIFT
            | u64::from(layout.is_contiguous()) << CONTIGUOUS_SHIFT;
        (bits_used >> SIZE_BITS[rank] == 0).then_some(Self(NonZeroU64::MIN | word))
    }
}

impl Tensor {
    /// An odd word that two tensors share only if they agree in dtype, in shape and in being
    /// contiguous. A shape with a very long axis for its rank has none, nor has a tensor in NZ.
    #[inline]
    pub(crate) fn summary(&self) -> Option<u64> {
        self.summary.map(|summary| summary.0.get())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_field_spills_into_another() {
        let mut seen = HashSet::new();
        for (rank, bits) in SIZE_BITS.into_iter().enumerate().skip(1) {
            let largest = (1 << bits) - 1;
            for axis in 0..rank {
                for size in [2, largest, largest + 1] {
                    let mut shape = vec![1; rank];
                    shape[axis] = size;
                    for dtype in DType::ALL {
                        let tensor = Tensor::meta(dtype.to_owned(), &shape).unwrap();
                        let summary = tensor.summary();
                        assert_eq!(summary.is_some(), size <= largest, "{tensor:?}");
                        assert!(summary.is_none_or(|word| word % 2 == 1 && seen.insert(word)));
                    }
                }
            }
        }
    }

    #[test]
    fn a_transposed_square_differs() {
        let square = Tensor::meta(DType::F32, &[3, 3]).unwrap();
        assert_ne!(square.summary(), square.transpose(0, 1).unwrap().summary());
    }
}
