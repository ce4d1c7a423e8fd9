//! The tensors whose values a graph gets anew for each replay.
//!
//! To operators they are read-only. That holds because their values change only while the graph has
//! the one reference to each, and no work but the graph's own can use them.

use std::sync::Arc;

use super::Storage;
use super::fallible::zeroed;
use super::read_only::ReadOnlyValues;
use crate::runtime::{DeviceMemory, Loan, Stream};
use crate::{Device, Layout, Result, Tensor};

/// Each input starts at a multiple of this, and is followed by as much padding or more.
const ALIGNMENT: usize = 64;

/// They lie in one block, so that one copy uploads them all.
pub(crate) struct GraphInputs {
    stream: Arc<Stream>,
    block: Arc<Storage>,
    /// What the block is to hold.
    bytes: Vec<u8>,
    tensors: Vec<Tensor>,
}

impl GraphInputs {
    /// `values` are on the host. The device gets none before the first replay.
    pub(crate) fn new(device: &Device, values: &[&Tensor]) -> Result<Self> {
        let stream = device.require_stream()?;
        let len_of = |tensor: &Tensor| tensor.dtype.bytes_for(tensor.numel());
        let room_for = |tensor: &Tensor| (len_of(tensor) + ALIGNMENT).next_multiple_of(ALIGNMENT);
        let total = (values.iter()).fold(0, |sum: usize, it| sum.saturating_add(room_for(it)));
        let (memory, mut base) = DeviceMemory::allocate(stream, total)?;
        let block = Arc::new(Storage::on_npu(base, total, memory));
        let mut tensors = Vec::new();
        for value in values {
            let memory = DeviceMemory::input_in(stream, &block);
            let storage = Arc::new(Storage::on_npu(base, len_of(value), memory));
            let layout = Layout::contiguous(value.shape())?;
            tensors.push(Tensor::new(Some(storage), value.dtype, layout)?);
            base = base.wrapping_add(room_for(value));
        }
        let mut inputs = Self {
            stream: stream.clone(),
            block,
            bytes: zeroed(total)?,
            tensors,
        };
        inputs.set(values)?;
        Ok(inputs)
    }

    pub(crate) fn block(&self) -> &Arc<Storage> {
        &self.block
    }

    pub(crate) fn tensors(&self) -> &[Tensor] {
        &self.tensors
    }

    pub(crate) fn has(&self, storage: &Arc<Storage>) -> bool {
        let mut own = self.tensors.iter().filter_map(Tensor::storage);
        own.any(|own| Arc::ptr_eq(own, storage))
    }

    /// The first input that somebody else still has.
    pub(crate) fn first_shared(&mut self) -> Option<usize> {
        (self.tensors.iter_mut()).position(|tensor| tensor.unshared_storage().is_none())
    }

    /// Changes the values that checks read. The device gets them with [`upload`](Self::upload).
    pub(crate) fn set(&mut self, values: &[&Tensor]) -> Result<()> {
        for (index, (tensor, value)) in self.tensors.iter_mut().zip(values).enumerate() {
            let bytes = value.to_bytes()?;
            let storage = tensor.unshared_storage();
            let storage = storage.expect("a capture that lets an input out is refused");
            let start = storage.base.addr() - self.block.base.addr();
            self.bytes[start..start + storage.len].copy_from_slice(&bytes);
            storage.read_only = Some(ReadOnlyValues::new(Some(bytes), Some(index)));
        }
        Ok(())
    }

    pub(crate) fn upload(&self) -> Result<()> {
        self.stream.queue_upload(&self.block, &self.bytes)
    }
}

/// A tensor of a captured call, in a form that holds neither an input nor a temporary of the graph.
pub(crate) enum CapturedTensor {
    Tensor(Tensor),
    /// Which input, and the view of it, less the storage.
    Input(usize, Tensor),
}

impl CapturedTensor {
    /// During the capture. The result describes the tensor, and does not order work on it.
    pub(crate) fn of(tensor: &Tensor) -> Result<Self> {
        if let Some(index) = tensor
            .read_only_values()
            .and_then(|values| values.graph_input)
        {
            tensor.refuse_foreign_input()?;
            return Ok(Self::Input(index, tensor.with_storage(None)));
        }
        let is_temporary =
            |storage: &&Arc<Storage>| storage.is_being_captured() && storage.read_only.is_none();
        let Some((storage, home)) = tensor.storage().filter(is_temporary).zip(tensor.home()) else {
            return Ok(Self::Tensor(tensor.clone()));
        };
        let memory = DeviceMemory::lent(home, Loan::Unowned);
        let alias = Arc::new(Storage::on_npu(storage.base, storage.len, memory));
        Ok(Self::Tensor(tensor.with_storage(Some(alias))))
    }

    pub(crate) fn tensor(&self, inputs: &GraphInputs) -> Tensor {
        match self {
            Self::Tensor(tensor) => tensor.clone(),
            Self::Input(index, view) => view.with_storage(inputs.tensors[*index].storage.clone()),
        }
    }
}

impl Tensor {
    pub(crate) fn is_graph_input(&self) -> bool {
        self.read_only_values()
            .is_some_and(|values| values.graph_input.is_some())
    }

    pub(super) fn refuse_foreign_input(&self) -> Result<()> {
        (self.storage.as_ref()).map_or(Ok(()), |storage| storage.refuse_foreign_input())
    }

    /// `storage` has the address and the length of this view's own, or is put back before any use.
    fn with_storage(&self, storage: Option<Arc<Storage>>) -> Self {
        Self {
            storage,
            ..self.clone()
        }
    }

    fn unshared_storage(&mut self) -> Option<&mut Storage> {
        self.storage.as_mut().and_then(Arc::get_mut)
    }
}
