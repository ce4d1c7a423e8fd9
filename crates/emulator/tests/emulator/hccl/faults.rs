//! Ranks that disagree, wait for each other, or give up.

use std::thread::sleep;
use std::time::Duration;

use ascend_ops_emulator::Rule;

use super::*;

/// Several times what the search for a deadlock takes.
const LONG: Duration = Duration::from_millis(2000);

/// Asserts that there has been misuse, and only of this rule.
#[track_caller]
fn only_broke(rig: &Rig, rule: Rule) {
    let misuses = rig.emulator.take_misuses();
    let is_right = !misuses.is_empty() && misuses.iter().all(|misuse| misuse.rule == rule);
    assert!(is_right, "{misuses:?}");
}

#[test]
fn ranks_that_disagree_are_named_with_their_calls() {
    type Call = fn(&Rank, usize) -> i32;
    let usual: Call = |r, x| c!(r, HcclReduce(x, x, 2_u64, FP32, SUM, 0, r.comm, r.stream));
    let odd_ones: [(Call, _); 6] = [
        (
            |r, x| r.try_sum(x, 2, r.comm, r.stream),
            "HcclAllReduce(2 fp32, sum)",
        ),
        (
            |r, x| c!(r, HcclReduce(x, x, 1_u64, FP32, SUM, 0, r.comm, r.stream)),
            "HcclReduce(1 fp32,",
        ),
        (
            |r, x| c!(r, HcclReduce(x, x, 2_u64, 2, SUM, 0, r.comm, r.stream)),
            "HcclReduce(2 int32,",
        ),
        (
            |r, x| c!(r, HcclReduce(x, x, 2_u64, FP32, 2, 0, r.comm, r.stream)),
            "HcclReduce(2 fp32, max",
        ),
        (
            |r, x| c!(r, HcclReduce(x, x, 2_u64, FP32, SUM, 1, r.comm, r.stream)),
            "HcclReduce(2 fp32, sum, root 1)",
        ),
        (
            |r, x| c!(r, HcclSend(x, 2_u64, FP32, 0, r.comm, r.stream)),
            "HcclSend(2 fp32 from rank 2 to rank 0)",
        ),
    ];
    for (odd, shown) in odd_ones {
        let rig = ranks(3, |rank| {
            let x = rank.malloc(8);
            assert_eq!([usual, usual, odd][rank.number](rank, x), 0);
            let (status, text) = rank.wait();
            assert_eq!(status, 107_000);
            let calls = format!("calls HcclReduce(2 fp32, sum, root 0), but rank 2 calls {shown}");
            assert_has(&text, &[&calls, "[rank-mismatch]"]);
            // The communicator stays broken, and the other one works.
            rank.sum(x, 2);
            assert_eq!(rank.wait().0, 107_000);
            ok!(rank, HcclBarrier(rank.other, rank.stream));
            assert_eq!(rank.wait().0, 0);
        });
        assert_eq!(rig.emulator.misuses().len(), 3);
        only_broke(&rig, Rule::RankMismatch);
    }
}

#[test]
fn a_pair_that_disagrees_on_its_count_fails_every_stream_that_waits() {
    let rig = ranks(2, |rank| {
        let x = rank.malloc(16);
        let y = rank.malloc(16);
        let side = make!(rank, aclrtCreateStream());
        let sent = [1_u64, 2];
        let received = [[1_u64, 1], [1, 2]][rank.number];
        let starts = [0_u64, 2];
        ok!(
            rank,
            HcclAlltoAllV(
                x, &sent, &starts, FP32, y, &received, &starts, FP32, rank.comm, side
            )
        );
        rank.order(side, rank.stream);
        assert_has(
            &rank.wait().1,
            &[
                "rank 0 calls HcclAlltoAllV(2 fp32 from rank 0 to rank 1), but rank 1 calls HcclAlltoAllV(1 fp32",
            ],
        );
        assert_ne!(c!(rank, aclrtSynchronizeDevice()), 0);
        ok!(rank, aclrtSynchronizeDevice());
    });
    only_broke(&rig, Rule::RankMismatch);
}

