//! SwiGLU and its backward.

use std::ops::Range;

use crate::cpu::{Cpu, spans};
use crate::error::{Result, check_len};
use crate::simd::gate;
use crate::slices::{Floats, FloatsMut};

/// Longer halves are cut up, so that even a single row spreads over the threads.
const LONGEST_HALF: usize = 1 << 16;

/// `gate * sigmoid(gate) * value`, where each row of `x` is its gates and then its values.
///
/// To split a tensor along an axis, let a row be that axis and all those after it.
#[derive(Clone, Copy, Debug)]
pub struct SwiGlu<'a> {
    /// `[rows, 2, half]`.
    pub x: Floats<'a>,
    /// The number of gates in a row.
    pub half: usize,
}

impl<'a> SwiGlu<'a> {
    /// Writes `out`, `[rows, half]`, in the format of `x`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format.
    pub fn run(&self, cpu: Cpu, mut out: FloatsMut) -> Result {
        let count = self.rows()?;
        let half = self.half;
        out.check("out", self.x, &[count, half])?;
        let stores = out.stores();
        if half > LONGEST_HALF {
            let pieces =
                (0..count).flat_map(|row| spans(half, LONGEST_HALF).map(move |span| (row, span)));
            let jobs = pieces.map(|(row, span)| (out.take(span.len()), self.halves(row, span)));
            cpu.for_each(cpu.threads_for(self.x.len()), jobs, |(out, halves)| {
                gate::swiglu(cpu.level, stores, halves, out)
            });
            return Ok(());
        }
        let claim = |range: Range<usize>| out.take(range.len() * half);
        cpu.for_rows(count, 2 * half, claim, |range, mut out| {
            range.for_each(|row| {
                gate::swiglu(cpu.level, stores, self.halves(row, 0..half), out.take(half))
            });
        });
        Ok(())
    }

    /// Writes `grad_x`, like `x`, given `grad`, the gradient of the output.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length or format.
    pub fn backward(&self, cpu: Cpu, grad: Floats, mut grad_x: FloatsMut) -> Result {
        let count = self.rows()?;
        let half = self.half;
        grad.check("grad", self.x, &[count, half])?;
        grad_x.check("grad_x", self.x, &[count, 2, half])?;
        let stores = grad_x.stores();
        let piece = |row: usize, span: Range<usize>, out: [FloatsMut; 2]| {
            let [gate, value] = self.halves(row, span.clone());
            gate::swiglu_gradient(
                cpu.level,
                stores,
                [grad.row(row, half).slice(span), gate, value],
                out,
            );
        };
        if half > LONGEST_HALF {
            let jobs = (0..count).flat_map(|row| {
                let mut gates = grad_x.take(half);
                let mut values = grad_x.take(half);
                spans(half, LONGEST_HALF)
                    .map(move |span| (row, [gates.take(span.len()), values.take(span.len())], span))
            });
            cpu.for_each(cpu.threads_for(self.x.len()), jobs, |(row, out, span)| {
                piece(row, span, out)
            });
            return Ok(());
        }
        let claim = |range: Range<usize>| grad_x.take(range.len() * 2 * half);
        cpu.for_rows(count, 2 * half, claim, |range, mut out| {
            range.for_each(|row| piece(row, 0..half, [out.take(half), out.take(half)]));
        });
        Ok(())
    }

    fn rows(&self) -> Result<usize> {
        let count = (self.x.len() / 2).checked_div(self.half).unwrap_or(0);
        check_len("x", self.x.len(), &[count, 2, self.half])?;
        Ok(count)
    }

    fn halves(&self, row: usize, span: Range<usize>) -> [Floats<'a>; 2] {
        // Not `array::map`, which is left as a call for each row.
        let gates = self.x.row(2 * row, self.half).slice(span.clone());
        let values = self.x.row(2 * row + 1, self.half).slice(span);
        [gates, values]
    }
}
