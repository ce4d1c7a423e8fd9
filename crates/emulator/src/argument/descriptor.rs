//! What a descriptor of a tensor, a scalar, an array or a list holds.

use ascend_ops::DType;
use ascend_ops::op::Number;
use smallvec::SmallVec;

use crate::device::Address;
use crate::handle::Handle;
use crate::pointer::{Array, bad_argument, null};
use crate::status::{ACLNN_INVALID, Outcome};

/// The capacity of CANN's shape container.
const MAX_DIMS: u64 = 25;

pub(crate) type Dims = SmallVec<[i64; 8]>;

/// The C type of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DescriptorKind {
    Tensor,
    Scalar,
    IntArray,
    FloatArray,
    BoolArray,
    TensorList,
    ScalarList,
}

pub(crate) struct TensorDesc {
    pub shape: Dims,
    pub strides: Dims,
    pub storage: Dims,
    pub offset: i64,
    pub dtype: i32,
    pub format: i32,
    pub data: Address,
}

impl TensorDesc {
    #[inline(always)]
    pub fn new(
        shape: (Array<i64>, u64),
        dtype: i32,
        strides: Array<i64>,
        offset: i64,
        format: i32,
        storage: (Array<i64>, u64),
        data: Address,
    ) -> Outcome<Self> {
        let rank = shape.1;
        let shape = dims(shape, "viewDims")?;
        let storage = dims(storage, "storageDims")?;
        let strides = strides
            .get(rank)
            .map_or_else(|| row_major(&shape), Dims::from_slice);
        Ok(Self {
            shape,
            strides,
            storage,
            offset,
            dtype,
            format,
            data,
        })
    }

    pub fn reshape(&mut self, shape: &[usize]) {
        self.shape = shape.iter().map(|size| *size as i64).collect();
        self.strides = row_major(&self.shape);
    }
}

fn dims((values, rank): (Array<i64>, u64), name: &str) -> Outcome<Dims> {
    match rank {
        0 => Ok(Dims::new()),
        1..=MAX_DIMS => values
            .get(rank)
            .map(Dims::from_slice)
            .ok_or_else(|| null(name)),
        _ => Err(bad_argument(
            ACLNN_INVALID,
            format!("{name} has {rank} dimensions, over {MAX_DIMS}"),
        )),
    }
}

/// The product of sizes that are not negative. It saturates, since C may pass any.
pub(crate) fn element_count(sizes: &[i64]) -> usize {
    sizes
        .iter()
        .fold(1, |count, &size| count.saturating_mul(size as usize))
}

fn row_major(shape: &[i64]) -> Dims {
    let after = |axis: usize| {
        shape[axis + 1..]
            .iter()
            .fold(1_i64, |all, size| all.saturating_mul(*size))
    };
    (0..shape.len()).map(after).collect()
}

pub(crate) enum Content {
    Tensor(TensorDesc),
    Scalar(DType, Number),
    /// A scalar's real and imaginary parts.
    Complex(DType, [f64; 2]),
    Ints(Dims),
    Floats(Vec<f64>),
    Bools(SmallVec<[bool; 8]>),
    List(Vec<Handle>),
}

pub(crate) struct Descriptor {
    pub kind: DescriptorKind,
    pub content: Content,
    /// The operator that has changed it.
    pub rewritten_by: Option<&'static str>,
}
