//! A few combinations of factors that stand for all of them.

use std::collections::{BTreeMap, BTreeSet};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tensor::unravel_index;

/// Above this many combinations, a seeded sample of them is considered.
const MOST_CONSIDERED: usize = 8192;

/// How often [`sparse`] wants each size, and each level of a factor that has no more levels than this.
const FEW: usize = 3;
/// How many combinations it draws for a level before it gives up.
const ATTEMPTS: usize = 64;

/// Combinations of levels, one level for each factor.
///
/// Any three levels that occur together in a legal combination do so in one of the result. Any two
/// that never do occur in an illegal one.
pub(super) fn covering(
    levels: &[usize],
    mut is_legal: impl FnMut(&[usize]) -> bool,
) -> BTreeSet<Vec<usize>> {
    let candidates = candidates(levels);
    let mut verdicts = BTreeMap::new();
    let mut is_legal = |index: usize| {
        *verdicts
            .entry(index)
            .or_insert_with(|| is_legal(&candidates[index]))
    };
    let mut triples = Coverage::new(levels, 3);
    let mut pairs = Coverage::new(levels, 2);
    let mut chosen = BTreeSet::new();

    // Those that add the most come first, which keeps the result small.
    let mut wanted = triples.groups.len();
    while wanted > 0 {
        for (index, candidate) in candidates.iter().enumerate() {
            if triples.uncovered_in(candidate) >= wanted && is_legal(index) {
                triples.add(candidate);
                pairs.add(candidate);
                chosen.insert(candidate.clone());
            }
        }
        wanted = wanted * 2 / 3;
    }
    for candidate in candidates.iter() {
        if pairs.uncovered_in(candidate) > 0 {
            pairs.add(candidate);
            chosen.insert(candidate.clone());
        }
    }
    chosen
}

/// Far fewer combinations than [`covering`] gives, all legal. The first factor is the size.
///
/// Each size has a few, and each level of another factor occurs, at the first size if it can.
pub(super) fn sparse(
    levels: &[usize],
    mut is_legal: impl FnMut(&[usize]) -> bool,
) -> BTreeSet<Vec<usize>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut draw = |factor: usize, level: usize, attempt: usize| -> Vec<usize> {
        let level_of = |other: usize| match other {
            _ if other == factor => level,
            0 if attempt < ATTEMPTS * 3 / 4 => 0,
            // Factors with many levels, and as many as each other, are the dtypes of operands.
            // Those are most often alike.
            _ if factor > 0
                && other > 0
                && attempt < ATTEMPTS / 2
                && levels[other] == levels[factor]
                && levels[other] > FEW =>
            {
                level
            }
            _ => random.random_range(0..levels[other]),
        };
        (0..levels.len()).map(level_of).collect()
    };
    let mut chosen = BTreeSet::<Vec<usize>>::new();
    let mut factors: Vec<_> = (1..levels.len()).collect();
    factors.sort_by_key(|&factor| std::cmp::Reverse(levels[factor]));
    for factor in factors.into_iter().chain([0]) {
        let wanted = if factor > 0 && levels[factor] > FEW {
            1
        } else {
            FEW
        };
        for level in 0..levels[factor] {
            for attempt in 0..ATTEMPTS {
                if chosen.iter().filter(|each| each[factor] == level).count() >= wanted {
                    break;
                }
                let drawn = draw(factor, level, attempt);
                if !chosen.contains(&drawn) && is_legal(&drawn) {
                    chosen.insert(drawn);
                }
            }
        }
    }
    chosen
}

/// Every combination, or a sample if they are too many. The first has every factor at level 0.
pub(super) fn candidates(levels: &[usize]) -> Vec<Vec<usize>> {
    let total = levels
        .iter()
        .fold(1usize, |total, &count| total.saturating_mul(count));
    if total <= MOST_CONSIDERED {
        return (0..total)
            .map(|position| unravel_index(position, levels))
            .collect();
    }
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let drawn = (1..MOST_CONSIDERED).map(|_| {
        levels
            .iter()
            .map(|&count| random.random_range(0..count))
            .collect()
    });
    std::iter::once(vec![0; levels.len()])
        .chain(drawn)
        .collect()
}

