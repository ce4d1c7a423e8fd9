//! The loops that the core operators share, over strided views of any dtype.
//!
//! A loop converts a block of each input to one of four [`Number`] types, applies an operator's
//! function to the blocks, and converts the result. So only that function is compiled for each
//! operator. No result depends on the number of threads.

mod block;
mod copy;
mod elements;
mod fold;
mod function;
mod lanes;
mod map;
mod matmul;
mod number;
mod panels;
mod reduce;
mod softmax;
mod view;
mod walk;

pub use ascend_ops_dtype::{DType, Number as Scalar};

pub use crate::simd::vectorized;
pub use crate::{floats, integers, numbers, with_number};
pub use copy::{cast, copy, fill};
pub use fold::{Combine, Extreme, Fold, MAX, MIN, PRODUCT, SUM};
pub use function::{Function, Outcome};
pub use lanes::{Lane, Lanes};
pub use map::{Operand, map};
pub use matmul::Matmul;
pub use number::{F32, F64, Float, I64, Integer, Number, U64, Wide};
pub use reduce::{Reduction, extreme};
pub use softmax::{log_softmax, softmax};
pub use view::{Strided, View, ViewMut};
