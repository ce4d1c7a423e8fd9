//! The `ascend-ops` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    ascend_ops_cli::CommandLine::new()
        .run(std::env::args_os())
        .into()
}
