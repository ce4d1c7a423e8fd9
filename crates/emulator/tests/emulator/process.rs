//! Initialisation, contexts and error text.

use std::ffi::{CStr, c_char};

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

#[test]
fn a_new_thread_has_no_context() {
    let rig = Rig::new();
    let data = rig.upload(&[1.0, 2.0]);
    let mut made = 0_usize;
    rig.elsewhere(|| {
        rig.refused(
            c!(rig, aclrtMalloc(&raw mut made, 64_usize, 0)),
            107002,
            Rule::NoContext,
        );
        rig.refused(
            c!(rig, aclrtCreateStream(&raw mut made)),
            107002,
            Rule::NoContext,
        );
        rig.refused(rig.try_read(data, 2).unwrap_err(), 107002, Rule::NoContext);
        rig.refused(
            c!(rig, aclrtDestroyStream(rig.stream)),
            107002,
            Rule::NoContext,
        );
        rig.refused(
            rig.try_neg(rig.vector(data, 2), rig.vector(data, 2)).0,
            361001,
            Rule::NoContext,
        );
        // Asking is how a program finds out, so it is no misuse.
        assert_eq!(c!(rig, aclrtGetDevice(&mut 0_i32)), 107002);
        ok!(rig, aclrtSetDevice(0));
        assert_eq!(rig.read(data, 2), [1.0, 2.0]);
    });
}

#[test]
fn a_stream_belongs_to_its_context() {
    let rig = Rig::of(Emulator::builder().devices(2));
    ok!(rig, aclrtSetDevice(1));
    let data = rig.malloc(8);
    rig.refused(
        c!(rig, aclrtMemsetAsync(data, 8_usize, 0, 8_usize, rig.stream)),
        107003,
        Rule::WrongContext,
    );
    rig.refused(rig.neg(data, data, rig.stream), 361001, Rule::WrongContext);
    rig.refused(
        c!(rig, aclrtDestroyStream(rig.stream)),
        107003,
        Rule::WrongContext,
    );
    ok!(rig, aclrtSynchronizeStream(rig.stream));
    ok!(rig, aclrtSetDevice(0));
    ok!(rig, aclrtDestroyStream(rig.stream));
    rig.refused(
        c!(rig, aclrtSynchronizeStream(rig.stream)),
        107003,
        Rule::DeadHandle,
    );
}

#[test]
fn repeats_and_bad_device_ids_are_errors_that_a_program_may_handle() {
    let rig = Rig::new();
    assert_eq!(c!(rig, aclInit(NULL)), 100002);
    assert_eq!(c!(rig, aclrtSetDevice(1)), 107001);
    assert_eq!(c!(rig, aclrtSetDevice(-1)), 107001);
    ok!(rig, aclFinalize());
    assert_eq!(c!(rig, aclFinalize()), 100037);
}

#[test]
fn the_runtime_works_without_init_but_warns() {
    let rig = Rig::fresh(Emulator::builder());
    ok!(rig, aclrtSetDevice(0));
    assert_eq!(rig.read(rig.upload(&[1.0]), 1), [1.0]);
    assert_eq!(rig.warned(), [Rule::NotInitialized]);

    let rig = Rig::fresh(Emulator::builder().strict(true));
    rig.refused(c!(rig, aclrtSetDevice(0)), 100001, Rule::NotInitialized);
    ok!(rig, aclInit(NULL));
    ok!(rig, aclrtSetDevice(0));
    ok!(rig, aclFinalize());
    rig.refused(
        c!(rig, aclrtSynchronizeDevice()),
        107002,
        Rule::NotInitialized,
    );
}

#[test]
fn what_is_held_can_be_released_after_finalize() {
    let rig = Rig::new();
    let data = rig.malloc(8);
    ok!(rig, aclFinalize());
    ok!(rig, aclrtFree(data));
    ok!(rig, aclrtDestroyStream(rig.stream));
    ok!(rig, aclrtResetDevice(0));
    assert_eq!(rig.warned(), [Rule::NotInitialized]);
}

