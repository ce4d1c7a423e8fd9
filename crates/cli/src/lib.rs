//! The `ascend-ops` command, as a library, so that the Python wheel and crates with operators of
//! their own can run it too.

mod call;
mod check;
mod compare;
mod doctor;
mod emulate;
mod emulation;
mod import;
mod list;
mod manual;
mod markup;
mod output;
mod run;
mod show;
mod specs;
mod table;
mod tolerances;
mod verify_weights;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use ascend_ops::op::{Operator, Registry};
use ascend_ops_emulator::Package;
pub use ascend_ops_emulator::package;
use ascend_ops_golden_files::{files, names};
use clap::{Parser, Subcommand};

/// Checks, runs and compares Ascend NPU operators.
#[derive(Parser)]
#[command(
    name = "ascend-ops",
    bin_name = "ascend-ops",
    version,
    after_help = "Exit status: 0 passed, 1 results differ, 2 could not run."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run each operator's sample calls on devices, against the reference
    Check(check::Args),
    /// Run one operator, on tensors from files or drawn from its spec
    Run(run::Args),
    /// Compare tensors in files with their goldens
    Compare(compare::Args),
    /// List the operators
    List(list::Args),
    /// Show an operator's signature, shapes, chips and generated code
    Show(show::Args),
    /// Say which CANN and chip were found, and which library supplies each operator
    Doctor(doctor::Args),
    /// Run a program with the emulator as its CANN
    Emulate(emulate::Args),
    /// Convert op-plugin's YAML into specs
    Import(import::Args),
    /// Prove that a sharded model holds the weights of its checkpoint
    VerifyWeights(verify_weights::Args),
}

/// The exit status of a subcommand that ran to its end. An error becomes [`Exit::COULD_NOT_RUN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Exit(u8);

impl Exit {
    const PASSED: Self = Self(0);
    const DIFFERENT: Self = Self(1);
    const COULD_NOT_RUN: Self = Self(2);

    fn from_verdict(passed: bool) -> Self {
        if passed {
            Self::PASSED
        } else {
            Self::DIFFERENT
        }
    }
}

/// The `ascend-ops` command.
pub struct CommandLine {
    registry: Registry,
    packages: Vec<Package>,
    loaded: specs::Loaded,
}

impl Default for CommandLine {
    fn default() -> Self {
        Self {
            registry: Registry::builtin(),
            packages: Vec::new(),
            loaded: specs::Loaded::default(),
        }
    }
}

impl CommandLine {
    /// The command with the built-in operators.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a crate's own operators, or replaces built-in ones of the same id.
    #[must_use]
    pub fn with_operators(mut self, operators: &[&'static Operator]) -> Self {
        self.registry = self.registry.with(operators);
        self
    }

    /// Installs a crate's entry points on the emulator. The package is
    /// `my_ops::for_each_entry_point!(ascend_ops_cli::package)`.
    #[must_use]
    pub fn with_package(mut self, package: Package) -> Self {
        self.packages.push(package);
        self
    }

    /// Runs the command on this process's arguments, as the body of a `main`.
    pub fn main(&self) -> ExitCode {
        self.run(std::env::args_os()).into()
    }

    /// Runs the command and returns its exit status. The first argument is the program's name.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
        let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        let program = program_name(arguments.first());
        let exit = match Arguments::try_parse_from(arguments) {
            Ok(arguments) => self
                .dispatch(&program, arguments.command)
                .unwrap_or_else(|error| {
                    eprintln!("error: {error:#}");
                    Exit::COULD_NOT_RUN
                }),
            // Help and version arrive here too.
            Err(usage) => match usage.print() {
                Ok(()) if !usage.use_stderr() => Exit::PASSED,
                _ => Exit::COULD_NOT_RUN,
            },
        };
        exit.0
    }

    fn dispatch(&self, program: &str, command: Command) -> Result<Exit> {
        match command {
            Command::Check(args) => check::run(self, program, args),
            Command::Run(args) => run::run(self, args),
            Command::Compare(args) => compare::run(self, args),
            Command::List(args) => list::run(self, args),
            Command::Show(args) => show::run(self, args),
            Command::Doctor(args) => doctor::run(self, args),
            Command::Emulate(args) => emulate::run(args),
            Command::Import(args) => import::run(args),
            Command::VerifyWeights(args) => verify_weights::run(args),
        }
    }
}

/// The program as it was started, if that can be pasted into a shell as it is.
fn program_name(typed: Option<&OsString>) -> String {
    typed
        .and_then(|name| name.to_str())
        .filter(|name| !name.ends_with(".py") && specs::is_plain(name))
        .unwrap_or("ascend-ops")
        .into()
}
