//! The conversions between a reference checkpoint and a model, and their file format.

mod pattern;
mod plan;
mod rule;
mod step;
mod symbolic;

pub(crate) use plan::{Plan, Target};
pub(crate) use symbolic::Origin;

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::printable;
use crate::files::read_text;
use crate::{Error, Result};
use pattern::Pattern;
use rule::{Names, Rule};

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
    rules: Vec<Rule>,
    tied: Vec<Vec<Pattern>>,
    ignore: Vec<Pattern>,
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
}

impl Conversions {
    /// Reads a conversion file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(
            &read_text(path, MAX_FILE_BYTES)?,
            path.display().to_string(),
        )
    }

    /// Parses the text of a conversion file. JSON is YAML too.
    pub fn from_yaml(text: &str) -> Result<Self> {
        Self::parse(text, "conversions".into())
    }

    fn parse(text: &str, origin: String) -> Result<Self> {
        let refuse =
            |problem: String| Error::Conversions(printable(&format!("{origin}: {problem}")));
        // The version comes first, since a newer file may have keys that are unknown here.
        let versioned: Option<Versioned> = yaml(text).map_err(refuse)?;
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
        let document: Document = yaml(text).map_err(refuse)?;
        Ok(Self {
            origin,
            rules: document.rules.unwrap_or_default(),
            tied: document.tied.unwrap_or_default(),
            ignore: document.ignore.map_or_else(Vec::new, |names| names.0),
        })
    }
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // `y`, `n` and `on` may be names of tensors.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let problem = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let number = error
            .location()
            .and_then(|at| (at.line() as usize).checked_sub(1));
        let Some(line) = number.and_then(|number| text.lines().nth(number)) else {
            return problem;
        };
        let hint = if [" *", "[*"].iter().any(|alias| line.contains(alias)) {
            " (a name that starts with * needs quotes)"
        } else {
            ""
        };
        format!("{problem}, in `{:.120}`{hint}", line.trim())
    })
}
