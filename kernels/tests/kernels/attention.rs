//! What the samples of the attention operators cannot show.

use ascend_ops_kernels::loops::{
    Attention, DType, NO_KEYS, Saved, Sequence, View, ViewMut, Window,
};
use ascend_ops_kernels::{Cpu, Result, Serial};
use bytemuck::{cast_slice, cast_slice_mut};
use rand::Rng;

use crate::{cpus, random};

const WIDTH: usize = 24;

fn heads(values: &[f32], count: usize) -> View<'_> {
    let shape = [1, values.len() / (count * WIDTH), count, WIDTH];
    View::packed(DType::F32, &shape, cast_slice(values)).unwrap()
}

fn like<'a>(view: View, values: &'a mut [f32]) -> ViewMut<'a> {
    ViewMut::packed(DType::F32, view.shape(), cast_slice_mut(values)).unwrap()
}

fn noise(rows: usize) -> Vec<f32> {
    random(rows * WIDTH, |random| random.random_range(-1.0..1.0))
}

/// One sequence, whose keys are its values.
fn plain<'a>(query: View<'a>, key: View<'a>) -> Attention<'a> {
    Attention {
        query,
        key,
        value: key,
        rope: None,
        sequences: vec![Sequence {
            batch: 0,
            queries: 0..query.shape()[1],
            keys: 0..key.shape()[1],
        }],
        pages: None,
        scale: 0.5,
        window: Window::ALL,
        mask: None,
        bias: None,
        sinks: None,
        dropout: None,
    }
}

fn forward(cpu: Cpu, attention: &Attention) -> Result<(Vec<f32>, Vec<[f32; 2]>)> {
    let mut out = vec![0.0; attention.query.numel()];
    let mut statistics = vec![NO_KEYS; out.len() / WIDTH];
    attention.run(cpu, like(attention.query, &mut out), &mut statistics)?;
    Ok((out, statistics))
}

/// The result, which also serves as its own gradient, and then the three gradients.
fn both_passes(cpu: Cpu, attention: &Attention) -> Vec<Vec<f32>> {
    let (out, statistics) = forward(cpu, attention).unwrap();
    let view = heads(&out, attention.query.shape()[2]);
    let saved = Saved {
        out: view,
        grad: view,
        statistics: &statistics,
    };
    let inputs = [attention.query, attention.key, attention.value];
    let [mut dq, mut dk, mut dv] = inputs.map(|input| vec![f32::NAN; input.numel()]);
    let gradients = [
        like(inputs[0], &mut dq),
        like(inputs[1], &mut dk),
        like(inputs[2], &mut dv),
    ];
    attention.backward(cpu, saved, gradients).unwrap();
    vec![out, dq, dk, dv]
}

/// What [`both_passes`] gives for causal attention with one key head, by the formulas in f64.
fn by_formulas(queries: &[f32], keys: &[f32], group: usize) -> [Vec<f64>; 4] {
    let row = |values: &[f32], at: usize| -> [f64; WIDTH] {
        std::array::from_fn(|column| values[at * WIDTH + column].into())
    };
    let dot = |a: [f64; WIDTH], b: [f64; WIDTH]| -> f64 { (0..WIDTH).map(|i| a[i] * b[i]).sum() };
    let add = |sums: &mut [f64], at: usize, factor: f64, values: [f64; WIDTH]| {
        (0..WIDTH).for_each(|i| sums[at * WIDTH + i] += factor * values[i]);
    };
    let [mut out, mut dq, mut dk, mut dv] =
        [queries, queries, keys, keys].map(|like| vec![0.0; like.len()]);
    let rows = queries.len() / WIDTH;
    for at in 0..rows {
        let query = row(queries, at);
        let seen = keys.len() / WIDTH - (rows - 1 - at) / group;
        let weight = |key| (0.5 * dot(query, row(keys, key))).exp();
        let weights: Vec<_> = (0..seen).map(weight).collect();
        let total: f64 = weights.iter().sum();
        for (key, weight) in weights.iter().enumerate() {
            add(&mut out, at, weight / total, row(keys, key));
        }
        let grad = std::array::from_fn(|column| out[at * WIDTH + column]);
        for (key, weight) in weights.iter().enumerate() {
            let slope = 0.5 * weight / total * (dot(grad, row(keys, key)) - dot(grad, grad));
            add(&mut dq, at, slope, row(keys, key));
            add(&mut dk, key, slope, query);
            add(&mut dv, key, weight / total, grad);
        }
    }
    [out, dq, dk, dv]
}

