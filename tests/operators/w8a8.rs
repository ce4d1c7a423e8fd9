//! The norms, the quantiser, SwiGLU and the matmul.

use ascend_ops::DType::{BF16, F16, F32, I8, I32, Int4};
use ascend_ops::ops::{
    add_rms_norm, dynamic_quant, quant_matmul, rms_norm, rms_norm_backward, swiglu,
    weight_quant_batchmatmul,
};

use crate::support::*;

#[test]
fn a_norm_spans_the_axes_of_gamma() {
    for device in devices() {
        // The mean square is 13, and with epsilon 16.
        let x = tensor(&device, F16, &[1, 2, 2], &[1.0, -1.0, 5.0, 5.0]);
        let gamma = tensor(&device, F32, &[2, 2], &[4.0, 8.0, 2.0, -4.0]);
        let out =
            rms_norm::call(&device, &x, &gamma, &rms_norm::Options::new().epsilon(3.0)).unwrap();
        assert_eq!(values(&out.y), [1.0, -2.0, 2.5, -5.0]);
        assert_eq!(out.rstd.shape(), [1, 1, 1]);
        assert_close(&values(&out.rstd), &[0.25], 1e-6);

        // The sum's mean square is 52, and with epsilon 64.
        let gamma = tensor(&device, F16, &[2, 2], &[4.0, 8.0, 2.0, -4.0]);
        let out = add_rms_norm::call(
            &device,
            &x,
            &x,
            &gamma,
            &add_rms_norm::Options::new().epsilon(12.0),
        )
        .unwrap();
        assert_eq!(
            (values(&out.y), values(&out.x)),
            (vec![1.0, -2.0, 2.5, -5.0], vec![2.0, -2.0, 10.0, 10.0])
        );
    }
}

#[test]
fn the_norms_backward_takes_rank_one_on_a_chip_too() {
    for device in devices() {
        let vector = |values| tensor(&device, F32, &[2], values);
        let dy = vector(&[1.0, 0.0]);
        let x = vector(&[1.0, 7.0]);
        let gamma = vector(&[2.0, 3.0]);
        let rstd = tensor(&device, F32, &[], &[0.2]);
        let grads =
            rms_norm_backward::call(&device, &dy, &x, &gamma, &rstd, &Default::default()).unwrap();
        assert_close(&values(&grads.dx), &[0.392, -0.056], 1e-6);
        assert_close(&values(&grads.dgamma), &[0.2, 0.0], 1e-6);
    }
}

#[test]
fn ties_round_to_even() {
    for device in devices() {
        let x = tensor(&device, F16, &[1, 6], &[127.0, 0.5, 1.5, 2.5, -2.5, -3.5]);
        let out = dynamic_quant::call(&device, &x, &Default::default()).unwrap();
        assert_eq!(out.y.to_vec::<i8>().unwrap(), [127, 0, 2, 2, -2, -4]);
    }
}

#[test]
fn each_group_of_rows_has_its_own_smoothing() {
    for device in devices() {
        let x = built(&device, BF16, &[3, 2], |_| 1.0);
        let smooth = tensor(&device, BF16, &[3, 2], &[1.0, 4.0, 9.0, 9.0, 8.0, -2.0]);
        let grouped = |ends: &[f64]| {
            let ends = tensor(&device, I32, &[3], ends);
            dynamic_quant::call(
                &device,
                &x,
                &dynamic_quant::Options::new()
                    .smooth_scales(&smooth)
                    .group_index(&ends),
            )
        };
        let out = grouped(&[1.0, 1.0, 3.0]).unwrap();
        assert_eq!(out.y.to_vec::<i8>().unwrap(), [32, 127, 127, -32, 127, -32]);
        assert_close(
            &values(&out.scale),
            &[4.0 / 127.0, 8.0 / 127.0, 8.0 / 127.0],
            1e-7,
        );
        for ends in [
            [1.0, 1.0, 2.0],
            [2.0, 1.0, 3.0],
            [-1.0, 1.0, 3.0],
            [1.0, 3.0, 4.0],
        ] {
            assert_refused(grouped(&ends), &["`group_index`", "number of rows, 3"]);
        }
    }
}

