//! Matrix products over batches.

use super::static_quant::SCALE_BITS;
use super::{broadcast_index, matrix_shape, size_from_end};
use crate::{DType, Result, ops};

pub(crate) fn quant_matmul(mut call: ops::quant_matmul::Call<'_>) -> Result<()> {
    let shape = call.out.shape();
    let (rows, columns) = matrix_shape(shape);
    let depth = size_from_end(call.x1.shape(), 1);
    let x1 = call.x1.slice::<i8>();
    let x2 = call.x2.slice::<i8>();
    let dtype = call.out.dtype();
    let is_static = call.pertoken_scale.is_none();
    let truncated = |bits: u32| f64::from(f32::from_bits(bits & SCALE_BITS));
    let channel_scale = |at: usize| match call.scale.dtype() {
        _ if dtype == DType::I32 => 1.0,
        DType::I64 | DType::U64 => truncated(call.scale.slice::<u64>()[at] as u32),
        _ if is_static && dtype == DType::F16 => truncated((call.scale.get(at) as f32).to_bits()),
        _ => call.scale.get(at),
    };
    for batch in 0..call.out.numel() / (rows * columns) {
        let x1 = &x1[broadcast_index(batch, shape, call.x1.shape(), 2) * rows * depth..];
        let x2 = &x2[broadcast_index(batch, shape, call.x2.shape(), 2) * depth * columns..];
        for row in 0..rows {
            let token_scale = call.pertoken_scale.map_or(1.0, |scales| scales.get(row));
            for column in 0..columns {
                let products = (0..depth)
                    .map(|k| i32::from(x1[row * depth + k]) * i32::from(x2[k * columns + column]));
                let sum = products.fold(0, i32::wrapping_add);
                let scale = channel_scale(column % call.scale.numel()) * token_scale;
                let bias = call.bias.map(|bias| {
                    (
                        bias.dtype(),
                        bias.get((batch * columns + column) % bias.numel()),
                    )
                });
                let value = match bias {
                    None => f64::from(sum) * scale,
                    Some((DType::I32, bias)) => f64::from(sum.wrapping_add(bias as i32)) * scale,
                    Some((_, bias)) => f64::from(sum) * scale + bias,
                };
                call.out.set((batch * rows + row) * columns + column, value);
            }
        }
    }
    Ok(())
}

pub(crate) fn transpose_batchmatmul(mut call: ops::transpose_batchmatmul::Call<'_>) -> Result<()> {
    // Each order that is allowed undoes itself.
    let permuted = |index: [usize; 3], order: Option<&[i64]>| -> [usize; 3] {
        std::array::from_fn(|axis| order.map_or(index[axis], |order| index[order[axis] as usize]))
    };
    let batches = call.out.shape()[1];
    let columns = call.out.shape()[2];
    for at in 0..call.out.numel() {
        let row = at / columns / batches;
        let batch = at / columns % batches;
        let column = at % columns;
        let products = (0..call.input.shape()[2]).map(|k| {
            call.input.at(&permuted([batch, row, k], call.perm_x1))
                * call.weight.at(&permuted([batch, k, column], call.perm_x2))
        });
        call.out.set(at, products.sum());
    }
    Ok(())
}
