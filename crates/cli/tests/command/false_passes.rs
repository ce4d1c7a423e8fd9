//! Wrong results that `compare` must not pass, each beside a right one that it must.

use ascend_ops::DType;
use safetensors::Dtype;
use serde_json::json;

use crate::{Folder, bf16s, encoded, f32s, floats};

const RMS_NORM: &str = "run rms_norm --dim rows=8 --dim columns=64";
const QUANTISER: &str = "run add_rms_norm_dynamic_quant --dim rows=4 --dim D=16";

/// Writes `y` as a result of [`RMS_NORM`], beside the golden's own `rstd`.
fn write_result(folder: &Folder, stored: Dtype, y: Vec<u8>) {
    let rstd = folder.tensor("golden.safetensors", "rstd").1;
    folder.write_safetensors(
        "result.safetensors",
        &[
            ("y", stored, &[8, 64], y),
            ("rstd", Dtype::F32, &[8, 1], rstd),
        ],
    );
}

#[test]
fn a_result_cannot_widen_its_tolerance_by_a_narrower_dtype() {
    let folder = Folder::new();
    folder
        .run(&format!("{RMS_NORM} --dtype f32 -o golden.safetensors"))
        .expect(0, &[]);
    let y = floats(&folder.tensor("golden.safetensors", "y").1);
    folder.write_safetensors("bare.safetensors", &[("y", Dtype::F32, &[8, 64], f32s(&y))]);
    let too_large: Vec<_> = y.iter().map(|value| value * 1.15).collect();
    let recorded = "compare golden.safetensors result.safetensors";
    let bare = "compare bare.safetensors result.safetensors --op rms_norm";
    let sizes = "--dim rows=8 --dim columns=64";

    write_result(&folder, Dtype::F8_E5M2, encoded(DType::F8E5M2, &too_large));
    folder
        .run(&format!("{recorded} --json report.json --html page.html"))
        .expect(1, &["f32[8, 64]  f8e5m2[8, 64]", "narrower than the f32"]);
    let report = &folder.json("report.json")["tensors"][0];
    assert_eq!(
        [&report["dtype"], &report["actual_dtype"]],
        ["f32", "f8e5m2"]
    );
    assert!(folder.text("page.html").contains("<td>f8e5m2[8, 64]</td>"));
    folder.run(bare).expect(1, &["the result is f8e5m2"]);
    folder.run(&format!("{recorded} --no-op")).expect(1, &[]);
    folder
        .run("compare result.safetensors bare.safetensors --op rms_norm")
        .expect(1, &["the golden is f8e5m2"]);

    // A golden that records no call may be of a higher precision than the call had.
    write_result(&folder, Dtype::BF16, bf16s(&y));
    folder.run(recorded).expect(1, &["the result is bf16"]);
    folder.run(bare).expect(0, &["f32[8, 64]  bf16[8, 64]"]);
    folder
        .run(&format!("{bare} {sizes} --dtype f32"))
        .expect(1, &["narrower than the f32"]);
    folder
        .run(&format!("{recorded} {sizes} --dtype bf16"))
        .expect(0, &[]);
}

#[test]
fn an_output_of_a_fixed_dtype_is_held_to_it() {
    let folder = Folder::new();
    let rstd = [0.9, 1.1, 1.3];
    folder.write_f32("golden/rstd.npy", "(3,)", &rstd);
    folder.write("result/rstd.bin", bf16s(&rstd));
    folder
        .run("compare golden result --op rms_norm --as bf16")
        .expect(
            1,
            &["the result is bf16, which is narrower", "no golden: `y`"],
        );
}

#[test]
fn zeros_fail_against_a_tensor_of_small_values() {
    let folder = Folder::new();
    let small: Vec<_> = (0..64).map(|at| 2e-6 + at as f32 * 1e-8).collect();
    folder.write("golden.bin", bf16s(&small));
    folder.write("zeros.bin", [0; 128]);
    folder
        .run("compare golden.bin zeros.bin --as bf16[4,16] --json report.json")
        .expect(1, &["64 of 64 outside"]);
    let largest = &folder.json("report.json")["tensors"][0]["largest_error"];
    assert!(largest.as_f64().unwrap() > 0.99, "{largest}");
    folder
        .run("compare golden.bin zeros.bin --as bf16 --tolerance 1")
        .expect(1, &["only zeros"]);
}

#[test]
fn an_unwritten_row_of_fp8_fails() {
    let folder = Folder::new();
    for dtype in [DType::F8E4M3, DType::F8E5M2] {
        let mut values = [1.75; 16 * 64];
        folder.write("golden.bin", encoded(dtype, &values));
        values[15 * 64..].fill(0.0);
        folder.write("result.bin", encoded(dtype, &values));
        folder
            .run(&format!(
                "compare golden.bin result.bin --as {dtype}[16,64]"
            ))
            .expect(1, &["64 of 1024 outside", "row 15, columns 0 to 63"]);
    }
}