#[test]
fn swiglu_gates_with_the_first_half() {
    for device in devices() {
        // The sigmoid of ln 3 is 0.75.
        let gate = 3_f64.ln();
        let x = tensor(&device, F32, &[2, 2], &[gate, 0.0, 4.0, 8.0]);
        let along = |dim| {
            values(
                &swiglu::call(&device, &x, &swiglu::Options::new().dim(dim))
                    .unwrap()
                    .out,
            )
        };
        assert_close(&along(0), &[3.0 * gate, 0.0], 1e-5);
        assert_close(&along(-1), &[0.0, 31.424441], 1e-4);
    }
}

#[test]
fn an_integer_bias_is_scaled_and_a_float_one_is_not() {
    for device in devices() {
        let x1 = tensor(&device, I8, &[2, 3], &[1.0, 2.0, 3.0, -128.0, 0.0, 127.0]);
        let plain = tensor(&device, I8, &[3, 2], &[1.0, 0.0, 1.0, -1.0, 1.0, 2.0]);
        let transposed = tensor(&device, I8, &[2, 3], &[1.0, 1.0, 1.0, 0.0, -1.0, 2.0])
            .transpose(0, 1)
            .unwrap();
        let per_channel = tensor(&device, F32, &[2], &[2.0, 0.5]);
        let per_token = tensor(&device, F32, &[2], &[1.0, 4.0]);
        let options = quant_matmul::Options::new()
            .pertoken_scale(&per_token)
            .output_dtype(F16);
        // The products are [[6, 4], [-1, 254]].
        for x2 in [plain, transposed] {
            let with = |bias| {
                let bias = tensor(&device, bias, &[2], &[1.0, 2.0]);
                values(
                    &quant_matmul::call(&device, &x1, &x2, &per_channel, &options.bias(&bias))
                        .unwrap()
                        .out,
                )
            };
            assert_eq!(with(I32), [14.0, 3.0, 0.0, 512.0]);
            assert_eq!(with(F32), [13.0, 4.0, -7.0, 510.0]);
        }
    }
}

#[test]
fn batches_broadcast() {
    for device in devices() {
        let x1 = tensor(&device, I8, &[2, 1, 1, 1], &[1.0, 10.0]);
        let x2 = tensor(&device, I8, &[3, 1, 1], &[1.0, 2.0, 3.0]);
        let one = tensor(&device, F32, &[1], &[1.0]);
        let options = quant_matmul::Options::new().pertoken_scale(&one);
        let out = quant_matmul::call(&device, &x1, &x2, &one, &options.output_dtype(BF16))
            .unwrap()
            .out;
        assert_eq!(
            (out.shape(), values(&out)),
            (&[2, 3, 1, 1][..], vec![1.0, 2.0, 3.0, 10.0, 20.0, 30.0])
        );
        assert_refused(
            quant_matmul::call(&device, &x1, &x2, &one, &options),
            &["`output_dtype` of f16 or bf16", "got i8"],
        );
    }
}

/// ggml passes its 4-bit weights so: as int4 itself, and transposed, as are their scales.
#[test]
fn a_weight_may_have_the_dtype_int4() {
    for device in devices() {
        for columns in [1, 2] {
            let x = built(&device, F16, &[1, 64], |at| f64::from(at == 1 || at == 34));
            let rows = built(&device, Int4, &[columns, 64], |at| (at % 15) as f64 - 8.0);
            let scales = built(&device, F16, &[columns, 2], |at| (at + 1) as f64);
            let weight = rows.t().unwrap();
            let scales = scales.t().unwrap();
            let options = weight_quant_batchmatmul::Options::new().antiquant_group_size(32);
            let out = weight_quant_batchmatmul::call(&device, &x, &weight, &scales, &options);
            let expected = [-7.0 - 4.0 * 2.0, -3.0 * 3.0 + 0.0 * 4.0];
            assert_eq!(values(&out.unwrap().y), expected[..columns]);
        }
    }
}
