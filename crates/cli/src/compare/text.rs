//! A comparison for the terminal.

use std::collections::BTreeSet;

use ascend_ops_golden_files::compare::{Compared, Report};

use crate::names;
use crate::table::Table;

pub(super) const COLUMNS: [&str; 10] = [
    "tensor",
    "expected",
    "actual",
    "count",
    "mean error",
    "largest error",
    "tolerance",
    "outside",
    "NaN/Inf",
    "result",
];

pub(super) fn cells(tensor: &Compared) -> [String; 10] {
    let Compared {
        name,
        expected,
        actual,
        difference,
    } = tensor;
    let tolerance = &difference.tolerance;
    let measured = |text: String| {
        if difference.count == 0 {
            "-".into()
        } else {
            text
        }
    };
    [
        name.escape_debug().to_string(),
        expected.to_string(),
        actual.to_string(),
        difference.count.to_string(),
        measured(tolerance.describe(difference.mean_error)),
        measured(tolerance.describe(difference.largest_error)),
        tolerance.to_string(),
        measured(difference.outside.to_string()),
        measured((difference.nan_disagreements + difference.infinity_disagreements).to_string()),
        if difference.passed() { "ok" } else { "FAILED" }.into(),
    ]
}

/// What was left out and why, and anything else that the reader should know.
pub(super) fn notes(report: &Report) -> Vec<String> {
    let mut notes: Vec<_> = report
        .warnings
        .iter()
        .map(|warning| format!("Warning: {warning}."))
        .collect();
    let reasons: BTreeSet<_> = report.left_out.iter().map(|(_, reason)| *reason).collect();
    for reason in reasons {
        let left_out = report
            .left_out
            .iter()
            .filter(|(_, why)| *why == reason)
            .map(|(name, _)| name.as_str());
        notes.push(format!(
            "Not compared, since {reason}: {}.",
            names::listed(left_out)
        ));
    }
    for tensor in &report.unreadable {
        let bytes = if tensor.same_bytes {
            " Its bytes are the same on both sides."
        } else {
            ""
        };
        notes.push(format!(
            "Not compared, since it is {} and cannot be decoded: `{}`.{bytes}",
            tensor.what,
            tensor.name.escape_debug()
        ));
    }
    for tensor in &report.tensors {
        let name = &tensor.name;
        let count = tensor.difference.unwritten;
        if count > 0 {
            notes.push(format!("Not compared, since the call or a chip leaves them unwritten: {count} elements of `{name}`."));
        }
    }
    notes
}

pub(super) fn render(report: &Report) -> String {
    let mut lines = vec![format!("Comparing by {}.\n", report.standard())];
    lines.push(Table::of(COLUMNS, report.tensors.iter().map(cells)));
    for Compared {
        name, difference, ..
    } in &report.tensors
    {
        // For a tensor that passes, the worst element is enough.
        let shown = if difference.passed() { 1 } else { usize::MAX };
        if !difference.passed() || !difference.worst.is_empty() {
            lines.push(format!("\n{}", name.escape_debug()));
        }
        for failure in &difference.failures {
            lines.push(format!("  {failure}"));
        }
        for worst in difference.describe_worst().take(shown) {
            lines.push(format!("  {worst}"));
        }
    }
    lines.push(String::new());
    lines.extend(notes(report));
    lines.push(format!("{}.", report.conclusion()));
    lines.join("\n")
}
