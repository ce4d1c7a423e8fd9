//! `check`, on kernels with one planted fault. Each also runs without it, so that the fault is what fails.

use ascend_ops::op::{Frame, Kernel, Operator};
use ascend_ops::{DType, Result, ops};
use ascend_ops_cli::CommandLine;
use serde_json::Value as Json;

use crate::Folder;

const CORRECT: u8 = 0;
const TRUNCATED: u8 = 1;
const WRONG_SCALE: u8 = 2;
const NO_EPSILON: u8 = 3;
const NO_TRANSPOSE: u8 = 4;
const NO_TAIL: u8 = 5;
const ROUNDED_SUM: u8 = 6;
const UNSTABLE_SORT: u8 = 7;
const EXACTLY_K: u8 = 8;

/// The exit status of `check`, and the cases in its report.
fn check(op: &Operator, kernel: Kernel, arguments: &str) -> (u8, Vec<Json>) {
    let folder = Folder::new();
    let op = Box::leak(Box::new(op.with_kernel(kernel)));
    let arguments = format!(
        "{arguments} --quiet --json {}",
        folder.path("report.json").display()
    );
    let status = CommandLine::new()
        .with_operators(&[op])
        .run(arguments.split(' '));
    (
        status,
        folder.json("report.json")["results"][0]["cases"]
            .as_array()
            .unwrap()
            .clone(),
    )
}

/// Each wrong kernel must fail with its phrase, and so must the command that is given to repeat that.
#[track_caller]
pub fn only_the_correct_one_passes(op: &Operator, correct: Kernel, wrong: &[(Kernel, &str)]) {
    let arguments = format!("ascend-ops check {} --device cpu --quick --seed 7", op.id);
    assert_eq!(check(op, correct, &arguments).0, 0);
    for &(kernel, phrase) in wrong {
        let (status, cases) = check(op, kernel, &arguments);
        assert_eq!(status, 1, "{phrase}");
        let failure = cases.iter().find(|case| {
            case["verdict"] == "failed" && case["messages"].to_string().contains(phrase)
        });
        let failure = failure.unwrap_or_else(|| panic!("no failure says {phrase:?}"));
        assert_eq!(
            check(op, kernel, failure["command"].as_str().unwrap()),
            (1, vec![failure.clone()])
        );
    }
}

fn inverse_rms<const FAULT: u8>(row: &[f64], epsilon: f64) -> f64 {
    let mean = row.iter().map(|value| value * value).sum::<f64>() / row.len() as f64;
    1.0 / (mean + if FAULT == NO_EPSILON { 1e-6 } else { epsilon }).sqrt()
}

/// How many elements a kernel with vectors of 16 writes.
fn covered<const FAULT: u8>(count: usize) -> usize {
    if FAULT == NO_TAIL {
        count / 16 * 16
    } else {
        count
    }
}

fn quantiser<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::add_rms_norm_dynamic_quant::Call::new(frame)?;
    let width = call.gamma.numel();
    let mut branches = [
        (call.smooth_scale1, call.y1.zip(call.scale1)),
        (call.smooth_scale2, call.y2.zip(call.scale2)),
    ];
    for row in 0..call.x1.numel() / width {
        let mut sum: Vec<_> = (row * width..(row + 1) * width)
            .map(|at| call.x1.get(at) + call.x2.get(at))
            .collect();
        call.x_out.set_row(row, &sum);
        if FAULT == ROUNDED_SUM {
            sum.iter_mut()
                .for_each(|value| *value = ascend_ops::bf16::from_f64(*value).to_f64());
        }
        let rstd = inverse_rms::<FAULT>(&sum, call.epsilon);
        for (smooth, outputs) in &mut branches {
            let Some((y, scales)) = outputs else { continue };
            let normed = |at| {
                sum[at] * rstd * call.gamma.get(at) + call.beta.map_or(0.0, |beta| beta.get(at))
            };
            let values: Vec<_> = (0..width)
                .map(|at| normed(at) * smooth.map_or(1.0, |smooth| smooth.get(at)))
                .collect();
            let (dtype, top) = match y.dtype() {
                DType::I8 => (DType::I8, if FAULT == WRONG_SCALE { 127.5 } else { 127.0 }),
                DType::I32 => (DType::Int4, 7.0),
                DType::F8E4M3 => (DType::F8E4M3, 448.0),
                dtype => (dtype, 57344.0),
            };
            // A row of zeros gets scale 0 here, as it probably does on hardware.
            let scale = values
                .iter()
                .fold(0.0, |most: f64, value| most.max(value.abs()))
                / top;
            scales.set(row, scale);
            for (at, value) in values.iter().enumerate().take(covered::<FAULT>(width)) {
                let steps = if scale == 0.0 { 0.0 } else { value / scale };
                let truncates = FAULT == TRUNCATED && !dtype.is_float();
                let stored = if truncates { steps.trunc() } else { steps };
                y.set_as(dtype, row * width + at, stored);
            }
        }
    }
    Ok(())
}

