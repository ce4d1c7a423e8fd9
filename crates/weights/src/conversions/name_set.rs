//! Many patterns, matched against a name without trying each.

use std::collections::HashMap;

use super::pattern::Pattern;

#[derive(Clone, Debug, Default)]
pub(super) struct NameSet {
    patterns: Vec<Pattern>,
    /// The positions of the patterns that have no placeholder, by their text.
    literal: HashMap<String, Vec<usize>>,
    /// Those of the others, by the rarest dotted part that a matching name must have.
    by_part: HashMap<String, Vec<usize>>,
    /// Those that have no such part.
    unindexed: Vec<usize>,
}

impl NameSet {
    pub fn new(patterns: Vec<Pattern>) -> Self {
        let mut uses = HashMap::<&str, usize>::new();
        for part in patterns.iter().flat_map(Pattern::fixed_parts) {
            *uses.entry(part).or_default() += 1;
        }
        let mut set = Self::default();
        for (position, pattern) in patterns.iter().enumerate() {
            let positions = if pattern.placeholders().next().is_none() {
                set.literal.entry(pattern.to_string()).or_default()
            } else if let Some(part) = pattern.fixed_parts().min_by_key(|part| uses[part]) {
                set.by_part.entry(part.to_owned()).or_default()
            } else {
                &mut set.unindexed
            };
            positions.push(position);
        }
        Self { patterns, ..set }
    }

    /// The positions of the patterns that match, in no order.
    pub fn matching<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        let indexed = name.split('.').filter_map(|part| self.by_part.get(part));
        let candidates = indexed.flatten().chain(&self.unindexed);
        let bound = candidates.filter(move |&&at| self.patterns[at].bind(name).is_some());
        self.literal
            .get(name)
            .into_iter()
            .flatten()
            .chain(bound)
            .copied()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.matching(name).next().is_some()
    }

    /// The patterns that match none of `names`.
    pub fn unmatched(&self, names: impl Iterator<Item = impl AsRef<str>>) -> Vec<&Pattern> {
        let mut is_matched = vec![false; self.patterns.len()];
        for name in names {
            self.matching(name.as_ref())
                .for_each(|at| is_matched[at] = true);
        }
        let all = self.patterns.iter().zip(is_matched);
        all.filter_map(|(pattern, is_matched)| (!is_matched).then_some(pattern))
            .collect()
    }
}
