//! Products with integer weights and float activations.

use crate::op::Input;
use crate::{DType, Result, ops};

/// Value `place` of the eight in an element of `words`, the first being the lowest.
pub(super) fn nibble(words: Input<'_>, word: usize, place: usize) -> f64 {
    let bits = words.slice::<i32>()[word] >> (4 * place) & 15;
    f64::from(if bits < 8 { bits } else { bits - 16 })
}

pub(crate) fn convert_weight_to_int4pack(
    call: ops::convert_weight_to_int4pack::Call<'_>,
) -> Result<()> {
    let words = call.packed.into_slice::<i32>();
    words.fill(0);
    for (at, value) in call.weight.slice::<i32>().iter().enumerate() {
        words[at / 8] |= value.rem_euclid(16) << (4 * (at % 8));
    }
    Ok(())
}

pub(crate) fn weight_quant_batchmatmul(
    mut call: ops::weight_quant_batchmatmul::Call<'_>,
) -> Result<()> {
    let [rows, columns] = [0, 1].map(|axis| call.y.shape()[axis]);
    let depth = call.x.shape()[1];
    let integer = |k: usize, n: usize| match call.weight.dtype() {
        DType::I8 | DType::Int4 => call.weight.get(k * columns + n),
        _ if call.weight.shape()[0] == depth => nibble(call.weight, (k * columns + n) / 8, n % 8),
        _ => nibble(call.weight, k / 8 * columns + n, k % 8),
    };
    let weight = |k: usize, n: usize| {
        let group = k
            .checked_div(call.antiquant_group_size as usize)
            .unwrap_or(0);
        let of = |table: Input<'_>| table.get((group * columns + n) % table.numel());
        (integer(k, n) + call.antiquant_offset.map_or(0.0, of)) * of(call.antiquant_scale)
    };
    for m in 0..rows {
        for n in 0..columns {
            let sum: f64 = (0..depth)
                .map(|k| call.x.get(m * depth + k) * weight(k, n))
                .sum();
            call.y.set(
                m * columns + n,
                sum + call.bias.map_or(0.0, |bias| bias.get(n)),
            );
        }
    }
    Ok(())
}
