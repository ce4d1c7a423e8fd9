//! The choice of experts and of tokens, against sorting. Their fast paths depend on the values.

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{DType, Gating, View, ViewMut, Weighting, top_k_top_p};
use bytemuck::{cast_slice, cast_slice_mut};
use rand::Rng;

use crate::{cpus, random};

/// The places of `values`, from the greatest on, with NaN first and equals in order.
fn ranking(values: &[f64]) -> Vec<usize> {
    let mut places: Vec<_> = (0..values.len()).collect();
    places.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    places
}

/// The chosen experts of one token, and all its sigmoids.
fn gate(cpu: Cpu, logits: &[f64], k: usize) -> (Vec<i64>, Vec<f64>) {
    let gating = Gating {
        logits: View::packed(DType::F64, &[1, logits.len()], cast_slice(logits)).unwrap(),
        bias: None,
        grouping: None,
        weighting: Weighting {
            sigmoid: true,
            epsilon: None,
            scale: 1.0,
        },
    };
    fn row<T: bytemuck::Pod>(dtype: DType, values: &mut [T]) -> ViewMut<'_> {
        ViewMut::packed(dtype, &[1, values.len()], cast_slice_mut(values)).unwrap()
    }
    let mut weights = vec![0.0; k];
    let mut experts = vec![0; k];
    let mut sigmoids = vec![0.0; logits.len()];
    let saved = Some(row(DType::F64, &mut sigmoids));
    let outputs = (row(DType::F64, &mut weights), row(DType::I64, &mut experts));
    gating.run(cpu, outputs.0, outputs.1, saved).unwrap();
    (experts, sigmoids)
}

#[test]
fn experts_come_in_the_order_of_a_stable_sort() {
    for cpu in cpus() {
        for (count, distinct) in [(5, 3), (16, 9), (37, 500), (128, 40), (128, 2), (333, 900)] {
            let mut logits = random(count, |rng| f64::from(rng.random_range(0..distinct)) / 64.0);
            for has_nan in [false, true] {
                if has_nan {
                    logits[count - 2] = f64::NAN;
                }
                for k in [1, 2, 8, 16, 17].map(|k| k.min(count)) {
                    let expected = ranking(&logits).into_iter().take(k).map(|at| at as i64);
                    let (experts, _) = gate(cpu, &logits, k);
                    assert!(
                        experts.into_iter().eq(expected),
                        "{k} of {count}, {}",
                        cpu.level
                    );
                }
            }
        }
    }
}

#[test]
fn sigmoids_have_the_precision_of_f64_over_its_whole_range() {
    let mut logits = random(3001, |rng| rng.random_range(-700.0..40.0));
    logits.extend([
        0.0,
        745.0,
        800.0,
        -710.0,
        -1e300,
        f64::INFINITY,
        f64::NEG_INFINITY,
    ]);
    for cpu in cpus() {
        for (logit, actual) in logits.iter().zip(gate(cpu, &logits, 1).1) {
            let expected = 1.0 / (1.0 + (-logit).exp());
            let error = (actual - expected).abs();
            assert!(
                error <= 4.0 * f64::EPSILON * expected,
                "{logit}, {}",
                cpu.level
            );
        }
    }
}

fn filter(cpu: Cpu, logits: &[f32], k: i32, p: Option<f64>) -> Vec<f32> {
    let shape = [1, logits.len()];
    let mut out = vec![0.0; logits.len()];
    let from = View::packed(DType::F32, &shape, cast_slice(logits)).unwrap();
    let to = ViewMut::packed(DType::F32, &shape, cast_slice_mut(&mut out)).unwrap();
    top_k_top_p(
        cpu,
        from,
        Some(&[k]),
        p.as_ref().map(std::slice::from_ref),
        to,
    )
    .unwrap();
    out
}

fn filter_by_sorting(logits: &[f32], k: i32, p: Option<f64>) -> Vec<f32> {
    let mut rising: Vec<_> = (0..logits.len()).collect();
    rising.sort_by(|&a, &b| logits[a].total_cmp(&logits[b]));
    let mut out = logits.to_vec();
    if k > 0 {
        let least = logits[rising[logits.len() - k as usize]];
        out.iter_mut()
            .filter(|x| **x < least)
            .for_each(|x| *x = f32::NEG_INFINITY);
    }
    if let Some(p) = p {
        let weights: Vec<_> = out.iter().map(|&x| f64::from(x).exp()).collect();
        let mut droppable = (1.0 - p) * weights.iter().sum::<f64>();
        for &at in &rising[..logits.len() - 1] {
            droppable -= weights[at];
            if droppable >= 0.0 {
                out[at] = f32::NEG_INFINITY;
            }
        }
    }
    out
}

#[test]
fn a_long_row_is_filtered_as_by_sorting() {
    let plain = random(3001, |rng| rng.random_range(-300..300) as f32 / 16.0);
    let mut masked = plain.clone();
    masked[20..].fill(f32::NEG_INFINITY);
    let mut with_nans = plain.clone();
    with_nans
        .iter_mut()
        .step_by(256)
        .for_each(|x| *x = f32::NAN);
    let bits = |values: Vec<f32>| values.into_iter().map(f32::to_bits).collect::<Vec<_>>();
    for (name, logits) in [("plain", plain), ("masked", masked), ("NaNs", with_nans)] {
        for k in [0, 1, 7, 50, 300, 2000] {
            for p in [
                None,
                Some(0.0),
                Some(0.31),
                Some(0.9),
                Some(0.99999),
                Some(1.0),
            ] {
                let expected = bits(filter_by_sorting(&logits, k, p));
                for cpu in cpus() {
                    let agrees = bits(filter(cpu, &logits, k, p)) == expected;
                    assert!(agrees, "{name}, k {k}, p {p:?}, {}", cpu.level);
                }
            }
        }
    }
}
