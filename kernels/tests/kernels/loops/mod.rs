//! The shared loops against plain ones, at every level, on one thread and on several.

mod along_axes;
mod dequantize;
mod elementwise;
mod matmul;
mod movement;
mod places;
mod reductions;

use ascend_ops_kernels::loops::{DType, Scalar, View, ViewMut};
use ascend_ops_kernels::{Cpu, Level, Parallel, Rayon, Serial};
use bytemuck::{cast_slice, cast_slice_mut};
use rand::Rng;

use crate::{Three, random};

/// A tensor whose elements are found and converted one at a time.
#[derive(Clone)]
struct Tensor {
    dtype: DType,
    shape: Vec<usize>,
    strides: Vec<usize>,
    words: Vec<u64>,
}

/// How a tensor lies in memory.
#[derive(Clone, Copy, Debug)]
enum Lie {
    Packed,
    /// With the last two axes swapped.
    Transposed,
    /// In column-major order, with gaps along every axis.
    Scattered,
}

const LIES: [Lie; 3] = [Lie::Packed, Lie::Transposed, Lie::Scattered];

impl Tensor {
    /// All its bytes are the same, and not zero.
    fn blank(dtype: DType, shape: &[usize], lie: Lie) -> Self {
        let mut inside_out: Vec<_> = (0..shape.len()).rev().collect();
        let mut stride = 1;
        let mut gap = 0;
        match lie {
            Lie::Transposed if shape.len() > 1 => inside_out.swap(0, 1),
            Lie::Scattered => {
                inside_out.reverse();
                (stride, gap) = (2, 1);
            }
            _ => {}
        }
        let mut strides = vec![0; shape.len()];
        for axis in inside_out {
            strides[axis] = stride;
            stride = stride * shape[axis] + gap;
        }
        let words = vec![0x5555_5555_5555_5555; dtype.bytes_for(stride).div_ceil(8)];
        Self {
            dtype,
            shape: shape.to_vec(),
            strides,
            words,
        }
    }

    fn from_fn(
        dtype: DType,
        shape: &[usize],
        lie: Lie,
        mut value: impl FnMut(usize) -> Scalar,
    ) -> Self {
        let mut tensor = Self::blank(dtype, shape, lie);
        for index in 0..tensor.numel() {
            let offset = tensor.offset(shape, index);
            value(index).store(dtype, cast_slice_mut(&mut tensor.words), offset);
        }
        tensor
    }

    fn of(dtype: DType, values: &[f64]) -> Self {
        Self::from_fn(dtype, &[values.len()], Lie::Packed, |i| values[i].into())
    }

    /// Small whole numbers, whose sums and products are exact in any order.
    fn whole(dtype: DType, shape: &[usize], lie: Lie) -> Self {
        let values = random(shape.iter().product(), |rng| rng.random_range(-4..=4));
        Self::from_fn(dtype, shape, lie, |i| Scalar::Int(values[i]))
    }

    fn numel(&self) -> usize {
        self.shape.iter().product()
    }

    /// Of the element that has a row-major `index` once this is broadcast to `shape`.
    fn offset(&self, shape: &[usize], mut index: usize) -> usize {
        let mut offset = 0;
        for ((size, own), stride) in shape
            .iter()
            .rev()
            .zip(self.shape.iter().rev())
            .zip(self.strides.iter().rev())
        {
            offset += index % size % own * stride;
            index /= size;
        }
        offset
    }

    fn broadcast(&self, shape: &[usize]) -> Vec<Scalar> {
        let load = |index| {
            Scalar::load(
                self.dtype,
                cast_slice(&self.words),
                self.offset(shape, index),
            )
        };
        (0..shape.iter().product()).map(load).collect()
    }

    fn values(&self) -> Vec<Scalar> {
        self.broadcast(&self.shape)
    }

    fn view(&self) -> View<'_> {
        View::new(
            self.dtype,
            &self.shape,
            &self.strides,
            cast_slice(&self.words),
        )
        .unwrap()
    }

    fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::new(
            self.dtype,
            &self.shape,
            &self.strides,
            cast_slice_mut(&mut self.words),
        )
        .unwrap()
    }

    /// What `run` makes of a copy at each level, which must not depend on the threads.
    fn after(&self, run: impl Fn(Cpu, ViewMut)) -> Vec<Self> {
        let at_level = |level| {
            let [serial, others @ ..] =
                [&Serial as &dyn Parallel, &Three, &Rayon].map(|parallel| {
                    let mut out = self.clone();
                    run(Cpu { parallel, level }, out.view_mut());
                    out
                });
            assert!(
                others.iter().all(|out| out.words == serial.words),
                "threads matter at {level}"
            );
            serial
        };
        Level::available().into_iter().map(at_level).collect()
    }

    /// Checks the elements, of which any NaN will do for another.
    #[track_caller]
    fn assert_is(&self, expected: &Self, case: &str) {
        if self.words == expected.words {
            return;
        }
        let values = self.values();
        let wanted = expected.values();
        for (index, (value, wanted)) in values.iter().zip(&wanted).enumerate() {
            let same = value == wanted || value.is_nan() && wanted.is_nan();
            assert!(
                same,
                "{case}: element {index} is {value}, expected {wanted}"
            );
        }
        // Zeros and NaNs aside, the bytes between the elements are all that can differ.
        let cleared = |tensor: &Self| {
            let mut words = tensor.words.clone();
            for index in 0..tensor.numel() {
                let offset = tensor.offset(&tensor.shape, index);
                Scalar::Int(0).store(tensor.dtype, cast_slice_mut(&mut words), offset);
            }
            words
        };
        assert!(
            cleared(self) == cleared(expected),
            "{case}: a gap was written"
        );
    }
}

/// Checks that `run` fills a tensor with `expected`, and touches nothing between its elements.
#[track_caller]
fn check(
    case: &str,
    (dtype, shape, lie): (DType, &[usize], Lie),
    expected: &[Scalar],
    run: impl Fn(Cpu, ViewMut),
) {
    let expected = Tensor::from_fn(dtype, shape, lie, |i| expected[i]);
    for out in Tensor::blank(dtype, shape, lie).after(run) {
        out.assert_is(&expected, case);
    }
}

fn serial() -> Cpu<'static> {
    Cpu::new(&Serial).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: ascend_ops_kernels::Result<T>, cause: &str) {
    let message = outcome.err().expect("a refusal").to_string();
    assert!(message.contains(cause), "{message}");
}
