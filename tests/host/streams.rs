//! Asynchrony: streams, events and pinned copies.

use std::mem;

use ascend_ops::runtime::PinnedBuffer;
use ascend_ops::{DType, Tensor, f16};

use crate::rig::{Adder, NUMEL, assert_says, filled, on_emulator, on_npu, value_of, with_cann};

#[test]
fn launches_and_copies_within_the_device_do_not_wait() {
    on_emulator(|emulator, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let before = emulator.counts().synchronizations;
        let sum = adder.add(npu, &one, &one)?.to(npu)?;
        let done = npu.record_event()?;
        assert_eq!(
            (emulator.counts().queued, emulator.counts().synchronizations),
            (3, before)
        );
        while !done.is_complete()? {}
        assert_eq!(emulator.counts().queued, 0);
        assert_eq!(value_of(&sum)?, 2.0);
        Ok(())
    });
}

#[test]
fn a_stream_reads_what_another_has_yet_to_write() {
    on_npu(|first| {
        let second = &first.new_stream()?;
        let adder = Adder::new(first)?;
        let one = filled(first, 1.0)?;
        let mut total = one.clone();
        for stream in [first, second].repeat(10) {
            total = adder.add(stream, &total, &one)?;
        }
        assert_eq!(value_of(&total)?, 21.0);
        Ok(())
    });
}

#[test]
fn a_stream_does_not_overwrite_what_another_has_yet_to_read() {
    on_npu(|writer| {
        let reader = &writer.new_stream()?;
        let adder = Adder::new(reader)?;
        let mut input = filled(writer, 1.0)?;
        let nine = filled(writer, 9.0)?;
        let sum = adder.add(reader, &input, &input)?;
        input.copy_from(&nine)?;
        writer.synchronize()?;
        assert_eq!((value_of(&sum)?, value_of(&input)?), (2.0, 9.0));
        Ok(())
    });
}

#[test]
fn memory_is_not_reused_while_another_stream_has_yet_to_read_it() {
    on_npu(|home| {
        let other = &home.new_stream()?;
        let adder = Adder::new(other)?;
        let input = filled(home, 4.0)?;
        let sum = adder.add(other, &input, &input)?;
        let address = input.as_raw();
        drop(input);
        let reused = filled(home, 100.0)?;
        assert_eq!(reused.as_raw(), address);
        assert_eq!(value_of(&sum)?, 8.0);
        Ok(())
    });
}

#[test]
fn streams_that_only_share_reads_or_use_events_add_no_waits() {
    let builder = ascend_ops_emulator::Emulator::builder().record_calls(true);
    with_cann(builder, |emulator, cann| {
        let first = &cann.device(0)?;
        let second = &cann.device(0)?;
        let waits = || {
            emulator
                .take_calls()
                .iter()
                .filter(|call| **call == "aclrtStreamWaitEvent")
                .count()
        };
        let adder = Adder::new(first)?;
        let weights = filled(first, 1.0)?;
        for stream in [first, second].repeat(5) {
            adder.add(stream, &weights, &weights)?;
        }
        assert_eq!(waits(), 1);

        let ready = adder.add(first, &weights, &weights)?;
        second.wait_event(&first.record_event()?)?;
        let _later = adder.add(first, &weights, &weights)?;
        let sum = adder.add(second, &ready, &weights)?;
        assert_eq!((waits(), value_of(&sum)?), (1, 3.0));
        Ok(())
    });
}

#[test]
fn events_time_the_work_between_them() {
    on_npu(|npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let began = std::time::Instant::now();
        let start = npu.record_event()?;
        adder.add(npu, &one, &one)?;
        let end = npu.record_event()?;
        let elapsed = end.elapsed_since(&start)?;
        assert!(!elapsed.is_zero() && elapsed <= began.elapsed());
        assert!(end.is_complete()?);
        assert_says(
            end.elapsed_since(&npu.new_stream()?.record_event()?),
            &["another stream"],
        );
        Ok(())
    });
}

#[test]
fn a_pinned_buffer_can_be_refilled_read_and_dropped_at_any_time() {
    on_npu(|npu| {
        let copier = &npu.new_stream()?;
        let adder = Adder::new(npu)?;
        let mut buffer = PinnedBuffer::new(npu, 2 * NUMEL)?;
        assert_eq!(buffer.bytes()?, [0; 2 * NUMEL]);
        let mut inputs = [filled(npu, 0.0)?, filled(npu, 0.0)?];
        for (input, value) in inputs.iter_mut().zip([3.0, 4.0]) {
            bytemuck::cast_slice_mut(buffer.bytes()?).fill(f16::from_f32(value));
            copier.upload(&mut buffer, input)?;
        }
        let sum = adder.add(npu, &inputs[0], &inputs[1])?;
        npu.download(&sum, &mut buffer)?;
        assert_eq!(
            bytemuck::cast_slice::<_, f16>(buffer.bytes()?),
            [f16::from_f32(7.0); NUMEL]
        );
        copier.upload(&mut buffer, &mut inputs[0])?;
        drop(buffer);
        assert_eq!(value_of(&inputs[0])?, 7.0);
        Ok(())
    });
}

#[test]
fn a_pinned_copy_must_fit_and_be_contiguous() {
    on_npu(|npu| {
        let matrix = Tensor::zeros(npu, DType::F32, &[4, 4])?;
        let mut buffer = PinnedBuffer::new(npu, 32)?;
        assert_says(npu.download(&matrix, &mut buffer), &["64 bytes", "32"]);
        assert_says(
            npu.upload(&mut buffer, &mut matrix.narrow(1, 0, 2)?),
            &["not contiguous"],
        );
        npu.download(&matrix.narrow(0, 0, 0)?, &mut PinnedBuffer::new(npu, 0)?)
    });
}

#[test]
fn forgetting_things_only_leaks_them() {
    let emulator = ascend_ops_emulator::Emulator::builder().build().unwrap();
    let forget = || {
        let npu = &ascend_ops::runtime::Cann::from_resolver(emulator.clone())?.device(0)?;
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let sum = adder.add(npu, &one, &one)?;
        let mut buffer = PinnedBuffer::new(npu, 2 * NUMEL)?;
        npu.download(&sum, &mut buffer)?;
        mem::forget((buffer, npu.record_event()?, one));
        drop(adder);
        npu.empty_cache()?;
        value_of(&sum)
    };
    assert_eq!(forget().unwrap(), 2.0);
    assert_eq!(emulator.misuses(), []);
}
