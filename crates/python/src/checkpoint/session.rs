//! One rank's part in checking a model against its checkpoint.

use std::path::PathBuf;

use ascend_ops_weights::{Conversions, Findings, Holder, Region, ReportFolder, Shard, Verifier};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::raise;

/// One rank's part in a check.
#[pyclass]
pub(super) struct Session {
    verifier: Verifier,
    findings: Findings,
    holder: Holder,
    folder: Option<ReportFolder>,
}

#[derive(FromPyObject)]
enum ConversionSource {
    Json(String),
    File(PathBuf),
}

#[pymethods]
impl Session {
    #[new]
    fn new(
        py: Python,
        reference: PathBuf,
        conversions: Option<ConversionSource>,
        out: Option<PathBuf>,
        rank: u32,
        threads: usize,
    ) -> PyResult<Self> {
        py.detach(|| {
            let conversions = match conversions {
                None => Conversions::default(),
                Some(ConversionSource::Json(text)) => Conversions::from_yaml(&text)?,
                Some(ConversionSource::File(path)) => Conversions::read(path)?,
            };
            let verifier = Verifier::new(reference, &conversions, threads)?;
            let folder = out
                .map(|out| ReportFolder::for_check(out, &verifier, None))
                .transpose()?;
            Ok(Self {
                findings: verifier.findings(),
                verifier,
                holder: Holder::Rank(rank),
                folder,
            })
        })
        .map_err(raise)
    }

    fn expects(&self, name: &str) -> bool {
        self.verifier.expects(name)
    }

    fn is_plain_shard(&self, name: &str) -> bool {
        self.verifier.is_plain_shard(name)
    }

    fn place_plain_shard(
        &self,
        name: &str,
        parts: Vec<(u64, Vec<u64>)>,
        rank: u64,
    ) -> Option<(Vec<u64>, Vec<u64>)> {
        self.verifier.place_plain_shard(name, parts, rank)
    }

    fn ignore(&mut self, name: &str) {
        self.verifier.ignore(&mut self.findings, name);
    }

    fn announce(&mut self, name: &str, shape: Vec<u64>, holders: u32) -> PyResult<bool> {
        self.verifier
            .announce(&mut self.findings, &self.holder, name, &shape, holders)
            .map_err(raise)
    }

    /// Compares a box of a tensor. `local` is a plain, contiguous tensor on the CPU.
    fn compare(&mut self, name: &str, offsets: Vec<u64>, local: &Bound<PyAny>) -> PyResult<()> {
        let ask = |method| local.call_method0(method);
        let address: usize = ask("data_ptr")?.extract()?;
        if address == 0
            || !local.getattr("is_cpu")?.is_truthy()?
            || !ask("is_contiguous")?.is_truthy()?
        {
            return Err(PyValueError::new_err(format!(
                "{name} has no values in host memory"
            )));
        }
        let shape: Vec<u64> = local.getattr("shape")?.extract()?;
        let region = Region::new(&offsets, &shape).map_err(raise)?;
        let dtype = local.getattr("dtype")?.str()?.to_str()?.parse();
        let dtype = dtype.map_err(|error| PyValueError::new_err(format!("{name}: {error}")))?;
        // SAFETY: a contiguous CPU tensor has `nbytes` bytes at its address, if its storage is not
        // cut short, which the caller has checked. `local` keeps them alive. That no thread writes
        // to the model during the check is a documented condition of `verify_weights`.
        let data = unsafe {
            std::slice::from_raw_parts(address as *const u8, local.getattr("nbytes")?.extract()?)
        };
        let shard = Shard::new(name, region, dtype, data).map_err(raise)?;
        local
            .py()
            .detach(|| {
                self.verifier
                    .compare(&mut self.findings, &self.holder, &[shard])
            })
            .map_err(raise)
    }

    fn findings(&self) -> PyResult<String> {
        serde_json::to_string(&self.findings).map_err(bad_json)
    }

    /// Joins the ranks' findings and writes the report. Returns it as JSON and as a table.
    fn finish(&self, py: Python, ranks: Vec<String>) -> PyResult<(String, String)> {
        py.detach(|| {
            // Only one rank's findings are unpacked at a time.
            let mut failure = None;
            let findings = ranks
                .iter()
                .map_while(|json| match serde_json::from_str(json) {
                    Ok(findings) => Some(findings),
                    Err(error) => {
                        failure = Some(error);
                        None
                    }
                });
            let report = self.verifier.report(findings).map_err(raise)?;
            if let Some(error) = failure {
                return Err(bad_json(error));
            }
            if let Some(folder) = &self.folder {
                folder.write(&report).map_err(raise)?;
            }
            Ok((
                serde_json::to_string(&report).map_err(bad_json)?,
                report.to_string(),
            ))
        })
    }
}

fn bad_json(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("the ranks cannot exchange their findings: {error}"))
}
