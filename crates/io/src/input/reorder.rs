//! Rewrites a strided array in row-major order, a tile at a time.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// A tile is read, and written, in runs of at least this many elements where the array has them.
const RUN: usize = 1024;

/// A temporary file with the elements of `source`, which lie from `offset` on with these
/// strides, in elements of `width` bytes.
pub(super) fn to_row_major(
    source: &File,
    offset: u64,
    shape: &[usize],
    source_strides: &[usize],
    width: usize,
) -> io::Result<File> {
    let target = tempfile::tempfile()?;
    let mut source_order: Vec<_> = (0..shape.len()).collect();
    // An axis that only repeats its elements cannot lengthen a run.
    source_order.sort_by_key(|&axis| (source_strides[axis] == 0, source_strides[axis]));
    let last_to_first: Vec<_> = (0..shape.len()).rev().collect();
    let target_strides = strides(shape, &last_to_first);
    let tile = tile_shape(shape, [&source_order, &last_to_first]);
    let tiles: Vec<_> = shape
        .iter()
        .zip(&tile)
        .map(|(size, side)| size.div_ceil(*side))
        .collect();
    let mut read = Vec::new();
    let mut written = Vec::new();
    let mut at = vec![0; shape.len()];
    loop {
        let corner: Vec<_> = at
            .iter()
            .zip(&tile)
            .map(|(index, side)| index * side)
            .collect();
        let sides: Vec<_> = (0..shape.len())
            .map(|axis| tile[axis].min(shape[axis] - corner[axis]))
            .collect();
        let block = Tile {
            corner: &corner,
            sides: &sides,
        };
        read.resize(sides.iter().product::<usize>() * width, 0);
        let (length, starts) = block.runs(&source_order, source_strides);
        for (run, start) in read.chunks_mut(length * width).zip(starts) {
            source.read_exact_at(run, offset + (start * width) as u64)?;
        }

        written.clear();
        let mut index = vec![0; shape.len()];
        let strides = strides(&sides, &source_order);
        let last = shape.len() - 1;
        loop {
            let row = dot(&index, &strides);
            for column in 0..sides[last] {
                written.extend_from_slice(&read[(row + column * strides[last]) * width..][..width]);
            }
            if !advance(&mut index, &sides, &last_to_first[1..]) {
                break;
            }
        }

        let (length, starts) = block.runs(&last_to_first, &target_strides);
        for (run, start) in written.chunks(length * width).zip(starts) {
            target.write_all_at(run, (start * width) as u64)?;
        }
        if !advance(&mut at, &tiles, &last_to_first) {
            return Ok(target);
        }
    }
}

/// The sides of a tile that has long runs in both orders, each of which has the fastest axis first.
fn tile_shape(shape: &[usize], orders: [&[usize]; 2]) -> Vec<usize> {
    let mut tile = vec![1; shape.len()];
    for axes in orders {
        let mut run = 1;
        for &axis in axes {
            tile[axis] = tile[axis].max(shape[axis].min(RUN.div_ceil(run)));
            run *= tile[axis];
        }
    }
    tile
}

/// A box within an array.
struct Tile<'a> {
    corner: &'a [usize],
    sides: &'a [usize],
}

impl Tile<'_> {
    /// The length and the starts of its runs, in an array whose `axes` go from fastest to slowest.
    fn runs(&self, axes: &[usize], strides: &[usize]) -> (usize, Vec<usize>) {
        let mut length = 1;
        let adjoining = axes.iter().take_while(|&&axis| {
            let adjoins = self.sides[axis] == 1 || strides[axis] == length;
            if adjoins {
                length *= self.sides[axis];
            }
            adjoins
        });
        let between = &axes[adjoining.count()..];
        let mut index = vec![0; axes.len()];
        let mut starts = vec![dot(self.corner, strides)];
        while advance(&mut index, self.sides, between) {
            starts.push(starts[0] + dot(&index, strides));
        }
        (length, starts)
    }
}

pub(super) fn column_major_strides(shape: &[u64]) -> Vec<u64> {
    let before = |axis| shape[..axis].iter().product();
    (0..shape.len()).map(before).collect()
}

fn strides(shape: &[usize], fastest_first: &[usize]) -> Vec<usize> {
    let mut strides = vec![0; shape.len()];
    let mut stride = 1;
    for &axis in fastest_first {
        strides[axis] = stride;
        stride *= shape[axis];
    }
    strides
}

fn dot(index: &[usize], strides: &[usize]) -> usize {
    index
        .iter()
        .zip(strides)
        .map(|(index, stride)| index * stride)
        .sum()
}

/// Steps to the next index along `fastest_first`, and says whether there was one.
fn advance(index: &mut [usize], sizes: &[usize], fastest_first: &[usize]) -> bool {
    fastest_first.iter().any(|&axis| {
        index[axis] = (index[axis] + 1) % sizes[axis];
        index[axis] != 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_element_moves_to_its_row_major_place() {
        for shape in [[3, 1, 2], [1030, 1, 1100], [2, 1500, 3], [40, 45, 50]] {
            let [first, second, third] = shape;
            let row_major_position = |at: usize| {
                (at % first * second + at / first % second) * third + at / (first * second)
            };
            let count = first * second * third;
            let bytes: Vec<_> = (0..count)
                .flat_map(|at| (row_major_position(at) as u32).to_le_bytes())
                .collect();
            let source = tempfile::tempfile().unwrap();
            source.write_all_at(&bytes, 7).unwrap();

            let mut found = vec![0; bytes.len()];
            to_row_major(&source, 7, &shape, &[1, first, first * second], 4)
                .unwrap()
                .read_exact_at(&mut found, 0)
                .unwrap();
            assert!(
                found
                    .into_iter()
                    .eq((0..count as u32).flat_map(u32::to_le_bytes)),
                "{shape:?}"
            );
        }
    }

    #[test]
    fn a_view_with_gaps_and_repeats_is_gathered() {
        let source = tempfile::tempfile().unwrap();
        source.write_all_at(&Vec::from_iter(0..40), 0).unwrap();
        for (strides, expected) in [
            ([10, 1], [3, 4, 5, 13, 14, 15]),
            ([1, 10], [3, 13, 23, 4, 14, 24]),
            ([7, 2], [3, 5, 7, 10, 12, 14]),
            ([0, 1], [3, 4, 5, 3, 4, 5]),
            ([1, 0], [3, 3, 3, 4, 4, 4]),
            ([1, 1], [3, 4, 5, 4, 5, 6]),
        ] {
            let mut found = [0; 6];
            let gathered = to_row_major(&source, 3, &[2, 3], &strides, 1).unwrap();
            gathered.read_exact_at(&mut found, 0).unwrap();
            assert_eq!(found, expected, "{strides:?}");
        }
    }
}
