//! `ascend-ops check`: each operator's sample calls on each device, against the reference.

mod reports;
mod summary;

use std::path::PathBuf;

use anyhow::{Result, bail};
use ascend_ops::op::Registry;
use ascend_ops_golden_files::check::{self, CaseFilter, CaseResult, Suite, SuiteResults};
use ascend_ops_golden_files::device::OpenDevice;

use crate::emulation::EmulatorFlags;
use crate::output::{Reports, progress_bar, say};
use crate::specs::SpecFlags;
use crate::table::Table;
use crate::tolerances::ToleranceFlags;
use crate::{CommandLine, Exit};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Operators, with or without `npu_`; groups of core operators; or `aten` for all of those [default: those of --spec, or else all]
    #[arg(value_name = "OP")]
    ops: Vec<String>,
    /// cpu, npu:N, emulator or emulator:SOC; may be repeated [default: cpu, and the NPU or else the emulator]
    #[arg(long, value_name = "D", value_delimiter = ',')]
    device: Vec<String>,
    #[command(flatten)]
    specs: SpecFlags,
    #[command(flatten)]
    emulation: EmulatorFlags,
    /// What to draw the values from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run only the case with this number, and show every output
    #[arg(long, value_name = "ID", requires = "ops")]
    case: Option<usize>,
    /// Leave out the cases of real model sizes
    #[arg(long, conflicts_with = "case")]
    quick: bool,
    /// Show every core operator, the worst error of every output, and why a chip refuses calls
    #[arg(long, short)]
    verbose: bool,
    /// Print nothing, and leave the result to the exit status and the reports
    #[arg(long, short, conflicts_with = "verbose")]
    quiet: bool,
    /// Write the result of every case as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the result of every case as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    tolerances: ToleranceFlags,
}

/// The command as it was given, from which one that repeats a case is made.
struct Invocation<'a> {
    program: &'a str,
    command: &'a CommandLine,
    args: &'a Args,
}

impl Invocation<'_> {
    fn repeating(&self, suite: &SuiteResults<'_>, result: &CaseResult<'_>) -> String {
        format!(
            "{} check {}{} --device {}{} --seed {}{} --case {}",
            self.program,
            suite.op.id,
            self.command.loaded.as_flags(),
            suite.device.name,
            self.args.emulation.as_flags(),
            self.args.seed,
            self.args.tolerances.as_flags(),
            result.case.id()
        )
    }
}

pub(crate) fn run(command: &CommandLine, program: &str, args: Args) -> Result<Exit> {
    let command = &command.with_specs(&args.specs.paths)?;
    let wanted = Reports::new([&args.json, &args.junit], &[])?;
    let filter = match args.case {
        Some(id) => CaseFilter::Only(id),
        None if args.quick => CaseFilter::Quick,
        None => CaseFilter::All,
    };
    let takes_loaded = args.ops.is_empty() && !args.specs.paths.is_empty();
    let registry = if takes_loaded {
        &Registry::default().with(command.loaded.operators()?)
    } else {
        &command.registry
    };
    let (suites, unchecked) = check::suites(registry, &args.ops, filter)?;
    if let ([], [(op, reason), ..]) = (&suites[..], &unchecked[..]) {
        bail!("{op} cannot be checked: {reason}");
    }
    let say = |text: String| if args.quiet { Ok(()) } else { say(text) };
    let emulator = args.emulation.builder(command);
    let devices = match args.device.as_slice() {
        [] => OpenDevice::defaults(&emulator)?,
        names => names
            .iter()
            .map(|name| OpenDevice::named(name, &emulator))
            .collect::<Result<_>>()?,
    };
    for device in &devices {
        // On hardware, an operator that is asked for and not installed is a fault of the set-up.
        let is_for_chip = |suite: &Suite| {
            (device.device.chip()).is_some_and(|chip| suite.op.chips().contains(&chip))
        };
        let is_asked_for = |suite: &&Suite| {
            if takes_loaded {
                is_for_chip(suite)
            } else {
                !args.ops.is_empty() && suite.group.is_none()
            }
        };
        if device.is_installed_npu() {
            for suite in suites.iter().filter(is_asked_for) {
                suite.op.probe(&device.device)?;
            }
        }
        say(format!("Checking {}", device.introduction()))?;
    }

    let verbose = args.verbose || args.case.is_some();
    let group_of = |suite: &Suite| suite.group.filter(|_| !verbose);
    let rows: Vec<_> = suites
        .chunk_by(|one, next| group_of(one).is_some() && group_of(one) == group_of(next))
        .map(|suites| match group_of(&suites[0]) {
            Some(group) => (format!("{group} ({} operators)", suites.len()), suites),
            None => (suites[0].op.id.to_owned(), suites),
        })
        .collect();
    let widest =
        |widths: &mut dyn Iterator<Item = usize>| widths.max().unwrap_or(0).max("operator".len());
    let table = Table([
        widest(&mut rows.iter().map(|(name, _)| name.len())),
        widest(&mut devices.iter().map(|device| device.name.len())),
        5,
        6,
        7,
        11,
        11,
        9,
        6,
    ]);
    say(format!("\n{}", table.row(&summary::COLUMNS)))?;
    let progress = progress_bar(suites.iter().map(|suite| suite.cases.len() as u64).sum());
    let mut all = Vec::new();
    for (name, suites) in &rows {
        let first = all.len();
        for suite in *suites {
            progress.set_message(suite.op.id);
            let adjust = |standard| args.tolerances.applied_to(standard);
            all.extend(suite.run(&devices, args.seed, adjust, || progress.inc(1))?);
        }
        for device in 0..devices.len() {
            let results: Vec<_> = all[first + device..]
                .iter()
                .step_by(devices.len())
                .collect();
            progress.suspend(|| say(summary::lines(name, &results, &table, verbose)))?;
        }
    }
    progress.finish_and_clear();

    let invocation = Invocation {
        program,
        command,
        args: &args,
    };
    say(summary::conclusion(&all, &unchecked, &invocation))?;
    let json = || {
        format!(
            "{:#}\n",
            reports::json(&all, &devices, &unchecked, &invocation)
        )
    };
    let junit = || reports::junit(&all, &unchecked, &invocation);
    wanted.write([&json, &junit])?;
    Ok(Exit::from_verdict(all.iter().all(SuiteResults::passed)))
}
