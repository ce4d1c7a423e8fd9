//! Operators that find each element by its index: joins, lookups and selections.

use ascend_ops::op::Number;
use ascend_ops::{DType, Layout};

use super::accessor::{Accessor, expanded, require_real};
use super::checks::{axis, broadcast, expect_shape, kernel, require};
use crate::argument::View;
use crate::entry_point::Kernel;
use crate::misuse::Rule;
use crate::status::{KERNEL_FAULT, Outcome, Refusal};

/// Steps to the next index in row-major order.
pub(super) fn advance(index: &mut [usize], shape: &[usize]) {
    for (at, size) in index.iter_mut().zip(shape).rev() {
        *at = (*at + 1) % size;
        if *at != 0 {
            return;
        }
    }
}

/// Sets each element of `out`, which must have `shape`, from its index. `f` may change the index.
pub(super) fn build<'a>(
    out: &'a View,
    shape: Vec<usize>,
    inputs: Vec<&'a View>,
    f: impl Fn(&mut Vec<usize>, &[Accessor]) -> Outcome<Number> + 'a,
) -> Outcome<Kernel<'a>> {
    require_real(inputs.iter().copied().chain([out]))?;
    expect_shape(out, &shape)?;
    kernel(move |heap| {
        let inputs = inputs
            .into_iter()
            .map(|view| Accessor::new(view, heap))
            .collect::<Outcome<Vec<_>>>()?;
        let target = Accessor::new(out, heap)?;
        let mut index = vec![0; shape.len()];
        let mut scratch = Vec::new();
        for offset in out.layout.offsets() {
            scratch.clone_from(&index);
            target.set(offset, f(&mut scratch, &inputs)?);
            advance(&mut index, &shape);
        }
        Ok(())
    })
}

pub(super) fn concatenate<'a>(out: &'a View, parts: &'a [View], dim: i64) -> Outcome<Kernel<'a>> {
    let along = axis(dim, out.shape().len())?;
    // PyTorch lets `[0]` join anything.
    let parts: Vec<&View> = parts
        .iter()
        .filter(|part| part.shape() != [0] || out.shape().len() == 1)
        .collect();
    let others = |shape: &[usize]| {
        (along < shape.len()).then(|| [&shape[..along], &shape[along + 1..]].concat())
    };
    let fit = others(out.shape()).is_some()
        && parts
            .iter()
            .all(|part| others(part.shape()) == others(out.shape()));
    require(fit, || {
        format!("the tensors differ from the output in more than dim {dim}")
    })?;
    let starts: Vec<usize> = parts
        .iter()
        .scan(0, |end, part| {
            Some(std::mem::replace(end, *end + part.shape()[along]))
        })
        .collect();
    let mut shape = out.shape().to_vec();
    shape[along] = parts.iter().map(|part| part.shape()[along]).sum();
    build(out, shape, parts, move |index, parts| {
        let part = starts.partition_point(|start| *start <= index[along]) - 1;
        index[along] -= starts[part];
        Ok(parts[part].at(index))
    })
}

pub(super) fn stack<'a>(out: &'a View, parts: &'a [View], dim: i64) -> Outcome<Kernel<'a>> {
    let mut shape = parts
        .first()
        .map_or_else(Vec::new, |part| part.shape().to_vec());
    require(parts.iter().all(|part| part.shape() == shape), || {
        "the tensors differ in shape".into()
    })?;
    let along = axis(dim, shape.len() + 1)?;
    shape.insert(along, parts.len());
    build(out, shape, parts.iter().collect(), move |index, parts| {
        Ok(parts[index.remove(along)].at(index))
    })
}

pub(super) fn repeat<'a>(out: &'a View, x: &'a View, times: &[i64]) -> Outcome<Kernel<'a>> {
    let fits = times.len() >= x.shape().len() && times.iter().all(|count| *count >= 0);
    require(fits, || {
        format!("{times:?} does not repeat shape {:?}", x.shape())
    })?;
    let sizes = [&vec![1; times.len() - x.shape().len()][..], x.shape()].concat();
    let shape = sizes
        .iter()
        .zip(times)
        .map(|(size, count)| size.saturating_mul(*count as usize))
        .collect();
    build(out, shape, vec![x], move |index, inputs| {
        index
            .iter_mut()
            .zip(&sizes)
            .for_each(|(at, size)| *at %= size);
        Ok(inputs[0].at(index))
    })
}

pub(super) fn flip<'a>(out: &'a View, x: &'a View, dims: &[i64]) -> Outcome<Kernel<'a>> {
    let axes = dims
        .iter()
        .map(|dim| axis(*dim, x.shape().len()))
        .collect::<Outcome<Vec<_>>>()?;
    build(out, x.shape().to_vec(), vec![x], move |index, inputs| {
        for (_, (at, size)) in index
            .iter_mut()
            .zip(x.shape())
            .enumerate()
            .filter(|(axis, _)| axes.contains(axis))
        {
            *at = size - 1 - *at;
        }
        Ok(inputs[0].at(index))
    })
}

