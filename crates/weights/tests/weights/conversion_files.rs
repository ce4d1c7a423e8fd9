//! The YAML file of conversions, and its mistakes.

use std::fs;

use ascend_ops_weights::Conversions;
use safetensors::Dtype;

use crate::dense::Dense;
use crate::support::{Sides, raw, whole};

const VERSION_1: &str = include_str!("conversions-v1.yaml");

fn tensor(name: &str, shape: &[u64], values: &[f32]) -> crate::support::Stored {
    whole(
        name,
        &Dense {
            shape: shape.to_vec(),
            values: values.to_vec(),
        },
    )
}

fn sample() -> Sides {
    let mut reference = vec![
        whole("fused", &Dense::counting(&[4, 2], 1)),
        tensor("layers.7.q", &[2], &[1.0, 2.0]),
        tensor("layers.7.k", &[1], &[3.0]),
        tensor("layers.7.inv_freq", &[1], &[f32::NAN]),
        raw("norm", Dtype::I8, &[2], vec![3, 4]),
    ];
    // With twelve experts, the order of their names is not that of their numbers.
    reference.extend(
        (0..12).map(|n| whole(&format!("experts.{n}.w"), &Dense::counting(&[1, 2], 2 * n))),
    );
    let model = [
        whole("experts.w", &Dense::counting(&[12, 2, 1], 0)),
        tensor("blocks.7.qk", &[4], &[1.0, 2.0, 3.0, 0.0]),
        tensor("first_column", &[6], &[0.0, 1.0, 3.0, 5.0, 7.0, 0.0]),
        tensor("half.0", &[1, 2], &[1.0, 0.0]),
        tensor("half.1", &[1, 2], &[2.0, 0.0]),
        tensor("row.0", &[2], &[3.0, 4.0]),
        tensor("row.1", &[2], &[5.0, 6.0]),
        tensor("row.2", &[2], &[7.0, 8.0]),
        tensor("norm", &[2], &[2.5, 3.0]),
        tensor("final_norm", &[2], &[2.5, 3.0]),
    ];
    Sides::of(&reference, &model)
}

#[test]
fn the_stored_sample_of_version_1_still_means_the_same() {
    let report = sample().verify(VERSION_1);
    assert!(report.passed, "{report}");
    assert_eq!(
        (
            report.summary.counts.elements,
            report.summary.dtype_cast_tensors
        ),
        (48, 0)
    );
}

