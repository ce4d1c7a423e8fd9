//! Operators that reduce axes, and the running sum.

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{
    self, DType, Extreme, Fold, Function, MAX, MIN, PRODUCT, Reduction, SUM, View, ViewMut, fill,
    floats, integers,
};

use super::temporary::Temporary;
use super::{Viewable, axes, axis};
use crate::cpu::cpu;
use crate::op::{Input, Number, Output};
use crate::{Parallel, Result, aten};

/// What every reduction is given.
struct Operands<'a> {
    cpu: Cpu<'a>,
    x: View<'a>,
    axes: Vec<usize>,
    out: ViewMut<'a>,
}

impl<'a> Operands<'a> {
    fn new(
        parallel: &'a dyn Parallel,
        x: Input<'a>,
        dims: &[i64],
        out: Output<'a>,
    ) -> Result<Self> {
        Ok(Self {
            cpu: cpu(parallel)?,
            x: x.view()?,
            axes: axes(dims, x.shape().len()),
            out: out.view()?,
        })
    }

    /// How many elements make one result.
    fn count(&self) -> usize {
        self.x.numel() / self.out.numel().max(1)
    }

    /// For a result that is not rounded until the end.
    fn float_dtype(&self) -> DType {
        if [self.x.dtype(), self.out.dtype()].contains(&DType::F64) {
            DType::F64
        } else {
            DType::F32
        }
    }

    /// In the dtype of the result.
    fn fold(self, fold: &Fold) -> Result<()> {
        let dtype = self.out.dtype();
        self.fold_between(dtype, None, fold, None)
    }

    /// `after(fold(before(x)))`, computed in `dtype`.
    fn fold_between(
        self,
        dtype: DType,
        before: Option<&Function>,
        fold: &Fold,
        after: Option<&Function>,
    ) -> Result<()> {
        let axes = &self.axes;
        let reduction = Reduction {
            fold,
            dtype,
            axes,
            before,
            after,
        };
        Ok(reduction.run(self.cpu, self.x, &[], self.out)?)
    }

    fn mean(self, dtype: DType) -> Result<()> {
        let count = self.count();
        let divide = floats!(|total| total / count as f64).or(integers!(|total| {
            let parts = total.div_rem(T::from_i64(count as i64));
            parts.map_or(T::ZERO, |(quotient, _)| quotient)
        }));
        self.fold_between(dtype, None, &SUM, Some(&divide))
    }

    fn fold_bools(self, fold: &Fold) -> Result<()> {
        // An empty lane gives the fold's identity, which is neither 0 nor 1.
        let is_set = integers!(|truth| truth > T::ZERO);
        self.fold_between(DType::Bool, None, fold, Some(&is_set))
    }

    /// The variance or its root. The means come first, since a difference of sums would cancel.
    fn variance(self, correction: i64, is_root: bool) -> Result<()> {
        let dtype = self.float_dtype();
        let mut kept = self.x.shape().to_vec();
        for (axis, size) in kept.iter_mut().enumerate() {
            if self.axes.contains(&axis) {
                *size = 1;
            }
        }
        let mut temporary = Temporary::default();
        let mut means = temporary.hold(dtype, &kept)?;
        let axes = self.axes.clone();
        let out = means.reborrow();
        Operands {
            cpu: self.cpu,
            x: self.x,
            axes,
            out,
        }
        .mean(dtype)?;

        let degrees = (self.count() as f64 - correction as f64).max(0.0);
        let square = floats!(|x, mean| (x - mean) * (x - mean));
        let finish = floats!(|total| if is_root {
            (total / degrees).sqrt()
        } else {
            total / degrees
        });
        let squares = Reduction {
            before: Some(&square),
            after: Some(&finish),
            ..Reduction::new(&SUM, dtype, &self.axes)
        };
        Ok(squares.run(self.cpu, self.x, &[means.view().into()], self.out)?)
    }

    /// The output is the indices.
    fn extreme(self, which: Extreme, values: Option<ViewMut>) -> Result<()> {
        Ok(loops::extreme(
            self.cpu, which, self.x, &self.axes, values, self.out,
        )?)
    }
}

