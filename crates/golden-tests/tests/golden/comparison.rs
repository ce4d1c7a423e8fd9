//! Comparing indices under ties, partly written outputs and lists, from Rust.

use std::io;

use ascend_ops::golden::{Difference, Elements, Expected, Standard};
use ascend_ops::op::{Operator, Value};
use ascend_ops::{DType, Device, Tensor};
use ascend_ops_golden_tests::ops;

fn tensor(dtype: DType, shape: &[usize], values: &[f64]) -> Tensor {
    Tensor::from_f64(&Device::cpu(), dtype, shape, values).unwrap()
}

/// How the first output differs if it holds `values`, and the others are right.
fn judged(op: &Operator, args: &[Value<'_>], values: &[f64], standard: Standard) -> Difference {
    let goldens = op.golden(args).unwrap();
    let mut results = op.call(&Device::cpu(), args).unwrap();
    results[0] = results[0]
        .as_ref()
        .map(|like| tensor(like.dtype(), like.shape(), values));
    standard
        .compare_call(op, &goldens, &results)
        .unwrap()
        .remove(0)
        .1
}

struct InMemory(Tensor, Vec<u8>);

impl InMemory {
    fn new(tensor: Tensor) -> Self {
        let bytes = tensor.to_bytes().unwrap();
        Self(tensor, bytes)
    }
}

impl Elements for InMemory {
    fn dtype(&self) -> DType {
        self.0.dtype()
    }

    fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        bytes.copy_from_slice(&self.1[offset..][..bytes.len()]);
        Ok(())
    }
}

fn compare_indices(golden: Tensor, result: Tensor, scores: Tensor, axis: usize) -> Difference {
    let [golden, result, scores] = [golden, result, scores].map(InMemory::new);
    let expected = Expected::new(&golden).scores(&scores, axis);
    let compared = Standard::cpu().compare_tensor(&ops::top_k::OPERATOR, 0, expected, &result);
    compared.unwrap().unwrap()
}

#[test]
fn an_index_is_right_if_its_score_is() {
    let x = tensor(DType::F32, &[1, 6, 1], &[5.0, 7.0, 5.0, 7.0, 5.0, 1.0]);
    let args = [Value::Tensor(&x), Value::Int(3)];
    for (indices, reason) in [
        ([1.0, 3.0, 0.0], None),
        ([3.0, 1.0, 4.0], None),
        ([3.0, 3.0, 0.0], Some("indices repeated: 1")),
        ([1.0, 1.0, 0.0], Some("indices repeated: 1")),
        ([1.0, 3.0, 6.0], Some("indices out of range: 1")),
        ([1.0, 3.0, -2.0], Some("indices out of range: 1")),
        ([1.0, 3.0, 5.0], Some("indices of another score: 1")),
        ([1.0, 0.0, 3.0], Some("indices of another score: 2")),
    ] {
        for standard in [
            Standard::cpu(),
            Standard::hardware().with_relative_error(1.0),
        ] {
            let difference = judged(&ops::top_k::OPERATOR, &args, &indices, standard);
            assert_eq!(
                difference.failures.last().map(String::as_str),
                reason,
                "{indices:?}"
            );
            assert_eq!(difference.count, 3);
        }
    }
}

#[test]
fn scores_may_be_an_output_and_the_indices_may_lack_their_axis() {
    let x = tensor(DType::F32, &[2, 3], &[-4.0, 1.0, 4.0, 2.0, 3.0, -1.0]);
    let passes = |index: [f64; 2]| {
        judged(
            &ops::loudest::OPERATOR,
            &[(&x).into()],
            &index,
            Standard::cpu(),
        )
        .passed()
    };
    assert_eq!(
        [[2.0, 1.0], [0.0, 1.0], [1.0, 1.0], [2.0, 0.0]].map(passes),
        [true, true, false, false]
    );
}

#[test]
fn goldens_keep_the_scores_that_the_call_had() {
    let op = &ops::top_k::OPERATOR;
    let mut x = tensor(DType::F32, &[1, 2, 1], &[2.0, 1.0]);
    let goldens = op.golden(&[Value::Tensor(&x), Value::Int(1)]).unwrap();
    x.copy_from(&tensor(DType::F32, &[1, 2, 1], &[0.0; 2]))
        .unwrap();
    let second = Some(tensor(DType::I64, &[1, 1, 1], &[1.0]));
    assert!(
        !Standard::cpu()
            .compare_call(op, &goldens, &[second])
            .unwrap()[0]
            .1
            .passed()
    );
}

#[test]
fn scores_are_tied_only_if_they_are_equal() {
    let index = |index| tensor(DType::I64, &[1], &[index]);
    let are_tied = |scores: Tensor| compare_indices(index(0.0), index(1.0), scores, 0).passed();
    let floats = |scores: [f64; 2]| are_tied(tensor(DType::F64, &[2], &scores));
    let integers =
        |scores: [i64; 2]| are_tied(Tensor::from_slice(&Device::cpu(), &scores, &[2]).unwrap());
    assert!(floats([0.0, -0.0]) && floats([f64::NAN; 2]) && integers([i64::MAX; 2]));
    assert!(!floats([1.0, 1.0 + f64::EPSILON]) && !floats([1.0, f64::NAN]));
    assert!(!integers([i64::MAX, i64::MAX - 1]));
}

