//! Threads, streams and devices at once, with failing calls and too little memory.
//!
//! Each thread's choices follow from the seed, though not how the threads interleave.
//! `ASCEND_OPS_STRESS_SEEDS` sets the number of seeds, for a longer run.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use ascend_ops::ops::add_rms_norm_dynamic_quant::Outputs;
use ascend_ops::runtime::{Cann, PinnedBuffer};
use ascend_ops::{DType, Device, Error, Result, Tensor, sys};
use ascend_ops_emulator::Emulator;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::failures::releases;
use crate::rig::{Adder, NUMEL, filled, leftovers, value_of};

const THREADS: u64 = 4;
const STEPS: usize = 400;
const DEVICES: usize = 2;
const MEMORY: usize = 24 << 20;
/// Memory whose users cannot be waited for is leaked on purpose, which takes several failures in
/// a row. So after each, a thread gets this many good calls.
const RESPITE: u32 = 12;

/// What all threads share on one NPU.
struct Npu {
    adder: Adder,
    streams: Mutex<Vec<Device>>,
    /// Tensors that nobody writes, each with its value.
    constants: Mutex<Vec<(Tensor, f64)>>,
    /// Written by any thread on any stream, without a lock of the test's.
    contested: Outputs,
}

#[derive(Default)]
struct Tally {
    verified: AtomicUsize,
    failed: AtomicUsize,
    exhausted: AtomicUsize,
}

struct Worker<'a> {
    random: ChaCha8Rng,
    npus: &'a [Npu],
    tally: &'a Tally,
    ballast: Option<Tensor>,
}

impl Npu {
    fn open(cann: &Cann, index: usize) -> Result<Self> {
        let device = cann.device(index)?;
        let adder = Adder::new(&device)?;
        let one = filled(&device, 1.0)?;
        Ok(Self {
            contested: adder.outputs(&device, &one)?,
            constants: Mutex::new(vec![(one, 1.0); 6]),
            streams: Mutex::new(vec![device.new_stream()?, device.new_stream()?, device]),
            adder,
        })
    }
}

impl Worker<'_> {
    fn pick<T: Clone>(&mut self, shelf: &Mutex<Vec<T>>) -> T {
        shelf
            .lock()
            .unwrap()
            .choose(&mut self.random)
            .unwrap()
            .clone()
    }

    fn replace<T>(&mut self, shelf: &Mutex<Vec<T>>, new: T) {
        let mut shelf = shelf.lock().unwrap();
        let position = self.random.random_range(0..shelf.len());
        let old = std::mem::replace(&mut shelf[position], new);
        drop(shelf);
        drop(old);
    }

    fn verify(&self, actual: f64, expected: f64) {
        assert_eq!(actual, expected);
        self.tally.verified.fetch_add(1, Relaxed);
    }

    fn step(&mut self) -> Result<()> {
        let npus = self.npus;
        let npu = npus.choose(&mut self.random).unwrap();
        let stream = &self.pick(&npu.streams);
        let (left, a) = self.pick(&npu.constants);
        let (right, b) = self.pick(&npu.constants);
        match self.random.random_range(0..16) {
            0..4 => {
                let sum = npu.adder.add(stream, &left, &right)?;
                let small = if a + b < 1000.0 {
                    (sum, a + b)
                } else {
                    (filled(stream, 1.0)?, 1.0)
                };
                self.replace(&npu.constants, small);
            }
            4 => self.verify(value_of(&left)?, a),
            5 => npu
                .adder
                .add_into(stream, [&left, &right], &mut npu.contested.clone())?,
            // Whoever wrote it last, it holds one value.
            6 => _ = value_of(&npu.contested.x_out.to(stream)?)?,
            7 => {
                let mut outputs = npu.adder.outputs(stream, &left)?;
                let launch = npu.adder.prepare(stream, [&left, &right], &mut outputs)?;
                drop((left, right));
                if self.random.random() {
                    // SAFETY: this thread waits for the other.
                    let launch = unsafe { launch.detach() }?;
                    thread::spawn(|| launch.submit()).join().unwrap()?;
                    self.verify(value_of(&outputs.x_out)?, a + b);
                }
            }
            8 => {
                let mut buffer = PinnedBuffer::new(stream, 2 * NUMEL)?;
                let mut copy = right.to(stream)?;
                stream.download(&left, &mut buffer)?;
                self.pick(&npu.streams).upload(&mut buffer, &mut copy)?;
                self.replace(&npu.constants, (copy, a));
                if self.random.random() {
                    self.verify(DType::F16.decode(buffer.bytes()?, NUMEL - 1), a);
                }
            }
            9 => {
                let other = npus.choose(&mut self.random).unwrap();
                let moved = left.to(&self.pick(&other.streams))?;
                self.replace(&other.constants, (moved, a));
            }
            10 => {
                let event = stream.record_event()?;
                self.pick(&npu.streams).wait_event(&event)?;
                event.is_complete()?;
            }
            11 => self.replace(&npu.streams, stream.new_stream()?),
            12 | 13 => {
                let len = self.random.random_range(1..MEMORY * 2 / 3);
                // SAFETY: nothing reads it.
                self.ballast = Some(unsafe { Tensor::empty(stream, DType::U8, &[len]) }?);
            }
            14 => stream.synchronize()?,
            _ => {
                self.ballast = None;
                stream.empty_cache()?;
            }
        }
        Ok(())
    }

    fn run(mut self) {
        for _ in 0..STEPS {
            let count = match self.step() {
                Ok(()) => continue,
                Err(Error::OutOfMemory { .. }) => &self.tally.exhausted,
                Err(Error::Acl { message, .. }) if message.contains("injected") => {
                    &self.tally.failed
                }
                Err(other) => panic!("{other}"),
            };
            count.fetch_add(1, Relaxed);
        }
    }
}