/// The numbers of rows are around those of a register tile, of a strip and of a job.
#[test]
fn every_number_of_rows_agrees_with_the_formulas() {
    let keys = noise(131);
    for (tokens, group) in [
        (1, 1),
        (2, 1),
        (1, 3),
        (1, 8),
        (3, 5),
        (17, 1),
        (7, 7),
        (101, 3),
    ] {
        let queries = noise(tokens * group);
        let attention = Attention {
            window: Window {
                after: 0,
                from_end: true,
                ..Window::ALL
            },
            ..plain(heads(&queries, group), heads(&keys, 1))
        };
        let expected = by_formulas(&queries, &keys, group).concat();
        for cpu in cpus() {
            for (actual, expected) in both_passes(cpu, &attention)
                .concat()
                .into_iter()
                .zip(&expected)
            {
                let error = (f64::from(actual) - expected).abs();
                assert!(error < 1e-5, "{tokens} x {group}, {}: {error}", cpu.level);
            }
        }
    }
}

/// With one key head, three threads get the gradients as many jobs, and one thread as a single job.
#[test]
fn results_do_not_depend_on_the_threads() {
    let queries = noise(4 * 90);
    let keys = noise(300);
    let attention = Attention {
        window: Window {
            before: 230,
            after: 0,
            from_end: true,
        },
        ..plain(heads(&queries, 4), heads(&keys, 1))
    };
    for cpu in cpus() {
        let alone = both_passes(
            Cpu {
                parallel: &Serial,
                ..cpu
            },
            &attention,
        );
        assert!(alone == both_passes(cpu, &attention), "{}", cpu.level);
    }
}

/// One thread takes four key heads through the cache together, and three threads take them singly.
#[test]
fn decoding_does_not_depend_on_the_heads_that_go_together() {
    let queries = noise(2 * 7);
    let keys = noise(450 * 7);
    let attention = plain(heads(&queries, 2 * 7), heads(&keys, 7));
    for cpu in cpus() {
        let parallel = &Serial;
        let alone = forward(Cpu { parallel, ..cpu }, &attention).unwrap();
        assert!(alone == forward(cpu, &attention).unwrap(), "{}", cpu.level);
    }
}

#[test]
fn a_nan_key_spoils_only_the_rows_that_see_it() {
    let values = noise(70);
    let mut keys = noise(70);
    keys[68 * WIDTH] = f32::NAN;
    // Few rows and many take different ways.
    for (cpu, count) in cpus().flat_map(|cpu| [(cpu, 3), (cpu, 20)]) {
        let queries = noise(count);
        let attention = Attention {
            value: heads(&values, 1),
            window: Window {
                after: 0,
                from_end: true,
                ..Window::ALL
            },
            ..plain(heads(&queries, 1), heads(&keys, 1))
        };
        let (out, _) = forward(cpu, &attention).unwrap();
        let (sound, spoilt) = out.split_at((count - 2) * WIDTH);
        assert!(sound.iter().all(|x| x.is_finite()) && spoilt.iter().all(|x| x.is_nan()));
    }
}

#[test]
fn a_far_greater_score_in_a_later_tile_takes_all_the_weight() {
    let mut keys = noise(200);
    keys[150 * WIDTH..][..WIDTH].fill(1e4);
    for (cpu, count) in cpus().flat_map(|cpu| [(cpu, 1), (cpu, 20)]) {
        let queries = vec![1.0; count * WIDTH];
        let (out, statistics) = forward(cpu, &plain(heads(&queries, 1), heads(&keys, 1))).unwrap();
        assert_eq!(out, vec![1e4; count * WIDTH]);
        assert_eq!(statistics, vec![[12e4, 1.0]; count]);
    }
}

#[test]
fn what_lies_outside_a_tensor_is_refused() {
    let values = noise(4);
    let table = [0, 1];
    let sound = plain(heads(&values, 1), heads(&values, 1));
    let pages = View::packed(DType::I32, &[1, 2], cast_slice::<i32, _>(&table)).ok();
    let mask = View::packed(DType::U8, &[1, 1, 4, 3], &[0; 12][..]).ok();
    let sequences = vec![Sequence {
        batch: 0,
        queries: 0..4,
        keys: 0..5,
    }];
    for (attention, says) in [
        (
            Attention {
                sequences: sequences.clone(),
                ..sound.clone()
            },
            "0..5 is not within",
        ),
        (
            Attention {
                sequences,
                pages,
                ..sound.clone()
            },
            "`pages` must name 2 of the 1 blocks",
        ),
        (Attention { mask, ..sound }, "must cover [1, 1, 4, 4]"),
    ] {
        let error = forward(Cpu::new(&Serial).unwrap(), &attention).unwrap_err();
        assert!(error.to_string().contains(says), "{error}");
    }
}
