//! Indexing by tensors, as in `x[rows, :, mask]`.

use ascend_ops::DType;

use super::cells::{Cells, require_real};
use super::gather::{advance, build, position, require_indices};
use super::{Plan, axis, broadcast, expect_shape, kernel, require};
use crate::aclnn::View;
use crate::device::Heap;
use crate::number::Number;
use crate::status::Outcome;

/// The positions that are picked along one axis.
struct Picks {
    axis: usize,
    shape: Vec<usize>,
    positions: Vec<usize>,
}

impl Picks {
    /// The position for an index into the shape that all picks broadcast to.
    fn at(&self, index: &[usize]) -> usize {
        let own = self
            .shape
            .iter()
            .zip(&index[index.len() - self.shape.len()..]);
        self.positions[own.fold(0, |flat, (size, at)| flat * size + at % size)]
    }
}

/// A tensor of shape `[0]` stands for `:`, and a mask takes as many axes as it has.
pub(super) fn index<'a>(out: &'a View, x: &'a View, indices: &'a [View]) -> Plan<'a> {
    require_real([out, x])?;
    let (mut axis, mut given) = (0, Vec::new());
    for indices in indices {
        let is_mask = matches!(indices.dtype, DType::Bool | DType::U8) && indices.shape() != [0];
        let width = if is_mask { indices.shape().len() } else { 1 };
        let sizes = x.shape().get(axis..axis + width);
        require(
            sizes.is_some_and(|sizes| !is_mask || sizes == indices.shape()),
            || {
                format!(
                    "indices of shape {:?} do not fit dim {axis} of shape {:?}",
                    indices.shape(),
                    x.shape()
                )
            },
        )?;
        if indices.shape() != [0] {
            if !is_mask {
                require_indices(indices)?;
            }
            given.push((axis, indices, is_mask));
        }
        axis += width;
    }
    kernel(move |heap| {
        if out.is_empty() {
            return Ok(());
        }
        let mut picks = Vec::new();
        for (axis, indices, is_mask) in given {
            picks.extend(read(indices, is_mask, axis, x.shape(), heap)?);
        }
        pick(out, x, picks)?(heap).map(drop)
    })
}

fn read(
    indices: &View,
    is_mask: bool,
    axis: usize,
    sizes: &[usize],
    heap: &mut Heap,
) -> Outcome<Vec<Picks>> {
    let (cells, shape) = (Cells::new(indices, heap)?, indices.shape());
    let values = indices.layout.offsets().map(|offset| cells.get(offset));
    if !is_mask {
        let positions = values
            .map(|value| position(value, sizes[axis]))
            .collect::<Outcome<_>>()?;
        return Ok(vec![Picks {
            axis,
            shape: shape.to_vec(),
            positions,
        }]);
    }
    let (mut index, mut found) = (vec![0; shape.len()], vec![Vec::new(); shape.len()]);
    for value in values {
        if value.is_true() {
            found
                .iter_mut()
                .zip(&index)
                .for_each(|(positions, at)| positions.push(*at));
        }
        advance(&mut index, shape);
    }
    let along = |(positions, axis): (Vec<usize>, usize)| Picks {
        axis,
        shape: vec![positions.len()],
        positions,
    };
    Ok(found.into_iter().zip(axis..).map(along).collect())
}

/// The picked axes are replaced where they stand if they are neighbours, and otherwise go first.
fn pick<'a>(out: &'a View, x: &'a View, picks: Vec<Picks>) -> Plan<'a> {
    let picked = broadcast(picks.iter().map(|picks| &picks.shape[..]))?;
    let are_neighbours = picks
        .windows(2)
        .all(|pair| pair[0].axis + 1 == pair[1].axis);
    let start = picks
        .first()
        .filter(|_| are_neighbours)
        .map_or(0, |first| first.axis);
    let kept = (0..x.shape().len()).filter(|axis| picks.iter().all(|picks| picks.axis != *axis));
    let mut shape: Vec<usize> = kept.map(|axis| x.shape()[axis]).collect();
    shape.splice(start..start, picked.iter().copied());
    build(out, shape, vec![x], move |index, inputs| {
        let among_picks: Vec<usize> = index.drain(start..start + picked.len()).collect();
        picks
            .iter()
            .for_each(|picks| index.insert(picks.axis, picks.at(&among_picks)));
        Ok(inputs[0].at(index))
    })
}

/// `x`, with slice `i` of `source` times `alpha` added to slice `indices[i]`.
pub(super) fn index_add<'a>(
    out: &'a View,
    x: &'a View,
    dim: i64,
    indices: &'a View,
    source: &'a View,
    alpha: Number,
) -> Plan<'a> {
    require_indices(indices)?;
    let (along, mut shape) = (axis(dim, x.shape().len())?, x.shape().to_vec());
    shape.resize(shape.len().max(1), 1);
    let mut expected = shape.clone();
    expected[along] = indices.layout.numel();
    require(source.shape() == expected, || {
        format!(
            "the source must have shape {expected:?}, got {:?}",
            source.shape()
        )
    })?;
    expect_shape(out, &shape)?;
    kernel(move |heap| {
        let (cells, mut added_to) = (Cells::new(indices, heap)?, vec![Vec::new(); shape[along]]);
        for (slice, offset) in indices.layout.offsets().enumerate() {
            added_to[position(cells.get(offset), shape[along])?].push(slice);
        }
        let sum = build(out, shape, vec![x, source], move |index, inputs| {
            Ok(added_to[index[along]]
                .iter()
                .fold(inputs[0].at(index), |sum, slice| {
                    index[along] = *slice;
                    sum + alpha * inputs[1].at(index)
                }))
        });
        sum?(heap).map(drop)
    })
}