#[test]
fn only_a_placeholder_is_left_out_as_switched_off() {
    let folder = Folder::new();
    let both = "--set output_mask=[true,true]";
    for flags in [&format!("{both} -o golden"), "-o masked"] {
        folder
            .run(&format!("{QUANTISER} {flags} --format bin"))
            .expect(0, &[]);
    }
    for name in ["y1", "y2", "x_out", "scale1", "scale2"] {
        let file = |side| format!("{side}/{name}.bin");
        folder.write(&file("bare"), folder.read(&file("golden")));
        folder.write(&file("result"), folder.read(&file("golden")));
    }
    folder.write("result/y2.bin", [0; 64]);
    let flags = "--op add_rms_norm_dynamic_quant --dim rows=4 --dim D=16 --dtype f16";

    folder
        .run(&format!("compare bare result {flags}"))
        .expect(2, &["the flags say that the call switches", "--set"]);
    folder
        .run(&format!("compare bare result {flags} {both}"))
        .expect(1, &["1 of 5 tensors differs"]);
    folder
        .run(&format!("compare golden result {flags}"))
        .expect(1, &["1 of 5 tensors differs"]);

    // A result does not switch its own check off by being a scalar.
    folder.write_npy("y2.npy", "'|i1', 'fortran_order': False, 'shape': ()", &[0]);
    folder
        .run("compare bare/y2.bin y2.npy --op add_rms_norm_dynamic_quant")
        .expect(2, &["y2.bin", "but it has 64"]);

    folder.write("masked/y2.bin", folder.read("golden/y2.bin"));
    folder
        .run("compare masked result")
        .expect(2, &["switches `y2` off", "stale record"]);
}

#[test]
fn a_golden_that_is_gone_is_not_a_pass() {
    let folder = Folder::new();
    for name in ["golden", "result"] {
        folder
            .run(&format!("{RMS_NORM} -o {name} --format npy"))
            .expect(0, &[]);
    }
    std::fs::remove_file(folder.path("golden/y.npy")).unwrap();
    folder
        .run("compare golden result")
        .expect(2, &["lists `y`, but its file is missing"]);
    folder.run("compare golden result/rstd.npy").expect(0, &[]);
    folder
        .run("compare result golden")
        .expect(1, &["it is missing from golden"]);

    std::fs::remove_file(folder.path("golden/ascend-ops.json")).unwrap();
    folder.write_f32("golden/layer0/y.npy", "(1,)", &[1.0]);
    folder
        .run("compare golden result")
        .expect(0, &["`golden/layer0`", "no golden: `y`"]);
    folder.link("moved.npy", "golden/y.npy");
    folder
        .run("compare golden result")
        .expect(2, &["y.npy", "No such file"]);
}

#[test]
fn a_comparison_that_shows_nothing_says_so() {
    let folder = Folder::new();
    folder.write("a.bin", "");
    folder.write("b.bin", "");
    folder
        .run("compare a.bin b.bin --as f32")
        .expect(2, &["it is empty"]);

    for side in ["golden", "result"] {
        folder.write_f32(&format!("{side}/idle.npy"), "(0, 4)", &[]);
        folder.write_f32(&format!("{side}/poison.npy"), "(2,)", &[f32::NAN; 2]);
        folder.write_f32(&format!("{side}/sound.npy"), "(2,)", &[f32::NAN, 1.0]);
    }
    folder
        .run("compare golden result --json report.json")
        .expect(0, &[]);
    assert_eq!(
        folder.json("report.json")["warnings"],
        json!([
            "no element was compared for `idle`",
            "both sides hold only zeros, NaN or infinities for `poison`"
        ])
    );
    folder
        .run("compare golden ./golden/sound.npy")
        .expect(0, &["the same file for `sound`"]);

    folder.write_f32("call/y.npy", "(1,)", &[1.0]);
    folder.write_f32("call/gamma.npy", "(1,)", &[1.0]);
    folder
        .run("compare call call/gamma.npy --op rms_norm")
        .expect(2, &["nothing to compare"]);
}

#[test]
fn a_scale_that_is_compared_alone_still_looks_at_its_row() {
    let folder = Folder::new();
    folder.write("golden/y.bin", [0, 0, 127, 5]);
    folder.write_f32("golden/scale.npy", "(2,)", &[1.0, 1.0]);
    for (scales, status) in [([0.0, 1.0], 0), ([1.0, 0.0], 1)] {
        folder.write_f32("scale.npy", "(2,)", &scales);
        folder
            .run("compare golden scale.npy --op dynamic_quant")
            .expect(status, &[]);
    }
}

#[test]
fn results_from_the_host_have_no_unwritten_slices() {
    let folder = Folder::new();
    let call = "run mhc_pre_sinkhorn --dim tokens=2 --dim N=4 --dim C=8 --format bin";
    for flags in ["-o golden", "-o result --device cpu"] {
        folder.run(&format!("{call} {flags}")).expect(0, &[]);
    }
    folder.run("compare golden result").expect(0, &[]);
    let mut bytes = folder.read("result/norm_out.bin");
    bytes[3 * 128..][..128].fill(0);
    folder.write("result/norm_out.bin", bytes);
    folder
        .run("compare golden result")
        .expect(1, &["32 of 1280 outside"]);
    folder.run("compare golden result --chip a2").expect(0, &[]);
}
