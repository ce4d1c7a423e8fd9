//! What the processes of a run did wrong, and what they wanted in vain.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ascend_ops_emulator::drop_in::Notice;

/// Each notice was printed when it arose, so the summary can be short.
const MAX_LISTED: usize = 20;

/// What the processes of a run reported. It prints as a summary.
#[derive(Default)]
pub struct Findings {
    misuses: BTreeMap<String, usize>,
    not_emulated: BTreeMap<String, usize>,
    failed_references: BTreeMap<String, usize>,
    /// The first of each rule, by its name.
    warnings: BTreeMap<&'static str, String>,
    pub(crate) missing: BTreeSet<String>,
    worse_than_leaks: bool,
}

impl Findings {
    pub(crate) fn add(&mut self, notice: Notice) {
        self.worse_than_leaks |= matches!(notice, Notice::Misuse(_));
        let (list, text) = match notice {
            Notice::Misuse(text) | Notice::Leak(text) => (&mut self.misuses, text),
            Notice::NotEmulated(text) => (&mut self.not_emulated, text),
            Notice::ReferenceFailed(text) => (&mut self.failed_references, text),
            Notice::Warning(rule, text) => {
                self.warnings.entry(rule.name()).or_insert(text);
                return;
            }
        };
        *list.entry(text).or_default() += 1;
    }

    /// Whether misuse decides the run. A leak does not hide the failure that caused it.
    pub fn fails_a_run(&self, own_status: u8) -> bool {
        self.worse_than_leaks || own_status == 0 && !self.misuses.is_empty()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for text in self.warnings.values() {
            writeln!(f, "ascend-ops emulate: warning: {text}")?;
        }
        for (title, list) in [
            ("misuse", &self.misuses),
            ("calls that are not emulated", &self.not_emulated),
            ("calls that failed in Python", &self.failed_references),
        ] {
            if !list.is_empty() {
                writeln!(f, "ascend-ops emulate: {title}:")?;
            }
            for (text, count) in list.iter().take(MAX_LISTED) {
                match count {
                    1 => writeln!(f, "  {text}")?,
                    _ => writeln!(f, "  {text} [{count} times]")?,
                }
            }
            if list.len() > MAX_LISTED {
                writeln!(f, "  and {} more", list.len() - MAX_LISTED)?;
            }
        }
        if !self.missing.is_empty() {
            writeln!(
                f,
                "ascend-ops emulate: operators that were wanted and missing:"
            )?;
        }
        self.missing
            .iter()
            .try_for_each(|name| writeln!(f, "  {name}"))
    }
}
