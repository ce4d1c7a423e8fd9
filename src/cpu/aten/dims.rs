//! PyTorch's `dim` arguments, which the spec has checked, as the loops' axes.

/// A negative `dim` counts from the end. A tensor of rank 0 has an axis 0.
pub(super) fn axis(dim: i64, rank: usize) -> usize {
    dim.rem_euclid(rank.max(1) as i64) as usize
}

/// No `dims` means all.
pub(super) fn axes(dims: &[i64], rank: usize) -> Vec<usize> {
    if dims.is_empty() {
        (0..rank).collect()
    } else {
        dims.iter().map(|&dim| axis(dim, rank)).collect()
    }
}
