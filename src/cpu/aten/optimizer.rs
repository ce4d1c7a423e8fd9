//! What optimisers and gradient scalers do to a model's tensors.

use std::iter::zip;

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{
    DType, Function, MAX, Operand, Reduction, SUM, View, ViewMut, cast, fill, floats, map,
};

use super::arithmetic::{plus_product, plus_quotient, product};
use super::{Viewable, axes};
use crate::cpu::cpu;
use crate::op::generated::Elementwise;
use crate::op::{self, Input, Number, Output};
use crate::{Result, aten};

pub(crate) fn zero(call: Elementwise<'_>) -> Result<()> {
    let cpu = cpu(call.parallel())?;
    call.for_each_output(&|_, out| Ok(fill(cpu, Number::Int(0), out.view()?)?))
}

pub(crate) fn copy(call: Elementwise<'_>) -> Result<()> {
    let cpu = cpu(call.parallel())?;
    call.for_each_output(&|operands, out| match operands {
        [_, op::Operand::Tensor(source)] => Ok(cast(cpu, source.view()?, out.view()?)?),
        _ => unreachable!("the spec has a target and a source"),
    })
}

pub(crate) fn foreach_addcmul(call: aten::foreach_addcmul_tensor::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let lists = [call.self_, call.tensor1, call.tensor2];
    with_scalars(cpu, &plus_product(), lists, call.scalars, call.out)
}

pub(crate) fn foreach_addcdiv(call: aten::foreach_addcdiv_tensor::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let lists = [call.self_, call.tensor1, call.tensor2];
    with_scalars(cpu, &plus_quotient(), lists, call.scalars, call.out)
}

fn with_scalars(
    cpu: Cpu<'_>,
    function: &Function<'_>,
    lists: [Vec<Input<'_>>; 3],
    scalars: Input<'_>,
    outputs: Vec<Output<'_>>,
) -> Result<()> {
    for (entry, out) in outputs.into_iter().enumerate() {
        let [base, left, right] = lists.each_ref().map(|list| list[entry].view());
        let scalar = Number::load(scalars.dtype(), scalars.bytes(), entry);
        let operands = [base?.into(), left?.into(), right?.into(), scalar.into()];
        map(cpu, function, out.dtype().into(), &operands, out.view()?)?;
    }
    Ok(())
}

pub(crate) fn foreach_norm(call: aten::foreach_norm::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let magnitude = || floats!(|x| x.abs());
    let (before, fold, after) = match Number::from(call.ord).float() {
        1.0 => (magnitude(), &SUM, None),
        2.0 => (floats!(|x| x * x), &SUM, Some(floats!(|x| x.sqrt()))),
        // The greatest of no magnitudes is 0.
        _ => (magnitude(), &MAX, Some(floats!(|x| x.maximum(T::ZERO)))),
    };
    for (x, out) in zip(call.self_, call.out) {
        let axes = axes(&[], x.shape().len());
        let norm = Reduction {
            before: Some(&before),
            after: after.as_ref(),
            ..Reduction::new(fold, x.dtype().into(), &axes)
        };
        norm.run(cpu, x.view()?, &[], out.view()?)?;
    }
    Ok(())
}

pub(crate) fn unscale(call: aten::unscale_in_place::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let is_not_finite = floats!(|x| !x.is_finite());
    let product = product();
    let operands = [Operand::Output, Number::from(call.inv_scale.get(0)).into()];
    let mut found_inf = call.found_inf.view()?;
    for grad in call.self_ {
        let grad = grad.view()?;
        let axes = axes(&[], grad.shape().len());
        let count = Reduction {
            before: Some(&is_not_finite),
            ..Reduction::new(&SUM, grad.dtype(), &axes)
        };
        let mut any = [0];
        count.run(
            cpu,
            grad.view(),
            &[],
            ViewMut::packed(DType::Bool, &[], &mut any[..])?,
        )?;
        if any != [0] {
            fill(cpu, Number::Int(1), found_inf.reborrow())?;
        }
        map(cpu, &product, grad.dtype(), &operands, grad)?;
    }
    Ok(())
}

/// The two operators' calls have the same fields, but for AMSGrad's maximum.
macro_rules! adamw_of {
    ($call:ident, $max_square:expr) => {
        AdamW {
            param: $call.self_.view()?,
            mean: $call.exp_avg.view()?,
            square: $call.exp_avg_sq.view()?,
            max_square: $max_square,
            grad: $call.grad.view()?,
            step: $call.step.get(0) + 1.0,
            hyperparameters: [
                $call.lr,
                $call.beta1,
                $call.beta2,
                $call.weight_decay,
                $call.eps,
            ],
            maximize: $call.maximize,
        }
    };
}

pub(crate) fn adamw(call: aten::adamw_in_place::Call<'_>) -> Result<()> {
    adamw_of!(call, None).update(cpu(call.parallel)?)
}

pub(crate) fn adamw_amsgrad(call: aten::adamw_amsgrad_in_place::Call<'_>) -> Result<()> {
    adamw_of!(call, Some(call.max_exp_avg_sq.view()?)).update(cpu(call.parallel)?)
}

struct AdamW<'a> {
    param: ViewMut<'a>,
    mean: ViewMut<'a>,
    square: ViewMut<'a>,
    /// AMSGrad's greatest `square` so far.
    max_square: Option<ViewMut<'a>>,
    grad: View<'a>,
    /// The first is 1.
    step: f64,
    /// The learning rate, both betas, the weight decay and epsilon.
    hyperparameters: [f64; 5],
    maximize: bool,
}

