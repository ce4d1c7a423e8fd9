//! The devices and tensors that these tests share.

use std::fmt::Debug;

use ascend_ops::{DType, Device, Result, Tensor};
use ascend_ops_emulator::{Builder, Emulator};

pub fn npu() -> Device {
    let name = std::env::var("ASCEND_OPS_TEST_DEVICE").unwrap_or_else(|_| "emulator".into());
    ascend_ops_emulator::open_device(&name).unwrap()
}

pub fn hosts() -> [Device; 2] {
    [Device::reference(), Device::cpu()]
}

pub fn devices() -> [Device; 3] {
    [Device::reference(), Device::cpu(), npu()]
}

pub fn emulated(configure: impl FnOnce(Builder) -> Builder) -> (Emulator, Device) {
    let emulator = configure(Emulator::builder().record_calls(true))
        .build()
        .unwrap();
    let device = emulator.device(0).unwrap();
    (emulator, device)
}

/// The second phases that were called since the last time.
pub fn launched(emulator: &Emulator) -> Vec<&'static str> {
    let calls = emulator.take_calls().into_iter();
    calls
        .filter(|name| {
            name.starts_with("aclnn") && !name.ends_with("GetWorkspaceSize") && *name != "aclnnInit"
        })
        .collect()
}

pub fn tensor(device: &Device, dtype: DType, shape: &[usize], values: &[f64]) -> Tensor {
    Tensor::from_f64(device, dtype, shape, values).unwrap()
}

pub fn built(
    device: &Device,
    dtype: DType,
    shape: &[usize],
    value: impl Fn(usize) -> f64,
) -> Tensor {
    let values: Vec<_> = (0..shape.iter().product()).map(value).collect();
    tensor(device, dtype, shape, &values)
}

/// Values between -1 and 1 with no pattern that an index error would keep.
pub fn varied(device: &Device, dtype: DType, shape: &[usize], seed: usize) -> Tensor {
    built(device, dtype, shape, |index| {
        (((index + 31 * seed) as f64).powi(2) * 0.37 + 1.0).sin()
    })
}

pub fn values(tensor: &Tensor) -> Vec<f64> {
    tensor.to_f64().unwrap()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = actual.len() == expected.len()
        && actual
            .iter()
            .zip(expected)
            .all(|(a, e)| (a - e).abs() <= tolerance);
    assert!(
        close,
        "expected {expected:?} within {tolerance}, got {actual:?}"
    );
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "expected {parts:?} in: {message}"
    );
}
