//! Keeps the values that a safe call has checked from changing before its kernel reads them.

use super::error::Checked;
use super::{Operator, Value};
use crate::{Device, DeviceKind, Result, Tensor};

impl Operator {
    /// Calls `run` with a copy of each NPU tensor whose values are checked. Another thread may hold
    /// the original, and a device kernel trusts its indices. Host kernels check their bounds.
    #[inline]
    pub(super) fn with_private_values<R>(
        &self,
        device: &Device,
        args: &[Value<'_>],
        run: impl FnOnce(&[Value<'_>]) -> Checked<R>,
    ) -> Checked<R> {
        if self.code.values_read.is_empty() || device.kind() != DeviceKind::Npu {
            return run(args);
        }
        let copies = self.copy_values_read(device, args)?;
        let mut args = args.to_vec();
        for (position, copy) in &copies {
            args[*position] = Value::Tensor(copy);
        }
        run(&args)
    }

    fn copy_values_read(
        &self,
        device: &Device,
        args: &[Value<'_>],
    ) -> Result<Vec<(usize, Tensor)>> {
        let read = self
            .code
            .values_read
            .iter()
            .filter(|&&position| !self.args[position].mutated);
        let given = read.filter_map(|&position| Some((position, args.get(position)?.tensor()?)));
        // A tensor on another device stays, to be refused by name.
        given
            .filter(|(_, tensor)| tensor.is_on(device))
            .map(|(position, tensor)| Ok((position, tensor.to(device)?)))
            .collect()
    }
}
