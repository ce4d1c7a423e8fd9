//! The layouts of attention's tensors, as `[batch, token, head, column]`.

use ascend_ops_kernels::loops::{View, ViewMut};

use crate::op::{Input, Output, Strided};
use crate::{Layout, Result};

/// The sizes and strides of those four axes.
#[derive(Clone, Copy)]
struct Axes {
    sizes: [usize; 4],
    strides: [usize; 4],
}

impl Axes {
    /// `letters` name the axes of `layout`, as in `BNSD`. An `H` holds all the `heads`.
    fn new(letters: &str, layout: &Layout, heads: usize) -> Self {
        let mut sizes = [1; 4];
        let mut strides = [0; 4];
        for ((letter, &size), &stride) in letters
            .chars()
            .zip(layout.shape().iter())
            .zip(layout.strides())
        {
            let axis = match letter {
                'B' => 0,
                'S' | 'T' => 1,
                'N' => 2,
                _ => 3,
            };
            sizes[axis] = size;
            strides[axis] = stride;
            if letter == 'H' {
                sizes[2] = heads;
                sizes[3] = size / heads;
                strides[2] = sizes[3].saturating_mul(stride);
            }
        }
        Self { sizes, strides }
    }
}

/// An input whose axes `letters` name.
pub(super) fn heads_of<'a>(input: Strided<'a>, letters: &str, heads: usize) -> Result<View<'a>> {
    let Axes { sizes, strides } = Axes::new(letters, input.layout, heads);
    Ok(View::new(
        input.dtype.into(),
        &sizes,
        &strides,
        input.bytes,
    )?)
}

/// A mask or a bias, as `[batch, head, query, key]`. It has those of the `sizes` that are not 1,
/// and is repeated along the others of the first three for the rows of `query`.
pub(super) fn by_score<'a>(input: Input<'a>, sizes: [usize; 4], query: View) -> Result<View<'a>> {
    let shape = query.shape();
    let rows = [shape[0], shape[2], shape[1]];
    let mut repeated = sizes;
    for (size, all) in repeated
        .iter_mut()
        .zip(rows)
        .filter(|(size, _)| **size == 1)
    {
        *size = all;
    }
    Ok(View::packed(input.dtype.into(), &sizes, input.bytes)?.broadcast(&repeated)?)
}

/// An output of heads.
pub(crate) struct Heads<'a> {
    output: Output<'a>,
    axes: Axes,
}

impl<'a> Heads<'a> {
    pub(super) fn new(output: Output<'a>, letters: &str, heads: usize) -> Result<Self> {
        let axes = Axes::new(letters, &Layout::contiguous(output.shape)?, heads);
        Ok(Self { output, axes })
    }

    /// The number of columns.
    pub(super) fn width(&self) -> usize {
        self.axes.sizes[3]
    }

    /// Stores the columns of one batch, token and head.
    pub(crate) fn set(&mut self, row: [usize; 3], values: &[f64]) {
        let strides = self.axes.strides;
        let start: usize = row
            .iter()
            .zip(strides)
            .map(|(at, stride)| at * stride)
            .sum();
        for (column, &value) in values.iter().enumerate() {
            self.output.set(start + column * strides[3], value);
        }
    }

    pub(crate) fn into_view(self) -> Result<ViewMut<'a>> {
        let Axes { sizes, strides } = self.axes;
        let output = self.output;
        Ok(ViewMut::new(
            output.dtype.into(),
            &sizes,
            &strides,
            output.bytes,
        )?)
    }
}
