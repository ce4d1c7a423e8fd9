//! The results of `check`, for the terminal.

use std::collections::{BTreeMap, BTreeSet};

use ascend_ops::DeviceKind;
use ascend_ops::golden::{Case, Difference, Outcome, Verdict};
use ascend_ops::op::Operator;

use super::Args;
use crate::devices::Target;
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

pub(super) struct Checked<'a> {
    pub case: &'a Case,
    pub outcome: Outcome,
    pub seconds: f64,
}

/// One operator on one device.
pub(super) struct Run<'a> {
    pub op: &'static Operator,
    pub target: &'a Target,
    pub cases: Vec<Checked<'a>>,
    /// Why the device does not have the operator, if it does not.
    pub absence: Option<String>,
    /// What repeats it.
    command: String,
    is_whole_suite: bool,
}

impl<'a> Run<'a> {
    pub fn new(program: &str, op: &'static Operator, target: &'a Target, args: &Args) -> Self {
        let command = format!(
            "{program} check {} --device {}{} --seed {}{}",
            op.id,
            target.name,
            args.emulation.as_flags(),
            args.seed,
            args.bounds.as_flags()
        );
        let absence = op
            .probe(&target.device)
            .err()
            .map(|error| error.to_string());
        Self {
            op,
            target,
            cases: Vec::new(),
            absence,
            command,
            is_whole_suite: args.case.is_none() && !args.quick,
        }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|checked| checked.outcome.verdict == verdict)
            .count()
    }

    /// A device that has the operator and runs none of its cases must not pass for lack of results.
    pub fn idle_fault(&self) -> Option<String> {
        let mut compared = self
            .cases
            .iter()
            .flat_map(|checked| &checked.outcome.outputs);
        let is_idle = self.is_whole_suite
            && self.absence.is_none()
            && compared.all(|(_, difference)| difference.count == 0);
        let first = self
            .cases
            .iter()
            .find(|checked| checked.outcome.verdict == Verdict::Unsupported)
            .filter(|_| is_idle)?;
        Some(format!(
            "the device has the operator, but refused every sample; the first: {}",
            first.outcome
        ))
    }

    pub fn passed(&self) -> bool {
        self.count(Verdict::Failed) == 0 && self.idle_fault().is_none()
    }

    pub fn command_for(&self, case: &Case) -> String {
        format!("{} --case {}", self.command, case.id())
    }

    /// For each output and tolerance, the comparison that came closest to failing.
    pub fn worst_outputs(&self) -> Vec<(&'static str, &Difference)> {
        let mut worst: BTreeMap<_, (&'static str, &Difference)> = BTreeMap::new();
        for (name, difference) in self
            .cases
            .iter()
            .flat_map(|checked| &checked.outcome.outputs)
        {
            let position = self
                .op
                .outputs
                .iter()
                .position(|output| output.name == *name);
            let kept = worst
                .entry((position, difference.tolerance.to_string()))
                .or_insert((name, difference));
            if severity(difference) > severity(kept.1) {
                kept.1 = difference;
            }
        }
        worst.into_values().collect()
    }

    /// Its row of the table, and with `verbose` what lies behind that.
    pub fn lines(&self, table: &Table<9>, verbose: bool) -> String {
        let outputs = self.worst_outputs();
        let worst = outputs
            .iter()
            .map(|(_, difference)| *difference)
            .reduce(|a, b| if severity(b) > severity(a) { b } else { a });
        let result = match (self.passed(), self.count(Verdict::Failed)) {
            (true, _) if self.absence.is_some() => "absent".into(),
            (true, _) => "ok".into(),
            (false, 0) => "FAILED".into(),
            (false, failed) => format!("FAILED {failed}"),
        };
        let mut lines = vec![table.row(&[
            self.op.id.into(),
            self.target.name.clone(),
            self.cases.len().to_string(),
            self.count(Verdict::Agreed).to_string(),
            self.count(Verdict::Refused).to_string(),
            self.count(Verdict::Unsupported).to_string(),
            worst.map_or("-".into(), worst_error),
            worst.map_or("-".into(), |worst| worst.tolerance.to_string()),
            result,
        ])];
        if verbose {
            if let [only] = self.cases.as_slice() {
                lines.push(format!("    case {}: {}", only.case.id(), only.case));
                lines.extend(
                    (only.outcome.verdict == Verdict::Refused)
                        .then(|| format!("    refused: {}", only.outcome)),
                );
            }
            lines.extend(outputs.iter().map(|(name, worst)| {
                format!(
                    "    {name}: {} (tolerance {})",
                    worst_error(worst),
                    worst.tolerance
                )
            }));
            lines.extend(
                self.limits()
                    .into_values()
                    .map(|(count, message)| format!("    {count} unsupported, such as: {message}")),
            );
        }
        lines.join("\n")
    }

    /// The chip's refusals, with those that break the same rule counted together.
    fn limits(&self) -> BTreeMap<String, (usize, String)> {
        let mut limits = BTreeMap::new();
        for checked in self
            .cases
            .iter()
            .filter(|checked| checked.outcome.verdict == Verdict::Unsupported)
        {
            let message = checked.outcome.to_string();
            let rule = message.split(", got ").next().unwrap_or_default().into();
            limits.entry(rule).or_insert((0, message)).0 += 1;
        }
        limits
    }

    /// A line for each rule that refuses some of the samples, though no `refused` sample expects it.
    fn unconfirmed_rules(&self) -> impl Iterator<Item = String> {
        let by_rule = self.cases.iter().filter(|checked| {
            checked.case.is_refused_by_rule() && checked.outcome.verdict == Verdict::Refused
        });
        let expected = self.op.samples.refused;
        by_rule
            .map(|checked| checked.outcome.to_string())
            .filter(move |message| !expected.iter().any(|wrong| message.contains(wrong.says)))
            .map(|message| {
                let rule = message.split(", got ").next().unwrap_or_default();
                format!(
                    "Refused, though no sample under `refused` says that it should be: {rule}\n"
                )
            })
    }

    fn failures(&self) -> String {
        let mut text = self
            .idle_fault()
            .map(|fault| {
                format!(
                    "\nFAILED {} on {}\n  {fault}\n",
                    self.op.id, self.target.name
                )
            })
            .unwrap_or_default();
        for Checked { case, outcome, .. } in self
            .cases
            .iter()
            .filter(|checked| !checked.outcome.passed())
            .take(FAILURES_SHOWN)
        {
            text += &format!(
                "\nFAILED {} on {}, case {}: {case}\n",
                self.op.id,
                self.target.name,
                case.id()
            );
            text.extend(
                outcome
                    .messages
                    .iter()
                    .map(|message| format!("  {message}\n")),
            );
            text += &format!("  to repeat it: {}\n", self.command_for(case));
        }
        if let Some(more @ 1..) = self.count(Verdict::Failed).checked_sub(FAILURES_SHOWN) {
            text += &format!("  and {more} more, which --json lists\n");
        }
        text
    }
}

