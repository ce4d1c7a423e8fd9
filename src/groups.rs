//! Which products a call of `npu_grouped_matmul` stands for. This is bookkeeping that the reference
//! and the kernel share; their arithmetic is their own.

use std::ops::Range;

use crate::op::Input;
use crate::ops::{grouped_matmul, grouped_matmul_list};
use crate::tensor::CollectFallibly;

/// `x[rows, depth] @ weight[depth]`, with its scales and its bias.
#[derive(Clone)]
pub(crate) struct Product<'a> {
    pub x: Input<'a>,
    pub rows: Range<usize>,
    pub depth: Range<usize>,
    pub weight: Input<'a>,
    /// Which of the matrices in `weight`, and of the slices in each tensor below.
    pub expert: usize,
    /// How many there are.
    pub experts: usize,
    pub bias: Option<Input<'a>>,
    pub scale: Option<Input<'a>>,
    pub antiquant_scale: Option<Input<'a>>,
    pub antiquant_offset: Option<Input<'a>>,
    /// For each row of `x`.
    pub per_token_scale: Option<Input<'a>>,
}

/// The products of a call, in order. They fill one output each or, if there is only one, its rows.
pub(crate) fn products<'a>(call: &grouped_matmul::Call<'a>) -> Vec<Product<'a>> {
    let whole = |x: usize, weight: usize| Product {
        bias: call.bias.get(weight).copied(),
        scale: call.scale.get(weight).copied(),
        antiquant_scale: call.antiquant_scale.get(weight).copied(),
        antiquant_offset: call.antiquant_offset.get(weight).copied(),
        per_token_scale: call.per_token_scale.first().copied(),
        ..Product::whole(call.x[x], call.weight[weight])
    };
    let Some(list) = call.group_list else {
        return (0..call.x.len())
            .map(|at| whole(at, at))
            .collect_or_unwind();
    };
    let parts = parts(list.slice(), call.group_list_type == Some(1));
    let products = parts
        .enumerate()
        .map(|(group, part)| match call.weight.len() {
            _ if call.group_type == Some(2) => Product {
                depth: part,
                ..whole(0, 0)
            },
            1 => Product {
                rows: part,
                expert: group,
                experts: list.numel(),
                ..whole(0, 0)
            },
            _ => Product {
                rows: part,
                ..whole(0, group)
            },
        });
    products.collect_or_unwind()
}

/// Likewise for the overload whose `group_list` is on the host.
pub(crate) fn listed_products<'a>(call: &grouped_matmul_list::Call<'a>) -> Vec<Product<'a>> {
    let mut parts = parts(call.group_list.unwrap_or_default(), false);
    let products = call.weight.iter().enumerate().map(|(at, &weight)| {
        let whole = Product::whole(call.x[at % call.x.len()], weight);
        Product {
            rows: parts
                .next()
                .filter(|_| call.x.len() == 1)
                .unwrap_or(whole.rows),
            bias: call.bias.get(at).copied(),
            antiquant_scale: call.antiquant_scale.get(at).copied(),
            antiquant_offset: call.antiquant_offset.get(at).copied(),
            ..whole
        }
    });
    products.collect_or_unwind()
}

fn parts(list: &[i64], holds_sizes: bool) -> impl ExactSizeIterator<Item = Range<usize>> {
    let mut end = 0;
    list.iter().map(move |&entry| {
        let start = end;
        end = entry as usize + if holds_sizes { start } else { 0 };
        start..end
    })
}

impl<'a> Product<'a> {
    fn whole(x: Input<'a>, weight: Input<'a>) -> Self {
        let (rows, depth) = x.shape().split_at(x.shape().len() - 1);
        Self {
            x,
            rows: 0..rows.iter().product(),
            depth: 0..depth[0],
            weight,
            expert: 0,
            experts: 1,
            bias: None,
            scale: None,
            antiquant_scale: None,
            antiquant_offset: None,
            per_token_scale: None,
        }
    }

    /// The length of a row of `x`, and of one of the result.
    pub(crate) fn widths(&self) -> [usize; 2] {
        let [depth, words] = [self.x, self.weight].map(|of| of.shape()[of.shape().len() - 1]);
        [
            depth,
            if self.weight.dtype() == crate::DType::I32 {
                8 * words
            } else {
                words
            },
        ]
    }
}
