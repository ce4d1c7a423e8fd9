//! Where releases of CANN differ: what their C functions do, and what the host does about it.

use ascend_ops::DType::{BF16, F8E4M3, F16, F32, I8, I32, Int4};
use ascend_ops::ops::{add_rms_norm_dynamic_quant as fused, quant_matmul};
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::{DType, Device, Error, Result, Tensor, phase_one};
use ascend_ops_emulator::Release::{self, V8_1, V8_5, V9_0, V9_1, V9_2};

use crate::support::*;

fn playing(soc: &str, release: Release) -> Device {
    emulated(|builder| builder.soc(soc).release(release)).1
}

fn status(launch: Result<()>) -> i32 {
    match launch {
        Ok(()) => 0,
        Err(Error::Acl {
            code: Some(code), ..
        }) => code,
        Err(error) => panic!("{error}"),
    }
}

/// Calls the fused quantiser's C function on `[2, 8]`, with no smooth scales.
fn raw_quantiser(device: &Device, mask: Option<&[bool]>, dtype: DType, y: [&[usize]; 2]) -> i32 {
    static V2: EntrySymbol = EntrySymbol::new("aclnnAddRmsNormDynamicQuantV2");
    let zeros = |dtype, shape: &[usize]| Tensor::zeros(device, dtype, shape).unwrap();
    let x = varied(device, BF16, &[2, 8], 1);
    let gamma = varied(device, BF16, &[8], 2);
    let scale = |runs: bool| zeros(F32, if runs { &[2] } else { &[] });
    let branches = mask.unwrap_or(&[true, false]);
    let outputs = [
        zeros(dtype, y[0]),
        zeros(dtype, y[1]),
        zeros(BF16, &[2, 8]),
        scale(branches[0]),
        scale(branches[1]),
    ];
    let mut args = vec![AclArg::Input(&x), AclArg::Input(&x), AclArg::Input(&gamma)];
    args.extend([AclArg::Null, AclArg::Null, AclArg::Null, AclArg::F64(1e-6)]);
    args.push(mask.map_or(AclArg::Null, AclArg::Bools));
    args.extend(outputs.iter().map(AclArg::Output));
    let prototype = phase_one!(
        ptr, ptr, ptr, ptr, ptr, ptr, f64, ptr, ptr, ptr, ptr, ptr, ptr
    );
    // SAFETY: the prototype is the header's, and the function checks the shapes.
    status(unsafe { device.launch(&V2, prototype, &args) })
}

#[test]
fn no_placeholder_for_the_first_branch_suits_every_release() {
    for (release, placeholder, full) in [(V8_5, 561103, 0), (V9_1, 561103, 0), (V9_2, 0, 561103)] {
        let device = playing("a2", release);
        let second_only = |y1| raw_quantiser(&device, Some(&[false, true]), I8, [y1, &[2, 8]]);
        assert_eq!(second_only(&[]), placeholder, "{release}");
        assert_eq!(second_only(&[2, 8]), full, "{release}");
    }
}

#[test]
fn int4_depends_on_the_chip_the_release_and_the_mask() {
    for (soc, release, unmasked, masked) in [
        ("a2", V8_5, 161002, 161002),
        ("a3", V9_0, 561103, 0),
        ("a2", V9_1, 561103, 0),
        ("950", V9_1, 161002, 161002),
        ("950", V9_2, 0, 0),
    ] {
        let device = playing(soc, release);
        let int4 = |mask| raw_quantiser(&device, mask, I32, [&[2, 1], &[]]);
        assert_eq!(int4(None), unmasked, "{soc} {release}");
        assert_eq!(int4(Some(&[true, false])), masked, "{soc} {release}");
    }
}

/// The row `[1, -3, 0, 4]`, twice.
fn quantised(device: &Device, options: &fused::Options) -> Result<fused::Outputs> {
    let x = tensor(device, BF16, &[1, 8], &[[1.0, -3.0, 0.0, 4.0]; 2].concat());
    let zeros = Tensor::zeros(device, BF16, &[1, 8])?;
    fused::call(
        device,
        &x,
        &zeros,
        &built(device, BF16, &[8], |_| 1.0),
        options,
    )
}

