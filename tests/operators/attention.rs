//! Attention.

use ascend_ops::DType::{BF16, F32, I8, I32};
use ascend_ops::op::OpErrorKind;
use ascend_ops::ops::fused_infer_attention_score::{self as attention, Options, Outputs};
use ascend_ops::ops::{
    attention_update, fusion_attention as training, scatter_pa_kv_cache as scatter,
};
use ascend_ops::{Device, Error, Result, Tensor};
use ascend_ops_emulator::{Release, Rule};

use crate::support::*;

/// From PyTorch's `scaled_dot_product_attention` and `logsumexp` in f64, on each sequence of
/// [`Batch`]: the sparse mode, every 139th output from the 6th on, and every third logarithm.
#[rustfmt::skip]
const EXPECTED: [(i64, [f64; 10], [f64; 7]); 3] = [
    (0, [-0.8168, 0.2157, 0.5862, -0.1655, 0.3152, 0.2921, 0.07, 0.1318, 0.2085, -0.2916],
        [0.98662, 0.5799, 1.53558, 3.11442, 3.5953, 2.86302, 3.21629]),
    (3, [-0.8074, 0.3964, 0.5862, -0.1655, -0.0427, 0.4851, 0.0452, 0.1544, 0.2085, -0.2916],
        [0.89452, 0.2302, 1.53558, 3.00838, 3.57425, 2.78949, 3.21629]),
    (4, [-0.8168, 0.2157, 0.5862, -0.1655, -0.1247, 0.2947, 0.5736, -0.3416, 0.4493, -0.4095],
        [0.98662, 0.5799, 1.53558, 1.14749, 1.51252, 1.24534, 0.77802]),
];

/// Two sequences, of 2 queries and 3 keys and of 3 and 20, with 4 query heads and 2 key heads.
struct Batch {
    query: Tensor,
    key: Tensor,
    value: Tensor,
    table: Option<Tensor>,
}

impl Batch {
    fn unpaged(device: &Device) -> Self {
        Self {
            query: varied(device, BF16, &[5, 4, 64], 1),
            key: varied(device, BF16, &[23, 2, 64], 2),
            value: varied(device, BF16, &[23, 2, 64], 3),
            table: None,
        }
    }

    /// The same keys in blocks of 16. A slot that no sequence has is NaN.
    fn paged(device: &Device, heads_first: bool) -> Self {
        let cache = |packed: &Tensor| {
            let mut cache = built(device, BF16, &[4, 16, 2, 64], |_| f64::NAN);
            for (token, block, count) in [(0, 1, 3), (3, 3, 16), (19, 0, 4)] {
                let slots = cache.view(&[64, 2, 64])?;
                let tokens = packed.narrow(0, token, count)?;
                slots.narrow(0, 16 * block, count)?.copy_from(&tokens)?;
            }
            cache = if heads_first {
                cache.transpose(1, 2)?.to(device)?
            } else {
                cache.view(&[4, 16, 128])?
            };
            Ok::<_, Error>(cache)
        };
        let unpaged = Self::unpaged(device);
        Self {
            key: cache(&unpaged.key).unwrap(),
            value: cache(&unpaged.value).unwrap(),
            table: Some(tensor(device, I32, &[2, 2], &[1.0, -1.0, 3.0, 0.0])),
            ..unpaged
        }
    }

    fn options(&self) -> Options<'_> {
        let key_lengths: &[i64] = match self.table {
            Some(_) => &[3, 20],
            None => &[3, 23],
        };
        Options::new()
            .input_layout("TND")
            .num_heads(4)
            .num_key_value_heads(2)
            .scale(0.25)
            .actual_seq_lengths(&[2, 5])
            .actual_seq_lengths_kv(key_lengths)
            .block_table(self.table.as_ref())
            .block_size(16)
            .softmax_lse_flag(true)
    }

    fn call(&self, options: Options<'_>) -> Result<Outputs> {
        let device = self.query.device();
        attention::call(&device, &self.query, &self.key, &self.value, &options)
    }
}

fn causal_mask(device: &Device) -> Tensor {
    let row = |row: usize| [vec![0; row + 1], vec![1; 2047 - row]].concat();
    let bytes = (0..2048).map(row).collect::<Vec<_>>().concat();
    Tensor::from_bytes(device, I8, &[2048, 2048], &bytes).unwrap()
}

