//! A Llama decoder layer with a KV cache, in safe Rust on any device.
//!
//! ```text
//! cargo run --release --example llama_layer -- emulator:950 [FILE]
//! ```
//!
//! The device is `reference`, `cpu` (the default), `emulator[:SOC]` or `npu:N`. The file, from
//! `export.py`, has the weights and PyTorch's result. The exit status is 1 if ours differs.
#![forbid(unsafe_code)]

use std::error::Error;
use std::ops::Range;
use std::process::ExitCode;

use ascend_ops::io::Reader;
use ascend_ops::{DType, Device, Result, Tensor};

const TINY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/llama_layer/tiny.safetensors"
);
/// Of the largest value.
const TOLERANCE: f64 = 1e-5;

struct Layer {
    attention_norm: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    output: Tensor,
    mlp_norm: Tensor,
    gate: Tensor,
    up: Tensor,
    down: Tensor,
    inverse_frequencies: Tensor,
    epsilon: f64,
    /// Both are `[key heads, positions, head size]`.
    key_cache: Tensor,
    value_cache: Tensor,
}

impl Layer {
    fn load(file: &Reader, device: &Device, positions: usize) -> Result<Self> {
        let weight = |name| file.load(&format!("{name}.weight"), device);
        let projection = |name| weight(name)?.t();
        let inverse_frequencies = file.load("inv_freq", device)?;
        let head_size = 2 * inverse_frequencies.numel();
        let key = projection("self_attn.k_proj")?;
        let cache = [key.shape()[1] / head_size, positions, head_size];
        Ok(Self {
            attention_norm: weight("input_layernorm")?,
            query: projection("self_attn.q_proj")?,
            key,
            value: projection("self_attn.v_proj")?,
            output: projection("self_attn.o_proj")?,
            mlp_norm: weight("post_attention_layernorm")?,
            gate: projection("mlp.gate_proj")?,
            up: projection("mlp.up_proj")?,
            down: projection("mlp.down_proj")?,
            inverse_frequencies,
            epsilon: file.load("rms_norm_eps", &Device::cpu())?.to_f64()?[0],
            key_cache: Tensor::zeros(device, DType::F32, &cache)?,
            value_cache: Tensor::zeros(device, DType::F32, &cache)?,
        })
    }

    /// `x` is `[tokens, hidden]`, and `positions` has one for each token.
    fn forward(&mut self, x: &Tensor, positions: &Tensor, mask: &Tensor) -> Result<Tensor> {
        let normed = self.rms_norm(x, &self.attention_norm)?;
        let x = (x + self.attention(&normed, positions, mask)?)?;
        let normed = self.rms_norm(&x, &self.mlp_norm)?;
        let gated = (normed.matmul(&self.gate)?.silu()? * normed.matmul(&self.up)?)?;
        x + gated.matmul(&self.down)?
    }

    fn rms_norm(&self, x: &Tensor, weight: &Tensor) -> Result<Tensor> {
        let variance = (x * x)?.mean_keepdim(&[-1])?;
        (x * (variance + self.epsilon)?.rsqrt()?)? * weight
    }

    fn attention(&mut self, x: &Tensor, positions: &Tensor, mask: &Tensor) -> Result<Tensor> {
        let [tokens, _] = x.dims()?;
        let [key_heads, _, head_size] = self.key_cache.dims()?;
        let heads_of = |weight: &Tensor| {
            let shape = [tokens, weight.shape()[1] / head_size, head_size];
            x.matmul(weight)?.view(&shape)?.transpose(0, 1)
        };
        let angles = (positions.to_dtype(DType::F32)?.unsqueeze(1)? * &self.inverse_frequencies)?;
        let cos = angles.cos()?;
        let sin = angles.sin()?;
        let query = rotated(&heads_of(&self.query)?, &cos, &sin)?;
        let key = rotated(&heads_of(&self.key)?, &cos, &sin)?;
        let value = heads_of(&self.value)?;
        self.key_cache.index_copy_in_place(1, positions, &key)?;
        self.value_cache.index_copy_in_place(1, positions, &value)?;

        // The query heads that share a key head get an axis of their own.
        let heads = query.shape()[0];
        let query = query.view(&[key_heads, heads / key_heads, tokens, head_size])?;
        let scores = query.matmul(&self.key_cache.unsqueeze(1)?.t()?)?;
        let scores = (scores / (head_size as f64).sqrt())?.masked_fill(mask, f64::NEG_INFINITY)?;
        let mixed = scores
            .softmax(-1)?
            .matmul(&self.value_cache.unsqueeze(1)?)?;
        let by_token = mixed.permute(&[2, 0, 1, 3])?;
        by_token
            .reshape(&[tokens, heads * head_size])?
            .matmul(&self.output)
    }
}