pub(crate) fn sum(call: aten::sum::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    Operands::new(call.parallel, call.self_, dims, call.out)?.fold(&SUM)
}

pub(crate) fn mean(call: aten::mean::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    let dtype = call.out.dtype();
    Operands::new(call.parallel, call.self_, dims, call.out)?.mean(dtype.into())
}

pub(crate) fn prod(call: aten::prod::Call<'_>) -> Result<()> {
    Operands::new(call.parallel, call.self_, call.dim.as_slice(), call.out)?.fold(&PRODUCT)
}

pub(crate) fn all(call: aten::all::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    Operands::new(call.parallel, call.self_, dims, call.out)?.fold_bools(&MIN)
}

pub(crate) fn any(call: aten::any::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    Operands::new(call.parallel, call.self_, dims, call.out)?.fold_bools(&MAX)
}

pub(crate) fn vector_norm(call: aten::vector_norm::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    let operands = Operands::new(call.parallel, call.self_, dims, call.out)?;
    if operands.x.numel() == 0 {
        return Ok(fill(operands.cpu, Number::Int(0), operands.out)?);
    }
    let magnitude = || floats!(|x| x.abs());
    let (before, fold, after) = match Number::from(call.ord).float() {
        0.0 => (floats!(|x| x.is_true()), &SUM, None),
        1.0 => (magnitude(), &SUM, None),
        2.0 => (
            floats!(|x| x * x),
            &SUM,
            Some(floats!(|total| total.sqrt())),
        ),
        order if order >= i32::MAX.into() => (magnitude(), &MAX, None),
        order if -order >= i32::MAX.into() => (magnitude(), &MIN, None),
        order => {
            let power = |exponent| floats!(|x| x.abs().powf(T::from_f64(exponent)));
            (power(order), &SUM, Some(power(1.0 / order)))
        }
    };
    let dtype = operands.float_dtype();
    operands.fold_between(dtype, Some(&before), fold, after.as_ref())
}

pub(crate) fn var(call: aten::var::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    Operands::new(call.parallel, call.self_, dims, call.out)?.variance(call.correction, false)
}

pub(crate) fn std(call: aten::std_dev::Call<'_>) -> Result<()> {
    let dims = call.dim.unwrap_or_default();
    Operands::new(call.parallel, call.self_, dims, call.out)?.variance(call.correction, true)
}

pub(crate) fn amax(call: aten::amax::Call<'_>) -> Result<()> {
    Operands::new(call.parallel, call.self_, call.dim, call.out)?.fold(&MAX)
}

pub(crate) fn amin(call: aten::amin::Call<'_>) -> Result<()> {
    Operands::new(call.parallel, call.self_, call.dim, call.out)?.fold(&MIN)
}

pub(crate) fn argmax(call: aten::argmax::Call<'_>) -> Result<()> {
    Operands::new(call.parallel, call.self_, &[call.dim], call.out)?.extreme(Extreme::Max, None)
}

pub(crate) fn argmin(call: aten::argmin::Call<'_>) -> Result<()> {
    Operands::new(call.parallel, call.self_, &[call.dim], call.out)?.extreme(Extreme::Min, None)
}

pub(crate) fn max_dim(call: aten::max_dim::Call<'_>) -> Result<()> {
    let operands = Operands::new(call.parallel, call.self_, &[call.dim], call.indices)?;
    operands.extreme(Extreme::Max, Some(call.values.view()?))
}

pub(crate) fn min_dim(call: aten::min_dim::Call<'_>) -> Result<()> {
    let operands = Operands::new(call.parallel, call.self_, &[call.dim], call.indices)?;
    operands.extreme(Extreme::Min, Some(call.values.view()?))
}

pub(crate) fn cumsum(call: aten::cumsum::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut temporary = Temporary::default();
    let x = temporary.convert(cpu, call.self_.view()?, call.out.dtype().into())?;
    let axis = axis(call.dim, x.shape().len());
    Ok(loops::running_sum(cpu, x, axis, call.out.view()?)?)
}
