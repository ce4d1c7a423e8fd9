//! Slices whose element type is chosen at run time.
//!
//! Kernels are not generic, so that their code is compiled once, here, and always optimised.

use std::ops::Range;

use half::{bf16, f16};

use crate::error::{Error, Result, check_len};
use crate::simd::Stores;

/// Floating-point input.
#[derive(Clone, Copy, Debug)]
pub enum Floats<'a> {
    /// IEEE half precision.
    F16(&'a [f16]),
    /// bfloat16.
    BF16(&'a [bf16]),
    /// IEEE single precision.
    F32(&'a [f32]),
}

/// Floating-point output.
#[derive(Debug)]
pub enum FloatsMut<'a> {
    /// IEEE half precision.
    F16(&'a mut [f16]),
    /// bfloat16.
    BF16(&'a mut [bf16]),
    /// IEEE single precision.
    F32(&'a mut [f32]),
}

/// Evaluates `$body` with `$slice` bound to the typed slice inside `$floats`.
macro_rules! typed {
    ($kind:ident, $floats:expr, |$slice:ident| $body:expr) => {
        match $floats {
            $kind::F16($slice) => $body,
            $kind::BF16($slice) => $body,
            $kind::F32($slice) => $body,
        }
    };
}
pub(crate) use typed;

impl<'a> Floats<'a> {
    pub(crate) fn len(self) -> usize {
        typed!(Floats, self, |slice| slice.len())
    }

    fn format(self) -> &'static str {
        match self {
            Self::F16(_) => "f16",
            Self::BF16(_) => "bf16",
            Self::F32(_) => "f32",
        }
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        typed!(Floats, self, |slice| bytemuck::cast_slice(slice))
    }

    /// The elements, as the type of `_other`. Kernels have [checked](Self::check) that it is theirs.
    pub(crate) fn like<T: bytemuck::Pod>(self, _other: &[T]) -> &'a [T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// The elements in `range`.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds.
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::F16(slice) => Self::F16(&slice[range]),
            Self::BF16(slice) => Self::BF16(&slice[range]),
            Self::F32(slice) => Self::F32(&slice[range]),
        }
    }

    pub(crate) fn row(self, index: usize, width: usize) -> Self {
        self.slice(index * width..(index + 1) * width)
    }

    /// One element, for the rare rows that need f64.
    pub(crate) fn get(self, index: usize) -> f64 {
        typed!(Floats, self, |slice| slice[index].into())
    }

    /// Checks that this has the format of `activations` and holds an array of `shape`.
    pub(crate) fn check(self, name: &'static str, activations: Floats, shape: &[usize]) -> Result {
        let expected = activations.format();
        let actual = self.format();
        if expected != actual {
            return Err(Error::Format {
                name,
                expected,
                actual,
            });
        }
        check_len(name, self.len(), shape)
    }
}

impl<'a> FloatsMut<'a> {
    pub(crate) fn shared(&self) -> Floats<'_> {
        match self {
            Self::F16(slice) => Floats::F16(slice),
            Self::BF16(slice) => Floats::BF16(slice),
            Self::F32(slice) => Floats::F32(slice),
        }
    }

    /// How to write this, as a kernel's main output.
    pub(crate) fn stores(&self) -> Stores {
        Stores::for_output(self.shared().bytes().len())
    }

    /// See [`Floats::check`].
    pub(crate) fn check(&self, name: &'static str, activations: Floats, shape: &[usize]) -> Result {
        self.shared().check(name, activations, shape)
    }

    /// See [`Floats::like`].
    pub(crate) fn like<T: bytemuck::Pod>(self, _other: &[T]) -> &'a mut [T] {
        typed!(FloatsMut, self, |slice| bytemuck::cast_slice_mut(slice))
    }

    pub(crate) fn slice(&mut self, range: Range<usize>) -> FloatsMut<'_> {
        match self {
            Self::F16(slice) => FloatsMut::F16(&mut slice[range]),
            Self::BF16(slice) => FloatsMut::BF16(&mut slice[range]),
            Self::F32(slice) => FloatsMut::F32(&mut slice[range]),
        }
    }

    /// Splits off the first `len` elements.
    ///
    /// # Panics
    ///
    /// If there are fewer.
    pub fn take(&mut self, len: usize) -> Self {
        match self {
            Self::F16(slice) => Self::F16(take(slice, len)),
            Self::BF16(slice) => Self::BF16(take(slice, len)),
            Self::F32(slice) => Self::F32(take(slice, len)),
        }
    }
}

/// Splits off the first `len` elements.
pub(crate) fn take<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (front, rest) = std::mem::take(slice).split_at_mut(len);
    *slice = rest;
    front
}

/// Row `index` of a matrix with `width` columns.
#[inline(always)]
pub(crate) fn row<T>(matrix: &[T], index: usize, width: usize) -> &[T] {
    &matrix[index * width..][..width]
}

/// See [`row`].
#[inline(always)]
pub(crate) fn row_mut<T>(matrix: &mut [T], index: usize, width: usize) -> &mut [T] {
    &mut matrix[index * width..][..width]
}

/// Integer input: indices, counts or row numbers.
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// 32-bit integers.
    I32(&'a [i32]),
    /// 64-bit integers.
    I64(&'a [i64]),
}

impl Indices<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::I32(slice) => slice.len(),
            Self::I64(slice) => slice.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn get(self, index: usize) -> i64 {
        match self {
            Self::I32(slice) => slice[index].into(),
            Self::I64(slice) => slice[index],
        }
    }
}
