//! `ascend-ops check`: each operator's sample calls on each device, against the reference.

mod reports;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ascend_ops::golden::{self, Case, Trial, Verdict};
use ascend_ops::op::Operator;

use self::summary::{Checked, Run};
use crate::bounds::Bounds;
use crate::devices;
use crate::output::{Reports, progress_bar, say};
use crate::table::Table;
use crate::{CommandLine, Exit, names};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The operators, with or without `npu_` [default: all]
    #[arg(value_name = "OP")]
    ops: Vec<String>,
    /// cpu, npu:N, emulator or emulator:SOC; may be repeated [default: cpu, and the NPU or else the emulator]
    #[arg(long, value_name = "D", value_delimiter = ',')]
    device: Vec<String>,
    #[command(flatten)]
    emulation: devices::Emulation,
    /// What to draw the values from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run only the case with this number, and show every output
    #[arg(long, value_name = "ID", requires = "ops")]
    case: Option<usize>,
    /// Leave out the cases of real model sizes
    #[arg(long, conflicts_with = "case")]
    quick: bool,
    /// Show the worst error of every output, and why a chip refuses calls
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
    bounds: Bounds,
}

/// An operator with the cases to run.
type Suite = (&'static Operator, Vec<Case>);

/// An operator that cannot be checked, with the reason.
type Unchecked = (&'static str, &'static str);

pub(crate) fn run(command: &CommandLine, program: &str, args: Args) -> Result<Exit> {
    let wanted = Reports::new([&args.json, &args.junit], &[])?;
    let (suites, unchecked) = suites(command, &args)?;
    let say = |text: String| if args.quiet { Ok(()) } else { say(text) };
    let targets = match args.device.as_slice() {
        [] => devices::usual(command, &args.emulation)?,
        names => names
            .iter()
            .map(|name| devices::open(command, name, &args.emulation))
            .collect::<Result<_>>()?,
    };
    for target in &targets {
        // On hardware, an operator that is asked for by name and not installed is a fault of the set-up.
        for (op, _) in suites
            .iter()
            .filter(|_| target.is_hardware() && !args.ops.is_empty())
        {
            op.probe(&target.device)?;
        }
        say(format!("Checking {}", target.introduction()))?;
    }

    let widest =
        |widths: &mut dyn Iterator<Item = usize>| widths.max().unwrap_or(0).max("operator".len());
    let table = Table([
        widest(&mut suites.iter().map(|(op, _)| op.id.len())),
        widest(&mut targets.iter().map(|target| target.name.len())),
        5,
        6,
        7,
        11,
        11,
        9,
        6,
    ]);
    say(format!("\n{}", table.row(&summary::COLUMNS)))?;
    let progress = progress_bar(suites.iter().map(|(_, cases)| cases.len() as u64).sum());
    let mut runs = Vec::new();
    for (op, cases) in &suites {
        progress.set_message(op.id);
        let mut of_op: Vec<_> = targets
            .iter()
            .map(|target| Run::new(program, op, target, &args))
            .collect();
        for case in cases {
            check_case(case, &mut of_op, &args).with_context(|| {
                format!(
                    "the reference cannot run case {} of {} ({case})",
                    case.id(),
                    op.id
                )
            })?;
            progress.inc(1);
        }
        for run in &of_op {
            progress.suspend(|| say(run.lines(&table, args.verbose || args.case.is_some())))?;
        }
        runs.extend(of_op);
    }
    progress.finish_and_clear();

    say(summary::conclusion(&runs, &unchecked))?;
    let json = || reports::json(&runs, &targets, &unchecked, args.seed);
    wanted.write([&|| format!("{:#}\n", json()), &|| {
        reports::junit(&runs, &unchecked)
    }])?;
    Ok(Exit::from_verdict(runs.iter().all(Run::passed)))
}

/// The suites to run, and the operators that have none.
fn suites(command: &CommandLine, args: &Args) -> Result<(Vec<Suite>, Vec<Unchecked>)> {
    let registry = &command.registry;
    let mut ops = if args.ops.is_empty() {
        registry.operators().to_vec()
    } else {
        Vec::new()
    };
    for name in &args.ops {
        let new: Vec<_> = names::operators(registry, name)?
            .into_iter()
            .filter(|op| ops.iter().all(|other| other.id != op.id))
            .collect();
        ops.extend(new);
    }
    let (mut suites, mut unchecked) = (Vec::new(), Vec::new());
    for op in ops {
        let has_samples = [Some(op), registry.forward_of(op)]
            .iter()
            .flatten()
            .any(|op| !op.samples.sizes.is_empty());
        let lack = [
            (op.has_reference(), "its spec has no `reference`"),
            (has_samples, "its spec has no `samples`"),
        ]
        .into_iter()
        .find(|(has, _)| !has);
        if let Some((_, reason)) = lack {
            ensure!(args.ops.is_empty(), "{} cannot be checked: {reason}", op.id);
            unchecked.push((op.id, reason));
            continue;
        }
        let mut cases = golden::cases(registry, op)?;
        let count = cases.len();
        cases.retain(|case| {
            args.case
                .map_or(!(args.quick && case.is_large()), |id| id == case.id())
        });
        ensure!(
            args.case.is_none() || !cases.is_empty(),
            "the cases of {} are 1 to {count}",
            op.id
        );
        suites.push((op, cases));
    }
    Ok((suites, unchecked))
}

fn check_case<'a>(case: &'a Case, runs: &mut [Run<'a>], args: &Args) -> Result<()> {
    let trial = Trial::new(case, args.seed)?;
    for run in runs {
        let start = Instant::now();
        let mut outcome = trial.run(
            &run.target.device,
            &args.bounds.applied_to(run.target.standard()),
        );
        for misuse in run.target.take_misuses() {
            outcome.verdict = Verdict::Failed;
            outcome
                .messages
                .push(format!("the emulator saw a misuse of CANN: {misuse}"));
        }
        run.cases.push(Checked {
            case,
            outcome,
            seconds: start.elapsed().as_secs_f64(),
        });
    }
    Ok(())
}
