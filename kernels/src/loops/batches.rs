//! Sharing threads among many products of very different sizes.

use crate::error::Result;
use crate::{Cpu, Serial};

/// Runs each job, which comes with its work in multiply-adds. One that would hold up the others
/// gets all threads, and the rest get one each, which saves waking the threads for every job.
pub fn for_each_product<Job: Send>(
    cpu: Cpu,
    mut jobs: Vec<(usize, Job)>,
    run: &(dyn Fn(Cpu, Job) -> Result + Sync),
) -> Result {
    let total = jobs
        .iter()
        .fold(0, |total, job| job.0.saturating_add(total));
    let threads = cpu.threads_for(total / 16);
    jobs.sort_unstable_by_key(|job| std::cmp::Reverse(job.0));
    let large = jobs.partition_point(|job| job.0 > total / (4 * threads));
    let mut jobs = jobs.into_iter().map(|(_, job)| job);
    jobs.by_ref()
        .take(large)
        .try_for_each(|job| run(cpu, job))?;
    let serial = Cpu {
        parallel: &Serial,
        ..cpu
    };
    cpu.try_for_each(threads.min(jobs.len()), jobs, |job| run(serial, job))
}
