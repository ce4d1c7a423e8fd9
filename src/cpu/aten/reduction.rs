//! Operators that reduce axes.

use ascend_ops_kernels::loops::{Reduction, SUM};

use super::{Viewable, axes};
use crate::cpu::cpu;
use crate::{Result, aten};

pub(crate) fn sum(call: aten::sum::Call<'_>) -> Result<()> {
    let axes = axes(call.dim.unwrap_or_default(), call.self_.shape().len());
    let sum = Reduction::new(&SUM, call.out.dtype().into(), &axes);
    let (x, out) = (call.self_.view()?, call.out.view()?);
    Ok(sum.run(cpu(call.parallel)?, x, &[], out)?)
}
