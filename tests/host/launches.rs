//! The two phases, the raw call, and operators that are missing.

use std::thread;

use ascend_ops::ops::{add_rms_norm_dynamic_quant as fused, rms_norm};
use ascend_ops::runtime::{AclArg, Cann, EntrySymbol, Scalar};
use ascend_ops::{DType, Device, Error, Tensor, phase_one, sys};
use ascend_ops_emulator::Emulator;

use crate::rig::*;

static ABS: EntrySymbol = EntrySymbol::new("aclnnAbs");
static ADDS: EntrySymbol = EntrySymbol::new("aclnnAdds");
static CAT: EntrySymbol = EntrySymbol::new("aclnnCat");
static SUM: EntrySymbol = EntrySymbol::new("aclnnReduceSum");

#[test]
fn the_raw_call_passes_scalars_arrays_and_strided_views() {
    use AclArg::{Bool, I32, Input, Ints, Output};
    on_npu(|npu| {
        let matrix = Tensor::from_slice(npu, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3])?;
        let columns = matrix.transpose(0, 1)?.narrow(0, 1, 2)?;
        let shifted = Tensor::zeros(npu, DType::F32, &[2, 2])?;
        let sums = Tensor::zeros(npu, DType::F32, &[2])?;
        let [other, alpha] = [Scalar::Float(0.25), Scalar::Int(2)].map(AclArg::Scalar);
        // SAFETY: these are the operators' prototypes, and the outputs have their shapes.
        unsafe {
            npu.launch(
                &ADDS,
                phase_one!(ptr, ptr, ptr, ptr),
                &[Input(&columns), other, alpha, Output(&shifted)],
            )?;
            let args = [
                Input(&shifted),
                Ints(&[1]),
                Bool(false),
                I32(sys::ACL_FLOAT),
                Output(&sums),
            ];
            npu.launch(&SUM, phase_one!(ptr, ptr, bool, i32, ptr), &args)?;
        }
        assert_eq!(sums.to_vec::<f32>()?, [8.0, 10.0]);
        Ok(())
    });
}

#[test]
fn a_long_tensor_list_is_released_once() {
    on_npu(|npu| {
        let pieces = (0..40).map(|value| Tensor::from_slice(npu, &[value], &[1]));
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let joined = Tensor::zeros(npu, DType::I32, &[40])?;
        let args = [
            AclArg::Inputs(&pieces),
            AclArg::I64(0),
            AclArg::Output(&joined),
        ];
        // SAFETY: this is the operator's prototype, and the output has its shape.
        let launch = unsafe { npu.prepare_launch(&CAT, phase_one!(ptr, i64, ptr), &args) }?;
        drop(pieces);
        launch.submit()?;
        assert_eq!(joined.to_vec::<i32>()?, Vec::from_iter(0..40));
        Ok(())
    });
}

#[test]
fn the_raw_call_refuses_what_cann_would_misread() {
    on_npu(|npu| {
        let nibbles = Tensor::zeros(npu, DType::Int4, &[16])?;
        // SAFETY: each call is refused before the operator sees it.
        let abs = |device: &Device, input| unsafe {
            device.launch(
                &ABS,
                phase_one!(ptr, ptr),
                &[AclArg::Output(&nibbles), input],
            )
        };
        let host = filled(&Device::cpu(), 1.0)?;
        let odd = nibbles.narrow(0, 1, 8)?;
        let mixed = [nibbles.clone(), host.clone()];
        assert_says(abs(npu, AclArg::Input(&host)), &["on cpu", "npu:"]);
        assert_says(abs(npu, AclArg::Inputs(&mixed)), &["on cpu"]);
        assert_says(
            abs(npu, AclArg::Input(&odd)),
            &["aclnnAbs", "middle of a byte"],
        );
        assert_says(abs(npu, AclArg::Str("a\0b")), &["aclnnAbs", "NUL"]);
        assert_says(abs(&Device::cpu(), AclArg::Null), &["needs an NPU"]);
        Ok(())
    });
}

#[test]
fn preparing_neither_allocates_nor_waits_nor_queues() {
    on_emulator(|emulator, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let mut outputs = adder.outputs(npu, &one)?;
        let before = emulator.counts();
        let stats = npu.memory_stats()?;
        let launch = adder.prepare(npu, [&one, &one], &mut outputs)?;
        assert!(launch.workspace_size() > 0);
        assert_eq!(
            (emulator.counts().executors, npu.memory_stats()?),
            (1, stats)
        );
        drop(launch);
        assert_eq!(emulator.counts(), before);
        assert_eq!(value_of(&outputs.x_out)?, 0.0);
        Ok(())
    });
}

