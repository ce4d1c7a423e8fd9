//! Reductions, lanes and softmax.

use ascend_ops_kernels::loops::{
    Extreme, F32, Lane, Lanes, MAX, MIN, Number, PRODUCT, Reduction, SUM, extreme, floats,
    log_softmax, softmax,
};

use super::*;

/// The shape without `axes`, and for each of its elements the indices of those along them.
pub(super) fn groups(shape: &[usize], axes: &[usize]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let kept: Vec<_> = (0..shape.len())
        .filter(|axis| !axes.contains(axis))
        .collect();
    let left: Vec<_> = kept.iter().map(|&axis| shape[axis]).collect();
    let steps: Vec<usize> = (0..shape.len())
        .map(|axis| shape[axis + 1..].iter().product())
        .collect();
    let mut groups = vec![Vec::new(); left.iter().product()];
    for index in 0..shape.iter().product() {
        let group = kept.iter().fold(0, |group, &axis| {
            group * shape[axis] + index / steps[axis] % shape[axis]
        });
        groups[group].push(index);
    }
    (left, groups)
}

fn subsets(rank: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..1 << rank).map(move |set| (0..rank).filter(|axis| set >> axis & 1 == 1).collect())
}

#[test]
fn sums_and_extremes_over_every_set_of_axes() {
    let shapes: [&[usize]; 6] = [
        &[],
        &[2, 0, 3],
        &[5, 1, 7, 3],
        &[3, 37, 41],
        &[131, 1031],
        &[22003, 3],
    ];
    let dtypes = [DType::BF16, DType::F32, DType::I32].into_iter().cycle();
    for shape in shapes {
        for (axes, dtype) in subsets(shape.len()).zip(dtypes.clone()) {
            let (left, groups) = groups(shape, &axes);
            let values = Tensor::whole(dtype, shape, Lie::Packed).values();
            let sum =
                |group: &Vec<usize>| group.iter().fold(Scalar::Int(0), |sum, &i| sum + values[i]);
            let first_max = |group: &Vec<usize>| {
                (0..group.len()).reduce(|best, i| {
                    if values[group[i]] > values[group[best]] {
                        i
                    } else {
                        best
                    }
                })
            };
            let sums: Vec<_> = groups.iter().map(sum).collect();
            let indices: Option<Vec<_>> = groups
                .iter()
                .map(|group| first_max(group).map(Scalar::from))
                .collect();
            for lie in LIES {
                let x = Tensor::whole(dtype, shape, lie);
                let case = format!("{dtype} {shape:?} {axes:?} {lie:?}");
                check(&case, (dtype, &left, lie), &sums, |cpu, out| {
                    Reduction::new(&SUM, dtype, &axes)
                        .run(cpu, x.view(), &[], out)
                        .unwrap();
                });
                let find =
                    |cpu: Cpu, out: ViewMut| extreme(cpu, Extreme::Max, x.view(), &axes, None, out);
                let mut blank = Tensor::blank(DType::I64, &left, lie);
                match &indices {
                    Some(indices) => check(&case, (DType::I64, &left, lie), indices, |cpu, out| {
                        find(cpu, out).unwrap()
                    }),
                    None => assert_refused(find(serial(), blank.view_mut()), "empty axis"),
                }
            }
        }
    }
}

#[test]
fn a_fold_takes_each_value_once_at_every_length() {
    let values: Vec<_> = (1..=700).map(F32::from_i64).collect();
    for level in Level::available() {
        for len in 1..=values.len() {
            let [sum, max, min] = [&SUM, &MAX, &MIN].map(|fold| fold.of(level, &values[..len]));
            let expected = [len * (len + 1) / 2, len, 1].map(|value| F32(value as f32));
            assert_eq!([sum, max, min], expected, "{len} values at {level}");
        }
    }
}

#[test]
fn a_nan_is_beyond_both_extremes() {
    let x = Tensor::from_fn(DType::F16, &[2, 300], Lie::Packed, |i| match i {
        70 | 200 => Scalar::Float(f64::NAN),
        433 | 590 => Scalar::Int(-2),
        _ => Scalar::Int(1),
    });
    let out = (DType::F16, &[2, 1][..], Lie::Packed);
    let with_nan = |other: f64| [f64::NAN, other].map(Scalar::Float);
    for (fold, expected) in [(&MAX, 1.0), (&MIN, -2.0), (&PRODUCT, 4.0)] {
        check("fold", out, &with_nan(expected), |cpu, out| {
            Reduction::new(fold, DType::F16, &[1])
                .run(cpu, x.view(), &[], out)
                .unwrap();
        });
    }
    check("min", out, &with_nan(-2.0), |cpu, out| {
        let mut indices = Tensor::blank(DType::I32, &[2], Lie::Packed);
        extreme(
            cpu,
            Extreme::Min,
            x.view(),
            &[1],
            Some(out),
            indices.view_mut(),
        )
        .unwrap();
        assert_eq!(indices.values(), [70, 133].map(Scalar::Int));
    });
}

