//! The wrappers of `entries.yaml`.

mod infer;
mod launch;

use ascend_ops::{DType, Tensor};

fn described(tensor: &Tensor) -> (DType, &[usize]) {
    (tensor.dtype(), tensor.shape())
}

fn refusal<T: std::fmt::Debug>(result: ascend_ops::Result<T>) -> String {
    result.unwrap_err().to_string()
}
