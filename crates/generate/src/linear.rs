//! Matrix products with float or quantised weights.

use std::slice::from_ref;

use ascend_ops::ops::{dynamic_quant, grouped_matmul, quant_matmul, weight_quant_batchmatmul};
use ascend_ops::{Device, ExpertGroups, Result, Tensor};

use crate::quantize::GROUP;

/// `[inputs, outputs]`, or one such for each expert.
pub(crate) enum Matrix {
    Float(Tensor),
    Int8 {
        weight: Tensor,
        scale: Tensor,
    },
    Int4 {
        weight: Tensor,
        scale: Tensor,
        /// Zeros, without which an A2 or A3 refuses the weights of experts.
        offset: Option<Box<Tensor>>,
    },
}

pub(crate) struct Linear {
    pub device: Device,
    pub matrix: Matrix,
    pub bias: Option<Tensor>,
}

impl Linear {
    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let device = &self.device;
        let y = match &self.matrix {
            Matrix::Float(weight) => x.matmul(weight)?,
            Matrix::Int8 { weight, scale } => {
                let tokens = dynamic_quant::call(device, x, &Default::default())?;
                let options = quant_matmul::Options::new()
                    .pertoken_scale(&tokens.scale)
                    .output_dtype(x.dtype());
                quant_matmul::call(device, &tokens.y, weight, scale, &options)?.out
            }
            Matrix::Int4 { weight, scale, .. } => {
                // CANN takes a single group only as "no groups".
                let group = if scale.shape()[0] > 1 { GROUP } else { 0 };
                let options =
                    weight_quant_batchmatmul::Options::new().antiquant_group_size(group as i64);
                weight_quant_batchmatmul::call(device, x, weight, scale, &options)?.y
            }
        };
        match &self.bias {
            Some(bias) => y + bias,
            None => Ok(y),
        }
    }

    /// The product of each expert's rows with its own matrix.
    pub fn forward_by_expert(&self, rows: &Tensor, groups: &ExpertGroups) -> Result<Tensor> {
        let options = grouped_matmul::Options::new();
        match &self.matrix {
            Matrix::Float(weight) => groups.matmul(rows, weight, &options),
            Matrix::Int8 { weight, scale } => {
                let tokens = dynamic_quant::call(&self.device, rows, &Default::default())?;
                let options = options
                    .scale(from_ref(scale))
                    .per_token_scale(from_ref(&tokens.scale))
                    .output_dtype(rows.dtype());
                groups.matmul(&tokens.y, weight, &options)
            }
            Matrix::Int4 {
                weight,
                scale,
                offset,
            } => {
                let mut options = options.antiquant_scale(from_ref(scale));
                if let Some(offset) = offset {
                    options = options.antiquant_offset(from_ref(offset));
                }
                groups.matmul(rows, weight, &options)
            }
        }
    }
}
