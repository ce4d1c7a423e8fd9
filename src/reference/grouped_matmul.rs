//! The grouped matrix product.

use std::ops::Range;

use super::size_from_end;
use crate::op::{Input, Output};
use crate::{Result, ops};

/// `x[rows, depth] @ weight[matrix, depth] + bias[matrix]`.
struct Product<'a> {
    x: Input<'a>,
    rows: Range<usize>,
    depth: Range<usize>,
    weight: Input<'a>,
    bias: Option<Input<'a>>,
    matrix: usize,
}

impl Product<'_> {
    fn write(&self, out: &mut Output<'_>, first_row: usize) {
        let [width, columns] = [self.x, self.weight].map(|of| size_from_end(of.shape(), 1));
        for (out_row, row) in (first_row..).zip(self.rows.clone()) {
            for column in 0..columns {
                let weight = |k| {
                    self.weight
                        .get((self.matrix * width + k) * columns + column)
                };
                let terms = self
                    .depth
                    .clone()
                    .map(|k| self.x.get(row * width + k) * weight(k));
                let bias = self
                    .bias
                    .map(|bias| bias.get(self.matrix * columns + column));
                out.set(
                    out_row * columns + column,
                    terms.sum::<f64>() + bias.unwrap_or(0.0),
                );
            }
        }
    }
}

/// The rows, or the part of the shared axis, of each group.
fn groups(list: Input<'_>, holds_sizes: bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    (0..list.numel()).map(move |group| {
        let start = end;
        end = list.get(group) as usize + if holds_sizes { start } else { 0 };
        start..end
    })
}

pub(crate) fn grouped_matmul(mut call: ops::grouped_matmul::Call<'_>) -> Result<()> {
    let whole = |x: usize, weight: usize| {
        let shape = call.x[x].shape();
        Product {
            x: call.x[x],
            rows: 0..shape[..shape.len() - 1].iter().product(),
            depth: 0..size_from_end(shape, 1),
            weight: call.weight[weight],
            bias: call.bias.get(weight).copied(),
            matrix: 0,
        }
    };
    let Some(list) = call.group_list else {
        let mut first_row = 0;
        for group in 0..call.x.len() {
            let product = whole(group, group);
            match call.group_type {
                Some(0) => product.write(&mut call.y[0], first_row),
                _ => product.write(&mut call.y[group], 0),
            }
            first_row += product.rows.len();
        }
        return Ok(());
    };
    for (group, part) in groups(list, call.group_list_type == Some(1)).enumerate() {
        let is_stacked = call.weight.len() == 1;
        let mut product = whole(0, if is_stacked { 0 } else { group });
        if call.group_type == Some(2) {
            product.depth = part;
            product.write(&mut call.y[0], group * product.rows.len());
        } else {
            product.rows = part;
            product.matrix = if is_stacked { group } else { 0 };
            product.write(&mut call.y[0], product.rows.start);
        }
    }
    Ok(())
}
