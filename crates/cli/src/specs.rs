//! `--spec`: operators that are loaded at run time.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ascend_ops::op::{Operator, load};

use crate::CommandLine;

#[derive(clap::Args)]
pub(crate) struct SpecFlags {
    /// Add the operators of this spec, or of this folder of specs, whose Python may then run; may be repeated
    #[arg(long = "spec", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

/// What `--spec` has added to a command.
#[derive(Default)]
pub(crate) struct Loaded {
    pub paths: Vec<PathBuf>,
    operators: Vec<&'static Operator>,
}

impl CommandLine {
    /// The command with the operators of these specs, which win over all others.
    pub(crate) fn with_specs(&self, paths: &[PathBuf]) -> Result<Self> {
        let operators = load::public(load::from_paths(paths)?);
        Ok(Self {
            registry: self.registry.clone().with(&operators),
            packages: self.packages.clone(),
            loaded: Loaded {
                paths: paths.into(),
                operators,
            },
        })
    }
}

impl Loaded {
    /// What a command works on if it is given specs, and no operator by name.
    pub fn operators(&self) -> Result<&[&'static Operator]> {
        ensure!(!self.operators.is_empty(), load::NO_OPERATOR);
        Ok(&self.operators)
    }

    /// The flags again, each after a space, for a command that repeats the run.
    pub fn as_flags(&self) -> String {
        let flag = |path: &PathBuf| format!(" --spec {}", quoted(path));
        self.paths.iter().map(flag).collect()
    }
}

/// Whether `word` can be pasted into a shell as it is.
pub(crate) fn is_plain(word: &str) -> bool {
    (word.chars()).all(|letter| letter.is_alphanumeric() || "/._-+".contains(letter))
}

fn quoted(path: &Path) -> String {
    match path.to_string_lossy() {
        text if is_plain(&text) => text.into(),
        text => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
