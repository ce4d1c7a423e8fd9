//! A folder of tensor files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::{DType, Shape};
use ascend_ops_io::input::{Checkpoint, Format, file_name, file_stem, printable, read_text};

use super::{Direction, Record, TensorSet, headers};

/// The file that holds a folder's [`Record`].
pub(super) const RECORD_FILE: &str = "ascend-ops.json";

const MAX_RECORD_BYTES: u64 = 16 << 20;

/// Whether the path names a folder's record, or leads to one.
pub fn is_record(path: &Path) -> bool {
    path.ends_with(RECORD_FILE)
        || (path.canonicalize()).is_ok_and(|real| real.ends_with(RECORD_FILE))
}

pub(super) fn record(folder: &Path) -> Result<Option<Record>> {
    let path = folder.join(RECORD_FILE);
    let read = || {
        ensure!(path.metadata()?.is_file(), "it is not a regular file");
        let text = read_text(&path, MAX_RECORD_BYTES);
        Record::parse(&text.map_err(|error| headers::problem(error, &path))?)
    };
    let exists = path.symlink_metadata().is_ok();
    exists.then(read).transpose().context(RECORD_FILE)
}

impl TensorSet {
    pub(super) fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            entries.push(entry?.path());
        }
        // An archive from macOS has a hidden `._x.npy` beside each `x.npy`.
        entries.retain(|path| !file_name(path).starts_with('.'));
        entries.retain(|path| {
            path.is_dir() || Format::by_name(path).is_some() || Checkpoint::is_index(path)
        });
        entries.sort();

        let record = record(folder)?;
        let checkpoint = match record {
            Some(_) => None,
            None => checkpoint(folder, &entries)?,
        };
        if let Some(checkpoint) = &checkpoint {
            self.add_checkpoint(checkpoint, folder)?;
            self.files.sort();
            entries.retain(|path| self.files.binary_search(path).is_err());
        }
        let is_indexed = checkpoint
            .as_ref()
            .is_some_and(|checkpoint| !checkpoint.listed_by().is_empty());
        // Beside a record or safetensors, an archive is another copy, or a trainer's state.
        let takes_archives = record.is_none() && checkpoint.is_none();
        for path in &entries {
            let name = file_name(path);
            let is_recorded = record
                .as_ref()
                .is_some_and(|record| record.files.contains_key(&name));
            let mut add = || {
                let format = if path.is_dir() || is_indexed || Checkpoint::is_index(path) {
                    None
                } else if is_recorded {
                    Format::by_name(path)
                } else {
                    Some(Format::of(path).map_err(|error| headers::problem(error, path))?)
                };
                match format {
                    Some(format @ (Format::Npy | Format::Raw)) => self.add_file(path, format),
                    Some(format @ (Format::Npz | Format::Torch)) if takes_archives => {
                        self.add_file(path, format)
                    }
                    _ => {
                        self.skipped.push(name.clone());
                        Ok(false)
                    }
                }
            };
            add().with_context(|| printable(&name))?;
        }
        if let Some(record) = record {
            self.apply(&record)?;
            self.files.push(folder.join(RECORD_FILE));
            self.record = Some(record);
        }
        Ok(())
    }

    /// Gives each file the type that the folder's record has for it, unless it says its own.
    fn apply(&mut self, record: &Record) -> Result<()> {
        for (name, recorded) in &record.files {
            let tensor_name = file_stem(Path::new(name));
            let Some(tensor) = self.tensors.get_mut(&tensor_name) else {
                // It must not pass as a tensor that never was.
                ensure!(
                    record.contents == Direction::Outputs,
                    "{RECORD_FILE} lists {}, which is missing",
                    printable(name)
                );
                self.missing.push(tensor_name);
                continue;
            };
            let describe = || format!("`{}` in {RECORD_FILE}", printable(name));
            let dtype: DType = recorded.dtype.parse().with_context(describe)?;
            let shape = Shape::new(&recorded.shape).with_context(describe)?;
            tensor.computed_as = (record.contents == Direction::Outputs).then_some(dtype);
            if file_name(&tensor.path) == *name {
                let has_width = tensor
                    .item_bytes()
                    .is_none_or(|width| width == dtype.bytes_for(1));
                tensor.dtype = tensor.dtype.or(has_width.then_some(dtype));
                tensor.shape = tensor.shape.or(Some(shape));
            }
        }
        Ok(())
    }
}

/// The folder's safetensors, or else the files of `torch.save` that its index lists.
fn checkpoint(folder: &Path, entries: &[PathBuf]) -> Result<Option<Checkpoint>> {
    let files = || entries.iter().filter(|path| !path.is_dir());
    let indexes: Vec<_> = files().filter(|path| Checkpoint::is_index(path)).collect();
    let path = match indexes[..] {
        _ if files().any(|path| Format::by_name(path) == Some(Format::Safetensors)) => folder,
        [] => return Ok(None),
        [index] => index,
        [first, second, ..] => bail!(
            "it holds both {} and {}: give the path of one",
            printable(&file_name(first)),
            printable(&file_name(second))
        ),
    };
    let checkpoint = Checkpoint::open(path).map_err(|error| headers::problem(error, folder))?;
    Ok(Some(checkpoint))
}
