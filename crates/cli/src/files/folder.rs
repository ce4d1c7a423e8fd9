//! A folder with a file for each tensor.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::{DType, Shape};

use super::{Format, Located, Record, single};

/// The file that holds a folder's [`Record`].
pub(super) const RECORD_FILE: &str = "ascend-ops.json";

pub(super) fn record(folder: &Path) -> Result<Option<Record>> {
    let path = folder.join(RECORD_FILE);
    let read = || Record::parse(&fs::read_to_string(&path)?);
    path.exists().then(read).transpose().context(RECORD_FILE)
}

pub(super) fn read(folder: &Path) -> Result<(BTreeMap<String, Located>, Option<Record>)> {
    let (record, mut tensors) = (record(folder)?, BTreeMap::<_, Located>::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, file_name) = (
            entry.path(),
            entry.file_name().to_string_lossy().into_owned(),
        );
        // An archive from macOS has a hidden `._x.npy` beside each `x.npy`.
        let format = Format::of(&path).filter(|format| {
            *format != Format::Safetensors && !file_name.starts_with('.') && path.is_file()
        });
        let Some(format) = format else { continue };
        let (name, mut located) = single(&path, format).with_context(|| file_name.clone())?;
        if let Some(recorded) = record
            .as_ref()
            .and_then(|record| record.files.get(&file_name))
        {
            let describe = || format!("`{file_name}` in {RECORD_FILE}");
            let dtype: DType = recorded.dtype.parse().with_context(describe)?;
            let has_width = located
                .item_bytes
                .is_none_or(|width| width == dtype.bytes_for(1));
            located.dtype = located.dtype.or(has_width.then_some(dtype));
            located.shape = located
                .shape
                .or(Some(Shape::new(&recorded.shape).with_context(describe)?));
        }
        if let Some(other) = tensors.insert(name.clone(), located) {
            bail!(
                "both {} and {} hold `{name}`",
                other.path.display(),
                path.display()
            );
        }
    }
    // A file that the record lists has been lost, and must not pass as a tensor that never was.
    for file_name in record.iter().flat_map(|record| record.files.keys()) {
        let name = Path::new(file_name)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let is_input = record
            .as_ref()
            .is_some_and(|record| record.contents == super::Contents::Inputs);
        ensure!(
            !is_input || tensors.contains_key(&*name),
            "{RECORD_FILE} lists {file_name}, which is missing"
        );
    }
    Ok((tensors, record))
}
