//! Histograms, and draws from them.

use std::iter;

use rand::Rng;
use rand_distr::Exp1;

use super::random::generator;
use crate::op::Number::{self, Int};
use crate::reference::size_from_end;
use crate::tensor::CollectFallibly;
use crate::{Result, aten};

pub(crate) fn histc(mut call: aten::histc::Call<'_>) -> Result<()> {
    let values = (0..call.self_.numel()).map(|index| call.self_.number(index));
    let finite = values.filter(|value| value.float().is_finite());
    let [mut low, mut high] =
        [call.min, call.max].map(|end| Number::from(end).cast(call.self_.dtype()));
    if low == high {
        low = finite.clone().reduce(Number::min).unwrap_or(low);
        high = finite.clone().reduce(Number::max).unwrap_or(high);
    }
    if low == high {
        low = low - Int(1);
        high = high + Int(1);
    }
    let bins = call.out.numel();
    let mut counts = iter::repeat_n(0_usize, bins).collect_or_fail()?;
    for value in finite.filter(|value| (low..=high).contains(value)) {
        let scaled = (value - low) * bins.into();
        let bin = scaled.combine(high - low, |a, b| a / b, |a, b| a / b).int();
        // The last bin includes its upper end.
        counts[(bin as usize).min(bins - 1)] += 1;
    }
    for (bin, count) in counts.into_iter().enumerate() {
        call.out.set_number(bin, count.into());
    }
    Ok(())
}

pub(crate) fn multinomial(call: aten::multinomial::Call<'_>) -> Result<()> {
    let mut generator = generator(call.seed, call.offset);
    let classes = size_from_end(call.self_.shape(), 1);
    let rows = call.out.into_slice().chunks_mut(call.num_samples as usize);
    for (row, drawn) in rows.enumerate() {
        let mut weights = call.self_.row(row, classes);
        weights
            .iter_mut()
            .for_each(|weight| *weight = weight.max(0.0));
        if call.replacement || drawn.len() == 1 {
            draw_with_replacement(&mut generator, weights, drawn);
        } else {
            draw_without_replacement(&mut generator, weights, drawn)?;
        }
    }
    Ok(())
}

fn draw_with_replacement(generator: &mut impl Rng, mut weights: Vec<f64>, drawn: &mut [i64]) {
    let mut total = 0.0;
    for weight in &mut weights {
        total += *weight;
        *weight = total;
    }
    for index in drawn {
        // Above 0, so that it never falls on a weight of 0.
        let point = (1.0 - generator.random::<f64>()) * total;
        *index = weights.partition_point(|&end| end < point) as i64;
    }
}

/// Each class arrives after an exponential time whose rate is its weight. The first to come are drawn.
fn draw_without_replacement(
    generator: &mut impl Rng,
    weights: Vec<f64>,
    drawn: &mut [i64],
) -> Result<()> {
    let times = weights
        .iter()
        .map(|weight| generator.sample::<f64, _>(Exp1) / weight.abs());
    let mut arrivals = times.enumerate().collect_or_fail()?;
    arrivals.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
    for (index, (class, _)) in drawn.iter_mut().zip(arrivals) {
        *index = class as i64;
    }
    Ok(())
}
