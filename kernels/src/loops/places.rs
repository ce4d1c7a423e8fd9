//! Moving elements from and to places that strides alone cannot describe.

use std::ops::Range;

use super::copy::cast;
use super::number::{Number, Wide};
use super::view::{Strided, View, ViewMut};
use super::{DType, Scalar};
use crate::cpu::Cpu;
use crate::error::{Result, invalid};
use crate::scratch::Scratch;
use crate::simd::{Stores, bytes};
use crate::slices::row_mut;
use crate::with_number;

/// A sequence of offsets, in elements from a tensor's first. Each is a sum with a term from every
/// axis, and the last axis changes fastest.
#[derive(Clone, Debug, Default)]
pub struct Places(Vec<Axis>);

#[derive(Clone, Debug)]
enum Axis {
    Strided { size: usize, stride: usize },
    Listed(Vec<usize>),
}

/// What [`scatter`] does with an element and the value for it.
#[derive(Clone, Copy, Debug)]
pub enum Update {
    /// Stores the value. Of several for one place, the last stays.
    Replace,
    /// Adds this multiple of the value.
    Add(Scalar),
    /// Multiplies by the value.
    Multiply,
}

impl Axis {
    fn len(&self) -> usize {
        match self {
            Self::Strided { size, .. } => *size,
            Self::Listed(offsets) => offsets.len(),
        }
    }

    fn at(&self, index: usize) -> usize {
        match self {
            Self::Strided { stride, .. } => index * stride,
            Self::Listed(offsets) => offsets[index],
        }
    }

    fn furthest(&self) -> usize {
        match self {
            Self::Strided { size, stride } => size.saturating_sub(1).saturating_mul(*stride),
            Self::Listed(offsets) => offsets.iter().copied().max().unwrap_or(0),
        }
    }
}

impl Places {
    /// With an axis more for each of `sizes`, whose terms are multiples of its stride.
    pub fn then_strided(mut self, sizes: &[usize], strides: &[usize]) -> Self {
        let axes = sizes.iter().zip(strides).filter(|(size, _)| **size != 1);
        (self.0).extend(axes.map(|(&size, &stride)| Axis::Strided { size, stride }));
        self
    }

    /// With one more axis, whose terms are `offsets`.
    pub fn then_listed(mut self, offsets: Vec<usize>) -> Self {
        self.0.push(Axis::Listed(offsets));
        self
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.iter().map(Axis::len).fold(1, usize::saturating_mul)
    }

    /// Each in turn.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).map(|position| offset_at(&self.0, position))
    }

    /// The axes that give the start of each run of neighbours, and the length of a run.
    fn runs(&self) -> (&[Axis], usize) {
        let mut axes = &self.0[..];
        let mut length = 1;
        while let [outer @ .., Axis::Strided { size, stride }] = axes
            && *stride == length
        {
            axes = outer;
            length *= size;
        }
        (axes, length)
    }

    /// There must be `count` of them, each within a tensor that reaches over `span` elements.
    fn expect(&self, count: usize, span: usize) -> Result {
        if self.count() != count {
            return invalid(
                "places",
                format!("are {}, for {count} elements", self.count()),
            );
        }
        let furthest = (self.0.iter().map(Axis::furthest)).fold(0, usize::saturating_add);
        if count > 0 && furthest >= span {
            return invalid(
                "places",
                format!("reach to {furthest}, in a span of {span}"),
            );
        }
        Ok(())
    }
}

fn offset_at(axes: &[Axis], mut position: usize) -> usize {
    let mut offset = 0;
    for axis in axes.iter().rev() {
        offset += axis.at(position % axis.len());
        position /= axis.len();
    }
    offset
}

/// Calls `visit` with each number from 0 on, and the offset at that position of `range`.
#[inline(always)]
fn walk(axes: &[Axis], range: Range<usize>, mut visit: impl FnMut(usize, usize)) {
    let Some((last, outer)) = axes.split_last() else {
        return visit(0, 0);
    };
    let mut done = 0;
    while done < range.len() {
        let position = range.start + done;
        let base = offset_at(outer, position / last.len());
        let first = position % last.len();
        for index in first..last.len().min(first + range.len() - done) {
            visit(done, base + last.at(index));
            done += 1;
        }
    }
}

/// Calls `body` with `bytes`, as a constant where a copy of that many is one instruction.
#[inline(always)]
fn with_small_constant(bytes: usize, mut body: impl FnMut(usize)) {
    match bytes {
        1 => body(1),
        2 => body(2),
        4 => body(4),
        8 => body(8),
        _ => body(bytes),
    }
}

fn width_of(dtype: DType) -> Result<usize> {
    match dtype {
        DType::Int4 => invalid("dtype", "must have whole bytes, got int4"),
        _ => Ok(dtype.bytes_for(1)),
    }
}

