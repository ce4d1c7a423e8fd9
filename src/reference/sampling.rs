//! The filtering of logits.

use crate::tensor::CollectFallibly;
use crate::{Result, ops};

pub(crate) fn top_k_top_p(mut call: ops::top_k_top_p::Call<'_>) -> Result<()> {
    let width = call.logits.shape()[1];
    for row in 0..call.logits.shape()[0] {
        let mut logits = call.logits.row(row, width);
        let mut rising: Vec<_> = (0..width).collect_or_unwind();
        rising.sort_unstable_by(|&a, &b| {
            let by_value = logits[a].partial_cmp(&logits[b]);
            let nan_last = logits[a].is_nan().cmp(&logits[b].is_nan());
            by_value.unwrap_or(nan_last).then(a.cmp(&b))
        });

        let k = call.k.map_or(0, |k| k.get(row) as usize);
        if (1..width).contains(&k) {
            let least = logits[rising[width - k]];
            for logit in logits.iter_mut().filter(|logit| **logit < least) {
                *logit = f64::NEG_INFINITY;
            }
        }

        if let Some(p) = call.p {
            let peak = logits[rising[width - 1]];
            let total: f64 = logits.iter().map(|logit| (logit - peak).exp()).sum();
            let mut sum = 0.0;
            for &at in &rising[..width - 1] {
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
