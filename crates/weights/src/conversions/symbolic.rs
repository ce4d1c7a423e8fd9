//! Tensors whose elements are positions in the reference, so that converting them moves no data.

use std::ops::Range;

use crate::dtype::{DType, ValueOp};
use crate::error::require;
use crate::geometry::{FlatBlock, MAX_BLOCKS, Region, Side, strides, validate_shape, volume};

const MAX_VALUE_OPS: usize = 64;

/// A tensor as pieces that tile it.
#[derive(Clone, Debug)]
pub(crate) struct SymbolicTensor {
    pub shape: Vec<u64>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub block: FlatBlock,
    /// Padding has none.
    pub origin: Option<Origin>,
}

/// The values of a piece: those of a reference tensor, after `ops`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub source: usize,
    pub ops: Vec<ValueOp>,
    /// The type after `ops`.
    pub dtype: DType,
}

impl SymbolicTensor {
    pub fn new(shape: Vec<u64>, origin: Option<Origin>) -> Result<Self, String> {
        validate_shape(&shape)?;
        let block = FlatBlock::identity(volume(&shape));
        let pieces = if volume(&shape) > 0 {
            vec![Piece { block, origin }]
        } else {
            vec![]
        };
        Ok(Self { shape, pieces })
    }

    /// What it counts against the limits. An empty tensor takes memory too.
    pub fn blocks(&self) -> usize {
        self.pieces.len().max(1)
    }

    pub fn reshaped(self, shape: Vec<u64>) -> Result<Self, String> {
        validate_shape(&shape)?;
        require!(
            volume(&shape) == volume(&self.shape),
            "the shape {:?} cannot become {shape:?}",
            self.shape
        );
        Ok(Self { shape, ..self })
    }

    /// Dimension `d` of the result is dimension `order[d]` of this tensor.
    pub fn permuted(&self, order: &[usize]) -> Result<Self, String> {
        let shape: Vec<u64> = order.iter().map(|&dim| self.shape[dim]).collect();
        let mut new_strides = vec![0; order.len()];
        for (&dim, stride) in order.iter().zip(strides(&shape)) {
            new_strides[dim] = stride;
        }
        self.relocated(shape, &new_strides, |_, index| index)
    }

    pub fn narrowed(&self, dim: usize, range: Range<u64>) -> Result<Self, String> {
        let mut window = Region::whole(&self.shape);
        window.set_range(dim, range);
        self.mapped(window.lengths().to_vec(), |block| {
            block.cropped(Side::Model, &self.shape, &window)
        })
    }

    /// Every `step`th index of a dimension: the first column, once folded into rows of `step`.
    pub fn strided(self, dim: usize, step: u64) -> Result<Self, String> {
        let step = step.min(self.shape[dim]);
        if step <= 1 {
            return Ok(self);
        }
        let count = self.shape[dim].div_ceil(step);
        let mut shape = self.shape.clone();
        shape[dim] = count;
        let mut folded = shape.clone();
        folded.insert(dim + 1, step);
        self.placed(dim, 0, count * step)?
            .reshaped(folded)?
            .narrowed(dim + 1, 0..1)?
            .reshaped(shape)
    }

    pub fn concatenated(parts: &[Self], dim: usize) -> Result<Self, String> {
        let mut shape = parts[0].shape.clone();
        for part in parts {
            let fits = part.shape.len() == shape.len()
                && (0..shape.len()).all(|d| d == dim || part.shape[d] == shape[d]);
            require!(
                fits,
                "the shapes {shape:?} and {:?} cannot be joined",
                part.shape
            );
        }
        shape[dim] = parts
            .iter()
            .fold(0, |sum: u64, part| sum.saturating_add(part.shape[dim]));
        validate_shape(&shape)?;
        let mut joined = Self {
            shape,
            pieces: vec![],
        };
        let mut at = 0;
        for part in parts {
            joined
                .pieces
                .extend(part.placed(dim, at, joined.shape[dim])?.pieces);
            joined.require_trackable()?;
            at += part.shape[dim];
        }
        Ok(joined)
    }

