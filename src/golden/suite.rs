//! Which sample calls an operator gets.

use std::collections::HashSet;

use super::case::{Twist, backward_arguments};
use super::covering::{candidates, covering};
use super::flaw::Flaw;
use super::placement::View;
use super::recipe::Recipe;
use super::{Case, fault};
use crate::op::{Kind, Operator, Registry, Settings, Value};
use crate::{DType, Device, Error, Result};

/// A size whose inputs have more elements than this gets a few cases, not every combination.
const LARGE: usize = 1 << 15;

/// With more optional tensors than this, not every subset of them is tried.
const MOST_COMBINED_OPTIONALS: usize = 4;

/// The sample calls of `op`, from its spec alone, or from its forward's in `registry`.
///
/// They combine every size, dtype, optional tensor and listed attribute, and add strided views, no
/// rows, a row of zeros, and calls that must be refused. A chip may refuse more of them.
pub fn cases(registry: &Registry, op: &Operator) -> Result<Vec<Case>> {
    let mut suite = Suite::new(registry, op)?;
    let (mut small, mut large) = (Vec::new(), Vec::new());
    for &size in suite.sampled.samples.sizes {
        match suite.legal_at(size) {
            Ok(legal) if suite.count_elements(&legal[0])?.iter().sum::<usize>() > LARGE => {
                large.push(legal)
            }
            Ok(legal) => small.push((size, legal)),
            // A forward may not be able to save its state at every size.
            Err(_) if suite.forward.is_some() => {}
            Err(error) => return Err(error),
        }
    }
    let first = small.iter().map(|(_, legal)| legal).chain(&large).next();
    let [plainest, fullest] =
        first.ok_or_else(|| fault(op, "no sample of its forward saves what it needs".into()))?;

    suite.add_combinations(&small.iter().map(|(size, _)| *size).collect::<Vec<_>>())?;
    for (_, legal) in &small {
        suite.add_twists(legal)?;
    }
    suite.add_refusals(fullest)?;
    for recipe in large.iter().flatten() {
        suite.add(recipe.clone(), Twist::None, None)?;
    }
    if let Some([_, fullest]) = large.first() {
        suite.add_variations(fullest)?;
    }
    suite.add_no_rows(plainest)?;
    Ok(suite.cases)
}

/// Calls of `op` at a size of the caller's, one for each choice of dtypes and shapes. They are not
/// checked.
///
/// `settings` gives every named dimension and any attribute, and `given` names the optional tensors
/// to pass. For a backward operator, both are its forward's.
pub fn cases_of_size(
    registry: &Registry,
    op: &Operator,
    settings: &[(&'static str, Value<'static>)],
    given: &[&str],
) -> Result<Vec<Case>> {
    let mut suite = Suite::new(registry, op)?;
    let choices = suite.sampled.samples.choices;
    for levels in candidates(&choices.iter().map(|(_, count)| *count).collect::<Vec<_>>()) {
        let recipe = Recipe {
            settings: [settings, &suite.factors.fixed].concat(),
            choices: choices.iter().map(|(name, _)| *name).zip(levels).collect(),
            given: given
                .iter()
                .filter_map(|name| suite.sampled.position(name))
                .collect(),
            ..Recipe::default()
        };
        suite.add(recipe, Twist::None, None)?;
    }
    Ok(suite.cases)
}

/// What varies between calls of one size: the optional tensors, then choices, then attributes.
struct Factors<'a> {
    op: &'a Operator,
    subsets: Vec<Vec<usize>>,
    /// Attributes that make a forward save what its backward needs.
    fixed: Vec<(&'static str, Value<'static>)>,
}

impl<'a> Factors<'a> {
    fn new(op: &'a Operator, for_backward: bool) -> Self {
        let is_optional = |&position: &usize| matches!(&op.args[position], param if param.kind == Kind::Tensor && param.optional && !param.lacked);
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

    fn levels(&self) -> Vec<usize> {
        let choices = self.op.samples.choices.iter().map(|(_, count)| *count);
        let attributes = self.op.samples.vary.iter().map(|(_, values)| values.len());
        [self.subsets.len()]
            .into_iter()
            .chain(choices)
            .chain(attributes)
            .collect()
    }

    fn recipe(&self, size: Settings, levels: &[usize]) -> Recipe {
        let samples = self.op.samples;
        let (choices, attributes) = levels[1..].split_at(samples.choices.len());
        let varied = samples
            .vary
            .iter()
            .zip(attributes)
            .map(|((position, values), &level)| (self.op.args[*position].name, values[level]));
        Recipe {
            settings: varied
                .chain(size.iter().copied())
                .chain(self.fixed.iter().copied())
                .collect(),
            choices: samples
                .choices
                .iter()
                .zip(choices)
                .map(|((name, _), &level)| (*name, level))
                .collect(),
            given: self.subsets[levels[0]].clone(),
            ..Recipe::default()
        }
    }
}

struct Suite<'a> {
    op: &'a Operator,
    forward: Option<&'static Operator>,
    /// The forward if there is one, or else `op`.
    sampled: &'a Operator,
    factors: Factors<'a>,
    cases: Vec<Case>,
    seen: HashSet<String>,
}

