//! Products of matrices and vectors.

use ascend_ops_kernels::loops::{DType, Matmul, Operand, View, ViewMut};

use super::Viewable;
use super::temporary::Temporary;
use crate::cpu::cpu;
use crate::{Parallel, Result, aten};

// Values of `cubeMathType`.
const KEEP_DTYPE: i64 = 0;
const USE_FP16: i64 = 2;

/// Either factor may be a vector, whose axis `out` then lacks.
fn multiply(
    parallel: &dyn Parallel,
    product: Matmul<'_>,
    cube_math_type: i64,
    out: ViewMut<'_>,
) -> Result<()> {
    let cpu = cpu(parallel)?;
    let Matmul { mut a, mut b, .. } = product;
    let mut shape = out.shape().to_vec();
    if let [depth] = *b.shape() {
        b = b.with_unit_axes(&[depth, 1])?;
        shape.push(1);
    }
    if let [depth] = *a.shape() {
        a = a.with_unit_axes(&[1, depth])?;
        shape.insert(shape.len() - 1, 1);
    }

    let is_halved = cube_math_type == USE_FP16 && [a.dtype(), b.dtype()] != [DType::BF16; 2];
    let rounded = |factor: View<'_>| match factor.dtype() {
        dtype if is_halved && dtype.is_float() => DType::F16,
        dtype => dtype,
    };
    let [mut for_a, mut for_b, mut for_wide]: [Temporary; 3] = Default::default();
    let mut a = for_a.convert(cpu, a, rounded(a))?;
    let b = for_b.convert(cpu, b, rounded(b))?;
    // The sums are as wide as the wider factor.
    if out.dtype() == DType::F64 {
        a = for_wide.convert(cpu, a, DType::F64)?;
    }
    Ok(Matmul { a, b, ..product }.run(cpu, out.with_unit_axes(&shape)?)?)
}

pub(crate) fn matmul(call: aten::matmul::Call<'_>) -> Result<()> {
    let product = Matmul::new(call.self_.view()?, call.other.view()?);
    multiply(
        call.parallel,
        product,
        call.cube_math_type,
        call.out.view()?,
    )
}

pub(crate) fn mv(call: aten::mv::Call<'_>) -> Result<()> {
    let product = Matmul::new(call.self_.view()?, call.vec.view()?);
    multiply(
        call.parallel,
        product,
        call.cube_math_type,
        call.out.view()?,
    )
}

pub(crate) fn dot(call: aten::dot::Call<'_>) -> Result<()> {
    let product = Matmul::new(call.self_.view()?, call.tensor.view()?);
    multiply(call.parallel, product, KEEP_DTYPE, call.out.view()?)
}

pub(crate) fn addmm(call: aten::addmm::Call<'_>) -> Result<()> {
    let sum = Matmul {
        a: call.mat1.view()?,
        b: call.mat2.view()?,
        alpha: call.alpha.into(),
        addend: Some((call.beta.into(), call.self_.view()?.into())),
    };
    multiply(call.parallel, sum, call.cube_math_type, call.out.view()?)
}

pub(crate) fn addmm_in_place(call: aten::addmm_in_place::Call<'_>) -> Result<()> {
    let sum = Matmul {
        a: call.mat1.view()?,
        b: call.mat2.view()?,
        alpha: call.alpha.into(),
        addend: Some((call.beta.into(), Operand::Output)),
    };
    multiply(call.parallel, sum, call.cube_math_type, call.self_.view()?)
}

pub(crate) fn baddbmm(call: aten::baddbmm::Call<'_>) -> Result<()> {
    let sum = Matmul {
        a: call.batch1.view()?,
        b: call.batch2.view()?,
        alpha: call.alpha.into(),
        addend: Some((call.beta.into(), call.self_.view()?.into())),
    };
    multiply(call.parallel, sum, call.cube_math_type, call.out.view()?)
}