#[test]
fn a_file_may_be_saved_as_editors_save_it() {
    let sides = sample();
    let windows = format!("\u{feff}\n{VERSION_1}\n\n").replace('\n', "\r\n");
    assert!(sides.verify(&windows.replace("f32", "Float32")).passed);

    let path = sides.path("utf16.yaml");
    fs::write(
        &path,
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert!(
        Conversions::read(&path)
            .unwrap_err()
            .to_string()
            .contains("utf16.yaml: save it as UTF-8")
    );
}

#[test]
fn a_malformed_file_is_refused_with_its_place() {
    let sides = sample();
    sides.assert_refused(
        "version: 2\nnew_key: 1",
        &["reads version 1", "has version 2"],
    );
    sides.assert_refused("rules:\n- from: norm\n  too: x", &["too", "line 3"]);
    sides.assert_refused(
        "rules:\n- from: norm\n  steps: [flip: 0]",
        &["flip", "concat", "line 3"],
    );
    sides.assert_refused(
        "rules:\n- from: norm\n  steps: [pad: {dim: 0, end: 1}]",
        &["end", "line 3"],
    );
    sides.assert_refused(
        "rules:\n- from: norm\n  steps:\n  - cast: f32\n    scale: 2",
        &["line"],
    );
    sides.assert_refused("rules:\n- from: a.{n}.b", &["angle brackets", "line 2"]);
    sides.assert_refused("rules:\n- from: a.<n.b", &["expected a placeholder"]);
    sides.assert_refused("# nothing yet", &["it is empty"]);
    sides.assert_refused(
        "ignore:\n- *.bias",
        &["line 2", "`- *.bias`", "needs quotes"],
    );
    sides.assert_refused("ignore: a\nignore: b", &["duplicate"]);
    sides.assert_refused(&format!("rules: {}", "[".repeat(100_000)), &["conversions"]);
}

#[test]
fn a_mistake_is_explained_without_the_parsers_words() {
    let step = |step: &str| format!("rules: [{{from: w, steps: [{step}]}}]");
    let mut unexplained = Vec::new();
    for (text, phrase) in [
        (
            "version: 1\n---\nignore: a".into(),
            "several YAML documents",
        ),
        ("just text".into(), "expected keys with values"),
        ("- from: a".into(), "expected keys with values"),
        ("version: one".into(), "expected a whole number"),
        ("rules: {from: a}".into(), "expected a list"),
        ("rules: [{to: a}]".into(), "the key `from` is missing"),
        ("rules: [{from: {a: b}}]".into(), "expected a tensor name"),
        (
            "rules: [{from: a, keep: yes}]".into(),
            "expected true or false",
        ),
        (
            "rule: []".into(),
            "the key `rule` is not one of version, rules",
        ),
        ("tied: [a, b]".into(), "expected a list"),
        ("ignore: [a, [b]]".into(), "expected a single value"),
        ("ignore: [a, ~]".into(), "a value is missing"),
        ("ignore: [a, *b]".into(), "needs quotes"),
        (step("concat: x"), "expected a whole number"),
        (step("concat"), "is missing"),
        (step("pad"), "is missing"),
        (step("permute: 1"), "expected a list"),
        (step("scale: half"), "expected a number"),
        (step("pad: 3"), "expected keys with values"),
        (step("pad: {dim: 0, after: -1}"), "not negative"),
        (
            step("pad: {dim: 0, after: 1, mode: wrap}"),
            "`wrap` is not one of constant, replicate",
        ),
        (step("{cast: f32, scale: 2}"), "an item of its own"),
        (step("[concat, 0]"), "a step such as"),
    ] {
        let message = Conversions::from_yaml(&text).unwrap_err().to_string();
        if !message.contains(phrase) {
            unexplained.push(format!("{text}: {message}"));
        }
    }
    assert!(unexplained.is_empty(), "{unexplained:#?}");
}

#[test]
fn a_rule_that_cannot_be_followed_is_an_error() {
    let sides = sample();
    sides.save(
        "reference/b",
        &[tensor("gap.0", &[], &[0.0]), tensor("gap.2", &[], &[0.0])],
    );
    for (rule, phrase) in [
        ("from: nothing.<n>", "no tensor is named nothing.<n>"),
        (
            "from: [layers.<n>.q, layers.<n>.v], to: x<n>",
            "layers.7.v is missing",
        ),
        ("from: [layers.<n>.q, norm], to: x", "the same placeholders"),
        ("from: [], to: x", "is empty"),
        ("from: layers.*, to: x", "same number of *"),
        (
            "from: gap.<n>, to: x, steps: [stack: 0]",
            "goes from 0 to 2",
        ),
        (
            "from: experts.<n>.w, to: x",
            "give 12 tensors, but to names 1",
        ),
        ("from: norm, to: fused", "already a tensor named fused"),
        (
            "from: [norm, fused], to: x, steps: [concat: 0]",
            "cannot be joined",
        ),
        ("from: [norm, fused], to: x, steps: [stack: 0]", "differ"),
        (
            "from: [norm, layers.7.q], to: x, steps: [concat: 0, scale: 2]",
            "several dtypes",
        ),
        ("from: norm, steps: [scale: 2]", "cast it to a float type"),
    ] {
        sides.assert_refused(&format!("rules: [{{{rule}}}]"), &["rule 1", phrase]);
    }
    for (steps, phrase) in [
        ("permute: [0, 0]", "each dimension"),
        ("concat: 2", "has no dimension 2"),
        ("reshape: [3, -1]", "cannot become"),
        ("reshape: [-1, -1]", "one -1"),
        ("split: {dim: 0, sizes: [1, 1]}", "add up to 4"),
        ("split: {dim: 0, parts: 0}", "0 equal parts"),
        ("slice: {dim: 0, step: -1}", "cannot be tracked"),
        ("slice: {dim: 0, stop: 5}", "not a range"),
        ("pad: {dim: 0, size: 3}", "already more than 3"),
        ("pad: {dim: 0, after: 18446744073709551615}", "2^44"),
        ("pad: {dim: 0, after: 1}, shift: 1", "padding must stay +0"),
        ("pad: {dim: 0, after: 1}, scale: -1", "padding must stay +0"),
        (
            "pad: {dim: 0, after: 1000000000, mode: replicate}",
            "cannot be tracked",
        ),
        (
            "slice: {dim: 0, stop: 0}, pad: {dim: 0, after: 1, mode: replicate}",
            "no edge",
        ),
        ("cast: complex64", "is not one of"),
        (
            "pad: {dim: 0, size: 1000000000}, unstack: 0",
            "cannot be tracked",
        ),
    ] {
        sides.assert_refused(
            &format!("rules: [{{from: fused, steps: [{steps}]}}]"),
            &["rule 1", "of fused", phrase],
        );
    }
    let doubling = "{from: [norm, norm], to: norm, steps: [concat: 0]}, ".repeat(40);
    sides.assert_refused(
        &format!("rules: [{doubling}]"),
        &["rule 17", "cannot be tracked"],
    );
    sides.assert_refused("tied: [[norm, fused]]", &["tied", "has the shape [4, 2]"]);
    sides.assert_refused("tied: [[x, y]]", &["no tensor is named x or y"]);
}

#[test]
fn a_rule_can_exchange_names_and_stars_take_any_text() {
    let one = Dense::counting(&[2], 1);
    let two = Dense::counting(&[2], 5);
    let sides = Sides::of(
        &[whole("é.x.1.k.v", &one), whole("é.x.1.k.k", &two)],
        &[whole("1.k/é.x.k", &one), whole("1.k/é.x.v", &two)],
    );
    assert!(
        sides
            .verify("rules: [{from: ['*.<n>.k.k', '*.<n>.k.v'], to: [<n>.k/*.v, <n>.k/*.k]}]")
            .passed
    );
}
