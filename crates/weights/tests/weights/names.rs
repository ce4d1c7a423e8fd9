//! Wrappers, prefixes, and names that are left out.

use ascend_ops_weights::Report;

use crate::dense::Dense;
use crate::support::{NONE, Sides, Stored, verdicts, whole};

/// Tensors that count up from their position, so that no two are equal.
fn tensors(names: &[&str]) -> Vec<Stored> {
    let numbered = names.iter().zip(1..);
    numbered
        .map(|(name, first)| whole(name, &Dense::counting(&[2], first)))
        .collect()
}

fn verify(reference: &[&str], model: &[&str], conversions: &str) -> Report {
    Sides::of(&tensors(reference), &tensors(model)).verify(conversions)
}

#[test]
fn wrappers_are_seen_through_on_either_side() {
    for wrapped in [
        "_orig_mod.layers.0.w",
        "module.layers.0.w",
        "_orig_mod.module.module.layers.0.w",
        "layers.0._checkpoint_wrapped_module._orig_mod.w",
        "_fsdp_wrapped_module.layers.0.module.w",
    ] {
        assert!(
            verify(&["layers.0.w"], &[wrapped], NONE).passed,
            "{wrapped}"
        );
        assert!(
            verify(&[wrapped], &["layers.0.w"], NONE).passed,
            "{wrapped}"
        );
    }
    let exchanged = verify(&["a", "b"], &["module.b", "module.a"], NONE);
    assert_eq!(verdicts(&exchanged), ["MISMATCH a", "MISMATCH b"]);
}

#[test]
fn a_submodule_named_module_is_no_wrapper() {
    let names = ["a.w", "a.module.w"];
    assert!(verify(&names, &names, NONE).passed);
    assert!(verify(&names, &["module.a.w", "module.a.module.w"], NONE).passed);
    assert_eq!(
        verdicts(&verify(&names, &["a.w"], NONE))[0],
        "INCOMPLETE a.module.w"
    );
    assert!(!verify(&["module.w", "_orig_mod.w"], &["w"], NONE).passed);
}

#[test]
fn conversions_apply_with_or_without_the_wrapper() {
    for conversions in [
        "ignore: cache",
        "{rules: [{from: '*', to: 'module.*'}], ignore: module.cache}",
    ] {
        let report = verify(&["w"], &["module.w", "module.cache"], conversions);
        assert!(report.passed && report.warnings.is_empty(), "{report}");
    }
    assert!(verify(&["w"], &["w", "module.w"], "ignore: module.*").passed);
}

#[test]
fn a_differing_prefix_is_named_with_a_rule_that_mends_it() {
    let bare = ["h.0.weight", "h.1.weight", "norm.weight"];
    let prefixed = ["model.h.0.weight", "model.h.1.weight", "model.norm.weight"];
    let other = [
        "decoder.h.0.weight",
        "decoder.h.1.weight",
        "decoder.norm.weight",
    ];
    for (reference, model, phrase) in [
        (bare, prefixed, r#""model." instead of """#),
        (prefixed, bare, r#""" instead of "model.""#),
        (prefixed, other, r#""decoder." instead of "model.""#),
    ] {
        let report = verify(&reference, &model, NONE);
        assert!(
            !report.passed && report.to_string().contains(phrase),
            "{report}"
        );
        let (_, rule) = report.warnings[0].split_once("end the rules with").unwrap();
        assert!(verify(&reference, &model, &format!("rules: [{rule}]")).passed);
    }
    assert!(verify(&["a.weight"], &["a.bias"], NONE).warnings.is_empty());
}

#[test]
fn a_pattern_that_matches_nothing_gets_a_warning() {
    let conversions = "
        ignore: [old, 'o*', '*.<n>.cache', typo, '*.1.typo', layers.<n>, '*z']
        sharded: [{names: gone, dim: 0}]";
    let report = verify(&["w", "old"], &["w", "layers.1.cache"], conversions);
    assert!(report.passed);
    assert_eq!(
        report.warnings,
        [
            "ignore: no tensor is named typo",
            "ignore: no tensor is named *.1.typo",
            "ignore: no tensor is named layers.<n>",
            "ignore: no tensor is named *z",
            "sharded: no tensor is named gone",
        ]
    );
    assert!(
        report
            .to_string()
            .contains("warning:    ignore: no tensor is named typo")
    );
}
