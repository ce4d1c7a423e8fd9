//! The sample cases of composed operators, on each chip and release.

use ascend_ops::golden::{self, Standard, Trial, Verdict};
use ascend_ops::op::{Composition, Operator, Registry};
use ascend_ops::ops;
use ascend_ops_emulator::{Emulator, Release};

/// Runs every `stride`th small case. Only a chip without 8-bit floats may refuse one.
fn run_cases(op: &Operator, platforms: &[(&str, Release)], stride: usize) {
    let played = platforms.iter().map(|&(soc, release)| {
        let emulator = Emulator::builder().soc(soc).release(release).strict(true);
        let emulator = emulator.build().unwrap();
        let device = emulator.device(0).unwrap();
        let name = format!("{soc} with CANN {release}");
        (name, device.with_composition(Composition::Always), emulator)
    });
    let played: Vec<_> = played.collect();
    let cases = golden::cases(&Registry::builtin(), op).unwrap();
    let small = cases
        .iter()
        .filter(|case| !case.is_large() && case.refusal().is_none());
    let mut agreed = 0;
    for case in small.step_by(stride) {
        let trial = Trial::new(case, 0).unwrap();
        for (name, device, emulator) in &played {
            let outcome = trial.run(device, &Standard::cpu());
            let lacks_fp8 = !name.starts_with("950") && case.to_string().contains("f8e");
            let passed = match outcome.verdict {
                Verdict::Agreed => outcome.composed,
                verdict => verdict == Verdict::Unsupported && lacks_fp8,
            };
            assert!(
                passed,
                "{} on {name}, case {}: {case}\n{outcome}",
                op.id,
                case.id()
            );
            assert_eq!(emulator.take_misuses(), []);
            agreed += usize::from(outcome.verdict == Verdict::Agreed);
        }
    }
    assert!(agreed >= platforms.len(), "{} ran {agreed} cases", op.id);
}

fn composed() -> impl Iterator<Item = &'static Operator> {
    ops::ALL.iter().copied().filter(|op| op.has_composition())
}

#[test]
fn every_small_case_passes_on_the_oldest_release_of_two_chips() {
    assert_eq!(composed().count(), 10);
    for op in composed() {
        run_cases(op, &[("A2", Release::V8_1), ("950", Release::V8_5)], 1);
    }
}

#[test]
fn some_cases_pass_everywhere() {
    let on = |soc| Release::ALL.iter().map(move |&release| (soc, release));
    let platforms: Vec<_> = ["A2", "A3", "950"].into_iter().flat_map(on).collect();
    for op in composed() {
        run_cases(op, &platforms, 19);
    }
}