#[test]
fn the_second_branch_runs_alone_on_every_release_that_has_a_mask() {
    for soc in ["a2", "a3", "950"] {
        for release in [V8_5, V9_0, V9_1, V9_2] {
            let device = playing(soc, release);
            let smooth = built(&device, BF16, &[8], |_| -2.0);
            let options = fused::Options::new().output_mask(&[false, true]);
            let out = quantised(&device, &options.smooth_scale2(&smooth)).unwrap();
            assert_eq!(values(&out.y2), [[-32.0, 95.0, 0.0, -127.0]; 2].concat());
            assert_close(&values(&out.scale2), &[2.0 * 0.0123538], 1e-6);
            assert!(out.y1.shape().is_empty() && out.scale1.shape().is_empty());
        }
    }
}

#[test]
fn int4_needs_no_mask_from_the_caller() {
    for release in [V9_0, V9_1, V9_2] {
        let out = quantised(
            &playing("a2", release),
            &fused::Options::new().y_dtype(Int4),
        )
        .unwrap();
        let steps = values(&out.y1.view_dtype(Int4).unwrap());
        assert_eq!(steps, [[2.0, -5.0, 0.0, 7.0]; 2].concat());
    }
}

#[test]
fn what_a_release_lacks_or_would_ignore_is_refused_on_the_host() {
    let options = fused::Options::new();
    assert_refused(
        quantised(&playing("a2", V8_5), &options.y_dtype(Int4)),
        &["on the A2 with CANN 8.5", "must have dtype i8"],
    );
    assert_refused(
        quantised(&playing("950", V9_1), &options.output_mask(&[true, true])),
        &["on the 950 with CANN 9.1", "`output_mask` is ignored"],
    );
    let device = playing("950", V9_0);
    let beta = built(&device, BF16, &[8], |_| 1.0);
    assert_refused(
        quantised(&device, &options.beta(&beta)),
        &["`beta` would be ignored"],
    );
}

#[test]
fn an_early_950_gives_fp8_through_the_first_version() {
    let (emulator, device) = emulated(|builder| builder.soc("950").release(V9_0));
    let out = quantised(&device, &fused::Options::new().y_dtype(F8E4M3)).unwrap();
    assert_eq!(values(&out.y1)[2..4], [0.0, 448.0]);
    assert_eq!(launched(&emulator), ["aclnnAddRmsNormDynamicQuant"]);
}

#[test]
fn the_cap_on_a_products_last_axis_is_lifted_in_9_1() {
    const K: usize = 65536;
    for (release, is_capped) in [(V8_1, true), (V9_0, true), (V9_1, false), (V9_2, false)] {
        let device = playing("a2", release);
        let ones = Tensor::from_slice(&device, &[1_i8; K], &[1, K]).unwrap();
        let scale = tensor(&device, F32, &[1], &[1.0 / 16.0]);
        let options = quant_matmul::Options::new()
            .pertoken_scale(&scale)
            .output_dtype(F16);
        let product = quant_matmul::call(
            &device,
            &ones,
            &ones.view(&[K, 1]).unwrap(),
            &scale,
            &options,
        );
        if is_capped {
            assert_refused(product, &["at most 65535"]);
        } else {
            assert_eq!(values(&product.unwrap().out), [256.0]);
        }
    }
}

/// The rows `[4, -4]` and `[-8, 8]`, and a `gamma` of `[2, 3]`.
const NORMED: [f64; 4] = [2.0, -3.0, -2.0, 3.0];

fn norm_inputs(device: &Device, gamma: &[usize]) -> [Tensor; 2] {
    [
        tensor(device, F16, &[2, 2], &[4.0, -4.0, -8.0, 8.0]),
        tensor(device, F16, gamma, &[2.0, 3.0]),
    ]
}

