//! A function of its own for each operator: torch passes a kernel nothing that says whose it is.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::abi::{self, Word};
use crate::error::{Error, Result};
use crate::kernel::Kernel;

const ROW: usize = 32;
const CAPACITY: usize = ROW * ROW;

static KERNELS: [OnceLock<&'static Kernel>; CAPACITY] = [const { OnceLock::new() }; CAPACITY];

/// What the dispatcher calls for one operator.
#[derive(Clone, Copy)]
pub(crate) struct Trampolines {
    pub(crate) device: abi::Kernel,
    pub(crate) gate: abi::Kernel,
}

impl Trampolines {
    pub(crate) fn to(kernel: &'static Kernel) -> Result<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let index = NEXT.fetch_add(1, Ordering::Relaxed);
        let slot = KERNELS
            .get(index)
            .ok_or(Error::TooManyOperators(CAPACITY))?;
        slot.get_or_init(|| kernel);
        Ok(TABLE[index / ROW][index % ROW])
    }
}

/// # Safety
///
/// As for [`Kernel::run`].
#[inline(never)]
unsafe fn enter(stack: *mut Word, index: usize, gated: bool) {
    let kernel = KERNELS[index]
        .get()
        .expect("a trampoline is handed out with its kernel");
    // SAFETY: as the caller promises.
    unsafe {
        if gated {
            kernel.run_gated(stack)
        } else {
            kernel.run(stack)
        }
    }
}

unsafe extern "C-unwind" fn trampoline<const INDEX: usize, const GATED: bool>(
    stack: *mut Word,
    _arguments: u64,
    _results: u64,
) {
    // SAFETY: it is registered only for the operator whose kernel has this index.
    unsafe { enter(stack, INDEX, GATED) }
}

macro_rules! table {
    ($columns:tt) => { table!($columns $columns) };
    ([$($row:literal)*] $columns:tt) => { [$(table!($row $columns)),*] };
    ($row:literal [$($column:literal)*]) => {
        [$(Trampolines {
            device: trampoline::<{ $row * ROW + $column }, false>,
            gate: trampoline::<{ $row * ROW + $column }, true>,
        }),*]
    };
}

static TABLE: [[Trampolines; ROW]; ROW] = table!(
    [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31]
);
