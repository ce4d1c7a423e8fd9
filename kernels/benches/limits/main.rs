//! The kernels against the machine's limits, at each SIMD level, and their growth with the rows.
//!
//! `cargo bench -p ascend-ops-kernels -- [WORD]...` prints Markdown tables. Words choose among
//! `copy`, `peak`, `growth` and `levels`; any others keep the lines of the last two that hold them.
//! `RAYON_NUM_THREADS` sets the threads.

mod memory;
mod workloads;

use std::hint::black_box;
use std::time::{Duration, Instant};

use ascend_ops_kernels::{Cpu, Level, Parallel, Rayon};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use memory::{Buffer, Counting};
use workloads::{HIDDEN, LOGITS, STREAM_WIDTH, STREAMS, WORKLOADS};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const LEAST_ROUNDS: usize = 9;
const LEAST_TIME: Duration = Duration::from_millis(400);

fn main() {
    let words: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let tables = ["copy", "peak", "growth", "levels"];
    let (chosen, filters): (Vec<_>, Vec<_>) = words
        .iter()
        .map(String::as_str)
        .partition(|word| tables.contains(word));
    let wanted = |table| chosen.is_empty() || chosen.contains(&table);
    let keeps = |line: &str| filters.is_empty() || filters.iter().any(|word| line.contains(word));
    let mut levels = Level::available();
    levels.reverse();
    levels.truncate((levels.len() - 1).max(1));
    println!("Threads: {}", Rayon.threads());
    if wanted("copy") {
        against_copy(&levels);
    }
    if wanted("peak") {
        against_peak(&levels);
    }
    if wanted("growth") {
        growth(levels[0], keeps);
    }
    if wanted("levels") {
        by_level(&levels, keeps);
    }
}

fn on(level: Level) -> Cpu<'static> {
    Cpu {
        parallel: &Rayon,
        level,
    }
}

/// Times `count` contenders in turn, again and again. Returns each one's seconds in each round.
fn interleaved(count: usize, mut run: impl FnMut(usize)) -> Vec<Vec<f64>> {
    (0..count).for_each(&mut run);
    let mut times = vec![Vec::new(); count];
    let start = Instant::now();
    while times[0].len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (contender, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            run(contender);
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median seconds of two contenders, and the median of the first's time over the second's.
fn race(mut first: impl FnMut(), mut second: impl FnMut()) -> [f64; 3] {
    let times = interleaved(
        2,
        |contender| if contender == 0 { first() } else { second() },
    );
    let ratios = times[0]
        .iter()
        .zip(&times[1])
        .map(|(first, second)| first / second);
    [
        median(times[0].clone()),
        median(times[1].clone()),
        median(ratios),
    ]
}

fn against_copy(levels: &[Level]) {
    const ROWS: usize = 4096;
    println!(
        "\n| Fused quantiser, [{ROWS},{HIDDEN}] | Kernel (ms) | Copy (ms) | Kernel / copy |\n|---|--:|--:|--:|"
    );
    let mut kernel = workloads::add_rms_norm_dynamic_quant(ROWS);
    // The kernel reads two bf16 values and writes one and an int8. A copy moves each byte twice.
    let bytes = ROWS * HIDDEN * 7 / 2;
    let from = Buffer::cycled(bytes, &[1_u8]);
    let mut to = Buffer::cycled(bytes, &[0_u8]);
    let share = bytes.div_ceil(Rayon.threads());
    for &level in levels {
        let copy = || {
            let shares = to.par_chunks_mut(share).zip(from.par_chunks(share));
            shares.for_each(|(to, from)| black_box(to).copy_from_slice(from));
        };
        let [ours, copy, ratio] = race(|| kernel(on(level)), copy);
        println!(
            "| {level} | {:.2} | {:.2} | {ratio:.2} |",
            ours * 1e3,
            copy * 1e3
        );
    }
}

fn against_peak(levels: &[Level]) {
    const TOKENS: usize = 2048;
    println!(
        "\n| mHC pre, [{TOKENS},{STREAMS},{STREAM_WIDTH}] | Kernel (GFLOP/s) | FMA peak (GFLOP/s) | Share of the peak |\n|---|--:|--:|--:|"
    );
    let mut kernel = workloads::mhc_pre_sinkhorn(TOKENS);
    // Only the product with `phi` is counted.
    let products = TOKENS * LOGITS * STREAMS * STREAM_WIDTH;
    let threads = Rayon.threads();
    for &level in levels {
        let peak = || Rayon.run(threads, &|_| multiply_add(level, products / threads));
        let [peak, ours, share] = race(peak, || kernel(on(level)));
        let [peak, ours] = [peak, ours].map(|seconds| 2e-9 * products as f64 / seconds);
        println!("| {level} | {ours:.0} | {peak:.0} | {share:.2} |");
    }
}

/// Does `count` f32 multiply-adds in registers.
fn multiply_add(level: Level, count: usize) {
    #[inline(always)]
    fn chains<S: Simd, const CHAINS: usize>(simd: S, count: usize) {
        let factor = S::f32s::splat(simd, black_box(0.5));
        let mut sums = black_box([factor; CHAINS]);
        for _ in 0..count / (CHAINS * S::f32s::LEN) {
            for sum in &mut sums {
                *sum = factor.mul_add(factor, *sum);
            }
        }
        black_box([sums][0]);
    }
    let best = fearless_simd::Level::new();
    #[cfg(target_arch = "x86_64")]
    let best = match best.as_avx2() {
        Some(avx2) if level.to_string() == "avx2" => {
            return avx2.vectorize(
                #[inline(always)]
                || chains::<_, 12>(avx2, count),
            );
        }
        _ => best,
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = level;
    fearless_simd::dispatch!(best, simd => chains::<_, 24>(simd, count));
}

fn growth(level: Level, keeps: impl Fn(&str) -> bool) {
    println!(
        "\n| Kernel | Rows | Time at 10x the rows | Working memory (KiB) | At 10x the rows (KiB) |\n|---|--:|--:|--:|--:|"
    );
    for workload in WORKLOADS.iter().filter(|workload| keeps(workload.name)) {
        let rows = workload.rows[workload.rows.len() - 1] / 2;
        let [mut few, mut many] = [rows, 10 * rows].map(workload.prepare);
        let [small, large] = [&mut few, &mut many].map(|kernel| {
            // New threads have no working memory left from earlier calls.
            let pool = rayon::ThreadPoolBuilder::new()
                .build()
                .expect("threads start");
            pool.install(|| Counting::peak_of(|| kernel(on(level)))) >> 10
        });
        let [.., ratio] = race(|| many(on(level)), || few(on(level)));
        println!(
            "| `{}` | {rows} | {ratio:.1}x | {small} | {large} |",
            workload.name
        );
    }
}

fn by_level(levels: &[Level], keeps: impl Fn(&str) -> bool) {
    let columns: String = levels
        .iter()
        .map(|level| format!(" {level} (µs) |"))
        .collect();
    println!(
        "\n| Kernel | Rows |{columns}\n|---|--:|{}",
        "--:|".repeat(levels.len())
    );
    for workload in WORKLOADS.iter().filter(|workload| keeps(workload.name)) {
        for &rows in workload.rows {
            let mut kernel = (workload.prepare)(rows);
            let times = interleaved(levels.len(), |index| kernel(on(levels[index])));
            let cells: String = times
                .into_iter()
                .map(|times| format!(" {:.1} |", median(times) * 1e6))
                .collect();
            println!("| `{}` | {rows} |{cells}", workload.name);
        }
    }
}
