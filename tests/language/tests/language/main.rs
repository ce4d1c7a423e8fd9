//! The generated code of this crate's specs, on the host and through the C ABI.

mod bounded;
mod composed;
mod families;
mod format_1;
mod format_2;
mod long_lists;

use std::fmt::Debug;

use ascend_ops::golden::{Standard, Trial, Verdict, cases};
use ascend_ops::op::{Operator, Registry};
use ascend_ops::{DType, Device, Result, Tensor};
use ascend_ops_emulator::{Builder, Emulator, Release};

fn builder() -> Builder {
    let package = ascend_ops_language_tests::for_each_entry_point!(ascend_ops_emulator::package);
    Emulator::builder().custom_package(package)
}

fn emulated() -> Device {
    playing(Release::default())
}

fn playing(release: Release) -> Device {
    let emulator = builder().release(release).build().unwrap();
    emulator.device(0).unwrap()
}

fn devices() -> [Device; 3] {
    [Device::reference(), Device::cpu(), emulated()]
}

fn tensor(device: &Device, dtype: DType, shape: &[usize], values: &[f64]) -> Tensor {
    Tensor::from_f64(device, dtype, shape, values).unwrap()
}

fn vector(device: &Device, dtype: DType, values: &[f64]) -> Tensor {
    tensor(device, dtype, &[values.len()], values)
}

#[track_caller]
fn assert_holds(tensor: &Tensor, dtype: DType, values: &[f64]) {
    let actual = (tensor.dtype(), tensor.to_f64().unwrap());
    assert_eq!(actual, (dtype, values.to_vec()), "on {}", tensor.device());
}

#[track_caller]
fn assert_says(result: Result<impl Debug>, phrase: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(phrase), "no {phrase:?} in: {message}");
}

/// How `device` does on each valid sample call of `op`.
fn verdicts(op: &Operator, device: &Device) -> Vec<(Verdict, String)> {
    let registry = Registry::default().with(ascend_ops_language_tests::ops::ALL);
    let cases = cases(&registry, op).unwrap();
    let valid = cases.iter().filter(|case| case.refusal().is_none());
    let outcomes = valid.map(|case| {
        let outcome = Trial::new(case, 0).unwrap().run(device, &Standard::cpu());
        (outcome.verdict, format!("{case}: {outcome}"))
    });
    outcomes.collect()
}

#[track_caller]
fn assert_passes_check(op: &Operator) {
    for device in devices() {
        let verdicts = verdicts(op, &device);
        assert!(!verdicts.is_empty());
        for (verdict, words) in verdicts {
            assert_eq!(verdict, Verdict::Agreed, "on {device}: {words}");
        }
    }
}
