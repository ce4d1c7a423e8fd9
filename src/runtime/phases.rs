//! The two phases of an aclnn operator.

use std::ffi::c_void;
use std::sync::Arc;
use std::{mem, ptr};

use super::arguments::Operands;
use super::deferred_error::DeferredError;
use super::descriptors::{Descriptors, Marshaller, RawArgs};
use super::pool::Request;
use super::{AclArg, Cann, DeviceMemory, EntrySymbol, Stream, capture};
use crate::{DType, Device, Error, Result, Tensor, sys};

/// Kernels expect a workspace to be aligned as an allocation is.
const WORKSPACE_ALIGNMENT: usize = 64;

/// An `aclOpExecutor`, which the first phase makes for the second, with the descriptors that it
/// refers to. Its holder calls `release` in the end.
pub(super) struct Executor {
    pub(super) symbol: &'static EntrySymbol,
    phase_two: sys::PhaseTwo,
    /// Null before the first phase, and once the second has consumed it.
    pub(super) handle: *mut sys::aclOpExecutor,
    /// Whether the second phase leaves it alive.
    is_repeatable: bool,
    pub(super) workspace_size: u64,
    pub(super) descriptors: Descriptors,
}

/// An executor that is submitted within one call, and so can borrow all that it needs.
pub(super) struct ExecutorGuard<'a>(pub(super) Executor, pub(super) &'a Stream);

impl Drop for ExecutorGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.release(self.1);
    }
}

impl Executor {
    #[inline]
    pub(super) fn new(symbol: &'static EntrySymbol, phase_two: sys::PhaseTwo) -> Self {
        Self {
            symbol,
            phase_two,
            handle: ptr::null_mut(),
            is_repeatable: false,
            workspace_size: 0,
            descriptors: Descriptors::default(),
        }
    }

    /// Stands for a composed operator, whose parts have executors of their own. It is never run.
    pub(super) fn of_composed() -> Self {
        static SYMBOL: EntrySymbol = EntrySymbol::new("a composed operator");
        extern "C" fn refuse(
            _: *mut c_void,
            _: u64,
            _: *mut sys::aclOpExecutor,
            _: sys::aclrtStream,
        ) -> sys::aclnnStatus {
            sys::ACLNN_ERR_PARAM_NULLPTR
        }
        Self::new(&SYMBOL, refuse)
    }

    /// Makes the descriptors, and runs the first phase. `raw` starts empty, and gets its arguments.
    ///
    /// # Safety
    ///
    /// As for [`Device::launch`], and the stream's context is current.
    #[inline]
    pub(super) unsafe fn prepare<'a>(
        &mut self,
        (device, stream): (&Device, &Stream),
        phase_one: (Option<sys::PhaseOne>, unsafe extern "C" fn()),
        args: &[AclArg<'a>],
        operands: &mut Operands<'a>,
        raw: &mut RawArgs,
    ) -> Result<()> {
        self.lower((device, stream), args, operands, raw)?;
        stream.cann.drop_framework_cache_key();
        // SAFETY: the caller promises that `args` match the prototype, and `raw` is `args` lowered.
        unsafe { self.run_first_phase(&stream.cann, phase_one, args, raw) }
    }

    /// Adds `args` to `raw`, and keeps their descriptors.
    #[inline]
    pub(super) fn lower<'a>(
        &mut self,
        (device, stream): (&Device, &Stream),
        args: &[AclArg<'a>],
        operands: &mut Operands<'a>,
        raw: &mut RawArgs,
    ) -> Result<()> {
        let mut marshaller = Marshaller {
            device,
            stream,
            symbol: self.symbol,
            descriptors: &mut self.descriptors,
            operands,
        };
        marshaller.lower_all(args, raw)
    }

