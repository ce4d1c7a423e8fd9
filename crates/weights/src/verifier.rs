//! The engine's front: a reference with its conversions, ready to be compared with shards.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::conversions::{ConversionPlan, Target};
use crate::error::printable;
use crate::findings::{Findings, Holder, UnexpectedTensor};
use crate::geometry::{Region, validate_shape};
use crate::jobs::ResolvedShard;
use crate::per_rank::{self, PlainShard};
use crate::reference::Reference;
use crate::{Conversions, DType, Error, Report, Result};

/// A reference checkpoint with its conversions, ready to be compared with a model.
///
/// For a model in files, call [`verify_files`](Self::verify_files). For one in memory, each rank
/// [`announce`](Self::announce)s its tensors and [`compare`](Self::compare)s their shards, and one
/// makes the [`report`](Self::report) from the findings of all.
pub struct Verifier {
    pub(crate) reference: Reference,
    pub(crate) plan: ConversionPlan,
    pub(crate) pool: ThreadPool,
    fingerprint: u64,
}

/// A box of a model's tensor, with its elements.
#[derive(Clone, Debug)]
pub struct Shard<'a> {
    name: &'a str,
    region: Region,
    dtype: DType,
    data: &'a [u8],
}

impl<'a> Shard<'a> {
    /// `data` holds the elements of `region`, little-endian and in row-major order.
    ///
    /// # Errors
    ///
    /// [`Error::Input`], if `data` has another length.
    pub fn new(name: &'a str, region: Region, dtype: DType, data: &'a [u8]) -> Result<Self> {
        if region.volume().checked_mul(dtype.size() as u64) != Some(data.len() as u64) {
            return Err(Error::Input(format!(
                "{}: {} bytes are not {dtype} {:?}",
                printable(name),
                data.len(),
                region.lengths()
            )));
        }
        Ok(Self {
            name,
            region,
            dtype,
            data,
        })
    }
}

impl Verifier {
    /// Opens a reference and compiles the conversions against it. It reads no weights yet.
    ///
    /// `reference` is a file, an index, or a folder. Its files are mapped into memory,
    /// and must not change while the verifier lives. With 0 `threads`, there is one for each core.
    ///
    /// # Errors
    ///
    /// [`Error::File`] if the reference is corrupt or incomplete, [`Error::Conversions`] if they do
    /// not fit it, and [`Error::Input`] for more than 1024 threads.
    pub fn new(
        reference: impl AsRef<Path>,
        conversions: &Conversions,
        threads: usize,
    ) -> Result<Self> {
        const MAX_THREADS: usize = 1024;
        if threads > MAX_THREADS {
            return Err(Error::Input(format!(
                "threads: expected at most {MAX_THREADS}, got {threads}"
            )));
        }
        let reference = Reference::open(reference.as_ref(), conversions)?;
        let plan = conversions.compile(&reference)?;
        if plan.targets.iter().all(|target| target.pieces.is_empty()) {
            return Err(Error::Conversions(
                "every tensor is empty or ignored, so there is nothing to check".into(),
            ));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Input(format!("cannot start threads: {error}")))?;
        let fingerprint = fingerprint(&reference, &plan);
        Ok(Self {
            reference,
            plan,
            pool,
            fingerprint,
        })
    }

    /// Findings in which nothing has been seen.
    pub fn findings(&self) -> Findings {
        Findings {
            fingerprint: self.fingerprint,
            weights: BTreeMap::new(),
            padding: BTreeMap::new(),
            held: BTreeMap::new(),
            unexpected: BTreeMap::new(),
            ignored: BTreeSet::new(),
        }
    }

    /// Whether the model must have a tensor of this name, or one that is tied to it.
    pub fn expects(&self, name: &str) -> bool {
        self.plan.resolve(name).is_some()
    }

    /// Whether a plain tensor of this name is one rank's part, by the conversions' `sharded`.
    #[doc(hidden)]
    pub fn is_plain_shard(&self, name: &str) -> bool {
        let target = self.plan.resolve(name).map(|at| &self.plan.targets[at]);
        target.is_some_and(|target| target.split_dim.is_some())
    }

    /// The global shape, and the offsets of one of `parts`: each rank of a tensor with its shape,
    /// in order. There are none if the parts do not fit.
    #[doc(hidden)]
    pub fn place_plain_shard(
        &self,
        name: &str,
        parts: Vec<(u64, Vec<u64>)>,
        rank: u64,
    ) -> Option<(Vec<u64>, Vec<u64>)> {
        let target = &self.plan.targets[self.plan.resolve(name)?];
        let dim = target.split_dim?;
        let own = parts.iter().position(|(holder, _)| *holder == rank)?;
        let parts: Vec<PlainShard> = parts
            .into_iter()
            .map(|(rank, shape)| PlainShard {
                rank: Some(rank),
                shape,
            })
            .collect();
        let mut offsets = vec![0; target.shape.len()];
        offsets[dim] = per_rank::starts(&parts, &target.shape, dim)?[own];
        Some((target.shape.clone(), offsets))
    }

