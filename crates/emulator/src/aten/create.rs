//! Operators that make values: fills, ranges and random numbers.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use ascend_ops::op::Number::{self, Float, Int};

use super::accessor::{Accessor, require_real};
use super::checks::{expect_shape, kernel, require};
use crate::argument::View;
use crate::entry_point::Kernel;
use crate::status::Outcome;

/// Sets each element from its position in row-major order.
pub(super) fn fill<'a>(
    out: &'a View,
    mut value: impl FnMut(usize) -> Number + 'a,
) -> Outcome<Kernel<'a>> {
    require_real([out])?;
    kernel(move |heap| {
        let accessor = Accessor::new(out, heap)?;
        out.layout
            .offsets()
            .enumerate()
            .for_each(|(position, offset)| accessor.set(offset, value(position)));
        Ok(())
    })
}

pub(super) fn arange(out: &View, start: Number, end: Number, step: Number) -> Outcome<Kernel<'_>> {
    let steps = ((end - start).float() / step.float()).ceil();
    require(steps >= 0.0 && steps.is_finite(), || {
        "the step does not lead from start to end".into()
    })?;
    // Callers work the length out in different precisions.
    if out.layout.numel().abs_diff(steps as usize) > 1 {
        expect_shape(out, &[steps as usize])?;
    }
    fill(out, move |position| start + step * position.into())
}

pub(super) fn linspace(out: &View, start: Number, end: Number, steps: i64) -> Outcome<Kernel<'_>> {
    expect_shape(out, &[steps as usize])?;
    let span = (end - start).float();
    let intervals = (steps - 1).max(1) as f64;
    fill(out, move |position| {
        Float(start.float() + span * position as f64 / intervals)
    })
}

pub(super) fn eye(out: &View, rows: usize, columns: usize) -> Outcome<Kernel<'_>> {
    expect_shape(out, &[rows, columns])?;
    fill(out, move |position| {
        (position / columns == position % columns).into()
    })
}

/// The numbers depend on the seed and the offset alone. They are not the ones that hardware draws.
fn generator(seed: i64, offset: i64) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed as u64);
    generator.set_stream(offset as u64);
    generator
}

pub(super) fn normal(
    out: &View,
    mean: f64,
    deviation: f64,
    seed: i64,
    offset: i64,
) -> Outcome<Kernel<'_>> {
    require(deviation >= 0.0, || {
        format!("the standard deviation {deviation} is negative")
    })?;
    let mut generator = generator(seed, offset);
    fill(out, move |_| {
        Float(mean + deviation * generator.sample::<f64, _>(StandardNormal))
    })
}

pub(super) fn uniform(
    out: &View,
    from: f64,
    to: f64,
    seed: i64,
    offset: i64,
) -> Outcome<Kernel<'_>> {
    require(from <= to, || {
        format!("the range from {from} to {to} is empty")
    })?;
    let mut generator = generator(seed, offset);
    fill(out, move |_| {
        // Rounding must not reach the open end.
        let value = Float(from + (to - from) * generator.random::<f64>()).cast(out.dtype);
        if value < Float(to) {
            value
        } else {
            Float(from)
        }
    })
}

pub(super) fn integers(
    out: &View,
    from: i64,
    to: i64,
    seed: i64,
    offset: i64,
) -> Outcome<Kernel<'_>> {
    require(from < to, || {
        format!("the range from {from} to {to} is empty")
    })?;
    let mut generator = generator(seed, offset);
    fill(out, move |_| Int(generator.random_range(from..to).into()))
}

pub(super) fn permutation(
    out: &View,
    length: usize,
    seed: i64,
    offset: i64,
) -> Outcome<Kernel<'_>> {
    expect_shape(out, &[length])?;
    let mut order: Vec<usize> = (0..length).collect();
    order.shuffle(&mut generator(seed, offset));
    fill(out, move |position| order[position].into())
}
