//! `ascend-ops emulate`: runs a program with the emulator as its CANN.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use ascend_ops_emulator::drop_in::MISUSE_STATUS;
use ascend_ops_emulator::{Emulator, Release, Rule};
use ascend_ops_launcher::Launch;

use crate::Exit;

/// The status of a run in which a rule of CANN was broken. No command's own status is passed on as this.
const MISUSE: Exit = Exit(MISUSE_STATUS);

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 86 if CANN was misused or --strict failed the run, \
    2 if the command could not be started, and otherwise the command's own \
    (128 + N for signal N; its own 86 becomes 1)."
)]
pub(crate) struct Args {
    /// The chip to play: a2, a3, 950, or a SoC name such as Ascend910B3
    #[arg(long, value_name = "NAME", default_value = "a2")]
    soc: String,
    /// The family to play a SoC name as that is not known: a2, a3 or 950
    #[arg(long, value_name = "NAME", requires = "soc")]
    family: Option<String>,
    /// The number of devices
    #[arg(long, value_name = "N", default_value_t = 1)]
    devices: usize,
    /// The memory of each device, such as 512MiB or 64GiB
    #[arg(long, value_name = "SIZE", default_value = "32GiB", value_parser = parse_size)]
    memory: usize,
    /// The CANN release to play: 8.1, 8.5, 9.0, 9.1 or 9.2
    #[arg(long, value_name = "RELEASE", default_value_t)]
    cann: Release,
    /// Waive this rule, by the name at the end of its message; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<Rule>,
    /// Treat warnings as misuse, and also fail on what is not emulated, on torch_npu's fallbacks to
    /// the CPU and on the death of its task queue
    #[arg(long)]
    strict: bool,
    /// Offer the operators that only a custom operator package has
    #[arg(long)]
    custom_operators: bool,
    /// Add the operators of this spec, or of this folder of specs, whose Python then runs; may be repeated
    #[arg(long, value_name = "PATH")]
    spec: Vec<PathBuf>,
    /// Leave out this C function; may be repeated
    #[arg(long, value_name = "SYMBOL")]
    hide: Vec<String>,
    /// Write each aclnn call to this file, as a line of JSON. Only an earlier trace is replaced
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Check and queue operators but skip their kernels, to measure host cost
    #[arg(long)]
    no_compute: bool,
    /// The emulator's shared library [default: $ASCEND_OPS_EMULATOR_LIBRARY, or the one beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let mut builder = Emulator::builder()
        .soc(args.soc)
        .devices(args.devices)
        .memory(args.memory)
        .strict(args.strict)
        .no_compute(args.no_compute);
    if let Some(family) = args.family {
        builder = builder.family(family);
    }
    for rule in args.allow {
        builder = builder.allow(rule);
    }
    let launch = Launch {
        emulator: builder,
        release: args.cann,
        custom_operators: args.custom_operators,
        specs: args.spec,
        hide: args.hide,
        trace: args.trace,
        library: args.library,
    };
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    let (status, findings) = launch.run(command)?;

    eprint!("{findings}");
    let failed = |how| {
        eprintln!(
            "ascend-ops emulate: the run failed {how}; the command's own status was {status}"
        );
        MISUSE
    };
    Ok(match Exit(status) {
        _ if findings.fails_a_run(status) => failed("by misuse"),
        _ if args.strict && findings.fails_a_strict_run() => failed("under --strict"),
        MISUSE => Exit(1),
        own => own,
    })
}

/// Every unit is a power of 1024, as is usual for memory.
fn parse_size(text: &str) -> Result<usize, &'static str> {
    const EXPECTED: &str = "expected a size of up to 16TiB, such as 512MiB or 64GiB";
    const LARGEST: f64 = (1_u64 << 44) as f64;

    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.trim().parse().map_err(|_| EXPECTED)?;
    let prefix = unit
        .strip_suffix("ib")
        .or(unit.strip_suffix('b'))
        .unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == prefix)
        .ok_or(EXPECTED)?;
    match number * 1024_f64.powi(power as i32) {
        bytes @ 1.0..=LARGEST => Ok(bytes as usize),
        _ => Err(EXPECTED),
    }
}
