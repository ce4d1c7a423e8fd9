//! How elements are compared across dtypes.

use ascend_ops_weights::{Holder, TensorReport, Verdict};
use half::{bf16, f16};
use safetensors::Dtype;

use crate::support::{NONE, Sides, Stored, raw};

fn vector(dtype: Dtype, values: &[f64]) -> Stored {
    let encode = |&value: &f64| match dtype {
        Dtype::BF16 => bf16::from_f64(value).to_le_bytes().to_vec(),
        Dtype::F16 => f16::from_f64(value).to_le_bytes().to_vec(),
        Dtype::F32 => (value as f32).to_le_bytes().to_vec(),
        Dtype::F64 => value.to_le_bytes().to_vec(),
        _ => (value as i64).to_le_bytes()[..dtype.bitsize() / 8].to_vec(),
    };
    raw(
        "w",
        dtype,
        &[values.len() as u64],
        values.iter().flat_map(encode).collect(),
    )
}

fn check(reference: Stored, steps: &str, model: Stored) -> TensorReport {
    let conversions = format!("rules: [{{from: w, steps: [{steps}]}}]");
    Sides::of(&[reference], &[model])
        .verify(&conversions)
        .tensors
        .remove(0)
}

const FLOATS: [Dtype; 4] = [Dtype::BF16, Dtype::F16, Dtype::F32, Dtype::F64];

#[test]
fn the_two_zeros_differ_and_nothing_infinite_passes() {
    for (from, to) in FLOATS
        .into_iter()
        .flat_map(|from| FLOATS.map(|to| (from, to)))
    {
        let outcome = |reference, actual| {
            let row = check(
                vector(from, &[1.5, reference]),
                "",
                vector(to, &[1.5, actual]),
            );
            (
                row.result,
                row.counts.load_dtype_mismatches,
                row.counts.nonfinite_elements,
                row.counts.max_abs_error,
            )
        };
        assert_eq!(outcome(-0.0, -0.0), (Verdict::Exact, 0, 0, 0.0));
        assert_eq!(outcome(0.0, -0.0), (Verdict::Mismatch, 1, 0, 0.0));
        assert_eq!(outcome(2.0, -0.5), (Verdict::Mismatch, 1, 0, 2.5));
        assert_eq!(outcome(2.0, f64::NAN), (Verdict::Mismatch, 1, 1, 0.0));
        assert_eq!(outcome(f64::NAN, f64::NAN), (Verdict::Mismatch, 1, 1, 0.0));
        assert_eq!(
            outcome(f64::INFINITY, f64::INFINITY),
            (Verdict::Mismatch, 0, 1, 0.0)
        );
    }
}

#[test]
fn only_rounding_to_nearest_even_is_a_cast() {
    // bf16 steps by 2 above 256, so 257 and 259 are ties.
    for from in [Dtype::F16, Dtype::F32, Dtype::F64, Dtype::I32] {
        let reference = || vector(from, &[1.0, 257.0, 259.0]);
        let rounded = || vector(Dtype::BF16, &[1.0, 256.0, 260.0]);
        let row = check(reference(), "", rounded());
        assert_eq!(
            (
                row.result,
                row.counts.exact_reference_mismatches,
                row.counts.max_abs_error
            ),
            (Verdict::DtypeCast, 2, 1.0)
        );
        assert_eq!(
            check(reference(), "cast: bf16", rounded()).result,
            Verdict::Exact
        );

        let truncated = check(reference(), "", vector(Dtype::BF16, &[1.0, 256.0, 258.0]));
        let first = truncated.first_difference.unwrap();
        assert_eq!(
            (truncated.result, first.reference_index),
            (Verdict::Mismatch, Some(vec![2]))
        );
        assert_eq!(
            (first.expected.as_str(), first.actual.as_str()),
            ("260.0", "258.0")
        );
    }
}

#[test]
fn a_cast_that_overflows_fails() {
    let row = check(
        vector(Dtype::F32, &[70000.0]),
        "",
        vector(Dtype::F16, &[f64::INFINITY]),
    );
    assert_eq!(
        (row.result, row.counts.nonfinite_elements),
        (Verdict::Mismatch, 1)
    );
}

