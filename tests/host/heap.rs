//! A launch into existing outputs leaves the heap alone.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ascend_ops::Result;
use ascend_ops_emulator::Emulator;

use crate::rig::{Adder, filled, with_cann};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_of(action: impl FnOnce() -> Result<()>) -> Result<usize> {
    let before = ALLOCATIONS.get();
    action().map(|()| ALLOCATIONS.get() - before)
}

#[test]
fn a_warm_launch_allocates_nothing() {
    with_cann(Emulator::builder().no_compute(true), |emulator, cann| {
        let npu = &cann.device(0)?;
        let (adder, one) = (Adder::new(npu)?, filled(npu, 1.0)?);
        let mut outputs = adder.outputs(npu, &one)?;
        let mut both_forms = || {
            adder.add_into(npu, [&one, &one], &mut outputs)?;
            adder.prepare(npu, [&one, &one], &mut outputs)?.submit()
        };
        assert!(
            allocations_of(&mut both_forms)? > 0,
            "the first launch looks the operator up"
        );
        (0..4).try_for_each(|_| both_forms())?;
        npu.synchronize()?;
        let mallocs = emulator.counts().mallocs;
        assert_eq!(allocations_of(both_forms)?, 0);
        assert_eq!(emulator.counts().mallocs, mallocs);
        Ok(())
    });
}
