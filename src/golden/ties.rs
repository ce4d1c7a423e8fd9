//! Compares indices along an axis of scores, where those of equal scores are as good as each other.

use std::io;
use std::ops::Range;

use super::accumulator::Accumulator;
use super::compare::{BLOCK, type_mismatch};
use super::elements::RunReader;
use super::{Difference, Elements, Tolerance};

/// The scores as `[outer, size, inner]`, and the indices as `[outer, picked, inner]`. The indices
/// that share an outer and an inner position are a lane.
#[derive(Clone, Copy)]
struct Lanes {
    outer: usize,
    size: usize,
    picked: usize,
    inner: usize,
}

/// Lanes that are read together.
struct Tile {
    outer: Range<usize>,
    inner: Range<usize>,
}

/// Why an index that is not the golden's is wrong.
#[derive(Clone, Copy)]
enum WrongIndex {
    OutOfRange,
    Repeated,
    OtherScore,
}

/// It holds a block of indices at a time, or one lane if that is longer, and reads only the scores
/// of indices that differ.
pub(super) fn compare_indices(
    expected: &dyn Elements,
    actual: &dyn Elements,
    (scores, axis): (&dyn Elements, usize),
    tolerance: &Tolerance,
) -> io::Result<Difference> {
    let [mut golden, mut result, mut scores] =
        [expected, actual, scores].map(|source| RunReader::new(source, false));
    if let Some(reason) = type_mismatch(&golden, &result, false) {
        return Ok(Difference::incomparable(tolerance.clone(), reason));
    }
    let Some(lanes) = Lanes::new(&golden.shape, &scores.shape, axis) else {
        let reason = format!(
            "the shape {:?} cannot hold indices along axis {axis} of scores of shape {:?}",
            golden.shape, scores.shape
        );
        return Ok(Difference::incomparable(tolerance.clone(), reason));
    };
    let slice_length: usize = golden.shape.iter().skip(1).product();
    let mut accumulator = Accumulator::new(tolerance, &golden.shape);
    let mut wrong_counts = [0usize; 3];
    let mut sorted = Vec::new();
    for tile in lanes.tiles() {
        let expected = lanes.read(&mut golden, &tile)?;
        let actual = lanes.read(&mut result, &tile)?;
        for (outer, inner) in tile.lanes() {
            // Each written index of the lane: where it is in the tensor, and in the tile.
            let places = (0..lanes.picked)
                .map(|pick| lanes.place(&tile, outer, pick, inner))
                .filter(|(position, _)| tolerance.is_written(position / slice_length));
            accumulator.add_unwritten(lanes.picked - places.clone().count());
            sorted.clear();
            for (position, at) in places.clone() {
                accumulator.note_values(&actual[at..=at]);
                if expected[at] == actual[at] {
                    accumulator.add_equal(1);
                    continue;
                }
                if sorted.is_empty() {
                    sorted.extend(places.clone().map(|(_, at)| actual[at]));
                    sorted.sort_unstable_by(f64::total_cmp);
                }
                let score_at = |index| lanes.score_position(outer, index, inner);
                let wrong = match [expected[at], actual[at]].map(score_at) {
                    [_, None] => Some(WrongIndex::OutOfRange),
                    _ if is_repeated(&sorted, actual[at]) => Some(WrongIndex::Repeated),
                    [Some(one), Some(other)] if are_tied(&mut scores, one, other)? => None,
                    _ => Some(WrongIndex::OtherScore),
                };
                match wrong {
                    Some(wrong) => {
                        wrong_counts[wrong as usize] += 1;
                        accumulator.add(position, expected[at], actual[at], 0.0);
                    }
                    None => accumulator.add_equal(1),
                }
            }
        }
    }
    let mut difference = accumulator.finish();
    let kinds = ["out of range", "repeated", "of another score"];
    let counted = wrong_counts
        .iter()
        .zip(kinds)
        .filter(|(count, _)| **count > 0);
    (difference.failures).extend(counted.map(|(count, kind)| format!("indices {kind}: {count}")));
    Ok(difference)
}

