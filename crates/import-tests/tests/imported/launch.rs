//! The emulator declares these functions apart from any spec, so a wrong C type gives a wrong result.
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "the emulator checks every argument"
)]

use ascend_ops::op::Value;
use ascend_ops::runtime::Scalar;
use ascend_ops::{DType, Device, Result, Tensor};
use ascend_ops_emulator::Emulator;
use ascend_ops_import_tests::ops::*;

use crate::{described, refusal};

fn on_emulator(test: impl FnOnce(&Device) -> Result<()>) {
    let emulator = Emulator::builder().build().unwrap();
    test(&emulator.device(0).unwrap()).unwrap();
    assert_eq!(emulator.misuses(), []);
}

fn row(device: &Device, values: &[i32]) -> Result<Tensor> {
    Tensor::from_slice(device, values, &[values.len()])
}

#[test]
fn an_operator_its_out_variant_and_its_in_place_form_agree() {
    on_emulator(|npu| {
        let mut x = row(npu, &[1, 2])?;
        let by = Scalar::Int(10);
        let options = shifted::Options::new().times(Scalar::Int(3));
        let made = unsafe { shifted::call(npu, &x, by, &options) }?;
        let mut given = made.zeros_on(npu)?;
        unsafe { shifted::call_into(npu, &x, by, &options, &mut given) }?;
        unsafe {
            shifted_::call(
                npu,
                &mut x,
                by,
                &shifted_::Options::new().times(Scalar::Int(3)),
            )
        }?;
        for result in [made.out, given.out, x] {
            assert_eq!(result.to_vec::<i32>()?, [31, 32]);
        }
        Ok(())
    });
}

#[test]
fn an_out_variant_on_its_own_writes_the_dtype_that_it_is_given() {
    on_emulator(|npu| {
        let mut out = Tensor::zeros(npu, DType::F32, &[2])?;
        unsafe { negated_out::call(npu, &row(npu, &[1, -2])?, &mut out, &Default::default()) }?;
        assert_eq!(out.to_vec::<f32>()?, [-1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn lists_flags_and_dtypes_reach_the_function() {
    on_emulator(|npu| {
        let parts = [row(npu, &[1, 2, 3])?, row(npu, &[10, 20, 30])?];
        let pile = unsafe { piled::call(npu, &parts, &piled::Options::new().axis(-1)) }?.out;
        assert_eq!(pile.to_vec::<i32>()?, [1, 10, 2, 20, 3, 30]);
        let sums =
            unsafe { total::call(npu, &pile, &total::Options::new().axes(&[1]).keep(true)) }?.out;
        assert_eq!(described(&sums), (DType::I64, &[3, 1][..]));
        assert_eq!(sums.to_vec::<i64>()?, [11, 22, 33]);
        Ok(())
    });
}

#[test]
fn an_absent_scalar_is_null() {
    on_emulator(|npu| {
        let options = limited::Options::new().high(Scalar::Int(4));
        let outputs = unsafe { limited::call(npu, &row(npu, &[-9, 9])?, &options) }?;
        assert_eq!(outputs.out.to_vec::<i32>()?, [-9, 4]);
        Ok(())
    });
}

#[test]
fn new_params_keep_their_cpp_width() {
    on_emulator(|npu| {
        let x = row(npu, &[-7])?;
        let by = row(npu, &[2])?;
        for (floor, expected) in [(true, -4), (false, -3)] {
            let outputs =
                unsafe { quotient::call(npu, &x, &by, &quotient::Options::new().floor(floor)) }?;
            assert_eq!(outputs.out.to_vec::<i32>()?, [expected]);
        }
        // A double in the place of a float would arrive as 0.
        let mut filled = Tensor::zeros(npu, DType::F32, &[2])?;
        unsafe { noise_::call(npu, &mut filled, &noise_::Options::new().mean(2.5)) }?;
        assert_eq!(filled.to_vec::<f32>()?, [2.5, 2.5]);
        Ok(())
    });
}

#[test]
fn safe_code_cannot_launch_an_import_and_the_host_cannot_compute_one() {
    on_emulator(|npu| {
        let x = row(npu, &[1])?;
        let message = refusal(_product_tensor::OPERATOR.call(npu, &[Value::Tensor(&x); 2]));
        assert!(message.contains("imported"), "{message}");
        let x = x.to(&Device::cpu())?;
        let message =
            refusal(_product_tensor::OPERATOR.call(&Device::cpu(), &[Value::Tensor(&x); 2]));
        assert!(message.contains("no function"), "{message}");
        Ok(())
    });
}