#[test]
fn communicators_in_opposite_orders_are_a_deadlock() {
    // The third rank is in both, and takes no part.
    let rig = ranks(3, |rank| {
        let x = rank.malloc(8);
        let comms = [rank.comm, rank.other];
        if rank.number == 2 {
            return;
        }
        assert_eq!(rank.try_sum(x, 1, comms[rank.number], rank.stream), 0);
        assert_eq!(rank.try_sum(x, 2, comms[1 - rank.number], rank.stream), 0);
        let (status, text) = rank.wait();
        assert_eq!(status, 107_020);
        let first = "waits in HcclAllReduce(1 fp32, sum) for the ranks";
        let second = "has queued HcclAllReduce(2 fp32, sum) behind rank";
        assert_has(
            &text,
            &["rank 0 of", "rank 1 of", first, second, "[deadlock]"],
        );
    });
    only_broke(&rig, Rule::Deadlock);
}

#[test]
fn hosts_that_wait_before_their_next_call_are_a_deadlock_too() {
    let rig = ranks(2, |rank| {
        ok!(
            rank,
            HcclBarrier([rank.comm, rank.other][rank.number], rank.stream)
        );
        assert_has(
            &rank.wait().1,
            &["waits in HcclBarrier()", "its host waits", "[deadlock]"],
        );
    });
    only_broke(&rig, Rule::Deadlock);
}

/// A communicator of two devices, whose rank 0 has queued a barrier on the rig's stream.
fn with_one_rank_in_a_barrier() -> (Rig, [usize; 2]) {
    let rig = Rig::of(Emulator::builder().devices(2));
    let mut comms = [NULL; 2];
    ok!(rig, HcclCommInitAll(2, &[0, 1], &mut comms));
    ok!(rig, HcclBarrier(comms[0], rig.stream));
    (rig, comms)
}

#[test]
#[ignore = "`processes` starts it, since no other test may hold a lock when it forks"]
fn the_only_thread_waits_for_one_of_its_ranks() {
    // Only a forked child is rid of the harness's thread.
    assert!(works_in_a_child(|| {
        let (rig, _) = with_one_rank_in_a_barrier();
        assert_eq!(c!(rig, aclrtSynchronizeStream(rig.stream)), 107_020);
        assert_has(
            &rig.error_text().unwrap(),
            &[
                "waits in HcclBarrier() for the ranks [1]",
                "has made no call",
            ],
        );
        only_broke(&rig, Rule::Deadlock);
    }));
}

#[test]
fn the_maker_of_all_ranks_may_wait_for_one_that_a_slow_thread_has() {
    let (rig, comms) = with_one_rank_in_a_barrier();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let own = rig.guest(1);
            sleep(LONG);
            ok!(own, HcclBarrier(comms[1], own.stream));
            ok!(own, aclrtSynchronizeStream(own.stream));
        });
        ok!(rig, aclrtSynchronizeStream(rig.stream));
    });
}

#[test]
#[ignore = "`processes` starts it, with HCCL_EXEC_TIMEOUT"]
fn a_rank_never_comes() {
    let (rig, _) = with_one_rank_in_a_barrier();
    // With a time limit, only so that it ends where the variable is not set.
    let status = c!(rig, aclrtSynchronizeStreamWithTimeout(rig.stream, 60_000));
    assert_eq!(status, 107_020);
    assert_has(
        &rig.error_text().unwrap(),
        &[
            "the ranks [1] have not come within HCCL_EXEC_TIMEOUT, and rank 0 waits in HcclBarrier()",
        ],
    );
}