#[test]
fn every_mode_agrees_with_pytorch_however_the_keys_are_stored() {
    let (_emulator, ascend_950) = emulated(|builder| builder.soc("950"));
    for device in [Device::cpu(), npu(), ascend_950] {
        let mask = causal_mask(&device);
        let batches = [
            Batch::unpaged(&device),
            Batch::paged(&device, false),
            Batch::paged(&device, true),
        ];
        for (batch, (mode, out, lse)) in batches.iter().flat_map(|b| EXPECTED.map(|e| (b, e))) {
            let options = batch.options().sparse_mode(mode);
            let options = options.atten_mask((mode != 0).then_some(&mask));
            let outputs = batch.call(options.pre_tokens(2).next_tokens(1)).unwrap();
            let every = |step, from, tensor| -> Vec<_> {
                values(tensor)
                    .into_iter()
                    .skip(from)
                    .step_by(step)
                    .collect()
            };
            // Half a step of bf16, and of the digits above.
            assert_close(&every(139, 5, &outputs.attention_out), &out, 2.1e-3);
            assert_close(&every(3, 0, &outputs.softmax_lse), &lse, 1e-5);
        }
    }
}

#[test]
fn a_row_that_sees_no_key_is_zero_with_an_infinite_logarithm() {
    for device in devices() {
        let batch = Batch::paged(&device, false);
        let outputs = batch.call(batch.options().actual_seq_lengths_kv(&[0, 20]));
        let outputs = outputs.unwrap();
        assert_eq!(values(&outputs.attention_out)[..512], [0.0; 512]);
        assert_eq!(values(&outputs.softmax_lse)[..8], [f64::INFINITY; 8]);
    }
}

#[test]
fn rows_after_the_last_sequence_are_zero_on_the_host_and_unwritten_on_an_a2() {
    let (_emulator, a2) = emulated(|builder| builder);
    for (device, expected) in [(Device::cpu(), 0.0), (a2, 9.0)] {
        let batch = Batch::paged(&device, false);
        let out = built(&device, BF16, &[5, 4, 64], |_| 9.0);
        let mut outputs = Outputs::new(out, built(&device, F32, &[5, 4, 1], |_| 9.0));
        let options = batch.options().actual_seq_lengths(&[2, 4]);
        let Batch {
            query, key, value, ..
        } = &batch;
        attention::call_into(&device, query, key, value, &options, &mut outputs).unwrap();
        assert_eq!(values(&outputs.attention_out)[1024..], [expected; 256]);
        assert_eq!(values(&outputs.softmax_lse)[16..], [expected; 4]);
    }
}

#[test]
fn a_block_that_is_used_must_be_in_the_cache() {
    for device in devices() {
        let batch = Batch::paged(&device, false);
        let options = batch.options().actual_seq_lengths_kv(&[17, 20]);
        assert_refused(batch.call(options), &["`block_table`", "among the 4"]);
    }
}

#[test]
fn a_mask_is_checked_for_its_dtype_and_then_for_its_values() {
    let device = Device::cpu();
    let batch = Batch::unpaged(&device);
    for (dtype, says) in [(F32, "must have dtype"), (I8, "above its diagonal")] {
        let lower = tensor(&device, dtype, &[2, 2], &[1.0, 0.0, 1.0, 1.0]);
        let options = batch.options().sparse_mode(3).atten_mask(&lower);
        assert_refused(batch.call(options), &["`atten_mask`", says]);
    }
}

#[test]
fn another_layout_is_unsupported_rather_than_wrong() {
    let batch = Batch::unpaged(&Device::cpu());
    let Err(Error::Op(error)) = batch.call(batch.options().input_layout("NTD")) else {
        panic!("it must be refused")
    };
    assert!(matches!(error.kind, OpErrorKind::UnsupportedMode { .. }));
}

#[test]
fn each_chip_gets_its_own_function_and_an_old_release_no_pages() {
    for (soc, version) in [("A2", "V3"), ("A3", "V3"), ("950", "V5")] {
        let (emulator, device) = emulated(|builder| builder.soc(soc));
        let batch = Batch::unpaged(&device);
        batch.call(batch.options()).unwrap();
        let expected = format!("aclnnFusedInferAttentionScore{version}");
        assert_eq!(launched(&emulator), [expected]);
    }
    let (_emulator, device) = emulated(|builder| builder.release(Release::V8_1));
    let batch = Batch::paged(&device, false);
    assert_refused(batch.call(batch.options()), &["CANN 8.1", "`block_table`"]);
}

