//! Running sums, sorting, layer norm and the gradients of softmax, at sizes that take several threads.

use ascend_ops_kernels::loops::{
    Extreme, LayerNorm, LayerNormBackward, log_softmax_backward, running_sum, softmax_backward,
    sort,
};

use super::reductions::groups;
use super::*;

const SHAPE: [usize; 2] = [131, 1031];

fn floats(tensor: &Tensor) -> Vec<f64> {
    tensor.values().into_iter().map(Scalar::float).collect()
}

/// Values from -1 to 1. Each `step` gives others.
fn wave(shape: &[usize], lie: Lie, step: f64) -> Tensor {
    Tensor::from_fn(DType::F32, shape, lie, |i| (i as f64 * step).sin().into())
}

/// Checks an f32 result against `expected`, relative to the largest of that.
#[track_caller]
fn check_close(case: &str, shape: &[usize], expected: &[f64], run: impl Fn(Cpu, ViewMut)) {
    let largest = expected
        .iter()
        .fold(0.0, |most, value| value.abs().max(most));
    for out in Tensor::blank(DType::F32, shape, Lie::Packed).after(run) {
        for (value, wanted) in floats(&out).into_iter().zip(expected) {
            assert!(
                (value - wanted).abs() <= 2e-6 * largest,
                "{case}: {value}, expected {wanted}"
            );
        }
    }
}

#[test]
fn a_running_sum_is_rounded_once() {
    // In bf16, a total above 256 would no longer change by 1.
    for (dtype, axis) in [(DType::BF16, 1), (DType::I32, 0)] {
        let x = Tensor::from_fn(dtype, &SHAPE, Lie::Scattered, |i| (i % 3).into());
        let mut expected = x.values();
        for group in groups(&SHAPE, &[axis]).1 {
            for pair in group.windows(2) {
                expected[pair[1]] = expected[pair[0]] + expected[pair[1]];
            }
        }
        check(
            dtype.name(),
            (dtype, &SHAPE, Lie::Transposed),
            &expected,
            |cpu, out| running_sum(cpu, x.view(), axis, out).unwrap(),
        );
    }
}

#[test]
fn sorting_is_stable_and_gives_as_many_as_are_wanted() {
    let x = Tensor::whole(DType::BF16, &SHAPE, Lie::Transposed);
    let values = floats(&x);
    for (first, sign, wanted) in [(Extreme::Min, 1.0, SHAPE[1]), (Extreme::Max, -1.0, 150)] {
        let mut expected = Vec::new();
        for row in values.chunks(SHAPE[1]) {
            let mut order: Vec<_> = (0..row.len()).collect();
            order.sort_by_key(|&at| (sign * row[at]) as i64);
            expected.extend(order[..wanted].iter().map(|&at| Scalar::from(at)));
        }
        let indices = (DType::I64, &[SHAPE[0], wanted][..], Lie::Packed);
        check("indices", indices, &expected, |cpu, out| {
            sort(cpu, first, x.view(), 1, None, out).unwrap()
        });
    }
}

#[test]
fn sorting_orders_the_ends_of_each_type() {
    let order = |x: Tensor| {
        let mut indices = Tensor::blank(DType::I64, &x.shape, Lie::Packed);
        sort(
            serial(),
            Extreme::Min,
            x.view(),
            0,
            None,
            indices.view_mut(),
        )
        .unwrap();
        floats(&indices)
    };
    let infinity = f64::INFINITY;
    let special = [-f64::NAN, infinity, 0.0, -0.0, -5e-324, -infinity];
    assert_eq!(
        order(Tensor::of(DType::F64, &special)),
        [5., 4., 2., 3., 1., 0.]
    );
    let signed = i128::from(i64::MAX);
    let unsigned = i128::from(u64::MAX);
    for (dtype, falling) in [
        (DType::I64, [signed, signed - 1, -1, -signed - 1]),
        (DType::U64, [unsigned, unsigned - 1, signed, 0]),
    ] {
        let x = Tensor::from_fn(dtype, &[4], Lie::Packed, |i| Scalar::Int(falling[i]));
        assert_eq!(order(x), [3., 2., 1., 0.]);
    }
}

