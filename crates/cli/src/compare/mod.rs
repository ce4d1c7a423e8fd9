//! `ascend-ops compare`: tensors in files against their goldens.

mod charts;
mod html;
mod json;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ascend_ops::Chip;
use ascend_ops::golden::Standard;
use ascend_ops_golden_files::compare::{OperatorChoice, Pairing, Progress, Verdict};
use indicatif::ProgressBar;

use crate::bounds::Bounds;
use crate::files::{Annotation, TensorSet};
use crate::output::{Reports, progress_bar, say};
use crate::sizes::Sizes;
use crate::{CommandLine, Exit};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The goldens: a .safetensors, .npz or .pt file, a folder of tensor files, or [NAME=]FILE for one tensor
    expected: PathBuf,
    /// The results, likewise
    actual: PathBuf,
    /// The operator whose tolerances apply, if the files do not record one
    #[arg(long)]
    op: Option<String>,
    /// Apply the vendor's standard for each dtype, whatever operator the files record
    #[arg(long, conflicts_with = "op")]
    no_op: bool,
    /// The chip that the results came from [default: what they record, or else any]
    #[arg(long, value_parser = chip)]
    chip: Option<Chip>,
    /// The dtype and shape of a raw file, if not those of the other side: --as 'y=f16[8,512]'
    #[arg(long = "as", value_name = "[NAME=]DTYPE[SHAPE]")]
    annotations: Vec<String>,
    #[command(flatten)]
    sizes: Sizes,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page with a histogram and a map of each tensor's errors
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    bounds: Bounds,
}

pub(crate) fn run(command: &CommandLine, args: Args) -> Result<Exit> {
    ensure!(
        args.sizes.has_dimensions() || !args.sizes.has_attributes(),
        "--set only helps --dim to give the shapes of raw files, and there is no --dim"
    );
    let annotations = Annotation::parse_all(&args.annotations)?;
    let (expected, actual) = (
        TensorSet::open(&args.expected, &annotations)?,
        TensorSet::open(&args.actual, &annotations)?,
    );
    Annotation::ensure_used(&annotations)?;
    let read = [&expected.files[..], &actual.files].concat();
    let reports = Reports::new([&args.json, &args.html], &read)?;

    let choice = match &args.op {
        Some(name) => OperatorChoice::Named(name),
        None if args.no_op => OperatorChoice::None,
        None => OperatorChoice::Recorded,
    };
    let mut pairing = Pairing::new(&command.registry, choice, expected, actual)?;
    if args.sizes.has_dimensions() {
        let op = pairing
            .op
            .context("--dim needs an operator; name it with --op")?;
        let calls = args.sizes.calls(&command.registry, op, &[])?;
        let calls = calls.into_iter().map(|(_, arguments)| arguments);
        pairing.take_types_from_calls(op, calls, args.sizes.has_dtypes())?;
    }
    let standard = args.bounds.applied_to(Standard::hardware());
    let standard = match args.chip {
        Some(chip) => standard.on_chip(chip),
        None => pairing.on_recorded_device(standard),
    };

    let report = pairing.compare(&standard, &Bar(progress_bar(0)))?;
    say(text::render(&report))?;
    reports.write([&|| format!("{:#}\n", json::render(&report)), &|| {
        html::render(&report)
    }])?;
    Ok(match report.verdict() {
        Verdict::Passed => Exit::PASSED,
        Verdict::Different => Exit::DIFFERENT,
        Verdict::Incomplete => Exit::COULD_NOT_RUN,
    })
}

/// A bar that follows the bytes of the results.
struct Bar(ProgressBar);

impl Progress for Bar {
    fn start(&self, bytes: u64) {
        self.0.set_length(bytes);
    }

    fn enter(&self, tensor: &str) {
        self.0.set_message(tensor.escape_debug().to_string());
    }

    fn advance(&self, bytes: u64) {
        self.0.inc(bytes);
    }
}

fn chip(name: &str) -> Result<Chip, &'static str> {
    let family = [Chip::A2, Chip::A3, Chip::Ascend950]
        .into_iter()
        .find(|chip| chip.to_string().eq_ignore_ascii_case(name.trim()));
    family
        .or(Chip::from_soc_name(name))
        .ok_or("expected A2, A3, 950 or a name such as Ascend910B3")
}
