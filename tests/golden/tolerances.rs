//! Each tolerance, just inside and just outside its bound.

use ascend_ops::golden::{self, Difference, Elements, Standard, Tolerance};
use ascend_ops::op::Operator;
use ascend_ops::{DType, Device, Tensor, ops};

struct Values(Tensor, Vec<u8>);

impl Values {
    fn new(dtype: DType, shape: &[usize], values: &[f64]) -> Self {
        Self::of(Tensor::from_f64(&Device::cpu(), dtype, shape, values).unwrap())
    }

    fn of(tensor: Tensor) -> Self {
        let bytes = tensor.to_bytes().unwrap();
        Self(tensor, bytes)
    }
}

impl Elements for Values {
    fn dtype(&self) -> DType {
        self.0.dtype()
    }

    fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        assert!(bytes.len() <= 8 << 16, "a comparison reads in blocks");
        bytes.copy_from_slice(&self.1[offset..][..bytes.len()]);
        Ok(())
    }
}

fn tolerance(standard: Standard, op: &Operator, output: &str, dtype: DType) -> Tolerance {
    standard
        .tolerance(
            op.outputs.iter().find(|each| each.name == output).unwrap(),
            dtype,
        )
        .unwrap()
}

/// Compares a row of `dtype` with an unrounded golden.
fn compare(tolerance: &Tolerance, dtype: DType, expected: &[f64], actual: &[f64]) -> Difference {
    let shape = [expected.len()];
    golden::compare(
        &Values::new(DType::F64, &shape, expected),
        &Values::new(dtype, &shape, actual),
        tolerance,
    )
    .unwrap()
}

#[test]
fn a_16_bit_result_may_be_one_unit_off() {
    for (dtype, unit) in [(DType::BF16, 1.0 / 32.0), (DType::F16, 1.0 / 256.0)] {
        let tolerance = tolerance(Standard::cpu(), &ops::swiglu::OPERATOR, "out", dtype);
        assert!(compare(&tolerance, dtype, &[5.0], &[5.0 + unit]).passed());
        assert_eq!(
            compare(&tolerance, dtype, &[5.0], &[5.0 + 2.0 * unit]).largest_error,
            2.0
        );
    }
}

#[test]
fn an_overflow_agrees_with_infinity_and_nothing_else() {
    let tolerance = tolerance(Standard::cpu(), &ops::swiglu::OPERATOR, "out", DType::F16);
    assert!(compare(&tolerance, DType::F16, &[1e5], &[f64::INFINITY]).passed());
    assert_eq!(
        compare(&tolerance, DType::F16, &[6e4], &[f64::INFINITY]).infinity_disagreements,
        1
    );
    assert!(!compare(&tolerance, DType::F16, &[1e5], &[65504.0]).passed());
}

#[test]
fn the_floor_follows_each_row_unless_the_spec_says_the_whole_tensor() {
    let op = &ops::rms_norm_backward::OPERATOR;
    let outside = |output, error: f64| {
        let expected = Values::new(DType::F32, &[2, 2], &[2000.0, 0.0, 2.0, 0.0]);
        let actual = Values::new(DType::F32, &[2, 2], &[2000.0, error, 2.0, error]);
        golden::compare(
            &expected,
            &actual,
            &tolerance(Standard::cpu(), op, output, DType::F32),
        )
        .unwrap()
        .outside
    };
    assert_eq!(
        [0.9e-5, 1.1e-5, 1.1e-2].map(|error| outside("dx", error)),
        [0, 1, 2]
    );
    assert_eq!(
        [4.9e-3, 5.1e-3].map(|error| outside("dgamma", error)),
        [0, 2]
    );
}

#[test]
fn a_quantised_value_may_round_the_other_way_only_near_a_tie() {
    for (dtype, below, above) in [(DType::I8, 6.0, 7.0), (DType::F8E4M3, 64.0, 72.0)] {
        let tolerance = tolerance(Standard::cpu(), &ops::dynamic_quant::OPERATOR, "y", dtype);
        let passes = |share: f64| {
            compare(
                &tolerance,
                dtype,
                &[below + share * (above - below)],
                &[above],
            )
            .passed()
        };
        assert_eq!(
            [0.9, 0.495, 0.485].map(passes),
            [true, true, false],
            "{dtype}"
        );
    }
}

#[test]
fn packed_int4_is_compared_value_by_value() {
    let tolerance = tolerance(
        Standard::hardware(),
        &ops::dynamic_quant::OPERATOR,
        "y",
        DType::I32,
    );
    let words = |second: i32| {
        Values::of(Tensor::from_slice(&Device::cpu(), &[0, second], &[1, 2]).unwrap())
    };
    let worst = &golden::compare(&words(0x0300), &words(0x0e00), &tolerance)
        .unwrap()
        .worst[0];
    assert_eq!(
        (&worst.index[..], worst.expected, worst.actual),
        (&[0, 10][..], 3.0, -2.0)
    );
}

