//! Which C function a call reaches, and what it says when there is none.

use ascend_ops::DType::{BF16, F16, F32, F64, I8, I64, Int4};
use ascend_ops::op::{Composition, OpErrorKind, Support};
use ascend_ops::ops::{self, add_rms_norm_dynamic_quant as fused};
use ascend_ops::{Chip, Device, Error, Tensor};
use ascend_ops_emulator::Release;

use crate::support::*;

#[test]
fn an_old_cann_serves_what_the_first_quantiser_can_express() {
    let (emulator, device) = emulated(|builder| builder.release(Release::V8_1));
    let device = device.with_composition(Composition::Never);
    let x = varied(&device, BF16, &[2, 8], 1);
    let ones = built(&device, BF16, &[8], |_| 1.0);
    let on_host = |tensor: &Tensor| tensor.to(&Device::cpu()).unwrap();
    let expected = fused::call(
        &Device::reference(),
        &on_host(&x),
        &on_host(&x),
        &on_host(&ones),
        &Default::default(),
    )
    .unwrap();
    let plain = fused::Options::new();
    let both = plain.smooth_scale1(&ones).smooth_scale2(&ones);
    for options in [
        plain,
        plain.output_mask(&[true, false]),
        both,
        both.output_mask(&[true, true]),
    ] {
        let out = fused::call(&device, &x, &x, &ones, &options).unwrap();
        assert_eq!(values(&out.y1), values(&expected.y1));
        assert_eq!(launched(&emulator), ["aclnnAddRmsNormDynamicQuant"]);
    }
    for options in [
        plain.beta(&ones),
        plain.y_dtype(Int4),
        plain.output_mask(&[true, true]),
        plain.output_mask(&[false, true]),
    ] {
        assert_refused(
            fused::call(&device, &x, &x, &ones, &options),
            &["aclnnAddRmsNormDynamicQuantV2", "searched"],
        );
    }
    assert_eq!(emulator.misuses(), []);
}

#[test]
fn the_matmul_takes_v5_or_else_v4() {
    for (release, expected) in [
        (Release::V9_1, "aclnnQuantMatmulV5"),
        (Release::V8_1, "aclnnQuantMatmulV4"),
    ] {
        let (emulator, device) = emulated(|builder| builder.release(release));
        let x1 = tensor(&device, I8, &[2, 1], &[1.0, 1.0]);
        let x2 = tensor(&device, I8, &[1, 2], &[1.0, 1.0]);
        // The two take these scales in opposite orders.
        let per_token = tensor(&device, F32, &[2], &[1.0, 2.0]);
        let per_channel = tensor(&device, F32, &[2], &[3.0, 5.0]);
        let options = ops::quant_matmul::Options::new()
            .pertoken_scale(&per_token)
            .output_dtype(F16);
        let out = ops::quant_matmul::call(&device, &x1, &x2, &per_channel, &options)
            .unwrap()
            .out;
        assert_eq!(values(&out), [3.0, 5.0, 6.0, 10.0]);
        assert_eq!(launched(&emulator), [expected]);
    }
}

#[test]
fn repeat_interleave_has_five() {
    let (emulator, device) = emulated(|builder| builder);
    let x = varied(&device, F16, &[2], 1);
    let repeats = tensor(&device, I64, &[2], &[1.0, 2.0]);
    for dim in [None, Some(0)] {
        ops::repeat_interleave::call(
            &device,
            &x,
            &repeats,
            &ops::repeat_interleave::Options::new().dim(dim),
        )
        .unwrap();
        ops::repeat_interleave_int::call(
            &device,
            &x,
            2,
            &ops::repeat_interleave_int::Options::new().dim(dim),
        )
        .unwrap();
    }
    ops::repeat_interleave_indices::call(&device, &repeats, &Default::default()).unwrap();
    let suffixes = ["", "Int", "WithDim", "IntWithDim", "Tensor"];
    assert_eq!(
        launched(&emulator),
        suffixes.map(|suffix| format!("aclnnRepeatInterleave{suffix}"))
    );
}

