//! Executors and workspaces.

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

fn prepared(rig: &Rig) -> Prepared {
    let x = rig.vector(rig.upload(&[1.0, 2.0]), 2);
    rig.prepare_neg(x, x)
}

#[test]
fn an_executor_is_consumed_once_by_its_own_operator() {
    let rig = Rig::new();
    let call = prepared(&rig);
    assert_eq!(rig.launch_neg(call, rig.stream), 0);
    rig.refused(
        rig.launch_neg(call, rig.stream),
        561000,
        Rule::ExecutorReuse,
    );
    rig.refused(
        c!(rig, aclDestroyAclOpExecutor(call.executor)),
        561000,
        Rule::ExecutorReuse,
    );
    let call = prepared(&rig);
    rig.refused(phase_two!(rig, aclnnAbs, call), 561000, Rule::ExecutorReuse);
    rig.refused(
        c!(rig, aclDestroyAclOpExecutor(NULL)),
        561103,
        Rule::BadArgument,
    );
    ok!(rig, aclDestroyAclOpExecutor(prepared(&rig).executor));
    assert_eq!(rig.emulator.counts().executors, 0);
}

#[test]
fn an_executor_may_change_threads_but_not_outlive_its_own() {
    let rig = Rig::new();
    let call = prepared(&rig);
    rig.elsewhere(|| {
        ok!(rig, aclrtSetDevice(0));
        assert_eq!(rig.launch_neg(call, rig.stream), 0);
        prepared(&rig);
    });
    rig.broke(Rule::ExecutorLeak);
}

#[test]
fn the_workspace_is_what_phase_one_asked_for() {
    let rig = Rig::new();
    let size = {
        let call = prepared(&rig);
        ok!(rig, aclDestroyAclOpExecutor(call.executor));
        call.size
    };
    let launch = |workspace: usize, size: u64| {
        c!(
            rig,
            aclnnNeg(workspace, size, prepared(&rig).executor, rig.stream)
        )
    };
    let enough = rig.malloc(size as usize);
    rig.refused(launch(NULL, size), 161001, Rule::Workspace);
    rig.refused(launch(enough, size - 1), 161002, Rule::Workspace);
    rig.refused(launch(rig.malloc(8), size), 161002, Rule::OutOfBounds);
    rig.refused(
        c!(
            rig,
            aclnnNeg(
                enough,
                size,
                rig.prepare_neg(rig.vector(enough, 2), rig.vector(enough, 2))
                    .executor,
                rig.stream
            )
        ),
        161002,
        Rule::Workspace,
    );

    ok!(rig, aclrtMemset(enough, size, 0, size));
    assert_eq!(launch(enough, size), 0);
    assert!(
        rig.read(enough, size as usize / 4)
            .iter()
            .all(|value| value.is_nan())
    );
}

#[test]
fn a_workspace_of_zero_is_null() {
    let rig = Rig::of(Emulator::builder().workspace(0));
    let call = prepared(&rig);
    assert_eq!(call.size, 0);
    ok!(rig, aclnnNeg(NULL, 0_u64, call.executor, rig.stream));
}

#[test]
fn a_refused_executor_is_still_good_for_one_launch() {
    let rig = Rig::of(Emulator::builder().repeatable_executors(false));
    let call = prepared(&rig);
    assert_eq!(
        c!(rig, aclSetAclOpExecutorRepeatable(call.executor)),
        561000
    );
    assert_eq!(rig.launch_neg(call, rig.stream), 0);
    rig.refused(
        rig.launch_neg(call, rig.stream),
        561000,
        Rule::ExecutorReuse,
    );
}

#[test]
fn a_repeatable_executor_takes_new_addresses_by_index_and_descriptor() {
    let rig = Rig::new();
    let first = rig.malloc(8);
    let second = rig.malloc(8);
    let other_input = rig.upload(&[3.0, 4.0]);
    let x = rig.vector(rig.upload(&[1.0, 2.0]), 2);
    let out = rig.vector(first, 2);
    let call = rig.prepare_neg(x, out);
    let set = |index: usize, tensor: usize, data: usize| {
        c!(rig, aclSetTensorAddr(call.executor, index, tensor, data))
    };
    rig.refused(set(1, out, second), 161002, Rule::AddressSetter);
    ok!(rig, aclSetAclOpExecutorRepeatable(call.executor));
    assert_eq!(rig.launch_neg(call, rig.stream), 0);
    rig.refused(set(0, out, second), 161002, Rule::AddressSetter);
    rig.refused(
        set(1, rig.vector(first, 2), second),
        161002,
        Rule::AddressSetter,
    );
    ok!(
        rig,
        aclSetInputTensorAddr(call.executor, 0_usize, x, other_input)
    );
    ok!(
        rig,
        aclSetOutputTensorAddr(call.executor, 0_usize, out, second)
    );
    assert_eq!(set(1, out, second), 0);
    assert_eq!(rig.launch_neg(call, rig.stream), 0);
    assert_eq!(
        [rig.read(first, 2), rig.read(second, 2)],
        [[-1.0, -2.0], [-3.0, -4.0]]
    );

    ok!(rig, aclDestroyTensor(x));
    rig.refused(
        rig.launch_neg(call, rig.stream),
        161002,
        Rule::DescriptorLifetime,
    );
    ok!(rig, aclDestroyAclOpExecutor(call.executor));
}

#[test]
fn an_injected_failure_has_no_effect_but_to_consume_the_executor() {
    let rig = Rig::new();
    rig.emulator.fail_next("aclrtMalloc", 207001);
    assert_eq!(c!(rig, aclrtMalloc(&mut 0_usize, 8_usize, 0)), 207001);
    assert_eq!(rig.emulator.counts().mallocs, 0);
    let call = prepared(&rig);
    rig.emulator
        .fail_when(|name| name.starts_with("aclnn").then_some(561002));
    assert_eq!(rig.launch_neg(call, rig.stream), 561002);
    assert_eq!(rig.try_neg(NULL, NULL).0, 561002);
    let counts = rig.emulator.counts();
    assert_eq!((counts.executors, counts.launches), (0, 0));
    rig.emulator.stop_failing();
    assert_eq!(rig.launch_neg(prepared(&rig), rig.stream), 0);
}
