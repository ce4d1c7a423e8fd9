//! The grouped matrix product.

use super::weight_quant::nibble;
use crate::groups::{Product, listed_products, products};
use crate::op::{Input, Output};
use crate::{DType, Result, ops};

pub(crate) fn grouped_matmul(call: ops::grouped_matmul::Call<'_>) -> Result<()> {
    write(&products(&call), call.y);
    Ok(())
}

pub(crate) fn grouped_matmul_list(call: ops::grouped_matmul_list::Call<'_>) -> Result<()> {
    write(&listed_products(&call), call.y);
    Ok(())
}

fn write(products: &[Product<'_>], mut outputs: Vec<Output<'_>>) {
    let mut written = 0;
    for (group, product) in products.iter().enumerate() {
        let (out, start) = match &mut outputs[..] {
            [joined] => (joined, written),
            each => (&mut each[group], 0),
        };
        let [_, columns] = product.widths();
        for (row, m) in product.rows.clone().enumerate() {
            for n in 0..columns {
                out.set(start + row * columns + n, element(product, m, n));
            }
        }
        written += product.rows.len() * columns;
    }
}

fn element(product: &Product<'_>, m: usize, n: usize) -> f64 {
    let [depth, columns] = product.widths();
    let weight = |k: usize| {
        let at = (product.expert * depth + k) * columns + n;
        let stored = match product.weight.dtype() {
            DType::I32 => nibble(product.weight, at / 8, at % 8),
            _ => product.weight.get(at),
        };
        let of_group = |table: Input<'_>| {
            let groups = table.numel() / (product.experts * columns);
            table.get((product.expert * groups + k * groups / depth) * columns + n)
        };
        (stored + product.antiquant_offset.map_or(0.0, of_group))
            * product.antiquant_scale.map_or(1.0, of_group)
    };
    let of_column = |table: Input<'_>| table.get(product.expert * columns + n);
    let terms = product
        .depth
        .clone()
        .map(|k| product.x.get(m * depth + k) * weight(k));
    let mut sum = terms.sum::<f64>() + product.bias.map_or(0.0, of_column);
    if product.x.dtype() == DType::I8 {
        // The sum has 32 bits.
        sum = f64::from(sum as i64 as i32);
    }
    sum * product.scale.map_or(1.0, of_column)
        * product.per_token_scale.map_or(1.0, |scale| scale.get(m))
}
