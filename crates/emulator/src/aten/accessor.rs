//! A tensor's elements while a kernel runs. Tensors may overlap, so no reference outlives one access.

use ascend_ops::op::Number;
use ascend_ops::{DType, Layout};

use crate::argument::View;
use crate::device::Heap;
use crate::status::{Outcome, Refusal};

pub(super) struct Accessor<'a> {
    pub view: &'a View,
    base: *mut u8,
    len: usize,
}

impl<'a> Accessor<'a> {
    /// The result must not outlive the kernel, for which the heap stays as it is.
    pub fn new(view: &'a View, heap: &mut Heap) -> Outcome<Self> {
        let (base, len) = view.locate(heap)?;
        Ok(Self { view, base, len })
    }

    #[inline]
    fn with_bytes<T>(&self, action: impl FnOnce(&mut [u8]) -> T) -> T {
        // SAFETY: the heap holds the range while the kernel runs, and no action here makes a second slice.
        action(unsafe { std::slice::from_raw_parts_mut(self.base, self.len) })
    }

    #[inline]
    pub fn get(&self, offset: usize) -> Number {
        self.with_bytes(|bytes| Number::load(self.view.dtype, bytes, offset))
    }

    #[inline]
    pub fn set(&self, offset: usize, value: Number) {
        self.with_bytes(|bytes| value.store(self.view.dtype, bytes, offset));
    }
}

pub(super) fn require_real<'a>(views: impl IntoIterator<Item = &'a View>) -> Outcome {
    match views
        .into_iter()
        .find(|view| view.dtype.to_leaf().is_complex())
    {
        Some(view) => Err(Refusal::not_emulated(format!(
            "arithmetic on {}",
            view.dtype
        ))),
        None => Ok(()),
    }
}

pub(super) fn layout(shape: &[usize], strides: &[usize], offset: usize) -> Outcome<Layout> {
    Layout::new(shape, strides, offset).map_err(|error| Refusal::invalid(error.to_string()))
}

/// The view expanded to `shape`, to which it must broadcast.
pub(super) fn expanded(view: &View, shape: &[usize]) -> Outcome<Layout> {
    let mut strides = vec![0; shape.len()];
    let own = view.shape().iter().zip(view.layout.strides()).rev();
    for (expanded, (size, stride)) in strides.iter_mut().rev().zip(own) {
        *expanded = if *size == 1 { 0 } else { *stride };
    }
    layout(shape, &strides, view.layout.offset())
}

/// The float dtype that PyTorch would promote these tensors to, if any is one.
pub(super) fn common_float<'a>(views: impl Iterator<Item = &'a View> + Clone) -> Option<DType> {
    let widest = |with_axes: bool| {
        let floats = views
            .clone()
            .filter(|view| view.dtype.is_float() && view.shape().is_empty() != with_axes);
        floats
            .map(|view| view.dtype)
            .reduce(|one, other| match (one, other) {
                _ if one == other => one,
                (DType::F64, _) | (_, DType::F64) => DType::F64,
                _ => DType::F32,
            })
    };
    widest(true).or_else(|| widest(false))
}
