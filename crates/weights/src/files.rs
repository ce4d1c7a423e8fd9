//! The tensors of a checkpoint's files, as the engine needs them.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ascend_ops_io::input::{Checkpoint, Mmap, StoredTensor, dtype_bits, map};

use crate::dtype::DType;
use crate::geometry::Region;
use crate::{Error, Result};

pub(crate) struct MappedFile {
    pub path: PathBuf,
    map: Mmap,
}

impl MappedFile {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |error| Error::file(path, error);
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        let map = map(&file, 0..length).map_err(failed)?;
        Ok(Self {
            path: path.to_owned(),
            map,
        })
    }

    pub fn bytes(&self, range: &Range<u64>) -> &[u8] {
        &self.map[range.start as usize..range.end as usize]
    }
}

/// A tensor in a file, or one box of it.
pub(crate) struct StoredBox {
    pub name: String,
    /// Its type, or what it is if it cannot be compared.
    dtype: Result<DType, String>,
    pub region: Region,
    /// Whether its offsets are known. If not, the box starts at the origin.
    pub is_placed: bool,
    /// A row-major box has none.
    pub strides: Option<Vec<u64>>,
    pub bytes: Range<u64>,
}

impl StoredBox {
    /// Everything in one of a checkpoint's files that is or may hold a tensor.
    pub fn list(checkpoint: &Checkpoint, path: &Path) -> Result<Vec<Self>> {
        let contents = checkpoint.read(path).map_err(Error::unreadable)?;
        if let Some((_, what)) = contents.unreadable.iter().find(|(name, _)| name.is_empty()) {
            let problem = format!("it holds only {what}: save a state_dict() of plain tensors");
            return Err(Error::file(path, problem));
        }
        let tensors = contents
            .tensors
            .into_iter()
            .map(|tensor| Self::of(tensor).map_err(|problem| Error::file(path, problem)));
        let objects = contents.unreadable.into_iter().map(|(name, what)| {
            Ok(Self {
                name,
                dtype: Err(what),
                region: Region::whole(&[]),
                is_placed: false,
                strides: None,
                bytes: 0..0,
            })
        });
        tensors.chain(objects).collect()
    }

    fn of(tensor: StoredTensor) -> Result<Self, String> {
        let region = match &tensor.offsets {
            Some(offsets) => Region::new(offsets, &tensor.shape)
                .map_err(|error| format!("the shard of {}: {error}", tensor.name))?,
            None => Region::whole(&tensor.shape),
        };
        // The reader has checked the size of only the types that it knows.
        let dtype = dtype_bits(&tensor.dtype).and_then(|_| tensor.dtype.parse().ok());
        Ok(Self {
            name: tensor.name,
            dtype: dtype.ok_or(tensor.dtype),
            region,
            is_placed: tensor.offsets.is_some(),
            strides: tensor.strides,
            bytes: tensor.bytes,
        })
    }

    pub fn dtype(&self) -> Result<DType, String> {
        let name = &self.name;
        self.dtype.clone().map_err(|what| {
            format!("{name} is {what}, which cannot be compared: list it under ignore")
        })
    }

    /// Moves a box that its file does not place to `start` of a dimension.
    pub fn place(&mut self, dim: usize, start: u64) {
        let length = self.region.lengths()[dim];
        self.region.set_range(dim, start..start + length);
        self.is_placed = true;
    }
}
