//! Attention, one row of scores at a time.

mod heads;
pub(crate) mod inference;
pub(crate) mod sequences;
pub(crate) mod training;

use ascend_ops_kernels::loops::{Attention, Sequence, View};

use self::inference::Inference;
use self::training::{Backward, Forward};
use super::{add_scaled, dot, size_from_end, zeros};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

/// The score of a key that a row does not see.
const HIDDEN: f64 = f64::NEG_INFINITY;

/// The columns of one batch, token and head, and then those of its `rope` part.
fn columns(view: View, rope: Option<View>, [batch, token, head]: [usize; 3]) -> Vec<f64> {
    let width = view.shape()[3];
    let element = |column: usize| match (rope, column.checked_sub(width)) {
        (Some(rope), Some(column)) => rope.at(&[batch, token, head, column]),
        _ => view.at(&[batch, token, head, column]),
    };
    let all = width + rope.map_or(0, |rope| rope.shape()[3]);
    (0..all).map(element).collect_or_unwind()
}

/// The keys and values of one sequence and key head. Queries and keys count from its start.
struct Keys<'a> {
    call: &'a Attention<'a>,
    sequence: &'a Sequence,
    key_head: usize,
    /// How many scores the sequences before it have.
    earlier_scores: usize,
    keys: Vec<Vec<f64>>,
    values: Vec<Vec<f64>>,
}

/// One row of the result.
struct Row {
    out: Vec<f64>,
    /// The greatest score, and the sum of `exp(score - greatest)`, if it sees a key.
    statistics: Option<[f64; 2]>,
}

impl<'a> Keys<'a> {
    fn all(call: &'a Attention<'a>) -> impl Iterator<Item = Self> {
        let mut scores = 0;
        (call.sequences.iter().enumerate()).flat_map(move |(number, sequence)| {
            let earlier = scores;
            scores += call.query.shape()[2] * sequence.queries.len() * sequence.keys.len();
            (0..call.key.shape()[2])
                .map(move |key_head| Self::read(call, number, key_head, earlier))
        })
    }

    fn read(
        call: &'a Attention<'a>,
        number: usize,
        key_head: usize,
        earlier_scores: usize,
    ) -> Self {
        let sequence = &call.sequences[number];
        let block_size = call.key.shape()[1];
        let places = sequence.keys.clone().map(|token| match call.pages {
            Some(table) => [
                table.at(&[number, token / block_size]) as usize,
                token % block_size,
                key_head,
            ],
            None => [sequence.batch, token, key_head],
        });
        let key = |place| columns(call.key, call.rope.map(|[_, rope]| rope), place);
        let value = |place| columns(call.value, None, place);
        Self {
            call,
            sequence,
            key_head,
            earlier_scores,
            keys: places.clone().map(key).collect_or_unwind(),
            values: places.map(value).collect_or_unwind(),
        }
    }

    /// The batch, the token and the head of each row that attends to them.
    fn rows(&self) -> impl Iterator<Item = [usize; 3]> {
        let group = self.call.query.shape()[2] / self.call.key.shape()[2];
        let heads = self.key_head * group..(self.key_head + 1) * group;
        (self.sequence.queries.clone()).flat_map(move |token| {
            heads
                .clone()
                .map(move |head| [self.sequence.batch, token, head])
        })
    }

    fn query(&self, row: [usize; 3]) -> Vec<f64> {
        columns(self.call.query, self.call.rope.map(|[rope, _]| rope), row)
    }

    /// A row's score for each key.
    fn scores(&self, row @ [batch, token, head]: [usize; 3]) -> Vec<f64> {
        let Attention {
            scale,
            window,
            mask,
            bias,
            ..
        } = *self.call;
        let queries = &self.sequence.queries;
        let query = self.query(row);
        let at = |table: View, key| table.at(&[batch, head, token - queries.start, key]);
        let own_place = if window.from_end {
            self.keys.len() as i64 - (queries.end - token) as i64
        } else {
            (token - queries.start) as i64
        };
        let score = |key: usize| {
            let ahead = key as i64 - own_place;
            let is_masked = mask.is_some_and(|mask| at(mask, key) != 0.0);
            if is_masked || -ahead > window.before || ahead > window.after {
                return HIDDEN;
            }
            let bias = bias.map_or(0.0, |(bias, factor)| factor * at(bias, key));
            scale * dot(&query, &self.keys[key]) + bias
        };
        (0..self.keys.len()).map(score).collect_or_unwind()
    }

    /// What dropout multiplies a weight by.
    fn dropout(&self, [_, token, head]: [usize; 3], key: usize) -> f64 {
        let Some(dropout) = self.call.dropout else {
            return 1.0;
        };
        let queries = &self.sequence.queries;
        let row = head * queries.len() + token - queries.start;
        let weight = self.earlier_scores + row * self.keys.len() + key;
        f64::from(dropout.keeps(weight)) / dropout.probability
    }

