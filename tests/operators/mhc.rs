//! One token of four streams through the mHC family, against an independent `f64` implementation.

use ascend_ops::DType::{F16, F32, F64};
use ascend_ops::ops::{
    mhc_post, mhc_pre_clamp_sinkhorn as clamped,
    mhc_pre_clamp_sinkhorn_backward as clamped_backward, mhc_pre_sinkhorn as pre,
    mhc_pre_sinkhorn_backward as pre_backward, mhc_sinkhorn,
};
use ascend_ops::{Chip, DType, Device, DeviceKind, Tensor};

use crate::support::*;

const X: [f64; 8] = [1.0, 2.0, 3.0, -1.0, 0.0, 1.0, -2.0, 4.0];
const H_RES: [f64; 16] = [
    0.043795, 0.876479, 0.037513, 0.042208, 0.379202, 0.053772, 0.496834, 0.070193, 0.568040,
    0.035302, 0.326171, 0.070489, 0.008962, 0.034446, 0.139480, 0.817109,
];
const CLAMPED_H_RES: [f64; 16] = [
    0.147386, 0.594464, 0.073471, 0.184677, 0.418060, 0.162550, 0.318778, 0.100612, 0.334028,
    0.102605, 0.379938, 0.183428, 0.100525, 0.140380, 0.227813, 0.531281,
];
const LOGITS: [f64; 16] = [
    -0.103553, 2.974873, -0.971404, 0.457107, 0.235702, -1.635618, -0.207107, -0.853553, 2.224873,
    -0.471404, 0.957107, 0.735702, -2.385618, -0.957107, -0.353553, 2.724873,
];

/// The example has two columns. For a chip they are repeated, which changes no gate.
struct Example {
    device: Device,
    width: usize,
    /// The dtypes of activations and of everything else.
    dtypes: (DType, DType),
    tolerances: (f64, f64),
    x: Tensor,
    phi: Tensor,
    alpha: Tensor,
    bias: Tensor,
}

impl Example {
    fn on(device: Device) -> Self {
        let (width, dtypes, tolerances) = match device.kind() {
            DeviceKind::Reference => (2, (F64, F64), (1e-6, 1e-6)),
            DeviceKind::Cpu => (2, (F32, F32), (3e-6, 3e-6)),
            _ => (4096, (F16, F32), (4e-3, 2e-3)),
        };
        let phi =
            |m: usize, k: usize| (((3 * m + 5 * k) % 7) as f64 - 3.0) / 8.0 * 2.0 / width as f64;
        let original = |index: usize| index / width % 4 * 2 + index % 2;
        Self {
            x: built(&device, dtypes.0, &[1, 4, width], |index| {
                X[original(index)]
            }),
            phi: built(&device, dtypes.1, &[24, 4 * width], |index| {
                phi(index / (4 * width), original(index))
            }),
            alpha: tensor(&device, dtypes.1, &[3], &[0.5, 1.0, 2.0]),
            bias: built(&device, dtypes.1, &[24], |m| ((m % 5) as f64 - 2.0) / 4.0),
            device,
            width,
            dtypes,
            tolerances,
        }
    }

    fn pre(&self, options: &pre::Options) -> pre::Outputs {
        pre::call(
            &self.device,
            &self.x,
            &self.phi,
            &self.alpha,
            &self.bias,
            options,
        )
        .unwrap()
    }

    /// Compares `expected` with the values from `start` on.
    #[track_caller]
    fn assert(&self, tensor: &Tensor, start: usize, expected: &[f64]) {
        let tolerance = if tensor.dtype() == self.dtypes.1 {
            self.tolerances.1
        } else {
            self.tolerances.0
        };
        assert_close(
            &values(tensor)[start..][..expected.len()],
            expected,
            tolerance,
        );
    }

    #[track_caller]
    fn assert_post(&self, h_res: &Tensor, h_post: &Tensor, expected: [[f64; 2]; 4]) {
        let h_out = built(&self.device, self.dtypes.0, &[1, self.width], |column| {
            [1.0, -1.0][column % 2]
        });
        let y = mhc_post::call(
            &self.device,
            &self.x,
            Some(h_res),
            &h_out,
            h_post,
            &Default::default(),
        )
        .unwrap()
        .y;
        for (stream, expected) in expected.iter().enumerate() {
            self.assert(&y, stream * self.width, expected);
        }
    }

