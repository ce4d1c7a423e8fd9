//! What a rule can see: the circumstances of a call, and its tensors.

use super::Evaluated;
use crate::model::{DType, Platform, Platforms};

/// A tensor, as far as rules look at it.
pub trait Operand {
    fn dtype(&self) -> DType;

    fn sizes(&self) -> &[i64];

    fn is_contiguous(&self) -> bool;

    /// Whether it is strided only in that its last two axes are swapped.
    fn is_transposed(&self) -> bool;

    /// Whether neighbours along its last axis are neighbours in memory.
    fn has_dense_rows(&self) -> bool;

    /// Whether it has the format NZ.
    fn is_tiled(&self) -> bool;

    /// Gives `visit` the elements in row-major order.
    fn read_packed<R>(&self, visit: impl Fn(&[u8]) -> R) -> Evaluated<R>;
}

/// The circumstances of a check.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Known to an entry point only.
    pub platform: Option<Platform>,
    /// An f64 call to the reference: rules see f32 for it, and f32 outputs become f64.
    pub wide: bool,
    /// Whether the rules that read a tensor's elements apply.
    pub checks_values: bool,
    /// Whether the rules that only some kernels depend on apply.
    pub checks_unreliable: bool,
    /// Whether the operator itself is being called, rather than a C function of the emulator's.
    pub is_own_call: bool,
    /// An entry point takes every dtype that its operator does.
    pub waives_dtype_limits: bool,
}

impl Context {
    #[inline]
    pub fn on(platform: Platform) -> Self {
        Self {
            platform: Some(platform),
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_on(&self, list: &[Platforms]) -> bool {
        self.platform
            .is_some_and(|platform| platform.is_among(list))
    }

    /// For precautions, which are taken unless the release is known not to need them.
    #[inline]
    pub fn may_be_on(&self, list: &[Platforms]) -> bool {
        self.platform
            .is_some_and(|platform| platform.may_be_among(list))
    }

    #[inline]
    pub fn narrowed(&self, dtype: DType) -> DType {
        if self.wide && dtype == DType::F64 {
            DType::F32
        } else {
            dtype
        }
    }

    #[inline]
    pub fn widened(&self, dtype: DType) -> DType {
        if self.wide && dtype == DType::F32 {
            DType::F64
        } else {
            dtype
        }
    }
}
