//! Reductions over any set of axes.
//!
//! A pass folds segments of a fixed length, and further passes fold their results. So the error
//! grows with the logarithm of the count, and threads have no say in the order.

use std::cmp::Reverse;
use std::ops::Range;

use super::DType;
use super::block::{Blocks, Buffer};
use super::elements::{Grid, Tile};
use super::fold::{CHAIN, Fold, Loops, SEGMENT};
use super::function::{Function, Loop};
use super::operands::{Inputs, Operand, Reader, Widener};
use super::view::{Layout, MAX_RANK, View, ViewMut, axis_mask, order_by};
use super::walk::{BLOCK, within};
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::slices::row;
use crate::{Cpu, Level};

/// Fewer values than this are not worth a loop of their own, wherever they lie.
const SHORT: usize = 32;

/// `out = after(fold(before(operands)))`.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    /// Such as [`SUM`](super::SUM).
    pub fold: &'a Fold,
    /// As for `map`.
    pub dtype: DType,
    /// Those to reduce. An empty list names none.
    pub axes: &'a [usize],
    /// A function of the operands. Without it there is just one.
    pub before: Option<&'a Function<'a>>,
    /// A function of each result, before that is rounded.
    pub after: Option<&'a Function<'a>>,
}

impl<'a> Reduction<'a> {
    /// Without functions.
    pub fn new(fold: &'a Fold, dtype: DType, axes: &'a [usize]) -> Self {
        Self {
            fold,
            dtype,
            axes,
            before: None,
            after: None,
        }
    }

    /// The `others` are broadcast to `x`, and follow it as operands. `out` may keep the reduced
    /// axes, with size 1, or lack them.
    pub fn run(&self, cpu: Cpu, x: View, others: &[Operand], out: ViewMut) -> Result {
        let operands = [&[x.into()], others].concat();
        let function = |function: Option<&'a Function>, arity| {
            function
                .map(|function| function.for_dtype(self.dtype, arity))
                .transpose()
        };
        let before = function(self.before, operands.len())?;
        let after = function(self.after, 1)?;
        if before.is_none() && !others.is_empty() {
            return invalid("others", "need a function that combines them");
        }
        let reduced = axis_mask(self.axes, x.layout.rank)?;
        let kept = out
            .layout
            .with_unit_axes("out", collapsed(x.layout, reduced).shape())?;

        // Kept axes whose elements lie closer than those of any reduced axis go innermost, so that
        // memory is read in order. All kept axes do if the runs would otherwise be short.
        let Layout { sizes, strides, .. } = x.layout;
        let long = |axis: &usize| reduced[*axis] && sizes[*axis] > 1;
        let nearest = (0..MAX_RANK).filter(long).map(|axis| strides[axis]).min();
        let len = x.layout.count(|axis| reduced[axis]);
        let is_nearer = |axis: usize| !reduced[axis] && Some(strides[axis]) < nearest;
        let is_short = len * x.layout.count(is_nearer) < SHORT;
        let is_inner = |axis: usize| is_nearer(axis) || is_short && !reduced[axis];
        let order = order_by(|axis| (is_inner(axis), reduced[axis], Reverse(strides[axis])));
        let inner = x.layout.count(is_inner);
        if out.numel() == 0 {
            return Ok(());
        }
        let inputs = Inputs::new(&operands, self.dtype, None, x.shape(), order)?;
        let pass = Pass {
            loops: self.fold.loops(inputs.wide),
            inputs,
            sizes: [out.numel() / inner, len, inner],
            before,
            after,
        };
        pass.finish(cpu, out.with(kept.ordered(order)))
    }
}

/// The shape that is left of `layout`, with size 1 along the `reduced` axes.
pub(super) fn collapsed(mut layout: Layout, reduced: [bool; MAX_RANK]) -> Layout {
    for axis in (0..MAX_RANK).filter(|&axis| reduced[axis]) {
        layout.sizes[axis] = 1;
    }
    layout
}

/// Folds `[outer, len, inner]` to `[outer, segments, inner]`.
struct Pass<'a> {
    loops: &'a Loops,
    inputs: Inputs<'a>,
    /// `[outer, len, inner]`.
    sizes: [usize; 3],
    before: Option<&'a Loop<'a>>,
    after: Option<&'a Loop<'a>>,
}

