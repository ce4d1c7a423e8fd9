//! How far a comparison has got.

use ascend_ops::DType;
use ascend_ops::golden::Elements;

use crate::files::OpenTensor;

/// Follows a comparison.
pub trait Progress {
    /// The results have this many bytes in all.
    fn start(&self, bytes: u64);
    /// This tensor is compared next.
    fn enter(&self, tensor: &str);
    /// This many more bytes of the results were read.
    fn advance(&self, bytes: u64);
}

/// Reports progress as a tensor is read.
pub(super) struct WithProgress<'a> {
    pub inner: &'a OpenTensor,
    pub progress: &'a dyn Progress,
}

impl Elements for WithProgress<'_> {
    fn dtype(&self) -> DType {
        self.inner.dtype()
    }

    fn shape(&self) -> &[usize] {
        self.inner.shape()
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        self.progress.advance(bytes.len() as u64);
        self.inner.read_at(offset, bytes)
    }
}
