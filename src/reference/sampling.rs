//! The filtering of logits.

use super::compare_nan_greatest;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

pub(crate) fn top_k_top_p(mut call: ops::top_k_top_p::Call<'_>) -> Result<()> {
    let width = call.logits.shape()[1];
    for row in 0..call.logits.shape()[0] {
        let mut logits = call.logits.row(row, width);
        let mut ascending: Vec<_> = (0..width).collect_or_unwind();
        ascending
            .sort_unstable_by(|&a, &b| compare_nan_greatest(logits[a], logits[b]).then(a.cmp(&b)));

        let k = call.k.map_or(0, |k| k.get(row) as usize);
        if (1..width).contains(&k) {
            let least = logits[ascending[width - k]];
            for logit in logits.iter_mut().filter(|logit| **logit < least) {
                *logit = f64::NEG_INFINITY;
            }
        }

        if let Some(p) = call.p {
            let peak = logits[ascending[width - 1]];
            let total: f64 = logits.iter().map(|logit| (logit - peak).exp()).sum();
            let mut sum = 0.0;
            for &at in &ascending[..width - 1] {
                sum += (logits[at] - peak).exp();
                if sum / total <= 1.0 - p.get(row) {
                    logits[at] = f64::NEG_INFINITY;
                }
            }
        }
        call.out.set_row(row, &logits);
    }
    Ok(())
}