/// How many elements there are from a tensor's first to its last.
fn span_of<Bytes>(tensor: &Strided<Bytes>) -> usize {
    tensor.layout.end().saturating_sub(tensor.layout.offset)
}

/// Fills the packed elements `to` with those of `from` at `places`.
pub fn gather(cpu: Cpu, from: View, places: &Places, mut to: &mut [u8]) -> Result {
    let width = width_of(from.dtype)?;
    let count = to.len() / width;
    places.expect(count, span_of(&from))?;
    if count == 0 {
        return Ok(());
    }
    let from = &from.bytes[from.layout.offset * width..];
    let (axes, length) = places.runs();
    let streams =
        Stores::for_copy(to.len()) == Stores::Streaming && length * width >= bytes::LEAST_STREAMED;
    let claim = |runs: Range<usize>| {
        let own = to.split_off_mut(..runs.len() * length * width);
        own.expect("there is room for every run")
    };
    cpu.for_shares(count / length, length, claim, |runs, to| {
        if streams {
            let len = length * width;
            return walk(axes, runs, |run, offset| {
                bytes::stream(
                    cpu.level,
                    &from[offset * width..][..len],
                    row_mut(to, run, len),
                );
            });
        }
        with_small_constant(
            length * width,
            #[inline(always)]
            |bytes| {
                walk(axes, runs.clone(), |run, offset| {
                    to[run * bytes..][..bytes].copy_from_slice(&from[offset * width..][..bytes]);
                });
            },
        );
    });
    Ok(())
}

/// Updates the elements of `to` at `places` with those of `from`, in row-major order.
///
/// Sums and products are kept in the [`Wide`] type, and rounded once.
pub fn scatter(cpu: Cpu, update: Update, from: View, places: &Places, mut to: ViewMut) -> Result {
    let count = from.numel();
    places.expect(count, span_of(&to))?;
    if count == 0 {
        return Ok(());
    }
    if let Update::Replace = update {
        let width = width_of(to.dtype)?;
        let values = packed(cpu, from, to.dtype)?;
        let target = &mut to.bytes[to.layout.offset * width..];
        replace(bytemuck::cast_slice(&values), places, width, target);
        return Ok(());
    }
    let wide = Wide::of(to.dtype)?;
    let values = packed(cpu, from, wide.dtype())?;
    let layout = to.layout;
    let combine_into = |bytes: &mut [u8]| {
        let span = wide.dtype().bytes_for(layout.offset)..wide.dtype().bytes_for(layout.end());
        with_number!(wide, |T| {
            let target = bytemuck::cast_slice_mut(&mut bytes[span]);
            combine::<T>(update, bytemuck::cast_slice(&values), places, target);
        });
    };
    if to.dtype == wide.dtype() {
        combine_into(to.bytes);
        return Ok(());
    }
    let mut scratch = scratch_for(wide.dtype(), layout.end())?;
    let mut widened = Strided {
        dtype: wide.dtype(),
        layout,
        bytes: bytemuck::cast_slice_mut(&mut scratch),
    };
    cast(cpu, to.view(), widened.reborrow())?;
    combine_into(widened.bytes);
    cast(cpu, widened.view(), to.reborrow())
}

fn scratch_for(dtype: DType, count: usize) -> Result<Scratch<u64>> {
    Scratch::new(count.saturating_mul(dtype.bytes_for(1)).div_ceil(8))
}

/// The elements in row-major order, as `dtype`.
fn packed(cpu: Cpu, from: View, dtype: DType) -> Result<Scratch<u64>> {
    let mut scratch = scratch_for(dtype, from.numel())?;
    let bytes = bytemuck::cast_slice_mut(&mut scratch);
    cast(cpu, from, ViewMut::packed(dtype, from.shape(), bytes)?)?;
    Ok(scratch)
}

fn replace(values: &[u8], places: &Places, width: usize, target: &mut [u8]) {
    let (axes, length) = places.runs();
    with_small_constant(
        length * width,
        #[inline(always)]
        |bytes| {
            walk(axes, 0..places.count() / length, |run, offset| {
                target[offset * width..][..bytes].copy_from_slice(&values[run * bytes..][..bytes]);
            });
        },
    );
}

/// On one thread, since the order matters where places coincide.
fn combine<T: Number>(update: Update, values: &[T], places: &Places, target: &mut [T]) {
    let (axes, length) = places.runs();
    let factor = match update {
        Update::Add(factor) => Some(T::from_scalar(factor)),
        _ => None,
    };
    walk(axes, 0..places.count() / length, |run, offset| {
        let pairs = (target[offset..][..length].iter_mut()).zip(&values[run * length..]);
        match factor {
            Some(factor) => pairs.for_each(|(sum, &term)| *sum = *sum + factor * term),
            None => pairs.for_each(|(product, &term)| *product = *product * term),
        }
    });
}
