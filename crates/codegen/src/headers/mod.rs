//! Checks C signatures against CANN's own headers, through bindgen.

mod abi;
mod bindings;
mod folders;
mod names;
mod ours;
mod report;

use std::env;
use std::path::{Path, PathBuf};

use abi::Declarations;
pub use bindings::{check_drift, runtime_bindings};
use folders::Folders;
pub use report::{Report, Verdict};

use crate::{Error, Specs};

/// Folders of headers, separated as in `PATH`. They take the place of the installed CANN's.
const FOLDERS_VARIABLE: &str = "ASCEND_OPS_HEADERS";

/// Compares the entry points of `specs`, and all that `runtime_header` declares, with the headers
/// under `folders`. Where several folders declare a name, the earliest counts.
pub fn compare(
    specs: Option<&Specs>,
    runtime_header: Option<&Path>,
    folders: &[PathBuf],
) -> Result<Report, Error> {
    let mut ours = Declarations::default();
    if let Some(header) = runtime_header {
        ours = Declarations::of(&bindings::parse(header)?);
    }
    let mut functions: Vec<_> = ours.functions.into_iter().collect();
    functions.extend(
        specs
            .iter()
            .flat_map(|specs| [specs.models(), &specs.core])
            .flat_map(ours::entry_points),
    );
    functions.sort();
    functions.dedup();

    let names = functions
        .iter()
        .map(|(name, _)| name)
        .chain(ours.constants.keys());
    let theirs = Folders::scan(folders)?.declarations_of(&names.map(String::as_str).collect())?;
    let functions = functions.into_iter().map(|(name, signature)| {
        let declared = theirs.find(&name, |declarations| &declarations.functions);
        (name, Verdict::of_function(&signature, declared))
    });
    let constants = ours.constants.into_iter().map(|(name, value)| {
        let declared = theirs.find(&name, |declarations| &declarations.constants);
        (name, Verdict::of(&value, &declared, i64::eq))
    });
    Ok(Report {
        functions: functions.collect(),
        constants: constants.collect(),
        headers: theirs.files().collect(),
    })
}

/// From a build script: prints the comparison, saves it in `out`, and fails if it does.
pub(crate) fn check_build(
    specs: &Specs,
    runtime: Option<(&Path, &Path)>,
    out: &Path,
) -> Result<Report, Error> {
    if let Some((header, committed)) = runtime {
        println!("cargo::rerun-if-changed={}", header.display());
        println!("cargo::rerun-if-changed={}", committed.display());
        check_drift(header, committed, &out.join("bindings.rs"))?;
    }
    let header = runtime.map(|(header, _)| header);
    let report = compare(Some(specs), header, &folders_from_env()?)?;
    for header in &report.headers {
        println!("cargo::rerun-if-changed={}", header.display());
    }
    let text = report.to_string();
    let file = out.join("signatures.txt");
    for line in text.lines() {
        println!("cargo::warning={line}");
    }
    std::fs::write(&file, text).map_err(Error::io(file))?;
    report.passed().map(|()| report)
}

fn folders_from_env() -> Result<Vec<PathBuf>, Error> {
    let paths = |variable: &str| -> Vec<PathBuf> {
        println!("cargo::rerun-if-env-changed={variable}");
        let value = env::var_os(variable).unwrap_or_default();
        env::split_paths(&value)
            .filter(|path| !path.as_os_str().is_empty())
            .collect()
    };
    let given = paths(FOLDERS_VARIABLE);
    if !given.is_empty() {
        return Ok(given);
    }
    let home = paths("ASCEND_HOME_PATH").pop().ok_or_else(|| {
        Error::Headers(format!(
            "the feature `bindgen` needs CANN's headers: set ASCEND_HOME_PATH or {FOLDERS_VARIABLE}"
        ))
    })?;
    let packages = paths("ASCEND_CUSTOM_OPP_PATH").into_iter();
    let custom = packages.map(|package| package.join("op_api/include"));
    let unsplit = home.join("opp/built-in/op_impl/ai_core/tbe/op_api/include");
    let mut folders: Vec<_> = custom.filter(|folder| folder.is_dir()).collect();
    folders.push(home.join("include"));
    folders.extend(unsplit.is_dir().then_some(unsplit));
    Ok(folders)
}
