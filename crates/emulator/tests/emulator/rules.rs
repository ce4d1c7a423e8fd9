//! The names of rules, warnings, and waivers.

use std::collections::BTreeSet;

use ascend_ops_emulator::{Emulator, Rule, Severity};

use crate::rig::*;

fn waiving(rule: Rule) -> Rig {
    Rig::of(Emulator::builder().allow(rule))
}

#[test]
fn the_page_has_each_rule_with_its_severity() {
    let page = include_str!("../../../../docs/emulator.md");
    let mut listed = BTreeSet::new();
    for (heading, severity) in [
        ("### Errors", Severity::Error),
        ("### Warnings", Severity::Warning),
    ] {
        let (_, section) = page.split_once(heading).unwrap();
        let lines = section.lines().take_while(|line| !line.starts_with('#'));
        for (name, _) in lines.filter_map(|line| line.strip_prefix("| `")?.split_once('`')) {
            assert_eq!(name.parse::<Rule>().unwrap().severity(), severity, "{name}");
            listed.insert(name);
        }
    }
    assert_eq!(listed, Rule::ALL.iter().map(|rule| rule.name()).collect());
}

#[test]
fn a_name_is_read_as_people_type_it_and_an_unknown_one_lists_the_known() {
    assert_eq!(" Host_Race ".parse::<Rule>().unwrap(), Rule::HostRace);
    let error = "races".parse::<Rule>().unwrap_err().to_string();
    assert!(
        error.contains("`races`") && error.contains("host-race, stream-race"),
        "{error}"
    );
}

#[test]
fn the_name_ends_the_misuse_and_the_error_text() {
    let rig = Rig::new();
    assert_eq!(c!(rig, aclrtFree(NULL)), 100000);
    assert!(rig.error_text().unwrap().ends_with("is null [bad-free]\n"));
    assert!(
        rig.emulator.take_misuses()[0]
            .to_string()
            .ends_with(") [bad-free]")
    );
}

#[test]
fn a_warning_comes_once_fails_when_strict_and_is_silent_when_waived() {
    let unaligned = |rig: &Rig| {
        let data = rig.upload(&[1.0, 2.0, 3.0]);
        assert_eq!(rig.neg(data + 4, data + 4, rig.stream), 0);
        assert_eq!(rig.read(data, 3), [1.0, -2.0, -3.0]);
    };
    let rig = Rig::new();
    unaligned(&rig);
    unaligned(&rig);
    let warnings = rig.emulator.warnings();
    assert_eq!(warnings.len(), 1);
    assert_eq!(
        (warnings[0].call, warnings[0].rule),
        ("aclnnNegGetWorkspaceSize", Rule::Alignment)
    );

    let rig = Rig::of(Emulator::builder().strict(true));
    let x = rig.vector(rig.malloc(12) + 4, 2);
    rig.refused(rig.try_neg(x, x).0, 161002, Rule::Alignment);

    let rig = Rig::of(Emulator::builder().strict(true).allow(Rule::Alignment));
    unaligned(&rig);
    assert_eq!(rig.warned(), []);
}

#[test]
fn a_waived_race_lets_the_queued_work_run_first() {
    let queued = |rule| {
        let rig = waiving(rule);
        let x = rig.upload(&[1.0, 2.0]);
        let out = rig.malloc(8);
        assert_eq!(rig.neg(x, out, rig.stream), 0);
        (rig, x, out)
    };
    let (rig, x, out) = queued(Rule::HostRace);
    rig.refused(c!(rig, aclrtFree(x)), 207002, Rule::FreeInUse);
    assert_eq!(rig.try_read(out, 2), Ok(vec![-1.0, -2.0]));

    let (rig, x, out) = queued(Rule::FreeInUse);
    ok!(rig, aclrtFree(x));
    assert_eq!(rig.read(out, 2), [-1.0, -2.0]);

    let (rig, _, out) = queued(Rule::StreamRace);
    let other = make!(rig, aclrtCreateStream());
    assert_eq!(rig.neg(out, out, other), 0);
    ok!(rig, aclrtSynchronizeStream(other));
    assert_eq!(rig.try_read(out, 2), Ok(vec![1.0, 2.0]));
}

#[test]
fn a_waived_launch_computes() {
    type Launch = fn(&Rig, usize, usize) -> i32;
    let cases: [(Rule, Launch); 5] = [
        (Rule::Workspace, |rig, x, _| {
            c!(
                rig,
                aclnnNeg(NULL, 0_u64, rig.prepare_neg(x, x).executor, rig.stream)
            )
        }),
        (Rule::DescriptorLifetime, |rig, x, _| {
            let call = rig.prepare_neg(x, x);
            ok!(rig, aclDestroyTensor(x));
            rig.launch_neg(call, rig.stream)
        }),
        (Rule::OutOfBounds, |rig, x, data| {
            let short = rig.view(data, F32, &[2], &[1], 0, 1);
            rig.launch_neg(rig.prepare_neg(short, x), rig.stream)
        }),
        (Rule::AddressSetter, |rig, x, data| {
            let out = rig.vector(rig.malloc(8), 2);
            let call = rig.prepare_neg(x, out);
            ok!(rig, aclSetTensorAddr(call.executor, 9_usize, out, data));
            rig.launch_neg(call, rig.stream)
        }),
        (Rule::WrongContext, |rig, x, _| {
            make!(rig, aclrtCreateContext(0));
            rig.launch_neg(rig.prepare_neg(x, x), rig.stream)
        }),
    ];
    for (rule, launch) in cases {
        let rig = waiving(rule);
        let data = rig.upload(&[1.0, 2.0]);
        assert_eq!(launch(&rig, rig.vector(data, 2), data), 0, "{rule:?}");
        ok!(rig, aclrtSynchronizeStream(rig.stream));
        assert_eq!(rig.try_read(data, 2), Ok(vec![-1.0, -2.0]), "{rule:?}");
        assert_eq!(rig.warned(), []);
    }
}

#[test]
fn a_waived_call_that_would_be_unsafe_still_fails_and_says_so() {
    let rig = waiving(Rule::OutOfBounds);
    let x = rig.vector(rig.malloc(8), 1000);
    assert_eq!(rig.try_neg(x, x).0, 161002);
    let warning = rig.emulator.warnings()[0].to_string();
    assert!(
        warning.contains("cannot go ahead") && warning.ends_with("[out-of-bounds]"),
        "{warning}"
    );
}
