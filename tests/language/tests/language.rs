//! The generated code of this crate's specs, on the host and through the C ABI.

use ascend_ops::runtime::Scalar;
use ascend_ops::{DType, Device, Tensor};
use ascend_ops_emulator::Emulator;
use ascend_ops_language_tests::ops::{blend, keep_positive};

fn parts(device: &Device) -> [Tensor; 2] {
    [[1, 2], [10, 20]].map(|values| Tensor::from_slice::<i32>(device, &values, &[2]).unwrap())
}

fn emulated() -> Device {
    let package = ascend_ops_language_tests::for_each_entry_point!(ascend_ops_emulator::package);
    Emulator::builder()
        .custom_package(package)
        .build()
        .unwrap()
        .device(0)
        .unwrap()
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
