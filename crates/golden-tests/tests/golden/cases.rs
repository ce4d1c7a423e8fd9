//! What the cases cover, and that they catch a wrong kernel.

use std::collections::BTreeSet;

use ascend_ops::golden::{self, Case, Standard, Trial, Verdict};
use ascend_ops::op::{Frame, Kernel, Operator, Registry, Value};
use ascend_ops::{Device, Result};
use ascend_ops_emulator::{Builder, Emulator};
use ascend_ops_golden_tests::{for_each_entry_point, ops};
use serde_json::Value as Json;

fn cases(op: &Operator) -> Vec<Case> {
    golden::cases(&Registry::default(), op).unwrap()
}

fn emulator() -> Builder {
    let package = for_each_entry_point!(ascend_ops_emulator::package);
    Emulator::builder().strict(true).custom_package(package)
}

/// Each case that the kernel fails, with the reasons.
fn failures(op: &Operator, kernel: Kernel) -> Vec<String> {
    let cases = cases(&op.with_kernel(kernel));
    let failures = cases.iter().filter_map(|case| {
        let trial = Trial::new(case, 0).unwrap();
        let outcome = trial.run(&Device::cpu(), &Standard::cpu());
        (!outcome.passed()).then(|| format!("{case}: {outcome}"))
    });
    failures.collect()
}

#[track_caller]
fn expect_failure(op: &Operator, kernel: Kernel, phrase: &str) {
    let failures = failures(op, kernel);
    assert!(
        failures.iter().any(|failure| failure.contains(phrase)),
        "{failures:#?}"
    );
}

#[test]
fn every_case_is_computed_or_refused_on_the_cpu_and_the_emulator() {
    let emulator = emulator().build().unwrap();
    for op in ops::ALL {
        let mut devices = vec![Device::cpu()];
        devices.extend(op.entries.first().map(|_| emulator.device(0).unwrap()));
        for case in cases(op) {
            let trial = Trial::new(&case, 3).unwrap();
            let expected = case.refusal().map_or(Verdict::Agreed, |_| Verdict::Refused);
            for device in &devices {
                let outcome = trial.run(device, &Standard::cpu());
                assert_eq!(
                    outcome.verdict, expected,
                    "{} on {device}: {case}: {outcome}",
                    op.id
                );
            }
        }
    }
    assert!(emulator.take_misuses().is_empty());
}

#[test]
fn lists_come_ragged_long_empty_strided_and_wrong() {
    let described: Vec<_> = cases(&ops::scale_each::OPERATOR)
        .iter()
        .map(Case::to_string)
        .collect();
    for wanted in [
        "x=[f32[2, 4], f32[0, 4], f32[5, 4]]",
        "x=[12 x f16[1, 3]] bias=[12 x f16[3]]",
        "x=[]",
        "x=[12 x f32[1, 3]], transposed inputs",
        "x=[f16[2, 4], f16[0, 4], f16[5, 4]] bias=[3 x f16[4]], with a tensor too few in bias",
    ] {
        assert!(
            described.iter().any(|case| case == wanted),
            "{wanted}: {described:#?}"
        );
    }
}

#[test]
fn a_mode_says_which_optional_tensors_are_passed() {
    let op = &ops::read_rows::OPERATOR;
    let mut seen = BTreeSet::new();
    for case in cases(op).iter().filter(|case| case.refusal().is_none()) {
        let arguments = case.arguments(&Device::meta(), 0).unwrap();
        let values = arguments.values();
        let value = |name| values[op.position(name).unwrap()];
        let [table, fourth] = ["table", "fourth"].map(|name| value(name).tensor().is_some());
        seen.insert(format!(
            "{} {} {table} {fourth}",
            value("layout"),
            value("cache")
        ));
    }
    assert_eq!(
        Vec::from_iter(seen),
        [
            "dense f32[3, 4] false false",
            "paged f32[5, 2, 4] true false",
            "paged f32[5, 2, 4] true true"
        ]
    );
}

