//! Conversions compiled against a reference: what each tensor of the model must hold.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::Conversions;
use super::name_set::NameSet;
use super::pattern::Pattern;
use super::rule::{MAX_TOTAL_BLOCKS, Tensors, common_placeholders, instances};
use super::symbolic::{Origin, Piece, SymbolicTensor};
use crate::error::{printable, require};
use crate::reference::Reference;
use crate::wrappers::unwrapped;
use crate::{Error, Result};

pub(crate) struct ConversionPlan {
    /// In order of name.
    pub targets: Vec<Target>,
    /// Results of rules that the model does not need. What they hold counts as accounted for.
    pub dropped: Vec<Target>,
    /// Groups of tied targets. The model may leave out all but one of each.
    pub ties: Vec<Vec<usize>>,
    /// The conversion file, if there is one.
    pub file: Option<PathBuf>,
    ignore: NameSet,
    /// Targets whose own names have wrappers, by the name without them. Two that share it give none.
    wrapped: HashMap<String, Option<usize>>,
    /// A warning for each name under `sharded` that matches nothing.
    unmatched: Vec<String>,
}

/// A tensor that the model must have.
pub(crate) struct Target {
    pub name: String,
    pub shape: Vec<u64>,
    /// They tile the tensor: once, or once for each member of its tie that the reference has.
    pub pieces: Vec<Piece>,
    /// The dimension along which ranks split it into plain shards.
    pub split_dim: Option<usize>,
}

impl Conversions {
    pub(crate) fn ignores(&self, name: &str) -> bool {
        self.ignore.contains(name)
    }

    pub(crate) fn compile(&self, reference: &Reference) -> Result<ConversionPlan> {
        let refuse = |place: String, problem: String| {
            Error::Conversions(printable(&format!("{}: {place}: {problem}", self.origin)))
        };
        let mut tensors = Tensors::new();
        for (source, tensor) in reference.tensors.iter().enumerate() {
            let origin = Origin {
                source,
                ops: vec![],
                dtype: tensor.dtype,
            };
            let whole =
                SymbolicTensor::new(tensor.shape.clone(), Some(origin)).map_err(Error::Input)?;
            tensors.insert(tensor.name.clone(), whole);
        }
        let mut blocks = tensors.len();
        for (rule, number) in self.rules.iter().zip(1..) {
            rule.apply(&mut tensors, &mut blocks)
                .map_err(|problem| refuse(format!("rule {number}"), problem))?;
        }
        let ties =
            tie(&self.tied, &mut tensors).map_err(|problem| refuse("tied".into(), problem))?;

        let all = tensors
            .into_iter()
            .map(|(name, SymbolicTensor { shape, pieces })| Target {
                name,
                shape,
                pieces,
                split_dim: None,
            });
        let (dropped, mut targets): (Vec<_>, Vec<_>) =
            all.partition(|target| self.ignores(&target.name));
        let mut wrapped = HashMap::new();
        for (index, target) in targets.iter_mut().enumerate() {
            target.split_dim = self
                .model_dims
                .of(&target.name, target.shape.len())
                .map_err(|problem| refuse("sharded".into(), problem))?;
            if let Some(bare) = unwrapped(&target.name).pop() {
                let entry = wrapped.entry(bare).and_modify(|shared| *shared = None);
                entry.or_insert(Some(index));
            }
        }
        let sources = reference.tensors.iter().map(|source| &source.name);
        let mut unmatched = self.reference_dims.unmatched(sources);
        let all_targets = targets.iter().chain(&dropped);
        unmatched.extend(
            self.model_dims
                .unmatched(all_targets.map(|target| &target.name)),
        );
        let mut plan = ConversionPlan {
            targets,
            dropped,
            ties: vec![],
            file: self.file.clone(),
            ignore: self.ignore.clone(),
            wrapped,
            unmatched,
        };
        let indices =
            |names: &Vec<String>| names.iter().filter_map(|name| plan.find(name)).collect();
        plan.ties = ties.iter().map(indices).collect();
        Ok(plan)
    }
}

impl ConversionPlan {
    fn find(&self, name: &str) -> Option<usize> {
        self.targets
            .binary_search_by(|target| target.name.as_str().cmp(name))
            .ok()
    }

    /// The target that a name of the model stands for, if need be without wrappers on either side.
    pub fn resolve(&self, name: &str) -> Option<usize> {
        if let Some(target) = self.find(name) {
            return Some(target);
        }
        if self.ignore.contains(name) {
            return None;
        }
        let names = unwrapped(name);
        for name in &names {
            let target = self.find(name);
            if target.is_some() || self.ignore.contains(name) {
                return target;
            }
        }
        *self
            .wrapped
            .get(names.last().map_or(name, String::as_str))?
    }

    /// Whether the conversions excuse a name of the model that stands for no target.
    pub fn ignores(&self, name: &str) -> bool {
        self.ignore.contains(name)
            || unwrapped(name)
                .iter()
                .any(|name| self.ignore.contains(name))
    }

    /// A warning for each pattern that had no effect, given every name that was left out.
    pub fn warnings(&self, ignored: &[String]) -> Vec<String> {
        let spellings = ignored
            .iter()
            .flat_map(|name| unwrapped(name).into_iter().chain([name.clone()]));
        let idle = self.ignore.unmatched(spellings).into_iter();
        idle.map(|pattern| format!("ignore: no tensor is named {pattern}"))
            .chain(self.unmatched.iter().cloned())
            .collect()
    }
}

/// Makes each member of a tie answer for all of them. Returns the names in each tie.
fn tie(groups: &[Vec<Pattern>], tensors: &mut Tensors) -> Result<Vec<Vec<String>>, String> {
    let mut ties = Vec::new();
    let mut seen = BTreeSet::new();
    let mut blocks = 0;
    for patterns in groups {
        require!(patterns.len() > 1, "a tie needs at least two names");
        common_placeholders(patterns)?;
        let found = instances(patterns, tensors);
        require!(
            !found.is_empty(),
            "no tensor is named {} or {}",
            patterns[0],
            patterns[1]
        );
        for bindings in found {
            let names: Vec<String> = patterns.iter().map(|name| name.fill(&bindings)).collect();
            let mut shared: Option<SymbolicTensor> = None;
            for name in &names {
                require!(seen.insert(name.clone()), "{name} is listed twice");
                match (tensors.remove(name), &mut shared) {
                    (None, _) => {}
                    (member, None) => shared = member,
                    (Some(member), Some(shared)) => {
                        require!(
                            member.shape == shared.shape,
                            "{name} has the shape {:?}, but is tied to a tensor of {:?}",
                            member.shape,
                            shared.shape
                        );
                        shared.pieces.extend(member.pieces);
                    }
                }
            }
            let Some(shared) = shared else { continue };
            blocks += names.len() * shared.blocks();
            require!(
                blocks <= MAX_TOTAL_BLOCKS,
                "the ties take more than {MAX_TOTAL_BLOCKS} blocks, so they cannot be tracked"
            );
            tensors.extend(names.iter().map(|name| (name.clone(), shared.clone())));
            ties.push(names);
        }
    }
    Ok(ties)
}
