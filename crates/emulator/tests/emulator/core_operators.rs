//! Where the C function of a core operator takes less, or more, than the operator.

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

const U32: i32 = 8;
const C64: i32 = 16;

fn add(rig: &Rig, x: usize, out: usize) -> (i32, Prepared) {
    let one = c!(rig, aclCreateScalar(&1_i32, I32) -> usize);
    phase_one!(rig, aclnnAddGetWorkspaceSize(x, x, one, out))
}

fn run_add(rig: &Rig, x: usize, out: usize) {
    let (status, call) = add(rig, x, out);
    assert_eq!(status, 0, "{:?}", rig.error_text());
    assert_eq!(phase_two!(rig, aclnnAdd, call), 0);
}

/// The bits of two 32-bit integers.
fn integers(rig: &Rig, values: [u32; 2]) -> usize {
    rig.upload(&values.map(f32::from_bits))
}

#[test]
fn a_dtype_that_the_chip_lacks_is_refused_by_name_unless_it_is_allowed() {
    let rig = Rig::new();
    let x = rig.dense(integers(&rig, [3, 4]), U32, &[2]);
    assert_eq!(add(&rig, x, rig.dense(rig.malloc(8), U32, &[2])).0, 161002);
    rig.says("on the A2 with CANN 9.2, `self` must have dtype bool, u8, i8, i16, i32, i64, f16,");
    rig.broke(Rule::ChipDtype);

    let rig = Rig::of(Emulator::builder().allow(Rule::ChipDtype));
    let x = integers(&rig, [3, 4]);
    let out = rig.malloc(8);
    run_add(&rig, rig.dense(x, U32, &[2]), rig.dense(out, U32, &[2]));
    assert_eq!(rig.read(out, 2), [6, 8].map(f32::from_bits));
}

#[test]
fn a_promoted_dtype_is_refused_with_the_names_of_its_operands() {
    let rig = Rig::new();
    let [x, y, z, out] = [I8, U8, I8, I32].map(|dtype| rig.dense(rig.malloc(4), dtype, &[1]));
    let (status, _) = phase_one!(rig, aclnnRemainderTensorTensorGetWorkspaceSize(x, y, out));
    assert_eq!(status, 161002);
    rig.says(
        "the promoted dtype of `self` and `other` must be i32, i64, f16, bf16, f32 or f64, got i16",
    );
    rig.broke(Rule::ChipDtype);

    let one = c!(rig, aclCreateScalar(&1_i32, I32) -> usize);
    let (status, _) = phase_one!(rig, aclnnAddcmulGetWorkspaceSize(x, y, z, one, out));
    assert_eq!(status, 161002);
    rig.says("the promoted dtype of `self`, `tensor1` and `tensor2` must be");
    rig.broke(Rule::ChipDtype);
}

#[test]
fn complex_arithmetic_goes_to_the_long_tail() {
    // With no kernels there is no dry run, and so no need of torch.
    let rig = Rig::of(Emulator::builder().no_compute(true));
    let [x, out] = [(); 2].map(|()| rig.dense(rig.malloc(8), C64, &[1]));
    run_add(&rig, x, out);
    assert_eq!(add(&rig, x, rig.vector(rig.malloc(4), 1)).0, 161002);
    rig.says("cannot hold a complex result");
}

#[test]
fn a_result_is_computed_in_its_own_dtype_and_then_converted() {
    let rig = Rig::new();
    let x = rig.dense(integers(&rig, [21, 1 << 30]), I32, &[2]);
    let out = rig.upload(&[7.0; 4]);
    run_add(&rig, x, rig.view(out, F32, &[2], &[2], 0, 4));
    assert_eq!(rig.read(out, 4), [42.0, 7.0, i32::MIN as f32, 7.0]);
    run_add(&rig, x, rig.dense(out, C64, &[2]));
    assert_eq!(rig.read(out, 4), [42.0, 0.0, i32::MIN as f32, 0.0]);

    let floats = rig.vector(rig.malloc(8), 2);
    assert_eq!(add(&rig, floats, rig.dense(out, I32, &[2])).0, 161002);
    rig.says("`out` has dtype i32, and cannot hold a result of f32");
    assert_eq!(add(&rig, x, rig.vector(out, 3)).0, 161002);
    rig.says("`out` must have shape [2]");
}

#[test]
fn only_a_sum_of_one_element_may_have_any_rank() {
    let rig = Rig::new();
    let x = rig.dense(rig.upload(&[1.0, 2.0, 3.0, 4.0]), F32, &[2, 2]);
    let out = rig.malloc(8);
    let sum = |dims: &[i64], shape: &[i64]| {
        let dims = c!(rig, aclCreateIntArray(dims.as_ptr(), dims.len()) -> usize);
        let out = rig.dense(out, F32, shape);
        phase_one!(
            rig,
            aclnnReduceSumGetWorkspaceSize(x, dims, false, F32, out)
        )
    };
    assert_eq!(sum(&[0], &[1, 2]).0, 161002);
    let (_, call) = sum(&[0, 1], &[1, 1, 1]);
    assert_eq!(phase_two!(rig, aclnnReduceSum, call), 0);
    assert_eq!(rig.read(out, 1), [10.0]);
}

