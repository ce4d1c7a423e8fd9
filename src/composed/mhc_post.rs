//! Mixing the streams of a hyper-connection after its sublayer.

use super::{store, tokens_and_matrix, widened};
use crate::{Result, aten, ops};

pub(crate) fn mhc_post(call: ops::mhc_post::Composed<'_>) -> Result<()> {
    let [tokens, n, width] = tokens_and_matrix(call.x);
    let x = widened(call.x, &[tokens, n, width])?;
    let h_out = widened(call.h_out, &[tokens, 1, width])?;
    let h_post = call.h_post.reshape(&[tokens, n, 1])?;
    let mixed = match call.h_res {
        Some(h_res) => h_res.reshape(&[tokens, n, n])?.t()?.matmul(&x)?,
        None => x,
    };
    let y = aten::addcmul::call(call.device, &mixed, &h_post, &h_out, &Default::default())?.out;
    store(call.y, &y)
}

pub(crate) fn mhc_post_backward(call: ops::mhc_post_backward::Composed<'_>) -> Result<()> {
    let [tokens, n, width] = tokens_and_matrix(call.x);
    let x = widened(call.x, &[tokens, n, width])?;
    let grad = widened(call.grad_y, &[tokens, n, width])?;
    let h_out = widened(call.h_out, &[tokens, 1, width])?;
    let h_post = call.h_post.reshape(&[tokens, 1, n])?;
    let grad_x = match call.h_res {
        Some(h_res) => h_res.reshape(&[tokens, n, n])?.matmul(&grad)?,
        None => grad.clone(),
    };
    store(call.grad_x, &grad_x)?;
    store(call.grad_h_res, &x.matmul(&grad.t()?)?)?;
    store(call.grad_h_out, &h_post.matmul(&grad)?)?;
    store(call.grad_h_post, &h_out.matmul(&grad.t()?)?)
}
