//! From findings to verdicts.

use std::collections::BTreeSet;

use super::coverage::{self, Coverage, Use};
use super::{Kind, Report, Summary, TensorReport, Verdict, prefix};
use crate::Result;
use crate::compare::Severity;
use crate::conversions::{Plan, Target};
use crate::findings::{Findings, Held, Holder, Tally, add_holders};
use crate::geometry::{Side, volume};
use crate::reference::Reference;

const REPORT_VERSION: u32 = 1;

impl Report {
    pub(crate) fn new(reference: &Reference, plan: &Plan, mut findings: Findings) -> Result<Self> {
        let ignored = reference
            .ignored
            .iter()
            .chain(plan.dropped.iter().map(|target| &target.name));
        let ignored: BTreeSet<&String> = ignored.chain(&findings.ignored).collect();
        let ignored: Vec<String> = ignored.into_iter().cloned().collect();
        let mut warnings = Vec::from_iter(differing_prefix(plan, &findings));
        warnings.extend(plan.warnings(&ignored));

        let boxes = |index| {
            findings
                .held
                .get(&index)
                .map_or(&[][..], |held| &held.boxes)
        };
        let model = plan
            .targets
            .iter()
            .enumerate()
            .map(|(index, target)| Coverage::of(&target.name, boxes(index), &target.shape));
        let model = model.collect::<Result<Vec<_>>>()?;
        let mut judge = Judge {
            summary: Summary::default(),
            rows: Vec::with_capacity(reference.tensors.len()),
            explained: vec![false; model.len()],
        };
        judge.weights(reference, plan, &mut findings, &model)?;
        judge.targets(plan, &mut findings, model)?;
        judge.strays(findings)?;

        let Judge {
            mut summary,
            mut rows,
            ..
        } = judge;
        rows.sort_unstable_by(|a, b| (a.result, &a.name, a.kind).cmp(&(b.result, &b.name, b.kind)));
        for row in &rows {
            summary.counts.add(&row.counts);
            *match row.result {
                Verdict::Mismatch => &mut summary.mismatched_tensors,
                Verdict::Incomplete => &mut summary.incomplete_tensors,
                Verdict::DtypeCast => &mut summary.dtype_cast_tensors,
                Verdict::Exact => &mut summary.exact_tensors,
            } += 1;
        }
        Ok(Self {
            version: REPORT_VERSION,
            passed: summary.mismatched_tensors + summary.incomplete_tensors == 0,
            reference: reference.path.display().to_string(),
            summary,
            missing_files: vec![],
            ignored,
            warnings,
            tensors: rows,
            inputs: vec![],
        })
    }
}

fn differing_prefix(plan: &Plan, findings: &Findings) -> Option<String> {
    let targets = plan.targets.iter().enumerate();
    let absent: Vec<&str> = targets
        .filter(|(index, _)| !findings.held.contains_key(index))
        .map(|(_, target)| target.name.as_str())
        .collect();
    prefix::explain(
        &absent,
        &findings.unexpected.keys().map(String::as_str).collect(),
    )
}

struct Judge {
    summary: Summary,
    rows: Vec<TensorReport>,
    /// For each target, whether a weight's row already shows that it is short or misshapen.
    explained: Vec<bool>,
}

impl Judge {
    fn weights(
        &mut self,
        reference: &Reference,
        plan: &Plan,
        findings: &mut Findings,
        model: &[Coverage],
    ) -> Result<()> {
        for (index, (source, uses)) in reference
            .tensors
            .iter()
            .zip(coverage::uses(reference, plan))
            .enumerate()
        {
            let coverage = coverage::of_source(source, &uses, findings, model)?;
            let targets = || uses.iter().filter_map(|Use { index, .. }| *index);
            if !uses.is_empty() && targets().next().is_none() && coverage.first_missing.is_none() {
                continue; // All of it went into ignored tensors.
            }
            self.summary.reference_elements = self
                .summary
                .reference_elements
                .saturating_add(coverage.total);
            self.summary.reference_elements_covered = self
                .summary
                .reference_elements_covered
                .saturating_add(coverage.covered);

            let tally = findings.weights.remove(&index).unwrap_or_default();
            let mut row = TensorReport::new(&source.name, Kind::Weight, tally, coverage);
            let misfit = targets()
                .find_map(|target| Some((target, findings.held.get(&target)?.misfit.as_ref()?)));
            if let Some((target, misfit)) = misfit {
                row.note_misfit(misfit);
                self.explained[target] = true;
            } else if row.coverage.first_missing.is_some() {
                let short = targets().find(|&target| model[target].first_missing.is_some());
                let gap = match short {
                    Some(target) => {
                        self.explained[target] = true;
                        shortfall(
                            &plan.targets[target],
                            findings.held.get(&target),
                            &model[target],
                        )
                    }
                    None => "the conversions leave this part out".into(),
                };
                row.add_note(&gap);
            }
            self.rows.push(row);
        }
        Ok(())
    }

