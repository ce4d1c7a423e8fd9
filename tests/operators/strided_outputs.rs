//! Outputs with gaps between their rows, which some aclnn functions would write over.

use ascend_ops::DType::F32;
use ascend_ops::ops::{add_rms_norm, rms_norm};
use ascend_ops::runtime::{AclArg, EntrySymbol, Launch};
use ascend_ops::{Device, Result, Tensor, phase_one};
use ascend_ops_emulator::{Release, Rule};

use crate::support::*;

const UNTOUCHED: [f64; 6] = [9.0; 6];
const WRITTEN: [f64; 6] = [2.0, -3.0, 9.0, -2.0, 3.0, 9.0];

/// An RMSNorm whose `y` is the first two columns of `buffer`.
struct Norm {
    x: Tensor,
    gamma: Tensor,
    buffer: Tensor,
    outputs: rms_norm::Outputs,
}

impl Norm {
    fn new(device: &Device) -> Self {
        let buffer = tensor(device, F32, &[2, 3], &UNTOUCHED);
        let rstd = Tensor::zeros(device, F32, &[2, 1]).unwrap();
        Self {
            x: tensor(device, F32, &[2, 2], &[4.0, -4.0, -8.0, 8.0]),
            gamma: tensor(device, F32, &[2], &[2.0, 3.0]),
            outputs: rms_norm::Outputs::new(buffer.narrow(1, 0, 2).unwrap(), rstd),
            buffer,
        }
    }
}

#[test]
fn the_emulator_reports_a_strided_output_that_would_be_written_densely() {
    static RMS_NORM: EntrySymbol = EntrySymbol::new("aclnnRmsNorm");
    let (emulator, device) = emulated(|builder| builder);
    let norm = Norm::new(&device);
    let args = [
        AclArg::Input(&norm.x),
        AclArg::Input(&norm.gamma),
        AclArg::F64(0.0),
        AclArg::Output(&norm.outputs.y),
        AclArg::Output(&norm.outputs.rstd),
    ];
    // SAFETY: the prototype is the header's, and even a dense `y` lies inside its buffer.
    let launch = unsafe { device.launch(&RMS_NORM, phase_one!(ptr, ptr, f64, ptr, ptr), &args) };
    assert_refused(launch, &["`y` is strided", "strided-output"]);
    assert_eq!(emulator.misuses()[0].rule, Rule::StridedOutput);
}

#[test]
fn a_call_copies_it_out_of_a_temporary_without_waiting() {
    let (emulator, device) = emulated(|builder| builder);
    let mut norm = Norm::new(&device);
    let options = rms_norm::Options::new().epsilon(0.0);
    let waits = emulator.counts().synchronizations;
    // The second call is one whose checks could have been remembered.
    for _ in 0..2 {
        rms_norm::call_into(&device, &norm.x, &norm.gamma, &options, &mut norm.outputs).unwrap();
        assert_eq!(launched(&emulator), ["aclnnRmsNorm", "aclnnInplaceCopy"]);
    }
    assert_eq!(emulator.counts().synchronizations, waits);
    assert_eq!(values(&norm.buffer), WRITTEN);
    assert_eq!(emulator.misuses(), []);
}

#[test]
fn a_prepared_launch_includes_the_copy() {
    let ways: [fn(&Device, Launch) -> Result<()>; 3] = [
        |_, launch| launch.submit(),
        |device, launch| {
            let size = launch.workspace_size();
            launch.submit_with(&mut Tensor::zeros(device, ascend_ops::DType::U8, &[size])?)
        },
        // SAFETY: it is submitted on this thread.
        |_, launch| unsafe { launch.detach() }?.submit(),
    ];
    for submit in ways {
        let (emulator, device) = emulated(|builder| builder);
        let mut norm = Norm::new(&device);
        let options = rms_norm::Options::new().epsilon(0.0);
        let launch = rms_norm::prepare(&device, &norm.x, &norm.gamma, &options, &mut norm.outputs);
        assert_eq!(values(&norm.buffer), UNTOUCHED);
        submit(&device, launch.unwrap().unwrap()).unwrap();
        assert_eq!(values(&norm.buffer), WRITTEN);
        assert_eq!(emulator.misuses(), []);
    }
}

#[test]
fn there_is_no_temporary_in_a_release_that_honours_the_strides() {
    for (release, expected) in [
        (Release::V8_5, &["aclnnAddRmsNorm", "aclnnInplaceCopy"][..]),
        (Release::V9_1, &["aclnnAddRmsNorm"]),
    ] {
        let (emulator, device) = emulated(|builder| builder.release(release));
        let norm = Norm::new(&device);
        let zeros = Tensor::zeros(&device, F32, &[2, 2]).unwrap();
        let sum = Tensor::zeros(&device, F32, &[2, 2]).unwrap();
        let mut outputs = add_rms_norm::Outputs::new(norm.outputs.y, norm.outputs.rstd, sum);
        let options = add_rms_norm::Options::new().epsilon(0.0);
        add_rms_norm::call_into(
            &device,
            &norm.x,
            &zeros,
            &norm.gamma,
            &options,
            &mut outputs,
        )
        .unwrap();
        assert_eq!(launched(&emulator), expected);
        assert_eq!(values(&norm.buffer), WRITTEN);
    }
}
