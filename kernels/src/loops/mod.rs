//! The loops that the core operators share, over strided views of any dtype.
//!
//! A loop converts a block of each input to one of four [`Number`] types, applies an operator's
//! function to the blocks, and converts the result. So only that function is compiled for each
//! operator. No result depends on the number of threads.

mod attention;
mod batches;
mod block;
mod copy;
mod dequantize;
mod elements;
mod extreme;
mod fold;
mod function;
mod gating;
mod int4_rows;
mod integer_weights;
mod lanes;
mod layer_norm;
mod map;
mod matmul;
mod number;
mod operands;
mod panels;
mod places;
mod reduce;
mod rotary;
mod routing;
mod sampling;
mod scan;
mod softmax;
mod sort;
mod view;
mod walk;

pub use ascend_ops_dtype::{DType, Number as Scalar};

pub use crate::simd::vectorized;
pub use crate::{floats, integers, numbers, with_number};
pub use attention::{Attention, Dropout, Kept, NO_KEYS, Saved, Sequence, Window, merge_attention};
pub use batches::for_each_product;
pub use copy::{cast, copy, fill};
pub use dequantize::Scales;
pub use extreme::{Extreme, extreme};
pub use fold::{Combine, Fold, MAX, MIN, PRODUCT, SUM};
pub use function::{Function, Outcome};
pub use gating::{Gating, Grouping, Weighting};
pub use integer_weights::pack_int4;
pub use lanes::{Lane, Lanes};
pub use layer_norm::{LayerNorm, LayerNormBackward};
pub use map::map;
pub use matmul::Matmul;
pub use number::{F32, F64, Float, I64, Integer, Number, U64, Wide};
pub use operands::Operand;
pub use places::{Places, Update, gather, scatter};
pub use reduce::Reduction;
pub use rotary::{Angles, Pairing, Rotary};
pub use routing::{RowSum, dot_rows, stable_order, sum_rows};
pub use sampling::top_k_top_p;
pub use scan::running_sum;
pub use softmax::{log_softmax, log_softmax_backward, softmax, softmax_backward};
pub use sort::sort;
pub use view::{Strided, View, ViewMut};
