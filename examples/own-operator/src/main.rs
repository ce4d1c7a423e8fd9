fn main() -> std::process::ExitCode {
    ascend_ops_cli::CommandLine::new()
        .with_operators(my_ops::ops::ALL)
        .with_package(my_ops::for_each_entry_point!(ascend_ops_cli::package))
        .main()
}
