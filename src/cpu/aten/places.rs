//! Where the elements lie that indices name. Kernels and references share this arithmetic.

use ascend_ops_kernels::loops::Places;
use ascend_ops_spec::builtins::broadcast;

use super::axis;
use crate::op::{Input, Number};
use crate::tensor::CollectFallibly;
use crate::{DType, Error, Layout, Result};

/// Some elements of a tensor, in the order of a tensor of `shape`.
pub(crate) struct Selection {
    pub shape: Vec<usize>,
    pub places: Places,
}

/// The slices along `dim` that `indices` name.
pub(crate) fn slices(
    layout: &Layout,
    dim: i64,
    indices: impl ExactSizeIterator<Item = i64>,
) -> Result<Selection> {
    let layout = with_an_axis(layout)?;
    let axis = axis(dim, layout.shape().len());
    let sizes = layout.shape();
    let strides = layout.strides();
    let offsets = offsets_along(&layout, axis, indices)?;
    Ok(Selection {
        shape: [&sizes[..axis], &[offsets.len()], &sizes[axis + 1..]].concat(),
        places: Places::default()
            .then_strided(&sizes[..axis], &strides[..axis])
            .then_listed(offsets)
            .then_strided(&sizes[axis + 1..], &strides[axis + 1..]),
    })
}

/// For each element of `index`, the one at the same place, but with that index along `dim`.
pub(crate) fn elements(layout: &Layout, dim: i64, index: Input<'_>) -> Result<Selection> {
    let layout = with_an_axis(layout)?;
    let axis = axis(dim, layout.shape().len());
    let mut offsets = offsets_along(&layout, axis, integers(index))?;
    if !offsets.is_empty() && !index.shape().is_empty() {
        let mut strides = layout.strides().to_vec();
        strides[axis] = 0;
        let across = Layout::new(index.shape(), &strides, 0)?.offsets();
        (offsets.iter_mut().zip(across)).for_each(|(offset, across)| *offset += across);
    }
    Ok(Selection {
        shape: index.shape().to_vec(),
        places: Places::default().then_listed(offsets),
    })
}

/// What `tensor[indices]` selects. An empty tensor stands for `:`, and a mask takes as many axes as
/// it has.
pub(crate) fn advanced(layout: &Layout, indices: &[Input<'_>]) -> Result<Selection> {
    let sizes = layout.shape();
    let strides = layout.strides();
    let mut picks = Vec::new();
    let mut is_kept = vec![true; sizes.len()];
    let mut axis = 0;
    for &index in indices {
        let is_mask = index.dtype() == DType::Bool && index.numel() > 0;
        let axes = axis..axis + if is_mask { index.shape().len() } else { 1 };
        if (sizes.get(axes.clone())).is_none_or(|sizes| is_mask && sizes != index.shape()) {
            let shape = index.shape();
            return Err(indexing_error(format!(
                "{shape:?} does not fit axis {axis} of {sizes}"
            )));
        }
        if is_mask {
            let masked = Layout::new(index.shape(), &strides[axes.clone()], 0)?;
            let offsets = where_set(masked.offsets(), index.bytes().iter().copied())?;
            picks.push((vec![offsets.len()], offsets));
        } else if index.numel() > 0 {
            let offsets = offsets_along(layout, axis, integers(index))?;
            picks.push((index.shape().to_vec(), offsets));
        }
        is_kept[axes.clone()].fill(index.numel() == 0);
        axis = axes.end;
    }
    let (common, offsets) = broadcast_sum(&picks)?;

    let kept = |of: &[usize]| -> Vec<usize> {
        let axes = (0..of.len()).filter(|&axis| is_kept[axis]);
        axes.map(|axis| of[axis]).collect()
    };
    let sizes = kept(sizes);
    let strides = kept(strides);
    // The picked axes are replaced where they stand if they are neighbours, and otherwise go first.
    let groups = is_kept.chunk_by(PartialEq::eq).filter(|group| !group[0]);
    let start = match groups.count() {
        1 => is_kept.iter().take_while(|&&is_kept| is_kept).count(),
        _ => 0,
    };
    Ok(Selection {
        shape: [&sizes[..start], &common, &sizes[start..]].concat(),
        places: Places::default()
            .then_strided(&sizes[..start], &strides[..start])
            .then_listed(offsets)
            .then_strided(&sizes[start..], &strides[start..]),
    })
}

/// The sum of tensors of offsets, each given after its shape.
fn broadcast_sum(terms: &[(Vec<usize>, Vec<usize>)]) -> Result<(Vec<usize>, Vec<usize>)> {
    let common = common_shape(terms.iter().map(|(shape, _)| &shape[..]))?;
    let mut sums =
        std::iter::repeat_n(0, Layout::contiguous(&common)?.numel()).collect_or_fail()?;
    for (shape, offsets) in terms {
        let positions = Layout::contiguous(shape)?.expand(&common)?.offsets();
        (sums.iter_mut().zip(positions)).for_each(|(sum, at)| *sum += offsets[at]);
    }
    Ok((common, sums))
}

/// What `shapes` broadcast to.
pub(super) fn common_shape<'a>(
    shapes: impl IntoIterator<Item = &'a [usize]>,
) -> Result<Vec<usize>> {
    let mut common = Vec::new();
    for shape in shapes {
        let shape: Vec<_> = shape.iter().map(|&size| size as i64).collect();
        let refusal = |_| indexing_error(format!("{common:?} and {shape:?} do not broadcast"));
        common = broadcast(&common, &shape).map_err(refusal)?.to_vec();
    }
    Ok(common.into_iter().map(|size| size as usize).collect())
}

