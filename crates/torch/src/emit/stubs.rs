//! An operator's typed Python signature and its docstring, laid out as `ruff format` leaves them.

use std::fmt::Write;

use ascend_ops::op::{Kind, Operator, Param};

use super::expr::{escaped, joined};
use super::signature::{argument, parameter_list, results, slot};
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
        SlotKind::Int if param.kind == Kind::DType => "torch.dtype | int",
        SlotKind::Int => "int",
        SlotKind::Ints => "Sequence[int]",
        SlotKind::Float => "float",
        SlotKind::Floats => "Sequence[float]",
        SlotKind::Bool => "bool",
        SlotKind::Bools => "Sequence[bool]",
        SlotKind::Str => "str",
    };
    let default = param.default.map(argument);
    let default = default.map_or(String::new(), |value| format!(" = {value}"));
    format!(
        "{}: {kind}{}{default}",
        identifier(param.name),
        or_none(param.optional)
    )
}

/// A Python signature without the name.
pub(super) fn annotated(operator: &Operator) -> String {
    let parameters = parameter_list(operator, |_, param| declaration(param)).join(",\n    ");
    let result = |position: usize| match operator.outputs.get(position) {
        Some(output) if output.is_list => "list[Tensor]".to_owned(),
        Some(output) => format!("Tensor{}", or_none(output.may_be_absent)),
        None => "int".to_owned(),
    };
    let results: Vec<_> = results(operator).into_iter().map(result).collect();
    let results = match &results[..] {
        [] => "None".to_owned(),
        [only] => only.clone(),
        _ => format!("tuple[{}]", joined(results)),
    };
    format!("(\n    {parameters},\n) -> {results}")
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

pub(super) fn docstring(operator: &Operator) -> String {
    let entry = |name: &str, declared: &str, doc: &str| {
        let line = format!("{name} ({declared}): {doc}");
        wrapped(line.trim_end_matches([':', ' ']), 4, 8)
    };
    let mut lines: Vec<_> = operator
        .doc
        .split("\n\n")
        .map(|text| wrapped(text, 0, 0) + "\n")
        .collect();
    lines.push("Args:".to_owned());
    for param in operator.args {
        let doc = if param.lacked {
            "Not supported: it must keep its default."
        } else {
            param.doc
        };
        lines.push(entry(param.name, param.declared, doc));
    }
    let results = results(operator);
    if !results.is_empty() {
        lines.push("\nReturns:".to_owned());
    }
    for position in results {
        lines.push(match operator.outputs.get(position) {
            Some(output) => entry(output.name, output.declared, output.doc),
            None => {
                let int = &operator.model().int_outputs[position - operator.outputs.len()];
                entry(&int.name, "int", &int.doc)
            }
        });
    }
    lines.join("\n")
}

/// A `.pyi` file for the operators.
pub(crate) fn stub_file(operators: &[&Operator]) -> String {
    let mut file =
        "# Generated from the operators' specs.\n\nfrom collections.abc import Sequence\n\
        from typing import overload\n\nimport torch\nfrom torch import Tensor\n"
            .to_owned();
    let mut sorted = operators.to_vec();
    sorted.sort_by_key(|operator| operator.name);
    for operator in sorted {
        let is_namesake = |other: &&&Operator| other.name == operator.name;
        let overloads = operators.iter().filter(is_namesake).count();
        let doc: Vec<_> = docstring(operator).lines().map(escaped).collect();
        _ = write!(
            file,
            "\n{}def {}{}:\n    \"\"\"{}\n    \"\"\"\n",
            if overloads > 1 { "@overload\n" } else { "" },
            identifier(operator.name),
            annotated(operator),
            doc.join("\n    ").replace("\n    \n", "\n\n"),
        );
    }
    file
}
