//! Devices to test on, and a launch whose result is known exactly.

use std::env;
use std::fmt::Debug;

use ascend_ops::ops::add_rms_norm_dynamic_quant::{self as fused, Options, Outputs};
use ascend_ops::runtime::Cann;
use ascend_ops::{DType, Device, Error, Result, Tensor};
use ascend_ops_emulator::{Builder, Emulator};

pub const SHAPE: [usize; 2] = [4, 32];
pub const NUMEL: usize = SHAPE[0] * SHAPE[1];
pub const PHASE_ONE: &str = "aclnnAddRmsNormDynamicQuantV2GetWorkspaceSize";
pub const PHASE_TWO: &str = "aclnnAddRmsNormDynamicQuantV2";

/// Runs `test` on the NPU under test.
pub fn on_npu(test: impl FnOnce(&Device) -> Result<()>) {
    match env::var("ASCEND_OPS_TEST_DEVICE") {
        Ok(name) if name != "emulator" => {
            let device = ascend_ops_emulator::open_device(&name).unwrap();
            test(&device).and_then(|()| device.synchronize()).unwrap();
        }
        _ => on_emulator(|_, device| test(device)),
    }
}

/// Runs `test` on the CPU, then on the NPU under test.
pub fn everywhere(test: impl Fn(&Device) -> Result<()>) {
    test(&Device::cpu()).unwrap();
    on_npu(test);
}

pub fn on_emulator(test: impl FnOnce(&Emulator, &Device) -> Result<()>) {
    with_cann(Emulator::builder(), |emulator, cann| {
        test(emulator, &cann.device(0)?)
    });
}

/// Runs `test`, and then demands that it broke no rule of CANN and left nothing behind.
pub fn with_cann(builder: Builder, test: impl FnOnce(&Emulator, &Cann) -> Result<()>) {
    let emulator = builder.build().unwrap();
    test(&emulator, &Cann::from_resolver(emulator.clone()).unwrap()).unwrap();
    assert_eq!(emulator.misuses(), []);
    assert_eq!(leftovers(&emulator), 0, "{:?}", emulator.counts());
}

/// The objects that are still live, or that only the end of their context released.
pub fn leftovers(emulator: &Emulator) -> usize {
    let counts = emulator.counts();
    let runtime =
        counts.contexts + counts.streams + counts.events + counts.graphs + counts.reclaimed;
    let memory = counts.device_allocations + counts.pinned_allocations;
    runtime + memory + counts.communicators + counts.descriptors + counts.executors
}

/// A C function of the emulator that the library's table lacks.
///
/// # Safety
///
/// `F` is its prototype.
pub unsafe fn function<F: Copy>(emulator: &Emulator, name: &str) -> F {
    // SAFETY: the caller promises that `F` is a pointer to a function of this prototype.
    unsafe { std::mem::transmute_copy(&emulator.function(name).unwrap()) }
}

/// An f16 matrix that holds one value. Whole numbers up to 2048 add up exactly.
pub fn filled(device: &Device, value: f64) -> Result<Tensor> {
    Tensor::from_f64(device, DType::F16, &SHAPE, &[value; NUMEL])
}

/// The one value that `tensor` holds.
pub fn value_of(tensor: &Tensor) -> Result<f64> {
    let values = tensor.to_f64()?;
    assert!(values.iter().all(|value| *value == values[0]), "{values:?}");
    Ok(values[0])
}

/// Adds matrices through the fused quantiser, whose `x_out` is their sum.
pub struct Adder {
    pub gamma: Tensor,
}

impl Adder {
    pub fn new(device: &Device) -> Result<Self> {
        let gamma = Tensor::from_f64(device, DType::F16, &SHAPE[1..], &[1.0; SHAPE[1]])?;
        Ok(Self { gamma })
    }

    pub fn add(&self, device: &Device, left: &Tensor, right: &Tensor) -> Result<Tensor> {
        Ok(fused::call(device, left, right, &self.gamma, &Options::new())?.x_out)
    }

    pub fn outputs(&self, device: &Device, like: &Tensor) -> Result<Outputs> {
        fused::infer(like, like, &self.gamma, &Options::new())?.zeros_on(device)
    }

    pub fn add_into(
        &self,
        device: &Device,
        [left, right]: [&Tensor; 2],
        outputs: &mut Outputs,
    ) -> Result<()> {
        fused::call_into(device, left, right, &self.gamma, &Options::new(), outputs)
    }

    pub fn prepare(
        &self,
        device: &Device,
        [left, right]: [&Tensor; 2],
        outputs: &mut Outputs,
    ) -> Result<ascend_ops::runtime::Launch> {
        let launch = fused::prepare(device, left, right, &self.gamma, &Options::new(), outputs)?;
        Ok(launch.expect("there are rows"))
    }
}

/// The status in an error of CANN's.
pub fn status(error: &Error) -> Option<i32> {
    match error {
        Error::Acl { code, .. } => *code,
        _ => None,
    }
}

#[track_caller]
pub fn assert_says<T: Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "`{message}` lacks `{part}`");
    }
}
