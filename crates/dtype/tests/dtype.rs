//! The table and the narrow floats. The limits are those of `torch.finfo`.

use std::collections::HashSet;

use ascend_ops_dtype::narrow::{self, Format, Overflow};
use ascend_ops_dtype::{DType, Info, Number};

/// Each format with its width, and its smallest and largest positive values.
fn formats() -> [(Format, u32, f64, f64); 7] {
    let two = |exponent| 2f64.powi(exponent);
    [
        (narrow::F16, 16, two(-24), 65504.0),
        (narrow::BF16, 16, two(-133), 3.3895313892515355e38),
        (narrow::E4M3.format, 8, two(-9), 448.0),
        (narrow::E4M3_FNUZ.format, 8, two(-10), 240.0),
        (narrow::E5M2.format, 8, two(-16), 57344.0),
        (narrow::E5M2_FNUZ.format, 8, two(-17), 57344.0),
        (narrow::E8M0.format, 8, two(-127), two(127)),
    ]
}

#[test]
fn every_encoding_survives_and_the_limits_are_torchs() {
    for (format, width, smallest, largest) in formats() {
        let mut positive = Vec::new();
        for bits in 0..=u16::MAX >> (16 - width) {
            let value = format.decode(bits);
            for overflow in [Overflow::Saturate, Overflow::AsTorch] {
                let again = format.encode(value, overflow);
                assert!(again == bits || value.is_nan() && format.decode(again).is_nan());
            }
            if value > 0.0 && value.is_finite() {
                positive.push(value);
            }
        }
        assert!(positive.is_sorted());
        assert_eq!(positive[0], smallest);
        assert_eq!(positive.last(), Some(&largest));
        assert_eq!(format.largest(), largest);
    }
}

#[test]
fn overflow_saturates_or_goes_as_in_torch() {
    let infinity = f64::INFINITY;
    let in_torch = [
        infinity,
        infinity,
        448.0,
        f64::NAN,
        infinity,
        f64::NAN,
        f64::NAN,
    ];
    for ((format, .., largest), expected) in formats().into_iter().zip(in_torch) {
        for value in [2.0 * largest, f64::MAX] {
            assert_eq!(format.round(value, Overflow::Saturate), largest);
            let cast = format.round(value, Overflow::AsTorch);
            assert!(cast == expected || cast.is_nan() && expected.is_nan());
        }
    }
}

#[test]
fn no_two_rows_share_a_name_or_a_code() {
    let mut seen = HashSet::new();
    for info in Info::all() {
        let keys = [
            Some(format!("ours {}", info.name)),
            info.acl.map(|acl| format!("acl {}", acl.code)),
            info.torch.map(|torch| format!("torch {}", torch.code)),
            info.torch.map(|torch| format!("torch {}", torch.name)),
            info.safetensors.map(|name| format!("safetensors {name}")),
            info.numpy.map(|descr| format!("numpy {descr}")),
        ];
        for key in keys.into_iter().flatten() {
            assert!(seen.insert(key.clone()), "{key}");
        }
    }
}

#[test]
fn only_users_may_write_aliases() {
    for name in ["f8e4m3", "F8_E4M3", " torch.float8_e4m3fn\n"] {
        assert_eq!(DType::from_any_name(name), Some(DType::F8E4M3));
    }
    assert_eq!(DType::from_name("f16"), Some(DType::F16));
    assert_eq!(DType::from_name("half"), None);
    assert_eq!(DType::from_any_name("float8_e8m0fnu"), None);
    for code in [-1, 5, 37, 64, i32::MIN, i32::MAX] {
        assert_eq!(DType::from_acl(code), None);
    }
}

#[test]
fn integers_stay_exact_and_wrap() {
    let odd = Number::Int((1 << 62) + 1);
    assert_eq!(odd.cast(DType::I64).int(), (1 << 62) + 1);
    assert_eq!(Number::Int(-1).cast(DType::U64).int(), u64::MAX.into());
    assert_eq!(Number::Float(200.9).cast(DType::I8).int(), -56);
    assert_eq!(Number::Float(0.1).cast(DType::Bool).int(), 1);
}

#[test]
fn a_number_overflows_an_8_bit_float_as_in_pytorch() {
    let large = Number::Float(-1e6);
    assert_eq!(large.cast(DType::F8E5M2).float(), f64::NEG_INFINITY);
    assert_eq!(large.cast(DType::F8E4M3).float(), -448.0);
}
