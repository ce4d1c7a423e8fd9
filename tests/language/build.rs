//! Generates the `ops` module from `op_specs`.
//!
//! One spec is there to get a warning. So the generator runs in a child process, and that warning is
//! required of it and kept from cargo.

use std::env;
use std::process::{Command, Stdio};

const EXPECTED: &str =
    "cargo::warning=op_specs/shift.yaml:13:22: expected a binding that the emulator can undo";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::args().any(|arg| arg == "generate") {
        return Ok(ascend_ops_codegen::Specs::read("op_specs")?.generate()?);
    }
    let mut child = Command::new(env::current_exe()?);
    let output = child.arg("generate").stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err("the generator failed".into());
    }
    let printed = String::from_utf8(output.stdout)?;
    let (expected, others): (Vec<_>, Vec<_>) =
        printed.lines().partition(|line| line.starts_with(EXPECTED));
    println!("{}", others.join("\n"));
    assert_eq!(expected.len(), 1, "expected one warning about `shift`");
    Ok(())
}