    pub fn padded(self, dim: usize, before: u64, after: u64) -> Result<Self, String> {
        let zeros = |length| {
            let mut shape = self.shape.clone();
            shape[dim] = length;
            Self::new(shape, None)
        };
        let before = zeros(before)?;
        let after = zeros(after)?;
        Self::concatenated(&[before, self, after], dim)
    }

    pub fn padded_with_edges(self, dim: usize, before: u64, after: u64) -> Result<Self, String> {
        let length = self.shape[dim];
        require!(
            length > 0,
            "dimension {dim} is empty, so it has no edge to repeat"
        );
        let copies = |at: u64, count: u64| {
            let edge = self.narrowed(dim, at..at + 1)?;
            require!(
                count.saturating_mul(edge.blocks() as u64) <= MAX_BLOCKS as u64,
                "{count} copies take more than {MAX_BLOCKS} blocks, so they cannot be tracked"
            );
            Ok(vec![edge; count as usize])
        };
        let mut parts = copies(0, before)?;
        let last_copies = copies(length - 1, after)?;
        parts.push(self);
        parts.extend(last_copies);
        Self::concatenated(&parts, dim)
    }

    pub fn transformed(mut self, op: ValueOp) -> Result<Self, String> {
        let mut dtypes = self
            .pieces
            .iter()
            .filter_map(|piece| Some(piece.origin.as_ref()?.dtype));
        if let (ValueOp::Scale(_) | ValueOp::Shift(_), Some(dtype)) = (op, dtypes.next()) {
            require!(
                dtypes.all(|other| other == dtype),
                "the tensor joins several dtypes: cast it first"
            );
            require!(
                dtype.is_float(),
                "the tensor is {dtype}: cast it to a float type first"
            );
        }
        let keeps_zero = match op {
            ValueOp::Cast(dtype) => dtype != DType::F8E8M0,
            ValueOp::Scale(factor) => factor.is_sign_positive(),
            ValueOp::Shift(term) => term == 0.0,
        };
        for piece in &mut self.pieces {
            let Some(origin) = &mut piece.origin else {
                require!(keeps_zero, "padding must stay +0, so pad after this step");
                continue;
            };
            if op != ValueOp::Cast(origin.dtype) {
                require!(
                    origin.ops.len() < MAX_VALUE_OPS,
                    "a tensor takes at most {MAX_VALUE_OPS} casts, scales and shifts"
                );
                origin.ops.push(op.for_type(origin.dtype));
                origin.dtype = op.result_type(origin.dtype);
            }
        }
        Ok(self)
    }

    /// This tensor at index `at` of a dimension that has grown to `length`. The rest is left open.
    fn placed(&self, dim: usize, at: u64, length: u64) -> Result<Self, String> {
        let mut shape = self.shape.clone();
        shape[dim] = length;
        let new_strides = strides(&shape);
        self.relocated(shape, &new_strides, |d, index| {
            if d == dim { index + at } else { index }
        })
    }

    fn relocated(
        &self,
        shape: Vec<u64>,
        new_strides: &[u64],
        place: impl Fn(usize, u64) -> u64,
    ) -> Result<Self, String> {
        self.mapped(shape, |block| {
            let mut parts = block.aligned(Side::Model, &self.shape)?;
            for part in &mut parts {
                part.relocate(Side::Model, &self.shape, new_strides, &place);
            }
            Ok(parts)
        })
    }

    fn mapped(
        &self,
        shape: Vec<u64>,
        parts_of: impl Fn(&FlatBlock) -> Result<Vec<FlatBlock>, String>,
    ) -> Result<Self, String> {
        let mut result = Self {
            shape,
            pieces: Vec::with_capacity(1),
        };
        for piece in &self.pieces {
            for block in parts_of(&piece.block)? {
                result.pieces.push(Piece {
                    block: block.coalesced(Side::Model),
                    origin: piece.origin.clone(),
                });
            }
            result.require_trackable()?;
        }
        Ok(result)
    }

    fn require_trackable(&self) -> Result<(), String> {
        require!(
            self.pieces.len() <= MAX_BLOCKS,
            "it takes more than {MAX_BLOCKS} blocks, so it cannot be tracked"
        );
        Ok(())
    }
}
