//! Chips, releases, packages, device names and the trace.

use std::ffi::{CStr, c_char};

use ascend_ops::sys::Resolver;
use ascend_ops::{Chip, DeviceKind};
use ascend_ops_emulator::{Builder, Emulator, Error, Release, open_device};
use serde_json::{Value, json};

use crate::rig::*;

const CLAMP: &CStr = c"aclnnMhcPreClampSinkhornGetWorkspaceSize";

fn has(builder: Builder, name: &str) -> bool {
    builder.build().unwrap().function(name).is_some()
}

#[test]
fn a_chip_is_named_as_cann_spells_it() {
    for (typed, soc) in [
        ("a2", c"Ascend910B3"),
        (" A3 ", c"Ascend910_9391"),
        ("950", c"Ascend950PR_9599"),
        ("ascend910b4-1", c"Ascend910B4-1"),
    ] {
        let rig = Rig::fresh(Emulator::builder().soc(typed));
        let name = c!(rig, aclrtGetSocName() -> *const c_char);
        // SAFETY: the name lives as long as the emulator.
        assert_eq!(unsafe { CStr::from_ptr(name) }, soc);
    }
    for unknown in ["", "Ascend310P3", "Ascend910B", "h100"] {
        assert!(matches!(
            Emulator::builder().soc(unknown).build(),
            Err(Error::UnknownSoc(_))
        ));
    }
    assert!(matches!(
        Emulator::builder().devices(65).build(),
        Err(Error::TooManyDevices(65))
    ));
}

#[test]
fn an_unknown_soc_is_played_as_the_family_that_is_given() {
    let unknown = || Emulator::builder().soc("Ascend777_1f");
    assert!(matches!(unknown().build(), Err(Error::UnknownSoc(_))));
    let rig = Rig::fresh(unknown().family("950"));
    let name = c!(rig, aclrtGetSocName() -> *const c_char);
    // SAFETY: the name lives as long as the emulator.
    assert_eq!(unsafe { CStr::from_ptr(name) }, c"Ascend777_1f");
    let mut cube_cores = 0_i64;
    ok!(rig, aclGetDeviceCapability(0, 0, &raw mut cube_cores));
    assert_eq!(cube_cores, 36);
    let contradiction = Emulator::builder().soc("Ascend910B3").family("950");
    assert!(matches!(
        contradiction.build(),
        Err(Error::WrongFamily { .. })
    ));
}

#[test]
fn an_operator_that_the_chip_lacks_is_refused_with_the_chips_that_have_it() {
    for (soc, status) in [("a2", 161002), ("950", 0)] {
        let rig = Rig::of(Emulator::builder().soc(soc));
        let [x, out] = [(); 2].map(|()| rig.dense(rig.malloc(64), F32, &[1, 4, 4]));
        let (actual, call) = phase_one!(
            rig,
            aclnnMhcSinkhornGetWorkspaceSize(x, 1e-6_f32, 20_i64, out, NULL, NULL)
        );
        assert_eq!(actual, status);
        match status {
            0 => ok!(rig, aclDestroyAclOpExecutor(call.executor)),
            _ => rig.says("950"),
        }
    }
}

#[test]
fn an_older_release_lacks_newer_functions() {
    let old = || Emulator::builder().release("8.1.rc1".parse().unwrap());
    for name in [
        "aclnnAddRmsNormDynamicQuantV2",
        "aclnnQuantMatmulV5",
        "aclnnMhcPost",
        "aclrtFreeWithDevSync",
    ] {
        assert!(
            has(Emulator::builder(), name) && !has(old(), name),
            "{name}"
        );
    }
    for name in [
        "aclnnAddRmsNormDynamicQuant",
        "aclnnQuantMatmulV4",
        "aclnnRmsNorm",
        "aclrtFree",
    ] {
        assert!(has(old(), name), "{name}");
    }
    assert!("7.0".parse::<Release>().is_err());
}

#[test]
fn one_phase_can_be_hidden() {
    let hiding = || Emulator::builder().hide("aclnnRmsNorm");
    assert!(!has(hiding(), "aclnnRmsNorm") && has(hiding(), "aclnnRmsNormGetWorkspaceSize"));
}