#[test]
fn an_operator_that_the_chip_lacks_names_the_chips_that_have_it() {
    let (_emulator, device) = emulated(|builder| builder);
    let device = device.with_composition(Composition::Never);
    let Err(Error::Op(error)) = ops::mhc_sinkhorn::OPERATOR.probe(&device) else {
        panic!("the probe must say no")
    };
    assert!(
        matches!(&error.kind, OpErrorKind::UnsupportedChip { chip: Chip::A2, chips, .. } if chips == &[Chip::Ascend950])
    );
    let x = varied(&device, F32, &[1, 4, 4], 1);
    assert_refused(
        ops::mhc_sinkhorn::call(&device, &x, &Default::default()),
        &["npu_mhc_sinkhorn", "A2", "runs on the 950"],
    );
    ops::mhc_post::OPERATOR.probe(&device).unwrap();
}

#[test]
fn the_kernels_of_the_clamp_pair_need_a_custom_package() {
    for op in [
        &ops::mhc_pre_clamp_sinkhorn::OPERATOR,
        &ops::mhc_pre_clamp_sinkhorn_backward::OPERATOR,
    ] {
        let (_emulator, stock) = emulated(|builder| builder);
        assert_refused(
            op.probe(&stock.with_composition(Composition::Never)),
            &[
                "aclnnMhcPreClampSinkhorn",
                "custom operator package",
                "searched",
            ],
        );
        let (_emulator, extended) = emulated(|builder| builder.custom_operators(true));
        assert_eq!(op.support(&extended).unwrap(), Support::Native);
    }
}

#[test]
fn a_dtype_that_the_chip_lacks_is_refused_on_the_host() {
    let options = ops::repeat_interleave_int::Options::new().dim(1);
    let repeated = |device| {
        ops::repeat_interleave_int::call(
            device,
            &tensor(device, F64, &[2, 2], &[1.0, 2.0, 3.0, 4.0]),
            2,
            &options,
        )
    };
    let cpu = Device::cpu();
    let (emulator, device) = emulated(|builder| builder);
    assert_eq!(
        values(&repeated(&cpu).unwrap().out),
        [1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0]
    );
    assert_refused(
        repeated(&device),
        &["`self`", "f16, bf16, f32, bool", "got f64"],
    );
    assert!(
        !emulator
            .take_calls()
            .iter()
            .any(|call| call.contains("RepeatInterleave"))
    );
}

#[test]
fn no_rows_means_no_launch() {
    let (emulator, device) = emulated(|builder| builder);
    let x = tensor(&device, BF16, &[0, 4096], &[]);
    let gamma = varied(&device, BF16, &[4096], 1);
    let out = fused::call(&device, &x, &x, &gamma, &Default::default()).unwrap();
    assert_eq!(
        [out.y1.shape(), out.scale1.shape(), out.y2.shape()],
        [&[0, 4096][..], &[0], &[]]
    );

    let rstd = ops::rms_norm::call(&device, &x, &gamma, &Default::default())
        .unwrap()
        .rstd;
    let grads =
        ops::rms_norm_backward::call(&device, &x, &x, &gamma, &rstd, &Default::default()).unwrap();
    assert_eq!(values(&grads.dgamma), [0.0; 4096]);
    assert_eq!(launched(&emulator), [""; 0]);
}

#[test]
fn a_prepared_launch_runs_when_it_is_submitted() {
    let device = npu();
    let x = tensor(&device, F32, &[1, 2], &[20.0, 3.0]);
    let mut out = ops::swiglu::Outputs::new(tensor(&device, F32, &[1, 1], &[-1.0]));
    let launch = ops::swiglu::prepare(&device, &x, &Default::default(), &mut out)
        .unwrap()
        .unwrap();
    assert_eq!(values(&out.out), [-1.0]);
    launch.submit().unwrap();
    assert_close(&values(&out.out), &[60.0], 1e-4);
}

#[test]
fn only_the_unchecked_forms_leave_values_on_the_device_unread() {
    let (emulator, device) = emulated(|builder| builder);
    let repeats = tensor(&device, I64, &[2], &[1.0, 2.0]);
    let options = ops::repeat_interleave_indices::Options::new().output_size(3);
    let mut out =
        ops::repeat_interleave_indices::Outputs::new(Tensor::zeros(&device, I64, &[3]).unwrap());
    assert_refused(
        ops::repeat_interleave_indices::prepare(&device, &repeats, &options, &mut out).map(drop),
        &["_unchecked"],
    );

    let before = emulator.counts().synchronizations;
    // SAFETY: the repeats add up to 3.
    unsafe {
        ops::repeat_interleave_indices::call_into_unchecked(&device, &repeats, &options, &mut out)
    }
    .unwrap();
    assert_eq!(emulator.counts().synchronizations, before);
    assert_eq!(values(&out.out), [0.0, 1.0, 1.0]);
}
