//! A collective runs without its host, and is in flight until the host has waited for it.

use std::sync::Barrier;

use ascend_ops_emulator::Rule;

use super::*;

/// Rank 0 queues `before` and a sum of two floats in the buffer that this gives, and blocks on the
/// host. It does `after` once rank 1, which adds 10 to each, has the result.
fn after_the_peer_has_finished<T>(
    before: impl Fn(&Rank) -> (usize, T) + Sync,
    expected: [f32; 2],
    after: impl Fn(&Rank, usize, T) + Sync,
) -> Rig {
    let finished = Barrier::new(2);
    ranks(2, |rank| {
        if rank.number == 1 {
            let x = rank.upload(&[10.0; 2]);
            rank.sum(x, 2);
            let result = rank.read(x, 2);
            finished.wait();
            return assert_eq!(result, expected);
        }
        let (x, kept) = before(rank);
        rank.sum(x, 2);
        finished.wait();
        after(rank, x, kept);
    })
}

#[test]
fn what_has_run_for_a_peer_still_races() {
    let negate_elsewhere = |rank: &Rank| {
        let input = rank.upload(&[1.0, 2.0]);
        let x = rank.malloc(8);
        let side = make!(rank, aclrtCreateStream());
        assert_eq!(rank.neg(input, x, side), 0);
        rank.order(side, rank.stream);
        (x, input)
    };
    after_the_peer_has_finished(negate_elsewhere, [9.0, 8.0], |rank, x, input| {
        rank.refused(c!(rank, aclrtFree(input)), 207_002, Rule::FreeInUse);
        let y = rank.malloc(8);
        let third = make!(rank, aclrtCreateStream());
        assert_ne!(rank.neg(x, y, third), 0);
        rank.broke(Rule::StreamRace);
        rank.refused(
            rank.try_sum(x, 2, rank.other, third),
            E_PARA,
            Rule::StreamRace,
        );
        assert_eq!(rank.wait().0, 0);
        assert_eq!(rank.try_read(x, 2), Ok(vec![9.0, 8.0]));
        ok!(rank, aclrtFree(input));
    });
}

#[test]
fn a_buffer_in_use_is_not_read_changed_or_freed() {
    let upload = |rank: &Rank| (rank.upload(&[1.0, 2.0]), ());
    after_the_peer_has_finished(upload, [11.0, 12.0], |rank, x, ()| {
        let refused = |status, rule| {
            assert_ne!(status, 0);
            rank.broke(rule);
            let text = rank.error_text().unwrap();
            assert_has(&text, &["HcclAllReduce(2 fp32, sum) of rank 0 of"]);
        };
        refused(rank.try_read(x, 2).unwrap_err(), Rule::HostRace);
        refused(
            c!(rank, aclrtMemset(x, 8_usize, 0, 8_usize)),
            Rule::HostRace,
        );
        refused(c!(rank, aclrtFree(x)), Rule::FreeInUse);
        // The first answer is "not yet", as for all work.
        let mut is_busy = 0;
        ok!(rank, aclrtStreamQuery(rank.stream, &mut is_busy));
        assert_eq!(is_busy, 1);
        while is_busy == 1 {
            ok!(rank, aclrtStreamQuery(rank.stream, &mut is_busy));
        }
        ok!(rank, aclrtFree(x));
    });
}

fn on_host(pinned: usize) -> [f32; 2] {
    // SAFETY: the tests allocate room for two floats, and keep it.
    unsafe { (pinned as *const [f32; 2]).read() }
}

