//! The checkpoint that a model is held to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::dtype::DType;
use crate::error::require;
use crate::files::{Entry, Listing, TensorFile};
use crate::geometry::{Region, bounded_union_volume, first_gap, validate_shape, volume};
use crate::{Conversions, Error, Result};

pub(crate) struct Reference {
    pub path: PathBuf,
    pub files: Vec<TensorFile>,
    /// In order of name, without the ignored ones.
    pub tensors: Vec<Source>,
    pub ignored: BTreeSet<String>,
}

/// A tensor of the reference.
pub(crate) struct Source {
    pub name: String,
    pub dtype: DType,
    pub shape: Vec<u64>,
    /// They cover the tensor, in order of their first element.
    chunks: Vec<Chunk>,
}

/// A box of a tensor in one file.
pub(crate) struct Chunk {
    pub file: usize,
    pub region: Region,
    pub bytes: Range<usize>,
    /// The flat position past every element of this chunk and the earlier ones.
    reach: u64,
}

impl Reference {
    pub fn open(path: &Path, conversions: &Conversions) -> Result<Self> {
        let listing = Listing::of(path)?;
        let (mut files, mut ignored) = (Vec::new(), BTreeSet::new());
        let mut tensors = BTreeMap::<String, Source>::new();
        for path in &listing.files {
            let (file, entries) = TensorFile::open(path)?;
            listing.require_promised(&file, &entries)?;
            for entry in entries {
                if conversions.ignores(&entry.name) {
                    ignored.insert(entry.name);
                } else {
                    add(&mut tensors, entry, files.len())
                        .map_err(|problem| Error::file(path, problem))?;
                }
            }
            files.push(file);
        }
        let mut tensors: Vec<Source> = tensors.into_values().collect();
        // What the reference lacks could be anything, so no model can be shown to match it.
        let mut gaps = listing
            .gaps_in_numbering()
            .into_iter()
            .map(|gap| format!("; {gap}"));
        for tensor in &mut tensors {
            tensor.finish().map_err(|problem| {
                Error::file(
                    path,
                    format!(
                        "{}: {problem}{}",
                        tensor.name,
                        gaps.next().unwrap_or_default()
                    ),
                )
            })?;
        }
        if tensors.is_empty() {
            return Err(Error::file(path, "it holds no tensor to check"));
        }
        Ok(Self {
            path: path.to_owned(),
            files,
            tensors,
            ignored,
        })
    }
}

fn add(tensors: &mut BTreeMap<String, Source>, entry: Entry, file: usize) -> Result<(), String> {
    let (
        dtype,
        Entry {
            name,
            region,
            bytes,
            is_shard,
            ..
        },
    ) = (entry.dtype()?, entry);
    let source = tensors.entry(name).or_insert_with_key(|name| Source {
        name: name.clone(),
        dtype,
        shape: region.lengths().to_vec(),
        chunks: Vec::with_capacity(1),
    });
    let fits = if is_shard {
        source.shape.len() == region.ndim()
    } else {
        source.shape == region.lengths()
    };
    require!(
        fits && source.dtype == dtype,
        "{} is {dtype} {:?} here, but {} {:?} in another file",
        source.name,
        region.lengths(),
        source.dtype,
        source.shape
    );
    if region.volume() > 0 {
        // No file states the shape of a sharded tensor, so it ends where its shards do.
        for (dim, length) in source.shape.iter_mut().enumerate() {
            *length = region.range(dim).end.max(*length);
        }
        validate_shape(&source.shape).map_err(|problem| {
            format!(
                "the shard of {} at {:?} is out of range: {problem}",
                source.name,
                region.offsets()
            )
        })?;
        source.chunks.push(Chunk {
            file,
            region,
            bytes,
            reach: 0,
        });
    }
    Ok(())
}

impl Source {
    /// Orders the chunks, and refuses gaps between them.
    fn finish(&mut self) -> Result<()> {
        self.chunks.sort_by(|a, b| a.region.cmp(&b.region));
        let mut reach = 0;
        for chunk in &mut self.chunks {
            reach = chunk.region.flat_span(&self.shape).end.max(reach);
            chunk.reach = reach;
        }
        let boxes: Vec<Region> = self
            .chunks
            .iter()
            .map(|chunk| chunk.region.clone())
            .collect();
        let missing = volume(&self.shape) - bounded_union_volume(&boxes)?;
        if missing > 0 {
            let first = first_gap(&boxes, &self.shape)?;
            return Err(Error::Input(format!(
                "the reference's shards make it {:?}, but lack {missing} elements, the first at \
                 {first:?}",
                self.shape
            )));
        }
        Ok(())
    }

    /// The chunks that may hold some of these flat positions.
    pub fn chunks_near(&self, span: Range<u64>) -> impl Iterator<Item = &Chunk> {
        let first = self
            .chunks
            .partition_point(|chunk| chunk.reach <= span.start);
        self.chunks[first..]
            .iter()
            .take_while(move |chunk| chunk.region.flat_span(&self.shape).start < span.end)
    }
}
