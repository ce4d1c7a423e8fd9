//! Which indices the core operators take. PyTorch is the witness of their other results.

use ascend_ops::DType::F32;
use ascend_ops::aten::{
    embedding, embedding_backward, gather, gather_v2, index, index_add, index_copy_in_place,
    index_fill, index_put_in_place, index_select, scatter, scatter_add,
};
use ascend_ops::runtime::Scalar;
use ascend_ops::{Device, Result, Tensor};

use crate::support::*;

/// Calls an operator on `[[1, 2], [3, 4], [5, 6]]`, with one index for its first axis.
type Indexed = fn(&Device, &Tensor, &Tensor) -> Result<Tensor>;

fn first_row(x: &Tensor) -> Result<Tensor> {
    x.narrow(0, 0, 1)?.to(&x.device())
}

const LAST_ROW: &[f64] = &[5.0, 6.0];
const REPLACED: &[f64] = &[1.0, 2.0, 3.0, 4.0, 1.0, 2.0];
const ADDED: &[f64] = &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0];

/// Each with its result for the last row.
const COUNTING_FROM_THE_END: &[(Indexed, &[f64])] = &[
    (
        |on, x, at| Ok(index::call(on, x, std::slice::from_ref(at), &Default::default())?.out),
        LAST_ROW,
    ),
    (
        |on, x, at| Ok(gather::call(on, x, 0, &at.expand(&[1, 2])?, &Default::default())?.out),
        LAST_ROW,
    ),
    (
        |on, x, at| Ok(gather_v2::call(on, x, 0, at, &Default::default())?.out),
        LAST_ROW,
    ),
    (
        |on, x, at| Ok(index_fill::call(on, x, 0, at, Scalar::Int(9), &Default::default())?.out),
        &[1.0, 2.0, 3.0, 4.0, 9.0, 9.0],
    ),
    (
        |on, x, at| {
            let mut changed = x.to(on)?;
            let at = std::slice::from_ref(at);
            index_put_in_place::call(on, &mut changed, at, &first_row(x)?, &Default::default())?;
            Ok(changed)
        },
        REPLACED,
    ),
];

const COUNTING_FROM_ZERO: &[(Indexed, &[f64])] = &[
    (
        |on, x, at| Ok(embedding::call(on, x, at, &Default::default())?.out),
        LAST_ROW,
    ),
    (
        |on, x, at| {
            Ok(embedding_backward::call(on, &first_row(x)?, at, 3, &Default::default())?.out)
        },
        &[0.0, 0.0, 0.0, 0.0, 1.0, 2.0],
    ),
    (
        |on, x, at| Ok(index_select::call(on, x, 0, at, &Default::default())?.out),
        LAST_ROW,
    ),
    (
        |on, x, at| Ok(index_add::call(on, x, 0, at, &first_row(x)?, &Default::default())?.out),
        ADDED,
    ),
    (
        |on, x, at| {
            let mut changed = x.to(on)?;
            index_copy_in_place::call(
                on,
                &mut changed,
                0,
                at,
                &first_row(x)?,
                &Default::default(),
            )?;
            Ok(changed)
        },
        REPLACED,
    ),
    (
        |on, x, at| Ok(scatter::call(on, x, 0, &at.expand(&[1, 2])?, x, &Default::default())?.out),
        REPLACED,
    ),
    (
        |on, x, at| {
            Ok(scatter_add::call(on, x, 0, &at.expand(&[1, 2])?, x, &Default::default())?.out)
        },
        ADDED,
    ),
];

fn matrix(device: &Device) -> Tensor {
    built(device, F32, &[3, 2], |index| index as f64 + 1.0)
}

fn check(operators: &[(Indexed, &[f64])], last: &[i64], refused: &[i64]) -> Result<()> {
    for device in devices() {
        let x = matrix(&device);
        for (call, expected) in operators {
            let at = |index| call(&device, &x, &Tensor::from_slice(&device, &[index], &[1])?);
            for &index in last {
                assert_eq!(values(&at(index)?), *expected, "{index} on {device}");
            }
            for &index in refused {
                assert_refused(at(index), &["of `ind"]);
            }
        }
    }
    Ok(())
}

#[test]
fn some_count_a_negative_index_from_the_end() -> Result<()> {
    check(
        COUNTING_FROM_THE_END,
        &[2, -1],
        &[3, -4, i64::MIN, i64::MAX],
    )
}

#[test]
fn the_others_refuse_one() -> Result<()> {
    check(COUNTING_FROM_ZERO, &[2], &[3, -1, i64::MIN, i64::MAX])
}

#[test]
fn none_waits_for_read_only_indices() -> Result<()> {
    for soc in ["A2", "950"] {
        let (emulator, device) = emulated(|builder| builder.soc(soc));
        let x = matrix(&device);
        for (call, expected) in COUNTING_FROM_THE_END.iter().chain(COUNTING_FROM_ZERO) {
            let waits = emulator.counts().synchronizations;
            let at = |index: i64| call(&device, &x, &Tensor::read_only(&device, &[index], &[1])?);
            let result = at(2)?;
            assert_refused(at(3), &["of `ind"]);
            assert_eq!(emulator.counts().synchronizations, waits);
            assert_eq!(values(&result), *expected);
        }
        assert_eq!(emulator.misuses(), []);
    }
    Ok(())
}

#[test]
fn nan_is_no_index() {
    for device in devices() {
        let rows = tensor(&device, F32, &[1, 2], &[1.0, 2.0]);
        let indices = tensor(&device, F32, &[1], &[f64::NAN]);
        let gradient = embedding_backward::call(&device, &rows, &indices, 3, &Default::default());
        assert_refused(gradient, &["`indices`", "below 3"]);
    }
}

#[test]
fn a_negative_padding_index_is_none() -> Result<()> {
    for device in devices() {
        let grad = tensor(&device, F32, &[2, 1], &[3.0, 4.0]);
        let ids = Tensor::read_only(&device, &[1i64, 0], &[2])?;
        let options = embedding_backward::Options::new().padding_idx(-1);
        let rows = embedding_backward::call(&device, &grad, &ids, 2, &options)?.out;
        assert_eq!(values(&rows), [4.0, 3.0]);
    }
    Ok(())
}
