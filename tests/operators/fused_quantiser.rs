//! `add_rms_norm_dynamic_quant`, on worked examples.

use ascend_ops::DType::{BF16, F8E4M3, F8E5M2, F16, F32, I8, I32, Int4};
use ascend_ops::ops::add_rms_norm_dynamic_quant::{Options, Outputs, call, call_into, infer};
use ascend_ops::{DType, Device, Tensor};

use crate::support::*;

/// Their sum is `[1, -3, 0, 4]`, whose mean square is 6.5.
fn inputs(device: &Device, dtype: DType) -> [Tensor; 3] {
    [
        tensor(device, dtype, &[1, 4], &[1.0, -1.0, 2.0, 1.0]),
        tensor(device, dtype, &[1, 4], &[0.0, -2.0, -2.0, 3.0]),
        tensor(device, dtype, &[4], &[1.0; 4]),
    ]
}

/// Runs one row with no residual and a `gamma` of ones.
fn quantised(device: &Device, row: &[f64], options: &Options) -> Outputs {
    let x1 = tensor(device, BF16, &[1, row.len()], row);
    let x2 = built(device, BF16, x1.shape(), |_| 0.0);
    let gamma = built(device, BF16, &[row.len()], |_| 1.0);
    call(device, &x1, &x2, &gamma, options).unwrap()
}

#[test]
fn a_mask_chooses_the_branches() {
    for device in devices() {
        for (dtype, mask) in [
            (BF16, [true, false]),
            (F16, [true, true]),
            (BF16, [false, true]),
        ] {
            let [x1, x2, gamma] = inputs(&device, dtype);
            let out = call(
                &device,
                &x1,
                &x2,
                &gamma,
                &Options::new().output_mask(&mask),
            )
            .unwrap();
            assert_eq!(values(&out.x_out), [1.0, -3.0, 0.0, 4.0]);
            for (is_on, y, scale) in [
                (mask[0], &out.y1, &out.scale1),
                (mask[1], &out.y2, &out.scale2),
            ] {
                if is_on {
                    assert_eq!(y.to_vec::<i8>().unwrap(), [32, -95, 0, 127]);
                    assert_close(&values(scale), &[0.0123538], 1e-7);
                } else {
                    assert_eq!(
                        (y.dtype(), y.shape(), scale.dtype(), scale.shape()),
                        (I8, &[][..], F32, &[][..])
                    );
                }
            }
        }
    }
}

#[test]
fn every_mask_with_every_pair_of_smooth_scales() {
    let meta = |shape| Tensor::meta(BF16, shape).unwrap();
    let x = meta(&[3, 8]);
    let vector = meta(&[8]);
    // The branches that run with no scale, the first, the second and both. `-` is a refusal.
    let table: [(&[bool], _); 5] = [
        (&[], ["1", "1", "-", "12"]),
        (&[true, true], ["12", "12", "12", "12"]),
        (&[true, false], ["1", "1", "-", "-"]),
        (&[false, true], ["2", "-", "2", "-"]),
        (&[false, false], ["-", "-", "-", "-"]),
    ];
    for (mask, expected) in table {
        let branches = [0, 1, 2, 3].map(|given| {
            let scale = |bit: u8| (given & bit != 0).then_some(&vector);
            let options = Options::new()
                .output_mask(mask)
                .smooth_scale1(scale(1))
                .smooth_scale2(scale(2));
            match infer(&x, &x, &vector, &options).map(|out| (out.y1.numel(), out.y2.numel())) {
                Ok((24, 24)) => "12",
                Ok((24, 1)) => "1",
                Ok((1, 24)) => "2",
                Ok(_) => "?",
                Err(_) => "-",
            }
        });
        assert_eq!(branches, expected, "mask {mask:?}");
    }
}

#[test]
fn beta_comes_before_each_smooth_scale() {
    for device in devices() {
        let vector = |values| tensor(&device, F16, &[4], values);
        let x1 = tensor(&device, F16, &[1, 4], &[1.0, -1.0, 1.0, -1.0]);
        let x2 = built(&device, F16, &[1, 4], |_| 0.0);
        let beta = vector(&[1.0; 4]);
        let smooth1 = vector(&[1.0, 2.0, 4.0, 1.0]);
        let smooth2 = vector(&[5.0, 1.0, 1.0, 1.0]);
        // The mean square and epsilon add up to 4, so `h` is [2, 0, 3, -3].
        let options = Options::new()
            .beta(&beta)
            .smooth_scale1(&smooth1)
            .smooth_scale2(&smooth2)
            .epsilon(3.0);
        let out = call(&device, &x1, &x2, &vector(&[2.0, 2.0, 4.0, 8.0]), &options).unwrap();
        assert_eq!(values(&out.y1), [21.0, 0.0, 127.0, -32.0]);
        assert_eq!(values(&out.y2), [127.0, 0.0, 38.0, -38.0]);
        assert_close(
            &[values(&out.scale1)[0], values(&out.scale2)[0]],
            &[12.0 / 127.0, 10.0 / 127.0],
            1e-7,
        );
    }
}

