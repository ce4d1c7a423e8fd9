//! The grouped matrix product, on numbers that can be worked out by hand.

use std::slice::from_ref;

use ascend_ops::DType::{BF16, F16, F32, I64};
use ascend_ops::op::Value;
use ascend_ops::ops::grouped_matmul::{self, Options, Outputs};
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::{Device, Result, Tensor, phase_one};
use ascend_ops_emulator::Release;

use crate::support::*;

/// Three rows, of which the first is for the first weight and the others for the third.
const X: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const WEIGHTS: [[f64; 4]; 3] = [[1.0, 10.0, 100.0, 0.0], [7.0; 4], [0.0, -1.0, 2.0, 1.0]];
const BIASES: [[f64; 2]; 3] = [[0.5, 0.25], [7.0; 2], [20.0, 30.0]];
const PRODUCT: [f64; 6] = [201.0, 10.0, 8.0, 1.0, 12.0, 1.0];
const BIASED: [f64; 6] = [201.5, 10.25, 28.0, 31.0, 32.0, 31.0];

fn half(device: &Device, shape: &[usize], values: &[f64]) -> Tensor {
    tensor(device, F16, shape, values)
}

fn list(device: &Device, values: &[f64]) -> Tensor {
    tensor(device, I64, &[values.len()], values)
}

fn by_rows(group_list: Option<&Tensor>) -> Options<'_> {
    let options = Options::new().group_type(0).split_item(2);
    options.group_list(group_list)
}

fn call(x: &[Tensor], weight: &[Tensor], options: Options<'_>) -> Result<Vec<Vec<f64>>> {
    let outputs = grouped_matmul::call(&x[0].device(), x, weight, &options)?;
    Ok(outputs.y.iter().map(values).collect())
}

/// The same values, with the last two axes swapped in memory.
fn transposed(tensor: &Tensor) -> Tensor {
    let last = tensor.shape().len() - 1;
    let swap = |tensor: &Tensor| tensor.transpose(last - 1, last).unwrap();
    swap(&swap(tensor).to(&tensor.device()).unwrap())
}

#[test]
fn groups_of_rows_give_the_same_in_every_form() {
    for device in devices() {
        let x = [half(&device, &[3, 2], &X)];
        let stacked = half(&device, &[3, 2, 2], WEIGHTS.as_flattened());
        let stacked_bias = [half(&device, &[3, 2], BIASES.as_flattened())];
        let weights = WEIGHTS.map(|weight| half(&device, &[2, 2], &weight));
        let biases = BIASES.map(|bias| half(&device, &[2], &bias));
        let ends = list(&device, &[1.0, 1.0, 3.0]);
        let sizes = list(&device, &[1.0, 0.0, 2.0]);
        let cut = [(0, 1), (1, 0), (1, 2)].map(|(at, rows)| x[0].narrow(0, at, rows).unwrap());
        let by_ends = by_rows(Some(&ends));
        let by_sizes = by_rows(Some(&sizes)).group_list_type(1);
        let forms: [(&[Tensor], &[Tensor], &[Tensor], _); 5] = [
            (&x, from_ref(&stacked), &stacked_bias, by_ends),
            (&x, &[transposed(&stacked)], &stacked_bias, by_sizes),
            (&x, &weights, &biases, by_ends),
            (&x, &weights, &biases, by_sizes),
            (&cut, &weights, &biases, by_rows(None)),
        ];
        for (x, weight, bias, options) in forms {
            assert_eq!(call(x, weight, options).unwrap(), [PRODUCT]);
            assert_eq!(call(x, weight, options.bias(&[])).unwrap(), [PRODUCT]);
            assert_eq!(call(x, weight, options.bias(bias)).unwrap(), [BIASED]);
        }
    }
}

#[test]
fn independent_products_each_have_their_own_shape() {
    for device in devices() {
        let x = [half(&device, &[1, 3, 2], &X), half(&device, &[2, 3], &X)];
        let column = half(&device, &[3, 1], &[1.0, 10.0, 100.0]);
        let weight = [half(&device, &[2, 2], &WEIGHTS[2]), column];
        let options = Options::new().group_type(-1);
        let outputs = grouped_matmul::call(&device, &x, &weight, &options);
        let y = outputs.unwrap().y;
        assert_eq!([y[0].shape(), y[1].shape()], [&[1, 3, 2][..], &[2, 1]]);
        assert_eq!(values(&y[0]), [4.0, 1.0, 8.0, 1.0, 12.0, 1.0]);
        assert_eq!(values(&y[1]), [321.0, 654.0]);
    }
}

#[test]
fn the_gradient_of_a_weight_with_no_rows_is_zero() {
    for device in devices() {
        let gradient = |rows: usize, ends| {
            let x = half(&device, &[rows, 2], &X[..2 * rows]).transpose(0, 1);
            let grad = half(&device, &[rows, 1], &[1.0, 10.0, 100.0][..rows]);
            let ends = list(&device, ends);
            call(&[x.unwrap()], &[grad], by_rows(Some(&ends)).group_type(2)).unwrap()
        };
        let expected = [1.0, 2.0, 0.0, 0.0, 530.0, 640.0];
        assert_eq!(gradient(3, &[1.0, 1.0, 3.0]), [expected]);
        assert_eq!(gradient(0, &[0.0; 3]), [[0.0; 6]]);
    }
}

