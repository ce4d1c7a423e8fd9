//! The keys of format 2 that no built-in operator has.

use ascend_ops::DType::{Bool, F32, I64};
use ascend_ops::op::Value;
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::{Device, Tensor, phase_one};
use ascend_ops_language_tests::ops::{
    decay_, greatest, least, negate, squares_backward, take_rows, times,
};

use crate::{
    assert_holds, assert_passes_check, assert_says, builder, devices, emulated, tensor, vector,
};

#[test]
fn a_list_is_changed_in_place() {
    for device in devices() {
        let buffer = vector(&device, F32, &[2.0, 9.0, 4.0, 9.0]);
        let every_other = buffer.as_strided(&[2], &[2], 0).unwrap();
        let mut parts = [vector(&device, F32, &[6.0, 8.0, 10.0]), every_other];
        let outputs = decay_::call(&device, &mut parts, 0.5, &Default::default()).unwrap();
        assert_holds(&parts[0], F32, &[3.0, 4.0, 5.0]);
        assert_holds(&buffer, F32, &[1.0, 9.0, 2.0, 9.0]);
        assert_holds(&outputs.sums, F32, &[24.0, 6.0]);
    }
}

#[test]
fn a_list_that_is_changed_cannot_hold_a_tensor_twice() {
    for device in devices() {
        let part = vector(&device, F32, &[1.0]);
        let mut parts = [part.clone(), part];
        let refusal = decay_::call(&device, &mut parts, 0.5, &Default::default());
        assert_says(refusal, "`parts`");
        assert_holds(&parts[0], F32, &[1.0]);
    }
}

#[test]
fn every_form_of_call_gives_an_int_output() {
    for device in devices() {
        let mut parts = [2, 3].map(|length| Tensor::zeros(&device, F32, &[length]).unwrap());
        let options = decay_::Options::new();
        assert_eq!(decay_::infer(&parts, 1.0, &options).unwrap().elements, 5);
        let made = decay_::call(&device, &mut parts, 1.0, &options).unwrap();
        assert_eq!(made.elements, 5);
        let mut own = decay_::Outputs::new(made.sums);
        decay_::call_into(&device, &mut parts, 1.0, &options, &mut own).unwrap();
        assert_eq!(own.elements, 5);
        let args = [Value::Tensors(&parts), Value::Float(1.0)];
        assert_eq!(decay_::OPERATOR.int_outputs(&args).unwrap(), [5]);
    }
}

#[test]
fn a_caller_from_before_an_added_output_keeps_working() {
    for device in devices() {
        let x = vector(&device, F32, &[1.0, -2.0]);
        let mut outputs = negate::Outputs::new(vector(&device, F32, &[0.0; 2]));
        negate::call_into(&device, &x, &Default::default(), &mut outputs).unwrap();
        assert_holds(&outputs.y, F32, &[-1.0, 2.0]);

        let y = vector(&device, F32, &[0.0; 2]);
        let mut args = negate::OPERATOR.defaults();
        args[0] = Value::Tensor(&x);
        (negate::OPERATOR.call_into(&device, &args, &[Some(&y)])).unwrap();
        assert_holds(&y, F32, &[-1.0, 2.0]);
    }
}

#[test]
fn an_added_output_takes_the_function_that_has_it() {
    let emulator = builder().record_calls(true).build().unwrap();
    let device = emulator.device(0).unwrap();
    let x = vector(&device, F32, &[1.0, -2.0]);
    let plain = negate::call(&device, &x, &Default::default()).unwrap();
    assert!(plain.was_negative.is_none());
    assert!(emulator.take_calls().contains(&"aclnnNegate"));

    let options = negate::Options::new().with_signs(true);
    let mut outputs = negate::Outputs::new(plain.y);
    let refusal = negate::call_into(&device, &x, &options, &mut outputs);
    assert_says(refusal, "`was_negative` is required");
    let signs = vector(&device, Bool, &[1.0, 0.0]);
    let mut outputs = outputs.with_was_negative(signs.clone());
    negate::call_into(&device, &x, &options, &mut outputs).unwrap();
    assert_holds(&signs, Bool, &[0.0, 1.0]);
    assert!(emulator.take_calls().contains(&"aclnnNegateV2"));
}

#[test]
fn an_output_may_be_its_input_but_not_part_of_it() {
    for device in devices() {
        let buffer = vector(&device, F32, &[1.0, -2.0, 3.0]);
        let x = buffer.narrow(0, 0, 2).unwrap();
        let into = |y| {
            let mut outputs = negate::Outputs::new(y);
            negate::call_into(&device, &x, &Default::default(), &mut outputs)
        };
        into(x.clone()).unwrap();
        assert_says(into(buffer.narrow(0, 1, 2).unwrap()), "`x`");
        assert_holds(&buffer, F32, &[-1.0, 2.0, 3.0]);
    }
}

