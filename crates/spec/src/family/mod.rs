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
use crate::Error;
use crate::check::{emulated, ensure_small, from_file, from_tree};
use crate::error::{At, Checked, Fault};
use crate::model::{DType, Python, Spec};
use crate::tree;
use crate::yaml::{self, Fields, Node};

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

/// Parses and checks the text of a file: one spec, each form of a family, or each function under `emulate`.
pub fn parse_file(file: &Path, source: &str) -> Result<Vec<Spec>, Error> {
    specs(file, source).map_err(|fault| fault.in_file(file))
}

fn specs(file: &Path, source: &str) -> Checked<Vec<Spec>> {
    ensure_small(source.len() as u64)?;
    let root = yaml::parse(source)?;
    if root.any_fields()?.get("emulate").is_some() {
        return emulated::specs(file, &root);
    }
    let Some(block) = root.any_fields()?.get("elementwise") else {
        return Ok(vec![from_file(file, source, &root)?]);
    };
    let family = Family::read(&root, block)?;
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
        expand().map_err(|Fault { at, message }| {
            at.fault(format!("{message} (in the form `{}`)", key.name))
        })
    });
    specs.collect()
}

impl<'a> Family<'a> {
    fn read(root: &'a Node, block: &'a Node) -> Checked<Self> {
        // Before the keys are looked at: a later format may have others.
        if crate::check::format(root)? < 2 {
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

    fn ensure_computable(&self, dtype: &str, at: At) -> Checked<()> {
        let is_complex =
            dtype == "complex" || DType::from_any_name(dtype).is_some_and(DType::is_complex);
        if is_complex && Python::parse(self.block.require("function")?.text()?).is_none() {
            return Err(at.fault("expected a real dtype; the function gets real numbers"));
        }
        Ok(())
    }
}
