//! Indexing by tensors, as in `x[rows, :, mask]`.

use std::ops::Range;

use ascend_ops::DType;
use ascend_ops::op::Number;

use super::accessor::{Accessor, require_real};
use super::checks::{axis, broadcast, expect_shape, kernel, require};
use super::gather::{advance, build, position, require_indices, true_indices};
use crate::argument::View;
use crate::device::Heap;
use crate::entry_point::Kernel;
use crate::status::Outcome;

/// The positions that are picked along one axis.
struct AxisIndices {
    axis: usize,
    shape: Vec<usize>,
    positions: Vec<usize>,
}

impl AxisIndices {
    /// The position for an index into the shape that all picks broadcast to.
    fn at(&self, index: &[usize]) -> usize {
        let own = self
            .shape
            .iter()
            .zip(&index[index.len() - self.shape.len()..]);
        self.positions[own.fold(0, |flat, (size, at)| flat * size + at % size)]
    }
}

struct IndexTensor<'a> {
    indices: &'a View,
    /// The first that it applies to.
    axis: usize,
    is_mask: bool,
}

/// A tensor of shape `[0]` stands for `:`, and a mask takes as many axes as it has.
fn index_tensors<'a>(x: &View, indices: &'a [View]) -> Outcome<Vec<IndexTensor<'a>>> {
    let mut axis = 0;
    let mut given = Vec::new();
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
            given.push(IndexTensor {
                indices,
                axis,
                is_mask,
            });
        }
        axis += width;
    }
    Ok(given)
}

/// The elements that a list of indices selects.
struct AdvancedIndex {
    shape: Vec<usize>,
    picks: Vec<AxisIndices>,
    /// The axes of `shape` that the picks broadcast to.
    picked: Range<usize>,
}

impl AdvancedIndex {
    /// The picked axes are replaced where they stand if they are neighbours, and otherwise go first.
    fn new(x: &View, given: &[IndexTensor], heap: &mut Heap) -> Outcome<Self> {
        let mut picks = Vec::new();
        for &IndexTensor {
            indices,
            axis,
            is_mask,
        } in given
        {
            picks.extend(read(indices, is_mask, axis, x.shape(), heap)?);
        }
        let common = broadcast(picks.iter().map(|picks| &picks.shape[..]))?;
        let are_neighbours = picks
            .windows(2)
            .all(|pair| pair[0].axis + 1 == pair[1].axis);
        let start = picks
            .first()
            .filter(|_| are_neighbours)
            .map_or(0, |first| first.axis);
        let kept =
            (0..x.shape().len()).filter(|axis| picks.iter().all(|picks| picks.axis != *axis));
        let mut shape: Vec<usize> = kept.map(|axis| x.shape()[axis]).collect();
        let picked = start..start + common.len();
        shape.splice(start..start, common);
        Ok(Self {
            shape,
            picks,
            picked,
        })
    }

    /// Turns an index into the selection into one into the whole tensor.
    fn trace_back(&self, index: &mut Vec<usize>) {
        let among_picks: Vec<usize> = index.drain(self.picked.clone()).collect();
        self.picks
            .iter()
            .for_each(|picks| index.insert(picks.axis, picks.at(&among_picks)));
    }
}

pub(super) fn index<'a>(out: &'a View, x: &'a View, indices: &'a [View]) -> Outcome<Kernel<'a>> {
    require_real([out, x])?;
    let given = index_tensors(x, indices)?;
    kernel(move |heap| {
        if out.is_empty() {
            return Ok(());
        }
        let selection = AdvancedIndex::new(x, &given, heap)?;
        let gathered = build(
            out,
            selection.shape.clone(),
            vec![x],
            move |index, inputs| {
                selection.trace_back(index);
                Ok(inputs[0].at(index))
            },
        );
        gathered?(heap).map(drop)
    })
}

pub(super) fn index_put<'a>(
    x: &'a View,
    indices: &'a [View],
    values: &'a View,
    accumulate: bool,
) -> Outcome<Kernel<'a>> {
    require_real([x, values])?;
    let given = index_tensors(x, indices)?;
    // torch_npu's `:` has the dtype of `x` and never comes last. Any other `[0]` selects nothing.
    let selects_nothing = |(from_end, indices): (usize, &View)| {
        indices.shape() == [0] && (from_end == 0 || indices.dtype != x.dtype)
    };
    if indices.iter().rev().enumerate().any(selects_nothing) {
        return kernel(|_| Ok(()));
    }
    kernel(move |heap| {
        let selection = AdvancedIndex::new(x, &given, heap)?;
        let shape = &selection.shape;
        let target = Accessor::new(x, heap)?;
        let source = Accessor::new(values, heap)?;
        let count: usize = shape.iter().product();
        let fits = broadcast([shape, values.shape()])?
            .iter()
            .product::<usize>()
            == count;
        require(fits, || {
            format!(
                "values of shape {:?} do not fit shape {shape:?}",
                values.shape()
            )
        })?;
        let mut index = vec![0; shape.len()];
        for _ in 0..count {
            let value = source.at(&index);
            let mut place = index.clone();
            selection.trace_back(&mut place);
            let offset = target.offset_of(&place);
            target.set(
                offset,
                if accumulate {
                    target.get(offset) + value
                } else {
                    value
                },
            );
            advance(&mut index, shape);
        }
        Ok(())
    })
}

fn read(
    indices: &View,
    is_mask: bool,
    axis: usize,
    sizes: &[usize],
    heap: &mut Heap,
) -> Outcome<Vec<AxisIndices>> {
    let accessor = Accessor::new(indices, heap)?;
    let shape = indices.shape();
    let values = indices.layout.offsets().map(|offset| accessor.get(offset));
    if !is_mask {
        let positions = values
            .map(|value| position(value, sizes[axis]))
            .collect::<Outcome<_>>()?;
        return Ok(vec![AxisIndices {
            axis,
            shape: shape.to_vec(),
            positions,
        }]);
    }
    let found = true_indices(&accessor, &indices.layout);
    let along = |own: usize| AxisIndices {
        axis: axis + own,
        shape: vec![found.len()],
        positions: found.iter().map(|index| index[own]).collect(),
    };
    Ok((0..shape.len()).map(along).collect())
}

/// `x`, with slice `i` of `source` times `alpha` added to slice `indices[i]`.
pub(super) fn index_add<'a>(
    out: &'a View,
    x: &'a View,
    dim: i64,
    indices: &'a View,
    source: &'a View,
    alpha: Number,
) -> Outcome<Kernel<'a>> {
    require_indices(indices)?;
    let along = axis(dim, x.shape().len())?;
    let mut shape = x.shape().to_vec();
    shape.resize(shape.len().max(1), 1);
    let mut expected = shape.clone();
    expected[along] = indices.layout.numel();
    let is_scalar = source.shape().is_empty() && expected == [1];
    require(source.shape() == expected || is_scalar, || {
        format!(
            "the source must have shape {expected:?}, got {:?}",
            source.shape()
        )
    })?;
    expect_shape(out, &shape)?;
    kernel(move |heap| {
        let accessor = Accessor::new(indices, heap)?;
        let mut added_to = vec![Vec::new(); shape[along]];
        for (slice, offset) in indices.layout.offsets().enumerate() {
            added_to[position(accessor.get(offset), shape[along])?].push(slice);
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
