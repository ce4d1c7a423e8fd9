//! A mapped safetensors file and its header.
//!
//! The header is parsed entry by entry. The `safetensors` crate buffers all of it, at many times
//! its size, and lets the last of two equal names win.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::dtype::DType;
use crate::error::require;
use crate::geometry::{MAX_DIMS, Region, validate_shape, volume};
use crate::{Error, Result};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;
const MAX_NAME_BYTES: usize = 1024;

pub(crate) struct TensorFile {
    pub path: PathBuf,
    map: Mmap,
}

/// A tensor in a file, or one box of it.
pub(crate) struct Entry {
    pub name: String,
    stored: safetensors::Dtype,
    pub region: Region,
    /// Whether the file gives offsets. If not, the box is the whole tensor.
    pub is_shard: bool,
    pub bytes: Range<usize>,
}

impl Entry {
    pub fn dtype(&self) -> Result<DType, String> {
        let (name, stored) = (&self.name, self.stored.to_string());
        stored.parse().map_err(|_| {
            format!("{name} is {stored}, which cannot be compared: list it under ignore")
        })
    }
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<(Self, Vec<Entry>)> {
        let failed = |error| Error::file(path, error);
        // Opening a pipe would block.
        if !fs::metadata(path).map_err(failed)?.is_file() {
            return Err(Error::file(path, "it is not a regular file"));
        }
        let file = File::open(path).map_err(failed)?;
        // SAFETY: the map is only read, as plain bytes. Like every reader of safetensors, we rely
        // on no other process rewriting the file meanwhile, and the docs say so.
        let map = unsafe { Mmap::map(&file) }.map_err(failed)?;
        let entries = parse(&map).map_err(|problem| Error::file(path, problem))?;
        Ok((
            Self {
                path: path.to_owned(),
                map,
            },
            entries,
        ))
    }

    pub fn bytes(&self, range: &Range<usize>) -> &[u8] {
        &self.map[range.clone()]
    }
}

fn parse(file: &[u8]) -> Result<Vec<Entry>, String> {
    let Some((length, rest)) = file.split_first_chunk() else {
        return Err(format!(
            "it is truncated: {} bytes cannot hold a header",
            file.len()
        ));
    };
    require!(
        !file.starts_with(b"PK\x03\x04"),
        "it is a zip archive from torch.save, not safetensors; HuggingFaceStorageWriter writes \
         one if the state dict holds anything but tensors"
    );
    require!(
        !file.starts_with(b"version https"),
        "it is a Git LFS pointer, not the weights"
    );
    let length = u64::from_le_bytes(*length);
    require!(
        length <= MAX_HEADER_BYTES,
        "it is corrupt or not safetensors: its header claims {length} bytes, and the limit is \
         {MAX_HEADER_BYTES}"
    );
    let Some((json, data)) = rest.split_at_checked(length as usize) else {
        return Err(format!(
            "it is truncated: its header claims {length} bytes, but {} follow",
            rest.len()
        ));
    };
    let Header {
        mut entries,
        mut placements,
    } = serde_json::from_slice(json).map_err(|error| format!("its header is corrupt: {error}"))?;

    let mut names = HashSet::new();
    for entry in &entries {
        require!(
            names.insert(&entry.name),
            "its header lists {} twice",
            entry.name
        );
    }
    entries.sort_by_key(|entry| (entry.bytes.start, entry.bytes.end));
    let (data_start, mut reached) = (file.len() - data.len(), 0);
    for entry in &mut entries {
        let (name, Range { start, end }) = (&entry.name, entry.bytes.clone());
        require!(
            end <= data.len(),
            "it is truncated or corrupt: {name} ends at byte {end} of the data, which has {}",
            data.len()
        );
        require!(
            start == reached,
            "it is corrupt: {name} starts at byte {start} of the data, but what comes before ends \
             at {reached}"
        );
        reached = end;
        entry.bytes = data_start + start..data_start + end;
        if let Some(Placement { saved_offsets }) = placements.remove(name) {
            let region = Region::new(&saved_offsets.0, entry.region.lengths());
            entry.region = region.map_err(|error| format!("the shard of {name}: {error}"))?;
            entry.is_shard = true;
        }
    }
    require!(
        reached == data.len(),
        "it is corrupt: {} bytes follow its last tensor",
        data.len() - reached
    );
    Ok(entries)
}

struct Header {
    entries: Vec<Entry>,
    placements: BTreeMap<String, Placement>,
}

#[derive(Deserialize)]
struct Description {
    dtype: safetensors::Dtype,
    shape: Dims,
    data_offsets: (usize, usize),
}

#[derive(Deserialize)]
struct Metadata {
    /// JSON inside a string, from torch's `HuggingFaceStorageWriter`.
    #[serde(rename = "DCP_SHARDING_INFO")]
    sharding: Option<String>,
}

#[derive(Deserialize)]
struct Placement {
    saved_offsets: Dims,
}

impl Description {
    fn into_entry(self, name: String) -> Result<Entry, String> {
        require!(
            name.len() <= MAX_NAME_BYTES,
            "a tensor's name has more than {MAX_NAME_BYTES} bytes"
        );
        let (shape, (start, end)) = (self.shape.0, self.data_offsets);
        validate_shape(&shape).map_err(|problem| format!("{name}: {problem}"))?;
        let bytes = (volume(&shape) * self.dtype.bitsize() as u64).div_ceil(8);
        require!(
            end.checked_sub(start).map(|n| n as u64) == Some(bytes),
            "{name} is {} {shape:?}, which takes {bytes} bytes, but its data_offsets are \
             [{start}, {end}]",
            self.dtype
        );
        Ok(Entry {
            name,
            stored: self.dtype,
            region: Region::whole(&shape),
            is_shard: false,
            bytes: start..end,
        })
    }
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Header {
            entries: vec![],
            placements: BTreeMap::new(),
        })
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
                let entry = map.next_value::<Description>()?.into_entry(name);
                self.entries.push(entry.map_err(de::Error::custom)?);
            } else if let Some(Metadata {
                sharding: Some(json),
            }) = map.next_value()?
            {
                self.placements = serde_json::from_str(&json)
                    .map_err(|error| de::Error::custom(format!("DCP_SHARDING_INFO: {error}")))?;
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
