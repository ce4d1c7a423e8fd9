//! The file that `--trace` names.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ascend_ops_io::output;
use serde_json::Value;

/// Far more than a call with a long list of tensors takes.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Empties the file, unless that would lose anything but an earlier trace. Gives its full path.
pub(crate) fn start(path: &Path) -> Result<PathBuf> {
    output::ensure_writable(path)?;
    if !output::is_stream(path) {
        let replaceable = !path.exists()
            || is_trace(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            replaceable,
            "cannot write {}: it holds something other than a trace; remove it or choose another name",
            path.display()
        );
        // In place, since whoever reads the trace may have it open already.
        File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path::absolute(path)?)
}

fn is_trace(path: &Path) -> io::Result<bool> {
    let mut first = Vec::new();
    BufReader::new(File::open(path)?.take(MAX_LINE_BYTES)).read_until(b'\n', &mut first)?;
    let is_call = |line: Value| {
        ["version", "call", "args"]
            .iter()
            .all(|key| line.get(key).is_some())
    };
    Ok(first.is_empty() || serde_json::from_slice(&first).is_ok_and(is_call))
}