impl<'a> Suite<'a> {
    fn new(registry: &Registry, op: &'a Operator) -> Result<Self> {
        let forward = registry
            .forward_of(op)
            .filter(|_| op.samples.sizes.is_empty());
        let sampled = forward.unwrap_or(op);
        if sampled.samples.sizes.is_empty() {
            return Err(fault(op, "its spec has no `samples`".into()));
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

    fn accepts(&self, recipe: &Recipe) -> Result<()> {
        self.sampled
            .infer(&recipe.sketch(self.sampled)?.values())
            .map(drop)
    }

    /// The number of elements in each input.
    fn count_elements(&self, recipe: &Recipe) -> Result<Vec<usize>> {
        Ok(recipe
            .inputs(self.sampled)?
            .iter()
            .map(|input| input.shape.numel())
            .collect())
    }

    /// The first dimension that can be split over devices is the one that counts rows.
    fn rows(&self, recipe: &Recipe) -> Result<Option<&'static str>> {
        Ok(self
            .sampled
            .axes(&recipe.sketch(self.sampled)?.values())?
            .splittable
            .first()
            .copied())
    }

    /// The plainest legal call of a size, and one with the most optional tensors and another dtype.
    fn legal_at(&self, size: Settings) -> Result<[Recipe; 2]> {
        let counts = self.factors.levels();
        let all = candidates(&counts);
        let mut fullest_first = all.clone();
        let other_dtype = usize::from(!self.sampled.samples.choices.is_empty());
        fullest_first
            .sort_by_key(|levels| (counts[0] - levels[0], levels.get(1) != Some(&other_dtype)));
        let first_legal = |all: &[Vec<usize>]| {
            let legal = all
                .iter()
                .map(|levels| self.factors.recipe(size, levels))
                .find(|recipe| self.accepts(recipe).is_ok());
            legal.ok_or_else(|| {
                let sizes: Vec<_> = size
                    .iter()
                    .map(|(name, value)| format!("{name}: {value}"))
                    .collect();
                let reason = self
                    .accepts(&self.factors.recipe(size, &all[0]))
                    .err()
                    .map(|error| error.to_string());
                fault(
                    self.sampled,
                    format!(
                        "every sample of size {{{}}} is refused: {}",
                        sizes.join(", "),
                        reason.unwrap_or_default()
                    ),
                )
            })
        };
        Ok([first_legal(&all)?, first_legal(&fullest_first)?])
    }

    fn add(&mut self, recipe: Recipe, twist: Twist, refusal: Option<String>) -> Result<()> {
        let arguments = recipe.describe(self.sampled)?;
        let description = match twist.describe(self.op) {
            Some(twist) => format!("{arguments}, {twist}"),
            None => arguments,
        };
        if self.seen.insert(description.clone()) {
            let counts = self.count_elements(&recipe)?;
            let (large, id) = (
                counts.iter().sum::<usize>() > LARGE && !counts.contains(&0),
                self.cases.len() + 1,
            );
            self.cases.push(Case {
                op: *self.op,
                forward: self.forward,
                recipe,
                twist,
                refusal,
                refused_by_rule: false,
                large,
                id,
                description,
            });
        }
        Ok(())
    }

    fn add_combinations(&mut self, sizes: &[Settings]) -> Result<()> {
        let levels = [vec![sizes.len()], self.factors.levels()].concat();
        let recipe = |factors: &Factors<'_>, levels: &[usize]| {
            factors.recipe(sizes[levels[0]], &levels[1..])
        };
        for chosen in covering(&levels, |levels| {
            self.accepts(&recipe(&self.factors, levels)).is_ok()
        }) {
            let recipe = recipe(&self.factors, &chosen);
            match self.accepts(&recipe) {
                Ok(()) => self.add(recipe, Twist::None, None)?,
                // What the rules forbid, every device must refuse in the same words.
                Err(Error::Op(error))
                    if self.forward.is_none() && recipe.inputs(self.sampled).is_ok() =>
                {
                    // A rule about values may quote them, and they change with the seed.
                    let says = if self.op.reads_values {
                        self.op.name.into()
                    } else {
                        error.kind.to_string()
                    };
                    let added = self.cases.len();
                    self.add(recipe, Twist::None, Some(says))?;
                    for case in &mut self.cases[added..] {
                        case.refused_by_rule = true;
                    }
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn add_twists(&mut self, [plainest, fullest]: &[Recipe; 2]) -> Result<()> {
        if self.count_elements(plainest)?.contains(&0) {
            return Ok(());
        }
        for (recipe, view) in [
            (fullest, View::Padded),
            (plainest, View::Transposed),
            (fullest, View::Interleaved),
        ] {
            self.add(recipe.clone(), Twist::Inputs(view), None)?;
        }
        if self
            .op
            .outputs
            .iter()
            .any(|output| output.in_place.is_none())
        {
            self.add(fullest.clone(), Twist::StridedOutputs, None)?;
        }
        self.rows(plainest)?.map_or(Ok(()), |rows| {
            self.add(plainest.clone(), Twist::ZeroRow(rows), None)
        })
    }

    /// Each listed attribute on its own, and a view. Some chips take nothing but real sizes.
    fn add_variations(&mut self, large: &Recipe) -> Result<()> {
        for &(position, values) in self.sampled.samples.vary {
            for &value in values {
                let varied = [(self.sampled.args[position].name, value)];
                self.add_if_accepted(Recipe {
                    settings: [&large.settings, &varied[..], &self.factors.fixed].concat(),
                    ..large.clone()
                })?;
            }
        }
        self.add(large.clone(), Twist::Inputs(View::Padded), None)
    }

    /// An idle rank's empty batch, which a spec need not list among its sizes.
    fn add_no_rows(&mut self, plainest: &Recipe) -> Result<()> {
        self.add_if_accepted(Recipe {
            emptied: self.rows(plainest)?,
            ..plainest.clone()
        })
    }

    fn add_if_accepted(&mut self, recipe: Recipe) -> Result<()> {
        if self.accepts(&recipe).is_ok() {
            self.add(recipe, Twist::None, None)
        } else {
            Ok(())
        }
    }

    fn add_refusals(&mut self, sound: &Recipe) -> Result<()> {
        let mut arguments = sound.sketch(self.sampled)?;
        if let Some(forward) = self.forward {
            let device = if forward.reads_values {
                Device::reference()
            } else {
                Device::meta()
            };
            arguments = backward_arguments(forward, &arguments, &device, 0)?;
        }
        for flaw in Flaw::all(self.op, &arguments, &self.dtypes()?)? {
            self.add(sound.clone(), Twist::Flaw(flaw), Some(flaw.says(self.op)))?;
        }
        for refused in self.op.samples.refused {
            let first = self.factors.recipe(
                self.op.samples.sizes[0],
                &vec![0; self.factors.levels().len()],
            );
            let base = Recipe {
                given: refused.give.into(),
                ..first
            };
            let mut recipe = Recipe {
                settings: [&base.settings, refused.set].concat(),
                ..base.clone()
            };
            if recipe.inputs(self.op).is_err() {
                recipe = Recipe {
                    spoilt: refused.set,
                    ..base
                };
            }
            // The spec's own word is the stronger test, so it replaces an equal case.
            let description = recipe.describe(self.op)?;
            match self
                .cases
                .iter_mut()
                .find(|case| case.description == description)
            {
                Some(case) => {
                    case.refusal = Some(refused.says.into());
                    case.refused_by_rule = false;
                }
                None => self.add(recipe, Twist::None, Some(refused.says.into()))?,
            }
        }
        Ok(())
    }

    /// Every dtype that a tensor of some case has.
    fn dtypes(&self) -> Result<Vec<DType>> {
        let mut dtypes = Vec::new();
        for case in &self.cases {
            dtypes.extend(
                case.recipe
                    .inputs(self.sampled)?
                    .iter()
                    .map(|input| input.dtype),
            );
        }
        Ok(dtypes)
    }
}
