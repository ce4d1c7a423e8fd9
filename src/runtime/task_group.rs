//! Captured launches whose attributes can be replaced between replays.

use std::sync::Arc;
use std::{mem, ptr, slice};

use super::arguments::Operands;
use super::descriptors::{Descriptors, Marshaller, RawArgs};
use super::phases::{Executor, ExecutorGuard};
use super::{AclArg, DeviceMemory, EntrySymbol, Stream};
use crate::sys::{self, RawArg};
use crate::{Device, Result};

/// Some functions rewrite the descriptors that they are given, so each first phase needs new ones.
/// These do so only for int4 keys in i32 tensors, which no spec lets through.
const KEEPS_DESCRIPTORS: &str = "aclnnFusedInferAttentionScore";

/// One launch of a graph.
pub(crate) struct TaskGroup {
    handle: sys::aclrtTaskGrp,
    stream: Arc<Stream>,
    symbol: &'static EntrySymbol,
    adapter: Option<sys::PhaseOne>,
    /// The arguments of the capture, if their descriptors can serve again.
    captured: Vec<RawArg>,
    descriptors: Descriptors,
}

// SAFETY: the handle and the descriptors are tied to no thread.
unsafe impl Send for TaskGroup {}

impl TaskGroup {
    /// Launches an operator into the graph that this thread is capturing.
    ///
    /// # Safety
    ///
    /// As for [`Device::launch`].
    pub(crate) unsafe fn capture(
        device: &Device,
        symbol: &'static EntrySymbol,
        adapter: Option<sys::PhaseOne>,
        args: &[AclArg<'_>],
    ) -> Result<Self> {
        let stream = device.require_stream()?;
        let cann = &stream.cann;
        let phases = cann.phases(symbol)?;
        let _context = stream.enter()?;
        let mut operands = Operands::default();
        let mut raw = RawArgs::new();
        let mut guard = ExecutorGuard(Executor::new(symbol, phases.phase_two), stream);
        let executor = &mut guard.0;
        let phase_one = (adapter, phases.phase_one);
        // SAFETY: the caller promises that `adapter` and `args` match the operator's prototype, and the
        // stream's context is current.
        unsafe { executor.prepare((device, stream), phase_one, args, &mut operands, &mut raw) }?;
        let size = executor.workspace_size as usize;
        let (_workspace, address) = DeviceMemory::allocate(stream, size)?;
        let mut handle = ptr::null_mut();
        stream.enqueue(&operands.0, |_, capturing| {
            // SAFETY: the stream is capturing, and the second call writes only to `handle`.
            unsafe {
                acl!(cann, aclmdlRICaptureTaskGrpBegin(capturing))?;
                let launched = executor.run(cann, capturing, address);
                launched.and(acl!(
                    cann,
                    aclmdlRICaptureTaskGrpEnd(capturing, &mut handle)
                ))
            }
        })?;
        let mut group = Self {
            handle,
            stream: stream.clone(),
            symbol,
            adapter,
            captured: Vec::new(),
            descriptors: Descriptors::default(),
        };
        if symbol.name().starts_with(KEEPS_DESCRIPTORS) {
            group.captured = raw.to_vec();
            group.descriptors = mem::take(&mut executor.descriptors);
        }
        Ok(group)
    }
}

impl Drop for TaskGroup {
    fn drop(&mut self) {
        let Stream { cann, failure, .. } = &*self.stream;
        // SAFETY: this CANN made them, and an update is dropped before its groups are.
        unsafe { self.descriptors.destroy(cann, failure) };
    }
}

/// The first phases for new arguments of a graph's task groups. They all come before any group is
/// changed, so that one workspace can be sized for them.
pub(crate) struct Update {
    stream: Arc<Stream>,
    launches: Vec<(sys::aclrtTaskGrp, Executor)>,
    /// Each layer of a model gets the same lists, so they share a descriptor.
    lists: Vec<(Vec<i64>, RawArg)>,
    descriptors: Descriptors,
}

impl Update {
    /// Calls `plan`, which adds the groups, and then applies the update, under one context.
    pub(crate) fn with<R>(
        stream: &Arc<Stream>,
        plan: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let _context = stream.enter()?;
        stream.cann.drop_framework_cache_key();
        plan(&mut Self {
            stream: stream.clone(),
            launches: Vec::new(),
            lists: Vec::new(),
            descriptors: Descriptors::default(),
        })
    }

    /// # Safety
    ///
    /// As for [`Device::launch`], whenever the graph is replayed. `args` has the tensors that the
    /// group was captured with, and the group outlives this update.
    pub(crate) unsafe fn add(
        &mut self,
        device: &Device,
        group: &TaskGroup,
        args: &[AclArg<'_>],
    ) -> Result<()> {
        let stream = &*self.stream;
        let phases = stream.cann.phases(group.symbol)?;
        self.launches
            .push((group.handle, Executor::new(group.symbol, phases.phase_two)));
        let (_, executor) = self.launches.last_mut().expect("it was just added");
        let mut raw = RawArgs::new();
        // The graph orders its memory as a whole.
        let operands = &mut Operands::default();
        for (position, arg) in args.iter().enumerate() {
            let only = slice::from_ref(arg);
            match (*arg, group.captured.get(position)) {
                (
                    AclArg::Input(_) | AclArg::Output(_) | AclArg::Inputs(_) | AclArg::Outputs(_),
                    Some(captured),
                ) => raw.push(*captured),
                (AclArg::Ints(values), Some(_)) => {
                    if let Some((_, made)) = self.lists.iter().find(|(known, _)| known == values) {
                        raw.push(*made);
                        continue;
                    }
                    let mut marshaller = Marshaller {
                        device,
                        stream,
                        symbol: group.symbol,
                        descriptors: &mut self.descriptors,
                        operands,
                    };
                    marshaller.lower_all(only, &mut raw)?;
                    self.lists.push((values.to_vec(), raw[position]));
                }
                _ => executor.lower((device, stream), only, operands, &mut raw)?,
            }
        }
        // SAFETY: the caller promises that `args` match the prototype, and `with` keeps the
        // context current.
        unsafe {
            executor.run_first_phase(&stream.cann, (group.adapter, phases.phase_one), args, &raw)
        }
    }

    pub(super) fn workspace_size(&self) -> usize {
        let sizes = self.launches.iter().map(|(_, it)| it.workspace_size);
        sizes.max().unwrap_or(0) as usize
    }

    /// # Safety
    ///
    /// No other work is queued on `side` meanwhile, and `workspace` is the graph's, of
    /// [`workspace_size`](Self::workspace_size) bytes.
    pub(super) unsafe fn queue(&mut self, side: &Stream, workspace: *mut u8) -> Result<()> {
        let cann = &side.cann;
        self.launches.iter_mut().try_for_each(|(group, executor)| {
            // SAFETY: the group's graph is live, and the launch between the two calls replaces its own.
            unsafe {
                acl!(cann, aclmdlRICaptureTaskUpdateBegin(side.handle, *group))?;
                let launched = executor.run(cann, side.handle, workspace);
                launched.and(acl!(cann, aclmdlRICaptureTaskUpdateEnd(side.handle)))
            }
        })
    }
}

impl Drop for Update {
    fn drop(&mut self) {
        let stream = &*self.stream;
        for (_, executor) in &mut self.launches {
            executor.release(stream);
        }
        // SAFETY: this CANN made them, and the executors that referred to them are gone.
        unsafe { self.descriptors.destroy(&stream.cann, &stream.failure) };
    }
}
