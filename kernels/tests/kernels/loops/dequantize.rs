//! Products with int8 and int4 weights, and many products at once.

use std::sync::Mutex;

use ascend_ops_kernels::loops::{Matmul, Scales, for_each_product};

use super::*;

/// The weights `[k, n]`, as int8 or with eight along `axis` in each word.
fn stored(values: &[i128], [k, n]: [usize; 2], axis: Option<usize>, lie: Lie) -> Tensor {
    let (dtype, shape, step) = match axis {
        None => return Tensor::from_fn(DType::I8, &[k, n], lie, |at| Scalar::Int(values[at])),
        Some(0) => (DType::I32, [k / 8, n], n),
        Some(_) => (DType::I32, [k, n / 8], 1),
    };
    Tensor::from_fn(dtype, &shape, lie, |word| {
        let first = word / step * 8 * step + word % step;
        let nibbles = (0..8).map(|i| (values[first + i * step] & 15) << (4 * i));
        Scalar::Int(nibbles.sum())
    })
}

#[test]
fn whole_numbers_are_exact_at_the_edges_of_tiles_groups_and_unpacked_blocks() {
    for [m, k, n, group] in [
        [1, 8, 8, 8],
        [1, 136, 4104, 24],
        [2, 8200, 72, 32],
        [3, 520, 136, 100],
        [4, 200, 136, 100],
        [7, 1040, 264, 400],
        [9, 1040, 72, 1040],
        [15, 72, 264, 7],
        [531, 16, 8, 9],
    ] {
        let values = random(k * n, |rng| rng.random_range(-8..8));
        let table = [k.div_ceil(group), n];
        let scale = Tensor::whole(DType::F16, &table, Lie::Packed);
        let offset = Tensor::from_fn(DType::BF16, &table, Lie::Transposed, |at| {
            Scalar::Int(at as i128 % 5 - 2)
        });
        let [a, scales, offsets] = [
            &Tensor::whole(DType::I8, &[m, k], Lie::Packed),
            &scale,
            &offset,
        ]
        .map(|tensor| Vec::from_iter(tensor.values().into_iter().map(Scalar::int)));
        let element = |at: usize| {
            let term = |i: usize| {
                let entry = i / group * n + at % n;
                a[at / n * k + i] * (values[i * n + at % n] + offsets[entry]) * scales[entry]
            };
            Scalar::Int((0..k).map(term).sum())
        };
        let expected: Vec<_> = (0..m * n).map(element).collect();
        let scales = Scales {
            group,
            scale: scale.view(),
            offset: Some(offset.view()),
        };
        for axis in [None, Some(0), Some(1)] {
            for (lie, dtype) in LIES
                .into_iter()
                .flat_map(|lie| [(lie, DType::BF16), (lie, DType::F32)])
            {
                let a = Tensor::whole(dtype, &[m, k], lie);
                let b = stored(&values, [k, n], axis, lie);
                let case = format!("{dtype} {m} {k} {n}, {axis:?} {lie:?}");
                check(
                    &case,
                    (DType::F32, &[m, n], Lie::Packed),
                    &expected,
                    |cpu, out| {
                        let matmul = Matmul::new(a.view(), b.view());
                        matmul.run_dequantized(cpu, scales, out).unwrap();
                    },
                );
            }
        }
    }
}

