//! What an operator demands of its tensors.

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

const INT4: i32 = 29;

/// The status of the first phase of an operator that writes `tensor`.
fn zero(rig: &Rig, tensor: usize) -> i32 {
    let (status, call) = phase_one!(rig, aclnnInplaceZeroGetWorkspaceSize(tensor));
    if status == 0 {
        assert_eq!(phase_two!(rig, aclnnInplaceZero, call), 0);
    }
    status
}

#[test]
fn storage_is_live_device_memory() {
    let rig = Rig::new();
    let host = [0.0_f32; 2];
    let pinned = make!(rig, aclrtMallocHost(8_usize));
    let freed = rig.malloc(8);
    ok!(rig, aclrtFree(freed));
    for data in [host.as_ptr() as usize, pinned, freed, NULL] {
        rig.refused(zero(&rig, rig.vector(data, 2)), 161002, Rule::WrongMemory);
    }
    assert_eq!(zero(&rig, rig.vector(NULL, 0)), 0);
}

#[test]
fn storage_may_start_anywhere_in_an_allocation_but_warns() {
    let rig = Rig::new();
    let block = rig.upload(&[1.0, 2.0, 3.0, 4.0]);
    assert_eq!(zero(&rig, rig.vector(block + 4, 2)), 0);
    assert_eq!(rig.read(block, 4), [1.0, 0.0, 0.0, 4.0]);
    assert_eq!(rig.warned(), [Rule::Alignment]);
}

#[test]
fn strictly_a_piece_of_an_allocation_is_aligned_and_padded() {
    let rig = Rig::of(Emulator::builder().strict(true));
    let block = make!(rig, aclrtMallocAlign32(128_usize, 0));
    for (start, len) in [(4, 2), (32, 2), (64, 16)] {
        rig.refused(
            zero(&rig, rig.vector(block + start, len)),
            161002,
            Rule::Alignment,
        );
    }
    assert_eq!(zero(&rig, rig.vector(block + 64, 8)), 0);
}

#[test]
fn a_view_stays_in_its_storage_and_its_allocation() {
    let rig = Rig::new();
    let data = rig.malloc(240);
    rig.refused(
        zero(&rig, rig.dense(data, F32, &[3, 4, 5, 64])),
        161002,
        Rule::OutOfBounds,
    );
    rig.refused(
        zero(&rig, rig.view(data, F32, &[3, 4, 5, 64], &[], 0, 60)),
        161002,
        Rule::OutOfBounds,
    );
    rig.refused(
        zero(&rig, rig.view(data, F32, &[2], &[1], 71, 60)),
        161002,
        Rule::OutOfBounds,
    );
    rig.refused(
        zero(&rig, rig.view(data, F32, &[i64::MAX, 4], &[], 0, 60)),
        161002,
        Rule::OutOfBounds,
    );
    assert_eq!(zero(&rig, rig.view(data, F32, &[2], &[1], 58, 60)), 0);
}

#[test]
fn a_wrong_storage_length_only_warns_while_the_view_is_in_its_allocation() {
    // The first leaves the offset out, and the second is longer than the allocation.
    for storage in [2, 1000] {
        let rig = Rig::new();
        let data = rig.upload(&[1.0, 2.0, 3.0, 4.0]);
        assert_eq!(zero(&rig, rig.view(data, F32, &[2], &[1], 2, storage)), 0);
        assert_eq!(rig.read(data, 4), [1.0, 2.0, 0.0, 0.0]);
        assert_eq!(rig.warned(), [Rule::StorageLength]);
    }
}

#[test]
fn a_view_that_outgrows_its_piece_of_a_pool_is_refused() {
    let rig = Rig::new();
    let view = rig.view(rig.malloc(1 << 20), F32, &[3, 4, 5, 64], &[], 0, 60);
    rig.refused(zero(&rig, view), 161002, Rule::OutOfBounds);
}

