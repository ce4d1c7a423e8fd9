//! Runs operators' sample cases on devices, against the reference.

mod results;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ascend_ops::golden::{self, Case, Standard, Trial, Verdict};
use ascend_ops::op::{Operator, Registry};
use ascend_ops::ops;

pub use self::results::{CaseResult, SuiteResults};
use crate::call::sampled;
use crate::device::OpenDevice;
use crate::names;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaseFilter {
    All,
    /// All but those of real model sizes.
    Quick,
    /// The one with this number.
    Only(usize),
}

/// An operator with the cases to run.
pub struct Suite {
    pub op: &'static Operator,
    pub cases: Vec<Case>,
    /// For a core operator that was not named itself, the group that it counts under.
    pub group: Option<&'static str>,
    filter: CaseFilter,
}

/// The id of an operator that cannot be checked, with the reason.
pub type Unchecked = (&'static str, &'static str);

/// The suites of the operators and groups that are named. Without names, those of every operator
/// that has one, and the operators that have none; but own operators leave out the core ones.
pub fn suites(
    registry: &Registry,
    named: &[String],
    filter: CaseFilter,
) -> Result<(Vec<Suite>, Vec<Unchecked>)> {
    let mut unchecked = Vec::new();
    // Each with whether it was named itself.
    let mut ops: Vec<(&'static Operator, bool)> = Vec::new();
    if named.is_empty() {
        ops.extend(registry.operators().iter().map(|&op| (op, false)));
        let has_core = ops.iter().any(|(op, _)| op.group().is_some());
        if has_core && ops.iter().any(|(op, _)| !is_built_in(op)) {
            ops.retain(|(op, _)| op.group().is_none());
            unchecked.push((
                names::CORE,
                "the core operators are checked only if they are named",
            ));
        }
    }
    for name in named {
        let (found, is_named) = operators_called(registry, name, filter)?;
        for op in found {
            if ops.iter().all(|(other, _)| other.id != op.id) {
                ops.push((op, is_named));
            }
        }
    }
    let mut suites = Vec::new();
    for (op, is_named) in ops {
        let reason = if !op.has_reference() {
            "its spec has no `reference`"
        } else if sampled(registry, op).samples.sizes.is_empty() {
            "its spec has no `samples`"
        } else if !is_named && is_displaced(registry, op) {
            "it calls a C function whose name an own operator has"
        } else {
            let group = op.group().filter(|_| !is_named);
            suites.push(Suite::new(registry, op, group, filter)?);
            continue;
        };
        ensure!(!is_named, "{} cannot be checked: {reason}", op.id);
        unchecked.push((op.id, reason));
    }
    Ok((suites, unchecked))
}

/// The overloads of an operator, or else the members of a group, and whether it is the former.
fn operators_called(
    registry: &Registry,
    name: &str,
    filter: CaseFilter,
) -> Result<(Vec<&'static Operator>, bool)> {
    let group = names::group(registry, name);
    let overloads = match names::operators(registry, name) {
        Err(_) if !group.is_empty() => return Ok((group, false)),
        overloads => overloads?,
    };
    // Each overload numbers its own cases, and the default one has no longer name.
    let default = overloads.iter().copied().find(|op| op.id == op.name);
    Ok(match (default, filter) {
        (Some(op), CaseFilter::Only(_)) => (vec![op], true),
        _ => (overloads, true),
    })
}

fn is_built_in(op: &Operator) -> bool {
    op.group().is_some() || ops::ALL.iter().any(|each| std::ptr::eq(*each, op))
}

/// Whether a built-in operator could reach an own one's C function, whose prototype may differ.
fn is_displaced(registry: &Registry, op: &Operator) -> bool {
    let own = registry.operators().iter().filter(|op| !is_built_in(op));
    let mut taken = own.flat_map(|own| own.entries);
    // A backward operator's cases run its forward on the same device.
    let forward = registry.forward_of(op).map_or(&[][..], |op| op.entries);
    let called = || op.entries.iter().chain(forward);
    is_built_in(op) && taken.any(|own| called().any(|entry| entry.name == own.name))
}

impl Suite {
    fn new(
        registry: &Registry,
        op: &'static Operator,
        group: Option<&'static str>,
        filter: CaseFilter,
    ) -> Result<Self> {
        let mut cases = golden::cases(registry, op)?;
        match filter {
            CaseFilter::All => {}
            CaseFilter::Quick => cases.retain(|case| !case.is_large()),
            CaseFilter::Only(id) => {
                let count = cases.len();
                cases.retain(|case| case.id() == id);
                ensure!(!cases.is_empty(), "the cases of {} are 1 to {count}", op.id);
            }
        }
        Ok(Self {
            op,
            cases,
            group,
            filter,
        })
    }

    /// Runs each case on every device, whose standard `adjust` may change.
    pub fn run<'a>(
        &'a self,
        devices: &'a [OpenDevice],
        seed: u64,
        adjust: impl Fn(Standard) -> Standard,
        after_case: impl Fn(),
    ) -> Result<Vec<SuiteResults<'a>>> {
        let is_complete = self.filter == CaseFilter::All;
        let start = |device| SuiteResults::new(self.op, device, is_complete);
        let mut all: Vec<_> = devices.iter().map(start).collect();
        for case in &self.cases {
            let trial = Trial::new(case, seed).with_context(|| {
                let id = case.id();
                format!(
                    "the reference cannot run case {id} of {} ({case})",
                    self.op.id
                )
            })?;
            for results in &mut all {
                let device = results.device;
                let start = Instant::now();
                let mut outcome = trial.run(&device.device, &adjust(device.standard(self.op)));
                for misuse in device.take_misuses() {
                    outcome.verdict = Verdict::Failed;
                    (outcome.messages).push(format!("the emulator saw a misuse of CANN: {misuse}"));
                }
                results.cases.push(CaseResult {
                    case,
                    outcome,
                    seconds: start.elapsed().as_secs_f64(),
                });
            }
            after_case();
        }
        Ok(all)
    }
}
