//! Model folders as other releases of transformers write them, and broken ones.

use std::fs;

use anyhow::Result;
use ascend_ops::io::{self, Reader};
use ascend_ops::{DType, Device, Tensor};
use ascend_ops_generate::{Config, Model, Precision, Quantization};
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

fn open(folder: &TempDir) -> Result<Model> {
    Model::load(folder, &Device::cpu(), Precision::default())
}

/// A copy of a model, with what `change` makes of each tensor.
fn with_tensors(name: &str, change: impl Fn(&str, Tensor) -> Option<Tensor>) -> TempDir {
    let copy = edited(name, json!({}));
    let reader = Reader::open(folder(name)).unwrap();
    let changed = |name| {
        Some((
            name,
            change(name, reader.load(name, &Device::cpu()).unwrap())?,
        ))
    };
    let tensors: Vec<_> = reader.names().filter_map(changed).collect();
    let named: Vec<_> = tensors
        .iter()
        .map(|(name, tensor)| (*name, tensor))
        .collect();
    io::save(copy.path().join("model.safetensors"), &named).unwrap();
    copy
}

#[test]
fn the_keys_of_transformers_4_mean_the_same() {
    let scaling = json!({"type": "llama3", "factor": 4, "low_freq_factor": 1, "high_freq_factor": 4,
        "original_max_position_embeddings": 40});
    let older = [
        (
            "llama",
            json!({"rope_parameters": null, "rope_scaling": scaling, "rope_theta": 500}),
        ),
        (
            "qwen3_moe",
            json!({"num_local_experts": null, "num_experts": 5, "mlp_only_layers": null,
            "decoder_sparse_step": 2, "rope_parameters": null}),
        ),
    ];
    for (name, changes) in older {
        let model = open(&edited(name, changes)).unwrap();
        let case = &cases(name)[1..2];
        assert_eq!(replies(greedy(model), case).unwrap()[0], case[0].reply);
    }
}

/// With bounds that every frequency is below, Llama 3's rule slows them all alike.
#[test]
fn linear_scaling_slows_every_frequency() {
    let scores = |rope| {
        let model = open(&edited("llama", json!({"rope_parameters": rope}))).unwrap();
        greedy(model).log_probabilities(&[1, 2, 3, 4, 5]).unwrap()
    };
    let linear = scores(json!({"rope_type": "linear", "factor": 3}));
    let all = json!({"rope_type": "llama3", "factor": 3, "low_freq_factor": 8, "high_freq_factor": 9,
        "original_max_position_embeddings": 1});
    assert_eq!(linear, scores(all));
    assert_ne!(linear, scores(json!({})));
}

#[test]
fn stop_tokens_come_from_the_generation_config_if_it_has_any() {
    let folder = edited("llama", json!({"eos_token_id": 7}));
    let path = folder.path().join("generation_config.json");
    assert_eq!(Config::read(&folder).unwrap().stop_tokens, [7]);
    fs::write(&path, "\u{feff}{\"eos_token_id\": [8, 9]}\r\n").unwrap();
    assert_eq!(Config::read(&folder).unwrap().stop_tokens, [8, 9]);
    fs::remove_file(&path).unwrap();
    assert_eq!(Config::read(&folder).unwrap().stop_tokens, [7]);
}

#[test]
fn an_f32_checkpoint_runs_on_an_npu() {
    let folder = with_tensors("qwen3", |_, tensor| tensor.to_dtype(DType::F32).ok());
    let npu = ascend_ops_emulator::open_device("emulator").unwrap();
    let scores = |model| greedy(model).log_probabilities(&[1, 2, 3]).unwrap();
    let model = Model::load(&folder, &npu, Precision::default()).unwrap();
    assert_eq!(
        scores(model),
        scores(load("qwen3", &npu, DType::BF16, None))
    );
}

#[test]
fn a_bad_config_is_refused_by_its_key() {
    let bad = [
        (json!({"model_type": "gpt2"}), "architecture `gpt2`"),
        (
            json!({"architectures": ["Qwen3MoeForTokenClassification"]}),
            "ForTokenClassification",
        ),
        (json!({"hidden_size": null}), "`hidden_size` is missing"),
        (json!({"hidden_size": "32"}), "`hidden_size`: invalid type"),
        (
            json!({"num_attention_heads": 0}),
            "`num_attention_heads` must be from 1",
        ),
        (json!({"head_dim": 1u64 << 62}), "`head_dim` must be from 1"),
        (
            json!({"num_key_value_heads": 3}),
            "a multiple of `num_key_value_heads`",
        ),
        (json!({"num_experts_per_tok": 6}), "there are 5 experts"),
        (
            json!({"rms_norm_eps": -1}),
            "`rms_norm_eps` must be above 0",
        ),
        (json!({"hidden_act": "gelu"}), "`hidden_act` `gelu`"),
        (
            json!({"rope_scaling": {"rope_type": "yarn"}}),
            "`rope_type` `yarn`",
        ),
        (
            json!({"rope_scaling": {"rope_type": "llama3"}}),
            "`factor` is missing",
        ),
        (
            json!({"partial_rotary_factor": 0.5}),
            "`partial_rotary_factor`",
        ),
        (json!({"use_sliding_window": true}), "`use_sliding_window`"),
        (json!({"quantization_config": {}}), "`quantization_config`"),
        (
            json!({"head_dim": 32}),
            "self_attn.q_proj.weight` has shape [128, 32]",
        ),
    ];
    for (changes, message) in bad {
        assert_refused(
            open(&edited("qwen3_moe", changes)),
            &["config.json", message],
        );
    }
}

#[test]
fn a_missing_or_unusable_tensor_is_named() {
    let name = "model.layers.1.mlp.experts.3.up_proj.weight";
    let without = with_tensors("qwen3_moe", |own, tensor| (own != name).then_some(tensor));
    assert_refused(open(&without), &[name]);
    let as_int8 = with_tensors("qwen3_moe", |own, tensor| {
        tensor
            .to_dtype(if own == name { DType::I8 } else { DType::F16 })
            .ok()
    });
    assert_refused(open(&as_int8), &[name, "not i8"]);
    assert_refused(
        open(&edited("llama", json!({"tie_word_embeddings": false}))),
        &["lm_head.weight"],
    );
}

#[test]
fn a_layer_that_int4_does_not_fit_is_named() {
    let cut = with_tensors("qwen3", |name, tensor| match name.rsplit('.').nth(1) {
        Some("gate_proj" | "up_proj") => tensor.narrow(0, 0, 40).ok(),
        Some("down_proj") => tensor.narrow(1, 0, 40).ok(),
        _ => Some(tensor),
    });
    let config = edited("qwen3", json!({"intermediate_size": 40}));
    fs::copy(
        config.path().join("config.json"),
        cut.path().join("config.json"),
    )
    .unwrap();
    let precision = Precision::new(None, Some(Quantization::W4a16));
    let refused = Model::load(&cut, &Device::cpu(), precision);
    assert_refused(
        refused,
        &["model.layers.0.mlp.down_proj", "multiple of 32", "got 40"],
    );
}

#[test]
fn weights_of_zero_are_quantised_to_zero() {
    let folder = with_tensors("qwen3", |name, tensor| {
        tensor.mul(i32::from(!name.contains("proj"))).ok()
    });
    let scores = |quantization| {
        let precision = Precision::new(None, Some(quantization));
        let model = Model::load(&folder, &Device::cpu(), precision).unwrap();
        greedy(model).log_probabilities(&[1, 2, 3]).unwrap()
    };
    assert_eq!(scores(Quantization::W4a16), scores(Quantization::W8a8));
}
