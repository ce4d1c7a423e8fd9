//! Checking a model that is saved in files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use ascend_ops_io::input::{Checkpoint, file_name};
use ascend_ops_io::output::same_file;

use crate::conversions::Target;
use crate::error::require;
use crate::files::{MappedFile, StoredBox};
use crate::findings::{Findings, Holder};
use crate::geometry::validate_shape;
use crate::jobs::ResolvedShard;
use crate::per_rank::{self, PlainShard};
use crate::{Error, Report, Result, Verifier};

/// Files are compared in groups, tensor by tensor, so that the reference is read once per group.
/// These bounds keep the number of maps and the memory for headers flat.
const GROUP_FILES: usize = 1024;
const GROUP_ENTRIES: usize = 1 << 16;

impl Verifier {
    /// Checks a model that is saved as a file, an index, or a folder.
    ///
    /// Every header is validated before any weight is read. `progress` is called from several
    /// threads with the model's bytes that are done, and their total.
    ///
    /// # Errors
    ///
    /// [`Error::File`], if a file is corrupt or its shards cannot be placed. Weights that differ or
    /// are missing are no error: they make a report that has not [`passed`](Report::passed).
    pub fn verify_files(
        &self,
        shards: impl AsRef<Path>,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Report> {
        let checkpoint = Checkpoint::open(shards.as_ref()).map_err(Error::unreadable)?;
        let mut files = per_rank::in_rank_order(checkpoint.files());
        let mut absent = checkpoint.absent_parts();
        if let Some(list) = checkpoint.listed_by().first().map(|list| file_name(list)) {
            let gone = files.extract_if(.., |file| matches!(file.try_exists(), Ok(false)));
            absent.extend(
                gone.map(|file| {
                    format!("there is no file {}, which {list} lists", file_name(file))
                }),
            );
        }

        let mut model = SavedModel {
            verifier: self,
            checkpoint: &checkpoint,
            findings: self.findings(),
            places: HashMap::new(),
            total_bytes: 0,
        };
        let groups = model.announce_all(&files)?;
        let total = model.total_bytes;
        let done = AtomicU64::new(0);
        let advance = |bytes| {
            let now = done.fetch_add(bytes, Ordering::Relaxed) + bytes;
            progress(now.min(total), total);
        };
        for group in groups {
            model.compare(&group, &advance)?;
        }

        let mut report = self.report([model.findings])?;
        // A rank with nothing to save leaves no file, so a gap matters only if weights are missing.
        let plain_gaps = per_rank::absent_ranks(checkpoint.files());
        if absent.is_empty() && report.summary.incomplete_tensors > 0 {
            absent = checkpoint.absent_ranks();
            absent.extend(plain_gaps);
        } else {
            report.warnings.extend(plain_gaps);
        }
        report.passed &= absent.is_empty();
        report.missing_files = absent;
        if same_file(shards.as_ref(), &self.reference.path) {
            let warning = "the model is the reference itself".into();
            report.warnings.push(warning);
        }
        report
            .warnings
            .extend(checkpoint.left_out().iter().map(|file| {
            let name = file_name(file);
            format!(
                "{name} is in the model's folder, but no part of the checkpoint that was checked"
            )
        }));
        report.inputs.extend(checkpoint.paths().cloned());
        Ok(report)
    }
}

struct SavedModel<'a> {
    verifier: &'a Verifier,
    checkpoint: &'a Checkpoint,
    findings: Findings,
    /// The split dimension and the start of each plain shard, by file and name.
    places: HashMap<&'a Path, HashMap<String, (usize, u64)>>,
    total_bytes: u64,
}

