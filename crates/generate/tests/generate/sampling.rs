//! Draws, against the probabilities that the model gives.

use ascend_ops::DType::F32;
use ascend_ops::Device;
use ascend_ops_generate::{Engine, Sampling};

use crate::support::*;

const PROMPT: u32 = 9;
const DRAWS: usize = 600;

fn engine(sampling: Sampling) -> anyhow::Result<Engine> {
    let limits = changed(tight(), |limits| {
        limits.sequences = 50;
        limits.blocks = 50;
    });
    Engine::new(load("llama", &Device::cpu(), F32, None), limits, sampling)
}

/// They take several steps, which must not repeat each other's random numbers.
fn draws(sampling: Sampling) -> Vec<u32> {
    let mut engine = engine(sampling).unwrap();
    for _ in 0..DRAWS {
        engine.submit(vec![PROMPT], 1).unwrap();
    }
    let reports = std::iter::from_fn(|| engine.step().unwrap());
    reports
        .flat_map(|report| report.tokens)
        .map(|token| token.id)
        .collect()
}

#[test]
fn draws_follow_the_temperature_among_the_tokens_that_are_kept() {
    let mut scorer = engine(Sampling::default()).unwrap();
    let score = |id| {
        (
            id,
            scorer.log_probabilities(&[PROMPT, id]).unwrap()[0].exp(),
        )
    };
    let mut ranked: Vec<(u32, f32)> = (0..96).map(score).collect();
    ranked.sort_by(|first, second| second.1.total_cmp(&first.1));
    let by_k = changed(Sampling::default(), |sampling| {
        sampling.temperature = Some(0.25);
        sampling.top_k = Some(3);
    });
    let by_p = changed(Sampling::default(), |sampling| {
        sampling.top_p = Some(ranked[0].1 + ranked[1].1 / 2.0)
    });
    for (sampling, kept, power) in [(by_k, &ranked[..3], 4), (by_p, &ranked[..2], 1)] {
        let drawn = draws(sampling);
        assert_ne!(drawn[..50], drawn[50..100]);
        assert!(drawn.iter().all(|id| kept.iter().any(|(own, _)| own == id)));
        let total: f32 = kept.iter().map(|(_, p)| p.powi(power)).sum();
        for (id, p) in kept {
            let share = drawn.iter().filter(|&own| own == id).count() as f32 / DRAWS as f32;
            // Three standard deviations at most.
            assert!(
                (share - p.powi(power) / total).abs() < 0.062,
                "{sampling:?}: {id} has {share}"
            );
        }
    }
}

#[test]
fn the_seed_decides_the_draws() {
    let seeded = |seed| {
        draws(changed(Sampling::default(), |sampling| {
            sampling.temperature = Some(1.0);
            sampling.seed = seed;
        }))
    };
    let first = seeded(1);
    assert_eq!(seeded(1), first);
    assert_ne!(seeded(2), first);
}

#[test]
fn settings_out_of_range_are_named() {
    let usual = Sampling::default();
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert_refused(
            engine(changed(usual, |sampling| sampling.temperature = Some(bad))),
            &["temperature"],
        );
        assert_refused(
            engine(changed(usual, |sampling| sampling.top_p = Some(bad))),
            &["top-p"],
        );
    }
    assert_refused(
        engine(changed(usual, |sampling| sampling.top_k = Some(0))),
        &["top-k"],
    );
}