#[test]
fn the_rstd_of_a_norm_may_lack_its_last_axis() {
    static RMS_NORM: EntrySymbol = EntrySymbol::new("aclnnRmsNorm");
    let device = playing("a2", V9_2);
    let [x, gamma] = norm_inputs(&device, &[2]);
    for (shape, expected) in [
        (&[2][..], 0),
        (&[2, 1, 1], 0),
        (&[2, 2], 0),
        (&[1, 2], 561002),
        (&[1], 561002),
    ] {
        let y = Tensor::zeros(&device, F16, &[2, 2]).unwrap();
        let rstd = Tensor::zeros(&device, F32, shape).unwrap();
        let args = [
            AclArg::Input(&x),
            AclArg::Input(&gamma),
            AclArg::F64(0.0),
            AclArg::Output(&y),
            AclArg::Output(&rstd),
        ];
        // SAFETY: the prototype is the header's, and the emulator refuses an `rstd` that is too small.
        let launch =
            unsafe { device.launch(&RMS_NORM, phase_one!(ptr, ptr, f64, ptr, ptr), &args) };
        assert_eq!(status(launch), expected, "{shape:?}");
        if expected == 0 {
            assert_eq!(values(&y), NORMED);
            assert_eq!(values(&rstd)[..2], [0.25, 0.125]);
        }
    }
}

#[test]
fn from_9_0_an_a2_adds_and_norms_without_saving_anything() {
    static ADD_RMS_NORM: EntrySymbol = EntrySymbol::new("aclnnAddRmsNorm");
    for (soc, release, gamma, wants_sum, expected) in [
        ("a2", V9_0, &[1, 2][..], true, 0),
        ("a3", V9_2, &[1, 2], false, 0),
        ("a2", V9_2, &[2], true, 161002),
        ("a2", V8_5, &[1, 2], true, 161001),
        ("950", V9_2, &[1, 2], true, 161001),
    ] {
        let device = playing(soc, release);
        let [x, gamma] = norm_inputs(&device, gamma);
        let [y, sum] = [(); 2].map(|()| Tensor::zeros(&device, F16, &[2, 2]).unwrap());
        let mut args = vec![AclArg::Input(&x), AclArg::Input(&x), AclArg::Input(&gamma)];
        args.extend([AclArg::F64(0.0), AclArg::Output(&y), AclArg::Null]);
        args.push(if wants_sum {
            AclArg::Output(&sum)
        } else {
            AclArg::Null
        });
        let prototype = phase_one!(ptr, ptr, ptr, f64, ptr, ptr, ptr);
        // SAFETY: the prototype is the header's, and the function checks the shapes.
        let launch = unsafe { device.launch(&ADD_RMS_NORM, prototype, &args) };
        assert_eq!(status(launch), expected, "{soc} {release}");
        if expected == 0 {
            assert_eq!(values(&y), NORMED);
            assert_eq!(values(&sum)[0], if wants_sum { 8.0 } else { 0.0 });
        }
    }
}

#[test]
fn a_transposed_weight_does_not_vouch_for_a_sliced_one() {
    const N: usize = 65536;
    let device = playing("a2", V9_0);
    let zeros = |dtype, shape: &[usize]| Tensor::zeros(&device, dtype, shape).unwrap();
    let x = zeros(I8, &[1, 2]);
    let scale = zeros(F32, &[1]);
    let options = quant_matmul::Options::new()
        .pertoken_scale(&scale)
        .output_dtype(F16);
    let mut out = quant_matmul::Outputs::new(zeros(F16, &[1, N]));
    let mut product =
        |weight: Tensor| quant_matmul::call_into(&device, &x, &weight, &scale, &options, &mut out);
    product(zeros(I8, &[N, 2]).transpose(0, 1).unwrap()).unwrap();
    let refusal = product(zeros(I8, &[2, N + 32]).narrow(1, 0, N).unwrap());
    assert!(matches!(refusal, Err(Error::Op(_))), "{refusal:?}");
}

#[test]
fn a_cann_that_does_not_tell_its_release_gets_the_workarounds() {
    let (_emulator, device) =
        emulated(|builder| builder.release(V9_1).hide("aclsysGetCANNVersion"));
    let out = quantised(&device, &fused::Options::new().output_mask(&[false, true])).unwrap();
    assert_eq!(values(&out.y2)[..4], [32.0, -95.0, 0.0, 127.0]);
}
