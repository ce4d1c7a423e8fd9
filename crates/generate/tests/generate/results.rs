//! Tokens and probabilities, on each kind of device.

use ascend_ops::DType::{F16, F32};
use ascend_ops::Device;
use ascend_ops_emulator::open_device;
use ascend_ops_generate::Quantization::{W4a16, W8a8};

use crate::support::*;

#[test]
fn greedy_tokens_are_those_of_transformers() {
    let devices = [
        ("cpu", F32),
        ("cpu", F16),
        ("emulator", F16),
        ("emulator:950", F16),
    ];
    for name in MODELS {
        let cases = cases(name);
        let expected: Vec<_> = cases.iter().map(|case| case.reply.clone()).collect();
        for (device, dtype) in devices {
            let engine = greedy(load(name, &open_device(device).unwrap(), dtype, None));
            assert_eq!(
                replies(engine, &cases).unwrap(),
                expected,
                "{name} on {device}"
            );
        }
    }
}

#[test]
fn the_reference_device_gives_them_too() {
    let case = &cases("qwen3_moe")[..1];
    let engine = greedy(load("qwen3_moe", &Device::reference(), F32, None));
    assert_eq!(replies(engine, case).unwrap()[0], case[0].reply);
}

/// For the quantised ones, transformers ran with the factors of its products rounded.
#[test]
fn probabilities_are_those_of_transformers() {
    for name in MODELS {
        for (key, quantization) in [
            ("float", None),
            ("w8a8", Some(W8a8)),
            ("w4a16", Some(W4a16)),
        ] {
            let mut engine = greedy(load(name, &Device::cpu(), F32, quantization));
            let text: Vec<u32> = expected(&format!("{name}/{key}/text"));
            let ours = engine.log_probabilities(&text).unwrap();
            let theirs: Vec<f32> = expected(&format!("{name}/{key}/scores"));
            assert_eq!(ours.len(), theirs.len());
            let gaps = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs());
            assert!(
                gaps.clone().all(|gap| gap < 1e-4),
                "{name}, {key}: {:?}",
                Vec::from_iter(gaps)
            );
        }
    }
}
