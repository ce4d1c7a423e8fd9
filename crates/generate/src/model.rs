//! Llama, Qwen3 and Qwen3-MoE. Tokens lie in rows, with no axis for the batch.

use std::path::Path;

use ascend_ops::ops::{fused_infer_attention_score as attention, moe_gating_top_k};
use ascend_ops::ops::{mrope, scatter_pa_kv_cache};
use ascend_ops::{Communicator, DType, Device, Result, Tensor};

use crate::batch::{Batch, Cache};
use crate::config::{Config, Experts};
use crate::linear::Linear;
use crate::split::{self, Rank, Share};
use crate::weights::{EMBEDDINGS, Precision, Weights};

struct Attention {
    /// How many query heads and key heads this device has.
    heads: [usize; 2],
    qkv: Linear,
    /// Qwen3's, of each head of the queries and of the keys.
    norms: Option<[Tensor; 2]>,
    output: Linear,
}

impl Attention {
    fn load(weights: &Weights, prefix: &str, config: &Config, rank: &Rank) -> anyhow::Result<Self> {
        let heads = [config.heads, config.kv_heads].map(|heads| rank.share(heads));
        let [query, key] = heads.map(|heads| heads.times(config.head_size));
        let qkv = [("q_proj", query), ("k_proj", key), ("v_proj", key)];
        let hidden = Share::all(config.hidden);
        let bias = config.attention_bias;
        let norm = |name| weights.float(&format!("{prefix}{name}"), &[config.head_size]);
        Ok(Self {
            heads: heads.map(|heads| heads.len),
            qkv: weights.linear(prefix, &qkv, hidden, bias)?,
            norms: if config.normalises_heads {
                Some([norm("q_norm")?, norm("k_norm")?])
            } else {
                None
            },
            output: weights.linear(prefix, &[("o_proj", hidden)], query, bias)?,
        })
    }

    fn forward(
        &self,
        x: &Tensor,
        batch: &Batch,
        cache: &mut Cache,
        config: &Config,
    ) -> Result<Tensor> {
        let [heads, kv_heads] = self.heads;
        let head_size = config.head_size;
        let device = batch.device;
        let tokens = x.shape()[0];
        let by_head = |x: Tensor| x.view(&[tokens, x.shape()[1] / head_size, head_size]);
        let flat = |x: Tensor| x.view(&[tokens, x.shape()[1] * head_size]);

        let qkv = by_head(self.qkv.forward(x)?)?;
        let [mut query, mut key, value] = qkv.split(1, [heads, kv_heads, kv_heads])?;
        if let Some([query_norm, key_norm]) = &self.norms {
            query = query.rms_norm(query_norm, config.epsilon)?;
            key = key.rms_norm(key_norm, config.epsilon)?;
        }
        let rotated = mrope::call(
            device,
            batch.positions,
            &flat(query)?,
            &flat(key)?,
            batch.angles,
            head_size as i64,
            &mrope::Options::new(),
        )?;
        let query = by_head(rotated.query_out)?;
        let key = by_head(rotated.key_out)?;

        let Cache { keys, values } = cache;
        let options = scatter_pa_kv_cache::Options::new().cache_mode("Norm");
        scatter_pa_kv_cache::call(device, &key, &value, keys, values, batch.slots, &options)?;
        let [keys, values] = cache.with_heads_joined()?;
        let options = (batch.attention_options())
            .num_heads(heads as i64)
            .num_key_value_heads(kv_heads as i64)
            .scale((head_size as f64).sqrt().recip());
        let attended = attention::call(device, &query, &keys, &values, &options)?;
        self.output.forward(&flat(attended.attention_out)?)
    }
}

struct Mlp {
    gate_up: Linear,
    down: Linear,
    /// With it, the two products have a matrix for each expert.
    router: Option<(Tensor, Experts)>,
}

impl Mlp {
    fn load(
        weights: &Weights,
        prefix: &str,
        config: &Config,
        layer: usize,
        rank: &Rank,
    ) -> anyhow::Result<Self> {
        let hidden = Share::all(config.hidden);
        let experts = config.experts_of(layer);
        let width = rank.share(config.mlp_width(layer));
        let linear = |parts, inputs| match experts {
            Some(experts) => {
                weights.experts(&format!("{prefix}experts."), experts.count, parts, inputs)
            }
            None => weights.linear(prefix, parts, inputs, config.mlp_bias),
        };
        let router = experts.map(|experts| {
            let weight = weights.float(&format!("{prefix}gate"), &[experts.count, hidden.whole])?;
            anyhow::Ok((weight.t()?, experts.clone()))
        });
        let gate_up = [("gate_proj", width), ("up_proj", width)];
        let down = [("down_proj", hidden)];
        Ok(Self {
            router: router.transpose()?,
            gate_up: linear(&gate_up, hidden)?,
            down: linear(&down, width)?,
        })
    }

    fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let Some((router, experts)) = &self.router else {
            return self.down.forward(&self.gate_up.forward(x)?.swiglu()?);
        };
        let gating = moe_gating_top_k::Options::new().renorm(experts.renormalise.into());
        x.mix_experts(
            &x.matmul(router)?,
            experts.per_token,
            &gating,
            |rows, groups| {
                let gated = self.gate_up.forward_by_expert(rows, groups)?.swiglu()?;
                self.down.forward_by_expert(&gated, groups)
            },
        )
    }
}

struct Layer {
    attention_norm: Tensor,
    attention: Attention,
    mlp_norm: Tensor,
    mlp: Mlp,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, index: usize, rank: &Rank) -> anyhow::Result<Self> {
        let name = |module| format!("model.layers.{index}.{module}");
        Ok(Self {
            attention_norm: weights.float(&name("input_layernorm"), &[config.hidden])?,
            attention: Attention::load(weights, &name("self_attn."), config, rank)?,
            mlp_norm: weights.float(&name("post_attention_layernorm"), &[config.hidden])?,
            mlp: Mlp::load(weights, &name("mlp."), config, index, rank)?,
        })
    }
}

/// A model's weights, on a device or split over several.
pub struct Model {
    /// What its folder says of it.
    pub config: Config,
    pub(crate) device: Device,
    pub(crate) dtype: DType,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    /// Only the first device has it.
    head: Option<Linear>,
    rank: Rank,
    /// The parts on the other devices.
    pub(crate) others: Vec<Model>,
}

impl Model {
    /// Loads a Hugging Face folder.
    ///
    /// # Errors
    ///
    /// If it holds no supported model. The error names the file, the key or the tensor at fault.
    pub fn load(
        folder: impl AsRef<Path>,
        device: &Device,
        precision: Precision,
    ) -> anyhow::Result<Self> {
        let config = Config::read(&folder)?;
        Self::load_part(folder.as_ref(), config, device, precision, Rank::Only)
    }

    /// As [`load`](Self::load), with the heads and the width of each MLP split evenly over
    /// `devices`. If there are several, they are distinct NPUs.
    ///
    /// # Errors
    ///
    /// As for `load`, and if the heads or a width cannot be split evenly.
    pub fn load_split(
        folder: impl AsRef<Path>,
        devices: &[Device],
        precision: Precision,
    ) -> anyhow::Result<Self> {
        if let [only] = devices {
            return Self::load(folder, only, precision);
        }
        let config = Config::read(&folder)?;
        split::check(&config, devices.len())?;
        let ranks = Communicator::for_devices(devices)?
            .into_iter()
            .map(Rank::Among);
        let part = |(rank, device)| {
            Self::load_part(folder.as_ref(), config.clone(), device, precision, rank)
        };
        let mut others = ranks
            .zip(devices)
            .map(part)
            .collect::<anyhow::Result<Vec<_>>>()?;
        let first = others.remove(0);
        Ok(Self { others, ..first })
    }

    fn load_part(
        folder: &Path,
        config: Config,
        device: &Device,
        precision: Precision,
        rank: Rank,
    ) -> anyhow::Result<Self> {
        let weights = Weights::open(folder, device, precision)?;
        let embeddings = weights.float(EMBEDDINGS, &[config.vocabulary, config.hidden])?;
        let layers = (0..config.layers).map(|index| Layer::load(&weights, &config, index, &rank));
        let head = || weights.head(&embeddings, config.ties_embeddings);
        Ok(Self {
            layers: layers.collect::<anyhow::Result<_>>()?,
            norm: weights.float("model.norm", &[config.hidden])?,
            head: rank.is_first().then(head).transpose()?,
            embeddings,
            device: device.clone(),
            dtype: weights.dtype,
            config,
            rank,
            others: Vec::new(),
        })
    }

    /// How many key heads this device has.
    pub(crate) fn kv_heads(&self) -> usize {
        self.rank.share(self.config.kv_heads).len
    }

    pub(crate) fn is_split(&self) -> bool {
        matches!(self.rank, Rank::Among(_))
    }

    /// Queues the batch, and gives the logits of the rows that it wants. A part with no head stops
    /// after the layers.
    pub(crate) fn forward(&self, batch: &Batch, caches: &mut [Cache]) -> Result<Tensor> {
        let epsilon = self.config.epsilon;
        let mut x = self.embeddings.embedding(batch.tokens)?;
        let mut residual = Tensor::zeros(batch.device, self.dtype, x.shape())?;
        for (layer, cache) in self.layers.iter().zip(caches) {
            (x, residual) = x.add_rms_norm(&residual, &layer.attention_norm, epsilon)?;
            x = self
                .rank
                .sum(layer.attention.forward(&x, batch, cache, &self.config)?)?;
            (x, residual) = x.add_rms_norm(&residual, &layer.mlp_norm, epsilon)?;
            x = self.rank.sum(layer.mlp.forward(&x)?)?;
        }
        let Some(head) = &self.head else {
            return Ok(x);
        };
        if let Some(rows) = &batch.wanted_rows {
            x = x.index_select(0, rows)?;
            residual = residual.index_select(0, rows)?;
        }
        let (x, _) = x.add_rms_norm(&residual, &self.norm, epsilon)?;
        head.forward(&x)
    }
}
