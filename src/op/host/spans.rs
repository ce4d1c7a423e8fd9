//! Which ranges of addresses meet others, in less than quadratic time: a list may have thousands.

use std::ops::Range;

use smallvec::SmallVec;

/// Ranges of addresses, which may overlap each other.
pub struct Spans(
    /// In order of their starts. Each has the furthest end so far in place of its own.
    SmallVec<[Range<usize>; 16]>,
);

impl FromIterator<Range<usize>> for Spans {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(spans: I) -> Self {
        let spans = spans.into_iter().filter(|span| !span.is_empty());
        let mut spans: SmallVec<[Range<usize>; 16]> = spans.collect();
        spans.sort_unstable_by_key(|span| span.start);
        let mut furthest = 0;
        for span in &mut spans {
            furthest = span.end.max(furthest);
            span.end = furthest;
        }
        Self(spans)
    }
}

impl Spans {
    /// Whether one of them has an address of `span`.
    pub fn meet(&self, span: &Range<usize>) -> bool {
        let before = &self.0[..self.0.partition_point(|own| own.start < span.end)];
        !span.is_empty() && before.last().is_some_and(|own| span.start < own.end)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_agrees_with_a_comparison_of_each() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut draw = || {
            let start = random.random_range(0..40);
            start..start + random.random_range(0..9)
        };
        for count in (0..6).cycle().take(600) {
            let all: Vec<_> = (0..count).map(|_| draw()).collect();
            let span = draw();
            let meets = |own: &Range<usize>| span.clone().any(|address| own.contains(&address));
            let found = Spans::from_iter(all.clone()).meet(&span);
            assert_eq!(found, all.iter().any(meets), "{span:?} in {all:?}");
        }
    }
}