/// Those of `offsets` whose flag is not 0.
pub(super) fn where_set(
    offsets: impl Iterator<Item = usize>,
    flags: impl Iterator<Item = u8> + Clone,
) -> Result<Vec<usize>> {
    let count = flags.clone().filter(|&flag| flag != 0).count();
    let mut set = offsets.zip(flags).filter(|&(_, flag)| flag != 0);
    (0..count)
        .map(|_| set.next().map_or(0, |(offset, _)| offset))
        .collect_or_fail()
}

pub(crate) fn integers(index: Input<'_>) -> impl ExactSizeIterator<Item = i64> + Clone {
    (0..index.numel()).map(move |at| match index.dtype() {
        DType::I64 => index.slice::<i64>()[at],
        DType::I32 => index.slice::<i32>()[at].into(),
        dtype => Number::load(dtype, index.bytes(), at).int() as i64,
    })
}

/// A negative index counts from the end. The spec has checked the range, unless there are masks, but
/// another thread may have changed the values since.
fn offsets_along(
    layout: &Layout,
    axis: usize,
    indices: impl ExactSizeIterator<Item = i64>,
) -> Result<Vec<usize>> {
    let size = layout.shape()[axis] as i64;
    let stride = layout.strides()[axis];
    let mut out_of_range = None;
    let offsets = indices.map(|index| {
        let position = if index < 0 { index + size } else { index };
        if (0..size).contains(&position) {
            return position as usize * stride;
        }
        out_of_range = Some(index);
        0
    });
    let offsets = offsets.collect_or_fail()?;
    match out_of_range {
        Some(index) => Err(indexing_error(format!(
            "{index} is out of range for size {size}"
        ))),
        None => Ok(offsets),
    }
}

/// Rank 0 counts as rank 1.
fn with_an_axis(layout: &Layout) -> Result<Layout> {
    match layout.shape().len() {
        0 => layout.unsqueeze(0),
        _ => Ok(*layout),
    }
}

pub(super) fn indexing_error(reason: String) -> Error {
    Error::InvalidLayout {
        operation: "indexing",
        reason,
    }
}
