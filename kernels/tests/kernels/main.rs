//! The kernels at every level that this processor has: rounding, extreme values, the edges of
//! tiles and blocks, and refusals. The library's own tests compare them with its reference.

mod attention;
mod loops;
mod matmul;
mod movement;
mod projection;
mod rayon_pool;
mod refusals;
mod rounding;
mod routing;
mod rows;
mod selection;

use ascend_ops_kernels::{Cpu, Level, Parallel};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Has work cut up as for three threads, and runs it on one.
struct Three;

impl Parallel for Three {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..tasks).rev().for_each(task);
    }
}

fn cpus() -> impl Iterator<Item = Cpu<'static>> {
    Level::available().into_iter().map(|level| Cpu {
        parallel: &Three,
        level,
    })
}

fn random<T>(len: usize, mut draw: impl FnMut(&mut ChaCha8Rng) -> T) -> Vec<T> {
    let mut rng = ChaCha8Rng::seed_from_u64(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    ChaCha8Rng::seed_from_u64(len as u64).fill(&mut bytes[..]);
    bytes
}
