//! Mixing the streams of a hyper-connection after its sublayer.

use super::{dot, matrix_shape};
use crate::op::Input;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

/// The sum of `streams` at `column`, each times the entry of `h_res` at `entry_of(stream)`.
/// Without `h_res` it is stream `own` alone.
fn mixed(
    streams: &[Vec<f64>],
    column: usize,
    h_res: Option<&[f64]>,
    own: usize,
    entry_of: impl Fn(usize) -> usize,
) -> f64 {
    h_res.map_or(streams[own][column], |h_res| {
        streams
            .iter()
            .enumerate()
            .map(|(stream, values)| h_res[entry_of(stream)] * values[column])
            .sum()
    })
}

fn streams(tensor: Input<'_>, token: usize) -> Vec<Vec<f64>> {
    let (n, width) = matrix_shape(tensor.shape());
    (0..n)
        .map(|stream| tensor.row(token * n + stream, width))
        .collect_or_unwind()
}

pub(crate) fn mhc_post(mut call: ops::mhc_post::Call<'_>) -> Result<()> {
    let (n, width) = matrix_shape(call.x.shape());
    for token in 0..call.x.numel() / (n * width) {
        let h_res = call.h_res.map(|h_res| h_res.row(token, n * n));
        let x = streams(call.x, token);
        let h_out = call.h_out.row(token, width);
        let h_post = call.h_post.row(token, n);
        for (target, gate) in h_post.iter().enumerate() {
            let residual = |column| {
                mixed(&x, column, h_res.as_deref(), target, |source| {
                    source * n + target
                })
            };
            let y: Vec<_> = (0..width)
                .map(|column| residual(column) + gate * h_out[column])
                .collect_or_unwind();
            call.y.set_row(token * n + target, &y);
        }
    }
    Ok(())
}

pub(crate) fn mhc_post_backward(mut call: ops::mhc_post_backward::Call<'_>) -> Result<()> {
    let (n, width) = matrix_shape(call.x.shape());
    for token in 0..call.x.numel() / (n * width) {
        let h_res = call.h_res.map(|h_res| h_res.row(token, n * n));
        let x = streams(call.x, token);
        let grad = streams(call.grad_y, token);
        let h_out = call.h_out.row(token, width);
        let h_post = call.h_post.row(token, n);
        let against = |row: &[f64]| grad.iter().map(|grad| dot(row, grad)).collect_or_unwind();
        for (source, stream) in x.iter().enumerate() {
            let grad_x = |column| {
                mixed(&grad, column, h_res.as_deref(), source, |target| {
                    source * n + target
                })
            };
            call.grad_x.set_row(
                token * n + source,
                &(0..width).map(grad_x).collect_or_unwind(),
            );
            call.grad_h_res
                .set_row(token * n + source, &against(stream));
        }
        let grad_h_out = |column: usize| {
            grad.iter()
                .zip(&h_post)
                .map(|(grad, gate)| gate * grad[column])
                .sum()
        };
        call.grad_h_out
            .set_row(token, &(0..width).map(grad_h_out).collect_or_unwind());
        call.grad_h_post.set_row(token, &against(&h_out));
    }
    Ok(())
}
