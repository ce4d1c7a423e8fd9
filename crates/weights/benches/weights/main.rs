//! Speed and memory of the weight check. Exits with 1 if a target is missed.
//!
//! `cargo bench -p ascend-ops-weights [-- union | speed | heap | ignore]`. It writes up to 6 GB to the
//! temporary folder.

mod heap;
mod model;

use std::fs::{self, File};
use std::hint::black_box;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ascend_ops_weights::{Conversions, Region, ReportFolder, Verifier, box_union_volume};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use model::{Cut, Model};

#[global_allocator]
static HEAP: heap::Meter = heap::Meter::new();

const ROUNDS: usize = 9;

fn main() -> ExitCode {
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let mut met = true;
    for (name, part) in [
        ("union", union as fn() -> bool),
        ("speed", speed),
        ("heap", heap),
        ("ignore", ignore),
    ] {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            met &= part();
        }
    }
    ExitCode::from(u8::from(!met))
}

fn judge(line: String, met: bool) -> bool {
    println!("{line}  {}", if met { "ok" } else { "MISSED" });
    met
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median<T: PartialOrd>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap());
    values.swap_remove(values.len() / 2)
}

fn union() -> bool {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut rows: Vec<Region> = (0..16_384)
        .map(|n| Region::new(&[8 * n, 0], &[8, 8192]).unwrap())
        .collect();
    rows.shuffle(&mut random);
    let mut irregular = |count: usize, ndim: usize| -> Vec<Region> {
        let mut draw = |low, high| {
            (0..ndim)
                .map(|_| random.random_range(low..high))
                .collect::<Vec<u64>>()
        };
        (0..count)
            .map(|_| Region::new(&draw(0, 65_536), &draw(1, 16_385)).unwrap())
            .collect()
    };
    let mut met = true;
    for (name, boxes, target) in [
        ("16,384 row shards, shuffled", rows, 20),
        ("16,384 irregular 2-D boxes", irregular(16_384, 2), 100),
        ("1,024 irregular 3-D boxes", irregular(1024, 3), 1000),
    ] {
        let taken =
            median((0..ROUNDS).map(|_| time(|| _ = black_box(box_union_volume(&boxes).unwrap()))));
        met &= judge(
            format!("union of {name:<30}{taken:>9.1?} (target {target} ms)"),
            taken <= Duration::from_millis(target),
        );
    }
    met
}

/// The whole command, short of printing: headers, conversions, comparison and coverage.
fn verify(folder: &Path, model: &Model, threads: usize) -> ascend_ops_weights::Report {
    let conversions = Conversions::from_yaml(&model.conversions()).unwrap();
    let verifier = Verifier::new(folder.join("reference"), &conversions, threads).unwrap();
    let report = verifier
        .verify_files(folder.join("model"), |_, _| {})
        .unwrap();
    assert!(report.passed, "{report}");
    report
}

/// Reads every file once, into a buffer that stays in the cache, and does nothing with it.
fn read_both_sides(folder: &Path) {
    const BUFFER: usize = 256 << 10;
    let paths = ["reference", "model"].map(|side| fs::read_dir(folder.join(side)).unwrap());
    let files: Vec<File> = paths
        .into_iter()
        .flatten()
        .map(|entry| File::open(entry.unwrap().path()).unwrap())
        .collect();
    let mut pieces = Vec::new();
    for file in &files {
        pieces.extend(
            (0..file.metadata().unwrap().len())
                .step_by(BUFFER)
                .map(|at| (file, at)),
        );
    }
    pieces.par_iter().for_each_init(
        || vec![0; BUFFER],
        |buffer, (file, at)| _ = black_box(file.read_at(buffer, *at).unwrap()),
    );
}

fn speed() -> bool {
    let mut met = true;
    let cores = std::thread::available_parallelism().unwrap().get();
    let mut thread_counts = vec![1, cores];
    thread_counts.dedup();
    for (name, model) in [
        ("fused, row shards", Model::SMALL),
        (
            "fused, column shards",
            Model {
                cut: Cut::Columns,
                ..Model::SMALL
            },
        ),
        (
            "fused and transposed",
            Model {
                transposed: true,
                ..Model::SMALL
            },
        ),
        (
            "fused, f32 loaded as bf16",
            Model {
                wide_reference: true,
                ..Model::SMALL
            },
        ),
        ("fused, 10x the size", Model::LARGE),
    ] {
        let folder = model.write();
        for &threads in &thread_counts {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let round = |_| {
                (
                    time(|| pool.install(|| read_both_sides(folder.path()))),
                    time(|| drop(verify(folder.path(), &model, threads))),
                )
            };
            let rounds: Vec<_> = (0..=ROUNDS).map(round).skip(1).collect();
            let read = median(rounds.iter().map(|round| round.0.as_millis()));
            let check = median(rounds.iter().map(|round| round.1.as_millis()));
            let ratio = median(
                rounds
                    .iter()
                    .map(|(read, check)| check.div_duration_f64(*read)),
            );
            met &= judge(
                format!(
                    "{name:<26} threads {threads}: read {read:>4} ms, check {check:>4} ms, \
                     {ratio:.2}x (target 2x)"
                ),
                ratio <= 2.0,
            );
        }
    }
    met
}

fn heap() -> bool {
    let mut met = true;
    for model in [Model::SMALL, Model::LARGE, Model::MANY_TENSORS] {
        let folder = model.write();
        let (summary, peak) = HEAP.peak_of(|| {
            let report = verify(folder.path(), &model, 0);
            ReportFolder::create(folder.path())
                .unwrap()
                .write(&report)
                .unwrap();
            report.summary
        });
        let elements = summary.reference_elements;
        let tensors = summary.exact_tensors;
        let mebibytes = peak as f64 / f64::from(1 << 20);
        met &= judge(
            format!(
                "heap for {elements:>10} elements in {tensors:>6} tensors: {mebibytes:>5.1} MiB \
                 (target 256 MiB)"
            ),
            mebibytes <= 256.0,
        );
    }
    met
}

fn ignore() -> bool {
    let model = Model::MANY_TENSORS;
    let folder = model.write();
    let check = |ignored: &[String]| {
        let text = format!("{}\nignore: {ignored:?}", model.conversions());
        time(|| {
            let conversions = Conversions::from_yaml(&text).unwrap();
            let verifier = Verifier::new(folder.path().join("reference"), &conversions, 0).unwrap();
            let report = verifier.verify_files(folder.path().join("model"), |_, _| {});
            let report = report.unwrap();
            assert!(report.passed && report.ignored.len() == ignored.len());
        })
    };
    let mut met = true;
    for (kind, start) in [("names", "model.layers"), ("patterns", "*")] {
        let ignored: Vec<String> = (0..10_000)
            .map(|layer| format!("{start}.{layer}.block.down_proj.weight"))
            .collect();
        let ratio = median((0..3).map(|_| check(&ignored).div_duration_f64(check(&[]))));
        met &= judge(
            format!("10,000 ignored {kind:<8} over none: {ratio:.2}x (target 1.5x)"),
            ratio <= 1.5,
        );
    }
    met
}
