//! The two phases of an aclnn operator.

use std::ffi::c_void;
use std::sync::Arc;
use std::{fmt, mem, ptr};

use super::arguments::{Descriptors, Lowering, Operands, RawArgs, Storages, hold_storages};
use super::pool::Request;
use super::{AclArg, DeviceMemory, EntrySymbol, Stream};
use crate::{DType, Device, Error, Result, Tensor, sys};

/// Kernels expect a workspace to be aligned as an allocation is.
const WORKSPACE_ALIGNMENT: usize = 64;

/// What the first phase leaves for the second. Its holder calls `release` in the end.
struct Plan {
    symbol: &'static EntrySymbol,
    phase_two: sys::PhaseTwo,
    /// Null before the first phase, and once the second has consumed it.
    executor: *mut sys::aclOpExecutor,
    workspace_size: u64,
    descriptors: Descriptors,
}

impl Plan {
    #[inline]
    fn new(symbol: &'static EntrySymbol, phase_two: sys::PhaseTwo) -> Self {
        Self {
            symbol,
            phase_two,
            executor: ptr::null_mut(),
            workspace_size: 0,
            descriptors: Descriptors::default(),
        }
    }

    /// # Safety
    ///
    /// As for [`Device::launch`], and the stream's context is current.
    #[inline]
    unsafe fn prepare<'a>(
        &mut self,
        (device, stream): (&Device, &Stream),
        (adapter, function): (sys::PhaseOne, unsafe extern "C" fn()),
        args: &[AclArg<'a>],
        operands: &mut Operands<'a>,
    ) -> Result<()> {
        let mut lowering = Lowering {
            device,
            stream,
            symbol: self.symbol,
            descriptors: &mut self.descriptors,
            operands,
        };
        let mut raw = RawArgs::new();
        lowering.lower_all(args, &mut raw)?;
        let (function, mut executor) = (function as *const c_void, ptr::null_mut());
        // SAFETY: the caller's promise.
        let status = unsafe { adapter(function, &raw, &mut self.workspace_size, &mut executor) };
        if status != sys::ACLNN_SUCCESS {
            return Err(stream
                .cann
                .failure(&self.symbol.phase_one_name(), Some(status)));
        }
        self.executor = executor;
        Ok(())
    }

    /// The workspace from the device's own allocator, if it has one and any is needed.
    #[inline]
    fn custom_workspace(&self, device: &Device) -> Result<Option<Tensor>> {
        if self.workspace_size == 0 || device.allocator().is_none() {
            return Ok(None);
        }
        self.new_workspace(device).map(Some)
    }

    fn new_workspace(&self, device: &Device) -> Result<Tensor> {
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
    fn submit<'a>(
        &mut self,
        (device, stream): (&Device, &Arc<Stream>),
        operands: &mut Operands<'a>,
        workspace: Option<&'a Tensor>,
    ) -> Result<()> {
        let size = self.workspace_size as usize;
        let address = match workspace {
            _ if size == 0 => ptr::null_mut(),
            Some(workspace) => self.adopt_workspace(device, workspace, operands)?,
            None => return self.submit_from_pool(stream, operands),
        };
        stream.enqueue(&operands.0, |_| self.run(stream, address))
    }

    #[inline]
    fn submit_from_pool(&mut self, stream: &Arc<Stream>, operands: &Operands<'_>) -> Result<()> {
        stream.refuse_capture()?;
        let size = self.workspace_size as usize;
        let queued = stream.enqueue(&operands.0, |state| {
            let Some(address) = state.pool.peek(Request::new(size)) else {
                return Ok(false);
            };
            self.run(stream, ptr::with_exposed_provenance_mut(address))?;
            Ok(true)
        })?;
        if queued {
            return Ok(());
        }
        let (_workspace, address) = DeviceMemory::allocate(stream, size)?;
        stream.enqueue(&operands.0, |_| self.run(stream, address))
    }

