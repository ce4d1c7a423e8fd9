//! C functions for entry points whose prototypes are known only at run time.
//!
//! Each is two instructions in a fixed table, so no code is made at run time. It notes its own
//! address, which tells the entry point and the phase. Shared code then saves the registers that
//! can hold arguments, and the spec's prototype says which of them do.

use std::arch::naked_asm;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ascend_ops::op::CType;
use smallvec::SmallVec;

use crate::argument::{DescriptorKind, Raw, RawValue};
use crate::device::Address;
use crate::entry_point::EntryPoint;
use crate::handle::Handle;
use crate::pointer::{Out, Text};
use crate::shipped::Shipped;
use crate::spec::FromSpec;

/// How many entry points a process has room for.
pub(crate) const CAPACITY: usize = 4096;
const STUB_BYTES: usize = 16;
const INTEGER_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };
const FLOAT_REGISTERS: usize = 8;

/// What a pair of stubs leads to.
enum Target {
    Spec(&'static EntryPoint),
    /// Its prototype is not known, so no argument is read.
    NoSpec(&'static Shipped),
}

static TARGETS: [OnceLock<Target>; CAPACITY] = [const { OnceLock::new() }; CAPACITY];
static TAKEN: AtomicUsize = AtomicUsize::new(0);

/// One that lasts until the process ends, unless no stubs are left. A fallback needs none.
pub(crate) fn entry_point(
    names: [&'static str; 2],
    spec: FromSpec,
    is_fallback: bool,
) -> Option<&'static EntryPoint> {
    let leaked = |functions| &*Box::leak(EntryPoint::interpreted(names, functions, spec).into());
    if is_fallback {
        return Some(leaked(None));
    }
    let (target, functions) = take()?;
    let entry = leaked(Some(functions));
    target.get_or_init(|| Target::Spec(entry));
    Some(entry)
}

/// A C function of `shipped` that fails as not emulated, unless no stubs are left.
pub(crate) fn refusing(shipped: &'static Shipped, function: &str) -> Option<*const c_void> {
    let first = shipped.stubs.get_or_init(|| {
        let (target, [first, _]) = take()?;
        target.get_or_init(|| Target::NoSpec(shipped));
        Some(first.expose_provenance())
    });
    let phase = usize::from(function == shipped.name);
    first.map(|first| std::ptr::with_exposed_provenance(first + phase * STUB_BYTES))
}

/// The stubs of a first and a second phase, which lead nowhere yet.
fn take() -> Option<(&'static OnceLock<Target>, [*const c_void; 2])> {
    let number = TAKEN.fetch_add(1, Ordering::Relaxed);
    let stub = |phase| first().wrapping_byte_add((2 * number + phase) * STUB_BYTES);
    Some((TARGETS.get(number)?, [0, 1].map(stub)))
}

fn first() -> *const c_void {
    (table as *const c_void).map_addr(|start| start.next_multiple_of(STUB_BYTES))
}

#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn table() {
    naked_asm!(
        ".rept {stubs}",
        ".balign {bytes}",
        "lea r10, [rip]",
        "jmp 2f",
        ".endr",
        "2: sub rsp, 120",
        "mov [rsp], rdi",
        "mov [rsp + 8], rsi",
        "mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx",
        "mov [rsp + 32], r8",
        "mov [rsp + 40], r9",
        "movq [rsp + 48], xmm0",
        "movq [rsp + 56], xmm1",
        "movq [rsp + 64], xmm2",
        "movq [rsp + 72], xmm3",
        "movq [rsp + 80], xmm4",
        "movq [rsp + 88], xmm5",
        "movq [rsp + 96], xmm6",
        "movq [rsp + 104], xmm7",
        "mov rdi, r10",
        "mov rsi, rsp",
        "lea rdx, [rsp + 128]",
        "call {enter}",
        "add rsp, 120",
        "ret",
        stubs = const 2 * CAPACITY,
        bytes = const STUB_BYTES,
        enter = sym enter,
    )
}

#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn table() {
    naked_asm!(
        ".rept {stubs}",
        ".balign {bytes}",
        "adr x17, .",
        "b 2f",
        ".endr",
        "2: stp x29, x30, [sp, #-144]!",
        "mov x29, sp",
        "stp x0, x1, [sp, #16]",
        "stp x2, x3, [sp, #32]",
        "stp x4, x5, [sp, #48]",
        "stp x6, x7, [sp, #64]",
        "stp d0, d1, [sp, #80]",
        "stp d2, d3, [sp, #96]",
        "stp d4, d5, [sp, #112]",
        "stp d6, d7, [sp, #128]",
        "mov x0, x17",
        "add x1, sp, #16",
        "add x2, sp, #144",
        "bl {enter}",
        "ldp x29, x30, [sp], #144",
        "ret",
        stubs = const 2 * CAPACITY,
        bytes = const STUB_BYTES,
        enter = sym enter,
    )
}

