//! Writing the safetensors format.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use ascend_ops::{DType, Tensor};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::{Record, TensorType};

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
