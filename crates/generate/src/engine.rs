//! The loop that joins scheduler, runner and sampling.

use anyhow::Result;
use ascend_ops::{DType, Device, Tensor};

use crate::limits::Limits;
use crate::model::Model;
use crate::runner::{Output, Runner};
use crate::sampling::Sampling;
use crate::scheduler::{Scheduler, Token};

/// Generates replies to many prompts at once.
pub struct Engine {
    device: Device,
    scheduler: Scheduler,
    runner: Runner,
    sampling: Sampling,
    random_offset: i64,
}

/// What a step did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How many tokens of prompts it read: none in a decode step.
    pub prompt_tokens: usize,
    /// At most one for each request.
    pub tokens: Vec<Token>,
}

impl Engine {
    /// Allocates the cache.
    ///
    /// # Errors
    ///
    /// If a limit or a setting is out of its range, or the cache does not fit the device.
    pub fn new(model: Model, limits: Limits, sampling: Sampling) -> Result<Self> {
        sampling.check()?;
        let device = model.device.clone();
        let config = model.config.clone();
        Ok(Self {
            device,
            runner: Runner::new(model, limits)?,
            scheduler: Scheduler::new(&config, limits)?,
            sampling,
            random_offset: 0,
        })
    }

    /// Launches each operator of each step. By default an NPU replays a graph for a decode step.
    #[must_use]
    pub fn eager(mut self) -> Self {
        self.runner = self.runner.eager();
        self
    }

    /// Queues a request for up to `max_tokens` after `prompt`, and gives its number. Others may be
    /// running.
    ///
    /// # Errors
    ///
    /// As for [`Scheduler::submit`].
    pub fn submit(&mut self, prompt: Vec<u32>, max_tokens: usize) -> Result<usize> {
        self.scheduler.submit(prompt, max_tokens)
    }

    /// Runs a step, unless every request has ended. It waits for the device once, to read the
    /// tokens.
    ///
    /// # Errors
    ///
    /// If an operator fails. The running requests cannot go on after that.
    pub fn step(&mut self) -> Result<Option<Report>> {
        let Some(step) = self.scheduler.next_step() else {
            return Ok(None);
        };
        let chosen = if self.sampling.is_greedy() {
            self.runner.run(&step, Output::Likeliest)?
        } else {
            let logits = self.runner.run(&step, Output::Logits)?;
            self.sampling
                .draw(&self.device, &logits, &mut self.random_offset)?
        };
        let chosen: Vec<u32> = chosen
            .to_vec::<i64>()?
            .iter()
            .map(|&id| id as u32)
            .collect();
        Ok(Some(Report {
            prompt_tokens: if step.is_decode { 0 } else { step.tokens.len() },
            tokens: self.scheduler.advance(&chosen),
        }))
    }

    /// The logarithm of the probability of each token but the first, after those before it.
    ///
    /// # Errors
    ///
    /// If there are fewer than two tokens, or they do not fit the vocabulary, the context or the
    /// free blocks.
    pub fn log_probabilities(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut scores = Vec::new();
        for step in self.scheduler.steps_to_score(tokens)? {
            let after = |&position: &i64| i64::from(tokens[position as usize + 1]);
            let next: Vec<i64> = step.positions.iter().map(after).collect();
            let next = Tensor::read_only(&self.device, &next, &[next.len(), 1])?;
            let logits = self
                .runner
                .run(&step, Output::Logits)?
                .to_dtype(DType::F32)?;
            scores.extend(logits.log_softmax(-1)?.gather(1, &next)?.to_vec::<f32>()?);
        }
        Ok(scores)
    }
}
