//! NumPy's `.npy` format.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::{DType, Shape};
use serde::Deserialize;

use super::{Located, TensorType};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers above 10,000 bytes.
const MAX_HEADER: u32 = 1 << 16;

const TYPES: &[(&str, DType)] = &[
    ("b1", DType::Bool),
    ("u1", DType::U8),
    ("i1", DType::I8),
    ("u2", DType::U16),
    ("i2", DType::I16),
    ("u4", DType::U32),
    ("i4", DType::I32),
    ("u8", DType::U64),
    ("i8", DType::I64),
    ("f2", DType::F16),
    ("f4", DType::F32),
    ("f8", DType::F64),
    ("c8", DType::Complex64),
    ("c16", DType::Complex128),
];

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

pub(super) fn read(path: &Path) -> Result<Located> {
    let mut file = File::open(path)?;
    let header = read_header(&mut file)?;
    let offset = file.stream_position()?;
    let length = file.metadata()?.len() - offset;
    let shape = Shape::new(&header.shape)?;
    let code = header.descr.trim_start_matches(['<', '>', '|', '=']);
    let dtype = TYPES
        .iter()
        .find(|(known, _)| *known == code)
        .map(|(_, dtype)| *dtype);
    // The ml_dtypes package saves bf16 as V2, and 8-bit floats as V1 or f1.
    let width = match (dtype, code) {
        (Some(dtype), _) => dtype.bytes_for(1),
        (None, "V1" | "f1") => 1,
        (None, "V2") => 2,
        _ => bail!(
            "its dtype `{}` is not a number of a known width",
            header.descr.escape_debug()
        ),
    };
    let needed = (shape.numel() * width) as u64;
    ensure!(
        length >= needed,
        "it is truncated: the shape {shape} takes {needed} bytes, but it has {length}"
    );
    ensure!(
        length == needed,
        "it has {} bytes after its array",
        length - needed
    );
    Ok(Located {
        dtype,
        shape: Some(shape),
        item_bytes: Some(width),
        big_endian: header.descr.starts_with('>'),
        column_major: header.fortran_order,
        ..Located::raw(path, offset, length)
    })
}

fn read_header(file: &mut File) -> Result<Header> {
    let mut read = |bytes: &mut [u8]| {
        file.read_exact(bytes)
            .context("it is truncated within its header")
    };
    let (mut start, mut length) = ([0; 8], [0; 4]);
    read(&mut start)?;
    ensure!(
        start.starts_with(MAGIC),
        "it does not start like a .npy file; name a raw file .bin"
    );
    match start[MAGIC.len()] {
        1 => read(&mut length[..2])?,
        2 | 3 => read(&mut length)?,
        version => bail!("it has version {version} of the .npy format, and only 1 to 3 are known"),
    }
    let length = u32::from_le_bytes(length);
    ensure!(
        length <= MAX_HEADER,
        "its header of {length} bytes is above the limit of {MAX_HEADER}"
    );
    let mut text = vec![0; length as usize];
    read(&mut text)?;
    // With lists for its tuples, the header's Python literal is YAML.
    let text = String::from_utf8_lossy(&text);
    let parsed = serde_saphyr::from_str(&text.replace('(', "[").replace(')', "]"));
    parsed.ok().with_context(|| {
        format!(
            "its header is not that of a plain array: {:.200}",
            text.trim().escape_debug().to_string()
        )
    })
}

/// What comes before the elements.
pub(super) fn header(of_type: TensorType) -> Result<Vec<u8>> {
    let TensorType { dtype, shape } = of_type;
    ensure!(dtype != DType::Int4, "a .npy file cannot hold {dtype}");
    let known = TYPES.iter().find(|(_, known)| *known == dtype);
    let code = known.map_or_else(
        || format!("V{}", dtype.bytes_for(1)),
        |(code, _)| (*code).into(),
    );
    let sizes: String = shape.iter().map(|size| format!("{size},")).collect();
    let text = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = MAGIC.len() + 4;
    let padded = (before + text.len() + 1).next_multiple_of(64) - before;
    Ok([
        MAGIC,
        &[1, 0],
        &(padded as u16).to_le_bytes(),
        format!("{text:0$}\n", padded - 1).as_bytes(),
    ]
    .concat())
}
