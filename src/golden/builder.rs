//! Makes each kind of case, and leaves out repeats.

use std::collections::HashSet;

use super::case::{Alias, Variation, backward_arguments};
use super::covering::{candidates, covering, sparse};
use super::factors::{Factors, SampleSize};
use super::invalid::InvalidArgument;
use super::placement::Striding;
use super::sample::Sample;
use super::{Arguments, Case};
use crate::op::{OpError, Operator, Refused, Registry, Value};
use crate::{DType, Device, Error, Result, Tensor};

/// A size whose inputs have more elements than this gets a few cases, not every combination.
pub(super) const LARGE: usize = 1 << 15;

/// Two legal calls of one size.
pub(super) struct ValidSamples {
    pub size: SampleSize,
    pub plainest: Sample,
    /// With the most optional tensors, and another dtype.
    pub fullest: Sample,
}

pub(super) struct SuiteBuilder<'a> {
    op: &'a Operator,
    pub forward: Option<&'static Operator>,
    /// The forward if there is one, or else `op`.
    pub sampled: &'a Operator,
    pub factors: Factors<'a>,
    pub cases: Vec<Case>,
    seen: HashSet<String>,
}

impl<'a> SuiteBuilder<'a> {
    pub fn new(registry: &Registry, op: &'a Operator) -> Result<Self> {
        let forward = registry
            .forward_of(op)
            .filter(|_| op.samples.sizes.is_empty());
        let sampled = forward.unwrap_or(op);
        if sampled.samples.sizes.is_empty() {
            return Err(OpError::rule(op, "its spec has no `samples`"));
        }
        Ok(Self {
            op,
            forward,
            sampled,
            factors: Factors::new(sampled, forward.is_some()),
            cases: Vec::new(),
            seen: HashSet::new(),
        })
    }

    /// There are hundreds of core operators, each with a dozen dtypes, so they get fewer cases.
    pub fn is_sparse(&self) -> bool {
        self.op.group().is_some()
    }

    fn accepts(&self, sample: &Sample) -> Result<()> {
        self.sampled
            .infer(&sample.for_checks(self.sampled)?.values())
            .map(drop)
    }

    /// The number of elements in each argument that has tensors.
    pub fn count_elements(&self, sample: &Sample) -> Result<Vec<usize>> {
        let inputs = sample.inputs(self.sampled)?;
        let arguments = inputs.chunk_by(|one, next| one.position == next.position);
        let counts = arguments.map(|list| list.iter().map(|input| input.shape.numel()).sum());
        Ok(counts.collect())
    }

