//! The two phases of an operator: the first checks a call, and the second queues it.

use crate::acl::NO_TIMEOUT;
use crate::argument::{Arg, Content, Raw, Role, View};
use crate::device::{Access, Address, first_overwrite};
use crate::entry_point::EntryPoint;
use crate::format_cast::{FormatCast, tiles_in_place};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Launch, Work};
use crate::pointer::{Out, null_in_aclnn};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;
use crate::thread;
use crate::variant::Variant;

/// CANN's quantised matmul retags 64-bit scales and swaps the axes of transposed inputs, in the
/// caller's own descriptors.
const REWRITES_DESCRIPTORS: &str = "aclnnQuantMatmul";

impl State {
    fn check_call(&mut self, entry: &'static EntryPoint, raws: &[Raw]) -> Outcome<Launch> {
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
            let (name, role) = entry.spec.param(index);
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
        // A program that is linked against the drop-in can reach what a lookup would not find.
        if !self.settings.offers(entry) {
            return Err(Refusal::new(
                API_NOT_SUPPORTED,
                "the CANN that is played lacks this operator",
            ));
        }
        let variant = self.accepting_variant(entry, &mut args)?;
        // Like CANN, ask for room to compact each strided tensor.
        let strided = args
            .iter()
            .flat_map(Arg::views)
            .filter(|view| !view.layout.is_contiguous());
        let compacted = strided.map(|view| view.dtype.bytes_for(view.layout.numel()) as u64);
        let workspace_size = compacted.fold(self.settings.workspace, u64::saturating_add);
        Ok(Launch {
            entry,
            variant,
            args,
            descriptors,
            accesses,
            workspace_size,
            thread: thread::id(),
            repeatable: false,
        })
    }

    /// A call that the entry point's spec leaves out goes to its fallback, if it has one.
    #[inline]
    fn accepting_variant(
        &self,
        entry: &'static EntryPoint,
        args: &mut [Arg],
    ) -> Outcome<&'static Variant> {
        let platform = self.settings.platform();
        let refusal = match entry.spec.check(platform, &self.rules, args) {
            Err(refusal) if matches!(refusal.blame, Blame::Emulator) => refusal,
            outcome => return outcome,
        };
        match self.settings.fallback(entry) {
            None => Err(refusal),
            Some(fallback) if fallback.spec.is_like(&entry.spec) => {
                fallback.spec.check(platform, &self.rules, args)
            }
            Some(_) => Err(Refusal::new(
                ACLNN_INNER,
                "its fallback has other C types or other outputs",
            )),
        }
    }

    /// Some first phases change the caller's own descriptors.
    #[inline]
    fn rewrite_descriptors(&mut self, launch: &Launch) -> Outcome {
        let name = launch.entry.name;
        if name.starts_with(REWRITES_DESCRIPTORS) {
            let changes =
                |view: &&View| view.is_transposed() || view.dtype == ascend_ops::DType::I64;
            for view in launch.args.iter().flat_map(Arg::views).filter(changes) {
                self.descriptors.get_mut(view.descriptor)?.rewritten_by = Some(name);
            }
        }
        if let (Some(FormatCast::InPlace), [Arg::Tensor(weight)]) =
            (launch.variant.cast, &launch.args[..])
            && !weight.is_empty()
            && let Content::Tensor(tensor) =
                &mut self.descriptors.get_mut(weight.descriptor)?.content
        {
            tensor.format = ascend_ops::sys::ACL_FORMAT_FRACTAL_NZ;
            tensor.storage = tiles_in_place(weight)?.storage_dims()[..].into();
        }
        Ok(())
    }

    /// Checks that what a launch refers to is still there, and notes which bytes it touches.
    #[inline]
    fn bind_memory(
        &self,
        launch: &mut Launch,
        workspace: Address,
        size: u64,
        device: usize,
    ) -> Outcome {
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
            if accesses[0].overlaps(&access) {
                let message = format!("{name} lies in the workspace");
                self.rules.report(Rule::Workspace, ACLNN_INVALID, message)?;
                accesses[0] = Access::default();
            }
            accesses.push(access);
        }
        let overwrite = first_overwrite(&accesses[1..]);
        if let Some((name, _)) = overwrite.and_then(|position| launch.views().nth(position)) {
            return Err(Refusal::misuse(
                Rule::OutputOverlap,
                ACLNN_INVALID,
                format!("{name} overlaps another output"),
            ));
        }
        launch.accesses = accesses;
        Ok(())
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
                .device_allocation(address, asked as usize)
                .and_then(|(owner, _)| self.check_peer(device, owner));
            owner.map_err(|refusal| refusal.about("the workspace").with_status(ACLNN_INVALID))?;
        }
        Ok(Access::write(address, asked as usize))
    }
}

impl Locked {
    pub fn phase_one(
        &mut self,
        entry: &'static EntryPoint,
        raws: &[Raw],
        workspace_size: Out<u64>,
        executor: Out<Handle>,
    ) -> Outcome {
        self.admit(entry.phase_one_name)?;
        let report_size = workspace_size.required().map_err(null_in_aclnn)?;
        let hand_out = executor.required().map_err(null_in_aclnn)?;
        let checked = self.check_call(entry, raws);
        let checked = checked.and_then(|launch| self.dry_run(&launch).map(|()| launch));
        self.trace_call(
            entry.name,
            entry.spec.params(),
            raws,
            checked.as_ref().map(|launch| launch.workspace_size),
        )?;
        let launch = checked?;
        self.rewrite_descriptors(&launch)?;
        report_size(launch.workspace_size);
        self.executors.insert(launch).map(hand_out)
    }

    #[inline]
    fn dry_run(&mut self, launch: &Launch) -> Outcome {
        if !launch.variant.has_dry_run() || !self.settings.compute {
            return Ok(());
        }
        let platform = self.settings.platform();
        let outcome = self.unlocked(|| launch.variant.dry_run(platform, &launch.args));
        outcome.unwrap_or_else(|| Err(Refusal::panicked()))
    }

    pub fn phase_two(
        &mut self,
        entry: &EntryPoint,
        workspace: Address,
        size: u64,
        executor: Handle,
        stream: Handle,
    ) -> Outcome {
        let admitted = self.admit(entry.name);
        let mut launch = self.consume_executor(executor, entry)?;
        admitted?;
        let (stream, device) = self.own_stream(stream).map_err(in_operator)?;
        self.bind_memory(&mut launch, workspace, size, device)?;
        let finds_shapes = launch.finds_shapes();
        self.enqueue(stream, Work::Launch(launch))
            .map_err(in_operator)?;
        self.totals.launches += 1;
        if finds_shapes {
            self.synchronize_stream(stream, NO_TIMEOUT)
                .map_err(in_operator)?;
        }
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
