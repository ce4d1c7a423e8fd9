//! Which bytes a piece of work touches, to tell whether two pieces collide.

use std::ops::Range;

use ascend_ops::Layout;
use smallvec::SmallVec;

use super::address::Address;

#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub start: Address,
    pub end: Address,
    pub writes: bool,
    /// For a view that may skip bytes of the range: its layout, whose first element is at `start`, and its element bits.
    pattern: Option<Box<(Layout, usize)>>,
}

/// The position of the first access that writes what an earlier one does.
pub(crate) fn first_overwrite(accesses: &[Access]) -> Option<usize> {
    let all = accesses.iter().enumerate();
    let mut writes: SmallVec<[_; 16]> = all.filter(|(_, access)| access.writes).collect();
    // In order of address, an access can meet only those that start before its end.
    writes.sort_unstable_by_key(|(_, access)| access.start);
    let clashes = writes
        .iter()
        .enumerate()
        .flat_map(|(at, &(position, one))| {
            let near = writes[at + 1..].iter();
            near.take_while(|(_, other)| other.start < one.end)
                .filter(|(_, other)| one.overlaps(other))
                .map(move |(other_position, _)| position.max(*other_position))
        });
    clashes.min()
}

impl Access {
    pub fn read(start: Address, len: usize) -> Self {
        Self {
            start,
            end: start.plus(len),
            writes: false,
            pattern: None,
        }
    }

    pub fn write(start: Address, len: usize) -> Self {
        Self {
            writes: true,
            ..Self::read(start, len)
        }
    }

    /// Narrows the access to the elements of a view that begins at its start.
    pub fn only(self, layout: Layout, bits: usize) -> Self {
        Self {
            pattern: Some(Box::new((layout, bits))),
            ..self
        }
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.0..self.end.0
    }

    pub fn len(&self) -> usize {
        self.end.0 - self.start.0
    }

    /// Whether the order of the two matters.
    #[inline]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && self.overlaps(other)
    }

    /// As `conflicts_with`, if both touched every byte from their first to their last.
    pub fn span_conflicts_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && self.start.max(other.start) < self.end.min(other.end)
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let common = self.start.max(other.start).0..self.end.min(other.end).0;
        !common.is_empty() && self.shares_bytes(other, &common)
    }

    /// Interleaved views, such as two halves of each row, share a range but no byte.
    fn shares_bytes(&self, other: &Self, common: &Range<usize>) -> bool {
        let ours = self.runs(common);
        let theirs = other.runs(common);
        ours.iter().any(|run| {
            let next = theirs.partition_point(|theirs| theirs.end <= run.start);
            theirs
                .get(next)
                .is_some_and(|theirs| theirs.start < run.end)
        })
    }

    /// The ranges of bytes that reach into `window`, in order.
    fn runs(&self, window: &Range<usize>) -> Vec<Range<usize>> {
        let Some((layout, bits)) = self.pattern.as_deref() else {
            return vec![window.clone()];
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        for offset in layout.offsets().map(|offset| offset - layout.offset()) {
            let bytes =
                self.start.0 + offset * bits / 8..self.start.0 + ((offset + 1) * bits).div_ceil(8);
            match runs.last_mut() {
                _ if bytes.end <= window.start || bytes.start >= window.end => {}
                Some(last) if (last.start..=last.end).contains(&bytes.start) => {
                    last.end = last.end.max(bytes.end)
                }
                _ => runs.push(bytes),
            }
        }
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        runs
    }
}
