//! Calls on torch_npu's tensors: its device, its current stream, and its order of work.

mod allocator;
mod bridge;
mod guard;
mod pending;
mod queue;
mod settings;
mod torch_npu;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ascend_ops::runtime::Cann;
use ascend_ops::{Device, sys};

pub(crate) use allocator::Scratch;
pub(crate) use torch_npu::TorchNpu;

use self::guard::DeviceGuard;
use self::queue::TaskQueue;
use crate::abi::TorchDevice;
use crate::error::Result;
use crate::memory::TorchAllocator;

/// An NPU's index, and the address of one of its streams.
type StreamKey = (i32, usize);

thread_local! {
    /// torch_npu's streams are few, and last as long as the process.
    static DEVICES: RefCell<Vec<(StreamKey, Rc<Device>)>> = const { RefCell::new(Vec::new()) };
}

/// An NPU's current stream. While this lives, that NPU is the thread's current one.
///
/// Work given to `device` runs after all that torch_npu has been given, and before all that follows,
/// in torch's deterministic mode and within the stream's core limits.
pub(crate) struct CurrentStream {
    pub(crate) torch_npu: &'static TorchNpu,
    pub(crate) device: Rc<Device>,
    _guard: Option<DeviceGuard>,
}

impl CurrentStream {
    #[inline]
    pub(crate) fn on(place: TorchDevice) -> Result<Self> {
        let torch_npu = TorchNpu::find()?;
        let index = place.1;
        let guard = torch_npu.devices.make_current(index)?;
        let stream = torch_npu.prepare_to_launch(index)?;
        let key = (index, stream.addr());
        let device = DEVICES.with_borrow_mut(|devices| -> Result<_> {
            if let Some((_, device)) = devices.iter().find(|(known, _)| *known == key) {
                return Ok(device.clone());
            }
            // SAFETY: the stream's NPU is current.
            let device = Rc::new(unsafe { open(torch_npu, place, stream) }?);
            devices.push((key, device.clone()));
            Ok(device)
        })?;
        Ok(Self {
            torch_npu,
            device,
            _guard: guard,
        })
    }
}

/// # Safety
///
/// `stream` is one of torch_npu's, on the thread's current NPU.
#[cold]
unsafe fn open(
    torch_npu: &'static TorchNpu,
    place: TorchDevice,
    stream: sys::aclrtStream,
) -> Result<Device> {
    let cann = Cann::load()?;
    // SAFETY: the stream is one of torch_npu's, so it is live and belongs to the thread's current
    // context, and torch_npu keeps both for as long as the process runs.
    let device = unsafe {
        match TaskQueue::of(torch_npu, place.1, stream) {
            Some(queue) => cann.device_from_queued_stream(stream, Arc::new(queue)),
            // Then asking for the stream has drained the queue.
            None => cann.device_from_raw_stream(stream),
        }
    }?;
    let allocator = TorchAllocator {
        device: device.clone(),
        place,
        npu: Some(torch_npu),
    };
    Ok(device.with_allocator(Arc::new(allocator)))
}
