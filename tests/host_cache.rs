//! The cache of freed host memory. A process has one, so these tests have their own and take turns.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ascend_ops::host_cache::{self, HostBlock};
use ascend_ops::{DType, Device, Tensor, empty_host_cache};

const MIB: usize = 1 << 20;

static FOREIGN_FREED: AtomicUsize = AtomicUsize::new(0);

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    empty_host_cache();
    FOREIGN_FREED.store(0, Ordering::Relaxed);
    turn
}

fn zeros(bytes: usize) -> Tensor {
    Tensor::zeros(&Device::cpu(), DType::U8, &[bytes]).unwrap()
}

fn filled(value: u8, bytes: usize) -> Tensor {
    Tensor::from_slice(&Device::cpu(), &vec![value; bytes], &[bytes]).unwrap()
}

unsafe extern "C" fn free_foreign(base: *mut u8) {
    FOREIGN_FREED.fetch_add(1, Ordering::Relaxed);
    // SAFETY: `foreign` had it from `malloc`, and its block is gone.
    unsafe { libc::free(base.cast()) };
}

fn foreign(bytes: usize) -> HostBlock {
    // SAFETY: `malloc` takes any size, and its memory is ours until `free_foreign`.
    unsafe {
        let base = NonNull::new(libc::malloc(bytes).cast()).unwrap();
        HostBlock::foreign(base, bytes, free_foreign)
    }
}

#[test]
fn a_call_frees_what_is_kept_and_spares_live_tensors() {
    let _turn = take_turn();
    let live = filled(7, MIB);
    drop([zeros(2 * MIB), zeros(3 * MIB), zeros(100)]);
    host_cache::keep(foreign(MIB));
    assert_eq!(empty_host_cache(), 6 * MIB);
    assert_eq!(FOREIGN_FREED.load(Ordering::Relaxed), 1);
    assert_eq!(empty_host_cache(), 0);
    assert!(live.to_bytes().unwrap() == vec![7; MIB]);
}

#[test]
fn a_freed_block_serves_a_tensor_that_nearly_fills_it() {
    let _turn = take_turn();
    for (bytes, left) in [(9000, 0), (8000, 0), (7999, 9000), (9001, 9000)] {
        drop(zeros(9000));
        let next = filled(1, bytes);
        assert_eq!(empty_host_cache(), left, "{bytes}");
        drop(next);
        empty_host_cache();
    }
}

#[test]
fn a_block_goes_only_to_a_user_of_its_allocator() {
    let _turn = take_turn();
    host_cache::keep(foreign(MIB));
    drop(filled(1, MIB));
    let taken = host_cache::take(MIB, Some(free_foreign));
    assert!(taken.is_some());
    assert!(host_cache::take(MIB, Some(free_foreign)).is_none());
    drop(taken);
    assert_eq!(FOREIGN_FREED.load(Ordering::Relaxed), 1);
    assert_eq!(empty_host_cache(), MIB);
}

#[test]
fn all_allocators_share_the_limits_and_the_oldest_block_goes_first() {
    let _turn = take_turn();
    host_cache::keep(foreign(100 * MIB));
    drop([zeros(90 * MIB), zeros(80 * MIB), zeros(257 * MIB)]);
    assert_eq!(FOREIGN_FREED.load(Ordering::Relaxed), 1);
    assert_eq!(empty_host_cache(), 170 * MIB);

    drop((0..40).map(|_| zeros(MIB)).collect::<Vec<_>>());
    assert_eq!(empty_host_cache(), 32 * MIB);
}
