//! Which tensors are compared, and why the others are not.

use anyhow::{Result, bail, ensure};
use ascend_ops::op::Compare;

use super::comparison::{Comparison, is_host};
use crate::files::FileTensor;
use crate::names;

const NO_GOLDEN: &str = "there is no golden";

#[derive(Default)]
pub(super) struct Selection<'a> {
    /// In the order of the operator's outputs.
    pub wanted: Vec<&'a str>,
    /// Results beyond the end of their golden list.
    pub surplus: Vec<&'a str>,
    pub left_out: Vec<(String, &'static str)>,
}

impl Comparison {
    pub(super) fn selection(&self) -> Result<Selection<'_>> {
        let mut selection = Selection::default();
        for (name, golden) in &self.expected.tensors {
            match self.reason_to_leave_out(name, golden)? {
                Some(reason) => selection.left_out.push((name.clone(), reason)),
                None => selection.wanted.push(name),
            }
        }
        let order = |name: &&str| self.place(name).unwrap_or((usize::MAX, 0));
        selection.wanted.sort_by_key(order);

        let lacks_golden = |name: &&str| !self.expected.tensors.contains_key(*name);
        let results = self.actual.tensors.keys().map(String::as_str);
        for name in results.filter(lacks_golden) {
            if self.is_beyond_its_list(name) {
                selection.surplus.push(name);
            } else {
                selection.left_out.push((name.into(), NO_GOLDEN));
            }
        }
        selection.surplus.sort_by_key(order);
        let on_neither_side = self
            .names_of_outputs()
            .into_iter()
            .filter(|name| lacks_golden(&name.as_str()) && !self.actual.tensors.contains_key(name));
        (selection.left_out).extend(on_neither_side.map(|name| (name, NO_GOLDEN)));
        for set in [&self.expected, &self.actual] {
            selection.left_out.extend(set.skipped.iter().map(|name| {
                let path = set.path.join(name).display().to_string();
                (path, "it is a folder, or no part of the set beside it")
            }));
        }
        self.ensure_no_golden_is_missing()?;
        self.ensure_something_to_compare(&selection.wanted)?;
        Ok(selection)
    }

    /// The tensors that every call gives, as far as the length of a list is known.
    fn names_of_outputs(&self) -> Vec<String> {
        let outputs = self.op.iter().flat_map(|op| op.outputs);
        let names = outputs
            .filter(|output| !output.conditional)
            .flat_map(|output| {
                // A record's length may be any number, and one missing tensor says enough.
                let length = self.info.lengths.get(output.name).copied().unwrap_or(1);
                let length = length.min(self.expected.tensors.len() + 1);
                (0..length).map(|index| names::of_tensor(output.name, output.is_list, index))
            });
        names.collect()
    }

    /// The list's length is the call's, or else that of its goldens.
    fn is_beyond_its_list(&self, name: &str) -> bool {
        let Some(((position, index), output)) = self.place(name).zip(self.output(name)) else {
            return false;
        };
        let goldens = self
            .expected
            .tensors
            .keys()
            .filter_map(|name| self.place(name));
        let last = goldens.filter(|(of, _)| *of == position).max();
        let of_goldens = last
            .filter(|_| !self.expected.is_single)
            .map(|(_, last)| last.saturating_add(1));
        let length = self.info.lengths.get(output.name).copied().or(of_goldens);
        length.is_some_and(|length| index >= length)
    }

    fn reason_to_leave_out(&self, name: &str, golden: &FileTensor) -> Result<Option<&'static str>> {
        let is_absent = !self.actual.tensors.contains_key(name);
        Ok(if self.is_switched_off(name, golden)? {
            Some("the call switches it off")
        } else if self.is_opaque(name) {
            Some("its layout belongs to the device that made it")
        } else if is_absent && self.actual.is_single {
            Some("one other tensor was asked for")
        } else if is_absent && self.is_input(name) {
            Some("it is an input")
        } else if self.written(name, golden)? == Some(0) {
            Some("the call writes none of it")
        } else {
            None
        })
    }

    /// How many slices of its first axis the call writes, if the spec limits that.
    fn written(&self, name: &str, golden: &FileTensor) -> Result<Option<usize>> {
        if !self
            .output(name)
            .is_some_and(|output| output.partly_written)
        {
            return Ok(None);
        }
        let Some(&written) = self.info.written.get(name) else {
            bail!(
                "a call writes only part of `{name}`, and the goldens do not record how much; give the call's inputs with --input"
            );
        };
        // The host zeroes the rest, so values there show a record that would hide them unjustly.
        let device = self
            .expected
            .outputs_record()
            .and_then(|record| record.device.as_deref());
        if device.is_some_and(is_host)
            && let Some(&slices) = golden.shape.as_ref().and_then(|shape| shape.first())
            && written < slices
        {
            ensure!(
                !golden
                    .has_nonzero_bytes_from((golden.bytes() as usize).div_ceil(slices) * written)?,
                "the goldens' record says that the call writes {written} of the {slices} slices of `{name}`, but {} holds values beyond them; remove the stale record",
                golden.path.display()
            );
        }
        Ok(Some(written))
    }

    fn is_opaque(&self, name: &str) -> bool {
        self.output(name)
            .is_some_and(|output| output.compare == Compare::Opaque)
    }

    fn is_placeholder(&self, name: &str) -> bool {
        self.info.placeholders.iter().any(|masked| masked == name)
    }

    fn is_switched_off(&self, name: &str, golden: &FileTensor) -> Result<bool> {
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
                let result = self
                    .actual
                    .tensors
                    .get(name)
                    .and_then(FileTensor::known_type);
                result.is_some_and(|result| result.shape.is_empty() && golden.fits(result))
            }
        };
        Ok(may_be_placeholder && self.expected.record.is_none() && is_scalar)
    }

    fn ensure_no_golden_is_missing(&self) -> Result<()> {
        let matters = |name: &&String| {
            let is_asked_for = !self.actual.is_single || self.actual.tensors.contains_key(*name);
            is_asked_for && !self.is_placeholder(name) && !self.is_opaque(name)
        };
        if let Some(name) = self.expected.missing.iter().find(matters) {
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
            .filter(|_| names().all(|name| self.place(name).is_none()))
        {
            let outputs: Vec<_> = op.outputs.iter().map(names::of_output).collect();
            bail!(
                "{shown} holds no output of {}, which has {}",
                op.id,
                names::listed(outputs.iter().map(String::as_str))
            );
        }
        // Inputs that were saved beside the outputs agree whatever the operator did.
        ensure!(
            wanted.iter().any(|name| !self.is_input(name)),
            "there is nothing to compare with {shown} but inputs, placeholders, and opaque or unwritten buffers"
        );
        Ok(())
    }
}
