//! Events, and several streams, in a capture.

use ascend_ops_emulator::Rule;

use crate::rig::*;

/// Has `waiting` follow what `stream` has so far. Gives the status of the wait.
pub fn follow(rig: &Rig, waiting: usize, stream: usize) -> i32 {
    let event = make!(rig, aclrtCreateEventExWithFlag(SYNC));
    ok!(rig, aclrtRecordEvent(event, stream));
    c!(rig, aclrtStreamWaitEvent(waiting, event))
}

pub fn begin(rig: &Rig) {
    ok!(rig, aclmdlRICaptureBegin(rig.stream, GLOBAL));
}

pub fn end(rig: &Rig) -> usize {
    let mut graph = NULL;
    ok!(rig, aclmdlRICaptureEnd(rig.stream, &raw mut graph));
    graph
}

pub fn try_end(rig: &Rig, stream: usize) -> i32 {
    c!(rig, aclmdlRICaptureEnd(stream, &mut 0_usize))
}

fn capture_status(rig: &Rig, stream: usize) -> i32 {
    let mut status = -1;
    ok!(rig, aclmdlRICaptureGetInfo(stream, &raw mut status, NULL));
    status
}

#[test]
fn streams_join_and_rejoin_through_each_other() {
    let rig = Rig::new();
    let [second, third] = [(); 2].map(|()| make!(rig, aclrtCreateStream()));
    let [a, b, c, d] = [1.0, 0.0, 0.0, 0.0].map(|value| rig.upload(&[value, 2.0]));
    begin(&rig);
    assert_eq!(rig.neg(a, b, rig.stream), 0);
    assert_eq!(
        [
            follow(&rig, second, rig.stream),
            follow(&rig, third, second)
        ],
        [0, 0]
    );
    assert_eq!(capture_status(&rig, third), 1);
    assert_eq!(rig.neg(b, c, third), 0);
    assert_eq!(
        [
            follow(&rig, second, third),
            follow(&rig, rig.stream, second)
        ],
        [0, 0]
    );
    assert_eq!(rig.neg(c, d, rig.stream), 0);
    let graph = end(&rig);
    assert_eq!(capture_status(&rig, third), 0);
    assert_eq!(rig.read(c, 1), [0.0]);
    ok!(rig, aclmdlRIExecuteAsync(graph, second));
    ok!(rig, aclmdlRIDestroy(graph));
    assert_eq!(rig.try_read(d, 2), Ok(vec![-1.0, -2.0]));
}

#[test]
fn streams_of_a_capture_race_without_an_event() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    let [a, b, c] = [(); 3].map(|()| rig.upload(&[1.0, 2.0]));
    begin(&rig);
    assert_eq!(follow(&rig, side, rig.stream), 0);
    assert_eq!([rig.neg(a, b, side), rig.neg(a, c, rig.stream)], [0, 0]);
    rig.refused(rig.neg(b, c, rig.stream), 361001, Rule::StreamRace);
    assert_eq!(follow(&rig, rig.stream, side), 0);
    assert_eq!(rig.neg(b, c, rig.stream), 0);
    end(&rig);
}

#[test]
fn a_capture_ends_on_its_first_stream_once_all_have_rejoined() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    let data = rig.upload(&[1.0, 2.0]);
    rig.refused(try_end(&rig, rig.stream), 107029, Rule::Capture);
    begin(&rig);
    assert_eq!(
        [
            follow(&rig, side, rig.stream),
            follow(&rig, rig.stream, side)
        ],
        [0, 0]
    );
    assert_eq!(rig.neg(data, data, side), 0);
    rig.refused(try_end(&rig, side), 107036, Rule::Capture);
    rig.refused(try_end(&rig, rig.stream), 107025, Rule::Capture);
    assert_eq!(
        [capture_status(&rig, rig.stream), capture_status(&rig, side)],
        [0, 0]
    );
    assert_eq!(rig.emulator.counts().graphs, 0);
}

#[test]
fn a_capture_takes_only_its_own_events_of_the_right_kind() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    let plain = make!(rig, aclrtCreateEvent());
    let [event, timer] =
        [SYNC, TIME_LINE].map(|flags| make!(rig, aclrtCreateEventExWithFlag(flags)));
    begin(&rig);
    rig.refused(
        c!(rig, aclrtRecordEvent(plain, rig.stream)),
        207000,
        Rule::Capture,
    );
    rig.refused(
        c!(rig, aclrtStreamWaitEvent(rig.stream, plain)),
        207000,
        Rule::Capture,
    );
    rig.refused(
        c!(rig, aclrtResetEvent(plain, rig.stream)),
        207000,
        Rule::Capture,
    );
    rig.refused(follow(&rig, rig.stream, side), 107024, Rule::Capture);
    rig.refused(follow(&rig, NULL, rig.stream), 107031, Rule::Capture);
    ok!(rig, aclrtStreamWaitEvent(rig.stream, event));
    ok!(rig, aclrtRecordEvent(timer, rig.stream));
    ok!(rig, aclrtSynchronizeEvent(timer));
    ok!(rig, aclrtRecordEvent(event, rig.stream));
    rig.refused(c!(rig, aclrtSynchronizeEvent(event)), 107028, Rule::Capture);
    rig.refused(
        c!(rig, aclrtQueryEventStatus(event, &mut 0_i32)),
        107028,
        Rule::Capture,
    );
    end(&rig);
    ok!(rig, aclrtSynchronizeEvent(event));
}

#[test]
fn two_captures_cannot_meet() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    begin(&rig);
    let finished = end(&rig);
    begin(&rig);
    rig.refused(
        c!(rig, aclmdlRIExecuteAsync(finished, rig.stream)),
        107027,
        Rule::Capture,
    );
    let mut unfinished = NULL;
    ok!(
        rig,
        aclmdlRICaptureGetInfo(rig.stream, NULL, &raw mut unfinished)
    );
    rig.refused(
        c!(rig, aclmdlRIExecuteAsync(unfinished, side)),
        107026,
        Rule::Capture,
    );
    rig.refused(c!(rig, aclmdlRIDestroy(unfinished)), 107026, Rule::Capture);
    ok!(rig, aclmdlRICaptureBegin(side, GLOBAL));
    rig.refused(follow(&rig, side, rig.stream), 107032, Rule::Capture);
    assert_eq!(capture_status(&rig, side), 2);
    assert_eq!(
        [try_end(&rig, side), try_end(&rig, rig.stream)],
        [507903; 2]
    );
}
