//! Every SIMD level of this processor against the reference, and the promises that results depend
//! neither on the threads nor on the other rows.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use ascend_ops_kernels::Level;

use crate::golden::{self, Standard, Trial};
use crate::op::{Axis, Operator, Registry, Value};
use crate::{DType, Device, Parallel, Tensor, ops};

thread_local! {
    /// Overrides the level for calls from this thread.
    pub(super) static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}

/// Selects each level in turn.
fn levels() -> impl Iterator<Item = Level> {
    Level::available()
        .into_iter()
        .inspect(|&level| LEVEL.set(Some(level)))
}

#[test]
fn every_level_agrees_with_the_reference_on_the_specs_samples() {
    for op in ops::ALL {
        let mut cases = golden::cases(&Registry::builtin(), op).unwrap();
        cases.retain(|case| case.refusal().is_none() && !case.is_large() && !case.is_strided());
        assert!(!cases.is_empty(), "{}", op.name);
        for case in &cases {
            let trial = Trial::new(case, 1).unwrap();
            for level in levels() {
                let outcome = trial.run(&Device::cpu(), &Standard::cpu());
                assert!(
                    outcome.passed(),
                    "{} on {level}, {case}: {outcome}",
                    op.name
                );
            }
        }
    }
}

struct Threads(usize);

impl Parallel for Threads {
    fn threads(&self) -> usize {
        self.0
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            (0..tasks).for_each(|index| drop(scope.spawn(move || task(index))))
        });
    }
}

