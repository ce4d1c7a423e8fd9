//! The safetensors format. Headers are read apart from the data, so that a file of any size opens.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ascend_ops::{DType, Shape, Tensor};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde_json::Value as Json;

use super::{Located, Record, TensorType};

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;

/// The key of the file's metadata that holds a [`Record`].
const RECORD_KEY: &str = "ascend_ops";

const TYPES: &[(Dtype, DType)] = &[
    (Dtype::BOOL, DType::Bool),
    (Dtype::U8, DType::U8),
    (Dtype::I8, DType::I8),
    (Dtype::U16, DType::U16),
    (Dtype::I16, DType::I16),
    (Dtype::U32, DType::U32),
    (Dtype::I32, DType::I32),
    (Dtype::U64, DType::U64),
    (Dtype::I64, DType::I64),
    (Dtype::F8_E4M3, DType::F8E4M3),
    (Dtype::F8_E5M2, DType::F8E5M2),
    (Dtype::F16, DType::F16),
    (Dtype::BF16, DType::BF16),
    (Dtype::F32, DType::F32),
    (Dtype::F64, DType::F64),
    (Dtype::C64, DType::Complex64),
];

pub(super) fn read(path: &Path) -> Result<(BTreeMap<String, Located>, Option<Record>)> {
    let mut file = File::open(path)?;
    let (size, mut length) = (file.metadata()?.len(), [0; 8]);
    file.read_exact(&mut length)
        .context("it is truncated within its header")?;
    let length = u64::from_le_bytes(length);
    ensure!(
        length <= MAX_HEADER,
        "it does not start like a safetensors file"
    );
    ensure!(8 + length <= size, "it is truncated within its header");
    let mut text = vec![0; length as usize];
    file.read_exact(&mut text)?;
    let mut header: BTreeMap<String, Json> =
        serde_json::from_slice(&text).context("its header is not that of a safetensors file")?;

    let metadata = header.remove("__metadata__").unwrap_or_default();
    let record = metadata[RECORD_KEY]
        .as_str()
        .map(Record::parse)
        .transpose()?;
    let data = Located::raw(path, 8 + length, size - 8 - length);
    let tensors = header.into_iter().map(|(name, info)| {
        let located =
            locate(info, &data).with_context(|| format!("the tensor `{}`", name.escape_debug()))?;
        Ok((name, located))
    });
    Ok((tensors.collect::<Result<_>>()?, record))
}

fn locate(info: Json, data: &Located) -> Result<Located> {
    let TensorInfo {
        dtype,
        shape,
        data_offsets: (start, end),
    } = serde_json::from_value(info)?;
    let known = TYPES.iter().find(|(stored, _)| *stored == dtype);
    let (_, dtype) = *known.with_context(|| format!("the dtype {dtype} is not supported"))?;
    let of_type = TensorType {
        dtype,
        shape: Shape::new(&shape)?,
    };
    let (start, end, length) = (start as u64, end as u64, of_type.bytes());
    ensure!(
        end.checked_sub(start) == Some(length),
        "{of_type} takes {length} bytes, but its offsets are {start} and {end}"
    );
    ensure!(
        end <= data.length,
        "the file is truncated: {} bytes of it are missing",
        end - data.length.max(start).min(end)
    );
    Ok(Located {
        dtype: Some(dtype),
        shape: Some(of_type.shape),
        ..Located::raw(&data.path, data.offset + start, length)
    })
}

pub(super) fn write(
    file: &mut dyn Write,
    tensors: &[(&str, &Tensor)],
    record: &Record,
) -> Result<()> {
    // The widest come first, so that each starts at a multiple of its width.
    let mut tensors = tensors.to_vec();
    tensors.sort_by_key(|(_, tensor)| std::cmp::Reverse(tensor.dtype().bits()));
    let (mut infos, mut start) = (Vec::new(), 0);
    for (name, tensor) in &tensors {
        let known = TYPES.iter().find(|(_, dtype)| *dtype == tensor.dtype());
        let (dtype, _) = *known.with_context(|| {
            format!(
                "safetensors cannot hold `{name}`, which is {}; use --format bin",
                tensor.dtype()
            )
        })?;
        let end = start + TensorType::of(tensor).bytes() as usize;
        infos.push((
            (*name).into(),
            TensorInfo {
                dtype,
                shape: tensor.shape().into(),
                data_offsets: (start, end),
            },
        ));
        start = end;
    }
    let metadata = HashMap::from([(RECORD_KEY.into(), serde_json::to_string(record)?)]);
    let mut header = serde_json::to_vec(&Metadata::new(Some(metadata), infos)?)?;
    header.resize(header.len().next_multiple_of(8), b' ');
    file.write_all(&(header.len() as u64).to_le_bytes())?;
    file.write_all(&header)?;
    tensors
        .iter()
        .try_for_each(|(_, tensor)| Ok(file.write_all(&tensor.to_bytes()?)?))
}
