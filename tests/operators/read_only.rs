//! Read-only index tensors: every rule applies to them, and no call waits.

use ascend_ops::DType::{F16, F32};
use ascend_ops::ops::fused_infer_attention_score as attention;
use ascend_ops::ops::{grouped_matmul, repeat_interleave, scatter_nd_update};
use ascend_ops::{Device, Result, Tensor};

use crate::support::*;

/// Runs `test` on each kind of device. What it wraps in its second argument must not wait.
fn without_waits(test: impl Fn(&Device, &dyn Fn(&mut dyn FnMut())) -> Result<()>) {
    for device in hosts() {
        test(&device, &|calls| calls()).unwrap();
    }
    for soc in ["A2", "950"] {
        let (emulator, device) = emulated(|builder| builder.soc(soc));
        let counted = |calls: &mut dyn FnMut()| {
            let before = emulator.counts();
            calls();
            assert_eq!(emulator.counts().synchronizations, before.synchronizations);
            assert!(emulator.counts().launches > before.launches);
        };
        test(&device, &counted).unwrap();
        assert_eq!(emulator.misuses(), []);
    }
}

fn scatter(cache: &mut Tensor, slots: &Tensor, rows: &Tensor) -> Result<()> {
    scatter_nd_update::call(&cache.device(), cache, slots, rows, &Default::default()).map(drop)
}

#[test]
fn cache_writes() {
    without_waits(|device, no_wait| {
        let mut cache = Tensor::zeros(device, F32, &[4])?;
        let rows = tensor(device, F32, &[2], &[7.0, 8.0]);
        no_wait(&mut || {
            let all = Tensor::read_only(device, &[3, 1, 4], &[3, 1]).unwrap();
            let view = |stride, offset| all.as_strided(&[2, 1], &[stride, 1], offset).unwrap();
            let bad = ["`indices`", "out of range for [4]"];
            // Each differs in one thing alone from a call that has passed.
            for _ in 0..2 {
                scatter(
                    &mut cache,
                    &view(0, 1),
                    &rows.select(0, 1).unwrap().expand(&[2]).unwrap(),
                )
                .unwrap();
                scatter(&mut cache, &view(0, 0), &rows).unwrap();
                scatter(&mut cache, &view(1, 0), &rows).unwrap();
                assert_refused(scatter(&mut cache, &view(1, 1), &rows), &bad);
                assert_refused(scatter(&mut cache, &view(2, 0), &rows), &bad);
                let other = Tensor::read_only(device, &[4, 1], &[2, 1]).unwrap();
                assert_refused(scatter(&mut cache, &other, &rows), &bad);
                let mut shorter = cache.narrow(0, 0, 3).unwrap();
                assert_refused(
                    scatter(&mut shorter, &view(1, 0), &rows),
                    &["range for [3]"],
                );
            }
        });
        assert_eq!(values(&cache), [0.0, 8.0, 0.0, 7.0]);
        let slots = Tensor::read_only(device, &[0, 1], &[2, 1])?;
        let written = scatter(&mut cache.to_read_only(device)?, &slots, &rows);
        assert_refused(written, &["`self` is written, but is read-only"]);
        Ok(())
    });
}

#[test]
fn a_rule_of_the_chip_applies_to_each_new_tensor() -> Result<()> {
    let (_emulator, a2) = emulated(|builder| builder);
    let mut cache = Tensor::zeros(&a2, F32, &[4])?;
    let rows = tensor(&a2, F32, &[1], &[7.0]);
    scatter(&mut cache, &Tensor::read_only(&a2, &[2], &[1, 1])?, &rows)?;
    let padding = Tensor::read_only(&a2, &[-1], &[1, 1])?;
    for _ in 0..2 {
        assert_refused(
            scatter(&mut cache, &padding, &rows),
            &["A2", "`indices` holds -1"],
        );
    }
    Ok(())
}

