//! Checks the specs in `long_tail`, and writes the table of their texts and their C functions.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use ascend_ops_spec::Error;
use ascend_ops_spec::model::{EntryPoint, Spec};

const FOLDER: &str = "long_tail";

fn main() -> Result<(), Error> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let specs = ascend_ops_spec::read_groups(Path::new(FOLDER))?;
    let mut files: Vec<_> = specs.iter().map(|spec| &*spec.file).collect();
    files.dedup();
    let mut functions = BTreeMap::<&str, (&Spec, &EntryPoint)>::new();
    for spec in &specs {
        for entry in &spec.entries {
            let (first, _) = functions.entry(&entry.name).or_insert((spec, entry));
            if first.file != spec.file {
                let other = first.file.display();
                let message = format!("expected `{}` once, but {other} has it too", entry.name);
                return Err(spec.name_at.fault(message).in_file(&spec.file));
            }
        }
    }

    let texts: String = files.iter().map(|file| spec_file(file)).collect();
    let mut rows = String::new();
    let mut exported = String::new();
    for (name, (spec, entry)) in &functions {
        let file = files.iter().position(|file| *file == spec.file);
        let file = file.expect("each spec's file is listed");
        let since = (!entry.custom_package).then(|| entry.since.as_deref().unwrap_or("8.1"));
        let is_fallback = spec.emulated.as_ref().is_some_and(|it| it.fallback);
        _ = writeln!(
            rows,
            "Row {{ names: [{name:?}, \"{name}GetWorkspaceSize\"], file: {file}, since: {since:?}, \
             is_fallback: {is_fallback} }},"
        );
        if !is_fallback {
            _ = write!(exported, "{name} ");
        }
    }
    let files = files.len();
    let functions = functions.len();
    let table = format!(
        "static FILES: [SpecFile; {files}] = [{texts}];
        static ROWS: [Row; {functions}] = [{rows}];

        /// Calls `$callback!` with the name of each C function that only the long tail has.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! for_each_long_tail_function {{
            ($callback:ident) => {{ $callback! {{ {exported} }} }};
        }}"
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("long_tail.rs");
    fs::write(&out, table).map_err(Error::io(out))
}

/// The expression for a spec's file, and the Python beside it.
fn spec_file(file: &Path) -> String {
    let included = |file: &Path| {
        format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))")
    };
    let python = match file.with_extension("py") {
        python if python.exists() => format!("Some({})", included(&python)),
        _ => "None".into(),
    };
    format!("SpecFile::new({file:?}, {}, {python}),\n", included(file))
}