/// For each group of factors, the combinations of their levels that have occurred.
struct Coverage<'a> {
    levels: &'a [usize],
    groups: Vec<(Vec<usize>, Vec<bool>)>,
}

impl<'a> Coverage<'a> {
    fn new(levels: &'a [usize], size: usize) -> Self {
        let varied: Vec<_> = (0..levels.len())
            .filter(|&factor| levels[factor] > 1)
            .collect();
        let mut groups: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in 0..size.min(varied.len()) {
            let extended = groups.iter().flat_map(|group| {
                let later = varied.iter().filter(|factor| group.last() < Some(factor));
                later.map(|&factor| [group.as_slice(), &[factor]].concat())
            });
            groups = extended.collect();
        }
        let with_table = |group: Vec<usize>| {
            let table = vec![false; group.iter().map(|&factor| levels[factor]).product()];
            (group, table)
        };
        Self {
            levels,
            groups: groups.into_iter().map(with_table).collect(),
        }
    }

    fn uncovered_in(&self, combination: &[usize]) -> usize {
        self.groups
            .iter()
            .filter(|(group, seen)| !seen[slot(self.levels, group, combination)])
            .count()
    }

    fn add(&mut self, combination: &[usize]) {
        for (group, seen) in &mut self.groups {
            seen[slot(self.levels, group, combination)] = true;
        }
    }
}

fn slot(levels: &[usize], group: &[usize], combination: &[usize]) -> usize {
    group.iter().fold(0, |slot, &factor| {
        slot * levels[factor] + combination[factor]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_legal_triple_and_every_illegal_pair_occurs() {
        let levels = [3, 8, 1, 5, 4, 2];
        let is_legal = |levels: &[usize]| (levels[1], levels[3]) != (2, 4);
        let chosen = covering(&levels, is_legal);
        assert!(chosen.len() < 400, "{} of 960", chosen.len());
        assert!(chosen.iter().any(|combination| !is_legal(combination)));
        for factors in [[0, 1, 3], [1, 3, 4], [0, 4, 5], [1, 3, 5]] {
            let triples = |all: &mut dyn Iterator<Item = Vec<usize>>| -> BTreeSet<_> {
                all.filter(|each| is_legal(each))
                    .map(|each| factors.map(|factor| each[factor]))
                    .collect()
            };
            assert_eq!(
                triples(&mut chosen.iter().cloned()),
                triples(&mut candidates(&levels).into_iter())
            );
        }
    }

    #[test]
    fn a_sparse_choice_is_small_and_legal_and_has_every_level_and_equal_dtypes() {
        let levels = [6, 1, 15, 15, 3];
        let is_legal = |levels: &[usize]| levels[4] != 2 || levels[2] < 4;
        let chosen = sparse(&levels, is_legal);
        assert!(chosen.len() < 40 && chosen.iter().all(|each| is_legal(each)));
        for (factor, &count) in levels.iter().enumerate() {
            let seen: BTreeSet<_> = chosen.iter().map(|each| each[factor]).collect();
            assert_eq!(seen.len(), count, "factor {factor}");
        }
        for dtype in 0..15 {
            assert!(
                chosen.iter().any(|each| each[..4] == [0, 0, dtype, dtype]),
                "{dtype}"
            );
        }
    }

    #[test]
    fn factors_with_one_level_give_one_combination() {
        assert_eq!(covering(&[1, 1], |_| true), BTreeSet::from([vec![0, 0]]));
        assert_eq!(covering(&[1, 1], |_| false), BTreeSet::from([vec![0, 0]]));
    }
}
