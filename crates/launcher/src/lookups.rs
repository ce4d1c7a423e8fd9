//! The operators that a run looked up in vain.
//!
//! A library never learns of a lookup that misses it, but the dynamic loader logs each one under any
//! debug topic. It keeps a bare descriptor for that log, so this is done only when asked for.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Command;

use anyhow::{Context, Result};
use ascend_ops_emulator::Emulator;
use tempfile::TempDir;

/// The folder with the loader's log of each process.
pub(crate) struct Lookups(TempDir);

impl Lookups {
    pub fn watch(command: &mut Command) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("ascend-ops-")
            .tempdir()
            .context("cannot make a temporary folder")?;
        // The topic that logs least besides.
        command
            .env("LD_DEBUG", "scopes")
            .env("LD_DEBUG_OUTPUT", folder.path().join("loader"));
        Ok(Self(folder))
    }

    /// Those that `emulator` lacks. A lookup may also miss one library and find the next.
    pub fn missing(&self, emulator: &Emulator) -> Result<BTreeSet<String>> {
        let mut missing = BTreeSet::new();
        for file in fs::read_dir(self.0.path())? {
            for line in BufReader::new(File::open(file?.path())?).split(b'\n') {
                if let Some(symbol) = missed_operator(&line?)
                    && emulator.function(symbol).is_none()
                {
                    missing.insert(symbol.trim_end_matches("GetWorkspaceSize").into());
                }
            }
        }
        Ok(missing)
    }
}

fn missed_operator(line: &[u8]) -> Option<&str> {
    let (_, rest) = str::from_utf8(line)
        .ok()?
        .split_once("undefined symbol: ")?;
    rest.split([' ', ','])
        .next()
        .filter(|symbol| symbol.starts_with("aclnn"))
}
