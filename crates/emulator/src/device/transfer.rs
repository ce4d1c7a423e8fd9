//! Copies and fills.

use std::hash::{DefaultHasher, Hasher};

use super::access::Access;
use super::address::Address;
use super::heap::Heap;
use crate::misuse::Rule;
use crate::rules::Rules;
use crate::status::{COPY_FAULT, Outcome};

#[derive(Clone)]
pub(crate) struct Transfer {
    /// The destination, then the source, which is empty for a fill.
    accesses: [Access; 2],
    fill: Option<u8>,
    /// What a pinned source held when the copy was queued.
    source_digest: Option<u64>,
}

impl Transfer {
    pub fn copy(to: Address, from: Address, len: usize) -> Self {
        let accesses = [Access::write(to, len), Access::read(from, len)];
        Self {
            accesses,
            fill: None,
            source_digest: None,
        }
    }

    pub fn fill(to: Address, value: u8, len: usize) -> Self {
        let accesses = [Access::write(to, len), Access::default()];
        Self {
            accesses,
            fill: Some(value),
            source_digest: None,
        }
    }

    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    pub fn name(&self) -> &'static str {
        if self.fill.is_some() {
            "aclrtMemsetAsync"
        } else {
            "aclrtMemcpyAsync"
        }
    }

    /// The bytes that it reads: none for a fill.
    pub fn source(&self) -> &[Access] {
        &self.accesses[1..]
    }

    /// Makes a copy from pinned memory notice if the host changes the source before it runs.
    pub fn watch_source(&mut self) {
        self.source_digest = Some(pinned_digest(&self.accesses[1]));
    }

    /// Reports a watched source that the host has changed.
    pub fn check_source(&self, rules: &Rules) -> Outcome {
        let source = &self.accesses[1];
        if self
            .source_digest
            .is_some_and(|queued| queued != pinned_digest(source))
        {
            let message = format!(
                "the source at {} changed while the copy was queued",
                source.start
            );
            rules.report(Rule::PinnedChanged, COPY_FAULT, message)?;
        }
        Ok(())
    }

    /// The same, with another destination.
    pub fn redirected(&self, to: Address) -> Self {
        let mut redirected = self.clone();
        redirected.accesses[0] = Access::write(to, self.accesses[0].len());
        redirected
    }

    /// A graph can outlive pinned memory that it captured, whose address would pass for pageable.
    pub fn run_queued(&self, heap: &mut Heap, rules: &Rules) -> Outcome {
        for access in self.accesses.iter().filter(|access| access.len() > 0) {
            heap.require_live(access.start)?;
        }
        self.run(heap, rules)
    }

    pub fn run(&self, heap: &mut Heap, rules: &Rules) -> Outcome {
        let [target, source] = &self.accesses;
        let to = heap.pointer(target.start, target.len())?;
        if let Some(value) = self.fill {
            // SAFETY: the heap checked that the range lies in one of its allocations.
            unsafe { to.write_bytes(value, target.len()) };
            return Ok(());
        }
        let from = heap.pointer(source.start, source.len())?;
        self.check_source(rules)?;
        // SAFETY: the heap checked its own ranges. Pageable ones are only used within the call that
        // passed them, whose caller vouches for them.
        unsafe { to.copy_from(from, target.len()) };
        Ok(())
    }
}

fn pinned_digest(source: &Access) -> u64 {
    let start = std::ptr::with_exposed_provenance(source.start.0);
    let mut hasher = DefaultHasher::new();
    // SAFETY: the range lies in a pinned allocation, which cannot be freed while the copy is queued.
    hasher.write(unsafe { std::slice::from_raw_parts(start, source.len()) });
    hasher.finish()
}
