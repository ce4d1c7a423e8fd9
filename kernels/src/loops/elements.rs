//! Moves elements between strided tensors and packed blocks, by their width alone, and shares
//! outputs among threads.
//!
//! Elements are numbered in row-major order. In a block, an int4 has a byte to itself.

use std::marker::PhantomData;
use std::ops::Range;
use std::{ptr, slice};

use ascend_ops_dtype::{load_nibble, store_nibble};

use super::DType;
use super::view::{Layout, View, ViewMut};
use super::walk::Walk;
use crate::cpu::{Cpu, spans};
use crate::error::Result;

/// A tensor that blocks are read from.
pub(super) trait Elements {
    fn dtype(&self) -> DType;

    /// The elements in `range`, if they lie as in a block.
    fn contiguous(&self, range: &Range<usize>) -> Option<&[u8]>;

    /// Fills `block` with the elements in `range`.
    fn gather(&self, range: Range<usize>, block: &mut [u8]);
}

/// Borrowed bytes, and a walk that stays within them.
struct Memory {
    start: *mut u8,
    len: usize,
    dtype: DType,
    walk: Walk,
}

// SAFETY: it is only written through a `Tile`, whose elements no other thread reaches.
unsafe impl Sync for Memory {}

impl Memory {
    fn new(start: *mut u8, len: usize, dtype: DType, layout: &Layout) -> Self {
        assert!(dtype.bytes_for(layout.end()) <= len);
        Self {
            start,
            len,
            dtype,
            walk: Walk::new(layout),
        }
    }

    #[inline]
    fn contiguous(&self, range: &Range<usize>) -> Option<*mut [u8]> {
        let offset = self
            .walk
            .contiguous(range)
            .filter(|_| self.dtype != DType::Int4)?;
        let start = self.start.wrapping_add(self.dtype.bytes_for(offset));
        Some(ptr::slice_from_raw_parts_mut(
            start,
            self.dtype.bytes_for(range.len()),
        ))
    }

    /// # Safety
    ///
    /// Nothing else writes the elements in `range`, or any at all of int4.
    unsafe fn gather(&self, range: Range<usize>, block: &mut [u8]) {
        assert_eq!(block.len(), range.len() * self.dtype.bytes_for(1));
        if self.dtype == DType::Int4 {
            // SAFETY: these are the borrowed bytes, which nothing writes.
            let bytes = unsafe { slice::from_raw_parts(self.start, self.len) };
            for (index, value) in range.zip(block) {
                *value = load_nibble(bytes, self.walk.offset(index));
            }
        } else {
            // SAFETY: the block has the right length, and the elements may be read.
            unsafe { self.transfer(range, block.as_mut_ptr(), Direction::Gather) }
        }
    }

    /// # Safety
    ///
    /// The bytes are borrowed mutably. Nothing else uses the elements in `range`, or any of int4.
    unsafe fn scatter(&self, range: Range<usize>, block: &[u8]) {
        assert_eq!(block.len(), range.len() * self.dtype.bytes_for(1));
        if self.dtype == DType::Int4 {
            // SAFETY: these are the borrowed bytes, which nothing else uses.
            let bytes = unsafe { slice::from_raw_parts_mut(self.start, self.len) };
            for (index, &value) in range.zip(block) {
                store_nibble(bytes, self.walk.offset(index), value);
            }
        } else {
            // SAFETY: the block has the right length and is only read, and the elements are ours.
            unsafe { self.transfer(range, block.as_ptr().cast_mut(), Direction::Scatter) }
        }
    }

