//! Writing to the terminal, and the reports of a command.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ascend_ops_io::output::{Staged, commit, ensure_distinct, ensure_writable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files::{is_record, is_tensor_file};

/// Prints a line. A reader that has left (`| head`) must not cost the run its reports or status.
pub(crate) fn say(line: impl std::fmt::Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// The reports that a command was asked for.
pub(crate) struct Reports<'a, const N: usize>([Option<&'a Path>; N]);

impl<'a, const N: usize> Reports<'a, N> {
    /// Refuses, before long work is spent on it, a report that cannot be written or that would
    /// replace one of `inputs`, a record, a file of tensors or another report.
    pub fn new(paths: [&'a Option<PathBuf>; N], inputs: &[PathBuf]) -> Result<Self> {
        let paths = paths.map(Option::as_deref);
        let wanted: Vec<_> = paths.into_iter().flatten().collect();
        ensure_distinct(&wanted, inputs).context("the report would replace another file")?;
        for path in wanted {
            ensure!(
                !is_record(path),
                "the report would replace {}, the record of a folder of tensors",
                path.display()
            );
            ensure!(
                !is_tensor_file(path),
                "the report would replace {}, a file of tensors",
                path.display()
            );
            ensure_writable(path)?;
        }
        Ok(Self(paths))
    }

    /// Renders those that were asked for, and writes none unless all are complete.
    pub fn write(self, renderers: [&dyn Fn() -> String; N]) -> Result<()> {
        let staged = self
            .0
            .into_iter()
            .zip(renderers)
            .filter_map(|(path, render)| {
                Some(Staged::write(path?, |out| {
                    out.write_all(render().as_bytes())
                }))
            });
        Ok(commit(staged.collect::<Result<Vec<_>, _>>()?)?)
    }
}

/// A bar on standard error, which shows only on a terminal and goes when it is dropped.
pub(crate) fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
