//! From findings to verdicts.

use std::collections::BTreeSet;

use super::coverage::{self, Coverage, SourceUse};
use super::{Kind, Report, Summary, TensorReport, Verdict, prefix};
use crate::compare::Severity;
use crate::conversions::{ConversionPlan, Target};
use crate::findings::{Findings, Holder, Holdings, Tally, add_holders};
use crate::geometry::{Side, bounded_union_volume};
use crate::reference::Reference;
use crate::{Error, Result};

const REPORT_VERSION: u32 = 1;

impl Report {
    pub(crate) fn new(
        reference: &Reference,
        plan: &ConversionPlan,
        mut findings: Findings,
    ) -> Result<Self> {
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
        judge.unexpected_tensors(findings)?;

        let Judge {
            mut summary,
            mut rows,
            ..
        } = judge;
        rows.sort_unstable_by(|a, b| (a.result, &a.name, a.kind).cmp(&(b.result, &b.name, b.kind)));
        for row in &rows {
            summary.add_row(row);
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

fn differing_prefix(plan: &ConversionPlan, findings: &Findings) -> Option<String> {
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

impl Summary {
    fn add_reference(&mut self, coverage: &Coverage) {
        self.reference_elements = self.reference_elements.saturating_add(coverage.total);
        self.reference_elements_covered = self
            .reference_elements_covered
            .saturating_add(coverage.covered);
    }

    fn add_model(&mut self, coverage: &Coverage) {
        self.model_elements = self.model_elements.saturating_add(coverage.total);
        self.model_elements_covered = self.model_elements_covered.saturating_add(coverage.covered);
    }

    fn add_row(&mut self, row: &TensorReport) {
        self.counts.add(&row.counts);
        match row.result {
            Verdict::Mismatch => self.mismatched_tensors += 1,
            Verdict::Incomplete => self.incomplete_tensors += 1,
            Verdict::DtypeCast => self.dtype_cast_tensors += 1,
            Verdict::Exact => self.exact_tensors += 1,
        }
    }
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
        plan: &ConversionPlan,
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
            let targets = || uses.iter().filter_map(|SourceUse { index, .. }| *index);
            if !uses.is_empty() && targets().next().is_none() && coverage.first_missing.is_none() {
                continue; // All of it went into ignored tensors.
            }
            self.summary.add_reference(&coverage);

            let tally = findings.weights.remove(&index).unwrap_or_default();
            let mut row = TensorReport::new(&source.name, Kind::Weight, tally, coverage);
            let wrong_shape = targets().find_map(|target| {
                Some((target, findings.held.get(&target)?.wrong_shape.as_ref()?))
            });
            if let Some((target, wrong_shape)) = wrong_shape {
                row.note_wrong_shape(wrong_shape);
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
        plan: &ConversionPlan,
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
            self.summary.add_model(&coverage);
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
                Some(held) if coverage.first_missing.is_none() && held.wrong_shape.is_none() => {
                    None
                }
                _ => Some(shortfall(target, held, &coverage)),
            };
            if note.is_some() {
                let row = TensorReport::new(&target.name, Kind::Model, Tally::default(), coverage);
                let mut row = TensorReport {
                    result: Verdict::Incomplete,
                    note,
                    ..row
                };
                if let Some(wrong_shape) = held.and_then(|held| held.wrong_shape.as_ref()) {
                    row.note_wrong_shape(wrong_shape);
                }
                self.rows.push(row);
            }
        }
        Ok(())
    }

    fn unexpected_tensors(&mut self, findings: Findings) -> Result<()> {
        for (name, tensor) in findings.unexpected {
            let coverage = Coverage::of(&name, &[], &tensor.shape)?;
            self.summary.add_model(&coverage);
            let row = TensorReport::new(&name, Kind::Model, Tally::default(), coverage);
            let note = format!(
                "{} has it, but nothing in the reference becomes it: add a rule, or list it under \
                 tied or ignore",
                tensor.holder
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

fn shortfall(target: &Target, held: Option<&Holdings>, coverage: &Coverage) -> String {
    match (held, &coverage.first_missing) {
        (Some(_), Some(index)) => format!("no shard of the model holds {}{index:?}", target.name),
        _ => format!("the model has no tensor {}", target.name),
    }
}

/// How much of a target's padding the model holds, if there is any.
fn padding_coverage(target: &Target, held: Option<&Holdings>) -> Result<Option<Coverage>> {
    let pieces = target.pieces.iter().filter(|piece| piece.origin.is_none());
    let mut padding = Vec::new();
    for piece in pieces {
        piece
            .block
            .boxes(Side::Model, &target.shape, &mut padding)
            .map_err(Error::Conversions)?;
    }
    if padding.is_empty() {
        return Ok(None);
    }

    let held = held.map_or(&[][..], |held| &held.boxes);
    let total = bounded_union_volume(&padding)?;
    let union = bounded_union_volume(&[held, &padding].concat())?;
    let covered = total + bounded_union_volume(held)? - union;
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
            if cast.zeroes_too_many() {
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

    fn note_wrong_shape(&mut self, (holder, note): &(Holder, String)) {
        self.result = Verdict::Mismatch;
        self.add_note(note);
        if let Err(at) = self.mismatched_in.binary_search(holder) {
            self.mismatched_in.insert(at, holder.clone());
        }
    }
}
