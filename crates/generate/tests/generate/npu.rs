//! What the decoder asks of an NPU.

use ascend_ops::DType::{BF16, F16};
use ascend_ops::Device;
use ascend_ops_emulator::Emulator;
use ascend_ops_generate::Quantization::{W4a16, W8a8};
use ascend_ops_generate::{Engine, Model, Precision, Sampling};
use serde_json::json;

use crate::support::*;

fn strict(soc: &str) -> (Emulator, Device) {
    let builder = Emulator::builder().soc(soc).strict(true).record_calls(true);
    let emulator = builder.build().unwrap();
    let device = emulator.device(0).unwrap();
    (emulator, device)
}

#[test]
fn a_step_waits_only_to_read_its_tokens() {
    let drawing = changed(Sampling::default(), |sampling| {
        sampling.top_k = Some(5);
        sampling.top_p = Some(0.9);
    });
    let greedy = Sampling::default();
    for (quantization, sampling, is_eager) in [
        (None, greedy, true),
        (None, drawing, false),
        (Some(W8a8), greedy, false),
        (Some(W4a16), drawing, false),
    ] {
        let (emulator, device) = strict("a2");
        let waits = || emulator.counts().synchronizations;
        let tensor = ascend_ops::Tensor::zeros(&device, F16, &[1]).unwrap();
        let before = waits();
        tensor.to_f64().unwrap();
        let for_a_read = waits() - before;

        let model = load("qwen3_moe", &device, BF16, quantization);
        let mut engine = Engine::new(model, tight(), sampling).unwrap();
        if is_eager {
            engine = engine.eager();
        }
        engine.submit(vec![1, 2, 3], 3).unwrap();
        engine.submit(vec![4], 5).unwrap();
        for _ in 0..5 {
            let before = waits();
            engine.step().unwrap().unwrap();
            assert_eq!(waits() - before, for_a_read);
        }
        assert_eq!(emulator.misuses(), []);
    }
}

/// The emulator computes with the CPU's kernels, so only a wrong layout or scale could differ.
#[test]
fn each_chip_takes_the_quantised_weights_and_gives_the_results_of_the_cpu() {
    let text: Vec<u32> = expected("qwen3_moe/float/text");
    for (dtype, quantization) in [(BF16, W8a8), (F16, W8a8), (BF16, W4a16)] {
        let scores = |device: &Device| {
            let model = load("qwen3_moe", device, dtype, Some(quantization));
            greedy(model).log_probabilities(&text[..12]).unwrap()
        };
        let on_cpu = scores(&Device::cpu());
        for soc in ["a2", "950"] {
            let (emulator, device) = strict(soc);
            assert_eq!(
                scores(&device),
                on_cpu,
                "{quantization:?} in {dtype} on {soc}"
            );
            assert_eq!(emulator.misuses(), []);
        }
    }
}

#[test]
fn a_replay_makes_four_calls_for_each_attention_layer_and_none_for_other_operators() {
    let calls = |layers: usize| {
        let (emulator, device) = strict("a2");
        let folder = edited("qwen3_moe", json!({"num_hidden_layers": layers}));
        let mut engine = greedy(Model::load(&folder, &device, Precision::default()).unwrap());
        engine.submit(vec![1, 2, 3], 9).unwrap();
        for _ in 0..4 {
            emulator.take_calls();
            engine.step().unwrap();
        }
        emulator.take_calls()
    };
    // The second layer has experts.
    let one = calls(1);
    let two = calls(2);
    assert_eq!(two.len() - one.len(), 4, "{two:?}");
    let operators: Vec<_> = two
        .iter()
        .filter(|name| name.starts_with("aclnn"))
        .collect();
    assert_eq!(operators.len(), 4, "{operators:?}");
    assert!(operators.iter().all(|name| name.contains("InferAttention")));
}

/// Five sequences run in a graph for eight. Every block is in use.
#[test]
fn padded_graphs_and_eager_steps_give_the_tokens_of_transformers() {
    let cases = cases("qwen3_moe");
    let limits = changed(tight(), |limits| {
        limits.sequences = 8;
        limits.blocks = 11;
    });
    for is_eager in [false, true] {
        let (emulator, device) = strict("950");
        let model = load("qwen3_moe", &device, F16, None);
        let engine = Engine::new(model, limits, Sampling::default()).unwrap();
        let replies = replies(if is_eager { engine.eager() } else { engine }, &cases).unwrap();
        assert!(replies.iter().eq(cases.iter().map(|case| &case.reply)));
        assert_eq!(
            emulator.take_calls().contains(&"aclmdlRIExecuteAsync"),
            !is_eager
        );
        assert_eq!(emulator.misuses(), []);
    }
}
