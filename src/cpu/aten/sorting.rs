//! Operators that put lanes in order.

use ascend_ops_kernels::loops::{self, Extreme};

use super::{Viewable, axis};
use crate::cpu::cpu;
use crate::op::{Input, Output};
use crate::{Parallel, Result, aten};

fn run(
    parallel: &dyn Parallel,
    x: Input<'_>,
    dim: i64,
    descending: bool,
    values: Option<Output<'_>>,
    indices: Output<'_>,
) -> Result<()> {
    let first = if descending {
        Extreme::Max
    } else {
        Extreme::Min
    };
    let axis = axis(dim, x.shape().len());
    let values = values.map(Output::view).transpose()?;
    let indices = indices.view()?;
    Ok(loops::sort(
        cpu(parallel)?,
        first,
        x.view()?,
        axis,
        values,
        indices,
    )?)
}

pub(crate) fn sort(call: aten::sort::Call<'_>) -> Result<()> {
    let values = Some(call.values);
    run(
        call.parallel,
        call.self_,
        call.dim,
        call.descending,
        values,
        call.indices,
    )
}

pub(crate) fn argsort(call: aten::argsort::Call<'_>) -> Result<()> {
    run(
        call.parallel,
        call.self_,
        call.dim,
        call.descending,
        None,
        call.out,
    )
}

pub(crate) fn topk(call: aten::topk::Call<'_>) -> Result<()> {
    let values = Some(call.values);
    run(
        call.parallel,
        call.self_,
        call.dim,
        call.largest,
        values,
        call.indices,
    )
}
