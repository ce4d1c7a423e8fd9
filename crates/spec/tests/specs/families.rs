//! What a family expands to, and where its mistakes are reported.

use std::path::Path;

use ascend_ops_spec::model::{Spec, Step};
use ascend_ops_spec::{parse, parse_file};

use crate::{assert_located, fault};

const FAMILY: &str = "\
format: 2
doc: A sum.
types: {T: [i32, f32], U: [i32, f32]}
args:
  self: T[...]
  other: {is: 'U[...]', doc: What is added.}
keywords:
  alpha: scalar = 1
require:
  - {that: common != bool, else: no flags}
elementwise:
  function: crate::add
  aclnn: {chips: [A2], strided: {since 9.0: [out]}}
  forms:
    add.Tensor: aclnnAdd
    add_.Scalar: {scalars: [other], aclnn: aclnnInplaceAdds}
    _foreach_add.List: {lacks: [alpha], aclnn: aclnnForeachAddList}
    __add__:
samples: {vary: {alpha: [1, 1e-7]}}
";

fn forms(text: &str) -> Vec<Spec> {
    parse_file(Path::new("add.yaml"), text).unwrap()
}

#[test]
fn each_form_has_its_name_module_and_prototype() {
    let describe = |spec: &Spec| {
        let prototypes = spec.entries.iter().map(|entry| {
            let params = entry.scope.params.iter();
            let params = params.map(|param| format!("{}: {}", param.name, param.declared));
            format!(" {}({})", entry.name, params.collect::<Vec<_>>().join(", "))
        });
        let prototypes: String = prototypes.collect();
        format!("{} {}{prototypes}", spec.id(), spec.module)
    };
    assert_eq!(
        forms(FAMILY).iter().map(describe).collect::<Vec<_>>(),
        [
            "add.Tensor add_tensor aclnnAdd(self: tensor, other: tensor, alpha: scalar, out: tensor)",
            "add_.Scalar add_scalar_in_place aclnnInplaceAdds(self: tensor, other: scalar, alpha: scalar)",
            "_foreach_add.List foreach_add_list aclnnForeachAddList(self: tensor[], other: tensor[], out: tensor[])",
            "__add__ add",
        ]
    );
}

#[test]
fn a_family_may_have_its_own_rule_of_promotion() {
    for form in forms(&FAMILY.replace("require:", "let: {common: T}\nrequire:")) {
        let rule = form.scope.definition("common");
        assert!(matches!(rule, Some(Step::Let { value, .. }) if value.name() == Some("T")));
    }
}

/// The library parses a form's source again, and must find the spec that its code came from.
#[test]
fn the_source_of_a_form_means_what_was_checked() {
    let without_places = |spec: &Spec| {
        let text = format!("{spec:?}");
        let parts = text.split("Location { line: ");
        let after_place = |part: &str| part.split_once('}').unwrap_or(("", part)).1.to_owned();
        parts.map(after_place).collect::<String>()
    };
    let long = "word  ".repeat(40);
    for text in [
        "plain",
        "null",
        "~",
        "True",
        "y",
        "007",
        "0x1f",
        "1e3",
        "1_000",
        ".nan",
        "9.10",
        "*x",
        "- a",
        "a: b # c",
        "'\"\\",
        " a\n\n  b\n",
        "a\r\nb\tc",
        "é\u{85}\u{2028}\u{7}",
        "",
        &long,
    ] {
        let quoted = serde_json::to_string(text).unwrap();
        let quoted = quoted.replace('\u{85}', "\\N").replace('\u{2028}', "\\L");
        let family = FAMILY
            .replace("A sum.", &quoted)
            .replace("no flags", &quoted);
        for form in forms(&family) {
            assert_eq!(form.doc, text.trim());
            let again = parse(&form.file, &form.source).unwrap();
            assert_eq!(without_places(&again), without_places(&form), "{text:?}");
        }
    }
}

