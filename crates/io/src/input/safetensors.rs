//! The header of a safetensors file.
//!
//! It is parsed entry by entry. The `safetensors` crate buffers all of it, at many times its size,
//! and lets the last of two equal names win.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::torch::ZIP_MAGIC;
use super::{
    Contents, MAX_DIMS, MAX_NAME_BYTES, Problem, Section, StoredTensor, dtype_bits, element_count,
    require,
};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub(super) fn read(file: &Section) -> Result<Contents, Problem> {
    let (json, data) = split(file)?;
    let Header {
        mut tensors,
        metadata,
    } = serde_json::from_slice(&json).map_err(|error| format!("its header is corrupt: {error}"))?;
    let mut placements: BTreeMap<String, Placement> =
        serde_json::from_str(metadata.sharding.as_deref().unwrap_or("{}"))
            .map_err(|error| format!("its DCP_SHARDING_INFO is corrupt: {error}"))?;

    let mut names = HashSet::new();
    for StoredTensor { name, .. } in &tensors {
        require!(names.insert(name), "its header lists {name} twice");
    }
    tensors.sort_by_key(|tensor| (tensor.bytes.start, tensor.bytes.end));
    let mut reached = 0;
    for tensor in &mut tensors {
        let name = &tensor.name;
        let Range { start, end } = tensor.bytes;
        require!(
            end <= data.length,
            "it is truncated or corrupt: {name} ends at byte {end} of the data, which has {}",
            data.length
        );
        require!(
            start == reached,
            "it is corrupt: {name} starts at byte {start} of the data, but what comes before ends \
             at {reached}"
        );
        reached = end;
        tensor.bytes = data.start + start..data.start + end;
        tensor.offsets = placements
            .remove(name)
            .map(|placement| placement.saved_offsets.0);
    }
    require!(
        reached == data.length,
        "it is corrupt: {} bytes follow its last tensor",
        data.length - reached
    );
    Ok(Contents {
        tensors,
        record: metadata.record,
        ..Contents::default()
    })
}

/// The header's text, and the data after it.
fn split<'a>(file: &Section<'a>) -> Result<(Vec<u8>, Section<'a>), Problem> {
    let head = file.head(16)?;
    let Some(length) = head.first_chunk() else {
        let length = head.len();
        return Err(format!("it is truncated: {length} bytes cannot hold a header").into());
    };
    require!(
        !head.starts_with(ZIP_MAGIC),
        "it is a zip archive from torch.save, not safetensors; HuggingFaceStorageWriter writes \
         one if the state dict holds anything but tensors"
    );
    require!(
        !head.starts_with(b"version https"),
        "it is a Git LFS pointer, not the weights"
    );
    let length = u64::from_le_bytes(*length);
    require!(
        length <= MAX_HEADER_BYTES,
        "it is corrupt or not safetensors: its header claims {length} bytes, and the limit is \
         {MAX_HEADER_BYTES}"
    );
    let rest = file.part(8, file.length - 8)?;
    require!(
        length <= rest.length,
        "it is truncated: its header claims {length} bytes, but {} follow",
        rest.length
    );
    Ok((rest.head(length)?, rest.part(length, rest.length - length)?))
}

#[derive(Default)]
struct Header {
    tensors: Vec<StoredTensor>,
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(expecting = "a tensor's dtype, shape and data_offsets")]
struct TensorEntry {
    dtype: String,
    shape: Dims,
    data_offsets: (u64, u64),
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a map of metadata")]
struct Metadata {
    /// JSON inside a string, from `torch.distributed.checkpoint`.
    #[serde(rename = "DCP_SHARDING_INFO")]
    sharding: Option<String>,
    #[serde(rename = "ascend_ops")]
    record: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a shard's saved_offsets")]
struct Placement {
    saved_offsets: Dims,
}

impl TensorEntry {
    fn into_tensor(self, name: String) -> Result<StoredTensor, Problem> {
        require!(
            name.len().max(self.dtype.len()) <= MAX_NAME_BYTES,
            "a tensor's name or dtype has more than {MAX_NAME_BYTES} bytes"
        );
        let Self {
            dtype,
            shape: Dims(shape),
            data_offsets: (start, end),
        } = self;
        let elements = element_count(&shape).map_err(|problem| format!("{name}: {problem}"))?;
        // A type that is newer than this release can still be listed.
        if let Some(bits) = dtype_bits(&dtype) {
            let bytes = (elements * u64::from(bits)).div_ceil(8);
            require!(
                end.checked_sub(start) == Some(bytes),
                "{name} is {dtype} {shape:?}, which takes {bytes} bytes, but its data_offsets are \
                 [{start}, {end}]"
            );
        }
        require!(start <= end, "{name} ends before it starts");
        Ok(StoredTensor {
            name,
            dtype,
            shape,
            bytes: start..end,
            ..StoredTensor::default()
        })
    }
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Header::default())
    }
}

impl<'de> Visitor<'de> for Header {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map from names to tensors")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name != "__metadata__" {
                let tensor = map.next_value::<TensorEntry>()?.into_tensor(name);
                self.tensors.push(tensor.map_err(de::Error::custom)?);
            } else if let Some(metadata) = map.next_value()? {
                self.metadata = metadata;
            }
        }
        Ok(self)
    }
}

/// A shape or an index, which is refused as soon as it is too long.
struct Dims(Vec<u64>);

impl<'de> Deserialize<'de> for Dims {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Dims(vec![]))
    }
}

impl<'de> Visitor<'de> for Dims {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of non-negative integers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut numbers: A) -> Result<Self, A::Error> {
        while let Some(number) = numbers.next_element()? {
            if self.0.len() == MAX_DIMS {
                return Err(de::Error::custom(format!(
                    "a tensor has more than {MAX_DIMS} dimensions"
                )));
            }
            self.0.push(number);
        }
        Ok(self)
    }
}
