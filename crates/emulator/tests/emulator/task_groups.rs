//! Task groups, their updates, and the external events that order those against a replay.

use ascend_ops_emulator::Rule;

use crate::captured_streams::{begin, end, follow, try_end};
use crate::rig::*;

const EXTERNAL: u32 = 0x20;

/// A graph whose one task negates a source into `out`. It is captured with the first.
struct Updatable {
    rig: Rig,
    sources: [usize; 3],
    out: usize,
    graph: usize,
    group: usize,
    event: usize,
    updater: usize,
}

impl Updatable {
    fn new(waits_for_event: bool) -> Self {
        let rig = Rig::new();
        let sources = [1.0, 2.0, 3.0].map(|value| rig.upload(&[value; 2]));
        let out = rig.upload(&[0.0; 2]);
        let event = make!(rig, aclrtCreateEventWithFlag(EXTERNAL));
        let mut group = NULL;
        begin(&rig);
        if waits_for_event {
            ok!(rig, aclrtStreamWaitEvent(rig.stream, event));
            ok!(rig, aclrtResetEvent(event, rig.stream));
        }
        ok!(rig, aclmdlRICaptureTaskGrpBegin(rig.stream));
        assert_eq!(rig.neg(sources[0], out, rig.stream), 0);
        ok!(rig, aclmdlRICaptureTaskGrpEnd(rig.stream, &raw mut group));
        Self {
            graph: end(&rig),
            updater: make!(rig, aclrtCreateStream()),
            rig,
            sources,
            out,
            group,
            event,
        }
    }

    /// Gives the status of the launch.
    fn update(&self, stream: usize, source: usize) -> i32 {
        let rig = &self.rig;
        ok!(rig, aclmdlRICaptureTaskUpdateBegin(stream, self.group));
        let status = rig.neg(self.sources[source], self.out, stream);
        let ended = c!(rig, aclmdlRICaptureTaskUpdateEnd(stream));
        assert_eq!(ended, if status == 0 { 0 } else { 507000 });
        status
    }

    fn update_and_record(&self, source: usize) {
        assert_eq!(self.update(self.updater, source), 0);
        ok!(self.rig, aclrtRecordEvent(self.event, self.updater));
    }

    fn replay(&self) -> i32 {
        c!(self.rig, aclmdlRIExecuteAsync(self.graph, self.rig.stream))
    }

    fn result(&self) -> f32 {
        self.rig.read(self.out, 1)[0]
    }
}

#[test]
fn an_update_runs_nothing_and_changes_only_later_replays() {
    let it = Updatable::new(false);
    assert_eq!([it.replay(), it.update(it.rig.stream, 1)], [0, 0]);
    assert_eq!(it.result(), -1.0);
    assert_eq!(it.replay(), 0);
    assert_eq!(it.result(), -2.0);
}

#[test]
fn an_update_on_another_stream_races_with_a_replay() {
    let it = Updatable::new(false);
    let rig = &it.rig;
    assert_eq!(it.replay(), 0);
    rig.refused(it.update(it.updater, 1), 361001, Rule::StreamRace);
    assert_eq!(
        [
            follow(rig, it.updater, rig.stream),
            it.update(it.updater, 1)
        ],
        [0, 0]
    );
    rig.refused(it.replay(), 107000, Rule::StreamRace);
    assert_eq!([follow(rig, rig.stream, it.updater), it.replay()], [0, 0]);
    assert_eq!(it.result(), -2.0);
}

#[test]
fn a_replay_waits_for_an_update_that_comes_before_or_after_it() {
    let it = Updatable::new(true);
    let rig = &it.rig;
    assert_eq!(it.replay(), 0);
    for _ in 0..3 {
        let mut is_busy = 0;
        ok!(rig, aclrtStreamQuery(rig.stream, &raw mut is_busy));
        assert_eq!(is_busy, 1);
    }
    it.update_and_record(1);
    assert_eq!(it.result(), -2.0);
    it.update_and_record(2);
    assert_eq!(it.replay(), 0);
    assert_eq!(it.result(), -3.0);

    // The event holds no replay back once it is recorded, so the next update must wait.
    assert_eq!(it.replay(), 0);
    it.update_and_record(0);
    rig.refused(it.update(it.updater, 1), 361001, Rule::StreamRace);
    assert_eq!(it.result(), -1.0);
}