#[test]
fn int4_keeps_the_precision_and_the_range_of_f32_with_any_form_of_scale() {
    let [k, n, group] = [544, 712, 32];
    let weights = random(k * n, |rng| rng.random_range(-8..8));
    let b = stored(&weights, [k, n], Some(1), Lie::Packed);
    let noise = random(k * n, |rng| rng.random_range(-1.0..1.0));
    let floats = |dtype, shape: &[usize], lie, factor: f64| {
        Tensor::from_fn(dtype, shape, lie, |at| Scalar::Float(noise[at] * factor))
    };
    let table = [k / group, n];
    for (m, magnitude, scale) in [
        (1, 1e35, floats(DType::BF16, &table, Lie::Packed, 1.0)),
        (3, 1e-25, floats(DType::F32, &table, Lie::Transposed, 1.0)),
        (2, 1.0, floats(DType::F16, &[n], Lie::Packed, 1.0)),
        (1, 1.0, floats(DType::F32, &[1], Lie::Packed, 1.0)),
        (7, 1e35, floats(DType::F32, &table, Lie::Packed, 1e-35)),
    ] {
        let a = floats(DType::F32, &[m, k], Lie::Packed, magnitude);
        let left = a.values();
        let factors = scale.broadcast(&table);
        let scales = Scales {
            group,
            scale: scale.view(),
            offset: None,
        };
        let run = |cpu: Cpu, out: ViewMut| {
            let matmul = Matmul::new(a.view(), b.view());
            matmul.run_dequantized(cpu, scales, out).unwrap();
        };
        for out in Tensor::blank(DType::F32, &[m, n], Lie::Packed).after(run) {
            for (at, actual) in out.values().into_iter().enumerate() {
                let row = at / n;
                let column = at % n;
                let terms = (0..k).map(|i| {
                    let weight = weights[i * n + column] as f64;
                    left[row * k + i].float() * weight * factors[i / group * n + column].float()
                });
                let error = actual.float() - terms.clone().sum::<f64>();
                let bound = 1e-6 * terms.map(f64::abs).sum::<f64>();
                assert!(error.abs() <= bound, "{m} rows of {magnitude:e}, at {at}");
            }
        }
    }
}

/// `a` times `weights`, `[k, n]`, in groups of `group` whose scales are 1.
fn times_unscaled(
    a: &Tensor,
    weights: &[i128],
    axis: Option<usize>,
    group: usize,
    offset: Option<f64>,
) -> Vec<Vec<f64>> {
    let [m, k] = [a.shape[0], a.shape[1]];
    let n = weights.len() / k;
    let b = stored(weights, [k, n], axis, Lie::Packed);
    let one = Tensor::of(DType::F32, &[1.0]);
    let offset = offset.map(|offset| Tensor::of(DType::F32, &[offset]));
    let scales = Scales {
        group,
        scale: one.view(),
        offset: offset.as_ref().map(Tensor::view),
    };
    let run = |cpu: Cpu, out: ViewMut| {
        let matmul = Matmul::new(a.view(), b.view());
        matmul.run_dequantized(cpu, scales, out).unwrap();
    };
    let outs = Tensor::blank(DType::F32, &[m, n], Lie::Packed).after(run);
    let floats = |out: Tensor| out.values().into_iter().map(Scalar::float).collect();
    outs.into_iter().map(floats).collect()
}

#[test]
fn int4_loses_no_bit_of_an_activation_beside_far_greater_ones() {
    const SIZE: usize = 200;
    let identity = Vec::from_iter((0..SIZE * SIZE).map(|at| i128::from(at / SIZE == at % SIZE)));
    for dtype in [DType::BF16, DType::F16, DType::F32] {
        // From no value with bits below the greatest one's sixteen, to nearly all.
        for (binades, group) in [(2, 32), (10, 32), (12, 7), (14, 100), (60, 64)] {
            let values = random(2 * SIZE, |rng| {
                rng.random_range(-1.0..1.0) * 2_f64.powi(-rng.random_range(0..binades))
            });
            let a = Tensor::from_fn(dtype, &[2, SIZE], Lie::Packed, |at| values[at].into());
            let expected = Vec::from_iter(a.values().into_iter().map(Scalar::float));
            let plain = times_unscaled(&a, &identity, Some(1), group, None);
            // Here an offset must cancel each weight off the diagonal.
            let shifted = Vec::from_iter(identity.iter().map(|weight| weight + 3));
            let offset = times_unscaled(&a, &shifted, Some(1), group, Some(-3.0));
            for actual in plain.into_iter().chain(offset) {
                assert_eq!(actual, expected, "{dtype} over {binades} binades");
            }
        }
    }
}

