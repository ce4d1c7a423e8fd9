//! What a file of ours says about the call that it came from.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u64,
    pub operator: String,
    pub contents: Direction,
    #[serde(default)]
    pub attributes: BTreeMap<String, Json>,
    /// Where the outputs were computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// Whether the emulator was behind that device. A record of 0.1.0 does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub emulated: Option<bool>,
    /// What the inputs were drawn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(flatten)]
    pub info: CallInfo,
    /// In a folder: the dtype and shape of each file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, FileType>,
}

/// What is known of a call's tensors, and cannot be told from their values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallInfo {
    /// The outputs that the call switched off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placeholders: Vec<String>,
    /// How many tensors each list has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lengths: BTreeMap<String, usize>,
    /// For each tensor of an output with `written`: how many slices of its first axis are.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub written: BTreeMap<String, usize>,
    /// For each output with `ties`: the axis of the scores that it indexes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tie_axes: BTreeMap<String, usize>,
    /// The results that are integers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ints: BTreeMap<String, i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Inputs,
    Outputs,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileType {
    pub dtype: String,
    pub shape: Vec<usize>,
}

impl Record {
    pub fn new(operator: &str, contents: Direction, attributes: BTreeMap<String, Json>) -> Self {
        Self {
            version: VERSION,
            operator: operator.into(),
            contents,
            attributes,
            device: None,
            emulated: None,
            seed: None,
            info: CallInfo::default(),
            files: BTreeMap::new(),
        }
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        const UNREADABLE: &str = "its record of the operator cannot be read";
        let json: Json =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).context(UNREADABLE)?;
        let version = json["version"]
            .as_u64()
            .context("its record of the operator has no `version`")?;
        ensure!(
            version <= VERSION,
            "it has version {version} of the format, and this release reads up to {VERSION}; upgrade ascend-ops"
        );
        serde_json::from_value(json).context(UNREADABLE)
    }
}
