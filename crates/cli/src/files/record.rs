//! What a file of ours says about the call that it came from.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ascend_ops::op::{Operator, Value};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::attributes::{self, Setting};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u64,
    pub operator: String,
    pub contents: Contents,
    #[serde(default)]
    pub attributes: BTreeMap<String, Json>,
    /// Where the outputs were computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// What the inputs were drawn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The outputs that the call switched off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub placeholders: Vec<String>,
    /// In a folder: the dtype and shape of each file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, FileType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Contents {
    Inputs,
    Outputs,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileType {
    pub dtype: String,
    pub shape: Vec<usize>,
}

impl Record {
    pub fn of_call(op: &Operator, args: &[Value<'_>], contents: Contents) -> Self {
        let set = op
            .args
            .iter()
            .zip(args)
            .filter(|(param, _)| !attributes::is_tensor(param) && !param.lacked);
        Self {
            version: VERSION,
            operator: op.id.into(),
            contents,
            attributes: set
                .map(|(param, value)| (param.name.into(), attributes::to_json(*value)))
                .collect(),
            device: None,
            seed: None,
            placeholders: Vec::new(),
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

    /// The recorded attributes, as those of `op`.
    pub fn settings(&self, op: &'static Operator) -> Result<Vec<Setting>> {
        let setting = |(name, json): (&String, &Json)| {
            let param = attributes::find(&[op], name)?;
            Ok((param.name, attributes::from_json(name, param.kind, json)?))
        };
        self.attributes.iter().map(setting).collect()
    }
}