/// Fails about one call in a hundred of those that `may_fail`, and counts them by name.
fn inject(
    emulator: &Emulator,
    seed: u64,
    may_fail: fn(&str) -> bool,
) -> Arc<Mutex<BTreeMap<String, usize>>> {
    thread_local!(static SPARED: Cell<u32> = const { Cell::new(0) });
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let failures = Arc::<Mutex<BTreeMap<_, _>>>::default();
    let noted = failures.clone();
    emulator.fail_when(move |call| {
        if SPARED.replace(SPARED.get().saturating_sub(1)) > 0
            || !may_fail(call)
            || !random.random_bool(0.01)
        {
            return None;
        }
        SPARED.set(RESPITE);
        *noted.lock().unwrap().entry(call.to_owned()).or_default() += 1;
        Some(sys::ACL_ERROR_RT_INTERNAL_ERROR)
    });
    failures
}

fn stress(may_fail: fn(&str) -> bool) {
    let seeds = env::var("ASCEND_OPS_STRESS_SEEDS").map_or(3, |count| count.parse().unwrap());
    let tally = &Tally::default();
    for seed in 0..seeds {
        let emulator = Emulator::builder()
            .devices(DEVICES)
            .memory(MEMORY)
            .build()
            .unwrap();
        let cann = Cann::from_resolver(emulator.clone()).unwrap();
        let npus: Vec<_> = (0..DEVICES)
            .map(|index| Npu::open(&cann, index).unwrap())
            .collect();
        let failures = inject(&emulator, seed, may_fail);
        thread::scope(|scope| {
            let start = |thread| {
                let random = ChaCha8Rng::seed_from_u64(seed * THREADS + thread);
                let worker = Worker {
                    random,
                    npus: &npus,
                    tally,
                    ballast: None,
                };
                scope.spawn(|| worker.run())
            };
            let threads: Vec<_> = (0..THREADS).map(start).collect();
            // The scope alone does not wait for a thread's last act, which destroys its executors.
            for thread in threads {
                thread.join().unwrap();
            }
        });
        drop(npus);

        let failures = failures.lock().unwrap();
        let unreleased = failures
            .iter()
            .filter(|(call, _)| releases(call))
            .map(|(_, count)| count)
            .sum();
        assert_eq!(emulator.misuses(), [], "seed {seed}");
        assert!(
            leftovers(&emulator) <= unreleased,
            "seed {seed}: {:?} after {failures:?}",
            emulator.counts()
        );
    }
    let counts =
        [&tally.verified, &tally.failed, &tally.exhausted].map(|count| count.load(Relaxed));
    assert!(
        counts.iter().all(|&count| count > 20),
        "verified, failed, exhausted: {counts:?}"
    );
}

/// Its failure would only lose the text by which an injected failure is known.
const MESSAGE: &str = "aclGetRecentErrMsg";

#[test]
fn nothing_leaks_while_releases_succeed() {
    stress(|call| call != MESSAGE && !releases(call));
}

#[test]
fn a_failed_release_leaks_only_its_own_object() {
    // The emulator reports an executor that outlives its thread, however that came about.
    stress(|call| call != MESSAGE && call != "aclDestroyAclOpExecutor");
}