/// The rotary embedding of `[heads, tokens, head size]`.
fn rotated(x: &Tensor, cos: &Tensor, sin: &Tensor) -> Result<Tensor> {
    let [first, second] = x.split(2, [cos.shape()[1]; 2])?;
    let halves = [
        ((&first * cos)? - (&second * sin)?)?,
        ((&second * cos)? + (&first * sin)?)?,
    ];
    Tensor::cat(&halves, -1)
}

/// The file's tokens and the layer, on one device.
struct Decoder {
    device: Device,
    embeddings: Tensor,
    layer: Layer,
    ids: Vec<i64>,
}

impl Decoder {
    fn load(file: &Reader, device: Device) -> Result<Self> {
        let ids: Vec<i64> = file.load("input_ids", &Device::cpu())?.to_vec()?;
        Ok(Self {
            embeddings: file.load("embed_tokens.weight", &device)?,
            layer: Layer::load(file, &device, ids.len())?,
            device,
            ids,
        })
    }

    /// Queues the layer for some tokens. Read-only indices are checked on the host, with no wait.
    fn step(&mut self, tokens: Range<usize>) -> Result<Tensor> {
        let upload = |values: &[i64]| Tensor::read_only(&self.device, values, &[values.len()]);
        let all: Vec<i64> = (0..self.ids.len() as i64).collect();
        let positions = upload(&all[tokens.clone()])?;
        let is_later = upload(&all)?.gt(positions.unsqueeze(1)?)?;
        let x = self.embeddings.embedding(&upload(&self.ids[tokens])?)?;
        self.layer.forward(&x, &positions, &is_later)
    }

    /// Prefills all tokens but the last, which it then decodes.
    fn run(&mut self) -> Result<Tensor> {
        let count = self.ids.len();
        let last = count.saturating_sub(1);
        Tensor::cat(&[self.step(0..last)?, self.step(last..count)?], 0)
    }
}

fn report(name: &str, path: &str) -> Result<bool, Box<dyn Error>> {
    let file = Reader::open(path)?;
    let hidden = Decoder::load(&file, ascend_ops_emulator::open_device(name)?)?.run()?;
    let expected = file.load("expected", &Device::cpu())?;
    let largest = |tensor: &Tensor| tensor.abs()?.amax(&[0, 1]);
    let gap = (hidden.to(&Device::cpu())? - &expected)?;
    let error = (largest(&gap)? / largest(&expected)?)?.to_f64()?[0];
    println!("Llama layer on {name}: error {error:.1e} against PyTorch (limit {TOLERANCE:.0e})");
    Ok(error <= TOLERANCE)
}

fn main() -> ExitCode {
    let argument = |at, default: &str| std::env::args().nth(at).unwrap_or_else(|| default.into());
    match report(&argument(1, "cpu"), &argument(2, TINY)) {
        Ok(agrees) => ExitCode::from(u8::from(!agrees)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[test]
fn every_device_agrees_with_pytorch() {
    for name in ["reference", "cpu", "emulator", "emulator:950"] {
        assert!(report(name, TINY).unwrap(), "{name} differs");
    }
}

#[test]
fn an_npu_is_never_waited_for() -> Result<(), Box<dyn Error>> {
    let emulator = ascend_ops_emulator::Emulator::builder()
        .strict(true)
        .build()?;
    let mut decoder = Decoder::load(&Reader::open(TINY)?, emulator.device(0)?)?;
    let waits = emulator.counts().synchronizations;
    decoder.run()?;
    assert_eq!(emulator.counts().synchronizations, waits);
    assert_eq!(emulator.misuses(), []);
    Ok(())
}