#[test]
fn a_launch_without_a_workspace_takes_no_memory() {
    with_cann(Emulator::builder().workspace(0), |_, cann| {
        let plain = &cann.device(0)?;
        let adder = Adder::new(plain)?;
        let one = filled(plain, 1.0)?;
        let mut outputs = adder.outputs(plain, &one)?;
        let npu = &plain.new_stream()?;
        let reserved = npu.memory_stats()?.reserved;
        let launch = adder.prepare(npu, [&one, &one], &mut outputs)?;
        assert_eq!(launch.workspace_size(), 0);
        launch.submit()?;
        assert_eq!(npu.memory_stats()?.reserved, reserved);
        assert_eq!(value_of(&outputs.x_out)?, 2.0);
        Ok(())
    });
}

#[test]
fn the_callers_workspace_is_checked() {
    on_emulator(|_, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let mut outputs = adder.outputs(npu, &one)?;
        let size = adder
            .prepare(npu, [&one, &one], &mut outputs)?
            .workspace_size();
        let scratch = Tensor::zeros(npu, DType::U8, &[size + 1024])?;
        let inside = scratch
            .narrow(0, 0, 256)?
            .view_dtype(DType::F16)?
            .view(&SHAPE)?;
        let mut submit = |input, start, len| {
            adder
                .prepare(npu, [input, input], &mut outputs)?
                .submit_with(&mut scratch.narrow(0, start, len)?)
        };
        assert_says(submit(&one, 0, size - 1), &[PHASE_TWO, &size.to_string()]);
        assert_says(submit(&one, 32, size), &["aligned to 64"]);
        assert_says(submit(&inside, 0, size), &["shares its storage"]);
        submit(&one, 64, size)?;
        assert_eq!(value_of(&outputs.x_out)?, 2.0);
        Ok(())
    });
}

#[test]
fn a_detached_launch_is_submitted_or_dropped_on_another_thread() {
    on_npu(|npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let two = filled(npu, 2.0)?;
        let mut outputs = adder.outputs(npu, &one)?;
        // SAFETY: this thread waits for the other.
        let mut detach =
            |input| unsafe { adder.prepare(npu, [input, input], &mut outputs)?.detach() };
        let submitted = detach(&one)?;
        let abandoned = detach(&two)?;
        let queue = thread::spawn(move || {
            drop(abandoned);
            submitted.submit()
        });
        queue.join().unwrap()?;
        assert_eq!(value_of(&outputs.x_out)?, 2.0);
        Ok(())
    });
}

#[test]
fn a_missing_operator_or_phase_spoils_nothing_else() {
    let first = "aclnnRmsNormGetWorkspaceSize";
    let second = "aclnnRmsNorm";
    for (hidden, named) in [
        (&[first, second][..], second),
        (&[second], second),
        (&[first], first),
    ] {
        let builder = hidden
            .iter()
            .fold(Emulator::builder(), |builder, name| builder.hide(*name));
        with_cann(builder, |_, cann| {
            let npu = &cann.device(0)?;
            let adder = Adder::new(npu)?;
            let one = filled(npu, 1.0)?;
            assert!(!npu.has_entry(&EntrySymbol::new(second)));
            assert!(rms_norm::OPERATOR.probe(npu).is_err());
            let call = rms_norm::call(npu, &one, &adder.gamma, &rms_norm::Options::new());
            assert_says(
                call,
                &[&format!("`{named}`"), "libopapi.so", "libascendcl.so"],
            );
            fused::OPERATOR.probe(npu)?;
            assert_eq!(value_of(&adder.add(npu, &one, &one)?)?, 2.0);
            Ok(())
        });
    }
}

#[test]
fn a_missing_runtime_function_is_named() {
    let emulator = Emulator::builder()
        .hide("aclrtMemsetAsync")
        .build()
        .unwrap();
    let error = Cann::from_resolver(emulator).unwrap_err();
    assert!(matches!(error, Error::MissingSymbol { symbol, .. } if symbol == "aclrtMemsetAsync"));
}