/// In f8e4m3, 1 is 0x38, the largest value is 448 (0x7e), and up to 2^-10 rounds to 0.
fn e4m3(bytes: Vec<u8>) -> Stored {
    raw("w", Dtype::F8_E4M3, &[bytes.len() as u64], bytes)
}

#[test]
fn an_undeclared_cast_may_zero_at_most_one_percent() {
    let outcome = |from, tiny: f64, count: usize, steps| {
        let mut values = vec![1.0; 200];
        values[200 - count..].fill(tiny);
        values[0] = 0.0;
        let bits = |&value: &f64| if value == 1.0 { 0x38 } else { 0 };
        let model = if tiny < 1e-40 {
            vector(Dtype::BF16, &values)
        } else {
            e4m3(values.iter().map(bits).collect())
        };
        let row = check(vector(from, &values), steps, model);
        (row.result, row.counts.zeroed_elements)
    };
    // Each takes another path through the comparison.
    for (from, tiny, declared) in [
        (Dtype::BF16, 5e-4, "cast: f8_e4m3"),
        (Dtype::F64, 5e-4, "cast: f8_e4m3"),
        (Dtype::F32, 1e-42, "cast: bf16"),
    ] {
        assert_eq!(outcome(from, tiny, 2, ""), (Verdict::DtypeCast, 2));
        assert_eq!(outcome(from, tiny, 3, ""), (Verdict::Mismatch, 3));
        assert_eq!(outcome(from, tiny, 190, declared), (Verdict::Exact, 0));
    }
}

#[test]
fn faithful_replicas_do_not_outweigh_a_zeroed_one() {
    let mut values = vec![1.0; 50];
    values[3] = 1.01;
    values[7] = 5e-4;
    let reference = || vector(Dtype::F32, &values);
    let sides = Sides::of(&[reference()], &[reference()]);
    let mut bytes = vec![0x38; 50];
    bytes[7] = 0;
    sides.save("model/b", &[reference()]);
    sides.save("model/c", &[e4m3(bytes)]);
    let report = sides.verify(NONE);
    assert_eq!(
        report.tensors[0].mismatched_in,
        [Holder::File("c.safetensors".into())]
    );
    let table = report.to_string();
    assert!(
        table.contains("cast from f32 to f8_e4m3 zeroes 1 of 50 elements"),
        "{table}"
    );
    assert!(!report.passed && table.contains("first at [7]"), "{table}");
}

#[test]
fn only_a_declared_cast_may_saturate() {
    for from in [Dtype::F32, Dtype::F64] {
        let outcome = |value, steps| check(vector(from, &[value]), steps, e4m3(vec![0xfe])).result;
        assert_eq!(outcome(-464.0, ""), Verdict::DtypeCast);
        assert_eq!(outcome(-465.0, ""), Verdict::Mismatch);
        assert_eq!(outcome(-1e4, "cast: f8_e4m3"), Verdict::Exact);

        // f8e8m0 has no sign and no zero. Its bits are the exponent plus 127.
        let power = |value, bits| {
            let model = raw("w", Dtype::F8_E8M0, &[1], vec![bits]);
            check(vector(from, &[value]), "", model).result
        };
        assert_eq!(power(2.5, 128), Verdict::DtypeCast);
        assert_eq!(power(-2.0, 128), Verdict::Mismatch);
        assert_eq!(power(0.0, 0), Verdict::Mismatch);
    }
}

#[test]
fn a_shift_is_applied_forwards_so_its_rounding_is_no_fault() {
    // bf16 steps by 1/128 above 1, so subtracting 1 again would not give these back.
    let reference = || vector(Dtype::BF16, &[0.001953125, 0.013671875]);
    let loaded = || vector(Dtype::BF16, &[1.0, 1.015625]);
    assert_eq!(
        check(reference(), "shift: 1", loaded()).result,
        Verdict::Exact
    );
    assert_eq!(
        check(reference(), "shift: 1, scale: 2", loaded()).result,
        Verdict::Mismatch
    );
}

