//! Eager calls reuse the executors of earlier ones.

use std::thread;

use ascend_ops::ops::rms_norm;
use ascend_ops::runtime::Cann;
use ascend_ops::{DType, Device, Result, Tensor, sys};
use ascend_ops_emulator::{Builder, Emulator};

use crate::failures::fail_each_call_of;
use crate::rig::*;

fn recording(builder: Builder, test: impl FnOnce(&Emulator, &Device) -> Result<()>) {
    with_cann(builder.record_calls(true), |emulator, cann| {
        test(emulator, &cann.device(0)?)
    });
}

/// How many of the calls since the last time have `part` in their name.
fn count(emulator: &Emulator, part: &str) -> usize {
    let calls = emulator.take_calls();
    calls.iter().filter(|call| call.contains(part)).count()
}

fn square(device: &Device, values: [f32; 4]) -> Result<Tensor> {
    Tensor::from_slice(device, &values, &[2, 2])
}

/// Subtracts matrices at several addresses, and reads the results only when all are queued.
fn subtract_thrice(npu: &Device) -> Result<()> {
    let [a, b] = [
        square(npu, [1.0, 2.0, 3.0, 4.0])?,
        square(npu, [8.0, 6.0, 4.0, 2.0])?,
    ];
    let first = (&a - &b)?;
    let second = (&b - &first)?;
    let third = (&second - &a)?;
    assert_eq!(first.to_vec::<f32>()?, [-7.0, -4.0, -1.0, 2.0]);
    assert_eq!(third.to_vec::<f32>()?, [14.0, 8.0, 2.0, -4.0]);
    Ok(())
}

#[test]
fn calls_of_one_kind_share_a_first_phase_wherever_their_tensors_are() {
    recording(Emulator::builder(), |emulator, npu| {
        subtract_thrice(npu)?;
        assert_eq!(count(emulator, "GetWorkspaceSize"), 1);
        subtract_thrice(npu)?;
        assert_eq!(count(emulator, "aclCreate"), 0);
        npu.empty_cache()?;
        assert_eq!(
            (emulator.counts().executors, emulator.counts().descriptors),
            (0, 0)
        );
        Ok(())
    });
}

#[test]
fn one_address_with_another_view_or_attribute_is_another_call() {
    on_npu(|npu| {
        let x = square(npu, [1.0, 2.0, 3.0, 4.0])?;
        let doubled = |view: Tensor| (&view * 2.0)?.to_vec::<f32>();
        for _ in 0..2 {
            assert_eq!(doubled(x.clone())?, [2.0, 4.0, 6.0, 8.0]);
            assert_eq!(doubled(x.t()?)?, [2.0, 6.0, 4.0, 8.0]);
            assert_eq!(doubled(x.select(0, 0)?)?, [2.0, 4.0]);
            assert_eq!(doubled(x.select(0, 1)?)?, [6.0, 8.0]);
            assert_eq!(doubled(x.select(1, 0)?)?, [2.0, 6.0]);
            assert_eq!((&x * 3.0)?.to_vec::<f32>()?, [3.0, 6.0, 9.0, 12.0]);
            assert_eq!(x.triu(0)?.to_vec::<f32>()?, [1.0, 2.0, 0.0, 4.0]);
            assert_eq!(x.triu(1)?.to_vec::<f32>()?, [0.0, 2.0, 0.0, 0.0]);
        }
        let ones = Tensor::from_slice(npu, &[1.0f32; 2], &[2])?;
        let x = square(npu, [3.0; 4])?;
        for (epsilon, expected) in [(7.0, 0.75), (27.0, 0.5)] {
            let options = rms_norm::Options::new().epsilon(epsilon);
            assert_eq!(
                value_of(&rms_norm::call(npu, &x, &ones, &options)?.y)?,
                expected
            );
        }
        Ok(())
    });
}

#[test]
fn the_same_view_of_tiles_is_another_call() {
    // Without that function, one serves both forms.
    recording(Emulator::builder().hide("aclnnMatmulWeightNz"), |_, npu| {
        // It fills its tiles, so both forms have a storage of one length.
        let columns: Vec<_> = (0..32 * 32).map(|at| f64::from(at % 32 / 16)).collect();
        let plain = Tensor::from_f64(npu, DType::F16, &[32, 32], &columns)?;
        let ones = Tensor::full(npu, DType::F16, &[1, 32], 1.0)?;
        for weight in [&plain, &plain.to_nz()?, &plain] {
            assert_eq!(
                ones.matmul(weight)?.to_f64()?,
                [[0.0; 16], [32.0; 16]].concat()
            );
        }
        Ok(())
    });
}

#[test]
fn a_tensor_that_is_changed_in_place_keeps_its_own_executor() {
    recording(Emulator::builder(), |emulator, npu| {
        let one = square(npu, [1.0; 4])?;
        let mut sums = [square(npu, [10.0; 4])?, square(npu, [20.0; 4])?];
        for _ in 0..3 {
            sums.iter_mut().try_for_each(|sum| sum.add_in_place(&one))?;
        }
        assert_eq!(count(emulator, "GetWorkspaceSize"), 2);
        assert_eq!([value_of(&sums[0])?, value_of(&sums[1])?], [13.0, 23.0]);
        Ok(())
    });
}

#[test]
fn a_refusal_means_planning_again_and_is_not_asked_for_twice() {
    recording(
        Emulator::builder().repeatable_executors(false),
        |emulator, npu| {
            subtract_thrice(npu)?;
            assert_eq!(count(emulator, "GetWorkspaceSize"), 3);
            subtract_thrice(npu)?;
            assert_eq!(count(emulator, "Repeatable"), 0);
            Ok(())
        },
    );
    for missing in ["aclSetAclOpExecutorRepeatable", "aclSetOutputTensorAddr"] {
        recording(Emulator::builder().hide(missing), |_, npu| {
            subtract_thrice(npu)
        });
    }
    recording(Emulator::builder(), |emulator, npu| {
        emulator.fail_next("aclSetOutputTensorAddr", sys::ACLNN_ERR_PARAM_INVALID);
        subtract_thrice(npu)?;
        assert_eq!(count(emulator, "GetWorkspaceSize"), 2);
        Ok(())
    });
}

#[test]
fn executors_end_with_their_thread() {
    recording(Emulator::builder(), |emulator, npu| {
        subtract_thrice(npu)?;
        thread::scope(|scope| scope.spawn(|| subtract_thrice(npu)).join().unwrap())?;
        assert_eq!(count(emulator, "GetWorkspaceSize"), 2);
        assert_eq!(emulator.counts().executors, 1);
        Ok(())
    });
}

#[test]
fn calls_that_never_come_again_displace_each_other() {
    recording(Emulator::builder().no_compute(true), |emulator, npu| {
        let x = Tensor::zeros(npu, DType::F32, &[2])?;
        for factor in 0..2200 {
            drop((&x * f64::from(factor))?);
            if factor % 100 == 0 {
                drop((&x - &x)?);
            }
        }
        assert_eq!(count(emulator, "aclnnSubGetWorkspaceSize"), 1);
        assert!(emulator.counts().executors <= 2048);
        Ok(())
    });
}

#[test]
fn any_one_call_of_a_reuse_may_fail() {
    let failed = fail_each_call_of(|cann: &Cann| subtract_thrice(&cann.device(0)?));
    assert!(failed.contains("aclSetInputTensorAddr"), "{failed:?}");
}
