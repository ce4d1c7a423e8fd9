//! Putting tensors on a device, as views into larger buffers.

use crate::{DType, Device, Layout, Result, Tensor};

/// Elements behind a tensor that nothing may write.
const GUARD: usize = 64;

/// How a tensor lies in its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Striding {
    Contiguous,
    /// At an offset, with a gap after each row.
    Padded,
    /// With the last two axes swapped.
    Transposed,
    /// In every other element.
    Interleaved,
}

impl Striding {
    fn layout(self, dtype: DType, shape: &[usize]) -> Result<Layout> {
        let rank = shape.len();
        let mut outer = shape.to_vec();
        match self {
            // No frontend makes views that split bytes.
            _ if dtype == DType::Int4 || shape.contains(&0) => Layout::contiguous(shape),
            Self::Padded if rank >= 1 => {
                outer[rank - 1] += 3;
                Layout::new(shape, Layout::contiguous(&outer)?.strides(), 1)
            }
            Self::Transposed if rank >= 2 => {
                outer.swap(rank - 2, rank - 1);
                Layout::contiguous(&outer)?.transpose(rank - 2, rank - 1)
            }
            Self::Interleaved => {
                let doubled: Vec<_> = Layout::contiguous(shape)?
                    .strides()
                    .iter()
                    .map(|stride| 2 * stride)
                    .collect();
                Layout::new(shape, &doubled, 0)
            }
            _ => Layout::contiguous(shape),
        }
    }

    /// A copy of `tensor` on `device`.
    pub fn place(self, tensor: &Tensor, device: &Device) -> Result<Tensor> {
        if self == Self::Contiguous {
            return tensor.to(device);
        }
        let mut view = PoisonedBuffer::new(device, tensor.dtype(), tensor.shape(), self)?.view;
        view.copy_from(tensor)?;
        Ok(view)
    }
}

/// A view into a buffer of values that no kernel gives, so that whatever is not written shows, and
/// whatever is written beside it.
pub(super) struct PoisonedBuffer {
    pub view: Tensor,
    buffer: Tensor,
}

impl PoisonedBuffer {
    pub fn new(device: &Device, dtype: DType, shape: &[usize], striding: Striding) -> Result<Self> {
        let layout = striding.layout(dtype, shape)?;
        let buffer = poison(
            device,
            dtype,
            &[layout.extent().next_multiple_of(2) + GUARD],
        )?;
        Ok(Self {
            view: buffer.as_strided(shape, layout.strides(), layout.offset())?,
            buffer,
        })
    }

    /// Whether anything outside the view was written. It overwrites the view.
    pub fn was_overrun(mut self) -> Result<bool> {
        let dtype = self.view.dtype();
        self.view
            .copy_from(&poison(&Device::cpu(), dtype, self.view.shape())?)?;
        let bytes = self.buffer.to_bytes()?;
        Ok(bytes != vec![poison_byte(dtype); bytes.len()])
    }
}

fn poison(device: &Device, dtype: DType, shape: &[usize]) -> Result<Tensor> {
    let bytes = vec![poison_byte(dtype); dtype.bytes_for(shape.iter().product())];
    Tensor::from_bytes(device, dtype, shape, &bytes)
}

/// NaN, or an integer below the range of a symmetric quantisation.
fn poison_byte(dtype: DType) -> u8 {
    match dtype {
        DType::I8 => 0x80,
        _ if dtype.is_float() => 0xff,
        _ => 0x88,
    }
}