#[test]
fn the_fused_quantiser() {
    only_the_correct_one_passes(
        &ops::add_rms_norm_dynamic_quant::OPERATOR,
        quantiser::<CORRECT>,
        &[
            (quantiser::<TRUNCATED>, "outside the tolerance (0.51 step)"),
            (quantiser::<WRONG_SCALE>, "`scale1`: 3 of 3 outside"),
            (quantiser::<NO_EPSILON>, "`scale1`"),
            (quantiser::<NO_TAIL>, "columns 32 to 39"),
            (quantiser::<ROUNDED_SUM>, "`scale1`"),
        ],
    );
}

fn rms_norm<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::rms_norm::Call::new(frame)?;
    let width = call.gamma.numel();
    for row in 0..call.rstd.numel() {
        let x = call.self_.row(row, width);
        let rstd = inverse_rms::<FAULT>(&x, call.epsilon);
        call.rstd.set(row, rstd);
        for (at, x) in x.iter().enumerate() {
            let y = (x * rstd * call.gamma.get(at)) as f32;
            let kept = if FAULT == TRUNCATED && call.y.dtype() == DType::BF16 {
                0xffff_0000
            } else {
                u32::MAX
            };
            call.y
                .set(row * width + at, f32::from_bits(y.to_bits() & kept).into());
        }
    }
    Ok(())
}

#[test]
fn rms_norm_and_its_rounding() {
    only_the_correct_one_passes(
        &ops::rms_norm::OPERATOR,
        rms_norm::<CORRECT>,
        &[
            (rms_norm::<NO_EPSILON>, "`rstd`"),
            (rms_norm::<TRUNCATED>, "the rounding is biased"),
        ],
    );
}

fn swiglu_backward<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::swiglu_backward::Call::new(frame)?;
    let shape = call.self_.shape();
    let half = shape[call.dim.rem_euclid(shape.len() as i64) as usize..]
        .iter()
        .product::<usize>()
        / 2;
    for at in 0..covered::<FAULT>(call.grad_output.numel()) {
        let first = at + at / half * half;
        let a = call.self_.get(first);
        let b = call.self_.get(first + half);
        let grad = call.grad_output.get(at);
        let gate = 1.0 / (1.0 + (-a).exp());
        call.grad_input
            .set(first, grad * b * gate * (1.0 + a * (1.0 - gate)));
        call.grad_input.set(first + half, grad * a * gate);
    }
    Ok(())
}

#[test]
fn a_backward_operator() {
    only_the_correct_one_passes(
        &ops::swiglu_backward::OPERATOR,
        swiglu_backward::<CORRECT>,
        &[(swiglu_backward::<NO_TAIL>, "disagree on NaN")],
    );
}

fn mhc_post<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::mhc_post::Call::new(frame)?;
    let &[.., n, width] = call.x.shape() else {
        unreachable!()
    };
    for at in 0..call.y.numel() {
        let token = at / (n * width);
        let target = at / width % n;
        let column = at % width;
        let mixed = (0..n).map(|source| {
            let entry = if FAULT == NO_TRANSPOSE {
                target * n + source
            } else {
                source * n + target
            };
            let weight = call.h_res.map_or(f64::from(source == target), |h_res| {
                h_res.get(token * n * n + entry)
            });
            weight * call.x.get((token * n + source) * width + column)
        });
        let added = call.h_post.get(token * n + target) * call.h_out.get(token * width + column);
        call.y.set(at, mixed.sum::<f64>() + added);
    }
    Ok(())
}

#[test]
fn mhc_mixing() {
    only_the_correct_one_passes(
        &ops::mhc_post::OPERATOR,
        mhc_post::<CORRECT>,
        &[(mhc_post::<NO_TRANSPOSE>, "`y`")],
    );
}

fn sinkhorn<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::mhc_sinkhorn::Call::new(frame)?;
    let n = *call.x.shape().last().unwrap();
    let eps = if FAULT == NO_EPSILON { 0.0 } else { call.eps };
    let normalise = |matrix: &mut [f64], (across, along): (usize, usize), eps: f64| {
        for line in 0..n {
            let sum: f64 = (0..n).map(|at| matrix[line * across + at * along]).sum();
            (0..n).for_each(|at| matrix[line * across + at * along] /= sum + eps);
        }
    };
    for token in 0..call.x.numel() / (n * n) {
        let mut matrix: Vec<_> = call
            .x
            .row(token, n * n)
            .iter()
            .map(|logit| logit.exp())
            .collect();
        normalise(&mut matrix, (n, 1), 0.0);
        matrix.iter_mut().for_each(|entry| *entry += eps);
        for step in 1..2 * call.num_iters {
            let strides = if step % 2 == 1 { (1, n) } else { (n, 1) };
            normalise(&mut matrix, strides, eps);
        }
        call.y.set_row(token, &matrix);
    }
    Ok(())
}

#[test]
fn the_sinkhorn_iteration() {
    only_the_correct_one_passes(
        &ops::mhc_sinkhorn::OPERATOR,
        sinkhorn::<CORRECT>,
        &[(sinkhorn::<NO_EPSILON>, "`y`")],
    );
}

