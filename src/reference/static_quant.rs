//! Quantisation with given scales and zero points.

use super::{inverse_rms, split_at_axis, zip_with};
use crate::op::Input;
use crate::{DType, Result, ops};

/// The bits of a packed scale that a chip uses: those of an f32 with ten bits of mantissa.
pub(super) const SCALE_BITS: u32 = 0xffff_e000;

#[derive(Clone, Copy)]
struct Quantiser<'a> {
    scales: Input<'a>,
    zero_points: Option<Input<'a>>,
    divides: bool,
    dtype: DType,
}

impl Quantiser<'_> {
    /// `value` in steps of its channel, saturated but not yet rounded.
    fn steps(self, value: f64, channel: usize) -> f64 {
        let channel = channel % self.scales.numel();
        let scaled = if self.divides {
            value / self.scales.get(channel)
        } else {
            value * self.scales.get(channel)
        };
        match scaled + self.zero_points.map_or(0.0, |zeros| zeros.get(channel)) {
            steps if steps.is_nan() => 0.0,
            steps if self.dtype == DType::U8 => steps.clamp(0.0, 255.0),
            steps => steps.clamp(-128.0, 127.0),
        }
    }
}

pub(crate) fn quantize(mut call: ops::quantize::Call<'_>) -> Result<()> {
    let quantiser = Quantiser {
        scales: call.scales,
        zero_points: call.zero_points,
        divides: call.div_mode,
        dtype: call.out.dtype(),
    };
    let (.., after) = split_at_axis(
        call.input.shape(),
        if call.div_mode { call.axis } else { -1 },
    );
    for at in 0..call.input.numel() {
        call.out
            .set(at, quantiser.steps(call.input.get(at), at / after));
    }
    Ok(())
}

pub(crate) fn add_rms_norm_quant(mut call: ops::add_rms_norm_quant::Call<'_>) -> Result<()> {
    let quantiser = Quantiser {
        scales: call.scales1,
        zero_points: call.zero_points1,
        divides: call.div_mode,
        dtype: call.y1.dtype(),
    };
    let width = call.gamma.numel();
    for row in 0..call.x1.numel() / width {
        let [x1, x2] = [call.x1, call.x2].map(|x| x.row(row, width));
        let sum = zip_with(&x1, &x2, |a, b| a + b);
        let rstd = inverse_rms(&sum, call.epsilon);
        for (column, value) in sum.iter().enumerate() {
            let beta = call.beta.map_or(0.0, |beta| beta.get(column));
            let normed = value * rstd * call.gamma.get(column) + beta;
            call.y1
                .set(row * width + column, quantiser.steps(normed, column));
        }
        call.x.set_row(row, &sum);
    }
    Ok(())
}

pub(crate) fn trans_quant_param(mut call: ops::trans_quant_param::Call<'_>) -> Result<()> {
    for at in 0..call.out.numel() {
        let scale = call.scale.get(at % call.scale.numel()) as f32;
        let bits = match scale.to_bits() {
            bits if call.round_mode != Some(1) || !scale.is_finite() => bits,
            _ if scale.is_subnormal() => 0_f32.copysign(scale).to_bits(),
            // Half of the last place that stays, or just less if that is even.
            bits => bits + 0xfff + (bits >> 13 & 1),
        };
        let offset = call
            .offset
            .map_or(0.0, |offset| offset.get(at % offset.numel()));
        let offset = offset.round_ties_even().clamp(-256.0, 255.0) as i64;
        let packed = 1 << 46 | (offset & 0x1ff) << 37 | i64::from(bits & SCALE_BITS);
        call.out.set(at, packed as f64);
    }
    Ok(())
}