#[test]
fn aclnn_starts_apart_from_acl() {
    let rig = Rig::fresh(Emulator::builder().strict(true));
    ok!(rig, aclnnInit(NULL));
    ok!(rig, aclrtSetDevice(0));
    ok!(rig, aclInit(NULL));
    ok!(rig, aclFinalize());
    ok!(rig, aclnnFinalize());
}

#[test]
fn an_error_text_starts_with_its_own_cause_and_not_with_earlier_probes() {
    let rig = Rig::fresh(Emulator::builder());
    ok!(rig, aclInit(NULL));
    assert_eq!(c!(rig, aclInit(NULL)), 100002);
    assert_eq!(c!(rig, aclrtGetDevice(&mut 0_i32)), 107002);
    assert_eq!(c!(rig, aclrtGetCurrentContext(&mut 0_usize)), 107002);
    assert_eq!(c!(rig, aclrtSetDevice(7)), 107001);
    assert_eq!(
        rig.error_text().unwrap(),
        "[emulator] aclrtSetDevice: there is no device 7: the count is 1\n"
    );
}

#[test]
fn the_last_reset_takes_the_context_with_its_streams_and_memory() {
    let rig = Rig::new();
    let context = make!(rig, aclrtGetCurrentContext());
    let data = rig.upload(&[1.0]);
    ok!(rig, aclrtSetDevice(0));
    ok!(rig, aclrtResetDevice(0));
    assert_eq!(rig.read(data, 1), [1.0]);
    let is_active = || {
        let mut active = -1;
        ok!(rig, aclrtGetPrimaryCtxState(0, 0_usize, &raw mut active));
        active
    };
    assert_eq!(is_active(), 1);
    ok!(rig, aclrtResetDevice(0));
    assert_eq!(is_active(), 0);
    assert_eq!(rig.emulator.counts().reclaimed, 2);
    rig.refused(c!(rig, aclrtSynchronizeDevice()), 107002, Rule::NoContext);
    rig.refused(
        c!(rig, aclrtSetCurrentContext(context)),
        107002,
        Rule::DeadHandle,
    );
    ok!(rig, aclrtSetDevice(0));
    rig.refused(
        rig.try_read(data, 1).unwrap_err(),
        107000,
        Rule::WrongMemory,
    );
}

#[test]
fn only_an_explicit_context_can_be_destroyed() {
    let rig = Rig::new();
    let default = make!(rig, aclrtGetCurrentContext());
    let explicit = make!(rig, aclrtCreateContext(0));
    assert_eq!(make!(rig, aclrtGetCurrentContext()), explicit);
    rig.refused(
        c!(rig, aclrtDestroyContext(default)),
        107002,
        Rule::BadArgument,
    );
    ok!(rig, aclrtDestroyContext(explicit));
    rig.refused(c!(rig, aclrtSynchronizeDevice()), 107002, Rule::NoContext);
}

#[test]
fn a_handle_of_another_kind_is_noticed() {
    let rig = Rig::new();
    rig.refused(
        c!(rig, aclrtSynchronizeEvent(rig.stream)),
        107017,
        Rule::DeadHandle,
    );
}

#[test]
fn error_text_is_per_thread_and_is_read_once() {
    let rig = Rig::new();
    assert_eq!(c!(rig, aclrtSetDevice(7)), 107001);
    assert_eq!(rig.elsewhere(|| rig.error_text()), None);
    let kept = c!(rig, aclGetRecentErrMsg() -> *const c_char);
    let text = || {
        // SAFETY: the emulator keeps a stale text readable for one more call.
        unsafe { CStr::from_ptr(kept) }
            .to_string_lossy()
            .into_owned()
    };
    assert!(
        text().contains("aclrtSetDevice: there is no device 7"),
        "{}",
        text()
    );
    assert_eq!(rig.error_text(), None);
    assert!(text().bytes().all(|byte| byte == b'?'));
}
