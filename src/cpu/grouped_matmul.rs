//! The grouped matrix product: each group goes to the kernel for its dtypes.

use ascend_ops_kernels::loops::{Matmul, Scalar, Scales, View, ViewMut, for_each_product};
use ascend_ops_kernels::{Bias, Cpu, Floats, FloatsMut, QuantMatmul};
use bytemuck::cast_slice_mut;

use super::temporary::Temporary;
use super::{cpu, floats, matrices};
use crate::groups::{Product, listed_products, products};
use crate::op::{Input, Output};
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

type KernelResult<T = ()> = ascend_ops_kernels::Result<T>;

pub(crate) fn grouped_matmul(call: ops::grouped_matmul::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut temporaries = Vec::from_iter(call.x.iter().map(|_| Temporary::default()));
    // A new binding, which need not outlive the temporaries.
    let mut call = call;
    for (x, temporary) in call.x.iter_mut().zip(&mut temporaries) {
        // Only a single matrix of floats is read transposed.
        if x.transposed && (x.shape.len() > 2 || x.dtype == DType::I8) {
            let [rows, columns] = [x.shape.len() - 2, x.shape.len() - 1];
            let mut swapped = x.shape.to_vec();
            swapped.swap(rows, columns);
            let axes = Vec::from_iter((0..rows).chain([columns, rows]));
            let view = View::packed(x.dtype.into(), &swapped, x.bytes)?.permute(&axes)?;
            *x = temporary.pack(cpu, view, x.dtype, x.shape)?;
        }
    }
    run(cpu, products(&call), call.y)
}

pub(crate) fn grouped_matmul_list(call: ops::grouped_matmul_list::Call<'_>) -> Result<()> {
    run(cpu(call.parallel)?, listed_products(&call), call.y)
}

fn run(cpu: Cpu, products: Vec<Product<'_>>, outputs: Vec<Output<'_>>) -> Result<()> {
    let dtype = outputs[0].dtype();
    let mut outputs = outputs
        .into_iter()
        .map(Output::into_bytes)
        .collect_or_fail()?;
    let jobs = products.into_iter().enumerate().map(|(group, product)| {
        let rows = product.rows.len();
        let [_, columns] = product.widths();
        let place = group % outputs.len();
        let out = outputs[place].split_off_mut(..dtype.bytes_for(rows * columns));
        // Reading the weights costs as much as a few rows.
        let work = (rows + 4).saturating_mul((product.depth.len() + 1) * columns);
        (
            work,
            (product, out.expect("the groups lie within the output")),
        )
    });
    let mut jobs = jobs.collect_or_fail()?;
    jobs.retain(|(_, (_, out))| !out.is_empty());
    Ok(for_each_product(
        cpu,
        jobs,
        &|cpu, (product, out)| match product.x.dtype() {
            DType::I8 => multiply_int8(cpu, &product, dtype, out),
            _ => multiply_floats(cpu, &product, dtype, out),
        },
    )?)
}

/// The part of `table` that is for this product's expert.
fn own<'a>(product: &Product<'a>, table: Input<'a>) -> Input<'a> {
    let len = table.bytes.len() / product.experts;
    let bytes = &table.bytes[product.expert * len..][..len];
    Input { bytes, ..table }
}

fn matrix(input: Input<'_>, [height, width]: [usize; 2]) -> KernelResult<View<'_>> {
    let strides = if input.transposed {
        [1, height]
    } else {
        [width, 1]
    };
    View::new(input.dtype.into(), &[height, width], &strides, input.bytes)
}

fn multiply_floats(cpu: Cpu, product: &Product<'_>, dtype: DType, out: &mut [u8]) -> KernelResult {
    let [depth, columns] = product.widths();
    let rows =
        |table: Input<'_>, width: usize| [table.bytes.len() / table.dtype.bytes_for(width), width];
    let table = |table| {
        let own = own(product, table);
        View::packed(own.dtype.into(), &rows(own, columns), own.bytes)
    };
    let x = matrix(product.x, rows(product.x, depth))?;
    let [_, height, width] = matrices(product.weight.shape);
    let weight = matrix(own(product, product.weight), [height, width])?;
    let bias = product.bias.map(table).transpose()?;
    let matmul = Matmul {
        a: x.narrow(0, product.rows.clone())?
            .narrow(1, product.depth.clone())?,
        b: weight.narrow(0, product.depth.clone())?,
        alpha: Scalar::Int(1),
        addend: bias.map(|bias| (Scalar::Int(1), bias.into())),
    };
    let out = ViewMut::packed(dtype.into(), &[product.rows.len(), columns], out)?;
    let Some(scale) = product.antiquant_scale.map(table).transpose()? else {
        return matmul.run(cpu, out);
    };
    let scales = Scales {
        group: depth / scale.shape()[0],
        scale,
        offset: product.antiquant_offset.map(table).transpose()?,
    };
    matmul.run_dequantized(cpu, scales, out)
}

fn multiply_int8(cpu: Cpu, product: &Product<'_>, dtype: DType, out: &mut [u8]) -> KernelResult {
    let rows = product.rows.clone();
    let [depth, columns] = product.widths();
    let scale = product.scale.map(|scale| floats(own(product, scale)));
    let kernel = QuantMatmul {
        sizes: [rows.len(), depth, columns],
        x: &product.x.slice()[rows.start * depth..rows.end * depth],
        weights: own(product, product.weight).slice(),
        transposed: product.weight.is_transposed(),
        scale: scale.unwrap_or(Floats::F32(&[1.0])),
        token_scale: product.per_token_scale.map(|scales| &scales.slice()[rows]),
        bias: product
            .bias
            .map(|bias| Bias::Integer(own(product, bias).slice())),
    };
    match dtype {
        DType::I32 => kernel.sums(cpu, cast_slice_mut(out)),
        DType::F16 => kernel.run(cpu, FloatsMut::F16(cast_slice_mut(out))),
        DType::BF16 => kernel.run(cpu, FloatsMut::BF16(cast_slice_mut(out))),
        _ => kernel.run(cpu, FloatsMut::F32(cast_slice_mut(out))),
    }
}