#[test]
fn a_negative_stride_is_lacking_and_no_misuse() {
    let rig = Rig::new();
    let data = rig.malloc(64);
    assert_eq!(zero(&rig, rig.view(data, F32, &[2], &[-1], 4, 16)), 200001);
    rig.says("a negative stride is not emulated");
    assert_eq!(zero(&rig, rig.view(data, F32, &[1], &[-1], 4, 16)), 0);
}

#[test]
fn a_dtype_that_is_lacking_is_named() {
    let rig = Rig::new();
    assert_eq!(zero(&rig, rig.dense(rig.malloc(64), 37, &[2])), 200001);
    rig.says("the dtype ACL_FLOAT8_E8M0 is not emulated");
}

#[test]
fn the_padding_of_an_allocation_may_be_used() {
    let rig = Rig::new();
    let data = rig.malloc(4);
    assert_eq!(zero(&rig, rig.vector(data, 2)), 0);
    assert_eq!(rig.read(data, 2), [0.0, 0.0]);
}

#[test]
fn layouts_are_not_negative_and_start_on_a_byte() {
    let rig = Rig::new();
    let data = rig.malloc(64);
    for (dtype, size, stride, offset) in [(F32, -2, 1, 0), (F32, 2, 1, -1), (INT4, 2, 1, 1)] {
        let view = rig.view(data, dtype, &[size], &[stride], offset, 16);
        rig.refused(zero(&rig, view), 161002, Rule::BadLayout);
    }
}

#[test]
fn outputs_do_not_overlap_each_other() {
    let rig = Rig::new();
    let x = rig.vector(rig.upload(&[1.0, 2.0]), 2);
    let out = rig.malloc(8);
    let (_, call) = phase_one!(
        rig,
        aclnnMaxDimGetWorkspaceSize(
            x,
            0_i64,
            false,
            rig.dense(out, F32, &[]),
            rig.dense(out, 9, &[])
        )
    );
    rig.refused(
        phase_two!(rig, aclnnMaxDim, call),
        161002,
        Rule::OutputOverlap,
    );
}

#[test]
fn a_tiled_format_is_never_read_as_plain() {
    let rig = Rig::new();
    let shape = [16_i64, 16];
    let tiled = c!(rig, aclCreateTensor(&shape, 2_u64, F32, NULL, 0_i64, 29, &shape, 2_u64, rig.malloc(1024)) -> usize);
    assert_eq!(zero(&rig, tiled), 200001);
    rig.says("ACL_FORMAT_FRACTAL_NZ is not emulated");
}

#[test]
fn an_operator_from_a_spec_checks_its_c_arguments_and_may_work_in_place() {
    let rig = Rig::new();
    let data = rig.upload(&[3.0, -3.0, 0.5, 0.5]);
    let rstd = rig.malloc(8);
    let x = rig.dense(data, F32, &[2, 2]);
    let scale = rig.upload(&[1.0, 10.0]);
    let norm = |gamma: usize| {
        phase_one!(
            rig,
            aclnnRmsNormGetWorkspaceSize(x, gamma, 0.0_f64, x, rig.dense(rstd, F32, &[2, 1]))
        )
    };
    for (gamma, status) in [
        (NULL, 161001),
        (rig.dense(scale, 3, &[2]), 161002),
        (rig.dense(scale, F16, &[3]), 161002),
    ] {
        let (actual, call) = norm(gamma);
        assert_eq!((actual, call.executor), (status, NULL));
        rig.says("gamma");
    }
    let (_, call) = norm(rig.vector(scale, 2));
    assert_eq!(phase_two!(rig, aclnnRmsNorm, call), 0);
    assert_eq!(rig.read(data, 4), [1.0, -10.0, 1.0, 10.0]);
    assert_eq!(rig.read(rstd, 2), [1.0 / 3.0, 2.0]);
}

