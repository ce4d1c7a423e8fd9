//! What a framework sets before a first phase, as the trace shows it.

use ascend_ops_emulator::{Emulator, Rule};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::rig::*;

const CUBE: i32 = 0;
const VECTOR: i32 = 1;

fn traced() -> (Rig, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    (Rig::of(Emulator::builder().trace(file.path())), file)
}

/// A field of the line of a first phase on this thread.
fn in_force(rig: &Rig, trace: &NamedTempFile, field: &str) -> Value {
    rig.try_neg(NULL, NULL);
    let text = std::fs::read_to_string(trace).unwrap();
    serde_json::from_str::<Value>(text.lines().last().unwrap()).unwrap()[field].take()
}

#[test]
fn the_process_and_the_context_each_have_a_deterministic_flag() {
    let (rig, trace) = traced();
    ok!(rig, aclrtSetSysParamOpt(0, 1_i64));
    assert_eq!(
        in_force(&rig, &trace, "deterministic"),
        json!({"process": 1, "context": 0})
    );
    ok!(rig, aclrtCtxSetSysParamOpt(0, 2_i64));
    assert_eq!(
        in_force(&rig, &trace, "deterministic"),
        json!({"process": 1, "context": 2})
    );
}

#[test]
fn a_streams_core_limits_apply_to_the_threads_that_use_them() {
    let (rig, trace) = traced();
    let cores = || in_force(&rig, &trace, "cores");
    ok!(rig, aclrtSetDeviceResLimit(0, VECTOR, 30));
    ok!(rig, aclrtSetStreamResLimit(rig.stream, CUBE, 4));
    assert_eq!(cores(), json!({"cube": 20, "vector": 30}));
    ok!(rig, aclrtUseStreamResInCurrentThread(rig.stream));
    assert_eq!(cores(), json!({"cube": 4, "vector": 30}));
    rig.elsewhere(|| {
        ok!(rig, aclrtSetDevice(0));
        assert_eq!(cores()["cube"], 20);
    });
    ok!(rig, aclrtUnuseStreamResInCurrentThread(rig.stream));
    ok!(rig, aclrtResetDeviceResLimit(0));
    assert_eq!(cores(), json!({"cube": 20, "vector": 40}));
    rig.refused(
        c!(rig, aclrtSetStreamResLimit(rig.stream, CUBE, 21)),
        107000,
        Rule::BadArgument,
    );
}

#[test]
fn a_cache_key_stays_until_the_framework_withdraws_it() {
    let (rig, trace) = traced();
    c!(rig, InitPTACacheThreadLocal() -> ());
    c!(rig, SetPTAHashKey(0xabc_u64) -> ());
    assert_eq!(
        c!(rig, PTAGetExecCache(0xabc_u64, &mut 0_u64) -> usize),
        NULL
    );
    for _ in 0..2 {
        assert_eq!(in_force(&rig, &trace, "cache_key"), "0xabc");
    }
    c!(rig, UnInitPTACacheThreadLocal() -> ());
    assert_eq!(in_force(&rig, &trace, "cache_key"), Value::Null);
}
