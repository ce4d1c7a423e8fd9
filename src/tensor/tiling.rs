//! The order in which a tiled format stores a tensor's elements.

use arrayvec::ArrayVec;

use crate::{MAX_RANK, Result, Tensor};

/// The rows of a tile of NZ, and the filters of one of FRACTAL_Z.
const TILE_HEIGHT: usize = 16;

type Sizes = ArrayVec<usize, MAX_RANK>;

/// Some axes are padded with zeros to whole tiles and cut in two, and then all are reordered.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Tiling {
    /// The tensor's shape, with neighbours that are never cut as one axis.
    folded: Sizes,
    padded: Sizes,
    cut: Sizes,
    /// The axes of `cut`, from the outermost in the storage.
    order: &'static [usize],
}

impl Tiling {
    /// NZ: each matrix as columns of tiles, `[batch, columns / width, rows / 16, 16, width]`.
    pub fn nz(batch: usize, [rows, columns]: [usize; 2], width: usize) -> Self {
        let axes = [
            (batch, None),
            (rows, Some(TILE_HEIGHT)),
            (columns, Some(width)),
        ];
        Self::new(&axes, &[0, 3, 1, 2, 4])
    }

    /// NDC1HWC0, and with a depth of 1, NC1HWC0: `[batch, depth, channels / width, area, width]`.
    pub fn images([batch, channels, depth, area]: [usize; 4], width: usize) -> Self {
        let axes = [
            (batch, None),
            (channels, Some(width)),
            (depth, None),
            (area, None),
        ];
        Self::new(&axes, &[0, 3, 1, 4, 2])
    }

    /// FRACTAL_Z and its 3D form: `[depth, channels / width, area, filters / 16, 16, width]`.
    pub fn filters([filters, channels, depth, area]: [usize; 4], width: usize) -> Self {
        let axes = [
            (filters, Some(TILE_HEIGHT)),
            (channels, Some(width)),
            (depth, None),
            (area, None),
        ];
        Self::new(&axes, &[4, 2, 5, 0, 1, 3])
    }

    /// Each axis has its size, and that of its tiles if it is cut.
    fn new(axes: &[(usize, Option<usize>)], order: &'static [usize]) -> Self {
        let mut folded = Sizes::new();
        let mut padded = Sizes::new();
        let mut cut = Sizes::new();
        for &(size, tile) in axes {
            let step = tile.unwrap_or(1);
            folded.push(size);
            padded.push(size.div_ceil(step).saturating_mul(step));
            cut.push(size.div_ceil(step));
            cut.extend(tile);
        }
        Self {
            folded,
            padded,
            cut,
            order,
        }
    }

    /// The storage's shape, as its constructor gives it.
    pub fn stored(&self) -> Sizes {
        self.order.iter().map(|&axis| self.cut[axis]).collect()
    }

    /// How many elements the storage has.
    pub fn numel(&self) -> usize {
        (self.padded.iter()).fold(1, |all, &size| all.saturating_mul(size))
    }

    /// A contiguous tensor of `shape` with the elements of `storage`, which is a vector.
    pub fn read(&self, storage: &Tensor, shape: &[usize]) -> Result<Tensor> {
        let mut inverse = Sizes::from_iter(0..self.order.len());
        inverse.sort_unstable_by_key(|&stored| self.order[stored]);
        let cut = storage.view(&self.stored())?.permute(&inverse)?;
        let padded = cut.to(&storage.running_device())?.view(&self.padded)?;
        self.without_padding(padded)?.contiguous()?.view(shape)
    }

    /// Fills `storage`, a vector, with the tiles of `plain`. The two may share memory.
    pub fn write(&self, storage: &Tensor, plain: &Tensor) -> Result<()> {
        let mut padded = plain.reshape(&self.folded)?;
        if self.padded != self.folded {
            let zeros = Tensor::zeros(&storage.running_device(), plain.dtype, &self.padded)?;
            self.without_padding(zeros.clone())?.copy_from(&padded)?;
            padded = zeros;
        }
        let tiles = padded.reshape(&self.cut)?.permute(self.order)?;
        storage.view(&self.stored())?.copy_from(&tiles)
    }

    fn without_padding(&self, padded: Tensor) -> Result<Tensor> {
        let mut sizes = self.folded.iter().enumerate();
        sizes.try_fold(padded, |view, (axis, &size)| view.narrow(axis, 0, size))
    }
}
