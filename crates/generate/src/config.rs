//! A model's `config.json` and `generation_config.json`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::rotary::{Rotary, Scaling};

/// The most that a size may be, so that no product of two overflows.
const MAX_SIZE: usize = i32::MAX as usize;

/// What a folder says of its model.
#[derive(Clone, Debug)]
pub struct Config {
    /// The number of token ids.
    pub vocabulary: usize,
    /// The most tokens that a prompt and its reply may have together.
    pub context: usize,
    /// The tokens that end a reply.
    pub stop_tokens: Vec<u32>,
    pub(crate) layers: usize,
    pub(crate) hidden: usize,
    pub(crate) intermediate: usize,
    pub(crate) heads: usize,
    pub(crate) kv_heads: usize,
    pub(crate) head_size: usize,
    pub(crate) epsilon: f64,
    pub(crate) rotary: Rotary,
    pub(crate) normalises_heads: bool,
    pub(crate) attention_bias: bool,
    pub(crate) mlp_bias: bool,
    pub(crate) ties_embeddings: bool,
    experts: Option<Experts>,
}

#[derive(Clone, Debug)]
pub(crate) struct Experts {
    pub count: usize,
    pub per_token: usize,
    pub intermediate: usize,
    pub renormalise: bool,
    /// Every so many layers have experts, but for the dense ones.
    every: usize,
    dense_layers: Vec<usize>,
}

impl Config {
    /// Reads a Hugging Face folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, a key is missing or out of range, or something that would change
    /// the model's results is not implemented. The error names it.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let mut config = read_json(&folder.join("config.json"), Self::from_json)?;
        let generation = folder.join("generation_config.json");
        if generation.exists()
            && let Some(tokens) = read_json(&generation, stop_tokens)?
        {
            config.stop_tokens = tokens;
        }
        Ok(config)
    }

    /// The defaults are those of transformers.
    fn from_json(json: &Object) -> Result<Self> {
        let model_type: String = json.required("model_type")?;
        let (class, is_qwen) = match model_type.as_str() {
            "llama" => ("LlamaForCausalLM", false),
            "qwen3" => ("Qwen3ForCausalLM", true),
            "qwen3_moe" => ("Qwen3MoeForCausalLM", true),
            other => bail!(
                "the architecture `{other}` is not supported: `model_type` must be llama, qwen3 or qwen3_moe"
            ),
        };
        refuse_what_is_left_out(json, class)?;

        let hidden = json.size("hidden_size")?;
        let heads = json.size("num_attention_heads")?;
        let kv_heads = json.size_or("num_key_value_heads", heads)?;
        ensure!(
            heads % kv_heads == 0,
            "`num_attention_heads` must be a multiple of `num_key_value_heads`, got {heads} and {kv_heads}"
        );
        let usual_head = if model_type == "qwen3" {
            128
        } else {
            hidden / heads
        };
        let head_size = json.size_or("head_dim", usual_head)?;
        ensure!(
            head_size % 2 == 0,
            "`head_dim` must be even, got {head_size}"
        );
        let usual_context = if is_qwen { 32768 } else { 2048 };
        Ok(Self {
            vocabulary: json.size("vocab_size")?,
            context: json.size_or("max_position_embeddings", usual_context)?,
            stop_tokens: stop_tokens(json)?.unwrap_or_default(),
            layers: json.size("num_hidden_layers")?,
            hidden,
            intermediate: json.size("intermediate_size")?,
            heads,
            kv_heads,
            head_size,
            epsilon: json.positive("rms_norm_eps")?.unwrap_or(1e-6),
            rotary: rotary(json)?,
            normalises_heads: is_qwen,
            attention_bias: json.flag("attention_bias")?,
            mlp_bias: !is_qwen && json.flag("mlp_bias")?,
            ties_embeddings: json.flag("tie_word_embeddings")?,
            experts: (model_type == "qwen3_moe")
                .then(|| experts(json))
                .transpose()?,
        })
    }

    pub(crate) fn experts_of(&self, layer: usize) -> Option<&Experts> {
        self.experts.as_ref().filter(|experts| {
            (layer + 1).is_multiple_of(experts.every) && !experts.dense_layers.contains(&layer)
        })
    }

    /// The width of a layer's MLP, or of each of its experts.
    pub(crate) fn mlp_width(&self, layer: usize) -> usize {
        self.experts_of(layer)
            .map_or(self.intermediate, |experts| experts.intermediate)
    }
}

