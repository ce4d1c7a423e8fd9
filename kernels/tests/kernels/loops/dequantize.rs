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
        [3, 200, 136, 100],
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
    let [k, n, group] = [320, 712, 32];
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
                let (row, column) = (at / n, at % n);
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
