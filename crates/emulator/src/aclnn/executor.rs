//! The life of an executor: consumed once, or made repeatable and pointed at new memory.

use crate::argument::{Arg, Content, DescriptorKind, Role};
use crate::device::Address;
use crate::entry_point::EntryPoint;
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::Launch;
use crate::state::State;
use crate::status::*;

/// What the index of an address setter counts.
#[derive(Clone, Copy)]
pub(crate) enum Numbering {
    Inputs,
    Outputs,
    InputsThenOutputs,
}

impl State {
    fn executor(&mut self, executor: Handle, null_status: i32) -> Outcome<&mut Launch> {
        if executor.is_null() {
            return Err(Refusal::misuse(
                Rule::BadArgument,
                null_status,
                "the executor is null",
            ));
        }
        self.executors.find_mut(executor).ok_or_else(|| {
            let message = format!("executor {executor} has already been launched or destroyed");
            Refusal::misuse(Rule::ExecutorReuse, ACLNN_INNER, message)
        })
    }

    /// Phase two takes the executor even if it then fails.
    pub(super) fn consume_executor(
        &mut self,
        executor: Handle,
        by: &EntryPoint,
    ) -> Outcome<Launch> {
        let launch = if self.executor(executor, ACLNN_NULLPTR)?.repeatable {
            self.executors
                .get(executor)?
                .copy_into(self.spare_launches.pop())
        } else {
            self.executors.remove(executor)?
        };
        if !std::ptr::eq(launch.entry, by) {
            let message = format!("the executor is from {}", launch.entry.phase_one_name);
            return Err(Refusal::misuse(Rule::ExecutorReuse, ACLNN_INNER, message));
        }
        Ok(launch)
    }

    pub fn destroy_executor(&mut self, executor: Handle) -> Outcome {
        self.executor(executor, ACLNN_INNER_NULLPTR)?;
        self.executors
            .remove(executor)
            .map(|launch| self.recycle(launch))
    }

    pub fn make_repeatable(&mut self, executor: Handle) -> Outcome {
        let granted = self.settings.repeatable_executors;
        let launch = self.executor(executor, ACLNN_INNER_NULLPTR)?;
        launch.repeatable = granted && !launch.finds_shapes();
        if launch.repeatable {
            Ok(())
        } else {
            Err(Refusal::new(
                ACLNN_INNER,
                "this executor cannot be repeated",
            ))
        }
    }

    /// CANN goes by the index for some operators and by the descriptor for others, so both must fit.
    pub fn set_address(
        &mut self,
        executor: Handle,
        numbering: Numbering,
        index: usize,
        tensor: Handle,
        data: Address,
    ) -> Outcome {
        let launch = self.executor(executor, ACLNN_NULLPTR)?;
        let misplaced =
            || format!("{tensor} is not the descriptor that phase one got at index {index}");
        let mut views = launch.args.iter().flat_map(Arg::views);
        if !views.any(|view| view.descriptor == tensor) {
            return Err(Refusal::misuse(
                Rule::AddressSetter,
                ACLNN_INVALID,
                misplaced(),
            ));
        }
        let problem = if launch.repeatable {
            (!fits(launch, numbering, index, tensor)).then(misplaced)
        } else {
            Some("the executor is not repeatable".into())
        };
        if let Some(problem) = problem {
            self.rules
                .report(Rule::AddressSetter, ACLNN_INVALID, problem)?;
        }
        let launch = self.executors.get_mut(executor)?;
        let views = launch.args.iter_mut().flat_map(Arg::views_mut);
        for view in views.filter(|view| view.descriptor == tensor) {
            view.data = data;
        }
        if let Content::Tensor(tensor) = &mut self.descriptors.get_mut(tensor)?.content {
            tensor.data = data;
        }
        Ok(())
    }

    pub fn has_executors_of(&self, thread: u64) -> bool {
        self.executors
            .iter()
            .any(|(_, launch)| launch.thread == thread)
    }

    pub fn report_executors_of(&mut self, thread: u64) {
        if self.rules.waives(Rule::ExecutorLeak) {
            return;
        }
        for (_, launch) in self
            .executors
            .iter()
            .filter(|(_, launch)| launch.thread == thread)
        {
            let message = "its thread ended, and the executor is still live";
            self.rules.call = launch.entry.phase_one_name;
            self.rules
                .record(&Refusal::misuse(Rule::ExecutorLeak, ACLNN_INNER, message));
        }
    }
}

/// A null tensor keeps its index. An array or a scalar takes one in some operators only, so each
/// that comes earlier widens the indices that fit by one.
fn fits(launch: &Launch, numbering: Numbering, index: usize, tensor: Handle) -> bool {
    let roles: &[Role] = match numbering {
        Numbering::Inputs => &[Role::Input],
        Numbering::Outputs => &[Role::Output],
        Numbering::InputsThenOutputs => &[Role::Input, Role::Output],
    };
    let mut position = 0;
    let mut slack = 0;
    for &role in roles {
        let args = launch
            .args
            .iter()
            .enumerate()
            .filter(|(at, _)| launch.entry.spec.param(*at).1 == role);
        for (_, arg) in args {
            for view in arg.views() {
                if view.descriptor == tensor && (position..=position + slack).contains(&index) {
                    return true;
                }
                position += 1;
            }
            position += usize::from(matches!(arg, Arg::Null(Some(DescriptorKind::Tensor))));
            slack += usize::from(matches!(
                arg,
                Arg::Scalar(..) | Arg::Ints(_) | Arg::Floats(_) | Arg::Bools(_)
            ));
        }
    }
    false
}
