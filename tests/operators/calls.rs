//! What holds for a call of any operator.

use ascend_ops::DType::{BF16, F16, F32, F64};
use ascend_ops::op::{Registry, Value};
use ascend_ops::ops::{self, add_rms_norm, rms_norm};
use ascend_ops::{Device, Tensor};

use crate::support::*;

#[test]
fn every_operator_names_a_missing_argument() {
    for op in ops::ALL {
        assert_refused(
            op.infer(&op.defaults()),
            &[op.name, &format!("`{}` is required", op.args[0].name)],
        );
        assert_refused(op.infer(&[]), &[op.name, "arguments, got 0"]);
    }
    let x = Tensor::meta(F16, &[2, 4]).unwrap();
    let call = |gamma, epsilon| rms_norm::OPERATOR.infer(&[Value::Tensor(&x), gamma, epsilon]);
    assert_refused(
        call(Value::None, Value::Float(1e-6)),
        &["npu_rms_norm: `gamma` is required"],
    );
    assert_refused(
        call(Value::Tensor(&x), Value::Str("small")),
        &["`epsilon` must be a number, got small"],
    );
    assert_refused(
        call(Value::Tensor(&x), Value::Float(f64::NAN)),
        &["`epsilon`", "NaN"],
    );
}

#[test]
fn a_refusal_gives_the_argument_what_was_expected_and_what_came() {
    let meta = |dtype, shape| Tensor::meta(dtype, shape).unwrap();
    let refusal = |x2, gamma| {
        add_rms_norm::infer(&meta(F16, &[2, 4]), &x2, &gamma, &Default::default())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(meta(BF16, &[2, 4]), meta(F16, &[4])),
        "npu_add_rms_norm: `x2` must have dtype f16, got bf16"
    );
    assert_eq!(
        refusal(meta(F16, &[3, 4]), meta(F16, &[4])),
        "npu_add_rms_norm: `x2` must have shape [*rows, *columns] = [2, 4], got [3, 4]"
    );
}

#[test]
fn an_output_may_overlap_nothing() {
    for device in devices() {
        let x = varied(&device, F16, &[2, 4], 1);
        let gamma = varied(&device, F16, &[4], 2);
        let other = varied(&device, F16, &[2, 4], 3);
        let rstd = varied(&device, F32, &[2, 1], 4);
        let run = |y: &Tensor, sum: &Tensor| {
            let mut out = add_rms_norm::Outputs::new(y.clone(), rstd.clone(), sum.clone());
            add_rms_norm::call_into(&device, &x, &x, &gamma, &Default::default(), &mut out)
        };
        assert_refused(run(&other, &x), &["`x` is written, and overlaps `x1`"]);
        assert_refused(run(&other, &other), &["`x` is written, and overlaps `y`"]);
        assert_refused(
            run(&other.as_strided(&[2, 4], &[0, 1], 0).unwrap(), &x),
            &["`y` is written, and overlaps itself"],
        );
    }
}

#[test]
fn outputs_may_interleave_with_inputs_and_each_other() {
    for device in devices() {
        let all = tensor(&device, F32, &[2, 3], &[2.0, 0.0, 0.0, -5.0, 0.0, 0.0]);
        let [x, y, sum] = [0, 1, 2].map(|column| all.narrow(1, column, 1).unwrap());
        let mut out =
            add_rms_norm::Outputs::new(y, Tensor::zeros(&device, F32, &[2, 1]).unwrap(), sum);
        add_rms_norm::call_into(
            &device,
            &x,
            &x,
            &tensor(&device, F32, &[1], &[3.0]),
            &Default::default(),
            &mut out,
        )
        .unwrap();
        assert_close(&values(&all), &[2.0, 3.0, 4.0, -5.0, -3.0, -10.0], 1e-5);
    }
}

#[test]
fn a_tensor_on_another_device_is_named() {
    let device = npu();
    let x = varied(&device, F16, &[2, 4], 1);
    let gamma = varied(&Device::cpu(), F16, &[4], 2);
    assert_refused(
        rms_norm::call(&device, &x, &gamma, &Default::default()),
        &["`gamma` is on cpu"],
    );
    assert_refused(
        rms_norm::call(&Device::cpu(), &x, &gamma, &Default::default()),
        &["`self` is on npu"],
    );
}

#[test]
fn only_the_reference_takes_f64() {
    let device = Device::reference();
    let x = tensor(&device, F64, &[2], &[1.0, 7.0]);
    let gamma = tensor(&device, F64, &[2], &[1.0; 2]);
    let options = rms_norm::Options::new().epsilon(0.0);
    let out = rms_norm::call(&device, &x, &gamma, &options).unwrap();
    assert_eq!(out.rstd.to_vec::<f64>().unwrap(), [0.2]);
    assert_refused(
        rms_norm::call(&Device::cpu(), &x, &gamma, &options),
        &["f16, bf16 or f32, got f64"],
    );
}

#[test]
fn an_own_operator_replaces_every_overload_of_a_core_one() {
    assert_eq!(Registry::builtin().overloads("add").len(), 3);
    let mut own = ops::swiglu::OPERATOR;
    own.id = "npu_add";
    own.name = "npu_add";
    let registry = Registry::builtin().with(&[Box::leak(Box::new(own))]);
    let ids: Vec<_> = registry.overloads("add").iter().map(|op| op.id).collect();
    assert_eq!(ids, ["npu_add"]);
}

#[test]
fn a_registry_finds_operators_as_users_type_them() {
    let registry = Registry::builtin();
    for name in ["npu_rms_norm", "rms_norm", "NPU_RMS_NORM"] {
        assert_eq!(registry.get(name).map(|op| op.id), Some("npu_rms_norm"));
    }
    assert_eq!(
        registry.get("scatter_nd_update").map(|op| op.id),
        Some("npu_scatter_nd_update_")
    );
    assert_eq!(registry.overloads("repeat_interleave").len(), 3);
    assert!(registry.get("rms").is_none());
    assert_eq!(
        registry
            .forward_of(&ops::swiglu_backward::OPERATOR)
            .map(|op| op.id),
        Some("npu_swiglu")
    );
}

#[test]
fn axes_carry_the_names_of_the_spec() {
    let [x, phi, alpha, bias] =
        [&[2, 3, 4, 8][..], &[24, 32], &[3], &[24]].map(|shape| Tensor::meta(F32, shape).unwrap());
    let op = &ops::mhc_pre_sinkhorn::OPERATOR;
    let mut args = op.defaults();
    args[..4].copy_from_slice(&[&x, &phi, &alpha, &bias].map(Value::Tensor));
    let axes = op.axes(&args).unwrap();
    let sum_out: Vec<_> = axes.outputs[6]
        .iter()
        .flatten()
        .map(|axis| (axis.name, axis.index))
        .collect();
    assert_eq!(
        sum_out,
        [("steps", 0), ("tokens", 0), ("tokens", 1), ("N", 0)]
    );
    assert_eq!(axes.splittable, ["tokens"]);
}
