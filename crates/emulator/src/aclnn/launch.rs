//! The two phases of an operator, and the kernel that runs later.

use super::descriptor::Content;
use super::{Arg, Entry, Raw, View};
use crate::device::{Access, Address, POISON, Transfer, Work};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::ordinary::Role;
use crate::pointer::Out;
use crate::state::State;
use crate::status::*;
use crate::thread;

/// CANN's quantised matmul retags 64-bit scales and swaps the axes of transposed inputs, in the
/// caller's own descriptors.
const REWRITES_DESCRIPTORS: &str = "aclnnQuantMatmul";

const MAX_SPARES: usize = 4096;

/// A checked call: an executor until phase two, and queued work after it.
#[derive(Clone)]
pub(crate) struct Launch {
    pub(super) entry: &'static Entry,
    /// Which of the entry point's forms accepted the call.
    form: usize,
    pub(super) args: Vec<Arg>,
    descriptors: Vec<Handle>,
    /// The workspace first, then each tensor.
    accesses: Vec<Access>,
    workspace_size: u64,
    pub(super) thread: u64,
    pub(super) repeatable: bool,
}

impl Launch {
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// The descriptor of the output whose shape depends on the data.
    pub(super) fn found_output(&self) -> Option<Handle> {
        let position =
            (0..self.args.len()).find(|index| self.entry.param(*index).1 == Role::Found)?;
        Some(self.args[position].views().first()?.descriptor)
    }

    fn views(&self) -> impl Iterator<Item = (&'static str, &View)> {
        let args = self.args.iter().enumerate();
        args.flat_map(move |(index, arg)| {
            arg.views()
                .iter()
                .map(move |view| (self.entry.param(index).0, view))
        })
    }
}

impl State {
    pub(super) fn phase_one(
        &mut self,
        entry: &'static Entry,
        raws: &[Raw],
        workspace_size: Out<u64>,
        executor: Out<Handle>,
    ) -> Outcome {
        self.admit(entry.phase_one_name)?;
        let null = |refusal: Refusal| refusal.with_status(ACLNN_NULLPTR);
        let (report_size, hand_out) = (
            workspace_size.required().map_err(null)?,
            executor.required().map_err(null)?,
        );
        let planned = self.plan(entry, raws);
        self.trace_call(
            entry,
            raws,
            planned.as_ref().map(|launch| launch.workspace_size),
        )?;
        let launch = planned?;
        if entry.name.starts_with(REWRITES_DESCRIPTORS) {
            let changes =
                |view: &&View| view.is_transposed() || view.dtype == ascend_ops::DType::I64;
            for view in launch.args.iter().flat_map(Arg::views).filter(changes) {
                self.descriptors.get_mut(view.descriptor)?.rewritten_by = Some(entry.name);
            }
        }
        thread::watch_exit(self.slot);
        report_size(launch.workspace_size);
        self.executors.insert(launch).map(hand_out)
    }

    fn plan(&mut self, entry: &'static Entry, raws: &[Raw]) -> Outcome<Launch> {
        let device = self.current().map_err(in_operator)?.1.device;
        let spare = self
            .spare_launches
            .pop()
            .map(|spare| (spare.args, spare.descriptors, spare.accesses));
        let (mut args, mut descriptors, accesses) = spare.unwrap_or_default();
        args.clear();
        descriptors.clear();
        descriptors.extend(raws.iter().filter_map(Raw::handle));
        for (index, raw) in raws.iter().enumerate() {
            let (name, role) = entry.param(index);
            args.push(
                self.read_argument(*raw, role != Role::Input, device)
                    .map_err(|refusal| refusal.about(name))?,
            );
        }
        for arg in &args {
            if let Arg::Tensors(elements) = arg {
                descriptors.extend(elements.iter().map(|view| view.descriptor));
            }
        }
        let form = entry.check(&self.settings, &self.rules, &mut args)?;
        // Like CANN, ask for room to compact each strided tensor.
        let strided = args
            .iter()
            .flat_map(Arg::views)
            .filter(|view| !view.layout.is_contiguous());
        let compacted = strided.map(|view| view.dtype.bytes_for(view.layout.numel()) as u64);
        let workspace_size = compacted.fold(self.settings.workspace, u64::saturating_add);
        Ok(Launch {
            entry,
            form,
            args,
            descriptors,
            accesses,
            workspace_size,
            thread: thread::id(),
            repeatable: false,
        })
    }

