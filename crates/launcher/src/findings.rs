//! What the processes of a run did wrong, and what they wanted in vain.

use std::collections::BTreeMap;
use std::fmt;

use ascend_ops_emulator::drop_in::Notice;

/// Each misuse was printed when it arose, and one fault can cause thousands.
const MAX_MISUSES_LISTED: usize = 20;
const MAX_OTHERS_LISTED: usize = 200;

/// The parts of the summary, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Warnings,
    CpuFallbacks,
    Misuse,
    NotEmulated,
    FailedReferences,
    DeadQueues,
}

impl Section {
    fn title(self) -> &'static str {
        match self {
            Self::Warnings => "warnings",
            Self::CpuFallbacks => "torch_npu's fallbacks to the CPU",
            Self::Misuse => "misuse",
            Self::NotEmulated => "calls that are not emulated",
            Self::FailedReferences => "calls that failed in Python",
            Self::DeadQueues => {
                "torch_npu's task queue died and dropped all later work, which \
                 TASK_QUEUE_ENABLE=0 avoids; it died of"
            }
        }
    }
}

/// What the processes of a run reported. It prints as a summary.
#[derive(Default)]
pub struct Findings {
    /// How often each line was reported.
    sections: BTreeMap<Section, BTreeMap<String, usize>>,
    /// Only the first warning of a rule is listed.
    rules_warned_of: Vec<&'static str>,
    /// Whether there was a misuse other than a leak.
    worse_than_leaks: bool,
}

impl Findings {
    pub(crate) fn add(&mut self, notice: Notice) {
        self.worse_than_leaks |= matches!(notice, Notice::Misuse(_));
        let (section, text) = match notice {
            Notice::Misuse(text) | Notice::Leak(text) => (Section::Misuse, text),
            Notice::NotEmulated(text) => (Section::NotEmulated, text),
            Notice::ReferenceFailed(text) => (Section::FailedReferences, text),
            Notice::CpuFallback(text) => (Section::CpuFallbacks, text),
            Notice::DeadQueue(text) => (Section::DeadQueues, text),
            Notice::Warning(rule, _) if self.rules_warned_of.contains(&rule.name()) => return,
            Notice::Warning(rule, text) => {
                self.rules_warned_of.push(rule.name());
                (Section::Warnings, text)
            }
        };
        let lines = self.sections.entry(section).or_default();
        *lines.entry(text).or_default() += 1;
    }

    /// Whether misuse decides the run. A leak does not hide the failure that caused it.
    pub fn fails_a_run(&self, own_status: u8) -> bool {
        self.worse_than_leaks || own_status == 0 && self.sections.contains_key(&Section::Misuse)
    }

    /// Whether something else does, under `--strict`. A warning that is left then is of a waived rule.
    pub fn fails_a_strict_run(&self) -> bool {
        let mut sections = self.sections.keys();
        sections.any(|section| !matches!(section, Section::Misuse | Section::Warnings))
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (section, lines) in &self.sections {
            writeln!(f, "ascend-ops emulate: {}:", section.title())?;
            let most = match section {
                Section::Misuse => MAX_MISUSES_LISTED,
                _ => MAX_OTHERS_LISTED,
            };
            for (text, count) in lines.iter().take(most) {
                match count {
                    1 => writeln!(f, "  {text}")?,
                    _ => writeln!(f, "  {text} [{count} times]")?,
                }
            }
            if lines.len() > most {
                writeln!(f, "  and {} more", lines.len() - most)?;
            }
        }
        Ok(())
    }
}
