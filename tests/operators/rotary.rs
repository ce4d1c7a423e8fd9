//! Rotary position embedding.

use ascend_ops::DType::{BF16, F16, F32, I64};
use ascend_ops::op::Value;
use ascend_ops::ops::{kv_rmsnorm_rope_cache, mrope, rotary_mul, rotary_mul_backward};
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::sharding::{Layout, Mesh, Reduction};
use ascend_ops::{Device, Result, Tensor, phase_one};
use ascend_ops_emulator::Release;

use crate::gradients;
use crate::support::*;

fn rotate(device: &Device, mode: &str, rows: &[usize], table: &[usize]) -> Result<Tensor> {
    let [input, table] = [rows, table].map(|shape| varied(device, F16, shape, 1));
    let options = rotary_mul::Options::new().rotary_mode(mode);
    Ok(rotary_mul::call(device, &input, &table, &table, &options)?.out)
}

#[test]
fn each_mode_pairs_its_own_elements() {
    for device in devices() {
        let row = |values| tensor(&device, BF16, &[1, 1, 4], values);
        let input = row(&[1.0, 2.0, 3.0, 4.0]);
        let cos = row(&[1.0, 2.0, 4.0, 8.0]);
        let sin = row(&[16.0, 10.0, 20.0, 30.0]);
        // The rotated input is [-3, -4, 1, 2], or [-2, 1, -4, 3].
        for (mode, expected) in [
            ("half", [-47.0, -36.0, 32.0, 92.0]),
            ("interleave", [-31.0, 14.0, -68.0, 122.0]),
        ] {
            let options = rotary_mul::Options::new().rotary_mode(mode);
            let outputs = rotary_mul::call(&device, &input, &cos, &sin, &options).unwrap();
            assert_eq!(values(&outputs.out), expected, "{mode} on {device}");
        }
    }
}

#[test]
fn a_table_is_broadcast_along_any_axes() {
    let (_emulator, ascend_950) = emulated(|builder| builder.soc("950"));
    for device in [Device::cpu(), ascend_950] {
        for (table, expected) in [
            ([1, 1, 2], [0, 1, 0, 1, 0, 1, 0, 1]),
            ([1, 2, 1], [0, 0, 1, 1, 0, 0, 1, 1]),
            ([2, 1, 2], [0, 1, 0, 1, 2, 3, 2, 3]),
            ([1, 2, 2], [0, 1, 2, 3, 0, 1, 2, 3]),
        ] {
            // Each pair is (1, 0), so it turns into its cosine and sine: the table's row, twice.
            let input = built(&device, F32, &[2, 2, 2, 2], |at| (1 - at % 2) as f64);
            let shape = [&table[..], &[2]].concat();
            let table = built(&device, F32, &shape, |at| (at / 2) as f64);
            let outputs = rotary_mul::call(&device, &input, &table, &table, &Default::default());
            let expected = expected.map(|row| [f64::from(row); 2]).concat();
            assert_eq!(values(&outputs.unwrap().out), expected, "{shape:?}");
        }
    }
}

#[test]
fn gradients_match_finite_differences() {
    for mode in ["half", "interleave"] {
        let attributes = [("rotary_mode", Value::Str(mode))];
        let shapes: &[&[usize]] = &[&[2, 3, 2, 6], &[1, 3, 1, 6], &[1, 3, 1, 6]];
        gradients::check(&rotary_mul::OPERATOR, shapes, &attributes);
    }
}

#[test]
fn without_the_input_only_its_own_gradient_is_written() {
    for device in devices() {
        let row = |values| tensor(&device, F32, &[1, 1, 2], values);
        let grad = row(&[1.0, 2.0]);
        let cos = row(&[3.0, 5.0]);
        let sin = row(&[7.0, 11.0]);
        let [grad_input, grad_r1, grad_r2] = [&[9.0; 2]; 3].map(|nines| row(nines));
        let mut outputs = rotary_mul_backward::Outputs::new(grad_input, grad_r1, grad_r2);
        let options = Default::default();
        rotary_mul_backward::call_into(&device, &grad, None, &cos, &sin, &options, &mut outputs)
            .unwrap();
        assert_eq!(values(&outputs.grad_input), [25.0, 3.0]);
        if device.chip().is_none() {
            assert_eq!(values(&outputs.grad_r1), [0.0; 2]);
        }
    }
}

#[test]
fn each_release_gets_its_newest_function_and_rank_4() {
    for (release, expected) in [
        (Release::V8_1, "aclnnRotaryPositionEmbedding"),
        (Release::V9_0, "aclnnRotaryPositionEmbeddingV2"),
    ] {
        let (emulator, device) = emulated(|builder| builder.release(release));
        let out = rotate(&device, "half", &[3, 2, 8], &[3, 1, 8]).unwrap();
        assert_eq!(out.shape(), [3, 2, 8]);
        assert_eq!(launched(&emulator), [expected]);
    }
}

