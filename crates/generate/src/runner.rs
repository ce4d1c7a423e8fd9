//! The device's side of the engine: the cache, and the steps that fill it.

use anyhow::{Context, Result};
use ascend_ops::{DType, Device, DeviceKind, Tensor};

use crate::batch::{Batch, Cache};
use crate::{Limits, Model, Step};

/// A model with a paged cache.
pub struct Runner {
    model: Model,
    caches: Vec<Cache>,
    block_size: usize,
    angles: Tensor,
    causal_mask: Tensor,
}

impl Runner {
    /// Allocates the cache that `limits` describe.
    pub fn new(model: Model, limits: Limits) -> Result<Self> {
        let Model {
            config,
            device,
            dtype,
            ..
        } = &model;
        limits.check(config)?;
        let shape = [
            limits.blocks,
            limits.block_size,
            config.kv_heads,
            config.head_size,
        ];
        let zeros = || Tensor::zeros(device, *dtype, &shape);
        let cache = |_| {
            Ok(Cache {
                keys: zeros()?,
                values: zeros()?,
            })
        };
        let caches = (0..config.layers).map(cache).collect::<Result<_>>();
        let angles = config.rotary.table(limits.context, config.head_size)?;
        // One mask stands for every length. An NPU takes it in this size alone.
        let side = if device.kind() == DeviceKind::Npu {
            2048
        } else {
            1
        };
        let mask = Tensor::full(&Device::cpu(), DType::I8, &[side, side], 1)?.triu(1)?;
        Ok(Self {
            caches: caches.context("the KV cache")?,
            block_size: limits.block_size,
            angles: angles.to_dtype(*dtype)?.to(device)?,
            causal_mask: mask.to_read_only(device)?,
            model,
        })
    }

    /// Queues a step, and gives the logits of its wanted rows. It does not wait for the device.
    pub fn logits(&mut self, step: &Step) -> Result<Tensor> {
        let batch = self.upload(step)?;
        self.model.forward(&batch, &mut self.caches)
    }

    fn upload<'a>(&self, step: &'a Step) -> Result<Batch<'a>> {
        let device = &self.model.device;
        let upload = |values: &[i64]| Tensor::read_only(device, values, &[values.len()]);
        let (tokens, sequences) = (step.tokens.len(), step.query_ends.len());
        let table_shape = [sequences, step.block_table.len() / sequences];
        let wants_some = step.wanted_rows.len() < tokens;
        Ok(Batch {
            device: device.clone(),
            tokens: upload(&step.tokens)?,
            positions: upload(&step.positions)?,
            slots: upload(&step.slots)?,
            block_table: Tensor::read_only(device, &step.block_table, &table_shape)?,
            block_size: self.block_size,
            query_ends: &step.query_ends,
            key_lengths: &step.key_lengths,
            wanted_rows: wants_some.then(|| upload(&step.wanted_rows)).transpose()?,
            angles: self.angles.clone(),
            causal_mask: (tokens > sequences).then(|| self.causal_mask.clone()),
        })
    }
}
