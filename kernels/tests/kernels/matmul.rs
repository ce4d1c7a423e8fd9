use ascend_ops_kernels::{Bias, Floats, FloatsMut, QuantMatmul};

use crate::{cpus, random_bytes};

fn check(sizes @ [m, k, n]: [usize; 3], x: &[i8], weights: &[i8]) {
    let bias: Vec<_> = (0..n as i32).collect();
    for transposed in [false, true] {
        let [along, across] = if transposed { [1, k] } else { [n, 1] };
        let expected: Vec<_> = (0..m * n)
            .map(|at| {
                let row = at / n;
                let column = at % n;
                let term =
                    |i| i32::from(x[row * k + i]) * i32::from(weights[i * along + column * across]);
                ((0..k).map(term).sum::<i32>() + bias[column]) as f32 / 2.0
            })
            .collect();
        let scale = Floats::F32(&[0.5]);
        let bias = Some(Bias::Integer(&bias));
        let kernel = QuantMatmul {
            sizes,
            x,
            weights,
            transposed,
            scale,
            token_scale: None,
            bias,
        };
        for cpu in cpus() {
            let mut out = vec![f32::NAN; m * n];
            kernel.run(cpu, FloatsMut::F32(&mut out)).unwrap();
            assert!(
                out == expected,
                "{}: {sizes:?}, transposed: {transposed}",
                cpu.level
            );
        }
    }
}

#[test]
fn sums_are_exact_across_the_edges_of_tiles_panels_and_blocks() {
    let rows = (1..=13).map(|m| [m, 67, 69]);
    let others = [
        [2, 0, 3],
        [9, 0, 3],
        [1, 0, 3],
        [1, 2051, 130],
        [3, 1030, 130],
        [10, 1030, 70],
        [270, 9, 300],
        [531, 21, 5],
        [9, 6, 1601],
        [1, 19, 6200],
    ];
    for sizes @ [m, k, n] in rows.chain(others) {
        let [x, weights] = [m * k, k * n].map(random_bytes);
        check(
            sizes,
            bytemuck::cast_slice(&x),
            bytemuck::cast_slice(&weights),
        );
    }
}

#[test]
fn the_largest_operands_do_not_saturate() {
    for (m, x, weight) in [
        (1, -128, -128),
        (9, -128, -128),
        (1, 127, -128),
        (1, 127, 127),
        (9, 127, 127),
    ] {
        check([m, 65535, 2], &vec![x; m * 65535], &vec![weight; 65535 * 2]);
    }
}
