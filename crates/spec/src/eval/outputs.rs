//! The dtype and shape of each output.

use super::Interpreter;
use crate::builtins::{Evaluated, Operand};
use crate::model::{ALL_SLICES, DType, Origin, Output};

/// What a call does with an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputState {
    /// It writes the whole tensor.
    Live,
    /// It is switched off, and a placeholder stands in: zero on the host, anything on an NPU.
    Masked,
    /// It is switched off, and there is no tensor.
    Absent,
    /// It changes an argument.
    InPlace,
}

impl OutputState {
    /// Whether the output holds results.
    #[inline]
    pub fn is_written(self) -> bool {
        matches!(self, Self::Live | Self::InPlace)
    }
}

/// An output, before its sizes are known to make a shape.
#[derive(Debug, PartialEq)]
pub struct Inferred {
    pub dtype: DType,
    pub sizes: Vec<i64>,
    pub state: OutputState,
}

impl<T: Operand> Interpreter<'_, T> {
    /// How many slices of the first axis are written in the output's tensor at `index`, if not all.
    pub fn written(&mut self, output: &'static Output, index: usize) -> Evaluated<Option<usize>> {
        let counter = output.each().map(|each| each.counter.as_str());
        let written = |expr| self.with_counter(counter, index as i64, |this| this.int(expr));
        let written = output.written.as_ref().map(written).transpose()?;
        let written = written.filter(|&slices| slices != ALL_SLICES);
        Ok(written.map(|slices| slices.max(0) as usize))
    }

    /// One for each tensor of the output.
    pub fn infer(&mut self, output: &'static Output) -> Evaluated<Vec<Inferred>> {
        let (pattern, mask) = match &output.origin {
            Origin::New { pattern, mask } => (pattern, mask),
            Origin::InPlace(arg) => {
                let changed = |tensor: &T| Inferred {
                    dtype: tensor.dtype(),
                    sizes: tensor.sizes().into(),
                    state: OutputState::InPlace,
                };
                return Ok(self.arg(*arg).each().iter().map(changed).collect());
            }
        };
        let dtype = self.eval(&pattern.dtype)?.dtype();
        let dtype = self.cx.widened(dtype);
        if let Some(mask) = mask
            && !self.holds(&mask.when)?
        {
            let (sizes, state) = match &mask.otherwise {
                Some(sizes) => (sizes.clone(), OutputState::Masked),
                None => (vec![], OutputState::Absent),
            };
            return Ok(vec![Inferred {
                dtype,
                sizes,
                state,
            }]);
        }
        let indices = self.count(pattern)?;
        let live = |index| {
            let sizes = self.with_counter(pattern.counter(), index, |this| {
                let shape = this.live_shapes(pattern)?[0];
                this.sizes(shape)
            })?;
            Ok(Inferred {
                dtype,
                sizes,
                state: OutputState::Live,
            })
        };
        indices.map(live).collect()
    }
}
