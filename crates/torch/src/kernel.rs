//! The dispatcher's kernel: from torch's stack to an operator, and back.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ascend_ops::op::{Operator, Owned, OwnedOutputs, Trust, Value};
use ascend_ops::{Device, Tensor, sys};

use crate::abi::{Handle, Returned, Slot, TorchDevice, TorchPool, Word, torch};
use crate::arguments::{self, ArgVec, Argument};
use crate::error::{Error, Result};
use crate::failure::Failure;
use crate::gate::{gate, knows_torch};
use crate::memory::{Allocations, TorchAllocator, lend};
use crate::{emit, loaded, npu};

/// Serves one operator, on the CPU and on NPUs.
pub(crate) struct Kernel {
    operator: &'static Operator,
    slots: Vec<Slot>,
    /// The qualified name and the overload of the op to which the gate hands calls.
    twin: (CString, CString),
    cpu: Device,
}

/// The arguments of one call.
#[derive(Default)]
struct Taken {
    arguments: ArgVec<Argument>,
    handles: ArgVec<Handle>,
}

impl Kernel {
    pub(crate) fn new(operator: &'static Operator, twin: &str) -> Result<Self> {
        let (name, overload) = twin.split_once('.').unwrap_or((twin, ""));
        let cpu = Device::cpu().with_parallel(Arc::new(TorchPool::new()));
        Ok(Self {
            operator,
            slots: operator.args.iter().map(emit::slot).collect(),
            twin: (CString::new(name)?, CString::new(overload)?),
            cpu: cpu.with_allocator(Arc::new(TorchAllocator::cpu())),
        })
    }

