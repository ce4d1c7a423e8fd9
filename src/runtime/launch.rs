//! Launching an aclnn operator: at once, or prepared and submitted later.

use std::fmt;

use super::arguments::{Operands, Storages, hold_storages};
use super::descriptors::RawArgs;
use super::phases::{Executor, ExecutorGuard};
use super::{AclArg, DeviceMemory, EntrySymbol, capture};
use crate::{Device, Error, Result, Tensor, sys};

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
    executor: Executor,
    device: Device,
    storages: Storages,
    /// Its storage is among the others.
    workspace: Option<*mut u8>,
    /// Whether its uses of memory have been noted already, as it joined the stream's queue.
    uses_are_noted: bool,
    /// What is queued right after it, such as the copies out of temporaries. Those have none.
    following: Vec<Launch>,
    /// For a composed operator, what queues its parts. The executor is then empty.
    parts: Option<Box<dyn FnOnce() -> Result<()> + Send>>,
}

impl Launch {
    pub(crate) fn composed(
        device: &Device,
        parts: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Self {
        let mut launch = Self::new(device, Executor::of_composed());
        launch.parts = Some(Box::new(parts));
        launch
    }

    #[inline]
    fn new(device: &Device, executor: Executor) -> Self {
        Self {
            executor,
            device: device.clone(),
            storages: Storages::new(),
            workspace: None,
            uses_are_noted: false,
            following: Vec::new(),
            parts: None,
        }
    }

    /// The bytes of scratch memory that the operator needs, which may be zero.
    pub fn workspace_size(&self) -> usize {
        self.with_largest_workspace().workspace_size as usize
    }

    fn with_largest_workspace(&self) -> &Executor {
        let following = self.following.iter().map(|launch| &launch.executor);
        following.fold(&self.executor, |most, next| {
            if next.workspace_size > most.workspace_size {
                next
            } else {
                most
            }
        })
    }

    /// One launch that queues `before`, this one and `after`. Each is a single one for its stream.
    pub(crate) fn between(self, before: Vec<Self>, after: Vec<Self>) -> Self {
        let mut all = before;
        all.push(self);
        all.extend(after);
        let mut first = all.remove(0);
        first.following = all;
        first
    }

    /// Queues the operator, with a workspace from the device's allocator or else its pool.
    /// A fault of the kernel itself is reported by a later synchronisation.
    pub fn submit(mut self) -> Result<()> {
        if self.device.require_stream()?.queue.is_some() || self.device.allocator().is_some() {
            self.take_workspace()?;
        }
        self.run_or_push()
    }

    /// Queues the operator with the caller's workspace: a contiguous tensor of at least
    /// [`workspace_size`](Self::workspace_size) bytes, aligned to 64, whose storage no argument uses.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLaunch`], if the workspace is not such a tensor.
    pub fn submit_with(mut self, workspace: &mut Tensor) -> Result<()> {
        if self.workspace_size() > 0 {
            self.adopt(workspace)?;
        }
        self.run_or_push()
    }

    /// Takes the workspace now, and lets another thread submit the launch.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLaunch`], for a composed operator.
    ///
    /// # Safety
    ///
    /// The calling thread does not end before the result is submitted or dropped, or else the result
    /// is leaked.
    pub unsafe fn detach(mut self) -> Result<DetachedLaunch> {
        if self.parts.is_some() {
            return Err(Error::InvalidLaunch {
                entry_point: self.executor.symbol.name(),
                reason: "it allocates as it is submitted, so it cannot be detached".into(),
            });
        }
        self.take_workspace()?;
        Ok(DetachedLaunch(self))
    }

    /// Runs it to its end. Gives the shapes that some tensor arguments of the operator `symbol` then
    /// have, each by its place among those.
    pub(crate) fn run_and_read_shapes(
        mut self,
        symbol: &EntrySymbol,
        tensors: &[usize],
    ) -> Result<Vec<Vec<usize>>> {
        let stream = self.device.require_stream()?.clone();
        let _context = stream.enter()?;
        if capture::is_active() || stream.is_capturing()? {
            return Err(Error::InvalidLaunch {
                entry_point: symbol.name(),
                reason: "a graph cannot capture it, since the host must wait for its sizes".into(),
            });
        }
        if self.device.allocator().is_some() {
            self.take_workspace()?;
        }
        // The descriptors are needed afterwards, so the launch cannot go to a queue's thread.
        stream.drain_queue()?;
        self.run()?;
        stream.synchronize()?;
        let mut all = std::iter::once(&self).chain(&self.following);
        let own = all.find(|launch| std::ptr::eq(launch.executor.symbol, symbol));
        let descriptors = &own
            .expect("the launch is of that operator")
            .executor
            .descriptors;
        // SAFETY: the descriptors were made for this stream, and no work that writes them is left.
        let shape = |&index: &usize| unsafe { descriptors.view_shape(&stream, index) };
        tensors.iter().map(shape).collect()
    }

    fn take_workspace(&mut self) -> Result<()> {
        if self.workspace_size() == 0 {
            return Ok(());
        }
        self.adopt(&self.with_largest_workspace().new_workspace(&self.device)?)
    }

    fn adopt(&mut self, workspace: &Tensor) -> Result<()> {
        let arguments = self.storages.iter();
        let arguments = arguments.filter_map(|(storage, _)| storage.device_memory());
        self.workspace = Some(
            self.executor
                .address_of(&self.device, workspace, arguments)?,
        );
        hold_storages(&[AclArg::Output(workspace)], &mut self.storages);
        let mut following = self.following.iter_mut();
        following.try_for_each(|next| next.adopt(workspace))
    }

    #[inline]
    fn run_or_push(mut self) -> Result<()> {
        if let Some(queue_parts) = self.parts.take() {
            return queue_parts();
        }
        let following = std::mem::take(&mut self.following);
        self.run_or_push_first()?;
        following.into_iter().try_for_each(Self::run_or_push_first)
    }

    #[inline]
    fn run_or_push_first(mut self) -> Result<()> {
        let stream = self.device.require_stream()?;
        let Some(queue) = &stream.queue else {
            return self.run();
        };
        capture::refuse(capture::LENT_STREAM)?;
        // Ordering against other streams cannot be left to the queue's thread, as it drains queues.
        if !stream.note_private_uses(&Operands::of(&self.storages).0) {
            queue.drain()?;
            return self.run();
        }
        // What the other thread does not hold, it need not fetch from this one's cache to free.
        self.storages
            .retain(|(storage, _)| storage.device_memory().is_some_and(DeviceMemory::has_owner));
        self.uses_are_noted = true;
        queue.clone().push(DetachedLaunch(self))
    }

    fn run(&mut self) -> Result<()> {
        let stream = self.device.require_stream()?;
        let _context = stream.enter()?;
        let operands = Operands::of(if self.uses_are_noted {
            &[]
        } else {
            &self.storages
        });
        self.executor.submit(stream, &operands, self.workspace)?;
        self.following.iter_mut().try_for_each(Self::run)
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        if let Some(stream) = self.device.stream() {
            self.executor.release(stream);
        }
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Launch({} on {})",
            self.executor.symbol.name(),
            self.device
        )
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
pub struct DetachedLaunch(Launch);

// SAFETY: CANN lets another thread run the second phase and destroy the descriptors, as long as
// the first thread lives, which `detach` was promised. The rest is `Send` by itself.
unsafe impl Send for DetachedLaunch {}

impl DetachedLaunch {
    /// The name of the operator's second phase.
    pub fn entry_point(&self) -> &'static str {
        self.0.executor.symbol.name()
    }

    /// Queues the operator on the stream itself. It allocates nothing.
    pub fn submit(mut self) -> Result<()> {
        self.0.run()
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
    /// # Errors
    ///
    /// [`Error::MissingSymbol`] if this CANN lacks the operator, [`Error::WrongDevice`],
    /// [`Error::InvalidLaunch`] for an argument that CANN cannot be given, and [`Error::Acl`] if
    /// either phase refuses.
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
        // SAFETY: `launch_by` asks the same of the prototype, the outputs and the values.
        unsafe { self.launch_by(symbol, Some(phase_one), args) }
    }

    /// Without a `phase_one`, the variants of `args` tell the prototype.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub(crate) unsafe fn launch_by(
        &self,
        symbol: &'static EntrySymbol,
        phase_one: Option<sys::PhaseOne>,
        args: &[AclArg<'_>],
    ) -> Result<()> {
        let stream = self.require_stream()?;
        if stream.queue.is_some() {
            // SAFETY: `prepare_launch` asks the same of the prototype, the outputs and the values
            // as this function does, for the time of submission, which is now.
            return unsafe { self.prepare_launch_by(symbol, phase_one, args) }?.submit();
        }
        let phases = stream.cann.phases(symbol)?;
        let _context = stream.enter()?;
        let workspace;
        let mut operands = Operands::default();
        let mut guard = ExecutorGuard(Executor::new(symbol, phases.phase_two), stream);
        let executor = &mut guard.0;
        // SAFETY: the caller promises that `phase_one` and `args` match the operator's prototype,
        // and `_context` keeps the stream's context current.
        unsafe {
            executor.prepare(
                (self, stream),
                (phase_one, phases.phase_one),
                args,
                &mut operands,
                &mut RawArgs::new(),
            )
        }?;
        let mut address = None;
        if executor.workspace_size > 0 && self.allocator().is_some() {
            workspace = executor.new_workspace(self)?;
            let arguments = operands.0.iter().map(|access| access.memory);
            address = Some(executor.address_of(self, &workspace, arguments)?);
            operands.add(workspace.storage_on(self)?, true);
        }
        executor.submit(stream, &operands, address)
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
        // SAFETY: `prepare_launch_by` asks the same of the prototype, the outputs and the values.
        unsafe { self.prepare_launch_by(symbol, Some(phase_one), args) }
    }

    /// The first half of [`launch_by`](Self::launch_by).
    ///
    /// # Safety
    ///
    /// As for [`prepare_launch`](Self::prepare_launch).
    pub(crate) unsafe fn prepare_launch_by(
        &self,
        symbol: &'static EntrySymbol,
        phase_one: Option<sys::PhaseOne>,
        args: &[AclArg<'_>],
    ) -> Result<Launch> {
        let stream = self.require_stream()?;
        let phases = stream.cann.phases(symbol)?;
        let _context = stream.enter()?;
        let mut launch = Launch::new(self, Executor::new(symbol, phases.phase_two));
        hold_storages(args, &mut launch.storages);
        let executor = &mut launch.executor;
        let operands = &mut Operands::default();
        // SAFETY: the caller promises that `phase_one` and `args` match the operator's prototype,
        // and `_context` keeps the stream's context current.
        unsafe {
            executor.prepare(
                (self, stream),
                (phase_one, phases.phase_one),
                args,
                operands,
                &mut RawArgs::new(),
            )
        }?;
        Ok(launch)
    }
}
