//! An operator's pair of C functions.

use std::ffi::c_void;
use std::fmt;

use super::{Arg, Raw};
use crate::device::{Address, Heap};
use crate::handle::Handle;
use crate::ordinary::{self, Ordinary, Role};
use crate::pointer::Out;
use crate::release::Release;
use crate::rules::Rules;
use crate::settings::Settings;
use crate::spec::FromSpec;
use crate::status::{API_NOT_SUPPORTED, Outcome, Refusal};
use crate::{slots, spec};

/// The operators of a crate, for [`Builder::custom_package`](crate::Builder::custom_package).
/// [`package!`](crate::package) makes one.
#[derive(Clone, Copy, Debug)]
pub struct Package(#[doc(hidden)] pub &'static [&'static Entry]);

/// An aclnn entry point. All emulators share it: the handles of a call tell whose it is.
pub struct Entry {
    pub(crate) name: &'static str,
    pub(crate) phase_one_name: &'static str,
    functions: [Function; 2],
    source: Source,
}

#[derive(Clone, Copy)]
struct Function(*const c_void);

// SAFETY: it is the address of code, which no one reads or writes through it.
unsafe impl Sync for Function {}

enum Source {
    Spec(FromSpec),
    Ordinary(Ordinary),
}

/// Defines the two C functions of an entry point, and evaluates to its `&'static Entry`.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($name:ident($($param:ident: $type:ty),*), $make:ident($source:expr)) => {{
        use $crate::abi::{Address, Entry, Handle, Out};

        #[allow(non_snake_case)]
        unsafe extern "C" fn phase_one($($param: $type,)* size: Out<u64>, executor: Out<Handle>) -> i32 {
            // SAFETY: the C caller's promises are the ones that this asks for.
            unsafe { ENTRY.phase_one(&[$($crate::abi::CArgument::raw($param)),*], size, executor) }
        }

        extern "C" fn phase_two(workspace: Address, size: u64, executor: Handle, stream: Handle) -> i32 {
            ENTRY.phase_two(workspace, size, executor, stream)
        }

        static ENTRY: Entry = Entry::$make(
            [stringify!($name), concat!(stringify!($name), "GetWorkspaceSize")],
            [phase_one as *const _, phase_two as *const _],
            $source,
        );
        &ENTRY
    }};
}

/// Turns a crate's generated operators into a [`Package`]:
/// `my_ops::for_each_entry_point!(ascend_ops_emulator::package)`.
#[macro_export]
macro_rules! package {
    ($(($operator:expr, $index:tt, $name:ident, $phase_one:ident, ($($param:ident: $type:ty),*)))*) => {{
        static ENTRIES: &[&$crate::abi::Entry] = &[$($crate::entry_point!($name($($param: $type),*), of_spec(&$operator))),*];
        $crate::Package(ENTRIES)
    }};
}

impl Entry {
    const fn new(names: [&'static str; 2], functions: [*const c_void; 2], source: Source) -> Self {
        let functions = [Function(functions[0]), Function(functions[1])];
        Self {
            name: names[0],
            phase_one_name: names[1],
            functions,
            source,
        }
    }

    /// The entry points of `operator` that have this name.
    pub const fn of_spec(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        operator: &'static ascend_ops::op::Operator,
    ) -> Self {
        Self::new(
            names,
            functions,
            Source::Spec(FromSpec::new(operator, names[0])),
        )
    }

    pub(crate) const fn of_ordinary(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        operator: Ordinary,
    ) -> Self {
        Self::new(names, functions, Source::Ordinary(operator))
    }

    /// Every entry point that is compiled in.
    pub(crate) fn built_in() -> impl Iterator<Item = &'static Self> {
        spec::built_in().0.iter().chain(ordinary::ENTRIES).copied()
    }

    /// The first phase.
    ///
    /// # Safety
    ///
    /// A string among `raws` is null or NUL-terminated.
    #[inline]
    pub unsafe fn phase_one(
        &'static self,
        raws: &[Raw],
        size: Out<u64>,
        executor: Out<Handle>,
    ) -> i32 {
        let slot = raws
            .iter()
            .find_map(|raw| raw.handle()?.slot())
            .unwrap_or_else(slots::last_called);
        slots::enter(slot, self.phase_one_name, |state| {
            state.phase_one(self, raws, size, executor)
        })
        .err()
        .unwrap_or(0)
    }

    /// The second phase.
    #[inline]
    pub fn phase_two(
        &self,
        workspace: Address,
        size: u64,
        executor: Handle,
        stream: Handle,
    ) -> i32 {
        let slot = executor
            .slot()
            .or(stream.slot())
            .unwrap_or_else(slots::last_called);
        slots::enter(slot, self.name, |state| {
            state.phase_two(self, workspace, size, executor, stream)
        })
        .err()
        .unwrap_or(0)
    }

    /// The address of the phase that has this name.
    pub(crate) fn function(&self, name: &str) -> Option<*const c_void> {
        let phase = [self.phase_one_name, self.name]
            .iter()
            .position(|known| *known == name)?;
        Some(self.functions[phase].0)
    }

    /// The first release that ships it, or `None` if only a custom operator package has it.
    pub(crate) fn since(&self) -> Option<Release> {
        match &self.source {
            Source::Spec(spec) => spec.since(),
            Source::Ordinary(operator) => Some(operator.since),
        }
    }

    #[inline]
    pub(super) fn param(&self, index: usize) -> (&'static str, Role) {
        match &self.source {
            Source::Spec(spec) => spec.param(index),
            Source::Ordinary(operator) => operator.params[index],
        }
    }

    /// Applies the operator's own rules, and tells which of its forms took the call.
    pub(super) fn check(
        &self,
        settings: &Settings,
        rules: &Rules,
        args: &mut [Arg],
    ) -> Outcome<usize> {
        // A program that is linked against the drop-in can reach what a lookup would not find.
        if !settings.offers(self) {
            return Err(Refusal::new(
                API_NOT_SUPPORTED,
                "the CANN that is played lacks this operator",
            ));
        }
        match &self.source {
            Source::Spec(spec) => spec.check(settings.chip, settings.release, rules, args),
            Source::Ordinary(operator) => (operator.plan)(args).map(|_| 0),
        }
    }

    /// Runs the kernel. Gives the output's shape if that depends on the data.
    pub(super) fn compute(
        &self,
        form: usize,
        settings: &Settings,
        rules: &Rules,
        args: &[Arg],
        heap: &mut Heap,
    ) -> Outcome<Option<Vec<usize>>> {
        match &self.source {
            Source::Spec(spec) => spec
                .compute(form, settings.chip, settings.release, rules, args, heap)
                .map(|()| None),
            Source::Ordinary(operator) => (operator.plan)(args)?(heap),
        }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
