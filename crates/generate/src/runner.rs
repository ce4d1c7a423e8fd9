//! The device's side of the engine: the cache, and the steps that fill it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::mem;
use std::sync::Arc;

use anyhow::{Context, ensure};
use ascend_ops::{DType, Device, DeviceKind, Graph, Result, Tensor};

use crate::batch::{Batch, Cache};
use crate::follower::Follower;
use crate::limits::Limits;
use crate::model::Model;
use crate::step::Step;

/// What a step gives for each row that it wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// A score for each token of the vocabulary.
    Logits,
    /// The token with the highest, as an `i64`.
    Likeliest,
}

/// A model with a paged cache. On an NPU it replays a graph for each decode step, unless the model is split.
pub struct Runner {
    pass: Pass,
    replays: bool,
    most_sequences: usize,
    /// By their number of sequences. Their inputs are the step's indices and its key lengths.
    graphs: HashMap<(usize, Output), Graph<'static, Tensor, 4, 1>>,
    /// After `pass`: a thread that waits for the first device ends once its communicator has.
    followers: Vec<Follower>,
    /// Whether a step has reached only some devices, whose collectives would no longer pair up.
    is_out_of_step: bool,
}

impl Runner {
    /// Allocates the cache that `limits` describe.
    ///
    /// # Errors
    ///
    /// If a limit is out of its range, or the cache does not fit the device.
    pub fn new(mut model: Model, limits: Limits) -> anyhow::Result<Self> {
        let follow = |part: Model| {
            let device = part.device.clone();
            let mut runner = Self::new(part, limits)?;
            Follower::start(device, move |step| {
                runner.run(step, Output::Logits).map(drop)
            })
        };
        let followers = mem::take(&mut model.others).into_iter().map(follow);
        let followers = followers.collect::<anyhow::Result<_>>()?;
        let is_npu = model.device.kind() == DeviceKind::Npu;
        Ok(Self {
            replays: is_npu && !model.is_split(),
            pass: Pass::new(model, limits)?,
            most_sequences: limits.sequences,
            graphs: HashMap::new(),
            followers,
            is_out_of_step: false,
        })
    }

    /// Launches each operator of each step, with no graphs.
    #[must_use]
    pub fn eager(self) -> Self {
        Self {
            replays: false,
            ..self
        }
    }

    /// Queues a step, and does not wait for the device. A later step may overwrite the result.
    ///
    /// # Errors
    ///
    /// If an operator fails. A split model then refuses every later step.
    pub fn run(&mut self, step: &Step, output: Output) -> anyhow::Result<Tensor> {
        ensure!(
            !self.is_out_of_step,
            "a split model cannot go on after an error"
        );
        self.is_out_of_step = !self.followers.is_empty();
        self.followers
            .iter()
            .try_for_each(|other| other.begin(step))?;
        let result = self.queue(step, output)?;
        self.followers.iter().try_for_each(Follower::await_queued)?;
        self.is_out_of_step = false;
        Ok(result)
    }

    fn queue(&mut self, step: &Step, output: Output) -> Result<Tensor> {
        if self.replays && step.is_decode {
            return self.replay(step, output);
        }
        let device = &self.pass.model.device;
        let [tokens, positions, slots, table] = indices(step, device)?;
        let rows = &step.wanted_rows;
        let wants_some = rows.len() < step.tokens.len();
        let rows = wants_some.then(|| Tensor::read_only(device, rows, &[rows.len()]));
        let lengths = [&step.query_ends[..], &step.key_lengths];
        self.pass.run(
            [&tokens, &positions, &slots, &table],
            lengths,
            rows.transpose()?,
            output,
        )
    }

    fn replay(&mut self, step: &Step, output: Output) -> Result<Tensor> {
        // Each graph has memory of its own, so nearby sizes share one.
        let sequences = step.tokens.len();
        let size = (sequences.next_power_of_two())
            .min(sequences.next_multiple_of(8))
            .min(self.most_sequences);
        let step = step.padded(size);
        let indices = indices(&step, &Device::cpu())?;
        let indices = indices.each_ref();
        let lists = [&step.key_lengths[..]];
        let graph = match self.graphs.entry((step.tokens.len(), output)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut pass = self.pass.clone();
                let query_ends = step.query_ends.clone();
                let device = &self.pass.model.device;
                place.insert(Graph::capture(
                    device,
                    indices,
                    lists,
                    move |indices, [keys]| pass.run(indices, [&query_ends, keys], None, output),
                )?)
            }
        };
        graph.replay(indices, lists)?.narrow(0, 0, sequences)
    }
}

/// The tokens, their positions, their slots and the block table.
fn indices(step: &Step, device: &Device) -> Result<[Tensor; 4]> {
    let vector = |values: &[i64]| Tensor::read_only(device, values, &[values.len()]);
    let sequences = step.query_ends.len();
    let table_shape = [sequences, step.block_table.len() / sequences];
    Ok([
        vector(&step.tokens)?,
        vector(&step.positions)?,
        vector(&step.slots)?,
        Tensor::read_only(device, &step.block_table, &table_shape)?,
    ])
}

/// All that stays from step to step. Clones share the memory.
#[derive(Clone)]
struct Pass {
    model: Arc<Model>,
    caches: Vec<Cache>,
    block_size: usize,
    angles: Tensor,
    causal_mask: Tensor,
}

impl Pass {
    fn new(model: Model, limits: Limits) -> anyhow::Result<Self> {
        let config = &model.config;
        let device = &model.device;
        limits.check(config)?;
        let shape = [
            limits.blocks,
            limits.block_size,
            model.kv_heads(),
            config.head_size,
        ];
        let zeros = || Tensor::zeros(device, model.dtype, &shape);
        let cache = |_| {
            Ok(Cache {
                keys: zeros()?,
                values: zeros()?,
            })
        };
        let caches = (0..config.layers).map(cache).collect::<Result<_>>();
        let angles = config.rotary.table(limits.context, config.head_size)?;
        // One mask stands for every length. An NPU takes it in this size alone.
        let is_npu = device.kind() == DeviceKind::Npu;
        let side = if is_npu { 2048 } else { 1 };
        let mask = Tensor::full(&Device::cpu(), DType::I8, &[side, side], 1)?.triu(1)?;
        Ok(Self {
            caches: caches.context("the KV cache")?,
            block_size: limits.block_size,
            angles: angles.to_dtype(model.dtype)?.to(device)?,
            causal_mask: mask.to_read_only(device)?,
            model: Arc::new(model),
        })
    }

    fn run(
        &mut self,
        [tokens, positions, slots, block_table]: [&Tensor; 4],
        [query_ends, key_lengths]: [&[i64]; 2],
        wanted_rows: Option<Tensor>,
        output: Output,
    ) -> Result<Tensor> {
        let batch = Batch {
            device: &self.model.device,
            tokens,
            positions,
            slots,
            block_table,
            block_size: self.block_size,
            query_ends,
            key_lengths,
            wanted_rows,
            angles: &self.angles,
            causal_mask: (tokens.numel() > query_ends.len()).then_some(&self.causal_mask),
        };
        let logits = self.model.forward(&batch, &mut self.caches)?;
        match output {
            Output::Logits => Ok(logits),
            Output::Likeliest => logits.argmax(-1),
        }
    }
}
