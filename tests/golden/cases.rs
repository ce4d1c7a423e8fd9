//! What the cases of an operator cover.

use std::collections::BTreeSet;

use ascend_ops::golden::{self, Case, Standard, Trial};
use ascend_ops::op::{Operator, Registry};
use ascend_ops::{Device, ops};

fn cases(op: &Operator) -> Vec<Case> {
    golden::cases(&Registry::builtin(), op).unwrap()
}

#[test]
fn the_quantiser_gets_every_mask_with_every_set_of_optional_tensors() {
    let op = &ops::add_rms_norm_dynamic_quant::OPERATOR;
    let mut seen = BTreeSet::new();
    for case in cases(op)
        .iter()
        .filter(|case| !case.to_string().contains(", with"))
    {
        let arguments = case.arguments(&Device::meta(), 0).unwrap();
        let values = arguments.values();
        let value = |name| values[op.position(name).unwrap()];
        let [first, second, beta] =
            ["smooth_scale1", "smooth_scale2", "beta"].map(|name| value(name).tensor().is_some());
        seen.insert((
            value("output_mask").to_string(),
            first,
            second,
            beta,
            case.refusal().is_none(),
        ));
    }
    for bits in 0..8 {
        let first = bits & 1 != 0;
        let second = bits & 2 != 0;
        let beta = bits & 4 != 0;
        for (mask, is_legal) in [
            ("none", first || !second),
            ("[true, true]", true),
            ("[true, false]", !second),
            ("[false, true]", !first),
        ] {
            assert!(
                seen.contains(&(mask.into(), first, second, beta, is_legal)),
                "{mask} {bits:03b}"
            );
        }
    }
}

#[test]
fn every_operator_gets_views_empty_tensors_and_refusals() {
    for op in ops::ALL {
        let mut strided = false;
        let mut empty = false;
        let mut refused = false;
        for (index, case) in cases(op).iter().enumerate() {
            assert_eq!(case.id(), index + 1);
            refused |= case.refusal().is_some();
            let is_new =
                (case.is_strided() && !strided) || (case.to_string().contains("[0") && !empty);
            if is_new && case.refusal().is_none() {
                let arguments = case.arguments(&Device::cpu(), 0).unwrap();
                for tensor in arguments.values().iter().flat_map(|value| value.tensors()) {
                    strided |= !tensor.layout().is_contiguous();
                    empty |= tensor.numel() == 0;
                }
            }
        }
        assert!(
            strided && empty && refused,
            "{}: {strided} {empty} {refused}",
            op.id
        );
    }
}

#[test]
fn a_backward_gets_what_the_forward_saved_on_the_same_device() {
    let emulator = ascend_ops_emulator::Emulator::builder()
        .soc("950")
        .record_calls(true)
        .build()
        .unwrap();
    let device = emulator.device(0).unwrap();
    let arguments = cases(&ops::mhc_sinkhorn_backward::OPERATOR)[0]
        .arguments(&device, 0)
        .unwrap();
    assert!(emulator.take_calls().contains(&"aclnnMhcSinkhorn"));
    let tensors: Vec<_> = arguments
        .values()
        .iter()
        .filter_map(|value| value.tensor())
        .map(|tensor| tensor.device().chip())
        .collect();
    assert_eq!(tensors, [device.chip(); 3]);
}

#[test]
fn values_depend_on_the_seed_and_not_on_the_device() {
    let case = &cases(&ops::swiglu::OPERATOR)[0];
    let input = |device: &Device, seed| {
        case.arguments(device, seed).unwrap().values()[0]
            .tensor()
            .unwrap()
            .to_bytes()
            .unwrap()
    };
    let emulated = ascend_ops_emulator::open_device("emulator").unwrap();
    assert_eq!(input(&Device::cpu(), 5), input(&emulated, 5));
    assert_ne!(input(&Device::cpu(), 5), input(&Device::cpu(), 6));
}

#[test]
fn the_mode_that_needs_one_transposed_matrix_runs_on_a_chip() {
    let device = ascend_ops_emulator::open_device("emulator").unwrap();
    let cases = cases(&ops::grouped_matmul::OPERATOR);
    let of_mode = cases
        .iter()
        .filter(|case| case.mode() == Some("weight_gradient"));
    let agreed: Vec<_> = of_mode
        .filter(|case| {
            let outcome = Trial::new(case, 0).unwrap().run(&device, &Standard::cpu());
            outcome
                .outputs
                .iter()
                .any(|(_, difference)| !difference.blank && difference.passed())
        })
        .map(Case::to_string)
        .collect();
    assert!(!agreed.is_empty());
    assert!(
        agreed.iter().all(|case| case.ends_with(", transposed x")),
        "{agreed:#?}"
    );
}