#[test]
fn rows_after_the_last_group_are_zero_on_the_host_and_unwritten_on_an_npu() {
    let (_emulator, a2) = emulated(|builder| builder);
    for (device, rest) in [(Device::cpu(), 0.0), (a2, 9.0)] {
        let x = [half(&device, &[3, 2], &X)];
        let weight = [half(&device, &[3, 2, 2], WEIGHTS.as_flattened())];
        let ends = list(&device, &[1.0, 1.0, 2.0]);
        let mut outputs = Outputs::new(vec![half(&device, &[3, 2], &[9.0; 6])]);
        let options = by_rows(Some(&ends));
        grouped_matmul::call_into(&device, &x, &weight, &options, &mut outputs).unwrap();
        assert_eq!(values(&outputs.y[0]), [201.0, 10.0, 8.0, 1.0, rest, rest]);
    }
}

#[test]
fn groups_must_lie_within_x() {
    for device in devices() {
        let x = [half(&device, &[3, 2], &X)];
        let weight = [varied(&device, F16, &[2, 2, 2], 1)];
        for (kind, groups) in [
            (0, [2.0, 1.0]),
            (0, [-1.0, 3.0]),
            (0, [1.0, 4.0]),
            (1, [2.0, 2.0]),
            (1, [4.0, -1.0]),
        ] {
            let groups = list(&device, &groups);
            let options = by_rows(Some(&groups)).group_list_type(kind);
            assert_refused(call(&x, &weight, options), &["`group_list`", "at most 3"]);
        }
    }
}

#[test]
fn an_offset_is_refused_unless_its_list_is_empty() {
    let x = [Tensor::meta(F16, &[2, 2]).unwrap()];
    let op = &grouped_matmul::OPERATOR;
    let infer = |offset| {
        let mut args = op.defaults();
        args[..2].fill(Value::Tensors(&x));
        args[op.position("group_type").unwrap()] = Value::Int(-1);
        args[op.position("offset").unwrap()] = Value::Tensors(offset);
        op.infer(&args)
    };
    assert_eq!(infer(&[]).unwrap().outputs().len(), 1);
    assert_refused(infer(&x), &["`offset` is not supported"]);
}

#[test]
fn a_release_gets_its_newest_function_within_the_limits_of_its_chip() {
    let options = Options::new().group_type(-1);
    for (release, expected) in [
        (Release::V8_1, "aclnnGroupedMatmulV4"),
        (Release::V8_5, "aclnnGroupedMatmulV5"),
    ] {
        let (emulator, device) = emulated(|builder| builder.release(release));
        let x = [varied(&device, BF16, &[2, 2], 1)];
        let [narrow, wide] = [BF16, F32].map(|dtype| [varied(&device, dtype, &[2], 2)]);
        call(&x, &x, options.bias(&wide)).unwrap();
        assert_eq!(launched(&emulator), [expected]);
        assert_refused(call(&x, &x, options.bias(&narrow)), &["A2", "f32"]);
        assert_refused(call(&[transposed(&x[0])], &x, options), &["transposed"]);
        let many = vec![x[0].clone(); 129];
        assert_refused(call(&many, &many, options), &["at most 128"]);
    }
}

#[test]
fn the_emulator_tells_a_mode_that_it_lacks_from_a_wrong_call() {
    static V4: EntrySymbol = EntrySymbol::new("aclnnGroupedMatmulV4");
    let (_emulator, device) = emulated(|builder| builder);
    let x = [half(&device, &[3, 2], &X)];
    let weight = [half(&device, &[3, 2, 2], WEIGHTS.as_flattened())];
    let sizes = list(&device, &[1.0, 0.0, 2.0]);
    let out = [half(&device, &[3, 2], &X)];
    let launch = |group_type, list_type| {
        let mut args = [AclArg::Null; 19];
        args[..2].copy_from_slice(&[AclArg::Inputs(&x), AclArg::Inputs(&weight)]);
        args[8] = AclArg::Input(&sizes);
        args[12..16].copy_from_slice(&[3, group_type, list_type, 0].map(AclArg::I64));
        args[16] = AclArg::Outputs(&out);
        #[rustfmt::skip]
        let prototype = phase_one!(
            ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, i64, i64, ptr, ptr, ptr
        );
        // SAFETY: the prototype is the header's, and the emulator checks the rest.
        unsafe { device.launch(&V4, prototype, &args) }
    };
    launch(0, 1).unwrap();
    assert_eq!(values(&out[0]), PRODUCT);
    assert_refused(launch(1, 1), &["161002", "`group_type`"]);
    assert_refused(launch(0, 2), &["200001", "`group_list_type`"]);
}
