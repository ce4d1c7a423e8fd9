//! The `ascend-ops` command with this crate's operators.

fn main() -> std::process::ExitCode {
    ascend_ops_cli::CommandLine::new()
        .with_operators(own_ops::ops::ALL)
        .with_package(own_ops::for_each_entry_point!(ascend_ops_cli::package))
        .main()
}
