//! CANN's launch cache, on a thread that torch_npu uses too.

use std::fs;

use ascend_ops_emulator::Emulator;

use crate::rig::*;

#[test]
fn a_launch_is_not_cached_under_a_key_that_another_left() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.jsonl");
    with_cann(Emulator::builder().trace(&trace), |emulator, cann| {
        let device = cann.device(0)?;
        let x = filled(&device, 1.0)?;
        let adder = Adder::new(&device)?;
        // SAFETY: those are their prototypes.
        unsafe {
            function::<extern "C" fn()>(emulator, "InitPTACacheThreadLocal")();
            function::<extern "C" fn(u64)>(emulator, "SetPTAHashKey")(7);
        }
        assert_eq!(value_of(&adder.add(&device, &x, &x)?)?, 2.0);
        Ok(())
    });
    let line = fs::read_to_string(trace).unwrap();
    assert!(line.contains(r#""cache_key":null"#), "{line}");
}

#[test]
fn a_cann_without_framework_keys_launches() {
    let builder = Emulator::builder().hide("UnInitPTACacheThreadLocal");
    with_cann(builder, |_, cann| {
        let device = cann.device(0)?;
        let x = filled(&device, 1.0)?;
        assert_eq!(value_of(&Adder::new(&device)?.add(&device, &x, &x)?)?, 2.0);
        Ok(())
    });
}