impl Pass<'_> {
    /// Runs this pass and those that must follow.
    fn finish(mut self, cpu: Cpu, out: ViewMut) -> Result {
        if self.segments() == 1 {
            return self.run(cpu, out);
        }
        let after = self.after.take();
        let dtype = self.inputs.wide.dtype();
        let sizes = [self.sizes[0], self.segments(), self.sizes[2]];
        let mut partial = Scratch::<u8>::new(dtype.bytes_for(sizes.iter().product()))?;
        let mut partial = ViewMut::packed(dtype, &sizes, &mut partial[..])?;
        self.run(cpu, partial.reborrow())?;
        let inputs = Inputs::new(
            &[partial.view().into()],
            dtype,
            None,
            &sizes,
            order_by(|axis| axis),
        )?;
        Pass {
            loops: self.loops,
            inputs,
            sizes,
            before: None,
            after,
        }
        .finish(cpu, out)
    }

    /// How many steps along `len` have totals of their own, so that a row of totals fills a block.
    fn partial_rows(&self) -> usize {
        let [_, len, inner] = self.sizes;
        1 << (BLOCK / inner).min(len / 4).max(1).ilog2()
    }

    fn segment_len(&self) -> usize {
        if self.sizes[2] == 1 {
            SEGMENT
        } else {
            self.partial_rows() * CHAIN
        }
    }

    fn segments(&self) -> usize {
        self.sizes[1].div_ceil(self.segment_len()).max(1)
    }

    /// The segment that gives `row` of the result, counted along `outer` and `len` together.
    fn steps(&self, row: usize) -> Range<usize> {
        let segments = self.segments();
        let segment_len = self.segment_len();
        let len = self.sizes[1];
        let start = row / segments * len;
        let first = row % segments * segment_len;
        start + first..start + len.min(first + segment_len)
    }

    fn run(&self, cpu: Cpu, out: ViewMut) -> Result {
        let [outer, len, inner] = self.sizes;
        let rows = outer * self.segments();
        let steps = len.clamp(1, self.segment_len());
        // Reading alone is about half of a unit of work.
        let mut grid = Grid::of_rows(cpu, rows, (steps * inner).div_ceil(2));
        if inner > BLOCK {
            grid.threads = cpu.threads_for((rows * inner).saturating_mul(steps) / 2);
            grid.tile[1] = BLOCK;
        }
        grid.run(cpu, &mut [out], &|tiles| {
            self.fill(cpu.level, &mut tiles[0])
        })
    }

    fn fill(&self, level: Level, tile: &mut Tile) -> Result {
        let dtype = self.inputs.wide.dtype();
        let inner = self.sizes[2];
        let columns = tile.columns();
        let mut job = Job {
            pass: self,
            level,
            reader: self.inputs.reader(level),
            widener: self.inputs.widener(level, SEGMENT)?,
            mapped: Buffer::default(),
        };
        let mut writer = Blocks::new(level, dtype);
        let mut totals = Buffer::default();
        let mut results = Buffer::default();
        for rows in within(tile.rows(), BLOCK / inner) {
            let range = rows.start * inner + columns.start..(rows.end - 1) * inner + columns.end;
            let results = results.hold(dtype, range.len())?;
            if inner == 1 {
                job.along(rows, results)?;
            } else {
                let totals = totals.hold(dtype, self.partial_rows() * columns.len())?;
                for (row, result) in rows.zip(results.chunks_mut(dtype.bytes_for(columns.len()))) {
                    job.across(self.steps(row), &columns, totals)?;
                    result.copy_from_slice(&totals[..result.len()]);
                }
            }
            let block = writer.open(tile, &range)?;
            match self.after {
                Some(after) => after(level, &[results], block),
                None => block.copy_from_slice(results),
            }
            writer.close(tile, range)?;
        }
        Ok(())
    }
}

struct Job<'a> {
    pass: &'a Pass<'a>,
    level: Level,
    reader: Reader<'a>,
    widener: Widener,
    mapped: Buffer,
}

impl Job<'_> {
    /// The values to fold: at most a [`SEGMENT`], unless they need no buffer.
    fn read(&mut self, range: Range<usize>) -> Result<&[u8]> {
        let stretches = self.reader.read(range.clone())?;
        let blocks = self.widener.widen(&stretches, 0..range.len(), &[]);
        let Some(before) = self.pass.before else {
            return Ok(blocks[0]);
        };
        let mapped = self
            .mapped
            .hold(self.pass.inputs.wide.dtype(), range.len())?;
        before(self.level, &blocks, mapped);
        Ok(mapped)
    }

    /// Folds a segment for each of `rows`. Short ones are read several at a time.
    fn along(&mut self, rows: Range<usize>, results: &mut [u8]) -> Result {
        let pass = self.pass;
        let level = self.level;
        let width = pass.inputs.wide.dtype().bytes_for(1);
        let mut results = results.chunks_mut(width);
        let is_direct = pass.before.is_none() && pass.inputs.need_no_copy();
        let are_equal = pass.segments() == 1 || pass.sizes[1].is_multiple_of(SEGMENT);
        let at_once = if is_direct && are_equal {
            rows.len()
        } else {
            SEGMENT / pass.sizes[1].max(1)
        };
        for rows in within(rows, at_once) {
            let first = pass.steps(rows.start);
            let values = self.read(first.start..first.start + rows.len() * first.len())?;
            for (index, result) in results.by_ref().take(rows.len()).enumerate() {
                (pass.loops.along)(level, row(values, index, first.len() * width), result);
            }
        }
        Ok(())
    }

    /// Folds the rows `steps`, and leaves a result for each of `columns` at the start of `totals`.
    fn across(&mut self, steps: Range<usize>, columns: &Range<usize>, totals: &mut [u8]) -> Result {
        let loops = self.pass.loops;
        let inner = self.pass.sizes[2];
        let level = self.level;
        let partial_rows = self.pass.partial_rows();
        let at_once = if columns.len() == inner {
            (SEGMENT / inner / partial_rows).max(1) * partial_rows
        } else {
            1
        };
        (loops.clear)(totals);
        for steps in within(steps, at_once) {
            let range = steps.start * inner + columns.start..(steps.end - 1) * inner + columns.end;
            (loops.across)(level, self.read(range)?, totals);
        }
        let mut totals = totals;
        for _ in 0..partial_rows.ilog2() {
            let (first, second) = totals.split_at_mut(totals.len() / 2);
            (loops.across)(level, second, first);
            totals = first;
        }
        Ok(())
    }
}
