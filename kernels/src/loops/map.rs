//! The elementwise loop.

use super::DType;
use super::block::{Blocks, Buffer};
use super::elements::{Elements, Grid, Tile};
use super::function::{Function, Loop};
use super::operands::{Inputs, Operand};
use super::view::ViewMut;
use super::walk::{BLOCK, visiting_order, within};
use crate::cpu::spans;
use crate::error::Result;
use crate::simd::convert::convert;
use crate::{Cpu, Level};

/// `out = function(operands)`. Tensors are converted to `dtype` and computed on in its
/// [`Wide`](super::Wide) type, from which the result is converted to the dtype of `out`.
pub fn map(
    cpu: Cpu,
    function: &Function,
    dtype: DType,
    operands: &[Operand],
    out: ViewMut,
) -> Result {
    let function = function.for_dtype(dtype, operands.len())?;
    let layouts = operands.iter().filter_map(|operand| match operand {
        Operand::Tensor(view) => view.layout.broadcast("operands", out.shape()).ok(),
        _ => None,
    });
    let order = visiting_order(&out.layout, layouts);
    let inputs = Inputs::new(operands, dtype, Some(out.dtype), out.shape(), order)?;
    let in_place = operands
        .iter()
        .any(|operand| matches!(operand, Operand::Output));
    let layout = out.layout.ordered(order);
    Grid::of_rows(cpu, out.numel(), 1).run(cpu, &mut [out.with(layout)], &|tiles| {
        fill(cpu.level, function, &inputs, in_place, &mut tiles[0])
    })
}

fn fill(level: Level, function: &Loop, inputs: &Inputs, in_place: bool, tile: &mut Tile) -> Result {
    let wide = inputs.wide.dtype();
    let dtype = tile.dtype();
    let mut reader = inputs.reader(level);
    let mut widener = inputs.widener(level, BLOCK)?;
    let mut writer = Blocks::new(level, dtype);
    let mut results = Buffer::default();
    for range in within(tile.rows(), inputs.stretch()) {
        let stretches = reader.read(range.clone())?;
        let out = if in_place {
            writer.open_filled(tile, &range)?
        } else {
            writer.open(tile, &range)?
        };
        let outs = out.chunks_mut(BLOCK * dtype.bytes_for(1));
        for (part, out) in spans(range.len(), BLOCK).zip(outs) {
            let blocks = widener.widen(&stretches, part.clone(), out);
            if dtype == wide {
                function(level, &blocks, out);
            } else {
                let results = results.hold(wide, part.len())?;
                function(level, &blocks, results);
                convert(level, wide, results, dtype, out);
            }
        }
        writer.close(tile, range)?;
    }
    Ok(())
}
