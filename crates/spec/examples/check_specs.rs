//! Checks specs without building the library: `cargo run -p ascend-ops-spec --example check_specs PATH...`.
//!
//! A path is a spec's file, or a folder that is searched. It prints the first mistake of each file.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn add_files(path: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(path)? {
        match entry?.path() {
            inner if inner.is_dir() => add_files(&inner, files)?,
            inner if inner.extension().is_some_and(|end| end == "yaml") => files.push(inner),
            _ => {}
        }
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut files = Vec::new();
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        if path.is_dir() {
            add_files(&path, &mut files)?
        } else {
            files.push(path)
        }
    }
    files.sort();
    let mut specs = Vec::new();
    let mut mistakes = Vec::new();
    for file in &files {
        let text = fs::read_to_string(file).map_err(|why| format!("{}: {why}", file.display()))?;
        match ascend_ops_spec::parse_file(file, &text) {
            Ok(parsed) => specs.extend(parsed),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    mistakes.extend(ascend_ops_spec::link(&mut specs).err());
    for mistake in &mistakes {
        eprintln!("{mistake}");
    }
    println!("operators: {}, mistakes: {}", specs.len(), mistakes.len());
    Ok(ExitCode::from(u8::from(!mistakes.is_empty())))
}
