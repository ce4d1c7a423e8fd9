//! The conversions between a reference checkpoint and a model, and their file format.

mod name_set;
mod pattern;
mod plan;
mod rule;
mod sharded;
mod step;
mod symbolic;
mod yaml;

pub(crate) use plan::{ConversionPlan, Target};
pub(crate) use symbolic::Origin;

use std::path::{Path, PathBuf};

use ascend_ops_io::input::read_text;
use serde::Deserialize;

use crate::error::printable;
use crate::geometry::Side;
use crate::{Error, Result};
use name_set::NameSet;
use pattern::Pattern;
use rule::{Names, Rule};
use sharded::{Sharding, SplitDims};

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// How a model's tensors are made from the reference's. By default, names map one to one.
///
/// ```
/// let conversions = ascend_ops_weights::Conversions::from_yaml(
///     "
///     version: 1
///     rules:
///       - from: [layers.<n>.gate.weight, layers.<n>.up.weight]
///         to: layers.<n>.gate_up.weight
///         steps: [concat: 0, cast: bf16]
///     ",
/// )?;
/// # Ok::<(), ascend_ops_weights::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Conversions {
    /// What error messages call these conversions.
    origin: String,
    /// Where they were read from, which no report may replace.
    file: Option<PathBuf>,
    rules: Vec<Rule>,
    tied: Vec<Vec<Pattern>>,
    ignore: NameSet,
    model_dims: SplitDims,
    pub(crate) reference_dims: SplitDims,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<u64>,
    rules: Option<Vec<Rule>>,
    tied: Option<Vec<Vec<Pattern>>>,
    ignore: Option<Names>,
    sharded: Option<Vec<Sharding>>,
}

impl Conversions {
    /// Reads a conversion file.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if it cannot be read or is larger than 4 MiB, and those of
    /// [`from_yaml`](Self::from_yaml).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path, MAX_FILE_BYTES).map_err(Error::unreadable)?;
        Ok(Self {
            file: Some(path.to_owned()),
            ..Self::parse(&text, path.display().to_string())?
        })
    }

    /// Parses the text of a conversion file. JSON is YAML too.
    ///
    /// # Errors
    ///
    /// [`Error::Conversions`], which quotes the line or names the version.
    pub fn from_yaml(text: &str) -> Result<Self> {
        Self::parse(text, "conversions".into())
    }

    fn parse(text: &str, origin: String) -> Result<Self> {
        let refuse =
            |problem: String| Error::Conversions(printable(&format!("{origin}: {problem}")));
        // The version comes first, since a newer file may have keys that are unknown here.
        let versioned: Option<Versioned> = yaml::parse(text).map_err(refuse)?;
        let version = versioned
            .ok_or_else(|| refuse("it is empty".into()))?
            .version
            .unwrap_or(1);
        if version != VERSION {
            return Err(refuse(format!(
                "this release reads version {VERSION} of the format, but the file has version \
                 {version}"
            )));
        }
        let document: Document = yaml::parse(text).map_err(refuse)?;
        let sharded = document.sharded.unwrap_or_default();
        Ok(Self {
            origin,
            file: None,
            rules: document.rules.unwrap_or_default(),
            tied: document.tied.unwrap_or_default(),
            ignore: NameSet::new(document.ignore.map_or_else(Vec::new, |names| names.0)),
            model_dims: SplitDims::new(&sharded, Side::Model),
            reference_dims: SplitDims::new(&sharded, Side::Reference),
        })
    }
}
