//! The greatest or the least value, and where it is.

use super::fold::{LANES, MAX, MIN};
use super::function::tuned;
use super::lanes::{Lane, Lanes};
use super::number::{Number, Wide};
use super::reduce::collapsed;
use super::view::{View, ViewMut, axis_mask};
use super::with_number;
use crate::error::{Result, invalid};
use crate::{Cpu, Level};

/// An end of the order of numbers. NaN is beyond both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// The greatest.
    Max,
    /// The least.
    Min,
}

impl Extreme {
    /// The index of the first extreme among `values`.
    pub fn position<T: Number>(self, level: Level, values: &[T]) -> Option<usize> {
        let best = match self {
            Self::Max => MAX.of(level, values),
            Self::Min => MIN.of(level, values),
        };
        tuned::<T, _>(
            level,
            #[inline(always)]
            || {
                let is_best = |value: &T| (*value == best) | value.is_nan();
                let mut start = 0;
                // A search that does not stop within a row vectorises.
                for row in values.as_chunks::<LANES>().0 {
                    if row
                        .iter()
                        .fold(false, |found, value| found | is_best(value))
                    {
                        break;
                    }
                    start += LANES;
                }
                Some(start + values[start..].iter().position(is_best)?)
            },
        )
    }
}

/// The first extreme, or the first NaN, along `axes`, and its row-major index among them. The
/// outputs may keep those axes, with size 1, or lack them.
pub fn extreme(
    cpu: Cpu,
    which: Extreme,
    x: View,
    axes: &[usize],
    values: Option<ViewMut>,
    indices: ViewMut,
) -> Result {
    fn keeping<'a>(name: &'static str, out: ViewMut<'a>, shape: &[usize]) -> Result<ViewMut<'a>> {
        let layout = out.layout.with_unit_axes(name, shape)?;
        Ok(out.with(layout))
    }
    let kept = collapsed(x.layout, axis_mask(axes, x.layout.rank)?);
    if x.numel() == 0 && kept.numel() > 0 {
        return invalid("x", "has no extreme along an empty axis");
    }
    let values = values
        .map(|values| keeping("values", values, kept.shape()))
        .transpose()?;
    let lanes = Lanes {
        axes,
        inputs: [x],
        outputs: [],
        indices: Some(keeping("indices", indices, kept.shape())?),
    };
    with_number!(Wide::of(x.dtype)?, |T| {
        let find = |[x]: [&[T]; 1], indices: &mut [i64]| {
            let index = which.position(cpu.level, x).unwrap_or_default();
            indices[0] = index as i64;
            x[index]
        };
        match values {
            None => lanes.run(cpu, &|lane: Lane<T, 1, 0>| {
                find(lane.inputs, lane.indices);
                Ok(())
            }),
            Some(values) => {
                let lanes = Lanes {
                    axes,
                    inputs: [x],
                    outputs: [values],
                    indices: lanes.indices,
                };
                lanes.run(cpu, &|lane: Lane<T, 1, 1>| {
                    lane.outputs[0][0] = find(lane.inputs, lane.indices);
                    Ok(())
                })
            }
        }
    })
}
