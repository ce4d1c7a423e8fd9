//! `ascend-ops run`: one call of an operator, from files or drawn inputs to files.

use std::path::PathBuf;

use anyhow::Result;
use ascend_ops_golden_files::call::Call;
use ascend_ops_golden_files::device::OpenDevice;
use ascend_ops_golden_files::run::{self, Destinations};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::call::CallFlags;
use crate::emulation::EmulatorFlags;
use crate::files::{CallInfo, OutputFormat, TensorSet, TensorType};
use crate::output::say;
use crate::specs::SpecFlags;
use crate::{CommandLine, Exit, names};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The operator, with or without `npu_`
    op: String,
    /// A .safetensors, .npz or .pt file, a folder of tensor files, or [NAME=]FILE for one tensor.
    /// Without it, inputs are drawn for the dimensions after --dim
    #[arg(long, short, value_name = "FILE", required_unless_present = "dim")]
    input: Vec<PathBuf>,
    /// A safetensors file, a folder (with --format), or a .npy or .bin file for a single output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The format of the files in an output folder
    #[arg(long, ignore_case = true, value_parser = output_format())]
    format: Option<OutputFormat>,
    /// reference, cpu, npu:N, emulator or emulator:SOC
    #[arg(long, value_name = "D", default_value = "reference")]
    device: String,
    #[command(flatten)]
    specs: SpecFlags,
    #[command(flatten)]
    emulation: EmulatorFlags,
    #[command(flatten)]
    call: CallFlags,
    /// The dtype and shape of a raw file: --as 'x=f16[8,512]'
    #[arg(long = "as", value_name = "[NAME=]DTYPE[SHAPE]")]
    annotations: Vec<String>,
    /// What to draw inputs from
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "input")]
    seed: u64,
    /// Where to save the inputs [drawn ones: beside the output, with `.inputs` in the name]
    #[arg(long, value_name = "FILE")]
    save_inputs: Option<PathBuf>,
}

pub(crate) fn run(command: &CommandLine, args: Args) -> Result<Exit> {
    let command = &command.with_specs(&args.specs.paths)?;
    let registry = &command.registry;
    let overloads = names::operators(registry, &args.op)?;
    let device = OpenDevice::named(&args.device, &args.emulation.builder(command))?;
    let sets = TensorSet::open_all(&args.input, &args.annotations)?;
    let to = Destinations::new(
        &args.output,
        args.save_inputs.as_deref(),
        args.format,
        &sets,
    )?;
    for set in sets.iter().filter(|set| !set.skipped.is_empty()) {
        let names = names::listed(set.skipped.iter().map(String::as_str));
        say(format_args!("not read in {}: {names}", set.path.display()))?;
    }

    let options = args.call.into();
    let seed = sets.is_empty().then_some(args.seed);
    let call = Call::first_that_fits(&overloads, |op| match seed {
        Some(seed) => Call::drawn(registry, op, &options, &device.device, seed),
        None => Call::read(registry, op, &options, &sets, None),
    })?;
    let saved = run::run(&call, &device, &to, seed)?;

    say(format_args!("{} on {}", call.op.id, device.introduction()))?;
    if let Some(destination) = &to.inputs {
        let inputs = describe(&saved.inputs, &CallInfo::default());
        say(format_args!(
            "wrote {}: {inputs}",
            destination.path.display()
        ))?;
    }
    let outputs = describe(&saved.outputs, &saved.info);
    say(format_args!(
        "wrote {}: {outputs}",
        to.outputs.path.display()
    ))?;
    Ok(Exit::PASSED)
}

fn describe(tensors: &[(String, TensorType)], info: &CallInfo) -> String {
    let tensors = tensors.iter().map(|(name, of_type)| {
        let slices = of_type.shape.first().copied().unwrap_or(1);
        match info.written.get(name) {
            _ if info.placeholders.contains(name) => format!("{name} (switched off)"),
            Some(&written) if written < slices => {
                format!("{name} {of_type} ({written} of {slices} written)")
            }
            _ => format!("{name} {of_type}"),
        }
    });
    let ints = info
        .ints
        .iter()
        .map(|(name, value)| format!("{name} = {value}"));
    match tensors.chain(ints).collect::<Vec<_>>().as_slice() {
        [] => "no tensors".into(),
        described => described.join(", "),
    }
}

fn output_format() -> impl TypedValueParser<Value = OutputFormat> {
    PossibleValuesParser::new(OutputFormat::ALL.map(OutputFormat::extension)).try_map(|name| {
        let is_named = |format: &OutputFormat| format.extension().eq_ignore_ascii_case(&name);
        OutputFormat::ALL
            .into_iter()
            .find(is_named)
            .ok_or("no such format")
    })
}
