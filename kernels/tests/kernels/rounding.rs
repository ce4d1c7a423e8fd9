use ascend_ops_kernels::{Cpu, DynamicQuant, Floats, FloatsMut, MhcPost, QuantType, Quantized};
use half::{bf16, f16};

use crate::cpus;

/// Rounds each value to the format of `one`, as `0 + value * one`.
fn narrow(cpu: Cpu, values: &[f32], [zeros, ones]: [Floats; 2], out: FloatsMut) {
    let kernel = MhcPost {
        shape: [values.len(), 1, 1],
        x: zeros,
        h_res: None,
        h_out: ones,
        h_post: values,
    };
    kernel.run(cpu, out).unwrap();
}

macro_rules! rounds_like_the_half_crate {
    ($test:ident, $format:ident, $variant:ident, $dropped_bits:expr) => {
        #[test]
        fn $test() {
            let tie = 1_u32 << ($dropped_bits - 1);
            let values: Vec<_> = (0..=u16::MAX)
                .map(|bits| $format::from_bits(bits).to_f32().to_bits())
                .flat_map(|bits| [0, tie - 1, tie, tie + 1].map(|low| f32::from_bits(bits | low)))
                .chain([0x7fff_ffff, 0xffff_ffff].map(f32::from_bits))
                .collect();
            let inputs = [$format::NEG_ZERO, $format::ONE].map(|value| vec![value; values.len()]);
            for cpu in cpus() {
                let mut out = inputs[1].clone();
                let inputs = inputs.each_ref().map(|input| Floats::$variant(input));
                narrow(cpu, &values, inputs, FloatsMut::$variant(&mut out));
                for (&value, actual) in values.iter().zip(out) {
                    let agrees =
                        actual == $format::from_f32(value) || actual.is_nan() && value.is_nan();
                    assert!(
                        agrees,
                        "{}: {:#x} became {actual}",
                        cpu.level,
                        value.to_bits()
                    );
                }
            }
        }
    };
}

rounds_like_the_half_crate!(bf16_rounds_ties_to_even_and_keeps_every_nan, bf16, BF16, 16);
rounds_like_the_half_crate!(f16_rounds_ties_to_even_and_keeps_every_nan, f16, F16, 13);

/// Quantises one row that holds the format's largest value, so that its scale is 1.
fn codes(cpu: Cpu, kind: QuantType, row: &[f32], bytes: usize) -> Vec<u8> {
    let mut values = vec![0xaa; bytes];
    let mut scales = [0.0];
    let kernel = DynamicQuant {
        x: Floats::F32(row),
        smooth: None,
        group_ends: None,
    };
    kernel
        .run(
            cpu,
            Quantized {
                kind,
                values: &mut values,
                scales: &mut scales,
            },
        )
        .unwrap();
    assert_eq!(scales, [1.0]);
    values
}

#[test]
fn integers_round_ties_to_even_and_int4_fills_the_low_nibble_first() {
    let row: Vec<_> = (-508..=508_i16)
        .map(|quarters| f32::from(quarters) / 4.0)
        .collect();
    let expected: Vec<_> = row
        .iter()
        .map(|value| value.round_ties_even() as i8 as u8)
        .collect();
    for cpu in cpus() {
        assert_eq!(codes(cpu, QuantType::Int8, &row, row.len()), expected);
        let packed = codes(cpu, QuantType::Int4, &[7.0, -7.0, 0.5, 1.5, -2.5, -0.6], 3);
        assert_eq!(packed, [0x97, 0x20, 0xfe]);
    }
}

#[test]
fn fp8_keeps_each_value_and_rounds_each_tie_to_even() {
    for (kind, mantissa_bits, bias, largest) in [
        (QuantType::E4M3, 3, 7, 0x7e),
        (QuantType::E5M2, 2, 15, 0x7b),
    ] {
        let value = |code: u8| {
            let exponent = code >> mantissa_bits;
            let fraction = code % (1 << mantissa_bits);
            let steps = fraction + (exponent.min(1) << mantissa_bits);
            f32::from(steps) * 2_f32.powi(i32::from(exponent.max(1)) - bias - mantissa_bits)
        };
        let (row, expected): (Vec<_>, Vec<_>) = (1..=largest)
            .flat_map(|code| {
                let tie = (value(code - 1) + value(code)) / 2.0;
                [
                    (value(code), code),
                    (tie, code & !1),
                    (tie.next_up(), code),
                    (tie.next_down(), code - 1),
                ]
            })
            .flat_map(|(value, code)| [(value, code), (-value, code | 0x80)])
            .unzip();
        for cpu in cpus() {
            assert_eq!(codes(cpu, kind, &row, row.len()), expected, "{kind:?}");
        }
    }
}
