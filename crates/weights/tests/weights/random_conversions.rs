//! Random chains of steps over random shardings of both sides. Every reference element has a value
//! of its own, so the model's values say where each came from.

use std::collections::BTreeSet;

use ascend_ops_weights::{Holder, Kind, Report, Verdict};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::dense::{Dense, indices};
use crate::support::{Sides, row, shard};

const CASES: u64 = 600;

/// Offsets and lengths.
type Piece = (Vec<u64>, Vec<u64>);

struct Case {
    sides: Sides,
    sources: [(&'static str, Dense); 2],
    conversions: String,
    model: Dense,
    pieces: Vec<Piece>,
    random: ChaCha8Rng,
}

/// Cuts a piece into smaller ones, along any dimensions.
fn cut(random: &mut ChaCha8Rng, (offsets, lengths): Piece, depth: u32) -> Vec<Piece> {
    let dim = random.random_range(0..lengths.len());
    if depth == 0 || lengths[dim] < 2 {
        return vec![(offsets, lengths)];
    }
    let at = random.random_range(1..lengths[dim]);
    let mut low = (offsets.clone(), lengths.clone());
    let mut high = (offsets, lengths);
    low.1[dim] = at;
    high.0[dim] += at;
    high.1[dim] -= at;
    [cut(random, low, depth - 1), cut(random, high, depth - 1)].concat()
}

fn random_step(random: &mut ChaCha8Rng, tensor: &Dense) -> (String, Dense) {
    let ndim = tensor.shape.len();
    let dim = random.random_range(0..ndim);
    let length = tensor.shape[dim];
    match random.random_range(0..9) {
        0..3 => {
            let mut order: Vec<usize> = (0..ndim).collect();
            order.shuffle(random);
            (format!("permute: {order:?}"), tensor.permute(&order))
        }
        3..6 => {
            let mut rest = tensor.values.len() as u64;
            let mut shape = vec![];
            for _ in 0..random.random_range(0..4) {
                let factor = (1..=rest)
                    .filter(|&factor| rest.is_multiple_of(factor))
                    .choose(random)
                    .unwrap();
                shape.push(factor);
                rest /= factor;
            }
            let step = format!(
                "reshape: [{}-1]",
                shape.iter().map(|n| format!("{n}, ")).collect::<String>()
            );
            shape.push(rest);
            (step, tensor.reshape(&shape))
        }
        6 => {
            let start = random.random_range(0..=length / 3);
            let step = random.random_range(1..4);
            let stop = length - random.random_range(0..=length / 3);
            (
                format!("slice: {{dim: {dim}, start: {start}, stop: {stop}, step: {step}}}"),
                tensor.slice(dim, start, stop, step),
            )
        }
        7 => {
            let before = random.random_range(0..2);
            let after = random.random_range(0..2);
            (
                format!("pad: {{dim: {dim}, before: {before}, after: {after}}}"),
                tensor.pad(dim, before, after),
            )
        }
        _ => {
            let at = random.random_range(0..length);
            let other = random.random_range(0..ndim);
            let low = tensor.slice(dim, 0, at, 1);
            let high = tensor.slice(dim, at, length, 1);
            let other = if 2 * at == length { other } else { dim };
            (
                format!(
                    "split: {{dim: {dim}, sizes: [{at}, {}]}}, concat: {other}",
                    length - at
                ),
                low.concat(&high, other),
            )
        }
    }
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let shape: Vec<u64> = (0..random.random_range(1..4))
            .map(|_| random.random_range(1..9))
            .collect();
        let sources = [
            ("a", Dense::counting(&shape, 1)),
            ("b", Dense::counting(&shape, 1001)),
        ];
        let sides = Sides::new();
        for (name, tensor) in &sources {
            let depth = random.random_range(0..3);
            for (n, (offsets, lengths)) in
                cut(&mut random, (vec![0; shape.len()], shape.clone()), depth)
                    .iter()
                    .enumerate()
            {
                sides.save(
                    &format!("reference/{name}{n}"),
                    &[shard(name, tensor, offsets, lengths)],
                );
            }
        }

        let dim = random.random_range(0..shape.len());
        let mut layer = shape.clone();
        let join = if random.random() {
            "concat"
        } else {
            layer.insert(dim, 1);
            "stack"
        };
        let mut steps = vec![format!("{join}: {dim}")];
        let mut model = sources[0]
            .1
            .reshape(&layer)
            .concat(&sources[1].1.reshape(&layer), dim);
        for _ in 0..random.random_range(0..7) {
            let (step, next) = random_step(&mut random, &model);
            steps.push(step);
            model = next;
        }
        let conversions = format!(
            "rules: [{{from: [a, b], to: w, steps: [{}]}}]",
            steps.join(", ")
        );
        let pieces = cut(
            &mut random,
            (vec![0; model.shape.len()], model.shape.clone()),
            3,
        );
        Self {
            sides,
            sources,
            conversions,
            model,
            pieces,
            random,
        }
    }

    fn verify(&self) -> Report {
        for (n, (offsets, lengths)) in self.pieces.iter().enumerate() {
            self.sides.save(
                &format!("model/{n}"),
                &[shard("w", &self.model, offsets, lengths)],
            );
        }
        self.sides.verify(&self.conversions)
    }

    fn assert_coverage(&self, report: &Report) {
        let held: Vec<f32> = self
            .pieces
            .iter()
            .flat_map(|(at, lengths)| self.model.crop(at, lengths).values)
            .collect();
        let present: BTreeSet<u32> = held.iter().map(|&value| value as u32).collect();
        let context = &self.conversions;
        for (name, tensor) in &self.sources {
            let mut missing = indices(&tensor.shape);
            missing.retain(|index| !present.contains(&(tensor.at(index) as u32)));
            let row = row(report, name);
            assert_eq!(
                row.coverage.total - row.coverage.covered,
                missing.len() as u64,
                "{context}"
            );
            assert_eq!(
                row.coverage.first_missing.as_ref(),
                missing.first(),
                "{context}"
            );
            assert_eq!(
                row.result,
                if missing.is_empty() {
                    Verdict::Exact
                } else {
                    Verdict::Incomplete
                },
                "{context}"
            );
        }
        let padding = report.tensors.iter().find(|row| row.kind == Kind::Padding);
        let zeros = held.iter().filter(|&&value| value == 0.0).count() as u64;
        assert_eq!(
            padding.map_or((0, 0), |row| (row.counts.elements, row.coverage.covered)),
            (zeros, zeros),
            "{context}"
        );
        assert_eq!(
            report.summary.counts.elements,
            held.len() as u64,
            "{context}"
        );
        assert_eq!(
            report.summary.model_elements_covered,
            held.len() as u64,
            "{context}"
        );
        assert_eq!(
            report.summary.counts.exact_reference_mismatches, 0,
            "{context}"
        );
    }
}

#[test]
fn a_faithful_model_matches_and_covers_what_it_holds() {
    let mut passed = 0;
    for seed in 0..CASES {
        let case = Case::new(seed);
        let report = case.verify();
        case.assert_coverage(&report);
        passed += u64::from(report.passed);
    }
    // The others slice part of the reference away.
    assert!(passed > CASES / 2);
}

#[test]
fn a_missing_shard_is_counted_and_located() {
    for seed in CASES..2 * CASES {
        let mut case = Case::new(seed);
        if case.pieces.len() > 1 {
            case.pieces
                .remove(case.random.random_range(0..case.pieces.len()));
            let report = case.verify();
            case.assert_coverage(&report);
            assert!(!report.passed);
        }
    }
}

#[test]
fn one_wrong_element_is_located_on_both_sides() {
    for seed in 2 * CASES..3 * CASES {
        let mut case = Case::new(seed);
        let index = indices(&case.model.shape)
            .choose(&mut case.random)
            .unwrap()
            .clone();
        let flat = case.model.flat(&index);
        let original = std::mem::replace(&mut case.model.values[flat], -5.0);
        let report = case.verify();

        let origin = case.sources.iter().find_map(|(name, tensor)| {
            Some((
                *name,
                indices(&tensor.shape)
                    .into_iter()
                    .find(|at| tensor.at(at) == original)?,
            ))
        });
        let holds = |(offsets, lengths): &Piece| {
            (0..index.len()).all(|d| (offsets[d]..offsets[d] + lengths[d]).contains(&index[d]))
        };
        let file = format!(
            "{}.safetensors",
            case.pieces.iter().position(holds).unwrap()
        );
        let row = &report.tensors[0];
        let context = &case.conversions;
        assert_eq!(
            (row.result, report.summary.counts.load_dtype_mismatches),
            (Verdict::Mismatch, 1),
            "{context}"
        );
        assert_eq!(
            row.name,
            origin.as_ref().map_or("w", |origin| origin.0),
            "{context}"
        );
        let first = row.first_difference.as_ref().unwrap();
        assert_eq!(
            first.reference_index,
            origin.map(|origin| origin.1),
            "{context}"
        );
        assert_eq!(
            (&first.model_index, &first.holder),
            (&index, &Holder::File(file)),
            "{context}"
        );
        assert_eq!(
            (first.expected.parse(), first.actual.as_str()),
            (Ok(original), "-5.0"),
            "{context}"
        );
    }
}
