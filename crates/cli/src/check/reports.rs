//! The results of `check`, for other programs.

use ascend_ops::golden::Verdict;
use ascend_ops::runtime::Cann;
use ascend_ops_golden_files::check::{SuiteResults, Unchecked};
use ascend_ops_golden_files::device::OpenDevice;
use serde_json::{Value as Json, json};

use super::Invocation;
use crate::markup::{difference_json, escaped};

/// The environment variables that change which code a case reaches.
const VARIABLES: [&str; 5] = [
    "ASCEND_OPS_CHIP",
    "ASCEND_OPS_CANN",
    "ASCEND_OPS_COMPOSE",
    "ASCEND_OPS_EXECUTORS",
    "ASCEND_OPS_SIMD",
];

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Agreed => "agreed",
        Verdict::Refused => "refused",
        Verdict::Unsupported => "unsupported",
        _ => "failed",
    }
}

pub(super) fn json(
    all: &[SuiteResults<'_>],
    devices: &[OpenDevice],
    unchecked: &[Unchecked],
    invocation: &Invocation<'_>,
) -> Json {
    let variables = VARIABLES.into_iter().filter_map(|name| {
        let value = std::env::var_os(name)?;
        Some((name, value.to_string_lossy().into_owned()))
    });
    json!({
        "version": 1,
        "passed": all.iter().all(SuiteResults::passed),
        "seed": invocation.args.seed,
        "ascend_ops": env!("CARGO_PKG_VERSION"),
        "arch": std::env::consts::ARCH,
        "variables": variables.collect::<Json>(),
        "tolerance_flags": invocation.args.tolerances.as_flags().trim(),
        "devices": devices.iter().map(device_json).collect::<Json>(),
        "results": all.iter().map(|suite| suite_json(suite, invocation)).collect::<Json>(),
        "not_checked": unchecked.iter().map(|(op, reason)| json!({"operator": op, "reason": reason})).collect::<Json>(),
    })
}

/// The chip and the versions are those that the device's CANN reports, whatever [`VARIABLES`] say.
fn device_json(open: &OpenDevice) -> Json {
    let cann = open.device.cann();
    json!({
        "name": open.name,
        "hardware": open.is_hardware(),
        "emulated": open.is_emulated(),
        "description": open.introduction(),
        "chip": open.device.soc_name(),
        "family": open.device.chip().map(|family| family.to_string()),
        "cann": cann.and_then(Cann::release),
        "driver": cann.and_then(Cann::driver_version),
    })
}

fn suite_json(suite: &SuiteResults<'_>, invocation: &Invocation<'_>) -> Json {
    let cases = suite.cases.iter().map(|result| {
        let outcome = &result.outcome;
        let mut case = json!({
            "id": result.case.id(),
            "arguments": result.case.to_string(),
            "verdict": word(outcome.verdict),
            "messages": outcome.messages,
            "composed": outcome.composed,
        });
        if !outcome.passed() {
            case["command"] = json!(invocation.repeating(suite, result));
            let outputs = outcome.outputs.iter();
            case["outputs"] = outputs
                .map(|(name, difference)| difference_json(name, difference))
                .collect();
        }
        case
    });
    json!({
        "operator": suite.op.id,
        "device": suite.device.name,
        "passed": suite.passed(),
        "absent": suite.absence,
        "fault": suite.lack_of_results(),
        "unsupported_modes": suite.unsupported_modes(),
        "worst": suite.worst_outputs().iter().map(|(name, difference)| difference_json(name, difference)).collect::<Json>(),
        "cases": cases.collect::<Json>(),
    })
}

enum TestResult {
    Passed,
    Skipped(String),
    Failed(String),
}

struct Test {
    name: String,
    seconds: f64,
    result: TestResult,
}

pub(super) fn junit(
    all: &[SuiteResults<'_>],
    unchecked: &[Unchecked],
    invocation: &Invocation<'_>,
) -> String {
    let whole = |result| Test {
        name: "samples".into(),
        seconds: 0.0,
        result,
    };
    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ascend-ops check\">\n",
    );
    for suite in all {
        let tests = suite.cases.iter().map(|result| Test {
            name: format!("case {}: {}", result.case.id(), result.case),
            seconds: result.seconds,
            result: match result.outcome.verdict {
                Verdict::Agreed | Verdict::Refused => TestResult::Passed,
                Verdict::Unsupported => TestResult::Skipped(result.outcome.to_string()),
                _ => TestResult::Failed(format!(
                    "{}\nto repeat it: {}",
                    result.outcome,
                    invocation.repeating(suite, result)
                )),
            },
        });
        let of_whole = suite.lack_of_results().map(TestResult::Failed).map(whole);
        let tests: Vec<_> = tests.chain(of_whole).collect();
        xml += &suite_xml(&format!("{} on {}", suite.op.id, suite.device.name), &tests);
    }
    xml.extend(
        unchecked
            .iter()
            .map(|(op, reason)| suite_xml(op, &[whole(TestResult::Skipped((*reason).into()))])),
    );
    xml + "</testsuites>\n"
}

fn suite_xml(name: &str, tests: &[Test]) -> String {
    let suite = escaped(name);
    let mut body = String::new();
    let mut failures = 0;
    let mut skipped = 0;
    for Test {
        name,
        seconds,
        result,
    } in tests
    {
        let inside = match result {
            TestResult::Passed => String::new(),
            TestResult::Skipped(reason) => {
                skipped += 1;
                format!("<skipped message=\"{}\"/>", escaped(reason))
            }
            TestResult::Failed(text) => {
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
    let count = tests.len();
    let seconds = tests.iter().map(|test| test.seconds).sum::<f64>();
    format!(
        "  <testsuite name=\"{suite}\" tests=\"{count}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.6}\">\n{body}  </testsuite>\n"
    )
}