pub(super) fn require_indices(indices: &View) -> Outcome {
    require(matches!(indices.dtype, DType::I32 | DType::I64), || {
        format!("indices must be i32 or i64, got {}", indices.dtype)
    })
}

/// A position from device memory. A negative one counts from the end.
pub(super) fn position(value: Number, size: usize) -> Outcome<usize> {
    let value = value.int();
    let size = size as i128;
    if !(-size..size).contains(&value) {
        return Err(Refusal::misuse(
            Rule::KernelInput,
            KERNEL_FAULT,
            format!("index {value} is out of range for size {size}"),
        ));
    }
    Ok(value.rem_euclid(size) as usize)
}

pub(super) fn gather<'a>(
    out: &'a View,
    x: &'a View,
    dim: i64,
    indices: &'a View,
) -> Outcome<Kernel<'a>> {
    let along = axis(dim, x.shape().len())?;
    let sizes = x.shape();
    let wanted = indices.shape();
    // Rank 0 counts as rank 1. Of empty indices, CANN checks the rank alone.
    let mut fits = wanted.len().max(1) == sizes.len().max(1);
    if !indices.is_empty() {
        require_indices(indices)?;
        let mut axes = wanted.iter().zip(sizes).enumerate();
        fits &= axes.all(|(axis, (wanted, size))| axis == along || wanted <= size);
    }
    require(fits, || {
        format!("indices of shape {wanted:?} do not fit shape {sizes:?}")
    })?;
    build(
        out,
        wanted.to_vec(),
        vec![x, indices],
        move |index, inputs| {
            index.resize(index.len().max(1), 0);
            index[along] = position(inputs[1].at(index), sizes.get(along).copied().unwrap_or(1))?;
            Ok(inputs[0].at(index))
        },
    )
}

/// Writes what `arrange` makes of the indices of the true elements of `mask`, and gives its shape.
fn compact<'a>(
    out: &'a View,
    x: &'a View,
    mask: &'a View,
    arrange: impl FnOnce(&Accessor, &[Vec<usize>]) -> (Vec<usize>, Vec<Number>) + 'a,
) -> Outcome<Kernel<'a>> {
    require_real([out, x, mask])?;
    let shape = broadcast([x.shape(), mask.shape()])?;
    let flags = expanded(mask, &shape)?;
    Ok(Box::new(move |heap| {
        let found = true_indices(&Accessor::new(mask, heap)?, &flags);
        let target = Accessor::new(out, heap)?;
        let (shape, values) = arrange(&Accessor::new(x, heap)?, &found);
        if values.len() > out.layout.numel() {
            let message = format!(
                "a result of shape {shape:?} does not fit an output of shape {:?}",
                out.shape()
            );
            return Err(Refusal::misuse(Rule::OutOfBounds, KERNEL_FAULT, message));
        }
        out.layout
            .offsets()
            .zip(values)
            .for_each(|(offset, value)| target.set(offset, value));
        Ok(Some(shape))
    }))
}

pub(super) fn true_indices(mask: &Accessor, layout: &Layout) -> Vec<Vec<usize>> {
    let mut index = vec![0; layout.shape().len()];
    let mut found = Vec::new();
    for offset in layout.offsets() {
        found.extend(mask.get(offset).is_true().then(|| index.clone()));
        advance(&mut index, layout.shape());
    }
    found
}

pub(super) fn masked_select<'a>(out: &'a View, x: &'a View, mask: &'a View) -> Outcome<Kernel<'a>> {
    let needed: usize = broadcast([x.shape(), mask.shape()])?
        .iter()
        .fold(1, |all, size| size.saturating_mul(all));
    require(out.layout.numel() >= needed, || {
        format!("the output must have room for {needed} elements")
    })?;
    compact(out, x, mask, |x, found| {
        (
            vec![found.len()],
            found.iter().map(|index| x.at(index)).collect(),
        )
    })
}

/// A row for each element that is not zero, or transposed, a row for each axis.
pub(super) fn nonzero<'a>(out: &'a View, x: &'a View, transposed: bool) -> Outcome<Kernel<'a>> {
    require(out.dtype == DType::I64, || {
        format!("the output must have dtype i64, got {}", out.dtype)
    })?;
    let rank = x.shape().len();
    compact(out, x, x, move |_, found| match transposed {
        false => (
            vec![found.len(), rank],
            found.iter().flatten().map(|at| (*at).into()).collect(),
        ),
        true => {
            let along = |axis: usize| found.iter().map(move |index| index[axis].into());
            (vec![rank, found.len()], (0..rank).flat_map(along).collect())
        }
    })
}