#[test]
fn exact_means_every_bit() {
    let tolerance = tolerance(
        Standard::cpu(),
        &ops::repeat_interleave::OPERATOR,
        "out",
        DType::I64,
    );
    let one = |value: i64| Values::of(Tensor::from_slice(&Device::cpu(), &[value], &[1]).unwrap());
    assert!(
        golden::compare(&one(i64::MAX), &one(i64::MAX), &tolerance)
            .unwrap()
            .passed()
    );
    assert!(
        !golden::compare(&one(i64::MAX), &one(i64::MAX - 1), &tolerance)
            .unwrap()
            .passed()
    );
}

#[test]
fn the_vendors_standard_bounds_the_mean_and_the_largest_error() {
    let tolerance = Standard::hardware().tolerance_without_operator(DType::F64, DType::F32);
    let t = 2f64.powi(-13);
    let passes = |count: usize, error: f64| {
        let actual: Vec<_> = (0..100)
            .map(|at| if at < count { 1.0 + error * t } else { 1.0 })
            .collect();
        compare(&tolerance, DType::F32, &[1.0; 100], &actual).passed()
    };
    assert_eq!(
        [
            passes(100, 0.9),
            passes(100, 1.1),
            passes(1, 9.9),
            passes(1, 10.1)
        ],
        [true, false, true, false]
    );
    // A value below 2^-14 may be 2^-30 off.
    assert_eq!(
        [0.9e-9, 1e-9].map(|actual| compare(&tolerance, DType::F32, &[0.0], &[actual]).passed()),
        [true, false]
    );
}

#[test]
fn a_spec_widens_the_standard_on_hardware_only() {
    let passes = |standard, op, output, error: f64| {
        compare(
            &tolerance(standard, op, output, DType::F32),
            DType::F32,
            &[1.0],
            &[1.0 + error],
        )
        .passed()
    };
    let widened = &ops::mhc_pre_sinkhorn::OPERATOR;
    let plain = &ops::mhc_sinkhorn::OPERATOR;
    assert!(passes(Standard::hardware(), widened, "h_res", 1.9e-3));
    assert!(!passes(Standard::hardware(), widened, "h_res", 2.1e-3));
    assert!(!passes(Standard::hardware(), plain, "y", 1.9e-3));
    assert!(!passes(Standard::cpu(), widened, "h_res", 2e-5));
}

#[test]
fn an_error_is_found_in_any_block_of_a_long_row() {
    let tolerance = Standard::hardware().tolerance_without_operator(DType::F32, DType::F32);
    let shape = [2, 70_001];
    let mut values = vec![1.0; 140_002];
    let expected = Values::new(DType::F32, &shape, &values);
    for at in [0, 65_535, 65_536, 70_000, 70_001, 140_001] {
        values[at] = 2.0 + at as f64;
    }
    let difference = golden::compare(
        &expected,
        &Values::new(DType::F32, &shape, &values),
        &tolerance,
    )
    .unwrap();
    assert_eq!(
        (
            difference.count,
            difference.outside,
            &difference.worst[0].index[..]
        ),
        (140_002, 6, &[1, 70_000][..])
    );
}

/// Compares a row with an unrounded golden, by the standard for a tensor of no operator.
fn passes_alone(dtype: DType, expected: &[f64], actual: &[f64]) -> bool {
    let tolerance = Standard::hardware().tolerance_without_operator(DType::F64, dtype);
    compare(&tolerance, dtype, expected, actual).passed()
}

fn waves(size: f64) -> Vec<f64> {
    (0..1024).map(|at| size * f64::from(at).sin()).collect()
}

#[test]
fn a_value_is_small_only_within_its_tensor() {
    for (dtype, small) in [
        (DType::F32, 1e-12),
        (DType::BF16, 2e-6),
        (DType::BF16, 1e-20),
        (DType::F16, 2e-6),
        (DType::F8E4M3, 1.0 / 256.0),
        (DType::F8E5M2, 1.0 / 256.0),
    ] {
        let without_last = |mut expected: Vec<f64>| {
            expected[1023] = small;
            let mut actual = expected.clone();
            actual[1023] = 0.0;
            passes_alone(dtype, &expected, &actual)
        };
        assert!(without_last(waves(1.0)), "{dtype}");
        assert!(!without_last(vec![small; 1024]), "{dtype}");

        // One large value does not make the others small.
        let mut with_outlier = vec![small; 1024];
        with_outlier[0] = 100.0;
        assert!(!without_last(with_outlier), "{dtype}");
    }
}

