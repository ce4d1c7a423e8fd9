//! What other threads can do while one runs a kernel. The kernel waits on a channel, so a call that
//! wrongly waits for it never returns, and an alarm ends the tests.

#[allow(
    dead_code,
    unused_macros,
    reason = "the emulator's own tests use the rest"
)]
#[macro_use]
#[path = "../../emulator/tests/emulator/rig.rs"]
mod rig;

use std::sync::{Barrier, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::scope;

use ascend_ops_emulator::{Builder, Emulator, Rule};
use ascend_ops_emulator_tests::{for_each_entry_point, in_next_kernel};
use rig::*;

/// The hook is global, and a fork waits for the kernels of every emulator.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm(120) };
    turn
}

fn rig_of(builder: Builder) -> Rig {
    Rig::of(builder.custom_package(for_each_entry_point!(ascend_ops_emulator::package)))
}

/// Queues `y = x + 1`, given descriptors.
fn queue_on(rig: &Rig, x: usize, y: usize, stream: usize) -> i32 {
    let (status, call) = phase_one!(rig, aclnnHookedGetWorkspaceSize(x, y));
    assert_eq!(status, 0, "{:?}", rig.error_text());
    c!(
        rig,
        aclnnHooked(rig.workspace(call), call.size, call.executor, stream)
    )
}

/// Queues `y = x + 1` over two floats.
fn queue(rig: &Rig, x: usize, y: usize, stream: usize) -> i32 {
    queue_on(rig, rig.vector(x, 2), rig.vector(y, 2), stream)
}

/// Queues a kernel that turns `[1, 2]` into `[2, 3]`, and gives its input and output.
fn queue_first(rig: &Rig) -> [usize; 2] {
    let [x, y] = [rig.upload(&[1.0, 2.0]), rig.malloc(8)];
    assert_eq!(queue(rig, x, y, rig.stream), 0);
    [x, y]
}

/// Calls `meanwhile` while another thread waits for the rig's stream, and is in its first kernel.
/// That goes on once the sender is dropped.
fn during_kernel(rig: &Rig, meanwhile: impl FnOnce(mpsc::Sender<()>)) {
    let (started, has_started) = mpsc::channel();
    let (hold, held) = mpsc::channel();
    in_next_kernel(move |_| {
        started.send(()).unwrap();
        held.recv().unwrap_err();
    });
    let context = make!(rig, aclrtGetCurrentContext());
    scope(|scope| {
        scope.spawn(|| {
            ok!(rig, aclrtSetCurrentContext(context));
            ok!(rig, aclrtSynchronizeStream(rig.stream));
        });
        has_started.recv().unwrap();
        meanwhile(hold);
    });
}

/// Lets the kernel go on when `function` next has the lock. It cannot end before that call gives
/// the lock up, so the call meets it running.
fn release_in(rig: &Rig, function: &'static str, hold: mpsc::Sender<()>) {
    let mut hold = Some(hold);
    rig.emulator.fail_when(move |call| {
        hold.take_if(|_| call == function);
        None
    });
}

#[test]
fn other_calls_and_other_streams_go_on() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [x, y] = queue_first(&rig);
    let [beside, after] = [rig.malloc(8), rig.malloc(8)];
    during_kernel(&rig, |_hold| {
        let other = make!(rig, aclrtCreateStream());
        assert_eq!(queue(&rig, x, beside, other), 0);
        ok!(rig, aclrtSynchronizeStream(other));
        assert_eq!(rig.try_read(beside, 2), Ok(vec![2.0, 3.0]));
        assert_eq!(queue(&rig, y, after, rig.stream), 0);
        for _ in 0..3 {
            let mut is_busy = 0_i32;
            ok!(rig, aclrtStreamQuery(rig.stream, &raw mut is_busy));
            assert_eq!(is_busy, 1);
        }
    });
    // The wait began before this was queued, so it does not cover it.
    rig.refused(rig.try_read(after, 2).unwrap_err(), 107000, Rule::HostRace);
    assert_eq!(rig.read(after, 2), [3.0, 4.0]);
}

#[test]
fn a_second_wait_keeps_the_order_of_streams_and_events() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [_, y] = queue_first(&rig);
    during_kernel(&rig, |hold| {
        let other = make!(rig, aclrtCreateStream());
        let event = make!(rig, aclrtCreateEvent());
        assert_eq!(queue(&rig, y, y, rig.stream), 0);
        ok!(rig, aclrtRecordEvent(event, rig.stream));
        ok!(rig, aclrtStreamWaitEvent(other, event));
        assert_eq!(queue(&rig, y, y, other), 0);
        release_in(&rig, "aclrtSynchronizeStream", hold);
        ok!(rig, aclrtSynchronizeStream(other));
        assert_eq!(rig.try_read(y, 2), Ok(vec![4.0, 5.0]));
    });
}

#[test]
fn the_rules_count_a_running_kernel() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [x, y] = queue_first(&rig);
    during_kernel(&rig, |_hold| {
        assert_ne!(c!(rig, aclrtFree(x)), 0);
        rig.broke(Rule::FreeInUse);
        assert!(rig.try_read(y, 2).is_err());
        rig.broke(Rule::HostRace);
        assert_ne!(queue(&rig, y, y, make!(rig, aclrtCreateStream())), 0);
        rig.broke(Rule::StreamRace);
    });
}

