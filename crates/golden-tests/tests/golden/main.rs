//! Cases, comparisons and golden files of operators with lists, modes, ties and unwritten parts.

mod cases;
mod comparison;
mod files;
#[expect(dead_code, reason = "the command's own tests use the rest")]
#[path = "../../../cli/tests/command/folder.rs"]
mod folder;

const PROGRAM: &str = env!("CARGO_BIN_EXE_ascend-ops-golden-tests");
