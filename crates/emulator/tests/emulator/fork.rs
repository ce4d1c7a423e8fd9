//! A process that forks while it uses the emulator.

use std::sync::mpsc;
use std::time::Duration;

use crate::rig::*;

#[test]
fn a_child_is_not_locked_out_by_a_call_that_another_thread_was_making() {
    let rig = Rig::new();
    let (entered, is_inside) = mpsc::channel();
    rig.emulator.fail_when(move |call| {
        if call == "aclrtGetRunMode" {
            entered.send(()).unwrap();
            std::thread::sleep(Duration::from_millis(100));
        }
        None
    });
    std::thread::scope(|scope| {
        scope.spawn(|| ok!(rig, aclrtGetRunMode(&mut 0_i32)));
        is_inside.recv().unwrap();
        assert!(works_in_a_child(|| assert_eq!(
            rig.read(rig.upload(&[1.0]), 1),
            [1.0]
        )));
    });
}
