//! Sending tokens to their experts and back, in time that is linear in the tokens.

use std::iter;

use crate::cpu::Cpu;
use crate::error::{Result, check_len, invalid};
use crate::scratch::{Scratch, try_collect};
use crate::simd::convert::narrow_into;
use crate::simd::{Level, rows};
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

/// One row of [`sum_rows`], in f32.
pub struct RowSum<'a> {
    level: Level,
    sums: &'a mut [f32],
}

impl RowSum<'_> {
    /// Adds `weight` times row `index` of `table`, whose rows are as wide as this one.
    ///
    /// # Panics
    ///
    /// If it has no such row.
    pub fn add(&mut self, weight: f32, table: Floats, index: usize) {
        let row = table.row(index, self.sums.len());
        rows::add_scaled(self.level, weight, row, self.sums);
    }
}

/// Gives each row of `out`, `[count, width]`, what `terms` adds up for it: about `per_row` rows.
pub fn sum_rows(
    cpu: Cpu,
    [count, width]: [usize; 2],
    per_row: usize,
    mut out: FloatsMut,
    terms: &(dyn Fn(usize, &mut RowSum) + Sync),
) -> Result {
    check_len("out", out.shared().len(), &[count, width])?;
    let level = cpu.level;
    cpu.try_for_rows(
        count,
        width.saturating_mul(per_row.max(1)),
        |rows| out.take(rows.len() * width),
        |rows, mut out| {
            let sums = &mut *Scratch::new(width)?;
            for row in rows {
                sums.fill(0.0);
                terms(row, &mut RowSum { level, sums });
                narrow_into(level, sums, out.take(width));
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
