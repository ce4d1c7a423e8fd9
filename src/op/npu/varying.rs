//! The calls of a graph that depend on its inputs: those whose rules read one of its tensors, and
//! those that take one of its lists. Each replay checks them again, and updates the latter.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use ascend_ops_spec::eval::Passed;
use ascend_ops_spec::model::Literal;

use super::launch::submit_or_keep;
use super::lowering::Lowering;
use super::strided::is_strided;
use crate::op::call::checks::Trust;
use crate::op::describe::model::{Val, value_of};
use crate::op::refusal::Checked;
use crate::op::{CheckedCall, Entry, Operator, OutputState, Owned, Plan, Value};
use crate::runtime::capture::{self, not_capturable};
use crate::runtime::{Launch, TaskGroup, Update};
use crate::tensor::{CapturedTensor, GraphInputs};
use crate::{Device, Error, Result, Tensor};

thread_local! {
    static CAPTURE: RefCell<Capture> = const { RefCell::new(Capture::new()) };
}

/// What this thread's capture has seen so far.
struct Capture {
    /// The addresses of the graph's lists, by which they are known in any argument.
    lists: Vec<Range<usize>>,
    calls: Vec<VaryingCall>,
    constants: Constants,
}

/// The lists that calls took and that are not the graph's: the operator's id, the argument's
/// position, and the values.
type Constants = BTreeSet<(&'static str, usize, Vec<i64>)>;

impl Capture {
    const fn new() -> Self {
        Self {
            lists: Vec::new(),
            calls: Vec::new(),
            constants: BTreeSet::new(),
        }
    }
}

/// Forgets the capture, even after a panic.
struct CaptureGuard;

impl Drop for CaptureGuard {
    fn drop(&mut self) {
        drop(CAPTURE.replace(Capture::new()));
    }
}

fn addresses(list: &[i64]) -> Range<usize> {
    list.as_ptr_range().start.addr()..list.as_ptr_range().end.addr()
}

/// Which of the graph's lists `value` is, and which part of it.
fn find_list(value: &Value<'_>) -> Option<(usize, Range<usize>)> {
    let Value::Ints(part @ [_, ..]) = value else {
        return None;
    };
    let first = addresses(part).start;
    CAPTURE.with_borrow(|capture| {
        let index = capture.lists.iter().position(|it| it.contains(&first))?;
        let start = (first - capture.lists[index].start) / size_of::<i64>();
        Some((index, start..start + part.len()))
    })
}

/// An argument or an output, between replays.
enum CapturedValue {
    Attribute(Literal),
    List(usize, Range<usize>),
    Tensor(Box<CapturedTensor>),
    Tensors(Vec<CapturedTensor>),
}

impl CapturedValue {
    fn all(values: &[Value<'_>]) -> Result<Vec<Self>> {
        values.iter().map(Self::of).collect()
    }

    fn of(value: &Value<'_>) -> Result<Self> {
        Ok(match (*value, find_list(value)) {
            (_, Some((index, part))) => Self::List(index, part),
            (Value::Tensor(tensor), _) => Self::Tensor(Box::new(CapturedTensor::of(tensor)?)),
            (Value::Tensors(list), _) => {
                Self::Tensors(list.iter().map(CapturedTensor::of).collect::<Result<_>>()?)
            }
            _ => {
                let literal = Val::from(*value).to_literal();
                Self::Attribute(
                    literal.ok_or_else(|| not_capturable(format!("the argument {value}")))?,
                )
            }
        })
    }
}

/// The inputs of one replay.
#[derive(Clone, Copy)]
struct ReplayInputs<'a> {
    tensors: &'a GraphInputs,
    lists: &'a [&'a [i64]],
}

