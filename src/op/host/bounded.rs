//! An output whose size the kernel finds, as that kernel sees it.

use super::frame::Frame;
use super::tensors::Output;
use crate::op::call::bounded::OutputSizes;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Operator, Value};
use crate::{DType, Error, Layout, Result, Shape};

/// An output that its spec marks `bounded`. The kernel must give it a size, and then fills it.
pub struct Bounded<'a> {
    op: &'a Operator,
    position: usize,
    whole: Output<'a>,
    report: &'a mut Option<Shape>,
}

impl<'a> Bounded<'a> {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.whole.dtype
    }

    /// The largest size that the first axis can have.
    pub fn bound(&self) -> usize {
        self.whole.shape.first().copied().unwrap_or(0)
    }

    /// Reports the size of the first axis, and gives the tensor of that size to fill.
    ///
    /// # Errors
    ///
    /// [`Error::Op`], if `size` is above the [bound](Self::bound).
    pub fn with_size(self, size: usize) -> Result<Output<'a>> {
        let whole = self.whole.shape;
        if whole.first().is_none_or(|&bound| size > bound) {
            return self.op.named(Err(Refusal::rule(format!(
                "the kernel found {size} slices of `{}`, which do not fit its shape {whole:?}",
                self.op.outputs[self.position].name
            ))));
        }
        self.with_shape(&[&[size], &whole[1..]].concat())
    }

    /// For a C function that reports any shape whose elements fit the tensor that it was given.
    pub(crate) fn with_shape(self, shape: &[usize]) -> Result<Output<'a>> {
        let shape = Shape::new(shape)?;
        let dtype = self.whole.dtype;
        let needed = dtype.bytes_for(shape.numel());
        let available = self.whole.bytes.len();
        if needed > available {
            return Err(Error::OutOfBounds {
                dtype,
                layout: Layout::contiguous(&shape)?.into(),
                needed,
                available,
            });
        }
        let Output { bytes, .. } = self.whole;
        Ok(Output {
            shape: self.report.insert(shape),
            bytes: &mut bytes[..needed],
            ..self.whole
        })
    }
}

/// For generated code.
#[doc(hidden)]
impl<'a> Frame<'a> {
    pub fn bounded(&mut self, position: usize) -> Option<Bounded<'a>> {
        Some(Bounded {
            op: self.op,
            position,
            whole: self.output(position)?,
            report: self.reports.get_mut(position)?.take()?,
        })
    }

    pub fn required_bounded(&mut self, position: usize) -> Result<Bounded<'a>> {
        let output = self.bounded(position);
        self.op.named(self.required(output, position))
    }
}

impl Operator {
    /// Where a kernel puts the shape of each output. There are none unless some output is bounded.
    pub(super) fn blank_reports(&self) -> Vec<Option<Shape>> {
        if self.code.finds_sizes {
            vec![None; self.outputs.len()]
        } else {
            Vec::new()
        }
    }

    /// The sizes in the `reports` of a kernel that was to write `written`.
    pub(super) fn reported(
        &self,
        reports: &[Option<Shape>],
        written: &[Value<'_>],
    ) -> Checked<OutputSizes> {
        let mut found = OutputSizes::new();
        for (position, report) in reports.iter().enumerate() {
            let output = &self.outputs[position];
            let Some(like) = output
                .bounded
                .filter(|_| written[position].tensor().is_some())
            else {
                continue;
            };
            let name = output.name;
            let Some(shape) = *report else {
                return Err(Refusal::rule(format!("the kernel gave `{name}` no size")));
            };
            // The emulator's own functions may find a rank of 0.
            let slices = |shape: Shape| shape.first().copied().unwrap_or(1);
            let size = slices(shape);
            if let Some(other) = reports[like].map(slices).filter(|&other| other != size) {
                return Err(Refusal::rule(format!(
                    "the kernel must give `{name}` the size of `{}`, {other}, got {size}",
                    self.outputs[like].name
                )));
            }
            found.push((position, shape));
        }
        Ok(found)
    }
}