#[test]
fn an_a2_refuses_what_its_tiling_does() {
    let (_emulator, device) = emulated(|builder| builder);
    let refusals: [(_, &[usize], &[usize], _); 4] = [
        ("half", &[2, 32, 4, 128], &[1, 1, 4, 128], "too short"),
        ("half", &[2, 2, 2, 8], &[1, 2, 2, 8], "one other only"),
        ("half", &[1, 1, 898], &[1, 1, 898], "at most 896"),
        ("interleave", &[2, 2, 2, 8], &[2, 2, 1, 8], "to interleave"),
    ];
    for (mode, rows, table, says) in refusals {
        assert_refused(rotate(&device, mode, rows, table), &["A2", says]);
    }
    rotate(&device, "half", &[2, 16, 4, 128], &[1, 1, 4, 128]).unwrap();
}

#[test]
fn the_emulator_does_not_compute_another_mode_in_place_of_one_that_it_lacks() {
    static ROTARY: EntrySymbol = EntrySymbol::new("aclnnRotaryPositionEmbedding");
    let (emulator, device) = emulated(|builder| builder.soc("950"));
    let [x, out] = [1, 2].map(|seed| varied(&device, F16, &[1, 1, 1, 4], seed));
    let input = AclArg::Input(&x);
    let quarter = [input, input, input, AclArg::I64(2), AclArg::Output(&out)];
    // SAFETY: the prototype is the header's, and the tensors have one shape.
    let launch = unsafe { device.launch(&ROTARY, phase_one!(ptr, ptr, ptr, i64, ptr), &quarter) };
    assert_refused(launch, &["`mode` is not supported", "0 or 1"]);
    assert_eq!(emulator.misuses(), []);
}

#[test]
fn a_table_is_split_with_the_input_except_where_it_is_broadcast() {
    let mesh = Mesh::new(&[2, 2], &["sequence", "heads"]).unwrap();
    let layout = |axes: [&[&str]; 3]| Layout::from_axis_names(&mesh, &axes).unwrap();
    let of_rows = layout([&["sequence"], &["heads"], &[]]);
    let of_table = layout([&["sequence"], &[], &[]]);
    let [rows, table] = [[4, 6, 8], [4, 1, 8]].map(|shape| Tensor::meta(F32, &shape).unwrap());
    let op = &rotary_mul_backward::OPERATOR;
    let mut args = op.defaults();
    args[..4].copy_from_slice(&[&rows, &rows, &table, &table].map(Value::Tensor));
    let infer = |of_table: &Layout| {
        let rows = ["grad", "input"].map(|name| (name, of_rows.clone()));
        let tables = ["r1", "r2"].map(|name| (name, of_table.clone()));
        op.infer_layouts(&args, &[rows, tables].concat())
    };
    let summed = of_table.clone().with_partial("heads", Reduction::Sum);
    let summed = summed.unwrap();
    let expected = [of_rows.clone(), summed.clone(), summed];
    assert_eq!(infer(&of_table).unwrap(), expected.map(Some));
    assert_refused(infer(&layout([&[]; 3])), &["r1", "rows[0]"]);
}

#[test]
fn a_position_or_a_slot_outside_its_cache_is_refused() {
    for device in devices() {
        let indices = |value| tensor(&device, I64, &[1], &[value]);
        let floats = |shape: &[usize]| varied(&device, F16, shape, 1);
        let heads = floats(&[1, 64]);
        let cache = floats(&[4, 64]);
        for position in [-1.0, 4.0] {
            let positions = indices(position);
            let options = Default::default();
            let call = mrope::call(&device, &positions, &heads, &heads, &cache, 64, &options);
            assert_refused(call, &["`positions`", "among the 4"]);
        }
        let kv = floats(&[1, 1, 1, 576]);
        let gamma = floats(&[512]);
        let table = floats(&[1, 1, 1, 64]);
        let [mut k_cache, mut ckv_cache] = [64, 512].map(|width| floats(&[2, 16, 1, width]));
        let options = kv_rmsnorm_rope_cache::Options::new().cache_mode("PA");
        for slot in [-2.0, 32.0] {
            let call = kv_rmsnorm_rope_cache::call(
                &device,
                &kv,
                &gamma,
                &table,
                &table,
                &indices(slot),
                &mut k_cache,
                &mut ckv_cache,
                &options,
            );
            assert_refused(call, &["`index`", "among the 32"]);
        }
    }
}
