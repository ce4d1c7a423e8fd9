//! Compares two tensors in blocks, so that memory does not grow with their size.

use std::io;
use std::ops::Range;

use super::accumulator::Accumulator;
use super::elements::RunReader;
use super::magnitude::{Magnitude, Visit, in_memory};
use super::tolerance::{Criterion, Floor};
use super::{Difference, Elements, Tolerance};
use crate::DType;

/// The most elements that are held at once. A longer row takes its floor from pieces of this size.
pub(super) const BLOCK: usize = 1 << 16;

/// Leaving out a row's outliers lowers its floor by at most this factor, since what cancels
/// beside them may carry their rounding errors.
const MOST_LOWERED: f64 = 256.0;

/// Compares `actual` with the golden `expected`, which may be of a finer type.
///
/// # Errors
///
/// Only those of [`Elements::read_at`]. Tensors that differ give a [`Difference`] that does not
/// pass.
pub fn compare(
    expected: &dyn Elements,
    actual: &dyn Elements,
    tolerance: &Tolerance,
) -> io::Result<Difference> {
    compare_with_exemption(expected, actual, tolerance, &mut |_, _, _| Ok(false))
}

/// Given the position, the golden and the value of an element that differs, says whether it passes anyway.
pub(super) type Exemption<'a> = &'a mut dyn FnMut(usize, f64, f64) -> io::Result<bool>;

pub(super) fn compare_with_exemption(
    expected: &dyn Elements,
    actual: &dyn Elements,
    tolerance: &Tolerance,
    is_exempt: Exemption<'_>,
) -> io::Result<Difference> {
    let quantised = matches!(
        tolerance.criterion,
        Criterion::Nearest { .. } | Criterion::OneStep { .. }
    );
    let mut golden = RunReader::new(expected, quantised);
    let mut result = RunReader::new(actual, quantised);
    if let Some(reason) = type_mismatch(&golden, &result, quantised) {
        return Ok(Difference::incomparable(tolerance.clone(), reason));
    }

    let mut accumulator = Accumulator::new(tolerance, &golden.shape);
    let row = golden.shape.last().map_or(1, |&row| row.max(1));
    // It costs a pass over the golden, which equal tensors do not need.
    let mut known_floor = None;
    let same_type = golden.dtype == result.dtype;
    // An f64 cannot tell all 64-bit integers apart, nor imaginary parts, nor the two zeros.
    let by_bits = same_type
        && tolerance.criterion == Criterion::Exact
        && golden.dtype.bits() >= 16
        && !tolerance.allows_ties;
    for (run, written) in runs(&golden.shape.clone(), tolerance) {
        if !written {
            accumulator.add_unwritten(run.len());
            continue;
        }
        for block in blocks(run, row) {
            golden.load(block.clone())?;
            result.load(block.clone())?;
            if same_type && golden.bytes == result.bytes {
                if accumulator.is_blank() {
                    result.decode();
                    accumulator.note_values(&result.values);
                }
                accumulator.add_equal(block.len());
                continue;
            }
            let whole_floor = match known_floor {
                Some(floor) => floor,
                None => *known_floor.insert(floor_of_tensor(expected, quantised, tolerance)?),
            };
            golden.decode();
            result.decode();
            accumulator.note_values(&result.values);
            let rows = golden.values.chunks(row).zip(result.values.chunks(row));
            for (first, (expected, actual)) in (0..).step_by(row).zip(rows) {
                let floor = floor_of_row(expected, tolerance.floor).unwrap_or(whole_floor);
                for (offset, (&expected, &actual)) in (first..).zip(expected.iter().zip(actual)) {
                    let position = block.start + offset;
                    if by_bits && golden.element(offset) != result.element(offset) {
                        accumulator.add_unequal(position, expected, actual);
                    } else if (expected == 0.0) != (actual == 0.0)
                        && is_exempt(position, expected, actual)?
                    {
                        accumulator.add_equal(1);
                    } else {
                        accumulator.add(position, expected, actual, floor);
                    }
                }
            }
        }
    }
    Ok(accumulator.finish())
}