#[test]
fn a_copy_to_the_host_shows_only_after_a_wait() {
    let through_the_host = |rank: &Rank| {
        let x = rank.upload(&[1.0, 2.0]);
        let y = rank.upload(&[0.0; 2]);
        let pinned = make!(rank, aclrtMallocHost(8_usize));
        ok!(
            rank,
            aclrtMemcpyAsync(pinned, 8_usize, x, 8_usize, TO_HOST, rank.stream)
        );
        ok!(
            rank,
            aclrtMemcpyAsync(y, 4_usize, pinned + 4, 4_usize, TO_DEVICE, rank.stream)
        );
        (y, pinned)
    };
    after_the_peer_has_finished(through_the_host, [12.0, 10.0], |rank, _, pinned| {
        assert!(on_host(pinned).iter().all(|value| value.is_nan()));
        assert_eq!(rank.wait().0, 0);
        assert_eq!(on_host(pinned), [1.0, 2.0]);
    });
}

#[test]
fn a_pinned_source_is_watched_until_the_wait() {
    let from_the_host = |rank: &Rank| {
        let x = rank.malloc(8);
        let pinned = make!(rank, aclrtMallocHost(8_usize));
        ok!(rank, aclrtMemset(pinned, 8_usize, 0, 8_usize));
        ok!(
            rank,
            aclrtMemcpyAsync(x, 8_usize, pinned, 8_usize, TO_DEVICE, rank.stream)
        );
        (x, pinned)
    };
    after_the_peer_has_finished(from_the_host, [10.0; 2], |rank, _, pinned| {
        // SAFETY: the allocation is live.
        unsafe { (pinned as *mut f32).write(1.0) };
        rank.refused(rank.wait().0, 507_013, Rule::PinnedChanged);
    });
}

#[test]
fn more_calls_than_a_stream_holds() {
    ranks(2, |rank| {
        let x = rank.upload(&[rank.number as f32]);
        for _ in 0..2100 {
            ok!(
                rank,
                HcclBroadcast(x, 1_u64, FP32, 1, rank.comm, rank.stream)
            );
        }
        assert_eq!(rank.read(x, 1), [1.0]);
    });
}

#[test]
fn a_captured_collective_runs_at_each_replay() {
    ranks(2, |rank| {
        let x = rank.upload(&[1.0]);
        let mut graph = NULL;
        ok!(rank, aclmdlRICaptureBegin(rank.stream, 2));
        rank.sum(x, 1);
        ok!(rank, aclmdlRICaptureEnd(rank.stream, &mut graph));
        for _ in 0..3 {
            ok!(rank, aclmdlRIExecuteAsync(graph, rank.stream));
        }
        assert_eq!(rank.read(x, 1), [8.0]);
    });
}

#[test]
fn a_wait_with_a_time_limit_can_end_before_the_peer_comes() {
    let timed_out = Barrier::new(2);
    ranks(2, |rank| {
        let x = rank.upload(&[1.0]);
        if rank.number == 0 {
            rank.sum(x, 1);
            let status = c!(rank, aclrtSynchronizeStreamWithTimeout(rank.stream, 5));
            timed_out.wait();
            assert_eq!(status, 507_046);
        } else {
            timed_out.wait();
            rank.sum(x, 1);
        }
        assert_eq!(rank.read(x, 1), [2.0]);
    });
}

#[test]
fn the_polls_of_a_watchdog_hide_no_race() {
    let upload = |rank: &Rank| (rank.upload(&[1.0, 2.0]), ());
    after_the_peer_has_finished(upload, [11.0, 12.0], |rank, x, ()| {
        let event = make!(rank, aclrtCreateEvent());
        ok!(rank, aclrtRecordEvent(event, rank.stream));
        let is_complete_to_the_watchdog = || {
            let polls = || {
                let mut status = 0;
                (0..3).for_each(|_| ok!(rank, aclrtQueryEventStatus(event, &mut status)));
                status == 1
            };
            let watchdog = std::thread::Builder::new().name("hccl_watchdog_t".into());
            std::thread::scope(|scope| watchdog.spawn_scoped(scope, polls).unwrap().join().unwrap())
        };
        assert!(!is_complete_to_the_watchdog());
        rank.refused(c!(rank, aclrtFree(x)), 207_002, Rule::FreeInUse);
        assert_eq!(rank.wait().0, 0);
        assert!(is_complete_to_the_watchdog());
    });
}