    /// The first dimension that can be split over devices is the one that counts rows.
    fn rows(&self, sample: &Sample) -> Result<Option<&'static str>> {
        Ok(self
            .sampled
            .axes(&sample.for_checks(self.sampled)?.values())?
            .splittable
            .first()
            .copied())
    }

    pub fn valid_at(&self, size: SampleSize) -> Result<ValidSamples> {
        let counts = self.factors.levels();
        let all = candidates(&counts);
        let mut fullest_first = all.clone();
        let other_dtype = usize::from(!self.sampled.samples.choices.is_empty());
        fullest_first
            .sort_by_key(|levels| (counts[0] - levels[0], levels.get(1) != Some(&other_dtype)));
        let first_legal = |all: &[Vec<usize>]| {
            let valid = all
                .iter()
                .map(|levels| self.factors.sample(size, levels))
                .find(|sample| self.accepts(sample).is_ok());
            valid.ok_or_else(|| {
                let sizes: Vec<_> = (size.settings.iter())
                    .map(|(name, value)| format!("{name}: {value}"))
                    .collect();
                let reason = self
                    .accepts(&self.factors.sample(size, &all[0]))
                    .err()
                    .map(|error| error.to_string());
                OpError::rule(
                    self.sampled,
                    format!(
                        "every sample of size {{{}}} is refused: {}",
                        sizes.join(", "),
                        reason.unwrap_or_default()
                    ),
                )
            })
        };
        Ok(ValidSamples {
            size,
            plainest: first_legal(&all)?,
            fullest: first_legal(&fullest_first)?,
        })
    }

    pub fn add(
        &mut self,
        sample: Sample,
        variation: Variation,
        refusal: Option<String>,
    ) -> Result<()> {
        let arguments = sample.describe(self.sampled)?;
        let description = match variation.describe(self.op) {
            Some(variation) => format!("{arguments}, {variation}"),
            None => arguments,
        };
        if self.seen.insert(description.clone()) {
            let counts = self.count_elements(&sample)?;
            let large = counts.iter().sum::<usize>() > LARGE && !counts.contains(&0);
            let id = self.cases.len() + 1;
            self.cases.push(Case {
                op: *self.op,
                forward: self.forward,
                sample,
                variation,
                refusal,
                refused_by_rule: false,
                large,
                id,
                description,
            });
        }
        Ok(())
    }

    pub fn add_combinations(&mut self, sizes: &[SampleSize]) -> Result<()> {
        let levels = [vec![sizes.len()], self.factors.levels()].concat();
        let sample = |factors: &Factors<'_>, levels: &[usize]| {
            factors.sample(sizes[levels[0]], &levels[1..])
        };
        let is_legal = |levels: &[usize]| self.accepts(&sample(&self.factors, levels)).is_ok();
        let combinations = if self.is_sparse() {
            sparse(&levels, is_legal)
        } else {
            covering(&levels, is_legal)
        };
        for chosen in combinations {
            let sample = sample(&self.factors, &chosen);
            match self.accepts(&sample) {
                Ok(()) => self.add(sample, Variation::None, None)?,
                // What the rules forbid, every device must refuse in the same words.
                Err(Error::Op(error))
                    if self.forward.is_none() && sample.inputs(self.sampled).is_ok() =>
                {
                    // A rule about values may quote them, and they change with the seed.
                    let says = if self.op.reads_values {
                        self.op.name.into()
                    } else {
                        error.kind.to_string()
                    };
                    let added = self.cases.len();
                    self.add(sample, Variation::None, Some(says))?;
                    for case in &mut self.cases[added..] {
                        case.refused_by_rule = true;
                    }
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    pub fn add_variations(&mut self, valid: &ValidSamples) -> Result<()> {
        let ValidSamples {
            plainest, fullest, ..
        } = valid;
        let counts = self.count_elements(plainest)?;
        if counts.is_empty() || counts.contains(&0) {
            return Ok(());
        }
        for (sample, striding) in [
            (fullest, Striding::Padded),
            (plainest, Striding::Transposed),
            (fullest, Striding::Interleaved),
        ] {
            self.add(sample.clone(), Variation::Inputs(striding), None)?;
        }
        if self
            .op
            .outputs
            .iter()
            .any(|output| output.in_place.is_none())
        {
            self.add(fullest.clone(), Variation::StridedOutputs, None)?;
        }
        self.rows(plainest)?.map_or(Ok(()), |rows| {
            self.add(plainest.clone(), Variation::ZeroRow(rows), None)
        })
    }

    /// Each listed attribute on its own, and a view. Some chips take nothing but real sizes.
    pub fn add_large_variations(&mut self, large: &Sample) -> Result<()> {
        for &(position, values) in self.sampled.samples.vary {
            for &value in values {
                let varied = [(self.sampled.args[position].name, value)];
                self.add_if_accepted(Sample {
                    settings: [&large.settings, &varied[..], &self.factors.fixed].concat(),
                    ..large.clone()
                })?;
            }
        }
        self.add(large.clone(), Variation::Inputs(Striding::Padded), None)
    }

    /// An idle rank's empty batch, which a spec need not list among its sizes.
    pub fn add_no_rows(&mut self, plainest: &Sample) -> Result<()> {
        self.add_if_accepted(Sample {
            emptied: self.rows(plainest)?,
            ..plainest.clone()
        })
    }

    fn add_if_accepted(&mut self, sample: Sample) -> Result<()> {
        if self.accepts(&sample).is_ok() {
            self.add(sample, Variation::None, None)
        } else {
            Ok(())
        }
    }

    /// The arguments that `op` itself gets, with as little data as its checks need.
    fn arguments(&self, sample: &Sample) -> Result<Arguments> {
        let Some(forward) = self.forward else {
            return sample.for_checks(self.op);
        };
        if forward.reads_values {
            backward_arguments(forward, &sample.draw(forward, 0)?, &Device::reference(), 0)
        } else {
            backward_arguments(forward, &sample.without_data(forward)?, &Device::meta(), 0)
        }
    }

    pub fn add_invalid_arguments(&mut self, valid: &Sample) -> Result<()> {
        for invalid in InvalidArgument::all(self.op, &self.arguments(valid)?, &self.dtypes()?)? {
            let says = invalid.says(self.op);
            self.add(valid.clone(), Variation::Invalid(invalid), Some(says))?;
        }
        Ok(())
    }

    pub fn add_refused(&mut self, refused: &Refused) -> Result<()> {
        // A copy of the operator may have other sizes.
        let sizes = self.op.samples.sizes;
        let settings = *sizes.get(refused.base).unwrap_or(&sizes[0]);
        let size = SampleSize {
            settings,
            mode: None,
        };
        let mut base = (self.factors).sample(size, &vec![0; self.factors.levels().len()]);
        // As settings, they count even where the size leaves them out.
        let given = refused.give.iter().map(|&arg| self.op.args[arg].name);
        base.settings
            .extend(given.map(|name| (name, Value::Bool(true))));
        let mut sample = Sample {
            settings: [&base.settings, refused.set].concat(),
            ..base.clone()
        };
        if sample.inputs(self.op).is_err() {
            sample = Sample {
                conflicting: refused.set,
                ..base
            };
        }
        // The spec's own word is the stronger test, so it replaces an equal case.
        let description = sample.describe(self.op)?;
        let is_equal = |case: &&mut Case| case.description == description;
        let Some(case) = self.cases.iter_mut().find(is_equal) else {
            return self.add(sample, Variation::None, Some(refused.says.into()));
        };
        case.refusal = Some(refused.says.into());
        case.refused_by_rule = false;
        Ok(())
    }

    /// A chip may want one matrix transposed and another not, and so take no other case of a mode.
    pub fn add_transposed_arguments(&mut self, sample: &Sample) -> Result<()> {
        let is_matrix = |tensor: &Tensor| {
            matches!(tensor.shape(), [.., rows, columns] if *rows > 1 && *columns > 1)
                && tensor.numel() > 0
        };
        for (position, argument) in self.arguments(sample)?.tensors.iter().enumerate() {
            if argument.tensors().iter().any(is_matrix) {
                self.add(sample.clone(), Variation::Transposed(position), None)?;
            }
        }
        Ok(())
    }

    /// Chance makes few ties, and none in `f32`.
    pub fn add_ties(&mut self, valid: &ValidSamples) -> Result<()> {
        if (0..self.op.outputs.len()).any(|output| self.op.scores_name(output).is_some()) {
            self.add(valid.plainest.clone(), Variation::Ties, None)?;
            self.add(valid.fullest.clone(), Variation::Ties, None)?;
        }
        Ok(())
    }

    /// For each alias, mode and dtype, the first small and the first large case in which the output
    /// can lie over the argument.
    pub fn add_aliases(&mut self) -> Result<()> {
        let outputs = self.op.outputs.iter().enumerate();
        let aliases: Vec<_> = outputs
            .flat_map(|(output, spec)| spec.may_alias.iter().map(move |&arg| Alias { output, arg }))
            .collect();
        if aliases.is_empty() {
            return Ok(());
        }
        let mut covered = HashSet::new();
        for case in self.cases.clone() {
            if case.refusal.is_some() || !matches!(case.variation, Variation::None) {
                continue;
            }
            let arguments = self.arguments(&case.sample)?;
            for &alias in &aliases {
                if let Some(dtype) = self.aliased_dtype(&arguments, alias)?
                    && covered.insert((
                        alias,
                        case.sample.mode,
                        (!self.is_sparse()).then_some(dtype),
                        case.large,
                    ))
                {
                    let stridings = [Striding::Contiguous, Striding::Padded];
                    for striding in stridings.into_iter().take(if case.large { 1 } else { 2 }) {
                        self.add(
                            case.sample.clone(),
                            Variation::Aliased(alias, striding),
                            None,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The dtype of both, if the call computes an output that is like the argument.
    fn aliased_dtype(&self, arguments: &Arguments, alias: Alias) -> Result<Option<DType>> {
        let plan = self.op.infer(&arguments.values())?;
        let planned = plan.of(alias.output);
        let tensors = arguments.tensors[alias.arg].tensors();
        let is_alike = planned.len() == tensors.len()
            && planned.iter().zip(tensors).all(|(output, tensor)| {
                output.state.is_written()
                    && output.dtype == tensor.dtype()
                    && *output.shape == *tensor.shape()
            });
        let filled = tensors.iter().find(|tensor| tensor.numel() > 0);
        Ok(filled
            .filter(|_| is_alike && !plan.is_idle())
            .map(|tensor| tensor.dtype()))
    }

    /// Every dtype that a tensor of some case has.
    fn dtypes(&self) -> Result<Vec<DType>> {
        let mut dtypes = Vec::new();
        for case in &self.cases {
            dtypes.extend(
                case.sample
                    .inputs(self.sampled)?
                    .iter()
                    .map(|input| input.dtype),
            );
        }
        Ok(dtypes)
    }
}