#[test]
fn millions_of_terms_stay_accurate_between_two_functions() {
    const COUNT: usize = 3_000_001;
    let before = floats!(|x, mean| (x - mean) * (x - mean));
    let after = floats!(|sum| (sum / COUNT as f64).sqrt());
    let x = Tensor::of(DType::F32, &[1.1, 1.7, 2.3]);
    let reduction = Reduction {
        before: Some(&before),
        after: Some(&after),
        ..Reduction::new(&SUM, DType::F32, &[0])
    };
    for columns in [1, 3] {
        let view = x
            .view()
            .narrow(0, 0..columns)
            .unwrap()
            .broadcast(&[COUNT, columns])
            .unwrap();
        let run = |cpu: Cpu, out: ViewMut| {
            reduction
                .run(cpu, view, &[Scalar::Int(1).into()], out)
                .unwrap()
        };
        for out in Tensor::blank(DType::F32, &[columns], Lie::Packed).after(run) {
            for (value, x) in out.values().into_iter().zip(x.values()) {
                assert!(
                    (value.float() / (x.float() - 1.0) - 1.0).abs() < 1e-6,
                    "{value} for {x}"
                );
            }
        }
    }
}

#[test]
fn lanes_have_their_own_lengths_and_inputs_are_broadcast() {
    let x = Tensor::whole(DType::BF16, &[40, 1001], Lie::Packed);
    let weights = Tensor::whole(DType::F32, &[40, 1], Lie::Packed);
    let values = x.values();
    let factors = weights.values();
    let expected: Vec<_> = (0..2002)
        .map(|i| values[38 * 1001 + i] * factors[38 + i / 1001] + Scalar::from(i % 1001))
        .collect();
    check(
        "last two",
        (DType::F32, &[2, 1001], Lie::Packed),
        &expected,
        |cpu, out| {
            let lanes = Lanes {
                axes: &[0],
                inputs: [x.view(), weights.view()],
                outputs: [out],
                indices: None,
            };
            let last_two = |Lane {
                                number,
                                inputs: [x, weights],
                                outputs: [out],
                                ..
                            }: Lane<F32, 2, 1>| {
                for i in 0..2 {
                    out[i] = x[38 + i] * weights[38 + i] + F32::from_i64(number as i64);
                }
                Ok(())
            };
            lanes.run(cpu, &last_two).unwrap();
        },
    );
}

#[test]
fn softmax_follows_its_formula_along_each_axis() {
    let shapes: [&[usize]; 4] = [&[], &[0, 2], &[3, 5, 2], &[131, 259]];
    for (shape, (dtype, tolerance)) in shapes
        .into_iter()
        .flat_map(|shape| [(DType::F32, 2e-6), (DType::F64, 1e-13)].map(|case| (shape, case)))
    {
        let noise = random(shape.iter().product(), |rng| {
            rng.random_range(990.0..1000.0)
        });
        let x = Tensor::from_fn(dtype, shape, Lie::Packed, |i| {
            Scalar::Float(if i % 17 == 3 {
                f64::NEG_INFINITY
            } else {
                noise[i]
            })
        });
        let shifted: Vec<_> = x
            .values()
            .iter()
            .map(|value| value.float() - 1000.0)
            .collect();
        for axis in 0..shape.len().max(1) {
            let blank = Tensor::blank(dtype, shape, Lie::Packed);
            let plain = blank.after(|cpu, out| softmax(cpu, x.view(), axis, out).unwrap());
            let logs = blank.after(|cpu, out| log_softmax(cpu, x.view(), axis, out).unwrap());
            let (_, groups) = groups(shape, &[axis]);
            for (plain, logs) in plain.iter().zip(&logs) {
                let plain = plain.values();
                let logs = logs.values();
                for group in &groups {
                    let total: f64 = group.iter().map(|&i| shifted[i].exp()).sum();
                    for &i in group {
                        let expected = shifted[i].exp() / total;
                        for value in [plain[i].float(), logs[i].float().exp()] {
                            assert!(
                                (value - expected).abs() <= tolerance * expected,
                                "{shape:?} {axis}: {value}, expected {expected}"
                            );
                        }
                    }
                }
            }
        }
    }
}
