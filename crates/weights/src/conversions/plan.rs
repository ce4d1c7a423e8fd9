//! Conversions compiled against a reference: what each tensor of the model must hold.

use std::collections::BTreeSet;

use super::Conversions;
use super::pattern::Pattern;
use super::rule::{MAX_TOTAL_BLOCKS, Tensors, common_holes, instances};
use super::symbolic::{Origin, Piece, Symbolic};
use crate::error::{printable, require};
use crate::reference::Reference;
use crate::{Error, Result};

pub(crate) struct Plan {
    /// In order of name.
    pub targets: Vec<Target>,
    /// Results of rules that the model does not need. What they hold counts as accounted for.
    pub dropped: Vec<Target>,
    /// Groups of tied targets. The model may leave out all but one of each.
    pub ties: Vec<Vec<usize>>,
    ignore: Vec<Pattern>,
}

/// A tensor that the model must have.
pub(crate) struct Target {
    pub name: String,
    pub shape: Vec<u64>,
    /// They tile the tensor: once, or once for each member of its tie that the reference has.
    pub pieces: Vec<Piece>,
}

impl Conversions {
    pub(crate) fn ignores(&self, name: &str) -> bool {
        matches_any(&self.ignore, name)
    }

    pub(crate) fn compile(&self, reference: &Reference) -> Result<Plan> {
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
            let whole = Symbolic::new(tensor.shape.clone(), Some(origin)).map_err(Error::Input)?;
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
            .map(|(name, Symbolic { shape, pieces })| Target {
                name,
                shape,
                pieces,
            });
        let (dropped, targets) = all.partition(|target| self.ignores(&target.name));
        let mut plan = Plan {
            targets,
            dropped,
            ties: vec![],
            ignore: self.ignore.clone(),
        };
        let indices =
            |names: &Vec<String>| names.iter().filter_map(|name| plan.find(name)).collect();
        plan.ties = ties.iter().map(indices).collect();
        Ok(plan)
    }
}

impl Plan {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.targets
            .binary_search_by(|target| target.name.as_str().cmp(name))
            .ok()
    }

    pub fn ignores(&self, name: &str) -> bool {
        matches_any(&self.ignore, name)
    }
}

fn matches_any(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.bind(name).is_some())
}

/// Makes each member of a tie answer for all of them. Returns the names in each tie.
fn tie(groups: &[Vec<Pattern>], tensors: &mut Tensors) -> Result<Vec<Vec<String>>, String> {
    let (mut ties, mut seen, mut blocks) = (Vec::new(), BTreeSet::new(), 0);
    for patterns in groups {
        require!(patterns.len() > 1, "a tie needs at least two names");
        common_holes(patterns)?;
        let found = instances(patterns, tensors);
        require!(
            !found.is_empty(),
            "no tensor is named {} or {}",
            patterns[0],
            patterns[1]
        );
        for bindings in found {
            let names: Vec<String> = patterns.iter().map(|name| name.fill(&bindings)).collect();
            let mut shared: Option<Symbolic> = None;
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
            blocks += names.len() * shared.pieces.len().max(1);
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
