//! Graph capture.

use ascend_ops_emulator::Rule;

use crate::rig::*;

const RELAXED: i32 = 2;

#[test]
fn captured_work_runs_at_each_replay_and_not_before() {
    let rig = Rig::new();
    let data = rig.upload(&[1.0, 2.0]);
    let mut graph = NULL;
    ok!(rig, aclmdlRICaptureBegin(rig.stream, GLOBAL));
    assert_eq!(rig.neg(data, data, rig.stream), 0);
    ok!(rig, aclmdlRICaptureEnd(rig.stream, &raw mut graph));
    for first in [1.0, -1.0, 1.0] {
        assert_eq!(rig.read(data, 1), [first]);
        ok!(rig, aclmdlRIExecuteAsync(graph, rig.stream));
    }
    ok!(rig, aclrtFreeWithDevSync(data));
    ok!(rig, aclmdlRIExecuteAsync(graph, rig.stream));
    rig.refused(
        c!(rig, aclrtSynchronizeStream(rig.stream)),
        107000,
        Rule::WrongMemory,
    );
    ok!(rig, aclmdlRIDestroy(graph));
}

#[test]
fn a_capture_forbids_waits_and_other_threads_unless_relaxed() {
    let rig = Rig::new();
    let data = rig.upload(&[1.0]);
    let end_elsewhere = || {
        rig.elsewhere(|| {
            ok!(rig, aclrtSetDevice(0));
            c!(rig, aclmdlRICaptureEnd(rig.stream, &mut 0_usize))
        })
    };
    rig.refused(
        c!(rig, aclmdlRICaptureBegin(NULL, GLOBAL)),
        107000,
        Rule::BadArgument,
    );
    ok!(rig, aclmdlRICaptureBegin(rig.stream, GLOBAL));
    rig.refused(
        c!(rig, aclrtSynchronizeStream(rig.stream)),
        107027,
        Rule::Capture,
    );
    rig.refused(rig.try_read(data, 1).unwrap_err(), 107030, Rule::Capture);
    let mut mode = RELAXED;
    ok!(rig, aclmdlRICaptureThreadExchangeMode(&raw mut mode));
    assert_eq!((mode, rig.try_read(data, 1)), (GLOBAL, Ok(vec![1.0])));
    ok!(rig, aclmdlRICaptureThreadExchangeMode(&raw mut mode));
    rig.refused(end_elsewhere(), 107038, Rule::Capture);
    ok!(rig, aclmdlRICaptureEnd(rig.stream, &mut 0_usize));

    ok!(rig, aclmdlRICaptureBegin(rig.stream, RELAXED));
    assert_eq!(rig.try_read(data, 1), Ok(vec![1.0]));
    assert_eq!(end_elsewhere(), 0);
}

#[test]
fn a_replay_does_not_touch_pinned_memory_that_has_been_freed() {
    let rig = Rig::new();
    let data = rig.upload(&[1.0]);
    for kind in [1, 2] {
        let mut pinned = NULL;
        let mut graph = NULL;
        ok!(rig, aclrtMallocHost(&raw mut pinned, 4_usize));
        let [to, from] = if kind == 1 {
            [data, pinned]
        } else {
            [pinned, data]
        };
        ok!(rig, aclmdlRICaptureBegin(rig.stream, GLOBAL));
        ok!(
            rig,
            aclrtMemcpyAsync(to, 4_usize, from, 4_usize, kind, rig.stream)
        );
        ok!(rig, aclmdlRICaptureEnd(rig.stream, &raw mut graph));
        ok!(rig, aclrtFreeHost(pinned));
        ok!(rig, aclmdlRIExecuteAsync(graph, rig.stream));
        rig.refused(
            c!(rig, aclrtSynchronizeStream(rig.stream)),
            107000,
            Rule::WrongMemory,
        );
    }
}
