//! What optimisers and gradient scalers do to a model's tensors.

use std::iter::zip;

use super::arithmetic::{addcdiv, addcmul};
use crate::op::Number::{self, Float, Int};
use crate::op::{Input, Mutated, Output};
use crate::{Result, aten};

pub(crate) fn zero(_: Number) -> Number {
    Int(0)
}

pub(crate) fn copy(_: Number, source: Number) -> Number {
    source
}

pub(crate) fn foreach_addcmul(call: aten::foreach_addcmul_tensor::Call<'_>) -> Result<()> {
    let lists = [call.self_, call.tensor1, call.tensor2];
    with_scalars(addcmul, lists, call.scalars, call.out);
    Ok(())
}

pub(crate) fn foreach_addcdiv(call: aten::foreach_addcdiv_tensor::Call<'_>) -> Result<()> {
    let lists = [call.self_, call.tensor1, call.tensor2];
    with_scalars(addcdiv, lists, call.scalars, call.out);
    Ok(())
}

fn with_scalars(
    function: fn(Number, Number, Number, Number) -> Number,
    lists: [Vec<Input<'_>>; 3],
    scalars: Input<'_>,
    outputs: Vec<Output<'_>>,
) {
    for (entry, mut out) in outputs.into_iter().enumerate() {
        for index in 0..out.numel() {
            let [base, left, right] = lists.each_ref().map(|list| list[entry].number(index));
            out.set_number(index, function(base, left, right, scalars.number(entry)));
        }
    }
}

pub(crate) fn foreach_norm(call: aten::foreach_norm::Call<'_>) -> Result<()> {
    let order = Number::from(call.ord).float();
    for (x, mut out) in zip(call.self_, call.out) {
        let magnitudes = (0..x.numel()).map(|index| x.get(index).abs());
        let norm = if order.is_infinite() {
            magnitudes.map(Float).fold(Float(0.0), Number::max).float()
        } else {
            let total = magnitudes.fold(0.0, |total, x| total + x.powf(order));
            total.powf(1.0 / order)
        };
        out.set(0, norm);
    }
    Ok(())
}

pub(crate) fn unscale(call: aten::unscale_in_place::Call<'_>) -> Result<()> {
    let mut is_finite = true;
    for grad in call.self_ {
        grad.update_each(|_, value| {
            is_finite &= value.float().is_finite();
            value * call.inv_scale.number(0)
        });
    }
    if !is_finite {
        call.found_inf.update_each(|_, _| Float(1.0));
    }
    Ok(())
}

/// The two operators' calls have the same fields, but for AMSGrad's maximum.
macro_rules! adamw_of {
    ($call:ident, $max_square:expr) => {
        AdamW {
            param: $call.self_,
            mean: $call.exp_avg,
            square: $call.exp_avg_sq,
            max_square: $max_square,
            grad: $call.grad,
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
    adamw_of!(call, None).update();
    Ok(())
}

pub(crate) fn adamw_amsgrad(call: aten::adamw_amsgrad_in_place::Call<'_>) -> Result<()> {
    adamw_of!(call, Some(call.max_exp_avg_sq)).update();
    Ok(())
}

struct AdamW<'a> {
    param: Mutated<'a>,
    mean: Mutated<'a>,
    square: Mutated<'a>,
    max_square: Option<Mutated<'a>>,
    grad: Input<'a>,
    /// The first is 1.
    step: f64,
    /// The learning rate, the two betas, the weight decay and epsilon.
    hyperparameters: [f64; 5],
    maximize: bool,
}

impl AdamW<'_> {
    fn update(self) {
        let [lr, beta1, beta2, decay, eps] =
            self.hyperparameters.map(|number| f64::from(number as f32));
        let means = self.mean.to_f64();
        let squares = self.square.to_f64();
        let max_squares = self.max_square.as_ref().map(Mutated::to_f64);

        let grad = |at| self.grad.get(at) * if self.maximize { -1.0 } else { 1.0 };
        let mean = |at: usize| beta1 * means[at] + (1.0 - beta1) * grad(at);
        let square = |at: usize| Float(beta2 * squares[at] + (1.0 - beta2) * grad(at).powi(2));
        let max_square = |at: usize| match &max_squares {
            Some(max_squares) => square(at).max(Float(max_squares[at])),
            None => square(at),
        };
        self.param.update_each(|at, param| {
            let mean = mean(at) / (1.0 - beta1.powf(self.step));
            let square = max_square(at).float() / (1.0 - beta2.powf(self.step));
            Float(param.float() * (1.0 - lr * decay) - lr * mean / (square.sqrt() + eps))
        });
        self.mean.update_each(|at, _| Float(mean(at)));
        self.square.update_each(|at, _| square(at));
        if let Some(max_squares) = self.max_square {
            max_squares.update_each(|at, _| max_square(at));
        }
    }
}
