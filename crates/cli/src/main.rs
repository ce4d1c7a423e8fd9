//! The `ascend-ops` binary.

fn main() -> std::process::ExitCode {
    ascend_ops_cli::CommandLine::new().main()
}
