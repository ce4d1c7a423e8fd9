//! Methods that work on each element.

use super::operand::{Kind, Operand};
use crate::runtime::Scalar;
use crate::{DType, Result, Tensor, aten};

macro_rules! unary {
    ($($name:ident: $doc:literal,)*) => {$(
        #[doc = $doc]
        pub fn $name(&self) -> Result<Self> {
            Ok(aten::$name::call(&self.running_device(), self, &Default::default())?.out)
        }
    )*};
}

macro_rules! binary {
    ($($name:ident, $with_number:ident: $doc:literal,)*) => {$(
        #[doc = $doc]
        pub fn $name(&self, other: impl Operand) -> Result<Self> {
            let device = &self.running_device();
            Ok(match other.kind() {
                Kind::Tensor(other) => aten::$name::call(device, self, other, &Default::default())?.out,
                Kind::Number(other) => aten::$with_number::call(device, self, other, &Default::default())?.out,
            })
        }
    )*};
}

macro_rules! in_place {
    ($($name:ident, $with_number:ident: $doc:literal,)*) => {$(
        #[doc = $doc]
        pub fn $name(&mut self, other: impl Operand) -> Result<()> {
            let device = &self.running_device();
            match other.kind() {
                Kind::Tensor(other) => aten::$name::call(device, self, other, &Default::default()).map(drop),
                Kind::Number(other) => aten::$with_number::call(device, self, other, &Default::default()).map(drop),
            }
        }
    )*};
}

/// # Elementwise operators
///
/// Operands are broadcast and promoted as in PyTorch. `+`, `-`, `*` and `/` give a `Result` too.
impl Tensor {
    unary! {
        abs: "The magnitudes.",
        cos: "The cosines.",
        exp: "`e` to the power of each element.",
        gelu: "GELU, with `erf`. [`aten::gelu`] also has the `tanh` form.",
        log: "The natural logarithms.",
        neg: "`-self`.",
        reciprocal: "`1 / self`.",
        relu: "`max(self, 0)`.",
        round: "The nearest whole numbers. A tie goes to the even one.",
        rsqrt: "`1 / sqrt(self)`.",
        sigmoid: "`1 / (1 + exp(-self))`.",
        silu: "`self * sigmoid(self)`.",
        sin: "The sines.",
        sqrt: "The square roots.",
        tanh: "The hyperbolic tangents.",
    }

    binary! {
        add, add_scalar: "`self + other`.",
        sub, sub_scalar: "`self - other`.",
        mul, mul_scalar: "`self * other`.",
        div, div_scalar: "`self / other`, as floats.",
        pow, pow_scalar: "`self` to the power of `other`.",
        eq, eq_scalar: "`self == other`, as bools.",
        ne, ne_scalar: "`self != other`, as bools.",
        lt, lt_scalar: "`self < other`, as bools.",
        le, le_scalar: "`self <= other`, as bools.",
        gt, gt_scalar: "`self > other`, as bools.",
        ge, ge_scalar: "`self >= other`, as bools.",
    }

    in_place! {
        add_in_place, add_scalar_in_place: "`self += other`.",
        sub_in_place, sub_scalar_in_place: "`self -= other`.",
        mul_in_place, mul_scalar_in_place: "`self *= other`.",
        div_in_place, div_scalar_in_place: "`self /= other`.",
    }

    /// This tensor if it has `dtype`, or else a contiguous copy that has.
    ///
    /// It converts as [`aten::cast`] does, and on an NPU does not wait.
    ///
    /// ```
    /// use ascend_ops::{DType, Device, Tensor};
    ///
    /// let x = Tensor::from_slice(&Device::cpu(), &[1.5f32, -2.5], &[2])?;
    /// assert_eq!(x.to_dtype(DType::I32)?.to_vec::<i32>()?, [1, -2]);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    pub fn to_dtype(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        Ok(aten::cast::call(&self.running_device(), self, dtype, &Default::default())?.out)
    }

    /// Overwrites the elements with `source`, which is broadcast and converted to fit.
    pub fn assign(&mut self, source: impl Operand) -> Result<()> {
        let device = &self.running_device();
        match source.kind() {
            Kind::Tensor(source) => {
                aten::copy_in_place::call(device, self, source, &Default::default()).map(drop)
            }
            Kind::Number(value) => {
                aten::fill_in_place::call(device, self, value, &Default::default()).map(drop)
            }
        }
    }

    /// The larger of each pair. NaN wins.
    pub fn maximum(&self, other: &Tensor) -> Result<Self> {
        Ok(aten::maximum::call(&self.running_device(), self, other, &Default::default())?.out)
    }

    /// The smaller of each pair. NaN wins.
    pub fn minimum(&self, other: &Tensor) -> Result<Self> {
        Ok(aten::minimum::call(&self.running_device(), self, other, &Default::default())?.out)
    }

    /// Each element, held between `min` and `max`.
    pub fn clamp(&self, min: impl Into<Scalar>, max: impl Into<Scalar>) -> Result<Self> {
        let options = aten::clamp::Options::new().min(min.into()).max(max.into());
        Ok(aten::clamp::call(&self.running_device(), self, &options)?.out)
    }

    /// `on_true` where this tensor of bools is true, and `on_false` elsewhere.
    pub fn where_cond(&self, on_true: &Tensor, on_false: &Tensor) -> Result<Self> {
        let device = &self.running_device();
        Ok(aten::where_::call(device, self, on_true, on_false, &Default::default())?.out)
    }

    /// A copy that has `value` where `mask` is true. The mask is broadcast to this tensor.
    pub fn masked_fill(&self, mask: &Tensor, value: impl Into<Scalar>) -> Result<Self> {
        let device = &self.running_device();
        // CANN has only the form that works in place.
        let mut filled = self.to(device)?;
        aten::masked_fill_in_place::call(
            device,
            &mut filled,
            mask,
            value.into(),
            &Default::default(),
        )?;
        Ok(filled)
    }
}
