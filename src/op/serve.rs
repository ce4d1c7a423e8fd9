//! An entry point seen from the other side, for whatever stands in for CANN.

use ascend_ops_kernels::Serial;

use super::call::expect_count;
use super::error::Checked;
use super::generated::{Bound, Context};
use super::{Entry, OpErrorKind, Operator, Value};
use crate::{Chip, Device, Result, Tensor};

impl Operator {
    /// The first phase: applies the rules of `entry`, one of this operator's, to its C arguments.
    /// They may be meta tensors. [`OpError::status`](super::OpError::status) gives a refusal's code.
    ///
    /// Gives a bit for each parameter, by position, that is an output which the call switches off.
    pub fn check_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<u64> {
        self.named(self.check_c_level(entry, chip, false, c_args))
    }

    /// The kernel: checks the values that a device would trust, and computes on the calling thread.
    /// The tensors are on the host. What `chip` leaves unwritten stays as it is.
    pub fn compute_entry(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Result<()> {
        self.named(self.serve(entry, chip, c_args))
    }

    fn check_c_level(
        &self,
        entry: &Entry,
        chip: Chip,
        checks_values: bool,
        c_args: &[Value<'_>],
    ) -> Checked<u64> {
        expect_count("C arguments", entry.params.len(), c_args.len())?;
        if !entry.chips.contains(&chip) {
            return Err(OpErrorKind::UnsupportedChip {
                chip,
                chips: entry.chips.to_vec(),
            }
            .into());
        }
        for (param, &arg) in entry.params.iter().zip(c_args) {
            // An empty tensor is another way to pass none.
            let is_empty = arg.tensor().is_some_and(|tensor| tensor.numel() == 0);
            if let Bound::Constant(constant) = param.bound
                && !(arg.is_constant(constant) || is_empty)
            {
                return Err(OpErrorKind::UnsupportedOption {
                    argument: param.name,
                    default: constant.to_string(),
                }
                .into());
            }
        }
        entry.check(chip, checks_values, c_args)
    }

    fn serve(&self, entry: &Entry, chip: Chip, c_args: &[Value<'_>]) -> Checked<()> {
        let masked = self.check_c_level(entry, chip, true, c_args)?;
        let (mut args, mut written) = (self.defaults(), vec![None; self.outputs.len()]);
        for (position, (param, &arg)) in entry.params.iter().zip(c_args).enumerate() {
            match param.bound {
                Bound::Arg(public) => args[public] = arg,
                Bound::Output(public) if masked >> position & 1 == 0 => {
                    written[public] = arg.tensor();
                    if let Some(in_place) = self.outputs[public].in_place {
                        args[in_place] = arg;
                    }
                }
                _ => {}
            }
        }
        let cx = Context {
            chip: None,
            wide: false,
            checks_values: false,
        };
        if written.iter().flatten().all(|tensor| tensor.numel() == 0)
            || self.says_idle(&cx, &args)?
        {
            return Ok(());
        }
        let kept = self.unwritten_slices(chip, &written)?;
        self.compute(
            self.kernel_for(&Device::cpu())?,
            &Serial,
            &args,
            &written,
            &mut [],
        )?;
        for (mut slice, before) in kept {
            slice.copy_from(&before)?;
        }
        Ok(())
    }

    /// Each slice that `chip` does not write, and a copy of it.
    fn unwritten_slices(
        &self,
        chip: Chip,
        written: &[Option<&Tensor>],
    ) -> Result<Vec<(Tensor, Tensor)>> {
        let mut slices = Vec::new();
        for (spec, tensor) in self
            .outputs
            .iter()
            .zip(written)
            .filter(|(spec, _)| !spec.unwritten.is_empty())
        {
            let Some((tensor, &length)) =
                tensor.and_then(|tensor| Some((tensor, tensor.shape().first()?)))
            else {
                continue;
            };
            for index in (0..length).filter(|&index| !spec.is_written(chip, index)) {
                let slice = tensor.narrow(0, index, 1)?;
                let before = slice.to(&Device::cpu())?;
                slices.push((slice, before));
            }
        }
        Ok(slices)
    }
}
