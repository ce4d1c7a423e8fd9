//! RMSNorm.

use super::{dot, inverse_rms, zeros, zip_with};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

pub(crate) fn rms_norm(mut call: ops::rms_norm::Call<'_>) -> Result<()> {
    let gamma = call.gamma.to_f64();
    for row in 0..call.rstd.numel() {
        let x = call.self_.row(row, gamma.len());
        let rstd = inverse_rms(&x, call.epsilon);
        call.y
            .set_row(row, &zip_with(&x, &gamma, |x, gamma| x * rstd * gamma));
        call.rstd.set(row, rstd);
    }
    Ok(())
}

pub(crate) fn add_rms_norm(mut call: ops::add_rms_norm::Call<'_>) -> Result<()> {
    let gamma = call.gamma.to_f64();
    for row in 0..call.rstd.numel() {
        let sum = zip_with(
            &call.x1.row(row, gamma.len()),
            &call.x2.row(row, gamma.len()),
            |a, b| a + b,
        );
        let rstd = inverse_rms(&sum, call.epsilon);
        call.y.set_row(
            row,
            &zip_with(&sum, &gamma, |sum, gamma| sum * rstd * gamma),
        );
        call.rstd.set(row, rstd);
        call.x.set_row(row, &sum);
    }
    Ok(())
}

pub(crate) fn rms_norm_backward(mut call: ops::rms_norm_backward::Call<'_>) -> Result<()> {
    let gamma = call.gamma.to_f64();
    let width = gamma.len();
    let mut dgamma = zeros(width);
    for row in 0..call.rstd.numel() {
        let dy = call.dy.row(row, width);
        let rstd = call.rstd.get(row);
        let normed: Vec<_> = call
            .self_
            .row(row, width)
            .iter()
            .map(|x| x * rstd)
            .collect_or_unwind();
        let scaled = zip_with(&dy, &gamma, |dy, gamma| dy * gamma);
        let mean = dot(&scaled, &normed) / width as f64;
        call.dx.set_row(
            row,
            &zip_with(&scaled, &normed, |g, n| (g - n * mean) * rstd),
        );
        for column in 0..width {
            dgamma[column] += dy[column] * normed[column];
        }
    }
    call.dgamma.set_row(0, &dgamma);
    Ok(())
}
