//! Expected dtypes are PyTorch's, and expected sizes those of the C++.

use ascend_ops::DType::{self, *};
use ascend_ops::op::{OutputState, Value};
use ascend_ops::runtime::Scalar;
use ascend_ops::{Result, Tensor};
use ascend_ops_import_tests::ops::*;

use crate::{described, refusal};

fn meta(dtype: DType, shape: &[usize]) -> Tensor {
    Tensor::meta(dtype, shape).unwrap()
}

#[test]
fn tensors_promote_as_in_pytorch() -> Result<()> {
    let row = [3].as_slice();
    let one = [].as_slice();
    for (left, right, shape, expected) in [
        (U8, I8, row, I16),
        (F16, BF16, row, F32),
        (I64, F16, row, F16),
        (F64, Complex64, row, Complex128),
        (F16, F64, one, F16),
        (I8, I64, one, I8),
        (I32, F64, one, F64),
        (Bool, I16, one, I16),
    ] {
        let left = meta(left, &[2, 1]);
        let right = meta(right, shape);
        let outputs = _product_tensor::infer(&left, &right, &Default::default())?;
        let columns = right.numel();
        assert_eq!(described(&outputs.result), (expected, &[2, columns][..]));
    }
    Ok(())
}

#[test]
fn a_scalar_counts_only_if_its_category_is_higher() -> Result<()> {
    for (tensor, scalar, expected) in [
        (I8, Scalar::Int(1), I8),
        (I8, Scalar::Float(1.0), F32),
        (BF16, Scalar::Float(1.0), BF16),
        (Bool, Scalar::Int(1), I64),
        (Bool, Scalar::Bool(true), Bool),
    ] {
        let outputs = shifted::infer(&meta(tensor, &[2]), scalar, &Default::default())?;
        assert_eq!(outputs.out.dtype(), expected);
    }
    Ok(())
}

#[test]
fn a_list_of_axes_takes_any_length_and_none_means_all() -> Result<()> {
    let x = meta(I8, &[2, 3, 4]);
    let options = total::Options::new();
    assert_eq!(described(&total::infer(&x, &options)?.out), (I64, &[][..]));
    let kept = total::infer(&x, &options.axes(&[0, -1]).keep(true).dtype(F16))?;
    assert_eq!(described(&kept.out), (F16, &[1, 3, 1][..]));
    assert!(refusal(total::infer(&x, &options.axes(&[3]))).contains("out of range"));
    Ok(())
}

#[test]
fn a_mask_switches_an_output_off() -> Result<()> {
    let x = meta(F16, &[5, 8]);
    for (second, state, shape) in [
        (true, OutputState::Live, &[5][..]),
        (false, OutputState::Masked, &[]),
    ] {
        let plan = two_ways::OPERATOR.infer(&[Value::Tensor(&x), Value::Bools(&[true, second])])?;
        let output = plan.outputs()[1];
        assert_eq!(
            (output.state, output.dtype, &*output.shape),
            (state, F32, shape)
        );
    }
    Ok(())
}

#[test]
fn reading_an_empty_mask_is_an_error() {
    let message = refusal(two_ways::infer(&meta(F16, &[5, 8]), &Default::default()));
    assert!(
        message.contains("`wanted` has no entry at index 1"),
        "{message}"
    );
}

#[test]
fn division_rounds_toward_zero_as_in_cpp() -> Result<()> {
    let x = meta(F32, &[2, 10]);
    // 7 / 3 = 2 rest 1; -2 / 3 = 0 rest -2; 2 / -3 = 0 rest 2; -7 / -3 = 2 rest -1.
    for (width, step, shape) in [
        (3, 3, [2, 3, 4]),
        (12, 3, [2, 1, 1]),
        (8, -3, [2, 1, 5]),
        (17, -3, [2, 3, 2]),
    ] {
        let outputs = windows::infer(&x, width, step, &Default::default())?;
        assert_eq!(described(&outputs.starts), (Bool, &shape[..]));
    }
    assert!(refusal(windows::infer(&x, 3, 0, &Default::default())).contains("divides by zero"));
    Ok(())
}

#[test]
fn a_reduced_loss_is_a_real_result() -> Result<()> {
    let x = meta(F32, &[2, 10]);
    let options = windows::Options::new();
    let outputs = windows::infer(&x, 3, 3, &options)?;
    assert_eq!(
        (outputs.loss.shape(), outputs.scale.shape()),
        (&[][..], &[1, 1][..])
    );
    assert!(!windows::OPERATOR.outputs[1].conditional);
    for options in [options.reduction(0), options.edge("wrap")] {
        assert_eq!(windows::infer(&x, 3, 3, &options)?.loss.shape(), [2, 10]);
    }
    Ok(())
}

#[test]
fn an_argument_that_is_written_must_fit_its_result() {
    let x = meta(I32, &[2]);
    let message = refusal(shifted_::infer(&x, Scalar::Float(0.5), &Default::default()));
    assert!(
        message.contains("`self` must have the dtype f32, got i32"),
        "{message}"
    );
    let message = refusal(negated_out::infer(
        &x,
        &meta(F32, &[3]),
        &Default::default(),
    ));
    assert!(
        message.contains("`out` must have the size [2], got [3]"),
        "{message}"
    );
}

#[test]
fn an_empty_list_of_tensors_is_an_error() {
    assert!(refusal(piled::infer(&[], &Default::default())).contains("empty list"));
}
