//! What calls take from the heap.

use std::sync::Arc;

use ascend_ops::ops::{
    fused_infer_attention_score as inference, fusion_attention as forward,
    fusion_attention_grad as backward,
};
use ascend_ops::{DType, Device, Result, Tensor};
use ascend_ops_emulator::Emulator;
use ascend_ops_kernels::Serial;

use crate::allocations;
use crate::rig::{Adder, filled, with_cann};

fn allocations_of(action: impl FnOnce() -> Result<()>) -> Result<usize> {
    let before = allocations::so_far();
    action().map(|()| allocations::so_far() - before)
}

#[test]
fn a_warm_launch_allocates_nothing() {
    with_cann(Emulator::builder().no_compute(true), |emulator, cann| {
        let npu = &cann.device(0)?;
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let mut outputs = adder.outputs(npu, &one)?;
        let mut both_forms = || {
            adder.add_into(npu, [&one, &one], &mut outputs)?;
            adder.prepare(npu, [&one, &one], &mut outputs)?.submit()
        };
        assert!(
            allocations_of(&mut both_forms)? > 0,
            "the first launch looks the operator up"
        );
        (0..4).try_for_each(|_| both_forms())?;
        npu.synchronize()?;
        let mallocs = emulator.counts().mallocs;
        assert_eq!(allocations_of(both_forms)?, 0);
        assert_eq!(emulator.counts().mallocs, mallocs);
        Ok(())
    });
}

/// The bytes that `attend` allocates for one head of `tokens`, whether it frees them or not.
fn bytes_to_attend(tokens: usize, attend: fn(&Device, &Tensor) -> Result<()>) -> usize {
    // A new thread has no working memory left from earlier calls.
    let measured = std::thread::spawn(move || {
        let cpu = Device::cpu().with_parallel(Arc::new(Serial));
        let heads = Tensor::zeros(&cpu, DType::BF16, &[1, tokens, 8]).unwrap();
        let before = allocations::bytes_so_far();
        attend(&cpu, &heads).unwrap();
        allocations::bytes_so_far() - before
    });
    measured.join().unwrap()
}

#[track_caller]
fn assert_linear(attend: fn(&Device, &Tensor) -> Result<()>) {
    // The first call reads the spec.
    let [_, short, long] = [1, 200, 2000].map(|tokens| bytes_to_attend(tokens, attend));
    assert!(long <= 10 * short, "{short} bytes, and then {long}");
}

#[test]
fn attention_over_ten_times_the_tokens_takes_at_most_ten_times_the_memory() {
    assert_linear(|cpu, x| inference::call(cpu, x, x, x, &inference::Options::new()).map(drop));
}

#[test]
fn the_memory_of_both_passes_of_training_grows_no_faster() {
    assert_linear(|cpu, x| {
        let saved = forward::call(cpu, x, x, x, 1, "BSH", &forward::Options::new())?;
        let options = backward::Options::new()
            .softmax_max(&saved.softmax_max)
            .softmax_sum(&saved.softmax_sum)
            .attention_in(&saved.attention_out);
        backward::call(cpu, x, x, x, x, 1, "BSH", &options).map(drop)
    });
}
