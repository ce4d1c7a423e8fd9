//! `--as`: the dtype and shape of a file that does not say them.

use std::cell::Cell;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use ascend_ops::{DType, Shape};

use super::FileTensor;

/// `[NAME=]DTYPE[SHAPE]`, where the name is a tensor's or a file's.
#[derive(Clone, Debug)]
pub struct Annotation {
    text: String,
    target: Option<String>,
    dtype: DType,
    shape: Option<Shape>,
    used: Cell<bool>,
}

impl Annotation {
    pub fn parse_all(texts: &[String]) -> Result<Vec<Self>> {
        texts
            .iter()
            .map(|text| {
                text.parse()
                    .with_context(|| format!("cannot read --as {text}"))
            })
            .collect()
    }

    /// Refuses an annotation that fitted no tensor, since it was probably misspelt.
    pub fn ensure_used(annotations: &[Self]) -> Result<()> {
        for Self { text, used, .. } in annotations {
            ensure!(
                used.get(),
                "--as {text} applies to nothing: it is for a raw file, or a NumPy array of untyped or integer items of that width"
            );
        }
        Ok(())
    }

    pub(super) fn apply(&self, name: &str, tensor: &mut FileTensor) {
        let is_meant = self
            .target
            .as_deref()
            .is_none_or(|target| target == name || tensor.path.ends_with(Path::new(target)));
        // NumPy has no bf16 and no 8-bit floats, so their bits are often saved as integers.
        let holds_bits = tensor
            .item_bytes()
            .is_some_and(|width| 8 * width == self.dtype.bits())
            && !tensor.dtype.is_some_and(DType::is_float);
        if is_meant && (tensor.is_raw || holds_bits) {
            tensor.dtype = Some(self.dtype);
            if tensor.is_raw {
                tensor.shape = self.shape.or(tensor.shape);
            }
            self.used.set(true);
        }
    }
}

impl FromStr for Annotation {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (target, of_type) = match text.rsplit_once('=') {
            Some((target, of_type)) => (Some(target.trim().into()), of_type),
            None => (None, text),
        };
        let (dtype, sizes) = of_type.split_at(of_type.find('[').unwrap_or(of_type.len()));
        let shape = if sizes.is_empty() {
            None
        } else {
            let sizes = serde_saphyr::from_str::<Vec<usize>>(sizes).ok();
            let sizes = sizes.context("expected a shape such as [8,512]")?;
            Some(Shape::new(&sizes)?)
        };
        Ok(Self {
            text: text.into(),
            target,
            dtype: dtype.parse()?,
            shape,
            used: Cell::new(false),
        })
    }
}
