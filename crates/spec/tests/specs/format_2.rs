//! The keys that came with format 2, and what it refuses.

use crate::{assert_located, read};

const SPEC: &str = r#"format: 2
name: turn
doc: Turns each row.
args:
  x: f32[M, D]
  parts: f32[K[i]] for i in n
  total: mut f32[D]
keywords:
  mode: str = "half"
  steps: int = 1
require:
  - {that: 'mode in ["half", "quarter"]', else: no such mode}
outputs:
  y: f32[M, D]
  total: {returned: false}
  count: int = M * n
reference: crate::turn
aclnn:
  - name: aclnnTurn
    params:
      x: tensor
      parts: tensor[]
      total: tensor
      mode: {is: int64, map: {half: 0, quarter: 1}}
      steps: int64
      y: tensor
"#;

#[test]
fn a_binding_that_cannot_be_undone_is_an_error() {
    let phrase = "the argument `steps` from the C value `twice`";
    assert_located(
        SPEC,
        &[("steps: int64", "twice: int64 = ^steps * 2", phrase)],
    );
}

#[test]
fn an_argument_that_c_never_gets_is_an_error_unless_the_entry_accounts_for_it() {
    let spec = SPEC.replace("      steps: int64\n", "");
    let omitting = spec.replace("    params:", "    omits: [steps]\n    params:");
    let mistakes = [
        (
            "omits: [steps]\n    params:\n      x:",
            "params:\n      ^x:",
            "a C parameter for `steps`",
        ),
        ("[steps]", "[steps, ^mode]", "found `mode`"),
    ];
    assert_located(&omitting, &mistakes);
    for key in ["omits: [steps]", "when: steps == 1"] {
        let text = spec.replace("    params:", &format!("    {key}\n    params:"));
        read(&[("turn.yaml", text.as_bytes())]).unwrap();
    }
}

#[test]
fn in_format_1_such_a_binding_is_a_warning() {
    let text = SPEC.replace("steps: int64", "twice: int64 = steps * 2");
    let text = text.replace("format: 2", "format: 1");
    let specs = read(&[("turn.yaml", text.as_bytes())]).unwrap();
    let warnings: Vec<_> = specs[0].warnings().map(|each| each.to_string()).collect();
    let expected = "turn.yaml:25:22: expected a binding that the emulator can undo";
    assert!(
        matches!(&warnings[..], [only] if only.contains(expected)),
        "{warnings:?}"
    );
}

#[test]
fn elements_that_only_an_entry_point_checks_are_an_error() {
    let with_rule = |that: &str| {
        format!("    inherit: true\n    require: [{{that: '{that}', else: no}}]\n    params:")
    };
    let spec = SPEC.replace("x: tensor", "first: tensor = x");
    let phrase = "a rule on the elements of `x` under the operator's";
    let rules = ["min(^first) >= 0", "sorted(^x)"].map(with_rule);
    assert_located(
        &spec,
        &rules
            .each_ref()
            .map(|rule| ("    params:", rule.as_str(), phrase)),
    );

    let guarded = spec.replace("require:", "require:\n  - {that: min(x) >= 0, else: no}");
    let guarded = guarded.replace("    params:", &with_rule("min(first) >= 0"));
    read(&[("turn.yaml", guarded.as_bytes())]).unwrap();
}

#[test]
fn a_map_must_be_reversible() {
    let mistakes = [
        (
            "quarter: 1}",
            "^quarter: 0}",
            "each value once on either side",
        ),
        ("quarter: 1}", "quarter: ^true}", "constant of type int"),
        ("{half: 0, quarter: 1}", "^{}", "at least one pair"),
        ("is: int64, map", "is: int64 = ^x, map", "`mode` or `steps`"),
        (
            "steps: int64",
            "steps: {is: int64, map: {1: 5, ^'01': 6}}",
            "each value once on either side",
        ),
    ];
    assert_located(SPEC, &mistakes);
}

#[test]
fn a_misused_key_is_located() {
    let y = "y: f32[M, D]";
    let mistakes = [
        (y, "^y: {is: 'f32[M, D]', added: true}", "`else: none`"),
        (
            y,
            "y: {is: 'f32[M, D]', may_alias: [^parts]}",
            "expected `x`",
        ),
        (y, "y: {is: 'f32[M, D]', written: ^mode}", "expected int"),
        (y, "y: {is: 'f32[M, D]', ^returned: false}", "`returned`"),
        (y, "y: ^f32[D] if M > 1", "a last shape with no `if`"),
        (y, "y: f32[^K]", "`K[i]`"),
        ("int = M * n", "^int", "an int with its value"),
        ("M * n\n", "M * n\n  ^z: f32[D]\n", "tensors before"),
        (
            "total: mut f32[D]",
            "^total: {is: 'mut f32[D]', strided: true}",
            "only on tensors that are read",
        ),
        (
            "steps: int64",
            "^steps: {is: int64, any: true}",
            "a constant",
        ),
        (
            "crate::turn",
            "^{elementwise: crate::turn, dtype: f32, scalar_dtype: f32}",
            "one output",
        ),
    ];
    assert_located(SPEC, &mistakes);
}

