//! A call that runs out of memory returns an error, wherever that happens.
//!
//! An allocation that is not prepared for failure aborts this whole program, and prints its size.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;
use std::{ptr, thread};

use ascend_ops::golden::{self, Case};
use ascend_ops::op::{Golden, Operator, Registry};
use ascend_ops::{DType, Device, Error, Result, Tensor, ops};
use ascend_ops_kernels::Serial;

/// Smaller requests always succeed: a call's bookkeeping, whose size is fixed, stays below this,
/// but for its list of results.
const LARGE: usize = 1600;

/// The most outputs that a spec may have.
const MAX_OUTPUTS: usize = 16;

/// Later allocations repeat those of the first rows.
const MOST_ALLOWED: usize = 32;

thread_local! {
    /// How many more large allocations this thread is granted.
    static ALLOWED: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Rationed;

// SAFETY: it is the system's allocator, or fails.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let is_results = [size_of::<Golden>(), size_of::<Option<Tensor>>()]
            .iter()
            .any(|each| layout.size().is_multiple_of(*each) && layout.size() / each <= MAX_OUTPUTS);
        if layout.size() >= LARGE && !is_results {
            match ALLOWED.get().checked_sub(1) {
                Some(left) => ALLOWED.set(left),
                None => return ptr::null_mut(),
            }
        }
        // SAFETY: the layout is one that `alloc` may be given.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: every block comes from the system's allocator.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

/// Lets `call` run out at each large allocation in turn, and says how often it did.
fn shortages(call: impl Fn() -> Result<()> + Sync) -> usize {
    let runs_out = |&allowed: &usize| {
        // A new thread has no working memory left over.
        let outcome = thread::scope(|scope| {
            let rationed = || {
                ALLOWED.set(allowed);
                call()
            };
            scope.spawn(rationed).join().unwrap()
        });
        match outcome {
            Ok(()) => false,
            Err(Error::OutOfMemory { bytes, .. }) => bytes > 0,
            Err(other) => panic!("{other}"),
        }
    };
    (0..MOST_ALLOWED).take_while(runs_out).count()
}

/// The valid cases with the longest rows, short of a real model's size: a packed and a strided one.
fn widest_cases(op: &Operator) -> Result<Vec<Case>> {
    let mut cases = golden::cases(&Registry::builtin(), op)?;
    cases.retain(|case| case.refusal().is_none() && !case.is_large());
    cases.sort_by_cached_key(|case| {
        let arguments = case.arguments(&Device::meta(), 0).unwrap();
        let tensors: Vec<_> = arguments
            .values()
            .iter()
            .flat_map(|value| value.tensors())
            .collect();
        let width = tensors
            .iter()
            .filter_map(|tensor| tensor.shape().last())
            .max();
        (tensors[0].numel() > 0, width.copied(), tensors.len())
    });
    let widest = |strided| cases.iter().rfind(|case| case.is_strided() == strided);
    Ok([false, true]
        .into_iter()
        .filter_map(widest)
        .cloned()
        .collect())
}

#[test]
fn every_operator_fails_with_an_error() -> Result<()> {
    let cpu = Device::cpu().with_parallel(Arc::new(Serial));
    for op in ops::ALL {
        let mut count = 0;
        for case in widest_cases(op)? {
            let arguments = case.arguments(&cpu, 0)?;
            let args = arguments.values();
            count += shortages(|| op.call(&cpu, &args).map(drop));
            count += shortages(|| op.golden(&args).map(drop));
        }
        // The others need only their outputs, which may come from the cache of freed blocks.
        let has_working_memory = ["norm", "quant", "mhc_pre"]
            .iter()
            .any(|kind| op.name.contains(kind));
        assert!(count > 0 || !has_working_memory, "{} never ran out", op.id);
    }
    Ok(())
}

#[test]
fn conversions_fail_with_an_error() -> Result<()> {
    let cpu = Device::cpu();
    let values = vec![1.0; LARGE];
    for dtype in [DType::I32, DType::Bool] {
        let tensor = Tensor::from_f64(&cpu, dtype, &[LARGE], &values)?;
        let to_vec = || match dtype {
            DType::Bool => tensor.to_vec::<bool>().map(drop),
            _ => tensor.to_vec::<i32>().map(drop),
        };
        assert_eq!(shortages(to_vec), 1);
        assert_eq!(shortages(|| tensor.to_f64().map(drop)), 1);
        assert_eq!(shortages(|| tensor.to_bytes().map(drop)), 1);
        assert!(shortages(|| Tensor::from_f64(&cpu, dtype, &[LARGE], &values).map(drop)) > 0);
    }
    Ok(())
}
