//! Seeded values for sample tensors.

use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::op::{Fill, SampleInput};
use crate::tensor::{unravel_index, zeroed};
use crate::{DType, Device, Error, Result, Shape, Tensor};

/// A host tensor with the dtype and shape of `input`, and values that depend on nothing else but
/// `seed`. Unless the spec says otherwise, floats are normal and integers take any value.
pub(super) fn draw(input: &SampleInput, seed: u64) -> Result<Tensor> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream((input.index as u64) << 32 | input.position as u64);
    let SampleInput { dtype, shape, .. } = *input;
    let count = shape.numel();
    let mut bytes = zeroed(dtype.bytes_for(count))?;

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
            let rows = shape[shape.len() - 2];
            let columns = shape[shape.len() - 1];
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
                .flat_map(move |position| unravel_index(position, &within));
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn input(fill: Fill, dtype: DType, shape: &[usize]) -> SampleInput {
        SampleInput {
            position: 0,
            index: 0,
            dtype,
            shape: Shape::new(shape).unwrap(),
            fill: Some(fill),
        }
    }

    fn integers(fill: Fill, shape: &[usize], seed: u64) -> Vec<i64> {
        let drawn = draw(&input(fill, DType::I64, shape), seed);
        drawn.unwrap().to_vec().unwrap()
    }

    #[test]
    fn counts_have_their_sum_and_an_empty_group() {
        for seed in 0..20 {
            for (groups, sum) in [(1, 7), (2, 7), (3, 1000), (9, 4), (5, 0)] {
                let counts = integers(Fill::Counts(sum), &[groups], seed);
                assert_eq!(counts.iter().sum::<i64>(), sum);
                assert!(counts.iter().all(|&count| count >= 0), "{counts:?}");
                assert!(groups < 3 || counts.contains(&0), "{counts:?}");
            }
        }
    }

    #[test]
    fn distinct_numbers_are_below_their_bound_and_in_no_order() {
        let mut permutation = integers(Fill::Distinct(24, None), &[4, 6], 0);
        assert!(!permutation.is_sorted());
        permutation.sort_unstable();
        assert_eq!(permutation, Vec::from_iter(0..24));

        let padded = integers(Fill::Distinct(10, Some(-1)), &[8], 0);
        let (padding, indices): (Vec<i64>, Vec<i64>) = padded.iter().partition(|&&at| at == -1);
        assert!(!padding.is_empty() && indices.len() > padding.len());
        assert_eq!(BTreeSet::from_iter(&indices).len(), indices.len());
        assert!(indices.iter().all(|index| (0..10).contains(index)));
    }

    #[test]
    fn each_matrix_is_set_above_its_diagonal() {
        let matrix = [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]].concat();
        let mask = draw(&input(Fill::UpperTriangular, DType::Bool, &[2, 3, 4]), 0);
        assert_eq!(mask.unwrap().to_bytes().unwrap(), matrix.repeat(2));
    }

    #[test]
    fn packed_scales_are_the_bits_of_floats_in_the_low_half() {
        let packed = integers(Fill::PackedScales(-2.0, 3.0), &[64], 0);
        let unpack = |&bits: &i64| f32::from_bits(bits.try_into().unwrap());
        let scales: Vec<_> = packed.iter().map(unpack).collect();
        assert!(scales.iter().all(|scale| (-2.0..=3.0).contains(scale)));
        assert!(
            scales.iter().any(|&scale| scale < -1.0) && scales.iter().any(|&scale| scale > 2.0)
        );
    }

    #[test]
    fn a_fill_that_cannot_be_met_is_an_error() {
        for fill in [
            Fill::Counts(-1),
            Fill::Distinct(4, None),
            Fill::UpperTriangular,
        ] {
            let error = draw(&input(fill, DType::I64, &[5]), 0).unwrap_err();
            assert!(
                error.to_string().contains("cannot fill the shape [5]"),
                "{error}"
            );
        }
    }

    #[test]
    fn each_tensor_of_a_list_has_values_of_its_own() {
        let first = input(Fill::Normal(0.0, 1.0), DType::F32, &[4]);
        let bytes = [(0, 0), (0, 1), (1, 0)].map(|(position, index)| {
            let drawn = draw(
                &SampleInput {
                    position,
                    index,
                    ..first
                },
                0,
            );
            drawn.unwrap().to_bytes().unwrap()
        });
        assert_eq!(BTreeSet::from(bytes).len(), 3);
    }
}