#[test]
fn another_thread_may_record_while_the_host_waits() {
    let it = Updatable::new(true);
    let rig = &it.rig;
    assert_eq!(it.replay(), 0);
    let waits = rig.emulator.counts().synchronizations;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            ok!(rig, aclrtSetDevice(0));
            while rig.emulator.counts().synchronizations == waits {
                std::thread::yield_now();
            }
            it.update_and_record(2);
        });
        assert_eq!(it.result(), -3.0);
    });
}

#[test]
fn a_wait_that_would_never_end_fails() {
    let it = Updatable::new(true);
    let rig = &it.rig;
    let synchronize = || c!(rig, aclrtSynchronizeDevice());
    rig.refused(
        c!(rig, aclrtSynchronizeEvent(it.event)),
        207000,
        Rule::EventUse,
    );
    assert_eq!([it.replay(), follow(rig, it.updater, rig.stream)], [0, 0]);
    ok!(rig, aclrtRecordEvent(it.event, it.updater));
    rig.refused(synchronize(), 507046, Rule::EventUse);
    assert_eq!(it.replay(), 0);
    rig.refused(synchronize(), 507046, Rule::EventUse);
}

#[test]
fn a_graph_records_an_external_event_for_other_streams() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    let event = make!(rig, aclrtCreateEventWithFlag(EXTERNAL));
    let [a, b, c] = [1.0, 0.0, 0.0].map(|value| rig.upload(&[value; 2]));
    begin(&rig);
    assert_eq!(rig.neg(a, b, rig.stream), 0);
    ok!(rig, aclrtRecordEvent(event, rig.stream));
    let graph = end(&rig);
    ok!(rig, aclrtStreamWaitEvent(side, event));
    assert_eq!(rig.neg(b, c, side), 0);
    ok!(rig, aclmdlRIExecuteAsync(graph, rig.stream));
    ok!(rig, aclrtSynchronizeStream(side));
    assert_eq!(rig.read(c, 1), [1.0]);
}

#[test]
fn an_update_has_as_many_operators_as_its_group_and_one_stream() {
    let it = Updatable::new(false);
    let rig = &it.rig;
    let stream = it.updater;
    let start = |stream: usize| c!(rig, aclmdlRICaptureTaskUpdateBegin(stream, it.group));
    let finish = || c!(rig, aclmdlRICaptureTaskUpdateEnd(stream));
    rig.refused(finish(), 107033, Rule::TaskGroup);
    rig.refused(start(NULL), 107000, Rule::BadArgument);
    assert_eq!([start(stream), finish(), start(stream)], [0, 507000, 0]);
    rig.refused(start(rig.stream), 107033, Rule::TaskGroup);
    rig.refused(
        c!(rig, aclrtMemsetAsync(it.out, 8_usize, 0, 8_usize, stream)),
        507009,
        Rule::TaskGroup,
    );
    let launch = || rig.neg(it.sources[1], it.out, stream);
    assert_eq!([launch(), launch(), finish()], [0, 361001, 0]);
    begin(rig);
    rig.refused(start(rig.stream), 107027, Rule::TaskGroup);
    end(rig);
    ok!(rig, aclmdlRIDestroy(it.graph));
    rig.refused(start(stream), 107017, Rule::DeadHandle);
}

#[test]
fn a_group_holds_only_operators_while_the_other_streams_rest() {
    let rig = Rig::new();
    let side = make!(rig, aclrtCreateStream());
    let data = rig.upload(&[1.0; 2]);
    let open = || c!(rig, aclmdlRICaptureTaskGrpBegin(rig.stream));
    let close = || c!(rig, aclmdlRICaptureTaskGrpEnd(rig.stream, &mut 0_usize));
    rig.refused(open(), 107029, Rule::TaskGroup);
    begin(&rig);
    rig.refused(close(), 107033, Rule::TaskGroup);
    assert_eq!([follow(&rig, side, rig.stream), open()], [0, 0]);
    rig.refused(open(), 107033, Rule::TaskGroup);
    rig.refused(
        c!(rig, aclrtMemsetAsync(data, 8_usize, 0, 8_usize, rig.stream)),
        507009,
        Rule::TaskGroup,
    );
    rig.refused(rig.neg(data, data, side), 361001, Rule::TaskGroup);
    assert_eq!([close(), open()], [107034, 0]);
    assert_eq!(try_end(&rig, rig.stream), 107033);
}
