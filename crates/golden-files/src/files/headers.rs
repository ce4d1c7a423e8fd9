//! Adding the tensors that files' headers list.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use ascend_ops_io::input::{self, Checkpoint, ReadError, file_name, printable};

use super::{Direction, FileTensor, Record, TensorSet};

impl TensorSet {
    /// Adds the files of a checkpoint that was opened by the path `opened`.
    pub(super) fn add_checkpoint(&mut self, checkpoint: &Checkpoint, opened: &Path) -> Result<()> {
        if let Some(gap) = checkpoint.absent_parts().first() {
            bail!("{gap}");
        }
        self.files.extend_from_slice(checkpoint.listed_by());
        self.files.extend_from_slice(checkpoint.files());
        for path in checkpoint.files() {
            let mut contents = checkpoint
                .read(path)
                .map_err(|error| problem(error, opened))?;
            let record = contents.record.take().map(|text| Record::parse(&text));
            let record = record.transpose()?;
            let are_outputs = record
                .as_ref()
                .is_some_and(|record| record.contents == Direction::Outputs);
            for (name, mut tensor) in tensors(path, contents) {
                tensor.computed_as = tensor.dtype.filter(|_| are_outputs);
                self.insert(name, tensor)?;
            }
            if let Some(record) = record {
                self.add_record(record).with_context(|| file_name(path))?;
            }
        }
        Ok(())
    }

    /// A folder may have a call's inputs beside its outputs, which then count.
    fn add_record(&mut self, record: Record) -> Result<()> {
        match &self.record {
            Some(known) if known.operator != record.operator => bail!(
                "it is of {}, and another file of {}; name one of them",
                record.operator,
                known.operator
            ),
            Some(known) if known.contents == Direction::Outputs => {}
            _ => self.record = Some(record),
        }
        Ok(())
    }
}

/// The error, with its file's name only if that is not the one that the caller names.
pub(super) fn problem(error: ReadError, named: &Path) -> Error {
    if error.path == named {
        anyhow!(error.problem)
    } else {
        anyhow!("{}: {}", printable(&file_name(&error.path)), error.problem)
    }
}

pub(super) fn tensors(path: &Path, contents: input::Contents) -> Vec<(String, FileTensor)> {
    let tensors = (contents.tensors.into_iter())
        .map(|tensor| (tensor.name.clone(), FileTensor::new(path, tensor)));
    let objects = (contents.unreadable.into_iter())
        .map(|(name, what)| (name, FileTensor::object(path, printable(&what))));
    tensors.chain(objects).collect()
}
