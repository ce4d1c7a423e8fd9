//! `Tensor::mix_experts`: its results, and that its indices are never read back.

use ascend_ops::DType::F32;
use ascend_ops::ops::moe_gating_top_k::Options as Gating;
use ascend_ops::{Device, ExpertGroups, Result, Tensor};

use crate::support::*;

/// Two tokens, their logits for three experts, and experts that multiply by 1, 10 and 100.
fn inputs(device: &Device) -> [Tensor; 3] {
    let logits = [1.0, 3.0, 4.0, 5.0, 1.0, 2.0].map(|odds| f64::ln(odds / 8.0));
    [
        tensor(device, F32, &[2, 1], &[1.0, 2.0]),
        tensor(device, F32, &[2, 3], &logits),
        tensor(device, F32, &[3, 1, 1], &[1.0, 10.0, 100.0]),
    ]
}

fn mixed([x, logits, weights]: &[Tensor; 3], gating: Gating) -> Result<Tensor> {
    x.mix_experts(logits, 2, &gating, |rows, groups| {
        groups.matmul(rows, weights, &Default::default())
    })
}

#[test]
fn each_token_gets_the_weighted_sum_of_its_experts() -> Result<()> {
    for device in devices() {
        for (renorm, total) in [(0, 8.0), (1, 7.0)] {
            let y = mixed(&inputs(&device), Gating::new().renorm(renorm))?;
            assert_close(&values(&y), &[430.0 / total, 410.0 / total], 1e-4);
        }
    }
    Ok(())
}

#[test]
fn nothing_waits_even_for_logits_that_are_nan() -> Result<()> {
    for soc in ["A2", "950"] {
        let (emulator, device) = emulated(|builder| builder.soc(soc).strict(true));
        let mut inputs = inputs(&device);
        inputs[1].select(0, 0)?.assign(f64::NAN)?;
        inputs[0].mul_in_place(8)?;
        let waits = emulator.counts().synchronizations;
        let y = mixed(&inputs, Gating::new())?;
        assert_eq!(emulator.counts().synchronizations, waits);
        assert_close(&values(&y)[1..], &[410.0], 1e-3);
        assert_eq!(emulator.misuses(), []);
    }
    Ok(())
}

#[test]
fn rows_or_weights_that_the_indices_would_overrun_are_refused() {
    for device in devices() {
        let [x, logits, weights] = inputs(&device);
        let with = |experts: &dyn Fn(&Tensor, &ExpertGroups) -> Result<Tensor>| {
            x.mix_experts(&logits, 2, &Gating::new(), experts)
        };
        let options = &Default::default();
        let few = "a row for each of the 4 choices, got [3, 1]";
        assert_refused(
            with(&|rows, groups| groups.matmul(&rows.narrow(0, 0, 3)?, &weights, options)),
            &["npu_grouped_matmul", few],
        );
        assert_refused(with(&|rows, _| rows.narrow(0, 0, 3)), &["unpermute", few]);
        assert_refused(
            with(&|rows, groups| groups.matmul(rows, &weights.narrow(0, 0, 2)?, options)),
            &["`group_list`"],
        );
    }
}
