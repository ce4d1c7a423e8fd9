//! The comparison of two whole tensors.

use super::accessor::{Accessor, require_real};
use super::checks::{expect_shape, kernel};
use crate::argument::View;
use crate::entry_point::Kernel;
use crate::status::Outcome;

pub(super) fn equal<'a>(out: &'a View, a: &'a View, b: &'a View) -> Outcome<Kernel<'a>> {
    require_real([out, a, b])?;
    expect_shape(out, &[])?;
    kernel(move |heap| {
        let left = Accessor::new(a, heap)?;
        let right = Accessor::new(b, heap)?;
        let mut pairs = a.layout.offsets().zip(b.layout.offsets());
        let same = a.shape() == b.shape() && pairs.all(|(a, b)| left.get(a) == right.get(b));
        Accessor::new(out, heap).map(|accessor| accessor.set(out.layout.offset(), same.into()))
    })
}
