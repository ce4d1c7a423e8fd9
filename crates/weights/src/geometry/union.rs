//! The volume of a union of boxes.
//!
//! One dimension is a sort and a merge, and two are a sweep over a segment tree: both O(n log n).
//! Each further dimension is swept with the set of boxes that are open.

use std::ops::Range;

use super::Region;
use crate::{Error, Result};

/// The number of distinct elements that the boxes cover. All must have the same dimensions.
///
/// ```
/// use ascend_ops_weights::{Region, box_union_volume};
///
/// let boxes = [Region::new(&[0, 0], &[4, 4])?, Region::new(&[2, 2], &[4, 4])?];
/// assert_eq!(box_union_volume(&boxes)?, 16 + 16 - 4);
/// # Ok::<(), ascend_ops_weights::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Geometry`], if their numbers of dimensions differ or the volume overflows 64 bits.
pub fn box_union_volume(boxes: &[Region]) -> Result<u64> {
    union_volume(boxes, u64::MAX)
}

/// For boxes from files. Overlaps in many dimensions take exponential time, which no real sharding
/// comes near, so this gives up.
pub(crate) fn bounded_union_volume(boxes: &[Region]) -> Result<u64> {
    union_volume(boxes, (1 << 22) + 64 * boxes.len() as u64)
}

fn union_volume(boxes: &[Region], visits: u64) -> Result<u64> {
    if let Some(pair) = boxes
        .windows(2)
        .find(|pair| pair[0].ndim() != pair[1].ndim())
    {
        return Err(Error::Geometry(format!(
            "boxes of {} and of {} dimensions have no union",
            pair[0].ndim(),
            pair[1].ndim()
        )));
    }
    let mut boxes: Vec<&Region> = boxes.iter().filter(|region| region.volume() > 0).collect();
    boxes.sort_unstable();
    boxes.dedup();
    let Some(first) = boxes.first() else {
        return Ok(0);
    };
    // A dimension on which all boxes agree only multiplies the result.
    let (shared, cut): (Vec<usize>, Vec<usize>) = (0..first.ndim()).partition(|&dim| {
        boxes
            .iter()
            .all(|region| region.range(dim) == first.range(dim))
    });
    let factor = shared.iter().map(|&dim| first.lengths()[dim]).product();
    add_product(0, factor, Sweep { visits }.measure(&boxes, &cut)?)
}

fn add_product(total: u64, a: u64, b: u64) -> Result<u64> {
    let sum = a
        .checked_mul(b)
        .and_then(|product| product.checked_add(total));
    sum.ok_or_else(|| Error::Geometry("the union's volume does not fit in 64 bits".into()))
}

struct Sweep {
    visits: u64,
}

impl Sweep {
    fn measure(&mut self, boxes: &[&Region], dims: &[usize]) -> Result<u64> {
        self.visits = self.visits.checked_sub(boxes.len() as u64).ok_or_else(|| {
            Error::Geometry("its shards overlap in too many ways to be counted".into())
        })?;
        match (boxes, dims) {
            ([], _) => Ok(0),
            (_, []) => Ok(1),
            ([only], _) => Ok(dims.iter().map(|&dim| only.lengths()[dim]).product()),
            (_, &[dim]) => Ok(length(boxes, dim)),
            (_, &[across, along]) => area(boxes, across, along),
            (_, [dim, rest @ ..]) => self.sum_slabs(boxes, *dim, rest),
        }
    }

    fn sum_slabs(&mut self, boxes: &[&Region], dim: usize, rest: &[usize]) -> Result<u64> {
        let mut waiting = boxes.to_vec();
        waiting.sort_unstable_by_key(|region| std::cmp::Reverse(region.range(dim).start));
        let mut open = Vec::new();
        let mut total = 0;
        for slab in edges(boxes, dim).windows(2) {
            open.retain(|region: &&Region| region.range(dim).end > slab[0]);
            while let Some(region) = waiting.pop_if(|region| region.range(dim).start == slab[0]) {
                open.push(region);
            }
            total = add_product(total, slab[1] - slab[0], self.measure(&open, rest)?)?;
        }
        Ok(total)
    }
}

/// Every coordinate at which a box starts or ends, in order.
fn edges(boxes: &[&Region], dim: usize) -> Vec<u64> {
    let ranges = boxes.iter().map(|region| region.range(dim));
    let mut edges: Vec<u64> = ranges.flat_map(|range| [range.start, range.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn length(boxes: &[&Region], dim: usize) -> u64 {
    let mut ranges: Vec<Range<u64>> = boxes.iter().map(|region| region.range(dim)).collect();
    ranges.sort_unstable_by_key(|range| range.start);
    let mut total = 0;
    let mut reached = 0;
    for range in ranges {
        total += range.end.saturating_sub(range.start.max(reached));
        reached = reached.max(range.end);
    }
    total
}

fn area(boxes: &[&Region], across: usize, along: usize) -> Result<u64> {
    let edges = edges(boxes, along);
    let cell = |coordinate: u64| edges.partition_point(|&edge| edge < coordinate);
    let mut events = Vec::with_capacity(2 * boxes.len());
    for region in boxes {
        let sweep = region.range(across);
        let span = region.range(along);
        let cells = cell(span.start)..cell(span.end);
        events.extend([(sweep.start, 1, cells.clone()), (sweep.end, -1, cells)]);
    }
    events.sort_unstable_by_key(|event| event.0);

    let mut line = CoveredLine::new(&edges);
    let mut total = 0;
    let mut previous = 0;
    for (position, change, cells) in events {
        total = add_product(total, position - previous, line.covered())?;
        previous = position;
        line.add(cells, change);
    }
    Ok(total)
}

/// A segment tree over the cells between edges. Node 1 is the root, and the leaves come last.
struct CoveredLine {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    width: u64,
    covered: u64,
    /// The intervals that span this node but not its parent.
    spans: i64,
}

impl CoveredLine {
    fn new(edges: &[u64]) -> Self {
        let leaves = edges.len().next_power_of_two();
        let mut nodes = vec![Node::default(); 2 * leaves];
        for (leaf, cell) in nodes[leaves..].iter_mut().zip(edges.windows(2)) {
            leaf.width = cell[1] - cell[0];
        }
        for node in (1..leaves).rev() {
            nodes[node].width = nodes[2 * node].width + nodes[2 * node + 1].width;
        }
        Self { nodes }
    }

    fn covered(&self) -> u64 {
        self.nodes[1].covered
    }

    fn add(&mut self, cells: Range<usize>, change: i64) {
        let leaves = self.nodes.len() / 2;
        let mut left = leaves + cells.start;
        let mut right = leaves + cells.end;
        let mut first = left;
        let mut last = right - 1;
        while first > 0 {
            if left < right && left % 2 == 1 {
                self.refresh(left, change);
                left += 1;
            }
            if left < right && right % 2 == 1 {
                right -= 1;
                self.refresh(right, change);
            }
            // Whatever changed on the level below has its parent on one of these two paths.
            self.refresh(first, 0);
            self.refresh(last, 0);
            left /= 2;
            right /= 2;
            first /= 2;
            last /= 2;
        }
    }

    fn refresh(&mut self, node: usize, change: i64) {
        let children = self.nodes.get(2 * node..2 * node + 2);
        let below = children.map_or(0, |pair| pair[0].covered + pair[1].covered);
        let node = &mut self.nodes[node];
        node.spans += change;
        node.covered = if node.spans > 0 { node.width } else { below };
    }
}
