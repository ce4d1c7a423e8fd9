//! Tensor parallelism, on emulated NPUs.

use std::path::Path;
use std::thread;

use anyhow::Result;
use ascend_ops::{DType, sys};
use ascend_ops_emulator::Emulator;
use ascend_ops_generate::{Model, Precision, Quantization};
use serde_json::json;

use crate::support::*;

fn emulator(soc: &str, devices: usize) -> Emulator {
    let builder = Emulator::builder().soc(soc).devices(devices);
    builder.strict(true).build().unwrap()
}

fn split(
    folder: impl AsRef<Path>,
    emulator: &Emulator,
    quantization: Option<Quantization>,
) -> Result<Model> {
    let cann = emulator.cann()?;
    let devices = (0..cann.device_count()?).map(|index| cann.device(index));
    let devices = devices.collect::<Result<Vec<_>, _>>()?;
    let dtype = Some(DType::F16);
    Model::load_split(folder, &devices, Precision::new(dtype, quantization))
}

/// Llama has biases and two key heads. The others have one, which is repeated.
#[test]
fn greedy_tokens_are_those_of_transformers() {
    for (name, soc, devices) in [
        ("llama", "a2", 2),
        ("llama", "950", 4),
        ("qwen3", "950", 2),
        ("qwen3_moe", "a2", 2),
    ] {
        let emulator = emulator(soc, devices);
        let cases = cases(name);
        let replies = replies(
            greedy(split(folder(name), &emulator, None).unwrap()),
            &cases,
        );
        let expected: Vec<_> = cases.into_iter().map(|case| case.reply).collect();
        assert_eq!(replies.unwrap(), expected, "{name} on {devices} of {soc}");
        assert_eq!(emulator.misuses(), []);
        let left = emulator.counts();
        assert_eq!([left.communicators, left.streams], [0, 0]);
    }
}

/// In W8A8 each device rounds its share with its own scales, so the errors are alike only in size.
#[test]
fn quantised_parts_are_about_as_near_to_the_floats_as_a_quantised_whole() {
    let distance = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>();
    for (key, quantization) in [("w8a8", Quantization::W8a8), ("w4a16", Quantization::W4a16)] {
        let text: Vec<u32> = expected(&format!("llama/{key}/text"));
        let scores = |devices, quantization| {
            let model = split(folder("llama"), &emulator("a2", devices), quantization);
            greedy(model.unwrap()).log_probabilities(&text).unwrap()
        };
        let float = scores(1, None);
        let one = scores(1, Some(quantization));
        let two = scores(2, Some(quantization));
        assert!(
            distance(&two, &float) < 2.0 * distance(&one, &float),
            "{key}"
        );
    }
}

#[test]
fn sizes_that_do_not_divide_are_refused() {
    let refused = split(folder("llama"), &emulator("a2", 3), None);
    assert_refused(refused, &["4 query heads and 2 key heads", "3 devices"]);
    let odd = edited("llama", json!({"intermediate_size": 63}));
    assert_refused(split(&odd, &emulator("a2", 2), None), &["width 63"]);
}

#[test]
fn an_error_on_either_device_ends_the_engine_and_its_threads() {
    for is_on_follower in [false, true] {
        let emulator = emulator("a2", 2);
        let mut engine = greedy(split(folder("llama"), &emulator, None).unwrap());
        engine.submit(vec![1, 2, 3], 5).unwrap();
        engine.step().unwrap();
        emulator.fail_when(move |call| {
            let is_there = (thread::current().name() == Some("npu:1")) == is_on_follower;
            (is_there && call == "aclnnSwiGlu").then_some(sys::ACLNN_ERR_RUNTIME_ERROR)
        });
        let device = if is_on_follower { "npu:1" } else { "" };
        assert_refused(engine.step(), &[device, "aclnnSwiGlu"]);
        engine.submit(vec![4], 1).unwrap();
        assert_refused(engine.step(), &["cannot go on"]);
        drop(engine);
        assert_eq!(emulator.counts().communicators, 0);
    }
}
