//! Contexts, threads, and living beside another user of ACL.

use std::{ptr, thread};

use ascend_ops::runtime::{Cann, PinnedBuffer};
use ascend_ops::{Chip, Device, Error, Result, sys};
use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::{Adder, assert_says, filled, on_npu, value_of, with_cann};

fn current_context(cann: &Cann) -> sys::aclrtContext {
    let mut context = ptr::null_mut();
    // SAFETY: it writes to `context` alone.
    let status = unsafe { (cann.functions().aclrtGetCurrentContext)(&mut context) };
    assert_eq!(status, 0);
    context
}

fn two_plus_three(npu: &Device) -> Result<f64> {
    value_of(&Adder::new(npu)?.add(npu, &filled(npu, 2.0)?, &filled(npu, 3.0)?)?)
}

#[test]
fn a_new_thread_can_use_and_drop_everything() {
    on_npu(|npu| {
        let side = npu.new_stream()?;
        let owned = (
            filled(&side, 1.0)?,
            side.record_event()?,
            PinnedBuffer::new(&side, 8)?,
            side,
        );
        thread::spawn(move || drop(owned)).join().unwrap();
        let sum = thread::scope(|scope| scope.spawn(|| two_plus_three(npu)).join().unwrap())?;
        assert_eq!(sum, 5.0);
        Ok(())
    });
}

#[test]
fn a_stream_is_used_and_dropped_while_another_device_is_current() {
    with_cann(Emulator::builder().devices(2), |_, cann| {
        let second = cann.device(1)?;
        let first = cann.device(0)?;
        assert_eq!(Some(current_context(cann)), second.raw_context());
        assert_eq!(two_plus_three(&first)?, 5.0);
        drop(first);
        assert_eq!(Some(current_context(cann)), second.raw_context());
        second.synchronize()
    });
}

/// What the two tests above would run into, were it not for the library.
#[test]
fn raw_calls_without_the_right_context_are_refused() {
    with_cann(Emulator::builder().devices(2), |emulator, cann| {
        let _second = cann.device(1)?;
        let first = cann.device(0)?;
        // SAFETY: both calls are refused, so the stream lives on.
        let destroy =
            || unsafe { (cann.functions().aclrtDestroyStream)(first.raw_stream().unwrap()) };
        assert_eq!(
            thread::scope(|scope| scope.spawn(destroy).join().unwrap()),
            107002
        );
        assert_eq!(destroy(), 107003);
        let rules: Vec<_> = emulator
            .take_misuses()
            .iter()
            .map(|misuse| misuse.rule)
            .collect();
        assert_eq!(rules, [Rule::NoContext, Rule::WrongContext]);
        Ok(())
    });
}

#[test]
fn devices_do_not_take_each_others_tensors_or_events() {
    with_cann(Emulator::builder().devices(2), |_, cann| {
        let first = cann.device(0)?;
        let second = cann.device(1)?;
        let here = filled(&first, 1.0)?;
        let there = filled(&second, 2.0)?;
        let adder = Adder::new(&first)?;
        assert_says(adder.add(&first, &here, &there), &["x2", "npu:0", "npu:1"]);
        assert_says(
            first.wait_event(&second.record_event()?),
            &["event", "npu:1"],
        );
        assert_says(
            first.download(&here, &mut PinnedBuffer::new(&second, 512)?),
            &["pinned", "npu:1"],
        );
        assert_eq!(
            value_of(&adder.add(&first, &here, &there.to(&first)?)?)?,
            3.0
        );
        Ok(())
    });
}

#[test]
fn a_device_knows_its_chip_and_a_missing_one_is_an_error() {
    with_cann(
        Emulator::builder().devices(2).soc("Ascend910_9391"),
        |_, cann| {
            let npu = cann.device(1)?;
            assert_eq!(
                (npu.index(), npu.chip(), npu.soc_name()),
                (Some(1), Some(Chip::A3), Some("Ascend910_9391"))
            );
            assert!(matches!(
                cann.device(2),
                Err(Error::NoSuchDevice {
                    index: 2,
                    count: 2,
                    ..
                })
            ));
            Ok(())
        },
    );
}

#[test]
fn another_owner_of_acl_is_left_as_it_was() {
    with_cann(Emulator::builder().record_calls(true), |emulator, cann| {
        let acl = cann.functions();
        let mut stream = ptr::null_mut();
        // SAFETY: this is how any program starts.
        let started = unsafe {
            [
                (acl.aclInit)(ptr::null()),
                (acl.aclrtSetDevice)(0),
                (acl.aclrtCreateStream)(&mut stream),
            ]
        };
        assert_eq!(started, [0; 3]);
        let context = current_context(cann);

        assert_eq!(two_plus_three(&cann.device(0)?)?, 5.0);
        emulator.take_calls();
        // SAFETY: the stream is of the current context, and outlives both devices.
        let (used, unused) = unsafe {
            (
                cann.device_from_raw_stream(stream)?,
                cann.device_from_raw_stream(stream)?,
            )
        };
        assert_eq!(two_plus_three(&used)?, 5.0);
        drop(used);
        let ownership = [
            "aclInit",
            "aclrtSetDevice",
            "aclrtResetDevice",
            "aclrtDestroyStream",
        ];
        assert!(
            !emulator
                .take_calls()
                .iter()
                .any(|call| ownership.contains(call))
        );
        drop(unused);
        assert_eq!(emulator.take_calls(), [""; 0]);

        assert_eq!(current_context(cann), context);
        // SAFETY: these undo the start.
        let ended = unsafe { [(acl.aclrtDestroyStream)(stream), (acl.aclrtResetDevice)(0)] };
        assert_eq!(ended, [0; 2]);
        Ok(())
    });
}