#[test]
fn only_a_declared_cast_may_truncate_to_integers() {
    let floats = || vector(Dtype::F32, &[0.75, -2.5]);
    let truncated = || vector(Dtype::I8, &[0.0, -2.0]);
    assert_eq!(check(floats(), "", truncated()).result, Verdict::Mismatch);
    assert_eq!(
        check(floats(), "cast: torch.int8", truncated()).result,
        Verdict::Exact
    );
    assert_eq!(
        check(vector(Dtype::I64, &[0.0, -2.0]), "", truncated()).result,
        Verdict::Exact
    );
    assert_eq!(
        check(vector(Dtype::I64, &[256.0, -2.0]), "", truncated()).result,
        Verdict::Mismatch
    );
}

#[test]
fn large_integers_are_compared_exactly() {
    let of = |value: u64| raw("w", Dtype::U64, &[], value.to_le_bytes().to_vec());
    let first = check(of(u64::MAX), "", of(u64::MAX - 1))
        .first_difference
        .unwrap();
    assert_eq!(
        (first.reference.as_str(), first.actual.as_str()),
        ("18446744073709551615", "18446744073709551614")
    );
}

#[test]
fn a_transpose_of_any_element_size_is_followed_through_tiles_and_edges() {
    let rows = 147;
    let columns = 275;
    for dtype in [Dtype::U8, Dtype::U16, Dtype::U32, Dtype::U64] {
        let size = dtype.bitsize() / 8;
        let element = move |row: u64, column: u64| {
            ((row * 31 + column * 7) % 251 * 0x0101_0101_0101_0101)
                .to_le_bytes()
                .into_iter()
                .take(size)
        };
        let reference = (0..rows * columns).flat_map(|at| element(at / columns, at % columns));
        let mut model: Vec<u8> = (0..rows * columns)
            .flat_map(|at| element(at % rows, at / rows))
            .collect();
        let reference = raw("w", dtype, &[rows, columns], reference.collect());
        let verify = |model: &[u8]| {
            check(
                reference.clone(),
                "permute: [1, 0]",
                raw("w", dtype, &[columns, rows], model.to_vec()),
            )
        };
        assert_eq!(verify(&model).result, Verdict::Exact);

        // The lowest index of the reference is reported, although its tile comes later.
        for (row, column) in [(140, 3), (9, 274)] {
            model[(column * rows + row) as usize * size] ^= 1;
        }
        let row = verify(&model);
        assert_eq!(
            (row.counts.elements, row.counts.load_dtype_mismatches),
            (rows * columns, 2)
        );
        assert_eq!(
            row.first_difference.unwrap().reference_index,
            Some(vec![9, 274])
        );
    }
}

#[test]
fn the_result_does_not_depend_on_threads() {
    let length = 5 << 20;
    let mut model = vec![7; length];
    for at in [length - 1, 3 << 20, (2 << 20) + 5] {
        model[at] = 9;
    }
    let tensor = |bytes| raw("w", Dtype::U8, &[length as u64], bytes);
    let sides = Sides::of(&[tensor(vec![7; length])], &[tensor(model)]);
    let report = sides.verify(NONE);
    assert_eq!(report.tensors[0].counts.load_dtype_mismatches, 3);
    assert_eq!(
        report.tensors[0]
            .first_difference
            .as_ref()
            .unwrap()
            .model_index,
        [(2 << 20) + 5]
    );

    let alone = ascend_ops_weights::Verifier::new(sides.path("reference"), &Default::default(), 1);
    let seen = std::sync::Mutex::new(vec![]);
    let progress = |done: u64, total: u64| seen.lock().unwrap().push((done >> 20, total >> 20));
    assert_eq!(
        alone
            .unwrap()
            .verify_files(sides.path("model"), progress)
            .unwrap(),
        report
    );
    assert_eq!(seen.into_inner().unwrap(), [(2, 5), (4, 5), (5, 5)]);
}
