//! Methods that pick elements, or write to chosen places.

use crate::{Result, Tensor, aten};

/// # Indexing
///
/// Indices are checked. On an NPU that takes a wait, unless they are [read-only](Self::read_only).
impl Tensor {
    /// The slices along `axis` that `index` names.
    pub fn index_select(&self, axis: i64, index: &Tensor) -> Result<Self> {
        let device = &self.running_device();
        Ok(aten::index_select::call(device, self, axis, index, &Default::default())?.out)
    }

    /// For each element of `index`, the one that it names along `axis`.
    pub fn gather(&self, axis: i64, index: &Tensor) -> Result<Self> {
        Ok(aten::gather::call(
            &self.running_device(),
            self,
            axis,
            index,
            &Default::default(),
        )?
        .out)
    }

    /// Writes the slices of `source` along `axis` to the places that `index` names.
    pub fn index_copy_in_place(
        &mut self,
        axis: i64,
        index: &Tensor,
        source: &Tensor,
    ) -> Result<()> {
        let device = &self.running_device();
        aten::index_copy_in_place::call(device, self, axis, index, source, &Default::default())
            .map(drop)
    }

    /// Each matrix with zeros below `diagonal`, where 0 is the main one and 1 is above it.
    pub fn triu(&self, diagonal: i64) -> Result<Self> {
        let options = aten::triu::Options::new().diagonal(diagonal);
        Ok(aten::triu::call(&self.running_device(), self, &options)?.out)
    }

    /// Each matrix with zeros above `diagonal`.
    pub fn tril(&self, diagonal: i64) -> Result<Self> {
        let options = aten::tril::Options::new().diagonal(diagonal);
        Ok(aten::tril::call(&self.running_device(), self, &options)?.out)
    }
}
