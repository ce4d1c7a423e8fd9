//! Pairs a prototype's parameter names with a header's. Types cannot tell `sin, cos` from `cos, sin`.

/// How the names of two prototypes with the same types differ. Each entry is a position of ours.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Differences {
    /// Each side has the other's name elsewhere.
    pub swapped: Vec<usize>,
    /// The header has our name at the second position, but nothing shows that two traded places.
    pub moved: Vec<(usize, usize)>,
    /// The header does not use our name.
    pub renamed: Vec<usize>,
}

impl Differences {
    /// Only parameters of one type can be mistaken for each other, which `same_type` tells.
    pub fn between(
        ours: &[String],
        theirs: &[String],
        same_type: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let count = ours.len().min(theirs.len());
        let partners = pair(&ours[..count], &theirs[..count], same_type);
        let mut differences = Self::default();
        for (position, partner) in partners.iter().enumerate() {
            match *partner {
                Some(partner) if partner == position => {}
                Some(_) if is_in_cycle(&partners, position) => differences.swapped.push(position),
                Some(partner) => differences.moved.push((position, partner)),
                None => differences.renamed.push(position),
            }
        }
        differences
    }
}

/// For each name of ours, the position of the header's parameter that has it.
///
/// Closer spellings are paired first, since a header may have both `scale` and `scaleOut`.
fn pair(
    ours: &[String],
    theirs: &[String],
    same_type: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let mut partners = vec![None; ours.len()];
    for suffixes in [&["optional"][..], &["optional", "ref", "out"]] {
        let theirs: Vec<_> = theirs.iter().map(|name| stem(name, suffixes)).collect();
        for in_place in [true, false] {
            for (own, name) in ours.iter().enumerate() {
                let name = stem(name, suffixes);
                let fits = |&other: &usize| {
                    (own == other) == in_place
                        && theirs[other] == name
                        && same_type(own, other)
                        && !partners.contains(&Some(other))
                };
                partners[own] = partners[own].or((0..theirs.len()).find(fits));
            }
        }
    }
    partners
}

fn is_in_cycle(partners: &[Option<usize>], start: usize) -> bool {
    std::iter::successors(partners[start], |&position| partners[position])
        .take(partners.len())
        .any(|position| position == start)
}

/// A name in lower case, without its underscores and without any of `suffixes` as its last words.
fn stem(name: &str, suffixes: &[&str]) -> String {
    let mut words = words(name);
    while words.len() > 1 && words.pop_if(|word| suffixes.contains(&&**word)).is_some() {}
    words.concat()
}

/// The words of `snake_case` or `camelCase`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            spaced.push('_');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    let words = spaced.split('_').filter(|word| !word.is_empty());
    words.map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(ours: &str, theirs: &str) -> Differences {
        let names = |list: &str| list.split(' ').map(String::from).collect::<Vec<_>>();
        Differences::between(&names(ours), &names(theirs), |_, _| true)
    }

    #[test]
    fn spelling_makes_no_difference() {
        for (ours, theirs) in [
            ("smooth_scale1 y2", "smoothScale1Optional y2OutOptional"),
            ("x_out self", "xOut self_"),
            ("kv_cache x_out", "KVCacheRef x"),
            ("scale scale_out", "scale scaleOut"),
        ] {
            assert_eq!(between(ours, theirs), Differences::default(), "{ours}");
        }
    }

    #[test]
    fn a_swap_is_found_in_any_spelling() {
        for (ours, theirs, swapped) in [
            ("x sin cos", "x cosOptional sinOptional", &[1, 2][..]),
            ("y_out x_out", "xOut yOut", &[0, 1]),
            ("scale_out scale", "scale scaleOut", &[0, 1]),
            ("k v q", "q k v", &[0, 1, 2]),
        ] {
            assert_eq!(between(ours, theirs).swapped, swapped, "{ours}");
        }
    }

    #[test]
    fn names_that_only_shift_are_no_swap() {
        let expected = Differences {
            swapped: vec![],
            moved: vec![(0, 1), (1, 2)],
            renamed: vec![2],
        };
        assert_eq!(between("x1 x2 x3", "x0 x1 x2"), expected);
    }

    #[test]
    fn a_suffix_is_a_whole_word() {
        assert_eq!(between("layout", "lay").renamed, [0]);
        assert_eq!(between("out", "ref").renamed, [0]);
    }
}
