//! What the arguments of `npu_fused_infer_attention_score` mean, to the reference and to the kernel.

use ascend_ops_kernels::loops::{Attention, Sequence, View, Window};

use super::heads::{Heads, by_score, heads_of};
use super::sequences::{prefix, span, window};
use crate::op::{Input, Output, Strided};
use crate::reference::zeros;
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

/// A call of either version of `npu_fused_infer_attention_score`.
pub(crate) struct Inference<'a> {
    pub attention: Attention<'a>,
    pub out: Heads<'a>,
    pub lse: Option<Heads<'a>>,
}

/// The arguments that both versions have, under one set of names.
struct InferenceArguments<'a> {
    query: Strided<'a>,
    key: Strided<'a>,
    value: Strided<'a>,
    rope: Option<(Strided<'a>, Strided<'a>)>,
    pse_shift: Option<Input<'a>>,
    atten_mask: Option<Input<'a>>,
    block_table: Option<Input<'a>>,
    sinks: Option<Input<'a>>,
    query_lengths: Option<&'a [i64]>,
    key_lengths: Option<&'a [i64]>,
    heads: i64,
    key_heads: i64,
    scale: f64,
    layout: &'a str,
    sparse_mode: i64,
    window: Window,
    out: Output<'a>,
    lse: Option<Output<'a>>,
}

macro_rules! inference {
    ($call:ident, {$($renamed:ident: $value:expr),* $(,)?}) => {
        Inference::new(InferenceArguments {
            query: $call.query,
            key: $call.key,
            value: $call.value,
            rope: $call.query_rope.zip($call.key_rope),
            pse_shift: $call.pse_shift,
            atten_mask: $call.atten_mask,
            block_table: $call.block_table,
            key_heads: $call.num_key_value_heads,
            layout: $call.input_layout,
            sparse_mode: $call.sparse_mode,
            window: window($call.sparse_mode, $call.pre_tokens, $call.next_tokens),
            out: $call.attention_out,
            lse: $call.softmax_lse,
            $($renamed: $value),*
        })
    };
}

impl<'a> Inference<'a> {
    pub(crate) fn of_v1(call: ops::fused_infer_attention_score::Call<'a>) -> Result<Self> {
        inference!(call, {
            query_lengths: call.actual_seq_lengths,
            key_lengths: call.actual_seq_lengths_kv,
            heads: call.num_heads,
            scale: call.scale,
            sinks: None,
        })
    }

    pub(crate) fn of_v2(call: ops::fused_infer_attention_score_v2::Call<'a>) -> Result<Self> {
        inference!(call, {
            query_lengths: call.actual_seq_qlen,
            key_lengths: call.actual_seq_kvlen,
            heads: call.num_query_heads,
            scale: call.softmax_scale,
            sinks: call.learnable_sink,
        })
    }

    /// It also writes the rows that are past the length of their sequence.
    fn new(call: InferenceArguments<'a>) -> Result<Self> {
        let heads = call.heads as usize;
        let key_heads = if call.key_heads == 0 {
            heads
        } else {
            call.key_heads as usize
        };
        let (layout, out_layout) = call
            .layout
            .split_once('_')
            .unwrap_or((call.layout, call.layout));
        let key_layout = match (call.block_table, call.key.shape().len()) {
            (None, _) => layout,
            (_, 3) => "BSH",
            _ => "BNSD",
        };
        let like_query = |input| heads_of(input, layout, heads);
        let like_key = |input| heads_of(input, key_layout, key_heads);
        let query = like_query(call.query)?;
        let key = like_key(call.key)?;
        let packed = |input: Input<'a>| View::packed(input.dtype.into(), input.shape, input.bytes);
        let mask = |mask: Input<'a>| {
            let sizes = match *mask.shape {
                [batch, keys] if query.shape()[1] == 1 => [batch, 1, 1, keys],
                [queries, keys] => [1, 1, queries, keys],
                [batch, .., queries, keys] => [batch, 1, queries, keys],
                _ => unreachable!("a mask has at least two axes"),
            };
            by_score(mask, sizes, query)
        };
        let bias =
            |bias: Input<'a>| by_score(bias, std::array::from_fn(|axis| bias.shape[axis]), query);
        let attention = Attention {
            query,
            key,
            value: like_key(call.value)?,
            rope: match call.rope {
                Some((query, key)) => Some([like_query(query)?, like_key(key)?]),
                None => None,
            },
            sequences: call.sequences(layout == "TND", query, key),
            pages: call.block_table.map(packed).transpose()?,
            scale: call.scale,
            window: call.window,
            mask: call
                .atten_mask
                .filter(|_| call.sparse_mode < 2)
                .map(mask)
                .transpose()?,
            bias: call
                .pse_shift
                .map(bias)
                .transpose()?
                .map(|bias| (bias, 1.0)),
            sinks: call.sinks.map(packed).transpose()?,
            dropout: None,
        };
        let lse_layout = if layout == "TND" { layout } else { "BNSD" };
        let mut inference = Self {
            attention,
            out: Heads::new(call.out, out_layout, heads)?,
            lse: call
                .lse
                .map(|lse| Heads::new(lse, lse_layout, heads))
                .transpose()?,
        };
        if layout != "TND" {
            inference.write_padding();
        }
        Ok(inference)
    }

    fn write_padding(&mut self) {
        let shape = self.attention.query.shape();
        let nothing = zeros(self.out.width());
        for Sequence { batch, queries, .. } in &self.attention.sequences {
            for token in queries.end..shape[1] {
                for head in 0..shape[2] {
                    self.out.set([*batch, token, head], &nothing);
                    if let Some(lse) = &mut self.lse {
                        lse.set([*batch, token, head], &[f64::INFINITY]);
                    }
                }
            }
        }
    }
}

impl InferenceArguments<'_> {
    fn sequences(&self, is_packed: bool, query: View, key: View) -> Vec<Sequence> {
        let [queries, keys] = [self.query_lengths, self.key_lengths].map(Option::unwrap_or_default);
        let count = if is_packed {
            queries.len()
        } else {
            query.shape()[0]
        };
        let sequence = |number| Sequence {
            batch: if is_packed { 0 } else { number },
            queries: if is_packed {
                span(queries, number)
            } else {
                prefix(queries, number, query.shape()[1])
            },
            keys: if is_packed && self.block_table.is_none() {
                span(keys, number)
            } else {
                prefix(keys, number, key.shape()[1])
            },
        };
        (0..count).map(sequence).collect_or_unwind()
    }
}
