//! Outputs whose size the kernel finds.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::{mem, ptr, slice};

use ascend_ops::DType::{Bool, F32, I32, I64};
use ascend_ops::golden::Verdict;
use ascend_ops::op::{Kernel, Value};
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::sharding::{Layout, Mesh};
use ascend_ops::{Allocator, DType, Device, Result, Tensor, phase_one, sys};
use ascend_ops_emulator::Emulator;
use ascend_ops_language_tests::ops::{nonzero, partition, select, unique};

use crate::{
    assert_holds, assert_passes_check, assert_says, builder, devices, emulated, tensor, vector,
    verdicts,
};

fn positions(device: &Device, shape: &[usize], values: &[f64]) -> Tensor {
    let x = tensor(device, F32, shape, values);
    (nonzero::call(device, &x, &Default::default()).unwrap()).positions
}

#[test]
fn each_call_gives_the_size_that_it_found() {
    for device in devices() {
        // These calls differ only in their values, so the later ones are remembered.
        for (values, expected) in [
            ([0.0, 5.0, 0.0, -1.0], &[0.0, 1.0, 1.0, 1.0][..]),
            ([0.0; 4], &[]),
            ([1.0; 4], &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0]),
        ] {
            let found = positions(&device, &[2, 2], &values);
            assert_eq!(found.shape(), [expected.len() / 2, 2], "on {device}");
            assert_holds(&found, I64, expected);
        }
    }
}

#[test]
fn empty_slices_are_counted_and_an_empty_bound_has_none() {
    for device in devices() {
        // These are the shapes that `torch.nonzero` gives.
        assert_eq!(positions(&device, &[], &[3.0]).shape(), [1, 0]);
        assert_eq!(positions(&device, &[], &[0.0]).shape(), [0, 0]);
        assert_eq!(positions(&device, &[0, 3], &[]).shape(), [0, 2]);
    }
}

#[test]
fn without_data_an_output_has_its_bound() {
    let x = Tensor::meta(F32, &[2, 3]).unwrap();
    let options = Default::default();
    let inferred = nonzero::infer(&x, &options).unwrap();
    let called = nonzero::call(&Device::meta(), &x, &options).unwrap();
    assert_eq!(
        [inferred.positions.shape(), called.positions.shape()],
        [[6, 2]; 2]
    );
}

#[test]
fn an_output_shares_the_size_of_another() {
    for device in devices() {
        let x = vector(&device, I32, &[7.0, -1.0, 7.0, 3.0, 7.0]);
        let extras = [x.clone(), x.clone()];
        let options = unique::Options::new().extras(&extras).with_counts(true);
        let outputs = unique::call(&device, &x, &options).unwrap();
        assert_holds(&outputs.values, I32, &[-1.0, 3.0, 7.0]);
        assert_holds(&outputs.counts, I64, &[1.0, 1.0, 3.0]);
        assert_holds(&outputs.inverse, I64, &[2.0, 0.0, 2.0, 1.0, 2.0]);
        let outputs = unique::call(&device, &x, &Default::default()).unwrap();
        assert_eq!([outputs.values.shape(), outputs.counts.shape()], [[3], [0]]);
    }
}

#[test]
fn two_outputs_have_their_own_sizes_beside_a_strided_change_in_place() {
    for device in devices() {
        let buffer = vector(&device, F32, &[1.0; 6]);
        let mut total = buffer.as_strided(&[3], &[2], 0).unwrap();
        let x = vector(&device, F32, &[4.0, -2.0, 0.0]);
        let outputs = partition::call(&device, &mut total, &x, &Default::default()).unwrap();
        assert_holds(&outputs.negative.unwrap(), F32, &[-2.0]);
        assert_holds(&outputs.others.unwrap(), F32, &[4.0, 0.0]);
        assert_holds(&buffer, F32, &[5.0, 1.0, -1.0, 1.0, 1.0, 1.0]);
    }
}

#[test]
fn the_host_waits_and_then_reads_the_descriptor_of_a_function_that_has_no_spec() {
    let emulator = Emulator::builder().record_calls(true).build().unwrap();
    let device = emulator.device(0).unwrap();
    let x = vector(&device, F32, &[1.0, 2.0, 3.0]);
    let mask = vector(&device, Bool, &[1.0, 0.0, 1.0]);
    emulator.take_calls();
    let outputs = select::call(&device, &x, &mask, &Default::default()).unwrap();
    let expected = [
        "aclnnMaskedSelect",
        "aclrtSynchronizeStream",
        "aclGetViewShape",
    ];
    let mut calls = emulator.take_calls();
    calls.retain(|call| expected.contains(call));
    assert_eq!(calls, expected);
    assert_holds(&outputs.selected, F32, &[1.0, 3.0]);
}

#[test]
fn a_cann_that_cannot_tell_the_shape_fails_only_such_a_call() {
    let emulator = builder().hide("aclGetViewShape").build().unwrap();
    let device = emulator.device(0).unwrap();
    let x = vector(&device, F32, &[1.0]);
    assert_says(
        nonzero::call(&device, &x, &Default::default()),
        "aclGetViewShape",
    );
}

/// Hands out one tensor that was made before, as the allocator of a graph would.
struct Prepared(Mutex<Option<Tensor>>);

// SAFETY: nothing else uses the tensor, and it is handed out once.
unsafe impl Allocator for Prepared {
    fn allocate(&self, _: DType, _: &[usize]) -> Result<Tensor> {
        Ok(self.0.lock().unwrap().take().unwrap())
    }
}

