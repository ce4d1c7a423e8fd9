//! What the decoder asks of an NPU.

use ascend_ops::DType::{BF16, F16};
use ascend_ops::Device;
use ascend_ops_emulator::Emulator;
use ascend_ops_generate::Quantization::{W4a16, W8a8};
use ascend_ops_generate::{Engine, Sampling};

use crate::support::*;

fn strict(soc: &str) -> (Emulator, Device) {
    let emulator = Emulator::builder().soc(soc).strict(true).build().unwrap();
    let device = emulator.device(0).unwrap();
    (emulator, device)
}

#[test]
fn a_step_waits_only_to_read_its_tokens() {
    let drawing = Sampling {
        top_k: Some(5),
        top_p: Some(0.9),
        ..Sampling::default()
    };
    for (quantization, sampling) in [
        (None, drawing),
        (Some(W8a8), Sampling::default()),
        (Some(W4a16), drawing),
    ] {
        let (emulator, device) = strict("a2");
        let waits = || emulator.counts().synchronizations;
        let tensor = ascend_ops::Tensor::zeros(&device, F16, &[1]).unwrap();
        let before = waits();
        tensor.to_f64().unwrap();
        let for_a_read = waits() - before;

        let model = load("qwen3_moe", &device, BF16, quantization);
        let mut engine = Engine::new(model, TIGHT, sampling).unwrap();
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
