//! Weights in the format NZ.

use std::slice::from_ref;

use ascend_ops::DType::{F16, F32, F64, I8, I32};
use ascend_ops::aten::addmm;
use ascend_ops::ops::{grouped_matmul, quant_matmul, weight_quant_batchmatmul};
use ascend_ops::{DType, Device, Layout, RawStorage, Tensor, sys};
use ascend_ops_emulator::Release;

use crate::support::*;

/// Small whole numbers, so that every product of them is exact.
fn whole(device: &Device, dtype: DType, shape: &[usize]) -> Tensor {
    built(device, dtype, shape, |at| {
        (at * at % 11 + at % 3) as f64 - 6.0
    })
}

/// The storage of `tensor`, lent again as something else.
fn lent(tensor: &Tensor, format: i32, shape: &[usize]) -> ascend_ops::Result<Tensor> {
    let (base, len) = tensor.as_raw().unwrap();
    let storage = RawStorage::new(base, len).with_format(format);
    let storage = storage.with_owner(tensor.clone());
    let layout = Layout::contiguous(shape)?;
    tensor.device().synchronize()?;
    // SAFETY: the owner keeps the memory, which nothing writes any more.
    unsafe { Tensor::from_raw(&tensor.device(), storage, tensor.dtype(), layout) }
}

#[test]
fn the_storage_has_tiles_and_every_copy_is_plain() {
    for device in devices() {
        for (dtype, width) in [(I8, 32), (F16, 16), (I32, 8)] {
            let plain = whole(&device, dtype, &[2, 18, 35]);
            let tiled = plain.to_nz().unwrap();
            let across = 35_usize.div_ceil(width);
            let mut expected = vec![0.0; 2 * across * 32 * width];
            for (at, value) in values(&plain).into_iter().enumerate() {
                let matrix = at / 630;
                let row = at / 35 % 18;
                let column = at % 35;
                let strip = matrix * across + column / width;
                expected[(strip * 32 + row) * width + column % width] = value;
            }
            let storage = lent(&tiled, sys::ACL_FORMAT_ND, &[expected.len()]).unwrap();
            assert_eq!(values(&storage), expected);

            let again = lent(&storage, sys::ACL_FORMAT_FRACTAL_NZ, &[2, 18, 35]).unwrap();
            assert_eq!(values(&again.t().unwrap()), values(&plain.t().unwrap()));
            let mut target = Tensor::zeros(&device, dtype, &[2, 18, 35]).unwrap();
            target.copy_from(&tiled).unwrap();
            for copy in [
                tiled.to(&Device::cpu()),
                tiled.contiguous(),
                tiled.reshape(&[1260]),
                Ok(target),
            ] {
                let copy = copy.unwrap();
                assert!(tiled.is_nz() && !copy.is_nz());
                assert_eq!(values(&copy), values(&plain));
            }
        }
    }
}

#[test]
fn a_single_row_or_column_is_told_from_its_transpose() {
    for shape in [[1, 20], [20, 1], [1, 1]] {
        let plain = whole(&Device::cpu(), F16, &shape);
        let transposed = plain.to_nz().unwrap().t().unwrap();
        assert_eq!(values(&transposed), values(&plain));
        assert_eq!(values(&transposed.t().unwrap()), values(&plain));
    }
}

#[test]
fn tiles_are_not_viewed_written_or_misread() {
    for device in devices() {
        let plain = whole(&device, F16, &[32, 32]);
        let mut tiled = plain.to_nz().unwrap();
        for view in [
            tiled.narrow(0, 0, 16),
            tiled.view(&[16, 64]),
            tiled.view_dtype(I8),
        ] {
            assert_refused(view, &["FRACTAL_NZ", "no view but the transpose"]);
        }
        assert_refused(
            tiled.copy_from(&plain),
            &["FRACTAL_NZ", "cannot be written"],
        );
        let in_place = ascend_ops::aten::addmm_in_place::call(
            &device,
            &mut tiled,
            &plain,
            &plain,
            &Default::default(),
        );
        assert_refused(in_place, &["FRACTAL_NZ"]);
        let too_few = lent(&plain, sys::ACL_FORMAT_FRACTAL_NZ, &[16, 32]);
        assert_refused(too_few, &["has 1024 bytes, but the storage has 2048"]);
        assert_refused(whole(&device, F16, &[32]).to_nz(), &["needs matrices"]);
        assert_refused(whole(&device, F64, &[2, 2]).to_nz(), &["1 to 4 bytes"]);
    }
    let plain = whole(&npu(), F16, &[32, 32]);
    // The first call is remembered, and must not stand for the second.
    (&plain + &plain).unwrap();
    let sum = &plain + &plain.to_nz().unwrap();
    assert_refused(sum, &["`other`: storage in format FRACTAL_NZ"]);
    for device in hosts() {
        let tiled = plain.to(&device).unwrap().to_nz().unwrap();
        assert_eq!(values(&(&tiled * 1.0).unwrap()), values(&plain));
    }
}

