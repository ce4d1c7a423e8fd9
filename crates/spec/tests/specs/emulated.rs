//! Files of C functions for the emulator.

use ascend_ops_spec::model::{Python, Spec};
use ascend_ops_spec::parse_file;

fn parsed(functions: &str) -> Result<Vec<Spec>, String> {
    let text = format!("format: 2\ndoc: Functions.\nemulate:\n{functions}");
    parse_file("f.yaml".as_ref(), &text).map_err(|error| error.to_string())
}

#[test]
fn a_function_in_place_writes_its_first_parameter() {
    let specs = parsed(
        "  aclnnA: {params: {x: tensor, k: int64, out: out tensor}, types: {out: [f32]}, reference: x + k, in_place: aclnnB}
  aclnnC: {extends: aclnnA, params: {k: , y: mut tensor}}",
    );
    let described = |spec: &Spec| {
        let params = spec.scope.params.iter();
        let params = params.map(|it| format!("{}{}", it.name, ["", "!"][usize::from(it.mutated)]));
        let limited = spec.entries[0].dtype_limits[0].subject.name().unwrap();
        format!(
            "{}({}) {limited}",
            spec.name,
            Vec::from_iter(params).join(" ")
        )
    };
    let specs = specs.unwrap();
    assert_eq!(
        Vec::from_iter(specs.iter().map(described)),
        [
            "aclnnA(x k out!) out",
            "aclnnB(x! k) x",
            "aclnnC(x y! out!) out"
        ]
    );
    assert_eq!(specs[1].python(), Some(Python::Expression("(x + k)")));
}

#[test]
fn a_mistake_is_located_and_names_its_function() {
    for (keys, expected) in [
        (
            "params: {x: tensor}",
            "4:34: expected 1 to 16 parameters with",
        ),
        (
            "params: {x: out int64}",
            "4:42: expected `found` only on a tensor",
        ),
        (
            "params: {x: out tensor}, layouts: {x: [NZ]}",
            "found `NZ` (in `aclnnA`)",
        ),
        (
            "params: {x: out tensor}, in_place: aclnnB",
            "which does not come first",
        ),
        ("extends: aclnnB", "expected nothing, found `aclnnB`"),
    ] {
        let error = parsed(&format!("  aclnnA: {{reference: x, {keys}}}")).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
