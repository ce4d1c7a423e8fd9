//! Continuous batching over a paged cache: which tokens run next, and where their keys go.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};

use crate::config::Config;
use crate::limits::Limits;
use crate::step::Step;

/// A token of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// Whose it is. Requests are numbered from 0, as they are submitted.
    pub request: usize,
    /// Its place in the vocabulary.
    pub id: u32,
    /// Whether it is a stop token, or the last that there is room for.
    pub is_last: bool,
}

struct Request {
    number: usize,
    /// The prompt, and the reply so far.
    tokens: Vec<u32>,
    prompt_length: usize,
    max_length: usize,
    /// How many of the tokens have been given to a step.
    cached: usize,
    blocks: Vec<i32>,
}

/// The host's side of the engine. A request starts once there are blocks for its longest reply, so
/// none is ever evicted.
pub struct Scheduler {
    limits: Limits,
    vocabulary: usize,
    stop_tokens: Vec<u32>,
    submitted: usize,
    waiting: VecDeque<Request>,
    running: Vec<Request>,
    free_blocks: Vec<i32>,
}

impl Scheduler {
    /// One with no requests.
    ///
    /// # Errors
    ///
    /// If a limit is out of its range.
    pub fn new(config: &Config, limits: Limits) -> Result<Self> {
        limits.check(config)?;
        Ok(Self {
            limits,
            vocabulary: config.vocabulary,
            stop_tokens: config.stop_tokens.clone(),
            submitted: 0,
            waiting: VecDeque::new(),
            running: Vec::new(),
            free_blocks: (0..limits.blocks as i32).collect(),
        })
    }

    /// Queues a request for up to `max_tokens` after `prompt`, and gives its number.
    ///
    /// # Errors
    ///
    /// If `prompt` or the reply would be empty, a token is not in the vocabulary, or the request
    /// can never fit the context or the cache.
    pub fn submit(&mut self, prompt: Vec<u32>, max_tokens: usize) -> Result<usize> {
        ensure!(max_tokens > 0, "a reply must have room for a token");
        let length = prompt.len();
        let context = self.limits.context;
        ensure!(length > 0, "it has no tokens");
        ensure!(
            length < context,
            "it has {length} tokens, which leaves no room in the context of {context}"
        );
        let max_length = length.saturating_add(max_tokens).min(context);
        self.check(&prompt, max_length)?;
        self.waiting.push_back(Request {
            number: self.submitted,
            tokens: prompt,
            prompt_length: length,
            max_length,
            cached: 0,
            blocks: Vec::new(),
        });
        self.submitted += 1;
        Ok(self.submitted - 1)
    }

    /// The work to do next, unless every request has ended. Prompts go first.
    pub fn next_step(&mut self) -> Option<Step> {
        self.admit();
        let in_prompt = |request: &Request| request.cached < request.prompt_length;
        let is_prefill = self.running.iter().any(in_prompt);
        let mut step = Step::new(!is_prefill);
        let budget = if is_prefill {
            self.limits.prefill_tokens
        } else {
            usize::MAX
        };
        for request in &mut self.running {
            let count = (request.tokens.len() - request.cached).min(budget - step.tokens.len());
            if count == 0 || in_prompt(request) != is_prefill {
                continue;
            }
            let range = request.cached..request.cached + count;
            step.push(&request.tokens, range, &request.blocks, &self.limits);
            request.cached += count;
            if request.cached == request.tokens.len() {
                step.wanted_rows.push(step.tokens.len() as i64 - 1);
            }
        }
        (!step.tokens.is_empty()).then_some(step)
    }

    /// Takes the token that was chosen for each row of the last step's logits. Requests that end
    /// give their blocks back.
    pub fn advance(&mut self, chosen: &[u32]) -> Vec<Token> {
        let is_due = |request: &&mut Request| request.cached == request.tokens.len();
        let mut tokens = Vec::new();
        for (request, &id) in self.running.iter_mut().filter(is_due).zip(chosen) {
            request.tokens.push(id);
            let is_last =
                self.stop_tokens.contains(&id) || request.tokens.len() == request.max_length;
            if is_last {
                self.free_blocks.append(&mut request.blocks);
            }
            tokens.push(Token {
                request: request.number,
                id,
                is_last,
            });
        }
        self.running.retain(|request| !request.blocks.is_empty());
        tokens
    }

    /// Steps that want the logits of every token but the last, in blocks that no request has.
    pub(crate) fn steps_to_score(&self, tokens: &[u32]) -> Result<Vec<Step>> {
        /// Each row has logits for the whole vocabulary.
        const MOST_ROWS: usize = 256;
        let length = tokens.len();
        let context = self.limits.context;
        ensure!(
            length > 1,
            "it needs two tokens or more to be scored, got {length}"
        );
        ensure!(
            length <= context,
            "it has {length} tokens, more than the context of {context}"
        );
        self.check(tokens, length)?;
        let blocks = self.free_blocks.get(..self.limits.blocks_for(length));
        let blocks = blocks.context("running requests hold the blocks that it needs")?;
        let rows = self.limits.prefill_tokens.min(MOST_ROWS);
        let step = |start: usize| {
            let mut step = Step::new(false);
            step.push(
                tokens,
                start..(start + rows).min(length - 1),
                blocks,
                &self.limits,
            );
            step.wanted_rows = (0..step.tokens.len() as i64).collect();
            step
        };
        Ok((0..length - 1).step_by(rows).map(step).collect())
    }

    /// Whether a sequence that starts with `tokens` can run, up to `length`.
    fn check(&self, tokens: &[u32], length: usize) -> Result<()> {
        let needed = self.limits.blocks_for(length);
        let blocks = self.limits.blocks;
        ensure!(
            needed <= blocks,
            "it needs {needed} blocks, but the cache has {blocks}"
        );
        let highest = tokens.iter().copied().max().unwrap_or(0);
        ensure!(
            (highest as usize) < self.vocabulary,
            "it has the token {highest}, but the model's `vocab_size` is {}",
            self.vocabulary
        );
        Ok(())
    }

    fn admit(&mut self) {
        while self.running.len() < self.limits.sequences
            && let Some(request) = self.waiting.front_mut()
            && let needed = self.limits.blocks_for(request.max_length)
            && let Some(left) = self.free_blocks.len().checked_sub(needed)
        {
            request.blocks = self.free_blocks.split_off(left);
            self.running.extend(self.waiting.pop_front());
        }
    }
}
