//! `repeat_interleave` and the scatter.

use std::sync::Arc;

use ascend_ops::DType::{F16, F32, I32, I64};
use ascend_ops::ops::{
    repeat_interleave, repeat_interleave_indices, repeat_interleave_int, scatter_nd_update,
};
use ascend_ops::{Allocator, DType, Device, Tensor};
use ascend_ops_emulator::Rule;

use crate::support::*;

#[test]
fn repeats_along_an_axis_or_flattened() {
    for device in devices() {
        let x = tensor(&device, F16, &[2, 2], &[1.0, 2.0, 3.0, 4.0]);
        let by = |shape: &[usize], repeats: &[f64], dim: Option<i64>| {
            let options = repeat_interleave::Options::new().dim(dim);
            let out = repeat_interleave::call(
                &device,
                &x,
                &tensor(&device, I32, shape, repeats),
                &options,
            )
            .unwrap()
            .out;
            (out.shape().to_vec(), values(&out))
        };
        assert_eq!(
            by(&[2], &[1.0, 2.0], Some(0)),
            (vec![3, 2], vec![1.0, 2.0, 3.0, 4.0, 3.0, 4.0])
        );
        assert_eq!(
            by(&[2], &[0.0, 2.0], Some(-1)),
            (vec![2, 2], vec![2.0, 2.0, 4.0, 4.0])
        );
        assert_eq!(
            by(&[4], &[2.0, 0.0, 0.0, 1.0], None),
            (vec![3], vec![1.0, 1.0, 4.0])
        );
        assert_eq!(
            by(&[], &[2.0], Some(0)),
            (vec![4, 2], vec![1.0, 2.0, 1.0, 2.0, 3.0, 4.0, 3.0, 4.0])
        );
        assert_eq!(by(&[2], &[0.0, 0.0], Some(1)), (vec![2, 0], vec![]));

        let out = repeat_interleave_int::call(
            &device,
            &x.transpose(0, 1).unwrap(),
            2,
            &Default::default(),
        )
        .unwrap()
        .out;
        assert_eq!(values(&out), [1.0, 1.0, 3.0, 3.0, 2.0, 2.0, 4.0, 4.0]);
        let out = repeat_interleave_indices::call(
            &device,
            &tensor(&device, I32, &[3], &[2.0, 0.0, 1.0]),
            &Default::default(),
        );
        assert_eq!(out.unwrap().out.to_vec::<i32>().unwrap(), [0, 0, 2]);
    }
}

#[test]
fn integers_beyond_f64_are_copied_exactly() {
    for device in devices() {
        let x = Tensor::from_slice(&device, &[i64::MAX - 1], &[]).unwrap();
        let out = repeat_interleave_int::call(&device, &x, 2, &Default::default())
            .unwrap()
            .out;
        assert_eq!(out.to_vec::<i64>().unwrap(), [i64::MAX - 1; 2]);
    }
}

#[test]
fn bad_repeats_are_errors() {
    for device in devices() {
        let x = varied(&device, F32, &[2, 4], 1);
        let by = |repeats: &[i64], size: Option<i64>| {
            let repeats = Tensor::from_slice(&device, repeats, &[repeats.len()]).unwrap();
            repeat_interleave::call(
                &device,
                &x,
                &repeats,
                &repeat_interleave::Options::new().dim(0).output_size(size),
            )
        };
        assert_refused(
            by(&[3, -1], Some(2)),
            &["`repeats` must not be negative, got -1"],
        );
        assert_refused(by(&[1, 2], Some(4)), &["`output_size` must be 3, got 4"]);
        assert_refused(by(&[i64::MAX, 1], None), &["overflows"]);
        assert_refused(by(&[i64::MAX], None), &["overflows"]);
        assert_refused(by(&[1 << 60, 0], None), &["`out`", "overflows"]);
    }
}