#[test]
fn the_sum_is_not_rounded_before_the_norm() {
    for device in devices() {
        let x = tensor(&device, F16, &[1, 2], &[60000.0, -15000.0]);
        let out = call(
            &device,
            &x,
            &x,
            &tensor(&device, F16, &[2], &[1.0; 2]),
            &Options::new(),
        )
        .unwrap();
        assert_eq!(values(&out.x_out), [f64::INFINITY, -30000.0]);
        assert_eq!(values(&out.y1), [127.0, -32.0]);
    }
}

#[test]
fn int4_is_packed_from_the_low_bits() {
    for device in devices() {
        let out = quantised(
            &device,
            &[1.0, 2.0, 3.0, 7.0, -1.0, -2.0, 0.0, -7.0],
            &Options::new().y_dtype(Int4),
        );
        assert_eq!((out.y1.dtype(), out.y1.shape()), (I32, &[1, 1][..]));
        assert_eq!(out.y1.to_vec::<i32>().unwrap(), [0x90ef_7321_u32 as i32]);
    }
}

#[test]
fn fp8_runs_where_the_chip_has_it() {
    let (_emulator, chip_950) = emulated(|builder| builder.soc("950"));
    for device in [Device::reference(), Device::cpu(), chip_950] {
        for (dtype, bytes) in [
            (F8E4M3, [0x7e, 0xf6, 0x6e, 0]),
            (F8E5M2, [0x7b, 0xf7, 0x73, 0]),
        ] {
            let out = quantised(
                &device,
                &[4.0, -2.0, 1.0, 0.0],
                &Options::new().y_dtype(dtype),
            );
            assert_eq!(out.y1.to_bytes().unwrap(), bytes);
        }
    }
    let (_emulator, a2) = emulated(|builder| builder);
    let [x1, x2, gamma] = inputs(&a2, BF16);
    assert_refused(
        call(&a2, &x1, &x2, &gamma, &Options::new().y_dtype(F8E4M3)),
        &["A2", "`y1`", "i8, int4 or i32", "f8e4m3"],
    );
}

#[test]
fn zero_and_non_finite_rows_leave_the_others_alone() {
    for device in hosts() {
        let rows = [
            [0.0, 0.0],
            [f64::NAN, 1.0],
            [1.0, f64::INFINITY],
            [1.0, -4.0],
        ];
        let x1 = tensor(&device, BF16, &[4, 2], rows.as_flattened());
        let x2 = built(&device, BF16, &[4, 2], |_| 0.0);
        let gamma = tensor(&device, BF16, &[2], &[1.0; 2]);
        let out = call(&device, &x1, &x2, &gamma, &Options::new()).unwrap();
        assert_eq!(out.y1.to_vec::<i8>().unwrap(), [0, 0, 0, 0, 0, 0, 32, -127]);
        let scales = values(&out.scale1);
        assert!(
            scales[0] == 1.0 && scales[1].is_nan() && scales[2].is_nan(),
            "{scales:?}"
        );
        assert_close(&scales[3..], &[4.0 / 8.5_f64.sqrt() / 127.0], 1e-7);
    }
}

#[test]
fn a_masked_output_is_zero_on_the_host_and_may_have_rank_one() {
    for device in hosts() {
        let [x1, x2, gamma] = inputs(&device, BF16);
        let mut out = infer(&x1, &x2, &gamma, &Options::new())
            .unwrap()
            .zeros_on(&device)
            .unwrap();
        out.y2 = tensor(&device, I8, &[1], &[9.0]);
        out.scale2 = tensor(&device, F32, &[], &[9.0]);
        call_into(&device, &x1, &x2, &gamma, &Options::new(), &mut out).unwrap();
        assert_eq!(
            (values(&out.y2), values(&out.scale2)),
            (vec![0.0], vec![0.0])
        );

        out.y2 = tensor(&device, I8, &[0], &[]);
        assert_refused(
            call_into(&device, &x1, &x2, &gamma, &Options::new(), &mut out),
            &["`y2`", "[] or [1]", "[0]"],
        );
    }
}

#[test]
fn strided_inputs_and_outputs() {
    for device in devices() {
        // Each column is a row of the call: the first as in `inputs`, the second its negative.
        let x1 = tensor(
            &device,
            BF16,
            &[4, 2],
            &[1.0, -1.0, -3.0, 3.0, 0.0, 0.0, 4.0, -4.0],
        )
        .transpose(0, 1)
        .unwrap();
        let x2 = tensor(&device, BF16, &[1], &[0.0])
            .as_strided(&[2, 4], &[0, 0], 0)
            .unwrap();
        let gamma = built(&device, BF16, &[9], |index| (index % 2) as f64)
            .as_strided(&[4], &[2], 1)
            .unwrap();
        let wide = built(&device, I8, &[2, 6], |_| 5.0);
        let mut out = infer(&x1, &x2, &gamma, &Options::new())
            .unwrap()
            .zeros_on(&device)
            .unwrap();
        out.y1 = wide.narrow(1, 1, 4).unwrap();
        call_into(&device, &x1, &x2, &gamma, &Options::new(), &mut out).unwrap();
        assert_eq!(
            wide.to_vec::<i8>().unwrap(),
            [5, 32, -95, 0, 127, 5, 5, -32, 95, 0, -127, 5]
        );
    }
}