#[test]
fn a_habit_from_python_gets_the_form_to_write() {
    let rule = r#"mode in ["half", "quarter"]"#;
    let mistakes = [
        (rule, "^0 < steps <= D", "`a < b and b < c`"),
        (
            rule,
            "all(numel(part) > 0 for part in ^parts)",
            "`for i in len(list)`",
        ),
        (rule, "^bias == None", "`not bias`"),
        ("i in n", "i in ^range(3)", "`for i in n`"),
        (r#"= "half""#, "= ^half", r#"`"half"`"#),
        ("y: f32[M, D]", "y: f32[^shape(x)]", "`*shape(x)`"),
        ("y: f32[M, D]", "^x: f32[M, D]", "`mut` on the argument `x`"),
    ];
    let spec = SPEC.replace("keywords:", "keywords:\n  bias: f32[D]?");
    let spec = spec.replace("steps: int64", "steps: int64\n      bias: tensor?");
    assert_located(&spec, &mistakes);
}

#[test]
fn a_list_cannot_alias_a_single_tensor() {
    let spec = SPEC.replace("f32[K[i]] for i in n", "f32[n]");
    let spec = spec.replace("parts: tensor[]", "parts: tensor");
    let list = "y: {is: 'f32[D] for i in M', may_alias: [^x]}";
    assert_located(&spec, &[("y: f32[M, D]", list, "is a list like `y`")]);
}

#[test]
fn an_argument_that_is_changed_is_returned_unless_the_spec_says_not() {
    let is_returned = |text: &str| {
        let spec = &read(&[("turn.yaml", text.as_bytes())]).unwrap()[0];
        spec.outputs[spec.output_position("total").unwrap()].returned
    };
    assert!(!is_returned(SPEC));
    assert!(is_returned(&SPEC.replace("returned: false", "doc: A sum.")));
}

#[test]
fn operators_that_share_a_c_function_agree_on_its_types() {
    let other = SPEC.replace("name: turn", "name: spin");
    let both = |other: &str| read(&[("a.yaml", SPEC.as_bytes()), ("b.yaml", other.as_bytes())]);
    both(&other).unwrap();
    let error = both(&other.replace("steps: int64", "steps: int32")).unwrap_err();
    let error = error.to_string();
    assert!(
        error.contains("b.yaml:2:7: expected `aclnnTurn`") && error.contains("a.yaml"),
        "{error}"
    );
}

#[test]
fn a_gradient_is_a_list_exactly_where_its_tensor_is() {
    const FORWARD: &str = "format: 2
name: split
doc: A list and a tensor, in and out.
args: {xs: 'f32[D] for i in n', w: 'f32[D]'}
outputs: {ys: 'f32[D] for i in n', z: 'f32[D]'}
reference: crate::split
backward:
  op: join
  args: {gs: grad(ys), g: grad(z)}
  gives: {xs: grad_xs, w: grad_w}
";
    const BACKWARD: &[u8] = b"format: 2
name: join
doc: The gradients.
args: {gs: 'f32[D] for i in n', g: 'f32[D]'}
outputs: {grad_w: 'f32[D]', grad_xs: 'f32[D] for i in n'}
reference: crate::join
";
    let link = |forward: &str| read(&[("a.yaml", forward.as_bytes()), ("b.yaml", BACKWARD)]);
    let specs = link(FORWARD).unwrap();
    let linked = specs[0].backward.as_ref().unwrap();
    assert_eq!(linked.gradients, [(0, 1), (1, 0)]);
    for (right, wrong, expected) in [
        ("g: grad(z)", "g: grad(ys)", "8:7: expected `args` to give"),
        ("gs: grad(ys)", "gs: z", "8:7: expected `args` to give"),
        ("xs: grad_xs", "xs: grad_w", "10:15: expected a list"),
        ("w: grad_w", "w: grad_xs", "10:27: expected a tensor"),
    ] {
        let error = link(&FORWARD.replace(right, wrong))
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("a.yaml:{expected}")), "{error}");
    }
}

#[test]
fn what_cannot_go_with_a_found_size_is_located() {
    const FINDS: &str = "format: 2
name: distinct
doc: The distinct rows, and how often each occurs.
args:
  x: f32[M, *row]
outputs:
  rows:
    is: f32[M, *row]
    bounded: true
  counts: {is: 'i64[M]', bounded: rows}
reference: crate::distinct
aclnn:
  - name: aclnnDistinct
    params:
      x: tensor
      rows: tensor
      counts: tensor
";
    let first = "is: f32[M, *row]\n    bounded: true";
    let passed = "x: tensor\n      rows: tensor";
    let mistakes = [
        ("bounded: rows", "bounded: ^x", "`rows`, found `x`"),
        ("bounded: true", "bounded: ^counts", "an earlier output"),
        (
            "bounded: rows",
            "bounded: ^rows, written: M",
            "no `written`",
        ),
        (
            "bounded: rows",
            "bounded: ^rows, may_alias: [x]",
            "no `may_alias`",
        ),
        (
            first,
            "is: f32[*row]\n    bounded: ^true",
            "starts with one axis",
        ),
        (
            first,
            "is: f32[]\n    bounded: ^true",
            "starts with one axis",
        ),
        (
            "counts: {is: 'i64[M]'",
            "^counts: {is: 'i64[M] for i in 2'",
            "on a list",
        ),
        (
            "reference:",
            "split: ^[M]\nreference:",
            "no `split`, since `rows`",
        ),
        (
            "reference:",
            "composed: ^crate::parts\nreference:",
            "no `composed`, since `rows`",
        ),
        (passed, "^x: tensor", "`rows` itself"),
        (
            passed,
            "^x: tensor\n      rows: tensor = view(rows, [numel(x)])",
            "`rows` itself",
        ),
    ];
    assert_located(FINDS, &mistakes);
}
