//! Operators that write the elements which indices name.

use ascend_ops_kernels::Cpu;
use ascend_ops_kernels::loops::{self, DType, Update, View, ViewMut, copy, fill, floats, map};

use super::Viewable;
use super::places::{Selection, advanced, elements, integers, slices};
use super::temporary::Temporary;
use crate::cpu::cpu;
use crate::op::{Input, Mutated, Number, Output, Strided};
use crate::runtime::Scalar;
use crate::tensor::CollectFallibly;
use crate::{Layout, Parallel, Result, aten};

const SUM: Update = Update::Add(Number::Int(1));

/// The tensor that an operator updates.
struct Target<'a> {
    cpu: Cpu<'a>,
    layout: Layout,
    view: ViewMut<'a>,
}

impl<'a> Target<'a> {
    fn in_place(parallel: &'a dyn Parallel, tensor: Mutated<'a>) -> Result<Self> {
        Ok(Self {
            cpu: cpu(parallel)?,
            layout: *tensor.layout,
            view: tensor.view()?,
        })
    }

    fn copied(parallel: &'a dyn Parallel, from: Strided<'_>, out: Output<'a>) -> Result<Self> {
        let cpu = cpu(parallel)?;
        let mut view = out.view()?;
        copy(cpu, from.view()?, view.reborrow())?;
        let layout = Layout::contiguous(from.shape())?;
        Ok(Self { cpu, layout, view })
    }

    fn update(self, update: Update, picked: &Selection, values: View<'_>) -> Result<()> {
        Ok(loops::scatter(
            self.cpu,
            update,
            values,
            &picked.places,
            self.view,
        )?)
    }

    fn update_with_scalar(self, update: Update, picked: &Selection, value: Scalar) -> Result<()> {
        let mut element = [0_u64; 2];
        let bytes = bytemuck::cast_slice_mut(&mut element);
        let mut one = ViewMut::packed(self.view.dtype(), &[], bytes)?;
        fill(self.cpu, value.into(), one.reborrow())?;
        self.update(update, picked, one.view().broadcast(&picked.shape)?)
    }

    fn update_slices(
        self,
        update: Update,
        dim: i64,
        index: Input<'_>,
        source: View<'_>,
    ) -> Result<()> {
        let picked = slices(&self.layout, dim, integers(index))?;
        self.update(update, &picked, source)
    }

    fn fill_slices(
        self,
        dim: i64,
        indices: impl ExactSizeIterator<Item = i64>,
        value: Scalar,
    ) -> Result<()> {
        let picked = slices(&self.layout, dim, indices)?;
        self.update_with_scalar(Update::Replace, &picked, value)
    }

    fn scatter(self, update: Update, dim: i64, index: Input<'_>, src: Input<'_>) -> Result<()> {
        if index.numel() == 0 {
            return Ok(());
        }
        let mut used = src.view()?;
        for axis in 0..src.shape().len() {
            used = used.narrow(axis, 0..index.shape().get(axis).copied().unwrap_or(1))?;
        }
        let picked = elements(&self.layout, dim, index)?;
        self.update(update, &picked, used)
    }

    fn scatter_value(
        self,
        update: Update,
        dim: i64,
        index: Input<'_>,
        value: Scalar,
    ) -> Result<()> {
        let picked = elements(&self.layout, dim, index)?;
        self.update_with_scalar(update, &picked, value)
    }
}

fn update_for(reduce: &str) -> Update {
    match reduce {
        "add" => SUM,
        "multiply" => Update::Multiply,
        _ => Update::Replace,
    }
}

pub(crate) fn index_put_in_place(call: aten::index_put_in_place::Call<'_>) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    let picked = advanced(&target.layout, &call.indices)?;
    let update = if call.accumulate {
        SUM
    } else {
        Update::Replace
    };
    target.update(
        update,
        &picked,
        call.values.view()?.broadcast(&picked.shape)?,
    )
}

pub(crate) fn index_add(call: aten::index_add::Call<'_>) -> Result<()> {
    let update = Update::Add(call.alpha.into());
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.update_slices(update, call.dim, call.index, call.source.view()?)
}

