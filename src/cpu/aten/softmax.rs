//! Softmax, its logarithm, and their gradients.

use ascend_ops_kernels::loops;

use super::temporary::Temporary;
use super::{Viewable, axis};
use crate::cpu::cpu;
use crate::{Result, aten};

pub(crate) fn softmax(call: aten::softmax::Call<'_>) -> Result<()> {
    let x = call.self_.view()?;
    let out = call.out.view()?;
    let axis = axis(call.dim, x.shape().len());
    Ok(loops::softmax(cpu(call.parallel)?, x, axis, out)?)
}

pub(crate) fn log_softmax(call: aten::log_softmax::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut temporary = Temporary::default();
    let x = temporary.convert(cpu, call.self_.view()?, call.out.dtype().into())?;
    let axis = axis(call.dim, x.shape().len());
    Ok(loops::log_softmax(cpu, x, axis, call.out.view()?)?)
}

pub(crate) fn softmax_backward(call: aten::softmax_backward::Call<'_>) -> Result<()> {
    let grad = call.grad_output.view()?;
    let y = call.output.view()?;
    let out = call.out.view()?;
    let axis = axis(call.dim, y.shape().len());
    Ok(loops::softmax_backward(
        cpu(call.parallel)?,
        grad,
        y,
        axis,
        out,
    )?)
}

pub(crate) fn log_softmax_backward(call: aten::log_softmax_backward::Call<'_>) -> Result<()> {
    let grad = call.grad_output.view()?;
    let y = call.output.view()?;
    let out = call.out.view()?;
    let axis = axis(call.dim, y.shape().len());
    Ok(loops::log_softmax_backward(
        cpu(call.parallel)?,
        grad,
        y,
        axis,
        out,
    )?)
}
