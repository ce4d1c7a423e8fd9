//! An `Operator` is `Copy`, with public fields. No change to a copy gets safe code past a check.

use ascend_ops::DType::{BF16, I64};
use ascend_ops::op::{Operator, Value};
use ascend_ops::{Tensor, ops};

use crate::support::*;

#[test]
fn a_copy_that_forgets_its_values_neither_launches_nor_spoils_the_original() {
    let (emulator, device) = emulated(|builder| builder);
    let original = &ops::repeat_interleave_indices::OPERATOR;
    let forgetful = Operator {
        reads_values: false,
        ..*original
    };
    let sound = tensor(&device, I64, &[2], &[1.0, 2.0]);
    let too_many = tensor(&device, I64, &[2], &[1.0, 200.0]);
    let out = Tensor::zeros(&device, I64, &[3]).unwrap();
    let call = |op: &Operator, repeats| {
        op.call_into(
            &device,
            &[Value::Tensor(repeats), Value::Int(3)],
            &[Some(&out)],
        )
    };
    assert_refused(call(&forgetful, &sound), &["changed in a copy"]);
    assert_refused(call(original, &too_many), &["`output_size` must be 201"]);
    assert_eq!(launched(&emulator), [""; 0]);
}

#[test]
fn a_copy_cannot_take_the_parts_of_another_operator() {
    let (emulator, device) = emulated(|builder| builder);
    let own = ops::swiglu::OPERATOR;
    let other = ops::repeat_interleave_indices::OPERATOR;
    let x = varied(&device, BF16, &[2, 4], 1);
    for mixed in [
        Operator {
            entries: other.entries,
            ..own
        },
        Operator {
            outputs: other.outputs,
            ..own
        },
        Operator {
            args: other.args,
            ..own
        },
        Operator {
            code: other.code,
            ..own
        },
    ] {
        let args = [Value::Tensor(&x), Value::Int(-1)];
        assert_refused(mixed.call(&device, &args), &["changed in a copy"]);
    }
    assert_eq!(launched(&emulator), [""; 0]);
}

#[test]
fn a_copy_may_keep_only_some_entry_points() {
    let (emulator, device) = emulated(|builder| builder);
    let original = &ops::add_rms_norm_dynamic_quant::OPERATOR;
    let first_version = Operator {
        entries: &original.entries[1..],
        ..*original
    };
    let x = varied(&device, BF16, &[2, 8], 1);
    let gamma = varied(&device, BF16, &[8], 2);
    let mut args = original.defaults();
    args[..3].copy_from_slice(&[&x, &x, &gamma].map(Value::Tensor));
    first_version.call(&device, &args).unwrap();
    assert_eq!(launched(&emulator), ["aclnnAddRmsNormDynamicQuant"]);
}
