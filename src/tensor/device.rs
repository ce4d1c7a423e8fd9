//! Where tensors live and operators run.

use std::fmt;
use std::sync::Arc;

use ascend_ops_kernels::Rayon;

use crate::op::Composition;
use crate::runtime::Stream;
use crate::runtime::platform::Platform;
use crate::{Chip, DType, Error, Parallel, Result, Tensor};

/// What a [`Device`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// Plain scalar code in `f64`: the golden.
    Reference,
    /// The tuned CPU kernels.
    Cpu,
    /// Nothing: tensors have a dtype and a layout, but no data.
    Meta,
    /// aclnn operators, on a stream.
    Npu,
}

/// Which memory a tensor lies in, as one word, since every call compares it for each tensor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MemorySpace(usize);

impl MemorySpace {
    pub(super) const NONE: Self = Self(0);
    pub(super) const HOST: Self = Self(1);

    /// An NPU is known by its address, which is its own while any of its streams lives.
    #[inline]
    pub(super) fn of(stream: &Stream) -> Self {
        Self(Arc::as_ptr(&stream.npu).addr())
    }
}

/// Makes the tensors of a [`Device`], outputs and workspaces included, in place of this library.
///
/// # Safety
///
/// A tensor that it returns must share no memory with any other that is in use.
pub unsafe trait Allocator: Send + Sync {
    /// A contiguous tensor on the device, whose elements may have any value. Failures of its own
    /// go in [`Error::Allocator`](crate::Error::Allocator).
    fn allocate(&self, dtype: DType, shape: &[usize]) -> Result<Tensor>;

    /// Scratch memory for one launch, which no caller ever sees.
    fn allocate_workspace(&self, bytes: usize) -> Result<Tensor> {
        self.allocate(DType::U8, &[bytes])
    }
}

/// Where tensors live and operators run. Clones are cheap, and share the stream.
///
/// The `reference` and `cpu` devices share host memory, so each takes the other's tensors. So do
/// the streams of one NPU.
///
/// ```
/// use ascend_ops::{Device, Tensor};
///
/// let npu = ascend_ops_emulator::open_device("emulator")?; // or Device::npu(0)?
/// let x = Tensor::from_slice(&npu, &[1.0f32, 4.0], &[2])?;
/// let roots = x.sqrt()?; // queued
/// assert_eq!(roots.to(&Device::cpu())?.to_vec::<f32>()?, [1.0, 2.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Device {
    kind: DeviceKind,
    composition: Composition,
    pub(super) space: MemorySpace,
    stream: Option<Arc<Stream>>,
    parallel: Option<Arc<dyn Parallel>>,
    allocator: Option<Arc<dyn Allocator>>,
}

impl Device {
    const fn of_kind(kind: DeviceKind) -> Self {
        Self {
            kind,
            composition: Composition::Missing,
            space: match kind {
                DeviceKind::Meta => MemorySpace::NONE,
                _ => MemorySpace::HOST,
            },
            stream: None,
            parallel: None,
            allocator: None,
        }
    }

    pub(crate) fn on_stream(stream: Arc<Stream>) -> Self {
        Self {
            space: MemorySpace::of(&stream),
            composition: stream.npu.composition,
            stream: Some(stream),
            ..Self::of_kind(DeviceKind::Npu)
        }
    }

    /// The scalar `f64` reference, which everything else is compared with.
    pub const fn reference() -> Self {
        Self::of_kind(DeviceKind::Reference)
    }

    /// The tuned CPU kernels.
    pub const fn cpu() -> Self {
        Self::of_kind(DeviceKind::Cpu)
    }

    /// The device whose tensors have no data.
    pub const fn meta() -> Self {
        Self::of_kind(DeviceKind::Meta)
    }

    /// Runs CPU kernels on `parallel`, not on rayon's current pool.
    #[must_use]
    pub fn with_parallel(mut self, parallel: Arc<dyn Parallel>) -> Self {
        self.parallel = Some(parallel);
        self
    }

    /// Takes new tensors and workspaces from `allocator`.
    #[must_use]
    pub fn with_allocator(mut self, allocator: Arc<dyn Allocator>) -> Self {
        self.allocator = Some(allocator);
        self
    }

    /// Sets when an NPU builds operators from core operators. The default comes from the variable
    /// `ASCEND_OPS_COMPOSE`.
    #[must_use]
    pub fn with_composition(mut self, composition: Composition) -> Self {
        self.composition = composition;
        self
    }

    #[inline]
    pub(crate) fn composition(&self) -> Composition {
        self.composition
    }

    /// What this device runs.
    #[inline]
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The chip family of an NPU.
    #[inline]
    pub fn chip(&self) -> Option<Chip> {
        self.platform().map(|platform| platform.chip)
    }

    #[inline]
    pub(crate) fn platform(&self) -> Option<Platform> {
        self.stream().map(|stream| stream.npu.platform)
    }

    /// The threads that CPU kernels run on.
    pub fn parallel(&self) -> &dyn Parallel {
        self.parallel.as_deref().unwrap_or(&Rayon)
    }

    /// Waits for the work queued on this device's stream, and reports its faults, as well as any
    /// failure to release something that was dropped. On the host there is nothing to wait for.
    ///
    /// # Errors
    ///
    /// [`Error::Acl`] for such a fault or failure, and [`Error::NotCapturable`] inside the closure
    /// of a [`Graph`](crate::Graph).
    pub fn synchronize(&self) -> Result<()> {
        self.stream().map_or(Ok(()), |stream| stream.synchronize())
    }

    #[inline]
    pub(crate) fn stream(&self) -> Option<&Arc<Stream>> {
        self.stream.as_ref()
    }

    #[inline]
    pub(crate) fn require_stream(&self) -> Result<&Arc<Stream>> {
        self.stream().ok_or_else(|| Error::NotAnNpu {
            device: self.to_string(),
        })
    }

    /// The error for something that is on `actual` instead of here.
    #[cold]
    pub(crate) fn misplaced(&self, what: &'static str, actual: &Device) -> Error {
        let expected = self.to_string();
        let mut actual = actual.to_string();
        if actual == expected {
            actual += " of another CANN";
        }
        Error::WrongDevice {
            what,
            expected,
            actual,
        }
    }

    #[inline]
    pub(crate) fn allocator(&self) -> Option<&dyn Allocator> {
        self.allocator.as_deref()
    }
}

impl Stream {
    pub(crate) fn device(self: &Arc<Self>) -> Device {
        Device::on_stream(self.clone())
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.kind {
            DeviceKind::Reference => "reference",
            DeviceKind::Cpu => "cpu",
            DeviceKind::Meta => "meta",
            DeviceKind::Npu => return f.pad(&format!("npu:{}", self.index().unwrap_or_default())),
        })
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