#[test]
fn a_size_from_values_needs_values_or_output_size() {
    let repeats = Tensor::meta(I64, &[3]).unwrap();
    let options = repeat_interleave_indices::Options::new();
    assert_refused(
        repeat_interleave_indices::infer(&repeats, &options),
        &["values of a meta tensor"],
    );
    assert_eq!(
        repeat_interleave_indices::infer(&repeats, &options.output_size(7))
            .unwrap()
            .out
            .shape(),
        [7]
    );
}

#[test]
fn a_scatter_writes_through_a_view_and_nowhere_else() {
    for device in devices() {
        // Keys and values share each block of the cache.
        let cache = built(&device, F16, &[3, 2, 2], |_| 9.0);
        let mut keys = cache.narrow(1, 0, 1).unwrap();
        let indices = tensor(&device, I64, &[2, 2], &[2.0, 0.0, 0.0, 0.0]);
        let updates = tensor(&device, F16, &[2, 2], &[1.0, 2.0, 3.0, 4.0]);
        scatter_nd_update::call(&device, &mut keys, &indices, &updates, &Default::default())
            .unwrap();
        assert_eq!(
            values(&cache),
            [3.0, 4.0, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0, 1.0, 2.0, 9.0, 9.0]
        );
    }
}

#[test]
fn a_refused_scatter_changes_nothing() {
    for device in devices() {
        let mut cache = tensor(&device, F32, &[3], &[1.0, 2.0, 3.0]);
        let updates = tensor(&device, F32, &[2], &[7.0, 8.0]);
        let own = cache.narrow(0, 1, 2).unwrap();
        let mut scatter = |indices: &[f64], updates: &Tensor| {
            scatter_nd_update::call(
                &device,
                &mut cache,
                &tensor(&device, I32, &[2, 1], indices),
                updates,
                &Default::default(),
            )
        };
        assert_refused(
            scatter(&[0.0, 3.0], &updates),
            &["`indices`", "out of range for [3]"],
        );
        assert_refused(scatter(&[0.0, -2.0], &updates), &["out of range"]);
        assert_refused(
            scatter(&[0.0, 1.0], &own),
            &["`self` is written, and overlaps `updates`"],
        );
        assert_eq!(values(&cache), [1.0, 2.0, 3.0]);
    }
}

/// A `[4, 16]` cache of 9s, the slots `[2, -1, 0, -1]`, and rows of 1 to 4.
fn padded_batch(device: &Device) -> [Tensor; 3] {
    [
        built(device, F16, &[4, 16], |_| 9.0),
        tensor(device, I32, &[4, 1], &[2.0, -1.0, 0.0, -1.0]),
        built(device, F16, &[4, 16], |index| (index / 16 + 1) as f64),
    ]
}

fn padded_result() -> Vec<f64> {
    [[3.0; 16], [9.0; 16], [1.0; 16], [9.0; 16]].concat()
}

#[test]
fn a_padded_slot_is_skipped() {
    let (emulator, ascend_950) = emulated(|builder| builder.soc("950"));
    for device in [Device::reference(), Device::cpu(), ascend_950] {
        let [mut cache, slots, rows] = padded_batch(&device);
        scatter_nd_update::call(&device, &mut cache, &slots, &rows, &Default::default()).unwrap();
        assert_eq!(values(&cache), padded_result());
    }
    assert_eq!(emulator.warnings(), []);
}

#[test]
fn on_an_a2_a_padded_slot_needs_the_unchecked_form_and_gets_a_warning() {
    let (emulator, device) = emulated(|builder| builder);
    let [mut cache, slots, rows] = padded_batch(&device);
    let options = Default::default();
    assert_refused(
        scatter_nd_update::call(&device, &mut cache, &slots, &rows, &options),
        &["A2", "`indices` holds -1"],
    );
    // SAFETY: the emulator's kernel skips the padding.
    unsafe { scatter_nd_update::call_unchecked(&device, &mut cache, &slots, &rows, &options) }
        .unwrap();
    assert_eq!(values(&cache), padded_result());
    let warned: Vec<_> = emulator.warnings().iter().map(|each| each.rule).collect();
    assert_eq!(warned, [Rule::UnreliableInput]);
    assert_eq!(emulator.misuses(), []);
}

