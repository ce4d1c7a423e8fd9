//! The short forms of core operators: each reaches its operator with the right arguments.

use ascend_ops::DType::{BF16, Bool, F16, F32, I32, I64};
use ascend_ops::{Device, Result, Tensor};

use crate::support::*;

const X: [f64; 6] = [1.0, -2.5, 3.0, 0.5, 4.0, -1.0];

fn matrix(device: &Device) -> Tensor {
    tensor(device, F32, &[2, 3], &X)
}

#[track_caller]
fn assert_is(result: Result<Tensor>, shape: &[usize], expected: &[f64]) {
    let tensor = result.unwrap();
    assert_eq!(tensor.shape(), shape, "on {}", tensor.device());
    assert_close(&values(&tensor), expected, 1e-5);
}

#[test]
fn unary_methods_follow_their_formulas() {
    type Case = (fn(&Tensor) -> Result<Tensor>, fn(f64) -> f64);
    let cases: [Case; 15] = [
        (Tensor::abs, f64::abs),
        (Tensor::cos, f64::cos),
        (Tensor::exp, f64::exp),
        (Tensor::neg, |x| -x),
        (|x| -x, |x| -x),
        (Tensor::reciprocal, f64::recip),
        (Tensor::relu, |x| x.max(0.0)),
        (Tensor::round, f64::round_ties_even),
        (Tensor::sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
        (Tensor::silu, |x| x / (1.0 + (-x).exp())),
        (Tensor::sin, f64::sin),
        (Tensor::tanh, f64::tanh),
        (|x| x.abs()?.log(), |x| x.abs().ln()),
        (|x| x.abs()?.sqrt(), |x| x.abs().sqrt()),
        (|x| x.abs()?.rsqrt(), |x| x.abs().powf(-0.5)),
    ];
    for device in devices() {
        for (method, formula) in cases {
            assert_is(method(&matrix(&device)), &[2, 3], &X.map(formula));
        }
        // The normal distribution has 0.8413447 below 1.
        assert_is(tensor(&device, F32, &[], &[1.0]).gelu(), &[], &[0.8413447]);
    }
}

#[test]
fn the_other_operand_is_a_tensor_or_a_number() {
    macro_rules! assert_both {
        ($x:ident, $three:ident, $($method:ident: $formula:expr),*) => {$(
            let expected = X.map(|x| f64::from($formula(x)));
            assert_is($x.$method(&$three), &[2, 3], &expected);
            assert_is($x.$method(3), &[2, 3], &expected);
        )*};
    }
    for device in devices() {
        let x = matrix(&device);
        let three = tensor(&device, F32, &[1], &[3.0]);
        assert_both!(x, three, add: |x| x + 3.0, sub: |x| x - 3.0, mul: |x| x * 3.0, div: |x| x / 3.0);
        assert_both!(x, three, pow: |x| x * x * x, eq: |x| x == 3.0, ne: |x| x != 3.0);
        assert_both!(x, three, lt: |x| x < 3.0, le: |x| x <= 3.0, gt: |x| x > 3.0, ge: |x| x >= 3.0);
        assert_is(x.maximum(&three), &[2, 3], &X.map(|x| x.max(3.0)));
        assert_is(x.minimum(&three), &[2, 3], &X.map(|x| x.min(3.0)));
    }
}

#[test]
fn a_number_may_stand_on_either_side() {
    for device in devices() {
        let x = matrix(&device);
        assert_is(&x - 2.0, &[2, 3], &X.map(|x| x - 2.0));
        assert_is(2.0 - &x, &[2, 3], &X.map(|x| 2.0 - x));
        assert_is(&x / 2.0, &[2, 3], &X.map(|x| x / 2.0));
        assert_is(2.0 / &x, &[2, 3], &X.map(|x| 2.0 / x));
        assert_is(2.0 + &x, &[2, 3], &X.map(|x| 2.0 + x));
        assert_is(2.0 * x, &[2, 3], &X.map(|x| 2.0 * x));
    }
}

#[test]
fn a_number_changes_the_dtype_only_if_it_is_of_a_higher_kind() -> Result<()> {
    for device in devices() {
        let one = |dtype| tensor(&device, dtype, &[1], &[1.0]);
        assert_eq!((one(BF16) * 0.5)?.dtype(), BF16);
        assert_eq!((one(I32) + 1)?.dtype(), I32);
        assert_eq!((one(I32) + 0.5)?.dtype(), F32);
        assert_eq!((one(F16) + one(F32))?.dtype(), F32);
        assert_eq!(one(F16).gt(0)?.dtype(), Bool);
    }
    Ok(())
}

#[test]
fn methods_in_place_write_through_a_view() -> Result<()> {
    for device in devices() {
        let x = matrix(&device);
        let mut column = x.select(1, 1)?;
        let two = tensor(&device, F32, &[], &[2.0]);
        column.add_in_place(&two)?;
        column.mul_in_place(4)?;
        column.sub_in_place(1.0)?;
        column.div_in_place(&two)?;
        x.select(1, 0)?.assign(7)?;
        x.select(1, 2)?.assign(tensor(&device, I32, &[1], &[9.0]))?;
        assert_eq!(values(&x), [7.0, -1.5, 9.0, 7.0, 11.5, 9.0]);
    }
    Ok(())
}

#[test]
fn masks_and_bounds_choose_elements() -> Result<()> {
    for device in devices() {
        let x = matrix(&device);
        let mask = tensor(&device, Bool, &[3], &[1.0, 0.0, 0.0]);
        assert_is(
            x.masked_fill(&mask, 8),
            &[2, 3],
            &[8.0, -2.5, 3.0, 8.0, 4.0, -1.0],
        );
        assert_eq!(values(&x), X);
        assert_is(
            mask.where_cond(&x, &x.neg()?),
            &[2, 3],
            &[1.0, 2.5, -3.0, 0.5, -4.0, 1.0],
        );
        assert_is(x.clamp(-1, 2.5), &[2, 3], &[1.0, -1.0, 2.5, 0.5, 2.5, -1.0]);
        assert_is(x.triu(1), &[2, 3], &[0.0, -2.5, 3.0, 0.0, 0.0, -1.0]);
        assert_is(x.tril(0), &[2, 3], &[1.0, 0.0, 0.0, 0.5, 4.0, 0.0]);
    }
    Ok(())
}

#[test]
fn axes_count_from_either_end() -> Result<()> {
    for device in devices() {
        let x = matrix(&device);
        assert_is(x.sum(&[]), &[], &[5.0]);
        assert_is(x.sum_keepdim(&[-1]), &[2, 1], &[1.5, 3.5]);
        assert_is(x.mean(&[0]), &[3], &[0.75, 0.75, 1.0]);
        assert_is(x.mean_keepdim(&[0]), &[1, 3], &[0.75, 0.75, 1.0]);
        assert_is(x.amax(&[1]), &[2], &[3.0, 4.0]);
        assert_is(x.amin_keepdim(&[1]), &[2, 1], &[-2.5, -1.0]);
        assert_is(x.argmax(-1), &[2], &[2.0, 1.0]);
        assert_is(x.cumsum(0), &[2, 3], &[1.0, -2.5, 3.0, 1.5, 1.5, 2.0]);
        let (largest, places) = x.topk(1, 0)?;
        assert_is(Ok(largest), &[1, 3], &[1.0, 4.0, 3.0]);
        assert_is(Ok(places), &[1, 3], &[0.0, 1.0, 0.0]);
        let logits = tensor(&device, F32, &[2, 1], &[0.0, 3.0f64.ln()]);
        assert_is(logits.softmax(0), &[2, 1], &[0.25, 0.75]);
        assert_is(logits.log_softmax(0), &[2, 1], &[0.25, 0.75].map(f64::ln));
    }
    Ok(())
}

#[test]
fn layers_apply_their_weights() -> Result<()> {
    for device in devices() {
        let x = matrix(&device);
        assert_is(x.matmul(&x.t()?), &[2, 2], &[16.25, -12.5, -12.5, 17.25]);
        let pair = |values: [f64; 2]| tensor(&device, F32, &[2], &values);
        // The variance is 9, and 25 with `eps`.
        let normed = pair([1.0, 7.0]).layer_norm(&pair([5.0, 10.0]), Some(&pair([0.5, 0.0])), 16.0);
        assert_is(normed, &[2], &[-2.5, 6.0]);
        // The mean square is 25, and 100 with `eps`.
        let weight = pair([5.0, 10.0]);
        assert_is(pair([1.0, 7.0]).rms_norm(&weight, 75.0), &[2], &[0.5, 7.0]);
        let (normed, sum) = pair([3.0, 4.0]).add_rms_norm(&pair([-2.0, 3.0]), &weight, 75.0)?;
        assert_is(Ok(normed), &[2], &[0.5, 7.0]);
        assert_is(Ok(sum), &[2], &[1.0, 7.0]);
        assert_is(
            pair([1.0, 2.0]).swiglu(),
            &[1],
            &[2.0 / (1.0 + (-1.0f64).exp())],
        );
        assert_is(
            x.embedding(&tensor(&device, I64, &[1, 1], &[1.0])),
            &[1, 1, 3],
            &X[3..],
        );
    }
    Ok(())
}

#[test]
fn indices_pick_and_place() -> Result<()> {
    for device in devices() {
        let mut x = matrix(&device);
        let index = Tensor::read_only(&device, &[2i64, 0], &[2])?;
        assert_is(x.index_select(1, &index), &[2, 2], &[3.0, 1.0, -1.0, 0.5]);
        assert_is(x.gather(1, &index.unsqueeze(1)?), &[2, 1], &[3.0, 0.5]);
        x.index_copy_in_place(
            1,
            &index,
            &tensor(&device, F32, &[2, 2], &[6.0, 7.0, 8.0, 9.0]),
        )?;
        assert_eq!(values(&x), [7.0, -2.5, 6.0, 9.0, 4.0, 8.0]);
        assert_refused(x.embedding(&index), &["indices", "2"]);
    }
    Ok(())
}

#[test]
fn tensors_are_filled_and_joined() -> Result<()> {
    for device in devices() {
        let range = Tensor::arange(&device, -1..1)?;
        let sevens = Tensor::full(&device, I64, &[2], 7)?;
        assert_eq!(range.to_vec::<i64>()?, [-1, 0]);
        assert_is(
            Tensor::cat(&[&range, &sevens], 0),
            &[4],
            &[-1.0, 0.0, 7.0, 7.0],
        );
        assert_is(
            Tensor::stack(&[range, sevens], -1),
            &[2, 2],
            &[-1.0, 7.0, 0.0, 7.0],
        );
    }
    assert_refused(Tensor::cat(&[] as &[Tensor], 0), &["cat", "empty"]);
    Ok(())
}

#[test]
fn operands_on_two_devices_are_refused() {
    assert_refused(matrix(&npu()) + matrix(&Device::cpu()), &["other", "cpu"]);
}

/// The reference sums in `f64`, where the ones are not lost beside the large terms.
#[test]
fn the_device_that_made_a_tensor_runs_its_methods_unless_a_scope_names_another() -> Result<()> {
    let total = |device: &Device| -> Result<f64> {
        let row = tensor(device, F32, &[1, 3], &[2e9, 1.0, -2e9]);
        let ones = Tensor::full(device, F32, &[3, 1], 1)?;
        Ok(values(&(row * 1)?.to_dtype(F32)?.matmul(&ones)?)[0])
    };
    let reference = Device::reference();
    let cpu = Device::cpu();
    assert_eq!((total(&reference)?, total(&cpu)?), (1.0, 0.0));
    assert_eq!(reference.scope(|| total(&cpu))?, 1.0);
    assert_eq!(reference.scope(|| cpu.scope(|| total(&reference)))?, 0.0);
    assert_eq!(npu().scope(|| total(&reference))?, 1.0);
    assert_eq!(total(&cpu)?, 0.0);
    Ok(())
}
