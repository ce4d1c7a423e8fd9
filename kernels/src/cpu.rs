//! Where a kernel runs, and how its work is dealt out to threads.

use std::iter;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::simd::Stores;
use crate::{Error, Level, Parallel, Result};

/// The least work that is worth another thread. A unit is about one element read and written.
const WORK_PER_THREAD: usize = 1 << 15;

/// More jobs than threads, so that a slow thread does not hold up the call.
const JOBS_PER_THREAD: usize = 8;

/// The threads and the instruction set that a kernel uses.
#[derive(Clone, Copy)]
pub struct Cpu<'a> {
    /// The threads.
    pub parallel: &'a dyn Parallel,
    /// The instruction set.
    pub level: Level,
}

impl<'a> Cpu<'a> {
    /// Uses `parallel` at [`Level::selected`].
    ///
    /// # Errors
    ///
    /// As for [`Level::selected`].
    pub fn new(parallel: &'a dyn Parallel) -> Result<Self> {
        Ok(Self {
            parallel,
            level: Level::selected()?,
        })
    }

    /// How many threads `work` deserves. Small calls never touch the pool.
    pub(crate) fn threads_for(self, work: usize) -> usize {
        match work / WORK_PER_THREAD {
            0 | 1 => 1,
            most => self.parallel.threads().clamp(1, most),
        }
    }

    /// How many threads `rows` deserve, and how many of them make a job.
    pub(crate) fn share(self, rows: usize, work_per_row: usize) -> (usize, usize) {
        let work = rows.saturating_mul(work_per_row);
        let threads = self.threads_for(work).min(rows);
        let jobs = match threads {
            0 | 1 => 1,
            _ => threads * (work / (32 * WORK_PER_THREAD * threads)).clamp(1, JOBS_PER_THREAD),
        };
        (threads, rows.div_ceil(jobs))
    }

    /// Runs every job exactly once, on up to `threads` threads.
    ///
    /// Task `i` starts with job `i`, so that from call to call a thread meets the rows that are in
    /// its cache. Then tasks take what is left, and so does the caller: a [`Parallel`] that skips or
    /// repeats tasks costs time and nothing else.
    pub(crate) fn for_each<Job: Send>(
        self,
        threads: usize,
        mut jobs: impl Iterator<Item = Job> + Send,
        run: impl Fn(Job) + Sync,
    ) {
        let run = |job| {
            run(job);
            Stores::fence();
        };
        if threads <= 1 {
            return jobs.for_each(run);
        }
        let first: Vec<_> = jobs.by_ref().take(threads).map(Some).collect();
        let queue = Mutex::new((first, jobs.fuse()));
        let next = |task: usize| {
            let (first, later) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            let own = first.get_mut(task).and_then(Option::take);
            own.or_else(|| later.next())
                .or_else(|| first.iter_mut().find_map(Option::take))
        };
        let drain: &(dyn Fn(usize) + Sync) = &|task| iter::from_fn(|| next(task)).for_each(run);
        self.parallel.run(threads, drain);
        drain(0);
    }

    /// Deals out `0..rows` in ascending ranges. `claim` splits off the outputs of each range.
    pub(crate) fn for_rows<Outputs: Send>(
        self,
        rows: usize,
        work_per_row: usize,
        claim: impl FnMut(Range<usize>) -> Outputs + Send,
        run: impl Fn(Range<usize>, Outputs) + Sync,
    ) {
        let (threads, rows_per_job) = self.share(rows, work_per_row);
        self.for_ranges(threads, spans(rows, rows_per_job), claim, run);
    }

    /// [`for_rows`](Self::for_rows) with one range for each thread. That suits a copy, whose time
    /// depends on a thread meeting the same memory from call to call.
    pub(crate) fn for_shares<Outputs: Send>(
        self,
        rows: usize,
        work_per_row: usize,
        claim: impl FnMut(Range<usize>) -> Outputs + Send,
        run: impl Fn(Range<usize>, Outputs) + Sync,
    ) {
        let (threads, _) = self.share(rows, work_per_row);
        let rows_per_thread = rows.div_ceil(threads.max(1));
        self.for_ranges(threads, spans(rows, rows_per_thread), claim, run);
    }

    fn for_ranges<Outputs: Send>(
        self,
        threads: usize,
        ranges: impl Iterator<Item = Range<usize>> + Send,
        mut claim: impl FnMut(Range<usize>) -> Outputs + Send,
        run: impl Fn(Range<usize>, Outputs) + Sync,
    ) {
        let jobs = ranges.map(move |range| (range.clone(), claim(range)));
        self.for_each(threads, jobs, |(range, outputs)| run(range, outputs));
    }

    /// [`for_each`](Self::for_each), for jobs that can fail.
    pub(crate) fn try_for_each<Job: Send>(
        self,
        threads: usize,
        jobs: impl Iterator<Item = Job> + Send,
        run: impl Fn(Job) -> Result + Sync,
    ) -> Result {
        let failure = FirstFailure::default();
        self.for_each(threads, jobs, |job| failure.note(run(job)));
        failure.into_result()
    }

    /// [`for_rows`](Self::for_rows), for jobs that can fail.
    pub(crate) fn try_for_rows<Outputs: Send>(
        self,
        rows: usize,
        work_per_row: usize,
        claim: impl FnMut(Range<usize>) -> Outputs + Send,
        run: impl Fn(Range<usize>, Outputs) -> Result + Sync,
    ) -> Result {
        let failure = FirstFailure::default();
        self.for_rows(rows, work_per_row, claim, |range, outputs| {
            failure.note(run(range, outputs));
        });
        failure.into_result()
    }
}

/// The first error among the jobs of a call.
#[derive(Default)]
struct FirstFailure(OnceLock<Error>);

impl FirstFailure {
    #[inline]
    fn note(&self, outcome: Result) {
        if let Err(error) = outcome {
            self.0.get_or_init(|| error);
        }
    }

    #[inline]
    fn into_result(self) -> Result {
        self.0.into_inner().map_or(Ok(()), Err)
    }
}

/// Cuts `0..len` into ranges of `step`; the last may be shorter.
#[inline(always)]
pub(crate) fn spans(len: usize, step: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let step = step.max(1);
    (0..len.div_ceil(step)).map(move |index| index * step..len.min((index + 1) * step))
}
