//! Methods that work along axes.

use crate::{Result, Tensor, aten};

macro_rules! reductions {
    ($($name:ident, $keeping:ident, $reduce:ident: $doc:literal,)*) => {$(
        #[doc = concat!($doc, " over `axes`.")]
        pub fn $name(&self, axes: &[i64]) -> Result<Self> {
            $reduce(self, axes, false)
        }

        #[doc = concat!($doc, " over `axes`, which stay with a size of 1.")]
        pub fn $keeping(&self, axes: &[i64]) -> Result<Self> {
            $reduce(self, axes, true)
        }
    )*};
}

fn sum(tensor: &Tensor, axes: &[i64], keepdim: bool) -> Result<Tensor> {
    let options = aten::sum::Options::new().keepdim(keepdim);
    Ok(aten::sum::call(&tensor.running_device(), tensor, Some(axes), &options)?.out)
}

fn mean(tensor: &Tensor, axes: &[i64], keepdim: bool) -> Result<Tensor> {
    let options = aten::mean::Options::new().keepdim(keepdim);
    Ok(aten::mean::call(&tensor.running_device(), tensor, Some(axes), &options)?.out)
}

fn amax(tensor: &Tensor, axes: &[i64], keepdim: bool) -> Result<Tensor> {
    let options = aten::amax::Options::new().dim(axes).keepdim(keepdim);
    Ok(aten::amax::call(&tensor.running_device(), tensor, &options)?.out)
}

fn amin(tensor: &Tensor, axes: &[i64], keepdim: bool) -> Result<Tensor> {
    let options = aten::amin::Options::new().dim(axes).keepdim(keepdim);
    Ok(aten::amin::call(&tensor.running_device(), tensor, &options)?.out)
}

/// # Operators along axes
///
/// A negative axis counts from the last. An empty list of axes means all.
impl Tensor {
    reductions! {
        sum, sum_keepdim, sum: "The sum",
        mean, mean_keepdim, mean: "The mean",
        amax, amax_keepdim, amax: "The largest element",
        amin, amin_keepdim, amin: "The smallest element",
    }

    /// The `i64` place of the largest element along `axis`.
    pub fn argmax(&self, axis: i64) -> Result<Self> {
        Ok(aten::argmax::call(&self.running_device(), self, axis, &Default::default())?.out)
    }

    /// The running sums along `axis`.
    pub fn cumsum(&self, axis: i64) -> Result<Self> {
        Ok(aten::cumsum::call(&self.running_device(), self, axis, &Default::default())?.out)
    }

    /// The softmax along `axis`.
    pub fn softmax(&self, axis: i64) -> Result<Self> {
        Ok(aten::softmax::call(&self.running_device(), self, axis, &Default::default())?.out)
    }

    /// The logarithm of the softmax along `axis`.
    pub fn log_softmax(&self, axis: i64) -> Result<Self> {
        Ok(aten::log_softmax::call(&self.running_device(), self, axis, &Default::default())?.out)
    }

    /// The `k` largest elements along `axis`, the largest first, and their `i64` places.
    pub fn topk(&self, k: usize, axis: i64) -> Result<(Self, Self)> {
        let options = aten::topk::Options::new().dim(axis);
        let k = i64::try_from(k).unwrap_or(i64::MAX);
        let largest = aten::topk::call(&self.running_device(), self, k, &options)?;
        Ok((largest.values, largest.indices))
    }
}
