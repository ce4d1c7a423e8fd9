//! The results of `check`, for the terminal.

use std::collections::BTreeSet;

use ascend_ops::DeviceKind;
use ascend_ops::golden::{Difference, Verdict};
use ascend_ops_golden_files::check::{SuiteResults, Unchecked};
use ascend_ops_golden_files::device::OpenDevice;

use super::Invocation;
use crate::names;
use crate::table::Table;

pub(super) const COLUMNS: [&str; 9] = [
    "operator",
    "device",
    "cases",
    "agreed",
    "refused",
    "unsupported",
    "worst error",
    "tolerance",
    "result",
];

/// How many failures of one operator on one device are shown. The reports have them all.
const FAILURES_SHOWN: usize = 3;

/// The widths of [`COLUMNS`], for rows with these `names`. They are fixed before any result is known.
pub(super) fn table<'a>(names: impl Iterator<Item = &'a str>, devices: &[OpenDevice]) -> Table<9> {
    let least = "operator".len();
    let name = names.map(str::len).fold(least, usize::max);
    let device_widths = devices.iter().map(|device| device.name.len());
    let device = device_widths.fold(least, usize::max);
    Table([name, device, 5, 6, 7, 11, 11, 9, 6])
}

/// The row of one operator or of a group, on one device. With `verbose`, what lies behind that.
pub(super) fn lines(
    name: &str,
    suites: &[&SuiteResults<'_>],
    table: &Table<9>,
    verbose: bool,
) -> String {
    let count = |verdict| {
        suites
            .iter()
            .map(|suite| suite.count(verdict))
            .sum::<usize>()
    };
    let worst = SuiteResults::worst_of(suites);
    let result = match (
        suites.iter().all(|suite| suite.passed()),
        count(Verdict::Failed),
    ) {
        (true, _) if suites.iter().all(|suite| suite.absence.is_some()) => "absent".into(),
        (true, _) if suites.iter().any(|suite| suite.composed() > 0) => "ok, composed".into(),
        (true, _) => "ok".into(),
        (false, 0) => "FAILED".into(),
        (false, failed) => format!("FAILED {failed}"),
    };
    let cases: usize = suites.iter().map(|suite| suite.cases.len()).sum();
    let mut lines = vec![table.row(&[
        name.into(),
        suites[0].device.name.clone(),
        cases.to_string(),
        count(Verdict::Agreed).to_string(),
        count(Verdict::Refused).to_string(),
        count(Verdict::Unsupported).to_string(),
        worst.map_or("-".into(), worst_error),
        worst.map_or("-".into(), |worst| worst.tolerance.to_string()),
        result,
    ])];
    for suite in suites.iter().filter(|_| verbose) {
        if let [only] = suite.cases.as_slice() {
            lines.push(format!("    case {}: {}", only.case.id(), only.case));
            if only.outcome.verdict == Verdict::Refused {
                lines.push(format!("    refused: {}", only.outcome));
            }
        }
        for (name, worst) in suite.worst_outputs() {
            let error = worst_error(worst);
            lines.push(format!(
                "    {name}: {error} (tolerance {})",
                worst.tolerance
            ));
        }
        for (count, message) in suite.limits() {
            lines.push(format!("    {count} unsupported, such as: {message}"));
        }
    }
    lines.join("\n")
}

fn failures(suite: &SuiteResults<'_>, invocation: &Invocation<'_>) -> String {
    let heading = format!("\nFAILED {} on {}", suite.op.id, suite.device.name);
    let mut text = String::new();
    text.extend(
        suite
            .lack_of_results()
            .map(|reason| format!("{heading}\n  {reason}\n")),
    );
    for result in suite.with_verdict(Verdict::Failed).take(FAILURES_SHOWN) {
        text += &format!("{heading}, case {}: {}\n", result.case.id(), result.case);
        for message in &result.outcome.messages {
            text += &format!("  {message}\n");
        }
        text += &format!("  to repeat it: {}\n", invocation.repeating(suite, result));
    }
    if let Some(more @ 1..) = suite.count(Verdict::Failed).checked_sub(FAILURES_SHOWN) {
        text += &format!("  and {more} more, which --json lists\n");
    }
    text
}

fn worst_error(difference: &Difference) -> String {
    difference
        .tolerance
        .describe(difference.worst.first().map_or(0.0, |worst| worst.error))
}

pub(super) fn conclusion(
    all: &[SuiteResults<'_>],
    unchecked: &[Unchecked],
    invocation: &Invocation<'_>,
) -> String {
    let mut text = String::from(
        "\nrefused: a wrong call was refused, as it must be. unsupported: a valid call is beyond the chip, and was refused on the host.\n",
    );
    for suite in all {
        let device = &suite.device.name;
        if let Some(reason) = &suite.absence {
            text += &format!("Absent on {device}, and its refusal checked: {reason}\n");
        }
        if let composed @ 1.. = suite.composed() {
            text += &format!(
                "Composed of core operators on {device}: {composed} cases of {}.\n",
                suite.op.id
            );
        }
        if let modes @ [_, ..] = suite.unsupported_modes().as_slice() {
            let modes = names::listed(modes.iter().copied());
            text += &format!(
                "Modes of {} with no case that {device} supports: {modes}.\n",
                suite.op.id
            );
        }
    }
    let untuned = all.iter().filter(|suite| {
        suite.device.device.kind() == DeviceKind::Cpu && !suite.op.has_tuned_kernel()
    });
    let (core, others): (Vec<_>, Vec<_>) = untuned.partition(|suite| suite.op.group().is_some());
    let mut untuned: Vec<_> = others.iter().map(|suite| suite.op.id.to_owned()).collect();
    if !core.is_empty() {
        untuned.push(names::listed(core.iter().map(|suite| suite.op.id)));
    }
    if !untuned.is_empty() {
        text += &format!(
            "With no tuned kernel, cpu ran the reference itself: {}.\n",
            untuned.join(", ")
        );
    }
    for (op, reason) in unchecked {
        text += &format!("Not checked: {op}, since {reason}.\n");
    }
    for rule in BTreeSet::from_iter(all.iter().flat_map(SuiteResults::unconfirmed_rules)) {
        text +=
            &format!("Refused, though no sample under `refused` says that it should be: {rule}\n");
    }
    text.extend(all.iter().map(|suite| failures(suite, invocation)));
    let total = |verdict| all.iter().map(|suite| suite.count(verdict)).sum::<usize>();
    let [agreed, refused, unsupported, failed] = [
        Verdict::Agreed,
        Verdict::Refused,
        Verdict::Unsupported,
        Verdict::Failed,
    ]
    .map(total);
    let word = if all.iter().all(SuiteResults::passed) {
        "Passed"
    } else {
        "Failed"
    };
    text + &format!(
        "\n{word}: {agreed} agreed with the reference, {refused} refused, {unsupported} unsupported, {failed} failed."
    )
}
