//! Ranks in processes of their own. Each is this test program again, running [`a_rank`].

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use super::*;

const RANK: &str = "TEST_RANK";

fn join(rig: Rig, info: &[u8; 4108], size: u32, number: u32) -> Rank {
    let mut comm = NULL;
    ok!(rig, HcclCommInitRootInfo(size, info, number, &mut comm));
    Rank {
        rig,
        number: number as usize,
        comm,
        other: NULL,
    }
}

/// Joins, and takes part in one sum. Then it waits for the end of its input.
#[test]
#[ignore = "the other tests of this file start it"]
fn a_rank() {
    let Ok(place) = std::env::var(RANK) else {
        return;
    };
    let (number, size) = place.split_once('/').unwrap();
    let rig = Rig::new();
    let mut info = [0; 4108];
    std::io::stdin().read_exact(&mut info).unwrap();
    if number == "none" {
        let status = c!(rig, HcclCommInitRootInfo(3, &info, 1, &mut 0_usize));
        return println!("{status} {}", rig.error_text().unwrap());
    }
    let rank = join(rig, &info, size.parse().unwrap(), number.parse().unwrap());
    rank.sum(rank.upload(&[rank.number as f32]), 1);
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(rank.wait().0, 0);
}

/// This program, running one of its ignored tests.
fn only(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "--exact", test]);
    command
}

#[track_caller]
fn assert_passes(test: &mut Command) {
    let output = test.output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert_has(&String::from_utf8_lossy(&said), &["ok. 1 passed"]);
}

fn start(place: &str, info: &[u8], connect_timeout: &str) -> Child {
    let mut child = only("hccl::processes::a_rank")
        .envs([(RANK, place), ("HCCL_CONNECT_TIMEOUT", connect_timeout)])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(info).unwrap();
    child
}

/// Rank 0 and the other ranks' processes, after their first sum.
fn world(size: u32) -> (Rank, Vec<Child>) {
    let rig = Rig::new();
    let mut info = [0; 4108];
    ok!(rig, HcclGetRootInfo(&mut info));
    let others = (1..size).map(|number| start(&format!("{number}/{size}"), &info, "600"));
    let others = others.collect();
    let rank = join(rig, &info, size, 0);
    let x = rank.upload(&[0.0]);
    rank.sum(x, 1);
    assert_eq!(rank.read(x, 1), [(0..size).sum::<u32>() as f32]);
    (rank, others)
}

/// How often the threads of a process have gone to sleep, and how many are awake.
fn activity(process: &Child) -> (u64, usize) {
    let threads = fs::read_dir(format!("/proc/{}/task", process.id())).unwrap();
    let status = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("status")).unwrap();
    let statuses: String = threads.flatten().map(status).collect();
    let sleeps = statuses
        .lines()
        .filter_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
    let sleeps = sleeps
        .map(|count| count.trim().parse::<u64>().unwrap())
        .sum();
    (sleeps, statuses.matches("R (running)").count())
}

#[test]
fn eight_processes_sum_while_their_hosts_block_and_then_rest() {
    let (_rank, others) = world(8);
    let rests = |other: &Child| {
        let before = activity(other);
        std::thread::sleep(std::time::Duration::from_millis(150));
        before.1 == 0 && activity(other) == before
    };
    assert!((0..100).any(|_| rests(&others[0])));
    for other in others {
        assert!(other.wait_with_output().unwrap().status.success());
    }
}

#[test]
fn a_rank_that_is_killed_is_named_before_it_is_reaped() {
    let (rank, mut others) = world(3);
    rank.sum(rank.malloc(4), 1);
    others[1].kill().unwrap();
    let (status, text) = rank.wait();
    assert_eq!(status, 507_057);
    assert_has(
        &text,
        &[&format!("rank 2 (process {}) has died", others[1].id())],
    );
    for mut other in others {
        other.kill().unwrap();
        other.wait().unwrap();
    }
}

#[test]
fn ranks_that_never_join_are_named_after_the_time_for_connecting() {
    let rig = Rig::new();
    let mut info = [0_u8; 4108];
    ok!(rig, HcclGetRootInfo(&mut info));
    let output = start("none/3", &info, "0")
        .wait_with_output()
        .unwrap()
        .stdout;
    assert_has(
        &String::from_utf8_lossy(&output),
        &["9 [emulator]", "the ranks [0, 2] have not joined"],
    );
}

#[test]
fn ranks_that_never_come_are_named_after_a_time_that_the_user_sets() {
    assert_passes(only("hccl::faults::a_rank_never_comes").env("HCCL_EXEC_TIMEOUT", "0.2"));
}

#[test]
fn one_thread_that_waits_before_it_has_called_for_all_its_ranks_is_a_deadlock() {
    let test = "hccl::faults::the_only_thread_waits_for_one_of_its_ranks";
    assert_passes(&mut only(test));
}

#[test]
fn a_forked_child_neither_hangs_nor_disturbs_the_ranks() {
    let forked = std::sync::Barrier::new(2);
    ranks(2, |rank| {
        let x = rank.upload(&[1.0]);
        if rank.number == 0 {
            rank.sum(x, 1);
            let works = works_in_a_child(|| {
                assert_has(&rank.wait().1, &["a forked child cannot finish"]);
                assert_eq!(rank.try_sum(x, 1, rank.comm, rank.stream), E_PARA);
                ok!(rank, HcclCommDestroy(rank.comm));
            });
            forked.wait();
            assert!(works);
        } else {
            forked.wait();
            rank.sum(x, 1);
        }
        assert_eq!(rank.read(x, 1), [2.0]);
    });
}
