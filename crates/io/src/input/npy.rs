//! The header of a `.npy` file.
//!
//! The `npyz` crate refuses `f1`, which is how the ml_dtypes package saves f8e5m2.

use std::io::{ErrorKind, Read};

use ascend_ops_dtype::{Class, Info};
use serde::Deserialize;

use super::{MAX_DIMS, Problem, Section, StoredTensor, dtype, element_count, reorder, require};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// Stands for the dtype of an array whose header is not understood.
pub(super) const STRUCTURED: &str = "a structured array";

/// NumPy itself refuses headers above 10,000 bytes.
const MAX_HEADER_BYTES: u32 = 1 << 16;

pub(super) fn read(file: &Section) -> Result<StoredTensor, Problem> {
    let (text, offset) = read_header(*file)?;
    let Some(header) = Header::parse(&text) else {
        let text = text.trim();
        return Err(format!("its header is not that of a plain array: {text:.200}").into());
    };
    header.numbers(offset, file.length)?.ok_or_else(|| {
        let descr = header.descr.escape_debug();
        format!("its dtype `{descr}` is not a number of a known width").into()
    })
}

/// As [`read`], but one array of text or of objects must not cost an archive its others.
pub(super) fn read_member(member: impl Read, size: u64) -> Result<StoredTensor, Problem> {
    let (text, offset) = read_header(member.take(size))?;
    let (dtype, shape) = match Header::parse(&text) {
        None => (STRUCTURED.into(), Vec::new()),
        Some(header) => match header.numbers(offset, size)? {
            Some(numbers) => return Ok(numbers),
            None => (format!("{:.20}", header.descr), header.shape),
        },
    };
    Ok(StoredTensor {
        dtype,
        shape,
        bytes: 0..size,
        ..StoredTensor::default()
    })
}

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<u64>,
}

impl Header {
    fn parse(text: &str) -> Option<Self> {
        // With lists for its tuples, the header's Python literal is YAML.
        serde_saphyr::from_str(&text.replace('(', "[").replace(')', "]")).ok()
    }

    /// The array that fills the bytes `start..end`, if it is one of numbers.
    fn numbers(&self, start: u64, end: u64) -> Result<Option<StoredTensor>, Problem> {
        let code = self.descr.trim_start_matches(['<', '>', '|', '=']);
        let info = Info::all().find(|info| info.numpy == Some(code));
        // The ml_dtypes package saves bf16 as V2, and 8-bit floats as V1 or f1.
        let item_bytes = match (info, code) {
            (Some(info), _) => usize::from(info.bits / 8),
            (None, "V1" | "f1") => 1,
            (None, "V2") => 2,
            _ => return Ok(None),
        };
        let shape = &self.shape;
        require!(
            shape.len() <= MAX_DIMS,
            "it has more than {MAX_DIMS} dimensions"
        );
        let needed = element_count(shape)? * item_bytes as u64;
        let length = end - start;
        require!(
            length >= needed,
            "it is truncated: the shape {shape:?} takes {needed} bytes, but it has {length}"
        );
        require!(
            length == needed,
            "it has {} bytes after its array",
            length - needed
        );
        let is_column_major = self.fortran_order && shape.len() > 1 && length > 0;
        let is_complex = info.is_some_and(|info| info.class == Class::Complex);
        let real_bytes = item_bytes / if is_complex { 2 } else { 1 };
        Ok(Some(StoredTensor {
            dtype: info.and_then(dtype::listed_name).unwrap_or(code).into(),
            shape: shape.clone(),
            strides: is_column_major.then(|| reorder::column_major_strides(shape)),
            bytes: start..end,
            item_bytes: Some(item_bytes),
            swapped_bytes: self.descr.starts_with('>').then_some(real_bytes),
            ..StoredTensor::default()
        }))
    }
}

/// The header's text, and where the elements start.
fn read_header(mut file: impl Read) -> Result<(String, u64), Problem> {
    let mut read = |bytes: &mut [u8]| {
        file.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Problem::from("it is truncated within its header"),
            _ => error.into(),
        })
    };
    let mut start = [0; 8];
    read(&mut start)?;
    require!(
        start.starts_with(MAGIC),
        "it does not start like a .npy file; name a raw file .bin"
    );
    let version = start[MAGIC.len()];
    require!(
        matches!(version, 1..=3),
        "it has version {version} of the .npy format, and only 1 to 3 are known"
    );
    let length_bytes = if version == 1 { 2 } else { 4 };
    let mut length = [0; 4];
    read(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length);
    require!(
        length <= MAX_HEADER_BYTES,
        "its header of {length} bytes is above the limit of {MAX_HEADER_BYTES}"
    );
    let mut text = vec![0; length as usize];
    read(&mut text)?;
    let offset = start.len() + length_bytes + text.len();
    Ok((String::from_utf8_lossy(&text).into_owned(), offset as u64))
}
