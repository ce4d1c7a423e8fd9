//! When operators are composed, and what that costs. `tests/golden` has their values.

use ascend_ops::DType::{BF16, F8E4M3, F32};
use ascend_ops::golden;
use ascend_ops::op::{Composition, OpErrorKind, Registry, Support, Value};
use ascend_ops::ops::{self, add_rms_norm_dynamic_quant as fused, mhc_post, mhc_sinkhorn};
use ascend_ops::{Device, Error, Result, Tensor};
use ascend_ops_emulator::Release;

use crate::support::*;

fn post(device: &Device, width: usize) -> Result<mhc_post::Outputs> {
    let x = varied(device, BF16, &[2, 4, width], 1);
    let h_res = varied(device, F32, &[2, 4, 4], 2);
    let h_out = varied(device, BF16, &[2, width], 3);
    let h_post = varied(device, F32, &[2, 4], 4);
    mhc_post::call(
        device,
        &x,
        Some(&h_res),
        &h_out,
        &h_post,
        &Default::default(),
    )
}

#[test]
fn an_entry_point_is_preferred_and_keeps_its_limits() -> Result<()> {
    let (emulator, device) = emulated(|builder| builder);
    assert_eq!(mhc_post::OPERATOR.support(&device)?, Support::Native);
    post(&device, 128)?;
    assert_eq!(launched(&emulator), ["aclnnMhcPost"]);
    assert_refused(post(&device, 20), &["a multiple of 128"]);

    // The first of these calls is of a kind that has just gone to the entry point.
    let composing = device.with_composition(Composition::Always);
    for width in [128, 20] {
        let expected = values(&post(&Device::reference(), width)?.y);
        assert_close(&values(&post(&composing, width)?.y), &expected, 0.02);
        assert!(!launched(&emulator).contains(&"aclnnMhcPost"));
    }
    Ok(())
}

#[test]
fn a_missing_entry_point_is_composed_unless_that_is_forbidden() -> Result<()> {
    let (_emulator, device) = emulated(|builder| builder.release(Release::V8_5));
    assert_eq!(mhc_post::OPERATOR.support(&device)?.to_string(), "composed");
    mhc_post::OPERATOR.probe(&device)?;
    post(&device, 20)?;
    let forbidding = device.with_composition(Composition::Never);
    assert_refused(mhc_post::OPERATOR.probe(&forbidding), &["aclnnMhcPost"]);
    assert_refused(post(&forbidding, 128), &["aclnnMhcPost"]);
    assert_refused(post(&forbidding.new_stream()?, 128), &["aclnnMhcPost"]);
    Ok(())
}

#[test]
fn a_part_that_the_chip_lacks_is_named_and_nothing_is_written() -> Result<()> {
    let (_emulator, device) = emulated(|builder| builder.release(Release::V8_1));
    let x = varied(&device, BF16, &[2, 8], 1);
    let gamma = varied(&device, BF16, &[8], 2);
    // In this release no entry point takes `beta`.
    let options = fused::Options::new().beta(&gamma).y_dtype(F8E4M3);
    let mut outputs = fused::infer(&x, &x, &gamma, &options)?.zeros_on(&device)?;
    let refused = fused::call_into(&device, &x, &x, &gamma, &options, &mut outputs);
    assert!(
        matches!(&refused, Err(Error::Op(error)) if matches!(error.kind, OpErrorKind::PartRefused { .. }))
    );
    assert_refused(
        refused,
        &[
            "npu_add_rms_norm_dynamic_quant",
            "composed",
            "aclnnCast on the A2",
            "f8e4m3",
        ],
    );
    assert_eq!(values(&outputs.x_out), [0.0; 16]);
    assert_eq!(values(&outputs.scale1), [0.0; 2]);
    Ok(())
}

#[test]
fn rows_that_are_zero_or_not_finite_are_quantised_as_documented() -> Result<()> {
    let device = npu().with_composition(Composition::Always);
    let nan = f64::NAN;
    let inf = f64::INFINITY;
    let x1 = tensor(
        &device,
        BF16,
        &[4, 2],
        &[0.0, 0.0, nan, 1.0, 1.0, -inf, 1.0, -4.0],
    );
    let x2 = Tensor::zeros(&device, BF16, &[4, 2])?;
    let gamma = tensor(&device, BF16, &[2], &[1.0, 1.0]);
    let outputs = fused::call(&device, &x1, &x2, &gamma, &Default::default())?;
    assert_eq!(outputs.y1.to_vec::<i8>()?, [0, 0, 0, 0, 0, 0, 32, -127]);
    let scales = values(&outputs.scale1);
    assert!(
        scales[0] == 1.0 && scales[1].is_nan() && scales[2].is_nan(),
        "{scales:?}"
    );
    Ok(())
}

