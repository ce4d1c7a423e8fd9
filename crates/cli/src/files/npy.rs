//! NumPy's `.npy` format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::{DType, Shape};
use ascend_ops_io::input::printable;
use serde::Deserialize;

use super::{Located, TensorType, reorder};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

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

impl Header {
    fn parse(text: &str) -> Option<Self> {
        // With lists for its tuples, the header's Python literal is YAML.
        serde_saphyr::from_str(&text.replace('(', "[").replace(')', "]")).ok()
    }
}

/// An array of numbers, as its header describes it.
pub(super) struct Array {
    header: Header,
    shape: Shape,
    /// `None` for untyped items.
    dtype: Option<DType>,
    width: usize,
}

impl Array {
    pub fn parse(text: &str) -> Result<Self> {
        let header = Header::parse(text).with_context(|| {
            format!(
                "its header is not that of a plain array: {:.200}",
                printable(text.trim())
            )
        })?;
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
        Ok(Self {
            header,
            shape,
            dtype,
            width,
        })
    }

    /// The array, whose header is followed by `length` bytes from `offset` on.
    pub fn locate(self, path: &Path, offset: u64, length: u64) -> Result<Located> {
        let shape = self.shape;
        let needed = shape.numel().saturating_mul(self.width) as u64;
        ensure!(
            length >= needed,
            "it is truncated: the shape {shape} takes {needed} bytes, but it has {length}"
        );
        ensure!(
            length == needed,
            "it has {} bytes after its array",
            length - needed
        );
        let is_column_major = self.header.fortran_order && shape.len() > 1 && length > 0;
        Ok(Located {
            dtype: self.dtype,
            shape: Some(shape),
            item_bytes: Some(self.width),
            big_endian: self.header.descr.starts_with('>'),
            strides: is_column_major.then(|| reorder::column_major_strides(&shape)),
            ..Located::at(path, offset, length)
        })
    }
}

/// What a header says, in a few words, if it is not that of an [`Array`].
pub(super) fn describe(text: &str) -> String {
    Header::parse(text).map_or("a structured array".into(), |header| {
        format!("{:.20}{:?}", printable(&header.descr), header.shape)
    })
}

pub(super) fn read(path: &Path) -> Result<Located> {
    let file = File::open(path)?;
    let (text, offset) = read_header(&file)?;
    Array::parse(&text)?.locate(path, offset, file.metadata()?.len() - offset)
}

/// The header's text, and where the elements start.
pub(super) fn read_header(mut file: impl Read) -> Result<(String, u64)> {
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
    let length_bytes = match start[MAGIC.len()] {
        1 => 2,
        2 | 3 => 4,
        version => bail!("it has version {version} of the .npy format, and only 1 to 3 are known"),
    };
    read(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length);
    ensure!(
        length <= MAX_HEADER,
        "its header of {length} bytes is above the limit of {MAX_HEADER}"
    );
    let mut text = vec![0; length as usize];
    read(&mut text)?;
    let offset = start.len() + length_bytes + text.len();
    Ok((String::from_utf8_lossy(&text).into_owned(), offset as u64))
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
