//! The folders of `torch.distributed.checkpoint`.
//!
//! A pickled `.metadata` says which shard lies where. A `.distcp` file is a run of `torch.save`
//! archives, one for each shard or other value. In the safetensors format, the shards are instead
//! one safetensors file at its end.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::pickle::{self, Pickle, Value};
use super::{
    Contents, MAX_NAME_BYTES, Problem, ReadError, Section, StoredTensor, element_count,
    listed_file, read_with, require, safetensors, torch,
};

const MALFORMED: &str = "it is not the metadata of a torch.distributed.checkpoint";

#[derive(Default)]
pub(super) struct Metadata {
    /// The global shape of each tensor.
    pub shapes: BTreeMap<String, Vec<u64>>,
    /// The names of values that are no tensors.
    pub others: BTreeSet<String>,
    pub files: BTreeMap<PathBuf, Vec<Shard>>,
}

pub(super) struct Shard {
    name: String,
    offsets: Vec<u64>,
    shape: Vec<u64>,
    start: u64,
    length: u64,
}

/// The shape of each shard, by its tensor's name and its offsets.
type ShardShapes<'a> = HashMap<(&'a str, Vec<u64>), Vec<u64>>;

impl Metadata {
    /// Reads `.metadata`, or the one of each rank that a save without collectives leaves.
    pub fn read(paths: &[PathBuf]) -> Result<Self, ReadError> {
        let mut metadata = Self::default();
        for path in paths {
            read_with(path, |file| {
                let bytes = pickle::load(file)?;
                let pickle = Pickle::parse(&bytes)?;
                let shards = metadata.add_tensors(&pickle)?;
                metadata.add_files(path, &pickle, shards)
            })?;
        }
        Ok(metadata)
    }

    fn add_tensors<'a>(&mut self, pickle: &Pickle<'a>) -> Result<ShardShapes<'a>, Problem> {
        let dims = |owner, name| pickle.dims(pickle.attribute(owner, name)?);
        let mut shards = ShardShapes::new();
        for &[name, entry] in table(pickle, "state_dict_metadata")? {
            let name = pickle.text(name).ok_or(MALFORMED)?;
            require!(
                name.len() <= MAX_NAME_BYTES,
                "a name has more than {MAX_NAME_BYTES} bytes"
            );
            let Some(chunks) = pickle.attribute(entry, "chunks") else {
                self.others.insert(name.to_owned());
                continue;
            };
            let shape = dims(entry, "size").ok_or(MALFORMED)?;
            element_count(&shape).map_err(|problem| format!("{name}: {problem}"))?;
            for &chunk in pickle.sequence(chunks).ok_or(MALFORMED)? {
                let offsets = dims(chunk, "offsets").ok_or(MALFORMED)?;
                let lengths = dims(chunk, "sizes").ok_or(MALFORMED)?;
                // An empty shard may share its offsets with another.
                if lengths.contains(&0) {
                    continue;
                }
                let fits = |dim: usize| offsets[dim] + lengths[dim] <= shape[dim];
                require!(
                    offsets.len() == shape.len()
                        && lengths.len() == shape.len()
                        && (0..shape.len()).all(fits),
                    "the shard {offsets:?}+{lengths:?} of {name} lies outside its shape {shape:?}"
                );
                shards.insert((name, offsets), lengths);
            }
            let known = self.shapes.entry(name.to_owned()).or_insert(shape.clone());
            require!(
                *known == shape,
                "{name} is {shape:?} here, but {known:?} on another rank"
            );
        }
        Ok(shards)
    }

    fn add_files<'a>(
        &mut self,
        path: &Path,
        pickle: &Pickle<'a>,
        mut shards: ShardShapes<'a>,
    ) -> Result<(), Problem> {
        for &[index, place] in table(pickle, "storage_data")? {
            let text = |owner, name| pickle.text(pickle.attribute(owner, name)?);
            let number = |name| pickle.attribute(place, name)?.unsigned();
            let name = text(index, "fqn").ok_or(MALFORMED)?;
            let offsets = pickle.attribute(index, "offset");
            let Some(offsets) = offsets.and_then(|offsets| pickle.dims(offsets)) else {
                continue;
            };
            let Some(shape) = shards.remove(&(name, offsets.clone())) else {
                continue;
            };
            let transforms = pickle.attribute(place, "transform_descriptors");
            if let Some([first, ..]) = transforms.and_then(|all| pickle.sequence(all)) {
                let extension = pickle.text(*first).ok_or(MALFORMED)?;
                let problem = format!("the extension {extension:.100} is not supported");
                return Err(problem.into());
            }
            let file = listed_file(path, text(place, "relative_path").ok_or(MALFORMED)?)?;
            self.files.entry(file).or_default().push(Shard {
                name: name.to_owned(),
                offsets,
                shape,
                start: number("offset").ok_or(MALFORMED)?,
                length: number("length").ok_or(MALFORMED)?,
            });
        }
        Ok(())
    }
}

fn table<'p>(pickle: &'p Pickle, name: &str) -> Result<&'p [[Value; 2]], Problem> {
    let dict = pickle.attribute(pickle.root, name).ok_or(MALFORMED)?;
    Ok(pickle.items(dict).ok_or(MALFORMED)?)
}

/// Finds in a `.distcp` file the shards that the metadata puts there.
pub(super) fn read(file: &Section, shards: &[Shard]) -> Result<Contents, Problem> {
    let mut contents = Contents::default();
    // The tensors of the safetensors file that starts at each position.
    let mut headers = HashMap::<u64, HashMap<String, StoredTensor>>::new();
    for shard in shards {
        let place = |problem| {
            format!(
                "the shard of {} at {:?}: {problem}",
                shard.name, shard.offsets
            )
        };
        let rest = file
            .part(shard.start, file.length.saturating_sub(shard.start))
            .map_err(place)?;
        let stored = if torch::is_saved(&rest)? {
            let archive = file.part(shard.start, shard.length).map_err(place)?;
            let mut saved = torch::read(&archive).map_err(place)?;
            if let Some((_, what)) = saved.unreadable.pop() {
                contents.unreadable.push((shard.name.clone(), what));
                continue;
            }
            saved.tensors.pop()
        } else {
            let header = match headers.entry(shard.start) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    let tensors = safetensors::read(&rest)?.tensors.into_iter();
                    slot.insert(
                        tensors
                            .map(|tensor| (tensor.name.clone(), tensor))
                            .collect(),
                    )
                }
            };
            // Of a rank's several shards of one tensor, this format keeps only one.
            let stored = header.get(&shard.name);
            stored
                .filter(|tensor| tensor.offsets.as_ref() == Some(&shard.offsets))
                .cloned()
        };
        // The caller finds the gap that a lost shard leaves.
        let Some(stored) = stored else { continue };
        if stored.shape != shard.shape {
            let problem = format!(
                "it is {:?}, but the metadata says {:?}",
                stored.shape, shard.shape
            );
            return Err(place(problem.into()).into());
        }
        contents.tensors.push(StoredTensor {
            name: shard.name.clone(),
            offsets: Some(shard.offsets.clone()),
            ..stored
        });
    }
    Ok(contents)
}
