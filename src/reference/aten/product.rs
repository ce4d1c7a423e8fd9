//! Products of matrices and vectors.

use crate::op::Number::{self, Int};
use crate::op::{Input, Output};
use crate::reference::{broadcast_index, size_from_end};
use crate::runtime::Scalar;
use crate::{DType, Result, aten};

// Values of `cubeMathType`.
const KEEP_DTYPE: i64 = 0;
const USE_FP16: i64 = 2;

/// Gives the element of `left @ right`, which has `shape`, at a row-major index.
fn product<'a>(
    left: Input<'a>,
    right: Input<'a>,
    cube_math_type: i64,
    shape: &'a [usize],
) -> impl Fn(usize) -> Number {
    let outer_size = |factor: Input<'_>, back| {
        (factor.shape().len() > 1).then(|| size_from_end(factor.shape(), back))
    };
    let rows = outer_size(left, 2);
    let columns = outer_size(right, 1);
    let batch = &shape[..shape.len() - rows.iter().chain(&columns).count()];
    let rows = rows.unwrap_or(1);
    let columns = columns.unwrap_or(1);
    let depth = size_from_end(left.shape(), 1);

    let rounds_to_f16 =
        cube_math_type == USE_FP16 && [left.dtype(), right.dtype()] != [DType::BF16; 2];
    let factor = move |input: Input<'_>, index| match input.number(index) {
        value @ Number::Float(_) if rounds_to_f16 => value.cast(DType::F16),
        value => value,
    };
    move |index| {
        let matrix = index / columns / rows;
        let row = index / columns % rows;
        let column = index % columns;
        let [in_left, in_right] = [left.shape(), right.shape()]
            .map(|own| broadcast_index(matrix, batch, &own[..own.len().saturating_sub(2)], 0));
        (0..depth).fold(Int(0), |total, step| {
            let a = factor(left, (in_left * rows + row) * depth + step);
            let b = factor(right, (in_right * depth + step) * columns + column);
            total + a * b
        })
    }
}

fn set_each(mut out: Output<'_>, value: impl Fn(usize) -> Number) -> Result<()> {
    (0..out.numel()).for_each(|index| out.set_number(index, value(index)));
    Ok(())
}

pub(crate) fn matmul(call: aten::matmul::Call<'_>) -> Result<()> {
    let product = product(
        call.self_,
        call.other,
        call.cube_math_type,
        call.out.shape(),
    );
    set_each(call.out, product)
}

pub(crate) fn mv(call: aten::mv::Call<'_>) -> Result<()> {
    let product = product(call.self_, call.vec, call.cube_math_type, call.out.shape());
    set_each(call.out, product)
}

pub(crate) fn dot(call: aten::dot::Call<'_>) -> Result<()> {
    set_each(call.out, product(call.self_, call.tensor, KEEP_DTYPE, &[]))
}

fn scaled_sum(beta: Scalar, addend: Number, alpha: Scalar, product: Number) -> Number {
    let beta = Number::from(beta);
    let scaled = Number::from(alpha) * product;
    if beta.is_true() {
        beta * addend + scaled
    } else {
        scaled
    }
}

/// Stores `beta * addend + alpha * product`, with `addend` broadcast.
fn set_scaled_sums(
    out: Output<'_>,
    beta: Scalar,
    addend: Input<'_>,
    alpha: Scalar,
    product: impl Fn(usize) -> Number,
) -> Result<()> {
    let shape = out.shape();
    set_each(out, |index| {
        let addend = addend.number(broadcast_index(index, shape, addend.shape(), 0));
        scaled_sum(beta, addend, alpha, product(index))
    })
}

pub(crate) fn addmm(call: aten::addmm::Call<'_>) -> Result<()> {
    let shape = call.out.shape();
    let product = product(call.mat1, call.mat2, call.cube_math_type, shape);
    set_scaled_sums(call.out, call.beta, call.self_, call.alpha, product)
}

pub(crate) fn addmm_in_place(call: aten::addmm_in_place::Call<'_>) -> Result<()> {
    let product = product(
        call.mat1,
        call.mat2,
        call.cube_math_type,
        call.self_.shape(),
    );
    let sum = |index, addend| scaled_sum(call.beta, addend, call.alpha, product(index));
    call.self_.update_each(sum);
    Ok(())
}

pub(crate) fn baddbmm(call: aten::baddbmm::Call<'_>) -> Result<()> {
    let shape = call.out.shape();
    let product = product(call.batch1, call.batch2, call.cube_math_type, shape);
    set_scaled_sums(call.out, call.beta, call.self_, call.alpha, product)
}
