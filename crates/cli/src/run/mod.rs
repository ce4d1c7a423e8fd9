//! `ascend-ops run`: one call of an operator, from files or drawn inputs to files.

mod call;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ascend_ops::Tensor;
use ascend_ops::op::Operator;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use self::call::Call;
use crate::files::{self, Annotation, Contents, Destination, OutputFormat, TensorSet, TensorType};
use crate::output::say;
use crate::sizes::Sizes;
use crate::{CommandLine, Exit, attributes, devices, names};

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
    emulation: devices::Emulation,
    #[command(flatten)]
    sizes: Sizes,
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
    let overloads = names::operators(&command.registry, &args.op)?;
    let target = devices::open(command, &args.device, &args.emulation)?;
    let annotations = Annotation::parse_all(&args.annotations)?;
    let sets = args
        .input
        .iter()
        .map(|path| TensorSet::open(path, &annotations))
        .collect::<Result<Vec<_>>>()?;
    Annotation::ensure_used(&annotations)?;
    let read: Vec<_> = sets.iter().flat_map(|set| &set.files).collect();
    let (for_outputs, for_inputs) = destinations(&args, &read)?;
    for set in sets.iter().filter(|set| !set.passed_over.is_empty()) {
        let names = names::listed(set.passed_over.iter().map(String::as_str));
        say(format_args!("not read in {}: {names}", set.path.display()))?;
    }

    let call = first_that_fits(&overloads, |op| match sets.is_empty() {
        true => Call::drawn(
            &command.registry,
            op,
            &args.sizes,
            &target.device,
            args.seed,
        ),
        false => Call::read(&command.registry, op, &args.sizes, &target.device, &sets),
    })?;
    let (op, values) = (call.op, call.values());
    // Before the call, which may change them.
    let saved = for_inputs.as_ref().map(|destination| {
        let mut record = attributes::record(op, &values, Contents::Inputs);
        record.seed = sets.is_empty().then_some(args.seed);
        destination.stage(&call.tensors(), record)
    });
    let saved = saved.transpose()?;

    let results = op.call(&target.device, &values)?;
    target.device.synchronize()?;
    let mut record = attributes::record(op, &values, Contents::Outputs);
    record.device = Some(target.name.clone());
    record.placeholders = call.placeholders.clone();
    let outputs: Vec<_> = op
        .outputs
        .iter()
        .zip(&results)
        .filter_map(|(spec, result)| Some((spec.name, result.as_ref()?)))
        .collect();
    let summary = describe(&outputs, &record.placeholders);
    let written = for_outputs.stage(&outputs, record)?;
    files::publish(saved.into_iter().chain([written]), &read)?;

    say(format_args!("{} on {}", op.id, target.introduction()))?;
    if let Some(destination) = for_inputs {
        say(format_args!(
            "wrote {}: {}",
            destination.path.display(),
            describe(&call.tensors(), &[])
        ))?;
    }
    say(format_args!(
        "wrote {}: {summary}",
        for_outputs.path.display()
    ))?;
    Ok(Exit::PASSED)
}

/// Where the outputs go, and the inputs if they are saved.
fn destinations(args: &Args, read: &[&PathBuf]) -> Result<(Destination, Option<Destination>)> {
    let outputs = Destination::new(&args.output, args.format)?;
    let inputs = match &args.save_inputs {
        Some(path) => Some(Destination::new(path, args.format)?),
        None => args
            .input
            .is_empty()
            .then(|| outputs.for_inputs())
            .transpose()?,
    };
    let saved = inputs.as_ref().map(|inputs| &inputs.path);
    for path in read.iter().copied().chain(saved) {
        ensure!(
            !outputs.covers(path),
            "the outputs would replace or mix with the input {}; name another place",
            path.display()
        );
    }
    for path in read.iter().copied().chain([&outputs.path]) {
        ensure!(
            !inputs.as_ref().is_some_and(|inputs| inputs.covers(path)),
            "--save-inputs would replace or mix with {}",
            path.display()
        );
    }
    Ok((outputs, inputs))
}

fn first_that_fits(
    overloads: &[&'static Operator],
    make: impl Fn(&'static Operator) -> Result<Call>,
) -> Result<Call> {
    if let [only] = overloads {
        return make(only);
    }
    let mut reasons = String::new();
    for op in overloads {
        match make(op) {
            Ok(call) => return Ok(call),
            Err(error) => reasons += &format!("\n  {}: {error:#}", op.id),
        }
    }
    bail!(
        "the arguments fit no form of {}:{reasons}",
        overloads[0].name
    )
}

fn describe(tensors: &[(&str, &Tensor)], placeholders: &[String]) -> String {
    let described = tensors.iter().map(|(name, tensor)| {
        match placeholders.iter().any(|masked| masked == name) {
            true => format!("{name} (switched off)"),
            false => format!("{name} {}", TensorType::of(tensor)),
        }
    });
    described.collect::<Vec<_>>().join(", ")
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
