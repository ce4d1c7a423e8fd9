//! When requests start and end.

use ascend_ops::DType::F32;
use ascend_ops::Device;
use ascend_ops_generate::{Config, Engine, Limits, Sampling, Scheduler};

use crate::support::*;

fn llama() -> ascend_ops_generate::Model {
    load("llama", &Device::cpu(), F32, None)
}

#[test]
fn a_request_starts_when_there_is_room_and_ends_with_the_context() {
    let mut engine = greedy(llama());
    // These take 3, 3 and 2 of the 7 blocks.
    for (length, max_tokens) in [(45, 100), (30, 4), (17, 1)] {
        engine.submit(vec![1; length], max_tokens).unwrap();
    }
    let steps = std::iter::from_fn(|| engine.step().unwrap()).map(|report| {
        let tokens = report
            .tokens
            .iter()
            .map(|token| (token.request, token.is_last));
        (report.prompt_tokens, tokens.collect::<Vec<_>>())
    });
    let expected = [
        (20, vec![]),
        (20, vec![]),
        (20, vec![(0, false)]),
        (15, vec![(1, false)]),
        (0, vec![(0, false), (1, false)]),
        (0, vec![(0, true), (1, false)]),
        (17, vec![(2, true)]),
        (0, vec![(1, true)]),
    ];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
}

#[test]
fn a_stop_token_ends_only_its_own_reply() {
    let cases = cases("llama");
    let mut model = llama();
    let stop = cases[0].reply[2];
    assert!(!cases[1].reply.contains(&stop));
    model.config.stop_tokens = vec![stop];
    let replies = replies(greedy(model), &cases[..2]).unwrap();
    assert_eq!(replies, [&cases[0].reply[..3], &cases[1].reply]);
}

#[test]
fn the_cache_has_blocks_for_the_longest_prompts_that_run_together() {
    let config = Config::read(folder("llama")).unwrap();
    let limits = Limits::for_prompts(&config, &[3, 150, 100, 5], 20, 3);
    assert_eq!(
        [limits.sequences, limits.context, limits.blocks],
        [3, 160, 4]
    );
}

#[test]
fn requests_that_could_never_run_are_refused() {
    let config = Config::read(folder("llama")).unwrap();
    let mut scheduler =
        Scheduler::new(&config, changed(tight(), |limits| limits.blocks = 2)).unwrap();
    assert_refused(scheduler.submit(vec![], 1), &["no tokens"]);
    assert_refused(scheduler.submit(vec![1], 0), &["room for a token"]);
    assert_refused(
        scheduler.submit(vec![1; 48], 1),
        &["48 tokens", "context of 48"],
    );
    assert_refused(scheduler.submit(vec![1; 30], 3), &["3 blocks", "has 2"]);
    assert_refused(
        scheduler.submit(vec![1, 96], 1),
        &["token 96", "`vocab_size` is 96"],
    );
    assert!(scheduler.next_step().is_none());

    let with = |limits| Engine::new(llama(), limits, Sampling::default());
    assert_refused(with(Limits::new(1, 161)), &["161 tokens", "160"]);
    assert_refused(
        with(changed(tight(), |limits| limits.block_size = 0)),
        &["block_size: 0"],
    );
    assert_refused(greedy(llama()).log_probabilities(&[1]), &["two tokens"]);
    assert_refused(greedy(llama()).log_probabilities(&[1; 49]), &["49 tokens"]);
}
