//! The gradients, from scores that are computed again.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::matrix::Matrix;
use super::part::{Part, Tile};
use super::strips::{Dots, StripBias, Strips, strips_of};
use super::{Attention, columns};
use crate::error::{Result, invalid};
use crate::loops::DType;
use crate::loops::view::{View, ViewMut};
use crate::loops::walk::within;
use crate::scratch::Scratch;
use crate::simd::attention::strip::{self, WIDEST};
use crate::simd::attention::{KEYS, SQUARE};
use crate::{Cpu, Level};

/// The keys of a job that finds only their own gradients.
const KEYS_OF_A_JOB: usize = 4 * KEYS;

/// What the gradients need of the forward pass.
#[derive(Clone, Copy, Debug)]
pub struct Saved<'a> {
    /// The result.
    pub out: View<'a>,
    /// Its gradient.
    pub grad: View<'a>,
    /// As [`Attention::run`] gives them. With `out`, they may be of more keys than this call has.
    pub statistics: &'a [[f32; 2]],
}

/// Some queries and keys of a part, and whose gradients are wanted.
struct Job<'a> {
    part: Part<'a>,
    queries: Range<usize>,
    keys: Range<usize>,
    for_queries: bool,
    for_keys: bool,
}

impl<'a> Job<'a> {
    /// One job for a whole part computes each score once. Many jobs compute it twice, and add the
    /// same terms in the same order.
    fn cut(part: Part<'a>, is_whole: bool) -> impl Iterator<Item = Self> {
        let job = move |queries, keys, for_queries, for_keys| Self {
            part,
            queries,
            keys,
            for_queries,
            for_keys,
        };
        let whole = is_whole.then(|| job(part.queries(), part.keys(), true, true));
        let of_keys = within(part.keys(), KEYS_OF_A_JOB)
            .map(move |keys| job(part.queries(), keys, false, true));
        let of_queries = (part.query_tiles(part.queries()))
            .map(move |queries| job(queries, part.keys(), true, false));
        whole
            .into_iter()
            .chain(of_keys.chain(of_queries).take_while(move |_| !is_whole))
    }
}

impl Attention<'_> {
    /// Writes the gradients of `query`, `key` and `value`, in the rows that a sequence has.
    pub fn backward(&self, cpu: Cpu, saved: Saved, gradients: [ViewMut; 3]) -> Result {
        self.check(saved.statistics.len())?;
        if self.pages.is_some() || self.rope.is_some() || self.sinks.is_some() {
            return invalid("pages", "have no gradients, nor do `rope` and `sinks`");
        }
        self.expect_like_query("out", saved.out, &self.out_shape())?;
        self.expect_like_query("grad", saved.grad, &self.out_shape())?;
        for (gradient, of) in gradients.iter().zip([self.query, self.key, self.value]) {
            gradient.expect_shape("gradients", of.shape())?;
        }
        let (work, largest) = Part::all(self).fold((0, 0), |(work, largest), part| {
            (part.work().saturating_add(work), part.work().max(largest))
        });
        let threads = cpu.threads_for(work);
        // Otherwise one part would keep the other threads waiting for longer than that saves.
        let is_whole = largest <= (work / threads).saturating_mul(3) / 2;
        let jobs = Part::all(self).flat_map(|part| Job::cut(part, is_whole));
        let pass = Pass {
            level: cpu.level,
            saved,
            gradients: Mutex::new(gradients),
        };
        cpu.try_for_each(threads, jobs, |job| pass.run(&job))
    }
}

struct Pass<'a, 'g> {
    level: Level,
    saved: Saved<'a>,
    gradients: Mutex<[ViewMut<'g>; 3]>,
}

/// What a tile of queries brings to each tile of keys.
struct Queries {
    with_keys: Dots,
    with_values: Dots,
    queries: Matrix,
    grads: Matrix,
    /// Each row's greatest score, the inverse of the sum of its weights, and the mean of its
    /// weights' gradients, by probability.
    statistics: [Scratch<f32>; 3],
}

impl Pass<'_, '_> {
    fn run(&self, job: &Job) -> Result {
        let call = job.part.call;
        let count = if job.for_keys { job.keys.len() } else { 0 };
        let mut of_keys = [
            Matrix::padded(count, columns(call.key))?,
            Matrix::padded(count, columns(call.value))?,
        ];
        for queries in job.part.query_tiles(job.queries.clone()) {
            self.add_queries(job, &queries, &mut of_keys)?;
        }
        for (which, sums) in (1..).zip(&of_keys).filter(|_| job.for_keys) {
            self.write(which, sums, job.part.key_place(&job.keys))?;
        }
        Ok(())
    }

    fn write(&self, which: usize, sums: &Matrix, place: [Range<usize>; 3]) -> Result {
        let mut gradients = self
            .gradients
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        sums.store(self.level, gradients[which].reborrow(), place)
    }