    /// # Safety
    ///
    /// `block` holds as many elements as `range`. One side may be read, and the other written.
    unsafe fn transfer(&self, range: Range<usize>, mut block: *mut u8, direction: Direction) {
        let width = self.dtype.bytes_for(1);
        let move_matrix = match width {
            1 => move_matrix::<u8>,
            2 => move_matrix::<u16>,
            4 => move_matrix::<u32>,
            8 => move_matrix::<u64>,
            16 => move_matrix::<u128>,
            _ => unreachable!("no dtype has {width} bytes"),
        };
        for plane in self.walk.planes(range) {
            let [rows, columns] = plane.sizes;
            let strided = (self.start.wrapping_add(plane.offset * width), plane.strides);
            let packed = (block, [columns, 1]);
            let (from, to) = match direction {
                Direction::Gather => (strided, packed),
                Direction::Scatter => (packed, strided),
            };
            // SAFETY: the planes are the elements in `range`, which `new` found to be in bounds.
            unsafe { move_matrix(plane.sizes, from, to) };
            block = block.wrapping_add(rows * columns * width);
        }
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Gather,
    Scatter,
}

/// A matrix's first element, and its strides.
type Place = (*mut u8, [usize; 2]);

/// # Safety
///
/// The elements at `from` may be read, those at `to` written, and none is among both.
unsafe fn move_matrix<T: Copy>(mut sizes: [usize; 2], mut from: Place, mut to: Place) {
    /// Lines that are a power of two apart share a cache set, which holds about this many.
    const STRIP: usize = 8;
    const BAND: usize = 64;

    if sizes[0] > 1 && to.1[0] < to.1[1] {
        for pair in [&mut sizes, &mut from.1, &mut to.1] {
            pair.reverse();
        }
    }
    let [rows, columns] = sizes;
    let at = |(start, [down, across]): Place, row: usize, column: usize| {
        let offset = row
            .wrapping_mul(down)
            .wrapping_add(column.wrapping_mul(across));
        start.cast::<T>().wrapping_add(offset)
    };
    // SAFETY: every row and column below is within `sizes`.
    unsafe {
        let read = |row, column| at(from, row, column).read_unaligned();
        let mut moved = 0;
        match (from.1, to.1) {
            ([_, 1], [_, 1]) if columns >= STRIP => {
                for row in 0..rows {
                    let bytes = columns * size_of::<T>();
                    ptr::copy_nonoverlapping::<u8>(
                        at(from, row, 0).cast(),
                        at(to, row, 0).cast(),
                        bytes,
                    );
                }
                return;
            }
            ([_, 0], [_, 1]) => {
                for row in 0..rows {
                    let value = read(row, 0);
                    let start = at(to, row, 0);
                    (0..columns).for_each(|column| start.add(column).write_unaligned(value));
                }
                return;
            }
            ([down, across], [_, 1]) if down < across => {
                moved = columns - columns % STRIP;
                for band in spans(rows, BAND) {
                    for first in (0..moved).step_by(STRIP) {
                        for row in band.clone() {
                            let strip = std::array::from_fn(|i| read(row, first.wrapping_add(i)));
                            at(to, row, first)
                                .cast::<[T; STRIP]>()
                                .write_unaligned(strip);
                        }
                    }
                }
            }
            _ => {}
        }
        for row in 0..rows {
            for column in moved..columns {
                at(to, row, column).write_unaligned(read(row, column));
            }
        }
    }
}

/// An input.
pub(super) struct Source<'a>(Memory, PhantomData<&'a [u8]>);

impl<'a> Source<'a> {
    pub(super) fn new(view: View<'a>) -> Self {
        let start = view.bytes.as_ptr().cast_mut();
        let len = view.bytes.len();
        Self(
            Memory::new(start, len, view.dtype, &view.layout),
            PhantomData,
        )
    }

    /// See [`Walk::stretch`].
    pub(super) fn stretch(&self) -> usize {
        self.0.walk.stretch()
    }
}

impl Elements for Source<'_> {
    fn dtype(&self) -> DType {
        self.0.dtype
    }

    fn contiguous(&self, range: &Range<usize>) -> Option<&[u8]> {
        // SAFETY: they are among the bytes, which are borrowed for as long as `self` lives.
        self.0.contiguous(range).map(|bytes| unsafe { &*bytes })
    }

    fn gather(&self, range: Range<usize>, block: &mut [u8]) {
        // SAFETY: nothing writes bytes that are borrowed shared.
        unsafe { self.0.gather(range, block) }
    }
}

