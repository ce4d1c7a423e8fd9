//! The crate does with today's code what it did with the release.
//!
//! One test loads an example, which `cargo test` builds only if no target is named.

use std::fs;
use std::path::Path;
use std::process::Command;

use ascend_ops::{DType, Device, Tensor};
use ascend_ops_codegen::Specs;
use own_ops::ops::{expressions, later_expressions, weigh};

const COMMAND: &str = env!("CARGO_BIN_EXE_own-ops");

#[track_caller]
fn expect(status: i32, phrase: &str, command: &mut Command) {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

/// The command on a CANN that is this library, a path in cargo's folder for the profile.
fn on_library(library: &str, flags: &[&str]) -> Command {
    let mut command = Command::new(COMMAND);
    command.args(["emulate", "--library"]);
    command.arg(Path::new(COMMAND).with_file_name(library));
    command.args(flags).args(["--", COMMAND]);
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

#[test]
fn every_expression_means_the_same() {
    let device = Device::reference();
    let x = Tensor::from_f64(&device, DType::F16, &[2, 3], &[0.0; 6]).unwrap();
    let infer = |counts: [i32; 3]| {
        let counts = Tensor::from_slice(&device, &counts, &[3]).unwrap();
        expressions::infer(
            &x,
            &counts,
            &[x.clone(), counts.clone()],
            &expressions::Options::new(),
        )
    };
    assert_eq!(infer([1, 2, 4]).unwrap().out.shape(), [3, 2]);
    let broken = infer([2, 1, 4]).unwrap_err().to_string();
    assert!(broken.contains("elements"), "{broken}");
}

#[test]
fn every_later_expression_means_the_same() {
    let device = Device::reference();
    let x = Tensor::from_f64(&device, DType::F16, &[2, 3], &[0.0; 6]).unwrap();
    let table = Tensor::from_slice(&device, &[1, 2, 4], &[1, 3]).unwrap();
    let infer = |mask: [f64; 4]| {
        let mask = Tensor::from_f64(&device, DType::Bool, &[2, 2], &mask).unwrap();
        later_expressions::infer(&x, &table, &mask, &later_expressions::Options::new())
    };
    assert_eq!(infer([0.0, 1.0, 0.0, 0.0]).unwrap().out.shape(), [2, 3]);
    let broken = infer([0.0, 1.0, 0.0, 1.0]).unwrap_err().to_string();
    assert!(broken.contains("masks"), "{broken}");
}

#[test]
fn a_wrapper_reaches_its_reference() {
    let device = Device::cpu();
    let x = Tensor::from_slice(&device, &[1.0_f32, 2.0, 3.0, 4.0], &[2, 2]).unwrap();
    let weight = Tensor::from_slice(&device, &[10.0_f32, -1.0], &[2]).unwrap();
    let outputs = weigh::call(&device, &x, &weight, &weigh::Options::new().gain(0.5)).unwrap();
    assert_eq!(outputs.y.to_vec::<f32>().unwrap(), [5.0, -1.0, 15.0, -2.0]);
    assert!(outputs.saved.is_none());
}

#[test]
fn the_samples_pass_on_the_cpu_and_the_emulator() {
    let check = |arguments: &str| {
        let mut command = Command::new(COMMAND);
        expect(0, "weigh_columns", command.args(arguments.split(' ')));
    };
    check("check weigh_columns weigh_backward tally_ stretch --device cpu");
    check("check weigh_columns --device emulator,emulator:950");
}

#[test]
fn the_exported_operator_is_found_by_the_loader() {
    let check = ["check", "weigh_columns", "--device", "npu:0"];
    let mut own = on_library("examples/libown_opapi.so", &["--custom-operators"]);
    expect(0, "weigh_columns", own.args(check));
    let mut plain = on_library("deps/libascend_ops_cann.so", &[]);
    expect(2, "custom operator package", plain.args(check));
}

/// The built-in function has another prototype, so a call that reached it would fail.
#[test]
fn a_c_name_that_is_now_built_in_is_still_the_crates() {
    let mut linked = Command::new(COMMAND);
    linked.args(["check", "rope", "--device", "emulator"]);
    expect(0, "0 unsupported, 0 failed", &mut linked);
    let mut loaded = on_library("examples/libown_opapi.so", &["--custom-operators"]);
    loaded.args(["check", "rope", "--device", "npu:0"]);
    expect(0, "0 unsupported, 0 failed", &mut loaded);
}

/// If unknown words were skipped, the language could lose one and this crate would still build.
#[test]
fn a_key_or_a_function_that_the_language_lacks_fails_the_build() {
    for (file, known, unknown) in [
        ("weigh_backward.yaml", "idle:", "idles:"),
        ("weigh_backward.yaml", "summed:", "sums:"),
        ("every_type.yml", "library:", "libraries:"),
        ("tally.yaml", "fill:", "fills:"),
        ("expressions.yaml", "wrap(", "wraps("),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let spec = fs::read_to_string(Path::new("op_specs").join(file)).unwrap();
        fs::write(folder.path().join(file), spec.replace(known, unknown)).unwrap();
        let error = Specs::read(folder.path()).unwrap_err().to_string();
        assert!(
            error.contains(unknown.trim_end_matches([':', '('])),
            "{error}"
        );
    }
}

/// In a build of its own, where the library has only its default features.
#[test]
fn types_are_still_inferred() {
    let mut check = Command::new(env!("CARGO"));
    check.args(["check", "--locked", "--lib", "--features", "inference"]);
    expect(0, "", &mut check);
}
