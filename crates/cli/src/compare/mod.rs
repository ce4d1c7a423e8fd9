//! `ascend-ops compare`: tensors in files against their goldens.

mod charts;
mod html;
mod json;
mod judge;
mod pairing;
mod report;
mod scope;
mod text;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ascend_ops::Chip;
use ascend_ops::golden::Standard;

use self::pairing::Pairing;
use crate::bounds::Bounds;
use crate::files::{Annotation, TensorSet};
use crate::output::{Reports, say};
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
    let standard = standard(&args, &expected, &actual);

    let report = Pairing::new(&command.registry, &args, expected, actual)?.compare(&standard)?;
    say(text::render(&report))?;
    reports.write([&|| format!("{:#}\n", json::render(&report)), &|| {
        html::render(&report)
    }])?;
    Ok(report.exit())
}

/// The hardware tolerances, which leave out only the slices that may really be unwritten.
fn standard(args: &Args, expected: &TensorSet, actual: &TensorSet) -> Standard {
    let standard = args.bounds.applied_to(Standard::hardware());
    if let Some(chip) = args.chip {
        return standard.on_chip(chip);
    }
    let is_host = |device: &str| matches!(device, "reference" | "cpu");
    match [expected, actual].map(|set| set.outputs_record()?.device.as_deref()) {
        [Some(golden), Some(result)] if is_host(golden) && is_host(result) => standard.on_host(),
        [Some(golden), Some(result)] if is_host(golden) => {
            let emulated = result
                .strip_prefix("emulator:")
                .and_then(Chip::from_soc_name);
            emulated.map_or(standard, |chip| standard.on_chip(chip))
        }
        _ => standard,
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