#[test]
fn a_mistake_is_located_in_the_familys_file() {
    let mistakes = [
        ("format: 2", "^format: 1", "`format: 2`"),
        ("format: 2", "format: ^3", "later ascend-ops"),
        ("doc: A sum.", "doc: A sum.\n^name: add", "the key `name`"),
        ("[i32, f32]", "[i32, ^f33]", "found `f33`"),
        ("[i32, f32]", "[i32, ^c64]", "a real dtype"),
        ("self: T[...]", "self: ^V[...]", "found `V[...]`"),
        ("self: T[...]", "self: ^c128[...]", "a real dtype"),
        ("self: T[...]", "self: ^T[N]", "an operand such as `T[...]`"),
        ("self: T[...]", "self: ^T[...]?", "an operand such as"),
        ("self: T[...]", "self: ^mut T[...]", "an operand such as"),
        ("self: T[...]", "^sizes: T[...]", "which the family defines"),
        ("scalar = 1", "scalar = ^[1]", "a constant"),
        ("common != bool", "^comon != bool", "found `comon`"),
        (
            "common != bool",
            "^rank(other) > 0",
            "(in the form `add_.Scalar`)",
        ),
        ("crate::add", "^add x", "path of a Rust function"),
        (
            "crate::add",
            "crate::add\n  promotion: ^float",
            "`int_to_float`",
        ),
        ("[A2]", "[^A4]", "`A2`"),
        ("[out]", "[^other]", "expected an output"),
        ("chips: [A2]", "types: {^V: [f32]}", "`V`"),
        ("aclnnAdd\n", "^aclnnAddGetWorkspaceSize\n", "second phase"),
        ("add.Tensor", "^add.3d", "found `3d`"),
        ("[other]", "[^alpha]", "expected `self` or `other`"),
        (
            "scalars: [other]",
            "scalar_lists: [^other]",
            "only in a form on lists",
        ),
        (
            "crate::add",
            "crate::add\n  cpu: ^add(x)",
            "path of a Rust function",
        ),
        (
            "crate::add",
            "crate::add\n  constants: [^common]",
            "expected scalar",
        ),
        ("[alpha]", "[^other]", "expected `alpha`"),
        (
            "add_.Scalar: {scalars: [other]",
            "^add_.Scalar: {scalars: [self]",
            "to change in place",
        ),
        (
            "add_.Scalar: {scalars: [other]",
            "^add.Both: {scalars: [self, other]",
            "1 to 3 operands",
        ),
        (
            "    __add__:",
            "    ^add.tensor:",
            "Rust module `add_tensor`",
        ),
        ("    __add__:", "    ^add_.Tensor: aclnnAdd", "the C types"),
        ("{alpha: [1,", "{^beta: [1,", "found `beta`"),
        ("{vary:", "{^sizes: [], vary:", "the key `sizes`"),
    ];
    assert_located(FAMILY, &mistakes);
}

#[test]
fn the_number_of_forms_is_limited() {
    let many: String = (0..29)
        .map(|index| format!("    add.v{index}:\n"))
        .collect();
    let (.., message) = fault(&FAMILY.replace("samples:", &format!("{many}samples:")));
    assert_eq!(message, "expected 1 to 32 forms");
}

#[test]
fn no_cut_or_changed_family_panics() {
    let changed = (0..FAMILY.len()).flat_map(|at| {
        let inserted = ["é", "_", "[", ".", "{", " ", "'"][at % 7];
        let before = &FAMILY[..at];
        let after = &FAMILY[at + 1..];
        [before.to_owned(), format!("{before}{inserted}{after}")]
    });
    let mut refused = 0;
    for text in changed {
        match parse_file(Path::new("add.yaml"), &text) {
            Ok(forms) => forms
                .iter()
                .for_each(|form| drop(parse(&form.file, &form.source).unwrap())),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 500, "only {refused} were refused");
}
