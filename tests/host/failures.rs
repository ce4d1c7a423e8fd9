//! What a failing C call leads to.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use ascend_ops::runtime::{Cann, PinnedBuffer};
use ascend_ops::{DType, Layout, RawStorage, Result, Tensor, sys};
use ascend_ops_emulator::Emulator;

use crate::rig::*;

#[test]
fn an_error_has_the_call_the_codes_name_and_the_vendors_message() {
    on_emulator(|emulator, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        emulator.fail_next(PHASE_ONE, sys::ACLNN_ERR_INNER_TILING_ERROR);
        assert_says(
            adder.add(npu, &one, &one),
            &[
                PHASE_ONE,
                "ACLNN_ERR_INNER_TILING_ERROR (561002)",
                "injected failure",
            ],
        );

        emulator.fail_next(PHASE_TWO, 123_456);
        let message = adder.add(npu, &one, &one).unwrap_err().to_string();
        assert!(message.contains("status 123456"), "{message}");
        assert!(
            !message.contains(PHASE_ONE),
            "an old message came back: {message}"
        );
        Ok(())
    });
}

#[test]
fn a_failure_between_the_phases_releases_everything_once() {
    with_cann(Emulator::builder().record_calls(true), |emulator, cann| {
        let home = &cann.device(0)?;
        let npu = &cann.device(0)?;
        let adder = Adder::new(home)?;
        let one = filled(home, 1.0)?;
        let mut outputs = adder.outputs(home, &one)?;
        emulator.take_calls();
        emulator.fail_next("aclrtMalloc", sys::ACL_ERROR_RT_DRV_INTERNAL_ERROR);
        assert_says(
            adder.add_into(npu, [&one, &one], &mut outputs),
            &["aclrtMalloc"],
        );
        let calls = emulator.take_calls();
        let count = |name| calls.iter().filter(|call| **call == name).count();
        assert_eq!(
            [PHASE_ONE, PHASE_TWO, "aclDestroyAclOpExecutor"].map(count),
            [1, 0, 1]
        );
        assert_eq!(["aclCreateTensor", "aclDestroyTensor"].map(count), [8, 8]);
        Ok(())
    });
}

#[test]
fn a_kernels_fault_comes_with_the_next_read() {
    on_emulator(|emulator, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        emulator.fault_next_kernel(sys::ACL_ERROR_RT_AICORE_EXCEPTION);
        let sum = adder.add(npu, &one, &one)?;
        assert_says(
            sum.to_f64(),
            &["aclrtSynchronizeStream", "ACL_ERROR_RT_AICORE_EXCEPTION"],
        );
        Ok(())
    });
}

#[test]
fn a_failure_while_dropping_comes_with_the_next_synchronisation() {
    on_emulator(|emulator, npu| {
        let side = npu.new_stream()?;
        emulator.fail_next("aclrtSynchronizeStream", sys::ACL_ERROR_RT_SYS_DMA);
        drop(side);
        assert_eq!(status(&npu.synchronize().unwrap_err()), Some(507013));
        npu.synchronize()
    });
}

/// Goes through every C function of the runtime that a device of our own needs.
fn tour(cann: &Cann) -> Result<()> {
    let _elsewhere = cann.device(1)?;
    let npu = &cann.device(0)?;
    let side = &npu.new_stream()?;
    let start = npu.record_event()?;
    let adder = Adder::new(npu)?;
    let one = filled(npu, 1.0)?;
    let (base, len) = one.as_raw().unwrap();
    let storage = RawStorage::new(base, len).with_owner(filled(side, 0.0)?);
    // SAFETY: `one` outlives the view, and nothing writes it.
    let lent = unsafe { Tensor::from_raw(npu, storage, DType::F16, Layout::contiguous(&SHAPE)?) }?;
    let two = adder.add(npu, &lent, &one)?;
    drop(lent);
    let mut outputs = adder.outputs(side, &one)?;
    drop(adder.prepare(side, [&one, &one], &mut outputs)?);
    adder.add_into(side, [&two, &one], &mut outputs)?;
    drop(two);
    let mut buffer = PinnedBuffer::new(npu, 2 * NUMEL)?;
    npu.download(&outputs.x_out.to(npu)?, &mut buffer)?;
    assert_eq!(DType::F16.decode(buffer.bytes()?, 0), 3.0);
    let end = npu.record_event()?;
    end.is_complete()?;
    end.elapsed_since(&start)?;
    assert!(side.raw_stream().is_some());
    drop(Tensor::zeros(side, DType::U8, &[2 << 20])?);
    npu.empty_cache()?;
    npu.memory_stats()?;
    assert_eq!(value_of(&outputs.x_out)?, 3.0);
    Ok(())
}

/// A call that gives something back. If it fails, that one thing stays, and a second try could
/// free it twice.
pub fn releases(call: &str) -> bool {
    call.contains("Destroy") || call.starts_with("aclrtFree") || call == "aclrtResetDevice"
}

#[test]
fn any_one_call_may_fail() {
    let failed_functions = fail_each_call_of(tour);
    assert!(failed_functions.len() >= 30, "{failed_functions:?}");
}

/// Runs `tour` once for each C call that it makes, and fails that one. Gives their names.
pub fn fail_each_call_of(tour: fn(&Cann) -> Result<()>) -> BTreeSet<String> {
    let mut failed_functions = BTreeSet::new();
    for doomed in 0.. {
        let emulator = Emulator::builder().devices(2).build().unwrap();
        let failed = Arc::new(Mutex::new(None));
        let mut position = 0..;
        let noted = failed.clone();
        emulator.fail_when(move |call| {
            (position.next() == Some(doomed)).then(|| {
                *noted.lock().unwrap() = Some(call.to_owned());
                sys::ACL_ERROR_RT_INTERNAL_ERROR
            })
        });
        let outcome = tour(&Cann::from_resolver(emulator.clone()).unwrap());
        let Some(call) = failed.lock().unwrap().take() else {
            outcome.unwrap();
            break;
        };
        if let Err(error) = outcome {
            assert!(
                error.to_string().contains(&call),
                "call {doomed}, {call}: {error}"
            );
        }
        assert_eq!(emulator.misuses(), [], "call {doomed}, {call}");
        let allowed = usize::from(releases(&call));
        assert!(
            leftovers(&emulator) <= allowed,
            "call {doomed}, {call}: {:?}",
            emulator.counts()
        );
        failed_functions.insert(call);
    }
    failed_functions
}
