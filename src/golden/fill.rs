//! Seeded values for sample tensors.

use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::op::{Fill, SampleInput};
use crate::{DType, Device, Error, Result, Shape, Tensor};

/// A host tensor with the dtype and shape of `input`, and values that depend on nothing else but
/// `seed`. Unless the spec says otherwise, floats are normal and integers take any value.
pub(super) fn draw(input: &SampleInput, seed: u64) -> Result<Tensor> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream((input.index as u64) << 32 | input.position as u64);
    let SampleInput { dtype, shape, .. } = *input;
    let (count, length) = (shape.numel(), dtype.bytes_for(shape.numel()));
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length)
        .map_err(|_| Error::OutOfMemory {
            device: "the host".into(),
            bytes: length,
            source: None,
        })?;
    bytes.resize(length, 0);

    // A complex number is drawn as two floats.
    let (part, parts) = match dtype {
        DType::Complex64 if input.fill.is_none() => (DType::F32, 2 * count),
        DType::Complex128 if input.fill.is_none() => (DType::F64, 2 * count),
        _ => (dtype, count),
    };
    let usual = match part {
        DType::Bool => Some(Fill::Integers(0, 1)),
        _ => part.is_float().then_some(Fill::Normal(0.0, 1.0)),
    };
    match input.fill.or(usual) {
        None => random.fill_bytes(&mut bytes),
        Some(fill) => {
            for (index, value) in (0..parts).zip(values(fill, &shape, &mut random)?) {
                part.encode(value, &mut bytes, index);
            }
        }
    }
    Tensor::from_bytes(&Device::cpu(), dtype, &shape, &bytes)
}

fn values<'a>(
    fill: Fill,
    shape: &Shape,
    random: &'a mut ChaCha8Rng,
) -> Result<Box<dyn Iterator<Item = f64> + 'a>> {
    use std::iter::repeat_with;
    let impossible = || Error::InvalidLayout {
        operation: "drawing a sample",
        reason: format!("{fill:?} cannot fill the shape {shape}"),
    };
    Ok(match fill {
        _ if shape.numel() == 0 => Box::new(std::iter::empty()),
        Fill::Normal(mean, deviation) => Box::new(repeat_with(move || {
            mean + deviation * random.sample::<f64, _>(StandardNormal)
        })),
        Fill::Uniform(low, high) => Box::new(repeat_with(move || {
            low + (high - low) * random.random::<f64>()
        })),
        Fill::Integers(low, high) if low <= high => {
            Box::new(repeat_with(move || random.random_range(low..=high) as f64))
        }
        Fill::Ends(last) if last >= 0 => {
            let ends = ends(shape.numel(), last, random);
            Box::new(ends.into_iter().map(|end| end as f64))
        }
        Fill::Counts(sum) if sum >= 0 => {
            let mut ends = ends(shape.numel(), sum, random);
            // An empty group is what kernels get wrong, and chance seldom makes one.
            if let [first, second, _, ..] = &mut ends[..] {
                *second = *first;
            }
            let mut start = 0;
            let count = move |end| (end - std::mem::replace(&mut start, end)) as f64;
            Box::new(ends.into_iter().map(count))
        }
        Fill::Distinct(below, sentinel) if below >= shape.numel() as i64 => {
            let drawn = rand::seq::index::sample(random, below as usize, shape.numel());
            Box::new(
                drawn
                    .into_iter()
                    .enumerate()
                    .map(move |(at, index)| match sentinel {
                        Some(sentinel) if at % 4 == 1 => sentinel as f64,
                        _ => index as f64,
                    }),
            )
        }
        Fill::UpperTriangular if shape.len() >= 2 => {
            let (rows, columns) = (shape[shape.len() - 2], shape[shape.len() - 1]);
            Box::new((0..).map(move |at| f64::from(at % columns > at / columns % rows)))
        }
        Fill::PackedScales(low, high) => Box::new(repeat_with(move || {
            let scale = (low + (high - low) * random.random::<f64>()) as f32;
            f64::from(scale.to_bits())
        })),
        Fill::Positions(within)
            if shape.last() == Some(&within.len())
                && shape.numel() / within.len() <= within.numel() =>
        {
            let positions =
                rand::seq::index::sample(random, within.numel(), shape.numel() / within.len());
            let coordinates = positions
                .into_iter()
                .flat_map(move |position| super::tally::index_of(position, &within));
            Box::new(coordinates.map(|coordinate| coordinate as f64))
        }
        _ => return Err(impossible()),
    })
}

/// Where each of `count` groups ends, the last one at `last`.
fn ends(count: usize, last: i64, random: &mut ChaCha8Rng) -> Vec<i64> {
    let inner = (1..count).map(|_| random.random_range(0..=last));
    let mut ends: Vec<_> = inner.chain([last]).collect();
    ends.sort_unstable();
    ends
}
