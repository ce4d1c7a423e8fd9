//! The forward pass, with an online softmax.

use std::sync::{Mutex, PoisonError};

use super::matrix::Matrix;
use super::part::Part;
use super::{Attention, in_place, strips};
use crate::Cpu;
use crate::error::Result;
use crate::loops::view::ViewMut;
use crate::scratch::Scratch;

impl Attention<'_> {
    /// Writes the rows of each sequence in `out`, which is like `query` with the columns of `value`.
    ///
    /// `statistics` has an entry for each `[batch, token, head]`. Those of the sequences get the
    /// row's greatest score, and the sum of `exp(score - greatest)`. A row that sees no key is 0,
    /// with [`NO_KEYS`](super::NO_KEYS).
    pub fn run(&self, cpu: Cpu, out: ViewMut, statistics: &mut [[f32; 2]]) -> Result {
        self.check(statistics.len())?;
        out.expect_shape("out", &self.out_shape())?;
        let work = Part::all(self).fold(0, |work, part| part.work().saturating_add(work));
        let threads = cpu.threads_for(work);
        let key_heads = self.heads()[1];
        let jobs = Part::all(self).flat_map(|part| {
            let together =
                in_place::heads_together(part, self.sequences.len() * key_heads, threads);
            let heads = part.key_head..key_heads.min(part.key_head + together);
            let is_first = part.key_head.is_multiple_of(together);
            let tiles = part
                .query_tiles(part.queries())
                .take_while(move |_| is_first);
            tiles.map(move |queries| (part, heads.clone(), queries))
        });
        let outputs = Mutex::new((out, statistics));
        cpu.try_for_each(threads, jobs, |(part, heads, queries)| {
            let finish = |part: Part, mut sums: Matrix, mut found: Scratch<[f32; 2]>| {
                let rows = part.rows_of(&queries);
                for (index, row) in rows.clone().enumerate() {
                    let [_, head] = part.query_and_head(row);
                    let sink = self.sinks.map(|sinks| sinks.at(&[head]) as f32);
                    normalize(sums.rows_mut(&(index..index + 1)), &mut found[index], sink);
                }
                let (out, statistics) =
                    &mut *outputs.lock().unwrap_or_else(PoisonError::into_inner);
                for (row, &found) in rows.zip(&*found) {
                    statistics[part.row_number(row)] = found;
                }
                sums.store(cpu.level, out.reborrow(), part.query_place(&queries))
            };
            if in_place::suits(part, &queries) {
                let parts: Vec<_> = heads.map(|head| part.with_key_head(head)).collect();
                return in_place::attend(cpu.level, &parts, &queries, finish);
            }
            let (sums, found) = strips::attend(cpu.level, part, &queries)?;
            finish(part, sums, found)
        })
    }
}

fn normalize(sums: &mut [f32], [peak, total]: &mut [f32; 2], sink: Option<f32>) {
    if *total == 0.0 {
        return sums.fill(0.0);
    }
    let mut factor = 1.0;
    if let Some(sink) = sink {
        let greatest = peak.max(sink);
        factor = libm::expf(*peak - greatest);
        *total = *total * factor + libm::expf(sink - greatest);
        *peak = greatest;
    }
    factor /= *total;
    sums.iter_mut().for_each(|sum| *sum *= factor);
}
