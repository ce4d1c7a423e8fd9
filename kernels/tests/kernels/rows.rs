use ascend_ops_kernels::*;
use rand::Rng;

use crate::{cpus, random};

#[track_caller]
fn assert_close(actual: f32, expected: f64, tolerance: f64) {
    let error = (f64::from(actual) - expected).abs();
    assert!(
        error <= tolerance * expected.abs(),
        "{actual} is not {expected}"
    );
}

/// The int8 rows and scales of `x + 0`, with `gamma` and no epsilon.
fn fused(cpu: Cpu, x: &[f32], gamma: &[f32]) -> (Vec<i8>, Vec<f32>) {
    let mut values = vec![1_i8; x.len()];
    let mut scales = vec![0.0; x.len() / gamma.len()];
    let zeros = vec![0.0; x.len()];
    let mut sum = x.to_vec();
    let [x1, x2, gamma] = [x, &zeros, gamma].map(Floats::F32);
    let out = Quantized {
        kind: QuantType::Int8,
        values: bytemuck::cast_slice_mut(&mut values),
        scales: &mut scales,
    };
    let kernel = AddRmsNormDynamicQuant {
        x1,
        x2,
        gamma,
        beta: None,
        smooth: [None; 2],
        epsilon: 1e-90,
    };
    kernel
        .run(cpu, FloatsMut::F32(&mut sum), [Some(out), None])
        .unwrap();
    (values, scales)
}

#[test]
fn rows_of_zeros_nan_or_infinity_leave_their_neighbours_alone() {
    let ordinary = [1.0, -3.0, 0.0, 4.0];
    let odd_rows = [
        [0.0; 4],
        [1.0, f32::NAN, 0.0, 0.0],
        [0.0, 1.0, f32::NEG_INFINITY, 0.0],
    ];
    for cpu in cpus() {
        for (odd, scale) in odd_rows.into_iter().zip(["1", "NaN", "NaN"]) {
            let (values, scales) = fused(cpu, &[ordinary, odd, ordinary].concat(), &[1.0; 4]);
            assert_eq!(
                values,
                [[32, -95, 0, 127], [0; 4], [32, -95, 0, 127]].concat()
            );
            assert_eq!(scales[1].to_string(), scale);
            assert_close(scales[2], 4.0 / 6.5_f64.sqrt() / 127.0, 1e-6);
        }
    }
}

#[test]
fn squares_and_products_may_leave_the_range_of_f32() {
    for cpu in cpus() {
        for (size, gamma) in [
            (1e30, 1.0),
            (1e37, 1e3),
            (1e-30, 1.0),
            (1e-38, 1.0),
            (1e-38, 1e-9),
        ] {
            let x = [1.0, -3.0, 0.0, 4.0].map(|value| value * size);
            let (values, scales) = fused(cpu, &x, &[gamma; 4]);
            assert_eq!(values, [32, -95, 0, 127], "{size:e}");
            assert_close(
                scales[0],
                f64::from(gamma) * 4.0 / 6.5_f64.sqrt() / 127.0,
                1e-6,
            );

            let mut y = [0.0; 4];
            let gamma = Floats::F32(&[1.0; 4]);
            let norm = RmsNorm {
                x: Floats::F32(&x),
                gamma,
                epsilon: 0.0,
            };
            norm.run(cpu, FloatsMut::F32(&mut y), &mut [0.0]).unwrap();
            assert_close(y[3], 4.0 / 6.5_f64.sqrt(), 1e-5);
        }
    }
}

#[test]
fn a_very_long_row_is_summed_as_accurately_as_a_short_one() {
    let x = vec![0.3; 1 << 21];
    let mut y = vec![0.0; 1 << 21];
    let mut rstd = [0.0];
    for cpu in cpus() {
        let norm = RmsNorm {
            x: Floats::F32(&x),
            gamma: Floats::F32(&x),
            epsilon: 0.0,
        };
        norm.run(cpu, FloatsMut::F32(&mut y), &mut rstd).unwrap();
        assert_close(rstd[0], 1.0 / 0.3, 2e-6);
    }
}

#[test]
fn swiglu_is_accurate_over_the_whole_range_of_gates() {
    let half = 70_001;
    let mut x = random(2 * half, |rng| rng.random_range(-80.0..80.0_f32));
    x[..5].copy_from_slice(&[f32::NAN, f32::NEG_INFINITY, f32::INFINITY, -1e30, 1e30]);
    x[half..half + 5].fill(1.0);
    for cpu in cpus() {
        let mut out = vec![0.0; half];
        let mut grad_x = vec![0.0; 2 * half];
        let kernel = SwiGlu {
            x: Floats::F32(&x),
            half,
        };
        kernel.run(cpu, FloatsMut::F32(&mut out)).unwrap();
        let ones = vec![1.0; half];
        kernel
            .backward(cpu, Floats::F32(&ones), FloatsMut::F32(&mut grad_x))
            .unwrap();
        assert_eq!(format!("{:?}", &out[..5]), "[NaN, NaN, inf, -0.0, 1e30]");
        for i in 5..half {
            let silu = f64::from(x[i]) / (1.0 + f64::from(-x[i]).exp());
            assert_close(out[i], silu * f64::from(x[half + i]), 1e-6);
            assert_close(grad_x[half + i], silu, 1e-6);
        }
    }
}
