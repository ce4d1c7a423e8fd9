//! The report for a terminal.

use std::collections::BTreeMap;
use std::fmt;

use super::{Difference, Kind, Report, TensorReport, Verdict};
use crate::error::printable;

/// The most entries of one kind that are listed.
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
        write_unlisted(out, failed.count())?;
        self.write_casts(out)?;
        for sentence in self.missing_files.iter().take(MAX_ROWS) {
            writeln!(out, "{:<12}{}", "MISSING", printable(sentence))?;
        }
        for sentence in self.warnings.iter().take(MAX_ROWS) {
            writeln!(out, "{:<12}{}", "warning:", printable(sentence))?;
        }
        write_unlisted(out, self.warnings.len())?;
        if !self.passed || summary.dtype_cast_tensors > 0 || !self.warnings.is_empty() {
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

impl Report {
    /// Names the tensors of each cast apart, so that a common one does not crowd out a rare one.
    fn write_casts(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut by_cast = BTreeMap::<&str, Vec<&str>>::new();
        for row in self
            .tensors
            .iter()
            .filter(|row| row.result == Verdict::DtypeCast)
        {
            let cast = row.note.as_deref().unwrap_or_default();
            by_cast.entry(cast).or_default().push(&row.name);
        }
        for (cast, names) in by_cast {
            for name in names.iter().take(MAX_ROWS) {
                writeln!(
                    out,
                    "{:<12}{} ({cast})",
                    Verdict::DtypeCast,
                    printable(name)
                )?;
            }
            write_unlisted(out, names.len())?;
        }
        Ok(())
    }
}

fn write_unlisted(out: &mut fmt::Formatter, count: usize) -> fmt::Result {
    match count.saturating_sub(MAX_ROWS) {
        0 => Ok(()),
        unlisted => writeln!(out, "... and {unlisted} more"),
    }
}

impl TensorReport {
    fn details(&self) -> Vec<String> {
        let counts = &self.counts;
        let coverage = &self.coverage;
        let mut lines = vec![];
        let wrong = counts.load_dtype_mismatches + counts.saturated_elements;
        let is_rounding = wrong + counts.nonfinite_elements == 0;
        if let Some(first) = &self.first_difference
            && !is_rounding
        {
            let mut line = if counts.saturated_elements == 0 {
                format!("{wrong} of {} elements differ", counts.elements)
            } else {
                format!(
                    "{} of {} elements lie beyond the range of the model's dtype, and {} differ",
                    counts.saturated_elements, counts.elements, counts.load_dtype_mismatches
                )
            };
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
        if is_rounding && counts.zeroed_elements > 0 && self.result == Verdict::Mismatch {
            lines.extend(
                self.first_difference
                    .iter()
                    .map(|first| format!("first {first}")),
            );
        }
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