#[test]
fn a_weight_at_the_zero_point_drops_an_outlier_and_keeps_the_other_terms() {
    let [k, n, outlier] = [72, 24, 5];
    let mut weights = random(k * n, |rng| rng.random_range(-8..8));
    weights[outlier * n..][..n].fill(3);
    let value = |at: usize| match at % k {
        place if place == outlier => 2_f64.powi(40),
        _ => (at % 7) as f64 - 3.0,
    };
    for m in [1, 3, 5, 40] {
        let a = Tensor::from_fn(DType::BF16, &[m, k], Lie::Packed, |at| value(at).into());
        let term =
            |at: usize, i: usize| value(at / n * k + i) * (weights[i * n + at % n] - 3) as f64;
        let expected =
            Vec::from_iter((0..m * n).map(|at| (0..k).map(|i| term(at, i)).sum::<f64>()));
        for axis in [None, Some(0), Some(1)] {
            for actual in times_unscaled(&a, &weights, axis, 32, Some(-3.0)) {
                assert_eq!(actual, expected, "{m} rows, {axis:?}");
            }
        }
    }
}

#[test]
fn int4_sums_the_greatest_terms_exactly_and_passes_on_what_is_not_finite() {
    const DEPTH: usize = 64;
    // Every column has one weight, and each weight has each place in a word.
    let weight_of = |column: usize| ((column + column / 16) % 16) as i128 - 8;
    let weights = Vec::from_iter((0..DEPTH * 256).map(|at| weight_of(at % 256)));
    for value in [32767.0, -32767.0, 2_f64.powi(-123), f64::INFINITY, f64::NAN] {
        let a = Tensor::from_fn(DType::F32, &[1, DEPTH], Lie::Packed, |_| value.into());
        for actual in times_unscaled(&a, &weights, Some(1), DEPTH, None) {
            for (column, actual) in actual.into_iter().enumerate() {
                let expected = value * weight_of(column) as f64 * DEPTH as f64;
                let are_nan = actual.is_nan() && expected.is_nan();
                assert!(actual == expected || are_nan, "{value}, column {column}");
            }
        }
    }
}

#[test]
fn weights_and_scales_must_fit() {
    let [a, floats] =
        [[2, 16], [16, 8]].map(|shape| Tensor::whole(DType::F32, &shape, Lie::Packed));
    let [words, short] =
        [[16, 1], [3, 8]].map(|shape| Tensor::whole(DType::I32, &shape, Lie::Packed));
    let run = |b: &Tensor, group| {
        let scales = Scales {
            group,
            scale: floats.view(),
            offset: None,
        };
        let mut out = Tensor::blank(DType::F32, &[2, 8], Lie::Packed);
        Matmul::new(a.view(), b.view()).run_dequantized(serial(), scales, out.view_mut())
    };
    run(&words, 1).unwrap();
    assert_refused(run(&floats, 1), "must be i8, int4 or i32");
    assert_refused(run(&short, 1), "not the product");
    assert_refused(run(&words, 0), "groups that are not empty");
    assert_refused(run(&words, 4), "broadcast");
}

#[test]
fn only_a_large_product_gets_all_threads() {
    let cpu = Cpu {
        parallel: &Three,
        ..serial()
    };
    let jobs = (0..40).map(|job| (if job == 7 { 1 << 30 } else { 1 << 24 }, job));
    let ran = Mutex::new(Vec::new());
    let note = |cpu: Cpu, job| {
        ran.lock().unwrap().push((job, cpu.parallel.threads()));
        Ok(())
    };
    for_each_product(cpu, jobs.collect(), &note).unwrap();
    let mut ran = ran.into_inner().unwrap();
    ran.sort_unstable();
    assert_eq!(
        ran,
        Vec::from_iter((0..40).map(|job| (job, if job == 7 { 3 } else { 1 })))
    );
}
