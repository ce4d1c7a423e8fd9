//! Writing tensors, so that a failure leaves nothing half done.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::Tensor;
use ascend_ops_io::input::Format;
use ascend_ops_io::output::{
    Staged, TensorSource, commit, ensure_distinct, ensure_writable, same_file, write_tensors,
};

use super::Record;
use super::folder::{self, RECORD_FILE};
use super::record::FileType;

/// A format that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    Safetensors,
    Npy,
    Bin,
}

impl OutputFormat {
    pub const ALL: [Self; 3] = [Self::Safetensors, Self::Npy, Self::Bin];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Safetensors => "safetensors",
            Self::Npy => "npy",
            Self::Bin => "bin",
        }
    }

    fn encoding(self) -> Format {
        match self {
            Self::Safetensors => Format::Safetensors,
            Self::Npy => Format::Npy,
            Self::Bin => Format::Raw,
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let named = Format::by_name(path)?;
        Self::ALL
            .into_iter()
            .find(|format| format.encoding() == named)
    }
}

/// Where tensors are to be written.
pub struct Destination {
    pub path: PathBuf,
    format: OutputFormat,
    is_folder: bool,
}

/// Files that are complete, and not yet in place.
#[derive(Default)]
pub struct StagedFiles {
    new: Vec<(PathBuf, Staged)>,
    /// Files of an earlier run into the same folder, which this one does not replace.
    stale: Vec<PathBuf>,
}

impl Destination {
    /// A file of the format that its name says, or else a folder of files of `format`.
    pub fn new(path: &Path, format: Option<OutputFormat>) -> Result<Self> {
        let shown = path.display();
        let by_name = OutputFormat::of(path).filter(|_| !path.is_dir());
        let (format, is_folder) = match (by_name, format) {
            (Some(named), None) => (named, false),
            (Some(named), Some(format)) if named == format => (named, false),
            (Some(_), Some(format)) => bail!(
                "the name {shown} contradicts --format {}",
                format.extension()
            ),
            (None, Some(format @ (OutputFormat::Npy | OutputFormat::Bin))) => (format, true),
            (None, _) => bail!(
                "cannot write {shown}: name a .safetensors, .npy or .bin file, or a folder with --format npy or --format bin"
            ),
        };
        if is_folder {
            let is_read_only = path
                .metadata()
                .is_ok_and(|old| old.permissions().readonly());
            ensure!(!is_read_only, "cannot write {shown}: it is read-only");
            Staged::write_with_folders(&path.join(RECORD_FILE), |_| anyhow::Ok(()))?;
        } else {
            ensure_writable(path)?;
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
        name.push(if self.format == OutputFormat::Safetensors {
            ".inputs.safetensors"
        } else {
            ".inputs"
        });
        Self::new(&self.path.with_file_name(name), Some(self.format))
    }

    /// Whether writing here would replace `file`, or mix with it in a folder.
    pub fn covers(&self, file: &Path) -> bool {
        let is_within = |file: &Path| {
            let folder = Path::new(".").join(file);
            folder
                .parent()
                .is_some_and(|folder| same_file(&self.path, folder))
        };
        let leads_within = || file.canonicalize().is_ok_and(|real| is_within(&real));
        same_file(&self.path, file) || (self.is_folder && (is_within(file) || leads_within()))
    }

    pub fn stage(&self, tensors: &[(String, &Tensor)], record: Record) -> Result<StagedFiles> {
        if self.is_folder {
            self.stage_folder(tensors, record)
        } else {
            self.stage_file(tensors, &record)
        }
    }

    fn stage_file(&self, tensors: &[(String, &Tensor)], record: &Record) -> Result<StagedFiles> {
        let staged = Staged::write(&self.path, |file| {
            ensure!(
                self.format == OutputFormat::Safetensors || tensors.len() == 1,
                "it holds one tensor, and there are {}; name a folder, with --format {}",
                tensors.len(),
                self.format.extension()
            );
            let record = serde_json::to_string(record)?;
            let sources: Vec<_> = tensors
                .iter()
                .map(|(name, tensor)| source(name, tensor))
                .collect();
            let format = self.format.encoding();
            Ok(write_tensors(file, format, &sources, Some(record))?)
        })?;
        Ok(StagedFiles {
            new: vec![(self.path.clone(), staged)],
            stale: Vec::new(),
        })
    }

    fn stage_folder(
        &self,
        tensors: &[(String, &Tensor)],
        mut record: Record,
    ) -> Result<StagedFiles> {
        let mut files = StagedFiles::default();
        let describe = || format!("cannot write {}", self.path.display());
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
            files.add(self.path.join(&file_name), |file| {
                let sources = [source(name, tensor)];
                Ok(write_tensors(file, self.format.encoding(), &sources, None)?)
            })?;
            record.files.insert(
                file_name,
                FileType {
                    dtype: tensor.dtype().to_string(),
                    shape: tensor.shape().into(),
                },
            );
        }
        files.add(self.path.join(RECORD_FILE), |file| {
            Ok(writeln!(file, "{:#}", serde_json::to_value(&record)?)?)
        })?;
        let Some(earlier) = earlier else {
            return Ok(files);
        };
        for entry in fs::read_dir(&self.path).with_context(describe)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if earlier.files.contains_key(&name) && !record.files.contains_key(&name) {
                ensure_writable(&entry.path())?;
                files.stale.push(entry.path());
            }
        }
        Ok(files)
    }
}

impl StagedFiles {
    fn add(
        &mut self,
        path: PathBuf,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let staged = Staged::write_with_folders(&path, fill)?;
        self.new.push((path, staged));
        Ok(())
    }
}

/// Puts all files in place, or none if one of them leads to another or to one of `inputs`.
pub fn publish(sets: impl IntoIterator<Item = StagedFiles>, inputs: &[PathBuf]) -> Result<()> {
    let mut all = StagedFiles::default();
    for set in sets {
        all.new.extend(set.new);
        all.stale.extend(set.stale);
    }
    let new = all.new.iter().map(|(path, _)| path);
    let changed: Vec<_> = new.chain(&all.stale).collect();
    ensure_distinct(&changed, inputs).context("the outputs would replace another file")?;
    commit(all.new.into_iter().map(|(_, staged)| staged))?;
    all.stale.iter().try_for_each(|path| {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
    })
}

fn source<'a>(name: &'a str, tensor: &'a Tensor) -> TensorSource<'a> {
    TensorSource {
        name,
        dtype: tensor.dtype().into(),
        shape: tensor.shape(),
        bytes: Box::new(|| tensor.to_bytes().map_err(io::Error::other)),
    }
}