impl AdamW<'_> {
    /// Each pass works out the new moments from the old ones, so none sees a rounded moment.
    fn update(self, cpu: Cpu<'_>) -> Result<()> {
        let [lr, beta1, beta2, decay, eps] =
            self.hyperparameters.map(|number| f64::from(number as f32));
        let gain = if self.maximize {
            beta1 - 1.0
        } else {
            1.0 - beta1
        };
        let rate = lr / (1.0 - beta1.powf(self.step));
        let correction = (1.0 - beta2.powf(self.step)).sqrt().recip();

        let state = [&self.param, &self.mean, &self.square];
        let is_double = self.grad.dtype() == DType::F64
            || (state.into_iter().chain(&self.max_square))
                .any(|tensor| tensor.dtype() == DType::F64);
        let dtype = if is_double { DType::F64 } else { DType::F32 };

        let own = Operand::Output;
        let grad = self.grad.into();
        let mean = self.mean.view().into();
        let square = self.square.view().into();
        let no_max = Number::from(f64::NEG_INFINITY).into();
        let max_square =
            (self.max_square.as_ref()).map_or(no_max, |max_square| max_square.view().into());

        let new_param = floats!(|param, mean, square, max_square, grad| {
            let square = (square * beta2 + grad * grad * (1.0 - beta2)).maximum(max_square);
            let change = (mean * beta1 + grad * gain) * rate / (square.sqrt() * correction + eps);
            param * (1.0 - lr * decay) - change
        });
        map(
            cpu,
            &new_param,
            dtype,
            &[own, mean, square, max_square, grad],
            self.param,
        )?;

        let new_square = floats!(|square, max_square, grad| {
            (square * beta2 + grad * grad * (1.0 - beta2)).maximum(max_square)
        });
        if let Some(max_square) = self.max_square {
            map(cpu, &new_square, dtype, &[square, own, grad], max_square)?;
        }
        map(cpu, &new_square, dtype, &[own, no_max, grad], self.square)?;

        let new_mean = floats!(|mean, grad| mean * beta1 + grad * gain);
        Ok(map(cpu, &new_mean, dtype, &[own, grad], self.mean)?)
    }
}