fn matmul<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::quant_matmul::Call::new(frame)?;
    let shape = call.out.shape();
    let depth = *call.x1.shape().last().unwrap();
    let &[.., rows, columns] = shape else {
        unreachable!()
    };
    // Which matrix of a broadcast operand serves the output's matrix `batch`.
    let matrix = |batch: usize, operand: &[usize]| {
        let axes = shape.iter().rev().zip(operand.iter().rev()).skip(2);
        let mut matrix = 0;
        let mut stride = 1;
        let mut rest = batch;
        for (size, own) in axes {
            matrix += rest % size % own * stride;
            stride *= own;
            rest /= size;
        }
        matrix
    };
    for at in 0..call.out.numel() {
        let batch = at / (rows * columns);
        let row = at / columns % rows;
        let column = at % columns;
        let x1 = &call.x1.slice::<i8>()[(matrix(batch, call.x1.shape()) * rows + row) * depth..];
        let x2 = &call.x2.slice::<i8>()[matrix(batch, call.x2.shape()) * depth * columns..];
        let weight = |k| {
            x2[if FAULT == NO_TRANSPOSE {
                column * depth + k
            } else {
                k * columns + column
            }]
        };
        let sum: f64 = (0..depth)
            .map(|k| f64::from(x1[k]) * f64::from(weight(k)))
            .sum();
        let own = call.scale.get(column % call.scale.numel());
        let ten_bits = |bits: u32| f64::from(f32::from_bits(bits >> 13 << 13));
        let scale = match (call.pertoken_scale, call.out.dtype()) {
            (Some(token_scale), _) => own * token_scale.get(row),
            (None, DType::I32) => 1.0,
            _ if !call.scale.dtype().is_float() => ten_bits(own as u32),
            (None, DType::F16) => ten_bits((own as f32).to_bits()),
            _ => own,
        };
        let bias = call.bias.map_or(0.0, |bias| {
            let value = bias.get((batch * columns + column) % bias.numel());
            if bias.dtype() == DType::I32 {
                value * scale
            } else {
                value
            }
        });
        call.out.set(at, sum * scale + bias);
    }
    Ok(())
}

#[test]
fn the_quantised_matmul() {
    only_the_correct_one_passes(
        &ops::quant_matmul::OPERATOR,
        matmul::<CORRECT>,
        &[(matmul::<NO_TRANSPOSE>, "`out`")],
    );
}

fn top_k_top_p<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::top_k_top_p::Call::new(frame)?;
    let width = call.logits.shape()[1];
    for row in 0..call.logits.shape()[0] {
        let logits = call.logits.row(row, width);
        let mut falling: Vec<_> = (0..width).rev().collect();
        if FAULT == UNSTABLE_SORT {
            falling.reverse();
        }
        falling.sort_by(|&a, &b| logits[b].partial_cmp(&logits[a]).unwrap());
        let k = call.k.map_or(0, |k| k.get(row) as usize);
        if (1..width).contains(&k) {
            let least = logits[falling[k - 1]];
            let with_ties = falling.partition_point(|&at| logits[at] >= least);
            falling.truncate(if FAULT == EXACTLY_K { k } else { with_ties });
        }
        let weight = |at: usize| (logits[at] - logits[falling[0]]).exp();
        let total: f64 = falling.iter().map(|&at| weight(at)).sum();
        let mut out = vec![f64::NEG_INFINITY; width];
        let mut kept = 0.0;
        for &at in &falling {
            if kept == 0.0 || call.p.is_none_or(|p| kept < p.get(row) * total) {
                out[at] = logits[at];
            }
            kept += weight(at);
        }
        call.out.set_row(row, &out);
    }
    Ok(())
}

#[test]
fn ties_among_logits() {
    only_the_correct_one_passes(
        &ops::top_k_top_p::OPERATOR,
        top_k_top_p::<CORRECT>,
        &[
            (top_k_top_p::<UNSTABLE_SORT>, "`out`"),
            (top_k_top_p::<EXACTLY_K>, "`out`"),
        ],
    );
}

fn repeat_indices<const FAULT: u8>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::repeat_interleave_indices::Call::new(frame)?;
    let indices = (0..call.repeats.numel())
        .flat_map(|index| std::iter::repeat_n(index, call.repeats.get(index) as usize));
    for (at, index) in indices.enumerate().take(covered::<FAULT>(call.out.numel())) {
        call.out.set(at, index as f64);
    }
    Ok(())
}

#[test]
fn data_movement() {
    only_the_correct_one_passes(
        &ops::repeat_interleave_indices::OPERATOR,
        repeat_indices::<CORRECT>,
        &[
            (repeat_indices::<NO_TAIL>, "outside the tolerance (exact)"),
            (
                |_| panic!("a planted panic"),
                "it panicked: a planted panic",
            ),
        ],
    );
}

#[test]
fn an_update_in_place_that_does_nothing() {
    let op = &ops::scatter_nd_update::OPERATOR;
    only_the_correct_one_passes(op, op.code.reference.unwrap(), &[(|_| Ok(()), "`self`")]);
}
