//! What `check --json`, the record of `run` and `doctor` say about the machine.

use std::fs;
use std::process::Command;

use ascend_ops_emulator::drop_in::MARKER;
use serde_json::{Value, json};

use crate::{PROGRAM, emulate, finish, library, run};

/// The report of one case, which `command` checks on `devices`.
fn report(command: &mut Command, devices: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("check.json");
    command.args(["check", "swiglu", "--case", "1", "--device", devices]);
    let run = finish(command.arg("--json").arg(&path));
    assert_eq!(run.status, 0, "{}\n{}", run.stdout, run.stderr);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The `device` and `emulated` that `command` records for a call on `device`.
fn recorded(command: &mut Command, device: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    command.args(["run", "rms_norm", "--dim", "rows=2", "--dim", "columns=8"]);
    command.args(["--format", "npy", "--device", device, "--output"]);
    let run = finish(command.arg(&out));
    assert_eq!(run.status, 0, "{}\n{}", run.stdout, run.stderr);
    let record = fs::read(out.join("ascend-ops.json")).unwrap();
    let record: Value = serde_json::from_slice(&record).unwrap();
    json!([record["device"], record["emulated"]])
}

fn machine(device: &Value) -> Value {
    let fields = ["hardware", "emulated", "chip", "family", "cann", "driver"];
    fields.iter().map(|field| device[field].clone()).collect()
}

#[test]
fn the_emulator_is_never_reported_as_hardware() {
    let mut command = emulate(&["--soc", "a3", "--cann", "8.5", "--", PROGRAM]);
    let report = report(&mut command, "cpu,npu:0,emulator:a2");
    let devices = report["devices"].as_array().unwrap();
    assert_eq!(
        devices.iter().map(machine).collect::<Value>(),
        json!([
            [false, false, null, null, null, null],
            [false, true, "Ascend910_9391", "A3", "8.5.0", "25.0.RC1"],
            [false, true, "Ascend910B3", "A2", "9.2.0", "25.0.RC1"],
        ])
    );
    let description = devices[1]["description"].as_str().unwrap();
    assert!(description.starts_with("npu:0: this CANN is the emulator"));
    let doctor = run(&["--", PROGRAM, "doctor"]).stdout;
    assert!(doctor.contains("This CANN is the emulator."), "{doctor}");
}

#[test]
fn a_record_says_whether_its_outputs_are_emulated() {
    let on = |device| recorded(&mut emulate(&["--", PROGRAM]), device);
    assert_eq!(on("npu:0"), json!(["npu:0", true]));
    assert_eq!(on("emulator:a2"), json!(["emulator:Ascend910B3", true]));
    assert_eq!(on("cpu"), json!(["cpu", false]));
}

/// A copy of the emulator without its marker stands in for a real CANN.
#[test]
fn any_other_cann_is_reported_as_hardware_with_its_driver() {
    let mut bytes = fs::read(library()).unwrap();
    let marker = MARKER.to_bytes();
    // The dynamic symbols' names come first in the file.
    let name = bytes.windows(marker.len()).position(|at| at == marker);
    bytes[name.unwrap()] = b'_';
    let home = tempfile::tempdir().unwrap();
    let unmarked = home.path().join("libunmarked.so");
    fs::write(&unmarked, bytes).unwrap();
    let on_unmarked = || {
        let mut command = emulate(&["--library", unmarked.to_str().unwrap(), "--", PROGRAM]);
        command.env("XDG_CACHE_HOME", home.path());
        command
    };

    let report = report(&mut on_unmarked(), "npu:0");
    assert_eq!(
        machine(&report["devices"][0]),
        json!([true, false, "Ascend910B3", "A2", "9.2.0", "25.0.RC1"])
    );
    let record = recorded(&mut on_unmarked(), "npu:0");
    assert_eq!(record, json!(["npu:0", false]));
    let doctor = finish(on_unmarked().arg("doctor")).stdout;
    assert!(doctor.contains("Driver: 25.0.RC1"), "{doctor}");
}

#[test]
fn an_override_is_recorded_beside_what_cann_reports() {
    let mut command = emulate(&["--", PROGRAM]);
    let report = report(command.env("ASCEND_OPS_CANN", "9.0"), "npu:0");
    assert_eq!(report["variables"]["ASCEND_OPS_CANN"], "9.0");
    assert_eq!(report["devices"][0]["cann"], "9.2.0");
    assert_eq!(report["arch"], std::env::consts::ARCH);
}
