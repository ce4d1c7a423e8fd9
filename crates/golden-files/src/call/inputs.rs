//! Which tensor of the input files is which argument.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use ascend_ops::Device;
use ascend_ops::golden::{self, Arguments};
use ascend_ops::op::{Kind, Operator, Owned, Param};

use crate::files::{FileTensor, TensorSet, TensorType};
use crate::names;

/// The position of an argument, and a place in its list.
type Place = (usize, usize);

/// A type for some of the tensors.
pub(super) type Types = BTreeMap<Place, TensorType>;

pub(super) struct Inputs<'a> {
    op: &'static Operator,
    files: BTreeMap<Place, &'a FileTensor>,
}

fn is_list(param: &Param) -> bool {
    param.kind == Kind::Tensors
}

impl<'a> Inputs<'a> {
    /// `lengths` are those of the lists that a record knows of.
    pub fn new(
        op: &'static Operator,
        sets: &'a [TensorSet],
        lengths: &BTreeMap<String, usize>,
    ) -> Result<Self> {
        let params = || {
            op.args
                .iter()
                .enumerate()
                .filter(|(_, param)| param.kind.holds_tensors())
        };
        let mut files = BTreeMap::new();
        for (name, file) in sets.iter().flat_map(|set| &set.tensors) {
            let place = params().find_map(|(position, param)| {
                Some((position, names::index_in(param.name, is_list(param), name)?))
            });
            let Some(place) = place else {
                let known: Vec<_> = params()
                    .filter(|(_, param)| !param.lacked)
                    .map(|(_, param)| names::of_tensor(param.name, is_list(param), 0))
                    .collect();
                let known = known.iter().map(String::as_str);
                let unknown = names::unknown(op.id, "tensor argument", name, known);
                return Err(unknown.context(format!("cannot use {}", file.path.display())));
            };
            if let Some(other) = files.insert(place, file) {
                bail!(
                    "both {} and {} hold `{name}`",
                    other.path.display(),
                    file.path.display()
                );
            }
        }
        let inputs = Self { op, files };
        for (position, param) in params() {
            let given = inputs.files.range((position, 0)..(position + 1, 0)).count();
            let recorded = lengths.get(param.name).copied();
            let needed = recorded.unwrap_or(usize::from(!param.optional)).max(given);
            let gap = (0..needed).find(|&index| !inputs.files.contains_key(&(position, index)));
            if let Some(index) = gap {
                let name = inputs.name((position, index));
                bail!("{} needs the tensor `{name}`, which no input holds", op.id);
            }
        }
        Ok(inputs)
    }

    fn name(&self, (position, index): Place) -> String {
        let param = &self.op.args[position];
        names::of_tensor(param.name, is_list(param), index)
    }

    /// The arguments that have a file.
    pub fn present(&self) -> Vec<&'static str> {
        let firsts = self.files.keys().filter(|(_, index)| *index == 0);
        firsts
            .map(|(position, _)| self.op.args[*position].name)
            .collect()
    }

    /// The tensors of each argument, on the host.
    pub fn load(&self, types: &Types) -> Result<Vec<Owned>> {
        let mut tensors = vec![Vec::new(); self.op.args.len()];
        for (place, file) in &self.files {
            tensors[place.0].push(file.open(types.get(place).copied())?.load(&Device::cpu())?);
        }
        let each = self.op.args.iter().zip(tensors);
        Ok(each
            .map(|(param, tensors)| golden::grouped(param, tensors))
            .collect())
    }

    /// The types that the tensors have in the one of these calls that the files fit.
    pub fn types_in(&self, calls: impl Iterator<Item = Arguments>) -> Result<Types> {
        let types_of = |arguments: Arguments| -> Types {
            let tensor =
                |(position, index): Place| arguments.tensors[position].tensors().get(index);
            let places = self.files.keys();
            places
                .filter_map(|&place| Some((place, TensorType::of(tensor(place)?))))
                .collect()
        };
        let candidates: Vec<_> = calls.map(types_of).collect();
        let first_mismatch = |types: &Types| {
            let mismatch = types
                .iter()
                .find(|(place, wanted)| !self.files[place].fits(**wanted));
            mismatch.map(|(place, _)| *place)
        };
        let mut fitting = candidates
            .iter()
            .filter(|types| first_mismatch(types).is_none());
        let Some(first) = fitting.next() else {
            // The candidate that gets furthest is the likeliest to be meant.
            let (place, types) = (candidates.iter().rev())
                .filter_map(|types| Some((first_mismatch(types)?, types)))
                .max_by_key(|(place, _)| *place)
                .context("the spec gives no call")?;
            let file = self.files[&place];
            let wanted = types[&place];
            bail!(
                "{} holds {}, but these dimensions make `{}` {wanted}",
                file.path.display(),
                file.open(Some(wanted))?.of_type,
                self.name(place)
            );
        };
        for other in fitting {
            for (place, one) in first {
                one.ensure_unambiguous(&self.name(*place), other.get(place))?;
            }
        }
        Ok(first.clone())
    }
}
