//! The steps of a rule. Each takes a list of tensors and gives another.

use serde::Deserialize;

use super::symbolic::SymbolicTensor;
use crate::dtype::ValueOp;
use crate::error::require;
use crate::geometry::{MAX_BLOCKS, volume};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Step {
    Concat(i64),
    Stack(i64),
    Split {
        dim: i64,
        sizes: Option<Vec<u64>>,
        parts: Option<u64>,
    },
    Unstack(i64),
    Slice {
        dim: i64,
        start: Option<i64>,
        stop: Option<i64>,
        step: Option<i64>,
    },
    Permute(Vec<i64>),
    Reshape(Vec<i64>),
    Pad(Padding),
    Cast(String),
    Scale(f64),
    Shift(f64),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Padding {
    dim: i64,
    before: Option<u64>,
    after: Option<u64>,
    size: Option<u64>,
    multiple: Option<u64>,
    #[serde(default)]
    mode: PadMode,
}

/// As in `torch.nn.functional.pad`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PadMode {
    /// Zeros.
    #[default]
    Constant,
    /// Copies of the nearest edge.
    Replicate,
}

impl Step {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Concat(_) => "concat",
            Self::Stack(_) => "stack",
            Self::Split { .. } => "split",
            Self::Unstack(_) => "unstack",
            Self::Slice { .. } => "slice",
            Self::Permute(_) => "permute",
            Self::Reshape(_) => "reshape",
            Self::Pad(_) => "pad",
            Self::Cast(_) => "cast",
            Self::Scale(_) => "scale",
            Self::Shift(_) => "shift",
        }
    }

    pub fn apply(&self, tensors: Vec<SymbolicTensor>) -> Result<Vec<SymbolicTensor>, String> {
        let results = match *self {
            Self::Concat(dim) => vec![SymbolicTensor::concatenated(
                &tensors,
                wrap(dim, tensors[0].shape.len())?,
            )?],
            Self::Stack(dim) => vec![stack(tensors, dim)?],
            Self::Split {
                dim,
                ref sizes,
                parts,
            } => split(&only(tensors)?, dim, sizes.as_deref(), parts)?,
            Self::Unstack(dim) => unstack(&only(tensors)?, dim)?,
            Self::Slice {
                dim,
                start,
                stop,
                step,
            } => each(tensors, |tensor| {
                slice(&tensor, dim, start, stop, step.unwrap_or(1))
            })?,
            Self::Permute(ref order) => each(tensors, |tensor| permute(&tensor, order))?,
            Self::Reshape(ref shape) => each(tensors, |tensor| reshape(tensor, shape))?,
            Self::Pad(ref padding) => each(tensors, |tensor| pad(tensor, padding))?,
            Self::Cast(ref name) => {
                let dtype = name.parse().map_err(|error| format!("{error}"))?;
                each(tensors, |tensor| tensor.transformed(ValueOp::Cast(dtype)))?
            }
            Self::Scale(number) | Self::Shift(number) if !number.is_finite() => {
                return Err(format!("expected a finite number, got {number}"));
            }
            Self::Scale(factor) => {
                each(tensors, |tensor| tensor.transformed(ValueOp::Scale(factor)))?
            }
            Self::Shift(term) => each(tensors, |tensor| tensor.transformed(ValueOp::Shift(term)))?,
        };
        Ok(results)
    }
}

/// Collects tensors, as long as they stay within the limit of blocks together.
fn collect(
    results: impl Iterator<Item = Result<SymbolicTensor, String>>,
) -> Result<Vec<SymbolicTensor>, String> {
    let mut blocks = 0;
    results
        .map(|result| {
            let tensor = result?;
            blocks += tensor.blocks();
            require!(
                blocks <= MAX_BLOCKS,
                "its results take more than {MAX_BLOCKS} blocks, so they cannot be tracked"
            );
            Ok(tensor)
        })
        .collect()
}

fn each(
    tensors: Vec<SymbolicTensor>,
    convert: impl Fn(SymbolicTensor) -> Result<SymbolicTensor, String>,
) -> Result<Vec<SymbolicTensor>, String> {
    collect(tensors.into_iter().map(convert))
}

fn only(tensors: Vec<SymbolicTensor>) -> Result<SymbolicTensor, String> {
    let [tensor] = <[SymbolicTensor; 1]>::try_from(tensors)
        .map_err(|all| format!("it takes one tensor, but there are {}", all.len()))?;
    Ok(tensor)
}

/// A dimension, which counts from the end if it is negative.
pub(super) fn wrap(dim: i64, ndim: usize) -> Result<usize, String> {
    let count = ndim as i64;
    require!(
        (-count..count).contains(&dim),
        "a tensor of {ndim} dimensions has no dimension {dim}"
    );
    Ok(dim.rem_euclid(count) as usize)
}

fn stack(tensors: Vec<SymbolicTensor>, dim: i64) -> Result<SymbolicTensor, String> {
    let common = tensors[0].shape.clone();
    let dim = wrap(dim, common.len() + 1)?;
    let mut shape = common.clone();
    shape.insert(dim, 1);
    let layers = each(tensors, |tensor| {
        require!(
            tensor.shape == common,
            "the shapes {common:?} and {:?} differ",
            tensor.shape
        );
        tensor.reshaped(shape.clone())
    })?;
    SymbolicTensor::concatenated(&layers, dim)
}

