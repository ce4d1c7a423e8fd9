//! The batched matrix product.

use ascend_ops_kernels::loops::{Matmul, Operand};

use super::*;

/// The shape and the values of `a @ b`, for whole numbers.
fn product(batch: &[usize], a: &Tensor, b: &Tensor) -> (Vec<usize>, Vec<Scalar>) {
    let (&[.., m, k], &[.., n]) = (&a.shape[..], &b.shape[..]) else {
        unreachable!()
    };
    let whole = |tensor: &Tensor, matrix: [usize; 2]| -> Vec<i128> {
        tensor
            .broadcast(&[batch, &matrix].concat())
            .into_iter()
            .map(Scalar::int)
            .collect()
    };
    let a = whole(a, [m, k]);
    let b = whole(b, [k, n]);
    let shape = [batch, &[m, n]].concat();
    let element = |index: usize| {
        let row = index / n;
        let column = index % n;
        Scalar::Int(
            (0..k)
                .map(|i| a[row * k + i] * b[(row / m * k + i) * n + column])
                .sum(),
        )
    };
    let values = (0..shape.iter().product()).map(element).collect();
    (shape, values)
}

#[test]
fn every_method_is_exact_on_whole_numbers_at_the_edges_of_its_tiles() {
    let cases: [[&[usize]; 3]; 12] = [
        [&[], &[0, 3], &[3, 2]],
        [&[], &[2, 0], &[0, 3]],
        [&[], &[1, 8201], &[8201, 1]],
        [&[], &[1, 67], &[67, 4099]],
        [&[], &[7, 131], &[131, 203]],
        [&[], &[203, 37], &[37, 3]],
        [&[], &[15, 259], &[259, 261]],
        [&[], &[9, 144], &[144, 80]],
        [&[], &[531, 9], &[9, 67]],
        [&[2, 3], &[2, 1, 9, 5], &[3, 5, 11]],
        [&[5], &[5, 3, 17], &[17, 33]],
        [&[2], &[2, 533, 3], &[2, 3, 10]],
    ];
    for [batch, left, right] in cases {
        let [a, b] = [left, right].map(|shape| Tensor::whole(DType::I8, shape, Lie::Packed));
        let (shape, expected) = product(batch, &a, &b);
        for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64, DType::I32] {
            for lie in LIES {
                let [a, b] = [left, right].map(|shape| Tensor::whole(dtype, shape, lie));
                check(
                    &format!("{dtype} {left:?} {right:?} {lie:?}"),
                    (dtype, &shape, lie),
                    &expected,
                    |cpu, out| {
                        Matmul::new(a.view(), b.view()).run(cpu, out).unwrap();
                    },
                );
            }
        }
    }
}

#[test]
fn transposed_bf16_weights_may_start_and_end_within_a_pair() {
    let b = Tensor::whole(DType::BF16, &[300, 70], Lie::Transposed);
    let values = b.values();
    for steps in [0..300, 0..299, 1..299, 2..300] {
        let a = Tensor::whole(DType::BF16, &[9, steps.len()], Lie::Packed);
        let part = Tensor::from_fn(DType::BF16, &[steps.len(), 70], Lie::Packed, |i| {
            values[steps.start * 70 + i]
        });
        let (shape, expected) = product(&[], &a, &part);
        let b = b.view().narrow(0, steps.clone()).unwrap();
        check(
            &format!("{steps:?}"),
            (DType::F32, &shape, Lie::Packed),
            &expected,
            |cpu, out| Matmul::new(a.view(), b).run(cpu, out).unwrap(),
        );
    }
}

#[test]
fn threads_do_not_change_the_rounding() {
    for (m, dtype, lie) in [
        (5, DType::F16, Lie::Packed),
        (5, DType::F32, Lie::Transposed),
        (40, DType::BF16, Lie::Packed),
    ] {
        let noise = random(300 * 700, |rng| rng.random_range(0.0..1.0));
        let [a, b] = [[m, 300], [300, 700]]
            .map(|shape| Tensor::from_fn(dtype, &shape, lie, |i| Scalar::Float(noise[i])));
        let left = a.values();
        let right = b.values();
        let corner: f64 = (0..300)
            .map(|i| left[i].float() * right[i * 700].float())
            .sum();
        let run = |cpu: Cpu, out: ViewMut| Matmul::new(a.view(), b.view()).run(cpu, out).unwrap();
        for out in Tensor::blank(DType::F32, &[m, 700], Lie::Packed).after(run) {
            assert!((out.values()[0].float() / corner - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn an_addend_is_broadcast_or_in_place_and_a_beta_of_zero_ignores_it() {
    for n in [2, 70] {
        let [a, b, c] =
            [[11, 5], [5, n], [1, n]].map(|shape| Tensor::whole(DType::F32, &shape, Lie::Packed));
        let (shape, sums) = product(&[], &a, &b);
        let addends = c.broadcast(&shape);
        let nan = Tensor::of(DType::F32, &[f64::NAN]);
        let expected = |beta, i: usize| Scalar::Int(beta) * addends[i] + Scalar::Int(2) * sums[i];
        let run = |cpu: Cpu, beta, c: Operand, out: ViewMut| {
            let addend = Some((Scalar::Int(beta), c));
            Matmul {
                a: a.view(),
                b: b.view(),
                alpha: Scalar::Int(2),
                addend,
            }
            .run(cpu, out)
            .unwrap();
        };
        for (beta, c) in [(3, &c), (0, &nan)] {
            let expected: Vec<_> = (0..sums.len()).map(|i| expected(beta, i)).collect();
            check(
                "addend",
                (DType::F32, &shape, Lie::Packed),
                &expected,
                |cpu, out| run(cpu, beta, c.view().into(), out),
            );
        }
        let before = Tensor::from_fn(DType::F32, &shape, Lie::Scattered, |i| addends[i]);
        for out in before.after(|cpu, out| run(cpu, 3, Operand::Output, out)) {
            out.assert_is(
                &Tensor::from_fn(DType::F32, &shape, Lie::Scattered, |i| expected(3, i)),
                "in place",
            );
        }
        assert_refused(
            Matmul::new(a.view(), a.view()).run(serial(), c.clone().view_mut()),
            "not the product",
        );
    }
}
