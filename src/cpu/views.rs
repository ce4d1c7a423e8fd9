//! The tensors of a call as the loops' views.

use ascend_ops_kernels::loops::{View, ViewMut};

use crate::Result;
use crate::op::{Input, Mutated, Output, Strided, Written};

/// A tensor of a call.
pub(super) trait Viewable {
    /// [`View`] or [`ViewMut`].
    type View;

    fn view(self) -> Result<Self::View>;
}

impl<'a> Viewable for Input<'a> {
    type View = View<'a>;

    fn view(self) -> Result<View<'a>> {
        if !self.transposed {
            return Ok(View::packed(self.dtype.into(), self.shape, self.bytes)?);
        }
        let rank = self.shape.len();
        let mut axes: Vec<_> = (0..rank).collect();
        axes.swap(rank - 2, rank - 1);
        let stored: Vec<_> = axes.iter().map(|&axis| self.shape[axis]).collect();
        Ok(View::packed(self.dtype.into(), &stored, self.bytes)?.permute(&axes)?)
    }
}

impl<'a> Viewable for Strided<'a> {
    type View = View<'a>;

    fn view(self) -> Result<View<'a>> {
        let shape = self.shape();
        let strides = self.strides();
        Ok(View::new(self.dtype.into(), shape, strides, self.bytes)?)
    }
}

impl<'a> Viewable for Output<'a> {
    type View = ViewMut<'a>;

    fn view(self) -> Result<ViewMut<'a>> {
        Ok(ViewMut::packed(self.dtype.into(), self.shape, self.bytes)?)
    }
}

impl<'a> Viewable for Mutated<'a> {
    type View = ViewMut<'a>;

    fn view(self) -> Result<ViewMut<'a>> {
        let shape = self.shape();
        let strides = self.strides();
        Ok(ViewMut::new(self.dtype.into(), shape, strides, self.bytes)?)
    }
}

impl<'a> Viewable for Written<'a> {
    type View = ViewMut<'a>;

    fn view(self) -> Result<ViewMut<'a>> {
        match self {
            Self::New(output) => output.view(),
            Self::InPlace(mutated) => mutated.view(),
        }
    }
}
