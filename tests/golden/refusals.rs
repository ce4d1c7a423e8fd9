//! Which sample calls are illegal, stated apart from the specs.
//!
//! A case expects whatever refusal its operator's own rules give, so a rule that is too strict would
//! pass `check`.

use ascend_ops::DType::{BF16, F16, F32, Int4};
use ascend_ops::golden;
use ascend_ops::op::{Operator, Registry, Value};
use ascend_ops::{Device, Tensor, ops};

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
            "npu_quant_matmul" => {
                let Value::DType(output @ (F16 | BF16 | F32)) = self.value("output_dtype") else {
                    return false;
                };
                let rank = |name| self.tensor(name).map_or(1, |tensor| tensor.shape().len());
                self.has("pertoken_scale")
                    && (self.tensor("scale").unwrap().dtype() == F32 || output == BF16)
                    && (rank("bias") == 1 || rank("x1").max(rank("x2")) == 3)
            }
            // Its saved buffers have eight columns.
            "npu_mhc_sinkhorn" => {
                matches!(self.value("out_flag"), Value::Int(0)) || self.last_size("x") <= 8
            }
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