/// As ggml calls it: the older function, with a mask of infinities that all heads share.
#[test]
fn a_broadcast_bias_of_minus_infinity_hides_its_key() {
    let hidden = "aclnnFusedInferAttentionScoreV3";
    let (emulator, a2) = emulated(|builder| builder.hide(hidden));
    for device in [Device::cpu(), a2] {
        let query = built(&device, BF16, &[1, 2, 4, 16], |_| 0.0);
        let key = built(&device, BF16, &[1, 2, 4, 16], |at| [2.0, 6.0][at / 64]);
        let bias = tensor(&device, BF16, &[2, 2], &[0.0, f64::NEG_INFINITY, 0.0, 0.0]);
        let bias = bias.as_strided(&[1, 4, 2, 2], &[0, 0, 2, 1], 0).unwrap();
        let options = Options::new().input_layout("BSND").num_heads(4);
        let outputs = attention::call(&device, &query, &key, &key, &options.pse_shift(&bias));
        let means = [[2.0; 64], [4.0; 64]].concat();
        assert_eq!(values(&outputs.unwrap().attention_out), means);
    }
    assert_eq!(launched(&emulator), ["aclnnFusedInferAttentionScoreV2"]);
}

#[test]
fn dropout_without_a_mask_needs_a_seed_and_a_chip_that_draws() {
    let (_emulator, ascend_950) = emulated(|builder| builder.soc("950"));
    let (_emulator, a2) = emulated(|builder| builder);
    let drop_out = |device: &Device, seed| {
        let x = varied(device, F32, &[1, 9, 16], 1);
        let options = training::Options::new().keep_prob(0.5).seed(seed);
        training::call(device, &x, &x, &x, 1, "BSH", &options).map(|out| values(&out.attention_out))
    };
    let on_host = drop_out(&Device::cpu(), 7).unwrap();
    assert_close(&on_host, &drop_out(&Device::reference(), 7).unwrap(), 1e-5);
    assert_eq!(on_host, drop_out(&ascend_950, 7).unwrap());
    assert_refused(drop_out(&a2, 7), &["A2", "needs `dropout_mask`"]);
    for device in [Device::cpu(), ascend_950] {
        assert_refused(drop_out(&device, 0), &["`seed`", "no generator"]);
    }
}

#[test]
fn more_queries_than_keys_are_refused_where_a_kernel_would_misplace_them() {
    let (emulator, device) = emulated(|builder| builder);
    let batch = Batch::paged(&device, false);
    let mask = causal_mask(&device);
    let options = batch.options().sparse_mode(3).atten_mask(&mask);
    batch.call(options.actual_seq_lengths_kv(&[0, 3])).unwrap();
    let options = options.actual_seq_lengths_kv(&[3, 2]);
    assert_refused(batch.call(options), &["as many as it has queries"]);

    // SAFETY: the mask and the table meet the operator's rules.
    unsafe { attention::call_unchecked(&device, &batch.query, &batch.key, &batch.value, &options) }
        .unwrap();
    device.synchronize().unwrap();
    let mut warnings = emulator.warnings().into_iter();
    assert!(warnings.any(|warning| warning.rule == Rule::UnreliableInput));
}

#[test]
fn a_part_that_saw_no_key_is_left_out_of_an_update() {
    for device in devices() {
        let lse =
            [[0.0, f64::INFINITY], [3.0_f64.ln(), 5.0]].map(|lse| tensor(&device, F32, &[2], &lse));
        let outs = [[4.0, f64::NAN], [8.0, 2.0]]
            .map(|rows| built(&device, F32, &[2, 8], |at| rows[at / 8]));
        let outputs = attention_update::call(&device, &lse, &outs, 1, &Default::default()).unwrap();
        assert_close(&values(&outputs.out), &[[7.0; 8], [2.0; 8]].concat(), 1e-6);
        assert_close(
            &values(&outputs.lse_out.unwrap()),
            &[4.0_f64.ln(), 5.0],
            1e-6,
        );
    }
}

#[test]
fn a_slot_must_be_in_the_cache() {
    for device in devices() {
        let token = varied(&device, BF16, &[1, 2, 16], 1);
        let [mut keys, mut values] = [2, 3].map(|seed| varied(&device, BF16, &[2, 4, 2, 16], seed));
        let slots = tensor(&device, I32, &[1], &[8.0]);
        let options = scatter::Options::new().cache_mode("Norm");
        let written = scatter::call(
            &device,
            &token,
            &token,
            &mut keys,
            &mut values,
            &slots,
            &options,
        );
        assert_refused(written, &["`slot_mapping`", "among the 8"]);
    }
}
