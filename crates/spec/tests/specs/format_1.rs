//! What the generator says about wrong specs, and that it takes right ones however they are saved.

use std::fs;
use std::path::Path;

use ascend_ops_spec::model::Spec;
use ascend_ops_spec::{Error, read_folder};

use crate::{assert_located, fault, in_repository, read};

const SPEC: &str = "\
name: npu_scale
doc: Scales each row.
types: {T: [f16, bf16]}
args:
  x: T[*rows, D]
  gamma: T[D]
keywords:
  factor: float = 1.0
let:
  half: D / 2
require:
  - {that: D > 0, else: 'got {D}'}
outputs:
  y: T[*rows, half]
split: [rows]
aclnn:
  - name: aclnnScale
    chips: [A2]
    params:
      x: tensor
      gamma: tensor
      factor: double
      y: tensor
samples:
  sizes: [{rows: [2], D: 4}]
";

#[test]
fn a_mistake_is_located_and_says_what_was_expected() {
    let mistakes = [
        ("split:", "^splitt:", "`split`"),
        ("[f16, bf16]", "[f16, ^bf17]", "found `bf17`"),
        ("gamma: T[D]", "gamma: T[D^", "expected `,` or `]`"),
        ("gamma: T[D]", "gamma: ^tenser", "`tensor`"),
        ("gamma: T[D]", "^f16: T[D]", "no keyword or dtype"),
        (
            "gamma: T[D]",
            "gamma: T[*a, *^b]",
            "one group of unknown rank",
        ),
        ("T[D]", "T[*^some to D, D]", "`broadcasts(int[], int[])`"),
        ("T[D]", "T[*some to ^[1], D]", "the name of a group"),
        (
            "y: T[*rows, half]",
            "y: {is: 'T[*rows, D]', written: 1 if ^D}",
            "expected bool",
        ),
        ("float = 1.0", "float = ^true", "constant of type float"),
        ("D / 2", "^E / 2", "found `E`"),
        ("D / 2", "^rows / 2", "expected int, found int[]"),
        ("D / 2", "^half / 2", "depends on itself"),
        ("D / 2", "^floor(D)", "expected the function"),
        ("D / 2", "^rank(D)", "`rank(tensor)`"),
        ("D / 2", "D / ^99999999999999999999", "fits 64 bits"),
        ("half: D / 2", "^gamma: D / 2", "found `gamma` again"),
        ("that: D > 0", "that: ^D", "expected bool, found int"),
        ("'got {D}'", "'got {^Q}'", "found `Q`"),
        ("y: T[*rows, half]", "y: T[*rows, ^width]", "found `width`"),
        (
            "y: T[*rows, half]",
            "y: {is: 'T[*rows, D]', when: D > 1, else: ^[2]}",
            "placeholder",
        ),
        ("split: [rows]", "split: [^row]", "`rows`"),
        ("aclnnScale", "^aclnnScaleGetWorkspaceSize", "second phase"),
        ("[A2]", "[^A4]", "`A2`"),
        ("[A2]", "[^A2 since 9]", "as in `950 since 9.0 before 9.2`"),
        ("[A2]", "[^A2 from 9.1]", "found `A2 from 9.1`"),
        ("[A2]", "[^since 9.1 before 9.1]", "expected some release"),
        ("[A2]", "[A2]\n    strided: [^z]", "found `z`"),
        (
            "[A2]",
            "[A2]\n    strided: {since 9.0: [^x]}",
            "expected an output",
        ),
        (
            "[A2]",
            "[A2]\n    workarounds: [{on: [A2], when: D > 1, pass: ^{y: x}}]",
            "only to trade places",
        ),
        (
            "factor: double",
            "^factr: double",
            "what to pass for `factr`",
        ),
        ("factor: double", "factor: ^long", "`int64`"),
        (
            "x: tensor\n      gamma: tensor\n      factor: double\n      y: tensor",
            "^x: tensor",
            "a C parameter for `y`",
        ),
        ("[{rows: [2], D: 4}]", "[^{rows: [2]}]", "a value for `D`"),
        (
            "doc: Scales each row.",
            "doc: x\nformat: ^3",
            "later ascend-ops",
        ),
        (
            "doc: Scales each row.",
            "doc: x\nreference: ^f; evil",
            "path of a Rust function",
        ),
        (
            "doc: Scales each row.",
            "doc: x\nbackward: {op: ^npu_other, gives: {x: dx}}",
            "in the same folder",
        ),
        ("doc: Scales each row.", "doc: x\n^doc: y", "duplicate"),
    ];
    assert_located(SPEC, &mistakes);
}

