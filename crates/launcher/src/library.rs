//! The emulator's shared library.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, bail};

const LIBRARY_VARIABLE: &str = "ASCEND_OPS_EMULATOR_LIBRARY";
const LIBRARY_NAME: &str = "libascend_ops_cann.so";

/// The full path of the one that is given, or named in the environment, or beside this program.
pub(crate) fn find(given: Option<PathBuf>) -> Result<PathBuf> {
    let from_environment = || {
        env::var_os(LIBRARY_VARIABLE)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let path = match given.or_else(from_environment) {
        Some(path) => path,
        None => env::current_exe()?.with_file_name(LIBRARY_NAME),
    };
    if !path.is_file() {
        bail!(
            "the emulator's library is not at {}. It comes with the Python wheel. To build it, run \
             `cargo build --release -p ascend-ops-cann-shim` in the source tree, and name \
             target/release/{LIBRARY_NAME} with --library or {LIBRARY_VARIABLE}",
            path.display()
        );
    }
    let mut magic = [0; 4];
    let read = File::open(&path).and_then(|mut file| file.read_exact(&mut magic));
    if read.is_err() || &magic != b"\x7fELF" {
        bail!("{} is not a shared library", path.display());
    }
    Ok(path.canonicalize()?)
}
