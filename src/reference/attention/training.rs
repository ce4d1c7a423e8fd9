//! What the arguments of `npu_fusion_attention` and its gradient mean, to the reference and to the kernel.

use ascend_ops_kernels::loops::{Attention, Dropout, Kept, Sequence, View, Window};
use rand::Rng;

use super::heads::{Heads, by_score, heads_of};
use super::sequences::{span, window};
use crate::op::{Input, Output, Strided};
use crate::reference::aten::random::generator;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

/// How often each statistic is repeated.
const COPIES: usize = 8;

/// The greatest score and the sum of the weights of each row.
pub(crate) struct Statistics<T> {
    tensors: [T; 2],
    tokens: usize,
    heads: usize,
    /// Otherwise each sequence has one head after another.
    is_by_token: bool,
}

impl<T> Statistics<T> {
    fn new(tensors: [T; 2], query: View, softmax_layout: &str) -> Self {
        Self {
            tensors,
            tokens: query.shape()[1],
            heads: query.shape()[2],
            is_by_token: softmax_layout == "TND",
        }
    }

    fn position(&self, sequence: &Sequence, [batch, token, head]: [usize; 3]) -> usize {
        let queries = &sequence.queries;
        let within = if self.is_by_token {
            (token - queries.start) * self.heads + head
        } else {
            head * queries.len() + token - queries.start
        };
        (batch * self.tokens + queries.start) * self.heads + within
    }
}

impl Statistics<Input<'_>> {
    pub(crate) fn get(&self, sequence: &Sequence, row: [usize; 3]) -> [f64; 2] {
        let first = COPIES * self.position(sequence, row);
        self.tensors.map(|tensor| tensor.get(first))
    }
}

impl Statistics<Output<'_>> {
    /// `None` is for a row that sees no key.
    pub(crate) fn set(&mut self, sequence: &Sequence, row: [usize; 3], values: Option<[f64; 2]>) {
        let position = self.position(sequence, row);
        let values = values.unwrap_or([f32::MIN, f32::MAX].map(f64::from));
        for (tensor, value) in self.tensors.iter_mut().zip(values) {
            tensor.set_row(position, &[value; COPIES]);
        }
    }
}

/// The arguments that both operators have.
struct Arguments<'a> {
    heads: [Strided<'a>; 3],
    head_num: usize,
    layout: &'a str,
    pse: Option<Input<'a>>,
    atten_mask: Option<Input<'a>>,
    scale: f64,
    dropout: Option<Dropout<'a>>,
    ends: Option<(&'a [i64], &'a [i64])>,
    sparse_mode: i64,
    window: Window,
}

macro_rules! attention_of {
    ($call:ident, $scale:ident) => {
        attention(Arguments {
            heads: [$call.query, $call.key, $call.value],
            head_num: $call.head_num as usize,
            layout: $call.input_layout,
            pse: $call.pse,
            atten_mask: $call.atten_mask,
            scale: $call.$scale,
            dropout: dropout(
                $call.keep_prob,
                $call.dropout_mask,
                $call.seed,
                $call.offset,
            ),
            ends: $call.actual_seq_qlen.zip($call.actual_seq_kvlen),
            sparse_mode: $call.sparse_mode,
            window: window($call.sparse_mode, $call.pre_tockens, $call.next_tockens),
        })
    };
}

fn dropout(probability: f64, mask: Option<Input>, seed: i64, offset: i64) -> Option<Dropout> {
    let kept = match mask {
        Some(mask) => Kept::Bits(mask.bytes()),
        None if probability < 1.0 => Kept::Drawn(generator(seed, offset).random()),
        None => return None,
    };
    Some(Dropout { kept, probability })
}

fn attention(call: Arguments<'_>) -> Result<Attention<'_>> {
    let [query, key, value] = call.heads;
    let query = heads_of(query, call.layout, call.head_num)?;
    // It counts only where the last axis holds all heads.
    let key_heads = key.shape()[2] / query.shape()[3];
    let key = heads_of(key, call.layout, key_heads)?;
    let sequences = match call.ends.filter(|_| call.layout == "TND") {
        Some((queries, keys)) => (0..queries.len())
            .map(|number| Sequence {
                batch: 0,
                queries: span(queries, number),
                keys: span(keys, number),
            })
            .collect_or_unwind(),
        None => (0..query.shape()[0])
            .map(|batch| Sequence {
                batch,
                queries: 0..query.shape()[1],
                keys: 0..key.shape()[1],
            })
            .collect_or_unwind(),
    };
    let table = |table: Input<'_>| {
        let mut sizes = [1; 4];
        sizes[4 - table.shape.len()..].copy_from_slice(table.shape);
        sizes
    };
    let mask = call.atten_mask.filter(|_| call.sparse_mode < 2);
    let bias = call.pse.map(|pse| by_score(pse, table(pse), query));
    Ok(Attention {
        query,
        key,
        value: heads_of(value, call.layout, key_heads)?,
        rope: None,
        sequences,
        pages: None,
        scale: call.scale,
        window: if call.atten_mask.is_some() {
            call.window
        } else {
            Window::ALL
        },
        mask: mask
            .map(|mask| by_score(mask, table(mask), query))
            .transpose()?,
        bias: bias.transpose()?.map(|bias| (bias, call.scale)),
        sinks: None,
        dropout: call.dropout,
    })
}

/// A call of `npu_fusion_attention`.
pub(crate) struct Forward<'a> {
    pub attention: Attention<'a>,
    pub out: Heads<'a>,
    pub statistics: Statistics<Output<'a>>,
}

impl<'a> Forward<'a> {
    pub(crate) fn new(call: ops::fusion_attention::Call<'a>) -> Result<Self> {
        let attention = attention_of!(call, scale)?;
        let statistics = [call.softmax_max, call.softmax_sum];
        Ok(Self {
            out: Heads::new(
                call.attention_out,
                call.input_layout,
                call.head_num as usize,
            )?,
            statistics: Statistics::new(statistics, attention.query, call.softmax_layout),
            attention,
        })
    }
}

/// A call of `npu_fusion_attention_grad`.
pub(crate) struct Backward<'a> {
    pub attention: Attention<'a>,
    pub out: View<'a>,
    pub grad: View<'a>,
    pub statistics: Statistics<Input<'a>>,
    /// Of the queries, the keys and the values.
    pub gradients: [Heads<'a>; 3],
}

impl<'a> Backward<'a> {
    pub(crate) fn new(call: ops::fusion_attention_grad::Call<'a>) -> Result<Self> {
        let attention = attention_of!(call, scale_value)?;
        let (Some(max), Some(sum), Some(out)) =
            (call.softmax_max, call.softmax_sum, call.attention_in)
        else {
            unreachable!("the spec requires them")
        };
        let layout = call.input_layout;
        let heads = call.head_num as usize;
        let key_heads = attention.key.shape()[2];
        Ok(Self {
            out: heads_of(out, layout, heads)?,
            grad: heads_of(call.dy, layout, heads)?,
            statistics: Statistics::new([max, sum], attention.query, call.softmax_layout),
            gradients: [
                Heads::new(call.dq, layout, heads)?,
                Heads::new(call.dk, layout, key_heads)?,
                Heads::new(call.dv, layout, key_heads)?,
            ],
            attention,
        })
    }
}