fn split(
    tensor: &SymbolicTensor,
    dim: i64,
    sizes: Option<&[u64]>,
    parts: Option<u64>,
) -> Result<Vec<SymbolicTensor>, String> {
    let dim = wrap(dim, tensor.shape.len())?;
    let length = tensor.shape[dim];
    match (sizes, parts) {
        (Some(sizes), None) => {
            let total = sizes
                .iter()
                .fold(0, |sum: u64, &size| sum.saturating_add(size));
            require!(
                total == length && !sizes.is_empty(),
                "the sizes {sizes:?} must add up to {length}"
            );
            let mut end = 0;
            collect(sizes.iter().map(|size| {
                end += size;
                tensor.narrowed(dim, end - size..end)
            }))
        }
        (None, Some(parts)) => {
            require!(
                parts > 0 && length.is_multiple_of(parts),
                "a length of {length} cannot be cut into {parts} equal parts"
            );
            let size = length / parts;
            collect((0..parts).map(|part| tensor.narrowed(dim, part * size..(part + 1) * size)))
        }
        _ => Err("give either sizes or parts".into()),
    }
}

fn unstack(tensor: &SymbolicTensor, dim: i64) -> Result<Vec<SymbolicTensor>, String> {
    let dim = wrap(dim, tensor.shape.len())?;
    let mut shape = tensor.shape.clone();
    let count = shape.remove(dim);
    require!(count > 0, "dimension {dim} is empty");
    collect((0..count).map(|at| tensor.narrowed(dim, at..at + 1)?.reshaped(shape.clone())))
}

fn slice(
    tensor: &SymbolicTensor,
    dim: i64,
    start: Option<i64>,
    stop: Option<i64>,
    step: i64,
) -> Result<SymbolicTensor, String> {
    let dim = wrap(dim, tensor.shape.len())?;
    let length = tensor.shape[dim] as i64;
    require!(
        step > 0,
        "a step of {step} cannot be tracked: it must be positive"
    );
    let from_start = |bound: i64| if bound < 0 { bound + length } else { bound };
    let start = start.map_or(0, from_start);
    let stop = stop.map_or(length, from_start);
    require!(
        0 <= start && start <= stop && stop <= length,
        "{start}..{stop} is not a range within a length of {length}"
    );
    tensor
        .narrowed(dim, start as u64..stop as u64)?
        .strided(dim, step as u64)
}

fn permute(tensor: &SymbolicTensor, order: &[i64]) -> Result<SymbolicTensor, String> {
    let ndim = tensor.shape.len();
    let dims = order
        .iter()
        .map(|&dim| wrap(dim, ndim))
        .collect::<Result<Vec<_>, _>>()?;
    require!(
        dims.len() == ndim && (0..ndim).all(|dim| dims.contains(&dim)),
        "{order:?} must name each dimension of the shape {:?} once",
        tensor.shape
    );
    tensor.permuted(&dims)
}

fn reshape(tensor: SymbolicTensor, lengths: &[i64]) -> Result<SymbolicTensor, String> {
    let negative: Vec<usize> = (0..lengths.len()).filter(|&dim| lengths[dim] < 0).collect();
    let mut shape: Vec<u64> = lengths.iter().map(|length| length.unsigned_abs()).collect();
    let total = volume(&tensor.shape);
    let known = volume(&shape);
    match negative[..] {
        [] => {}
        [dim] if lengths[dim] == -1 => {
            require!(
                known > 0 && total.is_multiple_of(known),
                "the shape {:?} cannot become {lengths:?}",
                tensor.shape
            );
            shape[dim] = total / known;
        }
        _ => {
            return Err(format!(
                "{lengths:?} may hold one -1, and no other negative length"
            ));
        }
    }
    tensor.reshaped(shape)
}

fn pad(tensor: SymbolicTensor, padding: &Padding) -> Result<SymbolicTensor, String> {
    let &Padding {
        dim,
        before,
        after,
        size,
        multiple,
        mode,
    } = padding;
    let dim = wrap(dim, tensor.shape.len())?;
    let length = tensor.shape[dim].saturating_add(before.unwrap_or(0));
    let after = match (after, size, multiple) {
        (None, None, None) if before.is_some() => 0,
        (Some(after), None, None) => after,
        (None, Some(size), None) => size
            .checked_sub(length)
            .ok_or_else(|| format!("a length of {length} is already more than {size}"))?,
        (None, None, Some(0)) => return Err("multiple must be positive".into()),
        (None, None, Some(multiple)) => (multiple - length % multiple) % multiple,
        _ => return Err("give one of after, size and multiple, or only before".into()),
    };
    match mode {
        PadMode::Constant => tensor.padded(dim, before.unwrap_or(0), after),
        PadMode::Replicate => tensor.padded_with_edges(dim, before.unwrap_or(0), after),
    }
}
