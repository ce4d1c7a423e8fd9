//! The bookkeeping of a stream's caching pool. It makes no call to CANN.
//!
//! Blocks are cut from segments by best fit, and merge with their neighbours when they return.

use std::collections::{BTreeMap, BTreeSet};

/// Block sizes are multiples of this, which keeps the 64-byte alignment of a segment.
const GRANULE: usize = 512;
/// Kernels may touch this much past the end of a buffer, once its size is rounded up to it.
const PADDING: usize = 32;
/// The size of the device's large pages.
const PAGE: usize = 2 << 20;
/// Blocks up to this size have segments of their own kind, so that they never pin a large one.
const LARGEST_SMALL: usize = PAGE / 2;
/// No device has this much. Requests are cut to it, so that rounding cannot overflow.
const UNOBTAINABLE: usize = 1 << 60;

/// One allocation from the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Segment {
    pub(super) address: usize,
    pub(super) size: usize,
    small: bool,
}

/// A part of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub(super) address: usize,
    size: usize,
    segment: Segment,
}

/// What a buffer of some length needs.
#[derive(Clone, Copy)]
pub(super) struct Request {
    size: usize,
    small: bool,
}

impl Request {
    #[inline]
    pub(super) fn new(len: usize) -> Self {
        let size = (len.min(UNOBTAINABLE) + PADDING).next_multiple_of(GRANULE);
        let small = size <= LARGEST_SMALL;
        Self { size, small }
    }

    /// The size of segment to ask for.
    pub(super) fn whole_pages(self) -> usize {
        self.size.next_multiple_of(PAGE)
    }

    /// The size of segment to make do with when memory is short.
    pub(super) fn least(self) -> usize {
        self.size
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// Free blocks by address.
    free: BTreeMap<usize, Block>,
    /// The same blocks as size and address: those of large segments, and those of small ones.
    by_size: [BTreeSet<(usize, usize)>; 2],
    /// The size and the answer of the last `peek`, until the free blocks change.
    peeked: Option<(usize, usize)>,
    reserved: usize,
    in_use: usize,
}

impl Pool {
    /// The bytes in all segments.
    pub(super) fn reserved(&self) -> usize {
        self.reserved
    }

    /// The bytes in blocks that are handed out.
    pub(super) fn in_use(&self) -> usize {
        self.in_use
    }

    /// The address that [`take`](Self::take) would give. Work queued before the pool next
    /// changes may use it as scratch, because the block's next user comes later in the stream.
    #[inline]
    pub(super) fn peek(&mut self, request: Request) -> Option<usize> {
        if self.peeked.is_none_or(|(size, _)| size != request.size) {
            self.peeked = self
                .best_fit(request)
                .map(|address| (request.size, address));
        }
        self.peeked.map(|(_, address)| address)
    }

    fn best_fit(&self, request: Request) -> Option<usize> {
        let mut fitting = self.by_size[usize::from(request.small)].range((request.size, 0)..);
        fitting.next().map(|&(_, address)| address)
    }

    pub(super) fn take(&mut self, request: Request) -> Option<Block> {
        let block = self.remove(self.best_fit(request)?)?;
        Some(self.cut(block, request))
    }

    /// Adds a new segment, and takes the block that it was allocated for.
    pub(super) fn take_new(&mut self, address: usize, size: usize, request: Request) -> Block {
        let small = request.small;
        self.reserved += size;
        let segment = Segment {
            address,
            size,
            small,
        };
        self.cut(segment.into(), request)
    }

    pub(super) fn give_back(&mut self, mut block: Block) {
        self.in_use -= block.size;
        let before = self.free.range(..block.address).next_back();
        let before = before
            .map(|(_, before)| *before)
            .filter(|before| before.precedes(&block));
        if let Some(before) = before {
            self.remove(before.address);
            block.address = before.address;
            block.size += before.size;
        }
        let after = self.free.get(&(block.address + block.size));
        if let Some(&after) = after.filter(|after| block.precedes(after)) {
            self.remove(after.address);
            block.size += after.size;
        }
        self.insert(block);
    }