/// The low 64 bits of each, as the table's code saves them.
#[repr(C)]
struct Registers {
    integers: [u64; INTEGER_REGISTERS],
    floats: [u64; FLOAT_REGISTERS],
}

/// Both C ABIs fill the registers of each class in order, and give each argument that is left over a
/// word of the stack. A narrow value is in the low bits.
struct Arguments<'a> {
    integers: std::slice::Iter<'a, u64>,
    floats: std::slice::Iter<'a, u64>,
    stack: *const u64,
}

impl Arguments<'_> {
    /// # Safety
    ///
    /// The caller of the C function has passed one more argument, of this type.
    unsafe fn word(&mut self, ctype: CType) -> u64 {
        let registers = match ctype {
            CType::F32 | CType::F64 => &mut self.floats,
            _ => &mut self.integers,
        };
        registers.next().copied().unwrap_or_else(|| {
            let word = self.stack;
            self.stack = word.wrapping_add(1);
            // SAFETY: no register was left for it, so it is on the stack.
            unsafe { word.read() }
        })
    }
}

fn raw(ctype: CType, word: u64) -> Raw {
    let descriptor = |kind| RawValue::Descriptor(kind, Handle(word as usize));
    Raw(match ctype {
        CType::Tensor => descriptor(DescriptorKind::Tensor),
        CType::TensorList => descriptor(DescriptorKind::TensorList),
        CType::Scalar => descriptor(DescriptorKind::Scalar),
        CType::ScalarList => descriptor(DescriptorKind::ScalarList),
        CType::IntArray => descriptor(DescriptorKind::IntArray),
        CType::FloatArray => descriptor(DescriptorKind::FloatArray),
        CType::BoolArray => descriptor(DescriptorKind::BoolArray),
        CType::Str => RawValue::Text(Text(std::ptr::with_exposed_provenance(word as usize))),
        CType::F64 => RawValue::Float(f64::from_bits(word)),
        CType::F32 => RawValue::Float(f32::from_bits(word as u32).into()),
        CType::I64 | CType::U64 => RawValue::Int(word as i64),
        CType::I32 | CType::DataType => RawValue::Int((word as i32).into()),
        CType::I8 => RawValue::Int((word as i8).into()),
        CType::Bool => RawValue::Bool(word as u8 != 0),
        _ => unreachable!("no spec of this version has a {ctype:?}"),
    })
}

/// # Safety
///
/// `within` is in a stub that C has called by its entry point's prototype, and the rest is as the
/// table's code has it.
unsafe extern "C" fn enter(within: usize, registers: &Registers, stack: *const u64) -> i32 {
    let position = (within - first().addr()) / STUB_BYTES;
    let is_phase_two = position % 2 == 1;
    let target = TARGETS[position / 2].get();
    let entry = match target.expect("a stub is handed out only once it leads somewhere") {
        Target::Spec(entry) => entry,
        Target::NoSpec(shipped) => return shipped.refuse(is_phase_two),
    };
    if is_phase_two {
        let [workspace, size, executor, stream, ..] = registers.integers.map(|word| word as usize);
        let executor = Handle(executor);
        let stream = Handle(stream);
        return entry.phase_two(Address(workspace), size as u64, executor, stream);
    }
    let mut arguments = Arguments {
        integers: registers.integers.iter(),
        floats: registers.floats.iter(),
        stack,
    };
    // SAFETY: these are the prototype's parameters in their order, and its last two are results.
    unsafe {
        let params = entry.spec.params().iter();
        let raws = params.map(|param| raw(param.ctype, arguments.word(param.ctype)));
        let raws: SmallVec<[_; 24]> = raws.collect();
        let size = Out::at(arguments.word(CType::U64) as usize);
        let executor = Out::at(arguments.word(CType::U64) as usize);
        entry.phase_one(&raws, size, executor)
    }
}
