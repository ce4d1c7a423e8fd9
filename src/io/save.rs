//! Saving tensors.

use std::io;
use std::path::Path;

use ascend_ops_io::input::Format;
use ascend_ops_io::output::{Staged, TensorSource, commit, write_tensors};

use crate::{Error, Result, Tensor};

/// Writes named tensors, from any device, in the format that the extension of `path` names.
///
/// A `.safetensors` or `.npz` file holds any number. A `.npy` or raw `.bin` file holds one, and
/// not its name. The file appears only when it is complete, and the host holds a copy of one tensor
/// at a time.
///
/// # Errors
///
/// [`Error::Write`], if the format cannot hold these tensors or the file cannot be written. What
/// was at `path` is then untouched.
pub fn save(path: impl AsRef<Path>, tensors: &[(&str, &Tensor)]) -> Result<()> {
    let path = path.as_ref();
    let failed = |problem| Error::Write {
        path: path.into(),
        problem,
    };
    let format = Format::by_name(path)
        .ok_or_else(|| failed("name a .safetensors, .npz, .npy or .bin file".into()))?;
    let tensors: Vec<_> = tensors.iter().map(source).collect();
    Staged::write(path, |out| write_tensors(out, format, &tensors, None))
        .and_then(|staged| commit([staged]))
        .map_err(|error| failed(error.problem))
}

fn source<'a>(&(name, tensor): &(&'a str, &'a Tensor)) -> TensorSource<'a> {
    TensorSource {
        name,
        dtype: tensor.dtype().into(),
        shape: tensor.shape(),
        bytes: Box::new(|| tensor.to_bytes().map_err(io::Error::other)),
    }
}
