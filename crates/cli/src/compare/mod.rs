//! `ascend-ops compare`: tensors in files against their goldens.

mod charts;
mod html;
mod json;
mod pairing;
mod text;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ascend_ops::Chip;
use ascend_ops::golden::{Difference, Standard};

use self::pairing::Pairing;
use crate::bounds::Bounds;
use crate::files::{Annotation, TensorSet, TensorType};
use crate::output::{ensure_writable, say, write_atomically};
use crate::sizes::Sizes;
use crate::{CommandLine, Exit};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The goldens: a safetensors file, a folder of .npy or .bin files, or [NAME=]FILE for one tensor
    expected: PathBuf,
    /// The results, likewise
    actual: PathBuf,
    /// The operator whose tolerances apply, if the files do not record one
    #[arg(long)]
    op: Option<String>,
    /// Apply the vendor's standard for each dtype, whatever operator the files record
    #[arg(long, conflicts_with = "op")]
    no_op: bool,
    /// The chip that the results came from [default: leave out what any chip leaves unwritten]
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

struct Report {
    expected: PathBuf,
    actual: PathBuf,
    operator: Option<&'static str>,
    tensors: Vec<Compared>,
    /// Each tensor that was not compared, and why.
    left_out: Vec<(String, &'static str)>,
    warnings: Vec<String>,
}

struct Compared {
    name: String,
    /// The golden's.
    of_type: TensorType,
    difference: Difference,
}

impl Report {
    fn failed(&self) -> usize {
        self.tensors
            .iter()
            .filter(|tensor| !tensor.difference.passed())
            .count()
    }

    fn standard(&self) -> String {
        self.operator
            .map_or("the vendor's standard for each dtype".into(), |op| {
                format!("the hardware tolerances of {op}")
            })
    }

    fn conclusion(&self) -> String {
        match (self.failed(), self.tensors.len()) {
            (0, 1) => "Passed: the tensor is within its tolerance".into(),
            (0, count) => format!("Passed: all {count} tensors are within their tolerances"),
            (_, 1) => "Failed: the tensor differs".into(),
            (1, count) => format!("Failed: 1 of {count} tensors differs"),
            (failed, count) => format!("Failed: {failed} of {count} tensors differ"),
        }
    }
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
    for report in args.json.iter().chain(&args.html) {
        ensure_writable(report)?;
        let mut compared = expected.tensors.values().chain(actual.tensors.values());
        let replaces = |target: PathBuf| {
            compared.any(|tensor| tensor.path.canonicalize().is_ok_and(|path| path == target))
        };
        ensure!(
            !report.canonicalize().is_ok_and(replaces),
            "the report would replace {}",
            report.display()
        );
    }
    let standard = args.bounds.applied_to(Standard::hardware());
    let standard = args.chip.map_or(standard, |chip| standard.on_chip(chip));

    let report = Pairing::new(&command.registry, &args, expected, actual)?.compare(&standard)?;
    say(text::render(&report))?;
    if let Some(path) = &args.json {
        write_atomically(path, format!("{:#}\n", json::render(&report)))?;
    }
    if let Some(path) = &args.html {
        write_atomically(path, html::render(&report))?;
    }
    Ok(Exit::from_verdict(report.failed() == 0))
}

fn chip(name: &str) -> Result<Chip, &'static str> {
    let family = [Chip::A2, Chip::A3, Chip::Ascend950]
        .into_iter()
        .find(|chip| chip.to_string().eq_ignore_ascii_case(name.trim()));
    family
        .or(Chip::from_soc_name(name))
        .ok_or("expected A2, A3, 950 or a name such as Ascend910B3")
}
