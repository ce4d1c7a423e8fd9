//! Which format a file has.

use std::path::Path;

use super::{
    Contents, Problem, ReadError, Section, StoredTensor, file_name, npy, npz, read_with, require,
    safetensors, torch,
};

/// The format of one file of tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.safetensors`.
    Safetensors,
    /// NumPy's file of one array.
    Npy,
    /// NumPy's archive of arrays.
    Npz,
    /// What `torch.save` writes.
    Torch,
    /// The elements alone. It is listed as a vector of bytes.
    Raw,
}

impl Format {
    /// By the extension alone, in any case.
    pub fn by_name(path: &Path) -> Option<Self> {
        let name = file_name(path).to_ascii_lowercase();
        match name.rsplit_once('.')?.1 {
            "safetensors" => Some(Self::Safetensors),
            "npy" => Some(Self::Npy),
            "npz" => Some(Self::Npz),
            "pt" | "pth" => Some(Self::Torch),
            "bin" => Some(Self::Raw),
            _ => None,
        }
    }

    /// By the extension, but for `.bin`, which other formats go by too.
    pub fn of(path: &Path) -> Result<Self, ReadError> {
        match Self::by_name(path) {
            Some(Self::Raw) => read_with(path, Self::of_bin),
            Some(format) => Ok(format),
            None => Err(ReadError::new(
                path,
                "expected a .safetensors, .npy, .npz, .pt, .pth or .bin file, or a folder of them",
            )),
        }
    }

    fn of_bin(file: &Section) -> Result<Self, Problem> {
        let head = file.head(32)?;
        require!(
            !head.starts_with(b"version https://git-lfs"),
            "it is a Git LFS pointer, not the tensor"
        );
        Ok(if head.starts_with(npy::MAGIC) {
            Self::Npy
        } else if torch::is_saved(file)? {
            Self::Torch
        } else {
            Self::Raw
        })
    }

    /// Lists a file of this format. No pickled code is run.
    pub fn list(self, path: &Path) -> Result<Contents, ReadError> {
        read_with(path, |file| match self {
            Self::Safetensors => safetensors::read(file),
            Self::Npy => npy::read(file).map(Contents::from),
            Self::Npz => npz::read(file),
            Self::Torch => torch::read(file),
            Self::Raw => Ok(Contents::from(StoredTensor {
                dtype: "U8".into(),
                shape: vec![file.length],
                bytes: 0..file.length,
                ..StoredTensor::default()
            })),
        })
    }
}