/// Why the dtypes or shapes of the two rule out a comparison.
pub(super) fn type_mismatch(
    golden: &RunReader<'_>,
    result: &RunReader<'_>,
    quantised: bool,
) -> Option<String> {
    let both_float = golden.dtype.is_float() && result.dtype.is_float();
    let unrounded = quantised && golden.dtype == DType::F64;
    let [expected, actual] = [golden.source, result.source];
    if golden.dtype != result.dtype && !both_float && !unrounded {
        let [expected, actual] = [expected.dtype(), actual.dtype()];
        return Some(format!("expected the dtype {expected}, got {actual}"));
    }
    let [expected, actual] = [expected.shape(), actual.shape()];
    (golden.shape != result.shape)
        .then(|| format!("expected the shape {expected:?}, got {actual:?}"))
}

/// The tensor in runs of elements, each with whether it is written.
fn runs<'a>(
    shape: &[usize],
    tolerance: &'a Tolerance,
) -> impl Iterator<Item = (Range<usize>, bool)> + use<'a> {
    let count: usize = shape.iter().product();
    let slices = if count == 0 {
        0
    } else {
        shape.first().copied().unwrap_or(1)
    };
    let length = count / slices.max(1);
    let written = tolerance.written.unwrap_or(slices).min(slices);
    let mut next = 0;
    std::iter::from_fn(move || {
        let first = next;
        next = match first {
            _ if first == slices => return None,
            _ if first >= written => slices,
            _ if tolerance.unwritten.is_empty() => written,
            _ => first + 1,
        };
        Some((first * length..next * length, tolerance.is_written(first)))
    })
}

/// Blocks of whole rows, or pieces of one row where that is longer than a block.
fn blocks(run: Range<usize>, row: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = run.start;
    std::iter::from_fn(move || {
        let length = if row <= BLOCK {
            BLOCK / row * row
        } else {
            BLOCK.min(row - start % row)
        };
        let block = start..run.end.min(start + length);
        start = block.end;
        (!block.is_empty()).then_some(block)
    })
}

/// The floor, if each row has its own.
fn floor_of_row(row: &[f64], floor: Floor) -> Option<f64> {
    if !matches!(floor, Floor::Row | Floor::BulkOfRow) {
        return None;
    }
    let Ok(all) = Magnitude::of_all(in_memory(row));
    if floor == Floor::Row {
        return Some(all.mean());
    }
    let Ok(bulk) = all.without_outliers(in_memory(row));
    Some(bulk.mean().max(all.mean() / MOST_LOWERED))
}

fn floor_of_tensor(
    golden: &dyn Elements,
    quantised: bool,
    tolerance: &Tolerance,
) -> io::Result<f64> {
    if !matches!(tolerance.floor, Floor::Tensor | Floor::BulkOfTensor) {
        return Ok(0.0);
    }
    let mut reader = RunReader::new(golden, quantised);
    let mut read = |visit: Visit<'_>| {
        let written = runs(&reader.shape, tolerance).filter(|(_, written)| *written);
        for block in written.flat_map(|(run, _)| blocks(run, 1)) {
            visit(reader.read(block)?);
        }
        io::Result::Ok(())
    };
    let all = Magnitude::of_all(&mut read)?;
    if tolerance.floor == Floor::Tensor {
        return Ok(all.mean());
    }
    // A tensor of zeros has no size of its own, and keeps the vendor's absolute bounds.
    Ok(all.without_outliers(read)?.mean_of_nonzero().unwrap_or(1.0))
}

/// Whether these elements are all zero.
pub(super) fn is_zero(reader: &mut RunReader<'_>, elements: Range<usize>) -> io::Result<bool> {
    for block in blocks(elements, 1) {
        if reader.read(block)?.iter().any(|&value| value != 0.0) {
            return Ok(false);
        }
    }
    Ok(true)
}