impl ReplayInputs<'_> {
    fn with_values<R>(
        self,
        held: &[CapturedValue],
        run: impl FnOnce(&[Value<'_>]) -> Checked<R>,
    ) -> Checked<R> {
        let tensor = |captured: &CapturedTensor| captured.tensor(self.tensors);
        let mut tensors = Vec::new();
        for one in held {
            match one {
                CapturedValue::Tensor(one) => tensors.push(Owned::Tensor(tensor(one))),
                CapturedValue::Tensors(all) => {
                    tensors.push(Owned::Tensors(all.iter().map(tensor).collect()))
                }
                CapturedValue::Attribute(_) | CapturedValue::List(..) => {}
            }
        }
        let mut tensors = tensors.iter();
        let values = held.iter().map(|one| match one {
            CapturedValue::Attribute(literal) => value_of(literal),
            CapturedValue::List(index, part) => Value::Ints(&self.lists[*index][part.clone()]),
            CapturedValue::Tensor(_) | CapturedValue::Tensors(_) => {
                tensors.next().map_or(Value::None, Owned::value)
            }
        });
        run(&values.collect::<Vec<_>>())
    }
}

struct VaryingCall {
    op: Operator,
    device: Device,
    trust: Trust,
    args: Vec<CapturedValue>,
    slots: Vec<CapturedValue>,
    plan: Plan,
    /// `None` if the call is idle or composed.
    launched: Option<Launched>,
}

struct Launched {
    entry: &'static Entry,
    passed: Vec<Passed>,
    /// The outputs as C got them, with temporaries for strided ones.
    outputs: Vec<CapturedValue>,
    /// For a call that takes a list.
    group: Option<TaskGroup>,
}

impl Operator {
    /// Whether a call in this thread's capture depends on the graph's inputs. It also notes the
    /// call's constant lists, for [`VaryingCalls::copied_list`].
    #[cold]
    pub(super) fn varies(&self, args: &[Value<'_>]) -> bool {
        for (position, arg) in args.iter().enumerate() {
            if let (Value::Ints(values), None) = (arg, find_list(arg)) {
                CAPTURE.with_borrow_mut(|capture| {
                    if !capture.lists.is_empty() {
                        capture
                            .constants
                            .insert((self.id, position, values.to_vec()));
                    }
                });
            }
        }
        self.tensors_read(args).any(Tensor::is_graph_input) || takes_a_list(args)
    }

    /// [`launch`](Self::launch) for such a call.
    #[cold]
    pub(super) fn capture_varying(
        &self,
        call: &CheckedCall<'_>,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            trust,
        } = *call;
        let refuse = |how| {
            not_capturable(format!(
                "a list that changes in a call of {} {how}",
                self.name
            ))
        };
        let mut varying = VaryingCall {
            op: *self,
            device: device.clone(),
            trust,
            args: CapturedValue::all(args)?,
            slots: CapturedValue::all(slots)?,
            plan: plan.clone(),
            launched: None,
        };
        let mut lower = |entry, outputs: &[Value<'_>]| {
            let lowering = self.lowering(call, entry, outputs)?;
            varying.launched = Some(Launched {
                entry,
                passed: lowering.passed.clone(),
                outputs: CapturedValue::all(outputs)?,
                group: None,
            });
            Ok(lowering)
        };
        let mut group = None;
        match (self.choose_for(device, args, slots)?, takes_a_list(args)) {
            _ if plan.is_idle() => call.zero_outputs(|state| state == OutputState::Live)?,
            (None, false) => self.compose(call, prepared)?,
            (Some(entry), false) => {
                let lower = |outputs: &[Value<'_>]| lower(entry, outputs);
                // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
                // No replay runs before `check` has found the same.
                let launch = unsafe { self.prepare_strided(call, entry, lower) }?;
                submit_or_keep(launch, prepared)?;
            }
            (None, true) => return Err(refuse("that is composed").into()),
            _ if prepared.is_some() => return Err(refuse("that is only prepared").into()),
            _ if slots.iter().any(is_strided) => return Err(refuse("with a strided output").into()),
            (Some(entry), true) => {
                let code = &entry.code;
                let lowering = lower(entry, slots)?;
                // SAFETY: the rules of the operator and of the entry point hold, and each replay checks
                // them again. The adapter and the arguments come from one prototype.
                group = Some(lowering.with_c_arguments(args, slots, |c_args| unsafe {
                    TaskGroup::capture(device, code.symbol, code.phase_one, c_args)
                })?);
            }
        }
        if let Some(launched) = &mut varying.launched {
            launched.group = group;
        }
        CAPTURE.with_borrow_mut(|capture| capture.calls.push(varying));
        Ok(())
    }

    /// [`lower_and_remember`](Self::lower_and_remember), unless the outcome is known.
    fn lowering(
        &self,
        call: &CheckedCall<'_>,
        entry: &'static Entry,
        outputs: &[Value<'_>],
    ) -> Checked<Rc<Lowering>> {
        match self.recall(call.device, call.args, call.slots, call.trust) {
            Some(known) => Ok(known),
            None => self.lower_and_remember(call, entry, outputs),
        }
    }
}

fn takes_a_list(args: &[Value<'_>]) -> bool {
    args.iter().any(|arg| find_list(arg).is_some())
}

impl VaryingCall {
    /// Applies all rules to the new values. What they lead to must be what was captured, but for
    /// the attributes of a task group.
    fn check(
        &self,
        inputs: ReplayInputs<'_>,
        args: &[Value<'_>],
        slots: &[Value<'_>],
    ) -> Checked<Option<Rc<Lowering>>> {
        let Self {
            op, device, trust, ..
        } = self;
        let differs = |what: &str| Error::NotReplayable {
            reason: format!(
                "with these inputs, {} {what} than it was captured with",
                op.name
            ),
        };
        let mut plan = Plan::new();
        op.check_on(device, args, *trust, &mut plan)?;
        if plan.outputs() != self.plan.outputs() || plan.is_idle() != self.plan.is_idle() {
            return Err(differs("has other outputs").into());
        }
        if plan.is_idle() {
            return Ok(None);
        }
        let entry = op.choose_for(device, args, slots)?;
        let launched = match (entry, &self.launched) {
            (None, None) => return Ok(None),
            (Some(entry), Some(launched)) if std::ptr::eq(entry, launched.entry) => launched,
            _ => return Err(differs("needs another aclnn function").into()),
        };
        let call = CheckedCall {
            device,
            args,
            slots,
            plan: &plan,
            trust: *trust,
        };
        let lowering = inputs.with_values(&launched.outputs, |outputs| {
            op.lowering(&call, launched.entry, outputs)
        })?;
        let fits = |(new, old): (&Passed, &Passed)| match (new, old) {
            (Passed::Constant(_), Passed::Constant(_)) if launched.group.is_some() => true,
            _ => new == old,
        };
        if lowering.passed.iter().zip(&launched.passed).all(fits) {
            Ok(Some(lowering))
        } else {
            Err(differs("needs other arguments").into())
        }
    }

    fn group(&self) -> Option<&TaskGroup> {
        self.launched.as_ref()?.group.as_ref()
    }
}

/// The calls of one graph that depend on its inputs.
pub(crate) struct VaryingCalls {
    calls: Vec<VaryingCall>,
    constants: Constants,
}

impl VaryingCalls {
    /// Calls `capture`, and collects those of its calls that read an input or take one of `lists`.
    pub(crate) fn of<R>(lists: &[&[i64]], capture: impl FnOnce() -> R) -> (Self, R) {
        let _reset = CaptureGuard;
        CAPTURE.with_borrow_mut(|it| it.lists = lists.iter().copied().map(addresses).collect());
        let result = capture();
        let Capture {
            calls, constants, ..
        } = CAPTURE.replace(Capture::new());
        (Self { calls, constants }, result)
    }

    /// The first of the capture's `lists` that one call takes, while another call of that operator
    /// has equal values from elsewhere in its place. With it comes the operator's name.
    pub(crate) fn copied_list(&self, lists: &[&[i64]]) -> Option<(usize, &'static str)> {
        self.calls.iter().find_map(|call| {
            call.args.iter().enumerate().find_map(|(position, arg)| {
                let CapturedValue::List(index, part) = arg else {
                    return None;
                };
                let copy = (call.op.id, position, lists[*index][part.clone()].to_vec());
                self.constants
                    .contains(&copy)
                    .then_some((*index, call.op.name))
            })
        })
    }

    pub(crate) fn takes_list(&self, index: usize) -> bool {
        let mut args = self.calls.iter().flat_map(|call| &call.args);
        args.any(|arg| matches!(arg, CapturedValue::List(taken, _) if *taken == index))
    }

    pub(crate) fn has_task_groups(&self) -> bool {
        self.calls.iter().any(|call| call.group().is_some())
    }

    /// Checks each call with new inputs, and adds every task group to `update`, if there is one.
    /// The lists are as long as those of the capture.
    pub(crate) fn check(
        &self,
        tensors: &GraphInputs,
        lists: &[&[i64]],
        mut update: Option<&mut Update>,
    ) -> Result<()> {
        let inputs = ReplayInputs { tensors, lists };
        self.calls.iter().try_for_each(|call| {
            call.op.named(inputs.with_values(&call.args, |args| {
                inputs.with_values(&call.slots, |slots| {
                    // Any value that the host lacks has yet to be computed.
                    let lowering = capture::without_device(|| call.check(inputs, args, slots))?;
                    let (Some(lowering), Some(group), Some(update)) =
                        (lowering, call.group(), &mut update)
                    else {
                        return Ok(());
                    };
                    // SAFETY: the call meets all rules, and passes the tensors of the capture.
                    lowering.with_c_arguments(args, slots, |c_args| unsafe {
                        update.add(&call.device, group, c_args)
                    })
                })
            }))
        })
    }
}
