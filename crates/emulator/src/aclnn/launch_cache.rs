//! The launch cache, as torch_npu drives it. Every lookup misses, so that each call is checked.
//!
//! These functions only touch the calling thread, so all emulators share them and none takes a lock.
#![allow(non_snake_case)]

use std::cell::Cell;
use std::ffi::c_void;
use std::hash::{DefaultHasher, Hasher};

use crate::device::Address;
use crate::handle::Handle;
use crate::pointer::{Array, Out, Text};

/// The key that turns the cache off.
const NO_KEY: u64 = 0;

thread_local! {
    /// The framework's key, while it replaces the one that CANN makes from a call's arguments.
    static KEY: Cell<Option<u64>> = const { Cell::new(None) };
}

/// The framework's key under which CANN would cache this thread's next launch, whoever makes it.
pub(super) fn key() -> Option<u64> {
    KEY.get().filter(|key| *key != NO_KEY)
}

extern "C" fn CanUsePTACache(_operator: Text) -> bool {
    true
}

extern "C" fn InitPTACacheThreadLocal() {
    KEY.set(Some(NO_KEY));
}

extern "C" fn UnInitPTACacheThreadLocal() {
    KEY.set(None);
}

extern "C" fn AddTensorAddrToCachedList(_data: Address) {}

extern "C" fn SetPTAHashKey(key: u64) {
    KEY.set(KEY.get().and(Some(key)));
}

extern "C" fn PTAGetExecCache(_key: u64, _workspace_size: Out<u64>) -> Handle {
    Handle::NULL
}

extern "C" fn SetPTACacheHashKey(key: Array<u8>, len: usize) {
    SetPTAHashKey(key.get(len as u64).map_or(NO_KEY, |bytes| {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        hasher.finish()
    }));
}

extern "C" fn PTAFindExecCache(_key: Array<u8>, _len: usize, _workspace_size: Out<u64>) -> Handle {
    Handle::NULL
}

/// Calls `$callback!` with the name of each function of the launch cache.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_cache_function {
    ($callback:ident) => { $callback! {
        CanUsePTACache InitPTACacheThreadLocal UnInitPTACacheThreadLocal AddTensorAddrToCachedList
        SetPTAHashKey PTAGetExecCache SetPTACacheHashKey PTAFindExecCache
    } };
}

macro_rules! define {
    ($($name:ident)*) => {
        pub(crate) const FUNCTIONS: &[(&str, *const c_void)] =
            &[$((stringify!($name), $name as *const c_void)),*];
    };
}

for_each_cache_function!(define);
