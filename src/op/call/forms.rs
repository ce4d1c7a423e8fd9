//! The ways to call an operator.

use super::checks::Trust;
use crate::op::{Operator, Plan, Value};
use crate::runtime::Launch;
use crate::{Device, Result, Tensor};

impl Operator {
    /// Checks a call, and gives the dtype and shape of each output. It needs no device.
    ///
    /// Rules about a tensor's values apply only if every tensor is on the host.
    ///
    /// ```
    /// use ascend_ops::{DType, Tensor, ops};
    ///
    /// let swiglu = &ops::swiglu::OPERATOR;
    /// let x = Tensor::meta(DType::BF16, &[7, 3072])?;
    /// let mut args = swiglu.defaults();
    /// args[0] = (&x).into();
    /// assert_eq!(*swiglu.infer(&args)?.outputs()[0].shape, [7, 1536]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), which names the argument or the rule.
    pub fn infer(&self, args: &[Value<'_>]) -> Result<Plan> {
        let mut plan = Plan::new();
        self.named(self.check(&self.context_to_infer(args), args, &mut plan))?;
        Ok(plan)
    }

    /// Runs the operator into new tensors. On an NPU it returns once the work is queued.
    ///
    /// An absent output is `None`, and one that is changed in place is a view of the argument. A list
    /// gives all its tensors in turn, as in [`Plan::outputs`]. If the kernel finds the size of an
    /// output, the call waits for it, and gives a view of that size.
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if the arguments break a rule of the operator or a limit of
    /// the chip. [`Error::MissingSymbol`](crate::Error::MissingSymbol), if the installed CANN lacks
    /// its function.
    pub fn call(&self, device: &Device, args: &[Value<'_>]) -> Result<Vec<Option<Tensor>>> {
        self.run_flat(device, args, Trust::NOTHING)
    }

    /// Runs the operator into the caller's tensors: one for each of [`Plan::outputs`], and `None` for
    /// one that is absent or changed in place.
    ///
    /// It refuses an output whose size the kernel finds, and so does [`prepare`](Self::prepare).
    ///
    /// # Errors
    ///
    /// Those of [`call`](Self::call). Also [`Error::Op`](crate::Error::Op) for an output of another
    /// dtype or shape, or one that overlaps another tensor of the call.
    #[inline]
    pub fn call_into(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<()> {
        self.with_grouped(args, outputs, |outputs| {
            self.run_into(device, args, outputs, Trust::NOTHING)
        })
    }

    /// The results that are integers, in the order of the spec. They follow from sizes and attributes.
    pub fn int_outputs(&self, args: &[Value<'_>]) -> Result<Vec<i64>> {
        let work_out = || {
            let mut call = self.interpret(args)?;
            let ints = self.model().int_outputs.iter();
            ints.map(|output| Ok(call.eval(&output.value)?.int()))
                .collect()
        };
        self.named(work_out())
    }

    /// The first phase of an NPU launch. For an [idle](Plan::is_idle) call it queues the zeroing of
    /// the outputs, and gives `None`.
    ///
    /// A call with a tensor whose [values are checked](Self::reads_values) is refused, since they
    /// could change before the launch is submitted, unless it is [read-only](Tensor::read_only).
    ///
    /// # Errors
    ///
    /// Those of [`call_into`](Self::call_into), and [`Error::Op`](crate::Error::Op) on a device
    /// that is no NPU.
    pub fn prepare(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<Option<Launch>> {
        self.with_grouped(args, outputs, |outputs| {
            self.prepare_into(device, args, outputs, Trust::NOTHING)
        })
    }

    /// [`call`](Self::call), but values on an NPU are read, and checked, only where a size depends
    /// on them.
    ///
    /// # Safety
    ///
    /// Values on an NPU must meet the operator's rules. For an [imported](Self::imported) operator,
    /// the arguments must be valid for its aclnn function, whose prototype must be the spec's.
    pub unsafe fn call_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
    ) -> Result<Vec<Option<Tensor>>> {
        self.run_flat(device, args, Trust::CALLER)
    }

    /// [`call_into`](Self::call_into), as trusting as [`call_unchecked`](Self::call_unchecked).
    ///
    /// # Safety
    ///
    /// As for [`call_unchecked`](Self::call_unchecked).
    pub unsafe fn call_into_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<()> {
        self.with_grouped(args, outputs, |outputs| {
            self.run_into(device, args, outputs, Trust::CALLER)
        })
    }

    /// [`prepare`](Self::prepare), as trusting as [`call_unchecked`](Self::call_unchecked).
    ///
    /// # Safety
    ///
    /// As for [`call_unchecked`](Self::call_unchecked), when the launch runs.
    pub unsafe fn prepare_unchecked(
        &self,
        device: &Device,
        args: &[Value<'_>],
        outputs: &[Option<&Tensor>],
    ) -> Result<Option<Launch>> {
        self.with_grouped(args, outputs, |outputs| {
            self.prepare_into(device, args, outputs, Trust::CALLER)
        })
    }
}
