//! Sending tokens to their experts and back, in time that is linear in the tokens.

use std::{iter, mem};

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::scratch::{Scratch, try_collect};
use crate::simd::Level;
use crate::simd::convert::narrow_into;
use crate::simd::rows::{self, MOST_TERMS};
use crate::slices::{Floats, FloatsMut, Indices};

/// The bits of a key that one pass sorts by: enough for the experts of any model.
const DIGIT_BITS: u32 = 10;

/// The positions of `keys`, from the least key on. Equal keys keep their order.
pub fn stable_order(keys: Indices) -> Result<Vec<u32>> {
    let Ok(len) = u32::try_from(keys.len()) else {
        return invalid("keys", "must be fewer than 2^32");
    };
    let values = || (0..keys.len()).map(|at| keys.get(at));
    let least = values().min().unwrap_or(0);
    let spread = values().max().unwrap_or(0).abs_diff(least);
    let mut order = try_collect(0..len)?;
    let mut next = try_collect(iter::repeat_n(0, keys.len()))?;
    for shift in (0..u64::BITS - spread.leading_zeros()).step_by(DIGIT_BITS as usize) {
        let digit = |at: u32| {
            let key = keys.get(at as usize).abs_diff(least);
            (key >> shift) as usize % (1 << DIGIT_BITS)
        };
        let mut starts = [0_u32; 1 << DIGIT_BITS];
        (0..len).for_each(|at| starts[digit(at)] += 1);
        let mut end = 0;
        for start in &mut starts {
            (*start, end) = (end, end + *start);
        }
        for &at in &order {
            let start = &mut starts[digit(at)];
            next[*start as usize] = at;
            *start += 1;
        }
        std::mem::swap(&mut order, &mut next);
    }
    Ok(order)
}

/// One row of [`sum_rows`], in f32. Its last terms are added in one pass, as it is written.
pub struct RowSum<'a> {
    level: Level,
    /// Of the format that the result has.
    like: Floats<'static>,
    terms: Vec<(f32, Floats<'a>)>,
    /// The sum of the terms before those, if `has_earlier`.
    earlier: Scratch<f32>,
    has_earlier: bool,
}

impl<'a> RowSum<'a> {
    /// Adds `weight` times row `index` of `table`, whose rows are as wide as this one.
    ///
    /// # Panics
    ///
    /// If it has no such row, or another format than the result.
    pub fn add(&mut self, weight: f32, table: Floats<'a>, index: usize) {
        assert_eq!(mem::discriminant(&table), mem::discriminant(&self.like));
        if self.terms.len() == MOST_TERMS {
            if !mem::replace(&mut self.has_earlier, true) {
                self.earlier.fill(0.0);
            }
            for (weight, row) in self.terms.drain(..) {
                rows::add_scaled(self.level, weight, row, &mut self.earlier);
            }
        }
        self.terms
            .push((weight, table.row(index, self.earlier.len())));
    }
}

/// Gives each row of `out`, `[count, width]`, what `terms` adds up for it: about `per_row` rows.
pub fn sum_rows<'a>(
    cpu: Cpu,
    [count, width]: [usize; 2],
    per_row: usize,
    mut out: FloatsMut,
    terms: &(dyn Fn(usize, &mut RowSum<'a>) + Sync),
) -> Result {
    check_len("out", out.shared().len(), &[count, width])?;
    let stores = out.stores();
    let like = match out {
        FloatsMut::F16(_) => Floats::F16(&[]),
        FloatsMut::BF16(_) => Floats::BF16(&[]),
        FloatsMut::F32(_) => Floats::F32(&[]),
    };
    cpu.try_for_rows(
        count,
        width.saturating_mul(per_row.max(1)),
        |rows| out.take(rows.len() * width),
        |rows, mut out| {
            let mut sum = RowSum {
                level: cpu.level,
                like,
                terms: Vec::with_capacity(MOST_TERMS),
                earlier: Scratch::new(width)?,
                has_earlier: false,
            };
            for row in rows {
                terms(row, &mut sum);
                let earlier = mem::take(&mut sum.has_earlier).then_some(&*sum.earlier);
                rows::weighted_sum(cpu.level, stores, earlier, &sum.terms, out.take(width));
                sum.terms.clear();
            }
            Ok(())
        },
    )
}

/// Gives each element of `out` the dot product of the rows that `pair` names in `tables`, or 0.
///
/// # Panics
///
/// If a table has no such row.
pub fn dot_rows(
    cpu: Cpu,
    tables: [Floats; 2],
    width: usize,
    mut out: FloatsMut,
    pair: &(dyn Fn(usize) -> Option<[usize; 2]> + Sync),
) -> Result {
    tables[1].check("tables", tables[0], &[tables[1].len()])?;
    let dot = |[left, right]: [usize; 2]| {
        let rows = [tables[0].row(left, width), tables[1].row(right, width)];
        rows::dot(cpu.level, rows) as f32
    };
    cpu.try_for_rows(
        out.shared().len(),
        width,
        |range| out.take(range.len()),
        |range, out| {
            let dots = try_collect(range.map(|at| pair(at).map_or(0.0, dot)))?;
            narrow_into(cpu.level, &dots, out);
            Ok(())
        },
    )
}
