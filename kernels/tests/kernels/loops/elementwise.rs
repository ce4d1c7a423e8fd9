//! The elementwise loop, and the functions of one f32.

use ascend_ops_kernels::loops::{Function, Operand, floats, integers, map, numbers};

use super::*;

#[test]
fn operands_are_broadcast_into_any_layout_or_in_place() {
    let function = numbers!(|a, b, c, alpha| a + alpha * b * c);
    let cases: [[&[usize]; 3]; 4] = [
        [&[], &[], &[]],
        [&[0, 3], &[3], &[1]],
        [&[5, 7, 3], &[7, 1], &[5, 1, 3]],
        [&[259, 263], &[259, 263], &[263]],
    ];
    for dtype in [DType::BF16, DType::F32, DType::F64, DType::I16, DType::U64] {
        for ([shape, second, third], lie) in cases
            .into_iter()
            .flat_map(|case| LIES.map(|lie| (case, lie)))
        {
            let a = Tensor::whole(dtype, shape, lie);
            let b = Tensor::whole(dtype, second, Lie::Transposed);
            let c = Tensor::whole(DType::I8, third, Lie::Packed);
            let [x, y, z] = [&a, &b, &c].map(|tensor| tensor.broadcast(shape));
            let expected: Vec<_> = (0..x.len())
                .map(|i| x[i] + Scalar::Int(3) * y[i] * z[i])
                .collect();
            let run = |cpu: Cpu, first: Operand, out: ViewMut| {
                let operands = [
                    first,
                    b.view().into(),
                    c.view().into(),
                    Scalar::Int(3).into(),
                ];
                map(cpu, &function, dtype, &operands, out).unwrap();
            };
            let case = format!("{dtype} {shape:?} {lie:?}");
            check(&case, (dtype, shape, Lie::Packed), &expected, |cpu, out| {
                run(cpu, a.view().into(), out)
            });
            let expected = Tensor::from_fn(dtype, shape, lie, |i| expected[i]);
            for out in a.after(|cpu, out| run(cpu, Operand::Output, out)) {
                out.assert_is(&expected, &case);
            }
        }
    }
}

#[test]
fn tensors_are_first_converted_to_the_dtype() {
    let compare = |function: Function, dtype, [a, b]: [(DType, i128); 2]| {
        let [a, b] = [a, b]
            .map(|(dtype, value)| Tensor::from_fn(dtype, &[], Lie::Packed, |_| Scalar::Int(value)));
        let mut out = Tensor::blank(DType::Bool, &[], Lie::Packed);
        map(
            serial(),
            &function,
            dtype,
            &[a.view().into(), b.view().into()],
            out.view_mut(),
        )
        .unwrap();
        out.values()[0].is_true()
    };
    let neighbours = [(DType::I32, 2049), (DType::F16, 2048)];
    assert!(compare(numbers!(|a, b| a == b), DType::F16, neighbours));
    assert!(!compare(numbers!(|a, b| a == b), DType::F32, neighbours));
    assert!(compare(
        integers!(|a, b| a > b),
        DType::U64,
        [(DType::U64, 1 << 63), (DType::U64, 1)]
    ));
    assert!(compare(
        integers!(|a, b| a > b),
        DType::I64,
        [
            (DType::I64, i64::MAX.into()),
            (DType::I64, (i64::MAX - 1).into())
        ]
    ));
}

#[test]
fn integers_never_panic() {
    let function = floats!(|a, b| a / b).or(integers!(|a, b| a
        .div_rem(b)
        .map_or(-T::ONE, |(quotient, _)| quotient)));
    let least = i64::MIN as f64;
    let a = Tensor::of(DType::I64, &[-7.0, 7.0, least]);
    let b = Tensor::of(DType::I64, &[2.0, 0.0, -1.0]);
    for (function, expected) in [
        (function, [-3.0, -1.0, least]),
        (integers!(|a, b| a.shift_left(b)), [-28.0, 7.0, 0.0]),
        (integers!(|a, b| a.shift_right(b)), [-2.0, 7.0, -1.0]),
    ] {
        check(
            "integers",
            (DType::I64, &[3], Lie::Packed),
            &expected.map(Scalar::Float),
            |cpu, out| {
                map(
                    cpu,
                    &function,
                    DType::I64,
                    &[a.view().into(), b.view().into()],
                    out,
                )
                .unwrap();
            },
        );
    }
}

#[test]
fn a_function_refuses_other_dtypes_and_arities() {
    let (x, function) = (Tensor::of(DType::F32, &[1.0]), floats!(|x| x.exp()));
    let run = |dtype, count| {
        map(
            serial(),
            &function,
            dtype,
            &vec![x.view().into(); count],
            x.clone().view_mut(),
        )
    };
    assert_refused(run(DType::I32, 1), "does not take");
    assert_refused(run(DType::Complex64, 1), "must be real");
    assert_refused(run(DType::F32, 2), "expected 1");
}

#[test]
fn functions_of_f32_are_within_four_units_in_the_last_place() {
    type Exact = fn(f64) -> f64;
    let functions: [(&str, Function, Exact); 7] = [
        ("exp", floats!(|x| x.exp()), f64::exp),
        ("exp_m1", floats!(|x| x.exp_m1()), f64::exp_m1),
        ("ln", floats!(|x| x.ln()), f64::ln),
        ("ln_1p", floats!(|x| x.ln_1p()), f64::ln_1p),
        ("tanh", floats!(|x| x.tanh()), f64::tanh),
        ("sigmoid", floats!(|x| x.sigmoid()), |x| {
            1.0 / (1.0 + (-x).exp())
        }),
        ("erf", floats!(|x| x.erf()), libm::erf),
    ];
    let edges = [
        0.0,
        1.0,
        1e-45,
        88.72,
        88.73,
        103.9,
        104.1,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut x: Vec<f32> = (0..=u32::MAX).step_by(40009).map(f32::from_bits).collect();
    x.extend(random(50_000, |rng| rng.random_range(-5.0..5.0_f32)));
    x.extend(edges.into_iter().flat_map(|edge| [edge, -edge]));
    let view = View::packed(DType::F32, &[x.len()], cast_slice(&x)).unwrap();
    for (name, function, exact) in functions {
        let run =
            |cpu: Cpu, out: ViewMut| map(cpu, &function, DType::F32, &[view.into()], out).unwrap();
        for out in Tensor::blank(DType::F32, &[x.len()], Lie::Packed).after(run) {
            for (&x, &value) in x.iter().zip(cast_slice::<_, f32>(&out.words)) {
                let exact = exact(x.into());
                let size = (exact as f32).abs();
                let is_right = match size {
                    _ if size.is_nan() => value.is_nan(),
                    0.0 | f32::INFINITY => value.to_bits() == (exact as f32).to_bits(),
                    _ => (f64::from(value) - exact).abs() <= 4.0 * f64::from(size.next_up() - size),
                };
                assert!(is_right, "{name}({x:e}) is {value:e}, expected {exact:e}");
            }
        }
    }
}
