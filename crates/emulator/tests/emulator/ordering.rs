//! Deferred work, races, events and faults.

use ascend_ops_emulator::Rule;

use crate::rig::*;

/// A rig with `out = -x` queued, and `(x, out)`.
fn queued() -> (Rig, usize, usize) {
    let rig = Rig::new();
    let x = rig.upload(&[1.0, 2.0]);
    let out = rig.malloc(8);
    assert_eq!(rig.neg(x, out, rig.stream), 0);
    (rig, x, out)
}

#[test]
fn results_cannot_be_read_nor_inputs_changed_before_a_wait() {
    let (rig, x, out) = queued();
    assert_eq!(rig.emulator.counts().queued, 1);
    rig.refused(rig.try_read(out, 2).unwrap_err(), 107000, Rule::HostRace);
    rig.refused(
        c!(rig, aclrtMemset(x, 8_usize, 0, 8_usize)),
        107000,
        Rule::HostRace,
    );
    assert_eq!(rig.try_read(x, 2), Ok(vec![1.0, 2.0]));
    ok!(rig, aclrtSynchronizeStream(rig.stream));
    assert_eq!(rig.try_read(out, 2), Ok(vec![-1.0, -2.0]));
}

#[test]
fn pinned_memory_is_stale_until_its_copy_is_waited_for() {
    let (rig, _, out) = queued();
    let pinned = make!(rig, aclrtMallocHost(8_usize)) as *mut f32;
    ok!(
        rig,
        aclrtMemcpyAsync(pinned, 8_usize, out, 8_usize, TO_HOST, rig.stream)
    );
    // SAFETY: the allocation is live, and the emulator writes it only during a call.
    let first = || unsafe { pinned.read() };
    assert!(first().is_nan());
    ok!(rig, aclrtSynchronizeStream(rig.stream));
    assert_eq!(first(), -1.0);
}

#[test]
fn a_copy_to_pageable_memory_waits_for_its_stream() {
    let (rig, _, out) = queued();
    let mut values = [0.0_f32; 2];
    ok!(
        rig,
        aclrtMemcpyAsync(
            values.as_mut_ptr(),
            8_usize,
            out,
            8_usize,
            TO_HOST,
            rig.stream
        )
    );
    assert_eq!(values, [-1.0, -2.0]);
}

#[test]
fn memory_that_queued_work_uses_cannot_be_freed() {
    let rig = Rig::new();
    let x = rig.upload(&[1.0, 2.0]);
    let pinned = make!(rig, aclrtMallocHost(8_usize));
    let call = rig.prepare_neg(rig.vector(x, 2), rig.vector(x, 2));
    let workspace = rig.workspace(call);
    ok!(
        rig,
        aclnnNeg(workspace, call.size, call.executor, rig.stream)
    );
    ok!(
        rig,
        aclrtMemcpyAsync(pinned, 8_usize, x, 8_usize, TO_HOST, rig.stream)
    );
    rig.refused(c!(rig, aclrtFree(x)), 207002, Rule::FreeInUse);
    rig.refused(c!(rig, aclrtFree(workspace)), 207002, Rule::FreeInUse);
    rig.refused(c!(rig, aclrtFreeHost(pinned)), 207002, Rule::FreeInUse);
    ok!(rig, aclrtFreeWithDevSync(workspace));
    ok!(rig, aclrtFree(x));
}

#[test]
fn a_pinned_source_must_not_change_before_its_copy_runs() {
    let rig = Rig::new();
    let pinned = make!(rig, aclrtMallocHost(4_usize)) as *mut f32;
    ok!(
        rig,
        aclrtMemcpyAsync(
            rig.malloc(4),
            4_usize,
            pinned,
            4_usize,
            TO_DEVICE,
            rig.stream
        )
    );
    // SAFETY: the allocation is live.
    unsafe { pinned.write(1.0) };
    rig.refused(
        c!(rig, aclrtSynchronizeStream(rig.stream)),
        507013,
        Rule::PinnedChanged,
    );
}

#[test]
fn streams_share_data_through_events_even_at_one_remove() {
    let (rig, _, shared) = queued();
    let middle = make!(rig, aclrtCreateStream());
    let last = make!(rig, aclrtCreateStream());
    let out = rig.malloc(8);
    rig.refused(rig.neg(shared, out, last), 361001, Rule::StreamRace);
    for (from, to) in [(rig.stream, middle), (middle, last)] {
        let event = make!(rig, aclrtCreateEventExWithFlag(SYNC));
        ok!(rig, aclrtRecordEvent(event, from));
        ok!(rig, aclrtStreamWaitEvent(to, event));
        ok!(rig, aclrtDestroyEvent(event));
    }
    assert_eq!(rig.neg(shared, out, last), 0);
    ok!(rig, aclrtSynchronizeStream(last));
    assert_eq!(rig.try_read(out, 2), Ok(vec![1.0, 2.0]));
}

#[test]
fn an_event_orders_only_what_came_before_it() {
    let rig = Rig::new();
    let other = make!(rig, aclrtCreateStream());
    let event = make!(rig, aclrtCreateEvent());
    let data = rig.upload(&[1.0, 2.0]);
    ok!(rig, aclrtRecordEvent(event, rig.stream));
    assert_eq!(rig.neg(data, data, rig.stream), 0);
    ok!(rig, aclrtStreamWaitEvent(other, event));
    rig.refused(rig.neg(data, data, other), 361001, Rule::StreamRace);
}