#[test]
fn padding_among_indices_must_stay_where_it_is() {
    let indices = |values: [f64; 3]| tensor(DType::I32, &[3], &values);
    let passes = |result| {
        let scores = tensor(DType::F32, &[4], &[0.0; 4]);
        compare_indices(indices([0.0, -1.0, -1.0]), indices(result), scores, 0).passed()
    };
    assert_eq!(
        [[2.0, -1.0, -1.0], [0.0, 1.0, -1.0], [-1.0; 3]].map(passes),
        [true, false, false]
    );
}

/// The shapes make a block of the comparison hold many lanes, a part of each row, or less than a lane.
#[test]
fn one_wrong_index_is_found_among_many_ties() {
    for shape @ [_, size, inner] in [[6000, 4, 3], [2, 4, 17000], [1, 66000, 2]] {
        let count: usize = shape.iter().product();
        let filled = |dtype, value: &dyn Fn(usize, usize) -> usize| {
            let values = (0..count).map(|at| value(at, at / inner % size) as f64);
            tensor(dtype, &shape, &values.collect::<Vec<_>>())
        };
        // Neighbours along the axis are tied in pairs, but for the very last score.
        let scores = filled(DType::F32, &|at, index| {
            index / 2 + usize::from(at == count - 1)
        });
        let golden = filled(DType::I32, &|_, index| index);
        let swapped = filled(DType::I32, &|_, index| index ^ 1);
        let difference = compare_indices(golden, swapped, scores, 1);
        assert_eq!(
            (difference.count, difference.outside),
            (count, 2),
            "{shape:?}"
        );
        assert_eq!(difference.worst[1].index, shape.map(|size| size - 1));
    }
}

#[test]
fn indices_that_do_not_fit_their_scores_fail() {
    let indices = || tensor(DType::I64, &[2, 1], &[0.0; 2]);
    for (shape, axis) in [([3, 2], 1), ([2, 3], 2)] {
        let scores = tensor(DType::F32, &shape, &[0.0; 6]);
        let difference = compare_indices(indices(), indices(), scores, axis);
        assert!(
            difference.to_string().contains("cannot hold indices"),
            "{difference}"
        );
    }
}

#[test]
fn what_a_call_does_not_write_is_not_compared() {
    let x = tensor(DType::F32, &[4, 1], &[10.0, 20.0, 30.0, 40.0]);
    let counts = tensor(DType::I64, &[2], &[1.0, 1.0]);
    let judge = |y: [f64; 4]| {
        judged(
            &ops::number_groups::OPERATOR,
            &[(&x).into(), (&counts).into()],
            &y,
            Standard::cpu(),
        )
    };
    let right = judge([10.0, 21.0, f64::NAN, 1e30]);
    assert!(right.passed(), "{right}");
    assert_eq!((right.count, right.unwritten), (2, 2));
    assert_eq!(judge([10.0, 20.0, 0.0, 0.0]).outside, 1);
}

#[test]
fn what_a_call_does_not_write_hides_no_error() {
    let op = &ops::number_groups::OPERATOR;
    let with_tail = |first: f64, tail: f64| {
        let values = [vec![first], vec![tail; 999]].concat();
        InMemory::new(tensor(DType::F32, &[1000, 1], &values))
    };
    // Huge values would raise the floor, and equal ones would lower the mean error.
    for (wrong, tail) in [(2.0, 1e30), (1.001, 0.0)] {
        let [golden, result] = [1.0, wrong].map(|first| with_tail(first, tail));
        let standard = Standard::hardware();
        let told = standard.compare_tensor(op, 0, Expected::new(&golden).written(1), &result);
        let told = told.unwrap().unwrap();
        assert!(!told.passed() && told.count == 1, "{told}");
        let untold = standard.compare_output(op, &[Some(&golden)], 0, &result);
        assert!(
            untold
                .unwrap()
                .unwrap()
                .to_string()
                .contains("not known how much")
        );
    }
}

#[test]
fn each_tensor_of_a_list_is_compared_and_none_may_be_lacking() {
    let op = &ops::scale_each::OPERATOR;
    let row = |value| tensor(DType::F32, &[1, 1], &[value]);
    let goldens = op
        .golden(&[Value::Tensors(&[row(1.0), row(2.0)]), Value::None])
        .unwrap();
    let compare = |results: &[f64]| {
        let results: Vec<_> = results.iter().map(|&value| Some(row(value))).collect();
        Standard::cpu().compare_call(op, &goldens, &results)
    };
    let compared = compare(&[2.0, 5.0]).unwrap().into_iter();
    let verdicts =
        compared.map(|(name, difference)| (name, difference.list_index, difference.passed()));
    assert_eq!(
        Vec::from_iter(verdicts),
        [("y", Some(0), true), ("y", Some(1), false)]
    );
    assert_eq!(
        compare(&[2.0]).unwrap_err().to_string(),
        "scale_each: expected 2 outputs, got 1"
    );
}
