//! The angles of the rotary position embedding.

use std::f64::consts::TAU;

use ascend_ops::{DType, Device, Result, Tensor};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rotary {
    pub base: f64,
    pub scaling: Scaling,
}

/// How a model slows its frequencies, for a longer context than it was first trained on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scaling {
    None,
    Linear(f64),
    /// By `factor` those that turn fewer than `low` times in `context`, not at all those that turn
    /// more than `high` times, and gradually those between.
    Llama3 {
        factor: f64,
        context: f64,
        low: f64,
        high: f64,
    },
}

impl Rotary {
    /// A row for each position, on the host: the cosine of each pair of a head, and then the sines.
    pub fn table(&self, positions: usize, head_size: usize) -> Result<Tensor> {
        let pairs = head_size / 2;
        let frequency = |pair| self.scaled(self.base.powf(-(pair as f64) / pairs as f64));
        let frequencies: Vec<f64> = (0..pairs).map(frequency).collect();
        // In f32, as the models were trained.
        let cpu = &Device::cpu();
        let frequencies = Tensor::from_f64(cpu, DType::F32, &[pairs], &frequencies)?;
        let angles = (Tensor::arange(cpu, 0..positions as i64)?.unsqueeze(1)? * frequencies)?;
        Tensor::cat(&[angles.cos()?, angles.sin()?], 1)
    }

    fn scaled(&self, frequency: f64) -> f64 {
        match self.scaling {
            Scaling::None => frequency,
            Scaling::Linear(factor) => frequency / factor,
            Scaling::Llama3 {
                factor,
                context,
                low,
                high,
            } => {
                let turns = context * frequency / TAU;
                let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            }
        }
    }
}
