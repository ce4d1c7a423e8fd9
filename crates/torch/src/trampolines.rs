//! Ties each operator to functions of its own in `trampolines.cpp`, which torch's dispatcher calls.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::abi::{BoxedKernel, Word};
use crate::error::{Error, Result};
use crate::failure::Failure;
use crate::kernel::Kernel;

const CAPACITY: usize = 1024;

static KERNELS: [OnceLock<&'static Kernel>; CAPACITY] = [const { OnceLock::new() }; CAPACITY];

type Runner = unsafe extern "C" fn(*mut Word, usize) -> Option<Box<Failure>>;

unsafe extern "C" {
    safe fn ascend_ops_trampoline(index: usize, runner: Runner) -> Option<BoxedKernel>;
}

/// What the dispatcher calls for one operator.
#[derive(Clone, Copy)]
pub(crate) struct Trampolines {
    pub(crate) device: BoxedKernel,
    pub(crate) gate: BoxedKernel,
}

impl Trampolines {
    pub(crate) fn to(kernel: &'static Kernel) -> Result<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let position = NEXT.fetch_add(1, Ordering::Relaxed);
        let (Some(slot), Some(device), Some(gate)) = (
            KERNELS.get(position),
            ascend_ops_trampoline(position, run),
            ascend_ops_trampoline(CAPACITY + position, run),
        ) else {
            return Err(Error::TooManyOperators(CAPACITY));
        };
        slot.get_or_init(|| kernel);
        Ok(Self { device, gate })
    }
}

/// Indices from [`CAPACITY`] on are the gates.
///
/// # Safety
///
/// As for [`Kernel::run`], of the operator whose trampoline has this index.
unsafe extern "C" fn run(stack: *mut Word, index: usize) -> Option<Box<Failure>> {
    let kernel = KERNELS[index % CAPACITY]
        .get()
        .expect("a trampoline is handed out with its kernel");
    // SAFETY: the stack holds this operator's arguments, and a gate is registered only once it has
    // been found and its twin defined.
    let outcome = unsafe {
        if index < CAPACITY {
            kernel.run(stack)
        } else {
            kernel.run_gated(stack)
        }
    };
    outcome.err()
}