    /// Records a tensor that a holder has, with its global shape. Returns whether its shards are to
    /// be compared: they are not if it is ignored, unexpected or of the wrong shape.
    ///
    /// `holders` is the number of holders that must announce the tensor, or 1 if that is unknown.
    ///
    /// # Errors
    ///
    /// [`Error::Input`], if `findings` come from a verifier with another reference or other
    /// conversions.
    pub fn announce(
        &self,
        findings: &mut Findings,
        holder: &Holder,
        name: &str,
        shape: &[u64],
        holders: u32,
    ) -> Result<bool> {
        self.require_ours(findings)?;
        let Some(target) = self.plan.resolve(name) else {
            if self.plan.ignores(name) {
                self.ignore(findings, name);
            } else {
                validate_shape(shape)
                    .map_err(|problem| Error::Input(format!("{}: {problem}", printable(name))))?;
                findings.note_unexpected(
                    name.to_owned(),
                    UnexpectedTensor {
                        holder: holder.clone(),
                        shape: shape.to_vec(),
                    },
                );
            }
            return Ok(false);
        };
        let held = findings.held.entry(target).or_default();
        let target = &self.plan.targets[target];
        let expected = &target.shape;
        held.ranks += 1;
        held.expected_ranks = held.expected_ranks.max(holders);
        if shape != expected {
            held.note_wrong_shape((
                holder.clone(),
                format!(
                    "{name} is {shape:?} in {holder}, but should be {expected:?}{}",
                    hint(target, shape)
                ),
            ));
        }
        Ok(shape == expected)
    }

    /// Lists a name of the model as ignored in the report. It does not excuse an expected tensor.
    pub fn ignore(&self, findings: &mut Findings, name: &str) {
        findings.ignored.insert(name.to_owned());
    }

    /// Compares shards of expected tensors with the reference.
    ///
    /// # Errors
    ///
    /// [`Error::Input`], for a shard that is not expected or lies outside its tensor.
    pub fn compare(
        &self,
        findings: &mut Findings,
        holder: &Holder,
        shards: &[Shard],
    ) -> Result<()> {
        self.require_ours(findings)?;
        let mut placed = Vec::new();
        for Shard {
            name,
            region,
            dtype,
            data,
        } in shards.iter().filter(|shard| !shard.data.is_empty())
        {
            let refuse = |problem| Error::Input(format!("{}: {problem}", printable(name)));
            let target = self
                .plan
                .resolve(name)
                .ok_or_else(|| refuse("no such tensor is expected".into()))?;
            let shape = &self.plan.targets[target].shape;
            if !region.lies_within(shape) {
                return Err(refuse(format!(
                    "the shard {:?}+{:?} lies outside the shape {shape:?}",
                    region.offsets(),
                    region.lengths()
                )));
            }
            placed.push(ResolvedShard {
                target,
                holder,
                region: region.clone(),
                dtype: *dtype,
                strides: None,
                data,
            });
        }
        self.run(findings, &placed, &|_| {})
    }

    /// Joins the findings of all ranks, counts coverage, and gives each tensor its verdict.
    ///
    /// # Errors
    ///
    /// [`Error::Input`], if the ranks had different references or conversions.
    pub fn report(&self, findings: impl IntoIterator<Item = Findings>) -> Result<Report> {
        let mut findings = findings.into_iter();
        let mut all = findings.next().unwrap_or_else(|| self.findings());
        self.require_ours(&all)?;
        for other in findings {
            self.require_ours(&other)?;
            all.absorb(other);
        }
        let mut report = Report::new(&self.reference, &self.plan, all)?;
        report.inputs = self.inputs();
        Ok(report)
    }

    /// The files of the reference and of the conversions.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let inputs = self.reference.inputs.iter().chain(&self.plan.file);
        inputs.cloned().collect()
    }

    fn require_ours(&self, findings: &Findings) -> Result<()> {
        if findings.fingerprint != self.fingerprint {
            return Err(Error::Input(
                "the ranks were given different references or conversions".into(),
            ));
        }
        Ok(())
    }
}

/// What to add about a wrong shape that may be one rank's part.
fn hint(target: &Target, shape: &[u64]) -> String {
    let divides = |&dim: &usize| target.shape[dim].is_multiple_of(shape[dim]);
    match (
        target.split_dim,
        per_rank::split_dim(shape, &target.shape).filter(divides),
    ) {
        (Some(dim), _) => format!(", and its shards do not add up to that along dimension {dim}"),
        (None, Some(dim)) => format!(" (if ranks split it, list it under sharded, with dim {dim})"),
        (None, None) => String::new(),
    }
}

fn fingerprint(reference: &Reference, plan: &ConversionPlan) -> u64 {
    let mut hasher = DefaultHasher::new();
    for source in &reference.tensors {
        (&source.name, &source.shape, source.dtype).hash(&mut hasher);
    }
    for target in &plan.targets {
        (&target.name, &target.shape).hash(&mut hasher);
        for piece in &target.pieces {
            let origin = piece
                .origin
                .as_ref()
                .map(|origin| (origin.source, format!("{:?}", origin.ops)));
            (&piece.block, origin).hash(&mut hasher);
        }
    }
    hasher.finish()
}
