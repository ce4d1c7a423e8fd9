//! `check`, on the operators of a mixture of experts with one planted fault each.

use ascend_ops::op::{Frame, Input};
use ascend_ops::{DType, Result, ops};

use crate::wrong_kernels::only_the_correct_one_passes;

/// The choices in the order of their experts. Unless `STABLE`, those of one expert are reversed.
fn sorted<const STABLE: bool>(experts: Input<'_>) -> Vec<usize> {
    let mut choices: Vec<_> = (0..experts.numel()).collect();
    if !STABLE {
        choices.reverse();
    }
    choices.sort_by_key(|&choice| experts.get(choice) as i64);
    choices
}

fn permute<const STABLE: bool>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::moe_token_permute::Call::new(frame)?;
    let &[tokens, width] = call.tokens.shape() else {
        unreachable!()
    };
    for (row, choice) in sorted::<STABLE>(call.indices).into_iter().enumerate() {
        call.sorted_indices.set(choice, row as f64);
        if row < call.permuted_tokens.shape()[0] {
            let token = choice * tokens / call.indices.numel();
            call.permuted_tokens
                .set_row(row, &call.tokens.row(token, width));
        }
    }
    Ok(())
}

#[test]
fn an_unstable_sort() {
    only_the_correct_one_passes(
        &ops::moe_token_permute::OPERATOR,
        permute::<true>,
        &[(permute::<false>, "`sorted_indices`")],
    );
}

/// Element `at` of a tensor, or of the int4 values in its words.
fn integer<const SWAPPED: bool>(weight: Input<'_>, at: usize) -> f64 {
    if weight.dtype() != DType::I32 {
        return weight.get(at);
    }
    let byte = weight.bytes()[at / 2] as i8;
    let is_high = (at % 2 == 1) != SWAPPED;
    f64::from(if is_high { byte >> 4 } else { byte << 4 >> 4 })
}

/// The reference on all but lone weights, which have every form of arithmetic.
fn grouped<const SWAPPED: bool, const ALWAYS_SIZES: bool>(frame: Frame<'_>) -> Result<()> {
    let op = &ops::grouped_matmul::OPERATOR;
    let weights: Vec<Input<'_>> = frame.inputs(op.position("weight").unwrap());
    let &[experts, depth, _] = weights[0].shape() else {
        return op.code.reference.unwrap()(frame);
    };
    let mut call = ops::grouped_matmul::Call::new(frame)?;
    let [rows, columns] = [0, 1].map(|axis| call.y[0].shape()[axis]);
    let mut end = 0;
    for expert in 0..experts {
        let start = end;
        let entry = call.group_list.unwrap().get(expert) as usize;
        let is_size = ALWAYS_SIZES || call.group_list_type == Some(1);
        end = rows.min(if is_size { start + entry } else { entry });
        for at in start * columns..end * columns {
            let row = at / columns;
            let column = at % columns;
            let of = |tables: &[Input<'_>], k: usize, absent: f64| {
                tables.first().map_or(absent, |table| {
                    let groups = table.numel() / (experts * columns);
                    table.get((expert * groups + k * groups / depth) * columns + column)
                })
            };
            let terms = (0..depth).map(|k| {
                let stored =
                    integer::<SWAPPED>(weights[0], (expert * depth + k) * columns + column);
                let weight = (stored + of(&call.antiquant_offset, k, 0.0))
                    * of(&call.antiquant_scale, k, 1.0);
                call.x[0].get(row * depth + k) * weight
            });
            let sum = terms.sum::<f64>() + of(&call.bias, 0, 0.0);
            let token_scale = call
                .per_token_scale
                .first()
                .map_or(1.0, |scale| scale.get(row));
            call.y[0].set(at, sum * of(&call.scale, 0, 1.0) * token_scale);
        }
    }
    Ok(())
}

#[test]
fn swapped_nibbles_and_ends_taken_as_sizes() {
    only_the_correct_one_passes(
        &ops::grouped_matmul::OPERATOR,
        grouped::<false, false>,
        &[
            (grouped::<true, false>, "`y"),
            (grouped::<false, true>, "`y"),
        ],
    );
}

fn pack<const SWAPPED: bool>(frame: Frame<'_>) -> Result<()> {
    let call = ops::convert_weight_to_int4pack::Call::new(frame)?;
    let pairs = call.weight.slice::<i32>().chunks(2);
    for (byte, pair) in call.packed.into_bytes().iter_mut().zip(pairs) {
        let low = pair[usize::from(SWAPPED)];
        let high = pair[usize::from(!SWAPPED)];
        *byte = (low & 15 | high << 4) as u8;
    }
    Ok(())
}

#[test]
fn nibbles_that_are_packed_swapped() {
    only_the_correct_one_passes(
        &ops::convert_weight_to_int4pack::OPERATOR,
        pack::<false>,
        &[(pack::<true>, "`packed`")],
    );
}
