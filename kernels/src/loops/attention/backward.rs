//! The gradients, from scores that are computed again.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::Attention;
use super::part::{Part, Visibility};
use super::tiles::{Dots, Matrix, as_panel};
use crate::error::{Result, invalid};
use crate::loops::view::{View, ViewMut};
use crate::loops::walk::within;
use crate::scratch::Scratch;
use crate::simd::attention::{KEYS, Row, SQUARE, Scores, transpose};
use crate::simd::dense::PairProduct;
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
            pairs: self.pair_product(cpu.level),
            saved,
            gradients: Mutex::new(gradients),
        };
        cpu.try_for_each(threads, jobs, |job| pass.run(&job))
    }
}

struct Pass<'a, 'g> {
    level: Level,
    pairs: Option<PairProduct>,
    saved: Saved<'a>,
    gradients: Mutex<[ViewMut<'g>; 3]>,
}

/// What a tile of queries brings to each tile of keys.
struct Queries<'a> {
    with_keys: Dots<'a>,
    with_values: Dots<'a>,
    queries: Matrix,
    grads: Matrix,
    statistics: Scratch<[f32; 2]>,
    means: Scratch<f32>,
}

impl Pass<'_, '_> {
    fn run(&self, job: &Job) -> Result {
        let call = job.part.call;
        let count = if job.for_keys { job.keys.len() } else { 0 };
        let [keys, values] =
            [call.key, call.value].map(|view| Matrix::padded(count, view.layout.sizes[3]));
        let mut of_keys = [keys?, values?];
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

    fn load(&self, part: Part, queries: &Range<usize>) -> Result<Queries<'_>> {
        let (level, count) = (self.level, queries.len() * part.group);
        let [query, grad, out] = [part.call.query, self.saved.grad, self.saved.out]
            .map(|view| part.of_queries(view, queries));
        let dots = |view: View| {
            let mut dots = Dots::new(level, self.pairs.as_ref(), count, view.layout.sizes[3])?;
            dots.set_rows([view]).map(|()| dots)
        };
        let widened = |view: View| {
            let mut matrix = Matrix::padded(count, view.layout.sizes[3])?;
            matrix.load(level, view).map(|()| matrix)
        };
        let (grads, outs) = (widened(grad)?, widened(out)?);
        let (mut statistics, mut means) = (Scratch::new(count)?, Scratch::new(count)?);
        for (index, row) in part.each_row(queries.clone()).enumerate() {
            statistics[index] = self.saved.statistics[part.row_number(row)];
            let only = index..index + 1;
            means[index] = dot(grads.rows(&only).data, outs.rows(&only).data);
        }
        Ok(Queries {
            with_keys: dots(query)?,
            with_values: dots(grad)?,
            queries: widened(query)?,
            grads,
            statistics,
            means,
        })
    }

    /// Writes the gradients of one tile of queries, and adds its terms to those of the keys and values.
    fn add_queries(&self, job: &Job, queries: &Range<usize>, of_keys: &mut [Matrix; 2]) -> Result {
        let (level, part, call) = (self.level, job.part, job.part.call);
        let mut tiles = part.key_tiles(queries.clone(), job.keys.clone()).peekable();
        if tiles.peek().is_none() && !job.for_queries {
            return Ok(());
        }
        let (count, width) = (queries.len() * part.group, call.key.layout.sizes[3]);
        let mut own = self.load(part, queries)?;
        let (mut of_queries, mut packed_keys) =
            (Matrix::padded(count, width)?, Matrix::padded(KEYS, width)?);
        let tile_of_rows = || Scratch::<Row>::new(count.next_multiple_of(SQUARE));
        let (mut weights, mut slopes, mut bias) =
            (tile_of_rows()?, tile_of_rows()?, tile_of_rows()?);
        let mut transposed = Matrix::padded(KEYS, count)?;
        for tile in tiles {
            let (rows, keys) = (part.rows(&tile[0], queries), &tile[1]);
            let bias = match part.bias(level, &tile, &mut bias) {
                Visibility::Hidden => continue,
                Visibility::Plain => None,
                Visibility::Biased => Some(&*bias),
            };
            (own.with_keys).multiply(
                part,
                [call.key],
                [&rows, keys],
                &mut weights[..rows.len()],
            )?;
            (own.with_values).multiply(
                part,
                [call.value],
                [&rows, keys],
                &mut slopes[..rows.len()],
            )?;
            part.drop_out(&tile, &mut slopes);
            let scores = Scores {
                products: &mut weights,
                scale: call.scale as f32,
                bias,
            };
            scores.differentiate(
                level,
                &own.statistics[rows.clone()],
                &own.means[rows.clone()],
                &mut slopes,
            );
            if job.for_queries {
                packed_keys.load_keys(level, part, call.key, keys)?;
                of_queries.add_product(
                    level,
                    &rows,
                    as_panel(&slopes),
                    packed_keys.rows(&(0..keys.len())),
                );
            }
            if job.for_keys {
                part.drop_out(&tile, &mut weights);
                let place = keys.start - job.keys.start..keys.end - job.keys.start;
                let factors = [(&slopes, &own.queries), (&weights, &own.grads)];
                for (sums, (left, right)) in of_keys.iter_mut().zip(factors) {
                    let (sizes, stride) = ([rows.len(), keys.len()], transposed.stride);
                    transpose(level, as_panel(left), sizes, &mut transposed.words, stride);
                    sums.add_product(
                        level,
                        &place,
                        transposed.rows(&(0..KEYS)),
                        right.rows(&rows),
                    );
                }
            }
        }
        if job.for_queries {
            self.write(0, &of_queries, part.query_place(queries))?;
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
