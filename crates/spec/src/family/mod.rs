//! Families: one file with an `elementwise` block stands for an ordinary spec of each of its forms.
//!
//! A form is built as a YAML tree whose nodes keep their places in the family's file. That tree is
//! checked, so that an error points at what the user wrote, and printed as the form's source.

mod entry;
mod foreach;
mod form;
mod operator;
mod samples;

use std::path::Path;

use self::form::Form;
use crate::check::{ensure_small, format, from_tree};
use crate::error::{Checked, Location};
use crate::model::{DType, Python, Spec};
use crate::tree;
use crate::yaml::{Fields, Node};

const KEYS: &[&str] = &[
    "format",
    "doc",
    "functions",
    "types",
    "args",
    "keywords",
    "let",
    "require",
    "outputs",
    "elementwise",
    "samples",
];

/// Those under `elementwise`.
const BLOCK_KEYS: &[&str] = &[
    "function",
    "cpu",
    "constants",
    "promotion",
    "aclnn",
    "foreach",
    "forms",
];

/// Each form is checked on its own, and becomes a module.
const MAX_FORMS: usize = 32;

/// PyTorch's rules for the dtype of a result.
#[derive(Clone, Copy, PartialEq)]
enum Promotion {
    Default,
    IntToFloat,
    AlwaysBool,
}

const PROMOTIONS: &[(&str, Promotion)] = &[
    ("default", Promotion::Default),
    ("int_to_float", Promotion::IntToFloat),
    ("always_bool", Promotion::AlwaysBool),
];

/// What the forms share.
struct Family<'a> {
    root: Fields<'a>,
    /// Those under `elementwise`.
    block: Fields<'a>,
    promotion: Promotion,
}

/// The spec of each form. `block` is what `root` has under `elementwise`.
pub(crate) fn specs(file: &Path, root: &Node, block: &Node) -> Checked<Vec<Spec>> {
    let family = Family::read(root, block)?;
    let forms = family.block.require("forms")?;
    if !(1..=MAX_FORMS).contains(&forms.map()?.len()) {
        return Err(forms.at.fault(format!("expected 1 to {MAX_FORMS} forms")));
    }
    let specs = forms.map()?.iter().map(|(key, node)| {
        let expand = || {
            let tree = operator::spec(&Form::read(&family, key, node)?)?;
            let source = tree::print(&tree)?;
            ensure_small(source.len() as u64)?;
            from_tree(file, &source, &tree)
        };
        expand().map_err(|fault| fault.within(&format!("the form `{}`", key.name)))
    });
    specs.collect()
}

impl<'a> Family<'a> {
    fn read(root: &'a Node, block: &'a Node) -> Checked<Self> {
        if format(root)? < 2 {
            return Err(root.at.fault("expected `format: 2` in a family"));
        }
        let root = root.fields(KEYS)?;
        let block = block.fields(BLOCK_KEYS)?;
        let promotion = block.read("promotion", |node| node.choice(PROMOTIONS))?;
        let family = Self {
            root,
            block,
            promotion: promotion.unwrap_or(Promotion::Default),
        };
        for (_, choices) in root.map("types")? {
            for choice in choices.list()? {
                family.ensure_computable(choice.text()?, choice.at)?;
            }
        }
        Ok(family)
    }

    fn ensure_computable(&self, dtype: &str, at: Location) -> Checked<()> {
        let is_complex =
            dtype == "complex" || DType::from_any_name(dtype).is_some_and(DType::is_complex);
        if is_complex && Python::parse(self.block.require("function")?.text()?).is_none() {
            return Err(at.fault("expected a real dtype; the function gets real numbers"));
        }
        Ok(())
    }
}
