//! Checkpoints in a temporary folder, written by the `safetensors` crate.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use ascend_ops_weights::{Conversions, Report, Result, TensorReport, Verifier};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use tempfile::TempDir;

use crate::dense::Dense;

#[derive(Clone)]
pub struct Stored {
    name: String,
    dtype: Dtype,
    shape: Vec<u64>,
    bytes: Vec<u8>,
    offsets: Option<Vec<u64>>,
}

pub fn raw(name: &str, dtype: Dtype, shape: &[u64], bytes: Vec<u8>) -> Stored {
    Stored {
        name: name.into(),
        dtype,
        shape: shape.to_vec(),
        bytes,
        offsets: None,
    }
}

pub fn whole(name: &str, tensor: &Dense) -> Stored {
    raw(
        name,
        Dtype::F32,
        &tensor.shape,
        tensor
            .values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect(),
    )
}

pub fn shard(name: &str, tensor: &Dense, offsets: &[u64], lengths: &[u64]) -> Stored {
    whole(name, &tensor.crop(offsets, lengths)).at(offsets)
}

impl Stored {
    pub fn at(self, offsets: &[u64]) -> Self {
        Self {
            offsets: Some(offsets.to_vec()),
            ..self
        }
    }
}

/// A folder that holds the folders `reference` and `model`.
pub struct Sides(TempDir);

impl Sides {
    pub fn new() -> Self {
        let sides = Self(TempDir::new().unwrap());
        fs::create_dir(sides.path("reference")).unwrap();
        fs::create_dir(sides.path("model")).unwrap();
        sides
    }

    pub fn of(reference: &[Stored], model: &[Stored]) -> Self {
        let sides = Self::new();
        sides.save("reference/a", reference);
        sides.save("model/a", model);
        sides
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, stem: &str, tensors: &[Stored]) -> PathBuf {
        let placed = tensors.iter().filter_map(|tensor| {
            Some((
                &tensor.name,
                json!({"saved_offsets": tensor.offsets.as_ref()?}),
            ))
        });
        let placed: HashMap<_, _> = placed.collect();
        let metadata = (!placed.is_empty())
            .then(|| HashMap::from([("DCP_SHARDING_INFO".into(), json!(placed).to_string())]));
        let views = tensors.iter().map(|tensor| {
            let shape = tensor.shape.iter().map(|&length| length as usize).collect();
            (
                &tensor.name,
                TensorView::new(tensor.dtype, shape, &tensor.bytes).unwrap(),
            )
        });
        let path = self.path(&format!("{stem}.safetensors"));
        fs::write(&path, safetensors::serialize(views, metadata).unwrap()).unwrap();
        path
    }

    pub fn verifier(&self, conversions: &str) -> Result<Verifier> {
        Verifier::new(
            self.path("reference"),
            &Conversions::from_yaml(conversions)?,
            2,
        )
    }

    pub fn try_verify(&self, conversions: &str) -> Result<Report> {
        self.verifier(conversions)?
            .verify_files(self.path("model"), |_, _| {})
    }

    pub fn verify(&self, conversions: &str) -> Report {
        self.try_verify(conversions).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, conversions: &str, phrases: &[&str]) {
        let message = self.try_verify(conversions).unwrap_err().to_string();
        for phrase in phrases {
            assert!(message.contains(phrase), "{message:?} lacks {phrase:?}");
        }
    }
}

/// Conversions that change nothing.
pub const NONE: &str = "version: 1";

pub fn row<'a>(report: &'a Report, name: &str) -> &'a TensorReport {
    report.tensors.iter().find(|row| row.name == name).unwrap()
}

/// Each row as its verdict and name.
pub fn verdicts(report: &Report) -> Vec<String> {
    report
        .tensors
        .iter()
        .map(|row| format!("{} {}", row.result, row.name))
        .collect()
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(8),
        failure_persistence: None,
        ..Default::default()
    }
}
