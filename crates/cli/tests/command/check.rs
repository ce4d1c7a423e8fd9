//! `check`, on kernels that are right.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::Folder;

fn count(result: &Json, verdict: &str) -> usize {
    result["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| case["verdict"] == verdict)
        .count()
}

#[test]
fn every_fused_operator_passes_on_the_cpu_and_on_both_emulated_chips() {
    let folder = Folder::new();
    let fused: Vec<_> = ascend_ops::ops::ALL.iter().map(|op| op.id).collect();
    let ran = folder.run(&format!(
        "check {} --device cpu,emulator:a2,emulator:950 --custom-operators --quick --json all.json",
        fused.join(" ")
    ));
    ran.expect(0, &["no device kernel ran", "ok, composed"]);

    let report = folder.json("all.json");
    let results = report["results"].as_array().unwrap();
    assert_eq!(
        (&report["version"], results.len()),
        (&1.into(), 3 * ascend_ops::ops::ALL.len())
    );
    let mut composed = BTreeSet::new();
    for result in results {
        let op = result["operator"].as_str().unwrap();
        let device = result["device"].as_str().unwrap();
        assert!(count(result, "refused") >= 3, "{op} on {device}");
        // A 950 takes these only at a model's size, and `unsupported.txt` pins that it does.
        let needs_large = op.starts_with("npu_mhc_pre_sinkhorn") && device.contains("950");
        assert!(
            count(result, "agreed") >= 10 || needs_large,
            "{op} on {device}"
        );
        assert!(device != "cpu" || count(result, "unsupported") == 0, "{op}");
        if (result["cases"].as_array().unwrap().iter()).any(|case| case["composed"] == true) {
            composed.insert((op, device));
        }
    }
    let a2 = "emulator:Ascend910B3";
    let ascend_950 = "emulator:Ascend950PR_9599";
    let expected = [
        ("npu_convert_weight_to_int4pack", a2),
        ("npu_convert_weight_to_int4pack", ascend_950),
        ("npu_mhc_sinkhorn", a2),
        ("npu_mhc_sinkhorn_backward", a2),
        ("npu_mhc_pre_clamp_sinkhorn", ascend_950),
        ("npu_mhc_pre_clamp_sinkhorn_backward", ascend_950),
    ];
    assert_eq!(composed, BTreeSet::from(expected));
}

/// A device that has an operator and computes none of its cases fails the command.
#[test]
fn every_core_operator_passes_and_counts_under_its_group() {
    let folder = Folder::new();
    let ran = folder.run("check aten --device cpu,emulator:a2,emulator:950 --json core.json");
    ran.expect(0, &["arithmetic (", "indexing ("]);
    assert!(!ran.text.contains("\nadd.Tensor "));
    let results = &folder.json("core.json")["results"];
    assert_eq!(
        results.as_array().unwrap().len(),
        3 * ascend_ops::aten::ALL.len()
    );
    folder
        .run("check add --device cpu")
        .expect(0, &["\nadd.Tensor ", "\nadd.Scalar "]);
}

#[test]
fn the_default_devices_are_the_cpu_and_an_npu_or_the_emulator() {
    let folder = Folder::new();
    let second = match ascend_ops::Device::npu(0) {
        Ok(_) => "Checking npu:0",
        Err(_) => "Checking emulator:Ascend910B3: no NPU was found",
    };
    folder
        .run("check NPU_SWIGLU --quick")
        .expect(0, &["Checking cpu", second, "1 ulp"]);
}

#[test]
fn an_older_cann_runs_what_its_entry_points_can_express() {
    let folder = Folder::new();
    folder.run("check add_rms_norm_dynamic_quant quant_matmul --quick --device emulator --cann 8.1 --json old.json").expect(0, &[]);
    let results = &folder.json("old.json")["results"];
    assert!(count(&results[0], "agreed") > 10 && count(&results[1], "agreed") > 10);
    assert!(results[0].to_string().contains(r#""composed":true"#));
}

#[test]
fn a_custom_operator_is_composed_until_its_package_is_installed() {
    let check = "check mhc_pre_clamp_sinkhorn --device emulator --case 1";
    Folder::new().run(check).expect(
        0,
        &["ok, composed", "1 cases of npu_mhc_pre_clamp_sinkhorn"],
    );
    let installed = Folder::new().run(&format!("{check} --custom-operators"));
    assert!(!installed.text.contains("omposed"), "{}", installed.text);
}

#[test]
fn junit_has_a_test_for_each_case() {
    let folder = Folder::new();
    folder
        .run("check swiglu --quick --device emulator --junit report.xml --json report.json")
        .expect(0, &[]);
    let xml = folder.text("report.xml");
    let result = &folder.json("report.json")["results"][0];
    let cases = result["cases"].as_array().unwrap().len();
    let skipped = count(result, "unsupported");
    assert!(
        xml.contains(&format!(
            r#"tests="{cases}" failures="0" errors="0" skipped="{skipped}""#
        )),
        "{xml}"
    );
    assert_eq!(
        (
            xml.matches("<testcase ").count(),
            xml.matches("<skipped ").count()
        ),
        (cases, skipped)
    );
}

#[test]
fn what_cannot_run_is_an_error_and_never_a_skip() {
    let folder = Folder::new();
    folder
        .run("check swiglu --device npu:99")
        .expect(2, &["npu:99"]);
    folder
        .run("check swiglu --device gpu")
        .expect(2, &["gpu", "emulator"]);
    folder
        .run("check swigul")
        .expect(2, &["did you mean `swiglu`"]);
    folder
        .run("check swiglu --case 9999")
        .expect(2, &["the cases of npu_swiglu are 1 to"]);
    folder
        .run("check swiglu --json no/folder.json")
        .expect(2, &["there is no folder no"]);
    folder.run("check swiglu --tolerance -1").expect(2, &[]);
}
