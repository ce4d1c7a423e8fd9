//! Which sample calls an operator gets, and in what order.

use std::collections::HashSet;

use ascend_ops_spec::model::{ExprKind, Requirement, Step};

use super::Case;
use super::builder::{LARGE, SuiteBuilder, ValidSamples};
use super::case::Variation;
use super::covering::candidates;
use super::factors::SampleSize;
use super::sample::Sample;
use crate::Result;
use crate::op::{OpError, Operator, Registry, Value};

/// The sample calls of `op`, from its spec alone, or from its forward's in `registry`.
///
/// They combine every size, dtype, optional tensor and listed attribute, and add strided views, no
/// rows, a row of zeros, equal scores, outputs over the arguments that they may alias, and calls
/// that must be refused. A chip may refuse more of them. A core operator gets each dtype and
/// attribute, but few of their combinations.
///
/// # Errors
///
/// [`Error::Op`](crate::Error::Op), if the spec has no samples, or its rules refuse every sample of
/// some size.
pub fn cases(registry: &Registry, op: &Operator) -> Result<Vec<Case>> {
    let mut suite = SuiteBuilder::new(registry, op)?;
    let mut small = Vec::new();
    let mut large = Vec::new();
    for size in SampleSize::all(suite.sampled) {
        match suite.valid_at(size) {
            Ok(valid) if suite.count_elements(&valid.plainest)?.iter().sum::<usize>() > LARGE => {
                large.push(valid)
            }
            Ok(valid) => small.push(valid),
            // A forward may not be able to save its state at every size.
            Err(_) if suite.forward.is_some() => {}
            Err(error) => return Err(error),
        }
    }
    let firsts = first_of_each_mode(small.iter().chain(&large));
    if firsts.is_empty() {
        let reason = "no sample of its forward saves what it needs";
        return Err(OpError::rule(op, reason));
    }

    // A case's values depend on its number, so a new kind of case goes at the end.
    suite.add_combinations(&small.iter().map(|valid| valid.size).collect::<Vec<_>>())?;
    let varied = if suite.is_sparse() { 2 } else { small.len() };
    for valid in small.iter().take(varied) {
        suite.add_variations(valid)?;
    }
    for valid in &firsts {
        suite.add_invalid_arguments(&valid.fullest)?;
    }
    for refused in op.samples.refused {
        suite.add_refused(refused)?;
    }
    for valid in &large {
        suite.add(valid.plainest.clone(), Variation::None, None)?;
        suite.add(valid.fullest.clone(), Variation::None, None)?;
    }
    for valid in first_of_each_mode(&large) {
        suite.add_large_variations(&valid.fullest)?;
    }
    for valid in &firsts {
        suite.add_no_rows(&valid.plainest)?;
    }
    for valid in small.iter().chain(&large) {
        suite.add_ties(valid)?;
    }
    suite.add_aliases()?;
    if has_rules_on_transposition(op) {
        for valid in &small {
            suite.add_transposed_arguments(&valid.plainest)?;
        }
        for valid in small.iter().chain(first_of_each_mode(&large)) {
            suite.add_transposed_arguments(&valid.fullest)?;
        }
    }
    Ok(suite.cases)
}

fn has_rules_on_transposition(op: &Operator) -> bool {
    let entries = op.model().entries.iter();
    let mut is_asked = false;
    for step in entries.flat_map(|entry| &entry.scope.steps) {
        let (Step::Let { value: expr, .. } | Step::Require(Requirement { that: expr, .. })) = step
        else {
            continue;
        };
        expr.walk(&mut |expr| {
            is_asked |=
                matches!(&expr.form, ExprKind::Call(function, _) if function.name == "transposed");
        });
    }
    is_asked
}

fn first_of_each_mode<'a>(
    all: impl IntoIterator<Item = &'a ValidSamples>,
) -> Vec<&'a ValidSamples> {
    let mut modes = HashSet::new();
    let is_first = |valid: &&ValidSamples| modes.insert(valid.size.mode);
    all.into_iter().filter(is_first).collect()
}

/// Calls of `op` at a size of the caller's, one for each choice of dtypes and shapes. They are not
/// checked.
///
/// `settings` gives every named dimension and any attribute, and `given` names the optional tensors
/// to pass. A tensor's name among the settings, with a flag, overrides that. For a backward
/// operator, both are its forward's.
///
/// # Errors
///
/// [`Error::Op`](crate::Error::Op), if the spec has no samples or `settings` does not settle each
/// shape.
pub fn cases_of_size(
    registry: &Registry,
    op: &Operator,
    settings: &[(&'static str, Value<'static>)],
    given: &[&str],
) -> Result<Vec<Case>> {
    let mut suite = SuiteBuilder::new(registry, op)?;
    let choices = suite.sampled.samples.choices;
    for levels in candidates(&choices.iter().map(|(_, count)| *count).collect::<Vec<_>>()) {
        let sample = Sample {
            settings: [settings, &suite.factors.fixed].concat(),
            choices: choices.iter().map(|(name, _)| *name).zip(levels).collect(),
            given: given
                .iter()
                .filter_map(|name| suite.sampled.position(name))
                .collect(),
            ..Sample::default()
        };
        suite.add(sample, Variation::None, None)?;
    }
    Ok(suite.cases)
}
