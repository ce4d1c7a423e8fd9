//! Operators that combine the elements which indices name with other values.

use super::movement::convert_element;
use crate::cpu::aten::places::{Selection, advanced, elements, integers, slices};
use crate::op::Number::{self, Float, Int};
use crate::op::{Input, Mutated, Output, Strided};
use crate::runtime::Scalar;
use crate::tensor::CollectFallibly;
use crate::{DType, Layout, Result, aten};

/// The tensor that an operator updates.
struct Target<'a> {
    dtype: DType,
    layout: Layout,
    bytes: &'a mut [u8],
}

impl<'a> Target<'a> {
    fn in_place(tensor: Mutated<'a>) -> Self {
        Self {
            dtype: tensor.dtype,
            layout: *tensor.layout,
            bytes: tensor.bytes,
        }
    }

    fn copied(from: Strided<'_>, out: Output<'a>) -> Result<Self> {
        for (index, at) in from.layout.relative_offsets().enumerate() {
            convert_element((from.dtype, from.bytes, at), (out.dtype, out.bytes, index));
        }
        Ok(Self {
            dtype: out.dtype,
            layout: Layout::contiguous(from.shape())?,
            bytes: out.bytes,
        })
    }

    /// Folds `values` into the `picked` elements, and rounds each of those once.
    fn fold(
        self,
        picked: &Selection,
        values: impl ExactSizeIterator<Item = Number>,
        combine: fn(Number, Number) -> Number,
    ) {
        let mut places = picked.places.offsets();
        let mut terms = values
            .map(|value| (places.next(), value))
            .collect_or_unwind();
        terms.sort_by_key(|&(place, _)| place);
        for own in terms.chunk_by(|one, next| one.0 == next.0) {
            let place = own[0].0.expect("there is a place for each value");
            let old = Number::load(self.dtype, self.bytes, place);
            let new = own.iter().map(|&(_, value)| value).fold(old, combine);
            new.store(self.dtype, self.bytes, place);
        }
    }

    /// Updates the `picked` elements with those of `values` that `used` lays out.
    fn update(self, reduce: &str, picked: &Selection, values: Input<'_>, used: &Layout) {
        let numbers = used.offsets().map(|at| values.number(at));
        match reduce {
            "add" => self.fold(picked, numbers, |sum, term| sum + term),
            "multiply" => self.fold(picked, numbers, |product, factor| product * factor),
            _ => {
                for (at, place) in used.offsets().zip(picked.places.offsets()) {
                    convert_element(
                        (values.dtype, values.bytes, at),
                        (self.dtype, self.bytes, place),
                    );
                }
            }
        }
    }

    fn scatter(self, reduce: &str, dim: i64, index: Input<'_>, src: Input<'_>) -> Result<()> {
        // Each element of `index` goes with the one of `src` at the same place.
        let mut strides = Layout::contiguous(src.shape())?.strides().to_vec();
        strides.resize(index.shape().len(), 0);
        let used = Layout::new(index.shape(), &strides, 0)?;
        let picked = elements(&self.layout, dim, index)?;
        self.update(reduce, &picked, src, &used);
        Ok(())
    }

    fn scatter_value(self, reduce: &str, dim: i64, index: Input<'_>, value: Scalar) -> Result<()> {
        let mut bytes = [0; 16];
        Number::from(value).store(self.dtype, &mut bytes, 0);
        let value = Input {
            dtype: self.dtype,
            shape: &[],
            bytes: &bytes,
            transposed: false,
        };
        self.scatter(reduce, dim, index, value)
    }
}

pub(crate) fn index_put_in_place(call: aten::index_put_in_place::Call<'_>) -> Result<()> {
    let picked = advanced(call.self_.layout, &call.indices)?;
    let used = Layout::contiguous(call.values.shape())?.expand(&picked.shape)?;
    let reduce = if call.accumulate { "add" } else { "none" };
    Target::in_place(call.self_).update(reduce, &picked, call.values, &used);
    Ok(())
}

pub(crate) fn index_add(call: aten::index_add::Call<'_>) -> Result<()> {
    let target = Target::copied(call.self_, call.out)?;
    let picked = slices(&target.layout, call.dim, integers(call.index))?;
    let alpha = match Number::from(call.alpha) {
        alpha if target.dtype.is_float() => alpha,
        alpha => Int(alpha.int()),
    };
    let terms = (0..call.source.numel()).map(|at| alpha * call.source.number(at));
    target.fold(&picked, terms, |sum, term| sum + term);
    Ok(())
}

pub(crate) fn scatter(call: aten::scatter::Call<'_>) -> Result<()> {
    Target::copied(call.self_, call.out)?.scatter(call.reduce, call.dim, call.index, call.src)
}

pub(crate) fn scatter_in_place(call: aten::scatter_in_place::Call<'_>) -> Result<()> {
    Target::in_place(call.self_).scatter(call.reduce, call.dim, call.index, call.src)
}

pub(crate) fn scatter_value(call: aten::scatter_value::Call<'_>) -> Result<()> {
    let target = Target::copied(call.self_, call.out)?;
    target.scatter_value(call.reduce, call.dim, call.index, call.value)
}

pub(crate) fn scatter_value_in_place(call: aten::scatter_value_in_place::Call<'_>) -> Result<()> {
    Target::in_place(call.self_).scatter_value(call.reduce, call.dim, call.index, call.value)
}

pub(crate) fn scatter_add(call: aten::scatter_add::Call<'_>) -> Result<()> {
    Target::copied(call.self_, call.out)?.scatter("add", call.dim, call.index, call.src)
}

pub(crate) fn embedding_backward(mut call: aten::embedding_backward::Call<'_>) -> Result<()> {
    let width = call.out.shape()[1];
    let mut tokens = integers(call.indices).enumerate().collect_or_unwind();
    tokens.sort_by_key(|&(_, row)| row);
    let mut rest = &tokens[..];
    for row in 0..call.num_weights {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|&(_, index)| index <= row));
        let own = if call.padding_idx == Some(row) {
            &[]
        } else {
            own
        };
        let divisor = if call.scale_grad_by_freq {
            own.len().max(1)
        } else {
            1
        };
        for column in 0..width {
            let terms = (own.iter()).map(|(token, _)| call.grad_output.get(token * width + column));
            let mean = terms.fold(0.0, |sum, term| sum + term) / divisor as f64;
            call.out
                .set_number(row as usize * width + column, Float(mean));
        }
    }
    Ok(())
}