fn severity(difference: &Difference) -> (bool, f64) {
    (!difference.passed(), difference.share_of_tolerance())
}

fn worst_error(difference: &Difference) -> String {
    difference
        .tolerance
        .describe(difference.worst.first().map_or(0.0, |worst| worst.error))
}

pub(super) fn conclusion(runs: &[Run<'_>], unchecked: &[(&str, &str)]) -> String {
    let mut text = String::from(
        "\nrefused: a wrong call was refused, as it must be. unsupported: a sound call is beyond the chip, and was refused on the host.\n",
    );
    for run in runs {
        text.extend(run.absence.iter().map(|reason| {
            format!(
                "Absent on {}, and its refusal checked: {reason}\n",
                run.target.name
            )
        }));
    }
    let untuned = runs
        .iter()
        .filter(|run| run.target.device.kind() == DeviceKind::Cpu && !run.op.has_tuned_kernel());
    if let untuned @ [_, ..] = untuned.map(|run| run.op.id).collect::<Vec<_>>().as_slice() {
        text += &format!(
            "With no tuned kernel, cpu ran the reference itself: {}.\n",
            untuned.join(", ")
        );
    }
    text.extend(
        unchecked
            .iter()
            .map(|(op, reason)| format!("Not checked: {op}, since {reason}.\n")),
    );
    let unconfirmed: BTreeSet<String> = runs.iter().flat_map(Run::unconfirmed_rules).collect();
    text.extend(unconfirmed);
    text.extend(runs.iter().map(Run::failures));
    let total = |verdict| runs.iter().map(|run| run.count(verdict)).sum::<usize>();
    let [agreed, refused, unsupported, failed] = [
        Verdict::Agreed,
        Verdict::Refused,
        Verdict::Unsupported,
        Verdict::Failed,
    ]
    .map(total);
    let word = if runs.iter().all(Run::passed) {
        "Passed"
    } else {
        "Failed"
    };
    text + &format!(
        "\n{word}: {agreed} agreed with the reference, {refused} refused, {unsupported} unsupported, {failed} failed."
    )
}
