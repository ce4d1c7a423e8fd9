//! Sets of dtypes, and where an entry point departs from its operator.

use ascend_ops_spec::model::{ExprKind, Literal, Spec};

use crate::{assert_located, fault, read};

const SPEC: &str = "\
format: 2
name: total
doc: A sum.
types: {T: [floats, not f64]}
args:
  x: T[N]
  y: mut T[N]
  k: int
outputs: {out: 'T[]'}
reference: crate::total
aclnn:
  - name: aclnnTotal
    inherit: true
    params: {x: tensor, y: tensor, k: int64, out: tensor}
    types: {T|out: {all: [float8s], A2|950 since 9.0: [i8]}}
    casts: [out]
    reshapes: {out: any}
    idle: N == 0
    formats: {A2: nd}
";

fn limits(spec: &Spec) -> Vec<String> {
    let limits = spec.entries[0].dtype_limits.iter().map(|limit| {
        let choices = limit.choices.iter().map(|choice| match &choice.dtype.form {
            ExprKind::Literal(Literal::DType(dtype)) => format!("{dtype} on {}", choice.on),
            _ => choice.dtype.described().to_owned(),
        });
        format!(
            "{}: {}",
            limit.subject.described(),
            Vec::from_iter(choices).join(", ")
        )
    });
    limits.collect()
}

#[test]
fn a_variable_stands_for_its_arguments_and_a_set_for_its_dtypes() {
    let specs = read(&[("total.yaml", SPEC.as_bytes())]).unwrap();
    let dtypes = "f8e4m3 on any chip, f8e5m2 on any chip, i8 on A2, i8 on 950 since 9.0";
    assert_eq!(
        limits(&specs[0]),
        ["x", "y", "out"].map(|name| format!("{name}: {dtypes}"))
    );
}

#[test]
fn a_specs_own_name_wins_over_a_set() {
    let spec = SPEC.replace("reference:", "let: {float8s: f16}\nreference:");
    let specs = read(&[("total.yaml", spec.as_bytes())]).unwrap();
    assert!(limits(&specs[0])[0].starts_with("x: float8s, i8"));
}

#[test]
fn a_function_that_does_not_inherit_can_limit_its_parameters() {
    let (own, _) = SPEC.split_once("    casts:").unwrap();
    let own = own.replace("inherit: true", "inherit: false");
    let specs = read(&[("total.yaml", own.replace("T|out", "y|out").as_bytes())]).unwrap();
    let limits = limits(&specs[0]);
    assert!(limits.len() == 2 && limits[1].starts_with("out: f8e4m3"));
}

#[test]
fn a_mistake_is_located() {
    let mistakes = [
        ("not f64", "not ^i8", "a dtype that the list has before it"),
        ("[floats, not f64]", "^[f64, not f64]", "at least one dtype"),
        ("T|out", "^T|k", "but `k` is"),
        ("T|out", "^T|outt", "found `outt`"),
        ("casts: [out]", "casts: [^y]", "not changed in place"),
        ("{out: any}", "{out: ^all}", "`single` or `any`"),
        ("N == 0", "^N", "expected bool"),
        ("N == 0", "'[^1, i for i in N] == []'", "one item in a list"),
        ("x: T[N]", "^x: {is: 'T[N]', mixed: true}", "only on a list"),
        ("{A2: nd}", "{A2: ^nz}", "`plain`"),
    ];
    assert_located(SPEC, &mistakes);
    let (.., message) = fault(&SPEC.replace("inherit: true", "inherit: false"));
    assert_eq!(message, "expected `casts` only with `inherit`");
}

#[test]
fn a_limit_on_a_let_knows_the_arguments_behind_it() {
    let spec = SPEC
        .replace("reference:", "let: {wide: 'promote(T, f32)'}\nreference:")
        .replace("T|out", "wide|both|out")
        .replace(
            "    casts:",
            "    let: {both: 'promote(dtype(y), wide)'}\n    casts:",
        );
    let specs = read(&[("total.yaml", spec.as_bytes())]).unwrap();
    let limits = specs[0].entries[0].dtype_limits.iter();
    let operands: Vec<_> = limits.map(|limit| limit.operands.join(" ")).collect();
    assert_eq!(operands, ["x", "x y", ""]);
}
