//! Each backward operator against finite differences of its forward, in `f64`.

use ascend_ops::DType::F64;
use ascend_ops::op::{Operator, Source, Value};
use ascend_ops::{Device, Tensor, ops};

use crate::support::*;

const STEP: f64 = 1e-6;

/// `shapes` are those of the leading arguments. The loss weights each output that has a gradient.
pub fn check(op: &Operator, shapes: &[&[usize]], attributes: &[(&str, Value<'static>)]) {
    let device = Device::reference();
    let backward = op.backward.unwrap();
    let mut template = op.defaults();
    let attributes = attributes
        .iter()
        .map(|(name, value)| (op.position(name).unwrap(), *value));
    for (position, value) in attributes.chain(backward.saving.iter().copied()) {
        template[position] = value;
    }
    let forward = |inputs: &[Tensor]| {
        let args: Vec<_> = inputs
            .iter()
            .map(Value::Tensor)
            .chain(template[inputs.len()..].iter().copied())
            .collect();
        op.call(&device, &args)
            .unwrap()
            .into_iter()
            .map(Option::unwrap)
            .collect::<Vec<_>>()
    };
    let inputs: Vec<_> = shapes
        .iter()
        .enumerate()
        .map(|(seed, shape)| varied(&device, F64, shape, seed))
        .collect();
    let outputs = forward(&inputs);
    let weights: Vec<_> = outputs
        .iter()
        .enumerate()
        .map(|(seed, output)| varied(&device, F64, output.shape(), 10 + seed))
        .collect();
    let loss = |inputs: &[Tensor]| -> f64 {
        let outputs = forward(inputs).into_iter().zip(&weights).enumerate();
        let counted =
            outputs.filter(|(position, _)| backward.sources.contains(&Source::Gradient(*position)));
        counted
            .flat_map(|(_, (output, weights))| values(&output).into_iter().zip(values(weights)))
            .map(|(value, weight)| value * weight)
            .sum()
    };

    let sources = backward.sources.iter().map(|source| match *source {
        Source::Arg(position) => inputs
            .get(position)
            .map_or(template[position], Value::Tensor),
        Source::Output(position) => Value::Tensor(&outputs[position]),
        Source::Gradient(position) => Value::Tensor(&weights[position]),
        _ => unimplemented!("a new kind of source"),
    });
    let gradients = backward
        .op
        .call(&device, &sources.collect::<Vec<_>>())
        .unwrap();
    assert_eq!(backward.gradients.len(), inputs.len());
    for &(arg, output) in backward.gradients {
        let original = values(&inputs[arg]);
        let nudged = |at: usize, step: f64| {
            let mut inputs = inputs.clone();
            inputs[arg] = built(&device, F64, shapes[arg], |index| {
                original[index] + step * f64::from(index == at)
            });
            loss(&inputs)
        };
        let expected: Vec<_> = (0..original.len())
            .map(|at| (nudged(at, STEP) - nudged(at, -STEP)) / (2.0 * STEP))
            .collect();
        assert!(
            expected.iter().any(|slope| slope.abs() > 1e-3),
            "`{}` has no effect",
            op.args[arg].name
        );
        assert_close(
            &values(gradients[output].as_ref().unwrap()),
            &expected,
            2e-8,
        );
    }
}

const PRE_SHAPES: &[&[usize]] = &[&[2, 4, 3], &[24, 12], &[3], &[24]];

#[test]
fn mhc_pre_sinkhorn() {
    let op = &ops::mhc_pre_sinkhorn::OPERATOR;
    check(op, PRE_SHAPES, &[]);
    let large_epsilons = [
        ("hc_mult", Value::Int(2)),
        ("num_iters", Value::Int(2)),
        ("hc_eps", Value::Float(0.125)),
        ("norm_eps", Value::Float(0.5)),
    ];
    check(op, &[&[2, 2, 2, 3], &[8, 6], &[3], &[8]], &large_epsilons);
}

#[test]
fn mhc_pre_clamp_sinkhorn() {
    for (least, most) in [(0.0, 0.0), (-0.5, 0.75), (0.0, 1.0)] {
        let bounds = [
            ("clamp_min", Value::Float(least)),
            ("clamp_max", Value::Float(most)),
        ];
        check(&ops::mhc_pre_clamp_sinkhorn::OPERATOR, PRE_SHAPES, &bounds);
    }
}

#[test]
fn mhc_post() {
    check(
        &ops::mhc_post::OPERATOR,
        &[&[2, 3, 5], &[2, 3, 3], &[2, 5], &[2, 3]],
        &[],
    );
    check(
        &ops::mhc_post::OPERATOR,
        &[&[2, 2, 4, 3], &[2, 2, 16], &[2, 2, 3], &[2, 2, 4]],
        &[],
    );
}

#[test]
fn mhc_sinkhorn() {
    check(&ops::mhc_sinkhorn::OPERATOR, &[&[3, 4, 4]], &[]);
    check(
        &ops::mhc_sinkhorn::OPERATOR,
        &[&[2, 2, 3, 3]],
        &[("eps", Value::Float(0.125)), ("num_iters", Value::Int(2))],
    );
}

#[test]
fn rms_norm() {
    check(&ops::rms_norm::OPERATOR, &[&[3, 5], &[5]], &[]);
    check(
        &ops::rms_norm::OPERATOR,
        &[&[2, 2, 3], &[2, 3]],
        &[("epsilon", Value::Float(0.5))],
    );
}

#[test]
fn swiglu() {
    check(&ops::swiglu::OPERATOR, &[&[3, 6]], &[]);
    check(
        &ops::swiglu::OPERATOR,
        &[&[2, 4, 3]],
        &[("dim", Value::Int(1))],
    );
}
