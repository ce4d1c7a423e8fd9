//! The elements of a stored tensor, packed, little-endian and in row-major order.

use std::cell::OnceCell;
use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::os::unix::fs::FileExt;

use memmap2::{Mmap, MmapOptions};

use super::{StoredTensor, reorder};

/// A view that repeats its elements may be this much larger than its file.
const MAX_EXPANSION: u64 = 1 << 30;

/// An open tensor, whose elements are read as they are needed.
pub struct TensorData {
    file: File,
    tensor: StoredTensor,
    /// A compressed or strided tensor is rewritten to a temporary file when it is first read. This
    /// is that file, and where the elements start in it.
    rewritten: OnceCell<(File, u64)>,
}

impl TensorData {
    /// The elements of a `tensor` that was listed in `file`.
    pub fn new(file: File, tensor: &StoredTensor) -> Self {
        Self {
            file,
            tensor: tensor.clone(),
            rewritten: OnceCell::new(),
        }
    }

    /// Fills `bytes` with whole elements, from the byte `offset` on.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let (file, start) = self.row_major()?;
        file.read_exact_at(bytes, start + offset)?;
        self.swap(bytes);
        Ok(())
    }

    /// All the elements, mapped as by [`map`].
    pub fn map(&self) -> io::Result<impl Deref<Target = [u8]> + use<>> {
        let (file, start) = self.row_major()?;
        let mapped = map(file, start..start + self.tensor.packed_bytes())?;
        if self.tensor.swapped_bytes.is_none() {
            return Ok(mapped);
        }
        let mut swapped = MmapOptions::new().len(mapped.len()).map_anon()?;
        swapped.copy_from_slice(&mapped);
        self.swap(&mut swapped);
        swapped.make_read_only()
    }

    fn swap(&self, bytes: &mut [u8]) {
        if let Some(width) = self.tensor.swapped_bytes {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
    }

    /// A file with the elements in row-major order, and where they start in it.
    fn row_major(&self) -> io::Result<(&File, u64)> {
        let tensor = &self.tensor;
        if tensor.packed_bytes() == 0 {
            return Ok((&self.file, 0));
        }
        if tensor.strides.is_none() && tensor.deflated.is_none() {
            return Ok((&self.file, tensor.bytes.start));
        }
        let (file, start) = match self.rewritten.get() {
            Some(rewritten) => rewritten,
            None => {
                let rewritten = self.rewrite()?;
                self.rewritten.get_or_init(|| rewritten)
            }
        };
        Ok((file, *start))
    }

    fn rewrite(&self) -> io::Result<(File, u64)> {
        let tensor = &self.tensor;
        let source = match tensor.deflated {
            Some(member) => member.inflate(&self.file)?,
            None => self.file.try_clone()?,
        };
        let Some(strides) = &tensor.strides else {
            return Ok((source, tensor.bytes.start));
        };
        if tensor.packed_bytes() > source.metadata()?.len() + MAX_EXPANSION {
            return Err(io::Error::other(format!(
                "its view {} repeats its elements past the limit of 1 GiB",
                tensor.describe()
            )));
        }
        let [shape, strides] = [&tensor.shape, strides]
            .map(|numbers| Vec::from_iter(numbers.iter().map(|&number| number as usize)));
        let width = tensor.element_bytes();
        let file = reorder::to_row_major(&source, tensor.bytes.start, &shape, &strides, width)?;
        Ok((file, 0))
    }
}

/// Maps a part of a file, which nothing may truncate or rewrite in place while the map lives.
pub fn map(file: &File, bytes: Range<u64>) -> io::Result<Mmap> {
    // Touching a page past the end would raise SIGBUS.
    if file.metadata()?.len() < bytes.end {
        return Err(io::Error::other("it has shrunk since it was opened"));
    }
    let length = (bytes.end - bytes.start) as usize;
    // SAFETY: the range lies within the file, and is only read, as bytes. That the file stays as
    // it is meanwhile is the user's promise, as with every reader that maps, and the manual says so.
    unsafe { MmapOptions::new().offset(bytes.start).len(length).map(file) }
}