    /// The gradients of the loss `h_in[0] + h_post[1] + h_res[0, 1]`.
    fn loss_gradients(&self) -> [Tensor; 3] {
        let one_hot = |dtype, length, at| {
            built(&self.device, dtype, &[1, length], |index| {
                f64::from(index == at)
            })
        };
        [
            one_hot(self.dtypes.0, self.width, 0),
            one_hot(self.dtypes.1, 4, 1),
            one_hot(self.dtypes.1, 16, 1),
        ]
    }
}

#[test]
fn the_worked_example() {
    for example in devices().map(Example::on) {
        let out = example.pre(&Default::default());
        example.assert(&out.inv_rms, 0, &[0.471404]);
        example.assert(
            &out.hc_before_norm,
            7,
            &[-0.75, -0.375, 2.625, -0.5, 0.75, 0.25, -2.0],
        );
        example.assert(&out.h_pre, 0, &[0.336982, 0.416202, 0.649928, 0.532990]);
        example.assert(&out.h_post, 0, &[1.402624, 0.811217, 0.465514, 0.825042]);
        example.assert(&out.h_in, 0, &[0.519608, 3.039651]);
        example.assert(&out.h_res, 0, &H_RES);
        example.assert(
            &out.sum_out,
            0,
            &[
                1.145999, 2.132618, 1.574476, 1.077239, 1.149813, 1.010993, 0.539511, 1.299703,
            ],
        );
        example.assert(&out.sum_out, 8, &[0.983452, 1.158782, 1.036332, 0.821434]);
        example.assert(&out.norm_out, 0, &[0.040168, 0.872603, 0.016865, 0.070367]);
        assert_eq!(
            [out.h_res.shape(), out.sum_out.shape(), out.norm_out.shape()],
            [&[1, 16][..], &[40, 1, 4], &[40, 1, 4, 4]]
        );
        let y = [
            [2.566101, -1.090348],
            [1.780121, 1.061054],
            [1.714568, -0.003228],
            [-0.556387, 2.528103],
        ];
        example.assert_post(&out.h_res, &out.h_post, y);
        example.assert_post(&out.h_res.view(&[1, 4, 4]).unwrap(), &out.h_post, y);

        let Example {
            device,
            x,
            phi,
            alpha,
            bias,
            ..
        } = &example;
        let [h_in, h_post, h_res] = &example.loss_gradients();
        let grads = pre_backward::call(
            device,
            h_in,
            h_post,
            h_res,
            x,
            phi,
            alpha,
            bias,
            &out.h_pre,
            &out.hc_before_norm,
            &out.inv_rms,
            &out.sum_out,
            &out.norm_out,
            &Default::default(),
        )
        .unwrap();
        example.assert(&grads.grad_alpha, 0, &[-0.090513, 0.056826, 0.131924]);
        example.assert(
            &grads.grad_bias,
            8,
            &[-0.020063, 0.056416, -0.017306, -0.019047],
        );
        if example.width == 2 {
            example.assert(&grads.grad_x, 0, &[0.292600, 0.115500, 0.446741, -0.054274]);
        }
    }
}

#[test]
fn the_worked_example_with_clamping() {
    let (_emulator, with_package) = emulated(|builder| builder.custom_operators(true));
    for example in [Device::reference(), Device::cpu(), with_package].map(Example::on) {
        let Example {
            device,
            x,
            phi,
            alpha,
            bias,
            ..
        } = &example;
        let within = |least, most| {
            clamped::call(
                device,
                x,
                phi,
                alpha,
                bias,
                &clamped::Options::new().clamp_min(least).clamp_max(most),
            )
        };
        example.assert(&within(0.0, 0.0).unwrap().h_res, 0, &H_RES);
        let out = within(-1.0, 1.0).unwrap();
        example.assert(&out.h_res, 0, &CLAMPED_H_RES);
        example.assert(&out.h_res_logits, 0, &LOGITS);
        example.assert(
            &out.sum_out,
            0,
            &[
                2.052017, 2.269328, 2.955362, 1.534924, 1.028844, 0.785125, 0.843332, 1.342719,
            ],
        );
        example.assert_post(
            &out.h_res,
            &out.h_post,
            [
                [2.603140, -0.789784],
                [1.612571, 0.879287],
                [1.039692, 0.653839],
                [0.248992, 1.752255],
            ],
        );

        let [h_in, h_post, h_res] = &example.loss_gradients();
        let grads = clamped_backward::call(
            device,
            h_in,
            h_post,
            h_res,
            x,
            phi,
            alpha,
            bias,
            &out.h_pre,
            &out.hc_before_norm,
            &out.inv_rms,
            &out.sum_out,
            &out.norm_out,
            &out.h_res_logits,
            &clamped_backward::Options::new()
                .clamp_min(-1.0)
                .clamp_max(1.0),
        )
        .unwrap();
        example.assert(&grads.grad_alpha, 0, &[-0.090513, 0.056826, 0.020619]);
        example.assert(&grads.grad_bias, 8, &[-0.052089, 0.0, -0.028006, -0.061368]);
        if example.width == 2 {
            example.assert(&grads.grad_x, 0, &[0.271003, 0.135155, 0.464638, -0.038628]);
        }
    }
}

