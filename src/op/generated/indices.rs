//! Index tensors some of whose rows are padding.

use super::{Checked, values};
use crate::Tensor;

/// Whether each row of `tensor` is a position within `sizes`, or starts with `padding`.
///
/// The rest of a padding row is in range or padding too, so that a kernel which only looks at the
/// flattened position finds that negative.
pub fn within_or_padding(tensor: &Tensor, sizes: &[i64], padding: i64) -> Checked<bool> {
    let is_sound = |row: &[i64]| {
        let is_padding = row[0] == padding;
        let mut indices = row.iter().zip(sizes);
        indices.all(|(index, &size)| (0..size).contains(index) || (is_padding && *index == padding))
    };
    Ok(sizes.is_empty() || values(tensor)?.chunks(sizes.len()).all(is_sound))
}
