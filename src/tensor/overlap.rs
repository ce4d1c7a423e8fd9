//! Whether strided views share memory.
//!
//! Views whose address ranges meet may still interleave, as two column blocks of a matrix do.
//! They share a byte if a sum of bounded multiples of their strides can bridge their distance.

use std::ops::Range;

use arrayvec::ArrayVec;

use crate::{DType, Layout, MAX_RANK, Tensor};

/// A search that takes more steps than this counts as an overlap.
const SEARCH_BUDGET: usize = 1 << 16;

impl Tensor {
    /// Whether the two share memory. Interleaved 4-bit views always count as sharing.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Tensor) -> bool {
        self.addresses.start < other.addresses.end
            && other.addresses.start < self.addresses.end
            && self.shares_bytes_with(other)
    }

    /// From the view's first byte to its last. Views overlap only if these ranges meet.
    #[inline]
    pub(crate) fn addresses(&self) -> Range<usize> {
        self.addresses.start..self.addresses.end
    }

    /// Whether two elements lie at the same address.
    #[inline]
    pub(crate) fn overlaps_itself(&self) -> bool {
        !self.layout.is_contiguous() && repeats_an_offset(&self.layout)
    }

    #[cold]
    fn shares_bytes_with(&self, other: &Tensor) -> bool {
        if self.dtype == DType::Int4 || other.dtype == DType::Int4 || self.is_nz || other.is_nz {
            return true;
        }
        // Count forwards from the first byte of one view, and backwards from the last of the other.
        let mut sum = Sum::default();
        for tensor in [self, other] {
            let width = tensor.dtype.bytes_for(1);
            sum.add(1, width - 1);
            for (&size, &stride) in tensor.shape().iter().zip(tensor.layout.strides()) {
                sum.add(stride * width, size - 1);
            }
        }
        sum.can_equal(other.addresses.end - 1 - self.addresses.start)
    }
}

fn repeats_an_offset(layout: &Layout) -> bool {
    let ordered = layout.in_storage_order();
    let dimensions = ordered.shape().iter().zip(ordered.strides()).rev();
    let mut inner = Sum::default();
    let mut inner_reach = 0usize;
    for (&size, &stride) in dimensions.filter(|&(&size, _)| size > 1) {
        // Some steps forwards along this axis must be undone by steps either way along inner ones.
        if let Some(distance) = inner_reach.checked_sub(stride) {
            let mut sum = inner.clone();
            sum.add(stride, size - 2);
            if sum.can_equal(distance) {
                return true;
            }
        }
        inner.add(stride, 2 * (size - 1));
        inner_reach += stride * (size - 1);
    }
    false
}

/// A sum of terms, each a step taken between zero and `most` times.
#[derive(Clone, Default)]
struct Sum(ArrayVec<Term, { 2 * MAX_RANK + 2 }>);

#[derive(Clone, Copy)]
struct Term {
    step: usize,
    most: usize,
}

impl Sum {
    fn add(&mut self, step: usize, most: usize) {
        match self.0.iter_mut().find(|term| term.step == step) {
            Some(term) => term.most += most,
            None if step > 0 && most > 0 => self.0.push(Term { step, most }),
            None => {}
        }
    }

    fn can_equal(mut self, target: usize) -> bool {
        self.0.sort_unstable_by_key(|term| term.step);
        let mut budget = SEARCH_BUDGET;
        search(&self.0, target, &mut budget)
    }
}

fn search(terms: &[Term], target: usize, budget: &mut usize) -> bool {
    let Some((largest, rest)) = terms.split_last() else {
        return target == 0;
    };
    let rest_reach: usize = rest.iter().map(|term| term.step * term.most).sum();
    let fewest = target.saturating_sub(rest_reach).div_ceil(largest.step);
    (fewest..=largest.most.min(target / largest.step)).any(|count| {
        *budget = budget.saturating_sub(1);
        *budget == 0 || search(rest, target - count * largest.step, budget)
    })
}
