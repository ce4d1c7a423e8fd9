//! `ascend-ops verify-weights`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use ascend_ops_weights::{Conversions, ReportFolder, Verifier};
use indicatif::HumanBytes;

use crate::Exit;
use crate::output::{progress_bar, say};

/// How often a log gets a line of progress.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The original checkpoint: a file of safetensors or torch.save, an index, or a folder
    reference: PathBuf,
    /// The converted model, in any of the same forms
    shards: PathBuf,
    /// A YAML file of conversions [default: names map one to one]
    #[arg(long, value_name = "FILE")]
    conversions: Option<PathBuf>,
    /// Write report.json and tensors.csv to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let conversions = args.conversions.map(Conversions::read).transpose()?;
    let verifier = Verifier::new(
        &args.reference,
        &conversions.unwrap_or_default(),
        args.threads.unwrap_or(0),
    )?;
    let folder = args
        .out
        .map(|out| ReportFolder::for_check(out, &verifier, Some(&args.shards)))
        .transpose()?;
    let report = verifier.verify_files(&args.shards, progress())?;
    say(&report)?;
    if let Some(folder) = folder {
        folder.write(&report)?;
    }
    Ok(Exit::from_verdict(report.passed))
}

/// A bar on a terminal, and an occasional line anywhere else.
fn progress() -> impl Fn(u64, u64) + Sync {
    let bar = progress_bar(0);
    let is_log = !io::stderr().is_terminal();
    let lines = AtomicU64::new(0);
    move |done, total| {
        let line = format!("compared {} of {}", HumanBytes(done), HumanBytes(total));
        let due = bar.elapsed().as_secs() / LOG_INTERVAL.as_secs();
        if is_log && lines.fetch_max(due, Ordering::Relaxed) < due {
            // A log that has gone away must not stop the check.
            let _ = writeln!(io::stderr(), "{line}");
        }
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(line);
    }
}