#[test]
fn an_aten_operator_checks_nulls_shapes_and_dtypes() {
    let rig = Rig::new();
    let data = rig.malloc(64);
    let x = rig.vector(data, 2);
    assert_eq!(rig.try_neg(NULL, x).0, 161001);
    assert_eq!(rig.try_neg(x, rig.vector(data, 3)).0, 161002);
    assert_eq!(rig.try_neg(x, rig.dense(data, 3, &[2])).0, 161002);
    rig.refused(
        c!(rig, aclnnNegGetWorkspaceSize(x, x, NULL, NULL)),
        161001,
        Rule::BadArgument,
    );
}

#[test]
fn gather_and_index_add_take_rank_zero() {
    let rig = Rig::new();
    let scalar = |value: f32, dtype| rig.dense(rig.upload(&[value]), dtype, &[]);
    let data = rig.malloc(4);
    let out = rig.dense(data, F32, &[]);
    let second = scalar(f32::from_bits(1), I32);
    let first = scalar(0.0, I32);
    for (x, index, expected) in [
        (scalar(5.0, F32), first, 5.0),
        (rig.vector(rig.upload(&[6.0, 7.0]), 2), second, 7.0),
    ] {
        launch!(
            rig,
            aclnnGatherGetWorkspaceSize(x, 0_i64, index, out),
            aclnnGather
        );
        assert_eq!(rig.read(data, 1), [expected]);
    }
    let alpha = c!(rig, aclCreateScalar(&2.0_f32, F32) -> usize);
    launch!(
        rig,
        aclnnIndexAddGetWorkspaceSize(scalar(5.0, F32), 0_i64, first, scalar(3.0, F32), alpha, out),
        aclnnIndexAdd
    );
    assert_eq!(rig.read(data, 1), [11.0]);
}

#[test]
fn gather_takes_indices_of_any_dtype_only_if_they_are_empty() {
    let rig = Rig::new();
    let data = rig.malloc(8);
    for (len, expected) in [(1, 161002), (0, 0)] {
        let indices = rig.dense(data, U8, &[len]);
        let (status, call) = phase_one!(
            rig,
            aclnnGatherGetWorkspaceSize(rig.vector(data, 2), 0_i64, indices, rig.vector(data, len))
        );
        assert_eq!(status, expected);
        if status == 0 {
            assert_eq!(phase_two!(rig, aclnnGather, call), 0);
        }
    }
}

#[test]
fn the_extreme_of_nothing_is_left_unwritten_or_refused() {
    let rig = Rig::new();
    let out = rig.upload(&[7.0]);
    launch!(
        rig,
        aclnnMaxGetWorkspaceSize(rig.vector(NULL, 0), rig.dense(out, F32, &[])),
        aclnnMax
    );
    assert_eq!(rig.read(out, 1), [7.0]);
    let (status, _) = phase_one!(
        rig,
        aclnnArgMinGetWorkspaceSize(rig.vector(NULL, 0), 0_i64, false, rig.dense(out, I32, &[]))
    );
    assert_eq!(status, 161002);
}

#[test]
fn nonzero_needs_room_only_for_what_it_finds() {
    let rig = Rig::new();
    let nonzero = |values: &[f32]| {
        let x = rig.vector(rig.upload(values), 3);
        let (_, call) = phase_one!(
            rig,
            aclnnNonzeroGetWorkspaceSize(x, rig.dense(rig.malloc(16), 9, &[2, 1]))
        );
        phase_two!(rig, aclnnNonzero, call)
    };
    assert_eq!(nonzero(&[1.0, 0.0, 1.0]), 0);
    rig.refused(nonzero(&[1.0, 1.0, 1.0]), 361001, Rule::OutOfBounds);
}

#[test]
fn an_empty_view_may_state_any_storage() {
    let rig = Rig::new();
    let empty = || rig.view(rig.malloc(32), F32, &[0, 256], &[128, 0], 0, -127);
    let call = rig.prepare_neg(empty(), empty());
    assert_eq!(rig.launch_neg(call, rig.stream), 0);

    let negative = rig.view(rig.malloc(32), F32, &[1], &[1], 0, -127);
    let (status, _) = rig.try_neg(negative, rig.vector(rig.malloc(32), 1));
    rig.refused(status, 161002, Rule::BadLayout);
}
