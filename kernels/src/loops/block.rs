//! Reading and writing a tensor in packed blocks of another dtype. Elements that already lie as a
//! block are used where they are.

use std::ops::Range;

use bytemuck::Pod;

use super::DType;
use super::elements::{Elements, Tile};
use crate::Level;
use crate::error::Result;
use crate::scratch::Scratch;
use crate::simd::convert::convert;
use crate::slices::{Floats, FloatsMut};

/// Aligned bytes as elements. No bytes at all need not be aligned.
pub(super) fn typed<T: Pod>(bytes: &[u8]) -> &[T] {
    if bytes.is_empty() {
        &[]
    } else {
        bytemuck::cast_slice(bytes)
    }
}

/// See [`typed`].
pub(super) fn typed_mut<T: Pod>(bytes: &mut [u8]) -> &mut [T] {
    if bytes.is_empty() {
        &mut []
    } else {
        bytemuck::cast_slice_mut(bytes)
    }
}

/// Aligned bytes of f16, bf16 or f32 as elements.
pub(super) fn floats(dtype: DType, bytes: &[u8]) -> Floats<'_> {
    match dtype {
        DType::F16 => Floats::F16(typed(bytes)),
        DType::BF16 => Floats::BF16(typed(bytes)),
        _ => Floats::F32(typed(bytes)),
    }
}

/// See [`floats`].
pub(super) fn floats_mut(dtype: DType, bytes: &mut [u8]) -> FloatsMut<'_> {
    match dtype {
        DType::F16 => FloatsMut::F16(typed_mut(bytes)),
        DType::BF16 => FloatsMut::BF16(typed_mut(bytes)),
        _ => FloatsMut::F32(typed_mut(bytes)),
    }
}

/// Working memory that is taken when it is first needed.
#[derive(Default)]
pub(super) struct Buffer(Option<Scratch<u8>>);

impl Buffer {
    /// Room for `len` elements. It keeps its values unless it has to grow.
    #[inline]
    pub(super) fn hold(&mut self, dtype: DType, len: usize) -> Result<&mut [u8]> {
        let bytes = len.saturating_mul(dtype.bytes_for(1));
        if self.0.as_ref().is_none_or(|scratch| scratch.len() < bytes) {
            self.grow(bytes)?;
        }
        Ok(&mut self.0.as_deref_mut().unwrap_or_default()[..bytes])
    }

    #[cold]
    fn grow(&mut self, bytes: usize) -> Result {
        self.0 = Some(Scratch::new(bytes)?);
        Ok(())
    }
}

/// The buffers through which one tensor's blocks pass.
pub(super) struct Blocks {
    level: Level,
    dtype: DType,
    converted: Buffer,
    /// In the tensor's own dtype.
    raw: Buffer,
}

impl Blocks {
    pub(super) fn new(level: Level, dtype: DType) -> Self {
        Self {
            level,
            dtype,
            converted: Buffer::default(),
            raw: Buffer::default(),
        }
    }

    pub(super) fn read<'a>(
        &'a mut self,
        from: &'a dyn Elements,
        range: Range<usize>,
    ) -> Result<&'a [u8]> {
        if from.dtype() == self.dtype
            && let Some(block) = from.contiguous(&range)
        {
            return Ok(block);
        }
        self.read_copy(from, range)
    }

    /// [`read`](Self::read), for a tensor that is then written.
    pub(super) fn read_copy(&mut self, from: &dyn Elements, range: Range<usize>) -> Result<&[u8]> {
        let block = self.converted.hold(self.dtype, range.len())?;
        load(self.level, from, range, &mut self.raw, self.dtype, block)?;
        Ok(block)
    }

    /// [`read`](Self::read) into `block`.
    pub(super) fn read_into(
        &mut self,
        from: &dyn Elements,
        range: Range<usize>,
        block: &mut [u8],
    ) -> Result {
        load(self.level, from, range, &mut self.raw, self.dtype, block)
    }

    /// Where to put the elements in `range`, before [`close`](Self::close).
    pub(super) fn open<'a>(
        &'a mut self,
        to: &'a mut Tile,
        range: &Range<usize>,
    ) -> Result<&'a mut [u8]> {
        if to.dtype() == self.dtype
            && let Some(block) = to.contiguous_mut(range)
        {
            return Ok(block);
        }
        self.converted.hold(self.dtype, range.len())
    }

    /// [`open`](Self::open), with the values that the elements have.
    pub(super) fn open_filled<'a>(
        &'a mut self,
        to: &'a mut Tile,
        range: &Range<usize>,
    ) -> Result<&'a mut [u8]> {
        if to.dtype() != self.dtype || to.contiguous(range).is_none() {
            self.read_copy(to, range.clone())?;
        }
        self.open(to, range)
    }

    /// Stores what was put into the open block.
    pub(super) fn close(&mut self, to: &mut Tile, range: Range<usize>) -> Result {
        let dtype = to.dtype();
        let len = range.len();
        match to.contiguous_mut(&range) {
            Some(_) if dtype == self.dtype => {}
            Some(out) => convert(
                self.level,
                self.dtype,
                self.converted.hold(self.dtype, len)?,
                dtype,
                out,
            ),
            None if dtype == self.dtype => to.scatter(range, self.converted.hold(dtype, len)?),
            None => {
                let raw = self.raw.hold(dtype, len)?;
                convert(
                    self.level,
                    self.dtype,
                    self.converted.hold(self.dtype, len)?,
                    dtype,
                    raw,
                );
                to.scatter(range, raw);
            }
        }
        Ok(())
    }
}

fn load(
    level: Level,
    from: &dyn Elements,
    range: Range<usize>,
    raw: &mut Buffer,
    dtype: DType,
    block: &mut [u8],
) -> Result {
    match from.contiguous(&range) {
        Some(values) => convert(level, from.dtype(), values, dtype, block),
        None if from.dtype() == dtype => from.gather(range, block),
        None => {
            let values = raw.hold(from.dtype(), range.len())?;
            from.gather(range, values);
            convert(level, from.dtype(), values, dtype, block);
        }
    }
    Ok(())
}
