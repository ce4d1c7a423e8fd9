//! The report as JSON and CSV.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ascend_ops_io::input::Checkpoint;
use ascend_ops_io::output::{self, Staged, WriteError};
use serde::Serialize;

use super::{Kind, Report, TensorReport, Verdict};
use crate::{Error, Result, Verifier};

/// A folder that is ready for `report.json` and `tensors.csv`.
#[derive(Clone, Debug)]
pub struct ReportFolder {
    json: PathBuf,
    csv: PathBuf,
}

impl ReportFolder {
    /// Makes the folder, and refuses one that cannot be written before a long check is spent on it.
    ///
    /// # Errors
    ///
    /// [`Error::File`], if the folder or either file cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        fs::create_dir_all(path)
            .map_err(|error| Error::file(path, format!("cannot write the report: {error}")))?;
        let folder = Self {
            json: path.join("report.json"),
            csv: path.join("tensors.csv"),
        };
        output::ensure_writable(&folder.json).map_err(refusal)?;
        output::ensure_writable(&folder.csv).map_err(refusal)?;
        folder.ensure_distinct(&[])?;
        Ok(folder)
    }

    /// Like [`create`](Self::create), but also refuses at once a report that would replace a file
    /// of the verifier, or of the saved model `shards`.
    pub fn for_check(
        path: impl AsRef<Path>,
        verifier: &Verifier,
        shards: Option<&Path>,
    ) -> Result<Self> {
        let mut inputs = verifier.inputs();
        if let Some(shards) = shards {
            let model = Checkpoint::open(shards).map_err(Error::unreadable)?;
            inputs.extend(model.paths().cloned());
        }
        let folder = Self::create(path)?;
        folder.ensure_distinct(&inputs)?;
        Ok(folder)
    }

    /// Writes both files, unless one is a file that the check read. Earlier ones stay until the
    /// new ones are complete.
    ///
    /// # Errors
    ///
    /// [`Error::File`], for such a file or one that cannot be written.
    pub fn write(&self, report: &Report) -> Result<()> {
        self.ensure_distinct(&report.inputs)?;
        let json = Staged::write(&self.json, |out| write_json(out, report)).map_err(refusal)?;
        let csv = Staged::write(&self.csv, |out| write_csv(out, report)).map_err(refusal)?;
        output::commit([json, csv]).map_err(refusal)
    }

    fn ensure_distinct(&self, inputs: &[PathBuf]) -> Result<()> {
        output::ensure_distinct(&[&self.json, &self.csv], inputs).map_err(refusal)
    }
}

fn refusal(error: WriteError) -> Error {
    Error::file(
        &error.path,
        format!("cannot write the report: {}", error.problem),
    )
}

fn write_json(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

fn write_csv(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for row in &report.tensors {
        table.serialize(CsvRow::new(row))?;
    }
    table.flush()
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
    zeroed_elements: u64,
    saturated_elements: u64,
}

impl<'a> CsvRow<'a> {
    fn new(row: &'a TensorReport) -> Self {
        let counts = &row.counts;
        let first = row.first_difference.as_deref();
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
            zeroed_elements: counts.zeroed_elements,
            saturated_elements: counts.saturated_elements,
        }
    }
}

/// Keeps a spreadsheet from running a name as a formula.
fn text(cell: &str) -> String {
    let is_formula = cell
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if is_formula {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}
