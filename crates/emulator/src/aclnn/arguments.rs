//! Reads the arguments of a first phase out of their descriptors, and checks their memory.

use ascend_ops::DType;

use crate::argument::{Arg, Content, DescriptorKind, Raw, RawValue, View};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::state::State;
use crate::status::{ACLNN_INVALID, Outcome, Refusal};

impl State {
    pub(super) fn read_argument(&self, raw: Raw, written: bool, device: usize) -> Outcome<Arg> {
        let (kind, handle) = match raw.0 {
            RawValue::Descriptor(kind, Handle::NULL) => return Ok(Arg::Null(Some(kind))),
            RawValue::Descriptor(kind, handle) => (kind, handle),
            RawValue::Text(text) => {
                return Ok(text
                    .get()
                    .map_or(Arg::Null(None), |text| Arg::Text(text.into())));
            }
            RawValue::Int(value) => return Ok(Arg::Int(value)),
            RawValue::Float(value) => return Ok(Arg::Float(value)),
            RawValue::Bool(value) => return Ok(Arg::Bool(value)),
        };
        let view = |handle| {
            if let Some(operator) = self
                .descriptor(handle, DescriptorKind::Tensor)?
                .rewritten_by
            {
                let message = format!("{operator} has rewritten this descriptor");
                self.rules
                    .report(Rule::DescriptorRewritten, ACLNN_INVALID, message)?;
            }
            let view = View::new(handle, self.tensor(handle)?, written, &self.rules)?;
            self.check_memory(&view, device).map(|()| view)
        };
        Ok(match &self.descriptor(handle, kind)?.content {
            Content::Tensor(_) => Arg::Tensor(view(handle)?),
            Content::List(elements) if kind == DescriptorKind::ScalarList => {
                self.read_scalars(elements)?
            }
            Content::List(elements) => {
                Arg::Tensors(elements.iter().copied().map(view).collect::<Outcome<_>>()?)
            }
            Content::Scalar(dtype, value) => Arg::Scalar(*dtype, *value),
            Content::Complex(_, parts) => Arg::Complex(*parts),
            Content::Ints(values) => Arg::Ints(values.clone()),
            Content::Floats(values) => Arg::Floats(values.clone()),
            Content::Bools(values) => Arg::Bools(values.clone()),
        })
    }

    /// As a list of the highest kind among them: flags, integers or floats.
    fn read_scalars(&self, elements: &[Handle]) -> Outcome<Arg> {
        let read = |&handle| match self.descriptor(handle, DescriptorKind::Scalar)?.content {
            Content::Scalar(dtype, value) => Ok((dtype, value)),
            Content::Complex(..) => Err(Refusal::not_emulated("a list of complex scalars")),
            _ => unreachable!("a descriptor's kind tells its content"),
        };
        let scalars: Vec<_> = elements.iter().map(read).collect::<Outcome<_>>()?;
        let values = scalars.iter().map(|(_, value)| value);
        Ok(if scalars.iter().any(|(dtype, _)| dtype.is_float()) {
            Arg::Floats(values.map(|value| value.float()).collect())
        } else if scalars.iter().any(|(dtype, _)| *dtype != DType::Bool) {
            Arg::Ints(values.map(|value| value.int() as i64).collect())
        } else {
            Arg::Bools(values.map(|value| value.is_true()).collect())
        })
    }

    /// Checks that a kernel on `device` may touch a view's storage.
    pub fn check_memory(&self, view: &View, device: usize) -> Outcome {
        if view.is_empty() {
            return Ok(());
        }
        let in_aclnn = |refusal: Refusal| refusal.with_status(ACLNN_INVALID);
        let (owner, allocation) = self
            .heap
            .device_allocation(view.data, view.extent_bytes())
            .map_err(in_aclnn)?;
        self.check_peer(device, owner).map_err(in_aclnn)?;
        if view.data.plus(view.storage_bytes) > allocation.end() {
            let message = format!(
                "the storage at {} has {} bytes, and ends past its allocation",
                view.data, view.storage_bytes
            );
            self.rules
                .report(Rule::StorageLength, ACLNN_INVALID, message)?;
        }
        let problem = match view.data {
            start if start == allocation.start => return Ok(()),
            start if start.0 % 32 != 0 => {
                "is not 32-byte aligned; put a slice's start in the offset"
            }
            start if start.0 % 64 != 0 => "is a piece of an allocation, but not 64-byte aligned",
            start if start.plus(self.padded(view.storage_bytes)) > allocation.end() => {
                "is a piece of an allocation that ends before the piece's padding"
            }
            _ => return Ok(()),
        };
        let message = format!("the storage at {} {problem}", view.data);
        self.rules.report(Rule::Alignment, ACLNN_INVALID, message)
    }
}
