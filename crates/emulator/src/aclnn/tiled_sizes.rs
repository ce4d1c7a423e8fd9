//! The functions that tell how much room a tensor takes in a tiled format.

use ascend_ops::{Chip, DType, Tiling, sys};

use crate::argument::{Content, DescriptorKind, Dims, View, element_count, unknown_dtype};
use crate::format_cast::{
    NZ_OF_WIDTH, TiledLayout, check_tiled_dtype, is_copy, is_nz, is_tiled, no_cast,
};
use crate::handle::Handle;
use crate::pointer::{Out, null_in_aclnn};
use crate::release::Release;
use crate::state::State;
use crate::status::{ACLNN_INNER_NULLPTR, ACLNN_RUNTIME, Outcome, Refusal};

/// The bytes in a row of a tile.
const ROW_BYTES: usize = 32;
/// As the dtype of the other factor: the tensor's own.
const OWN_DTYPE: i32 = -1;

impl State {
    /// The elements of a weight in NZ. The first version has no `dtype`, and counts for f16.
    pub fn weight_size(&self, shape: Handle, dtype: Option<i32>, size: Out<u64>) -> Outcome {
        let Content::Ints(sizes) = &self.descriptor(shape, DescriptorKind::IntArray)?.content
        else {
            unreachable!("a descriptor's kind tells its content")
        };
        let report = size.required().map_err(null_in_aclnn)?;
        let (least, highest_rank) = match (dtype, self.settings.chip) {
            (Some(_), _) => (1, 6),
            (None, Chip::Ascend950) => (0, 2),
            (None, _) if self.settings.release < Release::V9_0 => (0, 3),
            (None, _) => (0, 6),
        };
        if !(2..=highest_rank).contains(&sizes.len()) || sizes.iter().any(|&size| size < least) {
            return Err(Refusal::invalid(format!(
                "the shape must have 2 to {highest_rank} sizes of at least {least}, got {sizes:?}"
            )));
        }
        // CANN counts any other dtype as one of a single byte.
        let width = match dtype {
            None | Some(sys::ACL_FLOAT16 | sys::ACL_BF16) => ROW_BYTES / 2,
            Some(_) => ROW_BYTES,
        };
        let (batch, matrix) = sizes.split_at(sizes.len() - 2);
        let batch = element_count(batch);
        let matrix = [matrix[0] as usize, matrix[1] as usize];
        report(Tiling::nz(batch, matrix, width).numel() as u64);
        Ok(())
    }

    /// The storage's shape and the exact format that a cast to `format` needs. `factor` is the dtype
    /// that the tensor will be multiplied in, which decides the width of a tile.
    pub fn cast_storage(
        &self,
        tensor: Handle,
        [format, factor]: [i32; 2],
        (dims, rank): (Out<*mut i64>, Out<u64>),
        actual_format: Out<i32>,
    ) -> Outcome {
        if tensor.is_null() {
            return Err(Refusal::new(ACLNN_INNER_NULLPTR, "the tensor is null"));
        }
        let report_rank = rank.required().map_err(null_in_aclnn)?;
        let report_format = actual_format.required().map_err(null_in_aclnn)?;
        let view = View::new(tensor, self.tensor(tensor)?, false, &self.rules)?;
        let (format, storage) = self.storage_after_cast(&view, format, factor)?;
        dims.set_allocated(&storage).map_err(null_in_aclnn)?;
        report_rank(storage.len() as u64);
        report_format(format);
        Ok(())
    }

    fn storage_after_cast(&self, view: &View, format: i32, factor: i32) -> Outcome<(i32, Dims)> {
        let platform = self.settings.platform();
        let release = self.settings.release;
        let is_950 = platform.chip == Chip::Ascend950;
        let own_dims = || view.shape().iter().map(|&size| size as i64).collect();
        if is_copy(platform, &self.rules, [view.format, format])? {
            // As the legacy path would, leave no name for the axes that does not suit the rank.
            let format = match (format, view.shape().len()) {
                (sys::ACL_FORMAT_NCHW, 4) | (sys::ACL_FORMAT_NCDHW, 5) => format,
                _ => sys::ACL_FORMAT_ND,
            };
            return Ok((format, own_dims()));
        }
        check_tiled_dtype(platform, view.dtype)?;
        if release < Release::V9_0 && is_950 == (factor == OWN_DTYPE) {
            let wanted = if is_950 { "a dtype" } else { "-1" };
            let message = format!("on {platform}, `additionalDtype` must be {wanted}");
            return Err(Refusal::invalid(message));
        }
        let factor = match factor {
            OWN_DTYPE => view.dtype,
            code => DType::from_acl(code).ok_or_else(|| unknown_dtype(code))?,
        };
        if view.is_empty() && !is_950 && release >= Release::V9_2 {
            return Err(Refusal::new(ACLNN_RUNTIME, "the tensor is empty"));
        }
        if is_tiled(view.format) {
            if is_nz(view.format) && format != sys::ACL_FORMAT_ND {
                return Err(no_cast(platform, view.format, format));
            }
            let formats = [format, view.format];
            TiledLayout::new(platform, formats, view.shape(), view.storage_width)?;
            return Ok((format, own_dims()));
        }
        let is_for_own = factor == view.dtype;
        let is_matrices = matches!(view.format, sys::ACL_FORMAT_ND | sys::ACL_FORMAT_NCL);
        // The other forms of NZ are only ever answers.
        if is_nz(format) && !(format == sys::ACL_FORMAT_FRACTAL_NZ && (is_matrices || is_for_own)) {
            return Err(no_cast(platform, view.format, format));
        }
        let follows_factor = release >= Release::V9_1 || (is_950 && is_nz(format));
        let element = if follows_factor { factor } else { view.dtype };
        let width = ROW_BYTES / element.bytes_for(1);
        let pair = TiledLayout::new(platform, [view.format, format], view.shape(), width)?;
        if !(is_950 && is_nz(format)) {
            return Ok((format, pair.storage_dims));
        }
        check_weight_of_950(view, factor)?;
        let named = NZ_OF_WIDTH.iter().find(|it| !is_for_own && it.1 == width);
        Ok((named.map_or(format, |it| it.0), pair.storage_dims))
    }
}

fn check_weight_of_950(view: &View, factor: DType) -> Outcome {
    use DType::*;
    let shape = view.shape();
    let fits = match view.dtype {
        _ if view.is_empty() || shape.len() > 6 => false,
        F32 | F16 | BF16 if factor == view.dtype => shape[shape.len() - 2] != 1,
        own if factor == own => own.bits() == 8,
        _ if shape.len() > 3 => false,
        I32 => matches!(factor, F16 | BF16 | I8),
        F32 => matches!(factor, F16 | BF16 | F8E4M3 | U8),
        _ => factor.bits() <= 16,
    };
    if fits {
        Ok(())
    } else {
        Err(Refusal::invalid(format!(
            "the 950 has no NZ form of {}{shape:?} for a product in {factor}",
            view.dtype
        )))
    }
}