#[test]
fn a_rounded_golden_passes_at_any_size_unless_it_underflows() {
    for (dtype, sizes) in [
        (DType::F32, [1e-30, 1e-6, 1e30]),
        (DType::BF16, [1e-30, 1e-6, 1e30]),
        (DType::F16, [1e-6, 1e-3, 6e4]),
        (DType::F8E4M3, [0.02, 1.0, 448.0]),
        (DType::F8E5M2, [1e-3, 1.0, 5e4]),
    ] {
        for golden in sizes.map(waves) {
            assert!(
                passes_alone(dtype, &golden, &golden),
                "{dtype}, {}",
                golden[1]
            );
        }
    }
    let mut one_hot = waves(1e-5);
    one_hot[0] = 1.0;
    assert!(passes_alone(DType::F8E4M3, &one_hot, &one_hot));
    for (dtype, size) in [(DType::F16, 1e-12), (DType::F8E4M3, 5e-4)] {
        assert!(!passes_alone(dtype, &waves(size), &waves(size)), "{dtype}");
    }
}

#[test]
fn an_8_bit_float_may_be_one_unit_off_with_no_lean() {
    let of_operator = |dtype| tolerance(Standard::hardware(), &ops::swiglu::OPERATOR, "out", dtype);
    let alone = |dtype| Standard::hardware().tolerance_without_operator(dtype, dtype);
    for (dtype, unit) in [(DType::F8E4M3, 0.125), (DType::F8E5M2, 0.25)] {
        for tolerance in [of_operator(dtype), alone(dtype)] {
            let passes = |units: fn(usize) -> f64| {
                let actual: Vec<_> = (0..1024).map(|at| 1.5 + unit * units(at)).collect();
                compare(&tolerance, dtype, &[1.5; 1024], &actual).passed()
            };
            assert!(passes(|at| (at % 3) as f64 - 1.0), "{dtype}");
            assert!(!passes(|at| if at == 7 { -2.0 } else { 0.0 }), "{dtype}");
            assert!(!passes(|_| 1.0), "{dtype}");
        }
    }
}

#[test]
fn an_outlier_does_not_hide_the_rest_of_its_row_on_hardware() {
    let tolerance = tolerance(
        Standard::hardware(),
        &ops::add_rms_norm::OPERATOR,
        "x",
        DType::BF16,
    );
    let mut expected = waves(1.0);
    expected[0] = 30_000.0;
    let mut actual = expected.clone();
    assert!(compare(&tolerance, DType::BF16, &expected, &actual).passed());
    actual[1008..].fill(0.0);
    assert!(!compare(&tolerance, DType::BF16, &expected, &actual).passed());
}

#[test]
fn a_quantised_result_does_not_agree_by_saturating() {
    let passes = |dtype, actual: [f64; 2]| {
        let tolerance = tolerance(
            Standard::hardware(),
            &ops::dynamic_quant::OPERATOR,
            "y",
            dtype,
        );
        compare(&tolerance, dtype, &[-95.25, 127.0], &actual).passed()
    };
    assert!(passes(DType::I8, [-95.0, 127.0]));
    assert!(!passes(DType::U8, [0.0, 127.0]));
    assert!(!passes(DType::Bool, [1.0, 1.0]));
}

#[test]
fn an_exact_output_does_not_agree_by_overflowing() {
    let op = &ops::repeat_interleave::OPERATOR;
    let tolerance = tolerance(Standard::hardware(), op, "out", DType::F16);
    assert!(compare(&tolerance, DType::F16, &[1024.0], &[1024.0]).passed());
    assert!(!compare(&tolerance, DType::F16, &[1e5], &[f64::INFINITY]).passed());
}

#[test]
fn an_output_is_compared_only_in_a_dtype_that_the_operator_can_give() {
    let passes = |op: &Operator, expected, actual| {
        let [golden, result] =
            [expected, actual].map(|dtype| Values::new(dtype, &[2], &[1.0, 2.0]));
        let compared = Standard::hardware().compare_output(op, &[Some(&golden), None], 0, &result);
        compared.unwrap().unwrap().passed()
    };
    let norm = &ops::rms_norm::OPERATOR;
    assert!(passes(norm, DType::F64, DType::BF16));
    assert!(passes(norm, DType::BF16, DType::F32));
    assert!(!passes(norm, DType::F16, DType::BF16));
    assert!(!passes(norm, DType::F64, DType::F8E4M3));
    assert!(passes(
        &ops::rms_norm_backward::OPERATOR,
        DType::F32,
        DType::BF16
    ));
    let quantiser = &ops::dynamic_quant::OPERATOR;
    assert!(passes(quantiser, DType::F32, DType::F8E5M2));
    assert!(!passes(quantiser, DType::F8E4M3, DType::F8E5M2));
}
