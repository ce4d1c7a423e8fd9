//! The checkpoint that a model is held to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use ascend_ops_io::input::Checkpoint;

use crate::dtype::DType;
use crate::error::require;
use crate::files::{MappedFile, StoredBox};
use crate::geometry::{
    FlatBlock, Region, Side, bounded_union_volume, first_gap, validate_shape, volume,
};
use crate::{Conversions, Error, Result, per_rank};

pub(crate) struct Reference {
    pub path: PathBuf,
    pub files: Vec<MappedFile>,
    /// Every file that is read, with any index.
    pub inputs: Vec<PathBuf>,
    /// In order of name, without the ignored ones.
    pub tensors: Vec<ReferenceTensor>,
    pub ignored: BTreeSet<String>,
}

/// A tensor of the reference.
pub(crate) struct ReferenceTensor {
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
    /// Row-major bytes have none.
    pub strides: Option<Vec<u64>>,
    pub bytes: Range<u64>,
    /// The flat position past every element of this chunk and the earlier ones.
    reach: u64,
}

impl Reference {
    pub fn open(path: &Path, conversions: &Conversions) -> Result<Self> {
        let checkpoint = Checkpoint::open(path).map_err(Error::unreadable)?;
        // What the reference lacks could be anything, so no model can be shown to match it.
        if let Some(gap) = checkpoint.absent_parts().first() {
            let problem = format!("{gap}; to check against a part, give an index of that part");
            return Err(Error::file(path, problem));
        }
        let mut reference = Self {
            path: path.to_owned(),
            files: Vec::new(),
            inputs: checkpoint.paths().cloned().collect(),
            tensors: Vec::new(),
            ignored: checkpoint.other_values().map(str::to_owned).collect(),
        };
        let mut tensors = BTreeMap::<String, ReferenceTensor>::new();
        for path in per_rank::in_rank_order(checkpoint.files()) {
            let entries = StoredBox::list(&checkpoint, path)?;
            reference.files.push(MappedFile::open(path)?);
            for mut entry in entries {
                if conversions.ignores(&entry.name) {
                    reference.ignored.insert(entry.name);
                    continue;
                }
                reference
                    .place(&mut entry, &tensors, conversions, &checkpoint)
                    .and_then(|()| add(&mut tensors, entry, reference.files.len() - 1))
                    .map_err(|problem| Error::file(path, problem))?;
            }
        }
        for (name, shape) in checkpoint.shapes() {
            if conversions.ignores(name) {
                reference.ignored.insert(name.to_owned());
                continue;
            }
            // A tensor of which no file has a shard is empty or lost, and its type plays no part.
            let source = tensors.entry(name.to_owned());
            let source = source.or_insert_with(|| ReferenceTensor::new(name, DType::U8, shape));
            source.shape = shape.to_vec();
        }
        reference.tensors = tensors.into_values().collect();
        for tensor in &mut reference.tensors {
            tensor.finish().map_err(|problem| {
                let gaps = checkpoint.absent_ranks();
                let gap = gaps
                    .first()
                    .map(|gap| format!("; {gap}"))
                    .unwrap_or_default();
                Error::file(path, format!("{}: {problem}{gap}", tensor.name))
            })?;
        }
        if reference.tensors.is_empty() {
            return Err(Error::file(path, "it holds no tensor to check"));
        }
        Ok(reference)
    }

    /// Puts a plain shard of the latest file after those of the earlier files.
    fn place(
        &self,
        entry: &mut StoredBox,
        tensors: &BTreeMap<String, ReferenceTensor>,
        conversions: &Conversions,
        checkpoint: &Checkpoint,
    ) -> Result<(), String> {
        if entry.is_placed {
            return Ok(());
        }
        let ndim = entry.region.ndim();
        let earlier = tensors.get(&entry.name);
        let split_dim = conversions.reference_dims.of(&entry.name, ndim)?;
        match (split_dim, earlier) {
            (_, None) => Ok(()),
            (Some(dim), Some(earlier)) => {
                if earlier.chunks.len() == 1
                    && let Some(gap) = per_rank::absent_ranks(checkpoint.files()).first()
                {
                    return Err(format!("{} is split over the ranks, but {gap}", entry.name));
                }
                let start = earlier.shape.get(dim).copied().unwrap_or(0);
                entry.place(dim, start);
                Ok(())
            }
            (None, Some(earlier)) => self.refuse_undeclared_shard(entry, earlier),
        }
    }

    /// Ranks whose files differ in a tensor hold parts of it, and no copies.
    fn refuse_undeclared_shard(
        &self,
        entry: &StoredBox,
        earlier: &ReferenceTensor,
    ) -> Result<(), String> {
        let (Some(file), Some(first)) = (self.files.last(), earlier.chunks.first()) else {
            return Ok(());
        };
        require!(
            per_rank::rank_of(&file.path).is_none()
                || file.bytes(&entry.bytes) == self.files[first.file].bytes(&first.bytes),
            "{name} differs from an earlier rank's, so it seems to be split over files that do not \
             say how: name the split dimension of each such tensor in a conversion file, as in \
             `sharded: [{{names: {name:?}, dim: 0, side: reference}}]`",
            name = entry.name
        );
        Ok(())
    }
}

fn add(
    tensors: &mut BTreeMap<String, ReferenceTensor>,
    entry: StoredBox,
    file: usize,
) -> Result<(), String> {
    let dtype = entry.dtype()?;
    let StoredBox {
        name,
        region,
        strides,
        bytes,
        is_placed,
        ..
    } = entry;
    let source = tensors
        .entry(name)
        .or_insert_with_key(|name| ReferenceTensor::new(name, dtype, region.lengths()));
    let fits = if is_placed {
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
        // Unless metadata states its shape, a sharded tensor ends where its shards do.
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
            strides,
            bytes,
            reach: 0,
        });
    }
    Ok(())
}

impl Chunk {
    /// What it holds of a block of its tensor, with positions counted in its bytes.
    pub fn clip(&self, block: &FlatBlock, shape: &[u64]) -> Result<Vec<FlatBlock>, String> {
        let mut stored = Vec::new();
        for part in block.cropped(Side::Reference, shape, &self.region)? {
            let strides = self.strides.as_deref();
            stored.extend(part.in_storage(Side::Reference, self.region.lengths(), strides)?);
        }
        Ok(stored)
    }
}

impl ReferenceTensor {
    fn new(name: &str, dtype: DType, shape: &[u64]) -> Self {
        Self {
            name: name.to_owned(),
            dtype,
            shape: shape.to_vec(),
            chunks: Vec::with_capacity(1),
        }
    }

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
