//! Comparing the elements of one block.

mod floats;
mod gather;
mod prefetch;
mod values;

pub use values::Counts;
pub(crate) use values::{Element, Pipeline, Severity};

use crate::dtype::{DType, Number};
use crate::geometry::{FlatBlock, Side};
use floats::{BATCH, Buffers, count_if_right};
use gather::{gather, tiles};

/// Memory that a thread reuses from block to block.
#[derive(Default)]
pub(crate) struct Scratch {
    reference: Vec<u8>,
    actual: Vec<u8>,
    floats: Box<Buffers>,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub counts: Counts,
    /// The earliest of the worst differences.
    pub first: Option<LocatedElement>,
}

/// An element that differs, with its flat position on each side.
pub(crate) struct LocatedElement {
    pub severity: Severity,
    pub in_reference: u64,
    pub in_model: u64,
    pub element: Element,
}

impl Outcome {
    fn would_replace(&self, severity: Severity, in_reference: u64) -> bool {
        self.first
            .as_ref()
            .is_none_or(|first| (severity, in_reference) < (first.severity, first.in_reference))
    }

    fn note(&mut self, severity: Severity, tile: &FlatBlock, nth: usize, element: Element) {
        let in_reference = tile.position(Side::Reference, nth as u64);
        if self.would_replace(severity, in_reference) {
            let in_model = tile.position(Side::Model, nth as u64);
            self.first = Some(LocatedElement {
                severity,
                in_reference,
                in_model,
                element,
            });
        }
    }
}

/// Compares a block, whose axes are in the reference's order.
pub(crate) fn compare(
    block: FlatBlock,
    pipeline: &Pipeline,
    reference: &[u8],
    actual: &[u8],
    scratch: &mut Scratch,
) -> Outcome {
    let mut outcome = Outcome::default();
    let reference_size = pipeline.reference.size();
    let actual_size = pipeline.storage.size();
    for tile in tiles(block) {
        let reference = gather(
            reference,
            reference_size,
            &tile,
            Side::Reference,
            &mut scratch.reference,
        );
        let actual = gather(actual, actual_size, &tile, Side::Model, &mut scratch.actual);
        // A tile that may hold the first rounded element goes on, to have it located.
        let start = tile.start[Side::Reference];
        if let Some(counts) = count_if_right(pipeline, reference, actual)
            && !counts
                .severity()
                .is_some_and(|severity| outcome.would_replace(severity, start))
        {
            outcome.counts.add(&counts);
            continue;
        }
        let batches = reference
            .chunks(BATCH * reference_size)
            .zip(actual.chunks(BATCH * actual_size));
        for ((reference, actual), start) in batches.zip((0..).step_by(BATCH)) {
            let counts = scratch
                .floats
                .count(pipeline, reference, actual)
                .unwrap_or_else(|| pipeline.count(reference, actual));
            outcome.counts.add(&counts);
            if let Some(severity) = counts.severity()
                && outcome.would_replace(severity, tile.position(Side::Reference, start as u64))
                && let Some((element, nth)) = pipeline
                    .elements(reference, actual)
                    .zip(start..)
                    .find(|(element, _)| element.counts().severity() == Some(severity))
            {
                outcome.note(severity, &tile, nth, element);
            }
        }
    }
    outcome
}

/// Checks that the model's side of a block is +0.
pub(crate) fn compare_with_zero(
    block: FlatBlock,
    dtype: DType,
    actual: &[u8],
    scratch: &mut Scratch,
) -> Outcome {
    let mut outcome = Outcome::default();
    let zero = if dtype.is_float() {
        Number::Float(0.0)
    } else {
        Number::Int(0)
    };
    for tile in tiles(block) {
        let actual = gather(
            actual,
            dtype.size(),
            &tile,
            Side::Model,
            &mut scratch.actual,
        );
        if actual.iter().fold(0, |bits, byte| bits | byte) == 0 {
            outcome.counts.elements += tile.volume();
            continue;
        }
        for (nth, bytes) in actual.chunks_exact(dtype.size()).enumerate() {
            let element = Element {
                reference: zero,
                converted: zero,
                loaded: zero,
                actual: dtype.read(bytes),
                saturates: false,
            };
            let counts = element.counts();
            outcome.counts.add(&counts);
            if let Some(severity) = counts.severity() {
                outcome.note(severity, &tile, nth, element);
            }
        }
    }
    outcome
}
