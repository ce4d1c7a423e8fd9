//! The C functions of an operator, which find their emulator by the handles that they are given.

use std::convert::Infallible;

use crate::argument::Raw;
use crate::device::Address;
use crate::entry_point::EntryPoint;
use crate::handle::Handle;
use crate::pointer::Out;
use crate::shipped::Shipped;
use crate::status::Refusal;
use crate::{slots, thread_exit};

/// Defines the two C functions of an entry point, and evaluates to its `&'static EntryPoint`.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($name:ident($($param:ident: $type:ty),*), $operator:expr) => {{
        use $crate::abi::{Address, EntryPoint, Handle, Out};

        #[allow(non_snake_case)]
        unsafe extern "C" fn phase_one($($param: $type,)* size: Out<u64>, executor: Out<Handle>) -> i32 {
            // SAFETY: CANN's prototype requires each string to be null or NUL-terminated.
            unsafe { ENTRY.phase_one(&[$($crate::abi::CArgument::raw($param)),*], size, executor) }
        }

        extern "C" fn phase_two(workspace: Address, size: u64, executor: Handle, stream: Handle) -> i32 {
            ENTRY.phase_two(workspace, size, executor, stream)
        }

        static ENTRY: EntryPoint = EntryPoint::new(
            [stringify!($name), concat!(stringify!($name), "GetWorkspaceSize")],
            [phase_one as *const _, phase_two as *const _],
            $operator,
        );
        &ENTRY
    }};
}

/// Turns a crate's generated operators into a [`Package`](crate::Package):
/// `my_ops::for_each_entry_point!(ascend_ops_emulator::package)`.
#[macro_export]
macro_rules! package {
    ($(($operator:expr, $index:tt, $name:ident, $phase_one:ident, ($($param:ident: $type:ty),*)))*) => {{
        static ENTRIES: &[&$crate::abi::EntryPoint] = &[$($crate::entry_point!($name($($param: $type),*), &$operator)),*];
        $crate::Package(ENTRIES)
    }};
}

impl EntryPoint {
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
            state.phase_one(self, raws, size, executor)?;
            thread_exit::watch(slot);
            Ok(())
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
}

impl Shipped {
    /// Either phase of one that no spec serves.
    #[cold]
    pub fn refuse(&'static self, is_phase_two: bool) -> i32 {
        let phase_one = self.phase_one_name.as_deref().filter(|_| !is_phase_two);
        let call = phase_one.unwrap_or(self.name);
        // Only a drop-in has these, and its process has one emulator.
        let Err(status) = slots::enter::<Infallible>(slots::last_called(), call, |state| {
            let refusal = Refusal::not_emulated(self.name);
            if phase_one.is_some() {
                state.trace_call(self.name, &[], &[], Err(&refusal))?;
            }
            Err(refusal)
        });
        status
    }
}
