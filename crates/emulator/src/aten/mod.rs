//! The operators of ATen, PyTorch's own, that a test needs around the one under test.
//!
//! Each is a row of `table`: a prototype, and a function that checks the call and returns its
//! kernel. They are plain loops over exact numbers, rounded once into the output.

mod accessor;
mod checks;
mod elementwise;
mod kind;
mod reduce;
mod table;

pub(crate) use table::ENTRIES;

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_page_lists_exactly_these_operators() {
        let page = include_str!("../../../../docs/emulator-operators.md");
        let (_, section) = page.split_once("## ATen operators").unwrap();
        let rows = section
            .lines()
            .take_while(|line| !line.starts_with("## "))
            .filter(|line| line.starts_with('|'));
        let mut listed = BTreeSet::new();
        for row in rows {
            let parts: Vec<_> = row.split('`').skip(1).collect();
            for [name, after] in parts.as_chunks().0 {
                listed.insert(format!("aclnn{name}"));
                listed.extend(
                    after
                        .starts_with('†')
                        .then(|| format!("aclnnInplace{name}")),
                );
            }
        }
        assert_eq!(
            listed,
            super::ENTRIES
                .iter()
                .map(|entry| entry.name.into())
                .collect()
        );
    }
}
