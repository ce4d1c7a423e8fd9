//! Folds of packed numbers, in an order that depends on their count alone.

use std::hint::black_box;

use bytemuck::{bytes_of_mut, cast_slice};

use super::block::{typed, typed_mut};
use super::function::tuned;
use super::number::{F32, F64, I64, Number, U64, Wide};
use crate::Level;
use crate::slices::row;

/// The f32 values in the widest vector.
const VECTOR: usize = 16;

/// The partial results that are kept side by side.
pub(super) const LANES: usize = 4 * VECTOR;

/// The most values that follow each other into one partial result. Longer chains lose accuracy.
pub(super) const CHAIN: usize = 64;

/// The most values that are folded in one go.
pub(super) const SEGMENT: usize = LANES * CHAIN;

/// An operation whose operands may be grouped and ordered in any way.
pub trait Combine {
    /// The result for no values.
    fn identity<T: Number>() -> T;
    /// The result for two. It should be `#[inline(always)]`.
    fn combine<T: Number>(a: T, b: T) -> T;
}

/// A [`Combine`], compiled for each [`Number`].
pub struct Fold([Loops; 4]);

/// A fold's loops over blocks of one type.
pub(super) struct Loops {
    /// Sets each total to the identity.
    pub(super) clear: fn(&mut [u8]),
    /// Folds values into a single new total.
    pub(super) along: fn(Level, &[u8], &mut [u8]),
    /// Folds rows of values into a row of totals. The last row may be short.
    pub(super) across: fn(Level, &[u8], &mut [u8]),
}

impl Fold {
    /// Keep it in a `static`, so that it is compiled once.
    pub const fn new<C: Combine>() -> Self {
        Self([
            loops::<C, F32>(),
            loops::<C, F64>(),
            loops::<C, I64>(),
            loops::<C, U64>(),
        ])
    }

    /// The fold of `values`.
    pub fn of<T: Number>(&self, level: Level, values: &[T]) -> T {
        let mut total = T::ZERO;
        (self.loops(T::WIDE).along)(level, cast_slice(values), bytes_of_mut(&mut total));
        total
    }

    pub(super) fn loops(&self, wide: Wide) -> &Loops {
        &self.0[wide as usize]
    }
}

const fn loops<C: Combine, T: Number>() -> Loops {
    Loops {
        clear: |totals| typed_mut(totals).fill(C::identity::<T>()),
        along: |level, values, total| typed_mut(total)[0] = along::<C, T>(level, typed(values)),
        across: |level, values, totals| across::<C, T>(level, typed(values), typed_mut(totals)),
    }
}

fn along<C: Combine, T: Number>(level: Level, values: &[T]) -> T {
    if values.len() > SEGMENT {
        let (first, second) = values.split_at((values.len() / 2).next_multiple_of(LANES));
        return C::combine(along::<C, T>(level, first), along::<C, T>(level, second));
    }
    let (vectors, rest) = values.as_chunks::<VECTOR>();
    let rest = (rest.iter()).fold(C::identity(), |total, &value| C::combine(total, value));
    if vectors.is_empty() {
        return rest;
    }
    let whole = tuned::<T, _>(
        level,
        #[inline(always)]
        move || {
            let (rows, last) = vectors.as_flattened().as_chunks::<LANES>();
            let mut running = [C::identity(); LANES];
            // Four rows at a step, since a long operation leaves `running` in memory.
            let (fours, rows) = rows.as_chunks::<4>();
            for [a, b, c, d] in fours {
                for lane in 0..LANES {
                    let pairs = [C::combine(a[lane], b[lane]), C::combine(c[lane], d[lane])];
                    running[lane] = C::combine(running[lane], C::combine(pairs[0], pairs[1]));
                }
            }
            for row in rows {
                merge::<C, T>(&mut running, row);
            }
            // Through memory, or the compiler picks narrow vectors to suit the steps below. It is
            // a copy, so that the loops above can keep to registers.
            let mut lanes = Aligned(running);
            let Aligned(lanes) = black_box(&mut lanes);
            halve::<C, T>(lanes, 32);
            halve::<C, T>(lanes, 16);
            for vector in last.as_chunks::<VECTOR>().0 {
                merge::<C, T>(black_box(&mut *lanes), vector);
            }
            // A loop over these steps would not be unrolled.
            let lanes = black_box(lanes);
            halve::<C, T>(lanes, 8);
            halve::<C, T>(lanes, 4);
            halve::<C, T>(lanes, 2);
            C::combine(lanes[0], lanes[1])
        },
    );
    C::combine(whole, rest)
}

/// A load of what was just stored is slow if it straddles two cache lines.
#[repr(align(64))]
struct Aligned<T>(T);

/// Merges the second `half` values into the first.
#[inline(always)]
fn halve<C: Combine, T: Number>(lanes: &mut [T; LANES], half: usize) {
    let (first, second) = lanes.split_at_mut(half);
    merge::<C, T>(first, second);
}

fn across<C: Combine, T: Number>(level: Level, values: &[T], totals: &mut [T]) {
    tuned::<T, _>(
        level,
        #[inline(always)]
        || {
            // Four rows at a step. For one, a maximum becomes a masked store, which can be slow.
            let len = totals.len();
            let fours = values.chunks_exact(4 * len);
            let rest = fours.remainder();
            for four in fours {
                let [a, b, c, d] = [0, 1, 2, 3].map(|index| row(four, index, len));
                for (at, total) in totals.iter_mut().enumerate() {
                    let first = C::combine(C::combine(*total, a[at]), b[at]);
                    *total = C::combine(C::combine(first, c[at]), d[at]);
                }
            }
            for row in rest.chunks(len) {
                merge::<C, T>(totals, row);
            }
        },
    );
}

#[inline(always)]
fn merge<C: Combine, T: Number>(totals: &mut [T], row: &[T]) {
    for (total, &value) in totals.iter_mut().zip(row) {
        *total = C::combine(*total, value);
    }
}

macro_rules! fold {
    ($(#[$doc:meta])* $name:ident = $identity:ident, $combine:ident) => {
        $(#[$doc])*
        pub static $name: Fold = {
            struct Operation;

            impl Combine for Operation {
                fn identity<T: Number>() -> T {
                    T::$identity
                }

                #[inline(always)]
                fn combine<T: Number>(a: T, b: T) -> T {
                    a.$combine(b)
                }
            }
            Fold::new::<Operation>()
        };
    };
}

fold! {
    /// The sum.
    SUM = ZERO, add
}
fold! {
    /// The product.
    PRODUCT = ONE, mul
}
fold! {
    /// The greatest value, or NaN if there is one.
    MAX = LOWEST, maximum
}
fold! {
    /// The least value, or NaN if there is one.
    MIN = HIGHEST, minimum
}
