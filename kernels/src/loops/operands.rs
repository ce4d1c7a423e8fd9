//! A function's operands, on their way into blocks of its type.
//!
//! A [`Reader`] finds a long stretch of each, which is slow to set up. A [`Widener`] converts that a
//! short block at a time, which stays in the first-level cache.

use std::ops::Range;

use super::block::{Blocks, typed_mut};
use super::elements::{Elements, Source};
use super::function::MAX_ARITY;
use super::number::{Number, Wide};
use super::view::{Order, View};
use super::walk::STRETCH;
use super::{DType, Scalar, with_number};
use crate::Level;
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::simd::convert::convert;

/// An argument of a [`Function`](super::Function).
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    /// It is broadcast.
    Tensor(View<'a>),
    /// It has the precision of the [`Number`] type, whatever the dtype.
    Scalar(Scalar),
    /// What the output holds, for a change in place.
    Output,
}

impl<'a> From<View<'a>> for Operand<'a> {
    fn from(view: View<'a>) -> Self {
        Self::Tensor(view)
    }
}

impl From<Scalar> for Operand<'_> {
    fn from(value: Scalar) -> Self {
        Self::Scalar(value)
    }
}

/// Packed elements of each operand.
pub(super) type Packed<'a> = [&'a [u8]; MAX_ARITY];

enum Input<'a> {
    Tensor(Source<'a>),
    Scalar(Scalar),
    Output(DType),
}

/// Operands whose elements are numbered alike.
pub(super) struct Inputs<'a> {
    inputs: Vec<Input<'a>>,
    numel: usize,
    dtype: DType,
    pub(super) wide: Wide,
}

impl<'a> Inputs<'a> {
    /// `output` is the dtype of [`Operand::Output`], where there may be one.
    pub(super) fn new(
        operands: &[Operand<'a>],
        dtype: DType,
        output: Option<DType>,
        shape: &[usize],
        order: Order,
    ) -> Result<Self> {
        let input = |operand: &Operand<'a>| match (*operand, output) {
            (Operand::Tensor(view), _) => {
                let layout = view.layout.broadcast("operands", shape)?.ordered(order);
                Ok(Input::Tensor(Source::new(view.with(layout))))
            }
            (Operand::Scalar(value), _) => Ok(Input::Scalar(value)),
            (Operand::Output, Some(dtype)) => Ok(Input::Output(dtype)),
            (Operand::Output, None) => invalid("operands", "cannot include the output"),
        };
        Ok(Self {
            inputs: operands.iter().map(input).collect::<Result<_>>()?,
            numel: shape.iter().product(),
            dtype,
            wide: Wide::of(dtype)?,
        })
    }

    /// How many elements are best read at a time.
    pub(super) fn stretch(&self) -> usize {
        self.inputs.iter().fold(STRETCH, |most, input| match input {
            Input::Tensor(source) => most.max(source.stretch()),
            _ => most,
        })
    }

    /// Whether each is packed and of the wide type, so that any range is read where it lies.
    pub(super) fn need_no_copy(&self) -> bool {
        self.inputs.iter().all(|input| match input {
            Input::Tensor(source) => {
                [source.dtype(), self.dtype] == [self.wide.dtype(); 2]
                    && source.contiguous(&(0..self.numel)).is_some()
            }
            _ => false,
        })
    }

    pub(super) fn reader(&self, level: Level) -> Reader<'_> {
        let tensors = self.inputs.iter().map(|input| match input {
            Input::Tensor(source) => Some((source, Blocks::new(level, source.dtype()))),
            _ => None,
        });
        Reader(tensors.collect())
    }

    /// For blocks of up to `len` elements.
    pub(super) fn widener(&self, level: Level, len: usize) -> Result<Widener> {
        let dtype = self.dtype;
        let wide = self.wide.dtype();
        let len = len.min(self.numel);
        let scratch = |dtype: DType| Scratch::<u8>::new(len * dtype.bytes_for(1));
        let conversion = |from| -> Result<_> {
            let is_rounded = dtype != wide && from != dtype && from != DType::Bool;
            Ok(Conversion {
                from,
                rounded: is_rounded.then(|| scratch(dtype)).transpose()?,
                block: scratch(wide)?,
            })
        };
        let widening = |input: &Input| {
            Ok(match *input {
                Input::Tensor(ref source) if [source.dtype(), dtype] == [wide; 2] => Widening::None,
                Input::Tensor(ref source) => Widening::Tensor(conversion(source.dtype())?),
                Input::Output(from) => Widening::Output(conversion(from)?),
                Input::Scalar(value) => {
                    let mut block = scratch(wide)?;
                    with_number!(self.wide, |T| typed_mut(&mut block)
                        .fill(T::from_scalar(value)));
                    Widening::Constant(block)
                }
            })
        };
        Ok(Widener {
            level,
            dtype,
            wide,
            operands: self.inputs.iter().map(widening).collect::<Result<_>>()?,
        })
    }
}

/// One job's means of reading the tensors among [`Inputs`].
pub(super) struct Reader<'a>(Vec<Option<(&'a Source<'a>, Blocks)>>);

impl Reader<'_> {
    /// A stretch of each tensor, in its own dtype.
    pub(super) fn read(&mut self, range: Range<usize>) -> Result<Packed<'_>> {
        let mut stretches = Packed::default();
        for (tensor, stretch) in self.0.iter_mut().zip(&mut stretches) {
            if let Some((source, blocks)) = tensor {
                *stretch = blocks.read(*source, range.clone())?;
            }
        }
        Ok(stretches)
    }
}

/// One job's means of converting [`Inputs`] to their wide type.
pub(super) struct Widener {
    level: Level,
    dtype: DType,
    wide: DType,
    operands: Vec<Widening>,
}

enum Widening {
    None,
    Constant(Scratch<u8>),
    Tensor(Conversion),
    /// Even of the wide type it is copied, since the function overwrites it.
    Output(Conversion),
}

struct Conversion {
    from: DType,
    /// For a tensor that is first converted to a dtype narrower than the wide one.
    rounded: Option<Scratch<u8>>,
    block: Scratch<u8>,
}

impl Widener {
    /// A block of each operand: `part` of its stretch, or else all of `output`.
    #[inline]
    pub(super) fn widen<'a>(
        &'a mut self,
        stretches: &Packed<'a>,
        part: Range<usize>,
        output: &[u8],
    ) -> Packed<'a> {
        let level = self.level;
        let dtype = self.dtype;
        let wide = self.wide;
        let whole = |dtype: DType| ..part.len() * dtype.bytes_for(1);
        let mut blocks = Packed::default();
        for ((operand, stretch), block) in self.operands.iter_mut().zip(stretches).zip(&mut blocks)
        {
            let of_stretch =
                |dtype: DType| &stretch[part.start * dtype.bytes_for(1)..][whole(dtype)];
            let (mut from, mut values, conversion) = match operand {
                Widening::None => {
                    *block = of_stretch(wide);
                    continue;
                }
                Widening::Constant(values) => {
                    *block = &values[whole(wide)];
                    continue;
                }
                Widening::Tensor(own) => (own.from, of_stretch(own.from), own),
                Widening::Output(own) => (own.from, output, own),
            };
            if let Some(rounded) = &mut conversion.rounded {
                let rounded = &mut rounded[whole(dtype)];
                convert(level, from, values, dtype, rounded);
                (from, values) = (dtype, rounded);
            }
            let widened = &mut conversion.block[whole(wide)];
            convert(level, from, values, wide, widened);
            *block = widened;
        }
        blocks
    }
}
