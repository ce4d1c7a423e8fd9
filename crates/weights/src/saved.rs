//! Checking a model that is saved in files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::require;
use crate::files::{Entry, Listing, TensorFile, file_name};
use crate::findings::{Findings, Holder};
use crate::geometry::validate_shape;
use crate::jobs::Placed;
use crate::{Error, Report, Result, Verifier};

/// Files are compared in groups, tensor by tensor, so that the reference is read once per group.
/// These bounds keep the number of maps and the memory for headers flat.
const GROUP_FILES: usize = 1024;
const GROUP_ENTRIES: usize = 1 << 16;

impl Verifier {
    /// Checks a model that is saved as a safetensors file, an index, or a folder.
    ///
    /// Every header is validated before any weight is read. `progress` is called from several
    /// threads with the model's bytes that are done, and their total.
    pub fn verify_files(
        &self,
        shards: impl AsRef<Path>,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Report> {
        let mut listing = Listing::of(shards.as_ref())?;
        let mut absent = Vec::new();
        if let Some(index) = &listing.index {
            let gone = listing
                .files
                .extract_if(.., |file| matches!(file.try_exists(), Ok(false)));
            absent.extend(gone.map(|file| {
                format!(
                    "there is no file {}, which {} lists",
                    file_name(&file),
                    file_name(&index.path)
                )
            }));
        }

        let mut findings = self.findings();
        let (mut total, mut entries_in_group) = (0, 0);
        let mut groups: Vec<Vec<&PathBuf>> = vec![];
        for path in &listing.files {
            let (file, entries) = TensorFile::open(path)?;
            listing.require_promised(&file, &entries)?;
            let holder = Holder::File(file_name(path));
            for entry in &entries {
                let shape = self
                    .shape_of(entry)
                    .map_err(|problem| Error::file(path, problem))?;
                if self.announce(&mut findings, &holder, &entry.name, &shape, 1)? {
                    entry
                        .dtype()
                        .map_err(|problem| Error::file(path, problem))?;
                    total += entry.bytes.len() as u64;
                }
            }
            entries_in_group += entries.len();
            match groups.last_mut() {
                Some(group) if group.len() < GROUP_FILES && entries_in_group <= GROUP_ENTRIES => {
                    group.push(path)
                }
                _ => {
                    groups.push(vec![path]);
                    entries_in_group = entries.len();
                }
            }
        }

        let done = AtomicU64::new(0);
        let advance = |bytes| {
            progress(
                (done.fetch_add(bytes, Ordering::Relaxed) + bytes).min(total),
                total,
            )
        };
        for group in groups {
            self.compare_files(&mut findings, &group, &advance)?;
        }
        let mut report = self.report([findings])?;
        // A rank with nothing to save leaves no file, so a gap matters only if weights are missing.
        if absent.is_empty() && report.summary.incomplete_tensors > 0 {
            absent = listing.gaps_in_numbering();
        }
        report.passed &= absent.is_empty();
        report.missing_files = absent;
        Ok(report)
    }

    /// The global shape of a tensor, as far as one entry tells. Files do not store it.
    fn shape_of(&self, entry: &Entry) -> Result<Vec<u64>, String> {
        let (name, region) = (&entry.name, &entry.region);
        let ends: Vec<u64> = (0..region.ndim())
            .map(|dim| region.range(dim).end)
            .collect();
        let Some(target) = self.plan.find(name) else {
            validate_shape(&ends).map_err(|problem| {
                format!(
                    "the shard of {name} at {:?} is out of range: {problem}",
                    region.offsets()
                )
            })?;
            return Ok(ends);
        };
        let shape = &self.plan.targets[target].shape;
        if entry.is_shard && (region.lies_within(shape) || region.volume() == 0) {
            return Ok(shape.clone());
        }
        require!(
            region.offsets().iter().all(|&offset| offset == 0),
            "the shard of {name} at offsets {:?}, of shape {:?}, lies outside the tensor, which \
             should be {shape:?}",
            region.offsets(),
            region.lengths()
        );
        Ok(ends)
    }

    fn compare_files(
        &self,
        findings: &mut Findings,
        paths: &[&PathBuf],
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        let (mut files, mut wanted) = (Vec::new(), Vec::new());
        for path in paths {
            let (file, entries) = TensorFile::open(path)?;
            let refuse = |problem| Error::file(path, problem);
            for entry in entries.into_iter().filter(|entry| !entry.bytes.is_empty()) {
                if let Some(target) = self.plan.find(&entry.name)
                    && self.shape_of(&entry).map_err(refuse)? == self.plan.targets[target].shape
                {
                    wanted.push((
                        target,
                        files.len(),
                        entry.dtype().map_err(refuse)?,
                        entry.region,
                        entry.bytes,
                    ));
                }
            }
            files.push((Holder::File(file_name(path)), file));
        }
        let mut shards: Vec<Placed> = wanted
            .into_iter()
            .map(|(target, file, dtype, region, bytes)| {
                let (holder, file) = &files[file];
                Placed {
                    target,
                    holder,
                    region,
                    dtype,
                    data: file.bytes(&bytes),
                }
            })
            .collect();
        shards.sort_by(|a, b| (a.target, &a.region).cmp(&(b.target, &b.region)));
        self.run(findings, &shards, advance)
    }
}
