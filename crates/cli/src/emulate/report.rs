//! What the processes of a run did wrong, and what they wanted in vain.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result};
use ascend_ops_emulator::Emulator;
use ascend_ops_emulator::drop_in::Notice;
use tempfile::TempDir;

/// Each notice was printed when it arose, so the summary can be short.
const MAX_LISTED: usize = 20;

/// The folder that the processes write to.
pub(super) struct Report(TempDir);

#[derive(Default)]
pub(super) struct Findings {
    misuses: BTreeMap<String, usize>,
    not_emulated: BTreeMap<String, usize>,
    /// The first of each rule, by its name.
    warnings: BTreeMap<&'static str, String>,
    missing: BTreeSet<String>,
    worse_than_leaks: bool,
}

impl Report {
    pub fn new() -> Result<Self> {
        tempfile::Builder::new()
            .prefix("ascend-ops-")
            .tempdir()
            .map(Self)
            .context("cannot make a temporary folder")
    }

    pub fn notices(&self) -> PathBuf {
        self.0.path().join("notices")
    }

    /// A library never learns of a lookup that misses it, but the dynamic loader logs each one
    /// under any debug topic. `scopes` is the topic that logs least besides.
    pub fn watch_lookups(&self, command: &mut Command) {
        let nested = env::var_os("LD_DEBUG").is_some_and(|topic| topic == "scopes");
        if nested || env::var_os("LD_DEBUG").is_none() {
            command
                .env("LD_DEBUG", "scopes")
                .env("LD_DEBUG_OUTPUT", self.0.path().join("loader"));
        }
    }

    pub fn read(&self, emulator: &Emulator) -> Result<Findings> {
        let mut findings = Findings::default();
        for file in fs::read_dir(self.0.path())? {
            let path = file?.path();
            let holds_notices = path == self.notices();
            for line in BufReader::new(File::open(&path)?).split(b'\n') {
                let line = line?;
                if holds_notices {
                    findings.add(
                        serde_json::from_slice(&line)
                            .context("the emulator's report is damaged")?,
                    );
                } else if let Some(symbol) =
                    missed_operator(&line).filter(|symbol| emulator.function(symbol).is_none())
                {
                    findings
                        .missing
                        .insert(symbol.trim_end_matches("GetWorkspaceSize").into());
                }
            }
        }
        Ok(findings)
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

impl Findings {
    fn add(&mut self, notice: Notice) {
        self.worse_than_leaks |= matches!(notice, Notice::Misuse(_));
        let (list, text) = match notice {
            Notice::Misuse(text) | Notice::Leak(text) => (&mut self.misuses, text),
            Notice::NotEmulated(text) => (&mut self.not_emulated, text),
            Notice::Warning(rule, text) => {
                self.warnings.entry(rule.name()).or_insert(text);
                return;
            }
        };
        *list.entry(text).or_default() += 1;
    }

    /// Whether misuse decides the run. A leak does not hide the failure that caused it.
    pub fn fails_a_run(&self, own_status: u8) -> bool {
        self.worse_than_leaks || own_status == 0 && !self.misuses.is_empty()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for text in self.warnings.values() {
            writeln!(f, "ascend-ops emulate: warning: {text}")?;
        }
        for (title, list) in [
            ("misuse", &self.misuses),
            ("calls that are not emulated", &self.not_emulated),
        ] {
            if !list.is_empty() {
                writeln!(f, "ascend-ops emulate: {title}:")?;
            }
            for (text, count) in list.iter().take(MAX_LISTED) {
                match count {
                    1 => writeln!(f, "  {text}")?,
                    _ => writeln!(f, "  {text} [{count} times]")?,
                }
            }
            if list.len() > MAX_LISTED {
                writeln!(f, "  and {} more", list.len() - MAX_LISTED)?;
            }
        }
        if !self.missing.is_empty() {
            writeln!(
                f,
                "ascend-ops emulate: operators that were wanted and missing:"
            )?;
        }
        self.missing
            .iter()
            .try_for_each(|name| writeln!(f, "  {name}"))
    }
}