#[test]
fn each_mode_has_its_refusals() {
    let cases = cases(&ops::read_rows::OPERATOR);
    let refused_with = |says| {
        let refused = cases.iter().filter(|case| case.refusal() == Some(says));
        refused.map(Case::to_string).collect::<Vec<_>>()
    };
    assert_eq!(
        refused_with("needs `table`"),
        ["cache=f32[5, 2, 4] layout=paged"]
    );
    assert_eq!(
        refused_with("there is no layout none"),
        [r#"cache=f32[5, 2, 4] layout="none" table=i32[3]"#]
    );
    assert_eq!(
        refused_with("`table`").len(),
        1,
        "only the second mode has a table to spoil"
    );
}

#[test]
fn a_setting_overrides_which_tensors_a_caller_gives() {
    let settings = [
        ("S", Value::Int(2)),
        ("D", Value::Int(3)),
        ("first", Value::Bool(false)),
        ("second", Value::Bool(true)),
    ];
    let op = &ops::read_rows::OPERATOR;
    let cases = golden::cases_of_size(&Registry::default(), op, &settings, &["first", "third"]);
    let described: Vec<_> = cases.unwrap().iter().map(Case::to_string).collect();
    assert_eq!(described, ["cache=f32[2, 3] second=f32[3] third=f32[3]"]);
}

#[test]
fn an_output_that_may_alias_reaches_c_at_the_address_of_the_argument() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.jsonl");
    let device = emulator().trace(&trace).build().unwrap().device(0).unwrap();
    let mut dtypes = BTreeSet::new();
    for case in cases(&ops::scale_each::OPERATOR) {
        // A strided output goes through a temporary.
        if case.refusal().is_some() || case.is_strided() || case.to_string() == "x=[]" {
            continue;
        }
        assert!(
            Trial::new(&case, 0)
                .unwrap()
                .run(&device, &Standard::cpu())
                .passed()
        );
        let lines = std::fs::read_to_string(&trace).unwrap();
        let call: Json = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
        let [x, y] = [0, 2].map(|position| &call["args"][position]["value"][2]);
        let is_aliased = x["data"] == y["data"];
        assert_eq!(
            is_aliased,
            case.to_string().ends_with(", y over x"),
            "{case}"
        );
        dtypes.extend(is_aliased.then(|| x["dtype"].to_string()));
    }
    assert_eq!(dtypes.len(), 2);
}

#[test]
fn an_argument_changed_in_place_is_also_passed_as_the_one_that_it_may_alias() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.jsonl");
    let device = emulator().trace(&trace).build().unwrap().device(0).unwrap();
    let cases = cases(&ops::add_each::OPERATOR);
    let case = cases
        .iter()
        .find(|case| case.to_string().ends_with("], total over x"));
    let outcome = Trial::new(case.unwrap(), 0)
        .unwrap()
        .run(&device, &Standard::cpu());
    assert_eq!(outcome.verdict, Verdict::Agreed, "{outcome}");
    let call: Json = serde_json::from_str(&std::fs::read_to_string(&trace).unwrap()).unwrap();
    assert_eq!(call["args"][0]["value"].as_array().unwrap().len(), 3);
    assert_eq!(call["args"][0]["value"], call["args"][1]["value"]);
}

#[test]
fn a_kernel_that_forgets_a_tensor_of_a_list_fails() {
    fn scale_each(frame: Frame<'_>) -> Result<()> {
        let mut call = ops::scale_each::Call::new(frame)?;
        call.y.truncate(11);
        ascend_ops_golden_tests::scale_each(call)
    }
    fn add_each(frame: Frame<'_>) -> Result<()> {
        let mut call = ops::add_each::Call::new(frame)?;
        call.total.pop();
        ascend_ops_golden_tests::add_each(call)
    }
    expect_failure(
        &ops::scale_each::OPERATOR,
        scale_each,
        "`y`: tensor 11 of the list: 3 of 3 outside",
    );
    expect_failure(
        &ops::add_each::OPERATOR,
        add_each,
        "`total`: tensor 2 of the list: 4 of 4 outside",
    );
}

/// Takes the last of equal values first, where the reference takes the first. Unless `DISTINCT`, it
/// looks each value up again, and so finds one index for all that are equal.
fn top_k<const DISTINCT: bool>(frame: Frame<'_>) -> Result<()> {
    let mut call = ops::top_k::Call::new(frame)?;
    let [_, size, inner] = [0, 1, 2].map(|axis| call.x.shape()[axis]);
    let k = call.k as usize;
    for at in 0..call.indices.numel() {
        let value = |index: usize| {
            call.x
                .get((at / inner / k * size + index) * inner + at % inner)
        };
        let mut order: Vec<_> = (0..size).collect();
        order.sort_by(|&one, &other| value(one).total_cmp(&value(other)));
        let mut index = order[size - 1 - at / inner % k];
        if !DISTINCT {
            index = (0..size)
                .find(|&other| value(other) == value(index))
                .unwrap();
        }
        call.indices.set(at, index as f64);
    }
    Ok(())
}

#[test]
fn ties_may_be_broken_either_way_but_not_by_repeating_an_index() {
    assert_eq!(failures(&ops::top_k::OPERATOR, top_k::<true>), [""; 0]);
    let failures = failures(&ops::top_k::OPERATOR, top_k::<false>);
    let [failure] = &failures[..] else {
        panic!("{failures:#?}")
    };
    assert!(
        failure.contains("equal scores") && failure.contains("indices repeated"),
        "{failure}"
    );
}
