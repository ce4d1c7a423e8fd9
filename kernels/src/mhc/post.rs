//! Mixing a sublayer's output back into the streams, and its backward.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::error::{Result, check_len};
use crate::scratch::Scratch;
use crate::simd::mix::{self, Combination};
use crate::slices::{Floats, FloatsMut, row, take};

/// `y[j] = Σ_i h_res[i, j] * x[i] + h_post[j] * h_out`, for each token.
#[derive(Clone, Copy, Debug)]
pub struct MhcPost<'a> {
    /// `[tokens, N, C]`.
    pub shape: [usize; 3],
    /// `[tokens, N, C]`.
    pub x: Floats<'a>,
    /// `[tokens, N, N]`: a row for each source stream. `None` is the identity.
    pub h_res: Option<&'a [f32]>,
    /// `[tokens, C]`, in the format of `x`.
    pub h_out: Floats<'a>,
    /// `[tokens, N]`.
    pub h_post: &'a [f32],
}

/// The gradients of [`MhcPost`], each like the input of its name.
#[derive(Debug)]
pub struct MhcPostGradients<'a> {
    /// `[tokens, N, C]`.
    pub x: FloatsMut<'a>,
    /// `[tokens, N, N]`, also where the input was the identity.
    pub h_res: &'a mut [f32],
    /// `[tokens, C]`.
    pub h_out: FloatsMut<'a>,
    /// `[tokens, N]`.
    pub h_post: &'a mut [f32],
}

impl MhcPost<'_> {
    /// Writes `y`, like `x`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, or there is no working memory.
    pub fn run(&self, cpu: Cpu, mut y: FloatsMut) -> Result {
        let [tokens, n, c] = self.check()?;
        y.check("y", self.x, &self.shape)?;
        if self.x.len() == 0 {
            return Ok(());
        }
        let stores = y.stores();
        let combine = |rows, extra, weights: &[f32], out| {
            Combination {
                width: c,
                rows,
                extra,
                weights,
            }
            .run(cpu.level, stores, out)
        };
        let claim = |range: Range<usize>| y.take(range.len() * n * c);
        cpu.try_for_rows(tokens, 2 * n * c, claim, |range, mut y| {
            let mut weights = Scratch::new(self.h_res.map_or(0, |_| n * n + n))?;
            for token in range {
                let x = self.x.row(token, n * c);
                let h_out = Some(self.h_out.row(token, c));
                let h_post = row(self.h_post, token, n);
                if let Some(h_res) = self.h_res {
                    weights[..n * n].copy_from_slice(row(h_res, token, n * n));
                    weights[n * n..].copy_from_slice(h_post);
                    combine(x, h_out, &weights, y.take(n * c))?;
                } else {
                    for (j, &gate) in h_post.iter().enumerate() {
                        combine(x.row(j, c), h_out, &[1.0, gate], y.take(c))?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Writes the gradients of the inputs, given `grad_y`, like `x`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format, or there is no working memory.
    pub fn backward(&self, cpu: Cpu, grad_y: Floats, mut grads: MhcPostGradients) -> Result {
        let [tokens, n, c] = self.check()?;
        grad_y.check("grad_y", self.x, &self.shape)?;
        grads.x.check("grad_x", self.x, &self.shape)?;
        check_len("grad_h_res", grads.h_res.len(), &[tokens, n, n])?;
        grads.h_out.check("grad_h_out", self.x, &[tokens, c])?;
        check_len("grad_h_post", grads.h_post.len(), &[tokens, n])?;
        if self.h_post.is_empty() && self.h_out.len() == 0 {
            return Ok(());
        }
        let stores = grads.x.stores();
        let combine = |rows, weights: &[f32], out| {
            Combination {
                width: c,
                rows,
                extra: None,
                weights,
            }
            .run(cpu.level, stores, out)
        };
        let claim = |range: Range<usize>| MhcPostGradients {
            x: grads.x.take(range.len() * n * c),
            h_res: take(&mut grads.h_res, range.len() * n * n),
            h_out: grads.h_out.take(range.len() * c),
            h_post: take(&mut grads.h_post, range.len() * n),
        };
        cpu.try_for_rows(tokens, 4 * n * c, claim, |range, mut grads| {
            let mut transposed = Scratch::new(n * n)?;
            for token in range {
                let x = self.x.row(token, n * c);
                let grad = grad_y.row(token, n * c);
                if let Some(h_res) = self.h_res {
                    let h_res = row(h_res, token, n * n);
                    transposed
                        .iter_mut()
                        .enumerate()
                        .for_each(|(at, weight)| *weight = h_res[at % n * n + at / n]);
                    combine(grad, &transposed, grads.x.take(n * c))?;
                } else {
                    grads
                        .x
                        .take(n * c)
                        .like::<u8>(&[])
                        .copy_from_slice(grad.bytes());
                }
                combine(grad, row(self.h_post, token, n), grads.h_out.take(c))?;
                for i in 0..n {
                    mix::dots(cpu.level, x.row(i, c), grad, take(&mut grads.h_res, n));
                }
                mix::dots(
                    cpu.level,
                    self.h_out.row(token, c),
                    grad,
                    take(&mut grads.h_post, n),
                );
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<[usize; 3]> {
        let [tokens, n, c] = self.shape;
        check_len("x", self.x.len(), &self.shape)?;
        if let Some(h_res) = self.h_res {
            check_len("h_res", h_res.len(), &[tokens, n, n])?;
        }
        self.h_out.check("h_out", self.x, &[tokens, c])?;
        check_len("h_post", self.h_post.len(), &[tokens, n])?;
        Ok(self.shape)
    }
}