#[test]
fn the_clamp_operators_come_only_from_a_custom_package() {
    assert!(!has(Emulator::builder(), CLAMP.to_str().unwrap()));
    let emulator = Emulator::builder().custom_operators(true).build().unwrap();
    assert!(emulator.libraries()[0].starts_with("libcust_opapi.so"));
    assert!(emulator.symbol(0, CLAMP).is_some() && emulator.symbol(1, CLAMP).is_none());
}

#[test]
fn another_crates_package_wins_and_runs() {
    let package = ascend_ops::for_each_entry_point!(ascend_ops_emulator::package);
    let rig = Rig::of(
        Emulator::builder()
            .release(Release::V8_1)
            .custom_package(package),
    );
    assert!(rig.emulator.symbol(0, CLAMP).is_some());
    assert_eq!(
        rig.emulator.function("aclnnSwiGlu"),
        rig.emulator.symbol(0, c"aclnnSwiGlu")
    );
    assert_ne!(
        rig.emulator.function("aclnnSwiGlu"),
        rig.emulator.symbol(1, c"aclnnSwiGlu")
    );
    let out = rig.malloc(4);
    launch!(
        rig,
        aclnnSwiGluGetWorkspaceSize(
            rig.vector(rig.upload(&[100.0, 3.0]), 2),
            -1_i64,
            rig.vector(out, 1)
        ),
        aclnnSwiGlu
    );
    assert_eq!(rig.read(out, 1), [300.0]);
}

#[test]
fn devices_open_by_name() {
    assert_eq!(
        open_device("reference").unwrap().kind(),
        DeviceKind::Reference
    );
    assert_eq!(open_device(" CPU ").unwrap().kind(), DeviceKind::Cpu);
    assert_eq!(open_device("emulator").unwrap().chip(), Some(Chip::A2));
    assert_eq!(
        open_device("Emulator:Ascend950PR_9599").unwrap().chip(),
        Some(Chip::Ascend950)
    );
    for name in ["", "gpu", "cpu:0", "npu:x", "npu:-1"] {
        assert!(
            matches!(open_device(name), Err(Error::UnknownDevice(_))),
            "{name}"
        );
    }
    assert!(matches!(open_device("npu:4096"), Err(Error::Device(_))));
}

#[test]
fn no_compute_checks_and_queues_but_writes_nothing() {
    let rig = Rig::of(Emulator::builder().no_compute(true).record_calls(true));
    let data = rig.upload(&[1.0, 2.0]);
    assert_eq!(rig.neg(data, data, rig.stream), 0);
    assert_eq!(rig.emulator.take_calls().last(), Some(&"aclnnNeg"));
    assert_eq!(rig.read(data, 2), [1.0, 2.0]);
    assert_eq!(rig.try_neg(NULL, NULL).0, 161001);
}

#[test]
fn the_trace_has_each_call_as_it_was_made() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rig = Rig::of(Emulator::builder().trace(file.path()));
    let data = rig.malloc(64);
    let scalar = c!(rig, aclCreateScalar(&f64::INFINITY, 11) -> usize);
    let (_, call) = phase_one!(
        rig,
        aclnnInplaceMulsGetWorkspaceSize(rig.view(data, F32, &[2, 3], &[1, 2], 4, 16), scalar)
    );
    ok!(rig, aclDestroyAclOpExecutor(call.executor));
    assert_eq!(rig.try_neg(NULL, NULL).0, 161001);

    let text = std::fs::read_to_string(file.path()).unwrap();
    let lines: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let tensor = json!({
        "dtype": "f32", "shape": [2, 3], "strides": [1, 2], "offset": 4, "storage": [16], "format": 2,
        "data": format!("{data:#x}"),
    });
    let expected = json!({
        "version": 1, "pid": std::process::id(), "device": 0, "call": "aclnnInplaceMuls", "status": 0,
        "workspace": call.size, "error": null,
        "deterministic": {"process": 0, "context": 0}, "strong_consistency": {"process": 0, "context": 0},
        "cores": {"cube": 20, "vector": 40}, "cache_key": null,
        "args": [{"name": "self", "value": tensor}, {"name": "other", "value": {"dtype": "f64", "scalar": "inf"}}],
    });
    assert_eq!(lines[0], expected);
    assert_eq!(
        (
            lines.len(),
            &lines[1]["status"],
            &lines[1]["args"][0]["value"]
        ),
        (2, &json!(161001), &Value::Null)
    );
}