    fn load(&self, part: Part, queries: &Range<usize>) -> Result<Queries> {
        let level = self.level;
        let rows = part.rows_of(queries);
        let room = rows.len().next_multiple_of(WIDEST);
        let widened = |view| Matrix::of_queries(level, DType::F32, part, [view], queries, room);
        let grads = widened(self.saved.grad)?;
        let outs = widened(self.saved.out)?;
        let zeros = || Scratch::zeroed(room);
        let [mut peaks, mut inverses, mut means] = [zeros()?, zeros()?, zeros()?];
        for (index, row) in rows.enumerate() {
            let [peak, total] = self.saved.statistics[part.row_number(row)];
            peaks[index] = peak;
            inverses[index] = if total == 0.0 { 0.0 } else { 1.0 / total };
            let only = index..index + 1;
            means[index] = dot(grads.rows(&only).data, outs.rows(&only).data);
        }
        drop(outs);
        Ok(Queries {
            with_keys: Dots::new(level, part, [part.call.query], queries)?,
            with_values: Dots::new(level, part, [self.saved.grad], queries)?,
            queries: widened(part.call.query)?,
            grads,
            statistics: [peaks, inverses, means],
        })
    }

    /// Writes the gradients of one tile of queries, and adds its terms to those of the keys and values.
    fn add_queries(&self, job: &Job, queries: &Range<usize>, of_keys: &mut [Matrix; 2]) -> Result {
        let level = self.level;
        let part = job.part;
        let call = job.part.call;
        let rows = part.rows_of(queries);
        let mut tiles = part.key_tiles(rows.clone(), &job.keys).peekable();
        if tiles.peek().is_none() && !job.for_queries {
            return Ok(());
        }
        let width = strip::width(level);
        let mut own = self.load(part, queries)?;
        let mut of_queries = Strips::zeroed(level, rows.len(), columns(call.key))?;
        let mut keys = Matrix::padded(KEYS, columns(call.key))?;
        let mut bias = StripBias::new(level)?;
        // Of one strip, and then of all, with a row for each key.
        let mut weights = Scratch::new(KEYS * width)?;
        let mut slopes = Scratch::new(KEYS * width)?;
        let mut all_weights = Matrix::padded(KEYS, rows.len().next_multiple_of(width))?;
        let mut all_slopes = Matrix::padded(KEYS, all_weights.width)?;

        for tile in tiles {
            let places = 0..tile.keys.len();
            own.with_keys.load_keys(part, [call.key], &tile.keys)?;
            own.with_values.load_keys(part, [call.value], &tile.keys)?;
            if job.for_queries {
                keys.load_keys(level, DType::F32, part, [call.key], &tile.keys)?;
            }
            let mut is_seen = false;
            for (index, rows) in strips_of(&rows, width, &tile.rows) {
                let strip = Tile {
                    rows,
                    keys: tile.keys.clone(),
                };
                let len = places.len() * width;
                if let Some(scoring) = bias.scoring(part, &strip) {
                    is_seen = true;
                    own.with_keys.multiply(index, &places, &mut weights);
                    own.with_values.multiply(index, &places, &mut slopes);
                    let weights = &mut weights[..len];
                    let slopes = &mut slopes[..len];
                    part.drop_out(&strip, slopes, [1, width]);
                    let statistics = own.statistics.each_ref().map(|it| &it[index * width..]);
                    strip::differentiate(level, scoring, statistics, weights, slopes);
                    part.drop_out(&strip, weights, [1, width]);
                    if job.for_queries {
                        of_queries.add(index, &[1.0; WIDEST], keys.rows(&places), slopes);
                    }
                } else {
                    weights.fill(0.0);
                    slopes.fill(0.0);
                }
                if job.for_keys {
                    all_weights.set_strip(level, index * width, &weights[..len]);
                    all_slopes.set_strip(level, index * width, &slopes[..len]);
                }
            }
            if job.for_keys && is_seen {
                let seeing = tile.rows.start - rows.start..tile.rows.end - rows.start;
                let place = tile.keys.start - job.keys.start..tile.keys.end - job.keys.start;
                let factors = [(&all_slopes, &own.queries), (&all_weights, &own.grads)];
                for (sums, (left, right)) in of_keys.iter_mut().zip(factors) {
                    let left = left.columns_from(seeing.start);
                    sums.add_product(level, &place, left, right.rows(&seeing));
                }
            }
        }
        if job.for_queries {
            self.write(0, &of_queries.to_matrix()?, part.query_place(queries))?;
        }
        Ok(())
    }
}

/// Of two padded rows, in chains that the compiler can vectorise.
fn dot(first: &[f32], second: &[f32]) -> f32 {
    let mut chains = [0.0; SQUARE];
    let [first, second] = [first, second].map(|row| row.as_chunks::<SQUARE>().0);
    for (first, second) in first.iter().zip(second) {
        for (chain, (a, b)) in chains.iter_mut().zip(first.iter().zip(second)) {
            *chain += a * b;
        }
    }
    chains.iter().sum()
}
