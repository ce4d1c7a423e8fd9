//! What the operators share to check a call and return its kernel.

use crate::argument::View;
use crate::device::Heap;
use crate::entry_point::Kernel;
use crate::status::{Outcome, Refusal};

pub(super) fn kernel<'a>(run: impl FnOnce(&mut Heap) -> Outcome + 'a) -> Outcome<Kernel<'a>> {
    Ok(Box::new(run))
}

pub(super) fn require(holds: bool, problem: impl FnOnce() -> String) -> Outcome {
    if holds {
        Ok(())
    } else {
        Err(Refusal::invalid(problem()))
    }
}

/// As in CANN, one element may come with any rank.
pub(super) fn expect_shape(out: &View, shape: &[usize]) -> Outcome {
    let single = |shape: &[usize]| shape.iter().all(|size| *size == 1);
    require(
        out.shape() == shape || single(shape) && single(out.shape()),
        || {
            format!(
                "the output must have shape {shape:?}, got {:?}",
                out.shape()
            )
        },
    )
}

pub(super) fn broadcast<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Outcome<Vec<usize>> {
    let mut common: Vec<usize> = Vec::new();
    for shape in shapes {
        common.splice(..0, vec![1; shape.len().saturating_sub(common.len())]);
        let fits = |(all, size): (&usize, &usize)| all == size || *all == 1 || *size == 1;
        let all_fit = common.iter().rev().zip(shape.iter().rev()).all(fits);
        require(all_fit, || {
            format!("shape {shape:?} does not broadcast with {common:?}")
        })?;
        for (all, size) in common
            .iter_mut()
            .rev()
            .zip(shape.iter().rev())
            .filter(|(all, _)| **all == 1)
        {
            *all = *size;
        }
    }
    Ok(common)
}
