//! The operators' arithmetic.

use ascend_ops::Result;
use ascend_ops::op::{Input, Mutated, Output};

use crate::ops;

fn fill(output: &mut Output<'_>, value: impl Fn(usize) -> f64) {
    (0..output.numel()).for_each(|index| output.set(index, value(index)));
}

/// Replaces each element of a matrix, given its index in row-major order and its old value.
fn update(matrix: Mutated<'_>, mut value: impl FnMut(usize, f64) -> f64) {
    let dtype = matrix.dtype();
    let shape = matrix.shape();
    let strides = matrix.strides();
    let bytes = matrix.into_bytes();
    for index in 0..shape[0] * shape[1] {
        let at = index / shape[1] * strides[0] + index % shape[1] * strides[1];
        dtype.encode(value(index, dtype.decode(bytes, at)), bytes, at);
    }
}

pub(crate) fn scale_each(mut call: ops::scale_each::Call<'_>) -> Result<()> {
    let sign = if call.mode == "negated" { -1.0 } else { 1.0 };
    let width = call.factor.numel();
    for (i, (x, y)) in call.xs.iter().zip(&mut call.ys).enumerate() {
        let bias = |column| call.biases.get(i).map_or(0.0, |bias| bias.get(column));
        let scaled = |at| sign * x.get(at) * call.factor.get(at % width);
        fill(y, |at| scaled(at) + bias(at % width));
    }
    Ok(())
}

pub(crate) fn add_each(call: ops::add_each_::Call<'_>) -> Result<()> {
    for (total, part) in call.totals.into_iter().zip(&call.parts) {
        update(total, |at, old| old + part.get(at));
    }
    Ok(())
}

pub(crate) fn store(call: ops::store::Call<'_>) -> Result<()> {
    update(call.cache, |at, _| call.x.get(at));
    Ok(())
}

pub(crate) fn exchange(mut call: ops::exchange::Call<'_>) -> Result<()> {
    for (slot, before) in call.slots.into_iter().zip(&mut call.before) {
        update(slot, |at, old| {
            before.set(at, old);
            call.value
        });
    }
    Ok(())
}

pub(crate) fn row_sums(mut call: ops::row_sums::Call<'_>) -> Result<()> {
    let width = call.x.shape()[1];
    let sums_of = |output: &mut Output<'_>, power| {
        let terms = |row| call.x.row(row, width).into_iter();
        fill(output, |row| terms(row).map(|x| x.powi(power)).sum());
    };
    sums_of(&mut call.sums, 1);
    call.squares
        .iter_mut()
        .for_each(|output| sums_of(output, 2));
    call.cubes.iter_mut().for_each(|output| sums_of(output, 3));
    Ok(())
}

pub(crate) fn cut(mut call: ops::cut::Call<'_>) -> Result<()> {
    let mut start = 0;
    for piece in &mut call.pieces {
        fill(piece, |at| call.x.get(start + at));
        start += piece.numel();
    }
    Ok(())
}

pub(crate) fn merge_heads(mut call: ops::merge_heads::Call<'_>) -> Result<()> {
    fill(&mut call.y, |at| call.x.get(at));
    Ok(())
}

pub(crate) fn owners(mut call: ops::owners::Call<'_>) -> Result<()> {
    let counts = call.counts.to_f64().into_iter().enumerate();
    let owners: Vec<_> = counts
        .flat_map(|(owner, count)| vec![owner; count as usize])
        .collect();
    fill(&mut call.owners, |at| owners[at] as f64);
    Ok(())
}

pub(crate) fn pad(mut call: ops::pad::Call<'_>) -> Result<()> {
    let or_zero = |x: &Input<'_>, at| if at < x.numel() { x.get(at) } else { 0.0 };
    fill(&mut call.y, |at| or_zero(&call.x, at));
    Ok(())
}

pub(crate) fn power_of_two(count: i64) -> i64 {
    count.unsigned_abs().next_power_of_two() as i64
}

/// For the operators of which only the outputs' dtypes and shapes matter.
pub(crate) fn never_run<Call>(_: Call) -> Result<()> {
    unreachable!("no test runs this operator")
}

pub(crate) fn positives(call: ops::positives::Call<'_>) -> Result<()> {
    let x = call.x.to_f64();
    let found: Vec<_> = (0..x.len()).filter(|&at| x[at] > 0.0).collect();
    fill(&mut call.values.with_size(found.len())?, |at| x[found[at]]);
    fill(&mut call.positions.with_size(found.len())?, |at| {
        found[at] as f64
    });
    Ok(())
}

pub(crate) fn select(call: ops::select::Call<'_>) -> Result<()> {
    let set = (0..call.x.numel()).filter(|&at| call.mask.get(at) != 0.0);
    let values: Vec<_> = set.map(|at| call.x.get(at)).collect();
    fill(&mut call.selected.with_size(values.len())?, |at| values[at]);
    Ok(())
}