    /// Runs the operator.
    ///
    /// # Safety
    ///
    /// `stack` holds the operator's arguments, which are consumed, and has room for its results.
    /// The caller is torch's dispatcher.
    pub(crate) unsafe fn run(&self, stack: *mut Word) -> Result<(), Box<Failure>> {
        // SAFETY: the stack holds the arguments, and has room for the results.
        let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { self.try_run(stack) }));
        outcome
            .unwrap_or_else(|panic| Err(Error::from_panic(panic)))
            .map_err(|error| self.failure(error))
    }

    /// The kernel on the `Autograd` key.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run). The gate has been found, and the twin is defined.
    pub(crate) unsafe fn run_gated(&self, stack: *mut Word) -> Result<(), Box<Failure>> {
        let gate = gate();
        let (name, overload) = &self.twin;
        // SAFETY: the stack holds the operator's arguments, and the twin has the same signature.
        unsafe {
            if gate.admits(&self.slots, stack) {
                return self.run(stack);
            }
            let called = torch().call(name, overload, stack);
            let Some(raised) = gate.take_raised() else {
                return called.map_err(|error| self.failure(error));
            };
            if called.is_ok() {
                for (position, output) in emit::new_outputs(self.operator).enumerate() {
                    drop(Returned::from_word(*stack.add(position), output.is_list));
                }
            }
            Err(raised)
        }
    }

    #[cold]
    fn failure(&self, error: Error) -> Box<Failure> {
        match loaded::take_interruption() {
            Some(exception) if knows_torch() => gate().raise(exception),
            _ => Failure::message(&error.message(self.operator.name)),
        }
    }

    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn try_run(&self, stack: *mut Word) -> Result<()> {
        let mut taken = Taken::default();
        for (position, slot) in self.slots.iter().enumerate() {
            // SAFETY: the slots follow the schema, and each word is taken once.
            taken
                .arguments
                .push(unsafe { slot.take(*stack.add(position), &mut taken.handles) });
        }
        let allocations = Allocations::begin();
        let mut outputs = OwnedOutputs::new();
        match self.place(&taken)? {
            place if place.0 == torch().cpu => self.on_cpu(&taken, &mut outputs)?,
            place if place.0 == torch().npu => self.on_npu(&taken, place, &mut outputs)?,
            place => return Err(Error::UnsupportedDevice(device_name(place))),
        }

        let mut results = ArgVec::new();
        for (spec, output) in self.operator.outputs.iter().zip(&outputs) {
            results.push(match output {
                _ if spec.in_place.is_some() => continue,
                // torch's tensor still has the shape of the bound.
                Owned::Tensor(output) if spec.bounded.is_some() => {
                    Returned::tensor(allocations.claim(output).shrunk(output.shape())?)
                }
                Owned::Tensor(output) => Returned::tensor(allocations.claim(output)),
                Owned::Tensors(list) => {
                    Returned::list(list.iter().map(|output| allocations.claim(output)))?
                }
                Owned::None => Returned::tensor(Handle::undefined()?),
            });
        }
        for (position, result) in results.drain(..).enumerate() {
            // SAFETY: the schema has one result for each new output.
            unsafe { stack.add(position).write(result.into_word()) };
        }
        Ok(())
    }

    /// The device that every tensor is on.
    #[inline]
    fn place(&self, taken: &Taken) -> Result<TorchDevice> {
        let mut expected = None;
        for (param, argument) in self.operator.args.iter().zip(&taken.arguments) {
            for handle in &taken.handles[argument.tensors()] {
                let actual = handle
                    .device()
                    .map_err(|error| error.in_argument(param.name))?;
                let expected = *expected.get_or_insert(actual);
                if actual != expected && (actual.0, expected.0) != (torch().cpu, torch().cpu) {
                    let expected = device_name(expected);
                    let actual = device_name(actual);
                    return Err(Error::WrongDevice { expected, actual }.in_argument(param.name));
                }
            }
        }
        Ok(expected.unwrap_or((torch().cpu, 0)))
    }

    /// Calls `then` with the arguments, whose tensors `lend_one` makes from their handles.
    #[inline]
    fn with_values<R>(
        &self,
        taken: &Taken,
        lend_one: impl Fn(&Handle, bool) -> Result<Tensor>,
        then: impl FnOnce(&[Value<'_>]) -> Result<R>,
    ) -> Result<R> {
        let mut tensors = ArgVec::new();
        for (param, argument) in self.operator.args.iter().zip(&taken.arguments) {
            for handle in &taken.handles[argument.tensors()] {
                let tensor = lend_one(handle, param.mutated);
                tensors.push(tensor.map_err(|error| error.in_argument(param.name))?);
            }
        }
        let mut values = ArgVec::new();
        arguments::borrow(self.operator.args, &taken.arguments, &tensors, &mut values)?;
        then(&values)
    }

    fn on_cpu(&self, taken: &Taken, outputs: &mut OwnedOutputs) -> Result<()> {
        self.with_values(
            taken,
            // SAFETY: all tensors are on the CPU, and `taken` outlives the call.
            |handle, write| unsafe { lend(handle, &self.cpu, sys::ACL_FORMAT_ND, write) },
            |values| {
                Ok(self
                    .operator
                    .run(&self.cpu, values, Trust::NOTHING, outputs)?)
            },
        )
    }

    fn on_npu(&self, taken: &Taken, place: TorchDevice, outputs: &mut OwnedOutputs) -> Result<()> {
        let stream = npu::CurrentStream::on(place)?;
        let device = &*stream.device;
        let torch_npu = stream.torch_npu;
        // SAFETY: like torch_npu's own, the op trusts the values of index tensors on the device.
        let trust = unsafe { Trust::caller() };
        self.with_values(
            taken,
            |handle, write| {
                // SAFETY: all tensors are on this NPU, and `taken` outlives the call.
                let tensor = unsafe { lend(handle, device, torch_npu.format(handle)?, write) }?;
                if tensor.is_nz() {
                    torch_npu.check_tiles(handle, &tensor)?;
                }
                Ok(tensor)
            },
            |values| Ok(self.operator.run(device, values, trust, outputs)?),
        )
    }
}

fn device_name((kind, index): TorchDevice) -> String {
    match kind {
        _ if kind == torch().cpu => "cpu".to_owned(),
        _ if kind == torch().npu => format!("npu:{index}"),
        _ => format!("a device of type {kind}"),
    }
}