#[test]
fn only_a_position_that_starts_with_minus_one_is_padding() {
    for device in hosts() {
        let mut cache = built(&device, F32, &[2, 2], |_| 9.0);
        let updates = tensor(&device, F32, &[3], &[1.0, 2.0, 3.0]);
        let mut scatter = |indices: &[f64]| {
            let indices = tensor(&device, I64, &[3, 2], indices);
            scatter_nd_update::call(&device, &mut cache, &indices, &updates, &Default::default())
        };
        scatter(&[-1.0, -1.0, 1.0, 0.0, -1.0, 1.0]).unwrap();
        // Flattened, each of these is the position of an element.
        assert_refused(scatter(&[0.0, 0.0, 0.0, 1.0, 1.0, -1.0]), &["out of range"]);
        assert_refused(scatter(&[0.0, 0.0, 0.0, 1.0, -1.0, 2.0]), &["out of range"]);
        assert_eq!(values(&cache), [9.0, 9.0, 2.0, 9.0]);
    }
}

#[test]
fn trusted_repeats_are_checked_where_they_are_read() {
    let device = npu();
    let repeats = tensor(&device, I64, &[3], &[3.0, -1.0, 2.0]);
    let x = varied(&device, F16, &[3], 1);
    // SAFETY: with no `output_size`, the repeats are read and so checked.
    unsafe {
        let slices = repeat_interleave::call_unchecked(&device, &x, &repeats, &Default::default());
        assert_refused(slices, &["`repeats` must not be negative, got -1"]);
        let indices =
            repeat_interleave_indices::call_unchecked(&device, &repeats, &Default::default());
        assert_refused(indices, &["`repeats` must not be negative, got -1"]);
    }
}

#[test]
fn the_later_of_two_equal_indices_wins_on_the_host() {
    for device in hosts() {
        let mut cache = tensor(&device, F32, &[2], &[0.0; 2]);
        let indices = built(&device, I32, &[5000, 1], |_| 1.0);
        let updates = built(&device, F32, &[5000], |index| index as f64);
        scatter_nd_update::call(&device, &mut cache, &indices, &updates, &Default::default())
            .unwrap();
        assert_eq!(values(&cache), [0.0, 4999.0]);
    }
}

#[test]
fn indices_that_change_after_their_check_do_not_reach_the_kernel() {
    let (emulator, device) = emulated(|builder| builder);
    let mut cache = tensor(&device, F32, &[2], &[0.0; 2]);
    let indices = tensor(&device, I32, &[1, 1], &[1.0]);
    let updates = tensor(&device, F32, &[1], &[7.0]);
    // The workspace is asked for between the check and the launch, where another thread could write.
    struct Spoiler(Device, Tensor);
    // SAFETY: each tensor is new.
    unsafe impl Allocator for Spoiler {
        fn allocate(&self, dtype: DType, shape: &[usize]) -> ascend_ops::Result<Tensor> {
            if dtype == DType::U8 {
                self.1
                    .clone()
                    .copy_from(&tensor(&self.0, I32, &[1, 1], &[99.0]))?;
            }
            Tensor::zeros(&self.0, dtype, shape)
        }
    }
    let spoiling = device
        .clone()
        .with_allocator(Arc::new(Spoiler(device, indices.clone())));
    scatter_nd_update::call(
        &spoiling,
        &mut cache,
        &indices,
        &updates,
        &Default::default(),
    )
    .unwrap();
    assert_eq!(
        (values(&cache), values(&indices)),
        (vec![0.0, 7.0], vec![99.0])
    );
    assert_eq!(emulator.misuses(), []);
}