#[test]
fn streams_cannot_share_a_workspace_but_may_interleave_views() {
    let rig = Rig::new();
    let other = make!(rig, aclrtCreateStream());
    let data = rig.upload(&[1.0, 2.0, 3.0, 4.0]);
    let column = |offset| {
        let view = rig.view(data, F32, &[2], &[2], offset, 4);
        rig.prepare_neg(view, view)
    };
    let even = column(0);
    let odd = column(1);
    let workspace = rig.workspace(even);
    ok!(
        rig,
        aclnnNeg(workspace, even.size, even.executor, rig.stream)
    );
    rig.refused(
        c!(rig, aclnnNeg(workspace, odd.size, odd.executor, other)),
        361001,
        Rule::StreamRace,
    );
    rig.refused(rig.launch_neg(column(0), other), 361001, Rule::StreamRace);
    assert_eq!(rig.launch_neg(column(1), other), 0);
    assert_eq!(rig.read(data, 4), [-1.0, -2.0, -3.0, -4.0]);
}

#[test]
fn polling_says_not_yet_and_then_finishes() {
    let (rig, x, out) = queued();
    let mut status = -1;
    let stream_answers = [(); 2].map(|()| {
        ok!(rig, aclrtStreamQuery(rig.stream, &raw mut status));
        status
    });
    assert_eq!(
        (stream_answers, rig.try_read(out, 2)),
        ([1, 0], Ok(vec![-1.0, -2.0]))
    );

    let event = make!(rig, aclrtCreateEventExWithFlag(SYNC));
    assert_eq!(rig.neg(x, out, rig.stream), 0);
    ok!(rig, aclrtRecordEvent(event, rig.stream));
    let event_answers = [(); 2].map(|()| {
        ok!(rig, aclrtQueryEventStatus(event, &raw mut status));
        status
    });
    assert_eq!(event_answers, [0, 1]);
}

#[test]
fn events_need_the_flags_of_their_use() {
    let rig = Rig::new();
    let timed = make!(rig, aclrtCreateEventExWithFlag(TIME_LINE));
    let untimed = make!(rig, aclrtCreateEventExWithFlag(SYNC));
    let elapsed =
        |start: usize, end: usize| c!(rig, aclrtEventElapsedTime(&mut 0.0_f32, start, end));
    rig.refused(
        c!(rig, aclrtStreamWaitEvent(rig.stream, timed)),
        207000,
        Rule::EventUse,
    );
    rig.refused(
        c!(rig, aclrtResetEvent(untimed, rig.stream)),
        207000,
        Rule::EventUse,
    );
    rig.refused(elapsed(timed, timed), 507000, Rule::EventUse);
    ok!(rig, aclrtRecordEvent(timed, rig.stream));
    ok!(rig, aclrtRecordEvent(untimed, rig.stream));
    rig.refused(elapsed(timed, timed), 107006, Rule::EventUse);
    ok!(rig, aclrtSynchronizeEvent(untimed));
    rig.refused(elapsed(timed, untimed), 107006, Rule::EventUse);
    assert_eq!(elapsed(timed, timed), 0);
    rig.refused(
        c!(rig, aclrtSynchronizeStreamWithTimeout(rig.stream, 0)),
        107000,
        Rule::BadArgument,
    );
}

#[test]
fn a_plain_event_can_be_reset_and_its_record_still_waited_for() {
    let (rig, _, out) = queued();
    let event = make!(rig, aclrtCreateEvent());
    ok!(rig, aclrtRecordEvent(event, rig.stream));
    ok!(rig, aclrtResetEvent(event, rig.stream));
    ok!(rig, aclrtSynchronizeEvent(event));
    assert_eq!(rig.try_read(out, 2), Ok(vec![-1.0, -2.0]));
    assert_eq!(rig.warned(), []);
}

#[test]
fn a_kernel_fault_arrives_once_at_the_next_wait() {
    for (stop_on_failure, later_work_runs) in [(0_u64, true), (1, false)] {
        let (rig, x, _) = queued();
        ok!(rig, aclrtSetStreamFailureMode(rig.stream, stop_on_failure));
        rig.emulator.fault_next_kernel(507015);
        assert_eq!(rig.neg(x, x, rig.stream), 0);
        assert_eq!(c!(rig, aclrtSynchronizeStream(rig.stream)), 507015);
        rig.says("aclnnNeg");
        assert_eq!(rig.read(x, 1) == [-1.0], later_work_runs);
    }
}

#[test]
fn a_bad_index_in_device_memory_faults_the_kernel() {
    let rig = Rig::new();
    let x = rig.vector(rig.upload(&[1.0, 2.0]), 2);
    let index = rig.dense(rig.upload(&[f32::from_bits(2)]), 3, &[1]);
    launch!(
        rig,
        aclnnIndexSelectGetWorkspaceSize(x, 0_i64, index, rig.vector(rig.malloc(4), 1)),
        aclnnIndexSelect
    );
    rig.refused(
        c!(rig, aclrtSynchronizeStream(rig.stream)),
        507035,
        Rule::KernelInput,
    );
}