/// Tensors by the name of the argument that takes them. A backward finds its forward's outputs.
#[derive(Clone, Default)]
struct NamedTensors(HashMap<&'static str, Tensor>);

impl NamedTensors {
    /// Adds tensors of values up to `size`, which repeat with a period that no shape shares.
    fn with(mut self, names: &[&'static str], dtype: DType, shape: &[usize], size: f64) -> Self {
        let cpu = Device::cpu();
        let bytes = dtype.bytes_for(shape.iter().product());
        for name in names {
            let seed = self.0.len() as f64;
            let period: Vec<_> = (0..1009)
                .map(|i| size * (f64::from(i * i) * 0.37 + seed).sin())
                .collect();
            let period = Tensor::from_f64(&cpu, dtype, &[1009], &period)
                .unwrap()
                .to_bytes()
                .unwrap();
            let all = period.repeat(bytes.div_ceil(period.len()));
            self.0.insert(
                name,
                Tensor::from_bytes(&cpu, dtype, shape, &all[..bytes]).unwrap(),
            );
        }
        self
    }

    fn arguments(&self, op: &Operator) -> Vec<Value<'_>> {
        let values = op
            .args
            .iter()
            .map(|param| match (self.0.get(param.name), param.name) {
                (Some(tensor), _) => Value::Tensor(tensor),
                (None, "output_dtype") => Value::DType(DType::F32),
                (None, "dtype") => Value::DType(DType::I8),
                (None, "quant_mode") if op.name == "npu_dequant_swiglu_quant" => Value::Int(1),
                (None, _) => param.default.unwrap_or(Value::None),
            });
        values.collect()
    }

    fn call(&self, op: &Operator, threads: usize) -> Vec<Option<Tensor>> {
        let device = Device::cpu().with_parallel(Arc::new(Threads(threads)));
        op.call(&device, &self.arguments(op)).unwrap()
    }

    fn with_outputs_of(mut self, op: &Operator) -> Self {
        for (spec, tensor) in op.outputs.iter().zip(self.call(op, 1)) {
            self.0.extend(tensor.map(|tensor| (spec.name, tensor)));
        }
        self
    }
}

type Calls = Vec<(&'static Operator, NamedTensors)>;

fn row_calls(dtype: DType, rows: usize, width: usize) -> Calls {
    let named = NamedTensors::default()
        .with(
            &["self", "x", "x1", "x2", "input", "dy"],
            dtype,
            &[rows, width],
            2.0,
        )
        .with(&["grad_output"], dtype, &[rows, width / 2], 1.0)
        .with(
            &[
                "gamma",
                "smooth_scale1",
                "smooth_scales",
                "scales",
                "scales1",
            ],
            dtype,
            &[width],
            1.0,
        )
        .with_outputs_of(&ops::rms_norm::OPERATOR);
    let two_branches = named
        .clone()
        .with(&["beta", "smooth_scale2"], dtype, &[width], 1.0);
    let operators = [
        &ops::rms_norm::OPERATOR,
        &ops::rms_norm_backward::OPERATOR,
        &ops::add_rms_norm::OPERATOR,
        &ops::dynamic_quant::OPERATOR,
        &ops::add_rms_norm_dynamic_quant::OPERATOR,
        &ops::quantize::OPERATOR,
        &ops::add_rms_norm_quant::OPERATOR,
        &ops::dequant_swiglu_quant::OPERATOR,
        &ops::swiglu::OPERATOR,
        &ops::swiglu_backward::OPERATOR,
    ];
    let mut calls = operators.map(|op| (op, named.clone())).to_vec();
    calls.push((&ops::add_rms_norm_dynamic_quant::OPERATOR, two_branches));
    calls
}

fn mhc_calls(dtype: DType, tokens: usize, width: usize) -> Calls {
    let named = NamedTensors::default()
        .with(&["x", "grad_y"], dtype, &[tokens, 4, width], 2.0)
        .with(&["h_out", "grad_h_in"], dtype, &[tokens, width], 1.0)
        .with(&["phi"], DType::F32, &[24, 4 * width], 0.02)
        .with(&["alpha"], DType::F32, &[3], 1.0)
        .with(&["bias"], DType::F32, &[24], 1.0)
        .with(&["grad_h_post"], DType::F32, &[tokens, 4], 1.0)
        .with(&["grad_h_res"], DType::F32, &[tokens, 4, 4], 1.0)
        .with_outputs_of(&ops::mhc_pre_sinkhorn::OPERATOR);
    let operators = [
        &ops::mhc_pre_sinkhorn::OPERATOR,
        &ops::mhc_pre_sinkhorn_backward::OPERATOR,
        &ops::mhc_post::OPERATOR,
        &ops::mhc_post_backward::OPERATOR,
    ];
    operators.map(|op| (op, named.clone())).to_vec()
}

fn rotary_calls(dtype: DType, tokens: usize, width: usize) -> Calls {
    let named = NamedTensors::default()
        .with(&["input", "x", "grad"], dtype, &[tokens, 3, 7, width], 2.0)
        .with(
            &["r1", "r2", "cos", "sin"],
            dtype,
            &[tokens, 3, 1, width],
            1.0,
        );
    let operators = [
        &ops::rotary_mul::OPERATOR,
        &ops::rotary_mul_backward::OPERATOR,
        &ops::interleave_rope::OPERATOR,
    ];
    operators.map(|op| (op, named.clone())).to_vec()
}

/// Calls that span several batches, spans and threads, with ragged ends.
fn medium_calls() -> Calls {
    let logits = NamedTensors::default().with(&["x"], DType::F32, &[100, 4, 4], 3.0);
    let product = NamedTensors::default()
        .with(&["x1"], DType::I8, &[21, 600], 127.0)
        .with(&["x2"], DType::I8, &[600, 150], 127.0)
        .with(&["scale"], DType::F32, &[150], 0.01)
        .with(&["pertoken_scale"], DType::F32, &[21], 0.1);
    let others = vec![
        (&ops::mhc_sinkhorn::OPERATOR, logits),
        (&ops::quant_matmul::OPERATOR, product),
    ];
    [
        row_calls(DType::BF16, 70, 1502),
        mhc_calls(DType::BF16, 53, 601),
        rotary_calls(DType::BF16, 53, 102),
        others,
    ]
    .concat()
}

fn bytes(tensor: Option<&Tensor>) -> Option<Vec<u8>> {
    tensor.map(|tensor| tensor.to_bytes().unwrap())
}

#[test]
fn larger_calls_agree_with_the_reference_and_do_not_depend_on_the_threads() {
    for (op, named) in medium_calls() {
        let goldens = op.golden(&named.arguments(op)).unwrap();
        for level in levels() {
            let alone = named.call(op, 1);
            for (name, difference) in Standard::cpu().compare_call(op, &goldens, &alone).unwrap() {
                assert!(
                    difference.passed(),
                    "{} on {level}, `{name}`: {difference}",
                    op.name
                );
            }
            for threads in [2, 3, 7] {
                for ((spec, alone), shared) in
                    op.outputs.iter().zip(&alone).zip(named.call(op, threads))
                {
                    let same = bytes(alone.as_ref()) == bytes(shared.as_ref());
                    assert!(
                        same,
                        "{} on {level}, `{}`, {threads} threads",
                        op.name, spec.name
                    );
                }
            }
        }
    }
}

/// Compares two rows, the first and the last of a call, with calls of each alone.
fn assert_rows_stand_alone(op: &Operator, named: &NamedTensors) {
    let axes = op.axes(&named.arguments(op)).unwrap();
    let rows_axis = |axes: &Option<Vec<Axis>>| {
        axes.as_ref()?
            .iter()
            .position(|axis| ["rows", "tokens", "M", "before"].contains(&axis.name))
    };
    for level in levels() {
        let all = named.call(op, 2);
        let mut compared = 0;
        for is_last in [false, true] {
            let one_row = |tensor: &Tensor, axis: usize| {
                let row = if is_last { tensor.shape()[axis] - 1 } else { 0 };
                tensor.narrow(axis, row, 1).unwrap()
            };
            let mut single = named.clone();
            for (param, axes) in op.args.iter().zip(&axes.args) {
                if let Some(axis) = rows_axis(axes) {
                    single
                        .0
                        .insert(param.name, one_row(&named.0[param.name], axis));
                }
            }
            for ((all, alone), axes) in all.iter().zip(single.call(op, 2)).zip(&axes.outputs) {
                if let (Some(all), Some(axis)) = (all, rows_axis(axes)) {
                    let same = bytes(Some(&one_row(all, axis))) == bytes(alone.as_ref());
                    assert!(same, "{} on {level}, {axes:?}", op.name);
                    compared += 1;
                }
            }
        }
        assert!(compared > 0, "{} has no output with rows", op.name);
    }
}

#[test]
fn a_row_does_not_depend_on_the_others() {
    for (op, named) in medium_calls() {
        assert_rows_stand_alone(op, &named);
    }
}

#[test]
fn outputs_large_enough_to_bypass_the_caches_have_the_same_rows() {
    for (op, named) in [
        row_calls(DType::F32, 1030, 4096),
        mhc_calls(DType::F32, 130, 4096),
        rotary_calls(DType::F32, 800, 128),
    ]
    .concat()
    {
        assert_rows_stand_alone(op, &named);
    }
}
