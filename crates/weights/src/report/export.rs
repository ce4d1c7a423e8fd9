//! The report as JSON and CSV.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::{Kind, Report, TensorReport, Verdict};
use crate::{Error, Result};

/// A folder that is ready for `report.json` and `tensors.csv`.
#[derive(Clone, Debug)]
pub struct ReportFolder {
    path: PathBuf,
}

const FILES: [&str; 2] = ["report.json", "tensors.csv"];

impl ReportFolder {
    /// Makes the folder, and refuses one that cannot be written before a long check is spent on it.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let folder = Self {
            path: path.as_ref().to_owned(),
        };
        fs::create_dir_all(&folder.path).map_err(|error| folder.refusal(error))?;
        folder.stage(|_| Ok(()))?;
        match FILES.iter().find(|name| folder.path.join(name).is_dir()) {
            Some(name) => Err(Error::file(&folder.path.join(name), "it is a folder")),
            None => Ok(folder),
        }
    }

    /// Writes both files. Earlier ones stay until the new ones are complete.
    pub fn write(&self, report: &Report) -> Result<()> {
        let json = self.stage(|out| {
            serde_json::to_writer_pretty(&mut *out, report)?;
            writeln!(out)
        })?;
        let csv = self.stage(|out| {
            let mut table = csv::Writer::from_writer(out);
            report
                .tensors
                .iter()
                .try_for_each(|row| table.serialize(CsvRow::new(row)))?;
            table.flush()
        })?;
        for (file, name) in [json, csv].into_iter().zip(FILES) {
            file.persist(self.path.join(name))
                .map_err(|error| self.refusal(error.error))?;
        }
        Ok(())
    }

    fn stage(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<NamedTempFile> {
        let stage = || {
            // The umask applies, as for any new file.
            let file = tempfile::Builder::new()
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(&self.path)?;
            let mut out = BufWriter::new(file);
            fill(&mut out)?;
            let file = out.into_inner()?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        stage().map_err(|error| self.refusal(error))
    }

    fn refusal(&self, error: io::Error) -> Error {
        Error::file(&self.path, format!("cannot write the report: {error}"))
    }
}

#[derive(Serialize)]
struct CsvRow<'a> {
    name: String,
    kind: Kind,
    result: Verdict,
    elements: u64,
    exact_reference_mismatches: u64,
    load_dtype_mismatches: u64,
    nonfinite_elements: u64,
    max_abs_error: f64,
    max_load_dtype_abs_error: f64,
    covered: u64,
    total: u64,
    first_missing: Option<String>,
    reference_index: Option<String>,
    reference: Option<&'a str>,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
    model_tensor: Option<String>,
    model_index: Option<String>,
    holder: Option<String>,
    mismatched_in: String,
    note: Option<String>,
}

impl<'a> CsvRow<'a> {
    fn new(row: &'a TensorReport) -> Self {
        let (counts, first) = (&row.counts, row.first_difference.as_deref());
        let index = |index: &Vec<u64>| format!("{index:?}");
        let holders: Vec<String> = row.mismatched_in.iter().map(ToString::to_string).collect();
        Self {
            name: text(&row.name),
            kind: row.kind,
            result: row.result,
            elements: counts.elements,
            exact_reference_mismatches: counts.exact_reference_mismatches,
            load_dtype_mismatches: counts.load_dtype_mismatches,
            nonfinite_elements: counts.nonfinite_elements,
            max_abs_error: counts.max_abs_error,
            max_load_dtype_abs_error: counts.max_load_dtype_abs_error,
            covered: row.coverage.covered,
            total: row.coverage.total,
            first_missing: row.coverage.first_missing.as_ref().map(index),
            reference_index: first
                .and_then(|first| first.reference_index.as_ref())
                .map(index),
            reference: first.map(|first| first.reference.as_str()),
            expected: first.map(|first| first.expected.as_str()),
            actual: first.map(|first| first.actual.as_str()),
            model_tensor: first.map(|first| text(&first.model_tensor)),
            model_index: first.map(|first| index(&first.model_index)),
            holder: first.map(|first| text(&first.holder.to_string())),
            mismatched_in: text(&holders.join(", ")),
            note: row.note.as_deref().map(text),
        }
    }
}

/// Keeps a spreadsheet from running a name as a formula.
fn text(cell: &str) -> String {
    let guard = if cell
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
    {
        "'"
    } else {
        ""
    };
    format!("{guard}{cell}")
}
