//! The `ascend-ops` command with this crate's operators.

use ascend_ops_golden_tests::{for_each_entry_point, ops};

fn main() -> std::process::ExitCode {
    ascend_ops_cli::CommandLine::new()
        .with_operators(ops::ALL)
        .with_package(for_each_entry_point!(ascend_ops_cli::package))
        .main()
}
