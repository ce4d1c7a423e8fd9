//! Per-row dynamic quantisation.

use super::{elementwise, inverse_rms, size_from_end, zeros};
use crate::op::Output;
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

pub(crate) fn add_rms_norm_dynamic_quant(
    mut call: ops::add_rms_norm_dynamic_quant::Call<'_>,
) -> Result<()> {
    let gamma = call.gamma.to_f64();
    let width = gamma.len();
    let beta = call.beta.map_or_else(|| zeros(width), |beta| beta.to_f64());
    let mut branches = [
        (call.smooth_scale1, call.y1.zip(call.scale1)),
        (call.smooth_scale2, call.y2.zip(call.scale2)),
    ];
    for row in 0..call.x1.numel() / width {
        let sum = elementwise(
            &call.x1.row(row, width),
            &call.x2.row(row, width),
            |a, b| a + b,
        );
        call.x_out.set_row(row, &sum);
        let rstd = inverse_rms(&sum, call.epsilon);
        let normed: Vec<_> = (0..width)
            .map(|column| sum[column] * rstd * gamma[column] + beta[column])
            .collect_or_unwind();
        for (smooth, outputs) in &mut branches {
            if let Some((y, scale)) = outputs {
                quantise_row(row, &normed, smooth.map(|smooth| smooth.to_f64()), y, scale);
            }
        }
    }
    Ok(())
}

pub(crate) fn dynamic_quant(mut call: ops::dynamic_quant::Call<'_>) -> Result<()> {
    let width = size_from_end(call.input.shape(), 1);
    let group_ends = call.group_index.map_or_else(Vec::new, |ends| ends.to_f64());
    for row in 0..call.input.numel() / width {
        let group = group_ends.partition_point(|&end| end <= row as f64);
        let smooth = call.smooth_scales.map(|smooth| smooth.row(group, width));
        quantise_row(
            row,
            &call.input.row(row, width),
            smooth,
            &mut call.y,
            &mut call.scale,
        );
    }
    Ok(())
}

fn quantise_row(
    row: usize,
    values: &[f64],
    smooth: Option<Vec<f64>>,
    y: &mut Output<'_>,
    scales: &mut Output<'_>,
) {
    let (dtype, largest_step) = match y.dtype() {
        DType::I32 | DType::Int4 => (DType::Int4, 7.0),
        DType::F8E4M3 => (DType::F8E4M3, 448.0),
        DType::F8E5M2 => (DType::F8E5M2, 57344.0),
        _ => (DType::I8, 127.0),
    };
    let values = smooth.map_or_else(
        || values.iter().copied().collect_or_unwind(),
        |smooth| elementwise(values, &smooth, |value, smooth| value * smooth),
    );
    let largest = values
        .iter()
        .fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let scale = match values.iter().all(|value| value.is_finite()) {
        false => f64::NAN,
        true if largest == 0.0 => 1.0,
        true => largest / largest_step,
    };
    scales.set(row, scale);
    for (column, value) in values.iter().enumerate() {
        y.set_as(
            dtype,
            row * values.len() + column,
            if scale.is_nan() { 0.0 } else { value / scale },
        );
    }
}