    fn targets(
        &mut self,
        plan: &Plan,
        findings: &mut Findings,
        model: Vec<Coverage>,
    ) -> Result<()> {
        let is_present = |target: &usize| findings.held.contains_key(target);
        let ties = plan.ties.iter().filter(|tie| tie.iter().any(is_present));
        let left_out: BTreeSet<usize> = ties
            .flatten()
            .copied()
            .filter(|target| !is_present(target))
            .collect();

        for (index, (target, coverage)) in plan.targets.iter().zip(model).enumerate() {
            if left_out.contains(&index) {
                continue;
            }
            self.summary.model_elements =
                self.summary.model_elements.saturating_add(coverage.total);
            self.summary.model_elements_covered = self
                .summary
                .model_elements_covered
                .saturating_add(coverage.covered);
            let held = findings.held.get(&index);
            if let Some(coverage) = padding_coverage(target, held)? {
                let tally = findings.padding.remove(&index).unwrap_or_default();
                self.rows.push(TensorReport::new(
                    &target.name,
                    Kind::Padding,
                    tally,
                    coverage,
                ));
            }
            if self.explained[index] {
                continue;
            }
            let note = match held {
                Some(held) if held.ranks < held.expected_ranks => Some(format!(
                    "{} ranks have it, but its device mesh has {}",
                    held.ranks, held.expected_ranks
                )),
                Some(held) if coverage.first_missing.is_none() && held.misfit.is_none() => None,
                _ => Some(shortfall(target, held, &coverage)),
            };
            if note.is_some() {
                let row = TensorReport::new(&target.name, Kind::Model, Tally::default(), coverage);
                let mut row = TensorReport {
                    result: Verdict::Incomplete,
                    note,
                    ..row
                };
                if let Some(misfit) = held.and_then(|held| held.misfit.as_ref()) {
                    row.note_misfit(misfit);
                }
                self.rows.push(row);
            }
        }
        Ok(())
    }

    fn strays(&mut self, findings: Findings) -> Result<()> {
        for (name, stray) in findings.unexpected {
            self.summary.model_elements = self
                .summary
                .model_elements
                .saturating_add(volume(&stray.shape));
            let row = TensorReport::new(
                &name,
                Kind::Model,
                Tally::default(),
                Coverage::of(&name, &[], &stray.shape)?,
            );
            let note = format!(
                "{} has it, but nothing in the reference becomes it: add a rule, or list it under \
                 tied or ignore",
                stray.holder
            );
            self.rows.push(TensorReport {
                result: Verdict::Incomplete,
                note: Some(note),
                ..row
            });
        }
        Ok(())
    }
}

fn shortfall(target: &Target, held: Option<&Held>, coverage: &Coverage) -> String {
    match (held, &coverage.first_missing) {
        (Some(_), Some(index)) => format!("no shard of the model holds {}{index:?}", target.name),
        _ => format!("the model has no tensor {}", target.name),
    }
}

/// How much of a target's padding the model holds, if there is any.
fn padding_coverage(target: &Target, held: Option<&Held>) -> Result<Option<Coverage>> {
    let pieces = target.pieces.iter().filter(|piece| piece.origin.is_none());
    let (mut padding, refuse) = (Vec::new(), crate::Error::Conversions);
    for piece in pieces {
        piece
            .block
            .boxes(Side::Model, &target.shape, &mut padding)
            .map_err(refuse)?;
    }
    if padding.is_empty() {
        return Ok(None);
    }
    let count = |boxes: &[_]| crate::geometry::bounded_union_volume(boxes);
    let held = held.map_or(&[][..], |held| &held.boxes);
    let total = count(&padding)?;
    let covered = total + count(held)? - count(&[held, &padding].concat())?;
    Ok(Some(Coverage {
        covered,
        ..Coverage::complete(total)
    }))
}

impl TensorReport {
    fn new(name: &str, kind: Kind, mut tally: Tally, coverage: Coverage) -> Self {
        let mut severity = tally.counts.severity();
        let mut notes = Vec::new();
        for cast in tally.casts {
            if cast.is_ruinous() {
                severity = Some(Severity::Wrong);
                notes.push(format!(
                    "an undeclared cast from {} zeroes {} of {} elements, which is over 1%",
                    cast.dtypes, cast.zeroed, cast.elements
                ));
                add_holders(&mut tally.wrong_in, cast.zeroed_in);
            } else if cast.rounded > 0 {
                notes.push(format!("cast from {}", cast.dtypes));
            }
        }
        let result = match severity {
            Some(Severity::Wrong) => Verdict::Mismatch,
            _ if coverage.covered < coverage.total => Verdict::Incomplete,
            Some(Severity::Zeroed | Severity::Rounded) => Verdict::DtypeCast,
            None => Verdict::Exact,
        };
        Self {
            name: name.to_owned(),
            kind,
            result,
            counts: tally.counts,
            coverage,
            first_difference: tally.first.map(|(_, difference)| difference),
            mismatched_in: tally.wrong_in.into_iter().collect(),
            note: (!notes.is_empty()).then(|| notes.join("; ")),
        }
    }

    fn add_note(&mut self, note: &str) {
        self.note = Some(match &self.note {
            Some(earlier) => format!("{earlier}; {note}"),
            None => note.to_owned(),
        });
    }

    fn note_misfit(&mut self, (holder, note): &(Holder, String)) {
        self.result = Verdict::Mismatch;
        self.add_note(note);
        if let Err(at) = self.mismatched_in.binary_search(holder) {
            self.mismatched_in.insert(at, holder.clone());
        }
    }
}
