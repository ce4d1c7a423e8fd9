//! The results of `check`, for other programs.

use ascend_ops::golden::Verdict;
use serde_json::{Value as Json, json};

use super::summary::{Checked, Run};
use crate::devices::Target;
use crate::markup::{difference_json, escaped};

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Agreed => "agreed",
        Verdict::Refused => "refused",
        Verdict::Unsupported => "unsupported",
        _ => "failed",
    }
}

pub(super) fn json(
    runs: &[Run<'_>],
    targets: &[Target],
    unchecked: &[(&str, &str)],
    seed: u64,
) -> Json {
    let devices = targets.iter().map(|target| json!({"name": target.name, "hardware": target.is_hardware(), "description": target.introduction()}));
    json!({
        "version": 1,
        "passed": runs.iter().all(Run::passed),
        "seed": seed,
        "devices": devices.collect::<Json>(),
        "results": runs.iter().map(run_json).collect::<Json>(),
        "not_checked": unchecked.iter().map(|(op, reason)| json!({"operator": op, "reason": reason})).collect::<Json>(),
    })
}

fn run_json(run: &Run<'_>) -> Json {
    let cases = run.cases.iter().map(|Checked { case, outcome, .. }| {
        let mut result = json!({"id": case.id(), "arguments": case.to_string(), "verdict": word(outcome.verdict), "messages": outcome.messages});
        if !outcome.passed() {
            result["command"] = json!(run.command_for(case));
            result["outputs"] = outcome.outputs.iter().map(|(name, difference)| difference_json(name, difference)).collect();
        }
        result
    });
    json!({
        "operator": run.op.id,
        "device": run.target.name,
        "passed": run.passed(),
        "absent": run.absence,
        "fault": run.idle_fault(),
        "worst": run.worst_outputs().iter().map(|(name, difference)| difference_json(name, difference)).collect::<Json>(),
        "cases": cases.collect::<Json>(),
    })
}

enum Ending {
    Passed,
    Skipped(String),
    Failed(String),
}

struct Test {
    name: String,
    seconds: f64,
    ending: Ending,
}

pub(super) fn junit(runs: &[Run<'_>], unchecked: &[(&str, &str)]) -> String {
    let whole = |ending| Test {
        name: "samples".into(),
        seconds: 0.0,
        ending,
    };
    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ascend-ops check\">\n",
    );
    for run in runs {
        let tests = run.cases.iter().map(
            |Checked {
                 case,
                 outcome,
                 seconds,
             }| {
                let ending = match outcome.verdict {
                    Verdict::Agreed | Verdict::Refused => Ending::Passed,
                    Verdict::Unsupported => Ending::Skipped(outcome.to_string()),
                    _ => Ending::Failed(format!(
                        "{outcome}\nto repeat it: {}",
                        run.command_for(case)
                    )),
                };
                Test {
                    name: format!("case {}: {case}", case.id()),
                    seconds: *seconds,
                    ending,
                }
            },
        );
        let tests: Vec<_> = tests
            .chain(run.idle_fault().map(Ending::Failed).map(whole))
            .collect();
        xml += &suite(&format!("{} on {}", run.op.id, run.target.name), &tests);
    }
    xml.extend(
        unchecked
            .iter()
            .map(|(op, reason)| suite(op, &[whole(Ending::Skipped((*reason).into()))])),
    );
    xml + "</testsuites>\n"
}

fn suite(name: &str, tests: &[Test]) -> String {
    let suite = escaped(name);
    let (mut body, mut failures, mut skipped) = (String::new(), 0, 0);
    for Test {
        name,
        seconds,
        ending,
    } in tests
    {
        let inside = match ending {
            Ending::Passed => String::new(),
            Ending::Skipped(reason) => {
                skipped += 1;
                format!("<skipped message=\"{}\"/>", escaped(reason))
            }
            Ending::Failed(text) => {
                failures += 1;
                format!(
                    "<failure message=\"{}\">{}</failure>",
                    escaped(text.lines().next().unwrap_or_default()),
                    escaped(text)
                )
            }
        };
        body += &format!(
            "    <testcase classname=\"{suite}\" name=\"{}\" time=\"{seconds:.6}\">{inside}</testcase>\n",
            escaped(name)
        );
    }
    let (count, seconds) = (
        tests.len(),
        tests.iter().map(|test| test.seconds).sum::<f64>(),
    );
    format!(
        "  <testsuite name=\"{suite}\" tests=\"{count}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.6}\">\n{body}  </testsuite>\n"
    )
}
