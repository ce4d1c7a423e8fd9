//! Writing tensors, so that a failure leaves nothing half done.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::Tensor;

use super::folder::{self, RECORD_FILE};
use super::record::FileType;
use super::{Format, Record, TensorType, npy, safetensors};
use crate::output::{Staged, ensure_writable};

/// Where tensors are to be written.
pub(crate) struct Destination {
    pub path: PathBuf,
    format: Format,
    is_folder: bool,
}

/// Files that are complete, and not yet in place.
#[derive(Default)]
pub(crate) struct Written {
    files: Vec<Staged>,
    /// Files of an earlier run into the same folder, which this one does not replace.
    stale: Vec<PathBuf>,
    /// A folder that was made for the files, and goes if they do. It is dropped after them.
    made: Option<EmptyFolder>,
}

struct EmptyFolder(PathBuf);

impl Drop for EmptyFolder {
    fn drop(&mut self) {
        // This fails once files have been published there, as it should.
        let _ = fs::remove_dir(&self.0);
    }
}

impl Destination {
    /// A file of the format that its name says, or else a folder of files of `format`.
    pub fn new(path: &Path, format: Option<Format>) -> Result<Self> {
        let shown = path.display();
        let (format, is_folder) = match (Format::of(path).filter(|_| !path.is_dir()), format) {
            (Some(named), None) => (named, false),
            (Some(named), Some(format)) if named == format => (named, false),
            (Some(_), Some(format)) => bail!(
                "the name {shown} contradicts --format {}",
                format.extension()
            ),
            (None, Some(format @ (Format::Npy | Format::Bin))) => (format, true),
            (None, _) => bail!(
                "cannot write {shown}: name a .safetensors, .npy or .bin file, or a folder with --format npy or --format bin"
            ),
        };
        match is_folder {
            true if path.exists() => ensure_writable(&path.join(RECORD_FILE))?,
            _ => ensure_writable(path)?,
        }
        Ok(Self {
            path: path.into(),
            format,
            is_folder,
        })
    }

    /// Where the inputs of these outputs go: `golden.inputs.safetensors`, or the folder `golden.inputs`.
    pub fn for_inputs(&self) -> Result<Self> {
        let name = if self.is_folder {
            self.path.file_name()
        } else {
            self.path.file_stem()
        };
        let mut name = name
            .context("name a place for the inputs with --save-inputs")?
            .to_owned();
        name.push(if self.format == Format::Safetensors {
            ".inputs.safetensors"
        } else {
            ".inputs"
        });
        Self::new(&self.path.with_file_name(name), Some(self.format))
    }

    /// Whether writing here would replace `file`, or mix with it in a folder.
    pub fn covers(&self, file: &Path) -> bool {
        let resolve = |path: &Path| {
            path.canonicalize()
                .or_else(|_| std::path::absolute(path))
                .ok()
        };
        let (own, file) = (resolve(&self.path), resolve(file));
        own == file || (self.is_folder && own.as_deref() == file.as_deref().and_then(Path::parent))
    }

    pub fn stage(&self, tensors: &[(&str, &Tensor)], mut record: Record) -> Result<Written> {
        let mut written = Written::default();
        if !self.is_folder {
            written.files.push(Staged::write(&self.path, |file| {
                match (self.format, tensors) {
                    (Format::Safetensors, _) => safetensors::write(file, tensors, &record),
                    (format, [(_, tensor)]) => write_single(file, format, tensor),
                    (format, _) => bail!(
                        "it holds one tensor, and there are {}; name a folder, with --format {}",
                        tensors.len(),
                        format.extension()
                    ),
                }
            })?);
            return Ok(written);
        }

        let describe = || format!("cannot write {}", self.path.display());
        if !self.path.exists() {
            fs::create_dir(&self.path).with_context(describe)?;
            written.made = Some(EmptyFolder(self.path.clone()));
        }
        let earlier = folder::record(&self.path).with_context(describe)?;
        let holds_same = earlier
            .as_ref()
            .is_none_or(|earlier| earlier.contents == record.contents);
        ensure!(
            holds_same,
            "{}: inputs and outputs need a folder each",
            describe()
        );
        for (name, tensor) in tensors {
            let file_name = format!("{name}.{}", self.format.extension());
            written
                .files
                .push(Staged::write(&self.path.join(&file_name), |file| {
                    write_single(file, self.format, tensor)
                })?);
            record.files.insert(
                file_name,
                FileType {
                    dtype: tensor.dtype().to_string(),
                    shape: tensor.shape().into(),
                },
            );
        }
        written
            .files
            .push(Staged::write(&self.path.join(RECORD_FILE), |file| {
                Ok(writeln!(file, "{:#}", serde_json::to_value(&record)?)?)
            })?);
        for entry in fs::read_dir(&self.path).with_context(describe)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if earlier
                .as_ref()
                .is_some_and(|earlier| earlier.files.contains_key(&name))
                && !record.files.contains_key(&name)
            {
                written.stale.push(entry.path());
            }
        }
        Ok(written)
    }
}

impl Written {
    pub fn publish(self) -> Result<()> {
        self.files.into_iter().try_for_each(Staged::publish)?;
        self.stale.iter().try_for_each(|path| {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
        })
    }
}

fn write_single(file: &mut dyn Write, format: Format, tensor: &Tensor) -> Result<()> {
    if format == Format::Npy {
        file.write_all(&npy::header(TensorType::of(tensor))?)?;
    }
    Ok(file.write_all(&tensor.to_bytes()?)?)
}
