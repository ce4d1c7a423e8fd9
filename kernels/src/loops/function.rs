//! An operator's scalar function, compiled into a loop over blocks for each type that it takes.

use super::block::{typed, typed_mut};
use super::number::{Number, Wide};
use super::{DType, vectorized};
use crate::Level;
use crate::error::{Result, invalid};

/// The most arguments of a function.
pub(super) const MAX_ARITY: usize = 8;

/// Fills a block from a block of each argument.
pub(super) type Loop<'a> = dyn Fn(Level, &[&[u8]], &mut [u8]) + Sync + 'a;

/// A function of up to 8 numbers of one type. `numbers!`, `floats!` and `integers!` make one.
#[derive(Default)]
pub struct Function<'a> {
    /// By [`Wide`], each with its arity.
    loops: [Option<(usize, Box<Loop<'a>>)>; 4],
}

/// What a function of `T` may give: a `T`, or a bool, which counts as 0 or 1.
pub trait Outcome<T> {
    /// As a `T`.
    fn number(self) -> T;
}

impl<T: Number> Outcome<T> for T {
    #[inline(always)]
    fn number(self) -> T {
        self
    }
}

impl<T: Number> Outcome<T> for bool {
    #[inline(always)]
    fn number(self) -> T {
        if self { T::ONE } else { T::ZERO }
    }
}

impl<'a> Function<'a> {
    /// Makes `function` what this computes for `T`.
    #[inline(always)]
    pub fn define<T: Number, const N: usize>(
        &mut self,
        function: impl Fn([T; N]) -> T + Copy + Sync + 'a,
    ) {
        const { assert!(N <= MAX_ARITY) };
        let run = move |level, inputs: &[&[u8]], out: &mut [u8]| {
            let (inputs, out) = blocks(inputs, out);
            tuned::<T, _>(
                level,
                #[inline(always)]
                move || apply(function, inputs, out),
            );
        };
        self.insert(T::WIDE, N, Box::new(run));
    }

    #[inline(never)]
    fn insert(&mut self, wide: Wide, arity: usize, run: Box<Loop<'a>>) {
        self.loops[wide as usize] = Some((arity, run));
    }

    /// With `other` for the types that this does not take.
    #[inline(never)]
    pub fn or(mut self, other: Self) -> Self {
        for (own, other) in self.loops.iter_mut().zip(other.loops) {
            *own = own.take().or(other);
        }
        self
    }

    pub(super) fn for_dtype(&self, dtype: DType, operands: usize) -> Result<&Loop<'a>> {
        match &self.loops[Wide::of(dtype)? as usize] {
            Some((arity, run)) if *arity == operands => Ok(&**run),
            Some((arity, _)) => invalid("operands", format!("are {operands}, expected {arity}")),
            None => invalid(
                "dtype",
                format!("is {dtype}, which the function does not take"),
            ),
        }
    }
}

/// [`vectorized`] for f32. The rarer types get the vectors that every processor of the target has,
/// which halves the build.
#[inline(always)]
pub(super) fn tuned<T: Number, R>(level: Level, body: impl FnOnce() -> R) -> R {
    if const { matches!(T::WIDE, Wide::F32) } {
        vectorized(level, body)
    } else {
        body()
    }
}

#[inline(never)]
fn blocks<'a, T: Number, const N: usize>(
    inputs: &[&'a [u8]],
    out: &'a mut [u8],
) -> ([&'a [T]; N], &'a mut [T]) {
    (std::array::from_fn(|i| typed(inputs[i])), typed_mut(out))
}

#[inline(always)]
fn apply<T: Number, const N: usize>(
    function: impl Fn([T; N]) -> T,
    inputs: [&[T]; N],
    out: &mut [T],
) {
    // Iterators would only slow the build.
    let len = out.len();
    let mut i = 0;
    while i < N {
        assert!(inputs[i].len() == len);
        i += 1;
    }
    let mut at = 0;
    while at < len {
        let mut values = [T::ZERO; N];
        let mut i = 0;
        while i < N {
            // SAFETY: each input has `len` elements. A check would leave the last few vectors of
            // every block to scalar code.
            values[i] = unsafe { *inputs[i].get_unchecked(at) };
            i += 1;
        }
        out[at] = function(values);
        at += 1;
    }
}

/// A [`Function`] of every [`Number`], written as a closure, such as `numbers!(|a, b| a < b)`.
///
/// In the body, `T` is the type. What it captures must be `Copy`, and what it calls should be
/// `#[inline(always)]`.
#[doc(hidden)]
#[macro_export]
macro_rules! numbers {
    (|$($argument:ident),+| $body:expr) => {
        $crate::numbers!(@ [$($argument),+] $body, F32 F64 I64 U64)
    };
    (@ $arguments:tt $body:expr, $($type:ident)*) => {{
        #[allow(unused_imports)]
        use $crate::loops::{Float as _, Integer as _, Number as _};
        let mut function = $crate::loops::Function::default();
        $({
            type T = $crate::loops::$type;
            function.define::<T, { $crate::numbers!(@count $arguments) }>(
                #[inline(always)]
                move |$arguments| $crate::loops::Outcome::<T>::number($body),
            );
        })*
        function
    }};
    (@count [$($argument:ident),+]) => {
        [$(stringify!($argument)),+].len()
    };
}

/// As [`numbers!`], for each [`Float`](super::Float).
#[doc(hidden)]
#[macro_export]
macro_rules! floats {
    (|$($argument:ident),+| $body:expr) => {
        $crate::numbers!(@ [$($argument),+] $body, F32 F64)
    };
}

/// As [`numbers!`], for each [`Integer`](super::Integer).
#[doc(hidden)]
#[macro_export]
macro_rules! integers {
    (|$($argument:ident),+| $body:expr) => {
        $crate::numbers!(@ [$($argument),+] $body, I64 U64)
    };
}
