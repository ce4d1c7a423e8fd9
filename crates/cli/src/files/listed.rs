//! The tensors of safetensors and `torch.save` files, as their headers list them.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use ascend_ops::Shape;
use ascend_ops_io::input::{self, Checkpoint, ReadError, StoredTensor, file_name, printable};

use super::stored::Undecodable;
use super::{Contents, Located, Record, TensorSet};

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
                .is_some_and(|record| record.contents == Contents::Outputs);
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
            Some(known) if known.contents == Contents::Outputs => {}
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

pub(super) fn tensors(path: &Path, contents: input::Contents) -> Vec<(String, Located)> {
    let tensors = contents.tensors.into_iter().map(|tensor| {
        let located = locate(path, &tensor);
        (tensor.name, located)
    });
    let objects = contents.unreadable.into_iter().map(|(name, what)| {
        let undecodable = Undecodable {
            what: printable(&what),
            has_bytes: false,
        };
        let located = Located {
            undecodable: Some(undecodable),
            ..Located::at(path, 0, 0)
        };
        (name, located)
    });
    tensors.chain(objects).collect()
}

fn locate(path: &Path, tensor: &StoredTensor) -> Located {
    let place = Located::at(
        path,
        tensor.bytes.start,
        tensor.bytes.end - tensor.bytes.start,
    );
    let in_usize =
        |numbers: &[u64]| -> Vec<usize> { numbers.iter().map(|&number| number as usize).collect() };
    match (tensor.dtype.parse(), Shape::new(&in_usize(&tensor.shape))) {
        (Ok(dtype), Ok(shape)) => Located {
            dtype: Some(dtype),
            shape: Some(shape),
            length: dtype.bytes_for(shape.numel()) as u64,
            strides: tensor.strides.as_deref().map(in_usize),
            ..place
        },
        _ => Located {
            undecodable: Some(Undecodable {
                what: format!("{}{:?}", printable(&tensor.dtype), tensor.shape),
                has_bytes: tensor.strides.is_none(),
            }),
            ..place
        },
    }
}