#[test]
fn a_prepared_call_reads_its_arguments_when_it_is_submitted() -> Result<()> {
    let (emulator, device) = emulated(|builder| builder);
    let mut x = varied(&device, F32, &[1, 4, 4], 1);
    let options = mhc_sinkhorn::Options::new().num_iters(2);
    let mut outputs = mhc_sinkhorn::infer(&x, &options)?.zeros_on(&device)?;
    let mut prepare = || mhc_sinkhorn::prepare(&device, &x, &options, &mut outputs);
    // SAFETY: this thread outlives the result.
    assert_refused(
        unsafe { prepare()?.unwrap().detach() },
        &["composed", "cannot be detached"],
    );
    let launch = prepare()?.unwrap();
    assert_eq!(launched(&emulator), [""; 0]);
    x.copy_from(&Tensor::zeros(&device, F32, &[1, 4, 4])?)?;
    launch.submit()?;
    assert_close(&values(&outputs.y), &[0.25; 16], 1e-5);
    Ok(())
}

#[test]
fn the_parts_run_on_the_stream_of_the_call() -> Result<()> {
    let (emulator, first) = emulated(|builder| builder);
    let second = first.new_stream()?;
    let x = varied(&first, F32, &[1, 4, 4], 1);
    mhc_sinkhorn::call(&second, &x, &Default::default())?;
    let queued = emulator.counts().queued;
    first.synchronize()?;
    assert!(emulator.counts().queued + 5 > queued && queued > 100);
    second.synchronize()?;
    assert_eq!(emulator.counts().queued, 0);
    Ok(())
}

#[test]
fn saved_buffers_do_not_pass_between_a_kernel_and_a_composition() -> Result<()> {
    let saving = mhc_sinkhorn::Options::new().out_flag(1);
    let (_emulator, device) = emulated(|builder| builder.soc("950").hide("aclnnMhcSinkhorn"));
    let x = varied(&device, F32, &[1, 4, 4], 1);
    mhc_sinkhorn::call(&device, &x, &Default::default())?;
    assert_refused(
        mhc_sinkhorn::call(&device, &x, &saving),
        &["shares no saved buffers"],
    );

    let (_emulator, device) =
        emulated(|builder| builder.soc("950").hide("aclnnMhcSinkhornBackward"));
    let x = varied(&device, F32, &[1, 4, 4], 1);
    let saved = mhc_sinkhorn::call(&device, &x, &saving)?;
    let (norm, sum) = saved.norm_out.zip(saved.sum_out).unwrap();
    let backward = ops::mhc_sinkhorn_backward::call(&device, &x, &norm, &sum, &Default::default());
    assert_refused(backward, &["shares no saved buffers"]);
    Ok(())
}

#[test]
fn more_steps_than_are_saved_at_once() -> Result<()> {
    let saved = |device: &Device| {
        let x = varied(device, F32, &[2, 3, 3], 1);
        mhc_sinkhorn::call(
            device,
            &x,
            &mhc_sinkhorn::Options::new().num_iters(70).out_flag(1),
        )
    };
    let composed = saved(&npu().with_composition(Composition::Always))?;
    let expected = saved(&Device::reference())?;
    assert_close(
        &values(&composed.norm_out.unwrap()),
        &values(&expected.norm_out.unwrap()),
        1e-5,
    );
    assert_close(
        &values(&composed.sum_out.unwrap()),
        &values(&expected.sum_out.unwrap()),
        1e-5,
    );
    Ok(())
}

#[test]
fn each_takes_the_launches_that_the_manual_gives_and_never_waits() -> Result<()> {
    let (emulator, device) = emulated(|builder| builder);
    let device = device.with_composition(Composition::Always);
    let tokens = Value::Ints(&[3]);
    let mut rows = Vec::new();
    for op in ops::ALL.iter().filter(|op| op.has_composition()) {
        let mut settings = vec![("tokens", tokens), ("N", Value::Int(4))];
        match op.module {
            "add_rms_norm_dynamic_quant" => settings = vec![("rows", tokens), ("D", Value::Int(8))],
            "convert_weight_to_int4pack" => settings = vec![("rows", tokens), ("C", Value::Int(8))],
            "mhc_sinkhorn" | "mhc_sinkhorn_backward" => settings.push(("out_flag", Value::Int(1))),
            _ => settings.push(("C", Value::Int(8))),
        }
        if op.module.contains("clamp") {
            settings.extend([
                ("clamp_min", Value::Float(-1.0)),
                ("clamp_max", Value::Float(1.0)),
            ]);
        }
        let cases = golden::cases_of_size(&Registry::builtin(), op, &settings, &["h_res"])?;
        let arguments = cases[0].arguments(&device, 0)?;
        launched(&emulator);
        let before = emulator.counts().launches;
        op.call(&device, &arguments.values())?;
        let calls = emulator.take_calls();
        let is_round_trip = |name: &&&str| name.contains("Synchronize") || **name == "aclrtMemcpy";
        assert_eq!(calls.iter().find(is_round_trip), None, "{}", op.id);
        let launches = emulator.counts().launches - before;
        rows.push(format!("| `{}` | {launches} |", op.id));
    }
    let table = rows.join("\n");
    assert!(
        include_str!("../../docs/composed.md").contains(&table),
        "docs/composed.md should have:\n{table}"
    );
    Ok(())
}
