//! A call like an earlier one skips the rules. One that differs in anything must not.

use ascend_ops::ops::add_rms_norm_dynamic_quant::{self as fused, Options, Outputs};
use ascend_ops::{DType, Device, Result, Tensor};
use ascend_ops_emulator::{Emulator, Release};

use crate::rig::{Adder, PHASE_TWO, SHAPE, assert_says, filled, on_npu, value_of, with_cann};

#[test]
fn other_tensors_of_the_same_shapes_give_their_own_results() {
    on_npu(|npu| {
        let adder = Adder::new(npu)?;
        for value in [1.0, 2.0, 3.0] {
            let input = filled(npu, value)?;
            let mut outputs = adder.outputs(npu, &input)?;
            adder.add_into(npu, [&input, &input], &mut outputs)?;
            assert_eq!(value_of(&outputs.x_out)?, 2.0 * value);
        }
        Ok(())
    });
}

#[test]
fn a_bad_call_is_refused_on_the_host_right_after_a_good_one() {
    on_npu(|npu| {
        let Adder { gamma } = Adder::new(npu)?;
        let x = filled(npu, 1.0)?;
        let options = Options::new().output_mask(&[true, false]);
        let good = fused::infer(&x, &x, &gamma, &options)?.zeros_on(npu)?;
        let refused =
            |x2: &Tensor, bad_options, change: &dyn Fn(&mut Outputs), says| -> Result<()> {
                let mut outputs = good.clone();
                fused::call_into(npu, &x, &x, &gamma, &options, &mut outputs)?;
                change(&mut outputs);
                let refusal = fused::call_into(npu, &x, x2, &gamma, bad_options, &mut outputs);
                assert!(
                    matches!(refusal, Err(ascend_ops::Error::Op(_))),
                    "{says}: {refusal:?}"
                );
                assert_says(refusal, &[says]);
                Ok(())
            };
        let others = [
            x.view_dtype(DType::BF16)?,
            x.view(&[8, 16])?,
            x.view(&[4, 32, 1])?,
            x.to(&Device::cpu())?,
        ];
        for x2 in &others {
            refused(x2, &options, &|_| (), "x2")?;
        }
        let attributes = [
            (options.epsilon(-1.0), "epsilon"),
            (options.output_mask(&[true, true]), "y2"),
            (options.y_dtype(DType::F16), "y_dtype"),
            (options.smooth_scale2(&gamma), "smooth_scale2"),
        ];
        for (bad_options, says) in &attributes {
            refused(&x, bad_options, &|_| (), says)?;
        }
        let one_element = Tensor::zeros(npu, DType::F32, &[8])?.as_strided(&[4], &[0], 0)?;
        let broadcast = good.x_out.as_strided(&SHAPE, &[0, 1], 0)?;
        let inside = good
            .x_out
            .view_dtype(DType::F32)?
            .as_strided(&[4], &[1], 8)?;
        refused(
            &x,
            &options,
            &|outputs| outputs.scale1 = one_element.clone(),
            "overlaps itself",
        )?;
        refused(
            &x,
            &options,
            &|outputs| outputs.x_out = broadcast.clone(),
            "x_out",
        )?;
        refused(&x, &options, &|outputs| outputs.x_out = x.clone(), "x1")?;
        refused(
            &x,
            &options,
            &|outputs| outputs.scale1 = inside.clone(),
            "x_out",
        )
    });
}

#[test]
fn long_axes_are_told_apart_too() {
    on_npu(|npu| {
        let Adder { gamma } = Adder::new(npu)?;
        let options = Options::new();
        // With eight bits for each size, 258 would spill into its neighbour and look like 2.
        let zeros = |rows| Tensor::zeros(npu, DType::F16, &[1, rows, 1, 1, 1, 32]);
        let x = zeros(2)?;
        let longer = zeros(258)?;
        let mut outputs = fused::infer(&x, &x, &gamma, &options)?.zeros_on(npu)?;
        fused::call_into(npu, &x, &x, &gamma, &options, &mut outputs)?;
        let refusal = fused::call_into(npu, &x, &longer, &gamma, &options, &mut outputs);
        assert!(
            matches!(refusal, Err(ascend_ops::Error::Op(_))),
            "{refusal:?}"
        );
        Ok(())
    });
}

#[test]
fn each_cann_chooses_its_own_entry_point() {
    for (release, entry_point) in [
        (Release::V9_1, PHASE_TWO),
        (Release::V8_1, "aclnnAddRmsNormDynamicQuant"),
    ]
    .repeat(40)
    {
        with_cann(
            Emulator::builder().release(release).record_calls(true),
            |emulator, cann| {
                let npu = &cann.device(0)?;
                let adder = Adder::new(npu)?;
                let one = filled(npu, 1.0)?;
                adder.add_into(npu, [&one, &one], &mut adder.outputs(npu, &one)?)?;
                assert!(emulator.take_calls().contains(&entry_point));
                Ok(())
            },
        );
    }
}