    pub(super) fn phase_two(
        &mut self,
        entry: &Entry,
        workspace: Address,
        size: u64,
        executor: Handle,
        stream: Handle,
    ) -> Outcome {
        let admitted = self.admit(entry.name);
        let mut launch = self.consume_executor(executor, entry)?;
        admitted?;
        let (stream, device) = self.own_stream(stream).map_err(in_operator)?;
        if let Some(dead) = launch
            .descriptors
            .iter()
            .find(|handle| self.descriptors.find(**handle).is_none())
        {
            let message = format!("descriptor {dead} was destroyed before phase two");
            self.rules
                .report(Rule::DescriptorLifetime, ACLNN_INVALID, message)?;
        }
        let mut accesses = std::mem::take(&mut launch.accesses);
        accesses.clear();
        accesses.push(self.workspace(workspace, size, launch.workspace_size, device)?);
        for (name, view) in launch.views() {
            self.check_memory(view, device)
                .map_err(|refusal| refusal.about(name))?;
            let access = view.access();
            let clashes =
                |earlier: &Access| earlier.writes && access.writes && earlier.overlaps(&access);
            if accesses[0].overlaps(&access) {
                let message = format!("{name} lies in the workspace");
                self.rules.report(Rule::Workspace, ACLNN_INVALID, message)?;
                accesses[0] = Access::default();
            }
            if accesses[1..].iter().any(clashes) {
                return Err(Refusal::misuse(
                    Rule::OutputOverlap,
                    ACLNN_INVALID,
                    format!("{name} overlaps another output"),
                ));
            }
            accesses.push(access);
        }
        launch.accesses = accesses;
        let found_output = launch.found_output();
        self.enqueue(stream, Work::Launch(launch))
            .map_err(in_operator)?;
        self.totals.launches += 1;
        found_output.map_or(Ok(()), |output| self.await_shape(stream, output))
    }

    fn await_shape(&mut self, stream: Handle, output: Handle) -> Outcome {
        self.synchronize_stream(stream, -1).map_err(in_operator)?;
        if let Some(shape) = self.found_shape.take()
            && let Some(descriptor) = self.descriptors.find_mut(output)
            && let Content::Tensor(tensor) = &mut descriptor.content
        {
            tensor.reshape(&shape);
        }
        Ok(())
    }

    /// Keeps a finished launch's buffers, so that a steady stream of calls allocates nothing.
    pub fn recycle(&mut self, launch: Launch) {
        if self.spare_launches.len() < MAX_SPARES {
            self.spare_launches.push(launch);
        }
    }

    fn workspace(
        &self,
        address: Address,
        given: u64,
        asked: u64,
        device: usize,
    ) -> Outcome<Access> {
        // No kernel here needs its workspace, so a waived call does without.
        let bad = |status, message: String| {
            self.rules.report(Rule::Workspace, status, message)?;
            Ok(Access::default())
        };
        if given < asked {
            return bad(
                ACLNN_INVALID,
                format!("the workspace has {given} bytes, but phase one asked for {asked}"),
            );
        } else if given > 0 && address.is_null() {
            return bad(
                ACLNN_NULLPTR,
                format!("the workspace of {given} bytes is null"),
            );
        } else if asked > 0 {
            let owner = self
                .heap
                .device_block(address, asked as usize)
                .and_then(|(owner, _)| self.check_peer(device, owner));
            owner.map_err(|refusal| refusal.about("the workspace").with_status(ACLNN_INVALID))?;
        }
        Ok(Access::write(address, asked as usize))
    }

    pub fn run_launch(&mut self, launch: &Launch) -> Outcome {
        if let Some(status) = self.next_fault.take() {
            return Err(Refusal::new(status, "injected kernel fault"));
        }
        if !self.settings.compute {
            return Ok(());
        }
        // A kernel may leave anything there, so whatever else lived in that memory is lost.
        let workspace = &launch.accesses[0];
        if workspace.len() > 0 {
            Transfer::fill(workspace.start, POISON, workspace.len())
                .run(&mut self.heap, &self.rules)?;
        }
        self.found_shape = launch.entry.compute(
            launch.form,
            &self.settings,
            &self.rules,
            &launch.args,
            &mut self.heap,
        )?;
        Ok(())
    }
}

/// An operator reports a failure of the runtime under it with one code.
fn in_operator(refusal: Refusal) -> Refusal {
    let message = format!("{} (runtime status {})", refusal.message, refusal.status).into();
    Refusal {
        status: ACLNN_RUNTIME,
        message,
        ..refusal
    }
}