#[test]
fn an_idle_call_writes_nothing_and_still_meets_the_functions_own_rules() {
    let rig = Rig::new();
    let x = rig.vector(rig.malloc(8), 2);
    let index = rig.dense(NULL, I32, &[0]);
    let out = rig.upload(&[7.0; 3]);
    let select = |out| phase_one!(rig, aclnnIndexSelectGetWorkspaceSize(x, 0_i64, index, out));
    assert_eq!(select(rig.dense(out, I32, &[3])).0, 161002);
    let (_, call) = select(rig.vector(out, 3));
    assert_eq!(phase_two!(rig, aclnnIndexSelect, call), 0);
    assert_eq!(rig.read(out, 3), [7.0; 3]);
}

#[test]
fn a_private_format_is_invalid_only_where_cann_says_so() {
    let rig = Rig::new();
    let shape = [16_i64, 16];
    let tiled = c!(rig, aclCreateTensor(&shape, 2_u64, F32, NULL, 0_i64, 29, &shape, 2_u64, rig.malloc(1024)) -> usize);
    let index = rig.dense(rig.malloc(64), I32, &[16]);
    let out = rig.dense(rig.malloc(1024), F32, &shape);
    let (status, _) = phase_one!(
        rig,
        aclnnIndexSelectGetWorkspaceSize(tiled, 0_i64, index, out)
    );
    assert_eq!(status, 161002);
    rig.says("`self` must have a format that is not private");
    assert_eq!(add(&rig, tiled, out).0, 200001);
}

#[test]
fn only_c_indexes_with_a_mask_or_a_final_colon() {
    const BOOL: i32 = 12;
    let rig = Rig::new();
    let data = rig.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let x = rig.dense(data, F32, &[3, 2]);
    let bits = |bits: u32| rig.upload(&[f32::from_bits(bits)]);
    let outer_rows = || rig.dense(bits(u32::from_le_bytes([1, 0, 1, 0])), BOOL, &[3]);
    let row = |index| rig.dense(bits(index), I32, &[1]);
    let list = |two: [usize; 2]| c!(rig, aclCreateTensorList(&two, 2_u64) -> usize);
    let index = |indices, shape: &[i64]| {
        let out = rig.malloc(16);
        let picked = rig.dense(out, F32, shape);
        launch!(
            rig,
            aclnnIndexGetWorkspaceSize(x, list(indices), picked),
            aclnnIndex
        );
        match c!(rig, aclrtSynchronizeStream(rig.stream)) {
            0 => Ok(rig.read(out, 2)),
            fault => Err(fault),
        }
    };
    assert_eq!(index([outer_rows(), row(1)], &[2]), Ok(vec![2.0, 6.0]));
    assert_eq!(
        index([row(1), rig.vector(NULL, 0)], &[1, 2]),
        Ok(vec![3.0, 4.0])
    );

    let values = rig.vector(rig.upload(&[10.0, 20.0]), 2);
    let indices = list([outer_rows(), row(0)]);
    launch!(
        rig,
        aclnnIndexPutImplGetWorkspaceSize(x, indices, values, true, false),
        aclnnIndexPutImpl
    );
    assert_eq!(rig.read(data, 6), [11.0, 2.0, 3.0, 4.0, 25.0, 6.0]);

    let stray = index([outer_rows(), row(2)], &[2]);
    rig.refused(stray.unwrap_err(), 507035, Rule::KernelInput);
}

#[test]
fn a_list_of_scalars_has_one_for_each_tensor() {
    let rig = Rig::new();
    let data = [rig.upload(&[1.0, 2.0]), rig.upload(&[3.0, 4.0])];
    let scale = |factors: &[usize]| {
        let tensors = data.map(|data| rig.vector(data, 2));
        let tensors = c!(rig, aclCreateTensorList(tensors.as_ptr(), 2_u64) -> usize);
        let factors = c!(rig, aclCreateScalarList(factors.as_ptr(), factors.len()) -> usize);
        phase_one!(
            rig,
            aclnnForeachMulScalarListGetWorkspaceSize(tensors, factors, tensors)
        )
    };
    let whole = || c!(rig, aclCreateScalar(&3_i32, I32) -> usize);
    assert_eq!(scale(&[whole()]).0, 161002);
    rig.says("a number for each of 2 tensors, got 1");

    let (_, call) = scale(&[whole(), c!(rig, aclCreateScalar(&0.5_f32, F32) -> usize)]);
    assert_eq!(phase_two!(rig, aclnnForeachMulScalarList, call), 0);
    assert_eq!(data.map(|data| rig.read(data, 2)), [[3.0, 6.0], [1.5, 2.0]]);
}
