//! Noticing that the model's names are the expected ones under another prefix.

use std::collections::BTreeSet;

/// How many absent names suggest prefixes, which all the names then vote on.
const SAMPLES: usize = 16;

/// A sentence that names both prefixes and the rule between them, if that explains most names.
pub(super) fn explain(absent: &[&str], unexpected: &BTreeSet<&str>) -> Option<String> {
    let samples = absent.iter().step_by(absent.len().div_ceil(SAMPLES).max(1));
    let candidates: BTreeSet<(&str, &str)> = samples
        .filter_map(|name| {
            let pairs = unexpected.iter().filter_map(|other| prefixes(name, other));
            pairs.min_by_key(|(expected, actual)| (expected.len(), actual.len()))
        })
        .collect();
    let votes = |(expected, actual): (&str, &str)| {
        let rests = absent.iter().filter_map(|name| name.strip_prefix(expected));
        rests
            .filter(|rest| unexpected.contains(format!("{actual}{rest}").as_str()))
            .count()
    };
    let scored = candidates.into_iter().map(|pair| (votes(pair), pair));
    let (count, (expected, actual)) = scored.max()?;
    (2 * count >= absent.len().min(unexpected.len())).then(|| {
        format!(
            "{count} of the model's names differ only in their prefix, which is {actual:?} instead \
             of {expected:?}: end the rules with {{from: {:?}, to: {:?}}}",
            format!("{expected}*"),
            format!("{actual}*"),
        )
    })
}

/// What each name has before the dotted parts that both end with, if there are any.
fn prefixes<'a>(first: &'a str, second: &'a str) -> Option<(&'a str, &'a str)> {
    let pairs = first.rsplit('.').zip(second.rsplit('.'));
    let with_dots: usize = pairs
        .take_while(|(a, b)| a == b)
        .map(|(part, _)| part.len() + 1)
        .sum();
    let shared = with_dots.checked_sub(1)?;
    Some((
        &first[..first.len() - shared],
        &second[..second.len() - shared],
    ))
}
