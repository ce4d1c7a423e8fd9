//! The samples of a form. The family may say how to fill its tensors, and what numbers to try.

use super::form::{Form, Role};
use crate::error::Checked;
use crate::tree::{Map, list, text};
use crate::yaml::{Fields, Key, Node};

/// A shape for each tensor operand: alike, broadcast, with a rank of 0, and empty. The first is also
/// the result's, as a form that works in place needs.
const SHAPES: &[[&[u16]; 3]] = &[
    [&[3, 37], &[3, 37], &[3, 37]],
    [&[2, 3, 5], &[3, 1], &[5]],
    [&[7], &[], &[]],
    [&[], &[], &[]],
    [&[0, 4], &[4], &[1]],
];

/// Shapes that each widen the result.
const CROSSED: [&[u16]; 3] = [&[4, 1], &[2, 1, 5], &[4, 5]];

/// The shape of a list's first tensor, and a number for each tensor that it has.
const LISTS: &[(&[u16], &[&str])] = &[
    (&[2, 5], &["2", "1", "3"]),
    (&[37], &["1.5"]),
    (&[0, 4], &["1.5", "3"]),
    (&[], &["3", "2"]),
];

pub(super) fn samples(form: &Form<'_>) -> Checked<Map> {
    let written = form
        .family
        .root
        .read("samples", |node| node.fields(&["vary", "fill"]))?;
    let written = written.unwrap_or(Fields::none(form.at));
    let argument = |key: &Key| form.args.iter().find(|arg| arg.name() == key.name);

    let mut vary = Map::new(form.at);
    for scalar in form
        .args
        .iter()
        .filter(|arg| matches!(arg.role, Role::Scalar(_)))
    {
        let numbers = ["2", "0.5"].map(|number| text(form.at, number));
        vary.insert(scalar.key, list(form.at, numbers));
    }
    // What concerns other forms is left out. An unknown name stays, and is refused.
    vary.extend(written.map("vary")?.iter().filter(|(key, _)| {
        argument(key)
            .is_none_or(|arg| !arg.lacked && matches!(arg.role, Role::Scalar(_) | Role::Attribute))
    }));
    let mut fill = Map::new(form.at);
    let fills = written.map("fill")?.iter();
    fill.extend(fills.filter(|(key, _)| argument(key).is_none_or(|arg| !arg.is_scalar())));

    let mut samples = Map::new(form.at);
    samples.set("sizes", list(form.at, sizes(form)));
    samples.set_map("vary", vary);
    samples.set_map("fill", fill);
    Ok(samples)
}

fn sizes(form: &Form<'_>) -> Vec<Node> {
    let number = |number: &u16| text(form.at, number.to_string());
    let shape = |sizes: &[u16]| list(form.at, sizes.iter().map(number));
    let of_lists = |(first, numbers): &(&[u16], &[&str])| {
        let mut size = Map::new(form.at);
        size.set_text("count", numbers.len().to_string());
        size.set("sizes", shape(first));
        for operand in form.args.iter().filter(|arg| arg.is_scalar_list()) {
            let numbers = numbers.iter().map(|number| text(form.at, *number));
            size.set(operand.name(), list(form.at, numbers));
        }
        size.into()
    };
    let of_tensors = |shapes: &[&[u16]; 3]| {
        let mut size = Map::new(form.at);
        if form.broadcasts() {
            for (operand, sizes) in form.tensors().zip(shapes) {
                size.set(&operand.sizes(), shape(sizes));
            }
        } else {
            size.set("sizes", shape(shapes[0]));
        }
        size.into()
    };
    if form.takes_lists() {
        return LISTS.iter().map(of_lists).collect();
    }
    let crossed = (form.broadcasts() && !form.is_in_place()).then_some(&CROSSED);
    SHAPES.iter().chain(crossed).map(of_tensors).collect()
}