#[test]
fn a_common_slip_gets_a_hint() {
    let mistakes = [
        ("[f16, bf16]", "[^float16, bf16]", "expected `f16`"),
        ("gamma: T[D]", "gamma: ^float16[D]", "expected `f16`"),
        ("y: T[*rows, half]", "y: ^bfloat16[D]", "expected `bf16`"),
        ("y: tensor", "^out: tensor", "as in `out: tensor = y`"),
        ("that: D > 0", "that: D in ^[0, 1]", "put quotes around"),
    ];
    assert_located(SPEC, &mistakes);
}

#[test]
fn the_error_reads_as_a_compilers_does() {
    let error = read(&[("scale.yaml", SPEC.replace("D / 2", "D /").as_bytes())]).unwrap_err();
    // A build script prints the `Debug` form.
    assert!(
        format!("{error:?}").contains("scale.yaml:10:12: expected a value"),
        "{error:?}"
    );
}

#[test]
fn a_spec_means_the_same_however_it_is_saved() {
    let meaning = |name: &str, text: &str| {
        let specs = read(&[
            (name, text.as_bytes()),
            (".#scale.yaml", b"an editor's lock"),
            ("notes.md", b""),
        ])
        .unwrap();
        let [spec] = &specs[..] else {
            panic!("expected one spec")
        };
        let names: Vec<_> = spec
            .scope
            .params
            .iter()
            .map(|param| (&param.name, param.ty, &param.default))
            .collect();
        format!(
            "{} {} {names:?} {:?} {}",
            spec.name,
            spec.doc,
            spec.entries[0].chips(),
            spec.scope.steps.len()
        )
    };
    let variants = [
        SPEC.replace('\n', "\r\n"),
        format!("\u{feff}{SPEC}"),
        SPEC.replace('\n', "  \n\n"),
        format!("---\n# A comment.\n{}", SPEC.trim_end()),
        SPEC.replace("f16, bf16", "F16, BF16")
            .replace("A2", "a2")
            .replace("float", "Float"),
    ];
    for variant in variants {
        assert_eq!(
            meaning("Scale.YML", &variant),
            meaning("scale.yaml", SPEC),
            "{variant:?}"
        );
    }
}

#[test]
fn limits_are_refused_by_name() {
    let nested =
        |open: &str, close: &str, depth| format!("{}D{}", open.repeat(depth), close.repeat(depth));
    let rules: String = (0..300).map(|index| format!("  v{index}: 1\n")).collect();
    let args: String = (0..70)
        .map(|index| format!("  k{index}: int = 1\n"))
        .collect();
    let too_much = [
        (SPEC.replace("D / 2", &nested("(", ")", 100)), "32"),
        (SPEC.replace("D / 2", &["D"; 100_000].join(" + ")), "400"),
        (
            SPEC.replace("D / 2", &nested("[", "]", 100_000)),
            "valid YAML",
        ),
        (
            SPEC.replace("let:\n", &format!("let:\n{rules}")),
            "at most 256",
        ),
        (
            SPEC.replace("keywords:\n", &format!("keywords:\n{args}")),
            "at most 64",
        ),
        (format!("{SPEC}#{}", "é".repeat(1 << 20)), "1 MiB"),
    ];
    for (text, expected) in too_much {
        let (.., message) = fault(&text);
        assert!(
            message.contains(expected),
            "expected `{expected}` in: {message}"
        );
    }
}

#[test]
fn a_folder_is_checked_as_a_whole() {
    let message = |result: Result<Vec<Spec>, Error>| result.unwrap_err().to_string();
    let twice = message(read(&[
        ("a.yaml", SPEC.as_bytes()),
        ("b.yaml", SPEC.as_bytes()),
    ]));
    assert!(
        twice.contains("b.yaml:1:7") && twice.contains("a.yaml"),
        "{twice}"
    );
    assert!(message(read(&[])).contains("no .yaml file"));
    assert!(message(read(&[("a.yaml", b"\xff\xfen\0")])).contains("UTF-8"));
    assert!(message(read(&[("a.yaml", b"")])).contains("a.yaml:1:1"));
    assert!(message(read_folder(Path::new("no/such/folder"))).contains("no/such/folder"));
}

#[test]
fn no_cut_or_changed_spec_panics() {
    let folder = in_repository("op_specs");
    let text = fs::read_to_string(folder.join("dynamic_quant.yaml")).unwrap();
    let places = (0..text.len()).step_by(19);
    let changed = places.flat_map(|at| {
        [
            text[..at].to_owned(),
            format!(
                "{}{}{}",
                &text[..at],
                ["é", "*", "[", "?", "{"][at % 5],
                &text[at + 1..]
            ),
        ]
    });
    let refused = changed
        .filter(|text| ascend_ops_spec::parse(Path::new("x.yaml"), text).is_err())
        .count();
    assert!(refused > 200, "only {refused} were refused");
}
