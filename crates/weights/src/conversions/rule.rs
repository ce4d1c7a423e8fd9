//! A rule takes tensors by name, runs steps on them, and names the results.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::pattern::{Bindings, Pattern, Placeholder};
use super::step::Step;
use super::symbolic::SymbolicTensor;
use crate::error::require;
use crate::geometry::MAX_BLOCKS;

/// The most blocks of all tensors together.
pub(super) const MAX_TOTAL_BLOCKS: usize = 1 << 20;

pub(super) type Tensors = BTreeMap<String, SymbolicTensor>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    from: Names,
    /// Without it, the tensors keep their names.
    to: Option<Names>,
    steps: Option<Vec<Step>>,
    /// Leaves the inputs for later rules, or for the model.
    #[serde(default)]
    keep: bool,
    /// Allows the rule to match nothing.
    #[serde(default)]
    optional: bool,
}

/// One name, or a list of them.
#[derive(Clone, Debug)]
pub(super) struct Names(pub Vec<Pattern>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;

        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<Pattern>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a tensor name or a list of names")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(vec![text.to_owned().try_into().map_err(E::custom)?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(names))
            }
        }

        deserializer.deserialize_any(OneOrMany).map(Self)
    }
}

/// The placeholders of a list of names, which must all have the same.
pub(super) fn common_placeholders(patterns: &[Pattern]) -> Result<BTreeSet<&Placeholder>, String> {
    let Some(first) = patterns.first() else {
        return Err("a list of names is empty".into());
    };
    let placeholders: BTreeSet<&Placeholder> = first.placeholders().collect();
    for other in patterns {
        require!(
            placeholders == other.placeholders().collect(),
            "{first} and {other} must have the same placeholders"
        );
    }
    Ok(placeholders)
}

/// Every set of bindings under which one of the patterns names a tensor.
pub(super) fn instances<'a>(patterns: &'a [Pattern], tensors: &Tensors) -> BTreeSet<Bindings<'a>> {
    patterns
        .iter()
        .flat_map(|pattern| pattern.matches(tensors))
        .collect()
}

/// The numbered placeholder that `placeholders` has and `others` lacks, if any.
fn extra_placeholder<'a>(
    placeholders: &BTreeSet<&'a Placeholder>,
    others: &BTreeSet<&'a Placeholder>,
    names: &[Pattern],
) -> Result<Option<&'a Placeholder>, String> {
    match placeholders.difference(others).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [&placeholder @ Placeholder::Number(_)] => {
            require!(
                names.len() == 1,
                "{placeholder} is on one side only, so that side takes a single name: use a second rule"
            );
            Ok(Some(placeholder))
        }
        [Placeholder::Star(_)] => Err("from and to must have the same number of *".into()),
        _ => {
            Err("only one placeholder may be missing from the other side: use a second rule".into())
        }
    }
}

impl Rule {
    /// `blocks` is the running count for all `tensors`.
    pub fn apply(&self, tensors: &mut Tensors, blocks: &mut usize) -> Result<(), String> {
        let from = &self.from.0;
        let to = &self.to.as_ref().unwrap_or(&self.from).0;
        let in_from = common_placeholders(from)?;
        let in_to = common_placeholders(to)?;
        let gathered = extra_placeholder(&in_from, &in_to, from)?;
        let numbered = extra_placeholder(&in_to, &in_from, to)?;

        let mut groups = BTreeMap::<Bindings, Vec<String>>::new();
        for mut bindings in instances(from, tensors) {
            let member = gathered.and_then(|placeholder| bindings.remove(placeholder));
            groups.entry(bindings).or_default().extend(member);
        }
        require!(
            self.optional || !groups.is_empty(),
            "no tensor is named {}",
            from[0]
        );

        let mut results = Vec::new();
        for (bindings, members) in groups {
            let inputs = match gathered {
                Some(placeholder) => numbered_names(
                    &from[0],
                    &bindings,
                    placeholder,
                    consecutive(members, placeholder)?,
                ),
                None => from.iter().map(|pattern| pattern.fill(&bindings)).collect(),
            };
            let outputs = self.convert(&inputs, tensors)?;
            for name in inputs.iter().filter(|_| !self.keep) {
                *blocks -= tensors.remove(name).map_or(0, |tensor| tensor.blocks());
            }
            let names = match numbered {
                Some(placeholder) => numbered_names(
                    &to[0],
                    &bindings,
                    placeholder,
                    (0..outputs.len()).map(|n| n.to_string()),
                ),
                None => to.iter().map(|pattern| pattern.fill(&bindings)).collect(),
            };
            require!(
                names.len() == outputs.len(),
                "the steps give {} tensors, but to names {}: join with concat or stack, or cut \
                 with split or unstack",
                outputs.len(),
                names.len()
            );
            *blocks += outputs.iter().map(|tensor| tensor.blocks()).sum::<usize>();
            require!(
                *blocks <= MAX_TOTAL_BLOCKS,
                "the tensors take more than {MAX_TOTAL_BLOCKS} blocks in all, so they cannot be \
                 tracked"
            );
            results.extend(names.into_iter().zip(outputs));
        }
        // The results come last, so that a rule can exchange names or renumber layers.
        for (name, tensor) in results {
            require!(
                !tensors.contains_key(&name),
                "there is already a tensor named {name}"
            );
            tensors.insert(name, tensor);
        }
        Ok(())
    }

    fn convert(&self, inputs: &[String], tensors: &Tensors) -> Result<Vec<SymbolicTensor>, String> {
        let mut current = Vec::new();
        let mut blocks = 0;
        for name in inputs {
            let tensor = tensors.get(name).ok_or_else(|| {
                format!("{name} is missing, although the rule's other inputs are there")
            })?;
            blocks += tensor.pieces.len();
            require!(
                blocks <= MAX_BLOCKS,
                "its inputs take more than {MAX_BLOCKS} blocks, so they cannot be tracked"
            );
            current.push(tensor.clone());
        }
        for step in self.steps.iter().flatten() {
            current = step
                .apply(current)
                .map_err(|problem| format!("{} of {}: {problem}", step.name(), inputs[0]))?;
        }
        Ok(current)
    }
}

/// Sorts by value, so that 10 follows 9. A number left out would shift every later one.
fn consecutive(mut numbers: Vec<String>, placeholder: &Placeholder) -> Result<Vec<String>, String> {
    let value = |number: &String| number.parse::<u64>().unwrap_or(u64::MAX);
    numbers.sort_by_key(value);
    for pair in numbers.windows(2) {
        require!(
            value(&pair[1]) - value(&pair[0]) == 1,
            "{placeholder} goes from {} to {}, but must count up by one",
            pair[0],
            pair[1]
        );
    }
    Ok(numbers)
}

/// The name that `pattern` has for each of `numbers`.
fn numbered_names<'a>(
    pattern: &Pattern,
    bindings: &Bindings<'a>,
    placeholder: &'a Placeholder,
    numbers: impl IntoIterator<Item = String>,
) -> Vec<String> {
    let mut bindings = bindings.clone();
    let fill = |number| {
        bindings.insert(placeholder, number);
        pattern.fill(&bindings)
    };
    numbers.into_iter().map(fill).collect()
}
