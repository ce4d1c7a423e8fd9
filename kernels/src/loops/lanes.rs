//! The loop over lanes: the elements along some axes, with the other indices fixed.

use std::array;

use super::DType;
use super::block::{Blocks, typed, typed_mut};
use super::elements::{Grid, Source, Tile};
use super::number::Number;
use super::view::{MAX_RANK, View, ViewMut, axis_mask, order_by};
use super::walk::within;
use crate::Cpu;
use crate::error::{Result, invalid};
use crate::slices::{row, take};

/// Tensors to go through lane by lane.
///
/// Each has its own sizes along `axes`, so an output's lane may be a single value. Along the other
/// axes the outputs agree, and the inputs are broadcast to them.
pub struct Lanes<'a, const I: usize, const O: usize> {
    /// Those that a lane runs along, in row-major order.
    pub axes: &'a [usize],
    /// They are converted to the type of the lanes.
    pub inputs: [View<'a>; I],
    /// They are converted from it.
    pub outputs: [ViewMut<'a>; O],
    /// One more output, whose lanes are integers whatever the type of the others.
    pub indices: Option<ViewMut<'a>>,
}

/// One lane of each tensor. Outputs start with any values.
pub struct Lane<'a, T, const I: usize, const O: usize> {
    /// Its row-major index along the other axes.
    pub number: usize,
    /// Of [`Lanes::inputs`].
    pub inputs: [&'a [T]; I],
    /// Of [`Lanes::outputs`].
    pub outputs: [&'a mut [T]; O],
    /// Of [`Lanes::indices`], or empty.
    pub indices: &'a mut [i64],
}

/// Consecutive lanes of each tensor.
struct Group<'a, 'b> {
    first: usize,
    count: usize,
    inputs: &'a [&'b [u8]],
    outputs: &'a mut [&'b mut [u8]],
}

impl<const I: usize, const O: usize> Lanes<'_, I, O> {
    /// Calls `function` for each lane, unless all outputs are empty.
    pub fn run<T: Number>(
        self,
        cpu: Cpu,
        function: &(dyn Fn(Lane<T, I, O>) -> Result + Sync),
    ) -> Result {
        self.run_at_cost(cpu, 2, function)
    }

    /// [`run`](Self::run), where an element of the longest lane is so many units of work.
    pub(super) fn run_at_cost<T: Number>(
        self,
        cpu: Cpu,
        cost: usize,
        function: &(dyn Fn(Lane<T, I, O>) -> Result + Sync),
    ) -> Result {
        let outputs = self.outputs.into_iter().chain(self.indices).collect();
        let dtype = T::WIDE.dtype();
        for_groups(
            (cpu, cost),
            self.axes,
            dtype,
            &self.inputs,
            outputs,
            O,
            &|group| {
                let inputs: [&[T]; I] = array::from_fn(|i| typed(group.inputs[i]));
                let mut blocks = group.outputs.iter_mut().map(std::mem::take);
                let mut outputs: [&mut [T]; O] =
                    array::from_fn(|_| typed_mut(blocks.next().unwrap_or_default()));
                let mut indices: &mut [i64] = typed_mut(blocks.next().unwrap_or_default());
                let input_lens = inputs.map(|lanes| lanes.len() / group.count);
                let output_lens = outputs.each_ref().map(|lanes| lanes.len() / group.count);
                let indices_len = indices.len() / group.count;
                (0..group.count).try_for_each(|lane| {
                    function(Lane {
                        number: group.first + lane,
                        inputs: array::from_fn(|i| row(inputs[i], lane, input_lens[i])),
                        outputs: array::from_fn(|i| take(&mut outputs[i], output_lens[i])),
                        indices: take(&mut indices, indices_len),
                    })
                })
            },
        )
    }
}

/// Outputs after the first `numbers` are indices.
fn for_groups(
    (cpu, cost): (Cpu, usize),
    axes: &[usize],
    dtype: DType,
    inputs: &[View],
    mut outputs: Vec<ViewMut>,
    numbers: usize,
    function: &(dyn Fn(Group) -> Result + Sync),
) -> Result {
    let Some(first) = outputs.first().map(|out| out.layout) else {
        return invalid("outputs", "are missing");
    };
    let along = axis_mask(axes, first.rank)?;
    let order = order_by(|axis| along[axis]);
    let count = first.count(|axis| !along[axis]);
    let shape_with = |own: [usize; MAX_RANK]| -> [usize; MAX_RANK] {
        array::from_fn(|axis| {
            if along[axis] {
                own[axis]
            } else {
                first.sizes[axis]
            }
        })
    };
    let mut sources = Vec::new();
    let mut output_lens = Vec::new();
    for input in inputs {
        let shape = shape_with(input.layout.padded_to_rank(first.rank).sizes);
        let layout = input.layout.broadcast("inputs", &shape[..first.rank])?;
        let len = layout.count(|axis| along[axis]);
        sources.push((Source::new(input.with(layout.ordered(order))), len));
    }
    for out in &mut outputs {
        let shape = &shape_with(out.layout.sizes)[..first.rank];
        if out.shape() != shape {
            return invalid(
                "outputs",
                format!("must include {shape:?}, got {:?}", out.shape()),
            );
        }
        output_lens.push(out.layout.count(|axis| along[axis]));
        out.layout = out.layout.ordered(order);
    }
    let lens = sources.iter().map(|(_, len)| len).chain(&output_lens);
    let longest = lens.fold(1, |longest, &len| len.max(longest));

    Grid::of_rows(cpu, count, longest.saturating_mul(cost)).run(cpu, &mut outputs, &|tiles| {
        let blocks = |dtype| Blocks::new(cpu.level, dtype);
        let mut readers: Vec<_> = sources.iter().map(|_| blocks(dtype)).collect();
        let dtypes = (0..tiles.len()).map(|i| if i < numbers { dtype } else { DType::I64 });
        let mut writers: Vec<_> = dtypes.map(blocks).collect();
        let stretch = sources
            .iter()
            .map(|(source, _)| source.stretch())
            .chain(tiles.iter().map(Tile::stretch));
        for lanes in within(tiles[0].rows(), stretch.max().unwrap_or(0) / longest) {
            let range = |len: usize| lanes.start * len..lanes.end * len;
            let inputs = (readers.iter_mut().zip(&sources))
                .map(|(reader, (source, len))| reader.read(source, range(*len)));
            let outputs = (writers.iter_mut().zip(&mut *tiles).zip(&output_lens))
                .map(|((writer, tile), &len)| writer.open(tile, &range(len)));
            function(Group {
                first: lanes.start,
                count: lanes.len(),
                inputs: &inputs.collect::<Result<Vec<_>>>()?,
                outputs: &mut outputs.collect::<Result<Vec<_>>>()?,
            })?;
            for ((writer, tile), &len) in writers.iter_mut().zip(&mut *tiles).zip(&output_lens) {
                writer.close(tile, range(len))?;
            }
        }
        Ok(())
    })
}