    fn adopt_workspace<'a>(
        &self,
        device: &Device,
        workspace: &'a Tensor,
        operands: &mut Operands<'a>,
    ) -> Result<*mut u8> {
        let storage = workspace.storage_on(device)?;
        let bytes = workspace.packed_range().unwrap_or_default();
        let (address, size) = (storage.base.wrapping_add(bytes.start), self.workspace_size);
        if (bytes.len() as u64) < size || !address.addr().is_multiple_of(WORKSPACE_ALIGNMENT) {
            return Err(self.invalid(format!(
                "the workspace must be {size} contiguous bytes, aligned to {WORKSPACE_ALIGNMENT}, \
                 but is {workspace:?}"
            )));
        }
        let own = storage.device_memory().map(ptr::from_ref);
        if operands
            .0
            .iter()
            .any(|operand| Some(ptr::from_ref(operand.memory)) == own)
        {
            return Err(self.invalid("the workspace shares its storage with an argument".into()));
        }
        operands.add(storage, true);
        Ok(address)
    }

    /// The second phase consumes the executor even when it fails.
    #[inline]
    fn run(&mut self, stream: &Stream, workspace: *mut u8) -> Result<()> {
        let executor = mem::replace(&mut self.executor, ptr::null_mut());
        // SAFETY: the executor is this operator's and unused, its descriptors are live, and the
        // release of all its memory is ordered after this work.
        let status = unsafe {
            (self.phase_two)(
                workspace.cast(),
                self.workspace_size,
                executor,
                stream.handle,
            )
        };
        stream.cann.check(self.symbol.name(), status)
    }

    #[inline]
    fn release(&mut self, stream: &Stream) {
        let executor = mem::replace(&mut self.executor, ptr::null_mut());
        if !executor.is_null() {
            // An executor is a host object, so it is destroyed even if this fails.
            let _context = stream.failure.keep(stream.enter());
            // SAFETY: it was never launched, and its handle is forgotten.
            stream
                .failure
                .keep(unsafe { acl!(stream.cann, aclDestroyAclOpExecutor(executor)) });
        }
        // SAFETY: the executor is gone.
        unsafe { self.descriptors.destroy(stream) };
    }

    fn invalid(&self, reason: String) -> Error {
        let entry_point = self.symbol.name();
        Error::InvalidLaunch {
            entry_point,
            reason,
        }
    }
}

/// A plan that is submitted within one call, and so can borrow all that it needs.
struct Immediate<'a>(Plan, &'a Stream);

impl Drop for Immediate<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.release(self.1);
    }
}

/// An operator whose first phase has run. It holds its tensors; dropping it queues nothing.
///
/// It stays on its thread, because CANN ties an executor to the thread that made it:
///
/// ```compile_fail,E0277
/// # fn send(launch: ascend_ops::runtime::Launch) {
/// std::thread::spawn(move || launch.submit());
/// # }
/// ```
///
/// And it runs once:
///
/// ```compile_fail,E0382
/// # fn twice(launch: ascend_ops::runtime::Launch) -> ascend_ops::Result<()> {
/// launch.submit()?;
/// launch.submit()
/// # }
/// ```
#[must_use = "nothing runs until it is submitted"]
pub struct Launch {
    plan: Plan,
    device: Device,
    storages: Storages,
}

impl Launch {
    /// The bytes of scratch memory that the operator needs, which may be zero.
    pub fn workspace_size(&self) -> usize {
        self.plan.workspace_size as usize
    }

    /// Queues the operator, with a workspace from the device's allocator or else its pool.
    /// A fault of the kernel itself is reported by a later synchronisation.
    pub fn submit(self) -> Result<()> {
        let workspace = match self.device.require_stream()?.queue {
            Some(_) => self.own_workspace()?,
            None => self.plan.custom_workspace(&self.device)?,
        };
        self.run_or_push(workspace)
    }

    /// Queues the operator with the caller's workspace: a contiguous tensor of at least
    /// [`workspace_size`](Self::workspace_size) bytes, aligned to 64, whose storage no argument uses.
    pub fn submit_with(self, workspace: &mut Tensor) -> Result<()> {
        self.run_or_push(Some(workspace.clone()))
    }

    /// Takes the workspace now, and lets another thread submit the launch.
    ///
    /// # Safety
    ///
    /// The calling thread does not end before the result is submitted or dropped.
    pub unsafe fn detach(self) -> Result<DetachedLaunch> {
        Ok(DetachedLaunch {
            workspace: self.own_workspace()?,
            launch: self,
        })
    }

    fn own_workspace(&self) -> Result<Option<Tensor>> {
        let needed = self.workspace_size() > 0;
        needed
            .then(|| self.plan.new_workspace(&self.device))
            .transpose()
    }

    #[inline]
    fn run_or_push(mut self, workspace: Option<Tensor>) -> Result<()> {
        match self.device.require_stream()?.queue.clone() {
            Some(queue) => queue.push(DetachedLaunch {
                launch: self,
                workspace,
            }),
            None => self.run(workspace.as_ref()),
        }
    }

