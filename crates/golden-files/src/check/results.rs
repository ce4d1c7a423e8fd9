//! What the cases of one operator on one device add up to.

use std::collections::BTreeMap;

use ascend_ops::golden::{Case, Difference, Outcome, Verdict};
use ascend_ops::op::{Compare, Operator};

use crate::device::OpenDevice;

pub struct CaseResult<'a> {
    pub case: &'a Case,
    pub outcome: Outcome,
    pub seconds: f64,
}

pub struct SuiteResults<'a> {
    pub op: &'static Operator,
    pub device: &'a OpenDevice,
    pub cases: Vec<CaseResult<'a>>,
    /// Why the device does not have the operator, if it does not.
    pub absence: Option<String>,
    /// Whether no case was left out.
    is_complete: bool,
}

impl<'a> SuiteResults<'a> {
    pub(super) fn new(op: &'static Operator, device: &'a OpenDevice, is_complete: bool) -> Self {
        Self {
            op,
            device,
            cases: Vec::new(),
            absence: op
                .probe(&device.device)
                .err()
                .map(|error| error.to_string()),
            is_complete,
        }
    }

    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &CaseResult<'a>> {
        (self.cases.iter()).filter(move |result| result.outcome.verdict == verdict)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.with_verdict(verdict).count()
    }

    /// How many cases ran as core operators.
    pub fn composed(&self) -> usize {
        (self.cases.iter())
            .filter(|result| result.outcome.composed)
            .count()
    }

    fn differences(&self) -> impl Iterator<Item = &(&'static str, Difference)> {
        self.cases.iter().flat_map(|result| &result.outcome.outputs)
    }

    /// Why the suite fails though no case does: it must not pass for lack of results.
    pub fn lack_of_results(&self) -> Option<String> {
        if !self.is_complete || self.absence.is_some() {
            return None;
        }
        let is_opaque = (self.op.outputs.iter()).all(|output| output.compare == Compare::Opaque);
        let has_results = if is_opaque {
            self.count(Verdict::Agreed) > 0
        } else {
            (self.differences()).any(|(_, difference)| difference.count > 0)
        };
        if !has_results && let Some(first) = self.with_verdict(Verdict::Unsupported).next() {
            return Some(format!(
                "the device has the operator, but refused every sample; the first: {}",
                first.outcome
            ));
        }
        // Such a reference is both sides of the comparison, so nothing else would show this.
        let is_in_python = self.op.model().python().is_some();
        let mut compared = self.differences().filter(|(_, it)| it.count > 0).peekable();
        if is_in_python && compared.peek().is_some() && compared.all(|(_, it)| it.blank) {
            return Some("its results hold nothing but zeros, NaN and infinities".into());
        }
        let never_written = self.op.model().outputs.iter().find(|output| {
            let own = || self.differences().filter(|(name, _)| *name == output.name);
            !output.is_placeholder()
                && own().any(|(_, difference)| difference.unwritten > 0)
                && own().all(|(_, difference)| difference.count == 0)
        });
        never_written.map(|output| format!("no sample that ran writes any of `{}`", output.name))
    }

    pub fn passed(&self) -> bool {
        self.count(Verdict::Failed) == 0 && self.lack_of_results().is_none()
    }

    /// For each output and tolerance, the comparison that came closest to failing.
    pub fn worst_outputs(&self) -> Vec<(&'static str, &Difference)> {
        let mut worst: BTreeMap<_, (&'static str, &Difference)> = BTreeMap::new();
        for (name, difference) in self.differences() {
            let position = self
                .op
                .outputs
                .iter()
                .position(|output| output.name == *name);
            let key = (position, difference.tolerance.to_string());
            let kept = worst.entry(key).or_insert((name, difference));
            kept.1 = worse(kept.1, difference);
        }
        worst.into_values().collect()
    }

    /// The comparison that came closest to failing.
    pub fn worst_of<'s>(suites: &[&'s Self]) -> Option<&'s Difference> {
        let outputs = suites.iter().flat_map(|suite| suite.worst_outputs());
        outputs.map(|(_, difference)| difference).reduce(worse)
    }

    /// For each limit of the chip: how many cases are beyond it, and one refusal.
    pub fn limits(&self) -> impl Iterator<Item = (usize, String)> {
        let mut limits = BTreeMap::new();
        for result in self.with_verdict(Verdict::Unsupported) {
            let message = result.outcome.to_string();
            limits.entry(rule_of(&message)).or_insert((0, message)).0 += 1;
        }
        limits.into_values()
    }

    /// The modes of which the device computes no case, though it has the operator.
    pub fn unsupported_modes(&self) -> Vec<&'static str> {
        let modes = |verdict| {
            self.with_verdict(verdict)
                .filter_map(|result| result.case.mode())
        };
        let ran: Vec<_> = modes(Verdict::Agreed)
            .chain(modes(Verdict::Failed))
            .collect();
        let mut unsupported: Vec<_> = modes(Verdict::Unsupported).collect();
        unsupported
            .retain(|mode| self.is_complete && self.absence.is_none() && !ran.contains(mode));
        unsupported.sort_unstable();
        unsupported.dedup();
        unsupported
    }

    /// Each rule that refuses some of the samples, though no `refused` sample expects it.
    pub fn unconfirmed_rules(&self) -> impl Iterator<Item = String> {
        let expected = self.op.samples.refused;
        self.with_verdict(Verdict::Refused)
            .filter(|result| result.case.is_refused_by_rule())
            .map(|result| result.outcome.to_string())
            .filter(move |message| !expected.iter().any(|wrong| message.contains(wrong.says)))
            .map(|message| rule_of(&message))
    }
}

/// A refusal without the particulars of one case.
fn rule_of(message: &str) -> String {
    message.split(", got ").next().unwrap_or_default().into()
}

fn worse<'a>(one: &'a Difference, other: &'a Difference) -> &'a Difference {
    let severity =
        |difference: &Difference| (!difference.passed(), difference.share_of_tolerance());
    if severity(other) > severity(one) {
        other
    } else {
        one
    }
}
