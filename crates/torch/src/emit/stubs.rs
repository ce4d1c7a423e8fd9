//! An operator's typed Python signature and its docstring, laid out as `ruff format` leaves them.

use std::fmt::Write;

use ascend_ops_spec::model::{Kind, Param, Spec};

use super::expr::{escaped, joined};
use super::signature::{default, parameter_list, slot};
use crate::abi::SlotKind;

/// The widest line of a docstring, which leaves room for its indent and quotes.
const WIDTH: usize = 88;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";

/// A name that Python can declare.
fn identifier(name: &str) -> String {
    let reserved = KEYWORDS.split(' ').any(|keyword| keyword == name);
    format!("{name}{}", if reserved { "_" } else { "" })
}

fn or_none(optional: bool) -> &'static str {
    if optional { " | None" } else { "" }
}

fn declaration(param: &Param) -> String {
    let kind = match slot(param).kind {
        SlotKind::Tensor => "Tensor",
        SlotKind::Tensors => "Sequence[Tensor]",
        SlotKind::Int if param.ty.kind == Kind::DType => "torch.dtype | int",
        SlotKind::Int => "int",
        SlotKind::Ints => "Sequence[int]",
        SlotKind::Float => "float",
        SlotKind::Floats => "Sequence[float]",
        SlotKind::Bool => "bool",
        SlotKind::Bools => "Sequence[bool]",
        SlotKind::Str => "str",
    };
    let default = default(param).map_or(String::new(), |value| format!(" = {value}"));
    format!(
        "{}: {kind}{}{default}",
        identifier(&param.name),
        or_none(param.ty.optional)
    )
}

/// A Python signature without the name.
pub(super) fn annotated(spec: &Spec) -> String {
    let parameters = parameter_list(spec, |_, param| declaration(param)).join(",\n    ");
    let returns = joined(
        spec.outputs
            .iter()
            .map(|o| format!("Tensor{}", or_none(o.may_be_absent()))),
    );
    match spec.outputs.len() {
        1 => format!("(\n    {parameters},\n) -> {returns}"),
        _ => format!("(\n    {parameters},\n) -> tuple[{returns}]"),
    }
}

/// `paragraph` in lines, the first with one indent and the rest with another.
fn wrapped(paragraph: &str, first: usize, rest: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            Some(_) => lines.push(" ".repeat(rest) + word),
            None => lines.push(" ".repeat(first) + word),
        }
    }
    lines.join("\n")
}

pub(super) fn docstring(spec: &Spec) -> String {
    let entry = |name: &str, declared: &str, doc: &str| {
        let line = format!("{name} ({declared}): {doc}");
        wrapped(line.trim_end_matches([':', ' ']), 4, 8)
    };
    let mut lines: Vec<_> = spec
        .doc
        .split("\n\n")
        .map(|text| wrapped(text, 0, 0) + "\n")
        .collect();
    lines.push("Args:".to_owned());
    for param in &spec.scope.params {
        let doc = if param.lacked {
            "Not supported: it must keep its default."
        } else {
            &param.doc
        };
        lines.push(entry(&param.name, &param.declared, doc));
    }
    lines.push("\nReturns:".to_owned());
    lines.extend(
        spec.outputs
            .iter()
            .map(|o| entry(&o.name, &o.declared, &o.doc)),
    );
    lines.join("\n")
}

/// A `.pyi` file for the operators.
pub(crate) fn stub_file(specs: &[Spec]) -> String {
    let mut file =
        "# Generated from the operators' specs.\n\nfrom collections.abc import Sequence\n\
        from typing import overload\n\nimport torch\nfrom torch import Tensor\n"
            .to_owned();
    let mut sorted: Vec<_> = specs.iter().collect();
    sorted.sort_by_key(|spec| &spec.name);
    for spec in sorted {
        let overloads = specs.iter().filter(|other| other.name == spec.name).count();
        let doc: Vec<_> = docstring(spec).lines().map(escaped).collect();
        _ = write!(
            file,
            "\n{}def {}{}:\n    \"\"\"{}\n    \"\"\"\n",
            if overloads > 1 { "@overload\n" } else { "" },
            identifier(&spec.name),
            annotated(spec),
            doc.join("\n    ").replace("\n    \n", "\n\n"),
        );
    }
    file
}