pub(crate) fn index_copy(call: aten::index_copy::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.update_slices(Update::Replace, call.dim, call.index, call.source.view()?)
}

pub(crate) fn index_copy_in_place(call: aten::index_copy_in_place::Call<'_>) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    target.update_slices(Update::Replace, call.dim, call.index, call.source.view()?)
}

pub(crate) fn index_fill(call: aten::index_fill::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.fill_slices(call.dim, integers(call.index), call.value)
}

pub(crate) fn index_fill_in_place(call: aten::index_fill_in_place::Call<'_>) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    target.fill_slices(call.dim, integers(call.index), call.value)
}

pub(crate) fn index_fill_listed(call: aten::index_fill_listed::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.fill_slices(call.dim, call.index.iter().copied(), call.value)
}

pub(crate) fn index_fill_listed_in_place(
    call: aten::index_fill_listed_in_place::Call<'_>,
) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    target.fill_slices(call.dim, call.index.iter().copied(), call.value)
}

pub(crate) fn scatter(call: aten::scatter::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.scatter(update_for(call.reduce), call.dim, call.index, call.src)
}

pub(crate) fn scatter_in_place(call: aten::scatter_in_place::Call<'_>) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    target.scatter(update_for(call.reduce), call.dim, call.index, call.src)
}

pub(crate) fn scatter_value(call: aten::scatter_value::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.scatter_value(update_for(call.reduce), call.dim, call.index, call.value)
}

pub(crate) fn scatter_value_in_place(call: aten::scatter_value_in_place::Call<'_>) -> Result<()> {
    let target = Target::in_place(call.parallel, call.self_)?;
    target.scatter_value(update_for(call.reduce), call.dim, call.index, call.value)
}

pub(crate) fn scatter_add(call: aten::scatter_add::Call<'_>) -> Result<()> {
    let target = Target::copied(call.parallel, call.self_, call.out)?;
    target.scatter(SUM, call.dim, call.index, call.src)
}

pub(crate) fn embedding_backward(call: aten::embedding_backward::Call<'_>) -> Result<()> {
    let layout = Layout::contiguous(call.out.shape())?;
    let picked = slices(&layout, 0, integers(call.indices))?;
    let cpu = cpu(call.parallel)?;
    let mut out = call.out.view()?;
    let grad = call.grad_output;
    let mut rows = View::packed(grad.dtype().into(), &picked.shape, grad.bytes())?;
    let mut temporary = Temporary::default();
    let mut scaled;
    if call.scale_grad_by_freq {
        scaled = temporary.hold(DType::F64, &picked.shape)?;
        divide_by_frequency(cpu, rows, call.indices, scaled.reborrow())?;
        rows = scaled.view();
    }
    fill(cpu, Number::Int(0), out.reborrow())?;
    loops::scatter(cpu, SUM, rows, &picked.places, out.reborrow())?;
    if let Some(row) = (call.padding_idx).filter(|row| (0..call.num_weights).contains(row)) {
        fill(
            cpu,
            Number::Int(0),
            out.narrow(0, row as usize..row as usize + 1)?,
        )?;
    }
    Ok(())
}

/// Divides each of `rows` by how many have its index.
fn divide_by_frequency(
    cpu: Cpu<'_>,
    rows: View<'_>,
    indices: Input<'_>,
    out: ViewMut<'_>,
) -> Result<()> {
    let mut sorted = integers(indices).collect_or_fail()?;
    sorted.sort_unstable();
    let count = |index| {
        let before = |&own: &i64| own < index;
        let up_to = |&own: &i64| own <= index;
        (sorted.partition_point(up_to) - sorted.partition_point(before)) as f64
    };
    let counts = integers(indices).map(count).collect_or_fail()?;
    let counts = View::packed(
        DType::F64,
        &[counts.len(), 1],
        bytemuck::cast_slice(&counts),
    )?;
    let quotient = floats!(|term, count| term / count);
    let operands = [rows.into(), counts.into()];
    Ok(map(cpu, &quotient, DType::F64, &operands, out)?)
}
