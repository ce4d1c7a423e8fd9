//! `ascend-ops compare`: tensors in files against their goldens.

mod charts;
mod html;
mod json;
mod text;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ascend_ops::Chip;
use ascend_ops::golden::Standard;
use ascend_ops_golden_files::call::CallOptions;
use ascend_ops_golden_files::compare::{Comparison, OperatorChoice, Progress, Status};
use indicatif::ProgressBar;

use crate::call::CallFlags;
use crate::files::TensorSet;
use crate::output::{Reports, progress_bar, say};
use crate::specs::SpecFlags;
use crate::tolerances::ToleranceFlags;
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
    #[command(flatten)]
    specs: SpecFlags,
    /// The call's inputs, as for `run`. They say what it leaves unwritten, and which scores are tied
    #[arg(long, short, value_name = "FILE", conflicts_with = "no_op")]
    input: Vec<PathBuf>,
    /// The chip that the results came from [default: what they record, or else any]
    #[arg(long, value_parser = chip)]
    chip: Option<Chip>,
    /// The dtype and shape of a raw file, if not those of the other side: --as 'y=f16[8,512]'
    #[arg(long = "as", value_name = "[NAME=]DTYPE[SHAPE]")]
    annotations: Vec<String>,
    #[command(flatten)]
    call: CallFlags,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page with a histogram and a map of each tensor's errors
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    tolerances: ToleranceFlags,
}

pub(crate) fn run(command: &CommandLine, args: Args) -> Result<Exit> {
    let command = &command.with_specs(&args.specs.paths)?;
    let options = CallOptions::from(args.call);
    ensure!(
        options.has_dimensions()
            || !args.input.is_empty()
            || (options.attributes.is_empty() && options.mode.is_none()),
        "--set and --mode only help --dim or --input to describe the call, and there is neither"
    );
    let paths = [&[args.expected, args.actual][..], &args.input].concat();
    let mut sets = TensorSet::open_all(&paths, &args.annotations)?;
    let read: Vec<_> = sets.iter().flat_map(|set| &set.files).cloned().collect();
    let expected = sets.remove(0);
    let actual = sets.remove(0);
    let reports = Reports::new([&args.json, &args.html], &read)?;

    let choice = match &args.op {
        Some(name) => OperatorChoice::Named(name),
        None if args.no_op => OperatorChoice::None,
        None => OperatorChoice::Recorded,
    };
    let mut comparison = Comparison::new(&command.registry, choice, expected, actual)?;
    comparison.describe_call(&command.registry, &options, sets)?;
    let standard = args.tolerances.applied_to(Standard::hardware());
    let standard = match args.chip {
        Some(chip) => standard.on_chip(chip),
        None => comparison.on_recorded_device(standard),
    };

    let report = comparison.compare(&standard, &Bar(progress_bar(0)))?;
    say(text::render(&report))?;
    let json = || format!("{:#}\n", json::render(&report));
    let html = || html::render(&report);
    reports.write([&json, &html])?;
    Ok(match report.status() {
        Status::Passed => Exit::PASSED,
        Status::Different => Exit::DIFFERENT,
        Status::Incomplete => Exit::COULD_NOT_RUN,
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