impl<'a> SavedModel<'a> {
    /// Validates and announces every tensor. Returns the files in groups.
    fn announce_all(&mut self, files: &[&'a Path]) -> Result<Vec<Vec<&'a Path>>> {
        let plan = &self.verifier.plan;
        let mut groups: Vec<Vec<&Path>> = Vec::new();
        let mut entries_in_group = 0;
        // What may be plain shards, by target. They can be placed only once all are known.
        let mut partial = BTreeMap::<usize, Vec<(&Path, StoredBox)>>::new();
        for &path in files {
            let entries = StoredBox::list(self.checkpoint, path)?;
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
            for entry in entries {
                let target = plan.resolve(&entry.name);
                // A pickled object could hold any weights, so it must not pass unseen.
                if target.is_some() || (entry.bytes.is_empty() && !plan.ignores(&entry.name)) {
                    entry
                        .dtype()
                        .map_err(|problem| Error::file(path, problem))?;
                }
                // A whole copy takes its turn too, or it would cover for a part that is lacking.
                let is_part = |&at: &usize| {
                    let target = &plan.targets[at];
                    !entry.is_placed
                        && (target.split_dim.is_some() || entry.region.lengths() != target.shape)
                };
                match target.filter(is_part) {
                    Some(target) => partial.entry(target).or_default().push((path, entry)),
                    None => self.announce(path, &entry)?,
                }
            }
        }
        for (target, mut entries) in partial {
            self.place(&plan.targets[target], &mut entries)?;
            for (path, entry) in entries {
                self.announce(path, &entry)?;
            }
        }
        self.announce_listed()?;
        Ok(groups)
    }

    /// Announces what a distributed checkpoint lists, of which its files may hold nothing.
    fn announce_listed(&mut self) -> Result<()> {
        let Some(metadata) = self.checkpoint.listed_by().first() else {
            return Ok(());
        };
        let holder = Holder::File(file_name(metadata));
        for (name, shape) in self.checkpoint.shapes() {
            self.verifier
                .announce(&mut self.findings, &holder, name, shape, 1)?;
        }
        for name in self.checkpoint.other_values() {
            self.verifier.ignore(&mut self.findings, name);
        }
        Ok(())
    }

    fn announce(&mut self, path: &Path, entry: &StoredBox) -> Result<()> {
        let shape = self
            .shape_of(entry)
            .map_err(|problem| Error::file(path, problem))?;
        let holder = Holder::File(file_name(path));
        if self
            .verifier
            .announce(&mut self.findings, &holder, &entry.name, &shape, 1)?
        {
            self.total_bytes += entry.bytes.end - entry.bytes.start;
        }
        Ok(())
    }

    /// Places the plain shards of a target. Those that do not fit keep their wrong shape.
    fn place(&mut self, target: &Target, entries: &mut [(&'a Path, StoredBox)]) -> Result<()> {
        let parts: Vec<PlainShard> = entries
            .iter()
            .map(|(path, entry)| PlainShard {
                rank: per_rank::rank_of(path),
                shape: entry.region.lengths().to_vec(),
            })
            .collect();
        let Some(dim) = target.split_dim else {
            return refuse_undeclared_shards(target, entries[0].0, &parts);
        };
        let starts = per_rank::starts(&parts, &target.shape, dim);
        for ((path, entry), start) in entries.iter_mut().zip(starts.into_iter().flatten()) {
            entry.place(dim, start);
            let of_file = self.places.entry(path).or_default();
            of_file.insert(entry.name.clone(), (dim, start));
        }
        Ok(())
    }

    /// The global shape of a tensor, as far as the checkpoint or this one entry tells.
    fn shape_of(&self, entry: &StoredBox) -> Result<Vec<u64>, String> {
        let StoredBox { name, region, .. } = entry;
        if let Some(shape) = self.checkpoint.shape(name) {
            return Ok(shape.to_vec());
        }
        let ends: Vec<u64> = (0..region.ndim())
            .map(|dim| region.range(dim).end)
            .collect();
        let plan = &self.verifier.plan;
        let Some(target) = plan.resolve(name) else {
            validate_shape(&ends).map_err(|problem| {
                format!(
                    "the shard of {name} at {:?} is out of range: {problem}",
                    region.offsets()
                )
            })?;
            return Ok(ends);
        };
        let shape = &plan.targets[target].shape;
        if entry.is_placed && (region.lies_within(shape) || region.volume() == 0) {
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

    fn compare(&mut self, paths: &[&Path], advance: &(dyn Fn(u64) + Sync)) -> Result<()> {
        let plan = &self.verifier.plan;
        let mut files = Vec::new();
        for path in paths {
            let entries = StoredBox::list(self.checkpoint, path)?;
            files.push((
                Holder::File(file_name(path)),
                MappedFile::open(path)?,
                entries,
            ));
        }
        let mut shards = Vec::new();
        for (holder, file, entries) in &mut files {
            let refuse = |problem| Error::file(&file.path, problem);
            let places = self.places.get(file.path.as_path());
            for mut entry in entries.drain(..).filter(|entry| !entry.bytes.is_empty()) {
                if let Some(&(dim, start)) = places.and_then(|places| places.get(&entry.name)) {
                    entry.place(dim, start);
                }
                if let Some(target) = plan.resolve(&entry.name)
                    && self.shape_of(&entry).map_err(refuse)? == plan.targets[target].shape
                {
                    shards.push(ResolvedShard {
                        target,
                        holder,
                        dtype: entry.dtype().map_err(refuse)?,
                        data: file.bytes(&entry.bytes),
                        region: entry.region,
                        strides: entry.strides,
                    });
                }
            }
            entries.shrink_to_fit();
        }
        shards.sort_by(|a, b| (a.target, &a.region).cmp(&(b.target, &b.region)));
        self.verifier.run(&mut self.findings, &shards, advance)
    }
}

/// Asks for the split dimension, where a wrong shape would be the wrong verdict.
fn refuse_undeclared_shards(
    target: &Target,
    first_file: &Path,
    parts: &[PlainShard],
) -> Result<()> {
    let Target { name, shape, .. } = target;
    let Some(dim) = per_rank::split_dim(&parts[0].shape, shape).filter(|_| parts.len() > 1) else {
        return Ok(());
    };
    let are_ranks = parts.iter().all(|part| part.rank.is_some());
    let fit = per_rank::starts(parts, shape, dim).is_some();
    if fit && (are_ranks || parts.iter().map(|part| part.shape[dim]).sum::<u64>() >= shape[dim]) {
        return Err(Error::file(
            first_file,
            format!(
                "{name} is {:?} here, of {shape:?}, so it seems to be split over {} files that do \
                 not say how: name the split dimension of each such tensor in a conversion file, \
                 as in `sharded: [{{names: {name:?}, dim: {dim}}}]`",
                parts[0].shape,
                parts.len()
            ),
        ));
    }
    Ok(())
}
