//! What an operator demands of its tensors.

use ascend_ops_emulator::Rule;

use crate::rig::*;

const INT4: i32 = 29;
const F16: i32 = 1;

/// The status of the first phase of an operator that writes `tensor`.
fn zero(rig: &Rig, tensor: usize) -> i32 {
    let (status, call) = phase_one!(rig, aclnnInplaceZeroGetWorkspaceSize(tensor));
    if status == 0 {
        ok!(
            rig,
            aclnnInplaceZero(rig.workspace(call), call.size, call.executor, rig.stream)
        );
    }
    status
}

#[test]
fn storage_is_live_device_memory() {
    let rig = Rig::new();
    let (host, pinned, freed) = (
        [0.0_f32; 2],
        make!(rig, aclrtMallocHost(8_usize)),
        rig.malloc(8),
    );
    ok!(rig, aclrtFree(freed));
    for data in [host.as_ptr() as usize, pinned, freed, NULL] {
        rig.refused(zero(&rig, rig.vector(data, 2)), 161002, Rule::WrongMemory);
    }
    assert_eq!(zero(&rig, rig.vector(NULL, 0)), 0);
}

#[test]
fn a_piece_of_an_allocation_is_aligned_and_padded() {
    let rig = Rig::new();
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
fn a_view_stays_in_its_storage_and_the_storage_in_its_allocation() {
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
        zero(&rig, rig.view(data, F32, &[2], &[1], 59, 60)),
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
    for (dtype, size, stride, offset) in [
        (F32, -2, 1, 0),
        (F32, 2, -1, 4),
        (F32, 2, 1, -1),
        (INT4, 2, 1, 1),
    ] {
        let view = rig.view(data, dtype, &[size], &[stride], offset, 16);
        rig.refused(zero(&rig, view), 161002, Rule::BadLayout);
    }
}

#[test]
fn outputs_do_not_overlap_each_other() {
    let rig = Rig::new();
    let (x, out) = (rig.vector(rig.upload(&[1.0, 2.0]), 2), rig.malloc(8));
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
        c!(
            rig,
            aclnnMaxDim(rig.workspace(call), call.size, call.executor, rig.stream)
        ),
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
    assert!(
        rig.error_text()
            .unwrap()
            .contains("aclFormat 29 is not emulated")
    );
}

#[test]
fn an_operator_from_a_spec_checks_its_c_arguments_and_may_work_in_place() {
    let rig = Rig::new();
    let (data, rstd) = (rig.upload(&[3.0, -3.0, 0.5, 0.5]), rig.malloc(8));
    let (x, scale) = (rig.dense(data, F32, &[2, 2]), rig.upload(&[1.0, 10.0]));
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
        assert!(rig.error_text().unwrap().contains("gamma"));
    }
    let (_, call) = norm(rig.vector(scale, 2));
    ok!(
        rig,
        aclnnRmsNorm(rig.workspace(call), call.size, call.executor, rig.stream)
    );
    assert_eq!(rig.read(data, 4), [1.0, -10.0, 1.0, 10.0]);
    assert_eq!(rig.read(rstd, 2), [1.0 / 3.0, 2.0]);
}

#[test]
fn an_ordinary_operator_checks_nulls_shapes_and_dtypes() {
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
