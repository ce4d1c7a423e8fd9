//! The pool: reuse, exhaustion and graph capture.

use std::ptr;

use ascend_ops::{DType, Device, Error, Result, Tensor, sys};
use ascend_ops_emulator::Emulator;

use crate::rig::{Adder, filled, function, on_emulator, on_npu, status, value_of, with_cann};

const MIB: usize = 1 << 20;

fn bytes(device: &Device, len: usize) -> Result<Tensor> {
    Tensor::zeros(device, DType::U8, &[len])
}

/// Launches, drops every handle but the result's, and overwrites memory of the workspace's size.
fn launch_and_trample(npu: &Device) -> Result<()> {
    let adder = Adder::new(npu)?;
    let three = filled(npu, 3.0)?;
    let mut outputs = adder.outputs(npu, &three)?;
    let launch = adder.prepare(npu, [&three, &three], &mut outputs)?;
    let sum = outputs.x_out.clone();
    let workspace_size = launch.workspace_size();
    drop((adder, three, outputs));
    launch.submit()?;
    let _trampling = [bytes(npu, workspace_size)?, filled(npu, 99.0)?];
    npu.synchronize()?;
    assert_eq!(value_of(&sum)?, 6.0);
    Ok(())
}

#[test]
fn a_workspace_is_never_freed_too_early() {
    on_npu(|npu| (0..200).try_for_each(|_| launch_and_trample(npu)));
}

#[test]
fn memory_stays_flat_and_a_warm_pool_asks_for_none() {
    on_emulator(|emulator, npu| {
        launch_and_trample(npu)?;
        let warm = emulator.counts();
        let stats = npu.memory_stats()?;
        (0..200).try_for_each(|_| launch_and_trample(npu))?;
        assert_eq!(
            (emulator.counts().mallocs, npu.memory_stats()?),
            (warm.mallocs, stats)
        );
        assert_eq!((stats.in_use, stats.reserved > 0), (0, true));
        npu.empty_cache()?;
        assert_eq!(
            (emulator.counts().device_bytes, npu.memory_stats()?.reserved),
            (0, 0)
        );
        Ok(())
    });
}

#[test]
fn shrinking_sizes_reuse_one_segment() {
    on_emulator(|emulator, npu| {
        (2..=16)
            .rev()
            .try_for_each(|size| bytes(npu, size * MIB).map(drop))?;
        let _pieces = [
            bytes(npu, 5 * MIB)?,
            bytes(npu, 5 * MIB)?,
            bytes(npu, 5 * MIB)?,
        ];
        assert_eq!(emulator.counts().mallocs, 1);
        Ok(())
    });
}

#[test]
fn every_streams_cache_is_given_back_before_memory_runs_out() {
    with_cann(Emulator::builder().memory(32 * MIB), |_, cann| {
        let npu = &cann.device(0)?;
        let side = &cann.device(0)?;
        // Their clearing is still queued when the caches are emptied.
        drop([bytes(npu, 12 * MIB)?, bytes(side, 12 * MIB)?]);
        let nearly_all = bytes(npu, 31 * MIB)?;
        // Less than a page is left, which must still be usable.
        let _rest = bytes(side, MIB / 2)?;
        match bytes(side, 2 * MIB).unwrap_err() {
            Error::OutOfMemory {
                bytes,
                source: Some(source),
                ..
            } => {
                assert_eq!((bytes, status(&source)), (2 * MIB, Some(207001)));
            }
            other => panic!("{other}"),
        }
        drop(nearly_all);
        bytes(side, 2 * MIB).map(drop)
    });
}

#[test]
fn a_fault_that_the_pool_comes_across_still_reaches_its_stream() {
    with_cann(Emulator::builder().memory(32 * MIB), |emulator, cann| {
        let npu = &cann.device(0)?;
        let faulty = &cann.device(0)?;
        let one = filled(faulty, 1.0)?;
        Adder::new(faulty)?.add(faulty, &one, &one)?;
        drop(bytes(faulty, 20 * MIB)?);
        emulator.fault_next_kernel(sys::ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
        bytes(npu, 24 * MIB)?;
        npu.synchronize()?;
        assert_eq!(status(&faulty.synchronize().unwrap_err()), Some(507035));
        Ok(())
    });
}

#[test]
fn the_pool_refuses_a_stream_that_is_capturing() {
    type Begin = unsafe extern "C" fn(sys::aclrtStream, i32) -> i32;
    type End = unsafe extern "C" fn(sys::aclrtStream, *mut sys::aclmdlRI) -> i32;
    type Destroy = unsafe extern "C" fn(sys::aclmdlRI) -> i32;
    on_emulator(|emulator, npu| {
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let mut outputs = adder.outputs(npu, &one)?;
        adder.add_into(npu, [&one, &one], &mut outputs)?;
        let stream = npu.raw_stream().unwrap();
        let mut graph = ptr::null_mut();
        // SAFETY: the prototype is CANN's, and the stream's context is current.
        let begun = unsafe { function::<Begin>(emulator, "aclmdlRICaptureBegin")(stream, 0) };
        assert_eq!(begun, 0);
        assert!(matches!(bytes(npu, 8), Err(Error::Capturing)));
        assert!(matches!(
            adder.add_into(npu, [&one, &one], &mut outputs),
            Err(Error::Capturing)
        ));
        npu.empty_cache()?;
        // SAFETY: the prototypes are CANN's, the stream is capturing, and the graph is destroyed once.
        unsafe {
            assert_eq!(
                function::<End>(emulator, "aclmdlRICaptureEnd")(stream, &mut graph),
                0
            );
            assert_eq!(function::<Destroy>(emulator, "aclmdlRIDestroy")(graph), 0);
        }
        bytes(npu, 8).map(drop)
    });
}

#[test]
fn a_cann_without_graph_capture_works() {
    with_cann(
        Emulator::builder().hide("aclmdlRICaptureGetInfo"),
        |_, cann| {
            let npu = cann.device(0)?;
            assert!(npu.raw_stream().is_some());
            launch_and_trample(&npu)
        },
    );
}