#[test]
fn large_epsilons_show_where_each_goes() {
    for example in hosts().map(Example::on) {
        let out = example.pre(&pre::Options::new().num_iters(1).hc_eps(0.125).norm_eps(0.5));
        example.assert(&out.inv_rms, 0, &[0.447214]);
        example.assert(&out.h_pre, 0, &[0.464011, 0.542304, 0.767669, 0.659494]);
        example.assert(&out.h_post, 0, &[1.394995, 0.808303, 0.483017, 0.833850]);
        example.assert(
            &out.sum_out,
            0,
            &[
                1.289000, 2.317485, 1.764678, 1.215406, 1.743623, 1.637420, 1.188522, 1.930435,
            ],
        );
        example.assert(&out.h_res, 0, &[0.097913, 0.601011, 0.121423, 0.104047]);
    }
}

#[test]
fn nothing_is_saved_without_the_flag() {
    for example in devices().map(Example::on) {
        let out = example.pre(&pre::Options::new().out_flag(false));
        example.assert(&out.h_res, 0, &H_RES);
        assert!(
            [
                out.h_pre,
                out.hc_before_norm,
                out.inv_rms,
                out.sum_out,
                out.norm_out
            ]
            .iter()
            .all(|saved| saved.shape() == [0])
        );
    }
}

#[test]
fn sinkhorn_alone_gives_the_same_matrix() {
    let (_emulator, chip_950) = emulated(|builder| builder.soc("950"));
    for device in [Device::reference(), Device::cpu(), chip_950] {
        let logits = tensor(&device, F32, &[1, 4, 4], &LOGITS);
        let out = mhc_sinkhorn::call(&device, &logits, &Default::default()).unwrap();
        assert_close(&values(&out.y), &H_RES, 2e-6);
        assert!(out.norm_out.is_none() && out.sum_out.is_none());
        let out = mhc_sinkhorn::call(&device, &logits, &mhc_sinkhorn::Options::new().out_flag(1))
            .unwrap();
        assert_eq!(
            [out.norm_out, out.sum_out].map(|saved| saved.unwrap().numel()),
            [1280, 320]
        );
    }
}

#[test]
fn an_a2_leaves_the_odd_matrices_unwritten() {
    let (_emulator, a2) = emulated(|builder| builder);
    let example = Example::on(a2);
    let Example {
        device,
        x,
        phi,
        alpha,
        bias,
        ..
    } = &example;
    let mut out = pre::infer(x, phi, alpha, bias, &Default::default())
        .unwrap()
        .zeros_on(device)
        .unwrap();
    pre::call_into(device, x, phi, alpha, bias, &Default::default(), &mut out).unwrap();
    let norm_out = &pre::OPERATOR.outputs[7];
    for (step, matrix) in values(&out.norm_out).chunks(16).enumerate() {
        assert_eq!(matrix == [0.0; 16], step % 2 == 1);
        assert_eq!(
            (
                norm_out.is_written(Chip::A2, step),
                norm_out.is_written(Chip::Ascend950, step)
            ),
            (step % 2 == 0, true)
        );
    }
}

#[test]
fn a_chips_limits_are_checked_on_the_host() {
    let (emulator, a2) = emulated(|builder| builder);
    let post = |n, width, identity: bool| {
        let x = varied(&a2, F16, &[1, n, width], 1);
        let h_res = varied(&a2, F32, &[1, n, n], 2);
        let h_out = varied(&a2, F16, &[1, width], 3);
        let h_post = varied(&a2, F32, &[1, n], 4);
        mhc_post::call(
            &a2,
            &x,
            (!identity).then_some(&h_res),
            &h_out,
            &h_post,
            &Default::default(),
        )
    };
    assert_refused(
        post(6, 128, false),
        &["aclnnMhcPost on the A2", "4 streams, got 6"],
    );
    assert_refused(post(4, 100, false), &["multiple of 128", "got 100"]);
    assert_refused(post(4, 128, true), &["`h_res` must be given"]);
    assert!(
        !emulator
            .take_calls()
            .iter()
            .any(|call| call.contains("Mhc"))
    );
}