/// Each product of `x` and a weight that `form` has shaped, with scales of 1.
fn products(device: &Device, form: impl Fn(Tensor) -> Tensor) -> Vec<Vec<f64>> {
    let x = |dtype, shape: &[usize]| whole(device, dtype, shape);
    let weight = |dtype, batch: &[usize]| form(whole(device, dtype, &[batch, &[32, 32]].concat()));
    let ones = |dtype| built(device, dtype, &[32], |_| 1.0);
    let half = x(F16, &[3, 32]);
    let bytes = x(I8, &[3, 32]);
    let ends = Tensor::read_only(device, &[1_i64, 3], &[2]).unwrap();
    let groups = grouped_matmul::Options::new()
        .group_type(0)
        .split_item(2)
        .group_list(&ends);
    let to_i32 = quant_matmul::Options::new().output_dtype(I32);
    let results = [
        half.matmul(&weight(F16, &[])),
        x(F16, &[2, 3, 32]).matmul(&weight(F16, &[])),
        x(F16, &[2, 3, 32]).matmul(&weight(F16, &[2])),
        addmm::call(
            device,
            &ones(F16),
            &half,
            &weight(F16, &[]),
            &Default::default(),
        )
        .map(|it| it.out),
        quant_matmul::call(device, &bytes, &weight(I8, &[]), &ones(F32), &to_i32).map(|it| it.out),
        weight_quant_batchmatmul::call(
            device,
            &half,
            &weight(I8, &[]),
            &ones(F16),
            &Default::default(),
        )
        .map(|it| it.y),
        grouped_matmul::call(device, from_ref(&half), &[weight(F16, &[2])], &groups)
            .map(|mut it| it.y.remove(0)),
    ];
    results.into_iter().map(|it| values(&it.unwrap())).collect()
}

#[test]
fn a_product_is_the_same_with_a_weight_in_nz() {
    let upright = products(&Device::reference(), |weight| weight);
    let transposed = products(&Device::reference(), |weight| weight.t().unwrap());
    assert_ne!(upright, transposed);
    for device in devices() {
        assert_eq!(products(&device, |it| it.to_nz().unwrap()), upright);
        let form = |weight: Tensor| weight.to_nz().unwrap().t().unwrap();
        assert_eq!(products(&device, form), transposed);
    }
}

#[test]
fn a_weight_in_nz_goes_to_the_function_that_is_made_for_it() {
    for (soc, weight_only) in [
        ("a2", "aclnnWeightQuantBatchMatmulV2"),
        ("950", "aclnnWeightQuantBatchMatmulNz"),
    ] {
        let (emulator, device) = emulated(|builder| builder.soc(soc));
        let plain = products(&device, |weight| weight);
        assert!(launched(&emulator).iter().all(|name| !name.ends_with("Nz")));
        assert_eq!(products(&device, |it| it.to_nz().unwrap()), plain);
        let mut names = launched(&emulator);
        names.retain(|name| *name != "aclnnInplaceCopy");
        let expected = [
            "aclnnMatmulWeightNz",
            "aclnnMatmul",
            "aclnnBatchMatMulWeightNz",
            "aclnnAddmmWeightNz",
            "aclnnQuantMatmulWeightNz",
            weight_only,
            "aclnnGroupedMatmulWeightNz",
        ];
        assert_eq!(names, expected);
    }

    let (emulator, device) = emulated(|builder| builder.release(Release::V8_1));
    let x = whole(&device, F16, &[3, 20]);
    let weight = whole(&device, F16, &[20, 5]);
    let tiled = x.matmul(&weight.to_nz().unwrap()).unwrap();
    assert_eq!(launched(&emulator).last(), Some(&"aclnnMm"));
    assert_eq!(values(&tiled), values(&x.matmul(&weight).unwrap()));
}

#[test]
fn a_chip_refuses_weights_that_its_kernels_for_nz_do_not_take() {
    let (_emulator, device) = emulated(|builder| builder);
    let tiled = |dtype, shape: &[usize]| whole(&device, dtype, shape).to_nz().unwrap();
    let x = whole(&device, F16, &[3, 32]);
    assert_refused(x.matmul(&tiled(F16, &[32, 1])), &["a single row or column"]);

    let ends = Tensor::read_only(&device, &[3_i64], &[1]).unwrap();
    let groups = grouped_matmul::Options::new()
        .group_type(0)
        .split_item(2)
        .group_list(&ends);
    let ragged = grouped_matmul::call(&device, from_ref(&x), &[tiled(F16, &[1, 32, 24])], &groups);
    assert_refused(ragged, &["must be whole tiles"]);

    let scale = whole(&device, F16, &[64]);
    let by_channel = weight_quant_batchmatmul::call(
        &device,
        &x,
        &tiled(I32, &[32, 8]),
        &scale,
        &Default::default(),
    );
    assert_refused(by_channel, &["must be transposed for scales by channel"]);
}