fn is_repeated(sorted: &[f64], index: f64) -> bool {
    let first = sorted.partition_point(|other| other.total_cmp(&index).is_lt());
    sorted.get(first + 1) == Some(&index)
}

/// Whether the scores at two positions are equal. The two zeros are, and so is NaN to NaN.
fn are_tied(scores: &mut RunReader<'_>, one: usize, other: usize) -> io::Result<bool> {
    // An f64 cannot tell all 64-bit integers apart, nor imaginary parts.
    if scores.dtype.bits() >= 64 && !scores.dtype.is_float() {
        scores.load(one..one + 1)?;
        let first = scores.bytes.clone();
        scores.load(other..other + 1)?;
        return Ok(first == scores.bytes);
    }
    let first = scores.read(one..one + 1)?[0];
    let second = scores.read(other..other + 1)?[0];
    Ok(first == second || (first.is_nan() && second.is_nan()))
}

impl Lanes {
    /// The indices have the scores' shape but for the axis, which they lack if one is picked.
    fn new(indices: &[usize], scores: &[usize], axis: usize) -> Option<Self> {
        let scores = if scores.is_empty() { &[1] } else { scores };
        let (before, rest) = scores.split_at_checked(axis)?;
        let (&size, after) = rest.split_first()?;
        let picked = match indices.strip_prefix(before)?.strip_suffix(after)? {
            [] => 1,
            [picked] => *picked,
            _ => return None,
        };
        Some(Self {
            outer: before.iter().product(),
            size,
            picked,
            inner: after.iter().product(),
        })
    }

    fn tiles(self) -> impl Iterator<Item = Tile> {
        let is_empty = self.picked == 0 || self.inner == 0;
        let lanes = (BLOCK / self.picked.max(1)).max(1);
        let width = lanes.min(self.inner).max(1);
        let height = lanes / width;
        let pieces = |length: usize, step| {
            let starts = (0..length).step_by(step);
            starts.map(move |start| start..length.min(start + step))
        };
        pieces(if is_empty { 0 } else { self.outer }, height).flat_map(move |outer| {
            pieces(self.inner, width).map(move |inner| Tile {
                outer: outer.clone(),
                inner,
            })
        })
    }

    /// A tile's indices, in row-major order.
    fn read(self, indices: &mut RunReader<'_>, tile: &Tile) -> io::Result<Vec<f64>> {
        let rows = tile.outer.start * self.picked..tile.outer.end * self.picked;
        if tile.inner.len() == self.inner {
            let elements = rows.start * self.inner..rows.end * self.inner;
            return Ok(indices.read(elements)?.into());
        }
        let mut values = Vec::new();
        for start in rows.map(|row| row * self.inner) {
            values.extend(indices.read(start + tile.inner.start..start + tile.inner.end)?);
        }
        Ok(values)
    }

    fn place(self, tile: &Tile, outer: usize, pick: usize, inner: usize) -> (usize, usize) {
        let row = outer * self.picked + pick;
        let row_in_tile = row - tile.outer.start * self.picked;
        (
            row * self.inner + inner,
            row_in_tile * tile.inner.len() + inner - tile.inner.start,
        )
    }

    /// `None` if the index is not one of the axis.
    fn score_position(self, outer: usize, index: f64, inner: usize) -> Option<usize> {
        let is_valid = (0.0..self.size as f64).contains(&index) && index.fract() == 0.0;
        is_valid.then(|| (outer * self.size + index as usize) * self.inner + inner)
    }
}

impl Tile {
    fn lanes(&self) -> impl Iterator<Item = (usize, usize)> {
        let outer = self.outer.clone();
        outer.flat_map(|outer| self.inner.clone().map(move |inner| (outer, inner)))
    }
}
