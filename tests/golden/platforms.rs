//! Every case on every chip and release, and which of them each leaves unsupported.
//!
//! An unsupported case passes, so a wrong limit or binding could lose a whole mode unnoticed.
//! `unsupported.txt` pins them. A line that changes needs its reason in the vendor's source.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use ascend_ops::golden::{self, Case, Standard, Trial, Verdict};
use ascend_ops::op::{Composition, Operator, Registry};
use ascend_ops::{Device, Tensor, ops};
use ascend_ops_emulator::{Emulator, Release};

struct EmulatedPlatform {
    soc: &'static str,
    release: Release,
    emulator: Emulator,
    device: Device,
    /// It checks calls, and computes nothing.
    dry: Device,
}

impl EmulatedPlatform {
    fn new(soc: &'static str, release: Release) -> Self {
        let builder = Emulator::builder().soc(soc).release(release);
        let builder = builder.custom_operators(true).strict(true);
        let emulator = builder.clone().build().unwrap();
        // These are the limits of entry points. `composed.rs` tests what runs in their place.
        let open = |emulator: &Emulator| {
            emulator
                .device(0)
                .unwrap()
                .with_composition(Composition::Never)
        };
        Self {
            soc,
            release,
            device: open(&emulator),
            dry: open(&builder.no_compute(true).build().unwrap()),
            emulator,
        }
    }

    /// Runs a case, which must pass, and says why if it is unsupported.
    fn run(&self, op: &Operator, case: &Case, trial: &Trial) -> Option<String> {
        let outcome = trial.run(&self.device, &Standard::cpu());
        let misuses = self.emulator.take_misuses();
        assert!(
            outcome.passed() && misuses.is_empty(),
            "{} on {}, case {}: {case}\n{outcome}\n{misuses:?}",
            op.id,
            named(&[self]),
            case.id()
        );
        (outcome.verdict == Verdict::Unsupported).then(|| outcome.to_string())
    }

    /// Why a call of this case's shapes is refused. An optimised `check` computes the large cases.
    fn refuses_shapes(&self, op: &Operator, case: &Case) -> Option<String> {
        let shapes = case.arguments(&Device::meta(), 0).unwrap();
        let zeros = |like: &Tensor| Tensor::zeros(&self.dry, like.dtype(), like.shape());
        let arguments = shapes.map_tensors(zeros).unwrap();
        let args = arguments.values();
        // SAFETY: no kernel runs, so no value is trusted.
        let called = unsafe { op.call_unchecked(&self.dry, &args) };
        self.dry.synchronize().unwrap();
        called.err().map(|error| error.to_string())
    }
}

fn every_platform() -> Vec<EmulatedPlatform> {
    let releases = |soc| {
        Release::ALL
            .iter()
            .map(move |&release| EmulatedPlatform::new(soc, release))
    };
    ["A2", "A3", "950"].into_iter().flat_map(releases).collect()
}

/// A refusal without the platform and the particulars of one case.
fn reason(message: &str) -> String {
    let rule = message.split_once(": ").map_or(message, |(_, rule)| rule);
    let rule = rule.split(", got ").next().unwrap();
    if rule.contains("does not have this operator") {
        return "the chip lacks it".into();
    }
    if rule.ends_with("can express this call") {
        return "no entry point expresses it".into();
    }
    rule.split("; searched").next().unwrap().into()
}

/// `1-3 7`.
fn runs(ids: &[usize]) -> String {
    let runs = ids.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" ")
}

/// `A2 8.1 8.5, A3 8.1`, or the chip alone for all of its releases.
fn named(platforms: &[&EmulatedPlatform]) -> String {
    let chips = platforms.chunk_by(|a, b| a.soc == b.soc).map(|chip| {
        let some = chip.iter().filter(|_| chip.len() < Release::ALL.len());
        let releases: String = some.map(|played| format!(" {}", played.release)).collect();
        format!("{}{releases}", chip[0].soc)
    });
    chips.collect::<Vec<_>>().join(", ")
}

/// Runs the operator's cases everywhere, and describes those that are unsupported.
fn unsupported(op: &Operator, platforms: &[EmulatedPlatform]) -> String {
    let cases = golden::cases(&Registry::builtin(), op).unwrap();
    let mut ids: BTreeMap<(String, usize), Vec<usize>> = BTreeMap::new();
    for case in &cases {
        let is_quick = !case.is_large() || case.refusal().is_some();
        let trial = is_quick.then(|| Trial::new(case, 0).unwrap());
        for (index, played) in platforms.iter().enumerate() {
            let refusal = match &trial {
                Some(trial) => played.run(op, case, trial),
                None => played.refuses_shapes(op, case),
            };
            if let Some(message) = refusal {
                ids.entry((reason(&message), index))
                    .or_default()
                    .push(case.id());
            }
        }
    }
    let mut alike: BTreeMap<(&str, &[usize]), Vec<&EmulatedPlatform>> = BTreeMap::new();
    for ((reason, index), ids) in &ids {
        alike
            .entry((reason, ids))
            .or_default()
            .push(&platforms[*index]);
    }
    let sound = cases.iter().filter(|case| case.refusal().is_none()).count();
    let mut text = format!("{}: {sound} sound cases of {}\n", op.id, cases.len());
    for ((reason, ids), platforms) in alike {
        writeln!(text, "  {}: {reason}\n    {}", named(&platforms), runs(ids)).unwrap();
    }
    text
}

#[test]
fn every_case_passes_everywhere_and_only_the_pinned_ones_are_unsupported() {
    let platforms = every_platform();
    let describe = |ops: &[&Operator]| -> String {
        ops.iter().map(|op| unsupported(op, &platforms)).collect()
    };
    let (first, second) = ops::ALL.split_at(ops::ALL.len() / 3);
    let described = std::thread::scope(|scope| {
        let second = scope.spawn(|| describe(second));
        describe(first) + &second.join().unwrap()
    });
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unsupported.txt");
    std::fs::write(&fresh, &described).unwrap();
    assert!(
        described == include_str!("unsupported.txt"),
        "other cases are unsupported now: diff tests/golden/unsupported.txt {}",
        fresh.display()
    );
}