/// One job's part of an output, which counts as a matrix. Reaching outside it is a panic.
pub(super) struct Tile<'a> {
    memory: &'a Memory,
    width: usize,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Tile<'_> {
    pub(super) fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    pub(super) fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    /// See [`Walk::stretch`].
    pub(super) fn stretch(&self) -> usize {
        self.memory.walk.stretch()
    }

    #[inline]
    fn assert_own(&self, range: &Range<usize>) {
        assert!(
            self.rows.start * self.width <= range.start && range.end <= self.rows.end * self.width
        );
        if self.columns.len() < self.width {
            let column = range.start % self.width;
            assert!(self.columns.start <= column && column + range.len() <= self.columns.end);
        }
    }

    /// See [`Elements::contiguous`].
    pub(super) fn contiguous_mut(&mut self, range: &Range<usize>) -> Option<&mut [u8]> {
        self.assert_own(range);
        // SAFETY: they are this tile's, and it is borrowed mutably.
        self.memory
            .contiguous(range)
            .map(|bytes| unsafe { &mut *bytes })
    }

    /// Stores `block` as the elements in `range`.
    pub(super) fn scatter(&mut self, range: Range<usize>, block: &[u8]) {
        self.assert_own(&range);
        // SAFETY: the elements are this tile's, and it is borrowed mutably. Of int4, whose
        // neighbours share a byte, there is one tile at a time.
        unsafe { self.memory.scatter(range, block) }
    }
}

impl Elements for Tile<'_> {
    fn dtype(&self) -> DType {
        self.memory.dtype
    }

    fn contiguous(&self, range: &Range<usize>) -> Option<&[u8]> {
        self.assert_own(range);
        // SAFETY: they are this tile's, which cannot write them while it is borrowed.
        self.memory
            .contiguous(range)
            .map(|bytes| unsafe { &*bytes })
    }

    fn gather(&self, range: Range<usize>, block: &mut [u8]) {
        self.assert_own(&range);
        // SAFETY: the elements are this tile's, which cannot write them while it is borrowed. Of
        // int4, whose neighbours share a byte, there is one tile at a time.
        unsafe { self.memory.gather(range, block) }
    }
}

/// How outputs are cut into tiles.
pub(super) struct Grid {
    /// Of every output. Each has its own width.
    pub(super) rows: usize,
    /// The most rows and columns of a tile.
    pub(super) tile: [usize; 2],
    pub(super) threads: usize,
}

impl Grid {
    /// Tiles of whole rows.
    pub(super) fn of_rows(cpu: Cpu, rows: usize, work_per_row: usize) -> Self {
        let (threads, tile_rows) = cpu.share(rows, work_per_row);
        Self {
            rows,
            tile: [tile_rows, usize::MAX],
            threads,
        }
    }

    /// Calls `job` for each place in the grid, with the tile that each output has there.
    pub(super) fn run(
        &self,
        cpu: Cpu,
        outputs: &mut [ViewMut],
        job: &(dyn Fn(&mut [Tile]) -> Result + Sync),
    ) -> Result {
        // Tiles have distinct indices. Where those may share a byte, they take turns.
        let is_disjoint =
            |out: &ViewMut| out.dtype != DType::Int4 && out.layout.is_non_overlapping();
        let threads = if self.threads > 1 && outputs.iter().all(is_disjoint) {
            self.threads
        } else {
            1
        };
        let matrix = |out: &mut ViewMut| {
            let len = out.bytes.len();
            let width = out.numel() / self.rows.max(1);
            (
                Memory::new(out.bytes.as_mut_ptr(), len, out.dtype, &out.layout),
                width,
            )
        };
        let matrices: Vec<_> = outputs.iter_mut().map(matrix).collect();
        let widest = matrices.iter().map(|(_, width)| *width).max().unwrap_or(0);
        let places = spans(self.rows, self.tile[0]).flat_map(|rows| {
            spans(widest, self.tile[1]).map(move |columns| (rows.clone(), columns))
        });
        cpu.try_for_each(threads, places, |(rows, columns)| {
            let tiles = matrices.iter().map(|&(ref memory, width)| Tile {
                memory,
                width,
                rows: rows.clone(),
                columns: columns.start.min(width)..columns.end.min(width),
            });
            job(&mut tiles.collect::<Vec<_>>())
        })
    }
}
