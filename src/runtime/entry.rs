//! Finding an operator's two functions, on first use.

use std::ffi::{CString, c_void};
use std::ptr::NonNull;
use std::sync::{Mutex, OnceLock};

use super::{Cann, lock};
use crate::{Device, Error, Result, sys};

const PHASE_ONE_SUFFIX: &str = "GetWorkspaceSize";

/// The name of an aclnn operator. Kept in a `static`, it makes each lookup after the first cheap.
#[derive(Debug)]
pub struct EntrySymbol {
    name: &'static str,
    /// Where each CANN keeps what it found for this name.
    slot: OnceLock<usize>,
}

impl EntrySymbol {
    /// `name` is that of the second phase, such as `aclnnAbs`.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            slot: OnceLock::new(),
        }
    }

    /// The name of the second phase.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn phase_one_name(&self) -> String {
        format!("{}{PHASE_ONE_SUFFIX}", self.name)
    }

    #[inline]
    fn slot(&self) -> usize {
        static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        *self.slot.get_or_init(|| {
            let mut names = lock(&NAMES);
            let known = names.iter().position(|name| *name == self.name);
            known.unwrap_or_else(|| {
                names.push(self.name);
                names.len() - 1
            })
        })
    }
}

/// Both phases of an operator, from one library.
#[derive(Clone, Copy)]
pub(super) struct Phases {
    /// Its true prototype is known to the operator's [`sys::PhaseOne`].
    pub(super) phase_one: unsafe extern "C" fn(),
    pub(super) phase_two: sys::PhaseTwo,
    library: usize,
}

type Slot = OnceLock<Option<Phases>>;

/// The lookups made so far.
#[derive(Default)]
pub(super) struct SymbolCache {
    /// Of doubling size, so that reading takes no lock.
    pages: [OnceLock<Box<[Slot]>>; 32],
    end_framework_keys: OnceLock<Option<extern "C" fn()>>,
}

impl SymbolCache {
    #[inline]
    fn slot(&self, index: usize) -> &Slot {
        let page = (index + 1).ilog2() as usize;
        let empty = || (0..1usize << page).map(|_| Slot::new()).collect();
        &self.pages[page].get_or_init(empty)[index + 1 - (1 << page)]
    }
}

impl Cann {
    /// The library that supplies an operator, or [`Error::MissingSymbol`].
    #[inline]
    pub fn entry_library(&self, symbol: &EntrySymbol) -> Result<&str> {
        Ok(&self.libraries()[self.phases(symbol)?.library])
    }

    #[inline]
    pub(super) fn phases(&self, symbol: &EntrySymbol) -> Result<&Phases> {
        self.look_up(symbol).ok_or_else(|| self.missing(symbol))
    }

    #[inline]
    fn look_up(&self, symbol: &EntrySymbol) -> Option<&Phases> {
        let slot = self.0.symbols.slot(symbol.slot());
        slot.get_or_init(|| self.search(symbol)).as_ref()
    }

    fn search(&self, symbol: &EntrySymbol) -> Option<Phases> {
        use std::mem::transmute;
        (0..self.libraries().len()).find_map(|library| {
            let phase_one = self.address(library, &symbol.phase_one_name())?;
            let phase_two = self.address(library, symbol.name)?;
            // SAFETY: a resolver promises CANN's prototype for each name. Every second phase has
            // this one, and the first is cast to its own before it is called.
            Some(unsafe {
                Phases {
                    phase_one: transmute::<NonNull<c_void>, unsafe extern "C" fn()>(phase_one),
                    phase_two: transmute::<NonNull<c_void>, sys::PhaseTwo>(phase_two),
                    library,
                }
            })
        })
    }

    /// Has CANN key this thread's launch cache by each call's arguments.
    ///
    /// torch_npu supplies a key of its own for each call, and leaves it set if the first phase
    /// fails. The next launch would be cached under that key, as if it were the failed call.
    #[inline]
    pub(super) fn drop_framework_cache_key(&self) {
        let find = || {
            let address = (0..self.libraries().len())
                .find_map(|library| self.address(library, "UnInitPTACacheThreadLocal"))?;
            // SAFETY: a resolver promises CANN's prototype, which is `void(void)`. The function
            // only clears a thread-local flag, so any call is safe.
            Some(unsafe { std::mem::transmute::<NonNull<c_void>, extern "C" fn()>(address) })
        };
        if let Some(end_framework_keys) = self.0.symbols.end_framework_keys.get_or_init(find) {
            end_framework_keys();
        }
    }

    fn address(&self, library: usize, name: &str) -> Option<NonNull<c_void>> {
        self.0.resolver.symbol(library, &CString::new(name).ok()?)
    }

    /// Names the first phase only if the second is there without it.
    #[cold]
    fn missing(&self, symbol: &EntrySymbol) -> Error {
        let mut libraries = 0..self.libraries().len();
        let has_phase_two = libraries.any(|library| self.address(library, symbol.name).is_some());
        Error::MissingSymbol {
            symbol: if has_phase_two {
                symbol.phase_one_name()
            } else {
                symbol.name.into()
            },
            searched: self.libraries().to_vec(),
        }
    }
}

impl Device {
    /// The library that supplies an operator on this NPU, or [`Error::MissingSymbol`].
    #[inline]
    pub fn find_entry(&self, symbol: &EntrySymbol) -> Result<&str> {
        self.require_stream()?.cann.entry_library(symbol)
    }

    /// Whether this is an NPU whose CANN has both phases of an operator.
    #[inline]
    pub fn has_entry(&self, symbol: &EntrySymbol) -> bool {
        self.cann()
            .is_some_and(|cann| cann.look_up(symbol).is_some())
    }
}
