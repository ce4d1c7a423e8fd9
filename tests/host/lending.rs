//! Memory, allocators and queues that a frontend lends.

use std::sync::{Arc, Mutex};
use std::thread;

use ascend_ops::runtime::{AclArg, DetachedLaunch, EntrySymbol, Queue};
use ascend_ops::{
    Allocator, DType, Device, Error, Layout, RawStorage, Result, Tensor, phase_one, sys,
};
use ascend_ops_emulator::Rule;

use crate::rig::{Adder, SHAPE, assert_says, everywhere, filled, on_emulator, on_npu, value_of};

fn storage_of(tensor: &Tensor) -> RawStorage {
    let (base, len) = tensor.as_raw().unwrap();
    RawStorage::new(base, len)
}

fn lend(device: &Device, storage: RawStorage, dtype: DType, shape: &[usize]) -> Result<Tensor> {
    // SAFETY: each test keeps the lender alive, and uses it only on the same stream.
    unsafe { Tensor::from_raw(device, storage, dtype, Layout::contiguous(shape)?) }
}

#[test]
fn lent_memory_is_used_where_it_lies() {
    everywhere(|device| {
        let adder = Adder::new(device)?;
        let two = filled(device, 2.0)?;
        let target = filled(device, 0.0)?;
        let input = lend(device, storage_of(&two), DType::F16, &SHAPE)?;
        let mut outputs = adder.outputs(device, &two)?;
        outputs.x_out = lend(device, storage_of(&target), DType::F16, &SHAPE)?;
        adder.add_into(device, [&input, &input], &mut outputs)?;
        assert_eq!(value_of(&target)?, 4.0);

        outputs.x_out = lend(device, storage_of(&two), DType::F16, &SHAPE)?;
        assert_says(
            adder.add_into(device, [&input, &input], &mut outputs),
            &["x_out", "x1"],
        );
        Ok(())
    });
}

#[test]
fn a_view_larger_than_its_buffer_is_refused() {
    everywhere(|device| {
        let buffer = Tensor::zeros(device, DType::F32, &[60])?;
        let lent = lend(device, storage_of(&buffer), DType::F32, &[3, 4, 5, 64]);
        assert!(matches!(
            lent,
            Err(Error::OutOfBounds {
                needed: 15360,
                available: 240,
                ..
            })
        ));
        assert_says(
            buffer.as_strided(&[3, 4, 5, 64], &[1280, 320, 64, 1], 0),
            &["15360", "240"],
        );
        Ok(())
    });
}

#[test]
fn the_emulator_refuses_it_too_when_the_lender_lies() {
    on_emulator(|emulator, npu| {
        let acl = npu.cann().unwrap().functions();
        let mut base = std::ptr::null_mut();
        // SAFETY: it writes to `base` alone.
        assert_eq!(unsafe { (acl.aclrtMalloc)(&mut base, 240, 0) }, 0);
        static ZERO: EntrySymbol = EntrySymbol::new("aclnnInplaceZero");
        let view = lend(
            npu,
            RawStorage::new(base, 15360),
            DType::F32,
            &[3, 4, 5, 64],
        )?;
        // SAFETY: this is the operator's prototype, and the emulator runs nothing that it refuses.
        let launched = unsafe { npu.launch(&ZERO, phase_one!(ptr), &[AclArg::Output(&view)]) };
        assert_says(launched, &["aclnnInplaceZero"]);
        assert_eq!(emulator.take_misuses()[0].rule, Rule::OutOfBounds);
        // SAFETY: nothing was queued on it.
        assert_eq!(unsafe { (acl.aclrtFree)(base) }, 0);
        Ok(())
    });
}

#[test]
fn tiled_and_misaligned_storage_is_refused() {
    everywhere(|device| {
        let buffer = Tensor::zeros(device, DType::F32, &[64])?;
        let tiled = storage_of(&buffer).with_format(sys::ACL_FORMAT_FRACTAL_NZ);
        assert_says(lend(device, tiled, DType::F32, &[8, 8]), &["FRACTAL_NZ"]);
        lend(
            device,
            storage_of(&buffer).with_format(sys::ACL_FORMAT_NCL),
            DType::F32,
            &[4, 4, 4],
        )?;
        let at = |skip| RawStorage::new(buffer.as_raw().unwrap().0.wrapping_byte_add(skip), 64);
        for skip in [2, 16] {
            match (device.chip(), lend(device, at(skip), DType::F32, &[8])) {
                (None, Ok(_)) | (Some(_), Err(Error::Misaligned { .. })) => {}
                (_, outcome) => panic!("{skip} bytes in, on {device}: {outcome:?}"),
            }
        }
        assert!(matches!(
            lend(
                device,
                RawStorage::new(std::ptr::null_mut(), 64),
                DType::F32,
                &[8]
            ),
            Err(Error::Misaligned { .. })
        ));
        lend(
            device,
            RawStorage::new(std::ptr::null_mut(), 0),
            DType::F32,
            &[0, 8],
        )
        .map(drop)
    });
}

#[test]
fn an_owner_outlives_the_work_queued_on_any_stream() {
    on_emulator(|emulator, npu| {
        let side = &npu.new_stream()?;
        let witness = Arc::new(());
        let adder = Adder::new(side)?;
        let five = filled(npu, 5.0)?;
        let storage = storage_of(&five).with_owner((five.clone(), witness.clone()));
        let input = lend(npu, storage, DType::F16, &SHAPE)?;
        let sum = adder.add(side, &input, &input)?;
        drop((five, input));
        assert_eq!(Arc::strong_count(&witness), 2);
        npu.synchronize()?;
        assert_eq!(
            (Arc::strong_count(&witness), emulator.counts().queued),
            (1, 0)
        );
        assert_eq!(value_of(&sum)?, 10.0);
        Ok(())
    });
}

