//! A tensor argument whose descriptor has been checked.

use ascend_ops::{DType, Layout, MAX_RANK, Nz, sys};

use super::codes::unknown_dtype;
use super::descriptor::{TensorDesc, element_count};
use crate::device::{Access, Address, Heap};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::rules::Rules;
use crate::status::{ACLNN_INVALID, Outcome, Refusal};

#[derive(Clone)]
pub(crate) struct View {
    pub descriptor: Handle,
    pub dtype: DType,
    pub layout: Layout,
    pub format: i32,
    pub data: Address,
    pub storage_bytes: usize,
    /// The storage's last size, which for a tiled format is the width of a tile.
    pub storage_width: usize,
    /// Whether it is in NZ, and the storage's shape is not that of the tiles of a weight like it.
    pub has_other_tiles: bool,
    /// Whether the function takes the storage as tiles, and so touches all of it.
    pub holds_tiles: bool,
    pub written: bool,
}

impl View {
    #[inline(always)]
    pub fn new(
        descriptor: Handle,
        tensor: &TensorDesc,
        written: bool,
        rules: &Rules,
    ) -> Outcome<Self> {
        let TensorDesc {
            shape,
            strides,
            storage,
            offset,
            format,
            data,
            ..
        } = tensor;
        let dtype = DType::from_acl(tensor.dtype).ok_or_else(|| unknown_dtype(tensor.dtype))?;
        if shape.len() > MAX_RANK {
            return Err(Refusal::invalid(format!(
                "the rank is {}, over {MAX_RANK}",
                shape.len()
            )));
        }
        let describe = |problem: &str| {
            let view = format!("{dtype} {shape:?} with strides {strides:?} at offset {offset}");
            format!("{view} in storage {storage:?} {problem}")
        };
        let bad = |rule, problem: &str| Refusal::misuse(rule, ACLNN_INVALID, describe(problem));
        // Nothing reads the storage of an empty view, whose length ggml works out to be negative.
        let storage = if shape.contains(&0) { shape } else { storage };
        let mut numbers = shape.iter().chain(storage).chain([offset]);
        if numbers.any(|value| *value < 0) {
            return Err(bad(Rule::BadLayout, "has a negative number"));
        }
        if dtype == DType::Int4 && offset % 2 == 1 {
            return Err(bad(Rule::BadLayout, "starts inside a byte"));
        }
        let mut sizes = [0; MAX_RANK];
        let mut steps = [0; MAX_RANK];
        let rank = shape.len();
        for axis in 0..rank {
            sizes[axis] = shape[axis] as usize;
            steps[axis] = match usize::try_from(strides[axis]) {
                Ok(step) => step,
                Err(_) if sizes[axis] <= 1 => 0,
                Err(_) => return Err(Refusal::not_emulated("a negative stride")),
            };
        }
        let layout = Layout::new(&sizes[..rank], &steps[..rank], *offset as usize)
            .map_err(|_| bad(Rule::OutOfBounds, "overflows"))?;
        // With no storage dimensions, CANN takes the view's.
        let storage = if storage.is_empty() { shape } else { storage };
        let capacity = element_count(storage);
        if layout.extent() > capacity {
            // CANN adds the offset to the address, and for most views never reads the length.
            let rule = if layout.extent() - layout.offset() <= capacity {
                Rule::StorageLength
            } else {
                Rule::OutOfBounds
            };
            rules.report(rule, ACLNN_INVALID, describe("reaches past its storage"))?;
        }
        Ok(Self {
            descriptor,
            dtype,
            layout,
            format: *format,
            data: *data,
            storage_bytes: dtype.bytes_for(capacity),
            storage_width: storage.last().map_or(1, |size| *size as usize),
            has_other_tiles: *format == sys::ACL_FORMAT_FRACTAL_NZ
                && Nz::of(dtype, &layout).is_ok_and(|nz| nz.has_other_tiles(&tensor.storage)),
            holds_tiles: false,
            written,
        })
    }

    /// Makes the storage `numel` elements in tiles, whatever the descriptor has said.
    pub fn hold_tiles(&mut self, numel: usize) -> Outcome {
        if self.layout.offset() != 0 {
            return Err(Refusal::not_emulated("an offset into tiles"));
        }
        self.storage_bytes = self.dtype.bytes_for(1).saturating_mul(numel);
        self.holds_tiles = true;
        Ok(())
    }

    /// Refuses a storage that has another number of elements than one of this shape.
    pub fn expect_storage(&self, dims: &[i64]) -> Outcome {
        let wanted = element_count(dims);
        let given = self.storage_bytes / self.dtype.bytes_for(1);
        if given == wanted {
            return Ok(());
        }
        let shape = self.shape();
        Err(Refusal::invalid(format!(
            "the tiles of {shape:?} need a storage of {dims:?}, got one of {given} elements"
        )))
    }

    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    pub fn is_empty(&self) -> bool {
        self.layout.numel() == 0
    }

    /// The bytes from `data` to the end of the last element.
    pub fn extent_bytes(&self) -> usize {
        if self.holds_tiles {
            self.storage_bytes
        } else {
            self.dtype.bytes_for(self.layout.extent())
        }
    }

    /// Whether the last two axes are those of a transposed matrix.
    pub fn is_transposed(&self) -> bool {
        matches!(self.layout.strides(), [.., 1, columns] if *columns > 1)
    }

    /// The bytes from the first element to the last, gaps included.
    pub fn span(&self) -> Access {
        let skipped = self.dtype.bytes_for(self.layout.offset());
        let start = self.data.plus(skipped);
        let len = self.extent_bytes().saturating_sub(skipped);
        if self.written {
            Access::write(start, len)
        } else {
            Access::read(start, len)
        }
    }

    pub fn access(&self) -> Access {
        if self.layout.is_contiguous() || self.holds_tiles {
            self.span()
        } else {
            self.span().only(self.layout, self.dtype.bits())
        }
    }

    /// Where the host holds the storage, and its length up to the last element.
    pub fn locate(&self, heap: &mut Heap) -> Outcome<(*mut u8, usize)> {
        if self.is_empty() {
            return Ok((std::ptr::dangling_mut(), 0));
        }
        let span = self.span();
        let first = heap.pointer(span.start, span.len())?;
        Ok((
            first.wrapping_sub(span.start.0 - self.data.0),
            self.extent_bytes(),
        ))
    }
}
