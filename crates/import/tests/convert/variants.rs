//! Entries that belong to one operator, or share a name.

use crate::{ids, import, read};

const FUNCTIONAL: (&str, &str) = (
    "f(Tensor x) -> Tensor",
    "y: {size: x, dtype: x}, exec: aclnnF",
);
const OUT: &str = "f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)";

#[test]
fn an_out_variant_folds_into_its_operator_wherever_it_stands() {
    let import = import(&[(OUT, "exec: aclnnF"), FUNCTIONAL]);
    assert_eq!(ids(&import), ["f"]);
    assert_eq!(import.specs[0].folded, ["f.out"]);
}

#[test]
fn one_that_makes_another_call_does_not() {
    for gen_opapi in ["exec: aclnnOther", "exec: 'aclnnF, out, x'"] {
        let import = import(&[FUNCTIONAL, (OUT, gen_opapi)]);
        assert_eq!(ids(&import), ["f", "f.out"]);
        assert!(import.specs[1].text.contains("out: mut tensor"));
    }
}

#[test]
fn one_on_its_own_allocates_if_it_says_all_about_its_result() {
    let text = |gen_opapi| import(&[(OUT, gen_opapi)]).specs.remove(0).text;
    assert!(text("out: {size: x, dtype: x}, exec: aclnnF").contains("out: dtype(x)[*shape(x)]"));
    assert!(text("out: {size: x, dtype: out}, exec: aclnnF").contains("out: mut tensor"));
}

#[test]
fn names_that_share_a_module_get_files_of_their_own() {
    let import = import(&[
        ("npu_f(Tensor x) -> Tensor", FUNCTIONAL.1),
        FUNCTIONAL,
        ("F(Tensor x) -> Tensor", FUNCTIONAL.1),
    ]);
    let files: Vec<_> = import.specs.iter().map(|spec| &spec.file_name).collect();
    assert_eq!(files, ["npu_f.yaml", "f.yaml"]);
    assert!(import.skipped[0].reason.contains("the Rust module `f`"));
}

#[test]
fn of_entries_with_one_name_the_newest_counts() {
    let with = |versions: [&str; 2]| {
        let (func, gen_opapi) = FUNCTIONAL;
        read(
            versions
                .map(|api| {
                    format!("- {{func: {func}, op_api: {api}, gen_opapi: {{{gen_opapi}}}}}\n")
                })
                .concat(),
        )
        .unwrap()
    };
    for versions in [
        ["[v2.10, newest]", "[v2.1, v2.9]"],
        ["v2.10", "v2.9"],
        ["'v2.1, v2.4'", "v2.3"],
    ] {
        let import = with(versions);
        assert_eq!((import.specs[0].line, import.skipped[0].line), (1, 2));
    }
    let tied = with(["all_version", "[v2.5, newest]"]);
    assert_eq!((tied.specs.len(), tied.skipped.len()), (0, 2));
}
