//! Which tensors are compared, and why the others are not.

use anyhow::{Result, bail, ensure};
use ascend_ops::op::Compare;

use super::pairing::Pairing;
use crate::files::Located;
use crate::names;

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// In the order of the operator's outputs.
    pub wanted: Vec<&'a str>,
    pub left_out: Vec<(String, &'static str)>,
}

impl Pairing {
    pub(super) fn scope(&self) -> Result<Scope<'_>> {
        let mut scope = Scope::default();
        for (name, golden) in &self.expected.tensors {
            match self.reason_to_leave_out(name, golden)? {
                Some(reason) => scope.left_out.push((name.clone(), reason)),
                None => scope.wanted.push(name),
            }
        }
        scope
            .wanted
            .sort_by_key(|name| self.position(name).unwrap_or(usize::MAX));

        let lacks_golden = |name: &str| !self.expected.tensors.contains_key(name);
        let results = self.actual.tensors.keys().map(String::as_str);
        let outputs = self.op.iter().flat_map(|op| op.outputs);
        let absent_outputs = outputs
            .filter(|output| !output.conditional && !self.actual.tensors.contains_key(output.name))
            .map(|output| output.name);
        for name in results.chain(absent_outputs) {
            if lacks_golden(name) {
                scope.left_out.push((name.into(), "there is no golden"));
            }
        }
        for set in [&self.expected, &self.actual] {
            scope.left_out.extend(set.passed_over.iter().map(|name| {
                let path = set.path.join(name).display().to_string();
                (path, "it is a folder, or no part of the set beside it")
            }));
        }
        self.ensure_no_golden_is_lost()?;
        self.ensure_something_to_compare(&scope.wanted)?;
        Ok(scope)
    }

    fn reason_to_leave_out(&self, name: &str, golden: &Located) -> Result<Option<&'static str>> {
        let is_absent = !self.actual.tensors.contains_key(name);
        let is_input =
            self.output(name).is_none() && self.op.is_some_and(|op| op.position(name).is_some());
        Ok(if self.is_switched_off(name, golden)? {
            Some("the call switches it off")
        } else if self.is_opaque(name) {
            Some("its layout belongs to the device that made it")
        } else if is_absent && self.actual.is_single {
            Some("one other tensor was asked for")
        } else if is_absent && is_input {
            Some("it is an input")
        } else {
            None
        })
    }

    fn is_opaque(&self, name: &str) -> bool {
        self.output(name)
            .is_some_and(|output| output.compare == Compare::Opaque)
    }

    fn is_placeholder(&self, name: &str) -> bool {
        self.placeholders.iter().any(|masked| masked == name)
    }

    fn is_switched_off(&self, name: &str, golden: &Located) -> Result<bool> {
        if self.is_placeholder(name) {
            // A stale record or a forgotten flag must not switch off the check of a real golden.
            let (source, remedy) = match self.expected.outputs_record() {
                Some(_) => ("the goldens' record says", "remove the stale record"),
                None => ("the flags say", "describe the call with --set and --give"),
            };
            ensure!(
                !golden.has_values()?,
                "{source} that the call switches `{name}` off, but {} holds values for it; {remedy}, or remove that tensor",
                golden.path.display()
            );
            return Ok(true);
        }
        let may_be_placeholder = self.output(name).is_some_and(|output| {
            output.conditional && !output.may_be_absent && !output.declared.ends_with("[]")
        });
        let is_scalar = match golden.shape {
            Some(shape) => shape.is_empty(),
            // A raw golden has the shape of the result only if it has its length.
            None => {
                let result = self.actual.tensors.get(name).and_then(Located::known_type);
                result.is_some_and(|result| result.shape.is_empty() && golden.fits(result))
            }
        };
        Ok(may_be_placeholder && self.expected.record.is_none() && is_scalar)
    }

    fn ensure_no_golden_is_lost(&self) -> Result<()> {
        let matters = |name: &&String| {
            let is_asked_for = !self.actual.is_single || self.actual.tensors.contains_key(*name);
            is_asked_for && !self.is_placeholder(name) && !self.is_opaque(name)
        };
        if let Some(name) = self.expected.lost.iter().find(matters) {
            bail!(
                "the record in {} lists `{}`, but its file is missing",
                self.expected.path.display(),
                name.escape_debug()
            );
        }
        Ok(())
    }

    fn ensure_something_to_compare(&self, wanted: &[&str]) -> Result<()> {
        let shown = self.expected.path.display();
        let names = || self.expected.tensors.keys().map(String::as_str);
        if let Some(name) = self
            .actual
            .tensors
            .keys()
            .find(|name| self.actual.is_single && !self.expected.tensors.contains_key(*name))
        {
            bail!(
                "{:#}. Name the tensor as in NAME={}",
                names::unknown(&shown.to_string(), "tensor", name, names()),
                self.actual.path.display()
            );
        }
        if let Some(op) = self
            .op
            .filter(|_| names().all(|name| self.position(name).is_none()))
        {
            bail!(
                "{shown} holds no output of {}, which has {}",
                op.id,
                names::listed(op.outputs.iter().map(|output| output.name))
            );
        }
        // Inputs that were saved beside the outputs agree whatever the operator did.
        let is_result = |name: &&str| {
            self.op
                .is_none_or(|op| self.position(name).is_some() || op.position(name).is_none())
        };
        ensure!(
            wanted.iter().any(is_result),
            "there is nothing to compare with {shown} but inputs, placeholders and opaque buffers"
        );
        Ok(())
    }
}
