//! The rotary operators, which share one kernel.

use ascend_ops_kernels::loops::{
    Angles, Operand, Pairing, Reduction, Rotary, SUM, Scalar, View, ViewMut, numbers,
};
use ascend_ops_kernels::{Cpu, RmsNorm};

use super::movement::write_slots;
use super::temporary::Temporary;
use super::views::Viewable;
use super::{cpu, floats, floats_mut};
use crate::op::Input;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

fn pairing(mode: &str) -> Pairing {
    match mode {
        "half" => Pairing::Halves,
        _ => Pairing::Neighbours,
    }
}

fn by_tables<'a>(pairing: Pairing, cos: Input<'a>, sin: Input<'a>) -> Result<Rotary<'a>> {
    let cos = cos.view()?;
    let sin = sin.view()?;
    Ok(Rotary::new(pairing, Angles::Tables { cos, sin }))
}

pub(crate) fn rotary_mul(call: ops::rotary_mul::Call<'_>) -> Result<()> {
    let rotary = by_tables(pairing(call.rotary_mode), call.r1, call.r2)?;
    Ok(rotary.run(cpu(call.parallel)?, call.input.view()?, call.out.view()?)?)
}

pub(crate) fn rotary_mul_backward(call: ops::rotary_mul_backward::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let pairing = pairing(call.rotary_mode);
    let grad = call.grad.view()?;
    let rotary = Rotary {
        transposed: true,
        ..by_tables(pairing, call.r1, call.r2)?
    };
    rotary.run(cpu, grad, call.grad_input.view()?)?;
    let Some(input) = call.input else {
        return Ok(());
    };
    let input = input.view()?;
    sum_products(cpu, [grad, input], 1.0, call.grad_r1.view()?)?;

    // The last axis becomes two, of which one tells the members of a pair apart.
    let last = grad.shape().len() - 1;
    let pairs = grad.shape()[last] / 2;
    let (sizes, member_axis) = match pairing {
        Pairing::Halves => ([2, pairs], last),
        _ => ([pairs, 2], last + 1),
    };
    let grad = grad.split_axis(last, sizes)?;
    let input = input.split_axis(last, sizes)?;
    let mut grad_sin = call.grad_r2.view()?.split_axis(last, sizes)?;
    for (own, partner, sign) in [(0..1, 1..2, -1.0), (1..2, 0..1, 1.0)] {
        let factors = [
            grad.narrow(member_axis, own.clone())?,
            input.narrow(member_axis, partner)?,
        ];
        let sums = grad_sin.reborrow().narrow(member_axis, own)?;
        sum_products(cpu, factors, sign, sums)?;
    }
    Ok(())
}

/// `sign * a * b`, summed over the axes along which `out` is broadcast.
fn sum_products(cpu: Cpu<'_>, [a, b]: [View<'_>; 2], sign: f64, out: ViewMut<'_>) -> Result<()> {
    let is_summed = |&axis: &usize| out.shape()[axis] != a.shape()[axis];
    let axes: Vec<_> = (0..a.shape().len()).filter(is_summed).collect();
    let product = numbers!(|a, b, sign| sign * a * b);
    let sum = Reduction {
        before: Some(&product),
        ..Reduction::new(&SUM, crate::DType::F32.into(), &axes)
    };
    let others = [b.into(), Operand::Scalar(Scalar::Float(sign))];
    Ok(sum.run(cpu, a, &others, out)?)
}

pub(crate) fn mrope(call: ops::mrope::Call<'_>) -> Result<()> {
    let angles = Angles::Cache {
        cache: call.cos_sin_cache.view()?,
        positions: call.positions.slice(),
    };
    let rotary = Rotary::new(pairing(call.rotary_mode.unwrap_or("half")), angles);
    let head_size = call.head_size as usize;
    for (x, out) in [(call.query, call.query_out), (call.key, call.key_out)] {
        let heads = [x.shape()[1] / head_size, head_size];
        let x = x.view()?;
        let out = out.view()?;
        let x = x.split_axis(1, heads)?;
        let out = out.split_axis(1, heads)?;
        rotary.run(cpu(call.parallel)?, x, out)?;
    }
    Ok(())
}

pub(crate) fn apply_rotary_pos_emb(call: ops::apply_rotary_pos_emb::Call<'_>) -> Result<()> {
    let rotary = by_tables(pairing(call.rotary_mode), call.cos, call.sin)?;
    for x in [call.query, call.key] {
        rotary.run_in_place(cpu(call.parallel)?, x.view()?)?;
    }
    Ok(())
}

pub(crate) fn interleave_rope(call: ops::interleave_rope::Call<'_>) -> Result<()> {
    let rotary = by_tables(Pairing::NeighboursToHalves, call.cos, call.sin)?;
    Ok(rotary.run(cpu(call.parallel)?, call.x.view()?, call.out.view()?)?)
}

pub(crate) fn kv_rmsnorm_rope_cache(call: ops::kv_rmsnorm_rope_cache::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let kv = call.kv.view()?;
    let latent = call.gamma.numel();
    let mut k_rope = call.k_rope;
    let mut c_kv = call.c_kv;

    let rotary = by_tables(Pairing::NeighboursToHalves, call.cos, call.sin)?;
    let rope_part = kv.narrow(3, latent..kv.shape()[3])?;
    rotary.run(cpu, rope_part, k_rope.reborrow().view()?)?;

    let mut temporary = Temporary::default();
    let packed = temporary.pack(cpu, kv.narrow(3, 0..latent)?, c_kv.dtype(), c_kv.shape())?;
    let norm = RmsNorm {
        x: floats(packed),
        gamma: floats(call.gamma),
        epsilon: call.epsilon,
    };
    let mut rstd: Vec<f32> = std::iter::repeat_n(0.0, call.index.numel()).collect_or_fail()?;
    norm.run(cpu, floats_mut(c_kv.reborrow()), &mut rstd)?;

    write_slots(call.parallel, call.k_cache, call.index, k_rope.as_input())?;
    write_slots(call.parallel, call.ckv_cache, call.index, c_kv.as_input())
}
