//! `Rayon` keeps the promises of `Parallel`, whatever else the pool has to do.

use std::collections::HashSet;
use std::panic::catch_unwind;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, RwLock, mpsc};
use std::time::Duration;
use std::{env, thread};

use ascend_ops_kernels::{Parallel, Rayon};

/// Fails instead of hanging.
fn within_a_minute<R: Send + 'static>(test: impl FnOnce() -> R + Send + 'static) -> R {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(test()));
    receiver.recv_timeout(Duration::from_secs(60)).unwrap()
}

fn indices_run(tasks: usize) -> Vec<usize> {
    let seen = Mutex::new(Vec::new());
    Rayon.run(tasks, &|index| seen.lock().unwrap().push(index));
    let mut seen = seen.into_inner().unwrap();
    seen.sort_unstable();
    seen
}

#[test]
fn a_waiting_caller_runs_no_other_job() {
    let intruded = within_a_minute(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
        let pool = pool.unwrap();
        let inside = Arc::new(AtomicBool::new(false));
        let (sender, receiver) = mpsc::channel();
        pool.install(|| {
            let caller = thread::current().id();
            let both = Barrier::new(2);
            inside.store(true, SeqCst);
            Rayon.run(2, &|_| {
                both.wait();
                if thread::current().id() != caller {
                    let inside = inside.clone();
                    let sender = sender.clone();
                    pool.spawn(move || {
                        let on_caller = thread::current().id() == caller;
                        sender.send(on_caller && inside.load(SeqCst)).unwrap();
                    });
                    // Meanwhile the caller is the only thread that could take the job.
                    thread::sleep(Duration::from_millis(100));
                }
            });
            inside.store(false, SeqCst);
        });
        receiver.recv().unwrap()
    });
    assert!(!intruded);
}

#[test]
fn a_call_ends_while_the_whole_pool_waits_for_its_caller() {
    let seen = within_a_minute(|| {
        let lock = Arc::new(RwLock::new(()));
        let _held = lock.write().unwrap();
        let all_there = Arc::new(Barrier::new(Rayon.threads() + 1));
        rayon::spawn_broadcast({
            let lock = lock.clone();
            let all_there = all_there.clone();
            move |_| {
                all_there.wait();
                drop(lock.read());
            }
        });
        all_there.wait();
        indices_run(3)
    });
    assert_eq!(seen, [0, 1, 2]);
}

#[test]
fn each_call_gets_a_helper_whether_the_last_one_is_waiting_leaving_or_gone() {
    let counts = within_a_minute(|| {
        let call = |pause| {
            thread::sleep(Duration::from_micros(pause));
            let both = Barrier::new(2);
            let threads = Mutex::new(HashSet::new());
            Rayon.run(2, &|_| {
                both.wait();
                threads.lock().unwrap().insert(thread::current().id());
            });
            threads.into_inner().unwrap().len()
        };
        Vec::from_iter((0..400).step_by(2).map(call))
    });
    assert_eq!(counts, [2; 200]);
}

#[test]
fn a_panic_reaches_the_caller_after_every_task_has_ended() {
    let ended = AtomicUsize::new(0);
    let outcome = catch_unwind(|| {
        Rayon.run(4, &|index| {
            assert_ne!(index, 1, "on purpose");
            thread::sleep(Duration::from_millis(10));
            ended.fetch_add(1, SeqCst);
        });
    });
    assert!(outcome.is_err());
    assert_eq!(ended.load(SeqCst), 3);
}

#[test]
fn without_room_for_threads_the_caller_does_the_work() {
    // No address space holds a stack of this size. The global pool starts once in a process.
    const STACK: &str = "1152921504606846976";
    if env::var("RUST_MIN_STACK").is_ok_and(|size| size == STACK) {
        assert_eq!(Rayon.threads(), 1);
        return assert_eq!(indices_run(3), [0, 1, 2]);
    }
    // A cross-compiled test starts only through cargo's runner.
    let arch = env::consts::ARCH.to_uppercase();
    let runner = env::var(format!("CARGO_TARGET_{arch}_UNKNOWN_LINUX_GNU_RUNNER"));
    let child = Command::new("env")
        .args(runner.unwrap_or_default().split_whitespace())
        .arg(env::current_exe().unwrap())
        .args(["without_room_for_threads", "--test-threads=1"])
        .env("RUST_MIN_STACK", STACK)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(report.contains(" 1 passed"), "{child:?}");
}