    fn attend(&self, row: [usize; 3]) -> Row {
        let scores = self.scores(row);
        let mut out = zeros(self.call.value.shape()[3]);
        let sink = self.call.sinks.map(|sinks| sinks.at(&[row[2]]));
        let all = || scores.iter().copied().chain(sink);
        let greatest = all().fold(HIDDEN, f64::max);
        let total: f64 = all().map(|score| (score - greatest).exp()).sum();
        for (key, score) in visible(&scores) {
            let weight = (score - greatest).exp() / total * self.dropout(row, key);
            add_scaled(&mut out, weight, &self.values[key]);
        }
        let statistics = visible(&scores).next().map(|_| [greatest, total]);
        Row { out, statistics }
    }
}

/// Each key that is not hidden, with its score.
fn visible(scores: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    scores
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, score)| score != HIDDEN)
}

fn infer(mut call: Inference<'_>) {
    for keys in Keys::all(&call.attention) {
        for row in keys.rows() {
            let Row { out, statistics } = keys.attend(row);
            call.out.set(row, &out);
            if let Some(lse) = &mut call.lse {
                let logarithm = statistics.map(|[greatest, total]| greatest + total.ln());
                lse.set(row, &[logarithm.unwrap_or(f64::INFINITY)]);
            }
        }
    }
}

pub(crate) fn fused_infer_attention_score(
    call: ops::fused_infer_attention_score::Call<'_>,
) -> Result<()> {
    Inference::of_v1(call).map(infer)
}

pub(crate) fn fused_infer_attention_score_v2(
    call: ops::fused_infer_attention_score_v2::Call<'_>,
) -> Result<()> {
    Inference::of_v2(call).map(infer)
}

pub(crate) fn fusion_attention(call: ops::fusion_attention::Call<'_>) -> Result<()> {
    let mut call = Forward::new(call)?;
    for keys in Keys::all(&call.attention) {
        for row in keys.rows() {
            let Row { out, statistics } = keys.attend(row);
            call.out.set(row, &out);
            call.statistics.set(keys.sequence, row, statistics);
        }
    }
    Ok(())
}

pub(crate) fn fusion_attention_grad(call: ops::fusion_attention_grad::Call<'_>) -> Result<()> {
    let mut call = Backward::new(call)?;
    let [dq, dk, dv] = &mut call.gradients;
    for keys in Keys::all(&call.attention) {
        let zeros_like =
            |rows: &[Vec<f64>]| rows.iter().map(|row| zeros(row.len())).collect_or_unwind();
        let mut grad_keys = zeros_like(&keys.keys);
        let mut grad_values = zeros_like(&keys.values);
        for row in keys.rows() {
            let query = keys.query(row);
            let grad = columns(call.grad, None, row);
            let [greatest, total] = call.statistics.get(keys.sequence, row);
            let mean = dot(&grad, &columns(call.out, None, row));
            let mut grad_query = zeros(query.len());
            for (key, score) in visible(&keys.scores(row)) {
                let weight = (score - greatest).exp() / total;
                let dropout = keys.dropout(row, key);
                let grad_weight = dropout * dot(&grad, &keys.values[key]);
                let grad_product = call.attention.scale * weight * (grad_weight - mean);
                add_scaled(&mut grad_query, grad_product, &keys.keys[key]);
                add_scaled(&mut grad_keys[key], grad_product, &query);
                add_scaled(&mut grad_values[key], weight * dropout, &grad);
            }
            dq.set(row, &grad_query);
        }
        for (key, token) in keys.sequence.keys.clone().enumerate() {
            let place = [keys.sequence.batch, token, keys.key_head];
            dk.set(place, &grad_keys[key]);
            dv.set(place, &grad_values[key]);
        }
    }
    Ok(())
}

pub(crate) fn attention_update(mut call: ops::attention_update::Call<'_>) -> Result<()> {
    let width = size_from_end(call.out.shape(), 1);
    for row in 0..call.out.shape()[0] {
        let parts = call.lse.iter().map(|lse| lse.get(row)).zip(&call.local_out);
        let parts = parts.filter(|(lse, _)| !lse.is_infinite());
        let greatest = parts.clone().map(|(lse, _)| lse).reduce(f64::max);
        let whole = greatest.map_or(f64::INFINITY, |greatest| {
            let terms = parts.clone().map(|(lse, _)| (lse - greatest).exp());
            greatest + terms.sum::<f64>().ln()
        });
        let mut out = zeros(width);
        for (lse, local_out) in parts {
            add_scaled(&mut out, (lse - whole).exp(), &local_out.row(row, width));
        }
        call.out.set_row(row, &out);
        if let Some(lse_out) = &mut call.lse_out {
            lse_out.set(row, whole);
        }
    }
    Ok(())
}
