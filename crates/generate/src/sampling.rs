//! Choosing tokens from logits, on the device.

use anyhow::{Result, ensure};
use ascend_ops::aten::multinomial;
use ascend_ops::ops::top_k_top_p;
use ascend_ops::{DType, Device, Tensor};

/// How the next token is chosen. The default takes the likeliest; set fields of it to draw.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct Sampling {
    /// Divides the logits before a token is drawn; 0 takes the likeliest [default: 0, or 1 with
    /// --top-k or --top-p]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub temperature: Option<f32>,
    /// Draws among this many of the likeliest tokens
    #[arg(long, value_name = "K")]
    pub top_k: Option<usize>,
    /// Draws among the likeliest tokens whose probabilities add up to this
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub top_p: Option<f32>,
    /// The same seed and prompts give the same draws on the same device
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl Sampling {
    /// Checks the settings, as [`Engine::new`](crate::Engine::new) does, before a model is loaded.
    ///
    /// # Errors
    ///
    /// If one is out of its range.
    pub fn check(&self) -> Result<()> {
        let temperature = self.temperature();
        let top_p = self.top_p.unwrap_or(1.0);
        ensure!(
            temperature.is_finite() && temperature >= 0.0,
            "the temperature must be 0 or more, got {temperature}"
        );
        ensure!(self.top_k != Some(0), "top-k must be 1 or more");
        ensure!(
            top_p > 0.0 && top_p <= 1.0,
            "top-p must be above 0 and at most 1, got {top_p}"
        );
        Ok(())
    }

    fn temperature(&self) -> f32 {
        let filters = self.top_k.is_some() || self.top_p.is_some();
        self.temperature.unwrap_or(if filters { 1.0 } else { 0.0 })
    }

    pub(crate) fn is_greedy(&self) -> bool {
        // Dividing by less could overflow, and would leave only the likeliest token anyway.
        self.temperature() < 1e-6
    }

    /// Queues the draw of a token for each row. It uses the random numbers from `offset` on, and
    /// moves that past them.
    pub(crate) fn draw(
        &self,
        device: &Device,
        logits: &Tensor,
        offset: &mut i64,
    ) -> Result<Tensor> {
        let [rows, vocabulary] = logits.dims()?;
        let mut logits = (logits.to_dtype(DType::F32)? / self.temperature())?;
        let k = (self.top_k.filter(|&k| k < vocabulary))
            .map(|k| Tensor::read_only(device, &vec![k as i32; rows], &[rows]));
        let p = (self.top_p.filter(|&p| p < 1.0))
            .map(|p| Tensor::read_only(device, &vec![p; rows], &[rows]));
        let k = k.transpose()?;
        let p = p.transpose()?;
        if k.is_some() || p.is_some() {
            let options = top_k_top_p::Options::new().k(k.as_ref()).p(p.as_ref());
            logits = top_k_top_p::call(device, &logits, &options)?.out;
        }
        let weights = logits.softmax(-1)?;
        let seed = self.seed as i64;
        let start = *offset;
        // A chip may use a number for each weight, and makes them in fours.
        *offset += weights.numel().next_multiple_of(4) as i64;
        Ok(multinomial::call(device, &weights, 1, true, seed, start, &Default::default())?.out)
    }
}