    fn run(&mut self, workspace: Option<&Tensor>) -> Result<()> {
        let stream = self.device.require_stream()?;
        let _context = stream.enter()?;
        let mut operands = Operands::default();
        for (storage, writes) in &self.storages {
            operands.add(storage, *writes);
        }
        self.plan
            .submit((&self.device, stream), &mut operands, workspace)
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        if let Some(stream) = self.device.stream() {
            self.plan.release(stream);
        }
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Launch({} on {})", self.plan.symbol.name(), self.device)
    }
}

/// A [`Launch`] with its workspace, on its way to a frontend's queue thread. It can be sent, but
/// not shared:
///
/// ```compile_fail,E0277
/// fn shared<T: Sync>() {}
/// shared::<ascend_ops::runtime::DetachedLaunch>();
/// ```
#[derive(Debug)]
#[must_use = "nothing runs until it is submitted"]
pub struct DetachedLaunch {
    launch: Launch,
    workspace: Option<Tensor>,
}

// SAFETY: CANN lets another thread run the second phase and destroy the descriptors, as long as
// the first thread lives, which `detach` was promised. The rest is `Send` by itself.
unsafe impl Send for DetachedLaunch {}

impl DetachedLaunch {
    /// The name of the operator's second phase.
    pub fn entry_point(&self) -> &'static str {
        self.launch.plan.symbol.name()
    }

    /// Queues the operator on the stream itself. It allocates nothing.
    pub fn submit(mut self) -> Result<()> {
        self.launch.run(self.workspace.as_ref())
    }
}

impl Device {
    /// Queues any aclnn operator, even one that has no spec.
    ///
    /// The library checks that each tensor is on this NPU, makes and destroys the descriptors,
    /// supplies the workspace, orders the launch against other streams, and keeps the memory until
    /// the work is done.
    ///
    /// ```
    /// use ascend_ops::runtime::{AclArg, EntrySymbol};
    /// use ascend_ops::{DType, Tensor, phase_one};
    ///
    /// static ABS: EntrySymbol = EntrySymbol::new("aclnnAbs");
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let x = Tensor::from_slice(&npu, &[-1.5f32, 2.0], &[2])?;
    /// let y = Tensor::zeros(&npu, DType::F32, &[2])?;
    /// // SAFETY: aclnnAbs reads one tensor and writes another of the same shape.
    /// unsafe { npu.launch(&ABS, phase_one!(ptr, ptr), &[AclArg::Input(&x), AclArg::Output(&y)]) }?;
    /// assert_eq!(y.to_vec::<f32>()?, [1.5, 2.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    ///
    /// - `phase_one` and `args` match the prototype of the operator's first phase.
    /// - Every tensor that the operator writes is passed as an output.
    /// - Shapes, values and overlaps are such that the kernel stays within its tensors.
    pub unsafe fn launch(
        &self,
        symbol: &'static EntrySymbol,
        phase_one: sys::PhaseOne,
        args: &[AclArg<'_>],
    ) -> Result<()> {
        let stream = self.require_stream()?;
        if stream.queue.is_some() {
            // SAFETY: the caller's promise.
            return unsafe { self.prepare_launch(symbol, phase_one, args) }?.submit();
        }
        let entry = stream.cann.entry(symbol)?;
        let _context = stream.enter()?;
        let workspace;
        let mut operands = Operands::default();
        let mut immediate = Immediate(Plan::new(symbol, entry.phase_two), stream);
        let plan = &mut immediate.0;
        // SAFETY: the caller's promise.
        unsafe {
            plan.prepare(
                (self, stream),
                (phase_one, entry.phase_one),
                args,
                &mut operands,
            )
        }?;
        workspace = plan.custom_workspace(self)?;
        plan.submit((self, stream), &mut operands, workspace.as_ref())
    }

    /// The first half of [`launch`](Self::launch). It neither allocates device memory nor waits.
    ///
    /// # Safety
    ///
    /// As for `launch`, at the time when the result is submitted.
    pub unsafe fn prepare_launch(
        &self,
        symbol: &'static EntrySymbol,
        phase_one: sys::PhaseOne,
        args: &[AclArg<'_>],
    ) -> Result<Launch> {
        let stream = self.require_stream()?;
        let entry = stream.cann.entry(symbol)?;
        let _context = stream.enter()?;
        let mut launch = Launch {
            plan: Plan::new(symbol, entry.phase_two),
            device: self.clone(),
            storages: Storages::new(),
        };
        hold_storages(args, &mut launch.storages);
        let (plan, operands) = (&mut launch.plan, &mut Operands::default());
        // SAFETY: the caller's promise.
        unsafe { plan.prepare((self, stream), (phase_one, entry.phase_one), args, operands) }?;
        Ok(launch)
    }
}
