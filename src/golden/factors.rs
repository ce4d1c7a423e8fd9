//! What varies between the sample calls of an operator.

use super::sample::Sample;
use crate::op::{Operator, Settings, Value};

/// With more optional tensors than this, not every subset of them is tried.
const MOST_COMBINED_OPTIONALS: usize = 4;

/// One of a spec's sizes.
#[derive(Clone, Copy)]
pub(super) struct SampleSize {
    pub settings: Settings,
    pub mode: Option<&'static str>,
}

impl SampleSize {
    pub fn all(op: &Operator) -> Vec<Self> {
        let modes = op.modes();
        let sizes = op.samples.sizes.iter().enumerate();
        let sizes = sizes.map(|(position, &settings)| {
            let mode = modes.iter().find(|mode| mode.sizes.contains(&position));
            Self {
                settings,
                mode: mode.map(|mode| mode.name),
            }
        });
        sizes.collect()
    }
}

/// What varies between calls of one size: the optional tensors, then choices, then attributes.
pub(super) struct Factors<'a> {
    op: &'a Operator,
    subsets: Vec<Vec<usize>>,
    /// Attributes that make a forward save what its backward needs.
    pub fixed: Vec<(&'static str, Value<'static>)>,
}

impl<'a> Factors<'a> {
    pub fn new(op: &'a Operator, for_backward: bool) -> Self {
        let is_optional = |&position: &usize| {
            let param = &op.args[position];
            param.kind.holds_tensors() && param.optional && !param.lacked
        };
        let optional: Vec<_> = (0..op.args.len()).filter(is_optional).collect();
        let subset = |has: &dyn Fn(usize) -> bool| {
            optional
                .iter()
                .enumerate()
                .filter(|(index, _)| has(*index))
                .map(|(_, position)| *position)
                .collect()
        };
        let subsets = if optional.len() <= MOST_COMBINED_OPTIONALS {
            (0..1usize << optional.len())
                .map(|bits| subset(&|index| bits >> index & 1 == 1))
                .collect()
        } else {
            let alone = (0..optional.len()).map(|one| subset(&|index| index == one));
            let but_one = (0..optional.len()).map(|one| subset(&|index| index != one));
            [Vec::new()]
                .into_iter()
                .chain(alone)
                .chain(but_one)
                .chain([optional.clone()])
                .collect()
        };
        let saving = op
            .backward
            .iter()
            .filter(|_| for_backward)
            .flat_map(|backward| backward.saving);
        Self {
            op,
            subsets,
            fixed: saving
                .map(|&(position, value)| (op.args[position].name, value))
                .collect(),
        }
    }

    pub fn levels(&self) -> Vec<usize> {
        let choices = self.op.samples.choices.iter().map(|(_, count)| *count);
        let attributes = self.op.samples.vary.iter().map(|(_, values)| values.len());
        [self.subsets.len()]
            .into_iter()
            .chain(choices)
            .chain(attributes)
            .collect()
    }

    pub fn sample(&self, size: SampleSize, levels: &[usize]) -> Sample {
        let samples = self.op.samples;
        let (choices, attributes) = levels[1..].split_at(samples.choices.len());
        let varied = samples
            .vary
            .iter()
            .zip(attributes)
            .map(|((position, values), &level)| (self.op.args[*position].name, values[level]));
        Sample {
            mode: size.mode,
            settings: varied
                .chain(size.settings.iter().copied())
                .chain(self.fixed.iter().copied())
                .collect(),
            choices: samples
                .choices
                .iter()
                .zip(choices)
                .map(|((name, _), &level)| (*name, level))
                .collect(),
            given: self.subsets[levels[0]].clone(),
            ..Sample::default()
        }
    }
}
