//! `ascend-ops doctor`: what this machine has.

use anyhow::Result;
use ascend_ops::op::{Entry, Operator, Support};
use ascend_ops::runtime::Cann;
use ascend_ops::{Chip, Error};
use ascend_ops_emulator::drop_in;
use ascend_ops_golden_files::device::OpenDevice;

use crate::emulation::EmulatorFlags;
use crate::output::say;
use crate::specs::SpecFlags;
use crate::table::Table;
use crate::{CommandLine, Exit};

pub(crate) const UNKNOWN_CHIP: &str =
    "Set ASCEND_OPS_CHIP to the family that it should count as: A2, A3 or 950.";

const VARIABLES: [&str; 9] = [
    "ASCEND_HOME_PATH",
    "ASCEND_TOOLKIT_HOME",
    "ASCEND_OPP_PATH",
    "ASCEND_CUSTOM_OPP_PATH",
    "ASCEND_RT_VISIBLE_DEVICES",
    "ASCEND_OPS_CHIP",
    "ASCEND_OPS_CANN",
    "ASCEND_OPS_COMPOSE",
    "ASCEND_OPS_EXECUTORS",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Describe the CANN behind this device, such as npu:0 or emulator:950, and fail if it does not open
    #[arg(long, value_name = "D")]
    device: Option<String>,
    #[command(flatten)]
    specs: SpecFlags,
    #[command(flatten)]
    emulation: EmulatorFlags,
}

pub(crate) fn run(command: &CommandLine, args: Args) -> Result<Exit> {
    let command = &command.with_specs(&args.specs.paths)?;
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    say(format_args!(
        "ascend-ops {} on {}, with {threads} CPU threads",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::ARCH
    ))?;
    if let Some(name) = &args.device {
        let device = OpenDevice::named(name, &args.emulation.builder(command))?;
        say(device.introduction())?;
        return device
            .device
            .cann()
            .map_or(Ok(Exit::PASSED), |cann| describe(command, cann));
    }
    for name in VARIABLES {
        match std::env::var_os(name) {
            Some(value) => say(format_args!("{name}={}", value.display()))?,
            None => say(format_args!("{name} is not set"))?,
        }
    }
    match Cann::load() {
        Ok(cann) => describe(command, &cann),
        Err(Error::CannNotFound { searched, .. }) => {
            say(format_args!(
                "\nCANN was not found. Tried:\n  {}",
                searched.join("\n  ")
            ))?;
            say(
                "\nOn an Ascend machine, source the toolkit's set_env.sh. Without one, the devices reference, cpu and emulator work.",
            )?;
            Ok(Exit::PASSED)
        }
        Err(error) => Err(anyhow::Error::from(error).context("CANN was found, but cannot be used")),
    }
}

fn describe(command: &CommandLine, cann: &Cann) -> Result<Exit> {
    say(format_args!(
        "\nCANN was found. Its release: {}. Its libraries, in the order in which they are searched:\n  {}",
        cann.release()
            .as_deref()
            .unwrap_or("not reported, so it counts as the newest"),
        cann.libraries().join("\n  ")
    ))?;
    say(match cann.driver_version() {
        _ if cann.exports(drop_in::MARKER) => "This CANN is the emulator.".into(),
        Some(version) => format!("Driver: {version}"),
        None => "Driver: not reported".into(),
    })?;
    // The chip's name is only sure once a device is open.
    let opened = cann
        .device_count()
        .and_then(|count| Ok((count, cann.device(0)?)));
    let chip = opened.as_ref().ok().and_then(|(_, device)| device.chip());
    say(match &opened {
        Ok((count, device)) => format!(
            "\nVisible devices: {count}. Chip: {}, of the family {}.",
            device.soc_name().unwrap_or("unknown"),
            chip.unwrap_or(Chip::Unknown)
        ),
        Err(error) => format!("\nNo device opens: {error}"),
    })?;
    if chip == Some(Chip::Unknown) {
        say(UNKNOWN_CHIP)?;
    }
    say(match cann.hccl_library() {
        Ok(library) => format!("HCCL: {library}"),
        Err(error) => format!("HCCL cannot be used: {error}"),
    })?;
    let row = |op: &Operator, entry: &Entry| {
        let support = opened
            .as_ref()
            .ok()
            .and_then(|(_, device)| op.support(device).ok());
        let mut library = supplier(cann, chip, entry);
        if support == Some(Support::Composed) {
            library += "; composed of core operators";
        }
        [op.id.into(), entry.name.into(), library]
    };
    let operators = command.registry.operators().iter();
    let entries = operators.flat_map(|op| op.entries.iter().map(move |entry| (op, entry)));
    let (found, listed): (Vec<_>, Vec<_>) = entries.partition(|(op, entry)| {
        op.group().is_some() && cann.entry_library(entry.code.symbol).is_ok()
    });
    let rows = listed.into_iter().map(|(op, entry)| row(op, entry));
    say(format_args!(
        "\n{}\n\nIt also has {} entry points of core operators. Any that it lacks are listed above.",
        Table::of(["operator", "entry point", "library"], rows),
        found.len()
    ))?;
    Ok(Exit::PASSED)
}

fn supplier(cann: &Cann, chip: Option<Chip>, entry: &Entry) -> String {
    let library = match (cann.entry_library(entry.code.symbol), entry.since) {
        (Ok(library), _) => library.into(),
        (Err(_), _) if entry.custom_package => "missing: it needs a custom operator package".into(),
        (Err(_), Some(since)) => format!("missing: CANN {since} has it"),
        (Err(_), None) => "missing".to_owned(),
    };
    match chip.filter(|chip| !entry.chips.contains(chip)) {
        Some(chip) => format!("not for the {chip} ({library})"),
        None => library,
    }
}
