//! A quantised MLP block and an mHC layer, on any device.
//!
//! ```text
//! cargo run --release --example layers -- emulator:950
//! ```
//!
//! The device is `reference`, `cpu` (the default), `emulator[:SOC]` or `npu:N`. Each result is
//! compared with the reference's, and the exit status is 1 if they differ.

use std::error::Error;
use std::process::ExitCode;

use ascend_ops::DType::{BF16, F32};
use ascend_ops::ops::{
    add_rms_norm_dynamic_quant, dynamic_quant, mhc_post, mhc_pre_sinkhorn, quant_matmul, swiglu,
};
use ascend_ops::{DType, Device, Result, Tensor};
use rand::{Rng, SeedableRng};

const TOKENS: usize = 6;
const STREAMS: usize = 4;
const HIDDEN: usize = 4096;
const INTERMEDIATE: usize = 128;
/// An int8 value that falls on the other side of a tie moves the result a little.
const TOLERANCE: f64 = 0.01;

/// The same values on every device, evenly spread over `centre ± spread`.
fn random(
    device: &Device,
    dtype: DType,
    shape: &[usize],
    (centre, spread): (f64, f64),
    seed: u64,
) -> Result<Tensor> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let values: Vec<_> = (0..shape.iter().product())
        .map(|_| centre + rng.random_range(-spread..spread))
        .collect();
    Tensor::from_f64(device, dtype, shape, &values)
}

/// A linear layer whose weight is int8, with a scale for each output channel.
struct Linear {
    weight: Tensor,
    scale: Tensor,
}

impl Linear {
    fn new(device: &Device, inputs: usize, outputs: usize, seed: u64) -> Result<Self> {
        let weight = random(
            device,
            BF16,
            &[outputs, inputs],
            (0.0, (3.0 / inputs as f64).sqrt()),
            seed,
        )?;
        let quantised = dynamic_quant::call(device, &weight, &Default::default())?;
        Ok(Self {
            weight: quantised.y.transpose(0, 1)?,
            scale: quantised.scale,
        })
    }

    fn forward(&self, device: &Device, x: &Tensor, x_scale: &Tensor) -> Result<Tensor> {
        let options = quant_matmul::Options::new()
            .pertoken_scale(x_scale)
            .output_dtype(BF16);
        Ok(quant_matmul::call(device, x, &self.weight, &self.scale, &options)?.out)
    }
}

struct Mlp {
    gamma: Tensor,
    gate_up: Linear,
    down: Linear,
}

impl Mlp {
    fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            gamma: random(device, BF16, &[HIDDEN], (1.0, 0.2), 1)?,
            gate_up: Linear::new(device, HIDDEN, 2 * INTERMEDIATE, 2)?,
            down: Linear::new(device, INTERMEDIATE, HIDDEN, 3)?,
        })
    }

    fn forward(&self, device: &Device, x: &Tensor, residual: &Tensor) -> Result<Tensor> {
        let normed = add_rms_norm_dynamic_quant::call(
            device,
            x,
            residual,
            &self.gamma,
            &Default::default(),
        )?;
        let gate_up = self.gate_up.forward(device, &normed.y1, &normed.scale1)?;
        let gated = swiglu::call(device, &gate_up, &Default::default())?.out;
        let gated = dynamic_quant::call(device, &gated, &Default::default())?;
        self.down.forward(device, &gated.y, &gated.scale)
    }
}

/// Mixes the streams into one input, runs `sublayer` on it, and mixes its output back in.
fn mhc_layer(
    device: &Device,
    streams: &Tensor,
    sublayer: impl Fn(&Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let logits = STREAMS * STREAMS + 2 * STREAMS;
    let phi = random(device, F32, &[logits, STREAMS * HIDDEN], (0.0, 0.007), 4)?;
    let alpha = random(device, F32, &[3], (1.0, 0.1), 5)?;
    let bias = random(device, F32, &[logits], (0.0, 1.0), 6)?;
    let inference = mhc_pre_sinkhorn::Options::new().out_flag(false);
    let gates = mhc_pre_sinkhorn::call(device, streams, &phi, &alpha, &bias, &inference)?;
    let h_out = sublayer(&gates.h_in)?;
    Ok(mhc_post::call(
        device,
        streams,
        Some(&gates.h_res),
        &h_out,
        &gates.h_post,
        &Default::default(),
    )?
    .y)
}

/// On an NPU the layers are only queued; reading their results is what waits.
fn run(device: &Device) -> Result<[Vec<f64>; 2]> {
    let mlp = Mlp::new(device)?;
    let activations = |shape, seed| random(device, BF16, shape, (0.0, 1.0), seed);
    let block = mlp.forward(
        device,
        &activations(&[TOKENS, HIDDEN], 7)?,
        &activations(&[TOKENS, HIDDEN], 8)?,
    )?;
    let no_residual = Tensor::zeros(device, BF16, &[TOKENS, HIDDEN])?;
    let layer = mhc_layer(device, &activations(&[TOKENS, STREAMS, HIDDEN], 9)?, |x| {
        mlp.forward(device, x, &no_residual)
    })?;
    Ok([block.to_f64()?, layer.to_f64()?])
}

/// The size of the difference, relative to that of `expected`.
fn relative_errors(device: &Device) -> Result<[f64; 2]> {
    let actual = run(device)?;
    let expected = run(&Device::reference())?;
    Ok([0, 1].map(|index| {
        let squared_error: f64 = actual[index]
            .iter()
            .zip(&expected[index])
            .map(|(a, e)| (a - e).powi(2))
            .sum();
        (squared_error / expected[index].iter().map(|e| e * e).sum::<f64>()).sqrt()
    }))
}

fn report(name: &str) -> Result<bool, Box<dyn Error>> {
    let errors = relative_errors(&ascend_ops_emulator::open_device(name)?)?;
    for (layer, error) in ["quantised MLP block", "mHC layer"].iter().zip(errors) {
        println!(
            "{layer} on {name}: relative error {error:.1e} against the reference (limit {TOLERANCE})"
        );
    }
    Ok(errors.iter().all(|&error| error <= TOLERANCE))
}

fn main() -> ExitCode {
    match report(&std::env::args().nth(1).unwrap_or_else(|| "cpu".into())) {
        Ok(agrees) => ExitCode::from(u8::from(!agrees)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[test]
fn every_device_agrees_with_the_reference() {
    for name in ["cpu", "emulator", "emulator:950"] {
        assert!(report(name).unwrap(), "{name} differs");
    }
}
