//! The report for a terminal.

use std::fmt;

use super::{Difference, Kind, Report, TensorReport, Verdict};
use crate::error::printable;

/// The most failed tensors that are listed.
const MAX_ROWS: usize = 20;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let summary = &self.summary;
        let failed = self
            .tensors
            .iter()
            .filter(|row| row.result <= Verdict::Incomplete);
        for row in failed.clone().take(MAX_ROWS) {
            let suffix = if row.kind == Kind::Padding {
                " (padding)"
            } else {
                ""
            };
            writeln!(out, "{:<12}{}{suffix}", row.result, printable(&row.name))?;
            for line in row.details() {
                writeln!(out, "{:12}{}", "", printable(&line))?;
            }
        }
        if let unlisted @ 1.. = failed.count().saturating_sub(MAX_ROWS) {
            writeln!(out, "... and {unlisted} more")?;
        }
        for sentence in self.missing_files.iter().take(MAX_ROWS) {
            writeln!(out, "{:<12}{}", "MISSING", printable(sentence))?;
        }
        if !self.passed {
            writeln!(out)?;
        }
        writeln!(out, "{:<12}{:>8}", "Result", "Tensors")?;
        for (verdict, count) in [
            (Verdict::Exact, summary.exact_tensors),
            (Verdict::DtypeCast, summary.dtype_cast_tensors),
            (Verdict::Mismatch, summary.mismatched_tensors),
            (Verdict::Incomplete, summary.incomplete_tensors),
        ] {
            writeln!(out, "{verdict:<12}{count:>8}")?;
        }
        if !self.ignored.is_empty() {
            writeln!(out, "{:<12}{:>8}", "ignored", self.ignored.len())?;
        }
        write!(
            out,
            "{}: covered {} of the reference's {} elements, and {} of the model's {}",
            if self.passed { "PASS" } else { "FAIL" },
            summary.reference_elements_covered,
            summary.reference_elements,
            summary.model_elements_covered,
            summary.model_elements,
        )
    }
}

impl TensorReport {
    fn details(&self) -> Vec<String> {
        let (counts, coverage, mut lines) = (&self.counts, &self.coverage, vec![]);
        if let Some(first) = self
            .first_difference
            .as_ref()
            .filter(|_| counts.load_dtype_mismatches + counts.nonfinite_elements > 0)
        {
            let mut line = format!(
                "{} of {} elements differ",
                counts.load_dtype_mismatches, counts.elements
            );
            if counts.nonfinite_elements > 0 {
                line += &format!(", {} not finite", counts.nonfinite_elements);
            }
            if self.mismatched_in.len() > 1 {
                let holders: Vec<String> = self
                    .mismatched_in
                    .iter()
                    .take(4)
                    .map(ToString::to_string)
                    .collect();
                let more = if self.mismatched_in.len() > holders.len() {
                    ", ..."
                } else {
                    ""
                };
                line += &format!(", in {}{more}", holders.join(", "));
            }
            lines.extend([line, format!("first {first}")]);
        }
        if coverage.covered < coverage.total {
            let first = coverage
                .first_missing
                .as_ref()
                .map(|index| format!(", the first at {index:?}"));
            lines.push(format!(
                "{} of {} elements are unaccounted for{}",
                coverage.total - coverage.covered,
                coverage.total,
                first.unwrap_or_default()
            ));
        }
        lines.extend(self.note.clone());
        lines
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "at {:?}: expected {}",
            self.reference_index.as_ref().unwrap_or(&self.model_index),
            self.expected
        )?;
        if self.expected != self.reference {
            write!(out, " (from {})", self.reference)?;
        }
        write!(
            out,
            ", found {} in {}, at {}{:?}",
            self.actual, self.holder, self.model_tensor, self.model_index
        )
    }
}
