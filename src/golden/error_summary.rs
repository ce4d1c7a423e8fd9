//! Summaries of a tensor's errors whose size does not grow with the tensor.

/// The most cells along either side of a map.
const MAP_SIDE: usize = 128;

/// The histogram's bins reach this many powers of two to either side of the tolerance.
const OCTAVES: i32 = 12;

const BINS: usize = 2 * OCTAVES as usize;

/// How many elements have an error of each size, measured as a share of the tolerance.
#[derive(Clone, Debug, Default)]
pub struct Histogram {
    bins: [usize; BINS + 1],
}

impl Histogram {
    /// Each bin's upper edge and count. A bin starts at half its edge, but the first also holds
    /// all smaller errors above zero, and the last finite one all larger ones. The edge of the very last
    /// is infinite: it holds what has no measure, such as a disagreement on NaN.
    pub fn bins(&self) -> impl Iterator<Item = (f64, usize)> {
        (1 - OCTAVES..=OCTAVES)
            .map(|octave| 2f64.powi(octave))
            .chain([f64::INFINITY])
            .zip(self.bins)
    }

    #[inline]
    pub(super) fn add(&mut self, share: f64) {
        // The exponent of the next smaller number, so that an edge belongs to the bin below it.
        let octave = (share.to_bits().saturating_sub(1) >> 52) as i32 - 1023;
        let finite = (octave.clamp(-OCTAVES, OCTAVES - 1) + OCTAVES) as usize;
        self.bins[if share.is_finite() { finite } else { BINS }] += 1;
    }
}

/// A tensor seen as a matrix, with the worst error in each cell of a grid.
///
/// The columns are the last axis and the rows all others; a long vector is wrapped. The sides of
/// a cell are powers of two, so that a kernel's tiles fall on its edges.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ErrorMap {
    /// The rows and columns of the matrix.
    pub extent: [usize; 2],
    /// The rows and columns of the matrix in one cell.
    pub cell: [usize; 2],
    /// Whether the matrix is a vector that was wrapped.
    pub wrapped: bool,
    cells: Vec<f32>,
    across: usize,
    /// The rows and the columns that hold elements outside the tolerance. For a vector, its
    /// positions are the columns.
    outside: Option<[Progression; 2]>,
}

impl ErrorMap {
    pub(super) fn new(shape: &[usize]) -> Self {
        let count: usize = shape.iter().product();
        let last = shape.last().map_or(1, |&last| last.max(1));
        let wrapped = (last == count || last == 1) && count > MAP_SIDE;
        let columns = if wrapped {
            count.isqrt().next_power_of_two()
        } else {
            last
        };
        let extent = [count.div_ceil(columns), columns];
        let cell = extent.map(|size| size.div_ceil(MAP_SIDE).next_power_of_two());
        Self {
            extent,
            cell,
            wrapped,
            cells: Vec::new(),
            across: columns.div_ceil(cell[1]),
            outside: None,
        }
    }

    /// The worst error in each cell, row by row, as a share of the tolerance. There are no rows if
    /// there is no error.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.cells.chunks(self.across)
    }

    /// Where the elements outside the tolerance lie, such as `rows 3 to 59 in steps of 8, column 0`.
    pub fn outside(&self) -> Option<String> {
        let [rows, columns] = self.outside?;
        Some(if self.wrapped || self.extent[0] == 1 {
            columns.describe("element")
        } else {
            format!("{}, {}", rows.describe("row"), columns.describe("column"))
        })
    }

    #[inline]
    pub(super) fn add(&mut self, position: usize, share: f64) {
        if self.cells.is_empty() {
            self.cells = vec![0.0; self.extent[0].div_ceil(self.cell[0]) * self.across];
        }
        let row = position / self.extent[1];
        let column = position % self.extent[1];
        let [down, right] = self.cell.map(usize::trailing_zeros);
        let cell = &mut self.cells[(row >> down) * self.across + (column >> right)];
        *cell = cell.max(share as f32);
        if share > 1.0 {
            let at = if self.wrapped {
                [0, position]
            } else {
                [row, column]
            };
            let [rows, columns] = self.outside.get_or_insert(at.map(Progression::of));
            rows.add(at[0]);
            columns.add(at[1]);
        }
    }
}

/// The sparsest arithmetic progression that holds some positions. A core that takes every eighth
/// row shows as a step of 8, even where each cell of the map spans more rows than that.
#[derive(Clone, Copy, Debug)]
struct Progression {
    first: usize,
    last: usize,
    step: usize,
}

impl Progression {
    fn of(position: usize) -> Self {
        Self {
            first: position,
            last: position,
            step: 0,
        }
    }

    fn add(&mut self, position: usize) {
        let mut rest = position.abs_diff(self.first);
        while rest != 0 && self.step != 1 {
            (self.step, rest) = (rest, self.step % rest);
        }
        self.first = self.first.min(position);
        self.last = self.last.max(position);
    }

    fn describe(self, noun: &str) -> String {
        let Self { first, last, step } = self;
        match step {
            0 => format!("{noun} {first}"),
            _ if first + step == last => format!("{noun}s {first} and {last}"),
            1 => format!("{noun}s {first} to {last}"),
            _ => format!("{noun}s {first} to {last} in steps of {step}"),
        }
    }
}
