//! The specs of format 1.

use ascend_ops::golden::{self, Standard, Trial, Verdict};
use ascend_ops::op::Registry;
use ascend_ops::runtime::Scalar;
use ascend_ops::{DType, Device, Tensor};
use ascend_ops_emulator::Release;
use ascend_ops_language_tests::ops::{self, accumulate, blend, keep_positive, shift, swiglu};

use crate::{emulated, playing};

fn parts(device: &Device) -> [Tensor; 2] {
    [[1, 2], [10, 20]].map(|values| Tensor::from_slice::<i32>(device, &values, &[2]).unwrap())
}

#[test]
fn an_integer_must_fit_its_c_type() {
    let device = emulated();
    let refusal = blend::call(
        &device,
        &parts(&device),
        &[1.0, 1.0],
        &blend::Options::new().narrow(128),
    )
    .unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "blend: `narrow` must fit the C type int8, got 128"
    );
}

#[test]
fn every_type_of_argument_reaches_the_kernel() {
    for device in [Device::cpu(), emulated()] {
        let labels: Vec<_> = (1..=20).collect();
        let options = blend::Options::new()
            .offset(Scalar::Float(0.25))
            .type_("halved")
            .gain(4.0)
            .narrow(-10);
        let options = options.negated(&[false, true]).labels(&labels);
        let out = blend::call(&device, &parts(&device), &[3.0, 0.5], &options)
            .unwrap()
            .out;
        assert_eq!(out.to_vec::<f32>().unwrap(), [184.25, 168.25]);
    }
}

#[test]
fn a_dtype_follows_the_scalar_unless_it_is_given() {
    let parts = parts(&Device::cpu());
    let dtype = |options| {
        blend::infer(&parts, &[1.0, 1.0], &options)
            .unwrap()
            .out
            .dtype()
    };
    let options = blend::Options::new();
    assert_eq!(
        [
            options,
            options.offset(Scalar::Float(1.0)),
            options.result(DType::I8)
        ]
        .map(dtype),
        [DType::I32, DType::F32, DType::I8]
    );
}

#[test]
fn a_message_keeps_its_text() {
    let refusal = |parts: &[Tensor], weights: &[f64]| {
        blend::infer(parts, weights, &Default::default())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(&parts(&Device::cpu()), &[1.0]),
        r#"blend: expected 2 "weights" \ got [1.0]"#
    );
    assert_eq!(
        refusal(&[], &[]),
        "blend: `parts` has no entry at index 0: it has 0"
    );
}

#[test]
fn named_functions_give_sizes() {
    let x = Tensor::from_slice(&Device::cpu(), &[4, -1, 0, 7, 9, -2], &[2, 1, 3]).unwrap();
    let run = |axes| {
        keep_positive::call(
            &Device::cpu(),
            &x,
            &keep_positive::Options::new().axes(axes),
        )
        .unwrap()
    };
    let out = run(&[-2]);
    assert_eq!(out.kept.to_vec::<i32>().unwrap(), [4, 7, 9, 0]);
    assert_eq!(out.zeros.unwrap().shape(), [3, 2]);
    assert!(run(&[]).zeros.is_none());
}

#[test]
fn a_strided_argument_is_changed_in_place_through_a_temporary() {
    let device = emulated();
    let buffer = Tensor::from_slice(&device, &[1.0_f32, 9.0, 2.0, 9.0], &[2, 2]).unwrap();
    let mut column = buffer.narrow(1, 0, 1).unwrap();
    let x = Tensor::from_slice(&device, &[10.0_f32, 20.0], &[2, 1]).unwrap();
    accumulate::call(&device, &mut column, &x, &Default::default()).unwrap();
    assert_eq!(buffer.to_vec::<f32>().unwrap(), [11.0, 9.0, 22.0, 9.0]);
}

#[test]
fn an_operator_that_the_release_lacks_names_those_that_have_it() {
    swiglu::OPERATOR.probe(&playing(Release::V9_0)).unwrap();
    let refusal = swiglu::OPERATOR.probe(&playing(Release::V8_5)).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "swiglu: the A2 with CANN 8.5 does not have this operator; it runs on A2 since 9.0"
    );
}

#[test]
fn an_output_that_its_binding_refuses_is_a_failure_and_no_limit_of_the_chip() {
    let device = emulated();
    let cases = golden::cases(&Registry::default(), &swiglu::OPERATOR).unwrap();
    let verdicts = cases[..2].iter().map(|case| {
        let trial = Trial::new(case, 0).unwrap();
        trial.run(&device, &Standard::cpu()).verdict
    });
    assert_eq!(
        verdicts.collect::<Vec<_>>(),
        [Verdict::Agreed, Verdict::Failed]
    );
}

#[test]
fn an_own_operator_replaces_the_built_in_one_of_its_name() {
    let registry = Registry::builtin().with(ops::ALL);
    for name in ["swiglu", "npu_swiglu"] {
        assert!(std::ptr::eq(registry.get(name).unwrap(), &swiglu::OPERATOR));
        assert_eq!(registry.overloads(name).len(), 1);
    }
}

#[test]
fn the_emulator_refuses_a_value_that_it_cannot_trace_back() {
    let run = |device: Device, by| {
        let x = Tensor::from_slice(&device, &[10.0_f32], &[1])?;
        let y = shift::call(&device, &x, &shift::Options::new().by(by))?.y;
        y.to_vec::<f32>()
    };
    assert_eq!(run(Device::cpu(), 5).unwrap(), [15.0]);
    assert_eq!(run(emulated(), 1).unwrap(), [11.0]);
    let refusal = run(emulated(), 5).unwrap_err().to_string();
    assert!(refusal.contains("`twice`"), "{refusal}");
}
