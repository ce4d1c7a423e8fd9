//! Locating what a set of boxes leaves out.

use super::{Region, bounded_union_volume};
use crate::Result;

/// The first index of a tensor that no box covers. There must be one.
pub(crate) fn first_gap(boxes: &[Region], shape: &[u64]) -> Result<Vec<u64>> {
    let mut window = Region::whole(shape);
    let mut boxes = boxes.to_vec();
    for dim in 0..shape.len() {
        // The window always holds the gap. Halve it until it is one element thick.
        while window.lengths()[dim] > 1 {
            let range = window.range(dim);
            let middle = range.start.midpoint(range.end);
            window.set_range(dim, range.start..middle);
            if bounded_union_volume(&cut_to(&boxes, &window, dim))? == window.volume() {
                window.set_range(dim, middle..range.end);
            }
            boxes = cut_to(&boxes, &window, dim);
        }
    }
    Ok(window.offsets().to_vec())
}

fn cut_to(boxes: &[Region], window: &Region, dim: usize) -> Vec<Region> {
    let bounds = window.range(dim);
    let cut = |region: &Region| {
        let range = region.range(dim);
        let kept = range.start.max(bounds.start)..range.end.min(bounds.end);
        (!kept.is_empty()).then(|| {
            let mut part = region.clone();
            part.set_range(dim, kept);
            part
        })
    };
    boxes.iter().filter_map(cut).collect()
}