/// The rows are `[1, 4]`, `[2, 5]` and `[3, 6]`, and the strides 1 and 3.
fn transposed_table(device: &Device) -> Tensor {
    let columns = tensor(device, F32, &[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    columns.transpose(0, 1).unwrap()
}

fn take(device: &Device, indices: &[f64], used: i64) -> ascend_ops::Result<Tensor> {
    let count = indices.len();
    let indices = tensor(device, I64, &[count, 1], indices);
    let rows = tensor(device, F32, &[count, 2], &vec![7.0; count * 2]);
    let mut outputs = take_rows::Outputs::new(rows);
    let table = transposed_table(device);
    let options = Default::default();
    take_rows::call_into(device, &table, &indices, used, &options, &mut outputs)?;
    Ok(outputs.rows)
}

#[test]
fn a_strided_input_reaches_the_kernel_as_it_lies() {
    for device in devices() {
        let rows = take(&device, &[2.0, -1.0], 2).unwrap();
        assert_holds(&rows, F32, &[3.0, 6.0, 1.0, 3.0]);
    }
}

#[test]
fn no_index_but_the_sentinel_may_be_out_of_range() {
    for device in devices() {
        for index in [-2.0, 3.0] {
            assert_says(take(&device, &[0.0, index], 2), "-1 or below 3");
        }
    }
}

#[test]
fn unwritten_rows_are_zero_on_the_host_and_left_alone_by_the_emulator() {
    for (device, rest) in [(Device::cpu(), 0.0), (emulated(), 7.0)] {
        let rows = take(&device, &[1.0, 0.0], 1).unwrap();
        assert_holds(&rows, F32, &[2.0, 5.0, rest, rest]);
    }
}

#[test]
fn a_constant_tells_the_operators_of_one_c_function_apart() {
    for device in devices() {
        let x = vector(&device, F32, &[2.0, -1.0, 5.0]);
        let value = least::call(&device, &x, &Default::default()).unwrap().value;
        assert_holds(&value, F32, &[-1.0]);
        let value = (greatest::call(&device, &x, &Default::default()).unwrap()).value;
        assert_holds(&value, F32, &[5.0]);
    }
}

#[test]
fn a_c_caller_may_change_only_the_constants_marked_any() {
    static EXTREME: EntrySymbol = EntrySymbol::new("aclnnExtreme");
    let device = emulated();
    let x = vector(&device, F32, &[2.0, -1.0, 5.0]);
    let value = tensor(&device, F32, &[], &[0.0]);
    let launch = |which, block_size| {
        let which = AclArg::I64(which);
        let block_size = AclArg::I64(block_size);
        let args = [AclArg::Input(&x), which, block_size, AclArg::Output(&value)];
        // SAFETY: this is the function's prototype, and the emulator runs nothing that it refuses.
        unsafe { device.launch(&EXTREME, phase_one!(ptr, i64, i64, ptr), &args) }
    };
    launch(0, 64).unwrap();
    assert_holds(&value, F32, &[-1.0]);
    assert_says(launch(2, 128), "`which`");
}

#[test]
fn a_call_that_passes_one_tensor_twice_does_not_decide_for_later_calls() {
    for device in devices() {
        let [x, other] = [3.0, 5.0].map(|value| vector(&device, F32, &[value]));
        for (other, product) in [(Some(&x), 9.0), (Some(&other), 15.0), (None, 9.0)] {
            let outputs = times::call(&device, &x, other, &Default::default()).unwrap();
            assert_holds(&outputs.y, F32, &[product]);
        }
    }
}

#[test]
fn a_backward_on_lists_is_checked_with_the_samples_of_its_forward() {
    assert_passes_check(&squares_backward::OPERATOR);
}

#[test]
fn a_list_may_have_thousands_of_strided_tensors() {
    const COUNT: usize = 3000;
    for device in devices() {
        let buffer = vector(&device, F32, &[2.0; 3 * COUNT]);
        let part = |index| buffer.as_strided(&[2], &[2], 3 * index).unwrap();
        let mut parts: Vec<_> = (0..COUNT).map(part).collect();
        decay_::call(&device, &mut parts, 0.5, &Default::default()).unwrap();
        assert_holds(&buffer, F32, &[1.0, 2.0, 1.0].repeat(COUNT));
    }
}
