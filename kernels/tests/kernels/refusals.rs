use ascend_ops_kernels::*;
use half::f16;

fn cpu() -> Cpu<'static> {
    Cpu::new(&Serial).unwrap()
}

#[track_caller]
fn assert_refused(result: Result, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}

#[test]
fn a_slice_of_the_wrong_length_or_format_is_named() {
    let norm = RmsNorm {
        x: Floats::F32(&[1.0; 4]),
        gamma: Floats::F32(&[1.0; 2]),
        epsilon: 0.0,
    };
    let short = norm.run(cpu(), FloatsMut::F32(&mut [0.0; 3]), &mut [0.0; 2]);
    assert_refused(short, "`y` has 3 elements, expected the product of [2, 2]");
    let narrow = norm.run(cpu(), FloatsMut::F16(&mut [f16::ZERO; 4]), &mut [0.0; 2]);
    assert_refused(narrow, "`y` is f16, expected f32");
}

#[test]
fn groups_must_rise_to_the_number_of_rows() {
    let run = |ends| {
        let x = Floats::F32(&[1.0; 4]);
        let out = Quantized {
            kind: QuantType::Int8,
            values: &mut [0; 4],
            scales: &mut [0.0; 2],
        };
        DynamicQuant {
            x,
            smooth: Some(x),
            group_ends: Some(Indices::I32(ends)),
        }
        .run(cpu(), out)
    };
    assert_refused(
        run(&[3, 2]),
        "`group_ends` must not decrease, but 2 follows 3",
    );
    assert_refused(
        run(&[0, 1]),
        "`group_ends` ends at row 1, but there are 2 rows",
    );
}

#[test]
fn a_negative_count_is_refused() {
    let result = repeat_indices(Indices::I32(&[2, -1]), |index| index, &mut [0]);
    assert_refused(
        result,
        "`repeats` must not be negative, but element 1 is -1",
    );
}

#[test]
fn a_scatter_with_a_bad_index_writes_nothing() {
    let kernel = ScatterNdUpdate {
        sizes: &[2],
        strides: &[1],
        element_bytes: 1,
        depth: 1,
        count: 2,
        indices: Indices::I64(&[0, 2]),
        updates: &[7, 7],
    };
    let mut data = [0; 2];
    assert_refused(
        kernel.run(cpu(), &mut data),
        "`indices` holds 2 for axis 0, which has size 2",
    );
    let kernel = ScatterNdUpdate {
        sizes: &[3],
        ..kernel
    };
    assert_refused(
        kernel.run(cpu(), &mut data),
        "`data` has 2 bytes, but its strides reach 3",
    );
    assert_eq!(data, [0; 2]);
}
