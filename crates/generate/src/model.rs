//! Llama, Qwen3 and Qwen3-MoE. Tokens lie in rows, with no axis for the batch.

use std::path::Path;

use ascend_ops::ops::{fused_infer_attention_score as attention, moe_gating_top_k};
use ascend_ops::ops::{mrope, scatter_pa_kv_cache};
use ascend_ops::{DType, Device, Result, Tensor};

use crate::batch::{Batch, Cache};
use crate::config::{Config, Experts};
use crate::linear::Linear;
use crate::weights::{EMBEDDINGS, Precision, Weights};

struct Attention {
    qkv: Linear,
    /// Qwen3's, of each head of the queries and of the keys.
    norms: Option<[Tensor; 2]>,
    output: Linear,
}

impl Attention {
    fn load(weights: &Weights, prefix: &str, config: &Config) -> anyhow::Result<Self> {
        let [query, key] = [config.heads, config.kv_heads].map(|heads| heads * config.head_size);
        let qkv = [("q_proj", query), ("k_proj", key), ("v_proj", key)];
        let (hidden, bias) = (config.hidden, config.attention_bias);
        let norm = |name| weights.float(&format!("{prefix}{name}"), &[config.head_size]);
        Ok(Self {
            qkv: weights.linear(prefix, &qkv, hidden, bias)?,
            norms: match config.normalises_heads {
                true => Some([norm("q_norm")?, norm("k_norm")?]),
                false => None,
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
        let (heads, kv_heads, head_size) = (config.heads, config.kv_heads, config.head_size);
        let (device, tokens) = (batch.device, x.shape()[0]);
        let by_head = |x: Tensor| x.view(&[tokens, x.shape()[1] / head_size, head_size]);
        let flat = |x: Tensor| x.view(&[tokens, x.shape()[1] * head_size]);

        let qkv = by_head(self.qkv.forward(x)?)?;
        let [mut query, mut key, value] = qkv.split(1, [heads, kv_heads, kv_heads])?;
        if let Some([query_norm, key_norm]) = &self.norms {
            query = query.rms_norm(query_norm, config.epsilon)?;
            key = key.rms_norm(key_norm, config.epsilon)?;
        }
        let (query, key, width) = (flat(query)?, flat(key)?, head_size as i64);
        let (positions, angles, options) = (batch.positions, batch.angles, mrope::Options::new());
        let turned = mrope::call(device, positions, &query, &key, angles, width, &options)?;
        let (query, key) = (by_head(turned.query_out)?, by_head(turned.key_out)?);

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
    ) -> anyhow::Result<Self> {
        let (hidden, experts) = (config.hidden, config.experts_of(layer));
        let width = experts.map_or(config.intermediate, |experts| experts.intermediate);
        let linear = |parts, inputs| match experts {
            Some(experts) => {
                weights.experts(&format!("{prefix}experts."), experts.count, parts, inputs)
            }
            None => weights.linear(prefix, parts, inputs, config.mlp_bias),
        };
        let router = experts.map(|experts| {
            let weight = weights.float(&format!("{prefix}gate"), &[experts.count, hidden])?;
            anyhow::Ok((weight.t()?, experts.clone()))
        });
        let (gate_up, down) = (
            [("gate_proj", width), ("up_proj", width)],
            [("down_proj", hidden)],
        );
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
    fn load(weights: &Weights, config: &Config, index: usize) -> anyhow::Result<Self> {
        let name = |module| format!("model.layers.{index}.{module}");
        Ok(Self {
            attention_norm: weights.float(&name("input_layernorm"), &[config.hidden])?,
            attention: Attention::load(weights, &name("self_attn."), config)?,
            mlp_norm: weights.float(&name("post_attention_layernorm"), &[config.hidden])?,
            mlp: Mlp::load(weights, &name("mlp."), config, index)?,
        })
    }
}

/// A model's weights, on a device.
pub struct Model {
    /// What its folder says of it.
    pub config: Config,
    pub(crate) device: Device,
    pub(crate) dtype: DType,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    head: Linear,
}

impl Model {
    /// Loads a Hugging Face folder. An error names the file, the key or the tensor at fault.
    pub fn load(
        folder: impl AsRef<Path>,
        device: &Device,
        precision: Precision,
    ) -> anyhow::Result<Self> {
        let config = Config::read(&folder)?;
        let weights = Weights::open(folder.as_ref(), device, precision)?;
        let embeddings = weights.float(EMBEDDINGS, &[config.vocabulary, config.hidden])?;
        let layers = (0..config.layers).map(|index| Layer::load(&weights, &config, index));
        Ok(Self {
            layers: layers.collect::<anyhow::Result<_>>()?,
            norm: weights.float("model.norm", &[config.hidden])?,
            head: weights.head(&embeddings, config.ties_embeddings)?,
            embeddings,
            device: device.clone(),
            dtype: weights.dtype,
            config,
        })
    }

    /// Queues the batch, and gives the logits of the rows that it wants.
    pub(crate) fn forward(&self, batch: &Batch, caches: &mut [Cache]) -> Result<Tensor> {
        let epsilon = self.config.epsilon;
        let mut x = self.embeddings.embedding(batch.tokens)?;
        let mut residual = Tensor::zeros(batch.device, self.dtype, x.shape())?;
        for (layer, cache) in self.layers.iter().zip(caches) {
            (x, residual) = x.add_rms_norm(&residual, &layer.attention_norm, epsilon)?;
            x = layer.attention.forward(&x, batch, cache, &self.config)?;
            (x, residual) = x.add_rms_norm(&residual, &layer.mlp_norm, epsilon)?;
            x = layer.mlp.forward(&x)?;
        }
        if let Some(rows) = &batch.wanted_rows {
            (x, residual) = (x.index_select(0, rows)?, residual.index_select(0, rows)?);
        }
        let (x, _) = x.add_rms_norm(&residual, &self.norm, epsilon)?;
        self.head.forward(&x)
    }
}
