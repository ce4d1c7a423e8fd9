//! No queued launch is touched after its thread has ended.

#[path = "../src/npu/pending.rs"]
mod pending;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use pending::Owner;

/// Time for a thread that is not held back to end.
const PAUSE: Duration = Duration::from_millis(50);

#[test]
fn a_thread_waits_until_each_value_is_used_or_dropped() {
    let owner = Owner::new(Duration::MAX);
    let shared = Arc::new(());
    let used = owner.hand_over(7);
    let dropped = owner.hand_over(shared.clone());
    let ending = thread::spawn(move || drop(owner));

    thread::sleep(PAUSE);
    assert_eq!(used.consume(|value| value + 1), Some(8));
    thread::sleep(PAUSE);
    assert!(!ending.is_finished());
    drop(dropped);
    ending.join().unwrap();
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn values_that_it_has_given_up_on_are_neither_used_nor_dropped() {
    let owner = Owner::new(Duration::ZERO);
    let shared = Arc::new(());
    let used = owner.hand_over(shared.clone());
    let dropped = owner.hand_over(shared.clone());
    drop(owner);

    assert_eq!(used.consume(drop), None);
    drop(dropped);
    assert_eq!(Arc::strong_count(&shared), 3);
}

#[test]
fn it_never_gives_up_on_a_value_in_use() {
    let owner = Owner::new(Duration::ZERO);
    let (sender, ended) = mpsc::channel();
    let ended_meanwhile = owner.hand_over(()).consume(|()| {
        thread::spawn(move || {
            drop(owner);
            sender.send(())
        });
        ended.recv_timeout(PAUSE).is_ok()
    });
    assert_eq!(ended_meanwhile, Some(false));
    ended.recv().unwrap();
}
