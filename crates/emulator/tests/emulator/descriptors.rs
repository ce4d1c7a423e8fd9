//! The life of descriptors.

use ascend_ops_emulator::Rule;

use crate::rig::*;

#[test]
fn a_descriptor_lives_until_phase_two_returns_and_no_longer() {
    let rig = Rig::new();
    let data = rig.upload(&[1.0, 2.0]);
    let early = rig.vector(data, 2);
    let call = rig.prepare_neg(early, early);
    ok!(rig, aclDestroyTensor(early));
    rig.refused(
        rig.launch_neg(call, rig.stream),
        161002,
        Rule::DescriptorLifetime,
    );

    let timely = rig.vector(data, 2);
    assert_eq!(
        rig.launch_neg(rig.prepare_neg(timely, timely), rig.stream),
        0
    );
    ok!(rig, aclDestroyTensor(timely));
    assert_eq!(rig.read(data, 2), [-1.0, -2.0]);
    rig.refused(c!(rig, aclDestroyTensor(timely)), 161002, Rule::DeadHandle);
    rig.refused(rig.try_neg(timely, timely).0, 161002, Rule::DeadHandle);
    ok!(rig, aclDestroyTensor(NULL));
}

#[test]
fn an_element_is_destroyed_once_by_its_list_or_by_itself() {
    let rig = Rig::new();
    let list_of = |elements: [usize; 2]| c!(rig, aclCreateTensorList(&elements, 2_u64) -> usize);
    let twice = rig.vector(NULL, 0);
    rig.refused(
        c!(rig, aclDestroyTensorList(list_of([twice, twice]))),
        161002,
        Rule::DescriptorLifetime,
    );

    let early = rig.vector(NULL, 0);
    let list = list_of([early, NULL]);
    ok!(rig, aclDestroyTensor(early));
    rig.refused(
        c!(rig, aclDestroyTensorList(list)),
        161002,
        Rule::DescriptorLifetime,
    );

    let list = list_of([rig.vector(NULL, 0), NULL]);
    rig.refused(c!(rig, aclDestroyIntArray(list)), 161002, Rule::DeadHandle);
    ok!(rig, aclDestroyTensorList(list));
    assert_eq!(rig.emulator.counts().descriptors, 0);
}

#[test]
fn the_elements_of_a_list_live_until_phase_two_returns() {
    let rig = Rig::new();
    let part = rig.vector(rig.malloc(8), 2);
    let list = c!(rig, aclCreateTensorList(&[part], 1_u64) -> usize);
    let (_, call) = phase_one!(
        rig,
        aclnnCatGetWorkspaceSize(list, 0_i64, rig.vector(rig.malloc(8), 2))
    );
    ok!(rig, aclDestroyTensor(part));
    let status = phase_two!(rig, aclnnCat, call);
    rig.refused(status, 161002, Rule::DescriptorLifetime);
}

#[test]
fn a_descriptor_that_the_matmul_rewrote_is_spent() {
    let rig = Rig::new();
    let x = rig.dense(rig.malloc(64), I8, &[2, 32]);
    let weight = rig.view(rig.malloc(512), I8, &[32, 16], &[1, 32], 0, 512);
    let per_token = rig.vector(rig.malloc(8), 2);
    let per_channel = rig.vector(rig.malloc(64), 16);
    let out = rig.dense(rig.malloc(64), 1, &[2, 16]);
    let matmul = || {
        phase_one!(
            rig,
            aclnnQuantMatmulV4GetWorkspaceSize(
                x,
                weight,
                per_channel,
                NULL,
                per_token,
                NULL,
                false,
                false,
                out
            )
        )
    };
    let (status, call) = matmul();
    assert_eq!(status, 0, "{:?}", rig.error_text());
    assert_eq!(phase_two!(rig, aclnnQuantMatmulV4, call), 0);
    rig.refused(matmul().0, 161002, Rule::DescriptorRewritten);
}

#[test]
fn a_shape_that_depends_on_data_is_written_to_the_descriptor() {
    let rig = Rig::new();
    let out = rig.dense(rig.malloc(24), 9, &[3, 1]);
    let (_, call) = phase_one!(
        rig,
        aclnnNonzeroGetWorkspaceSize(rig.vector(rig.upload(&[1.0, 0.0, 2.0]), 3), out)
    );
    assert_eq!(
        c!(rig, aclSetAclOpExecutorRepeatable(call.executor)),
        561000
    );
    assert_eq!(phase_two!(rig, aclnnNonzero, call), 0);
    let mut dims = std::ptr::null_mut::<i64>();
    let mut rank = 0_usize;
    ok!(rig, aclGetViewShape(out, &raw mut dims, &raw mut rank));
    // SAFETY: the call handed over `rank` numbers from the C allocator.
    unsafe {
        assert_eq!(std::slice::from_raw_parts(dims, rank), [2, 1]);
        libc::free(dims.cast());
    }
}
