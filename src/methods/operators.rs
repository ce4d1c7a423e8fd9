//! `+`, `-`, `*` and `/` on tensors. Each gives a `Result`, since any call may be refused.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Operand;
use crate::{Result, Tensor, aten};

macro_rules! operator {
    ($trait:ident::$method:ident, $number_first:expr) => {
        impl<T: Operand> $trait<T> for &Tensor {
            type Output = Result<Tensor>;

            fn $method(self, other: T) -> Result<Tensor> {
                Tensor::$method(self, other)
            }
        }

        impl<T: Operand> $trait<T> for Tensor {
            type Output = Result<Tensor>;

            fn $method(self, other: T) -> Result<Tensor> {
                Tensor::$method(&self, other)
            }
        }

        impl $trait<&Tensor> for f64 {
            type Output = Result<Tensor>;

            fn $method(self, tensor: &Tensor) -> Result<Tensor> {
                $number_first(tensor, self)
            }
        }

        impl $trait<Tensor> for f64 {
            type Output = Result<Tensor>;

            fn $method(self, tensor: Tensor) -> Result<Tensor> {
                $number_first(&tensor, self)
            }
        }
    };
}

operator!(Add::add, Tensor::add);
operator!(Sub::sub, subtracted_from);
operator!(Mul::mul, Tensor::mul);
operator!(Div::div, divided_into);

fn subtracted_from(tensor: &Tensor, number: f64) -> Result<Tensor> {
    let device = &tensor.running_device();
    Ok(aten::rsub_scalar::call(device, tensor, number.into(), &Default::default())?.out)
}

/// Two launches, as in PyTorch: CANN has no function for it.
fn divided_into(tensor: &Tensor, number: f64) -> Result<Tensor> {
    tensor.reciprocal()? * number
}

impl Neg for &Tensor {
    type Output = Result<Tensor>;

    fn neg(self) -> Result<Tensor> {
        Tensor::neg(self)
    }
}

impl Neg for Tensor {
    type Output = Result<Tensor>;

    fn neg(self) -> Result<Tensor> {
        Tensor::neg(&self)
    }
}