#[test]
fn a_graph_cannot_capture_it() {
    type Begin = unsafe extern "C" fn(sys::aclrtStream, i32) -> i32;
    type End = unsafe extern "C" fn(sys::aclrtStream, *mut sys::aclmdlRI) -> i32;
    let emulator = builder().record_calls(true).build().unwrap();
    let device = emulator.device(0).unwrap();
    let x = vector(&device, F32, &[1.0]);
    let output = Tensor::zeros(&device, I64, &[1, 1]).unwrap();
    let device = device.with_allocator(Arc::new(Prepared(Mutex::new(Some(output)))));
    let address = |name| emulator.function(name).unwrap().as_ptr();
    let stream = device.raw_stream().unwrap();
    // SAFETY: the prototypes are CANN's, and the stream's context is current.
    let refusal = unsafe {
        let begin = mem::transmute::<*mut c_void, Begin>(address("aclmdlRICaptureBegin"));
        let end = mem::transmute::<*mut c_void, End>(address("aclmdlRICaptureEnd"));
        assert_eq!(begin(stream, 0), 0);
        let refusal = nonzero::call(&device, &x, &Default::default());
        assert_eq!(end(stream, &mut ptr::null_mut()), 0);
        refusal
    };
    assert_says(refusal, "a graph cannot capture it");
    assert!(!emulator.take_calls().contains(&"aclnnFindNonzero"));
}

#[test]
fn the_forms_that_take_outputs_refuse_one_whose_size_is_found() {
    for device in devices() {
        let x = vector(&device, F32, &[1.0, 0.0]);
        let options = Default::default();
        let bound = nonzero::infer(&x, &options).unwrap();
        let mut outputs = bound.zeros_on(&device).unwrap();
        // A call that is remembered must not let these through.
        nonzero::call(&device, &x, &options).unwrap();
        let phrase = "the kernel finds the size of `positions`, so only `call` can give it";
        assert_says(
            nonzero::call_into(&device, &x, &options, &mut outputs),
            phrase,
        );
        assert_says(
            nonzero::prepare(&device, &x, &options, &mut outputs),
            phrase,
        );

        let mut total = vector(&device, F32, &[5.0, 5.0]);
        let unsorted = partition::Options::new().sort(false);
        let mut none = partition::Outputs::new(None, None);
        partition::call_into(&device, &mut total, &x, &unsorted, &mut none).unwrap();
        assert_holds(&total, F32, &[6.0, 5.0]);
    }
}

#[test]
fn a_c_caller_cannot_pass_less_than_the_bound() {
    static NONZERO: EntrySymbol = EntrySymbol::new("aclnnFindNonzero");
    let device = emulated();
    let x = vector(&device, F32, &[1.0, 0.0, 0.0]);
    let short = Tensor::zeros(&device, I64, &[1, 1]).unwrap();
    let args = [AclArg::Input(&x), AclArg::Output(&short)];
    // SAFETY: this is the function's prototype, and the emulator runs nothing that it refuses.
    let refusal = unsafe { device.launch(&NONZERO, phase_one!(ptr, ptr), &args) };
    assert_says(refusal, "[3, 1]");
}

#[test]
fn a_kernel_must_report_sizes_that_fit_and_agree() {
    let kernels: [(Kernel, &str); 3] = [
        (|_| Ok(()), "the kernel gave `values` no size"),
        (
            |frame| unique::Call::new(frame)?.values.with_size(4).map(drop),
            "found 4 slices of `values`, which do not fit its shape [3]",
        ),
        (
            |frame| {
                let call = unique::Call::new(frame)?;
                call.values.with_size(1)?;
                call.counts.unwrap().with_size(2).map(drop)
            },
            "`counts` the size of `values`, 1, got 2",
        ),
    ];
    let x = vector(&Device::cpu(), I32, &[1.0, 1.0, 1.0]);
    let args = [
        Value::Tensor(&x),
        Value::None,
        Value::None,
        Value::Bool(true),
    ];
    for (kernel, phrase) in kernels {
        let op = unique::OPERATOR.with_kernel(kernel);
        assert_says(op.call(&Device::cpu(), &args), phrase);
    }
}

#[test]
fn check_passes_them_and_fails_a_kernel_that_finds_another_size() {
    for op in [&nonzero::OPERATOR, &unique::OPERATOR, &partition::OPERATOR] {
        assert_passes_check(op);
    }
    let finds_nothing: Kernel = |frame| nonzero::Call::new(frame)?.positions.with_size(0).map(drop);
    let verdicts = verdicts(
        &nonzero::OPERATOR.with_kernel(finds_nothing),
        &Device::cpu(),
    );
    let (verdict, words) = &verdicts[0];
    assert_eq!(*verdict, Verdict::Failed);
    assert!(words.contains("got i64[0, 2]"), "{words}");
}

#[test]
fn over_devices_it_runs_on_whole_tensors_and_has_no_planned_shape() {
    let mesh = Mesh::new(&[2], &["dp"]).unwrap();
    let split = ("x", Layout::from_axis_names(&mesh, &[&["dp"]]).unwrap());
    let x = Tensor::meta(F32, &[8]).unwrap();
    let plan = nonzero::OPERATOR.plan_split(&[Value::Tensor(&x)], slice::from_ref(&split));
    let plan = plan.unwrap();
    let whole = Layout::replicated(&mesh, 1).unwrap();
    assert_eq!(plan.args()[0].as_ref().unwrap().layout, whole);
    assert!(plan.outputs()[0].is_none());
}