    /// Removes the segments of which no part is handed out.
    pub(super) fn take_unused(&mut self) -> Vec<Segment> {
        let whole = self
            .free
            .values()
            .filter(|block| block.size == block.segment.size);
        let segments: Vec<_> = whole.map(|block| block.segment).collect();
        for segment in &segments {
            self.remove(segment.address);
            self.reserved -= segment.size;
        }
        segments
    }

    /// Undoes [`take_unused`](Self::take_unused) for a segment that could not be freed.
    pub(super) fn put_back(&mut self, segment: Segment) {
        self.reserved += segment.size;
        self.insert(segment.into());
    }

    fn cut(&mut self, mut block: Block, request: Request) -> Block {
        if block.size > request.size {
            self.insert(Block {
                address: block.address + request.size,
                size: block.size - request.size,
                segment: block.segment,
            });
            block.size = request.size;
        }
        self.in_use += block.size;
        block
    }

    fn insert(&mut self, block: Block) {
        self.peeked = None;
        self.by_size[usize::from(block.segment.small)].insert((block.size, block.address));
        self.free.insert(block.address, block);
    }

    fn remove(&mut self, address: usize) -> Option<Block> {
        self.peeked = None;
        let block = self.free.remove(&address)?;
        self.by_size[usize::from(block.segment.small)].remove(&(block.size, address));
        Some(block)
    }
}

impl Block {
    fn precedes(&self, next: &Block) -> bool {
        self.segment == next.segment && self.address + self.size == next.address
    }
}

impl From<Segment> for Block {
    fn from(segment: Segment) -> Self {
        Self {
            address: segment.address,
            size: segment.size,
            segment,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn blocks_are_aligned_padded_and_disjoint_and_all_merge_again() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut pool = Pool::default();
        let mut live = Vec::<(Block, usize)>::new();
        // Segments follow each other without a gap, so a merge across two would go unnoticed
        // by address alone.
        let mut end = 64;
        let mut segments = 0;
        for _ in 0..4000 {
            if !live.is_empty() && random.random_bool(0.49) {
                pool.give_back(live.swap_remove(random.random_range(0..live.len())).0);
                continue;
            }
            let bits = random.random_range(1..24);
            let len: usize = random.random_range(1..1 << bits);
            let request = Request::new(len);
            let peeked = pool.peek(request);
            let taken = pool.take(request);
            assert_eq!(taken.map(|block| block.address), peeked);
            assert!(peeked.is_none() || pool.peek(request) != peeked);
            let block = taken.unwrap_or_else(|| {
                end += request.whole_pages();
                segments += 1;
                pool.take_new(end - request.whole_pages(), request.whole_pages(), request)
            });
            let reach = block.address + len.next_multiple_of(32) + 32;
            assert_eq!(block.address % 64, 0);
            assert!(reach <= block.segment.address + block.segment.size);
            let is_disjoint = |&(other, other_reach): &(Block, usize)| {
                other_reach <= block.address || reach <= other.address
            };
            assert!(live.iter().all(is_disjoint));
            live.push((block, reach));
        }
        assert_eq!(pool.reserved(), end - 64);
        live.into_iter()
            .for_each(|(block, _)| pool.give_back(block));
        assert_eq!(pool.take_unused().len(), segments);
        assert_eq!((pool.reserved(), pool.in_use()), (0, 0));
    }

    #[test]
    fn a_small_block_never_pins_a_large_segment() {
        let mut pool = Pool::default();
        let large = Request::new(100 << 20);
        let block = pool.take_new(4096, large.whole_pages(), large);
        pool.give_back(block);
        assert_eq!(pool.take(Request::new(100)), None);
        assert_eq!(pool.peek(Request::new(3 << 20)), Some(4096));
    }
}
