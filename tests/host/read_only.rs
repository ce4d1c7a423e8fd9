//! Read-only tensors: their upload, and that nothing writes them.

use ascend_ops::ops::rms_norm;
use ascend_ops::runtime::{AclArg, EntrySymbol, PinnedBuffer};
use ascend_ops::{DType, Device, Tensor, phase_one};

use crate::rig::{assert_says, everywhere, on_emulator, on_npu};

#[test]
fn the_device_gets_each_upload_with_no_wait_and_pinned_blocks_are_reused() {
    on_emulator(|emulator, npu| {
        let other = npu.new_stream()?;
        let mut uploaded = Vec::new();
        for step in 0..100_i64 {
            let tensor = Tensor::read_only(npu, &[step, -step], &[2])?;
            assert_eq!(tensor.to_vec::<i64>()?, [step, -step]);
            // A copy on the device shows what arrived there.
            uploaded.push(tensor.to(if step % 2 == 0 { npu } else { &other })?);
        }
        assert_eq!(emulator.counts().synchronizations, 0);
        assert!(emulator.counts().pinned_allocations <= 4);
        for (step, copy) in (0_i64..).zip(uploaded) {
            assert_eq!(copy.to_vec::<i64>()?, [step, -step]);
        }
        npu.empty_cache()?;
        assert_eq!(emulator.counts().pinned_allocations, 0);
        Ok(())
    });
}

#[test]
fn a_failed_upload_is_an_error_and_leaks_nothing() {
    for call in ["aclrtMalloc", "aclrtMallocHost", "aclrtMemcpyAsync"] {
        on_emulator(|emulator, npu| {
            emulator.fail_next(call, 507899);
            assert_says(Tensor::read_only(npu, &[1], &[1]), &[call]);
            let again = Tensor::read_only(npu, &[2], &[1])?;
            assert_eq!(again.to(npu)?.to_vec::<i32>()?, [2]);
            Ok(())
        });
    }
}

#[test]
fn it_is_a_copy_whose_views_are_read_only_too() {
    everywhere(|device| {
        let mut source = Tensor::from_slice(&Device::cpu(), &[1, 2, 3, 4, 5, 6], &[2, 3])?;
        let fixed = source.t()?.to_read_only(device)?;
        source.copy_from(&Tensor::zeros(device, DType::I32, &[2, 3])?)?;
        assert_eq!(fixed.to(device)?.to_vec::<i32>()?, [1, 4, 2, 5, 3, 6]);
        let column = fixed.select(1, 1)?;
        assert_eq!(column.to_vec::<i32>()?, [4, 5, 6]);
        assert!(column.is_read_only() && !column.to(device)?.is_read_only());
        assert_eq!(
            Tensor::read_only::<i64>(device, &[], &[0, 2])?.to_f64()?,
            [0.0; 0]
        );
        assert_says(Tensor::read_only(device, &[1, 2], &[3]), &["3 elements"]);
        Ok(())
    });
}

#[test]
fn nothing_writes_to_it() {
    everywhere(|device| {
        let x = Tensor::from_slice(device, &[1.0f32, 2.0], &[1, 2])?;
        let fixed = Tensor::read_only(device, &[7.0f32, 8.0], &[2])?;
        let mut view = fixed.unsqueeze(0)?;
        assert_says(view.copy_from(&x), &["f32[1, 2]", "is read-only"]);
        let options = rms_norm::Options::new();
        let mut outputs = rms_norm::call(device, &x, &fixed, &options)?;
        // A call of a kind that has passed before skips most checks.
        rms_norm::call_into(device, &x, &x.squeeze(0)?, &options, &mut outputs)?;
        outputs.y = view;
        let written = rms_norm::call_into(device, &x, &x.squeeze(0)?, &options, &mut outputs);
        assert_says(written, &["`y` is written, but is read-only"]);
        assert_eq!(fixed.to(device)?.to_f64()?, [7.0, 8.0]);
        Ok(())
    });
    on_npu(|npu| {
        static ABS: EntrySymbol = EntrySymbol::new("aclnnAbs");
        let x = Tensor::zeros(npu, DType::F32, &[4096])?;
        let mut fixed = x.to_read_only(npu)?;
        let uploaded = npu.upload(&mut PinnedBuffer::new(npu, 16384)?, &mut fixed);
        assert_says(uploaded, &["is read-only"]);
        let prepare = |output: &Tensor| {
            let args = [AclArg::Input(&x), AclArg::Output(output)];
            // SAFETY: aclnnAbs reads one tensor and writes another of the same shape.
            unsafe { npu.prepare_launch(&ABS, phase_one!(ptr, ptr), &args) }
        };
        assert_says(prepare(&fixed), &["is read-only"]);
        let launch = prepare(&x.to(npu)?)?;
        if launch.workspace_size() > 0 {
            assert_says(launch.submit_with(&mut fixed), &["is read-only"]);
        }
        Ok(())
    });
}
