//! Views, copies and casts.

use ascend_ops_kernels::loops::{cast, copy, fill};

use super::*;

#[test]
fn a_copy_moves_every_width_between_any_layouts() {
    let shapes: [&[usize]; 6] = [
        &[],
        &[3, 0],
        &[1],
        &[2, 1, 3, 2, 1, 2, 3, 2],
        &[3, 67, 19],
        &[301, 223],
    ];
    for dtype in [
        DType::Int4,
        DType::I8,
        DType::BF16,
        DType::F32,
        DType::I64,
        DType::Complex128,
    ] {
        for shape in shapes {
            for from in LIES {
                let x = Tensor::whole(dtype, shape, from);
                let values = x.values();
                for to in LIES {
                    let case = format!("{dtype} {shape:?} {from:?} to {to:?}");
                    check(&case, (dtype, shape, to), &values, |cpu, out| {
                        copy(cpu, x.view(), out).unwrap()
                    });
                }
            }
        }
    }
}

#[test]
fn a_part_is_broadcast_and_a_fill_is_exact() {
    let x = Tensor::from_fn(DType::I32, &[2, 3], Lie::Packed, Scalar::from);
    let column = x.view().permute(&[1, 0]).unwrap().narrow(1, 1..2).unwrap();
    let expected = [3, 3, 4, 4, 5, 5].map(Scalar::Int);
    check(
        "column",
        (DType::F16, &[3, 2], Lie::Packed),
        &expected,
        |cpu, out| cast(cpu, column, out).unwrap(),
    );
    let value = Scalar::Int(u64::MAX.into());
    check(
        "fill",
        (DType::U64, &[5, 9], Lie::Scattered),
        &[value; 45],
        |cpu, out| fill(cpu, value, out).unwrap(),
    );
}

#[test]
fn every_pair_of_dtypes_converts_as_single_elements_do() {
    let floats = [
        0.0, 0.1, -0.5, 2.5, -3.7, 300.9, -40000.0, 1e-7, 1e-40, 3e9, 1e19, -1e30, 1e300,
    ];
    // Just above a tie of f16 and of bf16, by less than an f32 can tell.
    let near_ties = [11, 8].map(|bits| 1.0 + 0.5_f64.powi(bits) + 1e-12);
    let specials = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let integers = [
        -1,
        257,
        (1 << 24) + 1,
        (1 << 53) + 1,
        i64::MIN.into(),
        u64::MAX.into(),
    ];
    let values: Vec<_> = (floats
        .into_iter()
        .chain(near_ties)
        .chain(specials)
        .map(Scalar::Float))
    .chain(integers.map(Scalar::Int))
    .collect();
    for &from in DType::ALL {
        let x = Tensor::from_fn(from, &[601], Lie::Packed, |i| values[i % values.len()]);
        for &to in DType::ALL {
            let case = format!("{from} to {to}");
            check(&case, (to, &[601], Lie::Packed), &x.values(), |cpu, out| {
                cast(cpu, x.view(), out).unwrap()
            });
        }
    }
}

#[test]
fn overflow_signalling_nans_and_imaginary_parts_convert_as_in_pytorch() {
    fn converted<A: bytemuck::Pod, B: bytemuck::Pod>(
        cpu: Cpu,
        from: DType,
        value: A,
        to: DType,
    ) -> B {
        let mut out = B::zeroed();
        let x = View::packed(from, &[], bytemuck::bytes_of(&value)).unwrap();
        cast(
            cpu,
            x,
            ViewMut::packed(to, &[], bytemuck::bytes_of_mut(&mut out)).unwrap(),
        )
        .unwrap();
        out
    }
    for cpu in crate::cpus() {
        assert_eq!(
            converted::<_, u8>(cpu, DType::F32, 1e6_f32, DType::F8E5M2),
            0x7c
        );
        assert_eq!(
            converted::<_, u8>(cpu, DType::F32, -1.5_f32, DType::F8E5M2),
            0xbe
        );
        assert!(converted::<_, half::bf16>(cpu, DType::F32, 0x7f80_0001_u32, DType::BF16).is_nan());
        let i = [0.0_f32, 1.0];
        assert_eq!(converted::<_, u8>(cpu, DType::Complex64, i, DType::Bool), 1);
        assert_eq!(
            converted::<_, [f64; 2]>(cpu, DType::Complex64, i, DType::Complex128),
            [0.0, 1.0]
        );
    }
}

#[test]
fn a_view_stays_within_its_bytes() {
    let bytes: &[u8] = cast_slice(&[0_u32; 6]);
    assert_refused(
        View::new(DType::F32, &[2, 3], &[4, 1], bytes),
        "reach to 28",
    );
    assert_refused(
        View::new(DType::Int4, &[3], &[usize::MAX], bytes),
        "reach to",
    );
    assert_refused(
        View::new(DType::F32, &[usize::MAX, 2], &[0, 0], bytes),
        "too many",
    );
    assert_refused(View::packed(DType::F32, &[1; 9], bytes), "limit of 8");
    assert_refused(View::packed(DType::F32, &[2], &bytes[1..]), "aligned");
    let view = View::packed(DType::F32, &[2, 3], bytes).unwrap();
    assert_refused(view.narrow(1, 2..4), "not within");
    assert_refused(view.permute(&[1, 1]), "distinct");
    assert_refused(view.broadcast(&[3]), "must broadcast");
    assert_refused(view.with_unit_axes(&[3, 1, 2]), "but for axes of size 1");
}