#[test]
fn a_block_table() {
    without_waits(|device, no_wait| {
        // With equal keys, the result is the mean of the values. Each block holds its number.
        let query = Tensor::zeros(device, F16, &[1, 1, 64])?;
        let key = Tensor::zeros(device, F16, &[4, 16, 64])?;
        let value = built(device, F16, &[4, 16, 64], |index| (index / 1024) as f64);
        let mut results = Vec::new();
        no_wait(&mut || {
            let table = Tensor::read_only(device, &[3, 1, 4], &[1, 3]).unwrap();
            let attend = |length: i64| {
                let lengths = [length];
                let options = attention::Options::new()
                    .input_layout("TND")
                    .num_heads(1)
                    .actual_seq_lengths(&[1])
                    .actual_seq_lengths_kv(&lengths)
                    .block_table(&table)
                    .block_size(16);
                attention::call(device, &query, &key, &value, &options)
            };
            results.extend([32, 32, 16].map(|length| attend(length).unwrap().attention_out));
            assert_refused(attend(33), &["`block_table`", "among the 4"]);
        });
        let results: Vec<_> = results.iter().map(values).collect();
        assert_eq!(results, [[2.0; 64], [2.0; 64], [3.0; 64]]);
        Ok(())
    });
}

#[test]
fn a_group_list() {
    without_waits(|device, no_wait| {
        let x = [tensor(device, F16, &[3, 1], &[1.0, 2.0, 3.0])];
        let weight = [tensor(device, F16, &[2, 1, 1], &[10.0, 100.0])];
        let mut products = Vec::new();
        no_wait(&mut || {
            let multiply = |ends: [i64; 2]| {
                let ends = Tensor::read_only(device, &ends, &[2])?;
                let options = grouped_matmul::Options::new().group_type(0).split_item(2);
                grouped_matmul::call(device, &x, &weight, &options.group_list(&ends))
            };
            products = multiply([1, 3]).unwrap().y;
            assert_refused(multiply([1, 4]), &["`group_list`"]);
        });
        assert_eq!(values(&products[0]), [10.0, 200.0, 300.0]);
        Ok(())
    });
}

#[test]
fn repeats_that_decide_a_size() {
    without_waits(|device, no_wait| {
        let x = tensor(device, F32, &[2], &[5.0, 6.0]);
        let mut results = Vec::new();
        no_wait(&mut || {
            let options = Default::default();
            let counts = Tensor::read_only(device, &[1_i64, 2, -1], &[3]).unwrap();
            let from =
                |start| repeat_interleave::call(device, &x, &counts.narrow(0, start, 2)?, &options);
            results.extend([0, 0].map(|start| from(start).unwrap().out));
            assert_refused(from(1), &["`repeats` must not be negative, got -1"]);
        });
        let results: Vec<_> = results.iter().map(values).collect();
        assert_eq!(results, [[5.0, 6.0, 6.0]; 2]);
        Ok(())
    });
}

#[test]
fn a_launch_can_be_prepared_with_it_alone() -> Result<()> {
    let device = npu();
    let x = tensor(&device, F32, &[2], &[5.0, 6.0]);
    let options = Default::default();
    let mut outputs = repeat_interleave::Outputs::new(Tensor::zeros(&device, F32, &[3])?);
    let mut prepare =
        |counts| repeat_interleave::prepare(&device, &x, &counts, &options, &mut outputs);
    assert_refused(
        prepare(Tensor::from_slice(&device, &[2_i64, 1], &[2])?),
        &["not read-only"],
    );
    assert_refused(
        prepare(Tensor::read_only(&device, &[4_i64, -1], &[2])?),
        &["`repeats`"],
    );
    let launch = prepare(Tensor::read_only(&device, &[2_i64, 1], &[2])?)?;
    launch.expect("there are rows").submit()?;
    assert_eq!(values(&outputs.out), [5.0, 5.0, 6.0]);
    Ok(())
}