#[test]
fn the_gradients_of_softmax_follow_their_formulas() {
    let grad = Tensor::whole(DType::F32, &SHAPE, Lie::Packed);
    let y = wave(&SHAPE, Lie::Scattered, 0.7);
    let g = floats(&grad);
    let p = floats(&y);
    for axis in [0, 1] {
        let mut plain = g.clone();
        let mut logs = g.clone();
        for group in groups(&SHAPE, &[axis]).1 {
            let total: f64 = group.iter().map(|&i| g[i]).sum();
            let weighted: f64 = group.iter().map(|&i| g[i] * p[i]).sum();
            for i in group {
                (plain[i], logs[i]) = (p[i] * (g[i] - weighted), g[i] - p[i].exp() * total);
            }
        }
        check_close("softmax", &SHAPE, &plain, |cpu, out| {
            softmax_backward(cpu, grad.view(), y.view(), axis, out).unwrap()
        });
        check_close("log-softmax", &SHAPE, &logs, |cpu, out| {
            log_softmax_backward(cpu, grad.view(), y.view(), axis, out).unwrap()
        });
    }
}

#[test]
fn layer_norm_and_its_gradients_follow_their_formulas() {
    let [rows, width] = SHAPE;
    let x = wave(&SHAPE, Lie::Packed, 0.7);
    let grad = wave(&SHAPE, Lie::Transposed, 0.7001);
    let weight = wave(&[1, width], Lie::Packed, 0.3);
    let w = floats(&weight);
    let mut saved = vec![];
    let mut y = vec![];
    let mut grad_x = vec![];
    let mut grad_weight = vec![0.0; width];
    for (x, g) in floats(&x).chunks(width).zip(floats(&grad).chunks(width)) {
        let mean_of =
            |term: &dyn Fn(usize) -> f64| (0..width).map(term).sum::<f64>() / width as f64;
        let mean = mean_of(&|i| x[i]);
        let rstd = (mean_of(&|i| (x[i] - mean).powi(2)) + 0.25).powf(-0.5);
        let normed = |i: usize| (x[i] - mean) * rstd;
        let shift = mean_of(&|i| g[i] * w[i]);
        let slope = mean_of(&|i| g[i] * w[i] * normed(i));
        for i in 0..width {
            y.push(normed(i) * w[i]);
            grad_x.push(rstd * (g[i] * w[i] - shift - normed(i) * slope));
            grad_weight[i] += g[i] * normed(i);
        }
        saved.push([mean, rstd]);
    }
    let column = |at: usize| {
        Tensor::from_fn(DType::F32, &[rows, 1], Lie::Packed, |row| {
            saved[row][at].into()
        })
    };
    let mean = column(0);
    let rstd = column(1);

    check_close("out", &SHAPE, &y, |cpu, mut out| {
        let mut mean = mean.clone();
        let mut rstd = rstd.clone();
        let norm = LayerNorm {
            x: x.view(),
            weight: Some(weight.view()),
            bias: None,
            epsilon: 0.25,
            out: out.reborrow(),
            mean: mean.view_mut(),
            rstd: rstd.view_mut(),
        };
        norm.run(cpu).unwrap()
    });
    let backward = || LayerNormBackward {
        grad: grad.view(),
        x: x.view(),
        mean: mean.view(),
        rstd: rstd.view(),
        weight: Some(weight.view()),
        grad_x: None,
        grad_weight: None,
        grad_bias: None,
    };
    check_close("grad_x", &SHAPE, &grad_x, |cpu, mut out| {
        LayerNormBackward {
            grad_x: Some(out.reborrow()),
            ..backward()
        }
        .run(cpu)
        .unwrap()
    });
    check_close("grad_weight", &[1, width], &grad_weight, |cpu, mut out| {
        LayerNormBackward {
            grad_weight: Some(out.reborrow()),
            ..backward()
        }
        .run(cpu)
        .unwrap()
    });
}

#[test]
fn outputs_of_other_shapes_are_refused() {
    let x = Tensor::whole(DType::F32, &[2, 3], Lie::Packed);
    let mut out = Tensor::blank(DType::F32, &[2, 4], Lie::Packed);
    let cpu = serial();
    let x = x.view();
    assert_refused(running_sum(cpu, x, 1, out.view_mut()), "must be [2, 3]");
    assert_refused(
        softmax_backward(cpu, x, x, 1, out.view_mut()),
        "must be [2, 3]",
    );
    assert_refused(
        sort(cpu, Extreme::Max, x, 1, None, out.view_mut()),
        "no part of [2, 3]",
    );
}
