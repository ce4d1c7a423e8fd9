//! The handle that Rust programs hold.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::Arc;

use ascend_ops::Device;
use ascend_ops::runtime::Cann;
use ascend_ops::sys::Resolver;

use crate::builder::Builder;
use crate::counts::Counts;
use crate::entry_point::EntryPoint;
use crate::error::Error;
use crate::misuse::Misuse;
use crate::settings::Settings;
use crate::slots::Lease;
use crate::state::State;
use crate::trace_file::TraceFile;
use crate::{built_in, fork, functions, max_workspace};

/// A CANN that computes on the CPU. Clones share it, and it ends with the last clone or device.
///
/// Emulators share no state, so each test can have its own.
#[derive(Clone, Debug)]
pub struct Emulator {
    lease: Arc<Lease>,
    settings: Arc<Settings>,
}

#[derive(Clone, Copy)]
enum Library {
    Custom,
    Operators,
    Runtime,
}

impl Builder {
    /// Makes the emulator. At most 64 exist at once; past that it waits a minute for one to be dropped.
    ///
    /// # Errors
    ///
    /// If the chip cannot be played, there are too many devices, a spec has a mistake, the trace
    /// cannot be opened, or that minute passes. [`Error`] has a variant for each.
    pub fn build(self) -> Result<Emulator, Error> {
        let settings = Arc::new(self.into_settings()?);
        let trace = settings.trace.clone().map(TraceFile::open).transpose()?;
        fork::watch();
        let lease = Lease::take(|slot| State::new(slot, Arc::clone(&settings), trace));
        Ok(Emulator {
            lease: Arc::new(lease.ok_or(Error::TooManyEmulators)?),
            settings,
        })
    }
}

impl Emulator {
    /// Settings to change, from one `Ascend910B3` under the latest CANN.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn with<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        self.lease.with(action)
    }

    /// Opens the host layer on this emulator, as a process does on an installed CANN.
    ///
    /// # Errors
    ///
    /// If a function that the host layer needs is [hidden](Builder::hide), or is made to fail.
    pub fn cann(&self) -> ascend_ops::Result<Cann> {
        Cann::from_resolver(self.clone())
    }

    /// Opens one device. Devices that should share a memory pool come from one [`cann`](Self::cann).
    ///
    /// # Errors
    ///
    /// Those of [`cann`](Self::cann), or if there is no device with this index.
    pub fn device(&self, index: usize) -> ascend_ops::Result<Device> {
        self.cann()?.device(index)
    }

    /// The address of a C function, if this emulator has it.
    pub fn function(&self, name: &str) -> Option<NonNull<c_void>> {
        self.installed()
            .iter()
            .find_map(|library| self.find(*library, name))
    }

    /// The rules that have been broken, oldest first.
    pub fn misuses(&self) -> Vec<Misuse> {
        self.with(|state| state.rules.misuses.clone())
    }

    /// As [`misuses`](Self::misuses), and forgets them.
    pub fn take_misuses(&self) -> Vec<Misuse> {
        self.with(|state| std::mem::take(&mut state.rules.misuses))
    }

    /// The first warning of each rule, oldest first. A warning is no misuse.
    pub fn warnings(&self) -> Vec<Misuse> {
        self.with(|state| state.rules.warnings())
    }

    /// Live objects and running totals.
    pub fn counts(&self) -> Counts {
        self.with(|state| state.counts())
    }

    /// The calls since the last time, if [`Builder::record_calls`] is on.
    pub fn take_calls(&self) -> Vec<&'static str> {
        self.with(|state| std::mem::take(&mut state.calls))
    }

    /// Asks `decide` before each C call, by name. A status fails that call, which then does nothing,
    /// except that a second phase still consumes its executor. `decide` must not call the emulator.
    pub fn fail_when(&self, decide: impl FnMut(&str) -> Option<i32> + Send + 'static) {
        self.with(|state| state.failure_hooks.push(Box::new(decide)));
    }

    /// Fails the next call of this C function with `status`.
    pub fn fail_next(&self, function: &str, status: i32) {
        let mut pending = Some(function.to_owned());
        self.fail_when(move |call| pending.take_if(|function| function == call).map(|_| status));
    }

    /// Makes the next kernel that runs fault. A later synchronisation reports `status`.
    pub fn fault_next_kernel(&self, status: i32) {
        self.with(|state| state.next_fault = Some(status));
    }

    /// Withdraws every failure and fault that was asked for.
    pub fn stop_failing(&self) {
        // The hooks are the caller's code, so they are dropped outside the lock.
        let hooks = self.with(|state| {
            state.next_fault = None;
            std::mem::take(&mut state.failure_hooks)
        });
        drop(hooks);
    }

    fn installed(&self) -> &'static [Library] {
        if self.settings.custom_operators || !self.settings.packages.is_empty() {
            &[Library::Custom, Library::Operators, Library::Runtime]
        } else {
            &[Library::Operators, Library::Runtime]
        }
    }

    fn find(&self, library: Library, name: &str) -> Option<NonNull<c_void>> {
        let settings = &self.settings;
        if settings.hides(name) {
            return None;
        }
        let first_phase = max_workspace::first_phase_of(name)
            .filter(|_| max_workspace::SINCE <= settings.release);
        let name = first_phase.unwrap_or(name);
        let built_in = |custom: bool| {
            let named = built_in::named(name).into_iter();
            named.filter(move |entry| entry.spec.since().is_none() == custom)
        };
        let offered = |entry: &EntryPoint| entry.function(name).filter(|_| settings.offers(entry));
        let address = match library {
            Library::Custom => settings.packaged().chain(built_in(true)).find_map(offered),
            Library::Operators => built_in(false).find_map(offered),
            Library::Runtime => {
                let found = functions::find(self.lease.slot(), name);
                found.and_then(|(address, since)| (since <= settings.release).then_some(address))
            }
        };
        NonNull::new(address?.cast_mut())
    }
}

// SAFETY: each address is a function of this crate, written to CANN's prototype, and code is never unloaded.
unsafe impl Resolver for Emulator {
    fn libraries(&self) -> Vec<String> {
        let name = |library: &Library| match library {
            Library::Custom => "libcust_opapi.so",
            Library::Operators => "libopapi.so",
            Library::Runtime => "libascendcl.so",
        };
        self.installed()
            .iter()
            .map(|library| format!("{} (emulated)", name(library)))
            .collect()
    }

    fn symbol(&self, library: usize, name: &CStr) -> Option<NonNull<c_void>> {
        self.find(*self.installed().get(library)?, name.to_str().ok()?)
    }
}
