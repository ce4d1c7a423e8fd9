//! Views and copies, on the host and on an NPU.

use std::collections::HashSet;

use ascend_ops::runtime::{Cann, DetachedLaunch, Event, PinnedBuffer};
use ascend_ops::{DType, Device, Error, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::rig::{assert_says, everywhere, on_npu};

#[test]
fn types_cross_threads_as_documented() {
    fn sent<T: Send>() {}
    fn shared<T: Send + Sync>() {}
    shared::<(Cann, Device, Tensor, Event, PinnedBuffer, Error)>();
    sent::<DetachedLaunch>();
}

/// The position of each element, worked out apart from the library.
fn positions(shape: &[usize], strides: &[usize], offset: usize) -> Vec<usize> {
    shape
        .iter()
        .zip(strides)
        .fold(vec![offset], |starts, (&size, &stride)| {
            let along = |start| (0..size).map(move |index| start + index * stride);
            starts.into_iter().flat_map(along).collect()
        })
}

#[test]
fn any_view_reads_and_writes_exactly_its_elements() {
    everywhere(|device| {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        let mut outcomes = [0; 3];
        for dtype in [DType::Int4, DType::I8, DType::BF16, DType::I64].repeat(100) {
            let mut draw =
                |count| Vec::from_iter((0..count).map(|_| f64::from(random.random_range(-8..8))));
            let mut model = draw(48);
            let fresh = draw(256);
            let storage = Tensor::from_f64(device, dtype, &[48], &model)?;
            let rank = random.random_range(0..=4);
            let shape = Vec::from_iter((0..rank).map(|_| random.random_range(1..=4)));
            let strides = Vec::from_iter((0..rank).map(|_| random.random_range(0..12)));
            let offset = random.random_range(0..12);
            let positions = positions(&shape, &strides, offset);

            let view = storage.as_strided(&shape, &strides, offset);
            if positions.iter().any(|&position| position >= 48) {
                assert!(matches!(view, Err(Error::OutOfBounds { .. })));
                outcomes[0] += 1;
                continue;
            }
            let mut view = view?;
            let expected: Vec<_> = positions.iter().map(|&position| model[position]).collect();
            assert_eq!(view.to_f64()?, expected);
            assert_eq!(view.to(device)?.to_f64()?, expected);

            let source = Tensor::from_f64(device, dtype, &shape, &fresh[..positions.len()])?;
            let distinct = HashSet::<_>::from_iter(&positions).len() == positions.len();
            assert_eq!(view.copy_from(&source).is_ok(), distinct, "{view:?}");
            if distinct {
                positions
                    .iter()
                    .zip(&fresh)
                    .for_each(|(&position, &new)| model[position] = new);
            }
            assert_eq!(storage.to_f64()?, model);
            outcomes[1 + usize::from(distinct)] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
        Ok(())
    });
}

#[test]
fn a_copy_between_overlapping_views_reads_the_old_values() {
    everywhere(|device| {
        let row = Tensor::from_slice(device, &[1, 2, 3, 4, 5], &[5])?;
        row.narrow(0, 1, 4)?.copy_from(&row.narrow(0, 0, 4)?)?;
        assert_eq!(row.to_vec::<i32>()?, [1, 1, 2, 3, 4]);
        Ok(())
    });
}

#[test]
fn reshaping_never_copies() {
    everywhere(|device| {
        let matrix = Tensor::from_slice(device, &Vec::from_iter(0..12), &[2, 6])?;
        let columns = matrix.narrow(1, 2, 4)?;
        assert_eq!(columns.view(&[2, 2, 2])?.layout().strides(), [6, 2, 1]);
        assert_says(columns.view(&[8]), &["without a copy"]);
        assert_says(matrix.view(&[5]), &["number of elements"]);
        assert_eq!(
            columns.view_dtype(DType::I64)?.to_vec::<i64>()?[0],
            3 << 32 | 2
        );
        assert_says(
            matrix.narrow(1, 1, 4)?.view_dtype(DType::I64),
            &["whole i64"],
        );
        Ok(())
    });
}

#[test]
fn zeros_are_zero_in_memory_that_was_used_before() {
    everywhere(|device| {
        drop(Tensor::from_slice(device, &[7u8; 8192], &[8192])?);
        assert_eq!(
            Tensor::zeros(device, DType::U8, &[8192])?.to_bytes()?,
            [0; 8192]
        );
        Ok(())
    });
}

#[test]
fn empty_and_rank_zero_tensors_travel() {
    on_npu(|npu| {
        let empty = Tensor::zeros(npu, DType::BF16, &[0, 4096])?;
        assert_eq!(empty.to(npu)?.to(&Device::cpu())?.shape(), [0, 4096]);
        let scalar = Tensor::from_slice(&Device::cpu(), &[2.5f32], &[])?.to(npu)?;
        assert_eq!(scalar.to_vec::<f32>()?, [2.5]);
        Ok(())
    });
}

#[test]
fn bad_requests_are_errors_that_name_the_cause() {
    everywhere(|device| {
        assert_says(
            Tensor::zeros(device, DType::F32, &[1 << 40, 1 << 40]),
            &["overflows"],
        );
        assert_says(Tensor::zeros(device, DType::F32, &[1; 9]), &["rank 9", "8"]);
        assert_says(
            Tensor::zeros(device, DType::U8, &[1 << 58]),
            &["out of memory"],
        );
        assert_says(
            Tensor::from_slice(device, &[1, 2, 3], &[2, 2]),
            &["4 elements", "3"],
        );
        let tensor = Tensor::zeros(device, DType::F32, &[2, 3])?;
        assert_says(tensor.to_vec::<i32>(), &["i32", "f32"]);
        assert_says(tensor.transpose(0, 2), &["no axis 2"]);
        assert_says(tensor.narrow(1, 2, usize::MAX), &["axis 1"]);
        assert_says(tensor.as_strided(&[2], &[usize::MAX], 0), &["overflows"]);
        assert_says(
            tensor.as_strided(&[1 << 56], &[0], 0)?.to_bytes(),
            &["out of memory"],
        );
        assert_says(
            tensor.as_strided(&[1 << 56], &[0], 0)?.to_f64(),
            &["out of memory"],
        );
        Ok(())
    });
    assert_says(
        Tensor::meta(DType::F32, &[2]).unwrap().to_bytes(),
        &["no data"],
    );
    assert_says(Device::cpu().record_event(), &["needs an NPU", "cpu"]);
}

/// The kernel's own record of the mapping has the flag `hg` once it has taken the advice.
#[test]
#[cfg(target_arch = "x86_64")]
fn large_host_tensors_ask_for_huge_pages() {
    let tensor = Tensor::zeros(&Device::cpu(), DType::U8, &[8 << 20]).unwrap();
    let address = tensor.as_raw().unwrap().0.addr();
    assert_eq!(address % (2 << 20), 0);
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let holds_tensor = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let [start, end] = [start, end].map(|bound| usize::from_str_radix(bound, 16).ok());
        Some((start?..end?).contains(&address))
    };
    let mut mapping = maps
        .lines()
        .skip_while(|line| holds_tensor(line) != Some(true));
    let flags = mapping.find(|line| line.starts_with("VmFlags:")).unwrap();
    let kernel_has_them = std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists();
    assert_eq!(flags.contains(" hg"), kernel_has_them, "{flags}");
}
