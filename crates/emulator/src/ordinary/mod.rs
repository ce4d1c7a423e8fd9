//! The ordinary operators that a test needs around the one under test.
//!
//! Each is a row of `table`: a prototype, and a function that checks the call and returns its
//! kernel. They are plain loops over exact numbers, rounded once into the output.

mod cells;
mod create;
mod elementwise;
mod gather;
mod index;
mod kind;
mod reduce;
mod table;

pub(crate) use table::ENTRIES;

use crate::aclnn::{Arg, View};
use crate::device::Heap;
use crate::release::Release;
use crate::status::{Outcome, Refusal};

/// Computes, and gives the output's shape if that depends on the data.
pub(crate) type Kernel<'a> = Box<dyn FnOnce(&mut Heap) -> Outcome<Option<Vec<usize>>> + 'a>;
pub(crate) type Plan<'a> = Outcome<Kernel<'a>>;

pub(crate) struct Ordinary {
    pub params: &'static [(&'static str, Role)],
    pub since: Release,
    pub plan: fn(&[Arg]) -> Plan<'_>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    /// An output whose shape depends on the data. Phase two waits for it, and updates its descriptor.
    Found,
}

fn kernel<'a>(run: impl FnOnce(&mut Heap) -> Outcome + 'a) -> Plan<'a> {
    Ok(Box::new(|heap| run(heap).map(|()| None)))
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Outcome {
    if holds {
        Ok(())
    } else {
        Err(Refusal::invalid(problem()))
    }
}

/// As in CANN, one element may come with any rank.
fn expect_shape(out: &View, shape: &[usize]) -> Outcome {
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

/// The axis that `dim` names. Rank 0 counts as rank 1.
fn axis(dim: i64, rank: usize) -> Outcome<usize> {
    let rank = rank.max(1) as i64;
    require((-rank..rank).contains(&dim), || {
        format!("dim {dim} is out of range for rank {rank}")
    })?;
    Ok(dim.rem_euclid(rank) as usize)
}

fn broadcast<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Outcome<Vec<usize>> {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_page_lists_exactly_these_operators() {
        let page = include_str!("../../../../docs/emulator-operators.md");
        let (_, section) = page.split_once("## Ordinary operators").unwrap();
        let rows = section
            .lines()
            .take_while(|line| !line.starts_with("## "))
            .filter(|line| line.starts_with('|'));
        let mut listed = BTreeSet::new();
        for row in rows {
            let parts: Vec<_> = row.split('`').skip(1).collect();
            for [name, after] in parts.as_chunks().0 {
                listed.insert(format!("aclnn{name}"));
                listed.extend(
                    after
                        .starts_with('†')
                        .then(|| format!("aclnnInplace{name}")),
                );
            }
        }
        assert_eq!(
            listed,
            super::ENTRIES
                .iter()
                .map(|entry| entry.name.into())
                .collect()
        );
    }
}