    /// Runs the first phase. Without an `adapter`, the variants of `args` tell the prototype.
    ///
    /// # Safety
    ///
    /// As for [`prepare`](Self::prepare). `raw` is `args` lowered, and its descriptors outlive
    /// the executor.
    #[inline]
    #[cfg_attr(not(feature = "libffi"), allow(unused_variables))]
    pub(super) unsafe fn run_first_phase(
        &mut self,
        cann: &Cann,
        (adapter, function): (Option<sys::PhaseOne>, unsafe extern "C" fn()),
        args: &[AclArg<'_>],
        raw: &RawArgs,
    ) -> Result<()> {
        let function = function as *const c_void;
        let mut handle = ptr::null_mut();
        let size = &raw mut self.workspace_size;
        // SAFETY: the caller promises that `adapter` and `args` match the prototype of `function`.
        let status = unsafe {
            match adapter {
                Some(adapter) => adapter(function, raw, size, &mut handle),
                #[cfg(feature = "libffi")]
                None => super::dynamic::call(function, (args, raw), size, &mut handle),
                #[cfg(not(feature = "libffi"))]
                None => {
                    let reason = "a spec that is loaded at run time needs the feature `libffi`";
                    return Err(self.invalid(reason.into()));
                }
            }
        };
        if status != sys::ACLNN_SUCCESS {
            return Err(cann.failure(&self.symbol.phase_one_name(), Some(status)));
        }
        self.handle = handle;
        Ok(())
    }

    /// CANN wants to be asked straight after the first phase.
    pub(super) fn make_repeatable(&mut self, cann: &Cann) -> Result<()> {
        // SAFETY: the executor is live, and `destroy` ends it.
        unsafe { acl!(cann, aclSetAclOpExecutorRepeatable(self.handle)) }?;
        self.is_repeatable = true;
        Ok(())
    }

    pub(super) fn new_workspace(&self, device: &Device) -> Result<Tensor> {
        let bytes = self.workspace_size as usize;
        match device.allocator() {
            Some(allocator) => allocator.allocate_workspace(bytes),
            // SAFETY: an operator assumes nothing about what its workspace holds.
            None => unsafe { Tensor::empty(device, DType::U8, &[bytes]) },
        }
    }

    /// Queues the operator, with the pool's memory unless a workspace is given. The stream's
    /// context is current.
    #[inline]
    pub(super) fn submit(
        &mut self,
        stream: &Arc<Stream>,
        operands: &Operands<'_>,
        workspace: Option<*mut u8>,
    ) -> Result<()> {
        let address = match workspace {
            _ if self.workspace_size == 0 => ptr::null_mut(),
            Some(address) => address,
            None => return self.submit_from_pool(stream, operands),
        };
        stream.enqueue(&operands.0, |_, to| self.run(&stream.cann, to, address))
    }

    #[inline]
    fn submit_from_pool(&mut self, stream: &Arc<Stream>, operands: &Operands<'_>) -> Result<()> {
        stream.refuse_capture()?;
        let size = self.workspace_size as usize;
        let queued = !capture::is_active()
            && stream.enqueue(&operands.0, |state, to| {
                let Some(address) = state.pool.peek(Request::new(size)) else {
                    return Ok(false);
                };
                self.run(&stream.cann, to, ptr::with_exposed_provenance_mut(address))?;
                Ok(true)
            })?;
        if queued {
            return Ok(());
        }
        let (_workspace, address) = DeviceMemory::allocate(stream, size)?;
        stream.enqueue(&operands.0, |_, to| self.run(&stream.cann, to, address))
    }

    /// Where `workspace` starts, if it can serve a launch that uses `arguments`.
    pub(super) fn address_of<'a>(
        &self,
        device: &Device,
        workspace: &Tensor,
        mut arguments: impl Iterator<Item = &'a DeviceMemory>,
    ) -> Result<*mut u8> {
        let storage = workspace.storage_on(device)?;
        workspace.require_writable()?;
        let bytes = workspace.packed_range().unwrap_or_default();
        let address = storage.base.wrapping_add(bytes.start);
        let size = self.workspace_size;
        if (bytes.len() as u64) < size || !address.addr().is_multiple_of(WORKSPACE_ALIGNMENT) {
            return Err(self.invalid(format!(
                "the workspace must be {size} contiguous bytes, aligned to {WORKSPACE_ALIGNMENT}, \
                 but is {workspace:?}"
            )));
        }
        let own = storage.device_memory().map(ptr::from_ref);
        if arguments.any(|memory| Some(ptr::from_ref(memory)) == own) {
            return Err(self.invalid("the workspace shares its storage with an argument".into()));
        }
        Ok(address)
    }

    /// The second phase consumes an executor that is not repeatable, even when it fails.
    #[inline]
    pub(super) fn run(
        &mut self,
        cann: &Cann,
        stream: sys::aclrtStream,
        workspace: *mut u8,
    ) -> Result<()> {
        let handle = if self.is_repeatable {
            self.handle
        } else {
            mem::replace(&mut self.handle, ptr::null_mut())
        };
        // SAFETY: the executor is this operator's and is live, as are its descriptors, and the
        // release of all its memory is ordered after this work.
        let status =
            unsafe { (self.phase_two)(workspace.cast(), self.workspace_size, handle, stream) };
        cann.check(self.symbol.name(), status)
    }

    #[inline]
    pub(super) fn release(&mut self, stream: &Stream) {
        // An executor is a host object, so it is destroyed even if this fails.
        let _context = (!self.handle.is_null()).then(|| stream.failure.keep(stream.enter()));
        self.destroy(&stream.cann, &stream.failure);
    }

    /// As `release`, under the current context. `cann` is the one that made it.
    #[inline]
    pub(super) fn destroy(&mut self, cann: &Cann, failure: &DeferredError) {
        let handle = mem::replace(&mut self.handle, ptr::null_mut());
        if !handle.is_null() {
            // SAFETY: no second phase has consumed the executor, and its handle is forgotten. Queued
            // work does not refer to it, just as it does not to one that is consumed.
            failure.keep(unsafe { acl!(cann, aclDestroyAclOpExecutor(handle)) });
        }
        // SAFETY: the executor that referred to the descriptors was consumed, destroyed or never made.
        unsafe { self.descriptors.destroy(cann, failure) };
    }

    fn invalid(&self, reason: String) -> Error {
        let entry_point = self.symbol.name();
        Error::InvalidLaunch {
            entry_point,
            reason,
        }
    }
}