#[test]
fn a_call_whose_rule_is_waived_waits_for_the_kernel() {
    let _turn = alone();
    type Call = fn(&Rig, usize) -> i32;
    let calls: [(Rule, &str, Call); 3] = [
        (Rule::FreeInUse, "aclrtFree", |rig, x| c!(rig, aclrtFree(x))),
        (Rule::HostRace, "aclrtMemset", |rig, x| {
            c!(rig, aclrtMemset(x, 8_usize, 0, 8_usize))
        }),
        (Rule::StreamRace, "aclnnHooked", |rig, x| {
            queue(rig, x, x, NULL)
        }),
    ];
    for (rule, function, call) in calls {
        let rig = rig_of(Emulator::builder().allow(rule));
        let [x, y] = queue_first(&rig);
        during_kernel(&rig, |hold| {
            release_in(&rig, function, hold);
            assert_eq!(call(&rig, x), 0);
            assert_eq!(rig.try_read(y, 2), Ok(vec![2.0, 3.0]));
            assert_eq!(
                rig.emulator.counts().queued,
                usize::from(rule == Rule::StreamRace)
            );
        });
    }
}

#[test]
fn a_fill_between_its_elements_is_no_race_but_waits() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [x, y] = [rig.upload(&[1.0, 9.0, 2.0]), rig.malloc(8)];
    let ends = rig.view(x, F32, &[2], &[2], 0, 3);
    assert_eq!(queue_on(&rig, ends, rig.vector(y, 2), rig.stream), 0);
    during_kernel(&rig, |hold| {
        release_in(&rig, "aclrtMemset", hold);
        ok!(rig, aclrtMemset(x + 4, 4_usize, 0, 4_usize));
        assert_eq!(rig.emulator.counts().queued, 0);
    });
    assert_eq!(rig.read(x, 3), [1.0, 0.0, 2.0]);
}

#[test]
fn the_end_of_its_stream_or_device_waits() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [_, y] = queue_first(&rig);
    during_kernel(&rig, |hold| {
        release_in(&rig, "aclrtDestroyStream", hold);
        ok!(rig, aclrtDestroyStream(rig.stream));
        assert_eq!(rig.try_read(y, 2), Ok(vec![2.0, 3.0]));
    });
    let rig = rig_of(Emulator::builder());
    queue_first(&rig);
    during_kernel(&rig, |hold| {
        release_in(&rig, "aclrtResetDevice", hold);
        ok!(rig, aclrtResetDevice(0));
        assert_eq!(rig.emulator.counts().device_allocations, 0);
    });
}

#[test]
fn the_reset_of_a_peer_does_not_unmap_its_memory() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder().devices(2));
    ok!(rig, aclrtDeviceEnablePeerAccess(1, 0_u32));
    ok!(rig, aclrtSetDevice(1));
    let x = rig.upload(&[1.0, 2.0]);
    ok!(rig, aclrtSetDevice(0));
    let y = rig.malloc(8);
    assert_eq!(queue(&rig, x, y, rig.stream), 0);
    during_kernel(&rig, |_hold| ok!(rig, aclrtResetDevice(1)));
    assert_eq!(rig.read(y, 2), [2.0, 3.0]);
}

#[test]
fn a_panic_is_a_fault_and_the_stream_goes_on() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let [x, y] = queue_first(&rig);
    in_next_kernel(|_| panic!("on purpose"));
    assert_ne!(c!(rig, aclrtSynchronizeStream(rig.stream)), 0);
    assert!(
        rig.error_text()
            .unwrap()
            .contains("aclnnHooked: the kernel panicked")
    );
    assert_eq!(queue(&rig, x, y, rig.stream), 0);
    assert_eq!(rig.read(y, 2), [2.0, 3.0]);
}

/// Runs a kernel whose tasks end only if all of its threads run at once, and gives their number.
fn threads_of_a_kernel(rig: &Rig) -> usize {
    let (report, threads) = mpsc::channel();
    in_next_kernel(move |parallel| {
        let all = Barrier::new(parallel.threads());
        parallel.run(parallel.threads(), &|_| _ = all.wait());
        report.send(parallel.threads()).unwrap();
    });
    let [_, y] = queue_first(rig);
    assert_eq!(rig.read(y, 2), [2.0, 3.0]);
    threads.recv().unwrap()
}

#[test]
fn a_kernel_has_the_threads_of_cpu_but_none_in_a_child() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    let threads = ascend_ops::Device::cpu().parallel().threads();
    assert_eq!(threads_of_a_kernel(&rig), threads);
    assert!(works_in_a_child(|| assert_eq!(
        threads_of_a_kernel(&rig),
        1
    )));
    assert_eq!(threads_of_a_kernel(&rig), threads);
}

#[test]
fn a_fork_lets_the_kernel_end_and_both_sides_run_the_rest() {
    static HOLD: Mutex<Option<mpsc::Sender<()>>> = Mutex::new(None);
    extern "C" fn release() {
        HOLD.lock().unwrap().take();
    }
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    // SAFETY: the handler only drops a sender. It runs before the emulator's, which is older.
    unsafe { libc::pthread_atfork(Some(release), None, None) };
    let [_, y] = queue_first(&rig);
    assert_eq!(queue(&rig, y, y, rig.stream), 0);
    during_kernel(&rig, |hold| {
        *HOLD.lock().unwrap() = Some(hold);
        assert!(works_in_a_child(|| assert_eq!(rig.read(y, 2), [3.0, 4.0])));
    });
    assert_eq!(rig.read(y, 2), [3.0, 4.0]);
}

#[test]
fn a_kernel_may_fork() {
    let _turn = alone();
    let rig = rig_of(Emulator::builder());
    in_next_kernel(|_| assert!(works_in_a_child(|| ())));
    let [_, y] = queue_first(&rig);
    assert_eq!(rig.read(y, 2), [2.0, 3.0]);
}
