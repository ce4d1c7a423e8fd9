//! The elementwise loop.

use std::ops::Range;

use super::block::{Blocks, Buffer, typed_mut};
use super::elements::{Elements, Grid, Source, Tile};
use super::function::{Function, MAX_ARITY};
use super::number::{Number, Wide};
use super::view::{Layout, Order, View, ViewMut};
use super::walk::{BLOCK, visiting_order, within};
use super::{DType, Scalar, with_number};
use crate::error::{Result, invalid};
use crate::simd::convert::convert;
use crate::{Cpu, Level};

/// An argument of a [`Function`].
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

/// `out = function(operands)`. Tensors are converted to `dtype` and computed on in its [`Wide`]
/// type, from which the result is converted to the dtype of `out`.
pub fn map(
    cpu: Cpu,
    function: &Function,
    dtype: DType,
    operands: &[Operand],
    out: ViewMut,
) -> Result {
    let run = function.for_dtype(dtype, operands.len())?;
    let order = visiting_order(&out.layout, layouts(operands, out.shape()).flatten());
    let inputs = Inputs::new(operands, dtype, out.shape(), order)?;
    let layout = out.layout.ordered(order);
    Grid::of_rows(cpu, out.numel(), 1).run(cpu, &mut [out.with(layout)], &|tiles| {
        let tile = &mut tiles[0];
        let (mut reader, mut writer) = (
            inputs.reader(cpu.level),
            Blocks::new(cpu.level, inputs.wide.dtype()),
        );
        for range in within(tile.rows(), inputs.block()) {
            let blocks = reader.read(range.clone(), Some(tile))?;
            run(cpu.level, &blocks, writer.open(tile, &range)?);
            writer.close(tile, range)?;
        }
        Ok(())
    })
}

/// The layouts of the tensors among `operands`, broadcast to `shape`.
fn layouts(operands: &[Operand], shape: &[usize]) -> impl Iterator<Item = Result<Layout>> {
    operands.iter().filter_map(move |operand| match operand {
        Operand::Tensor(view) => Some(view.layout.broadcast("operands", shape)),
        _ => None,
    })
}

enum Input<'a> {
    Tensor(Source<'a>),
    Scalar(Scalar),
    Output,
}

/// Operands whose elements are numbered alike.
pub(super) struct Inputs<'a> {
    inputs: Vec<Input<'a>>,
    dtype: DType,
    pub(super) wide: Wide,
}

impl<'a> Inputs<'a> {
    pub(super) fn new(
        operands: &[Operand<'a>],
        dtype: DType,
        shape: &[usize],
        order: Order,
    ) -> Result<Self> {
        let input = |operand: &Operand<'a>| {
            Ok(match *operand {
                Operand::Tensor(view) => {
                    let layout = view.layout.broadcast("operands", shape)?;
                    Input::Tensor(Source::new(view.with(layout.ordered(order))))
                }
                Operand::Scalar(value) => Input::Scalar(value),
                Operand::Output => Input::Output,
            })
        };
        let inputs = operands.iter().map(input).collect::<Result<_>>()?;
        Ok(Self {
            inputs,
            dtype,
            wide: Wide::of(dtype)?,
        })
    }

    /// How many elements are best read at a time.
    pub(super) fn block(&self) -> usize {
        self.inputs.iter().fold(BLOCK, |block, input| match input {
            Input::Tensor(source) => block.max(source.block()),
            _ => block,
        })
    }

    pub(super) fn reader(&self, level: Level) -> Reader<'_> {
        let buffers = |_| Buffers {
            wide: Blocks::new(level, self.wide.dtype()),
            rounded: Blocks::new(level, self.dtype),
            values: Buffer::default(),
            filled: 0,
        };
        Reader {
            inputs: self,
            level,
            buffers: self.inputs.iter().map(buffers).collect(),
        }
    }
}

/// One job's means of reading [`Inputs`].
pub(super) struct Reader<'a> {
    inputs: &'a Inputs<'a>,
    level: Level,
    buffers: Vec<Buffers>,
}

struct Buffers {
    wide: Blocks,
    /// For a tensor that is first converted to a dtype narrower than the wide one.
    rounded: Blocks,
    /// What `rounded` gives, widened; or copies of a scalar.
    values: Buffer,
    /// How many such copies there are.
    filled: usize,
}

impl Reader<'_> {
    /// A block of each operand.
    pub(super) fn read(
        &mut self,
        range: Range<usize>,
        output: Option<&Tile>,
    ) -> Result<[&[u8]; MAX_ARITY]> {
        let Inputs {
            ref inputs,
            dtype,
            wide,
        } = *self.inputs;
        let needs_rounding = |own| dtype != wide.dtype() && own != dtype && own != DType::Bool;
        let mut blocks = [&[][..]; MAX_ARITY];
        for ((input, buffers), block) in inputs.iter().zip(&mut self.buffers).zip(&mut blocks) {
            let from: &dyn Elements = match (input, output) {
                (Input::Tensor(source), _) if !needs_rounding(source.dtype()) => {
                    *block = buffers.wide.read(source, range.clone())?;
                    continue;
                }
                (Input::Scalar(value), _) => {
                    let values = buffers.values.hold(wide.dtype(), range.len())?;
                    if buffers.filled < range.len() {
                        with_number!(wide, |T| typed_mut(values).fill(T::from_scalar(*value)));
                        buffers.filled = range.len();
                    }
                    *block = values;
                    continue;
                }
                (Input::Tensor(source), _) => source,
                (Input::Output, Some(tile)) => tile,
                (Input::Output, None) => return invalid("operands", "cannot include the output"),
            };
            *block = if needs_rounding(from.dtype()) {
                let values = buffers.values.hold(wide.dtype(), range.len())?;
                let rounded = buffers.rounded.read(from, range.clone())?;
                convert(self.level, dtype, rounded, wide.dtype(), values);
                values
            } else {
                buffers.wide.read_copy(from, range.clone())?
            };
        }
        Ok(blocks)
    }
}
