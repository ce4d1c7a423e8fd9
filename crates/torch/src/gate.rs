//! The autograd gate: a native kernel on the `Autograd` key, in front of the one in Python.
//!
//! A Python kernel costs more than a small operator does. So when the dispatcher would go straight
//! on to our device kernel, and no derivative is wanted, the gate calls that kernel itself.
//! Everything else goes to Python, through a twin of the operator.
//!
//! The stable ABI cannot tell these cases apart, so this module uses torch's private symbols.
//! Without any one of them there is no gate, and the Python kernel takes every call.

use std::cell::{Cell, OnceCell};
use std::ffi::c_void;
use std::sync::OnceLock;

use pyo3::PyErr;

use crate::abi::{LoadedLibrary, RawHandle, Slot, Word, torch};
use crate::error::Result;
use crate::failure::Failure;

/// A thread-local pair of key sets. The first is the included keys, less the usual ones.
const LOCAL_KEYS: &str = "_ZN3c104impl26raw_local_dispatch_key_setE";

type TensorImpl = *const c_void;

pub(crate) struct Gate {
    libc10: LoadedLibrary,
    requires_grad: unsafe extern "C" fn(TensorImpl) -> bool,
    /// The tensor's forward-mode tangent at a level: undefined if it has none.
    tangent: unsafe extern "C" fn(TensorImpl, u64, RawHandle) -> RawHandle,
    /// `THPUtils_unpackLongs`, which only C++ calls. See [`Failure::python`].
    unpack_longs: unsafe extern "C" fn(),
    /// Where a `TensorImpl` keeps its dispatch keys, in bytes.
    keys_offset: usize,
    /// The dispatch keys that an ordinary CPU or NPU tensor may have.
    plain_keys: u64,
}

static GATE: OnceLock<Gate> = OnceLock::new();

thread_local! {
    static INCLUDED_KEYS: OnceCell<Option<*const u64>> = const { OnceCell::new() };
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The gate. It is registered only after [`Gate::find`] has succeeded.
pub(crate) fn gate() -> &'static Gate {
    GATE.get()
        .expect("the gate is found before it is registered")
}

/// Whether the loaded torch is a release whose private parts we know, and may use.
pub(crate) fn knows_torch() -> bool {
    GATE.get().is_some()
}

/// Keeps what the twin raised. The stable ABI would reduce it to a message, yet torch relies on
/// types: checkpointing, for one, stops a recomputation with an exception of its own.
pub(crate) fn keep_exception(exception: PyErr) {
    RAISED.set(Some(exception));
}

impl Gate {
    /// # Safety
    ///
    /// The loaded torch must be one whose private symbols have the types above, and whose
    /// `TensorImpl` has its keys at `keys_offset`.
    pub(crate) unsafe fn find(keys_offset: usize, plain_keys: u64) -> Result<()> {
        let libc10 = LoadedLibrary::find("libc10.so")?;
        // SAFETY: each symbol gets the type of its field, which the caller vouches for.
        let found = unsafe {
            libc10.get::<*const u64>(LOCAL_KEYS)?;
            Self {
                requires_grad: libc10.get("_ZNK3c1010TensorImpl13requires_gradEv")?,
                tangent: libc10.get("_ZNK3c1010TensorImpl8_fw_gradEmRKN2at10TensorBaseE")?,
                unpack_longs: LoadedLibrary::find("libtorch_python.so")?
                    .get("_Z20THPUtils_unpackLongsP7_object")?,
                libc10,
                keys_offset,
                plain_keys,
            }
        };
        GATE.get_or_init(|| found);
        Ok(())
    }

    /// Whether this call may go straight to the device kernel.
    ///
    /// # Safety
    ///
    /// `stack` must hold live arguments of the types in `slots`.
    pub(crate) unsafe fn admits(&self, slots: &[Slot], stack: *const Word) -> bool {
        let recording = torch().grad_is_enabled();
        self.no_mode_is_active()
            && slots.iter().enumerate().all(|(index, slot)| {
                // SAFETY: the stack has a live argument of this slot's type at `index`.
                unsafe { slot.all_tensors(*stack.add(index), |t| self.is_plain(t, recording)) }
            })
    }

    /// Dispatch modes, functionalisation and function transforms each include a key.
    fn no_mode_is_active(&self) -> bool {
        // SAFETY: the symbol is a thread-local that starts with a `u64`.
        let look_up = || unsafe { self.libc10.get(LOCAL_KEYS) }.ok();
        let address = INCLUDED_KEYS.with(|address| *address.get_or_init(look_up));
        // SAFETY: the lookup gave this thread's instance, which lives as long as the thread.
        address.is_some_and(|keys| unsafe { *keys } == 0)
    }

    /// # Safety
    ///
    /// `tensor` must be live.
    unsafe fn is_plain(&self, tensor: RawHandle, recording: bool) -> bool {
        // SAFETY: an `at::Tensor` is one pointer, to its `TensorImpl`; `find` vouches for the rest.
        unsafe {
            let inner = *tensor.cast::<TensorImpl>();
            let keys = *inner.byte_add(self.keys_offset).cast::<u64>();
            if keys & !self.plain_keys != 0 || (recording && (self.requires_grad)(inner)) {
                return false;
            }
            let mut has_tangent = true;
            (torch().shim.aoti_torch_is_defined)(
                (self.tangent)(inner, 0, tensor),
                &mut has_tangent,
            );
            !has_tangent
        }
    }

    /// What the twin raised on this thread, if it did.
    pub(crate) fn take_raised(&self) -> Option<Box<Failure>> {
        RAISED.take().map(|exception| self.raise(exception))
    }

    /// The failure that reaches Python as `exception`.
    pub(crate) fn raise(&self, exception: PyErr) -> Box<Failure> {
        Failure::python(exception, self.unpack_longs as *const c_void)
    }
}
