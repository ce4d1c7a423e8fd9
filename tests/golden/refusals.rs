//! Which sample calls are illegal, stated apart from the specs.
//!
//! A case expects whatever refusal its operator's own rules give, so a rule that is too strict would
//! pass `check`.

use ascend_ops::DType::{BF16, F16, F32, I32, I64, Int4, U64};
use ascend_ops::golden;
use ascend_ops::op::{Operator, Registry, Value};
use ascend_ops::{DType, Device, Tensor, ops};

struct Call<'a> {
    op: &'a Operator,
    values: Vec<Value<'a>>,
}

impl Call<'_> {
    fn value(&self, name: &str) -> Value<'_> {
        self.values[self.op.position(name).unwrap()]
    }

    fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.value(name).tensor()
    }

    fn has(&self, name: &str) -> bool {
        self.tensor(name).is_some()
    }

    fn dtype(&self, name: &str) -> Option<DType> {
        self.tensor(name).map(Tensor::dtype)
    }

    fn last_size(&self, name: &str) -> usize {
        *self.tensor(name).unwrap().shape().last().unwrap()
    }

    /// Eight int4 values make an i32.
    fn can_pack(&self, input: &str, dtype: &str) -> bool {
        !matches!(self.value(dtype), Value::DType(Int4)) || self.last_size(input).is_multiple_of(8)
    }

    fn is_legal(&self) -> bool {
        match self.op.id {
            "npu_add_rms_norm_dynamic_quant" => {
                let smoothed = [self.has("smooth_scale1"), self.has("smooth_scale2")];
                let scales_are_used = match self.value("output_mask") {
                    Value::Bools(mask) => (0..2).all(|branch| mask[branch] || !smoothed[branch]),
                    _ => smoothed != [false, true],
                };
                scales_are_used && self.can_pack("x1", "y_dtype")
            }
            "npu_dynamic_quant" => {
                let rank = self
                    .tensor("smooth_scales")
                    .map(|scales| scales.shape().len());
                let fits_groups = matches!(
                    (self.has("group_index"), rank),
                    (true, Some(2)) | (false, None | Some(1))
                );
                fits_groups && self.can_pack("input", "dst_type")
            }
            "npu_grouped_matmul" | "npu_grouped_matmul.List" => {
                let dtype = |name| self.value(name).tensors().first().map(Tensor::dtype);
                let x = dtype("x").unwrap();
                let weight = dtype("weight").unwrap();
                let is_weight_only = x.is_float() && !weight.is_float();
                let names_result = !matches!(self.value("output_dtype"), Value::None);
                (x.is_float() || names_result)
                    && is_weight_only == dtype("antiquant_scale").is_some()
                    && dtype("bias").is_none_or(|bias| bias.is_float() == x.is_float())
            }
            "npu_quant_matmul" => {
                let Value::DType(output) = self.value("output_dtype") else {
                    return false;
                };
                let rank = |name| self.tensor(name).map_or(1, |tensor| tensor.shape().len());
                let has_float_bias = self.dtype("bias").is_some_and(|bias| bias != I32);
                let fits = match (self.has("pertoken_scale"), self.dtype("scale"), output) {
                    (true, Some(F32), F16 | BF16 | F32) | (_, Some(BF16), BF16) => true,
                    (false, Some(F32), BF16 | F32) => true,
                    (false, Some(F32), F16) | (false, Some(F32 | BF16), I32) => !has_float_bias,
                    (false, Some(I64 | U64), F16 | BF16 | F32) => !has_float_bias,
                    _ => false,
                };
                fits && (rank("bias") == 1 || rank("x1").max(rank("x2")) == 3)
            }
            "npu_quantize" => (self.tensor("zero_points"))
                .is_none_or(|zeros| zeros.numel() == self.last_size("scales")),
            "npu_dequant_swiglu_quant" => {
                let is_vector = |name| self.tensor(name).is_some_and(|t| t.shape().len() == 1);
                let has_scales = match self.dtype("x") {
                    Some(I32) => self.has("weight_scale"),
                    _ => !self.has("weight_scale") && !self.has("activation_scale"),
                };
                let lacks_groups = is_vector("weight_scale") || is_vector("quant_scale");
                has_scales && !(self.has("group_index") && lacks_groups)
            }
            // Its saved buffers have eight columns.
            "npu_mhc_sinkhorn" => {
                matches!(self.value("out_flag"), Value::Int(0)) || self.last_size("x") <= 8
            }
            "npu_moe_finalize_routing" => {
                (self.has("skip1") || !self.has("skip2"))
                    && (self.has("export_for_source_row") || !self.has("bias"))
            }
            "npu_moe_init_routing_v2" => {
                let is_float = self.tensor("x").unwrap().dtype().is_float();
                matches!(self.value("quant_mode"), Value::Int(-1)) || is_float && !self.has("scale")
            }
            "npu_moe_token_unpermute_grad_v2" => self.has("permuted_tokens") || !self.has("probs"),
            "npu_top_k_top_p" => self.has("p") || self.has("k"),
            _ => true,
        }
    }
}

#[test]
fn a_combination_of_samples_is_refused_only_if_it_is_illegal() {
    let mut illegal = 0;
    for op in ops::ALL {
        for case in golden::cases(&Registry::builtin(), op).unwrap() {
            if case.refusal().is_some() && !case.is_refused_by_rule() {
                continue;
            }
            let is_legal = op.samples.sizes.is_empty() || {
                let arguments = case.arguments(&Device::meta(), 0).unwrap();
                let values = arguments.values();
                Call { op, values }.is_legal()
            };
            assert_eq!(case.refusal().is_none(), is_legal, "{}: {case}", op.id);
            illegal += usize::from(!is_legal);
        }
    }
    assert!(illegal > 0);
}
