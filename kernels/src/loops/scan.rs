//! Running sums.

use super::lanes::{Lane, Lanes};
use super::number::{F64, I64, Number};
use super::view::{View, ViewMut};
use crate::Cpu;
use crate::error::Result;

/// The sum of each element and those before it along `axis`. Floats are added as f64, since the
/// error of a chain grows with its length. Integers wrap around.
pub fn running_sum(cpu: Cpu, x: View, axis: usize, mut out: ViewMut) -> Result {
    out.expect_shape("out", x.shape())?;
    let lanes = Lanes {
        axes: &[axis],
        inputs: [x],
        outputs: [out.reborrow()],
        indices: None,
    };
    if x.dtype.is_float() {
        lanes.run(cpu, &accumulate::<F64>)
    } else {
        lanes.run(cpu, &accumulate::<I64>)
    }
}

fn accumulate<T: Number>(lane: Lane<T, 1, 1>) -> Result {
    let [x] = lane.inputs;
    let [out] = lane.outputs;
    let mut total = T::ZERO;
    for (out, &x) in out.iter_mut().zip(x) {
        total = total + x;
        *out = total;
    }
    Ok(())
}
