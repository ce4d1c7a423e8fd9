use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ascend_ops::{DType, Device};
use ascend_ops_generate::{Engine, Limits, Model, Precision, Quantization, Sampling};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

pub const MODELS: [&str; 3] = ["llama", "qwen3", "qwen3_moe"];
pub const MAX_TOKENS: usize = 10;

/// Tight enough that prompts are cut, requests wait, and blocks are used again.
pub fn tight() -> Limits {
    let mut limits = Limits::new(3, 48);
    limits.blocks = 7;
    limits.block_size = 16;
    limits.prefill_tokens = 20;
    limits
}

pub fn changed<T>(mut settings: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut settings);
    settings
}

#[derive(Deserialize)]
pub struct Case {
    pub prompt: Vec<u32>,
    pub reply: Vec<u32>,
}

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/models")
        .join(name)
}

/// The part of transformers' results at a path such as `llama/cases`.
pub fn expected<T: DeserializeOwned>(path: &str) -> T {
    let all: Value = serde_json::from_str(include_str!("../models/expected.json")).unwrap();
    T::deserialize(all.pointer(&format!("/{path}")).unwrap()).unwrap()
}

pub fn cases(name: &str) -> Vec<Case> {
    expected(&format!("{name}/cases"))
}

pub fn load(
    name: &str,
    device: &Device,
    dtype: DType,
    quantization: Option<Quantization>,
) -> Model {
    let dtype = Some(dtype);
    Model::load(folder(name), device, Precision::new(dtype, quantization)).unwrap()
}

pub fn greedy(model: Model) -> Engine {
    Engine::new(model, tight(), Sampling::default()).unwrap()
}

/// Runs an engine that has had no requests.
pub fn replies(mut engine: Engine, cases: &[Case]) -> Result<Vec<Vec<u32>>> {
    for case in cases {
        engine.submit(case.prompt.clone(), MAX_TOKENS)?;
    }
    let mut replies = vec![Vec::new(); cases.len()];
    while let Some(report) = engine.step()? {
        for token in report.tokens {
            replies[token.request].push(token.id);
        }
    }
    Ok(replies)
}

/// A copy of a model's folder, with `changes` to the keys of its `config.json`.
pub fn edited(name: &str, changes: Value) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in fs::read_dir(folder(name)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let path = copy.path().join("config.json");
    let mut config: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let keys = config.as_object_mut().unwrap();
    keys.extend(changes.as_object().unwrap().clone());
    keys.retain(|_, value| !value.is_null());
    fs::write(path, config.to_string()).unwrap();
    copy
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let message = format!("{:#}", result.err().expect("it was accepted"));
    let has_all = parts.iter().all(|part| message.contains(part));
    assert!(has_all, "expected {parts:?} in: {message}");
}
