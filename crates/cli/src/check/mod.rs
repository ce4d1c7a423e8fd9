//! `ascend-ops check`: each operator's sample calls on each device, against the reference.

mod reports;
mod summary;

use std::path::PathBuf;

use anyhow::{Result, bail};
use ascend_ops::Chip;
use ascend_ops::op::Registry;
use ascend_ops_golden_files::check::{self, CaseFilter, CaseResult, Suite, SuiteResults};
use ascend_ops_golden_files::device::OpenDevice;

use crate::doctor::UNKNOWN_CHIP;
use crate::emulation::EmulatorFlags;
use crate::output::{Reports, progress_bar, say};
use crate::specs::SpecFlags;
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

impl Args {
    fn filter(&self) -> CaseFilter {
        match self.case {
            Some(id) => CaseFilter::Only(id),
            None if self.quick => CaseFilter::Quick,
            None => CaseFilter::All,
        }
    }

    /// Whether the operators to check are those of `--spec`, and no others.
    fn checks_only_loaded(&self) -> bool {
        self.ops.is_empty() && !self.specs.paths.is_empty()
    }

    fn is_verbose(&self) -> bool {
        self.verbose || self.case.is_some()
    }

    fn say(&self, text: String) -> Result<()> {
        if self.quiet { Ok(()) } else { say(text) }
    }
}

pub(crate) fn run(command: &CommandLine, program: &str, args: Args) -> Result<Exit> {
    let command = &command.with_specs(&args.specs.paths)?;
    let wanted = Reports::new([&args.json, &args.junit], &[])?;
    let registry = if args.checks_only_loaded() {
        &Registry::default().with(command.loaded.operators()?)
    } else {
        &command.registry
    };
    let (suites, unchecked) = check::suites(registry, &args.ops, args.filter())?;
    if let ([], [(op, reason), ..]) = (&suites[..], &unchecked[..]) {
        bail!("{op} cannot be checked: {reason}");
    }
    let devices = open_devices(command, &args)?;
    for device in &devices {
        ensure_installed(&suites, device, &args)?;
        args.say(format!("Checking {}", device.introduction()))?;
        if device.device.chip() == Some(Chip::Unknown) {
            args.say(format!(
                "Most fused operators cannot be checked on this chip. {UNKNOWN_CHIP}"
            ))?;
        }
    }
    let all = run_suites(&suites, &devices, &args)?;

    let invocation = Invocation {
        program,
        command,
        args: &args,
    };
    args.say(summary::conclusion(&all, &unchecked, &invocation))?;
    let json = || {
        let report = reports::json(&all, &devices, &unchecked, &invocation);
        format!("{report:#}\n")
    };
    let junit = || reports::junit(&all, &unchecked, &invocation);
    wanted.write([&json, &junit])?;
    Ok(Exit::from_verdict(all.iter().all(SuiteResults::passed)))
}

fn open_devices(command: &CommandLine, args: &Args) -> Result<Vec<OpenDevice>> {
    let emulator = args.emulation.builder(command);
    if args.device.is_empty() {
        return OpenDevice::defaults(&emulator);
    }
    let open = |name: &String| OpenDevice::named(name, &emulator);
    args.device.iter().map(open).collect()
}

/// On hardware, an operator that is asked for and not installed is a fault of the set-up.
fn ensure_installed(suites: &[Suite], device: &OpenDevice, args: &Args) -> Result<()> {
    if !device.is_installed_npu() {
        return Ok(());
    }
    let chip = device.device.chip();
    for suite in suites {
        let is_asked_for = if args.checks_only_loaded() {
            chip.is_some_and(|chip| suite.op.chips().contains(&chip))
        } else {
            !args.ops.is_empty() && suite.group.is_none()
        };
        if is_asked_for {
            suite.op.probe(&device.device)?;
        }
    }
    Ok(())
}

/// Runs every suite on every device, and prints each row of the table as soon as it is known.
fn run_suites<'a>(
    suites: &'a [Suite],
    devices: &'a [OpenDevice],
    args: &Args,
) -> Result<Vec<SuiteResults<'a>>> {
    let verbose = args.is_verbose();
    let rows = rows(suites, verbose);
    let table = summary::table(rows.iter().map(|(name, _)| name.as_str()), devices);
    args.say(format!("\n{}", table.row(&summary::COLUMNS)))?;
    let progress = progress_bar(suites.iter().map(|suite| suite.cases.len() as u64).sum());
    let mut all = Vec::new();
    for (name, suites) in rows {
        let first = all.len();
        for suite in suites {
            progress.set_message(suite.op.id);
            let adjust = |standard| args.tolerances.applied_to(standard);
            all.extend(suite.run(devices, args.seed, adjust, || progress.inc(1))?);
        }
        for device in 0..devices.len() {
            let results: Vec<_> = all[first + device..]
                .iter()
                .step_by(devices.len())
                .collect();
            progress.suspend(|| args.say(summary::lines(&name, &results, &table, verbose)))?;
        }
    }
    progress.finish_and_clear();
    Ok(all)
}

/// The name and the suites of each row. Unless `verbose`, a group of core operators shares one.
fn rows(suites: &[Suite], verbose: bool) -> Vec<(String, &[Suite])> {
    let group_of = |suite: &Suite| suite.group.filter(|_| !verbose);
    suites
        .chunk_by(|one, next| group_of(one).is_some() && group_of(one) == group_of(next))
        .map(|suites| match group_of(&suites[0]) {
            Some(group) => (format!("{group} ({} operators)", suites.len()), suites),
            None => (suites[0].op.id.to_owned(), suites),
        })
        .collect()
}
