//! The `ascend-ops` command, as a library, so that the Python wheel and crates with operators of
//! their own can run it too.

mod emulate;
mod output;

use std::ffi::OsString;

use anyhow::Result;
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
    /// Runs a program with the emulator as its CANN
    Emulate(emulate::Args),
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
#[derive(Default)]
#[non_exhaustive]
pub struct CommandLine {}

impl CommandLine {
    /// The command with the built-in operators.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs the command and returns its exit status. The first argument is the program's name.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
        let exit = match Arguments::try_parse_from(arguments.into_iter().map(Into::into)) {
            Ok(arguments) => self.dispatch(arguments.command).unwrap_or_else(|error| {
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

    fn dispatch(&self, command: Command) -> Result<Exit> {
        match command {
            Command::Emulate(args) => emulate::run(args),
        }
    }
}