fn refuse_what_is_left_out(json: &Object, class: &str) -> Result<()> {
    let classes: Vec<String> = json.optional("architectures")?.unwrap_or_default();
    if let Some(other) = classes.iter().find(|listed| *listed != class) {
        bail!(
            "the architecture `{other}` is not supported: with this `model_type` it must be {class}"
        );
    }
    if let Some(other) = json
        .optional::<String>("hidden_act")?
        .filter(|name| name != "silu")
    {
        bail!("the `hidden_act` `{other}` is not supported, only silu");
    }
    ensure!(
        !json.flag("use_sliding_window")?,
        "`use_sliding_window` is not supported"
    );
    ensure!(
        json.optional::<Value>("quantization_config")?.is_none(),
        "`quantization_config` is not supported: load the model's float weights, and quantise those"
    );
    Ok(())
}

fn stop_tokens(json: &Object) -> Result<Option<Vec<u32>>> {
    const KEY: &str = "eos_token_id";
    match json.0.get(KEY) {
        Some(Value::Array(_)) => json.optional(KEY),
        _ => Ok(json.optional(KEY)?.map(|token| vec![token])),
    }
}

fn experts(json: &Object) -> Result<Experts> {
    // transformers 5 saves it under the other name.
    let saved = json.0.contains_key("num_local_experts");
    let count = json.size(if saved {
        "num_local_experts"
    } else {
        "num_experts"
    })?;
    let per_token = json.size("num_experts_per_tok")?;
    ensure!(
        per_token <= count,
        "`num_experts_per_tok` is {per_token}, but there are {count} experts"
    );
    Ok(Experts {
        count,
        per_token,
        intermediate: json.size("moe_intermediate_size")?,
        renormalise: json.flag("norm_topk_prob")?,
        every: json.size_or("decoder_sparse_step", 1)?,
        dense_layers: json.optional("mlp_only_layers")?.unwrap_or_default(),
    })
}

/// transformers 5 saves `rope_parameters`. Earlier releases have `rope_scaling`, with the base beside it.
fn rotary(json: &Object) -> Result<Rotary> {
    let rope = json
        .optional("rope_scaling")?
        .or(json.optional("rope_parameters")?);
    let rope = Object(rope.unwrap_or_default());
    let either = |key| Ok::<_, anyhow::Error>(rope.positive(key)?.or(json.positive(key)?));
    let needed = |key| {
        rope.positive(key)?
            .with_context(|| format!("`{key}` is missing"))
    };
    ensure!(
        either("partial_rotary_factor")?.is_none_or(|factor| factor == 1.0),
        "`partial_rotary_factor` is not supported"
    );
    let kind: Option<String> = rope.optional("rope_type")?.or(rope.optional("type")?);
    let scaling = match kind.as_deref() {
        None | Some("default") => Scaling::None,
        Some("linear") => Scaling::Linear(needed("factor")?),
        Some("llama3") => Scaling::Llama3 {
            factor: needed("factor")?,
            context: needed("original_max_position_embeddings")?,
            low: needed("low_freq_factor")?,
            high: needed("high_freq_factor")?,
        },
        Some(other) => {
            bail!("the `rope_type` `{other}` is not supported, only default, linear and llama3")
        }
    };
    let base = either("rope_theta")?.unwrap_or(10_000.0);
    Ok(Rotary { base, scaling })
}

fn read_json<T>(path: &Path, interpret: impl FnOnce(&Object) -> Result<T>) -> Result<T> {
    let read = || {
        let text = fs::read_to_string(path)?;
        let object = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        interpret(&Object(object.context("it is not a valid JSON object")?))
    };
    read().with_context(|| path.display().to_string())
}

/// A JSON object, whose errors name the key. Null counts as absent.
struct Object(Map<String, Value>);

impl Object {
    fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = self.0.get(key).unwrap_or(&Value::Null);
        serde::Deserialize::deserialize(value).with_context(|| format!("`{key}`"))
    }

    fn required<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.optional(key)?
            .with_context(|| format!("`{key}` is missing"))
    }

    fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.optional(key)?.unwrap_or(false))
    }

    fn positive(&self, key: &str) -> Result<Option<f64>> {
        match self.optional(key)? {
            Some(value) if value <= 0.0 => bail!("`{key}` must be above 0, got {value}"),
            value => Ok(value),
        }
    }

    fn size(&self, key: &str) -> Result<usize> {
        self.size_or(key, self.required(key)?)
    }

    fn size_or(&self, key: &str, default: usize) -> Result<usize> {
        let size = self.optional(key)?.unwrap_or(default);
        ensure!(
            (1..=MAX_SIZE).contains(&size),
            "`{key}` must be from 1 to {MAX_SIZE}, got {size}"
        );
        Ok(size)
    }
}