#[test]
fn a_ring_in_which_all_send_first_is_a_deadlock() {
    let rig = ranks(3, |rank| {
        let next = (rank.number as u32 + 1) % 3;
        ok!(
            rank,
            HcclSend(rank.malloc(4), 1_u64, FP32, next, rank.comm, rank.stream)
        );
        let sends = [
            "from rank 0 to rank 1",
            "from rank 1 to rank 2",
            "from rank 2 to rank 0",
        ];
        assert_has(&rank.wait().1, &sends);
    });
    only_broke(&rig, Rule::Deadlock);
}

#[test]
fn a_slow_rank_is_no_error_whatever_is_queued_behind_it() {
    ranks(3, |rank| {
        let x = rank.upload(&[1.0]);
        if rank.number == 2 {
            sleep(LONG);
        }
        rank.sum(x, 1);
        if rank.number == 0 {
            assert_eq!(rank.wait().0, 0);
        }
        assert_eq!(rank.try_sum(x, 1, rank.other, rank.stream), 0);
        assert_eq!(rank.read(x, 1), [9.0]);
    });
}

#[test]
fn opposite_orders_on_two_streams_are_no_deadlock() {
    ranks(2, |rank| {
        let x = rank.upload(&[1.0]);
        let y = rank.upload(&[2.0]);
        let mut calls = [(x, rank.comm), (y, rank.other)];
        calls.rotate_left(rank.number);
        for (data, comm) in calls {
            assert_eq!(
                rank.try_sum(data, 1, comm, make!(rank, aclrtCreateStream())),
                0
            );
        }
        assert_eq!([rank.read(x, 1), rank.read(y, 1)], [[2.0], [4.0]]);
    });
}

#[test]
fn a_slow_thread_is_no_deadlock_while_another_of_its_device_waits() {
    ranks(2, |rank| {
        let comms = [rank.comm, rank.other];
        let warm = std::sync::Barrier::new(2);
        let drive = |index: usize| {
            let own = rank.guest(rank.number);
            for is_first in [true, false] {
                if !is_first && index == rank.number {
                    sleep(LONG);
                }
                ok!(own, HcclBarrier(comms[index], own.stream));
                if is_first {
                    // Until both have made a call, either thread's wait counts for both.
                    warm.wait();
                }
                ok!(own, aclrtSynchronizeStream(own.stream));
            }
        };
        std::thread::scope(|scope| drop([0, 1].map(|index| scope.spawn(move || drive(index)))));
    });
}

#[test]
fn a_rank_that_destroys_its_communicator_fails_those_that_need_it() {
    ranks(2, |rank| {
        if rank.number == 1 {
            return ok!(rank, HcclCommDestroy(rank.comm));
        }
        rank.sum(rank.malloc(4), 1);
        let (status, text) = rank.wait();
        assert_eq!(status, 507_057);
        assert_has(
            &text,
            &[
                "rank 1 has destroyed",
                "rank 0 waits in HcclAllReduce(1 fp32, sum)",
            ],
        );
        let mut result = 0;
        ok!(rank, HcclGetCommAsyncError(rank.comm, &mut result));
        assert_eq!(result, 21);
    });
}

#[test]
fn a_stream_that_has_stopped_fails_the_peers() {
    ranks(2, |rank| {
        let x = rank.upload(&[1.0, 2.0]);
        if rank.number == 1 {
            ok!(rank, aclrtSetStreamFailureMode(rank.stream, 1_u64));
            rank.emulator.fault_next_kernel(507_035);
            assert_eq!(rank.neg(rank.malloc(8), x, rank.stream), 0);
        }
        rank.sum(x, 2);
        let (status, text) = rank.wait();
        assert_eq!(status, [507_057, 507_035][rank.number]);
        assert_has(&text, &["injected kernel fault"]);
    });
}

#[test]
fn an_emulator_can_end_while_its_ranks_wait() {
    ranks(2, |rank| {
        if rank.number == 0 {
            ok!(rank, HcclBarrier(rank.comm, rank.stream));
            ok!(rank, HcclBarrier(rank.other, rank.stream));
            assert_eq!(
                c!(rank, aclrtSynchronizeStreamWithTimeout(rank.stream, 20)),
                507_046
            );
        }
    });
}
