//! Clipping the plan to shards, and spreading the comparisons over threads.

use std::sync::{Mutex, PoisonError};

use ascend_ops_io::input::file_name;
use rayon::prelude::*;

use crate::compare::{
    LocatedElement, Outcome, Pipeline, Scratch, Severity, compare, compare_with_zero,
};
use crate::conversions::Origin;
use crate::error::{printable, require};
use crate::findings::{Cast, Findings, Holder, Tally};
use crate::geometry::{FlatBlock, Region, Side, unravel, unravel_strided};
use crate::reference::Chunk;
use crate::report::Difference;
use crate::{DType, Error, Result, Verifier};

/// Elements that a thread takes at a time.
const JOB_ELEMENTS: u64 = 1 << 21;

/// A shard that is known to lie inside a target.
pub(crate) struct ResolvedShard<'a> {
    pub target: usize,
    pub holder: &'a Holder,
    pub region: Region,
    pub dtype: DType,
    /// Row-major data has none.
    pub strides: Option<Vec<u64>>,
    pub data: &'a [u8],
}

/// A block between one shard and one chunk of the reference, or of the shard's padding.
struct Job<'a> {
    shard: &'a ResolvedShard<'a>,
    source: Option<(&'a Origin, &'a Chunk)>,
    block: FlatBlock,
}

impl Verifier {
    /// Compares shards, and tells `advance` of each further number of the model's bytes.
    pub(crate) fn run(
        &self,
        findings: &mut Findings,
        shards: &[ResolvedShard],
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        // Jobs are made as threads ask for them, so memory does not grow with the model.
        let jobs = shards.iter().flat_map(|shard| self.jobs(shard));
        let shared = Mutex::new(&mut *findings);
        self.pool.install(|| {
            jobs.par_bridge()
                .try_for_each_init(Scratch::default, |scratch, job: Result<Job>| {
                    let job = job?;
                    let tally = self.tally(&job, scratch);
                    advance(tally.counts.elements * job.shard.dtype.size() as u64);
                    let mut findings = shared.lock().unwrap_or_else(PoisonError::into_inner);
                    let entry = match job.source {
                        Some((origin, _)) => findings.weights.entry(origin.source),
                        None => findings.padding.entry(job.shard.target),
                    };
                    entry.or_default().merge(tally);
                    Ok::<(), Error>(())
                })
        })?;
        for shard in shards {
            findings
                .held
                .entry(shard.target)
                .or_default()
                .add(shard.region.clone());
        }
        Ok(())
    }

    /// The jobs of one shard, or the one error that there are none for.
    fn jobs<'a>(&'a self, shard: &'a ResolvedShard) -> impl Iterator<Item = Result<Job<'a>>> {
        let (blocks, error) = match self.clip(shard) {
            Ok(blocks) => (blocks, None),
            Err(problem) => {
                let name = &self.plan.targets[shard.target].name;
                let message = printable(&format!("a shard of {name}: {problem}"));
                (Vec::new(), Some(Error::Conversions(message)))
            }
        };
        let cut = move |Job { source, block, .. }| {
            block.tiles(JOB_ELEMENTS).map(move |block| Job {
                shard,
                source,
                block,
            })
        };
        blocks
            .into_iter()
            .flat_map(cut)
            .map(Ok)
            .chain(error.map(Err))
    }

    fn clip<'a>(&'a self, shard: &'a ResolvedShard) -> Result<Vec<Job<'a>>, String> {
        let target = &self.plan.targets[shard.target];
        let mut jobs = Vec::new();
        let mut reached = 0;
        let in_shard = |block: FlatBlock| {
            block.in_storage(
                Side::Model,
                shard.region.lengths(),
                shard.strides.as_deref(),
            )
        };
        for piece in &target.pieces {
            for block in piece
                .block
                .cropped(Side::Model, &target.shape, &shard.region)?
            {
                reached += block.volume();
                let Some(origin) = &piece.origin else {
                    let parts = in_shard(block.footprint(Side::Model))?;
                    jobs.extend(parts.into_iter().map(|block| Job {
                        shard,
                        source: None,
                        block,
                    }));
                    continue;
                };
                let source = &self.reference.tensors[origin.source];
                for chunk in source.chunks_near(block.span(Side::Reference)) {
                    for part in chunk.clip(&block, &source.shape)? {
                        jobs.extend(in_shard(part)?.into_iter().map(|part| Job {
                            shard,
                            source: Some((origin, chunk)),
                            block: part.coalesced(Side::Reference),
                        }));
                    }
                }
            }
        }
        // The pieces tile the target by construction. A proof should not rest on that alone.
        require!(
            reached > 0 && reached % shard.region.volume() == 0,
            "its blocks reach {reached} of its {} elements",
            shard.region.volume()
        );
        Ok(jobs)
    }

    fn tally(&self, job: &Job, scratch: &mut Scratch) -> Tally {
        let shard = job.shard;
        let block = job.block.clone();
        let Outcome { counts, first } = match job.source {
            Some((origin, chunk)) => {
                let pipeline = Pipeline {
                    reference: self.reference.tensors[origin.source].dtype,
                    ops: &origin.ops,
                    storage: shard.dtype,
                };
                compare(
                    block,
                    &pipeline,
                    self.reference.files[chunk.file].bytes(&chunk.bytes),
                    shard.data,
                    scratch,
                )
            }
            None => compare_with_zero(block, shard.dtype, shard.data, scratch),
        };
        let is_wrong = counts.severity() == Some(Severity::Wrong);
        let cast = job.source.filter(|(origin, _)| origin.dtype != shard.dtype);
        let cast = cast.map(|(origin, _)| Cast {
            dtypes: format!("{} to {}", origin.dtype, shard.dtype),
            elements: counts.elements,
            rounded: counts.exact_reference_mismatches,
            zeroed: counts.zeroed_elements,
            zeroed_in: (counts.zeroed_elements > 0)
                .then(|| shard.holder.clone())
                .into_iter()
                .collect(),
        });
        Tally {
            counts,
            casts: cast.into_iter().collect(),
            first: first.map(|first| (first.severity, Box::new(self.describe(job, &first)))),
            wrong_in: is_wrong.then(|| shard.holder.clone()).into_iter().collect(),
        }
    }

    fn describe(&self, job: &Job, found: &LocatedElement) -> Difference {
        let index = |region: &Region, strides: &Option<Vec<u64>>, position| {
            let inside = match strides {
                Some(strides) => unravel_strided(position, region.lengths(), strides),
                None => unravel(position, region.lengths()),
            };
            inside
                .iter()
                .zip(region.offsets())
                .map(|(index, offset)| index + offset)
                .collect()
        };
        Difference {
            reference_index: job
                .source
                .map(|(_, chunk)| index(&chunk.region, &chunk.strides, found.in_reference)),
            reference_file: job
                .source
                .map(|(_, chunk)| file_name(&self.reference.files[chunk.file].path)),
            reference: found.element.reference.to_string(),
            expected: found.element.loaded.to_string(),
            actual: found.element.actual.to_string(),
            model_tensor: self.plan.targets[job.shard.target].name.clone(),
            model_index: index(&job.shard.region, &job.shard.strides, found.in_model),
            model_dtype: job.shard.dtype.to_string(),
            holder: job.shard.holder.clone(),
        }
    }
}
