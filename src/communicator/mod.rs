//! Collectives on tensors, through HCCL.

/// Queues an HCCL function. It names its buffers for the arguments, after which come the
/// communicator and the stream.
///
/// The caller promises that the arguments reach no further than each buffer's tensor.
macro_rules! hccl {
    ($this:expr, [$($buffer:ident = $tensor:expr),*], $function:ident($($arg:expr),*)) => {
        $this.raw.queue(stringify!($function), [$($tensor),*], |common| {
            let [$($buffer),*] = common.buffers;
            (common.hccl.$function)($($arg,)* common.communicator, common.stream)
        })
    };
}

mod elements;
mod moves;
mod reductions;
mod uneven;

use std::fmt;

use crate::runtime::{RawCommunicator, RootInfo};
use crate::{DType, Device, Error, Result, Tensor};

/// One rank of a group of NPUs that exchange tensors.
///
/// A collective is queued on the rank's [device](Self::device) like an operator: it is ordered with
/// other uses of its tensors, which may be dropped at once. All ranks must make the same calls in the
/// same order, each on a thread of its own, since HCCL may hold a call until the others have made it.
///
/// ```
/// use ascend_ops::sharding::Reduction;
/// use ascend_ops::{Communicator, Tensor};
///
/// let cann = ascend_ops_emulator::Emulator::builder().devices(2).build()?.cann()?; // or Cann::load()?
/// let ranks = Communicator::for_devices(&[cann.device(0)?, cann.device(1)?])?;
/// let threads = ranks.into_iter().map(|own| {
///     std::thread::spawn(move || {
///         let x = Tensor::from_slice(own.device(), &[1.0, own.rank() as f32], &[2])?;
///         own.all_reduce(&x, Reduction::Sum)?.to_vec::<f32>()
///     })
/// });
/// for thread in Vec::from_iter(threads) {
///     assert_eq!(thread.join().unwrap()?, [2.0, 1.0]);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// A collective that refuses its arguments gives [`Error::InvalidCollective`], and queues nothing.
/// The other ranks are not told.
pub struct Communicator {
    raw: RawCommunicator,
    device: Device,
    rank: usize,
    size: usize,
}

impl Communicator {
    /// A rank for each of `devices`, in their order. They are distinct NPUs of one CANN.
    ///
    /// # Errors
    ///
    /// [`Error::NotAnNpu`]; [`Error::InvalidCollective`] if the devices are not such; and
    /// [`Error::MissingSymbol`] if this CANN has no HCCL.
    pub fn for_devices(devices: &[Device]) -> Result<Vec<Self>> {
        let invalid = |reason| Error::collective("Communicator::for_devices", reason);
        let streams = devices.iter().map(Device::require_stream);
        let streams = streams.collect::<Result<Vec<_>>>()?;
        let Some(first) = streams.first() else {
            return Err(invalid("there are no devices".into()));
        };
        for (at, (device, stream)) in devices.iter().zip(&streams).enumerate() {
            if !stream.cann.is(&first.cann) {
                return Err(invalid(format!("{device} belongs to another CANN")));
            }
            if streams[..at].iter().any(|it| it.shares_npu_with(stream)) {
                return Err(invalid(format!("{device} is named twice")));
            }
        }
        let ranks = RawCommunicator::for_streams(&first.cann, &streams)?;
        let own = |(rank, (raw, device)): (usize, (_, &Device))| Self {
            raw,
            device: device.clone(),
            rank,
            size: devices.len(),
        };
        Ok(ranks
            .into_iter()
            .zip(devices)
            .enumerate()
            .map(own)
            .collect())
    }

    /// Joins as `rank` of `size`, which may be in other processes. It waits for all of them, for as
    /// long as `HCCL_CONNECT_TIMEOUT` allows.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCollective`] unless `rank` is below `size`, and [`Error::Acl`] if the others
    /// do not come.
    pub fn join(device: &Device, root: &RootInfo, rank: usize, size: usize) -> Result<Self> {
        let invalid = |reason| Error::collective("Communicator::join", reason);
        let count =
            u32::try_from(size).map_err(|_| invalid(format!("{size} ranks are too many")))?;
        if rank >= size {
            return Err(invalid(format!("there is no rank {rank} among {size}")));
        }
        Ok(Self {
            raw: RawCommunicator::join(device.require_stream()?, root, rank as u32, count)?,
            device: device.clone(),
            rank,
            size,
        })
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The stream that the calls are queued on, and that their results are made on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Queues a point that no rank's stream passes before all have reached it. The host does not wait.
    pub fn barrier(&self) -> Result<()> {
        // SAFETY: it has no buffers.
        unsafe { hccl!(self, [], HcclBarrier()) }
    }

    fn peer(&self, operation: &'static str, rank: usize) -> Result<u32> {
        if rank >= self.size {
            let reason = format!("there is no rank {rank} among {}", self.size);
            return Err(Error::collective(operation, reason));
        }
        Ok(rank as u32)
    }

    /// `x`, or a copy of it that is packed.
    fn input(&self, x: &Tensor) -> Result<Tensor> {
        x.storage_on(&self.device)?;
        match x.packed_range() {
            Some(_) => Ok(x.clone()),
            None => x.to(&self.device),
        }
    }

    /// The shape of one rank's part of `parts`.
    fn part_shape<'a>(&self, operation: &'static str, parts: &'a Tensor) -> Result<&'a [usize]> {
        match parts.shape() {
            [first, rest @ ..] if *first == self.size => Ok(rest),
            shape => {
                let size = self.size;
                let reason =
                    format!("axis 0 must have a part for each of {size} ranks, got {shape:?}");
                Err(Error::collective(operation, reason))
            }
        }
    }

    /// A new tensor, all of which `fill` writes.
    fn output(
        &self,
        dtype: DType,
        shape: &[usize],
        fill: impl FnOnce(&Tensor) -> Result<()>,
    ) -> Result<Tensor> {
        // SAFETY: it is returned only after `fill` has queued its writing.
        let output = unsafe { Tensor::empty(&self.device, dtype, shape) }?;
        // No rank has elements then, and older releases of HCCL may refuse the null addresses.
        if output.numel() > 0 {
            fill(&output)?;
        }
        Ok(output)
    }

    /// Lets `change` write `x`, through a packed copy if it is strided.
    fn in_place(
        &self,
        operation: &'static str,
        x: &mut Tensor,
        change: impl FnOnce(&Tensor) -> Result<()>,
    ) -> Result<()> {
        x.require_writable()?;
        if x.overlaps_itself() {
            let reason = format!("{x:?} repeats elements, and cannot be written");
            return Err(Error::collective(operation, reason));
        }
        let packed = self.input(x)?;
        if x.numel() == 0 {
            return Ok(());
        }
        change(&packed)?;
        match x.packed_range() {
            Some(_) => Ok(()),
            None => x.copy_from(&packed),
        }
    }
}

impl fmt::Debug for Communicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rank, size, device, ..
        } = self;
        write!(f, "Communicator(rank {rank} of {size} on {device})")
    }
}
