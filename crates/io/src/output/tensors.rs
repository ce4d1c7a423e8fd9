//! Encoding tensors in each format, with the bytes of one in memory at a time.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use ascend_ops_dtype::DType;
use safetensors::tensor::{Metadata, TensorInfo};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::input::{Format, NPY_MAGIC};

/// The key of a safetensors file's metadata that holds [`Contents::record`](crate::input::Contents).
const RECORD_KEY: &str = "ascend_ops";

/// A tensor to be written.
pub struct TensorSource<'a> {
    /// Its name, in the formats that keep one.
    pub name: &'a str,
    /// The type of its elements.
    pub dtype: DType,
    /// The size of each dimension.
    pub shape: &'a [usize],
    /// Fetches its packed little-endian elements, in row-major order.
    pub bytes: Box<dyn Fn() -> io::Result<Vec<u8>> + 'a>,
}

/// Writes a whole file. Only safetensors has a place for the `record`.
pub fn write_tensors(
    out: &mut dyn Write,
    format: Format,
    tensors: &[TensorSource],
    record: Option<String>,
) -> io::Result<()> {
    let mut names = HashSet::new();
    if let Some(TensorSource { name, .. }) =
        tensors.iter().find(|tensor| !names.insert(tensor.name))
    {
        return refuse(format!("two tensors are named `{name}`"));
    }
    match (format, tensors) {
        (Format::Safetensors, _) => write_safetensors(out, tensors, record),
        (Format::Npz, _) => write_npz(out, tensors),
        (Format::Npy, [tensor]) => write_npy(out, tensor),
        (Format::Raw, [tensor]) => out.write_all(&(tensor.bytes)()?),
        (Format::Npy | Format::Raw, _) => refuse(format!(
            "it holds one tensor, and there are {}",
            tensors.len()
        )),
        (Format::Torch, _) => refuse("the format of torch.save is only read; use .safetensors"),
    }
}

fn refuse(problem: impl Into<String>) -> io::Result<()> {
    Err(io::Error::other(problem.into()))
}

/// The `safetensors` crate makes the header. Its own writers need a path, or all of the file in
/// memory.
fn write_safetensors(
    out: &mut dyn Write,
    tensors: &[TensorSource],
    record: Option<String>,
) -> io::Result<()> {
    // The widest come first, so that each starts at a multiple of its width.
    let mut tensors = Vec::from_iter(tensors);
    tensors.sort_by_key(|tensor| Reverse(tensor.dtype.bits()));
    let mut infos = Vec::new();
    let mut start = 0;
    for tensor in &tensors {
        let name = tensor.name;
        if name == "__metadata__" {
            return refuse("safetensors reserves the name `__metadata__`");
        }
        let dtype = tensor.dtype;
        let Some(stored) = dtype.info().safetensors else {
            return refuse(format!(
                "safetensors cannot hold `{name}`, which is {dtype}; write it to a .bin file"
            ));
        };
        let end = start + dtype.bytes_for(tensor.shape.iter().product());
        let info = TensorInfo {
            dtype: serde_json::from_value(stored.into())?,
            shape: tensor.shape.into(),
            data_offsets: (start, end),
        };
        infos.push((name.into(), info));
        start = end;
    }
    let metadata = record.map(|record| HashMap::from([(RECORD_KEY.into(), record)]));
    let header = Metadata::new(metadata, infos).map_err(io::Error::other)?;
    let mut header = serde_json::to_vec(&header)?;
    header.resize(header.len().next_multiple_of(8), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    tensors
        .iter()
        .try_for_each(|tensor| out.write_all(&(tensor.bytes)()?))
}

fn write_npz(out: &mut dyn Write, tensors: &[TensorSource]) -> io::Result<()> {
    // As `numpy.savez` writes them.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for tensor in tensors {
        archive.start_file(format!("{}.npy", tensor.name), options)?;
        write_npy(&mut archive, tensor)?;
    }
    archive.finish()?;
    Ok(())
}

fn write_npy(out: &mut dyn Write, tensor: &TensorSource) -> io::Result<()> {
    let dtype = tensor.dtype;
    if dtype.bits() < 8 {
        return refuse(format!("a .npy file cannot hold {dtype}"));
    }
    let untyped = format!("V{}", dtype.bytes_for(1));
    let code = dtype.info().numpy.unwrap_or(&untyped);
    let sizes = match tensor.shape {
        [only] => format!("{only},"),
        sizes => Vec::from_iter(sizes.iter().map(usize::to_string)).join(", "),
    };
    let text = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = NPY_MAGIC.len() + 4;
    let padded = (before + text.len() + 1).next_multiple_of(64) - before;
    out.write_all(NPY_MAGIC)?;
    out.write_all(&[1, 0])?;
    out.write_all(&(padded as u16).to_le_bytes())?;
    writeln!(out, "{text:0$}", padded - 1)?;
    out.write_all(&(tensor.bytes)()?)
}