#[test]
fn owners_do_not_pile_up_in_a_program_that_never_synchronises() {
    on_emulator(|_, npu| {
        let lender = filled(npu, 1.0)?;
        let witness = Arc::new(());
        for _ in 0..100 {
            lend(
                npu,
                storage_of(&lender).with_owner(witness.clone()),
                DType::F16,
                &SHAPE,
            )?;
        }
        assert!(Arc::strong_count(&witness) < 10);
        npu.synchronize()
    });
}

#[test]
fn a_stream_ordered_owner_goes_with_the_last_launch() {
    on_npu(|npu| {
        let adder = Adder::new(npu)?;
        let lender = filled(npu, 1.0)?;
        let witness = Arc::new(());
        let storage = storage_of(&lender).with_stream_ordered_owner(witness.clone());
        let input = lend(npu, storage, DType::F16, &SHAPE)?;
        let launch = adder.prepare(npu, [&input, &input], &mut adder.outputs(npu, &input)?)?;
        drop(input);
        assert_eq!(Arc::strong_count(&witness), 2);
        launch.submit()?;
        assert_eq!(Arc::strong_count(&witness), 1);
        Ok(())
    });
}

/// Takes memory from a plain device, lists the requests, and makes tensors of `dtype` if it is set.
struct Recording {
    source: Device,
    dtype: Option<DType>,
    requests: Mutex<Vec<(DType, Vec<usize>)>>,
}

impl Recording {
    fn new(source: &Device, dtype: Option<DType>) -> Arc<Self> {
        Arc::new(Self {
            source: source.clone(),
            dtype,
            requests: Mutex::default(),
        })
    }
}

// SAFETY: each tensor is new.
unsafe impl Allocator for Recording {
    fn allocate(&self, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        self.requests.lock().unwrap().push((dtype, shape.to_vec()));
        Tensor::zeros(&self.source, self.dtype.unwrap_or(dtype), shape)
    }
}

#[test]
fn an_allocator_supplies_outputs_and_the_workspace() {
    on_npu(|plain| {
        let adder = Adder::new(plain)?;
        let one = filled(plain, 1.0)?;
        let launch = adder.prepare(plain, [&one, &one], &mut adder.outputs(plain, &one)?)?;
        let workspace = (DType::U8, vec![launch.workspace_size()]);
        drop(launch);

        let allocator = Recording::new(plain, None);
        let npu = plain.clone().with_allocator(allocator.clone());
        assert_eq!(value_of(&adder.add(&npu, &one, &one)?)?, 2.0);
        let requests = allocator.requests.lock().unwrap();
        assert_eq!(requests[2], (DType::F16, SHAPE.to_vec()));
        assert_eq!(requests.get(5), (workspace.1 != [0]).then_some(&workspace));

        let wrong = plain
            .clone()
            .with_allocator(Recording::new(plain, Some(DType::Bool)));
        assert_says(adder.add(&wrong, &one, &one), &["allocator", "i8", "bool"]);
        Ok(())
    });
}

/// Holds launches back until it is drained, and then submits them on another thread.
#[derive(Default)]
struct Lazy(Mutex<Vec<DetachedLaunch>>);

// SAFETY: the order is kept, and the test drains the queue before its thread ends.
unsafe impl Queue for Lazy {
    fn push(&self, launch: DetachedLaunch) -> Result<()> {
        self.0.lock().unwrap().push(launch);
        Ok(())
    }

    fn drain(&self) -> Result<()> {
        let launches = std::mem::take(&mut *self.0.lock().unwrap());
        thread::spawn(|| launches.into_iter().try_for_each(DetachedLaunch::submit))
            .join()
            .unwrap()
    }
}

/// A second device on the stream of `owner`, which must outlive it.
fn queued(owner: &Device, queue: &Arc<Lazy>) -> Result<Device> {
    let cann = owner.cann().unwrap();
    let stream = owner.raw_stream().unwrap();
    // SAFETY: the stream stays, and opening `owner` made its context current.
    unsafe { cann.device_from_queued_stream(stream, queue.clone()) }
}

#[test]
fn launches_join_a_frontends_queue_and_other_work_drains_it() {
    on_npu(|owner| {
        let queue = Arc::new(Lazy::default());
        let npu = &queued(owner, &queue)?;
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let three = adder.add(npu, &adder.add(npu, &one, &one)?, &one)?;
        assert_eq!(queue.0.lock().unwrap().len(), 2);
        let copy = three.to(npu)?;
        let four = adder.add(npu, &copy, &one)?;
        assert_eq!(value_of(&four)?, 4.0);
        Ok(())
    });
}

#[test]
fn another_stream_waits_for_launches_that_are_still_in_the_queue() {
    on_npu(|owner| {
        let npu = &queued(owner, &Arc::default())?;
        let side = &owner.new_stream()?;
        let adder = Adder::new(npu)?;
        let one = filled(npu, 1.0)?;
        let side_adder = Adder::new(side)?;
        let ten = filled(side, 10.0)?;
        let two = adder.add(npu, &one, &one)?;
        let twelve = side_adder.add(side, &two, &ten)?;
        let thirteen = adder.add(npu, &twelve, &one)?;
        assert_eq!(value_of(&side_adder.add(side, &thirteen, &ten)?)?, 23.0);
        Ok(())
    });
}
